//! Reads each kind of object into a recipe that makes individuals from seeds.

use super::catalogue::Catalogue;
use super::script::BEHAVIOUR_KEYS;
use super::spread::{Choice, Keys, Spread};
use super::{Crown, End, Figure, Kind, Log, Object, Plain, Stone, Tree, Tube};
use crate::error::Result;
use crate::input::{Bounds, Node, Table};
use crate::palette::{MaterialId, Scale};
use crate::random::Seed;
use crate::species::Build;
use glam::DVec3;

/// A range of stone sizes gives many small ones and few large, as a river does.
const STONE_SKEW: f64 = 2.5;
/// How far a herd's members stray from its heading, if the scatter says nothing of either.
const HERD_SPREAD: f64 = 25.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    Stone,
    Log,
    Figure,
    Tree,
}

impl EntryKind {
    /// In order of id.
    pub const ALL: [(&str, Self); 4] =
        [("stone", Self::Stone), ("log", Self::Log), ("figure", Self::Figure), ("tree", Self::Tree)];

    /// Its keys, but for `at`.
    pub fn keys(self) -> String {
        let own = match self {
            Self::Stone => "length elongation flatness exponent sink lump lopsided facets material pile",
            Self::Log => "length diameter taper bow sag lump stubs butt tip pitch material pile",
            Self::Tree => "crown height width material",
            Self::Figure => &format!(
                "species variant pose phase coat vary props stamps style shadow material {BEHAVIOUR_KEYS}"
            ),
        };
        format!("{own} heading size_px snap seed")
    }
}

pub type Recipe = Box<dyn Fn(Seed) -> Object + Sync>;
type Maker = Box<dyn Fn(Seed) -> Kind + Sync>;

/// An entry's own `seed`, or else the one that its place in the file gives it.
pub fn seed(table: &Table, by_place: Seed) -> Result<Seed> {
    Ok(table
        .read("seed", |node| node.whole(i64::MIN.into(), u64::MAX.into()))?
        .map_or(by_place, |own| Seed(own as u64)))
}

/// `seed` is the entry's. The objects that it makes stand at the origin.
pub fn recipe(kind_of: EntryKind, keys: Keys, seed: Seed, catalogue: &mut Catalogue) -> Result<Recipe> {
    let kind = match kind_of {
        EntryKind::Stone => stone(keys, catalogue)?,
        EntryKind::Log => log(keys, catalogue)?,
        EntryKind::Figure => figure(keys, catalogue)?,
        EntryKind::Tree => tree(keys, catalogue)?,
    };
    let herd = seed.of("herd").between(0.0, 360.0);
    let (heading, spread) = match (keys.given("heading", Bounds::ANGLE)?, keys.scattered, kind_of) {
        (Some(heading), ..) => (heading, 0.0),
        (None, false, _) => (Spread::even(0.0, 0.0), 0.0),
        (None, true, EntryKind::Figure) => (Spread::even(herd, herd), HERD_SPREAD),
        (None, true, _) => (Spread::even(0.0, 360.0), 0.0),
    };
    let spread = keys.table.number("spread", Bounds(0.0, 180.0), spread)?;
    let skew = if kind_of == EntryKind::Stone { STONE_SKEW } else { 0.0 };
    let size_px = keys.skewed("size_px", skew, |node| node.number(Bounds(0.01, 1e5)))?;
    let snap = keys.table.flag("snap", true)?;
    Ok(Box::new(move |seed| Object {
        at: DVec3::ZERO,
        heading: heading.draw(seed.of("heading")) + spread * seed.of("spread").signed(),
        seed,
        snap,
        size_px: size_px.map(|size| size.draw(seed.of("size_px"))),
        absent: false,
        kind: kind(seed),
    }))
}

