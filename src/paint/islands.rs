//! Finds which pixels hang together, a run at a time, and joins those that do not.

use super::bitmap::{Bitmap, Run};
use super::line::line;
use glam::IVec2;

/// A wider gap is meant, as between a hand and what it has thrown.
const WIDEST_GAP: i32 = 4;

/// For each run, the first of those that it joins by sides or corners. Runs come in order of row.
pub fn islands(runs: &[Run]) -> Vec<usize> {
    let mut first: Vec<usize> = (0..runs.len()).collect();
    let root = |first: &[usize], mut n: usize| {
        while first[n] != n {
            n = first[n];
        }
        n
    };
    let mut near = 0;
    for (n, run) in runs.iter().enumerate() {
        while runs[near].y < run.y - 1 {
            near += 1;
        }
        let mut own = n;
        for (earlier, other) in (near..).zip(&runs[near..n]) {
            if (other.start <= run.end) & (run.start <= other.end) {
                let theirs = root(&first, earlier);
                first[own.max(theirs)] = own.min(theirs);
                own = own.min(theirs);
            }
        }
        first[n] = own;
    }
    (0..runs.len()).for_each(|n| first[n] = first[first[n]]);
    first
}

/// The bridges of a silhouette. Most are whole, which is quicker to find than their runs.
pub fn gaps(solid: &Bitmap) -> Vec<(IVec2, IVec2)> {
    if solid.is_plainly_whole() { Vec::new() } else { bridges(&solid.runs()) }
}

/// The empty pixels that would join the islands of some runs to the largest, each with the island's pixel that
/// it starts from.
pub fn bridges(runs: &[Run]) -> Vec<(IVec2, IVec2)> {
    let (first, mut bridges) = (islands(runs), Vec::new());
    if first.iter().all(|&first| first == 0) {
        return bridges;
    }
    let pixels = |island: usize| {
        runs.iter().zip(&first).filter(move |(_, first)| **first == island).flat_map(|(run, _)| run.pixels())
    };
    let mut apart: Vec<Vec<IVec2>> =
        (0..runs.len()).filter(|&n| first[n] == n).map(|n| pixels(n).collect()).collect();
    apart.sort_by_key(Vec::len);
    let mut joined = apart.pop().unwrap_or_default();
    loop {
        let starts =
            apart.iter().enumerate().flat_map(|(n, island)| island.iter().map(move |&from| (n, from)));
        let ways = starts.flat_map(|(n, from)| joined.iter().map(move |&to| (n, from, to)));
        let short = ways.filter(|(_, from, to)| (from - to).abs().max_element() <= WIDEST_GAP);
        let Some((n, from, to)) = short.min_by_key(|(_, from, to)| from.distance_squared(*to)) else {
            return bridges;
        };
        bridges.extend(line(from, to).map(|(at, _)| (at, from)).filter(|&(at, _)| at != from && at != to));
        joined.append(&mut apart.swap_remove(n));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Rect;
    use crate::paint::bitmap::Bitmap;
    use glam::ivec2;

    #[test]
    fn a_near_island_is_bridged_and_a_far_one_left() {
        let rows = ["#.#.#..#......#", "#.#..#.........", "#####.........."];
        let rect = Rect::new(IVec2::ZERO, ivec2(15, 3));
        let runs = Bitmap::from_fn(rect, |at| rows[at.y as usize].as_bytes()[at.x as usize] == b'#').runs();
        assert_eq!(islands(&runs), [0, 0, 0, 3, 4, 0, 0, 0, 0]);
        assert_eq!(bridges(&runs), [(ivec2(6, 1), ivec2(7, 0))]);
    }
}
