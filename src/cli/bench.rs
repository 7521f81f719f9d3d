use super::flags::{EngineFlags, SceneFlags};
use super::{Outcome, print, print_json};
use crate::{DeviceBenchmark, Scene, Timing};
use std::num::NonZeroU32;
use std::path::PathBuf;

/// Prints median stage times with no work kept between runs, or the times of frames that follow each other
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  dotform bench scenes/herd.toml --backend gpu --runs 20\n  \
                        dotform bench scenes/herd.toml --set crowd={} --frames 240")]
pub struct Bench {
    /// A scene file, TOML or JSON
    scene: PathBuf,
    /// Timed runs, after one to warm up
    #[arg(long, value_name = "N", default_value = "9", conflicts_with = "frames")]
    runs: NonZeroU32,
    /// Plays this many frames through one renderer instead, as a game would
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// Frames to a second of the scene's time [default: the scene's, or 12]
    #[arg(long, value_name = "N", requires = "frames")]
    fps: Option<f64>,
    /// Draws those frames into a texture with the shaders, and not into memory
    #[arg(long, requires = "frames")]
    texture: bool,
    /// Prints the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene_flags: SceneFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

fn device(adapter: Option<String>, hardware: bool, threads: usize) -> String {
    let name =
        adapter.map_or("the CPU".into(), |name| format!("{name} ({})", super::devices::kind(hardware)));
    format!("on {name} with {threads} threads")
}

fn print_times(times: &[(&str, f64)]) -> Outcome {
    let lines: Vec<String> = times.iter().map(|(name, time)| format!("  {name:<7}{time:>10.2} ms")).collect();
    print(lines.join("\n"))
}

fn print_device(report: Option<DeviceBenchmark>) -> Outcome {
    let Some(DeviceBenchmark {
        device_ms,
        host_ms,
        submits,
        upload_bytes,
        readback_bytes,
        picture_bytes,
        ..
    }) = report
    else {
        return Ok(std::process::ExitCode::SUCCESS);
    };
    print_times(
        &[("host", host_ms)].into_iter().chain(device_ms.map(|time| ("device", time))).collect::<Vec<_>>(),
    )?;
    let [up, back, picture] = [upload_bytes, readback_bytes, picture_bytes].map(|bytes| bytes as f64 / 1e6);
    print(format_args!(
        "submits: {submits}; MB uploaded: {up:.2}; read back: {back:.2}, and {picture:.2} of picture"
    ))
}

impl Bench {
    pub fn run(self) -> Outcome {
        let scene = self.scene_flags.load(&self.scene)?;
        if self.frames.is_some() { self.live(&scene) } else { self.cold(&scene) }
    }

    fn cold(&self, scene: &Scene) -> Outcome {
        let report = crate::bench(scene, &self.engine.options(), self.runs)?;
        if self.json {
            return print_json(&report);
        }
        let device = device(report.adapter, report.hardware, report.threads);
        print(format_args!("{} objects, {} primitives, {device}", report.objects, report.primitives))?;
        print_times(&[
            ("build", report.build_ms),
            ("raster", report.raster_ms),
            ("paint", report.paint_ms),
            ("frame", report.frame_ms),
        ])?;
        print_device(report.device)?;
        print(format_args!("medians of {} runs", report.runs))
    }

    fn live(&self, scene: &Scene) -> Outcome {
        let mut timing = Timing::default();
        (timing.frames, timing.fps) = (self.frames, self.fps);
        let bench = if self.texture { crate::bench_texture } else { crate::bench_frames };
        let report = bench(scene, &self.engine.options(), &timing)?;
        if self.json {
            return print_json(&report);
        }
        print(format_args!(
            "{} objects, {}",
            report.objects,
            device(report.adapter, report.hardware, report.threads)
        ))?;
        print_times(&[
            ("first", report.first_ms),
            ("live", report.live_ms),
            ("worst", report.live_worst_ms),
        ])?;
        print_device(report.device)?;
        let kept = report.cache_bytes as f64 / f64::from(1 << 20);
        print(format_args!(
            "the median and the worst of the second half of {} frames, with {kept:.1} MiB kept",
            report.frames
        ))
    }
}