fn stone(keys: Keys, catalogue: &mut Catalogue) -> Result<Maker> {
    let length = keys
        .skewed("length", STONE_SKEW, |node| node.number(Bounds::LENGTH))?
        .unwrap_or(Spread::even(0.6, 0.6));
    let elongation = keys.number("elongation", Bounds(0.1, 20.0), 1.35)?;
    let flatness = keys.number("flatness", Bounds(0.02, 10.0), 0.65)?;
    let exponent = keys.number("exponent", Bounds(1.0, 8.0), 2.0)?;
    let sink = keys.number("sink", Bounds::SHARE, 0.3)?;
    let lump = keys.number("lump", Bounds(0.0, 0.5), 0.12)?;
    let lopsided = keys.number("lopsided", Bounds(0.0, 0.5), 0.18)?;
    let facets = keys.whole("facets", 32, 6)?;
    let material = keys.choice("material", |node| catalogue.material(node, "granite", Scale::ROCK))?;
    Ok(Box::new(move |seed| {
        Kind::Stone(Stone {
            length: length.draw(seed.of("length")),
            elongation: elongation.draw(seed.of("elongation")),
            flatness: flatness.draw(seed.of("flatness")),
            exponent: exponent.draw(seed.of("exponent")),
            sink: sink.draw(seed.of("sink")),
            lump: lump.draw(seed.of("lump")),
            lopsided: lopsided.draw(seed.of("lopsided")),
            facets: facets.draw_whole(seed.of("facets")),
            material: *material.draw(seed.of("material")),
        })
    }))
}

fn log(keys: Keys, catalogue: &mut Catalogue) -> Result<Maker> {
    const ENDS: [(&str, End); 3] = [("sawn", End::Sawn), ("broken", End::Broken), ("roots", End::Roots)];
    let end = |key: &str, ends: &[(&str, End)]| {
        keys.choice(key, |node| node.map_or(Ok(End::Sawn), |node| node.choice(key, ends)))
    };
    let length = keys.number("length", Bounds::LENGTH, 4.0)?;
    let diameter = keys.number("diameter", Bounds::LENGTH, 0.4)?;
    let taper = keys.number("taper", Bounds(0.0, 4.0), 0.75)?;
    let bow = keys.number("bow", Bounds(0.0, 0.5), 0.06)?;
    let sag = keys.number("sag", Bounds(-0.5, 0.5), 0.03)?;
    let lump = keys.number("lump", Bounds::SHARE, 0.08)?;
    let pitch = keys.number("pitch", Bounds(-90.0, 90.0), 0.0)?;
    let stubs = keys.whole("stubs", 32, 2)?;
    let (butt, tip) = (end("butt", &ENDS)?, end("tip", &ENDS[..2])?);
    let material = keys.choice("material", |node| catalogue.material(node, "wood", Scale::WOOD))?;
    Ok(Box::new(move |seed| {
        Kind::Log(Log {
            length: length.draw(seed.of("length")),
            diameter: diameter.draw(seed.of("diameter")),
            taper: taper.draw(seed.of("taper")),
            bow: bow.draw(seed.of("bow")),
            sag: sag.draw(seed.of("sag")),
            lump: lump.draw(seed.of("lump")),
            pitch: pitch.draw(seed.of("pitch")),
            stubs: stubs.draw_whole(seed.of("stubs")),
            ends: [*butt.draw(seed.of("butt")), *tip.draw(seed.of("tip"))],
            material: *material.draw(seed.of("material")),
        })
    }))
}

