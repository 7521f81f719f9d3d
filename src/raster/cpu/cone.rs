//! The round cone: all the balls between two, with centre and radius both linear in t.

use super::ray::*;
use crate::raster::layout::{FAR, Plane, RayCone};
use fearless_simd::prelude::*;

/// The squared half-chord of the ray through ball t, negative if it misses.
#[inline(always)]
fn chord<S: Simd>(cone: &RayCone, ray: Pair<S>, t: Real<S>) -> Real<S> {
    let r = cone.radius + cone.dr * t;
    let x = ray[0] - cone.length * t;
    r * r - x * x - ray[1] * ray[1]
}

#[inline(always)]
fn deepest_ball<S: Simd>(cone: &RayCone, ray: Pair<S>) -> Real<S> {
    saturate(cone.t0 + cone.t1 * ray[0])
}

#[inline(always)]
fn within_outline<S: Simd>(cone: &RayCone, ray: Pair<S>) -> Mask<S> {
    chord(cone, ray, deepest_ball(cone, ray)).simd_gt(0.0)
}

struct Entry<S: Simd> {
    z: Real<S>,
    t: Real<S>,
}

#[inline(always)]
fn deepest_entry<S: Simd>(cone: &RayCone, ray: Pair<S>, dz: f32) -> Entry<S> {
    let t = deepest_ball(cone, ray);
    Entry { z: dz * t + chord(cone, ray, t).max(0.0).sqrt(), t }
}

#[inline(always)]
fn nearer_ball<S: Simd>(cone: &RayCone, ray: Pair<S>, dz: f32, t: Real<S>, best: Entry<S>) -> Entry<S> {
    let q = chord(cone, ray, t);
    let z = dz * t + q.max(0.0).sqrt();
    let wins = q.simd_gt(0.0) & z.simd_gt(best.z);
    Entry { z: wins.select(z, best.z), t: wins.select(t, best.t) }
}

/// Where a ray that is known to hit enters the uncut cone. With `dz` negated, minus where it leaves.
#[inline(always)]
fn cone_entry<S: Simd>(cone: &RayCone, ray: Pair<S>, dz: f32) -> Entry<S> {
    let mut best = deepest_entry(cone, ray, dz);
    let b = cone.radius * cone.dr + cone.length * ray[0];
    let w = cone.radius * cone.length + cone.dr * ray[0];
    let s = ((w * w + cone.a * (ray[1] * ray[1])).max(0.0) * cone.over_side).sqrt();
    let mut t = (-dz * s - b) * cone.over_a;
    if cone.end_on != 0 {
        // A may be near 0 here. Of the two forms of the root, take the one that does not cancel.
        let divisor = b - dz * s;
        let sound = (b * dz).simd_le(0.0) & divisor.abs().simd_gt(1e-12);
        t = sound.select((s * s - chord(cone, ray, real(t.simd, 0.0))) / divisor, t);
        best = nearer_ball(cone, ray, dz, 1.0 - best.t, best);
    }
    nearer_ball(cone, ray, dz, saturate(t), best)
}

/// Whether the ray meets the cone, after its cuts, anywhere in front of `behind`.
#[inline(always)]
pub fn cone_meets<S: Simd>(cone: &RayCone, planes: &[Plane], ray: Pair<S>, behind: Real<S>) -> Mask<S> {
    let within = within_outline(cone, ray);
    if within.all_false() {
        return within;
    }
    let planes = planes_from(planes, cone.first_plane, cone.planes);
    let mut span = clip(Span { back: behind, front: real(behind.simd, FAR) }, planes, ray);
    if cone.cut_in_front != 0 {
        span.back = span.back.max(-cone_entry(cone, ray, -cone.dz).z);
    } else if (within & span.back.simd_gt(deepest_entry(cone, ray, cone.dz).z)).all_false() {
        // The ray enters no later than it enters its deepest ball, which settles most rays over the ground.
        return within;
    }
    span.front = span.front.min(cone_entry(cone, ray, cone.dz).z);
    within & span.back.simd_le(span.front)
}

/// The pixels that one look at their middles finds to be wholly covered, and those that it leaves in doubt. `corners` are the rays
/// through their corners.
#[inline(always)]
pub fn cone_settles<S: Simd>(cone: &RayCone, corners: Pair<S>) -> [Mask<S>; 2] {
    let middle = ray_beside(&cone.basis, corners, (0.5, 0.5));
    let depth = chord(cone, middle, deepest_ball(cone, middle));
    let full = depth.simd_gt(if cone.planes == 0 { cone.rim } else { f32::MAX });
    [full, !full & depth.simd_gt(-cone.rim)]
}

/// Whether the cone covers the samples at these offsets from pixels' corners.
#[inline(always)]
pub fn cone_covers<S: Simd>(cone: &RayCone, planes: &[Plane], corners: Pair<S>, [x, y]: Pair<S>) -> Mask<S> {
    let basis = &cone.basis;
    let ray = [x * basis.x[0] + y * basis.x[1] + corners[0], x * basis.y[0] + y * basis.y[1] + corners[1]];
    if cone.planes == 0 {
        within_outline(cone, ray)
    } else {
        cone_meets(cone, planes, ray, real(x.simd, -FAR))
    }
}

/// The surface on a ray that is known to hit.
#[inline(always)]
pub fn cone_surface<S: Simd>(cone: &RayCone, planes: &[Plane], ray: Pair<S>) -> Surface<S> {
    let Entry { z, t } = cone_entry(cone, ray, cone.dz);
    let mut surface = Surface { z, normal: [ray[0] - cone.length * t, ray[1], z - cone.dz * t] };
    for plane in planes_from(planes, cone.first_plane, cone.planes) {
        if plane.facing > 0.0 {
            let z = plane_z(plane, ray);
            let cuts = z.simd_lt(surface.z);
            surface.z = cuts.select(z, surface.z);
            for (part, flat) in surface.normal.iter_mut().zip(plane_normal(z.simd, plane)) {
                *part = cuts.select(flat, *part);
            }
        }
    }
    surface
}
