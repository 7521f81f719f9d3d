//! Draws a film's frames and writes them, the one while the other goes on.

use crate::error::{Error, Result};
use crate::export::{Destination, check_folder};
use crate::render::{Film, Renderer};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// How much of a film is saved, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Take {
    /// The frames to draw. Left out, all. Each is the same as in the whole film, and a numbered file keeps its number.
    pub range: Option<Range<u32>>,
    /// Enlarges each frame this many times.
    pub scale: u32,
    /// A folder for the arrays behind each frame, which go in `0000/`, `0001/` and so on.
    pub buffers: Option<PathBuf>,
}

impl Default for Take {
    fn default() -> Self {
        Self { range: None, scale: 1, buffers: None }
    }
}

impl Film {
    /// Whether [`save`](Self::save) takes this name: `.gif`, `.apng`, `.aseprite`, or numbered as in `%04d.png`.
    pub fn is_name(path: impl AsRef<Path>) -> bool {
        Destination::is_film(path.as_ref())
    }

    /// The frames that a take asks for. Fails if the film lacks any of them.
    pub fn range(&self, take: &Take) -> Result<Range<u32>> {
        match take.range.clone().unwrap_or(0..self.frames()) {
            range if range.is_empty() || range.end > self.frames() => Err(Error::input(format!(
                "that range is not within the film's frames, 0 to {}",
                self.frames() - 1
            ))),
            range => Ok(range),
        }
    }

    /// Draws the film into the format that `path` names, and calls `drawn` after each frame. Every file is complete
    /// or absent, and none replaces an input. What there is to know of the files joins the renderer's remarks.
    pub fn save(
        &self,
        renderer: &mut Renderer,
        path: impl AsRef<Path>,
        take: &Take,
        mut drawn: impl FnMut(&Renderer),
    ) -> Result<()> {
        let destination = Destination::new(path.as_ref())?;
        self.save_while(renderer, &destination, take, |renderer| {
            drawn(renderer);
            true
        })
    }

    /// Gives up as soon as `go_on` says so.
    pub(super) fn save_while(
        &self,
        renderer: &mut Renderer,
        destination: &Destination,
        take: &Take,
        mut go_on: impl FnMut(&Renderer) -> bool,
    ) -> Result<()> {
        let (range, fps) = (self.range(take)?, self.fps());
        let scene = self.settings();
        scene.check_scale(take.scale)?;
        let remark = destination.check(range.len(), fps, scene.size * take.scale as i32)?;
        destination.paths(range.clone()).iter().try_for_each(|path| scene.check_output(path))?;
        let buffers = |frame: u32| take.buffers.as_ref().map(|folder| folder.join(format!("{frame:04}")));
        range.clone().filter_map(buffers).try_for_each(|folder| check_folder(&folder, &scene.inputs))?;
        let older = (range.end == self.frames()).then(|| destination.older_frames(range.end)).flatten();
        remark.into_iter().chain(older).for_each(|text| renderer.remark(text));

        let (sender, pictures) = std::sync::mpsc::sync_channel(1);
        std::thread::scope(|scope| {
            let writer = scope.spawn(|| destination.write(range.clone(), fps, pictures.into_iter()));
            let draw = || {
                // It is moved here so that the writer learns when there will be no more.
                let sender = sender;
                for frame in range.clone() {
                    let scene = self.frame(frame);
                    let picture = match buffers(frame) {
                        Some(folder) => renderer.render_saving_buffers(&scene, folder)?,
                        None => renderer.render(&scene)?,
                    };
                    if sender.send(picture.enlarged(take.scale)?).is_err() || !go_on(renderer) {
                        break;
                    }
                }
                Ok(())
            };
            let done: Result<()> = draw();
            done.and(writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }
}
