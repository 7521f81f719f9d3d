use super::flags::{EngineFlags, SceneFlags, TimingFlags};
use super::{Outcome, print, remark};
use crate::Renderer;
use std::path::PathBuf;

/// Serves a local page that shows a scene, and redraws it whenever its files are saved
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dotform preview scenes/crossing.toml")]
pub struct Preview {
    /// A scene file, TOML or JSON, or a BVH file
    scene: PathBuf,
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    #[command(flatten)]
    timing: TimingFlags,
    #[command(flatten)]
    scene_flags: SceneFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Preview {
    pub fn run(self) -> Outcome {
        let renderer = Renderer::new(&self.engine.options())?;
        let preview = crate::Preview::new(
            &self.scene,
            &self.scene_flags.overrides(),
            &self.timing.timing(),
            self.port,
        )?;
        print(format_args!("http://{}/", preview.address()))?;
        remark("open that page; Ctrl-C stops the preview");
        let Err(error) = preview.serve(renderer);
        Err(error.into())
    }
}
