// Pixels, samples and rays: what the primitives share.

// A point where a ray enters a primitive, in its ray axes. The normal may have any length.
struct Surface { z: f32, normal: vec3f }

// The stretch of a ray that is inside something. It is empty when `back` > `front`.
struct Span { back: f32, front: f32 }

fn pixel_of(tile: MaskedTile, lane: u32) -> vec2f {
    return vec2f(tile.corner + vec2i(i32(lane % TILE), i32(lane / TILE)));
}

fn lowest_bit(mask: u32) -> u32 {
    return mask & (0u - mask);
}

// The offset within its pixel of the sample with this bit.
fn sample_offset(bit: u32) -> vec2f {
    let part = select(vec4f(0.0), vec4f(0.25, 0.5, 0.25, 0.5), (vec4u(bit) & SAMPLE_BITS) != vec4u(0u));
    return vec2f(part.x + part.y + 0.125, part.z + part.w + 0.125);
}

// The ray through a point of the view.
fn ray_at(basis: Basis, p: vec2f) -> vec2f {
    return vec2f(basis.x.x * p.x + basis.x.y * p.y + basis.x.w, basis.y.x * p.x + basis.y.y * p.y + basis.y.w);
}

// The ray at `offset` from the ray through a pixel's corner.
fn ray_beside(basis: Basis, corner: vec2f, offset: vec2f) -> vec2f {
    return corner + vec2f(basis.x.x * offset.x + basis.x.y * offset.y, basis.y.x * offset.x + basis.y.y * offset.y);
}

fn ray_z(basis: Basis, p: vec3f) -> f32 {
    return basis.z.x * p.x + basis.z.y * p.y + basis.z.w + basis.z.z * p.z;
}

fn view_z(basis: Basis, p: vec2f, z: f32) -> f32 {
    return (z - (basis.z.x * p.x + basis.z.y * p.y + basis.z.w)) / basis.z.z;
}

fn view_normal(basis: Basis, n: vec3f) -> vec3f {
    return basis.x.xyz * n.x + basis.y.xyz * n.y + basis.z.xyz * n.z;
}

fn dot3(a: vec3f, b: vec3f) -> f32 {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

fn over_length(v: vec3f) -> f32 {
    return 1.0 / sqrt(max(dot3(v, v), 1e-30));
}

fn plane_z(plane: Plane, ray: vec2f) -> f32 {
    return plane.z - plane.x * ray.x - plane.y * ray.y;
}

fn plane_normal(plane: Plane) -> vec3f {
    return vec3f(plane.x * plane.facing, plane.y * plane.facing, plane.facing);
}

// The part of a span that some planes keep.
fn clip(whole: Span, first: u32, count: u32, ray: vec2f) -> Span {
    var span = whole;
    for (var n = first; n < first + count; n++) {
        let plane = planes[n];
        let z = plane_z(plane, ray);
        span.front = select(span.front, min(span.front, z), plane.facing > 0.0);
        span.back = select(max(span.back, z), span.back, plane.facing > 0.0);
    }
    return span;
}
