//! Lays a species' markings on a figure: finds where each pixel lies at rest, and so which patches it is in.

use super::canvas::Canvas;
use super::lanes::{LANES, Mask, Points, Stretch, load, store};
use super::pixel::{Coat, label};
use crate::species::Patch;
use fearless_simd::{dispatch, f32x16, f64x8, mask64x8, prelude::*, u32x16};
use glam::{DAffine3, DMat3, DQuat, DVec3};
use std::ops::Range;

/// Lanes to a vector of points.
const HALF: usize = LANES / 2;

impl Patch {
    /// Whether it may reach a ball at rest.
    fn may_reach(&self, rest: DVec3, radius: f64) -> bool {
        let (offset, (sin, cos)) = (rest.with_y(rest.y.abs()) - self.centre, self.tilt);
        let own = DVec3::new(offset.x * cos + offset.z * sin, offset.y, offset.z * cos - offset.x * sin);
        (own.abs() - radius).cmplt(self.radii).all()
    }

    #[inline(always)]
    fn holds<S: Simd>(&self, Points([x, y, z]): Points<S>) -> mask64x8<S> {
        let (Points([x, y, z]), (sin, cos)) = (Points([x, y.abs(), z]).moved(-self.centre), self.tilt);
        let (x, y, z) =
            ((x * cos + z * sin) / self.radii.x, y / self.radii.y, (z * cos - x * sin) / self.radii.z);
        (x * x + y * y + z * z).simd_lt(1.0)
    }
}

/// A span that patches may reach.
struct Reached {
    /// Its first end and the way to its second, in local axes, and both ends at rest.
    start: DVec3,
    axis: DVec3,
    rests: [DVec3; 2],
    /// From local axes to those at rest, for each half of it.
    unturn: [DMat3; 2],
    patches: Range<usize>,
}

impl Reached {
    /// Where some points of it lie at rest. A stroke is wider than its part, so it counts as lying on the axis.
    #[inline(always)]
    fn at_rest<S: Simd>(&self, points: Points<S>, traced: mask64x8<S>) -> Points<S> {
        let ([a, b], zero) = (self.rests, f64x8::splat(points.0[0].simd, 0.0));
        let (points, axis) = (points.moved(-self.start), self.axis);
        let t = (points.dot(axis) / axis.length_squared().max(1e-9)).max(0.0).min(1.0);
        let offset = points.plus(Points::along(-axis, t)).or(traced, Points([zero; 3]));
        let offset = offset.times(&self.unturn[1]).or(t.simd_ge(0.5), offset.times(&self.unturn[0]));
        Points::along(a, -t + 1.0).plus(Points::along(b, t)).plus(offset)
    }
}

/// The patches that each span may have.
#[derive(Default)]
pub struct Patches {
    /// For each span, its place in `reached` if it has one.
    spans: Vec<u16>,
    reached: Vec<Reached>,
    /// Indices into the species' patches: those that show, and then those near each span.
    near: Vec<usize>,
}

impl Canvas<'_> {
    /// Also labels the blanks of the spans that they may reach.
    pub fn find_patches(&mut self) {
        let (figure, all, Patches { spans, reached, near }) =
            (self.figure, &self.species.patches, &mut self.planes.patches);
        spans.resize(figure.spans.len(), 0);
        reached.clear();
        near.clear();
        near.extend(
            (0..all.len()).filter(|&n| all[n].shown.holds(figure.size, |prop| self.spec.carries(prop))),
        );
        let shown = near.len();
        for (index, span) in figure.spans.iter().enumerate() {
            if !near[..shown].iter().any(|&n| all[n].on[span.tube]) {
                continue;
            }
            let (first, [a, b]) = (near.len(), span.stations.map(|index| &figure.rig.stations[index]));
            // A pixel's middle can lie a little outside its part.
            let widest = a.radius.max(b.radius) * self.species.tubes[span.tube].squash.max(1.0);
            let (middle, radius) =
                (a.rest.midpoint(b.rest), a.rest.distance(b.rest) / 2.0 + (widest + 1.5) / a.scale);
            for n in 0..shown {
                let patch = &all[near[n]];
                if patch.on[span.tube] && (span.solid || patch.may_reach(middle, radius)) {
                    near.push(near[n]);
                }
            }
            if near.len() > first {
                let unturn = |turn: DQuat| DMat3::from_quat(turn.conjugate()) * a.scale.recip();
                spans[index] = reached.len() as u16;
                reached.push(Reached {
                    start: a.centre,
                    axis: b.centre - a.centre,
                    rests: [a.rest, b.rest],
                    unturn: [unturn(a.turn), unturn(b.turn)],
                    patches: first..near.len(),
                });
                self.blanks[index].label.0 |= label::PATCHED;
            }
        }
    }

    pub fn patches(&mut self) {
        if !self.planes.patches.reached.is_empty() {
            let to_local = self.context.view_from_local.inverse();
            dispatch!(self.level, simd => self.lay_patches(simd, &to_local));
        }
    }

    #[inline(always)]
    fn lay_patches<S: Simd>(&mut self, simd: S, to_local: &DAffine3) {
        let planes = &mut *self.planes;
        for index in 0..planes.stretches.len() {
            let Stretch { at, n, .. } = planes.stretches[index];
            let labels = planes.labels(simd, n);
            let mut waiting = labels.has(label::PATCHED).to_bitmask();
            if waiting == 0 {
                continue;
            }
            let mut coats: u32x16<S> = load(simd, &planes.coats, n);
            // Eight pixels at a time, from the first that is left, take those of its span.
            while waiting != 0 {
                let lane = waiting.trailing_zeros() as usize;
                let span = planes.coat(n + lane).span();
                let own =
                    (coats >> 16).simd_eq(span as u32).to_bitmask() & waiting & ((1 << HALF) - 1) << lane;
                waiting ^= own;
                let reached = &planes.patches.reached[usize::from(planes.patches.spans[span])];
                let z = load::<S, f32x16<S>>(simd, &planes.z, n + lane).widen().0;
                let points = Points::of_pixels(at.with_x(at.x + lane as i32), z);
                let traced = mask64x8::from_bitmask(simd, labels.has(label::TRACED).to_bitmask() >> lane);
                let rest =
                    reached.at_rest(points.times(&to_local.matrix3).moved(to_local.translation), traced);
                for &patch in &planes.patches.near[reached.patches.clone()] {
                    let patch = &self.species.patches[patch];
                    let within = Mask::from_bitmask(simd, patch.holds(rest).to_bitmask() << lane & own);
                    let new = Coat::new(0, patch.material.unwrap_or(0) as u8, patch.step);
                    let parts = Coat::SHIFT | if patch.material.is_some() { Coat::MATERIAL } else { 0 };
                    let patched = coats & !parts | new.0;
                    coats =
                        within.select(labels.has(label::FAR).select(patched & !Coat::SHIFT, patched), coats);
                }
            }
            store(coats, &mut planes.coats, n);
        }
    }
}
