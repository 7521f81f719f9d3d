//! One job, from its scene file to its record.

use super::plan::{Job, Plan};
use super::pool::MemoryBudget;
use super::record::{self, Digests, Inputs, JobRecord};
use super::report::{JobReport, JobStatus};
use super::{Batch, BatchFormat};
use crate::error::Result;
use crate::export::{Destination, LabelledImage, coco};
use crate::input::{Source, with_files};
use crate::jobs::Recorder;
use crate::lock::lock;
use crate::render::{Buffer, Film, Renderer};
use crate::scene::Scene;
use crate::species;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

/// What all the jobs of a run share.
pub struct JobRunner<'a> {
    batch: &'a Batch,
    plan: &'a Plan<'a>,
    stop: &'a AtomicBool,
    recipe: String,
    digests: Digests,
    memory: MemoryBudget,
    /// The output, the labels and the frame of each job that has ended well.
    labelled: std::sync::Mutex<Vec<(PathBuf, PathBuf, Option<u32>)>>,
}

/// A film whose frames are jobs.
pub struct LoadedFilm {
    pub film: Film,
    inputs: Inputs,
    notes: Vec<String>,
}

/// Where one job's files go.
pub struct Places {
    pub output: PathBuf,
    record: PathBuf,
    buffers: Option<PathBuf>,
}

impl Places {
    /// Beside its record, and true for as long as that is.
    fn labels(&self) -> PathBuf {
        self.record.with_extension("labels")
    }
}

fn folder_of<'a>(job: &Job<'a>) -> &'a Path {
    job.scene.parent().unwrap_or(Path::new(""))
}

/// Species files often lie beside the scenes that use them.
pub fn is_species(job: &Job) -> bool {
    let has_its_keys = || {
        let file = Source::read(job.scene)?.parse()?;
        species::species_key(&file).map(|key| key.is_some())
    };
    job.in_folder && has_its_keys().unwrap_or(false)
}

impl<'a> JobRunner<'a> {
    pub fn new(batch: &'a Batch, plan: &'a Plan, stop: &'a AtomicBool) -> Self {
        let digests = Digests::default();
        let palette = batch.overrides.palette.as_ref().map(|path| digests.of(path));
        let Batch { scale, overrides, timing, options, .. } = batch;
        let settings =
            (scale, overrides.seed, palette, &overrides.values, timing.frames, timing.fps, options.painter);
        let keeps_size = batch.keep_size && matches!(batch.format, BatchFormat::Mp4 | BatchFormat::Webm);
        let recipe = format!(
            "{} {settings:?}{}",
            env!("CARGO_PKG_VERSION"),
            if keeps_size { " as it is" } else { "" }
        );
        Self {
            batch,
            plan,
            stop,
            recipe,
            digests,
            memory: MemoryBudget::default(),
            labelled: Default::default(),
        }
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
        let mut record = self.batch.output.join(record::FOLDER).join(&file);
        record.as_mut_os_string().push(".done");
        let buffers = self.batch.buffers.as_ref().map(|folder| folder.join(name));
        Places { output: self.batch.output.join(file), record, buffers }
    }

    fn recipe(&self, job: &Job) -> String {
        format!("{} {:?} {:?}", self.recipe, job.scene.file_name().unwrap_or_default(), job.values)
    }

    /// A film in one file has a folder of arrays for each frame.
    fn buffer_bytes(&self, places: &Places) -> Option<u64> {
        let by_frame = self.batch.format.is_film() && self.batch.format != BatchFormat::Frames;
        places.buffers.as_ref().map(|folder| record::buffer_bytes(folder, 1 + usize::from(by_frame)))
    }

    fn arrays(&self) -> Option<Vec<String>> {
        Some(self.batch.arrays.as_ref()?.iter().map(|&own| Buffer::NAMES[own as usize].into()).collect())
    }

    /// Reports the job as skipped if its record still holds.
    fn skips(&self, job: &Job, loaded: Option<&LoadedFilm>, places: &Places, report: &mut JobReport) -> bool {
        let has_arrays = |record: &JobRecord| match (&record.arrays, self.arrays()) {
            (Some(had), wanted) => wanted.is_some_and(|wanted| wanted.iter().all(|name| had.contains(name))),
            (None, _) => true,
        };
        let holds = |record: &JobRecord| {
            let sound = |loaded: &LoadedFilm| {
                loaded.inputs == record.inputs && loaded.inputs.values().all(Option::is_some)
            };
            record.recipe == self.recipe(job)
                && loaded.map_or_else(|| self.digests.unchanged(folder_of(job), &record.inputs), sound)
                && record::digest(&places.output).as_ref() == Some(&record.output)
                && self
                    .buffer_bytes(places)
                    .is_none_or(|bytes| record.buffer_bytes == Some(bytes) && has_arrays(record))
                && (self.batch.coco.is_none() || places.labels().is_file())
        };
        let Some(record) =
            JobRecord::read(&places.record).filter(|record| !self.batch.force && holds(record))
        else {
            return false;
        };
        report.drawn(JobStatus::Skipped, record.adapter);
        report.notes = record.notes;
        self.note_labels(places, report.frame);
        true
    }

