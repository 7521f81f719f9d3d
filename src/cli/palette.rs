use super::Outcome;
use super::flags::SceneFlags;
use std::path::PathBuf;
use std::process::ExitCode;

/// Writes a scene's palette, in the order of the picture's own
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dotform palette scenes/river-bar.toml -o river-bar.gpl")]
pub struct Palette {
    /// A scene file, TOML or JSON
    scene: PathBuf,
    /// The file to write: GIMP .gpl, JASC .pal, .hex, Paint.NET .txt or a .png strip
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    scene_flags: SceneFlags,
}

impl Palette {
    pub fn run(self) -> Outcome {
        let scene = self.scene_flags.load(&self.scene)?;
        scene.save_palette(&self.output)?;
        super::notes(scene.palette_remark(&self.output));
        Ok(ExitCode::SUCCESS)
    }
}
