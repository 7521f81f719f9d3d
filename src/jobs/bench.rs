//! Times the stages of a frame, or the frames of a game.

use crate::error::Result;
use crate::model::PreparedScene;
use crate::render::{Cost, Extras, Options, Pixels, Renderer, Request, Timing};
use crate::scene::Scene;
use crate::scene::spec::Animation;
use serde::Serialize;
use std::num::NonZeroU32;
use std::time::Duration;
use web_time::Instant;

/// Median times in milliseconds, after a warm-up run, with no work kept between runs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Benchmark {
    /// `cpu` or `gpu`.
    pub backend: &'static str,
    /// The name of the adapter that ran the shaders.
    pub adapter: Option<String>,
    /// Whether that was a hardware GPU.
    pub hardware: bool,
    /// CPU threads.
    pub threads: usize,
    /// Timed runs.
    pub runs: u32,
    /// Objects in the scene.
    pub objects: usize,
    /// Cones and superellipsoids given to the rasterizer.
    pub primitives: usize,
    /// From scene to primitives.
    pub build_ms: f64,
    /// From primitives in host memory to the resolved z-buffer's tiles in host memory: binning, upload,
    /// shadows and readback included.
    pub raster_ms: f64,
    /// From there to the picture.
    pub paint_ms: f64,
    /// All three, without encoding a file.
    pub frame_ms: f64,
}

/// Times a scene. Under `auto` it takes a hardware GPU whenever there is one.
pub fn bench(scene: &Scene, options: &Options, runs: NonZeroU32) -> Result<Benchmark> {
    let mut renderer =
        Renderer::new(&Options { pictures: Some(u64::MAX), cache_bytes: Some(0), ..options.clone() })?;
    let scene = &*scene.still()?;
    let mut run = |_| {
        let start = Instant::now();
        let prepared = PreparedScene::new(scene, renderer.painter())?;
        let preparing = start.elapsed();
        let (picture, cost) =
            renderer.frame(&prepared, Extras { resolved: Some(&mut |_, _| ()), objects: None })?;
        std::hint::black_box(picture);
        Ok((Cost { build: cost.build + preparing, ..cost }, start.elapsed()))
    };
    let (warm_up, _) = run(0)?;
    let timed: Vec<(Cost, Duration)> = (0..runs.get()).map(run).collect::<Result<_>>()?;
    let median = |stage: fn(&(Cost, Duration)) -> Duration| median_ms(timed.iter().map(stage).collect());
    let adapter = renderer.adapter();
    Ok(Benchmark {
        backend: if adapter.is_some() { "gpu" } else { "cpu" },
        adapter: adapter.map(|adapter| adapter.name.clone()),
        hardware: adapter.is_some_and(|adapter| adapter.hardware),
        threads: rayon::current_num_threads(),
        runs: runs.get(),
        objects: scene.object_count(),
        primitives: warm_up.primitives,
        build_ms: median(|run| run.0.build),
        raster_ms: median(|run| run.0.raster),
        paint_ms: median(|run| run.0.paint),
        frame_ms: median(|run| run.1),
    })
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    (times[times.len() / 2] + times[(times.len() - 1) / 2]).as_micros() as f64 / 2000.0
}

/// Times in milliseconds of frames that follow each other through one renderer.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LiveBenchmark {
    /// `cpu` or `gpu`.
    pub backend: &'static str,
    /// The name of the adapter that ran the shaders.
    pub adapter: Option<String>,
    /// Whether that was a hardware GPU.
    pub hardware: bool,
    /// CPU threads.
    pub threads: usize,
    /// Frames played.
    pub frames: u32,
    /// Objects in the scene.
    pub objects: usize,
    /// The first frame, for which nothing was kept.
    pub first_ms: f64,
    /// The median of the second half.
    pub live_ms: f64,
    /// The worst of the second half.
    pub live_worst_ms: f64,
    /// What the renderer holds at the end.
    pub cache_bytes: usize,
}

/// Plays a scene's film as a game would: each frame goes from the scene at its time to RGBA in one buffer.
pub fn bench_frames(scene: &Scene, options: &Options, timing: &Timing) -> Result<LiveBenchmark> {
    let film = crate::Film::new(scene, timing)?;
    let (frames, fps, mut scene) = (film.frames(), film.fps(), scene.clone());
    scene.set(Animation::new().frames(frames).fps(fps))?;
    let mut renderer = Renderer::new(&Options { pictures: Some(u64::MAX), ..options.clone() })?;
    let mut rgba = vec![0; 4 * scene.size.x as usize * scene.size.y as usize];
    let play = |frame: u32| {
        let start = Instant::now();
        renderer.render_into(&scene, &Request::at(f64::from(frame) / fps), Pixels::Rgba(&mut rgba))?;
        Ok(start.elapsed())
    };
    let times: Vec<Duration> = (0..frames).map(play).collect::<Result<_>>()?;
    let (live, adapter) = (&times[times.len() / 2..], renderer.adapter());
    Ok(LiveBenchmark {
        backend: if adapter.is_some() { "gpu" } else { "cpu" },
        adapter: adapter.map(|adapter| adapter.name.clone()),
        hardware: adapter.is_some_and(|adapter| adapter.hardware),
        threads: rayon::current_num_threads(),
        frames,
        objects: scene.object_count(),
        first_ms: median_ms(vec![times[0]]),
        live_ms: median_ms(live.to_vec()),
        live_worst_ms: median_ms(live.iter().max().into_iter().copied().collect()),
        cache_bytes: renderer.cache_bytes(),
    })
}
