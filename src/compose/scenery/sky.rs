//! The sky: flat bands that narrow toward the horizon, with clouds and ridges before them.

use super::clouds::Clouds;
use super::ridge::Range;
use crate::grid::{Grid, Rect};
use crate::model::PreparedScene;
use crate::palette::{Ink, MaterialId};
use glam::{IVec2, ivec2};

/// A seam between two bands is three rows of checks: every other pixel is judged as if it lay so much higher.
const SEAM: [i32; 2] = [2, -1];
/// The share of the sky's height that the lowest band has to itself, since ridges hide most of it.
const LOWEST: f64 = 0.17;
/// A sky lower than this is the bottom of one this tall.
const MIN_HEIGHT: i32 = 24;

/// Its painters work in pixels from the horizon's left end, before any pan, so that all their rows are negative.
pub struct Sky<'a> {
    prepared: &'a PreparedScene<'a>,
    corner: IVec2,
    height: f64,
    material: MaterialId,
    clouds: Option<Clouds>,
    ranges: Vec<Range<'a>>,
}

impl<'a> Sky<'a> {
    pub fn new(prepared: &'a PreparedScene) -> Option<Self> {
        let (scene, view) = (prepared.scene, prepared.camera.perspective?);
        let (backdrop, height) = (scene.backdrop.as_ref()?, f64::from(view.horizon.max(MIN_HEIGHT)));
        let datum = prepared.camera.datum().map(|at| at.clamp(-1 << 29, 1 << 29)).as_ivec2();
        let corner = datum - ivec2(scene.size.x / 2, 0);
        let columns = -corner.x..scene.size.x - corner.x;
        Some(Self {
            prepared,
            corner,
            height,
            material: backdrop.sky,
            clouds: backdrop.clouds.map(|(material, cover)| {
                Clouds::new(prepared, material, cover, backdrop.seed, height, &columns)
            }),
            ranges: backdrop.ridges.iter().map(|ridge| Range::new(prepared, ridge, &columns)).collect(),
        })
    }

    /// The rows of a strip that lie above the horizon.
    pub fn paint(&self, strip: Rect) -> Grid<Ink> {
        let rect = strip.shift(-self.corner);
        let mut inks =
            Grid::from_fn(Rect::new(rect.min, rect.max.with_y(rect.max.y.min(0))), |at| self.band(at));
        if !inks.rect.is_empty() {
            self.clouds.iter().for_each(|clouds| clouds.paint(&mut inks));
            self.ranges.iter().for_each(|range| range.paint(&mut inks));
        }
        inks
    }

    fn band(&self, at: IVec2) -> Ink {
        let materials = &self.prepared.scene.materials;
        let rows = f64::from(SEAM[((at.x ^ at.y) & 1) as usize] - at.y);
        let up = ((rows / self.height - LOWEST) / (1.0 - LOWEST)).max(0.0).powf(0.9);
        materials.ink(self.material, (f64::from(materials.ramp(self.material).len()) * (1.0 - up)) as i32)
    }
}
