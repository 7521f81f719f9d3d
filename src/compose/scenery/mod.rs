//! What lies behind the objects when it is more than one flat ground: regions, water, and a landscape's sky and
//! ridges. Each pixel follows from its place alone, so strips join without a seam.

mod clouds;
mod edges;
mod map;
mod mirror;
#[cfg(any(feature = "preview", target_os = "unknown"))]
pub mod naming;
mod receding;
mod ridge;
mod sky;
mod slopes;
mod terrain;
mod water;

pub use clouds::drifts;
#[cfg(feature = "gpu")]
pub use water::wet_part;
pub use water::{LONGEST_REFLECTION, Water};

use super::ground::Ground;
use super::terrain::GroundView;
use crate::grid::{Grid, Rect};
use crate::model::{PreparedScene, Sight};
use crate::palette::{Ink, Scale};
use crate::random::Seed;
use crate::scene::{Scene, Texture};
use glam::{DVec2, I64Vec2, IVec2};
use map::{Map, SIGHT, SKY};
use sky::Sky;

/// The high bits of a cell's code, which are all set if its ink needs more than a surface and a step.
pub const OTHER: u8 = 0xf0;

/// One of the scene's grounds.
struct Surface {
    texture: Texture,
    /// A region's, in the camera's plan.
    edge: Vec<DVec2>,
    /// Whether it is the terrain's rock or a colour of its picture, which have no drawn edge.
    is_terrain: bool,
    is_straight: bool,
    mirrors: bool,
}

/// Whether its painters ask what lies round a pixel.
fn needs_map(scene: &Scene) -> bool {
    scene.terrain.is_none()
        || scene.backdrop.is_some()
        || scene.has_water()
        || scene.painted_regions().next().is_some()
}

/// The pixels of the terrain that it takes to paint a rectangle.
pub fn sight_of(scene: &Scene, rect: Rect) -> Rect {
    if needs_map(scene) { Rect::new(rect.min - SIGHT, rect.max + SIGHT) } else { rect.grow(2) }
}

pub struct Scenery<'a> {
    prepared: &'a PreparedScene<'a>,
    datum: I64Vec2,
    seed: Seed,
    surfaces: Vec<Surface>,
    sky: Option<Sky<'a>>,
    terrain: Option<(Sight<'a>, &'a GroundView)>,
}

/// One pixel of it, before shadows fall on it and while its water is still.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    /// With `SHADE` added where the terrain keeps off the sun.
    step: u8,
    surface: u8,
    haze: u8,
    /// For water, what lies near it: bits that `water` gives a meaning to.
    shore: u8,
    /// Above the horizon, the sky. On water, what that mirrors in place of its own colour, if anything.
    fixed: Ink,
}

impl Cell {
    /// The inks of each surface.
    pub fn ramps(scene: &Scene) -> Vec<[Ink; 9]> {
        scene.grounds().map(|ground| scene.materials.inks(ground.material, Scale::GROUND)).collect()
    }

    /// Its step, and above that its surface or `OTHER`.
    #[inline]
    pub fn code(&self) -> u8 {
        self.step | if self.shore == 0 { self.surface.min(OTHER >> 4) << 4 } else { OTHER }
    }

    /// As `finish.wgsl` reads it.
    #[cfg(feature = "gpu")]
    pub fn texel(&self, scene: &Scene) -> u32 {
        let haze = scene.materials.haze_steps(self.haze);
        u32::from(self.step | haze << 4) | u32::from(self.surface) << 8 | (self.fixed.index() as u32) << 16
    }

    /// Its ink once shadows have made `step` of its own.
    #[inline]
    pub fn ink(&self, step: u8, ramps: &[[Ink; 9]], scene: &Scene) -> Ink {
        // Water shines by the sky, so a shadow takes little from it.
        let step = if self.is_water() { step.max(self.step.saturating_sub(1)) } else { step };
        match ramps.get(usize::from(self.surface)) {
            Some(_) if self.fixed.is_some() => scene.materials.hazed(self.fixed, self.haze),
            Some(ramp) => scene.materials.hazed(ramp[usize::from(step)], self.haze),
            None => self.fixed,
        }
    }
}

/// A strip of it while it is painted.
struct Strip<'a> {
    scenery: &'a Scenery<'a>,
    surfaces: Grid<u8>,
    steps: Grid<u8>,
    haze: Grid<u8>,
}

