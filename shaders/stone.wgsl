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

// A lump's height in a direction, after that height times the lump's own direction.
fn lump(shape: vec4f, d: vec3f) -> vec4f {
    let root = exp_series(dot3(shape.xyz, d));
    let half = root * root;
    return vec4f(shape.xyz, 1.0) * (shape.w * (half * half));
}

// The gauge is 1 on the uncut surface, less inside it, and nearly proportional to the distance from the centre.
// The slope is its gradient in the ray axes.
struct Look { gauge: f32, slope: vec3f }

fn look(stone: RayStone, ray: vec2f, z: f32) -> Look {
    let g = stone.dome.lopsided.x;
    let h = stone.dome.lopsided.y;
    let warped = stone.axes[0].xyz * ray.x + stone.axes[1].xyz * ray.y + stone.axes[2].xyz * z;
    let square_x = 1.0 + 4.0 * g * warped.x;
    let root_x = sqrt(max(square_x, FOLD));
    let x = 2.0 * warped.x / (1.0 + root_x);
    let b = max(1.0 + h * x, 0.1);
    let square_y = b * b + 2.0 * g * warped.y;
    let fold_y = FOLD * b * b;
    let root_y = sqrt(max(square_y, fold_y));
    let y = 2.0 * warped.y / (b + root_y);
    let p = vec3f(x, y, warped.z);
    let length = sqrt(max(dot3(p, p), 1e-12));
    let d = p * (1.0 / length);

    let lumps = vec4f(0.0, 0.0, 0.0, 1.0) + lump(stone.dome.lumps[0], d) + lump(stone.dome.lumps[1], d)
        + lump(stone.dome.lumps[2], d) + lump(stone.dome.lumps[3], d) + lump(stone.dome.lumps[4], d);
    let radius = lumps.w;
    let swell = lumps.xyz;
    var norm = 1.0;
    var outward = d;
    if stone.dome.exponent != 2.0 {
        let n = stone.dome.exponent - 1.0;
        let steep = vec3f(power(abs(d.x), n), power(abs(d.y), n), power(abs(d.z), n));
        let sum = dot3(steep, abs(d));
        norm = power(sum, 1.0 / stone.dome.exponent);
        outward = select(steep, -steep, d < vec3f(0.0)) * (norm / sum);
    }
    let over_radius = 1.0 / max(radius, MIN_RADIUS);

    // The lumps tilt the gradient across the direction, and then it goes back through the warp.
    let tilt = select(0.0, 4.0 * norm * over_radius, radius > MIN_RADIUS);
    outward = (outward - tilt * (swell - dot3(swell, d) * d)) * over_radius;
    let unfolded = square_y > fold_y;
    outward.y = outward.y / select(0.5 * (b + root_y), root_y, unfolded);
    let drag = select(0.0, h * y, b > 0.1) * select(FOLDED, 1.0, unfolded);
    outward.x = (outward.x - outward.y * drag) / select(FOLDED, root_x, square_x > FOLD);
    let slope = vec3f(dot3(stone.axes[0].xyz, outward), dot3(stone.axes[1].xyz, outward), dot3(stone.axes[2].xyz, outward));
    return Look(length * norm * over_radius, slope);
}

// The compiler drops the gradient.
fn gauge(stone: RayStone, ray: vec2f, z: f32) -> f32 {
    return look(stone, ray, z).gauge;
}

