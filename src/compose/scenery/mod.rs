//! What lies behind the objects when it is more than one flat ground: regions, water, and a landscape's sky and
//! ridges. Each pixel follows from its place alone, so strips join without a seam.

mod clouds;
mod edges;
mod map;
mod receding;
mod ridge;
mod sky;
mod slopes;
mod water;

pub use water::{LONGEST_REFLECTION, Water};

use super::ground::Ground;
use crate::grid::{Grid, Rect};
use crate::model::PreparedScene;
use crate::palette::{Ink, Scale};
use crate::random::Seed;
use crate::scene::{Scene, Texture};
use glam::{DVec2, I64Vec2, IVec2};
use map::{Map, SKY};
use sky::Sky;

/// The ground, or a painted region.
struct Surface {
    texture: Texture,
    /// In the camera's plan. The ground has none.
    edge: Vec<DVec2>,
}

pub struct Scenery<'a> {
    prepared: &'a PreparedScene<'a>,
    datum: I64Vec2,
    seed: Seed,
    surfaces: Vec<Surface>,
    sky: Option<Sky<'a>>,
}

/// One pixel of it, before shadows fall on it and while its water is still.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub step: u8,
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
    pub fn new(prepared: &'a PreparedScene) -> Self {
        let (scene, camera) = (prepared.scene, &prepared.camera);

        let regions = scene.regions.iter().filter_map(|region| Some((region.ground?, &region.edge[..])));
        let surfaces =
            std::iter::once((scene.ground, &[][..])).chain(regions).map(|(ground, edge)| Surface {
                texture: ground.texture,
                edge: edge.iter().map(|&corner| camera.plan(corner)).collect(),
            });
        let seed = scene.seed.of("scenery");
        Self { prepared, datum: camera.datum(), seed, surfaces: surfaces.collect(), sky: Sky::new(prepared) }
    }

    /// The cells of a part of the canvas, in row order.
    pub fn paint(&self, rect: Rect) -> Vec<Cell> {
        let map = Map::new(self, rect);
        let mut strip = Strip {
            scenery: self,
            surfaces: Grid::from_fn(rect, |at| map.surfaces[at]),
            steps: Grid::new(rect),
            haze: Grid::new(rect),
        };
        let receding = self.prepared.camera.perspective.is_some();
        if receding {
            strip.recede(&map)
        } else {
            strip.lay_flat()
        }
        strip.draw_edges(&map);
        if receding {
            strip.strew(&map);
        }
        let shores = strip.still_water(&map);
        let sky = self.sky.as_ref().map(|sky| sky.paint(rect).cells).unwrap_or_default();
        let cell = |n: usize| Cell {
            step: strip.steps.cells[n],
            surface: strip.surfaces.cells[n],
            haze: strip.haze.cells[n],
            shore: shores.cells[n],
            fixed: sky.get(n).copied().unwrap_or_default(),
        };
        (0..rect.area()).map(cell).collect()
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
        for (number, surface) in (0..).zip(&self.scenery.surfaces) {
            if self.surfaces.cells.contains(&number) {
                let steps = Ground::new(self.scenery.prepared, surface.texture).steps(self.steps.rect);
                for ((step, own), &here) in self.steps.cells.iter_mut().zip(steps).zip(&self.surfaces.cells) {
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
