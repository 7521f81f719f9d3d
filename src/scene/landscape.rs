//! The landscape projection, and what only it shows: the sky, the haze and the ridges on the horizon.

use super::catalogue::Catalogue;
use super::{Kind, Scene, View, kinds};
use crate::error::Result;
use crate::input::{Bounds, Node, Table};
use crate::palette::{Extent, Haze, MaterialId, Scale};
use crate::random::Seed;
use glam::{DVec2, DVec3, IVec2};
use std::collections::BTreeSet;

/// The keys of `[camera]` that only a landscape reads.
pub const LENS_KEYS: &str = "horizon distance vantage";
/// Nothing is drawn beyond this many times the target's distance, or nearer than this share of the distance of
/// the canvas's bottom row.
const FARTHEST: f64 = 10_000.0;
const NEAREST: f64 = 0.125;
/// Each step of haze starts this many times as far away as the last. Left to itself, the first starts at this
/// many times the target's distance.
const HAZE_SPACING: f64 = 1.9;

/// A landscape camera as the file has it.
#[derive(Clone, Copy, Debug)]
pub struct Lens {
    horizon: f64,
    distance: Option<f64>,
    vantage: f64,
}

/// How scale and row follow from distance, once the camera's target and scale are known.
#[derive(Clone, Copy, Debug)]
pub struct Perspective {
    target: DVec2,
    ahead: DVec2,
    /// From the eye to the target, in metres.
    pub distance: f64,
    /// The first row of the ground.
    pub horizon: i32,
    /// Ground at `zoom` lies `drop` / `zoom`^`power` rows under the horizon.
    drop: f64,
    pub power: f64,
}

#[derive(Debug)]
pub struct Backdrop {
    pub sky: MaterialId,
    /// Their material, and the share of the sky that they take.
    pub clouds: Option<(MaterialId, f64)>,
    pub seed: Seed,
    /// The distance from the eye at which the haze takes its first step.
    haze_from: Option<f64>,
    /// The farthest first.
    pub ridges: Vec<Ridge>,
}

#[derive(Debug)]
pub struct Ridge {
    pub form: Relief,
    /// In pixels, like the skyline's columns and heights.
    pub height: f64,
    pub skyline: Vec<DVec2>,
    pub material: MaterialId,
    /// Its material, and the share of the height that it covers.
    pub snow: Option<(MaterialId, f64)>,
    pub haze: u8,
    pub seed: Seed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relief {
    Mountains,
    Hills,
    Forest,
}

impl Lens {
    /// `None` for an orthographic camera.
    pub(super) fn read(camera: &Table) -> Result<Option<Self>> {
        if !camera.choice("projection", &[("orthographic", false), ("landscape", true)])? {
            return refuse(camera, LENS_KEYS).map(|()| None);
        }
        camera.number("elevation", Bounds(1.0, 60.0), 0.0)?;
        Ok(Some(Self {
            horizon: camera.number("horizon", Bounds(0.0, 0.95), 0.4)?,
            distance: camera.read("distance", |node| node.number(Bounds::LENGTH))?,
            vantage: camera.number("vantage", Bounds(0.0, 0.7), 0.0)?,
        }))
    }
}

fn refuse(table: &Table, keys: &str) -> Result<()> {
    let found = keys.split(' ').find_map(|key| Some((key, table.get(key)?.one_or_more().first()?)));
    found.map_or(Ok(()), |(key, node)| {
        Err(node.error(format!("`{key}` goes with `projection = \"landscape\"` under [camera]")))
    })
}

impl View {
    pub fn perspective(&self, size: IVec2, px_per_m: f64, target: DVec3) -> Option<Perspective> {
        let lens = self.lens?;
        let horizon = ((lens.horizon * f64::from(size.y)).round() as i32).min(size.y - 1);
        let (drop, power) = (f64::from(size.y - horizon) / 2.0, 1.0 - lens.vantage);
        // From this far, the ground at the target is foreshortened just as the objects are.
        let matching = power * drop / (px_per_m * self.elevation.to_radians().sin());
        Some(Perspective {
            target: target.truncate(),
            ahead: DVec2::from_angle(self.azimuth.to_radians()).perp(),
            distance: lens.distance.unwrap_or(matching),
            horizon,
            drop,
            power,
        })
    }
}

impl Perspective {
    /// A point's distance over the target's, held to the range that is drawn.
    pub fn zoom(&self, at: DVec3) -> f64 {
        self.true_zoom(at).clamp(self.nearest(), FARTHEST)
    }

