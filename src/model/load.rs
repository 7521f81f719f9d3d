//! Refuses a frame whose primitives would not fit in memory, before any is built.

use super::PreparedScene;
use crate::error::{Error, Result};
use crate::grid::Rect;
use crate::pool::SHARE;
use crate::scene::{End, Figure, Kind, Object};
use crate::species::Tube;
use glam::IVec2;
use rayon::prelude::*;

/// A picture is built and drawn in bands of rows, each of about this many pixels.
pub const BAND_PIXELS: usize = 4 << 20;
/// The most that may be built at once, which is for one band.
const MAX_PRIMITIVES: usize = 12_000_000;

impl PreparedScene<'_> {
    /// About how many primitives an object becomes.
    fn primitives(&self, object: &Object) -> usize {
        match &object.kind {
            Kind::Tube(tube) => tube.chains.iter().map(|chain| chain.len().max(2) - 1).sum(),
            Kind::Block(block) => block.runs.iter().map(|run| run.points.len()).sum(),
            _ if !self.painter.traces(object, &self.camera) => 1,
            Kind::Log(log) => 6 + usize::from(log.stubs) + if log.ends[0] == End::Roots { 20 } else { 0 },
            // Only its bones are built for each.
            Kind::Figure(figure) if figure.model().is_some() => 1 + figure.breed.species.joints.len(),
            Kind::Figure(figure) => {
                let size = object.size(self.camera.scale_at(object.at));
                let worn = |own: &Figure, tube: &Tube| tube.shown.holds(size, |prop| own.carries(prop));
                let all = std::iter::once(figure).chain(&figure.breed.rider);
                let tubes =
                    all.flat_map(|own| own.breed.species.tubes.iter().filter(move |tube| worn(own, tube)));
                tubes.map(|tube| if tube.leg.is_some() { 4 } else { tube.stations.len().max(2) - 1 }).sum()
            }
            _ => 1,
        }
    }

    pub(super) fn check_load(&self) -> Result<()> {
        let (canvas, objects) = (Rect::new(IVec2::ZERO, self.scene.size), &*self.objects);
        let within = |region: Rect| {
            let near = objects
                .par_iter()
                .zip(&self.reaches)
                .with_min_len(SHARE)
                .filter(|(_, reach)| reach.touches(region));
            near.map(|(object, _)| self.primitives(object)).sum::<usize>()
        };
        if within(canvas) <= MAX_PRIMITIVES {
            return Ok(());
        }
        // A landscape is built whole for every band.
        let rows =
            if self.camera.perspective.is_some() { canvas.max.y } else { BAND_PIXELS as i32 / canvas.max.x };
        let band = |top: i32| Rect::new(IVec2::Y * top, canvas.max.with_y(top + rows)).intersect(canvas);
        let bands = (0..canvas.max.y).step_by(rows as usize).map(band);
        match bands.map(|band| (band, within(band))).find(|found| found.1 > MAX_PRIMITIVES) {
            None => Ok(()),
            Some((band, count)) => Err(Error::input(format!(
                "{}: rows {} to {} would need about {count} primitives at once, and the limit is {MAX_PRIMITIVES}: \
                 use fewer objects, or a scale at which they are glyphs",
                self.scene.name,
                band.min.y,
                band.max.y - 1
            ))),
        }
    }
}
