// The z-buffer: depth-tests the layers of the atlas that lie on each pixel, and gathers what they leave on the ground.
// src/compose/gpu/layout.rs explains the records and supplies the constants.

struct Placement { min: vec2i, max: vec2i, pixel: vec2i, depth: vec2i, zoom: f32, layer: u32, owner: u32, haze: u32 }

struct Frame {
    corner: vec2i, bins: vec2i, size: vec2u, scroll: vec2u,
    stride: u32, solid: u32, outer: u32, outline_ink: u32, haze_inks: u32, surfaces: u32, ramps: u32,
}

// `depth` is in two parts, the second under 2²⁴. `owner` is an instance's number and then its rule. `paint` is an
// ink, then the flags of a pixel, then whether any sample is in shadow, and then steps of haze.
struct Fragment { depth: vec2i, owner: u32, paint: u32 }

const FLAGS = 16u;
const SAMPLED = 1u << 24u;
const HAZE = 25u;

@group(0) @binding(2) var<uniform> frame: Frame;
@group(0) @binding(3) var<storage> atlas: array<u32>;
@group(0) @binding(4) var<storage> placements: array<Placement>;
// Where each bin's list starts in this same array, where the last one ends, and the lists.
@group(0) @binding(5) var<storage> lists: array<u32>;
@group(0) @binding(6) var<storage, read_write> fragments: array<Fragment>;
// For each ink its lightness and its colour, and from `frame.ramps` on the nine inks of each surface, and then 1 for each
// that is water.
@group(0) @binding(7) var<storage> table: array<u32>;
@group(0) @binding(8) var background: texture_2d<u32>;
@group(0) @binding(9) var<storage, read_write> picture: array<u32>;
@group(0) @binding(10) var<storage, read_write> owners: array<u32>;

fn number_of(own: Fragment) -> u32 {
    return own.owner >> RULE_BITS;
}

fn is_behind(own: Fragment, other: Fragment) -> bool {
    if own.depth.x != other.depth.x { return own.depth.x > other.depth.x; }
    if own.depth.y != other.depth.y { return own.depth.y > other.depth.y; }
    return own.owner > other.owner;
}

fn depth_at(placed: Placement, z: f32) -> vec2i {
    let units = round_up(z * placed.zoom * DEPTH_UNITS);
    let high = floor(units * (1.0 / 16777216.0));
    let low = placed.depth.y - i32(units - high * 16777216.0);
    return vec2i(placed.depth.x - i32(high) + (low >> 24u), low & 0xffffff);
}

// An item of a layer, and how far into it a column is.
struct Found { at: u32, column: u32 }

// A layer starts with where each of its rows starts in each of its three lists, and where they end. This finds the
// last item of one row that starts at or before a column. Items have `words` words, and the first is their column.
fn find(layer: u32, row: u32, words: u32, x: i32) -> Found {
    var found = Found(0u, BLOCK);
    var first = layer + atlas[layer + row];
    var count = (layer + atlas[layer + row + 3u] - first) / words;
    while count > 0u {
        let half = count / 2u;
        let middle = first + half * words;
        let start = bitcast<i32>(atlas[middle]);
        if start <= x {
            found = Found(middle, u32(x - start));
            first = middle + words;
            count -= half + 1u;
        } else {
            count = half;
        }
    }
    return found;
}

fn gather(bin: u32, at: vec2i) -> Fragment {
    var nearest: Fragment;
    var flags = 0u;
    var samples = 0u;
    for (var n = lists[bin]; n < lists[bin + 1u]; n++) {
        let placed = placements[lists[n]];
        if any(at < placed.min) || any(at >= placed.max) { continue; }
        let row = 3u * u32(at.y - placed.min.y);
        let x = at.x - placed.pixel.x;
        let marks = find(placed.layer, row + 1u, MARKS_WORDS, x);
        if marks.column < BLOCK { flags |= extractBits(atlas[marks.at + 2u + marks.column / 4u], 8u * (marks.column % 4u), 8u); }
        let fringe = find(placed.layer, row + 2u, FRINGE_WORDS, x);
        if fringe.column == 0u { samples |= atlas[fringe.at + 2u]; }
        let dots = find(placed.layer, row, DOTS_WORDS, x);
        if dots.column >= BLOCK { continue; }
        let ink = extractBits(atlas[dots.at + 2u + dots.column / 2u], 16u * (dots.column % 2u), 16u);
        let z = bitcast<f32>(atlas[dots.at + 2u + BLOCK / 2u + dots.column]);
        let own = Fragment(depth_at(placed, z), placed.owner, ink | (placed.haze << HAZE));
        if ink != 0u {
            if (flags & COVERED) == 0u || is_behind(nearest, own) { nearest = own; }
            flags |= COVERED | select(0u, STONY, rule_of(own) == RULE_STONE);
        }
    }
    flags |= select(0u, CAST, countOneBits(samples) >= CLAIM);
    nearest.paint |= (flags << FLAGS) | select(0u, SAMPLED, samples != 0u);
    return nearest;
}

// Where the fragment of a pixel of the picture lies. Those of a bin lie together.
fn place_of(at: vec2i) -> u32 {
    let own = vec2u(at + i32(MARGIN));
    return ((own.y / BIN * u32(frame.bins.x) + own.x / BIN) * BIN + own.y % BIN) * BIN + own.x % BIN;
}

// An invocation takes a pixel. The status is 1 if any object shows.
@compute @workgroup_size(GROUP)
fn band(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = invocation(group, local);
    if index < params.count {
        let bin = index / (BIN * BIN);
        let at = vec2i(vec2u(bin % u32(frame.bins.x), bin / u32(frame.bins.x)) * BIN + vec2u(index % BIN, index / BIN % BIN)) - i32(MARGIN);
        let own = gather(bin, frame.corner + at);
        fragments[index] = own;
        if is_covered(own) && all(vec2u(at) < frame.size) { raise_status(1u); }
    }
    stamp(index, params.count);
}
