// The round cone: all the balls between two, with centre and radius both linear in t.

// The squared half-chord of the ray through ball t, negative if it misses. Written as a difference of
// small squares, it stays accurate on a cone thousands of pixels long.
fn chord(cone: RayCone, ray: vec2f, t: f32) -> f32 {
    let r = cone.radius + cone.dr * t;
    let x = ray.x - cone.length * t;
    return r * r - x * x - ray.y * ray.y;
}

fn deepest_ball(cone: RayCone, ray: vec2f) -> f32 {
    return clamp(cone.t0 + cone.t1 * ray.x, 0.0, 1.0);
}

struct Entry { z: f32, t: f32 }

fn nearer_ball(cone: RayCone, ray: vec2f, dz: f32, t: f32, best: Entry) -> Entry {
    let q = chord(cone, ray, t);
    let z = dz * t + sqrt(max(q, 0.0));
    let wins = q > 0.0 && z > best.z;
    return Entry(select(best.z, z, wins), select(best.t, t, wins));
}

// Where a ray that is known to hit enters the uncut cone. With `dz` negated, minus where it leaves.
fn cone_entry(cone: RayCone, ray: vec2f, dz: f32) -> Entry {
    let deepest = deepest_ball(cone, ray);
    var best = Entry(dz * deepest + sqrt(max(chord(cone, ray, deepest), 0.0)), deepest);
    let b = cone.radius * cone.dr + cone.length * ray.x;
    let w = cone.radius * cone.length + cone.dr * ray.x;
    let s = sqrt(max(w * w + cone.a * (ray.y * ray.y), 0.0) * cone.over_side);
    var t = (-dz * s - b) * cone.over_a;
    if cone.end_on != 0u {
        // A may be near 0 here. Of the two forms of the root, take the one that does not cancel.
        let divisor = b - dz * s;
        let sound = b * dz <= 0.0 && abs(divisor) > 1e-12;
        t = select(t, (s * s - chord(cone, ray, 0.0)) / select(1.0, divisor, sound), sound);
        best = nearer_ball(cone, ray, dz, 1.0 - deepest, best);
    }
    return nearer_ball(cone, ray, dz, clamp(t, 0.0, 1.0), best);
}

// Whether the ray meets the cone, after its cuts, anywhere in front of `behind`.
fn cone_meets(cone: RayCone, ray: vec2f, behind: f32) -> bool {
    var whole = Span(behind, cone_entry(cone, ray, cone.dz).z);
    if cone.cut_in_front != 0u {
        whole.back = max(-cone_entry(cone, ray, -cone.dz).z, behind);
    }
    let span = clip(whole, cone.first_plane, cone.planes, ray);
    return chord(cone, ray, deepest_ball(cone, ray)) > 0.0 && span.back <= span.front;
}

// `chord` at `deepest_ball` for four samples at once.
fn four_samples(cone: RayCone, corner: vec2f, dx: vec4f, dy: vec4f) -> u32 {
    let ray_x = corner.x + (cone.basis.x.x * dx + cone.basis.x.y * dy);
    let ray_y = corner.y + (cone.basis.y.x * dx + cone.basis.y.y * dy);
    let t = clamp(cone.t0 + cone.t1 * ray_x, vec4f(0.0), vec4f(1.0));
    let r = cone.radius + cone.dr * t;
    let x = ray_x - cone.length * t;
    let bits = select(vec4u(0u), vec4u(1u, 2u, 4u, 8u), r * r - x * x - ray_y * ray_y > vec4f(0.0));
    return bits.x | bits.y | bits.z | bits.w;
}

// The samples of a pixel that the cone covers.
fn cone_cover(cone: RayCone, pixel: vec2f) -> u32 {
    let corner = ray_at(cone.basis, pixel);
    var cover = four_samples(cone, corner, SAMPLES_X0, SAMPLES_Y0)
        | (four_samples(cone, corner, SAMPLES_X1, SAMPLES_Y1) << 4u)
        | (four_samples(cone, corner, SAMPLES_X2, SAMPLES_Y2) << 8u)
        | (four_samples(cone, corner, SAMPLES_X3, SAMPLES_Y3) << 12u);
    if VARIANT != CONES {
        var untested = select(0u, cover, cone.planes != 0u);
        while untested != 0u {
            let bit = lowest_bit(untested);
            untested ^= bit;
            cover ^= select(bit, 0u, cone_meets(cone, ray_beside(cone.basis, corner, sample_offset(bit)), -FAR));
        }
    }
    return cover;
}

// The surface on a ray that is known to hit.
fn cone_surface(cone: RayCone, ray: vec2f) -> Surface {
    let entry = cone_entry(cone, ray, cone.dz);
    var surface = Surface(entry.z, vec3f(ray.x - cone.length * entry.t, ray.y, entry.z - cone.dz * entry.t));
    if VARIANT != CONES {
        for (var n = cone.first_plane; n < cone.first_plane + cone.planes; n++) {
            let plane = planes[n];
            let z = plane_z(plane, ray);
            if plane.facing > 0.0 && z < surface.z {
                surface = Surface(z, plane_normal(plane));
            }
        }
    }
    return surface;
}
