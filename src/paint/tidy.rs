//! A pixel artist's clean-up, and the one way in which anything is dithered.

use super::bitmap::ones;
use crate::grid::{CORNERS, Grid, SIDES};
use fearless_simd::{Level, dispatch, prelude::*, u16x16};
use glam::IVec2;

/// The share of the interval between two steps that is dithered. Any more turns flat facets into pegboard.
const SEAM: f32 = 0.45;

/// The step for a continuous tone: flat near each step, and a 2 × 2 ordered pattern between.
pub fn band(tone: f32, pixel: IVec2) -> u8 {
    const ORDER: [[f32; 2]; 2] = [[0.125, 0.625], [0.875, 0.375]];
    // No tone is negative, and `floor` is a call into the C library on most targets.
    let step = tone as u8;
    let into_seam = (tone - f32::from(step) - 0.5) / SEAM + 0.5;
    step + u8::from(into_seam > ORDER[(pixel.y & 1) as usize][(pixel.x & 1) as usize])
}

/// A pixel with no side neighbour of its own colour, and what lies round it.
pub struct Lone<'a, T, F> {
    pub at: IVec2,
    pub own: T,
    pub sides: [T; 4],
    pub corners: [T; 4],
    colour: &'a F,
}

impl<T: Copy, C: PartialEq, F: Fn(&T) -> Option<C>> Lone<'_, T, F> {
    /// How many of some pixels have the colour of one.
    pub fn count(&self, near: &[T], like: &T) -> usize {
        near.iter().filter(|other| (self.colour)(other) == (self.colour)(like)).count()
    }

    /// Of some pixels, the last whose colour is the commonest round this one. Empty ones are passed over.
    pub fn commonest(&self, among: impl IntoIterator<Item = T>) -> Option<T> {
        let count = |other: &T| self.count(&self.sides, other) + self.count(&self.corners, other);
        among.into_iter().filter(|other| (self.colour)(other).is_some()).max_by_key(count)
    }
}

/// The clean-up of every painter. Looks at `pixels` in turn, and replaces each lone one with what `rule` makes of
/// it, if anything. `colour` is `None` for an empty pixel.
#[inline]
pub fn replace_lone_pixels<T: Copy + Default, C: PartialEq, F: Fn(&T) -> Option<C>>(
    grid: &mut Grid<T>,
    pixels: impl Iterator<Item = (IVec2, usize)>,
    colour: F,
    mut rule: impl FnMut(&Lone<T, F>) -> Option<T>,
) {
    for (at, n) in pixels {
        let own = colour(&grid.cells[n]);
        let is_like = |side: &IVec2| grid.rect.contains(at + side) && colour(&grid[at + side]) == own;
        if own.is_none()
            || at.x > grid.rect.min.x && colour(&grid.cells[n - 1]) == own
            || SIDES.iter().any(is_like)
        {
            continue;
        }
        let [sides, corners] = [SIDES, CORNERS].map(|steps| steps.map(|step| grid.get(at + step)));
        if let Some(new) = rule(&Lone { at, own: grid.cells[n], sides, corners, colour: &colour }) {
            grid.cells[n] = new;
        }
    }
}

/// The pixels of a grid that share no side with one of their colour, in row order. A clean-up changes no other.
#[inline]
fn lone_pixels<T: Copy>(grid: &Grid<T>, colour: impl Fn(T) -> Option<u8>) -> Vec<(IVec2, usize)> {
    // With an empty column between the rows, and an empty row above and below.
    let (width, mut lone) = (grid.rect.size().x.max(1) as usize, Vec::new());
    let (row, mut keys) = (width + 1, vec![0_u16; (width + 1) * (grid.rect.size().y as usize + 2) + 17]);
    for (keys, cells) in keys[row..].chunks_mut(row).zip(grid.cells.chunks(width)) {
        keys.iter_mut()
            .zip(cells)
            .for_each(|(key, &own)| *key = colour(own).map_or(0, |own| u16::from(own) + 1));
    }
    dispatch!(Level::new(), simd => for first in (row..keys.len() - row - 17).step_by(16) {
        let own = u16x16::from_slice(simd, &keys[first..first + 16]);
        let mut differs = own.simd_ne(0);
        for side in [first - row, first - 1, first + 1, first + row] {
            differs &= own.simd_ne(u16x16::from_slice(simd, &keys[side..side + 16]));
        }
        for lane in ones(differs.to_bitmask()) {
            let (x, y) = ((first + lane) % row, (first + lane) / row - 1);
            lone.push((grid.rect.min + IVec2::new(x as i32, y as i32), y * width + x));
        }
    });
    lone
}

