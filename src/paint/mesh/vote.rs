//! Gives each pixel a part and then a material, by a vote of its samples.

use super::FLAT;
use super::canvas::Canvas;
use crate::raster::{Fragment, SAMPLE_BITS};
use crate::species::Part;

/// A sample of the pixel itself has this many votes, and one of a neighbour has 1.
const OWN: u32 = 12;
/// A line of one material over another is kept from this size, if it is at least this many sixteenths of a pixel wide
/// and this much lighter or darker (L*).
const FEATURES_FROM: f64 = 14.0;
const FEATURE_WIDTH: u32 = 6;
const FEATURE_CONTRAST: f32 = 7.0;

/// The samples on a pixel's first and last row, and on its first and last column.
const RIMS: [[u16; 2]; 2] = {
    let [odd_column, right, odd_row, down] =
        [SAMPLE_BITS[0] as u16, SAMPLE_BITS[1] as u16, SAMPLE_BITS[2] as u16, SAMPLE_BITS[3] as u16];
    [[!down & !odd_row, down & odd_row], [!right & !odd_column, right & odd_column]]
};

#[inline]
fn samples(fragments: &[Fragment], counts: impl Fn(&Fragment) -> bool) -> u16 {
    fragments.iter().fold(0, |all, own| all | if counts(own) { own.samples } else { 0 })
}

impl Canvas<'_> {
    pub fn vote(&mut self) {
        for index in 0..self.pixels.len() {
            let n = self.pixels[index];
            let winner = match self.fragments(n) {
                [only] => *only,
                all => self.winner(n, all),
            };
            self.show(n, &winner);
        }
    }

    fn winner(&self, n: usize, all: &[Fragment]) -> Fragment {
        let part_votes = |own: &&Fragment| {
            let weight = match self.kind(own.part) {
                Part::Prop => 18,
                Part::Antler => 15,
                Part::Head => 12,
                _ => 10,
            };
            weight * samples(all, |other| other.part == own.part).count_ones()
        };
        let part = all.iter().rev().max_by_key(part_votes).map_or(0, |own| own.part);
        let of_part = || all.iter().rev().filter(|own| own.part == part);
        let is_plain =
            of_part().all(|own| Some(own.material) == of_part().next().map(|first| first.material));
        let votes = |own: &&Fragment| {
            let count = |n: usize| {
                samples(self.fragments(n), |other| (other.part, other.material) == (part, own.material))
                    .count_ones()
            };
            let near =
                if is_plain { 0 } else { OWN * count(n) + self.sides(n).into_iter().map(count).sum::<u32>() };
            (near, own.samples.count_ones())
        };
        *of_part().max_by_key(votes).unwrap_or(&all[0])
    }

    /// The fragment of a beam, a spoke or a strap that runs through a pixel, has lost the vote there and on both sides,
    /// and lies more in this pixel than in those. One such pixel to a row is a straight and even line.
    fn feature(&self, n: usize) -> Option<Fragment> {
        let (cells, all) = (&self.grid.cells, self.fragments(n));
        let runs_through = |line: &&Fragment| {
            let of_line = |n: usize| samples(self.fragments(n), |other| other.material == line.material);
            let (own, stands_out) =
                (of_line(n), (self.value(line.material, FLAT) - self.value(cells[n].material, FLAT)).abs());
            let between = |(step, rims): (usize, [u16; 2])| {
                let [before, after] = [n - step, n + step].map(|other| of_line(other).count_ones());
                let is_other = |other: usize| cells[other].on && cells[other].material != line.material;
                let count = own.count_ones();
                rims.iter().all(|rim| own & rim != 0)
                    && count >= before
                    && count > after
                    && count + before.max(after) >= FEATURE_WIDTH
                    && is_other(n - step)
                    && is_other(n + step)
            };
            stands_out >= FEATURE_CONTRAST && [1, self.row].into_iter().zip(RIMS).any(between)
        };
        all.iter()
            .filter(|own| own.material != cells[n].material && own.samples.count_ones() >= 3)
            .find(runs_through)
            .copied()
    }

    pub fn thin_features(&mut self) {
        if self.is_creature || self.figure.size < FEATURES_FROM {
            return;
        }
        let found: Vec<(usize, Fragment)> =
            self.pixels.iter().filter_map(|&n| Some((n, self.feature(n)?))).collect();
        for (n, line) in &found {
            let goes_on = |other: usize| {
                let own = &self.grid.cells[other];
                own.on && own.material == line.material
                    || found
                        .binary_search_by_key(&other, |own| own.0)
                        .is_ok_and(|at| found[at].1.material == line.material)
            };
            if self.ring(*n).into_iter().filter(|&other| goes_on(other)).count() >= 2 {
                self.show(*n, line);
            }
        }
    }
}
