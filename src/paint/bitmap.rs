//! A bit for each pixel of a rectangle. Rules about outlines work on sixty-four pixels at once.

use crate::grid::Rect;
use glam::{IVec2, ivec2};
use std::ops::Range;

/// Sweeps up and down, after which a shape is no longer taken to be plainly in one piece.
const MAX_SWEEPS: usize = 2;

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

    pub fn rect(self) -> Rect {
        Rect::new(ivec2(self.start, self.y), ivec2(self.end, self.y + 1))
    }
}

/// The places of the bits that are set, lowest first.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// All the runs of `open` that hold a bit of `seeds`.
#[inline]
fn spread(seeds: u64, open: u64) -> u64 {
    let (mut reached, mut left) = (seeds & open, open);
    // A carry runs up each run from its lowest seed. Downward, each step goes twice as far as the last.
    reached |= (open.wrapping_add(reached) ^ open) & open;
    for step in [1, 2, 4, 8, 16, 32] {
        reached |= reached >> step & left;
        left &= left >> step;
    }
    reached
}

#[derive(Clone, Debug, Default)]
pub struct Bitmap {
    rect: Rect,
    /// Words to a row. Each row ends in a bit that is never set, and there is an empty row above and below them all.
    stride: usize,
    words: Vec<u64>,
}

impl Bitmap {
    pub fn new(rect: Rect) -> Self {
        let mut bitmap = Self::default();
        bitmap.reset(rect);
        bitmap
    }

    /// Empties it, and lays it over another rectangle.
    pub fn reset(&mut self, rect: Rect) {
        (self.rect, self.stride) = (rect, rect.size().x as usize / 64 + 1);
        self.words.clear();
        self.words.resize(self.stride * (rect.size().y as usize + 2), 0);
    }

    #[inline]
    pub fn from_fn(rect: Rect, is_on: impl Fn(IVec2) -> bool) -> Self {
        let mut bitmap = Self::new(rect);
        for (y, row) in (rect.min.y..rect.max.y).zip(bitmap.words.chunks_mut(bitmap.stride).skip(1)) {
            for (word, first) in row.iter_mut().zip((rect.min.x..).step_by(64)) {
                *word = (first..rect.max.x.min(first + 64))
                    .rev()
                    .fold(0, |bits, x| bits << 1 | u64::from(is_on(ivec2(x, y))));
            }
        }
        bitmap
    }

    /// The parts of some runs that lie in a rectangle.
    pub fn of_runs(runs: impl IntoIterator<Item = Run>, rect: Rect) -> Self {
        let mut bitmap = Self::new(rect);
        runs.into_iter().for_each(|run| bitmap.add_run(run));
        bitmap
    }

    pub fn rect(&self) -> Rect {
        self.rect
    }

    /// A pixel's word, and its bit in that.
    #[inline(always)]
    fn place(&self, at: IVec2) -> (usize, u32) {
        let own = (at - self.rect.min).as_uvec2();
        ((own.y as usize + 1) * self.stride + own.x as usize / 64, own.x % 64)
    }

    #[cfg(test)]
    pub fn get(&self, at: IVec2) -> bool {
        let (word, bit) = if self.rect.contains(at) { self.place(at) } else { return false };
        self.words[word] >> bit & 1 != 0
    }

    /// Does nothing outside its rectangle.
    #[inline]
    pub fn set(&mut self, at: IVec2, on: bool) {
        if self.rect.contains(at) {
            let (word, bit) = self.place(at);
            self.words[word] = self.words[word] & !(1 << bit) | u64::from(on) << bit;
        }
    }

    /// Sets those pixels of a square of 4 × 4 that lie in its rectangle. `bits` has four for each row, and `corner` is a
    /// whole number of squares from the rectangle's own.
    #[inline(always)]
    pub fn add_square(&mut self, corner: IVec2, bits: u32) {
        let ((word, bit), room) = (self.place(corner), (self.rect.max - corner).min(IVec2::splat(4)));
        let bits = u64::from(bits & (0x1111 * ((1 << room.x) - 1)) & ((1 << (4 * room.y)) - 1));
        for row in 0..4 {
            self.words[word + row.min(room.y as usize) * self.stride] |= (bits >> (4 * row) & 15) << bit;
        }
    }

    /// Sets the part of a run that lies in its rectangle.
    #[inline]
    pub fn add_run(&mut self, run: Run) {
        let Rect { min, max } = run.rect().intersect(self.rect);
        if min.x >= max.x || min.y >= max.y {
            return;
        }
        let ((first, start), (last, end)) = (self.place(min), self.place(min.with_x(max.x)));
        let mut bits = u64::MAX << start;
        for word in &mut self.words[first..last] {
            *word |= std::mem::replace(&mut bits, u64::MAX);
        }
        self.words[last] |= bits & !(u64::MAX << end);
    }

