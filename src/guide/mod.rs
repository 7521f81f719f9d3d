//! What helps a user to write files: starters, schemas, and a list of what is built in.

mod inventory;
mod schema;

pub use inventory::{Inventory, SpeciesSummary};

use crate::error::{Error, Result};
use crate::export::write_file;
use crate::input::extension;
use std::path::Path;

/// A kind of file that users write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Document {
    /// What a picture shows.
    Scene,
    /// A skeleton with its flesh, colours, poses and glyph.
    Species,
}

impl Document {
    /// A small, commented TOML file to start from.
    pub fn starter(self) -> &'static str {
        match self {
            Self::Scene => include_str!("../../assets/starters/scene.toml"),
            Self::Species => include_str!("../../assets/starters/species.toml"),
        }
    }

    /// Writes the starter, as JSON if the name ends in `.json`. It never replaces a file.
    pub fn create(self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if path.symlink_metadata().is_ok() {
            return Err(Error::input(format!("{} exists already: choose another name", path.display())));
        }
        write_file(path, |out| match extension(path).as_str() {
            "json" => {
                let keys: toml::Table = self.starter().parse().expect("the starters are valid");
                writeln!(out, "{}", serde_json::to_string_pretty(&keys)?)
            }
            _ => out.write_all(self.starter().as_bytes()),
        })
    }

    /// Its JSON Schema (draft 7), from which editors complete and check keys.
    pub fn schema(self) -> String {
        format!("{:#}", schema::of(self))
    }
}
