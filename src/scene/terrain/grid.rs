//! Heights from a grid: bilinear between its samples, and held at its edges.

use super::Bounds;
use crate::input::Samples;
use glam::{DVec2, dvec2};
use rayon::prelude::*;

pub struct HeightGrid {
    pub values: Vec<f32>,
    columns: usize,
    /// The place of the first sample, and the columns and rows to a metre.
    corner: DVec2,
    density: DVec2,
    last: DVec2,
    /// The last cell.
    inner: [i32; 2],
}

impl std::fmt::Debug for HeightGrid {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} heights", self.values.len())
    }
}

impl HeightGrid {
    pub fn new(Samples { size: [columns, rows], values, .. }: Samples, [min, max]: [DVec2; 2]) -> Self {
        let last = dvec2(columns as f64, rows as f64) - 1.0;
        let (corner, density) = (dvec2(min.x, max.y), last / (max - min) * dvec2(1.0, -1.0));
        Self { values, columns, corner, density, last, inner: [columns as i32 - 2, rows as i32 - 2] }
    }

    #[inline(always)]
    pub fn height(&self, at: DVec2) -> f64 {
        let held =
            |place: f64, last: f64| if place > 0.0 { if place < last { place } else { last } } else { 0.0 };
        let place = (at - self.corner) * self.density;
        let (x, y) = (held(place.x, self.last.x), held(place.y, self.last.y));
        let (column, row) = ((x as i32).min(self.inner[0]), (y as i32).min(self.inner[1]));
        let (first, across) = (row as usize * self.columns + column as usize, x - f64::from(column));
        let cell = &self.values[first..first + self.columns + 2];
        let between = |n: usize| f64::from(cell[n]) + (f64::from(cell[n + 1]) - f64::from(cell[n])) * across;
        let upper = between(0);
        upper + (between(self.columns) - upper) * (y - f64::from(row))
    }

    /// Reads straight through the samples under a parallelogram with these corners in turn, unless they are more than `most`. A walk
    /// over the ground would wait for memory at each step.
    pub fn prefetch(&self, corners: [DVec2; 4], most: usize) {
        let corners = corners.map(|at| (at - self.corner) * self.density);
        if (corners[1] - corners[0]).perp_dot(corners[3] - corners[0]).abs() > most as f64 {
            return;
        }
        let [top, bottom] =
            [f64::min, f64::max].map(|end| corners.iter().map(|at| at.y).fold(corners[0].y, end));
        let (mut any, edges) = (0, [0, 1, 2, 3].map(|n| (corners[n], corners[(n + 1) % 4])));
        let edges = edges
            .map(|(from, to)| (from, from.y.min(to.y)..=from.y.max(to.y), (to.x - from.x) / (to.y - from.y)));
        for row in top.ceil().max(0.0) as usize..(bottom.min(self.last.y) + 1.0) as usize {
            let crossings = edges.iter().filter(|edge| edge.1.contains(&(row as f64)));
            let crossings = crossings.map(|(from, _, rate)| from.x + (row as f64 - from.y) * rate);
            let (left, right) =
                crossings.fold((f64::MAX, f64::MIN), |(left, right), x| (left.min(x), right.max(x)));
            // Sixteen lie in a line of the cache.
            let columns = (left as usize..((right + 16.0) as usize).min(self.columns)).step_by(16);
            columns.for_each(|column| any |= self.values[row * self.columns + column].to_bits());
        }
        std::hint::black_box(any);
    }

    pub fn bounds(&self) -> Bounds {
        let (width, density) = (self.columns, self.density.abs().as_vec2());
        // The least height is negated, so that each is a greatest.
        let row = |y: usize| {
            let line = |y: usize| &self.values[y.min(self.last.y as usize) * width..][..width];
            let (own, next, above) = (line(y), line(y + 1), line(y.saturating_sub(1)));
            let mut most = [f32::MIN, f32::MIN, 0.0, 0.0];
            for x in 0..width {
                let (left, right) = (own[x.saturating_sub(1)], (x + 1).min(width - 1));
                let across = (own[right] - own[x]).abs().max((next[right] - next[x]).abs()) * density.x;
                let down = (next[x] - own[x]).abs().max((next[right] - own[right]).abs()) * density.y;
                // The crease at the grid's edge is left out.
                let bends = [
                    (x > 0 && x < right, (left + own[right] - 2.0 * own[x]) * density.x),
                    (y > 0 && y < self.last.y as usize, (above[x] + next[x] - 2.0 * own[x]) * density.y),
                ];
                let bend = bends.iter().map(|&(inside, bend)| if inside { bend.abs() } else { 0.0 }).sum();
                most = greatest(most, [-own[x], own[x], across * across + down * down, bend]);
            }
            most
        };
        let rows = (0..=self.last.y as usize).into_par_iter().map(row);
        let [low, high, steepest, bend] = rows.reduce(|| [f32::MIN; 4], greatest).map(f64::from);
        Bounds {
            range: [-low, high],
            steepest: 1.001 * steepest.sqrt(),
            bend,
            grain: self.density.abs().max_element().recip(),
        }
    }
}

#[inline(always)]
fn greatest(a: [f32; 4], b: [f32; 4]) -> [f32; 4] {
    std::array::from_fn(|n| if b[n] > a[n] { b[n] } else { a[n] })
}
