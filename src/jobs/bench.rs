//! Times the stages of a frame.

use crate::error::Result;
use crate::model::PreparedScene;
use crate::render::{Cost, Extras, Options, Renderer};
use crate::scene::Scene;
use serde::Serialize;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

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
    let mut renderer = Renderer::new(&Options { pictures: Some(u64::MAX), ..options.clone() })?;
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
    let median = |prepared: fn(&(Cost, Duration)) -> Duration| {
        let mut times: Vec<Duration> = timed.iter().map(prepared).collect();
        times.sort_unstable();
        (times[times.len() / 2] + times[(times.len() - 1) / 2]).as_micros() as f64 / 2000.0
    };
    let adapter = renderer.adapter();
    Ok(Benchmark {
        backend: if adapter.is_some() { "gpu" } else { "cpu" },
        adapter: adapter.map(|adapter| adapter.name.clone()),
        hardware: adapter.is_some_and(|adapter| adapter.hardware),
        threads: rayon::current_num_threads(),
        runs: runs.get(),
        objects: scene.objects.len(),
        primitives: warm_up.primitives,
        build_ms: median(|run| run.0.build),
        raster_ms: median(|run| run.0.raster),
        paint_ms: median(|run| run.0.paint),
        frame_ms: median(|run| run.1),
    })
}
