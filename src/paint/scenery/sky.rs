//! The sky: flat bands that narrow toward the horizon and rise toward the sun, with clouds and ridges before them.

use super::clouds::Clouds;
use super::ridge::Range;
use crate::grid::{Grid, Rect};
use crate::model::Stage;
use crate::palette::{Ink, MaterialId};
use glam::{IVec2, ivec2};

/// The rows over which one band gives way to the next.
const SEAM: f64 = 3.0;
/// A sky lower than this is the bottom of one this tall.
const LEAST_HEIGHT: i32 = 24;

/// Its painters work in pixels from the horizon's left end, before any pan, so that all their rows are negative.
pub struct Sky<'a> {
    stage: &'a Stage<'a>,
    corner: IVec2,
    height: f64,
    material: MaterialId,
    clouds: Option<Clouds<'a>>,
    ranges: Vec<Range<'a>>,
}

impl<'a> Sky<'a> {
    pub fn new(stage: &'a Stage) -> Option<Self> {
        let (scene, view) = (stage.scene, stage.camera.perspective?);
        let (backdrop, height) = (scene.backdrop.as_ref()?, f64::from(view.horizon.max(LEAST_HEIGHT)));
        let datum = stage.camera.datum().map(|at| at.clamp(-1 << 29, 1 << 29)).as_ivec2();
        let corner = datum - ivec2(scene.size.x / 2, 0);
        let columns = -corner.x..scene.size.x - corner.x;
        Some(Self {
            stage,
            corner,
            height,
            material: backdrop.sky,
            clouds: backdrop
                .clouds
                .map(|(material, cover)| Clouds::new(stage, material, cover, height, &columns)),
            ranges: backdrop.ridges.iter().map(|ridge| Range::new(stage, ridge, &columns)).collect(),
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
        let (scene, sun) = (self.stage.scene, self.stage.light.sun);
        let bands = f64::from(scene.materials.ramp(self.material).len());
        // A low sun lifts the pale bands on its side.
        let across =
            (2.0 * f64::from(at.x) / f64::from(scene.size.x) - 1.0).clamp(-1.5, 1.5) * f64::from(sun.x);
        let low = if self.stage.light.overcast { 0.0 } else { (1.0 - scene.sun.elevation / 45.0).max(0.0) };
        let tall = self.height * (1.0 + 0.16 * low * across * (1.0 + 0.5 * across));
        let streaks = scene.seed.of("sky").field(f64::from(at.x) / 70.0, f64::from(at.y) / 2.0);
        // In a seam, every other pixel is judged as if it lay higher.
        let rows = -f64::from(at.y) + 1.6 * streaks + SEAM * (f64::from((at.x ^ at.y) & 1) - 0.5);
        let up = ((rows / tall - 0.1) / 0.9).max(0.0).powf(0.85);
        scene.materials.ink(self.material, (bands * (1.0 - up)) as i32)
    }
}
