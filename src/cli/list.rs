use super::{Outcome, print, print_json};
use dotform::{Inventory, SpeciesSummary};

/// Names the built-in species, poses, materials, hours, stamps and starters, or all that one species has
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  dotform list\n  dotform list cat\n  dotform list scenes/species/wolf.toml"
)]
pub struct List {
    /// A built-in species or a species file, which is checked too
    species: Option<String>,
    /// Prints the list as JSON
    #[arg(long)]
    json: bool,
}

fn line(label: &str, names: &[String]) -> String {
    if names.is_empty() { String::new() } else { format!("{label:<13}{}\n", names.join(", ")) }
}

fn species(own: &SpeciesSummary) -> String {
    let title = format!("{}: {} m high, a glyph under {} px\n", own.name, own.height, own.glyph_under);
    let lists = [
        ("  poses", &own.poses),
        ("  variants", &own.variants),
        ("  coats", &own.coats),
        ("  props", &own.props),
    ];
    title + &lists.map(|(label, names)| line(label, names)).concat()
}

impl List {
    pub fn run(self) -> Outcome {
        let parts: Vec<String> = match self.species.as_deref().map(SpeciesSummary::load).transpose()? {
            Some(own) if self.json => return print_json(&own),
            Some(own) => {
                vec![species(&own), line("  materials", &own.materials), line("  joints", &own.joints)]
            }
            None if self.json => return print_json(&Inventory::built_in()),
            None => {
                let all = Inventory::built_in();
                let others = [
                    line("materials", &all.materials),
                    line("hours", &all.hours),
                    line("stamps", &all.stamps),
                    line("starters", &all.starters),
                ];
                all.species.iter().map(|own| species(own) + "\n").chain(others).collect()
            }
        };
        print(parts.concat().trim_end())
    }
}
