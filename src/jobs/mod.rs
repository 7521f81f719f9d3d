//! Work made of many renders.

mod batch;
mod bench;
mod compare;
mod film;
mod preview;
mod sheet;
mod study;

pub use batch::{Batch, BatchFormat, JobReport, JobStatus, Shard, Sweep, Tally};
pub use bench::{Benchmark, bench};
pub use compare::{Comparison, compare};
pub use film::Take;
pub use preview::Preview;
pub use sheet::Sheet;
pub use study::{Agreement, Study, StudyKind, StudySheet};
