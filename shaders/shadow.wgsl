// Finds the points whose ray to the sun meets another body.

// The step from one origin to another, in pixels. Whole numbers make it exact anywhere in the world.
fn between(start: vec3i, end: vec3i) -> vec3f {
    return vec3f(end - start) * (1.0 / DEPTH_UNITS);
}

fn in_shadow(body: u32, in_view: vec3f) -> bool {
    if origins[body].w == 0 { return false; }
    let point = in_view * bitcast<f32>(origins[body].w);
    let origin = origins[body].xyz;
    let own = vec3f(dot3(sun.from_view[0].xyz, point), dot3(sun.from_view[1].xyz, point), dot3(sun.from_view[2].xyz, point));
    let place = floor((own.xy + between(vec3i(sun.corner, 0), origin).xy) * sun.over_side);
    if any(place < vec2f(0.0)) || any(place >= vec2f(sun.cells)) { return false; }
    let cell = u32(place.y) * u32(sun.cells.x) + u32(place.x);
    if lists[2u * cell + 1u] == body { return false; }
    let first = lists[2u * cell] + params.skip;
    let end = min(lists[2u * cell + 2u], first + params.take);
    var shaded = false;
    for (var n = first; n < end && !shaded; n++) {
        if KIND == STONES {
            let stone = stones[lists[n]];
            if stone.tag != body {
                let p = own + between(origins[stone.tag].xyz, origin);
                shaded = stone_meets(stone, ray_at(stone.basis, p.xy), ray_z(stone.basis, p));
            }
        } else {
            let cone = cones[lists[n]];
            if cone.tag != body {
                let p = own + between(origins[cone.tag].xyz, origin);
                shaded = cone_meets(cone, ray_at(cone.basis, p.xy), ray_z(cone.basis, p));
            }
        }
    }
    return shaded;
}

@compute @workgroup_size(LANES)
fn shadow(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = group_index(group);
    if index >= params.count { return; }
    let tile = tiles[index];
    let cover = hits[index].cover[lane];
    if cover < SHADED && countOneBits(cover) >= CLAIM {
        let point = pixel_of(tile, lane) + sample_offset(lowest_bit(cover));
        if in_shadow(tile.body, vec3f(point, hits[index].z[lane])) {
            hits[index].cover[lane] = cover | SHADED;
        }
    }
}

@compute @workgroup_size(LANES)
fn probe(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = group_index(group) * LANES + lane;
    if index < params.count && probed[index] == 0u {
        probed[index] = u32(in_shadow(probes[index].body, probes[index].point));
    }
}
