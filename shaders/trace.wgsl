// Draws a tile of one body: its covered samples, and depth, normal and shape at the one nearest the centre.
// An invocation takes a row of the tile, so that each primitive that it loads serves four pixels.

struct Pixel { cover: u32, z: f32, normal: u32, tag: u32 }

fn pack_normal(normal: vec3f) -> u32 {
    let parts = vec3u(normal * (over_length(normal) * NORMAL_UNIT) + NORMAL_BIAS);
    return parts.x | (parts.y << 10u) | (parts.z << 20u);
}

fn trace_stone(stone: RayStone, pixel: vec2f) -> Pixel {
    let found = stone_cover(stone, pixel);
    // Nothing reads the surface of a pixel that is not claimed.
    if countOneBits(found.samples) < CLAIM { return Pixel(found.samples, 0.0, 0u, 0u); }
    let point = pixel + sample_offset(lowest_bit(found.samples));
    let surface = stone_surface(stone, ray_at(stone.basis, point), found.inside);
    return Pixel(found.samples, view_z(stone.basis, point, surface.z), pack_normal(surface.normal), stone.tag);
}

fn with_cone(old: Pixel, cone: RayCone, pixel: vec2f) -> Pixel {
    var own = old;
    let samples = cone_cover(cone, pixel);
    // Only a cone on the best sample so far can win, and it wins outright if it is the first there.
    let best = lowest_bit(old.cover | samples);
    if (samples & best) != 0u {
        let point = pixel + sample_offset(best);
        let surface = cone_surface(cone, ray_at(cone.basis, point));
        let here = view_z(cone.basis, point, surface.z);
        if (old.cover & best) == 0u || here > old.z + TIE {
            own = Pixel(0u, here, pack_normal(view_normal(cone.basis, surface.normal)), cone.tag);
        }
    }
    own.cover = old.cover | samples;
    return own;
}

fn stored(index: u32, lane: u32) -> Pixel {
    return Pixel(hits[index].cover[lane], hits[index].z[lane], hits[index].normal[lane], hits[index].tag[lane]);
}

fn store(index: u32, lane: u32, own: Pixel) {
    hits[index].cover[lane] = own.cover;
    hits[index].z[lane] = own.z;
    hits[index].normal[lane] = own.normal;
    hits[index].tag[lane] = own.tag;
}

fn trace_row(index: u32, lane: u32) {
    let tile = tiles[index];
    let pixel = pixel_of(tile, lane);
    if VARIANT == STONES {
        let stone = stones[tile.first];
        for (var x = 0u; x < TILE; x++) {
            store(index, lane + x, trace_stone(stone, pixel + vec2f(f32(x), 0.0)));
        }
        return;
    }
    var a: Pixel;
    var b: Pixel;
    var c: Pixel;
    var d: Pixel;
    if params.skip != 0u {
        a = stored(index, lane);
        b = stored(index, lane + 1u);
        c = stored(index, lane + 2u);
        d = stored(index, lane + 3u);
    }
    var cursor = first_primitive(tile);
    if cursor.bits == 0u { return; }
    loop {
        let cone = cones[primitive_at(tile, cursor)];
        a = with_cone(a, cone, pixel);
        b = with_cone(b, cone, pixel + vec2f(1.0, 0.0));
        c = with_cone(c, cone, pixel + vec2f(2.0, 0.0));
        d = with_cone(d, cone, pixel + vec2f(3.0, 0.0));
        cursor = next_primitive(tile, cursor);
        continuing { break if cursor.bits == 0u; }
    }
    store(index, lane, a);
    store(index, lane + 1u, b);
    store(index, lane + 2u, c);
    store(index, lane + 3u, d);
}

// Tiles are from `first` on. A long list takes several rounds, and if `skip` is not 0 this one goes on from the last.
@compute @workgroup_size(GROUP)
fn trace(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let row = invocation(group, local);
    if row < TILE * counts[0].w { trace_row(params.first + row / TILE, row % TILE * TILE); }
    stamp(row, TILE * counts[0].w);
}
