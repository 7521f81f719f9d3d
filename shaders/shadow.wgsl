// Finds the points whose ray to the sun meets another body.

// The step from one origin to another, in pixels. Whole numbers make it exact anywhere in the world.
fn between(start: vec3i, end: vec3i) -> vec3f {
    return vec3f(end - start) * (1.0 / DEPTH_UNITS);
}

// A point as the sun sees it, and the entries of `lists` that this round tries for it.
struct SunRay { point: vec3f, first: u32, end: u32 }

fn ray_to_sun(body: u32, in_view: vec3f) -> SunRay {
    if origins[body].w == 0 { return SunRay(); }
    let point = in_view * bitcast<f32>(origins[body].w);
    let own = vec3f(dot3(sun.from_view[0].xyz, point), dot3(sun.from_view[1].xyz, point), dot3(sun.from_view[2].xyz, point));
    let place = floor((own.xy + between(vec3i(sun.corner, 0), origins[body].xyz).xy) * sun.over_side);
    if any(place < vec2f(0.0)) || any(place >= vec2f(sun.cells)) { return SunRay(); }
    let head = cell_head(vec2i(place));
    if lists[head + 2u] == body && lists[head + 3u] == ~body { return SunRay(); }
    let count = lists[head];
    if count > params.take { raise_status(count); }
    return SunRay(own, lists[head + 1u] + params.skip, lists[head + 1u] + min(count, params.skip + params.take));
}

fn in_shadow(body: u32, in_view: vec3f) -> bool {
    let ray = ray_to_sun(body, in_view);
    let origin = origins[body].xyz;
    var shaded = false;
    for (var n = ray.first; n < ray.end && !shaded; n++) {
        if VARIANT == STONES {
            let stone = stones[lists[n]];
            if stone.tag != body {
                let p = ray.point + between(origins[stone.tag].xyz, origin);
                shaded = stone_meets(stone, ray_at(stone.basis, p.xy), ray_z(stone.basis, p));
            }
        } else {
            let cone = cones[lists[n]];
            if cone.tag != body {
                let p = ray.point + between(origins[cone.tag].xyz, origin);
                shaded = cone_meets(cone, ray_at(cone.basis, p.xy), ray_z(cone.basis, p));
            }
        }
    }
    return shaded;
}

// Whether an invocation has a pixel that is claimed, and not yet known to be in shadow.
fn asks_for_sun(pixel: u32) -> bool {
    if pixel >= LANES * counts[0].w { return false; }
    let cover = hits[params.first + pixel / LANES].cover[pixel % LANES];
    return cover < SHADED && countOneBits(cover) >= CLAIM;
}

fn hit_point(index: u32, lane: u32) -> vec3f {
    return vec3f(pixel_of(tiles[index], lane) + sample_offset(lowest_bit(hits[index].cover[lane])), hits[index].z[lane]);
}

// An invocation takes a pixel of the tiles from `first` on. Of a cell's list it takes `take` entries after `skip`, and
// the status is the longest list that needs more than one such round.
@compute @workgroup_size(GROUP)
fn shadow(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let pixel = invocation(group, local);
    let index = params.first + pixel / LANES;
    if asks_for_sun(pixel) && in_shadow(tiles[index].body, hit_point(index, pixel % LANES)) {
        hits[index].cover[pixel % LANES] |= SHADED;
    }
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