    pub fn shows(&self, at: DVec3) -> bool {
        (self.nearest()..=FARTHEST).contains(&self.true_zoom(at))
    }

    fn true_zoom(&self, at: DVec3) -> f64 {
        1.0 + (at.truncate() - self.target).dot(self.ahead) / self.distance
    }

    fn nearest(&self) -> f64 {
        NEAREST * self.zoom_at(2.0 * self.drop)
    }

    /// How many rows under the horizon the ground lies at a zoom.
    pub fn rows(&self, zoom: f64) -> f64 {
        self.drop / zoom.powf(self.power)
    }

    pub fn zoom_at(&self, rows: f64) -> f64 {
        (self.drop / rows).powf(self.power.recip())
    }
}

impl Backdrop {
    /// Reads `[sky]` and `[[ridge]]`, and tells the materials of the haze.
    pub(super) fn read(
        file: &Table,
        view: &View,
        size: IVec2,
        seed: Seed,
        catalogue: &mut Catalogue,
    ) -> Result<Option<Self>> {
        let Some(lens) = view.lens else { return refuse(file, "sky ridge").map(|()| None) };
        let table = file.section("sky", "material clouds haze haze_from seed")?;
        let nodes = file.each("ridge");
        let ridge = |(index, node): (usize, &Node)| {
            let usual_height = (0.45 * lens.horizon * f64::from(size.y) / (1.0 + index as f64)).max(1.0);
            let usual_haze = (Haze::ON_GROUND as usize + nodes.len() - index - 1).min(Haze::STEPS.into());
            Ridge::read(node, usual_height, usual_haze as u8, seed.of("ridge").at(index as i64), catalogue)
        };
        let ridges: Vec<Ridge> = nodes.iter().enumerate().map(ridge).collect::<Result<_>>()?;
        let sky = catalogue.material(table.get("material"), "sky", Scale::ROCK)?;
        let cover = table.number("clouds", Bounds::SHARE, 0.3)?;
        let cloud = (cover > 0.0).then(|| catalogue.material(None, "cloud", Scale::ROCK)).transpose()?;
        let strength = table.number("haze", Bounds::SHARE, 0.5)? as f32;
        if strength > 0.0 {
            let material = catalogue.material(None, "haze", Scale::ROCK)?;
            catalogue.materials.haze =
                Some(Haze { material, strength, wanted: Vec::new(), idle: Vec::new() });
        }
        let seed = kinds::seed(&table, seed.of("sky"))?;
        let haze_from = table.read("haze_from", |node| node.number(Bounds::LENGTH))?;
        Ok(Some(Self { sky, clouds: cloud.map(|cloud| (cloud, cover)), seed, haze_from, ridges }))
    }

