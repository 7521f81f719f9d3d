//! The things in a scene, in metres and degrees.

use super::{Block, Crown, End, Shadow, Style};
use crate::palette::{Ink, MaterialId, Materials};
use crate::random::Seed;
use crate::species::{Build, Key, ModelBody, Skeleton, Species};
use crate::stamp::Stamp;
use glam::{DQuat, DVec3, IVec2};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Object {
    pub at: DVec3,
    pub heading: f64,
    pub seed: Seed,
    pub snap: bool,
    pub size_px: Option<f64>,
    /// It is drawn no smaller.
    pub min_size_px: f32,
    /// Missing from this frame of a film. It keeps its id.
    pub absent: bool,
    /// Taken out of the scene, and absent for good. It only holds a place among the others of its herd or table.
    pub removed: bool,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Tube(Arc<Tube>),
    Stone(Stone),
    Log(Log),
    Figure(Figure),
    Tree(Tree),
    Stamp(Arc<Stamp<Ink>>),
    Block(Arc<Block>),
}

#[derive(Clone, Debug)]
pub struct Tube {
    /// Points of x, y, z and radius, in the world.
    pub chains: Vec<Vec<[f64; 4]>>,
    /// Those of its points that bear a dot, and the dot's material.
    pub marks: Vec<([f64; 4], MaterialId)>,
    pub material: MaterialId,
    pub style: Option<Plain>,
    /// Whether the z of each point counts from the ground, as a performer's does.
    pub rides_ground: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Stone {
    pub length: f64,
    pub elongation: f64,
    pub flatness: f64,
    pub exponent: f64,
    pub sink: f64,
    pub lump: f64,
    pub lopsided: f64,
    pub facets: u8,
    pub material: MaterialId,
}

#[derive(Clone, Copy, Debug)]
pub struct Log {
    pub length: f64,
    pub diameter: f64,
    pub taper: f64,
    pub bow: f64,
    pub sag: f64,
    pub lump: f64,
    /// The tip's rise above the horizontal.
    pub pitch: f64,
    pub stubs: u8,
    /// The butt and the tip.
    pub ends: [End; 2],
    pub material: MaterialId,
}

#[derive(Clone, Copy, Debug)]
pub struct Tree {
    pub crown: Crown,
    pub height: f64,
    /// In heights.
    pub width: f64,
    pub material: MaterialId,
    pub bark: MaterialId,
}

#[derive(Clone, Debug)]
pub struct Figure {
    pub breed: Arc<Breed>,
    pub pose: usize,
    pub phase: f64,
    /// Its pitch, nose up, and its roll, right side down.
    pub attitude: [f32; 2],
    /// How far it may differ from its species.
    pub vary: f64,
    /// This individual's H.
    pub height: f64,
    pub build: Build,
    /// An index into the breed's `coats`.
    pub coat: usize,
    /// In place of its breed's `main` material, or of a plain style's.
    pub tint: Option<MaterialId>,
    /// In a film, its joints and feet where they are not simply the pose's: on a course, or between two poses.
    pub posed: Option<Arc<Skeleton>>,
}

/// A species as one entry of the scene asks for it.
#[derive(Clone, Debug)]
pub struct Breed {
    pub species: Arc<Species>,
    /// The scene's materials for the species' own: the usual coat first, then its others, then any mixes of those.
    /// A coat that nobody is born with has none in its own place.
    pub coats: Vec<Vec<MaterialId>>,
    /// Which of those is its coat or shirt.
    pub main: usize,
    pub props: Vec<String>,
    pub stamps: Vec<HungStamp>,
    pub style: Option<Plain>,
    /// Its `height` is what it has on a mount of the species' own.
    pub rider: Option<Figure>,
    /// In H: no pose reaches farther from the anchor, and standing it fills this stretch of x.
    pub reach: f64,
    pub extent: (f64, f64),
}

/// A stamp that hangs from a joint.
#[derive(Clone, Debug)]
pub struct HungStamp {
    pub stamp: Arc<Stamp<Ink>>,
    pub joint: usize,
    /// In pixels, with y down.
    pub offset: IVec2,
}

/// A style with no invented detail.
#[derive(Clone, Copy, Debug)]
pub struct Plain {
    pub style: Style,
    pub shadow: Shadow,
    pub material: MaterialId,
}

impl Figure {
    /// As its species is written, at the start of its first pose.
    pub fn of(breed: Arc<Breed>) -> Self {
        let Species { height, build, .. } = *breed.species;
        let (tint, posed, attitude) = Default::default();
        Self { breed, pose: 0, phase: 0.0, attitude, vary: 0.0, height, build, coat: 0, tint, posed }
    }

