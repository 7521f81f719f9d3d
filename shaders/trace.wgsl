// Draws a tile of one body: its covered samples, and depth, normal and shape at the one nearest the centre.

fn pack_normal(normal: vec3f) -> u32 {
    let parts = vec3u(normal * (over_length(normal) * NORMAL_UNIT) + (NORMAL_UNIT + 0.5));
    return parts.x | (parts.y << 10u) | (parts.z << 20u);
}

@compute @workgroup_size(LANES)
fn trace(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if group_index(group) >= params.count { return; }
    let index = order[params.first + group_index(group)];
    let tile = tiles[index];
    let pixel = pixel_of(tile, lane);
    var cover = 0u;
    var z = -FAR;
    var normal = 0u;
    var tag = 0u;
    if KIND == STONES {
        let stone = stones[lists[tile.first]];
        let found = stone_cover(stone, pixel);
        cover = found.samples;
        // Nothing reads the surface of a pixel that is not claimed.
        if countOneBits(cover) >= CLAIM {
            let point = pixel + sample_offset(lowest_bit(cover));
            let surface = stone_surface(stone, ray_at(stone.basis, point), found.inside);
            z = view_z(stone.basis, point, surface.z);
            normal = pack_normal(surface.normal);
        }
        tag = stone.tag;
    } else {
        // A long list takes several dispatches, each going on from what the last one stored.
        if params.skip != 0u {
            cover = hits[index].cover[lane];
            z = hits[index].z[lane];
            normal = hits[index].normal[lane];
            tag = hits[index].tag[lane];
        }
        for (var n = params.skip; n < min(tile.count, params.skip + params.take); n++) {
            let cone = cones[lists[tile.first + n]];
            let samples = cone_cover(cone, pixel);
            // Only a cone on the best sample so far can win, and it wins outright if it is the first there.
            let best = lowest_bit(cover | samples);
            if (samples & best) != 0u {
                let point = pixel + sample_offset(best);
                let surface = cone_surface(cone, ray_at(cone.basis, point));
                let here = view_z(cone.basis, point, surface.z);
                if (cover & best) == 0u || here > z + TIE {
                    z = here;
                    normal = pack_normal(view_normal(cone.basis, surface.normal));
                    tag = cone.tag;
                }
            }
            cover |= samples;
        }
    }
    hits[index].cover[lane] = cover;
    hits[index].z[lane] = z;
    hits[index].normal[lane] = normal;
    hits[index].tag[lane] = tag;
}
