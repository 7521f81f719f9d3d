// Draws a mesh's triangles into the samples of one piece. An invocation takes a triangle and walks its few samples. One
// with many is listed instead, and gets a workgroup.
//
// There are only atomics of 32 bits, so the nearest takes two passes: `mode` 0 keeps the greatest z, and 1 the last
// triangle that has it. A shadow needs only the first, and has a word of bits to a pixel.

const TRIANGLE_WORDS = 5u;
const TWO_TO_32 = 4294967296.0;
// The most samples that one invocation walks.
const FEW_SAMPLES = 256;
// Added to z in `scratch`, where 0 is no sample.
const Z_BIAS = 1i << 30u;
const SAMPLE_STEP = i32(SUBPIXEL) / 4;

// Its sign and its zero are exact. The wrapped product is the low half, and a rough one tells the high half.
fn cross2(a: vec2i, b: vec2i) -> f32 {
    let low = f32(a.x * b.y - a.y * b.x);
    let rough = f32(a.x) * f32(b.y) - f32(a.y) * f32(b.x);
    return f32(i32(floor((rough - low) * (1.0 / TWO_TO_32) + 0.5))) * TWO_TO_32 + low;
}

// A device's own division may be off by two units. This is the nearest float, by long division.
fn reciprocal(v: f32) -> f32 {
    let bits = bitcast<u32>(v);
    let divisor = (bits & 0x7fffffu) | 0x800000u;
    var quotient = 0x1000000u / divisor;
    var rest = 0x1000000u % divisor;
    for (var n = 0; n < 3; n++) {
        quotient = (quotient << 8u) + (rest << 8u) / divisor;
        rest = (rest << 8u) % divisor;
    }
    return f32((quotient + 1u) >> 1u) * bitcast<f32>((230u - (bits >> 23u)) << 23u);
}

fn snapped(vertex: vec4i) -> vec2i {
    return clamp((vertex.xy + (1 << (SNAP - 1u))) >> vec2u(SNAP), vec2i(-i32(MAX_SNAPPED)), vec2i(i32(MAX_SNAPPED)));
}

// A triangle with its corners in the order that makes its area positive.
struct Setup {
    vertices: array<vec4i, 3>,
    a: vec2i, b: vec2i, c: vec2i,
    paint: u32, map: u32,
    swapped: bool,
    over_area: f32,
    // The first and the last sample that it may cover, counted from the piece's corner.
    first: vec2i, last: vec2i,
}

fn setup_of(instance: MeshInstance, triangle: u32) -> Setup {
    let at = instance.triangles + TRIANGLE_WORDS * triangle;
    let a = vertex_of(instance, meshes[at]);
    var b = vertex_of(instance, meshes[at + 1u]);
    var c = vertex_of(instance, meshes[at + 2u]);
    let paint = meshes[at + 3u];
    let area = cross2(snapped(b) - snapped(a), snapped(c) - snapped(a));
    if area < 0.0 {
        let third = c;
        c = b;
        b = third;
    }
    let corner = instance.corner * i32(SUBPIXEL) + SAMPLE_STEP / 2;
    let shift = vec2u(firstTrailingBit(u32(SAMPLE_STEP)));
    let first = max((min(min(snapped(a), snapped(b)), snapped(c)) - corner + (SAMPLE_STEP - 1)) >> shift, vec2i(0));
    var last = min((max(max(snapped(a), snapped(b)), snapped(c)) - corner) >> shift, 4 * instance.size - 1);
    if area == 0.0 || ((paint & ONE_SIDED) != 0u && area * f32(instance.facing) < 0.0) || (a.w & b.w & c.w) < 0 {
        last = vec2i(-1);
    }
    // It is worked out again, as its negative may round another way.
    let size = max(cross2(snapped(b) - snapped(a), snapped(c) - snapped(a)), 1.0);
    return Setup(array(a, b, c), snapped(a), snapped(b), snapped(c), paint, meshes[at + 4u], area < 0.0, reciprocal(size), first, last);
}

// How much each corner weighs at a sample, as twice an area.
fn weights_at(instance: MeshInstance, own: Setup, sample: vec2i) -> vec3f {
    let p = instance.corner * i32(SUBPIXEL) + sample * SAMPLE_STEP + SAMPLE_STEP / 2;
    return vec3f(cross2(own.c - own.b, p - own.b), cross2(own.a - own.c, p - own.c), cross2(own.b - own.a, p - own.a));
}

// 0 if the samples on an edge are this triangle's, and 1 if they are its neighbour's.
fn least_weight(along: vec2i) -> f32 {
    return select(1.0, 0.0, along.y < 0 || (along.y == 0 && along.x > 0));
}

