//! Chooses between the shaders and their CPU twin.

use super::Renderer;
use super::auto::Measured;
use crate::device::{Gpu, adapters};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Painter, PreparedScene};

use std::fmt;
use std::sync::Arc;

/// Starting a GPU takes some tenths of a second, in which one core traces about this many square pixels of
/// objects.
const WORTH_A_GPU: f64 = 6e6;

/// What runs the rasterizer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU if there is one and the work repays it, else the CPU. That is judged from what pictures have cost,
    /// so it may change from one to the next.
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
    /// About how many pictures will be drawn, from which `auto` tells whether a GPU repays starting it. Left out, it
    /// expects as many again as there have been.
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

/// The hardware GPU that `auto` would take, or the CPU and why there is none.
fn hardware() -> Choice {
    match Gpu::find(None) {
        Ok(adapter) if adapter.hardware => {
            Gpu::open(None).map_or_else(|cause| Choice::cpu(&cause.to_string()), Choice::gpu)
        }
        // There is one, but it cannot be told from another job's.
        Err(cause) if cause.kind() == ErrorKind::Input => Choice::cpu(&cause.to_string()),
        _ => Choice::cpu("no hardware GPU was found"),
    }
}

impl Renderer {
    fn hardware(&mut self) -> Choice {
        let choice = hardware();
        self.auto.no_gpu = choice.gpu.is_none();
        choice
    }

    /// Under `auto`, takes the back end for a picture.
    pub(super) fn choose_for(&mut self, prepared: &PreparedScene) {
        let choice = match (&self.engine, std::mem::take(&mut self.auto.changes)) {
            (Some(engine), true) if engine.commands.is_some() => {
                Choice::cpu("it is quicker than the GPU at this work")
            }
            (Some(_), true) => self.hardware(),
            (Some(_), false) => return,
            // With nothing measured yet, only a picture that would repay a GPU by itself gets one.
            (None, _) if prepared.traced_area() < WORTH_A_GPU * rayon::current_num_threads() as f64 => {
                Choice::cpu(match self.options.pictures {
                    Some(2..) => "a GPU is started once the frames are seen to repay it",
                    _ => "it finishes this job before a GPU could start",
                })
            }
            (None, _) => self.hardware(),
        };
        match &mut self.engine {
            Some(engine) if engine.commands.is_none() && choice.gpu.is_none() => engine.choice = choice,
            Some(_) => {
                self.remark(format!("now {choice}"));
                self.use_engine(choice);
            }
            None => _ = self.use_engine(choice),
        }
    }

    pub(super) fn note_cost(&mut self, picture: Measured) {
        if self.options.is_open() && self.fallback.is_none() {
            self.auto.changes = self.auto.should_change(
                picture,
                self.gpu().is_some(),
                Gpu::any_is_open(),
                self.options.pictures,
            );
        }
    }
}