// The gauge is the distance from the centre times a factor that changes slowly. This is that factor and its
// gradient, which is held down near the centre.
fn factor(seen: Look, point: vec3f) -> Look {
    let over = over_length(point);
    let ratio = seen.gauge * over;
    return Look(max(ratio, 0.5), (seen.slope - (ratio * over) * point) * min(over, 3.0));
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
    for (var n = 0u; n <= SEARCH_STEPS + 2u * stone.dome.refinements && best.gauge >= 1.0 && span.back < span.front; n++) {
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

// Where a ray passes deepest through a smooth stone, from how the factor leans.
fn deepest(ray: vec2f, ratio: Look) -> f32 {
    return clamp(-(ray.x * ray.x + ray.y * ray.y) * ratio.slope.z / ratio.gauge, -0.6, 0.6);
}

fn held(z: f32, span: Span) -> f32 {
    return min(max(z, span.back), span.front);
}

// The most that a gradient in the ray axes adds between a pixel's middle and one of its samples.
fn across_pixel(basis: Basis, x: f32, y: f32) -> f32 {
    return (abs(x * basis.x.x + y * basis.y.x) + abs(x * basis.x.y + y * basis.y.y)) * 0.375;
}

// Whether the ray meets the stone, after its cuts, anywhere in front of `behind`.
fn stone_meets(stone: RayStone, ray: vec2f, behind: f32) -> bool {
    var span = stone_span(stone, ray);
    span.back = max(span.back, behind);
    if span.back >= span.front { return false; }
    if stone.dome.smooth_dome == 0u { return search(stone, ray, span).gauge < 1.0; }
    let z = held(0.0, span);
    return gauge(stone, ray, held(deepest(ray, factor(look(stone, ray, z), vec3f(ray, z))), span)) < 1.0;
}

// A pixel's covered samples, and a point inside the stone on the first of their rays.
struct StoneCover { samples: u32, inside: f32 }

fn stone_cover(stone: RayStone, pixel: vec2f) -> StoneCover {
    let corner = ray_at(stone.basis, pixel);
    if stone.dome.smooth_dome != 0u { return smooth_cover(stone, corner); }
    var cover = StoneCover(0u, 0.0);
    for (var bit = 1u << 15u; bit != 0u; bit >>= 1u) {
        let ray = ray_beside(stone.basis, corner, sample_offset(bit));
        let found = search(stone, ray, stone_span(stone, ray));
        if found.gauge < 1.0 { cover = StoneCover(cover.samples | bit, found.z); }
    }
    return cover;
}

// One look settles a pixel that is well inside or outside. For any other, the factor is measured where the
// pixel's middle ray passes deepest, and taken to be linear across the pixel.
fn smooth_cover(stone: RayStone, corner: vec2f) -> StoneCover {
    var cover = StoneCover(0u, 0.0);
    let step = stone.half_pixel;
    let middle = ray_beside(stone.basis, corner, vec2f(0.5));
    // What the cuts keep of the middle ray, of every sample's ray, and of any.
    let open = Span(-stone.bound, stone.bound);
    var kept = open;
    var every = open;
    var some = open;
    for (var n = stone.first_plane; n < stone.first_plane + stone.planes; n++) {
        let plane = planes[n];
        let z = plane_z(plane, middle);
        let slack = across_pixel(stone.basis, plane.x, plane.y);
        if plane.facing > 0.0 {
            kept.front = min(kept.front, z);
            every.front = min(every.front, z - slack);
            some.front = min(some.front, z + slack);
        } else {
            kept.back = max(kept.back, z);
            every.back = max(every.back, z + slack);
            some.back = max(some.back, z - slack);
        }
    }
    let first = vec3f(middle, held(0.0, some));
    let reach = stone.bound + 1.5 * step;
    if some.back >= some.front || dot3(first, first) >= reach * reach { return cover; }
    let seen = look(stone, middle, first.z);
    let rough = factor(seen, first);
    let best = deepest(middle, rough);
    let doubt = across_pixel(stone.basis, seen.slope.x, seen.slope.y) + (0.03 + 8.0 * step * step);
    let lowest = vec3f(middle, held(best, some));
    let inside = held(first.z, every);
    if every.back < every.front && seen.gauge + doubt + 1.6 * abs(inside - first.z) < 1.0 {
        return StoneCover(ALL_SAMPLES, inside);
    }
    let least = sqrt(dot3(lowest, lowest)) * (rough.gauge + rough.slope.z * (lowest.z - first.z));
    if min(least, seen.gauge) - doubt >= 1.0 { return cover; }
    let z = clamp(held(best, kept), -1.0, 1.0);
    let fine = factor(look(stone, middle, z), vec3f(middle, z));

    for (var bit = 1u << 15u; bit != 0u; bit >>= 1u) {
        let ray = ray_beside(stone.basis, corner, sample_offset(bit));
        let span = clip(open, stone.first_plane, stone.planes, ray);
        let point = vec3f(ray, held(best, span));
        let away = point - vec3f(middle, z);
        let here = max(fine.gauge + dot3(fine.slope, away), 0.5);
        var square = dot3(point, point) * (here * here);
        let far = dot3(away, away);
        if span.back < span.front && far > LINEAR_REACH * LINEAR_REACH && abs(square - 1.0) < min(1.5 * far, 0.25) {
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
    for (var n = 0u; n < stone.dome.narrowings && !on_cut; n++) {
        let z = select(0.5 * (inner.z + outer.z), crossing(ray, inner, outer), stone.dome.smooth_dome != 0u);
        let here = gauge(stone, ray, z);
        if here < 1.0 { inner = Depth(z, here); } else { outer = Depth(z, here); }
    }
    let z = select(crossing(ray, inner, outer), outer.z, on_cut);

    let dome = view_normal(stone.basis, look(stone, ray, z).slope);
    let dome_gap = select(0.0, radial_pixels(stone.basis, ray, z) * (1.0 / max(inner.gauge, 1e-6) - 1.0), on_cut);
    var normal = dome * (over_length(dome) * max(1.0 - dome_gap / stone.dome.wear, 1e-6));
    for (var n = stone.first_plane; n < stone.first_plane + stone.facets; n++) {
        let plane = planes[n];
        let gap = (plane_z(plane, ray) - z) * plane.facing;
        normal += view_normal(stone.basis, plane_normal(plane)) * clamp(1.0 - gap / stone.dome.wear, 0.0, 1.0);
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
