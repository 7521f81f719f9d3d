use super::{Outcome, print, print_json, remark};
use crate::Adapter;
use std::process::ExitCode;

/// Lists the adapters that can run the shaders: index, name, driver, hardware or software
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dotform devices --json")]
pub struct Devices {
    /// Prints the list as JSON
    #[arg(long)]
    json: bool,
    /// Prints only the index of each GPU that this job may use, or of each software adapter if there is none
    #[arg(long, conflicts_with = "json")]
    indices: bool,
}

pub fn kind(hardware: bool) -> &'static str {
    if hardware { "hardware" } else { "software" }
}

impl Devices {
    pub fn run(self) -> Outcome {
        let mut adapters = crate::adapters();
        if self.json {
            return print_json(&adapters);
        }
        if adapters.is_empty() {
            remark("no adapter was found, so the CPU back end will be used");
        }
        if self.indices {
            adapters.retain(|adapter| adapter.allotted == Some(true));
            let any_gpu = adapters.iter().any(|adapter| adapter.hardware);
            // A card can show under two drivers.
            let mut cards = std::collections::HashSet::new();
            adapters.retain(|a| a.hardware == any_gpu && a.pci.clone().is_none_or(|pci| cards.insert(pci)));
            return adapters.iter().try_fold(ExitCode::SUCCESS, |_, adapter| print(adapter.index));
        }
        for Adapter { index, name, driver, hardware, allotted, .. } in adapters {
            let claim = match allotted {
                Some(true) => "",
                Some(false) => "\tnot allotted to this job",
                None => "\tperhaps not allotted to this job",
            };
            print(format_args!("{index}\t{name}\t{driver}\t{}{claim}", kind(hardware)))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
