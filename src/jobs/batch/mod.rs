//! Many renders in one run: planned first, drawn side by side, and each finished for good as it ends.

mod job;
mod plan;
mod pool;
mod record;
mod report;
mod shard;
mod sweep;
#[cfg(all(test, feature = "gpu"))]
mod tests;

pub use report::{JobReport, JobStatus, Tally};
pub use shard::Shard;
pub use sweep::Sweep;

use crate::error::{Error, Result};
use crate::export::{Destination, coco};
use crate::jobs::Take;
use crate::render::{Buffer, Options, Timing};
use crate::scene::Overrides;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

/// What each job of a batch writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BatchFormat {
    /// `NAME.png`
    #[default]
    Png,
    /// `NAME.txt`, the text dump.
    Text,
    /// `NAME.gif`
    Gif,
    /// `NAME.apng`
    Apng,
    /// `NAME.aseprite`
    Aseprite,
    /// `NAME/0000.png` and so on. Each frame is a job of its own.
    Frames,
    /// `NAME.mp4`, through `ffmpeg`.
    Mp4,
    /// `NAME.webm`, through `ffmpeg`.
    Webm,
}

impl BatchFormat {
    fn extension(self) -> &'static str {
        match self {
            Self::Png | Self::Frames => "png",
            Self::Text => "txt",
            Self::Gif => "gif",
            Self::Apng => "apng",
            Self::Aseprite => "aseprite",
            Self::Mp4 => "mp4",
            Self::Webm => "webm",
        }
    }

    fn is_film(self) -> bool {
        !matches!(self, Self::Png | Self::Text)
    }
}

/// Many scenes, drawn into one folder. A job that fails stops no other, and a rerun skips what is up to date.
///
/// ```
/// use dotform::Batch;
/// use std::sync::atomic::AtomicBool;
///
/// let folder = tempfile::tempdir().unwrap();
/// std::fs::write(folder.path().join("cat.toml"), "figure = [{ species = 'cat' }]").unwrap();
/// let mut batch = Batch::new([folder.path()], folder.path().join("out"));
/// batch.sweeps.push("hour=dawn,noon".parse()?);
/// let run = || batch.run(&AtomicBool::new(false), |job, _| println!("{:?}", job.output));
/// assert_eq!((run()?.done, run()?.skipped), (2, 2));
/// assert!(folder.path().join("out/cat_hour-dawn.png").exists());
/// # Ok::<(), dotform::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Batch {
    /// Scene files, and folders whose `.toml` and `.json` files are scenes.
    pub scenes: Vec<PathBuf>,
    /// Also looks in folders within folders, and repeats them in the output.
    pub recursive: bool,
    /// Each scene is drawn once for every combination of these values.
    pub sweeps: Vec<Sweep>,
    /// The folder to write into.
    pub output: PathBuf,
    /// What each job writes.
    pub format: BatchFormat,
    /// Enlarges each picture this many times. At 1, a video is enlarged to about 720 rows.
    pub scale: u32,
    /// Leaves a video at a scale of 1.
    pub keep_size: bool,
    /// A folder for the arrays behind each picture, which go in `NAME/`.
    pub buffers: Option<PathBuf>,
    /// The arrays to write there. Left out, all.
    pub arrays: Option<Vec<Buffer>>,
    /// A `.json` file for the COCO labels of every job of this run that is done or up to date.
    pub coco: Option<PathBuf>,
    /// The file that the caller writes its report to. It may be no input of any job, and is not taken for a scene.
    pub report: Option<PathBuf>,
    /// The share of the jobs that this run takes.
    pub shard: Shard,
    /// Redoes jobs that are up to date.
    pub force: bool,
    /// How many jobs are in hand at once. Left out, one for each thread, and two more on a GPU.
    pub workers: Option<std::num::NonZeroUsize>,
    /// Settings that replace each scene's own.
    pub overrides: Overrides,
    /// The length and rate of films.
    pub timing: Timing,
    /// The back end and the painter.
    pub options: Options,
}

impl Batch {
    /// A batch that draws each of these scenes, or the scenes in each of these folders, as a PNG.
    pub fn new(scenes: impl IntoIterator<Item = impl Into<PathBuf>>, output: impl Into<PathBuf>) -> Self {
        Self {
            scenes: scenes.into_iter().map(Into::into).collect(),
            recursive: false,
            sweeps: Vec::new(),
            output: output.into(),
            format: BatchFormat::default(),
            scale: 1,
            keep_size: false,
            buffers: None,
            arrays: None,
            coco: None,
            report: None,
            shard: Shard::default(),
            force: false,
            workers: None,
            overrides: Overrides::default(),
            timing: Timing::default(),
            options: Options { fall_back: true, ..Options::default() },
        }
    }

    /// Runs the jobs, and calls `ended` as each one ends. Once `stop` is set no more are begun.
    ///
    /// It fails only for what is wrong before any work starts, such as two scenes that would write one name.
    pub fn run(&self, stop: &AtomicBool, ended: impl FnMut(&JobReport, &Tally) + Send) -> Result<Tally> {
        self.check()?;
        let plan = plan::Plan::new(self)?;
        let report = self.report.iter().filter(|path| !report::is_report(path));
        let foreign = report.chain(self.coco.iter().filter(|path| !coco::is_coco(path)));
        foreign.filter(|path| path.is_file()).try_for_each(|path| plan.inputs().check(path))?;
        pool::run(self, &plan, stop, Box::new(ended))
    }

    /// Of a job whose arrays go to a folder.
    fn take(&self, buffers: Option<PathBuf>) -> Take {
        Take {
            scale: self.scale,
            keep_size: self.keep_size,
            buffers,
            arrays: self.arrays.clone(),
            ..Take::default()
        }
    }

    /// Refuses what would make every job fail alike.
    fn check(&self) -> Result<()> {
        if !(1..=crate::scene::MAX_PIXELS_A_SIDE as u32).contains(&self.scale) {
            return Err(Error::input(format!("a picture cannot be enlarged {} times", self.scale)));
        }
        if !self.format.is_film() && (self.timing.frames.is_some() || self.timing.fps.is_some()) {
            return Err(Error::input(
                "frames and fps go with a film's format: gif, apng, aseprite, mp4, webm or frames",
            ));
        }
        self.timing.check()?;
        self.take(self.buffers.clone()).check_arrays()?;
        if let Some(path) = &self.coco {
            coco::check_name(path, self.buffers.as_deref(), &Default::default())?;
            if self
                .report
                .as_ref()
                .is_some_and(|report| std::path::absolute(report).ok() == std::path::absolute(path).ok())
            {
                return Err(Error::input("the report and the COCO labels need a file each"));
            }
        }
        if matches!(self.format, BatchFormat::Mp4 | BatchFormat::Webm) {
            let example = self.output.join("*").with_extension(self.format.extension());
            Destination::file(&example)?.check(1, 1.0, glam::IVec2::ONE, 1)?;
        }
        if let Some(palette) = &self.overrides.palette {
            crate::palette::read_palette(palette)?;
        }
        let fixed = [("seed", self.overrides.seed.is_some()), ("palette", self.overrides.palette.is_some())];
        let mut keys: Vec<&str> = fixed.iter().filter(|key| key.1).map(|key| key.0).collect();
        for sweep in &self.sweeps {
            if keys.contains(&sweep.key()) {
                return Err(Error::input(format!("`{}` is swept, and is given a second time", sweep.key())));
            }
            keys.push(sweep.key());
        }
        Ok(())
    }
}
