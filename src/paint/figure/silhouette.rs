//! Cleans a figure's outline, and keeps the figure in one piece.

use super::canvas::{Canvas, Pixel};
use super::islands::{add_runs, bridges};
use crate::grid::{DOWN, RIGHT, SIDES, UP};
use crate::species::Part;
use glam::{DVec3, ivec2};

/// Under this size a lone pixel at the side or below may be all there is of a nose or a paw.
const NUBS_ALL_ROUND_FROM: f64 = 12.0;
/// From this size, wider bumps on the back are levelled.
const LONG_BACK_FROM: f64 = 28.0;

impl Canvas<'_> {
    pub fn settle_silhouette(&mut self) {
        let changed = self.remove_nubs_and_nicks();
        if self.level_back() || changed {
            self.remove_nubs_and_nicks();
        }
        let (rect, mut pixels) = (self.grid.rect, Vec::with_capacity(self.bounds.area()));
        for (y, row) in (self.bounds.min.y..).zip(self.rows()) {
            let on = (self.bounds.min.x..).zip(row).filter(|(_, pixel)| pixel.on());
            pixels.extend(on.map(|(x, _)| (ivec2(x, y), rect.offset(ivec2(x, y)))));
        }
        self.pixels = pixels;
    }

    /// Returns whether it found any.
    fn remove_nubs_and_nicks(&mut self) -> bool {
        let mut changed = false;
        for at in self.bounds.pixels() {
            let n = self.grid.rect.offset(at);
            let (own, sides) = (&self.grid.cells[n], self.sides(n));
            let new = match sides.iter().filter(|other| other.on()).count() {
                1 if own.traced() => {
                    // It stands alone on a straight edge: three in a row behind it, and nothing ahead.
                    let base = SIDES[sides.iter().position(|other| other.on()).unwrap_or(0)];
                    let flat = self.on(at + base + base.perp()) && self.on(at + base - base.perp());
                    let free = !self.on(at - base + base.perp()) && !self.on(at - base - base.perp());
                    (flat && free && (base == DOWN || self.figure.size >= NUBS_ALL_ROUND_FROM))
                        .then(Pixel::default)
                }
                3.. if !own.on() => {
                    let enclosed = sides.iter().all(|other| other.traced());
                    let nick = enclosed || sides.iter().filter(|other| other.is_mass()).count() >= 3;
                    sides
                        .into_iter()
                        .max_by_key(|other| (other.is_mass(), other.on()))
                        .filter(|_| nick)
                        .copied()
                }
                _ => continue,
            };
            if let Some(new) = new {
                (self.grid.cells[n], changed) = (new, true);
            }
        }
        changed
    }

    /// Levels the bumps and dips of the back that are one row high and a few columns wide. Returns whether it
    /// found any.
    fn level_back(&mut self) -> bool {
        let (bounds, widest) = (self.bounds, if self.figure.size >= LONG_BACK_FROM { 4 } else { 2 });
        let top = |x: i32| {
            let at = (bounds.min.y..bounds.max.y).map(|y| ivec2(x, y)).find(|&at| self.grid[at].on())?;
            let pixel = &self.grid[at];
            (pixel.traced() && matches!(pixel.part, Part::Body | Part::Neck | Part::Limb)).then_some(at.y)
        };
        let tops: Vec<(i32, Option<i32>)> = (bounds.min.x..bounds.max.x).map(|x| (x, top(x))).collect();
        let stretches: Vec<&[(i32, Option<i32>)]> = tops.chunk_by(|a, b| a.1 == b.1).collect();
        // One that was just levelled is no longer there to stand beside the next.
        let mut levelled = None;
        for (n, three) in stretches.windows(3).enumerate() {
            let (x, length) = (three[1][0].0, three[1].len() as i32);
            let (Some(left), Some(own), Some(right)) = (three[0][0].1, three[1][0].1, three[2][0].1) else {
                continue;
            };
            // The crown of a round rump is no bump: a bump stands on a longer level stretch.
            let stands_out = own > left || (three[0].len() + three[2].len()) as i32 > length + 1;
            if levelled != Some(n)
                && left == right
                && (own - left).abs() == 1
                && length <= widest
                && stands_out
            {
                for at in (0..length).map(|n| ivec2(x, own) + RIGHT * n) {
                    if own < left {
                        self.grid[at] = Pixel::default()
                    } else {
                        self.set(at + UP, self.grid[at])
                    }
                }
                levelled = Some(n + 1);
            }
        }
        levelled.is_some()
    }

    /// Joins to the body any part that tracing or clean-up has left adrift.
    pub fn join_up(&mut self) {
        if !self.easel.piece.whole || self.easel.is_buried(DVec3::Z * 0.5) {
            return;
        }
        let mut runs = Vec::with_capacity(3 * self.bounds.size().y as usize);
        for (y, row) in (self.bounds.min.y..).zip(self.rows()) {
            add_runs(&mut runs, ivec2(self.bounds.min.x, y), row.iter().map(Pixel::on));
        }
        for (at, beside) in bridges(&runs) {
            self.grid[at] = self.grid[beside];
        }
    }
}
