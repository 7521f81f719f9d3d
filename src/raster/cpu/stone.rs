//! The stone: a lumpy, lopsided superellipsoid, found by searching along the ray, and cut by planes.

use super::ray::*;
use crate::raster::layout::{Basis, FAR, NUDGE, Plane, RayStone, SAMPLES};
use crate::raster::shape::{FOLD, LEAST_RADIUS};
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

/// The point of a span that lies deepest in the stone, or the first from the front with a gauge under
/// `enough`: even steps, then a look to either side of the best at ever half the distance.
#[inline(always)]
fn deepest<S: Simd>(stone: &RayStone, ray: Pair<S>, span: Span<S>, enough: f32) -> Depth<S> {
    let mut best = Depth { z: span.front, gauge: real(span.front.simd, FAR) };
    let mut stride = (span.front - span.back) / stone.steps as f32;
    let mut middle = best.z;
    for n in 0..=stone.steps + 2 * stone.refinements {
        let searching = best.gauge.simd_ge(enough) & span.back.simd_lt(span.front);
        if searching.all_false() {
            break;
        }
        let z = if n <= stone.steps {
            span.front - stride * n as f32
        } else if (n - stone.steps) % 2 == 1 {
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

/// Whether the ray meets the stone, after its cuts, anywhere in front of `behind`.
#[inline(always)]
pub fn stone_meets<S: Simd>(stone: &RayStone, planes: &[Plane], ray: Pair<S>, behind: Real<S>) -> Mask<S> {
    let span = stone_span(stone, planes, ray);
    deepest(stone, ray, Span { back: span.back.max(behind), ..span }, 1.0).gauge.simd_lt(1.0)
}

/// Each pixel's covered samples, and a point inside the stone on the first of their rays.
#[inline(always)]
pub fn stone_cover<S: Simd>(stone: &RayStone, planes: &[Plane], pixel: Pair<S>) -> (Bits<S>, Real<S>) {
    let simd = pixel[0].simd;
    let corner = ray_at(&stone.basis, pixel);
    let mut shared_z = None;
    let (mut cover, mut inside) = (bits(simd, 0), real(simd, 0.0));
    for (n, &offset) in SAMPLES.iter().enumerate() {
        let ray = ray_beside(&stone.basis, corner, offset);
        let span = stone_span(stone, planes, ray);
        let open = span.back.simd_lt(span.front);
        if open.all_false() {
            continue;
        }
        if stone.smooth_dome != 0 && shared_z.is_none() {
            let (middle, reach) =
                (ray_beside(&stone.basis, corner, (0.5, 0.5)), real(simd, 0.6 * stone.bound));
            shared_z = Some(deepest(stone, middle, Span { back: -reach, front: reach }, 0.0).z);
        }
        let found = match shared_z {
            Some(z) => Depth::at(stone, ray, z.max(span.back).min(span.front)),
            None => deepest(stone, ray, span, 1.0),
        };
        let met = open & found.gauge.simd_lt(1.0);
        inside = (met & cover.simd_eq(0)).select(found.z, inside);
        cover = met.select(cover | 1 << n, cover);
    }
    (cover, inside)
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
    let mut inner = Depth { z: on_cut.select(outer.z, inside), gauge: zero };
    for _ in 0..stone.bisections {
        let here = Depth::at(stone, ray, 0.5 * (inner.z + outer.z));
        let within = here.gauge.simd_lt(1.0);
        inner.take(here, within);
        outer.take(here, !within);
    }
    let share = saturate((1.0 - inner.gauge) / (outer.gauge - inner.gauge).max(1e-9));
    let z = inner.z + (outer.z - inner.z) * share;

    // Differences over the four corners of a small tetrahedron.
    let mut slope = [zero; 3];
    for (x, y) in [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)] {
        let here = gauge(stone, [ray[0] + x * NUDGE, ray[1] + y * NUDGE], z + x * y * NUDGE);
        slope = [slope[0] + here * x, slope[1] + here * y, slope[2] + here * (x * y)];
    }
    let dome = view_normal(&stone.basis, slope);
    let dome_gap =
        on_cut.select(radial_pixels(&stone.basis, ray, z) * (1.0 / inner.gauge.max(1e-6) - 1.0), zero);
    let mut normal = scaled(dome, over_length(dome) * (1.0 - dome_gap / stone.wear).max(1e-6));
    for plane in planes_from(planes, stone.first_plane, stone.facets) {
        let gap = (plane_z(plane, ray) - z) * plane.facing;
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
