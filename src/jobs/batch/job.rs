//! One job, from its scene file to its receipt.

use super::crew::Room;
use super::plan::Job;
use super::receipt::{self, Digests, Inputs, Receipt};
use super::report::{JobReport, JobStatus};
use super::{Batch, BatchFormat};
use crate::error::Result;
use crate::export::Destination;
use crate::input::{Source, with_files};
use crate::jobs::Take;
use crate::render::{Film, Renderer};
use crate::scene::Scene;
use crate::species;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

/// What all the jobs of a run share.
pub struct Desk<'a> {
    batch: &'a Batch,
    stop: &'a AtomicBool,
    recipe: String,
    digests: Digests,
    room: Room,
}

/// A film whose frames are jobs.
pub struct Reel {
    pub film: Film,
    inputs: Inputs,
    notes: Vec<String>,
}

/// Where one job's files go.
pub struct Places {
    pub output: PathBuf,
    receipt: PathBuf,
    buffers: Option<PathBuf>,
}

fn folder_of<'a>(job: &Job<'a>) -> &'a Path {
    job.scene.parent().unwrap_or(Path::new(""))
}

/// Species files often lie beside the scenes that use them.
pub fn is_species(job: &Job) -> bool {
    let has_its_keys = || {
        let file = Source::read(job.scene)?.parse()?;
        species::telltale(&file).map(|key| key.is_some())
    };
    job.in_folder && has_its_keys().unwrap_or(false)
}

impl<'a> Desk<'a> {
    pub fn new(batch: &'a Batch, stop: &'a AtomicBool) -> Self {
        let digests = Digests::default();
        let palette = batch.overrides.palette.as_ref().map(|path| digests.of(path));
        let Batch { scale, overrides, timing, options, .. } = batch;
        let settings =
            (scale, overrides.seed, palette, &overrides.values, timing.frames, timing.fps, options.painter);
        let recipe = format!("{} {settings:?}", env!("CARGO_PKG_VERSION"));
        Self { batch, stop, recipe, digests, room: Room::default() }
    }

    pub fn stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    pub fn places(&self, job: &Job, frame: Option<u32>) -> Places {
        let name = frame.map_or_else(|| job.name.clone(), |frame| job.name.join(format!("{frame:04}")));
        let mut file = name.clone();
        if frame.is_some() || self.batch.format != BatchFormat::Frames {
            file.as_mut_os_string().push(format!(".{}", self.batch.format.extension()));
        }
        let mut receipt = self.batch.output.join(receipt::FOLDER).join(&file);
        receipt.as_mut_os_string().push(".done");
        let buffers = self.batch.buffers.as_ref().map(|folder| folder.join(name));
        Places { output: self.batch.output.join(file), receipt, buffers }
    }

    fn recipe(&self, job: &Job) -> String {
        format!("{} {:?} {:?}", self.recipe, job.scene.file_name().unwrap_or_default(), job.values)
    }

    /// A film in one file has a folder of arrays for each frame.
    fn buffer_bytes(&self, places: &Places) -> Option<u64> {
        let by_frame = self.batch.format.is_film() && self.batch.format != BatchFormat::Frames;
        places.buffers.as_ref().map(|folder| receipt::buffer_bytes(folder, 1 + usize::from(by_frame)))
    }

    /// Reports the job as skipped if its receipt still holds.
    fn skips(&self, job: &Job, reel: Option<&Reel>, places: &Places, report: &mut JobReport) -> bool {
        let holds = |receipt: &Receipt| {
            let sound =
                |reel: &Reel| reel.inputs == receipt.inputs && reel.inputs.values().all(Option::is_some);
            receipt.recipe == self.recipe(job)
                && reel.map_or_else(|| self.digests.unchanged(folder_of(job), &receipt.inputs), sound)
                && receipt::digest(&places.output).as_ref() == Some(&receipt.output)
                && self.buffer_bytes(places).is_none_or(|bytes| receipt.buffer_bytes == Some(bytes))
        };
        let Some(receipt) =
            Receipt::read(&places.receipt).filter(|receipt| !self.batch.force && holds(receipt))
        else {
            return false;
        };
        report.drawn(JobStatus::Skipped, receipt.adapter);
        report.notes = receipt.notes;
        true
    }

