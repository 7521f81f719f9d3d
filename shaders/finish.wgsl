// Lays a band over the background, and writes inks or colours. `VARIANT` is 1 if objects have outlines.

fn hazed(ink: u32, steps: u32) -> u32 {
    return ink + steps * frame.haze_inks;
}

// A texel of the background is a step and steps of haze in four bits each, a surface in eight, and then a fixed ink.
fn ground_ink(at: vec2i) -> u32 {
    let cell = textureLoad(background, (vec2u(at) + frame.scroll) % frame.size, 0).x;
    let surface = (cell >> 8u) & 0xffu;
    let haze = (cell >> 4u) & 15u;
    if surface >= frame.surfaces { return cell >> 16u; }
    if cell >> 16u != 0u { return hazed(cell >> 16u, haze); }
    var step = cell & 15u;
    if frame.solid != 0u {
        let own = flags_at(at);
        let sides = vec4u(flags_at(at + UP), flags_at(at + LEFT), flags_at(at + RIGHT), flags_at(at + DOWN));
        step = select(ground_step(own, sides, step), 1u, is_pocket(at, own, sides));
        if table[frame.ramps + 9u * frame.surfaces + surface] != 0u { step = max(step, max(cell & 15u, 1u) - 1u); }
    }
    return hazed(table[frame.ramps + 9u * surface + step], haze);
}

fn finish_pixel(at: vec2i) -> u32 {
    var shown: Fragment;
    if VARIANT == 0u { shown = set_off(at); } else { shown = outlined(at); }
    if (params.mode & WRITE_OWNERS) != 0u {
        owners[u32(at.y) * frame.size.x + u32(at.x)] = select(0u, number_of(shown) + 1u, is_covered(shown));
    }
    if is_covered(shown) { return hazed(ink_of(shown), shown.paint >> HAZE); }
    return ground_ink(at);
}

// An invocation writes one word of a row: a colour, or two inks.
@compute @workgroup_size(GROUP)
fn finish(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = invocation(group, local);
    if index < params.count {
        let colours = (params.mode & WRITE_COLOURS) != 0u;
        let pixels = select(2u, 1u, colours);
        let first = index % frame.stride * pixels;
        var word = 0u;
        for (var x = first; x < min(first + pixels, frame.size.x); x++) {
            word |= finish_pixel(vec2i(vec2u(x, index / frame.stride))) << (16u * (x - first));
        }
        picture[index] = select(word, table[2u * (word & 0xffffu) + 1u], colours);
    }
    stamp(index, params.count);
}
