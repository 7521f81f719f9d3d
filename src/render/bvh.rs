//! A bounding volume hierarchy over boxes as the sun sees them, which finds what may shade what.

use glam::{DVec2, DVec3};
use std::ops::RangeInclusive;

/// Boxes to a leaf.
const LEAF: usize = 4;
/// Halves of this many or more are sorted on two cores.
const SHARED: usize = 256;

/// The least and greatest corners, with z toward the sun.
pub type Bounds = [DVec3; 2];

/// Each node halves its parent's items, so the tree needs no links.
pub struct Bvh {
    items: Vec<(Bounds, u32)>,
    /// A node's box lies at the place of the first item of its second half, which no other node has.
    nodes: Vec<Bounds>,
    occupied: Occupied,
}

/// A bit for each of 64 × 64 cells that some box touches. Most of a crowd stands clear of them all, and needs no search.
struct Occupied {
    corner: DVec2,
    cells_to_a_pixel: DVec2,
    rows: [u64; 64],
}

impl Occupied {
    fn new(items: &[(Bounds, u32)]) -> Self {
        let [min, max] = around(items).map(DVec3::truncate);
        let mut own =
            Self { corner: min, cells_to_a_pixel: 64.0 / (max - min).max(DVec2::ONE), rows: [0; 64] };
        for (bounds, _) in items {
            let (rows, columns) = own.cells(bounds);
            own.rows[rows].iter_mut().for_each(|row| *row |= columns);
        }
        own
    }

    /// The rows that a box touches, and a bit for each column. What lies outside counts as in the nearest.
    #[inline]
    fn cells(&self, bounds: &Bounds) -> (RangeInclusive<usize>, u64) {
        let cell = |n: usize| {
            ((bounds[n].truncate() - self.corner) * self.cells_to_a_pixel)
                .as_uvec2()
                .min(glam::UVec2::splat(63))
        };
        let (first, last) = (cell(0), cell(1));
        (first.y as usize..=last.y as usize, u64::MAX << first.x & u64::MAX >> (63 - last.x))
    }

    #[inline]
    fn touches(&self, bounds: &Bounds) -> bool {
        let (rows, columns) = self.cells(bounds);
        self.rows[rows].iter().any(|row| row & columns != 0)
    }
}

fn around(items: &[(Bounds, u32)]) -> Bounds {
    items.iter().fold([DVec3::MAX, DVec3::MIN], |[min, max], (own, _)| [min.min(own[0]), max.max(own[1])])
}

fn build(items: &mut [(Bounds, u32)], nodes: &mut [Bounds]) {
    if items.len() <= LEAF {
        return;
    }
    let [min, max] = around(items);
    let (half, axis) = (items.len() / 2, usize::from(max.y - min.y > max.x - min.x));
    let middle = |item: &(Bounds, u32)| item.0[0][axis] + item.0[1][axis];
    items.select_nth_unstable_by(half, |a, b| middle(a).total_cmp(&middle(b)));
    nodes[half] = [min, max];
    let ((first, second), (before, after)) = (items.split_at_mut(half), nodes.split_at_mut(half));
    if half < SHARED {
        build(first, before);
        build(second, after);
    } else {
        rayon::join(|| build(first, before), || build(second, after));
    }
}

/// Whether some of `caster` may lie between some of `receiver` and the sun.
#[inline]
fn may_shade([min, max]: &Bounds, receiver: &Bounds) -> bool {
    (min.x <= receiver[1].x) & (min.y <= receiver[1].y) & max.cmpge(receiver[0]).all()
}

impl Bvh {
    pub fn new(mut items: Vec<(Bounds, u32)>) -> Self {
        let mut nodes = vec![Bounds::default(); items.len()];
        build(&mut items, &mut nodes);
        Self { occupied: Occupied::new(&items), items, nodes }
    }

    /// Visits each item that may shade a box, for as long as `visit` says to go on. Returns whether it got to the end.
    pub fn casters(&self, receiver: &Bounds, visit: &mut impl FnMut(u32) -> bool) -> bool {
        !self.occupied.touches(receiver) || self.search(0, self.items.len(), receiver, visit)
    }

    fn search(
        &self,
        first: usize,
        count: usize,
        receiver: &Bounds,
        visit: &mut impl FnMut(u32) -> bool,
    ) -> bool {
        if count <= LEAF {
            return self.items[first..][..count]
                .iter()
                .all(|(own, item)| !may_shade(own, receiver) || visit(*item));
        }
        let half = count / 2;
        !may_shade(&self.nodes[first + half], receiver)
            || self.search(first, half, receiver, visit)
                && self.search(first + half, count - half, receiver, visit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;

    #[test]
    fn a_search_finds_what_a_look_at_every_box_does() {
        let random = |seed: Seed, spread: f64| {
            let at = |n: i32| DVec3::from([0, 1, 2].map(|axis| seed.at(n).at(axis).unit()));
            let min = (at(0) - 0.5) * spread + 1e8;
            [min, min + at(1).powf(4.0) * 90.0]
        };
        let items: Vec<(Bounds, u32)> = (0..600).map(|n| (random(Seed(1).at(n), 1500.0), n)).collect();
        let (tree, mut met) = (Bvh::new(items.clone()), 0);
        for receiver in (0..2000).map(|n| random(Seed(2).at(n), 1800.0)) {
            let mut found = Vec::new();
            assert!(tree.casters(&receiver, &mut |item| {
                found.push(item);
                true
            }));
            found.sort_unstable();
            assert!(
                found.iter().eq(items.iter().filter(|own| may_shade(&own.0, &receiver)).map(|own| &own.1))
            );
            met += found.len();
        }
        assert!(met > 100);
    }
}
