//! The stone: a lumpy, lopsided superellipsoid, cut by planes. A rough one is found by searching along each ray.
//! A smooth one is nearly a ball in its ray axes, so a few looks at it serve all sixteen of a pixel's rays.

use super::ray::*;
use crate::raster::layout::{
    ALL_SAMPLES, Basis, FAR, FOLDED, LINEAR_REACH, Plane, RayStone, SAMPLES, SEARCH_STEPS,
};
use crate::raster::shape::{FOLD, MIN_RADIUS};
use fearless_simd::prelude::*;
use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

#[inline(always)]
fn log2_series<S: Simd>(v: Real<S>) -> Real<S> {
    let bits = v.max(1e-12).to_bits();
    let m = Real::from_bits((bits & 0x7f_ffff) | 0x3f80_0000) * FRAC_1_SQRT_2;
    let s = (m - 1.0) / (m + 1.0);
    let s2 = s * s;
    (bits >> 23).to_float::<Real<S>>() - 126.5
        + s * (2.88539 + s2 * (0.9617967 + s2 * (0.577078 + s2 * 0.4121986)))
}

/// exp(x) for |x| under 0.7.
#[inline(always)]
fn exp_series<S: Simd>(x: Real<S>) -> Real<S> {
    1.0 + x * (1.0 + x * (0.5 + x * (0.16666667 + x * (0.041666668 + x * 0.008333334))))
}

#[inline(always)]
fn power<S: Simd>(v: Real<S>, exponent: f32) -> Real<S> {
    let x = (log2_series(v) * exponent).max(-60.0).min(60.0);
    let whole = (x + 0.5).floor();
    exp_series((x - whole) * LN_2) * Real::from_bits((whole + 127.0).to_int::<Bits<S>>() << 23)
}

/// The gauge is 1 on the uncut surface, less inside it, and nearly proportional to the distance from the centre.
struct Look<S: Simd> {
    gauge: Real<S>,
    /// Its gradient in the ray axes.
    slope: Triple<S>,
}

#[inline(always)]
fn look<S: Simd>(stone: &RayStone, ray: Pair<S>, z: Real<S>) -> Look<S> {
    let (zero, one, [g, h]) = (real(z.simd, 0.0), real(z.simd, 1.0), stone.dome.lopsided);
    let warped = combine(stone.axes.each_ref(), [ray[0], ray[1], z]);
    let square_x = 1.0 + 4.0 * g * warped[0];
    let root_x = square_x.max(FOLD as f32).sqrt();
    let x = 2.0 * warped[0] / (1.0 + root_x);
    let b = (1.0 + h * x).max(0.1);
    let (square_y, fold_y) = (b * b + 2.0 * g * warped[1], FOLD as f32 * b * b);
    let root_y = square_y.max(fold_y).sqrt();
    let y = 2.0 * warped[1] / (b + root_y);
    let p = [x, y, warped[2]];
    let length = squared(p).max(1e-12).sqrt();
    let d = scaled(p, 1.0 / length);

    let (mut radius, mut swell) = (one, [zero; 3]);
    for lump in &stone.dome.lumps {
        let root = exp_series(dot3(lump, d));
        let half = root * root;
        let height = lump[3] * (half * half);
        radius += height;
        swell = [swell[0] + height * lump[0], swell[1] + height * lump[1], swell[2] + height * lump[2]];
    }
    let (mut norm, mut outward) = (one, d);
    if stone.dome.exponent != 2.0 {
        let mut sum = zero;
        for part in &mut outward {
            let steep = power(part.abs(), stone.dome.exponent - 1.0);
            sum += steep * part.abs();
            *part = part.simd_lt(0.0).select(-steep, steep);
        }
        norm = power(sum, 1.0 / stone.dome.exponent);
        outward = scaled(outward, norm / sum);
    }
    let over_radius = 1.0 / radius.max(MIN_RADIUS as f32);

    // The lumps tilt the gradient across the direction, and then it goes back through the warp.
    let tilt = radius.simd_gt(MIN_RADIUS as f32).select(4.0 * norm * over_radius, zero);
    let along = swell[0] * d[0] + swell[1] * d[1] + swell[2] * d[2];
    for axis in 0..3 {
        outward[axis] = (outward[axis] - tilt * (swell[axis] - along * d[axis])) * over_radius;
    }
    let unfolded = square_y.simd_gt(fold_y);
    outward[1] /= unfolded.select(root_y, 0.5 * (b + root_y));
    let drag = b.simd_gt(0.1).select(h * y, zero) * unfolded.select(one, real(z.simd, FOLDED));
    outward[0] =
        (outward[0] - outward[1] * drag) / square_x.simd_gt(FOLD as f32).select(root_x, real(z.simd, FOLDED));
    let [u, v, w] = &stone.axes;
    Look { gauge: length * norm * over_radius, slope: [dot3(u, outward), dot3(v, outward), dot3(w, outward)] }
}

