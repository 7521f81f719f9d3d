//! Reads a `[[table]]`: objects from a CSV file, still or frame by frame.

mod columns;
mod joints;
mod labels;
mod tints;
mod tracks;

use super::Object;
use super::catalogue::Catalogue;
use super::kinds::EntryKind;
use super::script::Motion;
use crate::error::Result;
use crate::input::Node;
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
        ("figure", Some(EntryKind::Figure)),
        ("stone", Some(EntryKind::Stone)),
        ("log", Some(EntryKind::Log)),
        ("tube", None),
    ];
    match node.unchecked_table()?.choice("kind", &kinds)? {
        Some(kind_of) => tracks::read(node, kind_of, seed, room, catalogue),
        None => joints::read(node, room, catalogue),
    }
}
