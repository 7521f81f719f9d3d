// The z-buffer: of the bodies that claim a pixel, the nearest owns it, and the first listed on a tie.

@compute @workgroup_size(LANES)
fn resolve(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = group_index(group);
    if index >= params.count { return; }
    let stack = stacks[index];
    var owner = 0u;
    var nearest = 0x7fffffff;
    var cover = 0u;
    for (var n = 0u; n < stack.seen; n++) {
        let tile = lists[stack.first + 3u * n];
        let samples = hits[tile].cover[lane] & ALL_SAMPLES;
        cover |= samples;
        if countOneBits(samples) >= CLAIM {
            let z = hits[tile].z[lane] * bitcast<f32>(lists[stack.first + 3u * n + 2u]);
            let depth = i32(lists[stack.first + 3u * n + 1u]) - i32(floor(z * DEPTH_UNITS + 0.5));
            if depth < nearest {
                nearest = depth;
                owner = tile + 1u;
            }
        }
    }
    for (var n = 0u; n < stack.shadows; n++) {
        cover |= footprints[lists[stack.first + 3u * stack.seen + n]].cover[lane] << 16u;
    }
    resolved[index].owner[lane] = owner;
    resolved[index].cover[lane] = cover;
}
