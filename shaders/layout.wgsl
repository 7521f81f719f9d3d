// The records of src/raster/layout.rs, which explains each field and supplies the constants.

struct Basis { x: vec4f, y: vec4f, z: vec4f }

struct RayCone {
    basis: Basis,
    length: f32, dz: f32, radius: f32, dr: f32,
    t0: f32, t1: f32,
    a: f32, over_a: f32, over_side: f32,
    end_on: u32,
    first_plane: u32, planes: u32, cut_in_front: u32,
    tag: u32,
    rim: f32,
}

struct RayStone {
    basis: Basis,
    axes: array<vec4f, 3>,
    lumps: array<vec4f, LUMPS>,
    lopsided: vec2f, exponent: f32, bound: f32, wear: f32, half_pixel: f32,
    smooth_dome: u32, refinements: u32, narrowings: u32,
    first_plane: u32, planes: u32, facets: u32,
    tag: u32,
}

struct Plane { x: f32, y: f32, z: f32, facing: f32 }
struct Tile { corner: vec2i, first: u32, count: u32, body: u32, kind: u32 }
struct Hits { cover: array<u32, LANES>, z: array<f32, LANES>, normal: array<u32, LANES>, tag: array<u32, LANES> }
struct Footprint { cover: array<u32, LANES> }
struct Probe { point: vec3f, body: u32 }
struct Stack { corner: vec2i, first: u32, seen: u32, shadows: u32 }
struct Resolved { owner: array<u32, LANES>, cover: array<u32, LANES> }
struct SunView { from_view: array<vec4f, 3>, corner: vec2i, cells: vec2i, over_side: f32 }
struct DispatchParams { first: u32, count: u32, skip: u32, take: u32 }

// What the lists hold, fixed for each pipeline.
override KIND: u32 = CONES;

// No stage uses more than eight of the storage buffers.
@group(0) @binding(0) var<uniform> params: DispatchParams;
@group(0) @binding(1) var<uniform> sun: SunView;
@group(0) @binding(2) var<storage> cones: array<RayCone>;
@group(0) @binding(3) var<storage> stones: array<RayStone>;
@group(0) @binding(4) var<storage> planes: array<Plane>;
@group(0) @binding(5) var<storage> lists: array<u32>;
@group(0) @binding(6) var<storage> tiles: array<Tile>;
@group(0) @binding(7) var<storage> order: array<u32>;
@group(0) @binding(8) var<storage> origins: array<vec4i>;
@group(0) @binding(9) var<storage> probes: array<Probe>;
@group(0) @binding(10) var<storage> stacks: array<Stack>;
@group(0) @binding(11) var<storage, read_write> hits: array<Hits>;
@group(0) @binding(12) var<storage, read_write> footprints: array<Footprint>;
@group(0) @binding(13) var<storage, read_write> probed: array<u32>;
@group(0) @binding(14) var<storage, read_write> resolved: array<Resolved>;

fn group_index(group: vec3u) -> u32 {
    return group.y * GROUPS_WIDE + group.x;
}
