use super::flags::{EngineFlags, SceneFlags};
use super::{Outcome, print, print_json};
use std::path::PathBuf;
use std::process::ExitCode;

/// Renders on both back ends and reports how they differ; exit 1 past 0.1% of the pixels with an object or a shadow
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dotform compare scenes/herd.toml -o difference.png")]
pub struct Compare {
    /// A scene file, TOML or JSON
    scene: PathBuf,
    /// Writes a picture that is red where the pictures differ, and yellow where only a buffer does
    #[arg(short, long, value_name = "DIFF.png")]
    output: Option<PathBuf>,
    /// Enlarges that picture N times
    #[arg(long, value_name = "N", default_value_t = 1)]
    scale: u32,
    /// Prints the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene_flags: SceneFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Compare {
    pub fn run(self) -> Outcome {
        self.output.iter().try_for_each(crate::Picture::check_name)?;
        let (scene, options) = (self.scene_flags.load(&self.scene)?, self.engine.options());
        self.output
            .iter()
            .try_for_each(|path| scene.check_scale(self.scale).and_then(|()| scene.check_output(path)))?;
        let idle = [
            (options.backend != crate::Backend::Auto, "--backend does nothing here: `compare` runs both"),
            (
                self.scale != 1 && self.output.is_none(),
                "--scale does nothing here: it enlarges the picture that -o writes",
            ),
        ];
        super::notes(idle.iter().filter(|own| own.0).map(|own| own.1));
        let report = crate::compare(&scene, &options)?;
        if self.json {
            print_json(&report)?;
        } else {
            print(format_args!(
                "the CPU against {} ({})",
                report.adapter,
                super::devices::kind(report.hardware)
            ))?;
            print(format_args!("{} pixels hold an object or a shadow; these differ:", report.busy_pixels))?;
            for (name, count) in [
                ("id", report.id_differs),
                ("coverage", report.coverage_differs),
                ("depth", report.depth_differs),
                ("normal", report.normal_differs),
                ("footprint", report.footprint_differs),
                ("shaded", report.shaded_differs),
                ("picture", report.picture_differs),
            ] {
                print(format_args!("  {name:<10}{count:>8}"))?;
            }
            print(format_args!(
                "they {}: the tolerance is {}",
                if report.agree { "agree" } else { "disagree" },
                report.tolerance
            ))?;
        }
        if let Some(path) = self.output {
            report.difference.enlarged(self.scale)?.save(path)?;
        }
        Ok(if report.agree { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
