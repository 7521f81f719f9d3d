//! What stands for a device in a build without the feature `gpu`. There are no adapters, so none is ever opened.

use super::{Adapter, DeviceCost};
use crate::error::{Error, Result};
use std::convert::Infallible;
use std::sync::Arc;

/// Lists the adapters on this machine. Without the feature `gpu` there are none.
pub fn adapters() -> Vec<Adapter> {
    Vec::new()
}

pub struct Gpu {
    pub adapter: Adapter,
    pub is_callers: bool,
    never: Infallible,
}

fn absent<T>() -> Result<T> {
    Err(Error::device("this dotform was built without the feature `gpu`: use the CPU back end"))
}

impl Gpu {
    pub fn find(_: Option<&str>) -> Result<Adapter> {
        absent()
    }

    pub fn open(_: Option<&str>) -> Result<Arc<Self>> {
        absent()
    }

    pub fn any_is_open() -> bool {
        false
    }

    pub fn check(&self) -> Result<()> {
        match self.never {}
    }
}

pub struct Commands {
    pub cost: DeviceCost,
}

impl Commands {
    pub fn new(gpu: Arc<Gpu>, _: bool) -> Self {
        match gpu.never {}
    }
}
