use super::flags::{EngineFlags, LabelFlags, SceneFlags, TimingFlags};
use super::signals::Caught;
use super::{Failure, Outcome, WRONG_INPUT, bar, one_line, print, remark};
use crate::{BatchFormat, ErrorKind, JobReport, JobStatus, Shard, Sweep, Tally};
use indicatif::ProgressBar;
use std::fs::File;
use std::io::{self, BufRead, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

/// Draws many scenes into one folder, skipping those that are up to date
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  dotform batch scenes -o out --report out.jsonl\n  \
                        dotform batch scenes/camp.toml -o out --sweep seed=1..4 --sweep hour=dawn,noon\n  \
                        dotform batch scenes -o out --shard 0/4")]
pub struct Batch {
    /// Scene files, folders of them, or `-` for a list on standard input, one path a line
    #[arg(required = true, value_name = "SCENE_OR_FOLDER")]
    scenes: Vec<PathBuf>,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Also looks in folders within folders, and repeats them in the output
    #[arg(short, long)]
    recursive: bool,
    /// Draws each scene with each value: seed=1..100, hour=dawn,noon, heading=0..315:45, size=16,32, or any dotted key
    #[arg(long, value_name = "KEY=VALUES")]
    sweep: Vec<Sweep>,
    /// What each job writes [default: png, or frames with --frames or --fps]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Enlarges the output N times with hard edges [default: 1, or for a video to about 720 rows]
    #[arg(long, value_name = "N")]
    scale: Option<u32>,
    /// Also writes each picture's arrays (.npy) and legend into DIR/NAME/
    #[arg(long, value_name = "DIR")]
    buffers: Option<PathBuf>,
    #[command(flatten)]
    labels: LabelFlags,
    /// Takes share I of N, counted from 0; `auto/N` takes I from a Slurm array or a Kubernetes indexed job
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Redoes jobs that are up to date
    #[arg(long)]
    force: bool,
    /// Jobs in hand at once [default: one a core, and two more on a GPU]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Writes a line of JSON for each job into this file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Prints a line of JSON for each job
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    timing: TimingFlags,
    #[command(flatten)]
    scene_flags: SceneFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Png,
    Txt,
    Gif,
    Apng,
    Aseprite,
    Mp4,
    Webm,
    /// NAME/0000.png and so on, each frame a job of its own
    Frames,
}

/// The paths on standard input, as `find`, `find -print0` or an editor wrote them.
fn listed() -> io::Result<Vec<PathBuf>> {
    let input = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(io::stdin());
    let mut paths = Vec::new();
    for line in io::BufReader::new(input).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        let names = line.split(['\0', '\r']).map(|name| name.trim().trim_matches('"'));
        paths.extend(names.filter(|name| !name.is_empty()).map(PathBuf::from));
    }
    Ok(paths)
}

/// The report's file, which only ever holds whole lines. It is begun at the first job, so that a run which is
/// refused leaves an earlier report alone.
struct ReportFile {
    path: PathBuf,
    file: Option<File>,
    bytes: u64,
}

impl ReportFile {
    fn open(&mut self) -> io::Result<&mut File> {
        let file = match self.file.take() {
            Some(file) => file,
            None => {
                self.path.parent().map(std::fs::create_dir_all).transpose()?;
                File::create(&self.path)?
            }
        };
        Ok(self.file.insert(file))
    }

    fn add(&mut self, line: &str) -> io::Result<()> {
        let whole = self.bytes;
        let file = self.open()?;
        file.write_all(format!("{line}\n").as_bytes()).inspect_err(|_| drop(file.set_len(whole)))?;
        self.bytes += line.len() as u64 + 1;
        Ok(())
    }
}

/// Tells the user how it goes. Nothing that goes wrong in the telling stops the work.
struct Reporter {
    bar: ProgressBar,
    /// With no bar to see, each job gets a line.
    logs: bool,
    json: bool,
    file_report: Option<ReportFile>,
    engines: Vec<Option<String>>,
    /// A sweep often has one thing to say of every job.
    said: String,
    /// Something other than a user's file was at fault.
    troubled: bool,
}

impl Reporter {
    fn say(&mut self, heading: String, text: String) {
        let repeated = std::mem::replace(&mut self.said, text) == self.said;
        self.bar.suspend(|| {
            remark(format_args!("{heading}: {}", if repeated { "as above" } else { &self.said }))
        });
    }

    fn lost(&mut self, what: impl std::fmt::Display, cause: impl std::fmt::Display) {
        self.troubled = true;
        self.say("error".into(), format!("the jobs go on, but the report to {what} ends here: {cause}"));
    }