/// The compiler drops the gradient.
#[inline(always)]
fn gauge<S: Simd>(stone: &RayStone, ray: Pair<S>, z: Real<S>) -> Real<S> {
    look(stone, ray, z).gauge
}

/// The gauge is the distance from the centre times a factor that changes slowly. This is that factor and its
/// gradient, which is held down near the centre.
#[inline(always)]
fn factor<S: Simd>(look: &Look<S>, point: Triple<S>) -> Look<S> {
    let over = over_length(point);
    let (gauge, held) = (look.gauge * over, over.min(3.0));
    let (mut slope, radial) = (look.slope, gauge * over);
    for axis in 0..3 {
        slope[axis] = (slope[axis] - radial * point[axis]) * held;
    }
    Look { gauge: gauge.max(0.5), slope }
}

/// The ray's span within the bounding ball and the cuts.
#[inline(always)]
fn stone_span<S: Simd>(stone: &RayStone, planes: &[Plane], ray: Pair<S>) -> Span<S> {
    let half = (stone.bound * stone.bound - ray[0] * ray[0] - ray[1] * ray[1]).max(0.0).sqrt();
    clip(Span { back: -half, front: half }, planes_from(planes, stone.first_plane, stone.planes), ray)
}

#[derive(Clone, Copy)]
struct Depth<S: Simd> {
    z: Real<S>,
    gauge: Real<S>,
}

impl<S: Simd> Depth<S> {
    #[inline(always)]
    fn at(stone: &RayStone, ray: Pair<S>, z: Real<S>) -> Self {
        Self { z, gauge: gauge(stone, ray, z) }
    }

    #[inline(always)]
    fn take(&mut self, other: Self, lanes: Mask<S>) {
        *self = Self { z: lanes.select(other.z, self.z), gauge: lanes.select(other.gauge, self.gauge) };
    }
}

/// The point of a span that lies deepest in the stone, or the first from the front that is inside it: even steps,
/// then a look to either side of the best at ever half the distance.
#[inline(always)]
fn search<S: Simd>(stone: &RayStone, ray: Pair<S>, span: Span<S>) -> Depth<S> {
    let mut best = Depth { z: span.front, gauge: real(span.front.simd, FAR) };
    let mut stride = (span.front - span.back) / SEARCH_STEPS as f32;
    let mut middle = best.z;
    for n in 0..=SEARCH_STEPS + 2 * stone.dome.refinements {
        let searching = best.gauge.simd_ge(1.0) & span.back.simd_lt(span.front);
        if searching.all_false() {
            break;
        }
        let z = if n <= SEARCH_STEPS {
            span.front - stride * n as f32
        } else if (n - SEARCH_STEPS) % 2 == 1 {
            middle = best.z;
            stride *= 0.5;
            (middle + stride).min(span.front)
        } else {
            (middle - stride).max(span.back)
        };
        let here = Depth::at(stone, ray, z);
        best.take(here, searching & here.gauge.simd_lt(best.gauge));
    }
    best
}

/// Where a ray passes deepest through a smooth stone, from how the factor leans.
#[inline(always)]
fn deepest<S: Simd>(ray: Pair<S>, factor: &Look<S>) -> Real<S> {
    (-(ray[0] * ray[0] + ray[1] * ray[1]) * factor.slope[2] / factor.gauge).max(-0.6).min(0.6)
}

#[inline(always)]
fn held<S: Simd>(z: Real<S>, span: Span<S>) -> Real<S> {
    z.max(span.back).min(span.front)
}

/// The most that a gradient in the ray axes adds between a pixel's middle and one of its samples.
macro_rules! across_pixel {
    ($basis:expr, $x:expr, $y:expr) => {
        (($x * $basis.x[0] + $y * $basis.y[0]).abs() + ($x * $basis.x[1] + $y * $basis.y[1]).abs()) * 0.375
    };
}

/// Whether the ray meets the stone, after its cuts, anywhere in front of `behind`.
#[inline(always)]
pub fn stone_meets<S: Simd>(stone: &RayStone, planes: &[Plane], ray: Pair<S>, behind: Real<S>) -> Mask<S> {
    let whole = stone_span(stone, planes, ray);
    let span = Span { back: whole.back.max(behind), ..whole };
    let open = span.back.simd_lt(span.front);
    if open.all_false() {
        return open;
    }
    let least = match stone.dome.smooth_dome {
        0 => search(stone, ray, span).gauge,
        _ => {
            let z = held(real(behind.simd, 0.0), span);
            gauge(stone, ray, held(deepest(ray, &factor(&look(stone, ray, z), [ray[0], ray[1], z])), span))
        }
    };
    open & least.simd_lt(1.0)
}

