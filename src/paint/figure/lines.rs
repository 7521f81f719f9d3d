//! Inner lines. Where one part passes before another of much the same lightness, the farther darkens.

use super::DEEP;
use super::canvas::Canvas;
use super::lanes::{Stretch, load};
use super::pixel::label;
use crate::paint::bitmap::ones;
use crate::paint::inner_line::{ALIKE, LINES_FROM, in_runs};
use fearless_simd::{dispatch, f32x16, prelude::*};

/// In a figure's unit: flesh that is nearer by less than this is joined on.
const GAP: f64 = 0.09;

impl Canvas<'_> {
    /// The places of each pixel that lies behind another part, and of that part's pixel beside it.
    #[inline(always)]
    fn overlaps<S: Simd>(&self, simd: S) -> Vec<[u32; 2]> {
        let (gap, planes) = ((GAP * self.figure.unit() + 0.6) as f32, &*self.planes);
        let mut found = Vec::with_capacity(2 * planes.stretches.len());
        for &Stretch { n, .. } in &planes.stretches {
            let (own, z): (_, f32x16<S>) = (planes.labels(simd, n), load(simd, &planes.z, n));
            let (sides, mut behind) = (planes.sides(n), 0);
            for (way, side) in sides.into_iter().enumerate() {
                let (near, step) =
                    (planes.labels(simd, side), load::<S, f32x16<S>>(simd, &planes.z, side) - z);
                let is_hard = near.has(label::HARD) | own.has(label::HARD);
                let is_apart = own.differ(near, label::PART) | own.has(label::LIMB);
                let is_nearer = is_hard & step.simd_gt(0.35 * gap) | is_apart & step.simd_gt(gap);
                let meet = own.has(label::TRACED)
                    & near.is(label::TRACED, label::FOREIGN)
                    & own.differ(near, label::TUBE);
                behind |= (meet & is_nearer).to_bitmask() << (16 * way);
            }
            for bit in ones(behind) {
                found.push([(n + bit % 16) as u32, (sides[bit / 16] + bit % 16) as u32]);
            }
        }
        found
    }

    /// The tone that a pixel needs to be set off from a nearer one, if it needs any.
    fn line_tone(&self, own: usize, near: usize) -> Option<i32> {
        let value = |n: usize, tone: i32| self.context.materials.value(self.ink(self.planes.coat(n), tone));
        let (tone, theirs) = (self.planes.tones[own], value(near, self.planes.tones[near]));
        let is_darker = |&tone: &i32| value(own, tone) < theirs - ALIKE;
        // A dark coat has no tone that is dark enough, and the creases serve it.
        ((value(own, tone) - theirs).abs() < ALIKE).then(|| (DEEP..tone).rev().find(is_darker))?
    }

    pub fn inner_lines(&mut self) {
        if self.figure.size < LINES_FROM {
            return;
        }
        let mut lines = dispatch!(self.level, simd => self.overlaps(simd));
        // Each pixel is kept once, with the darkest tone that it needs.
        lines.retain(|pair| {
            let [n, near] = pair.map(|n| n as usize);
            let Some(tone) = self.line_tone(n, near) else { return false };
            let planes = &mut *self.planes;
            let is_new = !planes.label(n).has(label::LINED);
            planes.spare[n] = if is_new { tone } else { tone.min(planes.spare[n]) };
            planes.labels[n] |= label::LINED;
            is_new
        });
        let planes = &mut *self.planes;
        let is_wanted = |n: usize| planes.label(n).has(label::LINED);
        for n in in_runs(lines.iter().map(|line| line[0] as usize), is_wanted, |n| planes.ring(n)) {
            planes.tones[n] = planes.spare[n];
        }
    }
}
