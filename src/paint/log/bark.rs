//! The marks that arrive on a trunk with size. Each keeps its place in the run, so it steps with the outline,
//! and stays off a run's first and last pixel.

use super::runs::Runs;
use crate::random::Seed;

const SPLITS_FROM: f64 = 4.0;
const GRAIN_FROM: f64 = 7.0;
const KNOTS_FROM: f64 = 9.0;
/// Splits are full dark only from this size.
const DEEP_SPLITS_FROM: f64 = 9.0;
const KNOT: [&[u8; 4]; 3] = [b".44.", b"4124", b".77."];

pub struct Bark {
    seed: Seed,
    size: f64,
    slope: f64,
    steep: bool,
    upright: bool,
    /// How far the rings round the trunk bow on screen, in pixels along the runs.
    bow: f64,
}

impl Bark {
    pub fn new(seed: Seed, size: f64, runs: &Runs, bow: f64) -> Self {
        Self { seed, size, slope: runs.slope, steep: runs.steep, upright: runs.is_upright(), bow }
    }

    /// The step of a trunk's pixel once it is marked.
    pub fn mark(&self, step: u8, inset: i32, length: i32, place: i32) -> u8 {
        if inset == 0 || inset == length - 1 {
            return step;
        }
        let knot = self.knot(inset, length, place);
        knot.or_else(|| self.ring(step, inset, length, place))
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

    fn knot(&self, inset: i32, length: i32, place: i32) -> Option<u8> {
        let (seed, period, into) = self.stretch("knots", 4.0, place);
        let (row, column) = (
            inset - 1 - seed.at(0).below((length / 4) as usize) as i32,
            into - seed.at(1).below(period as usize - 3) as i32,
        );
        let digit = *KNOT.get(usize::try_from(row).ok()?)?.get(usize::try_from(column).ok()?)?;
        (self.size >= KNOTS_FROM && length >= 7 && digit != b'.').then(|| digit - b'0')
    }

    /// Cracks that curve round the trunk. Their bow shows that a log up the screen is lying, not standing.
    fn ring(&self, step: u8, inset: i32, length: i32, place: i32) -> Option<u8> {
        if !self.upright || self.bow.abs() < 1.5 || length < 6 {
            return None;
        }
        let bowed = |inset: i32| {
            let aside = f64::from(2 * inset + 1) / f64::from(length) - 1.0;
            (self.bow * (1.0 - aside * aside)).round() as i32
        };
        let (seed, period, into) = self.stretch("rings", 1.7, place + bowed(inset));
        // Each stops short on one side, or they would be the joints of a cane.
        let reaches = if seed.at(0).unit() < 0.5 { 4 * inset < 3 * length } else { 5 * inset >= length };
        (reaches && into == seed.at(1).below(period as usize / 3) as i32)
            .then_some([0, 1, 1, 2, 2, 4, 4, 5][usize::from(step)])
    }

    fn split(&self, step: u8, inset: i32, length: i32, place: i32) -> Option<u8> {
        let (seed, period, into) = self.stretch("splits", 3.0, place);
        let long = (f64::from(period) / 3.0 * seed.at(0).between(1.0, 2.0)) as i32;
        let into = into - seed.at(1).below((period - long) as usize) as i32;
        let tip = into < 2 || into >= long - 2;
        let shows = self.size >= SPLITS_FROM
            && !self.upright
            && length >= 5
            && inset == (length + 1) / 3
            && (0..long).contains(&into);
        shows.then_some(if step >= 5 && (tip || self.size < DEEP_SPLITS_FROM) { 4 } else { 2 })
    }

    /// Dashes on every other row. On a slant, close short dashes twist into rope, so there they are long and
    /// few, and keep to the lit classes.
    fn grain(&self, step: u8, inset: i32, length: i32, place: i32) -> Option<u8> {
        let slanted = self.slope > 0.2 || self.upright;
        if self.size < GRAIN_FROM * if self.upright { 2.0 } else { 1.0 }
            || inset % if slanted { 3 } else { 2 } != 1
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
            && seed.at(2).unit() < 0.75;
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
