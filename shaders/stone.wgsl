// The stone: a lumpy, lopsided superellipsoid, found by searching along the ray, and cut by planes.
// Powers are series of our own, because the built-in ones differ from one GPU to the next.

fn log2_series(v: f32) -> f32 {
    let bits = bitcast<u32>(max(v, 1e-12));
    let m = bitcast<f32>((bits & 0x7fffffu) | 0x3f800000u) * 0.70710677;
    let s = (m - 1.0) / (m + 1.0);
    let s2 = s * s;
    return f32(bits >> 23u) - 126.5 + s * (2.88539 + s2 * (0.9617967 + s2 * (0.577078 + s2 * 0.4121986)));
}

// exp(x) for |x| under 0.7.
fn exp_series(x: f32) -> f32 {
    return 1.0 + x * (1.0 + x * (0.5 + x * (0.16666667 + x * (0.041666668 + x * 0.008333334))));
}

fn power(v: f32, exponent: f32) -> f32 {
    let x = clamp(log2_series(v) * exponent, -60.0, 60.0);
    let whole = floor(x + 0.5);
    return exp_series((x - whole) * 0.6931472) * bitcast<f32>(u32(whole + 127.0) << 23u);
}

fn lump(shape: vec4f, d: vec3f) -> f32 {
    let root = exp_series(dot3(shape.xyz, d));
    let half = root * root;
    return shape.w * (half * half);
}

// 1 on the uncut surface, less inside it, and nearly proportional to the distance from the centre.
fn gauge(stone: RayStone, ray: vec2f, z: f32) -> f32 {
    let warped = stone.axes[0].xyz * ray.x + stone.axes[1].xyz * ray.y + stone.axes[2].xyz * z;
    let g = stone.lopsided.x;
    let x = 2.0 * warped.x / (1.0 + sqrt(max(1.0 + 4.0 * g * warped.x, FOLD)));
    let b = max(1.0 + stone.lopsided.y * x, 0.1);
    let y = 2.0 * warped.y / (b + sqrt(max(b * b + 2.0 * g * warped.y, FOLD * b * b)));
    let p = vec3f(x, y, warped.z);
    var norm = sqrt(max(dot3(p, p), 1e-12));
    let d = p * (1.0 / norm);
    let radius = 1.0 + lump(stone.lumps[0], d) + lump(stone.lumps[1], d) + lump(stone.lumps[2], d)
        + lump(stone.lumps[3], d) + lump(stone.lumps[4], d);
    if stone.exponent != 2.0 {
        let n = stone.exponent;
        norm *= power(power(abs(d.x), n) + power(abs(d.y), n) + power(abs(d.z), n), 1.0 / n);
    }
    return norm / max(radius, LEAST_RADIUS);
}

// The ray's span within the bounding ball, and no more than a point if it misses.
fn ball_span(stone: RayStone, ray: vec2f) -> Span {
    let half = sqrt(max(stone.bound * stone.bound - ray.x * ray.x - ray.y * ray.y, 0.0));
    return Span(-half, half);
}

struct Depth { z: f32, gauge: f32 }

// The point of a span that lies deepest in the stone, or the first from the front with a gauge under
// `enough`: even steps, then a look to either side of the best at ever half the distance.
fn deepest(stone: RayStone, ray: vec2f, span: Span, enough: f32) -> Depth {
    var best = Depth(span.front, FAR);
    var stride = (span.front - span.back) / f32(stone.steps);
    var middle = 0.0;
    for (var n = 0u; n <= stone.steps + 2u * stone.refinements && best.gauge >= enough; n++) {
        var z = span.front - stride * f32(n);
        if n > stone.steps {
            if (n - stone.steps) % 2u == 1u {
                middle = best.z;
                stride *= 0.5;
                z = min(middle + stride, span.front);
            } else {
                z = max(middle - stride, span.back);
            }
        }
        let here = gauge(stone, ray, z);
        if here < best.gauge {
            best = Depth(z, here);
        }
    }
    return best;
}

// Whether the ray meets the stone, after its cuts, anywhere in front of `behind`.
fn stone_meets(stone: RayStone, ray: vec2f, behind: f32) -> bool {
    let ball = ball_span(stone, ray);
    let span = clip(Span(max(ball.back, behind), ball.front), stone.first_plane, stone.planes, ray);
    return span.back < span.front && deepest(stone, ray, span, 1.0).gauge < 1.0;
}