    fn load(&self, job: &Job) -> Result<(Scene, Inputs)> {
        let mut overrides = self.batch.overrides.clone();
        overrides.values.extend(job.values.iter().cloned());
        let (scene, files) = with_files(|| Scene::load_with(job.scene, &overrides));
        // The batch's own palette is in the recipe: its path is not from the scene's folder.
        let own = files.into_iter().filter(|(path, _)| Some(path) != overrides.palette.as_ref());
        Ok((scene?, self.digests.inputs(folder_of(job), own)))
    }

    /// Does a job that is one file. A film that is stopped part way breaks, and is no failure.
    pub fn whole(
        &self,
        job: &Job,
        renderer: &mut Renderer,
        report: &mut JobReport,
    ) -> Result<ControlFlow<()>> {
        let places = self.places(job, None);
        if self.skips(job, None, &places, report) {
            return Ok(ControlFlow::Continue(()));
        }
        let (scene, inputs) = self.load(job)?;
        report.notes.extend_from_slice(scene.remarks());
        if !self.batch.format.is_film() {
            self.still(&scene, &places, renderer)?;
        } else {
            let (film, _room) = (Film::new(&scene, &self.batch.timing)?, self.room.take(&scene, self.batch));
            let take = Take { range: None, scale: self.batch.scale, buffers: places.buffers.clone() };
            let mut stopped = false;
            receipt::remove(&places.receipt)?;
            let destination = Destination::file(&places.output, film.frames() as usize, film.fps())?;
            let saved = film.save_while(renderer, &destination, &take, |_| {
                stopped = self.stopped();
                !stopped
            });
            if saved.is_err() && stopped {
                return Ok(ControlFlow::Break(()));
            }
            saved?;
        }
        self.sign(job, inputs, &places, renderer, report)
    }

    /// Reads a film, and takes away the frames that an earlier, longer one left past its end.
    pub fn reel(&self, job: &Job) -> Result<Reel> {
        let (scene, inputs) = self.load(job)?;
        let film = Film::new(&scene, &self.batch.timing)?;
        let receipts = std::fs::read_dir(self.batch.output.join(receipt::FOLDER).join(&job.name));
        let number =
            |entry: std::fs::DirEntry| entry.file_name().to_str()?.strip_suffix(".png.done")?.parse().ok();
        for frame in
            receipts.into_iter().flatten().flatten().filter_map(number).filter(|&n| n >= film.frames())
        {
            let Places { output, receipt, .. } = self.places(job, Some(frame));
            receipt::remove(&output).and_then(|()| receipt::remove(&receipt))?;
        }
        Ok(Reel { film, inputs, notes: scene.remarks().to_vec() })
    }

    pub fn frame(
        &self,
        job: &Job,
        reel: &Reel,
        frame: u32,
        renderer: &mut Renderer,
        report: &mut JobReport,
    ) -> Result<ControlFlow<()>> {
        let places = self.places(job, Some(frame));
        if self.skips(job, Some(reel), &places, report) {
            return Ok(ControlFlow::Continue(()));
        }
        report.notes.extend(reel.notes.iter().filter(|_| frame == 0).cloned());
        self.still(&reel.film.frame(frame), &places, renderer)?;
        self.sign(job, reel.inputs.clone(), &places, renderer, report)
    }

    fn still(&self, scene: &Scene, places: &Places, renderer: &mut Renderer) -> Result<()> {
        let _room = self.room.take(scene, self.batch);
        let (picture, buffers) = match &places.buffers {
            Some(folder) => renderer
                .render_with_buffers(scene)
                .map(|(picture, buffers)| (picture, Some((buffers, folder))))?,
            None => (renderer.render(scene)?, None),
        };
        let picture = picture.enlarged(self.batch.scale)?;
        receipt::remove(&places.receipt)?;
        buffers.iter().try_for_each(|(buffers, folder)| buffers.save(folder))?;
        picture.save(&places.output)
    }

    fn sign(
        &self,
        job: &Job,
        inputs: Inputs,
        places: &Places,
        renderer: &mut Renderer,
        report: &mut JobReport,
    ) -> Result<ControlFlow<()>> {
        report.notes.extend(renderer.take_remarks());
        let receipt = Receipt {
            recipe: self.recipe(job),
            inputs,
            output: receipt::digest(&places.output).unwrap_or_default(),
            buffer_bytes: self.buffer_bytes(places),
            adapter: renderer.adapter().map(|adapter| adapter.name.clone()),
            notes: report.notes.clone(),
        };
        receipt.write(&places.receipt)?;
        report.drawn(JobStatus::Done, receipt.adapter);
        Ok(ControlFlow::Continue(()))
    }
}
