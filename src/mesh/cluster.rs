//! Merges a model's colours into a few materials, and names them.

use super::document::Finish;
use crate::input::plain_name;
use crate::palette::lab;
use glam::Vec3;
use std::collections::BTreeMap;

const MAX_MATERIALS: usize = 16;
/// Lightness counts for less than hue, as a ramp spans it anyway.
const WEIGHTS: Vec3 = Vec3::new(0.8, 1.6, 1.6);
const GRADIENT_WEIGHT: f32 = 0.42;
/// Colours that are nearer than this are one material: base colours, the swatches of a texture, and those of a
/// texture that is painted freely.
const APART: [f32; 3] = [0.03, 0.055, 0.08];
/// A painted colour on less than this share of the model, and this near another, is only the blur of an edge.
const BLUR: (f32, f32) = (0.004, 0.2);
/// The side of the bins that colours are first gathered in, and the most that are merged pair by pair.
const BIN: f32 = 0.015;
const MAX_BINS: usize = 256;

#[rustfmt::skip]
const COLOUR_NAMES: [(&str, [u8; 3]); 20] = [
    ("black", [24, 24, 26]), ("charcoal", [70, 72, 76]), ("grey", [135, 140, 144]), ("silver", [190, 195, 200]),
    ("white", [245, 245, 245]), ("red", [195, 35, 40]), ("maroon", [110, 30, 40]), ("orange", [235, 125, 35]),
    ("yellow", [240, 210, 70]), ("brown", [110, 75, 50]), ("tan", [175, 130, 90]), ("peach", [245, 195, 160]),
    ("pink", [235, 130, 175]), ("purple", [105, 70, 155]), ("navy", [40, 50, 100]), ("blue", [60, 120, 205]),
    ("sky", [150, 205, 235]), ("teal", [35, 135, 140]), ("green", [70, 150, 65]), ("olive", [95, 105, 50]),
];
const METAL_WORDS: [&str; 9] =
    ["metal", "steel", "iron", "silver", "gold", "bronze", "brass", "chrome", "armor"];

#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    /// In OKLab.
    pub lab: Vec3,
    /// `None` if the file has one material for many things, and so does not say.
    pub metal: Option<bool>,
    pub unlit: bool,
}

/// A colour as it is met on the model.
#[derive(Clone, Copy, PartialEq)]
pub struct Swatch {
    pub lab: Vec3,
    /// Whether it is from an island of many colours.
    pub painted: bool,
    pub textured: bool,
    pub unlit: bool,
    pub finish: usize,
}

#[derive(Clone, Copy)]
struct Cluster {
    /// With the mean colour, and all else from its largest member.
    swatch: Swatch,
    area: f32,
}

impl Cluster {
    fn absorb(&mut self, other: Self) {
        let area = self.area + other.area;
        let lab = self.swatch.lab.lerp(other.swatch.lab, other.area / area.max(f32::MIN_POSITIVE));
        *self = Self {
            swatch: Swatch { lab, ..if other.area > self.area { other } else { *self }.swatch },
            area,
        };
    }
}

fn distance(a: &Swatch, b: &Swatch) -> f32 {
    // Two islands of one hue in an atlas are mostly two stretches of one gradient.
    let weights = if a.textured && b.textured { WEIGHTS.with_x(GRADIENT_WEIGHT) } else { WEIGHTS };
    ((a.lab - b.lab) * weights).length() + if a.unlit == b.unlit { 0.0 } else { 0.3 }
}

fn binned(clusters: impl Iterator<Item = Cluster>, side: f32) -> Vec<Cluster> {
    let mut bins = BTreeMap::new();
    for cluster in clusters {
        let Swatch { lab, painted, unlit, .. } = cluster.swatch;
        let key = ((lab * WEIGHTS / side).round().as_ivec3().to_array(), painted, unlit);
        bins.entry(key).and_modify(|own: &mut Cluster| own.absorb(cluster)).or_insert(cluster);
    }
    bins.into_values().collect()
}

