//! Smooth noise over whole pixels, made a row at a time. Its loops are inlined, to take on their caller's instruction set.

use crate::random::{Seed, ease};
use glam::I64Vec2;
use std::ops::Range;

/// Pixels of a cell that are blended at once.
const STEP: usize = 8;

pub struct Noise {
    seed: Seed,
    cell: I64Vec2,
    strength: f32,
    /// How far the blend from one corner to the next has come, at each pixel of a cell and up to a whole number of steps.
    blend: Vec<f32>,
}

impl Noise {
    pub fn new(seed: Seed, cell: I64Vec2, strength: f32) -> Self {
        Self {
            seed,
            cell,
            strength,
            blend: (0..(cell.x as usize).next_multiple_of(STEP))
                .map(|x| ease((x as f64 + 0.5) / cell.x as f64) as f32)
                .collect(),
        }
    }

    /// Starts on rows of this width, from one pixel on and downward.
    #[inline(always)]
    pub fn rows(&self, start: I64Vec2, width: usize) -> Rows<'_> {
        let (cell, skip) = (self.cell.x as usize, start.x.rem_euclid(self.cell.x) as usize);
        let cells = (skip + width).div_ceil(cell);
        let (length, corners) = (cells * cell + STEP, vec![0.0; cells + 1]);
        let (first, within) = (start.div_euclid(self.cell), start.y.rem_euclid(self.cell.y));
        let (above, below) = (vec![0.0; length], vec![0.0; length]);
        let mut rows =
            Rows { noise: self, next: first, within, columns: skip..skip + width, corners, above, below };
        rows.step_down();
        rows.step_down();
        rows
    }
}

pub struct Rows<'a> {
    noise: &'a Noise,
    /// The first corner of the next row of those.
    next: I64Vec2,
    /// How far down its cell the next row of pixels is.
    within: i64,
    /// The part of a row of whole cells that is wanted.
    columns: Range<usize>,
    corners: Vec<f32>,
    /// The rows of corners that the next row lies between, blended across.
    above: Vec<f32>,
    below: Vec<f32>,
}

/// One row of noise.
pub struct Row<'a> {
    above: &'a [f32],
    below: &'a [f32],
    down: f32,
}

impl Row<'_> {
    #[inline(always)]
    pub fn values(&self) -> impl Iterator<Item = f32> {
        self.above.iter().zip(self.below).map(|(above, below)| above + (below - above) * self.down)
    }
}

impl Rows<'_> {
    /// Moves on to the next row of corners.
    #[inline(always)]
    fn step_down(&mut self) {
        let (Noise { seed, cell, strength, blend }, first) = (self.noise, self.next.x);
        let seed = seed.at(self.next.y);
        self.next.y += 1;
        std::mem::swap(&mut self.above, &mut self.below);
        for (column, corner) in self.corners.iter_mut().enumerate() {
            *corner = seed.at(first + column as i64).signed() as f32 * strength;
        }
        // What runs on past a cell's end is written over by the next.
        for (column, pair) in self.corners.windows(2).enumerate() {
            let values = self.below[column * cell.x as usize..].as_chunks_mut::<STEP>().0;
            for (values, blend) in values.iter_mut().zip(blend.as_chunks::<STEP>().0) {
                let (left, rise, blend) = (pair[0], pair[1] - pair[0], *blend);
                for n in 0..STEP {
                    values[n] = left + rise * blend[n];
                }
            }
        }
    }

    #[inline(always)]
    pub fn next_row(&mut self) -> Row<'_> {
        if self.within == self.noise.cell.y {
            self.within = 0;
            self.step_down();
        }
        let down = ease((self.within as f64 + 0.5) / self.noise.cell.y as f64) as f32;
        self.within += 1;
        Row { above: &self.above[self.columns.clone()], below: &self.below[self.columns.clone()], down }
    }
}
