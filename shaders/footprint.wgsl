// Draws a tile of one body's shadow on the ground. Its primitives were prepared along the sun's rays, so
// this is coverage and nothing more.

@compute @workgroup_size(LANES)
fn footprint(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if group_index(group) >= params.count { return; }
    let index = order[params.first + group_index(group)];
    let tile = tiles[index];
    let pixel = pixel_of(tile, lane);
    var cover = 0u;
    if KIND == STONES {
        cover = stone_cover(stones[lists[tile.first]], pixel).samples;
    } else {
        if params.skip != 0u {
            cover = footprints[index].cover[lane];
        }
        for (var n = params.skip; n < min(tile.count, params.skip + params.take) && cover != ALL_SAMPLES; n++) {
            cover |= cone_cover(cones[lists[tile.first + n]], pixel);
        }
    }
    footprints[index].cover[lane] = cover;
}