/// Each pixel's covered samples, and a point inside the stone on the first of their rays.
#[inline(always)]
pub fn stone_cover<S: Simd>(stone: &RayStone, planes: &[Plane], pixel: Pair<S>) -> (Bits<S>, Real<S>) {
    let (simd, corner) = (pixel[0].simd, ray_at(&stone.basis, pixel));
    if stone.dome.smooth_dome != 0 {
        return smooth_cover(stone, planes_from(planes, stone.first_plane, stone.planes), corner);
    }
    let (mut cover, mut inside) = (bits(simd, 0), real(simd, 0.0));
    for (n, &offset) in SAMPLES.iter().enumerate() {
        let ray = ray_beside(&stone.basis, corner, offset);
        let found = search(stone, ray, stone_span(stone, planes, ray));
        let met = found.gauge.simd_lt(1.0);
        inside = (met & cover.simd_eq(0)).select(found.z, inside);
        cover = met.select(cover | 1 << n, cover);
    }
    (cover, inside)
}

/// One look settles a pixel that is well inside or outside. For any other, the factor is measured where the
/// pixel's middle ray passes deepest, and taken to be linear across the pixel.
#[inline(always)]
fn smooth_cover<S: Simd>(stone: &RayStone, planes: &[Plane], corner: Pair<S>) -> (Bits<S>, Real<S>) {
    let (simd, step, basis) = (corner[0].simd, stone.half_pixel, &stone.basis);
    let (middle, zero) = (ray_beside(basis, corner, (0.5, 0.5)), real(simd, 0.0));
    // What the cuts keep of the middle ray, of every sample's ray, and of any.
    let open = Span { back: real(simd, -stone.bound), front: real(simd, stone.bound) };
    let (mut kept, mut every, mut some) = (open, open, open);
    for plane in planes {
        let (z, slack) = (plane_z(plane, middle), across_pixel!(basis, plane.x, plane.y));
        if plane.facing > 0.0 {
            (kept.front, every.front, some.front) =
                (kept.front.min(z), every.front.min(z - slack), some.front.min(z + slack));
        } else {
            (kept.back, every.back, some.back) =
                (kept.back.max(z), every.back.max(z + slack), some.back.max(z - slack));
        }
    }
    let first = [middle[0], middle[1], held(zero, some)];
    let within = some.back.simd_lt(some.front) & squared(first).simd_lt((stone.bound + 1.5 * step).powi(2));
    if within.all_false() {
        return (bits(simd, 0), zero);
    }
    let seen = look(stone, middle, first[2]);
    let rough = factor(&seen, first);
    let best = deepest(middle, &rough);
    let doubt = across_pixel!(basis, seen.slope[0], seen.slope[1]) + (0.03 + 8.0 * step * step);
    let (lowest, mut inside) = (held(best, some), held(first[2], every));
    let full = within
        & every.back.simd_lt(every.front)
        & (seen.gauge + doubt + 1.6 * (inside - first[2]).abs()).simd_lt(1.0);
    let least =
        squared([middle[0], middle[1], lowest]).sqrt() * (rough.gauge + rough.slope[2] * (lowest - first[2]));
    let near = within & !full & (least.min(seen.gauge) - doubt).simd_lt(1.0);
    let mut cover = full.select(bits(simd, ALL_SAMPLES), bits(simd, 0));
    if near.all_false() {
        return (cover, inside);
    }
    let z = held(best, kept).max(-1.0).min(1.0);
    let Look { gauge: factor, slope } = factor(&look(stone, middle, z), [middle[0], middle[1], z]);

    // Each sample's span. Most planes lie well clear of the deepest points of a whole tile, and are passed over.
    let (highest, lowest) = (best.max(every.back), best.min(every.front));
    let mut spans = [open; SAMPLES.len()];
    for plane in planes {
        let (z, slack) = (plane_z(plane, middle), 1.01 * across_pixel!(basis, plane.x, plane.y) + 1e-4);
        let clear =
            if plane.facing > 0.0 { (z - slack).simd_gt(highest) } else { (z + slack).simd_lt(lowest) };
        if (near & !clear).any_true() {
            for (span, &offset) in spans.iter_mut().zip(&SAMPLES) {
                *span = clip(*span, std::slice::from_ref(plane), ray_beside(basis, corner, offset));
            }
        }
    }
    for (n, (&span, &offset)) in spans.iter().zip(&SAMPLES).enumerate().rev() {
        let (ray, depth) = (ray_beside(basis, corner, offset), held(best, span));
        let away = [ray[0] - middle[0], ray[1] - middle[1], depth - z];
        let here = (factor + (slope[0] * away[0] + slope[1] * away[1] + slope[2] * away[2])).max(0.5);
        let (mut square, kept) =
            (squared([ray[0], ray[1], depth]) * (here * here), near & span.back.simd_lt(span.front));
        let (far, miss) = (squared(away), (square - 1.0).abs());
        let doubtful = kept & far.simd_gt(LINEAR_REACH * LINEAR_REACH) & miss.simd_lt((1.5 * far).min(0.25));
        if doubtful.any_true() {
            square = doubtful.select(gauge(stone, ray, depth), square);
        }
        let met = kept & square.simd_lt(1.0);
        inside = met.select(depth, inside);
        cover = met.select(cover | 1 << n, cover);
    }
    (cover, inside)
}

