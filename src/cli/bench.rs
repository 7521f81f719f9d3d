use super::flags::{EngineFlags, SceneFlags};
use super::{Outcome, print, print_json};
use std::num::NonZeroU32;
use std::path::PathBuf;

/// Prints median stage times, after a warm-up run, with no work kept between runs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dotform bench scenes/herd.toml --backend gpu --runs 20")]
pub struct Bench {
    /// A scene file, TOML or JSON
    scene: PathBuf,
    /// Timed runs
    #[arg(long, value_name = "N", default_value = "9")]
    runs: NonZeroU32,
    /// Prints the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene_flags: SceneFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Bench {
    pub fn run(self) -> Outcome {
        let report = dotform::bench(&self.scene_flags.load(&self.scene)?, &self.engine.options(), self.runs)?;
        if self.json {
            return print_json(&report);
        }
        let device = report
            .adapter
            .map_or("the CPU".into(), |name| format!("{name} ({})", super::devices::kind(report.hardware)));
        print(format_args!(
            "{} objects, {} primitives, on {device} with {} threads",
            report.objects, report.primitives, report.threads
        ))?;
        for (stage, time) in [
            ("build", report.build_ms),
            ("raster", report.raster_ms),
            ("paint", report.paint_ms),
            ("frame", report.frame_ms),
        ] {
            print(format_args!("  {stage:<7}{time:>10.2} ms"))?;
        }
        print(format_args!("medians of {} runs", report.runs))
    }
}