// The z and the height at a sample.
fn across(own: Setup, weights: vec3f) -> vec2i {
    let a = own.vertices[0].zw;
    let second = vec2f(own.vertices[1].zw - a) * own.over_area;
    let third = vec2f(own.vertices[2].zw - a) * own.over_area;
    return a + vec2i(weights.y * second) + vec2i(weights.z * third);
}

fn map_texel(instance: MeshInstance, paint: u32, map: u32, cell: vec2u) -> u32 {
    let side = paint >> MAP_SIDE;
    let row = min(cell.y, side - 1u);
    let at = map + row * (2u * side + 1u - row) / 2u + min(cell.x, side - 1u - row);
    return (meshes[instance.maps + at / 4u] >> (8u * (at % 4u))) & 0xffu;
}

fn texel_at(instance: MeshInstance, own: Setup, weights: vec3f) -> u32 {
    let side = own.paint >> MAP_SIDE;
    if side == 0u { return own.paint & 0xffu; }
    let rate = f32(side) * own.over_area;
    return map_texel(instance, own.paint, own.map, vec2u(select(weights.yz, weights.zy, own.swapped) * rate));
}

// A sample's bit in its pixel's coverage.
fn sample_rank(sample: vec2i) -> u32 {
    let cell = u32((sample.y & 1) * 4 + (sample.x & 3));
    return (select(SAMPLE_RANKS_0, SAMPLE_RANKS_1, (sample.y & 2) != 0) >> (4u * cell)) & 15u;
}

fn pixel_number(instance: MeshInstance, pixel: vec2i) -> u32 {
    return u32(pixel.y * instance.size.x + pixel.x);
}

// Walks every `step`th of a triangle's samples, from the one numbered `start`.
fn walk(instance: MeshInstance, triangle: u32, own: Setup, start: i32, step: i32) {
    let size = max(own.last - own.first + 1, vec2i(0));
    let least = vec3f(least_weight(own.c - own.b), least_weight(own.a - own.c), least_weight(own.b - own.a));
    let is_sunk = (own.vertices[0].w | own.vertices[1].w | own.vertices[2].w) < 0;
    for (var n = start; n < size.x * size.y; n += step) {
        let sample = own.first + vec2i(n % size.x, n / size.x);
        let weights = weights_at(instance, own, sample);
        if any(weights < least) { continue; }
        let here = across(own, weights);
        if (is_sunk && here.y < 0) || ((own.paint & HOLES) != 0u && texel_at(instance, own, weights) == HOLE) { continue; }
        let pixel = pixel_number(instance, sample / 4);
        let at = instance.samples + 2u * (LANES * pixel + sample_rank(sample));
        if (instance.mode & MODE_SEEN) == 0u {
            atomicOr(&scratch[instance.samples + pixel], 1i << sample_rank(sample));
        } else if params.mode == 0u {
            atomicMax(&scratch[at], here.x + Z_BIAS);
        } else if atomicLoad(&scratch[at]) == here.x + Z_BIAS {
            atomicMax(&scratch[at + 1u], i32(triangle) + 1);
        }
    }
}

fn small_triangle(item: u32) {
    let instance = instance_of(BY_TRIANGLE, item);
    let triangle = item - instance.firsts[BY_TRIANGLE];
    let own = setup_of(instance, triangle);
    let size = max(own.last - own.first + 1, vec2i(0));
    if size.x * size.y <= FEW_SAMPLES {
        walk(instance, triangle, own, 0, 1);
    } else if params.mode == 0u {
        let index = atomicAdd(&new_counts[15], 1u);
        atomicStore(&scratch[params.first + index], i32(item));
        atomicMax(&new_counts[12], min(index + 1u, GROUPS_WIDE));
        atomicMax(&new_counts[13], index / GROUPS_WIDE + 1u);
    }
}

// The list of large triangles starts at `first` in `scratch`.
@compute @workgroup_size(GROUP)
fn triangles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let item = invocation(group, local);
    if item < params.count { small_triangle(item); }
    stamp(item, params.count);
}

@compute @workgroup_size(GROUP)
fn large_triangles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = invocation(group, local);
    if index / GROUP < counts[3].w {
        let item = u32(atomicLoad(&scratch[params.first + index / GROUP]));
        let instance = instance_of(BY_TRIANGLE, item);
        let triangle = item - instance.firsts[BY_TRIANGLE];
        walk(instance, triangle, setup_of(instance, triangle), i32(local), i32(GROUP));
    }
    stamp(index, GROUP * counts[3].w);
}
