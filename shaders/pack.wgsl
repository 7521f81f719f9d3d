// Writes out what the painters need of each tile, as `packed` in src/raster/layout.rs describes. A block's tiles lie
// together, as the host would wait on its memory for each if they were scattered. So `measure` adds up each
// block's words, `skip` past its link; `place` finds room for them; and `pack` writes them.

fn lane_bits(rows: array<vec4<bool>, TILE>) -> u32 {
    let bits = vec4u(rows[0]) | (vec4u(rows[1]) << vec4u(4u)) | (vec4u(rows[2]) << vec4u(8u)) | (vec4u(rows[3]) << vec4u(12u));
    return bits.x | (bits.y << 1u) | (bits.z << 2u) | (bits.w << 3u);
}

fn claims(cover: vec4u) -> vec4<bool> {
    return countOneBits(cover & vec4u(ALL_SAMPLES)) >= vec4u(CLAIM);
}

fn is_partial(cover: vec4u) -> bool {
    return any((cover & vec4u(ALL_SAMPLES)) % ALL_SAMPLES != vec4u(0u));
}

// Whether a depth or a tag of a row needs a word of its own.
fn is_wide(index: u32, row: u32, claimed: vec4<bool>) -> bool {
    let deep = abs(hit_rows[index].z[row]) * DEPTH_UNITS >= vec4f(f32((1u << (31u - PACKED_TAG_BITS)) - 1u));
    return any(claimed & (deep | (hit_rows[index].tag[row] >= vec4u(1u << PACKED_TAG_BITS))));
}

fn put_samples(at: u32, cover: vec4u) {
    packed_tiles[at] = (cover.x & ALL_SAMPLES) | (cover.y << 16u);
    packed_tiles[at + 1u] = (cover.z & ALL_SAMPLES) | (cover.w << 16u);
}

fn pack_tile(index: u32, writes: bool) {
    let tile = tiles[index];
    let cover = hit_rows[index].cover;
    let rows = array(claims(cover[0]), claims(cover[1]), claims(cover[2]), claims(cover[3]));
    let claimed = lane_bits(rows);
    let sampled = (tile.head & MODE_SAMPLES) != 0u
        && (is_partial(cover[0]) || is_partial(cover[1]) || is_partial(cover[2]) || is_partial(cover[3]));
    if claimed == 0u && !sampled { return; }
    var pixels = select(0u, claimed, (tile.head & MODE_SEEN) != 0u);
    let wide = pixels != 0u
        && (is_wide(index, 0u, rows[0]) || is_wide(index, 1u, rows[1]) || is_wide(index, 2u, rows[2]) || is_wide(index, 3u, rows[3]));
    let stride = select(2u, 3u, wide);
    let words = 1u + select(0u, LANES / 2u, sampled) + stride * countOneBits(pixels);
    var at = atomicAdd(&links[tile.link + select(params.skip, 0u, writes)], words);
    if !writes { return; }
    packed_tiles[at] = claimed | (tile.head & ~ALL_SAMPLES) | select(0u, PACKED_SAMPLES, sampled) | select(0u, PACKED_WIDE, wide);
    at += 1u;
    if sampled {
        put_samples(at, cover[0]);
        put_samples(at + 2u, cover[1]);
        put_samples(at + 4u, cover[2]);
        put_samples(at + 6u, cover[3]);
        at += LANES / 2u;
    }
    while pixels != 0u {
        let row = firstTrailingBit(pixels) / TILE;
        let column = firstTrailingBit(pixels) % TILE;
        pixels &= pixels - 1u;
        let depth = bitcast<u32>(i32(round_up(hit_rows[index].z[row][column] * DEPTH_UNITS)));
        let tag = hit_rows[index].tag[row][column];
        let shaded = hit_rows[index].cover[row][column] >= SHADED;
        packed_tiles[at] = hit_rows[index].normal[row][column] | select(0u, PACKED_SHADED, shaded);
        packed_tiles[at + 1u] = select((depth << PACKED_TAG_BITS) | tag, depth, wide);
        if wide { packed_tiles[at + 2u] = tag; }
        at += stride;
    }
}

// Once its tiles are written, a block's link has come to the word that counts them.
fn place_block(link: u32) {
    let words = atomicLoad(&links[link + params.skip]);
    if words == 0u { return; }
    let at = atomicAdd(&links[0], words + 1u);
    packed_tiles[at + words] = words;
    atomicStore(&links[link], at);
}

// In this and in `pack`, an invocation takes a tile, from `first` on.
@compute @workgroup_size(GROUP)
fn measure(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let tile = invocation(group, local);
    if tile < counts[0].w { pack_tile(params.first + tile, false); }
    stamp(tile, counts[0].w);
}

// An invocation takes a block.
@compute @workgroup_size(GROUP)
fn place(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let block = invocation(group, local);
    if block < params.count { place_block(block + 1u); }
    stamp(block, params.count);
}

@compute @workgroup_size(GROUP)
fn pack(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let tile = invocation(group, local);
    if tile < counts[0].w { pack_tile(params.first + tile, true); }
    stamp(tile, counts[0].w);
}
