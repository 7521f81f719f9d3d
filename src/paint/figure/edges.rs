//! Tones that follow a figure's edges, not its form: a lit top row, a dark bottom row, shade where one part passes
//! in front of another, and a rim against the light.

use super::canvas::Canvas;
use super::lanes::{Mask, Stretch, all, load, put, store};
use super::pixel::label;
use super::tones::PLANES_FROM;
use super::{DEEP, FLAT, LIGHT, RIM, SHADE};
use fearless_simd::{dispatch, f32x16, i32x16, prelude::*};
use glam::DVec3;

/// From this size a body can spare a row for its underside, and a head is set off from the body behind it.
const ROWS_FROM: f64 = 10.0;
/// From these sizes the head shades the body, and one part another.
const COLLAR_FROM: f64 = 16.0;
const CREASES_FROM: f64 = 20.0;
/// The shade beside a shoulder or a haunch is this many H wide where the flank turns under.
const WEDGE: f64 = 0.2;
/// It starts where the normal's y falls under this.
const WEDGE_UNDER: f32 = 0.42;
/// A sun this far behind the figure gives it a rim, from this size.
const RIM_BEHIND: f32 = -0.3;
const RIM_FROM: f64 = 10.0;

impl Canvas<'_> {
    pub fn edges(&mut self) {
        dispatch!(self.level, simd => self.follow_edges(simd));
    }

    #[inline(always)]
    fn follow_edges<S: Simd>(&mut self, simd: S) {
        let (size, light) = (self.figure.size, self.context.light);
        let step_in_depth = (0.075 * self.figure.unit() + 0.6) as f32;
        let chin = self.head_point(DVec3::ZERO).y;
        let has_wedges = size >= PLANES_FROM && !self.species.is_upright();
        let has_rim = size >= RIM_FROM && light.sun.z < RIM_BEHIND && !light.overcast;
        for index in 0..self.planes.stretches.len() {
            let (Stretch { at, n, .. }, planes) = (self.planes.stretches[index], &*self.planes);
            let (own, old): (_, i32x16<S>) = (planes.labels(simd, n), load(simd, &planes.tones, n));
            let is_far = own.has(label::FAR) & old.simd_eq(i32::from(self.species.paint.far));
            let is_open = own.is(label::TRACED, label::HARD) & old.simd_ne(DEEP) & !is_far;
            let mut tones =
                is_open.select(self.edge_tones(old, n, step_in_depth, f64::from(at.y) > chin), old);
            if has_wedges {
                let is_flank = is_open & tones.simd_eq(FLAT) & own.has(label::BODY);
                tones = put(self.beside_planes(simd, is_flank, n), SHADE, tones);
            }
            if has_rim {
                tones = put(self.rim(simd, n) & own.has(label::TRACED) & tones.simd_gt(DEEP), RIM, tones);
            }
            store(tones, &mut self.planes.tones, n);
        }
    }

    /// Each rule here gives way to those after it.
    #[inline(always)]
    fn edge_tones<S: Simd>(
        &self,
        old: i32x16<S>,
        n: usize,
        step_in_depth: f32,
        below_chin: bool,
    ) -> i32x16<S> {
        let (simd, size, planes) = (old.simd, self.figure.size, &*self.planes);
        let (own, z): (_, f32x16<S>) = (planes.labels(simd, n), load(simd, &planes.z, n));
        let (rowed, is_head) = (!own.has(label::LIMB), own.has(label::HEAD));
        let [mut creased, mut behind_head, mut collared] = [all(simd, false); 3];
        let sides = planes.sides(n);
        for (way, side) in sides.into_iter().enumerate() {
            let (other, depth): (_, f32x16<S>) = (planes.labels(simd, side), load(simd, &planes.z, side));
            let in_front = other.has(label::TRACED) & (depth - z).simd_gt(step_in_depth);
            behind_head |= in_front & other.has(label::HEAD);
            // What lies below makes no crease or collar.
            if way < 3 {
                let apart = own.differ(other, label::TUBE) & (own.differ(other, label::PART) | !rowed);
                creased |= in_front & apart & !other.has(label::ANTLER);
                collared |= other.is(label::TRACED | label::HEAD, 0) & depth.simd_gt(z);
            }
        }
        let (above, mut tones) = (planes.labels(simd, sides[0]), old);
        if size >= ROWS_FROM {
            // A head seen against its own body would be lost in it.
            let stands_out = (z - load::<S, f32x16<S>>(simd, &planes.z, sides[0])).simd_gt(step_in_depth);
            tones = put(is_head & !above.has(label::HEAD) & stands_out, LIGHT, tones);
            let under_head = behind_head | collared & all(simd, size >= COLLAR_FROM && below_chin);
            tones = put(rowed & !planes.labels(simd, sides[3]).on() | under_head & !is_head, SHADE, tones);
        }
        if size >= CREASES_FROM {
            tones = creased.select((old - 1).min(SHADE), tones);
        }
        let on_back = own.has(label::ROOT) & planes.normals(simd, n)[1].simd_gt(0.6);
        put(!above.on() & (rowed | on_back), LIGHT, tones)
    }

    /// Those pixels of the flank that lie beside a shoulder or a haunch. Its shade rises from the belly there in a wedge, which
    /// sets the plane off without an outline.
    #[inline(always)]
    fn beside_planes<S: Simd>(&self, simd: S, is_flank: Mask<S>, n: usize) -> Mask<S> {
        let planes = &*self.planes;
        let (near, far) = (-planes.normals(simd, n)[1] + WEDGE_UNDER).widen();
        let (near, far) = (near * WEDGE * self.figure.height + 0.5, far * WEDGE * self.figure.height + 0.5);
        let reach = near.floor().narrow(far.floor());
        let (mut open, mut found, mut step) = ([is_flank; 2], all(simd, false), 1);
        loop {
            let within = reach.simd_ge(step as f32);
            if ((open[0] | open[1]) & within).all_false() {
                return found;
            }
            for (open, other) in open.iter_mut().zip([n - step, n + step]) {
                let other = planes.labels(simd, other);
                found |= *open & within & other.is(label::TRACED | label::LIMB, label::FAR);
                *open &= other.is(label::TRACED | label::BODY, 0);
            }
            step += 1;
        }
    }

    /// Against the light, the edges toward the sun shine.
    #[inline(always)]
    fn rim<S: Simd>(&self, simd: S, n: usize) -> Mask<S> {
        let (sun, planes) = (self.context.light.sun.x, &*self.planes);
        let (sunward, other) = if sun > 0.0 { (n + 1, n - 1) } else { (n - 1, n + 1) };
        let is_side = !planes.labels(simd, sunward).on() & planes.labels(simd, other).on();
        let shines = is_side & all(simd, sun.abs() > 0.25) & planes.normals(simd, n)[1].simd_gt(-0.3);
        !planes.labels(simd, n - planes.row).on() | shines
    }
}
