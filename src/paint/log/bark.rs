//! The marks that arrive on a trunk with size. Each keeps its place in the run, so it steps with the outline,
//! and stays off a run's first and last pixel.

use super::runs::{Run, Runs};
use crate::random::Seed;

const SPLITS_FROM: f64 = 4.0;
const GRAIN_FROM: f64 = 7.0;
const KNOTS_FROM: f64 = 9.0;
/// Splits are full dark only from this size.
const DEEP_SPLITS_FROM: f64 = 9.0;
/// The least that a ring must bow, in diameters.
const MIN_BOW: f64 = 0.2;
/// A knot is too small to step with the outline, so it is stamped upright, with its heart at (1, 1).
pub const KNOT: [&[u8; 4]; 3] = [b".44.", b"4124", b".77."];

pub struct Bark {
    seed: Seed,
    size: f64,
    slope: f64,
    steep: bool,
    /// Whether it runs up the screen with its rings bowed enough to show. Straight ones would be a cane's joints.
    ringed: bool,
    /// How far the rings round the trunk bow on screen, in pixels along the runs.
    bow: f64,
}

impl Bark {
    pub fn new(seed: Seed, size: f64, runs: &Runs, bow: f64) -> Self {
        Self {
            seed,
            size,
            slope: runs.slope,
            steep: runs.steep,
            ringed: runs.is_upright() && bow.abs() >= MIN_BOW * size,
            bow,
        }
    }

    /// The step of a trunk's pixel once it is marked.
    pub fn mark(&self, step: u8, inset: i32, length: i32, place: i32) -> u8 {
        if inset == 0 || inset == length - 1 {
            return step;
        }
        self.ring(step, inset, length, place)
            .or_else(|| self.split(step, inset, length, place))
            .or_else(|| self.grain(step, inset, length, place))
            .unwrap_or(step)
    }

    /// Cuts the log into stretches of `period` diameters. Returns one's seed and length, and how far into it
    /// a place lies. Up the screen a log is foreshortened, and so are its marks.
    fn stretch(&self, name: &str, period: f64, place: i32) -> (Seed, i32, i32) {
        let (seed, period) =
            (self.seed.of(name), (period * self.size * if self.steep { 0.6 } else { 1.0 }).max(4.0) as i32);
        let place = place + seed.below(period as usize) as i32;
        (seed.at(place.div_euclid(period)), period, place.rem_euclid(period))
    }

    /// The inset of the knot whose heart is in this run, if there is one.
    pub fn knot(&self, run: &Run) -> Option<i32> {
        let (seed, period, into) = self.stretch("knots", 4.0, run.place);
        let shows = self.size >= KNOTS_FROM
            && !self.ringed
            && run.len() >= 7
            && into == seed.at(1).below(period as usize - 3) as i32;
        shows.then(|| 2 + seed.at(0).below((run.len() / 3) as usize) as i32)
    }

    /// Cracks that curve round the trunk. Their bow shows that a log up the screen is lying, not standing.
    fn ring(&self, step: u8, inset: i32, length: i32, place: i32) -> Option<u8> {
        if !self.ringed || length < 6 {
            return None;
        }
        let bowed = |inset: i32| {
            let aside = f64::from(2 * inset + 1) / f64::from(length) - 1.0;
            (self.bow * (1.0 - aside * aside)).round() as i32
        };
        let (seed, period, into) = self.stretch("rings", 1.7, place + bowed(inset));
        // Each stops short on one side.
        let reaches = if seed.at(0).unit() < 0.5 { 4 * inset < 3 * length } else { 5 * inset >= length };
        (reaches && into == seed.at(1).below(period as usize / 3) as i32)
            .then_some([0, 1, 1, 2, 2, 4, 4, 5][usize::from(step)])
    }

    fn split(&self, step: u8, inset: i32, length: i32, place: i32) -> Option<u8> {
        if self.size < SPLITS_FROM || self.ringed || length < 5 || inset != (length + 1) / 3 {
            return None;
        }
        let (seed, period, into) = self.stretch("splits", 3.0, place);
        let long = (f64::from(period) / 3.0 * seed.at(0).between(1.0, 2.0)) as i32;
        let into = into - seed.at(1).below((period - long) as usize) as i32;
        let tip = into < 2 || into >= long - 2;
        (0..long).contains(&into).then_some(if step >= 5 && (tip || self.size < DEEP_SPLITS_FROM) {
            4
        } else {
            2
        })
    }

    /// Dashes on every other row. On a slant, close short dashes twist into rope, so there they are long and
    /// few, and keep to the lit classes.
    fn grain(&self, step: u8, inset: i32, length: i32, place: i32) -> Option<u8> {
        let slanted = self.slope > 0.2 || self.ringed;
        if self.size < GRAIN_FROM * if self.ringed { 2.0 } else { 1.0 }
            || inset % if slanted { 4 } else { 2 } != 1
            || length < 6
        {
            return None;
        }
        let (seed, period, into) =
            self.stretch("grain", if slanted { 3.2 } else { 1.7 }, place + 1009 * inset);
        let longest = f64::from(period) * 0.58;
        let long = seed.at(0).between(if slanted { 0.6 * longest } else { 3.0 }, longest) as i32;
        let shows = (0..long)
            .contains(&(into - seed.at(1).below((period - long - 1).max(1) as usize) as i32))
            && seed.at(2).unit() < if slanted { 0.55 } else { 0.75 };
        shows.then_some(match step {
            6 => 5,
            5 => 6,
            4 if slanted => 4,
            4 => 5,
            _ if slanted => step,
            _ => step - 1,
        })
    }
}
