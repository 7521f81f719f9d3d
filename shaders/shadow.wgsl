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
    let head = cell_head(vec2i(place));
    if lists[head + 2u] == body && lists[head + 3u] == ~body { return false; }
    let count = lists[head];
    if count > params.take { raise_status(count); }
    let first = lists[head + 1u] + params.skip;
    let end = lists[head + 1u] + min(count, params.skip + params.take);
    var shaded = false;
    for (var n = first; n < end && !shaded; n++) {
        if VARIANT == STONES {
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

fn shadow_pixel(index: u32, lane: u32) {
    let cover = hits[index].cover[lane];
    if cover < SHADED && countOneBits(cover) >= CLAIM {
        let tile = tiles[index];
        let point = pixel_of(tile, lane) + sample_offset(lowest_bit(cover));
        if in_shadow(tile.body, vec3f(point, hits[index].z[lane])) {
            hits[index].cover[lane] = cover | SHADED;
        }
    }
}

// An invocation takes a pixel of the tiles from `first` on. Of a cell's list it takes `take` entries after `skip`, and
// the status is the longest list that needs more than one such round.
@compute @workgroup_size(GROUP)
fn shadow(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let pixel = invocation(group, local);
    if pixel < LANES * counts[0].w { shadow_pixel(params.first + pixel / LANES, pixel % LANES); }
    stamp(pixel, LANES * counts[0].w);
}

@compute @workgroup_size(GROUP)
fn probe(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = invocation(group, local);
    if index < params.count && probed[index] == 0u {
        probed[index] = u32(in_shadow(probes[index].body, probes[index].point));
    }
    stamp(index, params.count);
}
