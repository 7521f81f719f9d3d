//! Each row's frame or time.

use crate::error::{Error, Result};
use crate::input::{Bounds, Csv, Time};
use crate::scene::MAX_FRAMES;
use crate::scene::rows::{Rate, Row, Times};
use rayon::prelude::*;

/// A frame's number may miss a whole step by this share of one, as a clock's does.
const JITTER: f64 = 0.3;

/// What the column counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Counting {
    /// There is no such column, and no film.
    Nothing,
    /// There is none, but each row is a frame.
    Rows,
    Frames,
    /// So much to a frame.
    Steps(f64),
    /// So many seconds to each of its units.
    Seconds(f64),
}

pub struct Clock {
    pub counting: Counting,
    speed: f64,
    date: Option<usize>,
    /// The first row's.
    base: Option<Time>,
    /// Steps or seconds from the base. Until the rows are settled, each one's `frame` is an index into these.
    readings: Vec<f64>,
    rows: i32,
}

fn too_long(csv: &Csv, column: Option<usize>, what: &str) -> Error {
    let advice = "if frames count in steps, give `frame_step`";
    csv.error(csv.place, column, format!("{what} makes the film longer than {MAX_FRAMES} frames: {advice}"))
}

impl Clock {
    pub fn new(counting: Counting, speed: f64, date: Option<usize>) -> Self {
        Self { counting, speed, date, base: None, readings: Vec::new(), rows: -1 }
    }

    pub fn next_row(&mut self) {
        self.rows += 1;
    }

    fn base(&self) -> f64 {
        match self.base {
            Some(Time::Number(base) | Time::Clock(base)) => base,
            Some(Time::Stamp(base)) => base as f64 * 1e-9,
            None => 0.0,
        }
    }

    fn keep(&mut self, reading: f64) -> i32 {
        if self.readings.last() != Some(&reading) {
            self.readings.push(reading);
        }
        self.readings.len() as i32 - 1
    }

    fn seconds(&mut self, csv: &Csv, column: usize, unit: f64) -> Result<f64> {
        let wrong = |wanted: &str| {
            csv.error(
                csv.place,
                Some(column),
                format!("expected {wanted}, found `{}`", csv.cell(Some(column))),
            )
        };
        let time = csv.time(column, self.date)?;
        let time =
            time.ok_or_else(|| wrong("seconds, or a time with its year first, as in 2020-05-31 23:59:59"))?;
        match (time, *self.base.get_or_insert(time)) {
            (Time::Number(time), Time::Number(base)) => Ok((time - base) * unit),
            (Time::Clock(time), Time::Clock(base)) => Ok(time - base),
            (Time::Stamp(time), Time::Stamp(base)) => Ok((time - base) as f64 / 1e9),
            _ => Err(wrong("a time that is written as the first row's is")),
        }
    }

    /// What this row's `frame` is until the rows are settled.
    pub fn read(&mut self, csv: &Csv, column: Option<usize>) -> Result<i32> {
        let step = match (self.counting, column) {
            (Counting::Seconds(unit), Some(column)) => {
                return self.seconds(csv, column, unit).map(|time| self.keep(time));
            }
            (Counting::Rows, _) if self.rows >= MAX_FRAMES as i32 => {
                return Err(too_long(csv, None, "this row"));
            }
            (Counting::Rows, _) => return Ok(self.rows),
            (Counting::Frames, _) => None,
            (Counting::Steps(step), _) => Some(step),
            _ => return Ok(0),
        };
        let value = csv.number(column, Bounds(-1e18, 1e18))?;
        let value = value.ok_or_else(|| csv.error(csv.place, column, "`frame` is empty"))?;
        self.base.get_or_insert(Time::Number(value));
        let steps = (value - self.base()) / step.unwrap_or(1.0);
        if step.is_none() && value.fract() != 0.0 {
            let advice = "if the column is a time, name it as `time` in `columns`, or give `frame_step`";
            Err(csv.error(csv.place, column, format!("frame {value} is not a whole number: {advice}")))
        } else if steps.round().abs() >= MAX_FRAMES.into() {
            Err(too_long(csv, column, &format!("frame {value}")))
        } else {
            Ok(if step.is_some() { self.keep(steps) } else { steps as i32 })
        }
    }

    /// Whether rows may lie between frames, so that they have to be interpolated.
    pub fn is_uneven(&self) -> bool {
        matches!(self.counting, Counting::Seconds(_))
            || self.readings.iter().any(|steps| (steps - steps.round()).abs() > JITTER)
    }

    /// Whether two rows of one frame were logged at different times.
    pub fn tells_apart(&self, a: i32, b: i32) -> bool {
        self.readings.get(a as usize) != self.readings.get(b as usize)
    }

    /// The frame that is nearest what `read` gave, counted from the first row's.
    pub fn frame(&self, read: i32) -> i32 {
        if self.readings.is_empty() { read } else { self.readings[read as usize].round() as i32 }
    }

    /// What is left of the `frame` column after whole steps, and the step.
    pub fn numbering(&self) -> [f64; 2] {
        let step = if let Counting::Steps(step) = self.counting { step } else { 1.0 };
        [self.base() - (self.base() / step).round() * step, step]
    }

    /// The number that the file gives a frame that is counted so.
    pub fn number(&self, frame: f64) -> i64 {
        (self.base() / self.numbering()[1]).round().clamp(-1e18, 1e18) as i64 + frame.round() as i64
    }

    /// Makes each row's `frame` an index into the times that it returns.
    pub fn rank<T: Send>(&self, rows: &mut [Row<T>]) -> Times {
        let mut all = self.readings.clone();
        all.par_sort_unstable_by(f64::total_cmp);
        all.dedup();
        let rank = |read: i32| all.partition_point(|&time| time < self.readings[read as usize]) as i32;
        rows.par_iter_mut().for_each(|row| row.frame = rank(row.frame));
        let least = all.first().copied().unwrap_or(0.0);
        let rate = match (self.counting, self.base) {
            (Counting::Seconds(unit), Some(Time::Number(base))) => self.timed(base * unit + least, false),
            (Counting::Seconds(_), base) => {
                self.timed(self.base() + least, matches!(base, Some(Time::Stamp(_))))
            }
            _ => Rate::Steps { first: self.number(least) },
        };
        Times { all: all.into_iter().map(|time| time - least).collect(), rate }
    }

    fn timed(&self, start: f64, is_dated: bool) -> Rate {
        Rate::Seconds { start, is_dated, speed: self.speed }
    }
}
