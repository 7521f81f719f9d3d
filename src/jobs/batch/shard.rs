//! A share of some work, which each machine works out for itself.

use crate::error::{Error, Result};
use crate::random::Seed;
use std::ops::Range;
use std::str::FromStr;

/// Where Slurm's job arrays and Kubernetes' indexed jobs put a task's number.
const INDEX_VARIABLES: [&str; 2] = ["SLURM_ARRAY_TASK_ID", "JOB_COMPLETION_INDEX"];

/// One of so many shares. It is parsed from `I/N` with I counted from 0, or from `auto/N`, which takes I from a
/// Slurm job array or a Kubernetes indexed job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Default for Shard {
    /// All of the work.
    fn default() -> Self {
        Self { index: 0, count: 1 }
    }
}

impl Shard {
    /// Fails unless `index` is less than `count`.
    pub fn new(index: u32, count: u32) -> Result<Self> {
        match count {
            0 => Err(Error::input("there must be at least one shard")),
            _ if index < count => Ok(Self { index, count }),
            _ => Err(Error::input(format!(
                "{count} shards count from 0 to {}, so there is no {index}",
                count - 1
            ))),
        }
    }

    /// Its stretch of some frames, which is empty if there are too few to go round.
    pub fn part(self, frames: Range<u32>) -> Range<u32> {
        let edge =
            |n: u32| frames.start + (frames.len() as u64 * u64::from(n) / u64::from(self.count)) as u32;
        edge(self.index)..edge(self.index + 1)
    }

    /// Its numbers among some. They are dealt round like cards, each round from another seat: dealt plainly, the
    /// values of a sweep could fall in step with the shards, and give one of them every large picture.
    pub(super) fn among(self, numbers: Range<usize>) -> impl Iterator<Item = usize> + Clone + Send {
        let (index, count) = (self.index as usize, self.count as usize);
        let dealt =
            move |round: usize| round * count + (index + Seed(0).at(round as i64).below(count)) % count;
        (numbers.start / count..numbers.end.div_ceil(count)).map(dealt).filter(move |n| numbers.contains(n))
    }
}

fn allotted(count: u32) -> Result<Shard> {
    let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    let (name, value) =
        INDEX_VARIABLES.iter().find_map(|&name| Some((name, variable(name)?))).ok_or_else(|| {
            Error::input(format!(
                "`auto` needs a Slurm array or an indexed job, but neither {} is set",
                INDEX_VARIABLES.join(" nor ")
            ))
        })?;
    let index =
        value.trim().parse().map_err(|_| Error::input(format!("{name} is {value:?}, not a number")))?;
    // Every task refuses, or those that happen to be in range would draw shards that no one asked for.
    let last = variable("SLURM_ARRAY_TASK_MAX").and_then(|last| last.trim().parse::<u32>().ok());
    if let Some(last) = last.filter(|&last| last > count && index <= count) {
        return Err(Error::input(format!(
            "this array has a task {last}, so there are not {count} shards: give as many as the whole array had"
        )));
    }
    // In `--array=1-N` the last task takes shard 0. Counting from the array's least index instead would give a
    // task that is submitted again by itself another shard than it had.
    let from_one = index == count && variable("SLURM_ARRAY_TASK_MIN").is_some_and(|least| least != "0");
    Shard::new(if from_one { 0 } else { index }, count)
        .map_err(|cause| Error::input(format!("{name}: {cause}")))
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wrong = || Error::input("expected I/N, such as 0/4, or auto/N");
        let number = |text: &str| text.trim().parse().map_err(|_| wrong());
        match text.split_once('/').ok_or_else(wrong)? {
            (index, count) if index.trim().eq_ignore_ascii_case("auto") => allotted(number(count)?),
            (index, count) => Self::new(number(index)?, number(count)?),
        }
    }
}
