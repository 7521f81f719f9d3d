//! A stone's outline: the convex hull of its pixel centres, which gives runs that rise and fall evenly.

use super::bitmap::Run;
use crate::grid::{Grid, Rect, SIDES, around};
use glam::{IVec2, ivec2};
use std::ops::Range;

/// Wear never leaves a stone with fewer pixels than this.
const MIN_PIXELS: usize = 8;

/// A convex set of pixels, as the columns of each row.
#[derive(Clone, PartialEq)]
pub struct Hull {
    top: i32,
    rows: Vec<Range<i32>>,
}

impl Hull {
    /// The hull of the pixels that are set, with its corners worn and no nub left on it.
    pub fn worn<T>(grid: &Grid<T>, is_set: impl Fn(&T) -> bool) -> Self {
        let (corner, width) = (grid.rect.min, grid.rect.size().x.max(1) as usize);
        let columns = |row: &[T]| {
            let first = row.iter().position(&is_set)?;
            Some(corner.x + first as i32..corner.x + row.iter().rposition(&is_set)? as i32 + 1)
        };
        let rows = grid.cells.chunks(width).map(|row| columns(row).unwrap_or_default()).collect();
        let mut hull = Self { top: corner.y, rows }.filled();
        hull.wear(around(), 4);
        // Taking one nub off can leave another. A needle would wear away altogether, hence the limit.
        for _ in 0..3 {
            if !hull.wear(SIDES.into_iter(), 2) {
                break;
            }
        }
        hull
    }

    /// In row order.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        (self.top..).zip(&self.rows).map(|(y, row)| Run { y, start: row.start, end: row.end })
    }

    pub fn bounds(&self) -> Rect {
        self.runs().map(Run::rect).fold(Rect::default(), Rect::union)
    }

    pub fn area(&self) -> usize {
        self.rows.iter().map(Range::len).sum()
    }

    fn contains(&self, at: IVec2) -> bool {
        self.rows.get((at.y - self.top) as usize).is_some_and(|row| row.contains(&at.x))
    }

    /// Adds every pixel whose centre lies in the hull of those that are there.
    fn filled(mut self) -> Self {
        // Each side is a chain from top to bottom. The right side is mirrored, so both are left sides.
        let mut chains = [(); 2].map(|()| Vec::<IVec2>::with_capacity(self.rows.len()));
        for (y, row) in (self.top..).zip(&self.rows).filter(|(_, row)| !row.is_empty()) {
            for (chain, x) in chains.iter_mut().zip([row.start, 1 - row.end]) {
                while chain.last_chunk().is_some_and(|&[a, b]| (b - a).perp_dot(ivec2(x, y) - a) >= 0) {
                    chain.pop();
                }
                chain.push(ivec2(x, y));
            }
        }
        for (side, chain) in chains.iter().enumerate() {
            for (&a, &b) in chain.iter().zip(chain.iter().skip(1)) {
                for y in a.y + 1..b.y {
                    let x = a.x - ((a.x - b.x) * (y - a.y)).div_euclid(b.y - a.y);
                    let row = &mut self.rows[(y - self.top) as usize];
                    if side == 0 { row.start = x } else { row.end = 1 - x }
                }
            }
        }
        self
    }

    /// Drops, all at once, the pixels with fewer than `least` of these neighbours, and says if there were any.
    fn wear(&mut self, steps: impl Iterator<Item = IVec2> + Clone, least: usize) -> bool {
        let kept = |(y, row): (i32, &Range<i32>)| {
            let stays =
                |&x: &i32| steps.clone().filter(|&step| self.contains(ivec2(x, y) + step)).count() >= least;
            row.clone()
                .find(stays)
                .zip(row.clone().rfind(stays))
                .map_or(0..0, |(first, last)| first..last + 1)
        };
        let worn = Self { top: self.top, rows: (self.top..).zip(&self.rows).map(kept).collect() };
        let wears = (MIN_PIXELS..self.area()).contains(&worn.area());
        if wears {
            *self = worn.filled();
        }
        wears
    }
}
