// The stone: a lumpy, lopsided superellipsoid, cut by planes. A rough one is found by searching along each ray.
// A smooth one is nearly a ball in its ray axes, so a few looks at it serve all sixteen of a pixel's rays.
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

// Differences over these four corners give a gradient.
fn tetrahedron(n: u32) -> vec3f {
    let x = f32(n & 1u) * 2.0 - 1.0;
    let y = f32(n & 2u) - 1.0;
    return vec3f(x, y, x * y);
}

// The ray's span within the bounding ball and the cuts.
fn stone_span(stone: RayStone, ray: vec2f) -> Span {
    let half = sqrt(max(stone.bound * stone.bound - ray.x * ray.x - ray.y * ray.y, 0.0));
    return clip(Span(-half, half), stone.first_plane, stone.planes, ray);
}

struct Depth { z: f32, gauge: f32 }

// The point of a span that lies deepest in the stone, or the first from the front that is inside it: even steps,
// then a look to either side of the best at ever half the distance.
fn search(stone: RayStone, ray: vec2f, span: Span) -> Depth {
    var best = Depth(span.front, FAR);
    var stride = (span.front - span.back) / f32(SEARCH_STEPS);
    var middle = 0.0;
    for (var n = 0u; n <= SEARCH_STEPS + 2u * stone.refinements && best.gauge >= 1.0 && span.back < span.front; n++) {
        var z = span.front - stride * f32(n);
        if n > SEARCH_STEPS {
            if (n - SEARCH_STEPS) % 2u == 1u {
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

// Where a ray passes deepest through a smooth stone, from how it leans. The gauge there is only an estimate.
fn deepest(stone: RayStone, ray: vec2f) -> Depth {
    let near = gauge(stone, ray, LEAN_STEP);
    let far = gauge(stone, ray, -LEAN_STEP);
    let z = (ray.x * ray.x + ray.y * ray.y) * (far - near) / ((far + near) * LEAN_STEP);
    return Depth(clamp(z, -0.6, 0.6), min(near, far));
}

// Whether the ray meets the stone, after its cuts, anywhere in front of `behind`.
fn stone_meets(stone: RayStone, ray: vec2f, behind: f32) -> bool {
    var span = stone_span(stone, ray);
    span.back = max(span.back, behind);
    if span.back >= span.front { return false; }
    if stone.smooth_dome == 0u { return search(stone, ray, span).gauge < 1.0; }
    return gauge(stone, ray, min(max(deepest(stone, ray).z, span.back), span.front)) < 1.0;
}

// A pixel's covered samples, and a point inside the stone on the first of their rays.
struct StoneCover { samples: u32, inside: f32 }

fn stone_cover(stone: RayStone, pixel: vec2f) -> StoneCover {
    let corner = ray_at(stone.basis, pixel);
    if stone.smooth_dome != 0u { return smooth_cover(stone, corner); }
    var cover = StoneCover(0u, 0.0);
    for (var bit = 1u << 15u; bit != 0u; bit >>= 1u) {
        let ray = ray_beside(stone.basis, corner, sample_offset(bit));
        let found = search(stone, ray, stone_span(stone, ray));
        if found.gauge < 1.0 { cover = StoneCover(cover.samples | bit, found.z); }
    }
    return cover;
}

// The gauge is the distance from the centre times a factor that changes slowly, so that factor is measured
// round the pixel's middle and taken to be linear across it.
fn smooth_cover(stone: RayStone, corner: vec2f) -> StoneCover {
    var cover = StoneCover(0u, 0.0);
    let step = stone.half_pixel;
    let middle = ray_beside(stone.basis, corner, vec2f(0.5));
    let reach = stone.bound + 2.0 * step;
    if middle.x * middle.x + middle.y * middle.y >= reach * reach { return cover; }
    let best = deepest(stone, middle);
    if best.gauge >= 1.2 + 3.0 * step { return cover; }
    let open = Span(-stone.bound, stone.bound);
    let kept = clip(open, stone.first_plane, stone.planes, middle);
    let z = clamp(min(max(best.z, kept.back), kept.front), -1.0, 1.0);
    let aside = 0.5 * min(step, LINEAR_REACH);
    var factor = 0.0;
    var slope = vec3f(0.0);
    for (var n = 0u; n < 4u; n++) {
        let point = vec3f(middle, z) + tetrahedron(n) * aside;
        let here = gauge(stone, point.xy, point.z) * over_length(point);
        factor += here;
        slope += tetrahedron(n) * here;
    }
    factor *= 0.25;
    slope *= 0.25 / aside;

    for (var bit = 1u << 15u; bit != 0u; bit >>= 1u) {
        let ray = ray_beside(stone.basis, corner, sample_offset(bit));
        let span = clip(open, stone.first_plane, stone.planes, ray);
        let point = vec3f(ray, min(max(best.z, span.back), span.front));
        let away = point - vec3f(middle, z);
        let here = max(factor + dot3(slope, away), 0.5);
        var square = dot3(point, point) * (here * here);
        if span.back < span.front && dot3(away, away) > LINEAR_REACH * LINEAR_REACH && abs(square - 1.0) < 0.25 {
            square = gauge(stone, ray, point.z);
        }
        if span.back < span.front && square < 1.0 {
            cover = StoneCover(cover.samples | bit, point.z);
        }
    }
    return cover;
}

// Where the gauge comes to 1 between a point inside and one outside, if its square is the parabola that a ball
// through the outer one would give.
fn crossing(ray: vec2f, inner: Depth, outer: Depth) -> f32 {
    let low = inner.gauge * inner.gauge;
    let high = outer.gauge * outer.gauge;
    let length = max(outer.z - inner.z, 1e-6);
    let scale = dot3(vec3f(ray, outer.z), vec3f(ray, outer.z)) / high;
    let room = max(1.0 - low, 0.0) * scale;
    let rise = 0.5 * ((high - low) * scale / length - length);
    let root = sqrt(rise * rise + room);
    // Of the root's two forms, this takes the one that does not cancel.
    return min(inner.z + select(root - rise, room / max(root + rise, 1e-30), rise > 0.0), outer.z);
}

// The surface in front of a point inside. Its normal is a blend of the dome's and of every cut's that
// lies within `wear`, and comes out in view axes.
fn stone_surface(stone: RayStone, ray: vec2f, inside: f32) -> Surface {
    var outer = Depth(max(stone_span(stone, ray).front, inside), 0.0);
    outer.gauge = gauge(stone, ray, outer.z);
    let on_cut = outer.gauge < 1.0;
    var inner = Depth(inside, gauge(stone, ray, inside));
    if on_cut { inner = outer; }
    for (var n = 0u; n < stone.narrowings; n++) {
        let z = select(0.5 * (inner.z + outer.z), crossing(ray, inner, outer), stone.smooth_dome != 0u);
        let here = gauge(stone, ray, z);
        if here < 1.0 { inner = Depth(z, here); } else { outer = Depth(z, here); }
    }
    let z = crossing(ray, inner, outer);

    var slope = vec3f(0.0);
    for (var n = 0u; n < 4u; n++) {
        let corner = tetrahedron(n);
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
