use super::flags::DocumentName;
use super::{Outcome, print, remark};
use std::path::PathBuf;
use std::process::ExitCode;

/// Writes a commented scene or species file to start from; it never replaces a file
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  dotform new meadow.toml\n  dotform new fox.toml --kind species")]
pub struct New {
    /// The file to write, TOML or JSON [default: standard output]
    file: Option<PathBuf>,
    /// The same as FILE
    #[arg(short, long, value_name = "FILE", conflicts_with = "file")]
    output: Option<PathBuf>,
    /// What to start
    #[arg(long, default_value = "scene", ignore_case = true)]
    kind: DocumentName,
}

impl New {
    pub fn run(self) -> Outcome {
        let Some(path) = self.file.or(self.output).filter(|path| path.as_os_str() != "-") else {
            return print(self.kind.document().starter().trim_end());
        };
        self.kind.document().create(&path)?;
        let next = match self.kind {
            DocumentName::Scene => "`dotform render` draws it, and `dotform preview` follows it as you edit",
            DocumentName::Species => "`dotform study ladder` draws it",
        };
        remark(format_args!("wrote {}: {next}", path.display()));
        Ok(ExitCode::SUCCESS)
    }
}