/// The usual rule, over a whole grid: `adopt` is given each lone pixel and the commonest of its side neighbours.
#[inline]
pub fn join_lone_pixels<T: Copy + Default>(
    grid: &mut Grid<T>,
    colour: impl Fn(T) -> Option<u8>,
    adopt: impl Fn(&mut T, T),
) {
    replace_lone_pixels(
        grid,
        lone_pixels(grid, &colour).into_iter(),
        |pixel| colour(*pixel),
        |lone| {
            let mut own = lone.own;
            adopt(&mut own, lone.commonest(lone.sides)?);
            Some(own)
        },
    );
}

/// Clears in `open`, and returns, all that joins `seeds` by these steps.
pub fn flood(
    open: &mut Grid<bool>,
    seeds: impl IntoIterator<Item = IVec2>,
    steps: impl Iterator<Item = IVec2> + Clone,
) -> Vec<IVec2> {
    let mut reached = Vec::new();
    let mut visit = |pixel: IVec2, reached: &mut Vec<IVec2>| {
        if open.get(pixel) {
            open[pixel] = false;
            reached.push(pixel);
        }
    };
    seeds.into_iter().for_each(|seed| visit(seed, &mut reached));
    let mut next = 0;
    while let Some(&pixel) = reached.get(next) {
        steps.clone().for_each(|step| visit(pixel + step, &mut reached));
        next += 1;
    }
    reached
}

/// The empty pixels that cannot be reached from the edge of the grid.
pub fn holes(mut empty: Grid<bool>) -> Vec<IVec2> {
    let (rect, width) = (empty.rect, empty.rect.size().x.max(1) as usize);
    // Most are reached along their own row, and only those that are left need a flood.
    let (mut outside, mut left) = (Grid::new(rect), Vec::new());
    for ((y, row), outside) in
        (rect.min.y..).zip(empty.cells.chunks_mut(width)).zip(outside.cells.chunks_mut(width))
    {
        let first = row.iter().position(|&empty| !empty).unwrap_or(width);
        let end = row[first..].iter().rposition(|&empty| !empty).map_or(width, |last| first + last + 1);
        for span in [0..first, end..width] {
            row[span.clone()].fill(false);
            outside[span].fill(true);
        }
        left.extend((first..end).filter(|&x| row[x]).map(|x| IVec2::new(rect.min.x + x as i32, y)));
    }
    let is_open = |&at: &IVec2| SIDES.iter().any(|&side| !rect.contains(at + side) || outside[at + side]);
    flood(&mut empty, left.iter().copied().filter(is_open), SIDES.into_iter());
    left.retain(|&at| empty[at]);
    left
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Rect;

    #[test]
    fn a_hole_is_shut_in_on_all_sides_and_a_bay_is_not() {
        let rows = [".#.#....", "##.###..", "#...#.#.", "######..", "#..#.#..", "####.#.."];
        let rect = Rect::new(IVec2::ZERO, IVec2::new(8, 6));
        let empty = Grid::from_fn(rect, |at| rows[at.y as usize].as_bytes()[at.x as usize] == b'.');
        assert_eq!(holes(empty), [(5, 2), (1, 4), (2, 4)].map(IVec2::from));
    }

    #[test]
    fn only_the_middle_of_an_interval_is_dithered() {
        let raised = |tone: f32| {
            Rect::new(IVec2::ZERO, IVec2::splat(2)).pixels().filter(|&pixel| band(tone, pixel) == 6).count()
        };
        assert_eq!([5.0, 5.27, 5.36, 5.5, 5.64, 5.73, 6.0].map(raised), [0, 0, 1, 2, 3, 4, 4]);
    }
}
