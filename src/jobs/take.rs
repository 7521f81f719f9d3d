//! Draws pictures that are to be saved, with the arrays and the labels that go beside them.

use crate::error::{Error, Result};
use crate::export::{Destination, LabelledImage, check_folder, coco, write_file};
use crate::render::{Buffer, Labels, Picture, Renderer};
use crate::scene::Scene;
use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// How much of a film is saved, and how it or a picture is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Take {
    /// The frames to draw. Left out, all. Each is the same as in the whole film, and a numbered file keeps its number.
    pub range: Option<Range<u32>>,
    /// Enlarges each frame this many times. At 1, a video is enlarged to about 720 rows.
    pub scale: u32,
    /// Leaves a video at a scale of 1.
    pub keep_size: bool,
    /// A folder for the arrays behind a picture. A film's go in `0000/`, `0001/` and so on.
    pub buffers: Option<PathBuf>,
    /// The arrays to write there. Left out, all.
    pub arrays: Option<Vec<Buffer>>,
    /// A `.json` file for COCO labels of all that is seen.
    pub coco: Option<PathBuf>,
}

impl Default for Take {
    fn default() -> Self {
        Self { range: None, scale: 1, keep_size: false, buffers: None, arrays: None, coco: None }
    }
}

type Drawn = (Picture, Option<Labels>);

pub struct Recorder {
    pub take: Take,
    /// A batch's job keeps its lines of labels in this file, in place of `coco`.
    lines: Option<PathBuf>,
    labels: Option<BufWriter<File>>,
}

impl Take {
    fn folder(&self, frame: Option<u32>) -> Option<PathBuf> {
        let folder = self.buffers.clone()?;
        Some(frame.map_or_else(|| folder.clone(), |frame| folder.join(format!("{frame:04}"))))
    }

    pub(super) fn check_arrays(&self) -> Result<()> {
        match (&self.arrays, &self.buffers) {
            (Some(_), None) => Err(Error::input("a choice of arrays goes with a folder of `buffers`")),
            (Some(arrays), _) if arrays.is_empty() => Err(Error::input("choose at least one array")),
            _ => Ok(()),
        }
    }
}

impl Recorder {
    pub fn new(take: &Take, lines: Option<PathBuf>) -> Result<Self> {
        take.check_arrays()?;
        let waiting = |path: &PathBuf| {
            tempfile::tempfile().map(BufWriter::new).map_err(|cause| Error::output(path, cause))
        };
        let labels = lines.as_ref().or(take.coco.as_ref()).map(waiting).transpose()?;
        Ok(Self { take: take.clone(), lines, labels })
    }

    /// Refuses arrays and labels of a frame that would replace what they may not.
    pub fn check(&self, scene: &Scene, frame: Option<u32>) -> Result<()> {
        let buffers = self.take.buffers.as_deref();
        self.take.coco.iter().try_for_each(|path| coco::check_name(path, buffers, &scene.inputs))?;
        self.take.folder(frame).iter().try_for_each(|folder| check_folder(folder, &scene.inputs))
    }

    /// Settles the scale of a film, and refuses one that its format cannot hold. Returns what to know of it.
    pub fn fit(
        &mut self,
        destination: &Destination,
        like: &Picture,
        frames: usize,
        fps: f64,
    ) -> Result<Vec<String>> {
        if destination.is_video() && self.take.scale == 1 && !self.take.keep_size {
            self.take.scale = crate::export::usual_scale(like.size);
        }
        crate::render::check_scale(like.size, self.take.scale)?;
        let is_clear = destination.is_video() && like.palette.ramps.iter().any(|ramp| ramp.1.contains(&None));
        let on_white = is_clear.then(|| "a video has no transparency: what is clear is white".to_owned());
        Ok(destination.check(frames, fps, like.size, self.take.scale)?.into_iter().chain(on_white).collect())
    }

    /// Draws a picture that is yet to be enlarged and any labels for it, and saves its arrays. Any thread may call it.
    pub fn drawing(&self) -> impl Fn(&mut Renderer, &Scene, Option<u32>) -> Result<Drawn> + Sync + use<> {
        let (take, scale) = (self.take.clone(), self.labels.is_some().then_some(self.take.scale));
        move |renderer, scene, frame| {
            let arrays = take.arrays.as_deref().unwrap_or(&Buffer::ALL);
            renderer.render_saving(scene, take.folder(frame).as_deref(), arrays, scale)
        }
    }

    /// Keeps a picture's labels. `image` is the file that it will be in.
    pub fn label(&mut self, (picture, labels): Drawn, image: &Path, frame: Option<u32>) -> Result<Picture> {
        if let (Some(labels), Some(out), Some(path)) =
            (labels, &mut self.labels, self.lines.as_ref().or(self.take.coco.as_ref()))
        {
            let image = LabelledImage { file: coco::file_name(image, path), frame, labels };
            image.write(out).map_err(|cause| Error::output(path, cause))?;
        }
        Ok(picture)
    }

    /// Does both.
    pub fn draw(
        &mut self,
        renderer: &mut Renderer,
        scene: &Scene,
        image: &Path,
        frame: Option<u32>,
    ) -> Result<Picture> {
        self.label(self.drawing()(renderer, scene, frame)?, image, frame)
    }

    /// Writes the labels, once the pictures are there.
    pub fn finish(self) -> Result<()> {
        let Some(mut labels) = self.labels else { return Ok(()) };
        let mut from_start =
            || labels.flush().and_then(|()| labels.rewind()).and_then(|()| labels.get_ref().try_clone());
        match (&self.lines, &self.take.coco) {
            (Some(path), _) => write_file(path, |out| std::io::copy(&mut from_start()?, out).map(drop)),
            (None, Some(path)) => {
                coco::write(path, &mut |take| LabelledImage::read_each(from_start()?, take))
            }
            (None, None) => Ok(()),
        }
    }

    pub fn still(mut self, renderer: &mut Renderer, scene: &Scene, path: &Path) -> Result<Picture> {
        Picture::check_name(path)?;
        scene.check_scale(self.take.scale)?;
        scene.check_output(path)?;
        self.check(scene, None)?;
        let picture = self.draw(renderer, scene, path, None)?.enlarged(self.take.scale)?;
        picture.save(path)?;
        self.finish().map(|()| picture)
    }
}

impl Renderer {
    /// Draws a scene into a `.png` or a `.txt`, with the arrays and labels that a take asks for. No file replaces an input.
    pub fn save(&mut self, scene: &Scene, path: impl AsRef<Path>, take: &Take) -> Result<Picture> {
        if take.range.is_some() {
            return Err(Error::input("a range of frames goes with a film"));
        }
        Recorder::new(take, None)?.still(self, scene, path.as_ref())
    }
}
