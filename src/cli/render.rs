use super::flags::{EngineFlags, PictureFlags, SceneFlags};
use super::{Outcome, remark};
use dotform::{Backend, Renderer};
use std::path::PathBuf;

/// Draws a scene as an indexed PNG (.png) or a text dump (.txt)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dotform render scenes/herd.toml -o herd.png")]
pub struct Render {
    /// A scene file, TOML or JSON
    scene: PathBuf,
    #[command(flatten)]
    picture: PictureFlags,
    /// Also writes the arrays behind the picture (.npy) and their legend into this folder
    #[arg(long, value_name = "DIR")]
    buffers: Option<PathBuf>,
    #[command(flatten)]
    scene_flags: SceneFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Render {
    pub fn run(self) -> Outcome {
        self.picture.check()?;
        let (scene, options) = (self.scene_flags.load(&self.scene)?, self.engine.options());
        let mut renderer = Renderer::new(&options)?;
        let picture = match &self.buffers {
            Some(folder) => renderer
                .render_with_buffers(&scene)
                .and_then(|(picture, buffers)| buffers.save(folder).map(|()| picture))?,
            None => renderer.render(&scene)?,
        };
        renderer.backend_remark().filter(|_| options.backend != Backend::Cpu).inspect(|text| remark(text));
        self.picture.write(picture)
    }
}