impl<'a> Scenery<'a> {
    pub fn new(prepared: &'a PreparedScene, view: &'a GroundView) -> Self {
        let (scene, camera) = (prepared.scene, &prepared.camera);
        let mut regions = [None].into_iter().chain(scene.painted_regions().map(Some));
        let surfaces = scene.grounds().map(|ground| {
            let region = regions.next();
            let edge =
                region.flatten().and_then(|region| region.edge.as_ref()).filter(|_| scene.terrain.is_none());
            Surface {
                texture: ground.texture,
                edge: edge.iter().flat_map(|edge| &edge.corners).map(|&corner| camera.plan(corner)).collect(),
                is_terrain: region.is_none(),
                is_straight: region.flatten().is_some_and(|region| region.is_straight),
                mirrors: ground.texture == Texture::Water
                    && region.flatten().is_none_or(|region| region.mirrors),
            }
        });
        let (seed, terrain) = (scene.seed.of("scenery"), prepared.sight().map(|sight| (sight, view)));
        Self {
            prepared,
            datum: camera.datum(),
            seed,
            surfaces: surfaces.collect(),
            sky: Sky::new(prepared),
            terrain,
        }
    }

    /// The cells of a part of the canvas, in row order.
    pub fn paint(&self, rect: Rect) -> Vec<Cell> {
        let map = needs_map(self.prepared.scene).then(|| Map::new(self, rect));
        let mut strip = Strip {
            scenery: self,
            surfaces: map
                .as_ref()
                .map_or_else(|| self.seen_surfaces(rect), |map| Grid::from_fn(rect, |at| map.surfaces[at])),
            steps: Grid::new(rect),
            haze: Grid::new(rect),
        };
        let receding = map.as_ref().filter(|_| self.prepared.camera.perspective.is_some());
        match receding {
            Some(map) => strip.recede(map),
            None => strip.lay_flat(),
        }
        strip.draw_rock();
        map.iter().for_each(|map| strip.draw_edges(map));
        receding.into_iter().for_each(|map| strip.strew(map));
        let shores = map.as_ref().map_or_else(|| Grid::new(rect), |map| strip.still_water(map));
        strip.shade();
        let planes = strip
            .steps
            .cells
            .iter()
            .zip(&strip.surfaces.cells)
            .zip(strip.haze.cells.iter().zip(&shores.cells));
        let cell =
            |((&step, &surface), (&haze, &shore))| Cell { step, surface, haze, shore, fixed: Ink::NONE };
        let mut cells = Grid { rect, cells: planes.map(cell).collect() };
        if let Some(sky) = &self.sky {
            let inks = cells.cells.iter_mut().zip(sky.paint(rect).cells);
            inks.filter(|(cell, _)| cell.surface == SKY).for_each(|(cell, ink)| cell.fixed = ink);
            self.mirror(sky, &mut cells);
        }
        cells.cells
    }

    /// A pixel's place from the datum.
    fn place(&self, at: IVec2) -> I64Vec2 {
        at.as_i64vec2() - self.datum
    }

    fn texture(&self, surface: u8) -> Option<Texture> {
        self.surfaces.get(usize::from(surface)).map(|surface| surface.texture)
    }
}

impl Strip<'_> {
    /// Under an orthographic camera each surface has the pattern that it would have as the only ground.
    fn lay_flat(&mut self) {
        let (scenery, mut textures) = (self.scenery, Vec::new());
        let faces = scenery.terrain.filter(|own| own.0.terrain.has_heights()).map(|own| &own.1.faces);
        for (number, surface) in (0..).zip(&scenery.surfaces) {
            if self.surfaces.cells.contains(&number) && Some(number) != scenery.rock() {
                if textures.iter().all(|(texture, _)| *texture != surface.texture) {
                    textures.push((
                        surface.texture,
                        Ground::new(scenery.prepared, surface.texture).steps(self.steps.rect, faces),
                    ));
                }
                let steps =
                    textures.iter().find(|own| own.0 == surface.texture).map_or(&[][..], |own| &own.1);
                for ((step, &own), &here) in self.steps.cells.iter_mut().zip(steps).zip(&self.surfaces.cells)
                {
                    *step = if here == number { own } else { *step };
                }
            }
        }
    }

    /// Paints a pixel as part of a surface, if it is in the strip.
    fn put(&mut self, at: IVec2, surface: u8, step: u8) {
        if self.surfaces.rect.contains(at) && self.surfaces[at] != SKY {
            (self.surfaces[at], self.steps[at]) = (surface, step);
        }
    }
}
