// The optional one-pixel outline.

fn is_outlined(own: Fragment) -> bool {
    return is_covered(own) && rule_of(own) != RULE_PLAIN && rule_of(own) != RULE_DOT;
}

// The object whose outline passes through a pixel.
fn edge_of(at: vec2i) -> Fragment {
    let own = fragment_at(at);
    var edge = NOTHING;
    for (var n = 0u; n < 4u; n++) {
        var near = own;
        var far = fragment_at(at + around(n));
        if frame.outer != 0u {
            near = far;
            far = own;
        }
        let stands_over = is_outlined(near) && (!is_covered(far) || (far.owner != near.owner && is_behind(far, near)));
        if stands_over && (!is_covered(edge) || is_behind(edge, near)) { edge = near; }
    }
    return edge;
}

fn is_of(own: Fragment, edge: Fragment) -> bool {
    return is_covered(own) && own.owner == edge.owner;
}

fn outlined(at: vec2i) -> Fragment {
    let edge = edge_of(at);
    if !is_covered(edge) { return set_off(at); }
    // A bit for each pixel round it that the same line passes through, in rows of three.
    var on_line = 0u;
    for (var n = 0u; n < 8u; n++) {
        on_line |= u32(is_of(edge_of(at + around(n)), edge)) << u32(4 + around(n).x + 3 * around(n).y);
    }
    // The elbow of an L, between its arms `a` and `b`.
    for (var n = 0u; n < 4u; n++) {
        let a = around(n);
        let b = vec2i(-a.y, a.x);
        let places = vec3u(vec3i(a.x, b.x, a.x + b.x) + 3 * vec3i(a.y, b.y, a.y + b.y) + 4);
        if any(((vec3u(on_line) >> places) & vec3u(1u)) != vec3u(1u, 1u, 0u)) { continue; }
        let behind_a = fragment_at(at - a);
        let behind_b = fragment_at(at - b);
        let inside = vec3(is_of(behind_a, edge), is_of(behind_b, edge), !is_of(fragment_at(at + a + b), edge));
        if all(inside == vec3(frame.outer != 0u)) {
            if is_covered(behind_a) { return behind_a; }
            return behind_b;
        }
    }
    return with_ink(edge, select(frame.outline_ink, ink_of(edge) & ~15u, frame.outline_ink == 0u));
}
