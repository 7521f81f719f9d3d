//! A small head is too few pixels to place marks on, so it is drawn whole, from a stamp.

use super::FLAT;
use super::canvas::Canvas;
use super::marks::{FULL_FACE, Head};
use super::pixel::{Label, Pixel};
use crate::grid::{Rect, SIDES, pixel_at, round};
use crate::species::{Letter, MarkKind, Part, Tube};
use crate::stamp::Stamp;
use glam::{DVec3, IVec2, ivec2};
use std::f64::consts::FRAC_PI_4;

/// A stamp suits a head whose crown points at least this far up the screen.
const UPRIGHT: f64 = 0.7;

fn art(stamp: &Stamp<Letter>) -> Rect {
    Rect::holding(stamp.pixels.iter().map(|pixel| pixel.0))
}

impl Canvas<'_> {
    /// Returns whether it has a stamp for this size and view.
    pub(super) fn stamp_head(&mut self, head: &Head) -> bool {
        let (species, size) = (self.species, self.figure.size);
        let view = (head.forward.x.abs().atan2(head.forward.z) / FRAC_PI_4).round() as usize;
        let is_upright = -(self.head_point(DVec3::Z) - head.middle).normalize_or_zero().y > UPRIGHT;
        let own = species.head_stamps[view].at(size).filter(|_| is_upright);
        let is_head_on = head.forward.x.abs() < FULL_FACE
            && size < species.head.stamped_under
            && head.forward.z.abs() > 0.5;
        match (
            own,
            species.glyph.heads[if head.forward.z > 0.0 { 1 } else { 2 }].at(size).filter(|_| is_head_on),
        ) {
            (Some(stamp), _) => {
                self.replace_head(stamp, head, !view.is_multiple_of(4) && head.forward.x < 0.0)
            }
            (None, Some(face)) => self.cover_face(face, head),
            (None, None) => return false,
        }
        true
    }

    /// Lays a glyph's head over the traced one.
    fn cover_face(&mut self, face: &Stamp<Letter>, head: &Head) {
        let (art, middle) = (art(face), pixel_at(head.middle.truncate()));
        // It is drawn toward the body's middle, which the skull's snapping may have left.
        let x = head.middle.x.midpoint(self.context.view(DVec3::ZERO).x);
        let anchor = ivec2(round(x - f64::from(art.size().x) / 2.0) - art.min.x, middle.y);
        let shaded = self.is_shaded(head);
        for &(at, letter) in &face.pixels {
            let old = self.planes.label_at(anchor + at);
            if head.forward.z > 0.0 || !old.on() || old.is(Part::Head) {
                self.draw(anchor + at, letter, head.middle.z as f32, shaded);
            }
        }
    }

    /// Puts a stamp in place of the bare head. What is worn on it stays as it was traced.
    fn replace_head(&mut self, stamp: &Stamp<Letter>, head: &Head, mirror: bool) {
        let (species, figure, art) = (self.species, self.figure, art(stamp));
        let on_head = || {
            figure.rig.tubes.iter().map(|own| &species.tubes[own.0]).filter(|tube| tube.part == Part::Head)
        };
        let Some(skull) = on_head().next() else { return };
        let skin = Letter {
            material: skull.materials[0] as u8,
            step: (i32::from(species.paint.deep) + FLAT) as u8,
            behind: false,
        };
        let is_bare = |own: Label| {
            let is_own = |tube: &Tube| tube.shown.prop.is_none() || tube.materials == skull.materials;
            own.is(Part::Head) && species.tubes.get(own.tube()).is_some_and(is_own)
        };
        // Hair that a helmet takes the place of is no part of the stamp.
        let is_hidden = |letter: Letter| {
            let is_its = |tube: &Tube| {
                tube.part == Part::Head
                    && tube.shown.prop.is_none()
                    && tube.materials[0] == usize::from(letter.material)
            };
            species.tubes.iter().any(is_its) && !on_head().any(is_its)
        };
        let eye = species
            .marks
            .iter()
            .find(|mark| mark.kind == MarkKind::Eye)
            .filter(|_| self.spec.key().eyes_shut);
        let shut = eye
            .and_then(|eye| eye.stamps.at(figure.size).zip(eye.shut.at(figure.size)))
            .map(|(open, shut)| [open, shut].map(|own| own.pixels[0].1));

        let bare: Vec<IVec2> =
            self.planes.pixels().filter(|&(_, n)| is_bare(self.planes.label(n))).map(|own| own.0).collect();
        let shaded = self.is_shaded(head);
        // Its chin is the skull's, and each side is rounded as its mirror image would be.
        let radius = skull.stations[0].2 * figure.skeleton.joints[species.head.joint].scale * figure.height;
        let left = |x: f64| round(x - f64::from(art.size().x) / 2.0 + 1e-6);
        let top = round(head.middle.y + radius + 1e-6) - art.size().y;
        let place = |at: IVec2| {
            ivec2(
                if mirror { -1 - left(-head.middle.x) - at.x } else { left(head.middle.x) + at.x },
                top + at.y,
            )
        };
        let mut drawn = Vec::new();
        for (at, letter) in stamp.pixels.iter().map(|&(at, letter)| (place(at - art.min), letter)) {
            let (old, z) = self.planes.depth_at(at);
            let is_covered =
                old.on() && !is_bare(old) && (old.is(Part::Head) || f64::from(z) > head.middle.z + radius);
            if !is_covered && (!is_hidden(letter) || is_bare(old)) {
                let letter = shut.filter(|shut| shut[0] == letter).map_or(letter, |shut| shut[1]);
                self.draw(at, if is_hidden(letter) { skin } else { letter }, head.middle.z as f32, shaded);
                drawn.push(at);
            }
        }
        // What is left of the traced head is cleared, or becomes what lies under it, unless that would be a hole.
        for at in bare.into_iter().rev().filter(|at| !drawn.contains(at)) {
            let below = self.planes.get(at + IVec2::Y);
            let is_shoulder = below.label.on() && !below.label.is(Part::Head) && at.y >= top + art.size().y;
            if SIDES.iter().any(|&side| !self.planes.on(at + side)) {
                self.planes.set(at, if is_shoulder { below } else { Pixel::default() });
            }
        }
    }
}
