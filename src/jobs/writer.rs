//! A film whose frames come one by one from a program's own loop.

use super::take::{Recorder, Take};
use crate::error::{Error, Result};
use crate::export::{Destination, Spool};
use crate::input::Inputs;
use crate::render::{Picture, Renderer, Timing};
use crate::scene::{MAX_FRAMES, Scene};
use glam::IVec2;
use std::path::{Path, PathBuf};

/// Writes a film of any length, a frame at a time. A single file is written by [`finish`](Self::finish) or not at all,
/// and until then its frames wait on disk.
///
/// ```
/// use dotform::{FilmWriter, Options, Renderer, Scene, Take, spec::Figure};
///
/// let mut scene = Scene::from_toml("camera.px_per_m = 20\noverlay = { clock = true, trails = true }")?;
/// let (elk, mut renderer) = (scene.add(Figure::new("elk").pose("walk"))?, Renderer::new(&Options::default())?);
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("elk.gif");
/// let mut film = FilmWriter::new(path, 10.0, &Take::default())?;
/// for frame in 0..20 {
///     let seconds = f64::from(frame) / 10.0;
///     scene.step_to(&[elk], &[[seconds, 0.0]])?;
///     scene.set_time(seconds)?;
///     film.draw(&mut renderer, &scene)?;
/// }
/// film.finish()?;
/// # Ok::<(), dotform::Error>(())
/// ```
pub struct FilmWriter {
    path: PathBuf,
    destination: Destination,
    fps: f64,
    recorder: Recorder,
    spool: Option<Spool>,
    frames: u32,
    size: Option<IVec2>,
    remarks: Vec<String>,
}

impl FilmWriter {
    /// `path` is as for [`Film::save`](crate::Film::save). What the format cannot hold is refused here if it can be.
    pub fn new(path: impl AsRef<Path>, fps: f64, take: &Take) -> Result<Self> {
        if take.range.is_some() {
            return Err(Error::input("a writer takes all the frames that it is given, and no range"));
        }
        Timing { frames: None, fps: Some(fps) }.check()?;
        let (path, destination) = (path.as_ref().to_owned(), Destination::new(path.as_ref())?);
        crate::render::check_scale(IVec2::ONE, take.scale)?;
        destination.check(1, fps, IVec2::ONE, 1)?;
        take.coco
            .iter()
            .try_for_each(|path| crate::export::coco::check_name(path, None, &Inputs::default()))?;
        let spool = matches!(destination, Destination::File(..)).then(Spool::new).transpose();
        let spool = spool.map_err(|cause| Error::output(&path, cause))?;
        let recorder = Recorder::new(take, None)?;
        Ok(Self { path, destination, fps, recorder, spool, frames: 0, size: None, remarks: Vec::new() })
    }

    /// How many frames it has been given.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// Refuses a frame that cannot follow the others. Returns the file that it goes to.
    fn make_room(&mut self, like: &Picture) -> Result<PathBuf> {
        let (frames, size) = (self.frames as usize + 1, self.size.unwrap_or(like.size));
        if size != like.size {
            let sizes = [like.size, size].map(|size| format!("{} × {}", size.x, size.y));
            return Err(Error::input(format!(
                "frame {} is {}, and those before it {}",
                self.frames, sizes[0], sizes[1]
            )));
        } else if self.frames == MAX_FRAMES {
            return Err(Error::input(format!("a film has {MAX_FRAMES} frames at most")));
        } else if self.frames == 0 || !self.destination.is_video() {
            self.remarks = self.recorder.fit(&self.destination, like, frames, self.fps)?;
        }
        Ok(self.destination.paths(self.frames..self.frames + 1).remove(0))
    }

    fn keep(&mut self, picture: &Picture, path: &Path) -> Result<()> {
        match &mut self.spool {
            Some(spool) => spool.add(picture).map_err(|cause| Error::output(path, cause))?,
            None => picture.clone().enlarged(self.recorder.take.scale)?.save(path)?,
        }
        (self.frames, self.size) = (self.frames + 1, Some(picture.size));
        Ok(())
    }

    /// Draws a scene as the next frame, with its arrays and labels, and returns that.
    pub fn draw(&mut self, renderer: &mut Renderer, scene: &Scene) -> Result<Picture> {
        let path = self.make_room(&Picture::like(scene))?;
        scene.check_output(&path)?;
        self.recorder.check(scene, Some(self.frames))?;
        let picture = self.recorder.draw(renderer, scene, &path, Some(self.frames))?;
        self.keep(&picture, &path).map(|()| picture)
    }

    /// Takes a picture that is drawn already as the next frame.
    pub fn add(&mut self, picture: &Picture) -> Result<()> {
        if self.recorder.take.buffers.is_some() || self.recorder.take.coco.is_some() {
            return Err(Error::input(
                "arrays and labels come from a scene: give the writer that, and not its picture",
            ));
        }
        let path = self.make_room(picture)?;
        self.keep(picture, &path)
    }

    /// Writes the film and its labels. Returns what the user should know of them.
    pub fn finish(self) -> Result<Vec<String>> {
        self.finish_while(|| true)
    }

    /// Gives up as soon as `go_on` says so.
    pub(crate) fn finish_while(mut self, go_on: impl Fn() -> bool) -> Result<Vec<String>> {
        if self.frames == 0 {
            return Err(Error::input(format!("{} was given no frames", self.path.display())));
        }
        if let Some(spool) = self.spool {
            let (scale, pictures) = (self.recorder.take.scale, spool.pictures());
            let pictures = pictures.map_err(|cause| Error::output(&self.path, cause))?;
            let pictures = pictures.take_while(|_| go_on()).map_while(|picture| picture.enlarged(scale).ok());
            self.destination.write(0..self.frames, self.fps, pictures)?;
        }
        self.remarks.extend(self.destination.older_frames(self.frames));
        self.recorder.finish().map(|()| self.remarks)
    }
}