    /// The places of its words, from the first that is not empty to the last.
    #[inline(always)]
    fn in_use(&self) -> Range<usize> {
        let first = self.words.iter().position(|&word| word != 0).unwrap_or(self.stride);
        first..self.words.iter().rposition(|&word| word != 0).map_or(first, |last| last + 1)
    }

    /// Visits some words' places in order, each with its first pixel.
    #[inline(always)]
    fn each(&self, words: Range<usize>, mut visit: impl FnMut(usize, IVec2)) {
        let Rect { min, max } = self.rect;
        let mut at =
            min + ivec2(64 * (words.start % self.stride) as i32, (words.start / self.stride) as i32 - 1);
        for n in words {
            visit(n, at);
            at = if at.x + 64 <= max.x { at.with_x(at.x + 64) } else { ivec2(min.x, at.y + 1) };
        }
    }

    /// The words above, left of, right of and below one, each moved onto it.
    #[inline(always)]
    fn sides(words: &[u64], n: usize, stride: usize) -> [u64; 4] {
        let own = words[n];
        [words[n - stride], own << 1 | words[n - 1] >> 63, own >> 1 | words[n + 1] << 63, words[n + stride]]
    }

    /// The pixels that a rule picks, in row order. It is given a word and those above, left, right and below, and must pick
    /// none that is off with fewer than three sides on.
    #[inline]
    pub fn find(&self, rule: impl Fn(u64, [u64; 4]) -> u64) -> Vec<IVec2> {
        let mut found = Vec::with_capacity(self.words.len().min(64));
        self.each(self.in_use(), |n, first| {
            for bit in ones(rule(self.words[n], Self::sides(&self.words, n, self.stride))) {
                found.push(first.with_x(first.x + bit as i32));
            }
        });
        found
    }

    /// Keeps the pixels that lie in the top row of a block three wide and two high.
    pub fn keep_blocks(&mut self) {
        let (stride, words) = (self.stride, &mut self.words);
        let last = words.len() - stride;
        (stride..last).for_each(|n| words[n] &= words[n + stride]);
        let mut before = 0;
        for n in stride..last {
            let pair = u128::from(words[n]) | u128::from(words[n + 1]) << 64;
            let starts = (pair & pair >> 1 & pair >> 2) as u64;
            words[n] = starts | starts << 1 | starts << 2 | before >> 63 | before >> 62;
            before = starts;
        }
    }

    /// Adds the pixel below each one, which must lie in its rectangle.
    pub fn grow_down(&mut self) {
        (self.stride..self.words.len()).rev().for_each(|n| self.words[n] |= self.words[n - self.stride]);
    }

    /// Covers its pixels, in row order, with stretches of `WIDTH` that each start at one and do not overlap. Visits each with
    /// its bits.
    #[inline(always)]
    pub fn stretches<const WIDTH: u32>(&self, mut visit: impl FnMut(IVec2, u64)) {
        // The bits of a word that the last stretch of the one before has taken.
        let (all, mut taken) = ((1_u64 << WIDTH) - 1, 0);
        self.each(self.in_use(), |n, first| {
            let (mut left, mut bit) = (self.words[n] & !taken, 0);
            let next = if first.x + 64 <= self.rect.max.x { self.words[n + 1] } else { 0 };
            while left != 0 {
                bit = left.trailing_zeros();
                visit(first.with_x(first.x + bit as i32), (left >> bit | next << 1 << (63 - bit)) & all);
                left &= !(all << bit);
            }
            taken = all >> 1 >> (63 - bit) & next;
        });
    }

    /// In row order.
    pub fn runs(&self) -> Vec<Run> {
        let (mut runs, mut start) = (Vec::with_capacity(self.words.len()), 0);
        let words = self.in_use();
        self.each(words.start..words.end + 1, |n, first| {
            let own = self.words[n];
            for bit in ones(own ^ (own << 1 | self.words[n - 1] >> 63)) {
                if own >> bit & 1 == 0 {
                    runs.push(Run { y: first.y, start, end: first.x + bit as i32 });
                }
                start = first.x + bit as i32;
            }
        });
        runs
    }

    /// Visits the topmost pixel of each column that has any.
    #[inline]
    pub fn tops(&self, mut visit: impl FnMut(IVec2)) {
        let words = self.in_use();
        for column in 0..self.stride {
            let mut seen = 0;
            for row in words.start / self.stride..words.end.div_ceil(self.stride) {
                let (own, first) =
                    (self.words[row * self.stride + column], ivec2(64 * column as i32, row as i32 - 1));
                ones(own & !seen).for_each(|bit| visit(self.rect.min + first.with_x(first.x + bit as i32)));
                seen |= own;
            }
        }
    }