/// Where the gauge comes to 1 between a point inside and one outside, if its square is the parabola that a ball
/// through the outer one would give.
#[inline(always)]
fn crossing<S: Simd>(ray: Pair<S>, inner: Depth<S>, outer: Depth<S>) -> Real<S> {
    let (low, high) = (inner.gauge * inner.gauge, outer.gauge * outer.gauge);
    let (length, scale) = ((outer.z - inner.z).max(1e-6), squared([ray[0], ray[1], outer.z]) / high);
    let (room, rise) = ((1.0 - low).max(0.0) * scale, 0.5 * ((high - low) * scale / length - length));
    let root = (rise * rise + room).sqrt();
    // Of the root's two forms, this takes the one that does not cancel.
    (inner.z + rise.simd_gt(0.0).select(room / (root + rise), root - rise)).min(outer.z)
}

/// The surface in front of a point inside. Its normal is a blend of the dome's and of every cut's that
/// lies within `wear`, and comes out in view axes.
#[inline(always)]
pub fn stone_surface<S: Simd>(
    stone: &RayStone,
    planes: &[Plane],
    ray: Pair<S>,
    inside: Real<S>,
    wanted: Mask<S>,
) -> Surface<S> {
    let (simd, zero) = (inside.simd, real(inside.simd, 0.0));
    let front = stone_span(stone, planes, ray).front.max(inside);
    let mut outer = Depth::at(stone, ray, front);
    let on_cut = outer.gauge.simd_lt(1.0);
    let mut inner = Depth::at(stone, ray, inside);
    inner.take(outer, on_cut);
    for _ in 0..if (wanted & !on_cut).any_true() { stone.dome.narrowings } else { 0 } {
        let z =
            if stone.dome.smooth_dome != 0 { crossing(ray, inner, outer) } else { 0.5 * (inner.z + outer.z) };
        let here = Depth::at(stone, ray, z);
        let within = here.gauge.simd_lt(1.0);
        inner.take(here, within & !on_cut);
        outer.take(here, !within);
    }
    let z = on_cut.select(front, crossing(ray, inner, outer));

    let dome = view_normal(&stone.basis, look(stone, ray, z).slope);
    let dome_gap =
        on_cut.select(radial_pixels(&stone.basis, ray, z) * (1.0 / inner.gauge.max(1e-6) - 1.0), zero);
    let mut normal = scaled(dome, over_length(dome) * (1.0 - dome_gap / stone.dome.wear).max(1e-6));
    for plane in planes_from(planes, stone.first_plane, stone.facets) {
        let gap = (plane_z(plane, ray) - z) * plane.facing;
        if gap.simd_ge(stone.dome.wear).all_true() {
            continue;
        }
        let flat = scaled(
            view_normal(&stone.basis, plane_normal(simd, plane)),
            saturate(1.0 - gap / stone.dome.wear),
        );
        normal = [normal[0] + flat[0], normal[1] + flat[1], normal[2] + flat[2]];
    }
    Surface { z, normal }
}

/// The distance in pixels from the stone's centre to a point in its ray axes.
#[inline(always)]
fn radial_pixels<S: Simd>(basis: &Basis, ray: Pair<S>, z: Real<S>) -> Real<S> {
    let over_area = 1.0 / (basis.x[0] * basis.y[1] - basis.x[1] * basis.y[0]);
    let x = (basis.y[1] * ray[0] - basis.x[1] * ray[1]) * over_area;
    let y = (basis.x[0] * ray[1] - basis.y[0] * ray[0]) * over_area;
    squared([x, y, (z - basis.z[0] * x - basis.z[1] * y) / basis.z[2]]).sqrt()
}
