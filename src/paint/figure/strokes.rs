//! Draws thin legs, tails and antlers as lines, which never break and never bead.

use super::{Canvas, Origin, Pixel};
use crate::grid::{SIDES, pixel_at};
use crate::paint::line::{polyline, stroke};
use crate::paint::tube::THIN;
use crate::raster::Ball;
use crate::species::Part;
use glam::{IVec2, Vec3};

impl Canvas<'_> {
    /// `blanks` has a pixel for each span.
    pub(super) fn strokes(&mut self, blanks: &[Pixel]) {
        let (figure, easel) = (self.figure, self.easel);
        let to_local = easel.view_from_local.inverse();
        let ends = |index: usize| {
            figure.spans[index]
                .stations
                .map(|n| Ball::new(easel.view(figure.rig.stations[n].centre), figure.rig.stations[n].radius))
        };
        let mut probe = 0;
        for (index, span) in figure.spans.iter().enumerate() {
            let [a, b] = ends(index);
            let shaded = span.stroke && easel.shaded(probe);
            probe += usize::from(span.stroke);
            if !span.stroke && a.radius.min(b.radius) >= THIN {
                continue;
            }
            let wide = span.stroke && a.radius.midpoint(b.radius) >= THIN;
            // The one-pixel spans of a tube are one line, so a bend between two has no doubled corner.
            let next = figure
                .spans
                .get(index + 1)
                .filter(|next| next.tube == span.tube && next.stroke && span.stroke && !wide);
            let before = index.checked_sub(1).filter(|&n| {
                figure.spans[n].tube == span.tube && figure.spans[n].stroke && span.stroke && !wide
            });
            let corner = |balls: [Ball; 3]| {
                let points = balls.map(|ball| pixel_at(ball.centre.truncate() + 1e-6));
                Some(points[1]).filter(|middle| !polyline(&points).contains(middle))
            };
            let doubled = [
                next.and_then(|_| corner([a, b, ends(index + 1)[1]])),
                before.and_then(|n| corner([ends(n)[0], a, b])),
            ];
            for (at, ball) in stroke([a, b], wide, self.grid.rect) {
                let (old, z) = (self.grid.get(at), (ball.centre.z + ball.radius) as f32);
                let needed = span.stroke || ball.radius < THIN && !old.on();
                let buried =
                    easel.is_buried(to_local.transform_point3(ball.centre) + glam::DVec3::Z * ball.radius);
                if needed
                    && !buried
                    && !doubled.contains(&Some(at))
                    && (!old.on() || z > old.z && old.tube != blanks[index].tube)
                {
                    let shaded = shaded || !span.stroke && self.beside_is_shaded(at);
                    self.grid.set(
                        at,
                        Pixel { origin: Origin::Stroke, normal: Vec3::Z, z, shaded, ..blanks[index] },
                    );
                }
            }
        }
        if self.species.tubes.iter().any(|tube| tube.part == Part::Antler) {
            self.part_tines();
        }
    }

    fn beside_is_shaded(&self, at: IVec2) -> bool {
        SIDES.iter().any(|&side| self.grid.get(at + side).shaded)
    }

    /// Clears the far antler from beside the near one. Touching, the two would tangle into one thicket.
    fn part_tines(&mut self) {
        let is_antler = |pixel: Pixel, far: bool| {
            pixel.origin == Origin::Stroke && pixel.part == Part::Antler && pixel.far == far
        };
        let crowded = |at: &IVec2| {
            is_antler(self.grid[*at], true)
                && SIDES.iter().filter(|&&side| is_antler(self.grid.get(at + side), false)).count() >= 2
        };
        for at in self.grid.rect.pixels().filter(crowded).collect::<Vec<_>>() {
            self.grid[at] = Pixel::default();
        }
    }
}
