//! Smooth noise over whole pixels, made a row at a time.

use crate::random::{Seed, ease};
use glam::I64Vec2;

pub struct Noise {
    seed: Seed,
    cell: I64Vec2,
    strength: f32,
    /// How far the blend from one corner to the next has come, at each pixel of a cell.
    blend: Vec<f32>,
}

impl Noise {
    pub fn new(seed: Seed, cell: I64Vec2, strength: f32) -> Self {
        Self {
            seed,
            cell,
            strength,
            blend: (0..cell.x).map(|x| ease((x as f64 + 0.5) / cell.x as f64) as f32).collect(),
        }
    }

    /// Fills `values` with one row of corners, blended across, from the pixel column `first` on.
    fn corner_row(&self, row: i64, first: i64, mut values: &mut [f32]) {
        let seed = self.seed.at(row);
        let corner = |column: i64| seed.at(column).signed() as f32 * self.strength;
        let (mut column, mut skip) = (first.div_euclid(self.cell.x), first.rem_euclid(self.cell.x) as usize);
        let mut left = corner(column);
        while !values.is_empty() {
            let right = corner(column + 1);
            let (these, rest) = values.split_at_mut(values.len().min(self.blend.len() - skip));
            these
                .iter_mut()
                .zip(&self.blend[skip..])
                .for_each(|(value, blend)| *value = left + (right - left) * blend);
            (values, skip, left, column) = (rest, 0, right, column + 1);
        }
    }

    /// Starts on rows of this width, from one pixel on and downward.
    pub fn rows(&self, start: I64Vec2, width: usize) -> Rows<'_> {
        let mut rows = Rows { noise: self, next: start, above: vec![0.0; width], below: vec![0.0; width] };
        let row = start.y.div_euclid(self.cell.y);
        self.corner_row(row, start.x, &mut rows.above);
        self.corner_row(row + 1, start.x, &mut rows.below);
        rows
    }
}

pub struct Rows<'a> {
    noise: &'a Noise,
    next: I64Vec2,
    /// The rows of corners that the next row lies between.
    above: Vec<f32>,
    below: Vec<f32>,
}

impl Rows<'_> {
    pub fn add_next(&mut self, sums: &mut [f32]) {
        let (height, y) = (self.noise.cell.y, self.next.y);
        let down = ease((y.rem_euclid(height) as f64 + 0.5) / height as f64) as f32;
        for ((sum, above), below) in sums.iter_mut().zip(&self.above).zip(&self.below) {
            *sum += above + (below - above) * down;
        }
        self.next.y += 1;
        if self.next.y % height == 0 {
            std::mem::swap(&mut self.above, &mut self.below);
            self.noise.corner_row(self.next.y / height + 1, self.next.x, &mut self.below);
        }
    }
}