    fn job(&mut self, job: &JobReport, tally: &Tally) {
        let ended = tally.jobs - tally.left();
        if job.status == JobStatus::Done && !self.engines.contains(&job.adapter) {
            self.engines.push(job.adapter.clone());
            let adapter =
                job.adapter.as_ref().and_then(|name| crate::adapters().into_iter().find(|a| a.name == *name));
            let engine = adapter
                .map_or("the CPU".into(), |a| format!("{} ({})", a.name, super::devices::kind(a.hardware)));
            self.bar.suspend(|| remark(format_args!("using {engine}")));
        }
        // A file's name must not pass for more lines of the log.
        let (scene, output) = (one_line(&job.scene), one_line(&job.output));
        let about = |text: String| text.replace(&job.scene, &scene).replace(&job.output, &output);
        match (job.status, &job.error) {
            (_, Some(error)) => {
                self.troubled |= error.kind() != ErrorKind::Input;
                self.say(format!("[{ended}/{}] {output} failed", tally.jobs), about(error.to_string()));
            }
            (JobStatus::Done, _) => {
                if self.logs {
                    remark(format_args!("[{ended}/{}] {output} in {:.0} ms", tally.jobs, job.ms));
                }
                job.notes.iter().for_each(|note| self.say(format!("note on {output}"), about(note.clone())));
            }
            (JobStatus::Ignored, _) => self.say(format!("note on {scene}"), "a species, not a scene".into()),
            _ => {}
        }
        self.bar.set_length(tally.jobs as u64);
        self.bar.set_position(ended as u64);
        if !self.json && self.file_report.is_none() {
            return;
        }
        let line = serde_json::to_string(job).expect("a report is plain data");
        if let Some(Err(failure)) = self.json.then(|| self.bar.suspend(|| print(&line))) {
            self.json = false;
            self.lost("standard output", failure);
        }
        if let Some(mut file_report) = self.file_report.take() {
            match file_report.add(&line) {
                Ok(()) => self.file_report = Some(file_report),
                Err(cause) => self.lost(file_report.path.display(), cause),
            }
        }
    }
}

impl Batch {
    fn batch(&self) -> Result<crate::Batch, Failure> {
        let mut scenes = self.scenes.clone();
        scenes.retain(|path| path != Path::new("-"));
        if scenes.len() < self.scenes.len() {
            scenes.extend(
                listed()
                    .map_err(|cause| Failure::Call(format!("cannot read the list of scenes: {cause}")))?,
            );
        }
        let mut batch = crate::Batch::new(scenes, &self.output);
        (batch.overrides, batch.timing) = (self.scene_flags.overrides(), self.timing.timing());
        let timed = batch.timing.frames.is_some() || batch.timing.fps.is_some();
        batch.format = match self.format.unwrap_or(if timed { Format::Frames } else { Format::Png }) {
            Format::Png => BatchFormat::Png,
            Format::Txt => BatchFormat::Text,
            Format::Gif => BatchFormat::Gif,
            Format::Apng => BatchFormat::Apng,
            Format::Aseprite => BatchFormat::Aseprite,
            Format::Mp4 => BatchFormat::Mp4,
            Format::Webm => BatchFormat::Webm,
            Format::Frames => BatchFormat::Frames,
        };
        (batch.recursive, batch.sweeps, batch.force) = (self.recursive, self.sweep.clone(), self.force);
        (batch.scale, batch.buffers) = (self.scale.unwrap_or(1), self.buffers.clone());
        (batch.arrays, batch.coco) = (self.labels.arrays.clone(), self.labels.coco.clone());
        batch.keep_size = self.scale.is_some();
        (batch.shard, batch.workers) = (self.shard.unwrap_or_default(), self.jobs);
        (batch.report, batch.options) = (self.report.clone(), self.engine.options());
        batch.options.fall_back = true;
        Ok(batch)
    }

    pub fn run(self) -> Outcome {
        let (batch, started) = (self.batch()?, Instant::now());
        // With no handlers a signal ends the run at once, which loses nothing that is finished.
        // The first lets the jobs in hand finish.
        let caught = Caught::new().unwrap_or_default();
        let mut reporter = Reporter {
            bar: bar(0, "jobs"),
            logs: !io::stderr().is_terminal(),
            json: self.json,
            file_report: self.report.map(|path| ReportFile { path, file: None, bytes: 0 }),
            engines: Vec::new(),
            said: String::new(),
            troubled: false,
        };
        let tally = batch.run(&caught.stop, |job, tally| reporter.job(job, tally))?;
        reporter.bar.finish_and_clear();
        if let Some(Err(cause)) = reporter.file_report.as_mut().map(ReportFile::open) {
            reporter.lost("its file", cause);
        }
        let (Tally { done, skipped, failed, .. }, seconds) = (tally, started.elapsed().as_secs_f64());
        remark(format_args!("{done} done, {skipped} up to date, {failed} failed, in {seconds:.1} s"));
        if tally.left() > 0 {
            remark(format_args!("stopped with {} left: the same command carries on from here", tally.left()));
            caught.pass_on();
        }
        Ok(match (reporter.troubled || tally.left() > 0, failed) {
            (true, _) => ExitCode::FAILURE,
            (false, 0) => ExitCode::SUCCESS,
            (false, _) => WRONG_INPUT.into(),
        })
    }
}
