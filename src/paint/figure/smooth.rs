//! Averages a figure's normals, which calms the edges between its tones.

use super::canvas::Canvas;
use super::lanes::{Stretch, load, store};
use super::pixel::label;
use super::planes::{BORDER, Planes};
use crate::grid::round;
use fearless_simd::{dispatch, f32x16, prelude::*};

/// In a figure's unit: normals are averaged this far, or half as far on a slender upright body, but never across a step in depth of more than the second.
const SMOOTHING: f64 = 0.09;
const SMOOTHING_DEPTH: f64 = 0.12;
/// Only pixels that agree in these are averaged.
const GROUP: u32 = label::ON | label::HARD | label::FAR | label::HEAD;

impl Planes {
    /// Averages along rows if `step` is 1, or along columns if it is a row's length. Solids keep their normals.
    #[inline(always)]
    fn smooth<S: Simd>(&mut self, simd: S, step: usize, reach: usize, depth: f32) {
        let zero = f32x16::splat(simd, 0.0);
        for index in 0..self.stretches.len() {
            let Stretch { n, .. } = self.stretches[index];
            let (own, z, mut sums) =
                (self.labels(simd, n), load::<S, f32x16<S>>(simd, &self.z, n), [zero; 3]);
            for tap in 0..2 * reach + 1 {
                let other = n - reach * step + tap * step;
                let (labels, [x, y, toward]) = (self.labels(simd, other), self.normals(simd, other));
                let level = (load::<S, f32x16<S>>(simd, &self.z, other) - z).abs().simd_lt(depth);
                let joined = !own.differ(labels, GROUP) & (level | !own.differ(labels, label::TUBE));
                sums = [
                    sums[0] + joined.select(x, zero),
                    sums[1] + joined.select(y, zero),
                    sums[2] + joined.select(toward, zero),
                ];
            }
            let length = (sums[0] * sums[0] + sums[1] * sums[1] + sums[2] * sums[2]).sqrt().max(1e-6);
            let (is_hard, old) = (own.has(label::HARD), self.normals(simd, n));
            for axis in 0..3 {
                store(is_hard.select(old[axis], sums[axis] / length), &mut self.spare_normals[axis], n);
            }
        }
        std::mem::swap(&mut self.normals, &mut self.spare_normals);
    }
}

impl Canvas<'_> {
    pub fn smooth_normals(&mut self) {
        let (unit, planes) = (self.figure.unit(), &mut *self.planes);
        let reach =
            round(SMOOTHING * unit * if self.species.is_upright() { 0.5 } else { 1.0 }).clamp(1, BORDER);
        dispatch!(self.level, simd => for step in [1, planes.row] {
            planes.smooth(simd, step, reach as usize, (SMOOTHING_DEPTH * unit) as f32);
        });
    }
}
