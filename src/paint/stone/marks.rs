//! The deliberate marks that arrive on a stone with size: creases, dithered seams, pits and a crack.

use super::{Canvas, TEXTURED};
use crate::grid::{DOWN, Grid, RIGHT, Rect, SIDES, around};
use crate::paint::line::polyline;
use crate::paint::tidy::{band, flood};
use glam::{IVec2, dvec2, ivec2};

/// The cosine of the least angle between two planes that makes a crease: 16°.
const CREASE: f32 = 0.961;
/// An edge is worn a pixel wider for each this many of the stone's size, so its planes lie farther apart.
const WORN_PIXEL: f64 = 40.0;
/// A shorter crease is a speck.
const MIN_CREASE: usize = 4;
/// From this size seams reach two pixels to each side, and not one.
const WIDE_SEAMS: f64 = 56.0;
/// A seam is dithered only where noise with cells of this many pixels is above this level, so it is short.
const SEAM_CELL: f64 = 7.0;
const SEAM_LEVEL: f64 = 0.15;
/// Each cell of this size has one pit at most.
const PIT_CELL: IVec2 = ivec2(5, 3);

impl Canvas<'_> {
    fn is_inner(&self, at: IVec2) -> bool {
        SIDES.iter().all(|&side| self.on(at + side))
    }

    /// The worn edge between two lit planes catches the most light. A small stone has room for one such edge.
    pub(super) fn creases(&mut self) {
        let reach = 1 + (self.size / WORN_PIXEL) as i32;
        let peaks = |at: IVec2, side: IVec2| {
            let (own, a, b) = (&self.grid[at], &self.grid[at - side], &self.grid[at + side]);
            let plane = |way: i32| self.grid.get(at + way * reach * side).normal;
            let is_sharp = || {
                self.on(at - reach * side) && self.on(at + reach * side) && plane(-1).dot(plane(1)) < CREASE
            };
            own.rank > a.rank && own.rank >= b.rank && is_sharp()
        };
        let on_ridge = |&at: &IVec2| {
            self.grid[at].step == 7 && self.is_inner(at) && (peaks(at, DOWN) || peaks(at, RIGHT))
        };
        let ridge: Vec<IVec2> = self.pixels.iter().copied().filter(on_ridge).collect();
        let mut open = Grid::new(self.grid.rect);
        ridge.iter().for_each(|&at| open[at] = true);
        let mut chains: Vec<Vec<IVec2>> = ridge.iter().map(|&at| flood(&mut open, [at], around())).collect();
        chains.retain(|chain| chain.len() >= MIN_CREASE);
        if self.size < TEXTURED {
            chains = chains.into_iter().max_by_key(Vec::len).into_iter().collect();
        }
        chains.iter().flatten().for_each(|&at| self.grid[at].step = 8);
        if !chains.is_empty() {
            self.tidy();
        }
    }

    /// Dithers short stretches of the line where two tones meet on a curve. No plane is dithered.
    pub(super) fn seams(&mut self) {
        let (reach, seed) =
            (if self.size >= WIDE_SEAMS { 2 } else { 1 }, self.context.object.seed.of("seams"));
        let dithered = |&at: &IVec2| {
            let (step, banded) = (self.grid[at].step, band(self.grid[at].tone, at));
            let near = |side: &IVec2| (1..=reach).any(|n| self.grid.get(at + side * n).step == banded);
            let soft = banded.abs_diff(step) == 1 && matches!(banded.min(step), 2 | 5 | 6);
            let shows = soft && SIDES.iter().any(near) && self.is_inner(at) && !self.is_planar(at);
            (shows && seed.field(f64::from(at.x) / SEAM_CELL, f64::from(at.y) / SEAM_CELL) > SEAM_LEVEL)
                .then_some((at, banded))
        };
        let changes: Vec<(IVec2, u8)> = self.pixels.iter().filter_map(dithered).collect();
        changes.into_iter().for_each(|(at, step)| self.grid[at].step = step);
    }

    /// A few patches of short dashes, a step down, where the lit face is of one tone.
    pub(super) fn pits(&mut self) {
        let (seed, Rect { min, max }) = (self.context.object.seed.of("pits"), self.grid.rect);
        for cell in Rect::new(min.div_euclid(PIT_CELL), max.div_euclid(PIT_CELL) + 1).pixels() {
            let own = seed.at(cell.x).at(cell.y);
            let at = cell * PIT_CELL + ivec2(own.at(0).below(3) as i32, own.at(1).below(2) as i32);
            let step = self.grid.get(at).step;
            let is_clear = || {
                Rect::new(at - 1, at + ivec2(3, 2)).pixels().all(|other| self.grid.get(other).step == step)
            };
            let patch =
                || seed.field(f64::from(at.x) / (0.22 * self.size), f64::from(at.y) / (0.15 * self.size));
            if matches!(step, 6 | 7) && is_clear() && patch() > 0.25 + 0.4 * own.unit() {
                [at, at + RIGHT].into_iter().for_each(|at| self.grid[at].step -= 1);
            }
        }
    }

    /// One crooked crack runs from the lit face down to the foot, with a lit lip on its far side from the sun.
    pub(super) fn crack(&mut self) {
        let (seed, bounds) = (self.context.object.seed.of("crack"), self.grid.rect);
        let start =
            bounds.size().as_dvec2() * dvec2(seed.at(0).between(0.3, 0.65), seed.at(1).between(0.5, 0.65));
        let mut points = vec![bounds.min + start.as_ivec2()];
        let drift = 0.6 * seed.at(2).signed();
        for n in 0..12 {
            let own = seed.at(3 + n);
            let aside = drift + own.at(0).between(0.1, 1.0) * if n % 2 == 0 { 1.0 } else { -1.0 };
            points.push(
                points[n as usize] + (dvec2(aside, own.between(0.7, 1.6)) * self.size / 20.0).as_ivec2(),
            );
        }
        let lip = RIGHT * -self.context.sun_side();
        let path: Vec<IVec2> =
            polyline(&points).into_iter().take_while(|&at| self.on(at + DOWN) && self.on(at)).collect();
        for (n, &at) in path.iter().enumerate() {
            // It starts as a hairline.
            let (step, hairline) = (self.grid[at].step, n < path.len() / 4);
            self.grid[at].step = if hairline { step.clamp(2, 6) - 1 } else { step.clamp(3, 6) - 2 };
            if !hairline && (4..7).contains(&self.grid.get(at + lip).step) && !path.contains(&(at + lip)) {
                self.grid[at + lip].step += 1;
            }
        }
    }
}