    /// Whether a short search finds that all its pixels hang together by sides or corners. A winding shape may fail it.
    pub fn is_plainly_whole(&self) -> bool {
        let (stride, words) = (self.stride, &self.words);
        let Range { start: first, end } = self.in_use();
        if first == end {
            return true;
        }
        // One word more at each end stands for those past the corners.
        let mut reached = Vec::from_iter(std::iter::repeat_n(0_u64, words.len() + 2));
        reached[first + 1] = words[first] & words[first].wrapping_neg();
        let visit = |reached: &mut [u64], n: usize| {
            if reached[n + 1] == words[n] {
                return;
            }
            let column = |n: usize| reached[n - stride] | reached[n] | reached[n + stride];
            let own = column(n + 1);
            let beside = if stride > 1 { column(n) >> 63 | column(n + 2) << 63 } else { 0 };
            reached[n + 1] = spread(own | own << 1 | own >> 1 | beside, words[n]);
        };
        for sweep in 0..2 * MAX_SWEEPS {
            match sweep % 2 {
                0 => (first..end).for_each(|n| visit(&mut reached, n)),
                _ => (first..end).rev().for_each(|n| visit(&mut reached, n)),
            }
            if reached[first + 1..=end] == words[first..end] {
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::{DOWN, RIGHT, SIDES};
    use crate::paint::islands::islands;
    use crate::random::Seed;

    /// Blots of all densities, in rectangles of up to three words to a row.
    fn samples() -> impl Iterator<Item = Bitmap> {
        (0..300).map(|n| {
            let seed = Seed(9).at(n);
            let width = [1, 5, 63, 64, 65, 127, 128, 150][n as usize % 8];
            let rect = Rect::new(ivec2(-7, 3), ivec2(width - 7, 4 + seed.at(0).below(9) as i32));
            let share = seed.at(1).between(0.3, 1.0);
            Bitmap::from_fn(rect, |at| seed.at(at.x).at(at.y).unit() < share)
        })
    }

    fn pixels(bitmap: &Bitmap) -> Vec<IVec2> {
        bitmap.rect.grow(2).pixels().filter(|&at| bitmap.get(at)).collect()
    }

    #[test]
    fn runs_and_stretches_hold_each_pixel_once() {
        for bitmap in samples() {
            let runs = bitmap.runs();
            assert_eq!(runs.iter().flat_map(|run| run.pixels()).collect::<Vec<_>>(), pixels(&bitmap));
            assert!(runs.windows(2).all(|pair| (pair[0].y, pair[0].end) < (pair[1].y, pair[1].start)));
            assert_eq!(Bitmap::of_runs(runs, bitmap.rect).words, bitmap.words);
            let (mut found, mut end) = (Vec::new(), (i32::MIN, 0));
            bitmap.stretches::<16>(|first, bits| {
                assert!(
                    bits & 1 == 1
                        && std::mem::replace(&mut end, (first.y, first.x + 16)) <= (first.y, first.x)
                );
                found.extend(ones(bits).map(|bit| first + RIGHT * bit as i32));
            });
            assert_eq!(found, pixels(&bitmap));
        }
    }

    #[test]
    fn rules_on_words_are_those_on_pixels() {
        for mut bitmap in samples() {
            let shut_in = |&at: &IVec2| !bitmap.get(at) && SIDES.iter().all(|&side| bitmap.get(at + side));
            let found = bitmap.find(|own, sides| sides.iter().fold(!own, |all, side| all & side));
            assert_eq!(found, bitmap.rect.pixels().filter(shut_in).collect::<Vec<_>>());

            let Rect { min, max } = bitmap.rect;
            let top = |x: i32| (min.y..max.y).find(|&y| bitmap.get(ivec2(x, y)));
            let mut tops = vec![None; (max.x - min.x) as usize];
            bitmap.tops(|at| tops[(at.x - min.x) as usize] = Some(at.y));
            assert_eq!(tops, (min.x..max.x).map(top).collect::<Vec<_>>());

            let is_block = |at: IVec2| Rect::new(at, at + ivec2(3, 2)).pixels().all(|at| bitmap.get(at));
            let in_block = |&at: &IVec2| Rect::new(at - 2 * RIGHT - DOWN, at + 1).pixels().any(is_block);
            let blocks: Vec<IVec2> = bitmap.rect.pixels().filter(in_block).collect();
            bitmap.keep_blocks();
            bitmap.grow_down();
            assert_eq!(pixels(&bitmap), blocks);
        }
    }

    #[test]
    fn what_is_plainly_whole_is_one_island() {
        let whole: Vec<Bitmap> = samples().filter(Bitmap::is_plainly_whole).collect();
        assert!(whole.len() > 50 && whole.len() < 250, "{}", whole.len());
        assert!(whole.iter().all(|bitmap| islands(&bitmap.runs()).iter().all(|&first| first == 0)));
    }
}