pub struct Clusters {
    pub materials: Vec<Material>,
    centres: Vec<Swatch>,
    /// Neighbours mostly ask the same.
    last: Option<(Swatch, usize)>,
}

impl Clusters {
    /// Each swatch comes with its area. The nearest pair is merged again and again, so a rare colour that is far from
    /// all others survives.
    pub fn new(swatches: impl Iterator<Item = (Swatch, f32)>, finishes: &[Finish]) -> Self {
        let (mut clusters, mut side) =
            (binned(swatches.map(|(swatch, area)| Cluster { swatch, area }), BIN), BIN);
        while clusters.len() > MAX_BINS {
            side *= 1.3;
            clusters = binned(clusters.into_iter(), side);
        }
        let whole: f32 = clusters.iter().map(|cluster| cluster.area).sum();
        let least = |own: &Cluster| match own.swatch.painted {
            true if own.area < BLUR.0 * whole => BLUR.1,
            true => APART[2],
            false => APART[usize::from(own.swatch.textured)],
        };
        loop {
            // Of a pair, the smaller says how far apart they must be.
            let nearness = |[a, b]: [usize; 2]| {
                let (a, b) = (&clusters[a], &clusters[b]);
                distance(&a.swatch, &b.swatch) / least(if a.area < b.area { a } else { b })
            };
            let pairs = (0..clusters.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
            match pairs.map(|pair| (nearness(pair), pair)).min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((nearness, [a, b])) if nearness < 1.0 || clusters.len() > MAX_MATERIALS => {
                    let other = clusters.remove(b);
                    clusters[a].absorb(other);
                }
                _ => break,
            }
        }
        clusters.sort_by(|a, b| b.area.total_cmp(&a.area));
        let mut centres: Vec<Swatch> = clusters.into_iter().map(|cluster| cluster.swatch).collect();
        // A model that is all holes still needs a material.
        centres.extend(centres.is_empty().then_some(Swatch {
            lab: Vec3::X,
            painted: false,
            textured: false,
            unlit: false,
            finish: 0,
        }));
        Self { materials: named(&centres, finishes), centres, last: None }
    }

    pub fn nearest(&mut self, swatch: &Swatch) -> usize {
        let search = || {
            let distances = self.centres.iter().map(|centre| distance(centre, swatch)).enumerate();
            (*swatch, distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |found| found.0))
        };
        self.last.insert(self.last.filter(|last| last.0 == *swatch).unwrap_or_else(search)).1
    }
}

/// A material has its name from the file if it is all of one there, and else that of its colour.
fn named(centres: &[Swatch], finishes: &[Finish]) -> Vec<Material> {
    let mut materials: Vec<Material> = Vec::new();
    for centre in centres {
        let (finish, alone) =
            (&finishes[centre.finish], centres.iter().filter(|own| own.finish == centre.finish).count() == 1);
        let given = plain_name(&finish.name).replace('.', "_");
        let is_told = alone && !given.is_empty() && !given.starts_with("material");
        let likeness =
            |known: &&(&str, [u8; 3])| (((lab(known.1) - centre.lab) * WEIGHTS).length() * 1e4) as u32;
        let stem = if is_told {
            &given
        } else {
            COLOUR_NAMES.iter().min_by_key(likeness).map_or("", |known| known.0)
        };
        let mut names = (1..).map(|n| if n == 1 { stem.to_owned() } else { format!("{stem}_{n}") });
        let metal = finish.metal || is_told && METAL_WORDS.iter().any(|word| given.contains(word));
        materials.push(Material {
            name: names.find(|name| materials.iter().all(|own| own.name != *name)).unwrap_or_default(),
            lab: centre.lab,
            metal: (metal || finish.texture.is_none()).then_some(metal),
            unlit: centre.unlit,
        });
    }
    materials
}
