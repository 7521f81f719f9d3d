//! What stands for the shaders in a build without the feature `gpu`. It has no adapters, so no device is ever opened.

use super::adapter::Adapter;
use super::{Output, Sunlight, Work};
use crate::error::{Error, Result};
use std::convert::Infallible;
use std::sync::Arc;

/// Lists the adapters on this machine. Without the feature `gpu` there are none.
pub fn adapters() -> Vec<Adapter> {
    Vec::new()
}

pub struct Gpu {
    pub adapter: Adapter,
    never: Infallible,
}

fn absent<T>() -> Result<T> {
    Err(Error::device("this dotform was built without the feature `gpu`: use the CPU back end"))
}

impl Gpu {
    pub fn find(_: Option<&str>) -> Result<&'static Adapter> {
        absent()
    }

    pub fn open(_: Option<&str>) -> Result<Arc<Self>> {
        absent()
    }

    pub fn check(&self) -> Result<()> {
        match self.never {}
    }
}

pub struct Session(Arc<Gpu>);

impl Session {
    pub fn new(gpu: Arc<Gpu>) -> Self {
        Self(gpu)
    }

    pub fn run(&mut self, _: &Work, _: &Sunlight, _: &mut Output) -> Result<()> {
        match self.0.never {}
    }
}
