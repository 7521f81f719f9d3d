// Turns a mesh's samples into tiles like any other body's, and into the fragments that `fragment` in
// src/raster/layout.rs describes. An invocation takes a pixel.

struct Sample { z: i32, normal: u32, paint: u32 }

fn sample_at(instance: MeshInstance, pixel: vec2i, rank: u32) -> Sample {
    let at = instance.samples + 2u * (LANES * pixel_number(instance, pixel) + rank);
    let own = setup_of(instance, u32(atomicLoad(&scratch[at + 1u]) - 1));
    let weights = weights_at(instance, own, 4 * pixel + vec2i(4.0 * sample_offset(1u << rank)));
    let first = own.vertices[0].xyz;
    let normal = cross3(vec3f(own.vertices[1].xyz - first), vec3f(own.vertices[2].xyz - first));
    return Sample(atomicLoad(&scratch[at]) - Z_BIAS, pack_normal(normal), (own.paint & ~0xffu) | texel_at(instance, own, weights));
}

fn resolve_seen(instance: MeshInstance, pixel: vec2i) -> Pixel {
    var result = Pixel(0u, 0.0, 0u, 0u);
    // For each fragment, its label and samples, the sums of its normals and tones, and that of its depths.
    var heads: array<u32, MAX_FRAGMENTS>;
    var sums: array<vec4u, MAX_FRAGMENTS>;
    var depths: array<u32, MAX_FRAGMENTS>;
    var count = 0u;
    for (var rank = 0u; rank < LANES; rank++) {
        if atomicLoad(&scratch[instance.samples + 2u * (LANES * pixel_number(instance, pixel) + rank) + 1u]) == 0 { continue; }
        let own = sample_at(instance, pixel, rank);
        if result.cover == 0u { result = Pixel(0u, f32(own.z) * (1.0 / f32(FINE)), own.normal, 0u); }
        result.cover |= 1u << rank;
        let label = (own.paint >> PAINT_MATERIAL) & 0xffffu;
        var n = 0u;
        while n < count && heads[n] >> 16u != label { n++; }
        if n == MAX_FRAGMENTS { continue; }
        count = max(count, n + 1u);
        heads[n] |= (label << 16u) | (1u << rank);
        sums[n] += vec4u(own.normal & 1023u, (own.normal >> 10u) & 1023u, own.normal >> 20u, 8u * (own.paint & 7u));
        depths[n] += bitcast<u32>(own.z >> SNAP) + FRAGMENT_DEPTH_BIAS;
    }
    if count == 0u { return result; }
    let at = atomicAdd(&links[0], 2u + 3u * count);
    packed_tiles[at] = atomicExchange(&links[instance.link + 1u], at + 1u);
    packed_tiles[at + 1u] = (u32(pixel.y) << FRAGMENT_ROW) | (u32(pixel.x) << FRAGMENT_COLUMN) | result.cover;
    for (var n = 0u; n < count; n++) {
        let samples = countOneBits(heads[n] & ALL_SAMPLES);
        let mean = sums[n] / samples;
        packed_tiles[at + 2u + 3u * n] = heads[n];
        packed_tiles[at + 3u + 3u * n] = mean.x | (mean.y << 10u) | (mean.z << 20u) | select(0u, FRAGMENT_LAST, n + 1u == count);
        packed_tiles[at + 4u + 3u * n] = ((depths[n] / samples) << FRAGMENT_TONE_BITS) | mean.w;
    }
    return result;
}

fn resolve_pixel(item: u32) {
    let instance = instance_of(BY_SQUARE, item / LANES);
    let square = i32(item / LANES - instance.firsts[BY_SQUARE]);
    let across = (instance.size.x + i32(TILE) - 1) / i32(TILE);
    let cell = vec2i(square % across, square / across);
    let index = params.first + item / LANES;
    let lane = item % LANES;
    if lane == 0u {
        let head = (u32(cell.x) << PACKED_COLUMN) | (u32(cell.y) << PACKED_ROW) | instance.mode;
        new_tiles[index] = MaskedTile(instance.corner + cell * i32(TILE), 0u, 0u, 0u, instance.body, instance.link, head);
    }
    let pixel = cell * i32(TILE) + vec2i(i32(lane % TILE), i32(lane / TILE));
    var own = Pixel(0u, 0.0, 0u, 0u);
    if all(pixel < instance.size) {
        if (instance.mode & MODE_SEEN) != 0u {
            own = resolve_seen(instance, pixel);
        } else {
            own.cover = u32(atomicLoad(&scratch[instance.samples + pixel_number(instance, pixel)]));
        }
    }
    store(index, lane, own);
}

// Every square of every instance becomes a tile, from `first` on.
@compute @workgroup_size(GROUP)
fn resolve(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let item = invocation(group, local);
    if item < params.count { resolve_pixel(item); }
    stamp(item, params.count);
}
