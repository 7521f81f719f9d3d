//! Times the stages of a frame, or the frames of a game.

use crate::device::{DeviceCost, Gpu};
use crate::error::Result;
use crate::model::PreparedScene;
use crate::render::{Backend, Cost, Extras, Options, Pixels, Renderer, Request, Timing};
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
    /// From primitives in host memory to each object's buffers in host memory: upload, binning, shadows and readback
    /// included. Where tracing and painting overlap, their time is shared out.
    pub raster_ms: f64,
    /// From there to the picture.
    pub paint_ms: f64,
    /// The compositor's part of that: the z-buffer, the ground and the rules where objects meet.
    pub compose_ms: f64,
    /// All three, without encoding a file.
    pub frame_ms: f64,
    /// On the shaders.
    #[serde(flatten)]
    pub device: Option<DeviceBenchmark>,
}

/// What a median frame asks of a device.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeviceBenchmark {
    /// The time of all passes by timestamp queries, if the adapter has those.
    pub device_ms: Option<f64>,
    /// The frame's time less that spent waiting for the device. On a software adapter nothing is overlapped.
    pub host_ms: f64,
    /// Calls that hand work to the device.
    pub submits: u32,
    /// Sent to the device.
    pub upload_bytes: u64,
    /// Read from it, the picture aside.
    pub readback_bytes: u64,
    /// Of the picture, read from it.
    pub picture_bytes: u64,
}

impl DeviceBenchmark {
    fn of(frames: &[(Duration, Option<DeviceCost>)]) -> Option<Self> {
        let frames: Vec<(Duration, DeviceCost)> =
            frames.iter().map(|&(time, cost)| Some((time, cost?))).collect::<Option<_>>()?;
        let median = |count: fn(&DeviceCost) -> u64| {
            let mut counts: Vec<u64> = frames.iter().map(|frame| count(&frame.1)).collect();
            *counts.select_nth_unstable(frames.len() / 2).1
        };
        Some(Self {
            device_ms: frames
                .iter()
                .any(|frame| frame.1.passes.is_some())
                .then(|| median_ms(frames.iter().map(|frame| frame.1.passes.unwrap_or_default()))),
            host_ms: median_ms(frames.iter().map(|(time, cost)| time.saturating_sub(cost.waiting))),
            submits: median(|cost| cost.submits.into()) as u32,
            upload_bytes: median(|cost| cost.upload_bytes),
            readback_bytes: median(|cost| cost.readback_bytes),
            picture_bytes: median(|cost| cost.picture_bytes),
        })
    }
}

fn median_ms(times: impl IntoIterator<Item = Duration>) -> f64 {
    let mut times: Vec<Duration> = times.into_iter().collect();
    times.sort_unstable();
    (times[times.len() / 2] + times[(times.len() - 1) / 2]).as_micros() as f64 / 2000.0
}

/// It stays on one back end, which under `auto` is a hardware GPU whenever there is one.
fn measuring(options: &Options) -> Result<Renderer> {
    let mut options = options.clone();
    if options.is_open() {
        let has_hardware = Gpu::find(None).is_ok_and(|adapter| adapter.hardware);
        options.backend = if has_hardware { Backend::Gpu } else { Backend::Cpu };
    }
    Renderer::new(&options).map(Renderer::measuring)
}

/// Times what [`Renderer::render`] does with a scene. Under `auto` it takes a hardware GPU whenever there is one.
pub fn bench(scene: &Scene, options: &Options, runs: NonZeroU32) -> Result<Benchmark> {
    let mut renderer = measuring(&Options { cache_bytes: Some(0), ..options.clone() })?;
    let scene = &*scene.still()?;
    let mut run = |_| {
        let start = Instant::now();
        let prepared = PreparedScene::new(scene, renderer.painter())?;
        let preparing = start.elapsed();
        let (picture, cost) = renderer.frame(&prepared, Extras::default())?;
        std::hint::black_box(picture);
        Ok((Cost { build: cost.build + preparing, ..cost }, (start.elapsed(), renderer.take_device_cost())))
    };
    let (warm_up, _) = run(0)?;
    let (costs, frames): (Vec<Cost>, Vec<_>) = (0..runs.get()).map(run).collect::<Result<_>>()?;
    let (median, adapter) =
        (|stage: fn(&Cost) -> Duration| median_ms(costs.iter().map(stage)), renderer.adapter());
    Ok(Benchmark {
        backend: if adapter.is_some() { "gpu" } else { "cpu" },
        adapter: adapter.map(|adapter| adapter.name.clone()),
        hardware: adapter.is_some_and(|adapter| adapter.hardware),
        threads: rayon::current_num_threads(),
        runs: runs.get(),
        objects: scene.object_count(),
        primitives: warm_up.primitives,
        build_ms: median(|cost| cost.build),
        raster_ms: median(|cost| cost.raster),
        paint_ms: median(|cost| cost.paint + cost.compose),
        compose_ms: median(|cost| cost.compose),
        frame_ms: median_ms(frames.iter().map(|frame| frame.0)),
        device: DeviceBenchmark::of(&frames),
    })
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
    /// On the shaders, of the second half.
    #[serde(flatten)]
    pub device: Option<DeviceBenchmark>,
}

