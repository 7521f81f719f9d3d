use super::flags::DocumentName;
use super::{Outcome, print};

/// Prints the JSON Schema from which editors complete and check scene or species files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dotform schema > scene.schema.json\n\n\
                        Then start a TOML scene with the line `#:schema ./scene.schema.json`, or give a JSON one\n\
                        the key \"$schema\".")]
pub struct Schema {
    /// The kind of file
    #[arg(default_value = "scene", ignore_case = true)]
    kind: DocumentName,
}

impl Schema {
    pub fn run(self) -> Outcome {
        print(self.kind.document().schema())
    }
}
