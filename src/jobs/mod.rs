//! Work made of many renders.

mod bench;
mod board;
mod compare;
mod study;

pub use bench::{Benchmark, bench};
pub use compare::{Comparison, compare};
pub use study::{Agreement, Study, StudyKind, StudySheet};
