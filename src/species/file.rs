//! Finds a species file, lays it over the one that it extends, and reads each of its variants.

use super::keys::{FILE, VARIANT, VERSION};
use super::{Build, Species, read_body, read_look, read_poses};
use crate::error::Result;
use crate::input::{Entry, Node, Source, Table, TableDef, Value, unknown};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// How many files may extend one another, which also ends a loop of them.
const MAX_LAYERS: usize = 8;
/// The most entries in any one table or list of a species.
const MAX_ENTRIES: usize = 100;

pub const BUILT_IN: [(&str, &str); 5] = [
    ("bear", include_str!("../../assets/species/bear.toml")),
    ("cougar", include_str!("../../assets/species/cougar.toml")),
    ("elk", include_str!("../../assets/species/elk.toml")),
    ("cat", include_str!("../../assets/species/cat.toml")),
    ("person", include_str!("../../assets/species/person.toml")),
];

/// A species file: the species as it stands, and its ages and sexes.
#[derive(Clone, Debug)]
pub struct Family {
    pub plain: Species,
    variants: Node,
}

/// The key, if `file` has one, that shows it to be a species and not a scene.
pub fn species_key(file: &Node) -> Result<Option<&Entry>> {
    Ok(file.entries()?.iter().find(|entry| ["extends", "joints"].contains(&&*entry.key)))
}

/// The built-in species that `node` names, or else the file.
fn open(node: &Node) -> Result<Arc<Source>> {
    let word = node.word()?;
    match BUILT_IN.iter().find(|known| known.0 == word) {
        Some((name, text)) => Ok(Source::new(format!("built-in {name}.toml"), text)),
        None if word.contains(['.', '/', '\\']) => node.open(),
        None => Err(node.error(
            unknown("species", node.text()?, BUILT_IN.map(|known| known.0))
                + ", or the path of a species file",
        )),
    }
}

/// A file, laid over all that it extends.
fn layered(node: &Node, depth: usize) -> Result<Node> {
    if depth == MAX_LAYERS {
        return Err(
            node.error(format!("species files extend each other in a loop, or more than {MAX_LAYERS} deep"))
        );
    }
    let file = open(node)?.parse()?;
    file.check_version(VERSION)?;
    let Some(base) = file.table(&FILE)?.get("extends") else { return Ok(file) };
    let mut whole = layered(base, depth + 1)?;
    whole.overlay(&file);
    Ok(whole)
}

/// An entry, after those that it is `like`: the order in which they are laid over one another.
pub(super) fn likenesses<'a>(
    entries: &'a [Entry],
    index: usize,
    what: &str,
    keys: &'static TableDef,
) -> Result<Vec<&'a Node>> {
    let mut layers = vec![&entries[index].node];
    while let Some(like) = layers[0].table(keys)?.get("like") {
        if layers.len() > entries.len() {
            return Err(like.error(format!("these {what}s are like each other in a loop")));
        }
        layers.insert(0, &entries[like.among(what, entries.iter().map(|entry| entry.key.as_str()))?].node);
    }
    Ok(layers)
}

impl Family {
    /// `node` is a built-in name or a path.
    pub fn load(node: &Node) -> Result<Self> {
        let file = layered(node, 0)?;
        Ok(Self { plain: read(&file.table(&FILE)?)?, variants: file })
    }

    pub fn variant_names(&self) -> Result<impl Iterator<Item = &str> + Clone> {
        Ok(self.variants.table(&FILE)?.named("variants")?.iter().map(|entry| entry.key.as_str()))
    }

    /// A variant is laid over its file, or over the variant that it is `like`.
    pub fn variant(&self, index: usize) -> Result<Species> {
        let mut file = self.variants.clone();
        for layer in likenesses(self.variants.table(&FILE)?.named("variants")?, index, "variant", &VARIANT)? {
            file.overlay(layer);
        }
        read(&file.table(&VARIANT)?)
    }
}

/// Keys, waves and sprites are each worked through many times over.
fn check_lists(node: &Node) -> Result<()> {
    match &node.value {
        Value::List(items) if items.len() > MAX_ENTRIES => {
            Err(items[MAX_ENTRIES]
                .error(format!("a list in a species may have {MAX_ENTRIES} entries at most")))
        }
        Value::List(items) => items.iter().try_for_each(check_lists),
        Value::Table(entries) => entries.iter().try_for_each(|entry| check_lists(&entry.node)),
        _ => Ok(()),
    }
}

fn read(file: &Table) -> Result<Species> {
    for key in "joints tubes legs poses materials coats patches letters marks variants".split(' ') {
        if let Some(extra) = file.named(key)?.get(MAX_ENTRIES) {
            return Err(extra.label.error(format!("a species may have {MAX_ENTRIES} {key} at most")));
        }
    }
    check_lists(file.node)?;
    let build = file.section("build")?;
    let factor = |key: &str| build.number(key);
    let materials = read_look::materials(file)?;
    let joints = read_body::joints(file)?;
    let (tubes, legs) = read_body::dress(file, &joints, &materials)?;
    let poses = read_poses::poses(file, &joints, &legs, &tubes)?;
    let letters = read_look::Letters::read(file, &materials)?;
    static READ: AtomicU64 = AtomicU64::new(0);
    let species = Species {
        serial: READ.fetch_add(1, Ordering::Relaxed),
        name: file.need("name")?.name()?,
        height: file.number("height")?,
        size: file.number("size")?,
        vary: file.number("vary")?,
        build: Build { length: factor("length")?, girth: factor("girth")?, head: factor("head")? },
        coats: read_look::coats(file, &materials)?,
        patches: read_look::patches(file, &joints, &tubes, &materials)?,
        marks: read_look::marks(file, &letters)?,
        head: read_body::head(file, &joints)?,
        paint: read_look::paint(file, &tubes)?,
        glyph: read_look::glyph(file, &letters, &poses)?,
        joints,
        tubes,
        legs,
        poses,
        materials,
    };
    read_poses::check_reach(file, &species)?;
    Ok(species)
}
