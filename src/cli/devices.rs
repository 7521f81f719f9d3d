use super::{Outcome, print, print_json, remark};
use std::process::ExitCode;

/// Lists the adapters that can run the shaders: index, name, driver, hardware or software
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dotform devices --json")]
pub struct Devices {
    /// Prints the list as JSON
    #[arg(long)]
    json: bool,
}

pub fn kind(hardware: bool) -> &'static str {
    if hardware { "hardware" } else { "software" }
}

impl Devices {
    pub fn run(self) -> Outcome {
        let adapters = dotform::adapters();
        if self.json {
            return print_json(&adapters);
        }
        if adapters.is_empty() {
            remark("no adapter was found, so the CPU back end will be used");
        }
        for adapter in adapters {
            print(format_args!(
                "{}\t{}\t{}\t{}",
                adapter.index,
                adapter.name,
                adapter.driver,
                kind(adapter.hardware)
            ))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