    /// Whether it has a prop with it, in its pose or in all.
    pub fn carries(&self, prop: &String) -> bool {
        self.breed.species.poses[self.pose].props.contains(prop) || self.breed.props.contains(prop)
    }

    /// The key of its pose that it is nearest.
    pub fn key(&self) -> &Key {
        self.breed.species.poses[self.pose].key_at(self.phase)
    }

    /// Its rider, who keeps time with it.
    pub fn rider(&self) -> Option<Self> {
        self.breed.rider.as_ref().map(|rider| Self {
            phase: self.phase,
            attitude: self.attitude,
            ..rider.clone()
        })
    }

    /// How its pitch and roll turn its own axes.
    pub fn turn(&self) -> DQuat {
        let [pitch, roll] = self.attitude.map(|angle| f64::from(angle).to_radians());
        match self.attitude {
            [0.0, 0.0] => DQuat::IDENTITY,
            _ => DQuat::from_rotation_y(-pitch) * DQuat::from_rotation_x(roll),
        }
    }

    pub fn model(&self) -> Option<&ModelBody> {
        self.breed.species.model.as_deref()
    }

    /// Whether it is a `[[model]]`.
    pub fn is_as_is(&self) -> bool {
        self.model().is_some_and(|body| body.as_is)
    }

    /// The ramp that one of its species' materials has, and what is added to a step in that. A tint has its main step where
    /// the species has its flat tone.
    #[inline]
    pub fn ramp(&self, materials: &Materials, material: usize) -> (MaterialId, i32) {
        match self.tint.filter(|_| material == self.breed.main) {
            Some(tint) => (
                tint,
                i32::from(materials.ramp(tint).main_step()) - i32::from(self.breed.species.paint.deep) - 2,
            ),
            None => (self.breed.coats[self.coat][material], 0),
        }
    }

    /// A step of one of its species' materials.
    #[inline]
    pub fn ink(&self, materials: &Materials, material: usize, step: i32) -> Ink {
        let (ramp, offset) = self.ramp(materials, material);
        materials.ink(ramp, step + offset)
    }

    pub fn style(&self) -> Option<Plain> {
        self.breed.style.map(|plain| Plain { material: self.tint.unwrap_or(plain.material), ..plain })
    }

    pub fn skeleton(&self) -> Skeleton {
        let species = &self.breed.species;
        let own = || Skeleton::new(species, self.build, &species.poses[self.pose], self.phase);
        self.posed.as_deref().map_or_else(own, Skeleton::clone)
    }
}

impl Stone {
    pub fn semi_axes(&self) -> DVec3 {
        DVec3::new(1.0, 1.0 / self.elongation, self.flatness) * self.length / 2.0
    }

    /// The height of its centre above its anchor.
    pub fn rise(&self) -> f64 {
        self.semi_axes().z * (1.0 - 2.0 * self.sink)
    }
}

impl Log {
    /// Its radius a share `along` of the way from butt to tip. The greater end has the log's diameter.
    pub fn radius(&self, along: f64) -> f64 {
        self.diameter / 2.0 * (1.0 + (self.taper - 1.0) * along) / self.taper.max(1.0)
    }
}

impl Object {
    /// Its anchor is its first point.
    pub fn tube(tube: Tube) -> Self {
        Self::at(DVec3::from_slice(&tube.chains[0][0]), Kind::Tube(Arc::new(tube)))
    }

    /// With no heading, seed or size of its own.
    pub fn at(at: DVec3, kind: Kind) -> Self {
        Self {
            at,
            heading: 0.0,
            seed: Seed(0),
            snap: false,
            size_px: None,
            min_size_px: 0.0,
            absent: false,
            removed: false,
            kind,
        }
    }

