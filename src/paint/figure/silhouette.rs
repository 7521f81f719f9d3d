//! Cleans a figure's outline, and keeps the figure in one piece.

use super::{Canvas, Pixel};
use crate::grid::{DOWN, Grid, RIGHT, Rect, SIDES, UP, around};
use crate::paint::line::line;
use crate::paint::tidy::flood;
use crate::species::Part;
use glam::{IVec2, ivec2};

/// Under this size a lone pixel at the side or below may be all there is of a nose or a paw.
const NUBS_ALL_ROUND_FROM: f64 = 12.0;
/// From this size, wider bumps on the back are levelled.
const LONG_BACK_FROM: f64 = 28.0;

impl Canvas<'_> {
    pub(super) fn settle_silhouette(&mut self) {
        let bounds = Rect::holding(self.grid.rect.pixels().filter(|&at| self.grid[at].on()));
        for _ in 0..2 {
            self.remove_nubs_and_nicks(bounds);
        }
        self.level_back(bounds);
        self.pixels = bounds.grow(1).pixels().filter(|&at| self.on(at)).collect();
    }

    fn remove_nubs_and_nicks(&mut self, bounds: Rect) {
        for at in bounds.pixels() {
            let (own, sides) = (self.grid[at], SIDES.map(|side| self.grid.get(at + side)));
            match sides.iter().filter(|other| other.on()).count() {
                1 if own.traced() => {
                    // It stands alone on a straight edge: three in a row behind it, and nothing ahead.
                    let base = SIDES[sides.iter().position(Pixel::on).unwrap_or(0)];
                    let flat = self.on(at + base + base.perp()) && self.on(at + base - base.perp());
                    let free = !self.on(at - base + base.perp()) && !self.on(at - base - base.perp());
                    if flat && free && (base == DOWN || self.figure.size >= NUBS_ALL_ROUND_FROM) {
                        self.grid[at] = Pixel::default();
                    }
                }
                3.. if !own.on() => {
                    let enclosed = sides.iter().all(Pixel::traced);
                    if enclosed || sides.iter().filter(|other| other.is_mass()).count() >= 3 {
                        self.grid[at] = sides
                            .into_iter()
                            .max_by_key(|other| (other.is_mass(), other.on()))
                            .unwrap_or_default();
                    }
                }
                _ => {}
            }
        }
    }

    /// Levels the bumps and dips of the back that are one row high and a few columns wide.
    fn level_back(&mut self, bounds: Rect) {
        let widest = if self.figure.size >= LONG_BACK_FROM { 4 } else { 2 };
        let top = |x: i32| {
            let at = (bounds.min.y..bounds.max.y).map(|y| ivec2(x, y)).find(|&at| self.grid[at].on())?;
            let pixel = self.grid[at];
            (pixel.traced() && matches!(pixel.part, Part::Body | Part::Neck | Part::Limb)).then_some(at.y)
        };
        let tops: Vec<(i32, Option<i32>)> = (bounds.min.x..bounds.max.x).map(|x| (x, top(x))).collect();
        let stretches: Vec<&[(i32, Option<i32>)]> = tops.chunk_by(|a, b| a.1 == b.1).collect();
        let mut levelled = false;
        for three in stretches.windows(3) {
            let (x, length) = (three[1][0].0, three[1].len() as i32);
            levelled = match [0, 1, 2].map(|n| three[n][0].1) {
                [Some(left), Some(own), Some(right)]
                    if !levelled && left == right && (own - left).abs() == 1 && length <= widest =>
                {
                    // The crown of a round rump is no bump: a bump stands on a longer level stretch.
                    let stands_out = own > left || (three[0].len() + three[2].len()) as i32 > length + 1;
                    for at in (0..length).map(|n| ivec2(x, own) + RIGHT * n).filter(|_| stands_out) {
                        if own < left {
                            self.grid[at] = Pixel::default()
                        } else {
                            self.grid.set(at + UP, self.grid[at])
                        }
                    }
                    stands_out
                }
                _ => false,
            };
        }
    }

    /// Joins to the body any part that tracing or clean-up has left adrift.
    pub(super) fn join_up(&mut self) {
        let body = self.pixels.iter().find(|&&at| self.grid[at].on() && self.grid[at].part == Part::Body);
        let Some(&body) =
            body.filter(|_| self.easel.piece.whole && !self.easel.is_buried(glam::DVec3::Z * 0.5))
        else {
            return;
        };
        for (at, beside) in bridges(self.grid.map(Pixel::on), body) {
            self.grid[at] = self.grid[beside];
        }
    }
}

/// The empty pixels that would join every island of `open` to the one that holds `main`, each with the
/// island's pixel that it starts from. A wide gap is meant, as between a hand and what it has thrown.
pub fn bridges(mut open: Grid<bool>, main: IVec2) -> Vec<(IVec2, IVec2)> {
    const WIDEST_GAP: i32 = 4;
    let (mut joined, mut islands, mut bridges) = (flood(&mut open, [main], around()), Vec::new(), Vec::new());
    if open.cells.contains(&true) {
        for at in open.rect.pixels() {
            islands.extend(Some(flood(&mut open, [at], around())).filter(|island| !island.is_empty()));
        }
    }
    loop {
        let pairs =
            islands.iter().enumerate().flat_map(|(n, island)| island.iter().map(move |&from| (n, from)));
        let nearest = pairs
            .flat_map(|(n, from)| joined.iter().map(move |&to| (n, from, to)))
            .min_by_key(|(_, from, to)| from.distance_squared(*to));
        let Some((n, from, to)) =
            nearest.filter(|(_, from, to)| (from - to).abs().max_element() <= WIDEST_GAP)
        else {
            return bridges;
        };
        bridges.extend(line(from, to).map(|(at, _)| (at, from)).filter(|&(at, _)| at != from && at != to));
        joined.append(&mut islands.swap_remove(n));
    }
}
