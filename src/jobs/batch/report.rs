//! What a batch tells of each job.

use super::plan::Job;
use crate::error::Error;
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

/// How a job ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum JobStatus {
    /// It was drawn and written.
    Done,
    /// An earlier run's output is up to date.
    Skipped,
    /// Its `error` says why.
    Failed,
    /// A file in a folder of scenes turned out to be a species.
    Ignored,
}

/// One job: a line of the JSON Lines report.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct JobReport {
    /// The scene file's path.
    pub scene: String,
    /// Each swept key, with its value here as it was written.
    pub values: BTreeMap<String, String>,
    /// The frame's number, if each frame is a job.
    pub frame: Option<u32>,
    /// The path of the file that it writes.
    pub output: String,
    /// How it ended.
    pub status: JobStatus,
    /// `gpu` or `cpu`: what drew the output, in this run or an earlier one.
    pub backend: Option<&'static str>,
    /// The adapter's name, on the GPU back end.
    pub adapter: Option<String>,
    /// The time that it took, from reading to writing, in milliseconds.
    pub ms: f64,
    /// Why it failed.
    #[serde(serialize_with = "as_text")]
    pub error: Option<Error>,
    /// What the user should know, such as an empty picture or a GPU that failed.
    pub notes: Vec<String>,
}

/// Whether a file starts as a report does, or is empty as one may be.
pub(super) fn is_report(path: &std::path::Path) -> bool {
    let Some(file) = path.is_file().then(|| std::fs::File::open(path).ok()).flatten() else { return false };
    let mut start = String::new();
    BufReader::new(file.take(1 << 16)).read_line(&mut start).is_ok()
        && (start.is_empty() || start.starts_with("{\"scene\":\"") && start.contains(",\"status\":\""))
}

fn as_text<S: Serializer>(error: &Option<Error>, serializer: S) -> Result<S::Ok, S::Error> {
    error.as_ref().map(Error::to_string).serialize(serializer)
}

impl JobReport {
    pub(super) fn new(job: &Job, frame: Option<u32>, output: &std::path::Path) -> Self {
        Self {
            scene: job.scene.display().to_string(),
            values: job.values.iter().cloned().collect(),
            frame,
            output: output.display().to_string(),
            status: JobStatus::Failed,
            backend: None,
            adapter: None,
            ms: 0.0,
            error: None,
            notes: Vec::new(),
        }
    }

    /// With no adapter, it was the CPU.
    pub(super) fn drawn(&mut self, status: JobStatus, adapter: Option<String>) {
        (self.status, self.backend) = (status, Some(if adapter.is_some() { "gpu" } else { "cpu" }));
        self.adapter = adapter;
    }
}

/// How many of a run's jobs have ended in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// All of this shard's jobs. Where frames are jobs, a film counts as one until it has been read.
    pub jobs: usize,
    /// Drawn and written.
    pub done: usize,
    /// Up to date already.
    pub skipped: usize,
    /// Not written, for a reason that was reported.
    pub failed: usize,
}

impl Tally {
    /// The jobs that have not ended.
    pub fn left(&self) -> usize {
        self.jobs - self.done - self.skipped - self.failed
    }

    pub(super) fn count(&mut self, status: JobStatus) {
        match status {
            JobStatus::Done => self.done += 1,
            JobStatus::Skipped => self.skipped += 1,
            JobStatus::Failed => self.failed += 1,
            JobStatus::Ignored => self.jobs -= 1,
        }
    }
}
