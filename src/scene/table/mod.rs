//! Reads a `[[table]]`: objects from a CSV file, still or frame by frame.

mod columns;
mod joints;
mod labels;
mod tints;
mod tracks;

use super::catalogue::Catalogue;
use super::kinds::EntryKind;
use super::script::Motion;
use super::{Object, spec};
use crate::error::Result;
use crate::input::{NO_KEYS, Node};
use crate::random::Seed;

/// What a table adds to a scene.
pub struct TableObjects {
    /// Each individual as it first appears.
    pub objects: Vec<Object>,
    /// One for each, if there is a `name` column.
    pub names: Vec<String>,
    pub motion: Option<Motion>,
    pub remarks: Vec<String>,
}

/// `room` is how many more objects the scene may have.
pub fn read(node: &Node, seed: Seed, room: usize, catalogue: &mut Catalogue) -> Result<TableObjects> {
    let kinds = [
        ("figure", Some((EntryKind::Figure, &spec::FIGURE_TABLE))),
        ("stone", Some((EntryKind::Stone, &spec::STONE_TABLE))),
        ("log", Some((EntryKind::Log, &spec::LOG_TABLE))),
        ("tube", None),
    ];
    let kind = node.unchecked_table(&NO_KEYS)?.read("kind", |node| node.choice("kind", &kinds))?;
    match kind.unwrap_or(kinds[0].1) {
        Some((kind, keys)) => tracks::read(node.table(keys)?, kind, seed, room, catalogue),
        None => joints::read(node.table(&spec::TUBE_TABLE)?, room, catalogue),
    }
}
