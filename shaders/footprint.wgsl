// Draws a tile of one body's shadow on the ground. Its primitives were prepared along the sun's rays, so
// this is coverage and nothing more. Invocations and parameters are as in `trace`.

fn footprint_row(index: u32, lane: u32) {
    let tile = tiles[index];
    let pixel = pixel_of(tile, lane);
    var cover = vec4u(0u);
    if VARIANT == STONES {
        let stone = stones[tile.first];
        for (var x = 0u; x < TILE; x++) {
            cover = vec4u(cover.yzw, stone_cover(stone, pixel + vec2f(f32(x), 0.0)).samples);
        }
    } else {
        if params.skip != 0u { cover = hit_rows[index].cover[lane / TILE]; }
        var cursor = first_primitive(tile);
        if cursor.bits == 0u { return; }
        loop {
            let cone = cones[primitive_at(tile, cursor)];
            cover |= vec4u(
                cone_cover(cone, pixel),
                cone_cover(cone, pixel + vec2f(1.0, 0.0)),
                cone_cover(cone, pixel + vec2f(2.0, 0.0)),
                cone_cover(cone, pixel + vec2f(3.0, 0.0)),
            );
            cursor = next_primitive(tile, cursor);
            continuing { break if cursor.bits == 0u || all(cover == vec4u(ALL_SAMPLES)); }
        }
    }
    hit_rows[index].cover[lane / TILE] = cover;
}

@compute @workgroup_size(GROUP)
fn footprint(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let row = invocation(group, local);
    if row < TILE * counts[0].w { footprint_row(params.first + row / TILE, row % TILE * TILE); }
    stamp(row, TILE * counts[0].w);
}
