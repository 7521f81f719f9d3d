//! Chooses between the shaders and their CPU twin.

use crate::error::{Error, ErrorKind, Result};
use crate::model::{Painter, PreparedScene};
use crate::raster::{Gpu, adapters};
use std::fmt;
use std::sync::Arc;

/// Starting a GPU takes some tenths of a second, in which one core traces about this many square pixels of
/// objects.
const WORTH_A_GPU: f64 = 6e6;

/// What runs the rasterizer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU if there is one and the job repays starting it, else the CPU.
    #[default]
    Auto,
    /// The shaders, on any adapter, a software one included.
    Gpu,
    /// The shaders' twin, on all cores.
    Cpu,
}

/// How a [`Renderer`](super::Renderer) works. Start from the default and set what should differ.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// What runs the rasterizer.
    pub backend: Backend,
    /// An adapter's index, or part of its name. Under `auto`, naming one asks for it.
    pub adapter: Option<String>,
    /// Fail, instead of using a software adapter or the CPU.
    pub require_hardware: bool,
    /// If a GPU that was asked for fails twice on a picture, draw it on the CPU. One that `auto` chose is always
    /// left in that way, and one that is required never.
    pub fall_back: bool,
    /// Overrides the hand-off by size.
    pub painter: Painter,
    /// About how many pictures will be drawn, from which `auto` tells whether a GPU repays starting it. Left out, one.
    pub pictures: Option<u64>,
    /// The most memory that drawings and the ground may take between pictures. Left out, 64 MiB. With 0, nothing is
    /// kept, which suits a single picture.
    pub cache_bytes: Option<usize>,
}

impl Options {
    pub(crate) fn budget(&self) -> usize {
        self.cache_bytes.unwrap_or(64 << 20)
    }

    /// Whether the back end is left to the size of the job.
    pub(crate) fn is_open(&self) -> bool {
        self.backend == Backend::Auto && self.adapter.is_none() && !self.require_hardware
    }
}

pub(super) struct Choice {
    pub gpu: Option<Arc<Gpu>>,
    why: Option<String>,
}

impl Choice {
    pub fn gpu(gpu: Arc<Gpu>) -> Self {
        Self { gpu: Some(gpu), why: None }
    }

    pub fn cpu(why: &str) -> Self {
        Self { gpu: None, why: Some(why.to_owned()) }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.gpu.as_ref().map(|gpu| &gpu.adapter) {
            Some(adapter) if adapter.hardware => write!(f, "using the GPU {}", adapter.name)?,
            Some(adapter) => write!(f, "using the software adapter {}", adapter.name)?,
            None => write!(f, "using the CPU")?,
        }
        self.why.iter().try_for_each(|why| write!(f, ": {why}"))
    }
}

/// The choice, if the options leave nothing open.
pub(super) fn settled(options: &Options) -> Result<Option<Choice>> {
    let wants_gpu = options.require_hardware || options.adapter.is_some();
    match options.backend {
        Backend::Cpu if wants_gpu => Err(Error::input(
            "the CPU back end uses no adapter, so it cannot go with choosing or requiring one",
        )),
        Backend::Cpu => Ok(Some(Choice { gpu: None, why: None })),
        Backend::Auto if !wants_gpu => Ok(None),
        Backend::Auto | Backend::Gpu => {
            let adapter = Gpu::find(options.adapter.as_deref())?;
            if options.require_hardware && !adapter.hardware {
                let advice = match adapters().iter().any(|adapter| adapter.allotted == Some(false)) {
                    true => "no card is allotted to this job, as `dotform devices` shows",
                    false => "check the GPU's Vulkan driver, and in a container its graphics capability",
                };
                return Err(Error::device(format!(
                    "a hardware GPU is required, but {} is a software adapter: {advice}",
                    adapter.name
                )));
            }
            Ok(Some(Choice::gpu(Gpu::open(options.adapter.as_deref())?)))
        }
    }
}

pub(super) fn for_job(options: &Options, prepared: &PreparedScene) -> Choice {
    let cpu = Choice::cpu;
    if prepared.traced_area() * (options.pictures.unwrap_or(1) as f64)
        < WORTH_A_GPU * rayon::current_num_threads() as f64
    {
        return cpu("it finishes this job before a GPU could start");
    }
    match hardware() {
        Ok(Some(gpu)) => Choice::gpu(gpu),
        Ok(None) => cpu("no hardware GPU was found"),
        Err(cause) => cpu(&cause.to_string()),
    }
}

/// The hardware GPU that `auto` would take. It fails if there is one, but it cannot be opened or told from another
/// job's.
pub(crate) fn hardware() -> Result<Option<Arc<Gpu>>> {
    match Gpu::find(None) {
        Ok(adapter) if adapter.hardware => Gpu::open(None).map(Some),
        Err(cause) if cause.kind() == ErrorKind::Input => Err(cause),
        _ => Ok(None),
    }
}
