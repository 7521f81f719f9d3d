//! The names that a scene can use.

use crate::error::Result;
use crate::input::Node;
use crate::palette::{Hour, Materials};
use crate::species::{self, Family};
use crate::stamp;
use serde::Serialize;

/// What is built in.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Inventory {
    /// For `species` in a figure, and for `extends` in a species file.
    pub species: Vec<SpeciesSummary>,
    /// For stones, logs, tubes and the ground.
    pub materials: Vec<String>,
    /// For `sun.hour`.
    pub hours: Vec<String>,
    /// For `stamp`.
    pub stamps: Vec<String>,
    /// For [`Starter::named`](super::Starter::named).
    pub starters: Vec<String>,
}

/// What a figure of one species can be given.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SpeciesSummary {
    /// As its file has it.
    pub name: String,
    /// In metres: at the shoulder if it has four legs.
    pub height: f64,
    /// Under this size in pixels it is a glyph.
    pub glyph_under: f64,
    /// The first is the default.
    pub poses: Vec<String>,
    /// Ages and sexes.
    pub variants: Vec<String>,
    /// The first is `usual`.
    pub coats: Vec<String>,
    /// What it can carry.
    pub props: Vec<String>,
    /// By the names that recolour them, such as `cat.iris`.
    pub materials: Vec<String>,
    /// What a stamp can hang from.
    pub joints: Vec<String>,
}

impl Inventory {
    /// All that the binary holds.
    pub fn built_in() -> Self {
        let summary = |(name, _)| SpeciesSummary::load(name).expect("the built-in species are valid");
        Self {
            species: species::BUILT_IN.map(summary).into(),
            materials: Materials::built_in_names().map(Into::into).collect(),
            hours: Hour::NAMES.iter().map(|&name| name.into()).collect(),
            stamps: stamp::BUILT_IN.map(|stamp| stamp.0.into()).into(),
            starters: super::starter::BUILT_IN.iter().map(|starter| starter.0.into()).collect(),
        }
    }
}

impl SpeciesSummary {
    /// Reads a built-in species or a species file, and checks it with all its variants.
    pub fn load(name_or_path: &str) -> Result<Self> {
        let family = Family::load(&Node::argument(name_or_path))?;
        let (own, variants) = (&family.plain, family.variant_names()?.map(Into::into).collect::<Vec<_>>());
        (0..variants.len()).try_for_each(|index| family.variant(index).map(drop))?;
        Ok(Self {
            name: own.name.clone(),
            height: own.height,
            glyph_under: own.glyph.under,
            poses: own.poses.iter().map(|pose| pose.name.clone()).collect(),
            variants,
            coats: own.coat_names().map(Into::into).collect(),
            props: own.props().into_iter().map(Into::into).collect(),
            materials: own.materials.iter().map(|(name, _)| format!("{}.{name}", own.name)).collect(),
            joints: own.joints.iter().map(|joint| joint.name.full.clone()).collect(),
        })
    }
}
