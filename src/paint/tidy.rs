//! A pixel artist's clean-up, and the one way in which anything is dithered.

use crate::grid::{Grid, SIDES, around};
use glam::IVec2;

/// The share of the interval between two steps that is dithered. Any more turns flat facets into pegboard.
const SEAM: f32 = 0.45;

/// The step for a continuous tone: flat near each step, and a 2 × 2 ordered pattern between.
pub fn band(tone: f32, pixel: IVec2) -> u8 {
    const ORDER: [[f32; 2]; 2] = [[0.125, 0.625], [0.875, 0.375]];
    let into_seam = (tone - tone.floor() - 0.5) / SEAM + 0.5;
    tone.floor() as u8 + u8::from(into_seam > ORDER[(pixel.y & 1) as usize][(pixel.x & 1) as usize])
}

/// Gives each pixel with no side neighbour of its own colour the commonest colour around it, among those
/// of its side neighbours. `colour` is `None` for an empty pixel, and `adopt` is given the lone pixel and
/// the neighbour whose colour it is to take.
#[inline]
pub fn join_lone_pixels<T: Copy + Default, C: PartialEq>(
    grid: &mut Grid<T>,
    colour: impl Fn(T) -> Option<C>,
    adopt: impl Fn(&mut T, T),
) {
    for (n, pixel) in grid.rect.pixels().enumerate() {
        let own = colour(grid.cells[n]);
        let runs_on = || pixel.x > grid.rect.min.x && colour(grid.cells[n - 1]) == own;
        if own.is_none() || runs_on() || SIDES.iter().any(|&side| colour(grid.get(pixel + side)) == own) {
            continue;
        }
        let count =
            |other: &T| around().filter(|&step| colour(grid.get(pixel + step)) == colour(*other)).count();
        let neighbours =
            SIDES.iter().map(|&side| grid.get(pixel + side)).filter(|&other| colour(other).is_some());
        if let Some(commonest) = neighbours.max_by_key(count) {
            adopt(&mut grid[pixel], commonest);
        }
    }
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
