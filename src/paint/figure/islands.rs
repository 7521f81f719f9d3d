//! Finds which pixels hang together, a run at a time, and joins those that do not.

use crate::paint::line::line;
use glam::{IVec2, ivec2};

/// A wider gap is meant, as between a hand and what it has thrown.
const WIDEST_GAP: i32 = 4;

/// The pixels of row `y` from `start` up to `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub y: i32,
    pub start: i32,
    pub end: i32,
}

impl Run {
    pub fn pixels(self) -> impl Iterator<Item = IVec2> + Clone {
        (self.start..self.end).map(move |x| ivec2(x, self.y))
    }
}

/// Adds the runs of 1s in a row of 0s and 1s whose first pixel is `first`.
#[inline]
pub fn add_runs(runs: &mut Vec<Run>, first: IVec2, row: &[u8]) {
    let (mut start, mut last) = (0, 0);
    for (x, bits) in (first.x..).step_by(64).zip(row.chunks(64).map(bits_of).chain([0])) {
        // A bit for each pixel that differs from the one before.
        let mut changes = bits ^ (bits << 1 | last);
        last = bits >> 63;
        while changes != 0 {
            let (bit, end) = (changes & changes.wrapping_neg(), x + changes.trailing_zeros() as i32);
            changes ^= bit;
            if bits & bit == 0 {
                runs.push(Run { y: first.y, start, end });
            }
            start = end;
        }
    }
}

/// A bit for each of up to 64 bytes that are 0 or 1.
#[inline]
fn bits_of(bytes: &[u8]) -> u64 {
    let (eights, rest) = bytes.as_chunks::<8>();
    let last = rest.iter().rev().fold(0, |bits, &byte| bits << 1 | u64::from(byte));
    // The product has each byte's lowest bit in its top byte.
    eights.iter().rev().fold(last, |bits, &eight| {
        bits << 8 | u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56
    })
}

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

    #[test]
    fn a_near_island_is_bridged_and_a_far_one_left() {
        let mut runs = Vec::new();
        for (y, row) in (0..).zip(["#.#.#..#......#", "#.#..#.........", "#####.........."]) {
            add_runs(&mut runs, ivec2(0, y), &row.bytes().map(|c| u8::from(c == b'#')).collect::<Vec<_>>());
        }
        assert_eq!(islands(&runs), [0, 0, 0, 3, 4, 0, 0, 0, 0]);
        assert_eq!(bridges(&runs), [(ivec2(6, 1), ivec2(7, 0))]);
    }
}
