//! Draws a film's frames. On a device, two renderers take them in turn, so that it traces one frame while the CPU paints another.

use super::backend::Choice;
use super::{Backend, Options, Renderer};
use crate::error::Result;
use crate::model::BAND_PIXELS;
use std::ops::Range;
use std::sync::{Arc, mpsc};

/// A second renderer starts once this many frames in a row have been drawn on a device, by when `auto` has judged that, and
/// if as many are left.
const SETTLED: usize = 3;

impl Renderer {
    /// Gives `take` what `draw` makes of each frame, in order, for as long as it says to go on. A frame has so many pixels, and may
    /// be drawn twice.
    pub(crate) fn draw_frames<T: Send>(
        &mut self,
        mut frames: Range<u32>,
        pixels: usize,
        draw: impl Fn(&mut Self, u32) -> Result<T> + Sync,
        mut take: impl FnMut(&Self, u32, T) -> Result<bool>,
    ) -> Result<()> {
        // A batch's workers, which are threads of a pool, wait for each other's jobs already. A frame of several bands has chunks
        // enough, and two would take too much memory.
        let (mut may_share, mut on_device) =
            (rayon::current_thread_index().is_none() && pixels <= BAND_PIXELS, 0);
        while let Some(frame) = frames.next() {
            let drawn = draw(self, frame)?;
            if !take(self, frame, drawn)? {
                break;
            }
            on_device = if self.gpu().is_some_and(|gpu| !gpu.is_callers) { on_device + 1 } else { 0 };
            if may_share && on_device == SETTLED && frames.len() >= SETTLED {
                // What ends it early may well do so again.
                may_share = false;
                if !self.draw_in_turns(&mut frames, &draw, &mut take)? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Returns whether to go on. It stops early if either renderer fails or leaves the device, and the frames from there on are left.
    fn draw_in_turns<T: Send>(
        &mut self,
        frames: &mut Range<u32>,
        draw: &(impl Fn(&mut Self, u32) -> Result<T> + Sync),
        take: &mut impl FnMut(&Self, u32, T) -> Result<bool>,
    ) -> Result<bool> {
        let Some(gpu) = self.gpu().map(Arc::downgrade) else { return Ok(true) };
        let is_there = |renderer: &Self| renderer.gpu().is_some_and(|own| Arc::as_ptr(own) == gpu.as_ptr());
        let mut second =
            Self::unstarted(&Options { backend: Backend::Gpu, fall_back: false, ..self.options.clone() });
        gpu.upgrade().map(|gpu| second.use_engine(Choice::gpu(gpu)));
        (self.renderers, second.renderers) = (2, 2);
        let ((sender, theirs), first, all) = (mpsc::sync_channel(1), frames.start, frames.clone());
        let (go_on, second) = std::thread::scope(|scope| {
            let other = scope.spawn(move || {
                for frame in all.skip(1).step_by(2) {
                    if !draw(&mut second, frame).is_ok_and(|drawn| sender.send(drawn).is_ok()) {
                        break;
                    }
                }
                (second.remarks, second.shown)
            });
            let mut go_on = Ok(true);
            while frames.start < frames.end && matches!(go_on, Ok(true)) && is_there(self) {
                let is_own = (frames.start - first).is_multiple_of(2);
                let Some(drawn) = (if is_own { draw(self, frames.start).ok() } else { theirs.recv().ok() })
                else {
                    break;
                };
                go_on = take(self, frames.start, drawn);
                frames.start += 1;
            }
            drop(theirs);
            (go_on, other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        (self.renderers, self.shown) = (1, self.shown | second.1);
        second.0.into_iter().for_each(|text| self.remark(text));
        go_on
    }
}

#[cfg(all(test, feature = "gpu"))]
mod tests {
    use super::*;
    use crate::device::Gpu;
    use crate::device::fault_injection::alone;
    use crate::{Error, Film, Picture, Scene, Timing};

    fn film() -> Film {
        let scene =
            Scene::from_toml("figure = [{ species = 'cat', path = [[2, 0]] }]\nstone = [{ at = [1, 1] }]");
        Film::new(&scene.unwrap(), &Timing { frames: Some(16), fps: None }).unwrap()
    }

    /// The frames that were taken, each with whether this thread drew it, and how it ended. `meddle` is given each frame before it is drawn.
    fn play(
        backend: Backend,
        last: u32,
        meddle: impl Fn(u32) -> Result<()> + Sync,
    ) -> (Vec<(Picture, bool)>, Result<()>) {
        let (film, here, mut taken) = (film(), std::thread::current().id(), Vec::new());
        let mut renderer = Renderer::new(&Options { backend, ..Options::default() }).unwrap();
        let draw = |renderer: &mut Renderer, frame| {
            meddle(frame)?;
            Ok((renderer.render(&film.frame(frame))?, std::thread::current().id() == here))
        };
        let ended = renderer.draw_frames(0..film.frames(), 1, draw, |_, frame, drawn| {
            assert_eq!(frame as usize, taken.len());
            taken.push(drawn);
            Ok(frame < last)
        });
        assert_eq!(renderer.renderers, 1);
        (taken, ended)
    }

    #[test]
    fn on_a_device_every_other_frame_is_drawn_beside_the_rest_and_none_differs() {
        let [(ours, _), (twins, _)] =
            [Backend::Gpu, Backend::Cpu].map(|backend| play(backend, 99, |_| Ok(())));
        let beside: Vec<usize> = (0..ours.len()).filter(|&n| !ours[n].1).collect();
        assert_eq!(beside, [4, 6, 8, 10, 12, 14]);
        assert!(
            twins.iter().all(|own| own.1) && ours.iter().map(|own| &own.0).eq(twins.iter().map(|own| &own.0))
        );
    }

    #[test]
    fn a_film_ends_at_a_stop_or_a_failure_whichever_renderer_has_that_frame() {
        for last in [7, 8] {
            let (taken, ended) = play(Backend::Gpu, last, |_| Ok(()));
            assert!(taken.len() == last as usize + 1 && ended.is_ok());
            let (taken, ended) =
                play(Backend::Gpu, 99, |frame| if frame == last { Err(Error::input("no")) } else { Ok(()) });
            assert!(taken.len() == last as usize && ended.unwrap_err().to_string() == "no");
        }
    }

    #[test]
    fn a_device_that_is_lost_under_both_renderers_loses_no_frame() {
        alone(|| {
            let (wanted, once) = (play(Backend::Cpu, 99, |_| Ok(())).0, std::sync::Once::new());
            let (taken, ended) = play(Backend::Gpu, 99, |frame| {
                if frame == 6 {
                    once.call_once(|| Gpu::open(None).unwrap().destroy());
                }
                Ok(())
            });
            ended.unwrap();
            assert!(taken.iter().map(|own| &own.0).eq(wanted.iter().map(|own| &own.0)));
        });
    }
}
