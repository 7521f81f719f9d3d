use super::flags::{EngineFlags, PictureFlags, SceneFlags};
use super::{Outcome, print, print_json};
use crate::StudyKind;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Sheet {
    /// Sizes from 60 px down to 3, at elevations 8 and 30
    Ladder,
    /// Traced beside glyph round the hand-off, with how well they agree
    Handoff,
    /// Every pose from 12 px down to 3; for a stone each rock, and for a log each kind of end
    Poses,
}

/// Draws a labelled sheet for judging a species, a stone or a log
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dotform study ladder bear -o bear.png --scale 3")]
pub struct Study {
    #[arg(ignore_case = true)]
    sheet: Sheet,
    /// `stone`, `log`, a built-in species or a species file
    subject: String,
    #[command(flatten)]
    picture: PictureFlags,
    /// An age or sex of the species
    #[arg(long)]
    variant: Option<String>,
    /// One pose, rock or kind of end [default: walk]
    #[arg(long)]
    pose: Option<String>,
    /// The place in the pose's cycle, 0 to 1
    #[arg(long)]
    phase: Option<f64>,
    /// Sizes in pixels, in place of the sheet's own
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    sizes: Vec<f64>,
    /// Headings in degrees, in place of the sheet's own
    #[arg(long, value_delimiter = ',', value_name = "A,B", allow_hyphen_values = true)]
    headings: Vec<f64>,
    /// The camera's elevations in degrees, in place of the sheet's own
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    elevations: Vec<f64>,
    /// dawn, morning, noon, golden, dusk or overcast
    #[arg(long)]
    hour: Option<String>,
    /// The ground's material
    #[arg(long)]
    ground: Option<String>,
    /// Prints a hand-off's figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene_flags: SceneFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Study {
    pub fn run(self) -> Outcome {
        self.picture.check()?;
        let kind = match self.sheet {
            Sheet::Ladder => StudyKind::Ladder,
            Sheet::Handoff => StudyKind::Handoff,
            Sheet::Poses => StudyKind::Poses,
        };
        let mut study = crate::Study::new(kind, &self.subject);
        (study.variant, study.pose, study.phase) = (self.variant, self.pose, self.phase);
        (study.sizes, study.headings, study.elevations) = (self.sizes, self.headings, self.elevations);
        (study.hour, study.ground, study.overrides) = (self.hour, self.ground, self.scene_flags.overrides());
        study.check_output(&self.picture.output)?;
        let sheet = study.draw(&self.engine.options())?;
        super::notes(&sheet.remarks);
        super::notes(
            (self.json && kind != StudyKind::Handoff)
                .then_some("--json has no figures to print here: only a hand-off has any"),
        );
        let done = self.picture.write(sheet.picture)?;
        if self.json {
            return print_json(&sheet.agreements);
        }
        for row in sheet.agreements.iter().filter(|_| !self.picture.prints()) {
            print(format_args!(
                "{:>4} px: overlap {:.2}, glyph's area {:.2} of the traced",
                row.size_px, row.overlap, row.area_ratio
            ))?;
        }
        Ok(done)
    }
}