    /// How many steps of haze lie before what is drawn at a zoom, with the fraction toward the next.
    pub fn haze(&self, view: &Perspective, zoom: f64) -> f64 {
        let first = self.haze_from.unwrap_or(HAZE_SPACING * view.distance);
        (1.0 + (view.distance * zoom / first).log(HAZE_SPACING)).min(f64::from(Haze::ON_GROUND) + 0.5)
    }
}

impl Scene {
    /// Tells the haze which materials it will lie before, so that it spends the palette on those.
    pub(super) fn survey_haze(&mut self) {
        let Some(backdrop) = &self.backdrop else { return };
        let (camera, mut wanted) = (&self.camera, BTreeSet::new());
        let view = camera
            .px_per_m
            .and_then(|scale| camera.perspective(self.size, scale, camera.target.unwrap_or_default()));
        // Where the camera is yet to be found, a thing is wanted at every step.
        let steps = |at: Option<DVec3>, slack: f64| match view.zip(at) {
            Some((view, at)) => {
                [-slack, slack].map(|slack| (backdrop.haze(&view, view.zoom(at)) + slack) as u8)
            }
            None => [0, Haze::ON_GROUND],
        };
        let mut want = |extent: Extent, material: MaterialId, [from, to]: [u8; 2]| {
            wanted.extend((from..=to).map(|steps| (extent, material.0, steps)));
        };
        want(Extent::Broad, self.ground.material, steps(None, 0.0));
        for (ground, edge) in self.regions.iter().filter_map(|region| Some((region.ground?, &region.edge))) {
            edge.iter().for_each(|at| want(Extent::Broad, ground.material, steps(Some(at.extend(0.0)), 0.3)));
        }
        let mut idle = Vec::new();
        for ridge in &backdrop.ridges {
            idle.extend(ridge.snow.map(|snow| snow.0).into_iter().chain([ridge.material]));
            want(Extent::Broad, ridge.material, [ridge.haze, ridge.haze + 1]);
            ridge.snow.iter().for_each(|snow| want(Extent::Broad, snow.0, [ridge.haze, ridge.haze + 1]));
        }
        for object in &self.objects {
            let steps = steps(Some(object.at), 0.0);
            match &object.kind {
                Kind::Tree(tree) => want(Extent::Broad, tree.material, steps),
                Kind::Stone(stone) => want(Extent::Small, stone.material, steps),
                Kind::Log(log) => want(Extent::Small, log.material, steps),
                Kind::Tube(tube) => want(Extent::Small, tube.material, steps),
                Kind::Figure(figure) => {
                    figure.breed.coats[figure.coat].iter().for_each(|&part| want(Extent::Small, part, steps))
                }
                Kind::Stamp(_) => {}
            }
        }
        if let Some(haze) = &mut self.materials.haze {
            let in_clear =
                |id: &MaterialId| wanted.iter().any(|&(_, material, steps)| (material, steps) == (id.0, 0));
            haze.idle = idle.into_iter().chain([haze.material]).filter(|id| !in_clear(id)).collect();
            haze.wanted = wanted
                .into_iter()
                .map(|(extent, material, steps)| (extent, MaterialId(material), steps))
                .collect();
        }
    }
}

impl Ridge {
    fn read(node: &Node, height: f64, haze: u8, seed: Seed, catalogue: &mut Catalogue) -> Result<Self> {
        use Relief::*;
        let table = node.table("form height skyline material snow haze seed")?;
        let (form, material) = table.choice(
            "form",
            &[
                ("mountains", (Mountains, "crag")),
                ("hills", (Hills, "spruce")),
                ("forest", (Forest, "spruce")),
            ],
        )?;
        let mut skyline: Vec<DVec2> = Vec::new();
        for node in table.read("skyline", Node::list)?.unwrap_or_default() {
            let point = node.tuple("[column, height]")?;
            let column = point[0].number(Bounds(-1e5, 1e5))?;
            if skyline.last().is_some_and(|last| last.x >= column) {
                return Err(node.error("a skyline runs from left to right"));
            }
            skyline.push(DVec2::new(column, point[1].number(Bounds(0.0, 1e4))?));
        }
        if let Some(node) = table.get("height").filter(|_| !skyline.is_empty()) {
            return Err(node.error("give `height` or `skyline`, not both"));
        }
        if let Some(node) = table.get("snow").filter(|_| form != Mountains) {
            return Err(node.error("`snow` lies only on mountains"));
        }
        let highest = skyline.iter().map(|point| point.y.max(1.0)).reduce(f64::max);
        let snow = table.number("snow", Bounds::SHARE, if form == Mountains { 0.35 } else { 0.0 })?;
        Ok(Self {
            form,
            height: table.number("height", Bounds(1.0, 1e4), highest.unwrap_or(height))?,
            skyline,
            material: catalogue.material(table.get("material"), material, Scale::LEAF)?,
            snow: match snow > 0.0 {
                true => Some((catalogue.material(None, "snowcap", Scale::LEAF)?, snow)),
                false => None,
            },
            haze: table.read("haze", |node| Ok(node.whole(0, Haze::STEPS.into())? as u8))?.unwrap_or(haze),
            seed: kinds::seed(&table, seed)?,
        })
    }
}