fn play(
    scene: &Scene,
    timing: &Timing,
    mut renderer: Renderer,
    mut draw: impl FnMut(&mut Renderer, &Scene, &Request) -> Result<crate::Frame>,
) -> Result<LiveBenchmark> {
    let film = crate::Film::new(scene, timing)?;
    let (frames, fps, mut scene) = (film.frames(), film.fps(), scene.clone());
    scene.set(Animation::new().frames(frames).fps(fps))?;
    let play = |frame: u32| {
        let start = Instant::now();
        draw(&mut renderer, &scene, &Request::at(f64::from(frame) / fps))?;
        Ok((start.elapsed(), renderer.take_device_cost()))
    };
    let all: Vec<_> = (0..frames).map(play).collect::<Result<_>>()?;
    let (live, adapter) = (&all[all.len() / 2..], renderer.adapter());
    Ok(LiveBenchmark {
        backend: if adapter.is_some() { "gpu" } else { "cpu" },
        adapter: adapter.map(|adapter| adapter.name.clone()),
        hardware: adapter.is_some_and(|adapter| adapter.hardware),
        threads: rayon::current_num_threads(),
        frames,
        objects: scene.object_count(),
        first_ms: median_ms([all[0].0]),
        live_ms: median_ms(live.iter().map(|frame| frame.0)),
        live_worst_ms: median_ms(live.iter().map(|frame| frame.0).max()),
        cache_bytes: renderer.cache_bytes(),
        device: DeviceBenchmark::of(live),
    })
}

/// Plays a scene's film as a game would: each frame goes from the scene at its time to RGBA in one buffer.
pub fn bench_frames(scene: &Scene, options: &Options, timing: &Timing) -> Result<LiveBenchmark> {
    let mut rgba = vec![0; 4 * scene.size.x as usize * scene.size.y as usize];
    play(scene, timing, measuring(options)?, |renderer, scene, request| {
        renderer.render_into(scene, request, Pixels::Rgba(&mut rgba))
    })
}

/// Like [`bench_frames`], but each frame goes into a texture, and is timed until the device has finished it. That
/// takes the shaders, on any adapter.
pub fn bench_texture(scene: &Scene, options: &Options, timing: &Timing) -> Result<LiveBenchmark> {
    if options.backend == Backend::Cpu {
        return Err(crate::Error::input("the CPU back end cannot draw into a texture"));
    }
    let own = Renderer::new(&Options { backend: Backend::Gpu, ..options.clone() })?;
    let gpu = own.gpu().expect("that back end has a device");
    #[cfg(not(feature = "gpu"))]
    unreachable!("{:?} opened for {scene:?} and {timing:?}", gpu.adapter);
    #[cfg(feature = "gpu")]
    {
        let most = gpu.device.limits().max_texture_dimension_2d;
        if scene.size.max_element() as u32 > most {
            return Err(crate::Error::input(format!(
                "a texture of {} may have {most} pixels a side",
                gpu.adapter.name
            )));
        }
        let texture =
            gpu.texture(scene.size, wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
        let renderer = Renderer::with_device(
            &gpu.device,
            &gpu.queue,
            &Options { backend: Backend::Gpu, adapter: None, fall_back: false, ..options.clone() },
        )?;
        let report = play(scene, timing, renderer.measuring(), |renderer, scene, request| {
            renderer.render_to_texture(scene, request, &texture)
        });
        gpu.check().and(report)
    }
}
