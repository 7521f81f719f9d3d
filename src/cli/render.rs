use super::flags::{EngineFlags, LabelFlags, PictureFlags, SceneFlags, TimingFlags};
use super::{Failure, Outcome, bar, notes, remark};
use crate::jobs::Recorder;
use crate::{Backend, Film, Options, Picture, Renderer, Scene, Shard, Take};
use std::path::PathBuf;
use std::process::ExitCode;

/// Draws a scene as a picture (.png, .txt) or a film (.gif, .apng, .aseprite, .mp4, .webm, 'frames/%04d.png')
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  dotform render scenes/herd.toml -o herd.png\n  \
                        dotform render scenes/crossing.toml -o crossing.gif --frames 96 --fps 12\n  \
                        dotform render tracks.csv -o tracks.gif")]
pub struct Render {
    /// A scene file, TOML or JSON; or a log, a BVH file or a model
    scene: PathBuf,
    #[command(flatten)]
    picture: PictureFlags,
    #[command(flatten)]
    timing: TimingFlags,
    /// Draws only these frames of the film, counted from 0: `100-199`, `100-` or `7`
    #[arg(long, value_name = "FIRST-LAST", value_parser = range)]
    range: Option<(u32, Option<u32>)>,
    /// Draws share I of N of the numbered frames, counted from 0; `auto/N` takes I from Slurm or Kubernetes
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Also writes the arrays behind the picture (.npy) and their legend into this folder
    #[arg(long, value_name = "DIR")]
    buffers: Option<PathBuf>,
    #[command(flatten)]
    labels: LabelFlags,
    #[command(flatten)]
    scene_flags: SceneFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

fn range(text: &str) -> Result<(u32, Option<u32>), String> {
    let number =
        |text: &str| text.trim().parse::<u32>().map_err(|_| "expected FIRST-LAST, FIRST- or one frame");
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Ok((number(first)?, (!last.is_empty()).then(|| number(last)).transpose()?))
}

impl Render {
    pub fn run(self) -> Outcome {
        let named_as_film = Film::is_name(&self.picture.output);
        let timing = self.timing.timing();
        let timed = timing.frames.is_some() || self.range.is_some();
        if self.shard.is_some() && !(named_as_film && Picture::check_name(&self.picture.output).is_ok()) {
            return Err(Failure::Call("shards write numbered frames, as in -o 'frames/%04d.png'".into()));
        }
        if self.labels.coco.is_some() && self.picture.prints() {
            return Err(Failure::Call("COCO labels name their pictures, so those must go to a file".into()));
        }
        if !named_as_film && !timed {
            self.picture.check()?;
        }
        let scene = self.scene_flags.load(&self.scene)?;
        self.picture.check_for(&scene)?;
        if !named_as_film && !timed && timing.fps.is_none() {
            return self.still(&scene);
        }
        let (film, mut take) = (Film::new(&scene, &timing)?, self.take());
        take.range =
            self.range.map(|(first, last)| first..last.map_or(film.frames(), |last| last.saturating_add(1)));
        let frames = film.range(&take)?;
        if !named_as_film && (frames.len() == 1 || !timed) {
            self.picture.check()?;
            return self.still(&film.frame(frames.start));
        }

        // Every shard counts the whole film, so that all choose the same back end.
        let mut options = self.options();
        options.pictures = Some(frames.len() as u64);
        let frames = self.shard.unwrap_or_default().part(frames);
        if frames.is_empty() {
            remark("this shard has no frames: there are more shards than frames");
            return Ok(ExitCode::SUCCESS);
        }
        take.range = Some(frames.clone());
        let mut renderer = Renderer::new(&options)?;
        let (bar, mut said) = (bar(frames.len(), "frames"), options.backend == Backend::Cpu);
        film.save(&mut renderer, &self.picture.output, &take, |renderer| {
            if !std::mem::replace(&mut said, true) {
                bar.suspend(|| renderer.backend_remark().map(remark));
            }
            bar.inc(1);
        })?;
        bar.finish_and_clear();
        notes(renderer.take_remarks());
        Ok(ExitCode::SUCCESS)
    }

    fn take(&self) -> Take {
        let (scale, LabelFlags { arrays, coco }) = (self.picture.scale, &self.labels);
        let (buffers, arrays, coco) = (self.buffers.clone(), arrays.clone(), coco.clone());
        Take { range: None, scale: scale.unwrap_or(1), keep_size: scale.is_some(), buffers, arrays, coco }
    }

    fn options(&self) -> Options {
        let mut options = self.engine.options();
        options.fall_back = true;
        options
    }

    fn still(&self, scene: &Scene) -> Outcome {
        let mut options = self.options();
        options.cache_bytes = Some(0);
        let mut renderer = Renderer::new(&options)?;
        let (take, output) = (self.take(), &self.picture.output);
        let to_print = match self.picture.prints() {
            true => Some(Recorder::new(&take, None)?.draw(&mut renderer, scene, output, None)?),
            false => renderer.save(scene, output, &take).map(|_| None)?,
        };
        renderer.backend_remark().filter(|_| options.backend != Backend::Cpu).inspect(|text| remark(text));
        notes(renderer.take_remarks());
        to_print.map_or(Ok(ExitCode::SUCCESS), |picture| self.picture.write(picture))
    }
}
