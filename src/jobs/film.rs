//! Draws a film's frames and writes them, the one while the other goes on.

use super::take::{Recorder, Take};
use crate::error::{Error, Result};
use crate::export::Destination;
use crate::render::{Film, Picture, Renderer};
use std::ops::Range;
use std::path::Path;

impl Film {
    /// Whether [`save`](Self::save) takes this name: `.gif`, `.apng`, `.aseprite`, `.mp4`, `.webm`, or numbered as in `%04d.png`.
    /// A video needs `ffmpeg`.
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
        self.save_while(renderer, &destination, Recorder::new(take, None)?, |renderer| {
            drawn(renderer);
            true
        })
    }

    /// Gives up as soon as `go_on` says so.
    pub(crate) fn save_while(
        &self,
        renderer: &mut Renderer,
        destination: &Destination,
        mut recorder: Recorder,
        mut go_on: impl FnMut(&Renderer) -> bool,
    ) -> Result<()> {
        let (range, fps, scene) = (self.range(&recorder.take)?, self.fps(), self.settings());
        let remarks = recorder.fit(destination, &Picture::like(scene), range.len(), fps)?;
        let paths = destination.paths(range.clone());
        paths.iter().try_for_each(|path| scene.check_output(path))?;
        range.clone().try_for_each(|frame| recorder.check(scene, Some(frame)))?;
        let older = (range.end == self.frames()).then(|| destination.older_frames(range.end)).flatten();
        remarks.into_iter().chain(older).for_each(|text| renderer.remark(text));

        let ((sender, pictures), mut drawn) = (std::sync::mpsc::sync_channel(1), 0);
        std::thread::scope(|scope| {
            let writer = scope.spawn(|| destination.write(range.clone(), fps, pictures.into_iter()));
            let (draw, drawn) = (recorder.drawing(), &mut drawn);
            let draw = |renderer: &mut Renderer, frame: u32| draw(renderer, &self.frame(frame), Some(frame));
            let (recorder, mut paths) = (&mut recorder, paths.iter().cycle());
            // The sender is moved in, so that the writer learns when there will be no more.
            let done = renderer.draw_frames(
                range.clone(),
                scene.size.as_usizevec2().element_product(),
                draw,
                move |renderer, frame, own| {
                    let picture =
                        recorder.label(own, paths.next().expect("a film has a file"), Some(frame))?;
                    *drawn += 1;
                    Ok(sender.send(picture.enlarged(recorder.take.scale)?).is_ok() && go_on(renderer))
                },
            );
            done.and(writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        if drawn == range.len() { recorder.finish() } else { Err(Error::input("the film was stopped")) }
    }
}
