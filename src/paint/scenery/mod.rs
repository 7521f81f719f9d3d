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

pub use water::LONGEST_REFLECTION;

use super::band::{Band, Fragment};
use super::finish::Background;
use super::ground::Ground;
use crate::grid::{Grid, Rect};
use crate::model::PreparedScene;
use crate::palette::{Ink, Scale};
use crate::random::Seed;
use crate::scene::Texture;
use glam::{DVec2, I64Vec2, IVec2};
use map::{Map, SKY};
use sky::Sky;

/// The ground, or a painted region.
struct Surface {
    texture: Texture,
    ramp: [Ink; 9],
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

/// A strip of it.
pub struct Strip<'a> {
    scenery: &'a Scenery<'a>,
    surfaces: Grid<u8>,
    steps: Grid<u8>,
    haze: Grid<u8>,
    /// The colours that water mirrors in place of its own.
    mirrored: Grid<Ink>,
    /// The part of it above the horizon, which takes no shadows.
    sky: Grid<Ink>,
}

impl<'a> Scenery<'a> {
    /// `None` if there is only one flat ground.
    pub fn new(prepared: &'a PreparedScene) -> Option<Self> {
        let (scene, camera) = (prepared.scene, &prepared.camera);
        if !scene.has_scenery() {
            return None;
        }
        let regions = scene.regions.iter().filter_map(|region| Some((region.ground?, &region.edge[..])));
        let surfaces =
            std::iter::once((scene.ground, &[][..])).chain(regions).map(|(ground, edge)| Surface {
                texture: ground.texture,
                ramp: scene.materials.inks(ground.material, Scale::GROUND),
                edge: edge.iter().map(|&corner| camera.plan(corner)).collect(),
            });
        let seed = scene.seed.of("scenery");
        Some(Self {
            prepared,
            datum: camera.datum(),
            seed,
            surfaces: surfaces.collect(),
            sky: Sky::new(prepared),
        })
    }

    pub fn strip(&self, rect: Rect, band: &Band) -> Strip<'_> {
        let map = Map::new(self, rect);
        let mut strip = Strip {
            scenery: self,
            surfaces: Grid::from_fn(rect, |at| map.surfaces[at]),
            steps: Grid::new(rect),
            haze: Grid::new(rect),
            mirrored: Grid::new(rect),
            sky: self.sky.as_ref().map(|sky| sky.paint(rect)).unwrap_or_default(),
        };
        let receding = self.prepared.camera.perspective.is_some();
        if receding {
            strip.recede(&map)
        } else {
            strip.lay_flat()
        }
        strip.draw_edges(&map);
        if self.prepared.scene.has_water() {
            strip.flood(&map, band);
        }
        if receding {
            strip.strew(&map);
        }
        strip
    }

    /// A pixel's place from the datum.
    fn place(&self, at: IVec2) -> I64Vec2 {
        at.as_i64vec2() - self.datum
    }

    fn texture(&self, surface: u8) -> Option<Texture> {
        self.surfaces.get(usize::from(surface)).map(|surface| surface.texture)
    }

    /// How many steps of haze lie before what is drawn at this scale, with the fraction toward the next.
    fn haze(&self, px_per_m: f64) -> f64 {
        let (camera, backdrop) = (&self.prepared.camera, &self.prepared.scene.backdrop);
        let (Some(view), Some(backdrop)) = (camera.perspective, backdrop) else { return 0.0 };
        backdrop.haze(&view, camera.px_per_m / px_per_m)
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
            (self.surfaces[at], self.steps[at], self.mirrored[at]) = (surface, step, Ink::NONE);
        }
    }
}

impl Background for Strip<'_> {
    fn steps(&self) -> &[u8] {
        &self.steps.cells
    }

    fn ink(&self, offset: usize, step: u8) -> Ink {
        let Scenery { surfaces, prepared, .. } = self.scenery;
        // Water shines by the sky, so a shadow takes little from it.
        let wet = self.scenery.texture(self.surfaces.cells[offset]) == Some(Texture::Water);
        let step = if wet { step.max(self.steps.cells[offset].saturating_sub(1)) } else { step };
        match surfaces.get(usize::from(self.surfaces.cells[offset])) {
            Some(_) if self.mirrored.cells[offset].is_some() => {
                prepared.scene.materials.hazed(self.mirrored.cells[offset], self.haze.cells[offset])
            }
            Some(surface) => {
                prepared.scene.materials.hazed(surface.ramp[usize::from(step)], self.haze.cells[offset])
            }
            None => self.sky.cells[offset],
        }
    }

    fn hazed(&self, fragment: &Fragment) -> Ink {
        let PreparedScene { scene, camera, .. } = self.scenery.prepared;
        let steps = self.scenery.haze(camera.scale_at(scene.objects[fragment.id as usize - 1].at));
        scene.materials.hazed(fragment.ink, steps as u8)
    }
}
