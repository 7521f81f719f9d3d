//! A stone's outline: the convex hull of its pixel centres, which gives runs that rise and fall evenly.

use crate::grid::{Grid, SIDES, around};
use glam::{IVec2, ivec2};

/// Wear never leaves a stone with fewer pixels than this.
const LEAST_PIXELS: usize = 8;

/// Sets every pixel whose centre lies in the hull of those that are set.
fn fill(mask: &mut Grid<bool>) {
    let (rect, width) = (mask.rect, mask.rect.size().x.max(1) as usize);
    // Each side's hull as a chain from top to bottom. The right side is mirrored, so both are left sides.
    let mut chains = [Vec::<IVec2>::new(), Vec::new()];
    for (y, row) in (rect.min.y..).zip(mask.cells.chunks(width)) {
        let (Some(first), Some(last)) = (row.iter().position(|&set| set), row.iter().rposition(|&set| set))
        else {
            continue;
        };
        for (chain, x) in chains.iter_mut().zip([rect.min.x + first as i32, -rect.min.x - last as i32]) {
            while chain.last_chunk().is_some_and(|&[a, b]| (b - a).perp_dot(ivec2(x, y) - a) >= 0) {
                chain.pop();
            }
            chain.push(ivec2(x, y));
        }
    }
    let (Some(top), Some(bottom)) = (chains[0].first(), chains[0].last()) else { return };
    for y in top.y..=bottom.y {
        let [left, right] =
            chains.each_ref().map(|chain| match chain.windows(2).find(|edge| edge[1].y >= y) {
                Some(&[a, b]) => a.x - ((a.x - b.x) * (y - a.y)).div_euclid(b.y - a.y),
                _ => chain[0].x,
            });
        (left..=-right).for_each(|x| mask[ivec2(x, y)] = true);
    }
}

/// Clears, all at once, the pixels with fewer than `least` of these neighbours.
fn wear(mask: &mut Grid<bool>, steps: impl Iterator<Item = IVec2> + Clone, least: usize) {
    let exposed =
        |pixel: &IVec2| steps.clone().filter(|&step| mask.get(pixel + step)).take(least).count() < least;
    let worn: Vec<IVec2> = mask.rect.pixels().filter(|&pixel| mask[pixel]).filter(exposed).collect();
    if mask.cells.iter().filter(|&&set| set).count() >= LEAST_PIXELS + worn.len() {
        worn.into_iter().for_each(|pixel| mask[pixel] = false);
    }
}

/// The hull, with its corners worn and no nub left on it.
pub fn outline(mask: &mut Grid<bool>) {
    fill(mask);
    wear(mask, around(), 4);
    wear(mask, SIDES.into_iter(), 2);
    fill(mask);
}
