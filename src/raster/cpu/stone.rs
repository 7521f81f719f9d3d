//! The stone: a lumpy, lopsided superellipsoid, cut by planes. A rough one is found by searching along each ray.
//! A smooth one is nearly a ball in its ray axes, so a few looks at it serve all sixteen of a pixel's rays.

use super::ray::*;
use crate::raster::layout::{
    Basis, FAR, LEAN_STEP, LINEAR_REACH, NUDGE, Plane, RayStone, SAMPLES, SEARCH_STEPS,
};
use crate::raster::shape::{FOLD, LEAST_RADIUS};
use fearless_simd::prelude::*;
use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

/// Differences over these four corners give a gradient.
const TETRAHEDRON: [[f32; 3]; 4] = [[-1.0, -1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [1.0, 1.0, 1.0]];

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

/// 1 on the uncut surface, less inside it, and nearly proportional to the distance from the centre.
#[inline(always)]
fn gauge<S: Simd>(stone: &RayStone, ray: Pair<S>, z: Real<S>) -> Real<S> {
    let warped = combine(stone.axes.each_ref(), [ray[0], ray[1], z]);
    let [g, h] = stone.lopsided;
    let x = 2.0 * warped[0] / (1.0 + (1.0 + 4.0 * g * warped[0]).max(FOLD as f32).sqrt());
    let b = (1.0 + h * x).max(0.1);
    let y = 2.0 * warped[1] / (b + (b * b + 2.0 * g * warped[1]).max(FOLD as f32 * b * b).sqrt());
    let p = [x, y, warped[2]];
    let mut norm = squared(p).max(1e-12).sqrt();
    let d = scaled(p, 1.0 / norm);
    let mut radius = real(z.simd, 1.0);
    for lump in &stone.lumps {
        let root = exp_series(dot3(lump, d));
        let half = root * root;
        radius += lump[3] * (half * half);
    }
    if stone.exponent != 2.0 {
        let mut sum = real(z.simd, 0.0);
        for part in d {
            sum += power(part.abs(), stone.exponent);
        }
        norm *= power(sum, 1.0 / stone.exponent);
    }
    norm / radius.max(LEAST_RADIUS as f32)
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
    for n in 0..=SEARCH_STEPS + 2 * stone.refinements {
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

/// Where a ray passes deepest through a smooth stone, from how it leans. The gauge there is only an estimate.
#[inline(always)]
fn deepest<S: Simd>(stone: &RayStone, ray: Pair<S>) -> Depth<S> {
    let (step, aside) = (real(ray[0].simd, LEAN_STEP), ray[0] * ray[0] + ray[1] * ray[1]);
    let (near, far) = (gauge(stone, ray, step), gauge(stone, ray, -step));
    let z = aside * (far - near) / ((far + near) * LEAN_STEP);
    Depth { z: z.max(-0.6).min(0.6), gauge: near.min(far) }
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
    let least = match stone.smooth_dome {
        0 => search(stone, ray, span).gauge,
        _ => gauge(stone, ray, deepest(stone, ray).z.max(span.back).min(span.front)),
    };
    open & least.simd_lt(1.0)
}

/// Each pixel's covered samples, and a point inside the stone on the first of their rays.
#[inline(always)]
pub fn stone_cover<S: Simd>(stone: &RayStone, planes: &[Plane], pixel: Pair<S>) -> (Bits<S>, Real<S>) {
    let (simd, corner) = (pixel[0].simd, ray_at(&stone.basis, pixel));
    if stone.smooth_dome != 0 {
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

/// The gauge is the distance from the centre times a factor that changes slowly, so that factor is measured
/// round the pixel's middle and taken to be linear across it.
#[inline(always)]
fn smooth_cover<S: Simd>(stone: &RayStone, planes: &[Plane], corner: Pair<S>) -> (Bits<S>, Real<S>) {
    let (simd, step) = (corner[0].simd, stone.half_pixel);
    let (mut cover, mut inside, zero) = (bits(simd, 0), real(simd, 0.0), real(simd, 0.0));
    let middle = ray_beside(&stone.basis, corner, (0.5, 0.5));
    let within = squared([middle[0], middle[1], zero]).simd_lt((stone.bound + 2.0 * step).powi(2));
    if within.all_false() {
        return (cover, inside);
    }
    let best = deepest(stone, middle);
    let near = within & best.gauge.simd_lt(1.2 + 3.0 * step);
    if near.all_false() {
        return (cover, inside);
    }
    let open = Span { back: real(simd, -stone.bound), front: real(simd, stone.bound) };
    let kept = clip(open, planes, middle);
    let z = best.z.max(kept.back).min(kept.front).max(-1.0).min(1.0);
    let (mut factor, mut slope, aside) = (zero, [zero; 3], 0.5 * step.min(LINEAR_REACH));
    for [x, y, up] in TETRAHEDRON {
        let point = [middle[0] + x * aside, middle[1] + y * aside, z + up * aside];
        let here = gauge(stone, [point[0], point[1]], point[2]) * over_length(point);
        factor += here;
        slope = [slope[0] + here * x, slope[1] + here * y, slope[2] + here * up];
    }
    let (factor, slope) = (factor * 0.25, scaled(slope, real(simd, 0.25 / aside)));

    // Each sample's span. Most planes lie well clear of the deepest points of a whole tile, and are passed over.
    let slack = |plane: &Plane| 2.0 * step * (plane.x.abs() + plane.y.abs());
    let (mut highest, mut lowest) = (best.z, best.z);
    for plane in planes {
        if plane.facing > 0.0 {
            lowest = lowest.min(plane_z(plane, middle) - slack(plane));
        } else {
            highest = highest.max(plane_z(plane, middle) + slack(plane));
        }
    }
    let mut spans = [open; SAMPLES.len()];
    for plane in planes {
        let clear = match plane.facing > 0.0 {
            true => (plane_z(plane, middle) - slack(plane)).simd_gt(highest),
            false => (plane_z(plane, middle) + slack(plane)).simd_lt(lowest),
        };
        if (near & !clear).any_true() {
            for (span, &offset) in spans.iter_mut().zip(&SAMPLES) {
                *span = clip(*span, std::slice::from_ref(plane), ray_beside(&stone.basis, corner, offset));
            }
        }
    }
    for (n, (span, &offset)) in spans.iter().zip(&SAMPLES).enumerate().rev() {
        let ray = ray_beside(&stone.basis, corner, offset);
        let depth = best.z.max(span.back).min(span.front);
        let away = [ray[0] - middle[0], ray[1] - middle[1], depth - z];
        let here = (factor + (slope[0] * away[0] + slope[1] * away[1] + slope[2] * away[2])).max(0.5);
        let (mut square, kept) =
            (squared([ray[0], ray[1], depth]) * (here * here), near & span.back.simd_lt(span.front));
        let doubtful =
            kept & squared(away).simd_gt(LINEAR_REACH * LINEAR_REACH) & (square - 1.0).abs().simd_lt(0.25);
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
) -> Surface<S> {
    let (simd, zero) = (inside.simd, real(inside.simd, 0.0));
    let mut outer = Depth::at(stone, ray, stone_span(stone, planes, ray).front.max(inside));
    let on_cut = outer.gauge.simd_lt(1.0);
    let mut inner = Depth::at(stone, ray, inside);
    inner.take(outer, on_cut);
    for _ in 0..stone.narrowings {
        let z = if stone.smooth_dome != 0 { crossing(ray, inner, outer) } else { 0.5 * (inner.z + outer.z) };
        let here = Depth::at(stone, ray, z);
        let within = here.gauge.simd_lt(1.0);
        inner.take(here, within);
        outer.take(here, !within);
    }
    let z = crossing(ray, inner, outer);

    let mut slope = [zero; 3];
    for [x, y, up] in TETRAHEDRON {
        let here = gauge(stone, [ray[0] + x * NUDGE, ray[1] + y * NUDGE], z + up * NUDGE);
        slope = [slope[0] + here * x, slope[1] + here * y, slope[2] + here * up];
    }
    let dome = view_normal(&stone.basis, slope);
    let dome_gap =
        on_cut.select(radial_pixels(&stone.basis, ray, z) * (1.0 / inner.gauge.max(1e-6) - 1.0), zero);
    let mut normal = scaled(dome, over_length(dome) * (1.0 - dome_gap / stone.wear).max(1e-6));
    for plane in planes_from(planes, stone.first_plane, stone.facets) {
        let gap = (plane_z(plane, ray) - z) * plane.facing;
        if gap.simd_ge(stone.wear).all_true() {
            continue;
        }
        let flat =
            scaled(view_normal(&stone.basis, plane_normal(simd, plane)), saturate(1.0 - gap / stone.wear));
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
