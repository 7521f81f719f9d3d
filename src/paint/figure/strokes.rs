//! Draws thin legs, tails and antlers as lines, which never break and never bead.

use super::canvas::Canvas;
use super::pixel::{Label, Pixel, label};
use crate::grid::{SIDES, pixel_at};
use crate::paint::bitmap::Run;
use crate::paint::line::{doubles_corner, stroke};
use crate::paint::tube::THIN;
use crate::raster::Ball;
use glam::{DVec3, IVec2, Vec3};

impl Canvas<'_> {
    pub fn strokes(&mut self) {
        let (figure, context, planes) = (self.figure, self.context, &mut *self.planes);
        let ball =
            |n: usize| Ball::new(context.view(figure.rig.stations[n].centre), figure.rig.stations[n].radius);
        let ends =
            |index: usize| [ball(figure.spans[index].stations[0]), ball(figure.spans[index].stations[1])];
        let (mut probes, across) = (self.before.iter().filter(|span| span.stroke).count().., figure.ahead.x);
        for (index, span) in figure.spans.iter().enumerate() {
            // A traced span gets a line along any part of it that is too thin to trace.
            if span.solid
                || !span.stroke && span.stations.iter().all(|&n| figure.rig.stations[n].radius >= THIN)
            {
                continue;
            }
            let [a, b] = ends(index);
            let shaded = span.stroke && probes.next().is_some_and(|probe| context.shaded(probe));
            let wide = span.stroke && a.radius.midpoint(b.radius) >= THIN;
            // The one-pixel spans of a tube are one line, so a bend between two has no doubled corner.
            let joins = |n: &usize| {
                span.stroke
                    && !wide
                    && figure.spans.get(*n).is_some_and(|other| other.tube == span.tube && other.stroke)
            };
            let corner = |balls: [Ball; 3]| {
                let points = balls.map(|ball| pixel_at(ball.centre.truncate() + 1e-6));
                doubles_corner(points).then_some(points[1])
            };
            let doubled = [
                Some(index + 1).filter(joins).and_then(|next| corner([a, b, ends(next)[1]])),
                index.checked_sub(1).filter(joins).and_then(|before| corner([ends(before)[0], a, b])),
            ];
            // A small rider's leg is so short that its mount's flank could hide all of it.
            let (tube, blank) = (&self.species.tubes[span.tube], self.blanks[index]);
            let is_near_leg = tube.leg.is_some() && tube.name.side * across < -0.5;
            let mut draw = |at: IVec2, ball: Ball| {
                let ((old, old_z), z) = (planes.depth_at(at), (ball.centre.z + ball.radius) as f32);
                let z = if old.has(label::FOREIGN) && is_near_leg { z.max(old_z + 1.0) } else { z };
                let shows = match (old.on(), old.tube() == span.tube) {
                    (false, _) => span.stroke || ball.radius < THIN,
                    (true, true) => span.stroke && old.has(label::STROKE),
                    (true, false) => span.stroke && z > old_z,
                };
                let view = &context.view_from_local;
                let top = (ball.centre - view.translation).dot(view.matrix3.z_axis) + ball.radius;
                if shows && !doubled.contains(&Some(at)) && !context.is_buried(DVec3::Z * top) {
                    let is_beside_shade =
                        || SIDES.iter().any(|&side| planes.label_at(at + side).has(label::SHADED));
                    let label = Label(blank.label.0 & !label::TRACED | label::STROKE)
                        .with(label::SHADED, shaded || !span.stroke && is_beside_shade());
                    planes.set(at, Pixel { label, normal: Vec3::Z, z, ..blank });
                }
            };
            let way = (b.centre - a.centre).abs();
            let beside = if way.x > way.y { IVec2::Y } else { IVec2::X } * i32::from(wide);
            for (at, ball) in stroke([a, b], beside, context.piece.window.grow(1)) {
                (0..=i32::from(wide)).for_each(|n| draw(at + beside * n, ball));
            }
        }
        if self.blanks.iter().any(|blank| blank.label.has(label::ANTLER) && blank.label.has(label::FAR)) {
            self.part_tines();
        }
    }

    /// Clears the far antler from beside the near one. Touching, the two would tangle into one thicket.
    fn part_tines(&mut self) {
        let planes = &mut *self.planes;
        let is_antler = |n: usize, far: u32| {
            planes.labels[n] & (label::STROKE | label::ANTLER | label::FAR)
                == label::STROKE | label::ANTLER | far
        };
        let crowded = |at: &IVec2| {
            let n = planes.place(*at);
            is_antler(n, label::FAR)
                && planes.sides(n).into_iter().filter(|&other| is_antler(other, 0)).count() >= 2
        };
        for at in planes.solid.runs().into_iter().flat_map(Run::pixels).filter(crowded).collect::<Vec<_>>() {
            planes.set(at, Pixel::default());
        }
    }
}
