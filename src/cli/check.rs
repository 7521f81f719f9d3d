use super::flags::SceneFlags;
use super::{Outcome, WRONG_INPUT, print, print_json, remark};
use serde_json::json;
use std::path::PathBuf;
use std::process::ExitCode;

/// Validates scenes without rendering them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dotform check scenes/*.toml")]
pub struct Check {
    /// Scene files, TOML or JSON
    #[arg(required = true, value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    /// Prints the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene_flags: SceneFlags,
}

impl Check {
    pub fn run(self) -> Outcome {
        let (mut reports, mut status) = (Vec::new(), ExitCode::SUCCESS);
        for path in &self.scenes {
            let name = path.display().to_string();
            match self
                .scene_flags
                .load(path)
                .and_then(|scene| crate::Renderer::check(&scene).map(|()| scene))
            {
                Ok(scene) if self.json => {
                    reports.push(json!({ "scene": name, "ok": true, "objects": scene.object_count(), "notes": scene.remarks() }))
                }
                Ok(scene) => drop(print(format_args!("{}: ok, objects: {}", super::one_line(name), scene.object_count()))?),
                Err(error) => {
                    remark(format_args!("error: {error}"));
                    reports.push(json!({ "scene": name, "ok": false, "error": error.to_string() }));
                    status = WRONG_INPUT.into();
                }
            }
        }
        if self.json {
            print_json(&reports)?;
        }
        Ok(status)
    }
}