    fn load(&self, job: &Job) -> Result<(Scene, Inputs)> {
        let overrides = job.overrides(self.batch);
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
            let (film, _reservation) =
                (Film::new(&scene, &self.batch.timing)?, self.memory.take(&scene, self.batch));
            let mut stopped = false;
            self.make_way(&scene, &places)?;
            let destination = Destination::file(&places.output)?;
            let saved = film.save_while(renderer, &destination, self.recorder(&places)?, |_| {
                stopped = self.stopped();
                !stopped
            });
            if saved.is_err() && stopped {
                return Ok(ControlFlow::Break(()));
            }
            saved?;
        }
        self.record(job, inputs, &places, renderer, report)
    }

    /// Reads a film, and takes away the frames that an earlier, longer one left past its end.
    pub fn loaded(&self, job: &Job) -> Result<LoadedFilm> {
        let (scene, inputs) = self.load(job)?;
        let film = Film::new(&scene, &self.batch.timing)?;
        let records = std::fs::read_dir(self.batch.output.join(record::FOLDER).join(&job.name));
        let number =
            |entry: std::fs::DirEntry| entry.file_name().to_str()?.strip_suffix(".png.done")?.parse().ok();
        for frame in
            records.into_iter().flatten().flatten().filter_map(number).filter(|&n| n >= film.frames())
        {
            let places = self.places(job, Some(frame));
            [&places.output, &places.labels(), &places.record]
                .into_iter()
                .try_for_each(|path| record::remove(path))?;
        }
        Ok(LoadedFilm { film, inputs, notes: scene.remarks().to_vec() })
    }

    pub fn frame(
        &self,
        job: &Job,
        loaded: &LoadedFilm,
        frame: u32,
        renderer: &mut Renderer,
        report: &mut JobReport,
    ) -> Result<ControlFlow<()>> {
        let places = self.places(job, Some(frame));
        if self.skips(job, Some(loaded), &places, report) {
            return Ok(ControlFlow::Continue(()));
        }
        report.notes.extend(loaded.notes.iter().filter(|_| frame == 0).cloned());
        self.still(&loaded.film.frame(frame), &places, renderer)?;
        self.record(job, loaded.inputs.clone(), &places, renderer, report)
    }

    fn still(&self, scene: &Scene, places: &Places, renderer: &mut Renderer) -> Result<()> {
        self.make_way(scene, places)?;
        let _reservation = self.memory.take(scene, self.batch);
        self.recorder(places)?.still(renderer, scene, &places.output).map(drop)
    }

    fn recorder(&self, places: &Places) -> Result<Recorder> {
        Recorder::new(
            &self.batch.take(places.buffers.clone()),
            self.batch.coco.as_ref().map(|_| places.labels()),
        )
    }

    fn note_labels(&self, places: &Places, frame: Option<u32>) {
        if self.batch.coco.is_some() {
            lock(&self.labelled).push((places.output.clone(), places.labels(), frame));
        }
    }

    /// Joins the labels of the jobs, in order of their names.
    pub fn write_labels(&self) -> Result<()> {
        let (Some(path), mut jobs) = (&self.batch.coco, lock(&self.labelled)) else { return Ok(()) };
        jobs.sort_unstable();
        coco::write(path, &mut |take| {
            jobs.iter().try_for_each(|(output, lines, frame)| {
                let file = coco::file_name(output, path);
                let mut named = |own: LabelledImage| {
                    take(LabelledImage { file: file.clone(), frame: frame.or(own.frame), ..own })
                };
                LabelledImage::read_each(std::fs::File::open(lines)?, &mut named)
            })
        })
    }

    /// Refuses a job that could not be written, or else takes away its record.
    fn make_way(&self, scene: &Scene, places: &Places) -> Result<()> {
        scene.check_scale(self.batch.scale)?;
        scene.check_output(&places.output)?;
        // A file that no job wrote may be another job's input.
        if places.output.is_file() && !places.record.is_file() {
            self.plan.inputs().check(&places.output)?;
        }
        record::remove(&places.record).and_then(|()| record::remove(&places.labels()))
    }

    fn record(
        &self,
        job: &Job,
        inputs: Inputs,
        places: &Places,
        renderer: &mut Renderer,
        report: &mut JobReport,
    ) -> Result<ControlFlow<()>> {
        report.notes.extend(renderer.take_remarks());
        let record = JobRecord {
            recipe: self.recipe(job),
            inputs,
            output: record::digest(&places.output).unwrap_or_default(),
            buffer_bytes: self.buffer_bytes(places),
            arrays: self.arrays(),
            adapter: renderer.adapter().map(|adapter| adapter.name.clone()),
            notes: report.notes.clone(),
        };
        record.write(&places.record)?;
        self.note_labels(places, report.frame);
        report.drawn(JobStatus::Done, record.adapter);
        Ok(ControlFlow::Continue(()))
    }
}