// A pixel's covered samples, and a point inside the stone on the first of their rays.
struct StoneCover { samples: u32, inside: f32 }

fn stone_cover(stone: RayStone, pixel: vec2f) -> StoneCover {
    let corner = ray_at(stone.basis, pixel);
    var shared_z = 0.0;
    if stone.smooth_dome != 0u {
        let middle = ray_beside(stone.basis, corner, vec2f(0.5));
        shared_z = deepest(stone, middle, Span(-0.6 * stone.bound, 0.6 * stone.bound), 0.0).z;
    }
    var cover = StoneCover(0u, 0.0);
    for (var bit = 1u; bit <= ALL_SAMPLES; bit <<= 1u) {
        let ray = ray_beside(stone.basis, corner, sample_offset(bit));
        let span = clip(ball_span(stone, ray), stone.first_plane, stone.planes, ray);
        if span.back < span.front {
            var found: Depth;
            if stone.smooth_dome != 0u {
                found.z = min(max(shared_z, span.back), span.front);
                found.gauge = gauge(stone, ray, found.z);
            } else {
                found = deepest(stone, ray, span, 1.0);
            }
            if found.gauge < 1.0 {
                cover = StoneCover(cover.samples | bit, select(cover.inside, found.z, cover.samples == 0u));
            }
        }
    }
    return cover;
}

// The surface in front of a point inside. Its normal is a blend of the dome's and of every cut's that
// lies within `wear`, and comes out in view axes.
fn stone_surface(stone: RayStone, ray: vec2f, inside: f32) -> Surface {
    let front = clip(ball_span(stone, ray), stone.first_plane, stone.planes, ray).front;
    var outer = Depth(max(front, inside), 0.0);
    outer.gauge = gauge(stone, ray, outer.z);
    let on_cut = outer.gauge < 1.0;
    var inner = Depth(select(inside, outer.z, on_cut), 0.0);
    for (var n = 0u; n < stone.bisections; n++) {
        let z = 0.5 * (inner.z + outer.z);
        let here = gauge(stone, ray, z);
        if here < 1.0 { inner = Depth(z, here); } else { outer = Depth(z, here); }
    }
    let share = clamp((1.0 - inner.gauge) / max(outer.gauge - inner.gauge, 1e-9), 0.0, 1.0);
    let z = inner.z + (outer.z - inner.z) * share;

    // Differences over the four corners of a small tetrahedron.
    var slope = vec3f(0.0);
    for (var n = 0u; n < 4u; n++) {
        let x = f32(n & 1u) * 2.0 - 1.0;
        let y = f32(n & 2u) - 1.0;
        let corner = vec3f(x, y, x * y);
        slope += corner * gauge(stone, ray + corner.xy * NUDGE, z + corner.z * NUDGE);
    }
    let dome = view_normal(stone.basis, slope);
    let dome_gap = select(0.0, radial_pixels(stone.basis, ray, z) * (1.0 / max(inner.gauge, 1e-6) - 1.0), on_cut);
    var normal = dome * (over_length(dome) * max(1.0 - dome_gap / stone.wear, 1e-6));
    for (var n = stone.first_plane; n < stone.first_plane + stone.facets; n++) {
        let plane = planes[n];
        let gap = (plane_z(plane, ray) - z) * plane.facing;
        normal += view_normal(stone.basis, plane_normal(plane)) * clamp(1.0 - gap / stone.wear, 0.0, 1.0);
    }
    return Surface(z, normal);
}

// The distance in pixels from the stone's centre to a point in its ray axes.
fn radial_pixels(basis: Basis, ray: vec2f, z: f32) -> f32 {
    let over_area = 1.0 / (basis.x.x * basis.y.y - basis.x.y * basis.y.x);
    let x = (basis.y.y * ray.x - basis.x.y * ray.y) * over_area;
    let y = (basis.x.x * ray.y - basis.y.x * ray.x) * over_area;
    let p = vec3f(x, y, (z - basis.z.x * x - basis.z.y * y) / basis.z.z);
    return sqrt(dot3(p, p));
}
