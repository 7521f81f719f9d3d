//! The values that one key of a scene takes in turn.

use super::plan::MAX_JOBS;
use crate::error::{Error, Result};
use std::str::FromStr;

/// The most decimal places in a range.
const MAX_PLACES: usize = 9;

/// A key of the scene and its values. It is parsed from text such as `hour=dawn,noon`, `seed=1..100` or
/// `heading=0..315:45`. A range includes its end.
#[derive(Clone, Debug)]
pub struct Sweep {
    key: String,
    runs: Vec<Run>,
}

#[derive(Clone, Debug)]
enum Run {
    One(String),
    /// In units of the last decimal place, so that steps of 0.1 add up exactly.
    Range {
        first: i128,
        step: i128,
        count: usize,
        places: u32,
    },
}

/// Splits at the commas that are outside brackets and quotes.
fn items(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut quoted) = (0, false);
    text.split(move |c| {
        match c {
            '"' => quoted = !quoted,
            '[' | '{' if !quoted => depth += 1,
            ']' | '}' if !quoted => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0 && !quoted
    })
}

impl Run {
    fn parse(item: &str) -> Result<Self> {
        let numeric = |text: &str| text.trim().parse::<f64>().is_ok();
        let Some((first, rest)) = item.split_once("..").filter(|(first, _)| numeric(first)) else {
            return match item.split_once('-') {
                _ if item.is_empty() => Err(Error::input("a value is missing")),
                Some((from, to)) if numeric(from) && numeric(to) => {
                    Err(Error::input(format!("write the range {item} as {from}..{to}")))
                }
                _ => Ok(Self::One(item.to_owned())),
            };
        };
        let (last, step) = rest.split_once(':').unwrap_or((rest, "1"));
        let parts = [first, last.trim_start_matches('='), step]
            .map(|n| n.trim().split_once('.').unwrap_or((n.trim(), "")));
        let places = parts.iter().map(|part| part.1.len()).max().unwrap_or(0).min(MAX_PLACES);
        let units = parts.map(|(whole, part)| {
            let written = part.len() <= places && !(whole.is_empty() && part.is_empty());
            format!("{whole}{part:0<places$}")
                .parse()
                .ok()
                .filter(|n: &i128| written && n.unsigned_abs() < 1 << 100)
        });
        match units {
            [Some(first), Some(last), Some(step @ 1..)] if first <= last => {
                let count = ((last - first) / step + 1).min(MAX_JOBS as i128 + 1) as usize;
                Ok(Self::Range { first, step, count, places: places as u32 })
            }
            _ => Err(Error::input(format!(
                "expected a range LEAST..GREATEST or LEAST..GREATEST:STEP, found `{item}`"
            ))),
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Range { count, .. } => *count,
        }
    }

    fn value(&self, index: usize) -> String {
        match *self {
            Self::One(ref value) => value.clone(),
            Self::Range { first, step, places, .. } => {
                let (units, one) = (first + step * index as i128, 10_i128.pow(places));
                let (sign, width) = (if units < 0 { "-" } else { "" }, places as usize);
                let text = format!("{sign}{}.{:0width$}", units.abs() / one, units.abs() % one);
                text.trim_end_matches('0').trim_end_matches('.').to_owned()
            }
        }
    }
}

impl Sweep {
    pub(super) fn key(&self) -> &str {
        &self.key
    }

    pub(super) fn len(&self) -> usize {
        self.runs.iter().map(Run::len).sum()
    }

    pub(super) fn value(&self, mut index: usize) -> String {
        for run in &self.runs {
            match index.checked_sub(run.len()) {
                Some(later) => index = later,
                None => return run.value(index),
            }
        }
        unreachable!("a job's number is less than the number of jobs")
    }
}

impl FromStr for Sweep {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (key, values) = text
            .split_once('=')
            .filter(|(key, _)| !key.trim().is_empty())
            .ok_or_else(|| Error::input("expected KEY=VALUES, such as hour=dawn,noon or seed=1..100"))?;
        let runs = items(values).map(|item| Run::parse(item.trim())).collect::<Result<_>>()?;
        Ok(Self { key: key.trim().to_lowercase(), runs })
    }
}

/// A key or a value as part of a file's name, with nothing in it that a shell or a path gives a meaning to.
pub fn label(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"-._".contains(c));
    words.filter(|word| !word.trim_matches('.').is_empty()).collect::<Vec<_>>().join("+")
}