    /// Puts its anchor at a point. A tube's points go along.
    pub fn move_to(&mut self, at: DVec3) {
        let from = std::mem::replace(&mut self.at, at);
        if let Kind::Tube(tube) = &mut self.kind {
            let Tube { chains, marks, .. } = Arc::make_mut(tube);
            for point in chains.iter_mut().flatten().chain(marks.iter_mut().map(|mark| &mut mark.0)) {
                (DVec3::from_slice(point) - from + at).write_to_slice(point);
            }
        }
    }

    pub fn kind_name(&self) -> &'static str {
        match &self.kind {
            Kind::Tube(_) => "tube",
            Kind::Stone(_) => "stone",
            Kind::Log(_) => "log",
            Kind::Figure(figure) if figure.is_as_is() => "model",
            Kind::Figure(_) => "figure",
            Kind::Tree(_) => "tree",
            Kind::Stamp(_) => "stamp",
            Kind::Block(block) if block.is_wall => "wall",
            Kind::Block(_) => "box",
        }
    }

    /// Whether its z counts from the ground beneath it.
    #[inline]
    pub fn rides_ground(&self) -> bool {
        !matches!(&self.kind, Kind::Tube(tube) if !tube.rides_ground)
    }

    /// Lifts a model that reaches below its origin, as a fish may, until all of it is above the ground.
    pub fn lift_clear(&mut self, px_per_m: f64) {
        if let Kind::Figure(figure) = &self.kind
            && let Some(body) = figure.model().filter(|body| body.bounds[0].z < -0.03)
        {
            self.at.z = -body.bounds[0].z * figure.height * self.scale(px_per_m) / px_per_m;
        }
    }

    /// The length in metres that its size in pixels stands for.
    #[inline]
    pub fn measure(&self) -> f64 {
        match &self.kind {
            Kind::Tube(tube) => 2.0 * tube.chains.iter().flatten().map(|point| point[3]).fold(0.0, f64::max),
            Kind::Stone(stone) => stone.length,
            Kind::Log(log) => log.diameter,
            Kind::Tree(tree) => tree.height,
            Kind::Block(block) => block.measure(),
            Kind::Figure(figure) => figure.height * figure.breed.species.size,
            Kind::Stamp(_) => 0.0,
        }
    }

    /// The key that makes it as large as it is drawn.
    pub fn sizing_key(&self) -> &'static str {
        if self.size_px.is_some() { "size_px" } else { "px_per_m" }
    }

    /// Pixels to each of its own metres, under a camera of this scale.
    #[inline]
    pub fn scale(&self, px_per_m: f64) -> f64 {
        self.size_px.map_or(px_per_m, |size| size / self.measure())
    }

    #[inline]
    pub fn size(&self, px_per_m: f64) -> f64 {
        // Rounding must not put a size of just 10 px below a threshold of 10.
        self.size_px.unwrap_or_else(|| crate::grid::nearest(self.measure() * px_per_m * 1e9) / 1e9)
    }

    /// None of it lies farther from its anchor than this, in its own metres.
    pub fn reach(&self) -> f64 {
        match &self.kind {
            Kind::Tube(tube) => tube
                .chains
                .iter()
                .flatten()
                .map(|p| DVec3::from_slice(p).distance(self.at) + p[3])
                .fold(0.0, f64::max),
            Kind::Stone(stone) => {
                let corner = 3_f64.powf(0.5 - 1.0 / stone.exponent).max(1.0);
                let radius = corner * (1.0 + 10.0 * stone.lump);
                stone.semi_axes().max_element() * radius * (1.0 + 1.5 * stone.lopsided * radius)
                    + stone.rise().abs()
            }
            Kind::Log(log) => log.length * (0.5 + log.bow + 2.0 * log.sag.abs()) + 4.0 * log.diameter,
            Kind::Figure(figure) if figure.attitude != [0.0; 2] => 2.0 * figure.height * figure.breed.reach,
            Kind::Figure(figure) => figure.height * figure.breed.reach,
            Kind::Block(block) => block.radius().hypot(block.height),
            Kind::Tree(tree) => tree.height * (0.7 * tree.width).hypot(1.0),
            Kind::Stamp(_) => 0.0,
        }
    }
}
