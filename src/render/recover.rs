//! Carries on when a device is lost or runs out of memory: once more on a new device, and then on the CPU.

use super::Renderer;
use super::backend::Choice;
use crate::device::Gpu;
use crate::error::{Error, ErrorKind, Result};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// After this many pictures in a row have fallen back, the GPU is left alone.
const MAX_FALLBACKS: u32 = 3;
/// The second try sends this share of the usual work at a time, so it needs less memory and less time.
const CAUTION: usize = 8;

/// The adapter that failed on the last picture, and how many in a row have fallen back from it.
#[derive(Clone, Copy)]
pub(super) struct Fallback {
    adapter: usize,
    times: u32,
}

impl Renderer {
    pub(super) fn with_retry<T>(&mut self, mut draw: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        let failed =
            |outcome: &Result<T>| outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Device);
        let fallback = self.fallback.take();
        let (adapter, first) = match fallback {
            Some(Fallback { times: MAX_FALLBACKS.., .. }) => {
                self.fallback = fallback;
                return draw(self);
            }
            Some(Fallback { adapter, .. }) => (adapter, None),
            None => match (self.guarded(&mut draw), self.adapter()) {
                (outcome, Some(_)) if failed(&outcome) && self.gpu().is_some_and(|gpu| gpu.is_callers) => {
                    // What it had half recorded is dropped.
                    self.restart_engine();
                    return outcome;
                }
                (outcome, Some(adapter)) if failed(&outcome) => (adapter.index, outcome.err()),
                (outcome, _) => return outcome,
            },
        };
        let again = self.reopen(adapter, first.is_some()).and_then(|()| self.guarded(&mut draw));
        let may_fall = self.options.fall_back || self.options.is_open();
        match again {
            Err(cause) if failed(&again) && may_fall && !self.options.require_hardware => {
                let times = fallback.map_or(1, |fallback| fallback.times + 1);
                let how_long = if times == MAX_FALLBACKS { " from here on" } else { "" };
                self.remark(format!("{cause}; falling back to the CPU{how_long}"));
                self.fallback = Some(Fallback { adapter, times });
                self.use_engine(Choice::cpu("the GPU failed"));
                draw(self)
            }
            again => {
                if let (Some(cause), Ok(_)) = (first, &again) {
                    self.remark(format!("{cause}; a second try worked"));
                }
                again
            }
        }
    }

    /// wgpu can panic over a device that is lost.
    fn guarded<T>(&mut self, draw: &mut impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(|| draw(self))).unwrap_or_else(|panic| {
            let fault: Option<Error> = self.gpu().and_then(|gpu| gpu.check().err());
            Err(fault.unwrap_or_else(|| resume_unwind(panic)))
        })
    }

    fn reopen(&mut self, adapter: usize, cautious: bool) -> Result<()> {
        // The old device goes first. Its buffers may be what fills the card, and DX12 gives no new one while it is held.
        (self.engine, self.fallback) = (None, Some(Fallback { adapter, times: 0 }));
        self.compositor.forget_device();
        let gpu = Gpu::open(Some(&adapter.to_string()))?;
        self.fallback = None;
        let rasterizer = self.use_engine(Choice::gpu(gpu));
        if cautious {
            rasterizer.budget.pixels /= CAUTION;
            rasterizer.budget.primitives /= CAUTION;
        }

        Ok(())
    }
}

#[cfg(all(test, feature = "gpu"))]
mod tests {
    use crate::device::Gpu;
    use crate::device::fault_injection::{LOSE_NEW_DEVICES, alone};
    use crate::{Backend, ErrorKind, Options, Renderer, Scene};

    #[test]
    fn a_device_that_stays_lost_is_an_error_where_hardware_is_required_or_no_fall_back_is_allowed() {
        alone(|| {
            let scene = Scene::from_toml("[[tube]]").unwrap();
            let mut renderers = [false, true].map(|required| {
                let options = Options {
                    backend: Backend::Gpu,
                    fall_back: required,
                    cache_bytes: Some(0),
                    ..Options::default()
                };
                let mut renderer = Renderer::new(&options).unwrap();
                // A software adapter would be refused at the start.
                renderer.options.require_hardware = required;
                renderer
            });
            let before = renderers[0].render(&scene).unwrap();
            LOSE_NEW_DEVICES.store(true, std::sync::atomic::Ordering::Relaxed);
            Gpu::open(None).unwrap().destroy();
            assert!(
                renderers.iter_mut().all(|own| own.render(&scene).unwrap_err().kind() == ErrorKind::Device)
            );
            LOSE_NEW_DEVICES.store(false, std::sync::atomic::Ordering::Relaxed);
            assert!(
                renderers
                    .iter_mut()
                    .all(|own| own.render(&scene).unwrap() == before && own.adapter().is_some())
            );
        });
    }
}