fn tree(keys: Keys, catalogue: &mut Catalogue) -> Result<Maker> {
    /// A crown, with its usual material, height and width.
    type Usual = (Crown, &'static str, f64, f64);
    const CROWNS: [(&str, Usual); 3] = [
        ("spire", (Crown::Spire, "spruce", 8.0, 0.4)),
        ("round", (Crown::Round, "aspen", 6.0, 0.55)),
        ("bush", (Crown::Bush, "willow", 1.2, 1.7)),
    ];
    let crowns = keys.choice("crown", |node| {
        let (crown, material, height, width) =
            node.map_or(Ok(CROWNS[0].1), |node| node.choice("crown", &CROWNS))?;
        let materials = keys.choice("material", |node| catalogue.material(node, material, Scale::LEAF))?;
        let bark = catalogue.material(
            None,
            if crown == Crown::Round { "driftwood" } else { "bark" },
            Scale::WOOD,
        )?;
        let height = keys.number("height", Bounds::LENGTH, height)?;
        Ok((crown, materials, bark, height, keys.number("width", Bounds(0.1, 4.0), width)?))
    })?;
    Ok(Box::new(move |seed| {
        let (crown, materials, bark, height, width) = crowns.draw(seed.of("crown"));
        Kind::Tree(Tree {
            crown: *crown,
            height: height.draw(seed.of("height")),
            width: width.draw(seed.of("width")),
            material: *materials.draw(seed.of("material")),
            bark: *bark,
        })
    }))
}

fn figure(keys: Keys, catalogue: &mut Catalogue) -> Result<Maker> {
    keys.table.need("species")?;
    let mut breeds = Choice(Vec::new());
    for species in keys.options("species")?.into_iter().flatten() {
        for variant in keys.options("variant")? {
            let breed = catalogue.breed(&keys.table, species, variant)?;
            let own = &breed.species;
            let pose = |node: &Node| {
                node.among(&format!("{} pose", own.name), own.poses.iter().map(|pose| pose.name.as_str()))
            };
            let coat = |node: &Node| node.among("coat", own.coat_names());
            let usual = own.first_gait().filter(|_| keys.table.get("path").is_some()).unwrap_or(0);
            let poses = keys.choice("pose", |node| node.map_or(Ok(usual), pose))?;
            let coats = keys.choice("coat", |node| node.map(coat).transpose())?;
            breeds.0.push((breed, poses, coats));
        }
    }
    let phase = keys
        .given("phase", Bounds::SHARE)?
        .unwrap_or(Spread::even(0.0, if keys.scattered { 1.0 } else { 0.0 }));
    let vary = keys.number("vary", Bounds(0.0, 2.0), 1.0)?;
    Ok(Box::new(move |seed| {
        let (breed, poses, coats) = breeds.draw(seed.of("species"));
        let (species, vary) = (&breed.species, vary.draw(seed.of("vary")));
        let factor = |name: &str, share: f64| 1.0 + share * vary * species.vary * seed.of(name).signed();
        let mut luck = seed.of("born").unit() / vary;
        let born_with = species.coats.iter().position(|coat| {
            luck -= coat.share;
            luck < 0.0
        });
        let Build { length, girth, head } = species.build;
        Kind::Figure(Figure {
            breed: breed.clone(),
            pose: *poses.draw(seed.of("pose")),
            phase: phase.draw(seed.of("phase")),
            height: species.height * factor("height", 1.0),
            build: Build {
                length: length * factor("length", 0.6),
                girth: girth * factor("girth", 0.8),
                head,
            },
            coat: coats.draw(seed.of("coat")).unwrap_or(born_with.map_or(0, |coat| coat + 1)),
            posed: None,
        })
    }))
}

pub fn tube(node: &Node, catalogue: &mut Catalogue) -> Result<Object> {
    let table = node.table("points chains material style shadow")?;
    let point = |node: &Node| {
        let point = node.numbers("[x, y, z, radius]", Bounds::PLACE)?;
        node.list()?[3].number(Bounds(0.0, Bounds::LENGTH.1)).map(|_| point)
    };
    let chain = |node: &Node| match node.list()? {
        [] => Err(node.expected("at least one point")),
        points => points.iter().map(point).collect::<Result<Vec<_>>>(),
    };
    let chains = match (table.get("points"), table.get("chains")) {
        (Some(points), None) => vec![chain(points)?],
        (None, Some(chains)) if chains.list()?.is_empty() => {
            return Err(chains.expected("at least one chain"));
        }
        (None, Some(chains)) => chains.list()?.iter().map(chain).collect::<Result<_>>()?,
        (Some(_), Some(chains)) => return Err(chains.error("give `points` or `chains`, not both")),
        (None, None) => vec![vec![[0.0, 0.0, 1.0, 0.2], [1.0, 0.0, 1.0, 0.1]]],
    };
    let (material, style) = dress(&table, catalogue)?;
    Ok(Object::tube(Tube { chains, marks: Vec::new(), material, style }))
}

/// A tube's material and style.
pub fn dress(table: &Table, catalogue: &mut Catalogue) -> Result<(MaterialId, Option<Plain>)> {
    let style = catalogue.plain(table)?;
    let material = style.map_or_else(
        || catalogue.material(table.get("material"), "wood", Scale::WOOD),
        |plain| Ok(plain.material),
    )?;
    Ok((material, style))
}

pub fn stamp(node: &Node, catalogue: &mut Catalogue) -> Result<Object> {
    let table = node.table("stamp at")?;
    let at = table.read("at", |node| node.point(Bounds::PLACE))?.unwrap_or_default();
    Ok(Object {
        at,
        heading: 0.0,
        seed: Seed(0),
        snap: true,
        size_px: None,
        absent: false,
        kind: Kind::Stamp(catalogue.stamp(table.need("stamp")?)?),
    })
}
