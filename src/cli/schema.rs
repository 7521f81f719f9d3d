use super::{Outcome, print};
use crate::Document;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Scene,
    Species,
}

/// Prints the JSON Schema from which editors complete and check scene or species files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dotform schema > scene.schema.json\n\n\
                        Then start a TOML scene with the line `#:schema ./scene.schema.json`, or give a JSON one\n\
                        the key \"$schema\".")]
pub struct Schema {
    /// The kind of file
    #[arg(default_value = "scene", ignore_case = true)]
    kind: Kind,
}

impl Schema {
    pub fn run(self) -> Outcome {
        print(match self.kind {
            Kind::Scene => Document::Scene.schema(),
            Kind::Species => Document::Species.schema(),
        })
    }
}
