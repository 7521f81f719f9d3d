use super::{Command, Outcome, print};
use clap::CommandFactory;

/// Prints a script that completes dotform's commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  source <(dotform completions bash)\n  \
                        dotform completions fish > ~/.config/fish/completions/dotform.fish")]
pub struct Completions {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Outcome {
        // The generator panics if it cannot write, as it could not to a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Command::command(), "dotform", &mut script);
        print(String::from_utf8_lossy(&script).trim_end())
    }
}
