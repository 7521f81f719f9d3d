//! Stamps ears, nose and eyes on a figure's head. Traced, an ear is a spike and an eye is lost.
//!
//! The skull is snapped to the pixel grid and marks are placed from it, so they hold still while it bobs.

use super::FLAT;
use super::canvas::Canvas;
use super::pixel::{Coat, Label, Pixel, label};
use crate::grid::{DOWN, Rect, UP, pixel_at, round};
use crate::species::{Letter, Mark, MarkKind, Part};
use crate::stamp::Stamp;
use glam::{DVec3, IVec2, ivec2};

/// The head is seen full on, or from straight behind, while it points less than this far across the screen.
pub const FULL_FACE: f64 = 0.4;
/// It is in profile once it points this far across.
const PROFILE: f64 = 0.93;
/// An eye needs a skull that faces the viewer by this much.
const EYE_FACING: f64 = 0.15;
/// The share of an ear's base that must touch the figure.
const EAR_SEATED: f64 = 0.6;
/// How far an eye or a nose may move to find room, nearest first.
const NUDGES: [(i32, i32); 11] =
    [(0, 0), (1, 0), (0, 1), (0, -1), (-1, 0), (1, 1), (1, -1), (2, 0), (-1, -1), (0, -2), (2, 1)];

/// A stamp at its place.
struct Placed<'a> {
    stamp: &'a Stamp<Letter>,
    /// Where the stamp's first column and row go, and the way from there to its next column: −1 or 1.
    corner: IVec2,
    onward: i32,
    z: f32,
    /// The way on screen to the middle of the head: −1 or 1.
    inward: i32,
}

impl Placed<'_> {
    #[inline]
    fn pixels(&self, by: IVec2) -> impl Iterator<Item = (IVec2, Letter)> + Clone {
        let place = move |at: IVec2| self.corner + by + (at - self.stamp.rect.min) * ivec2(self.onward, 1);
        self.stamp.pixels.iter().map(move |&(at, letter)| (place(at), letter))
    }

    #[inline]
    fn shifted(&self, by: IVec2) -> impl Iterator<Item = IVec2> + Clone {
        self.pixels(by).map(|pixel| pixel.0)
    }
}

/// The head in view axes.
pub struct Head {
    pub middle: DVec3,
    pub forward: DVec3,
}

impl Canvas<'_> {
    pub fn head_point(&self, offset: DVec3) -> DVec3 {
        self.context.view(
            self.figure
                .local_from_own
                .transform_point3(self.figure.skeleton.joints[self.species.head.joint].point(offset)),
        )
    }

    pub fn marks(&mut self) {
        let eyes_shut = self.spec.key().eyes_shut;
        let middle = self.head_point(DVec3::ZERO);
        let head = Head { middle, forward: (self.head_point(DVec3::X) - middle).normalize_or_zero() };
        let (mut taken, full) = (Vec::with_capacity(16), head.forward.x.abs() < FULL_FACE);
        if self.stamp_head(&head) {
            return;
        }
        for mark in &self.species.marks {
            let [usual, front, shut] =
                [&mark.stamps, &mark.front, &mark.shut].map(|ladder| ladder.at(self.figure.size));
            let Some(stamp) =
                usual.map(|usual| shut.filter(|_| eyes_shut).or(front.filter(|_| full)).unwrap_or(usual))
            else {
                continue;
            };
            let placed = self.place(mark, stamp, &head);
            match mark.kind {
                MarkKind::Ear | MarkKind::Crest => {
                    placed.iter().flatten().for_each(|ear| self.seat(ear, mark.kind, &head))
                }
                MarkKind::Nose | MarkKind::Eye => self.fit(&placed, mark, &mut taken),
            }
        }
    }

    /// A mark, or those of a pair that can be seen, the farther first.
    fn place<'a>(&self, mark: &Mark, stamp: &'a Stamp<Letter>, head: &Head) -> [Option<Placed<'a>>; 2] {
        let paired = mark.at.y != 0.0;
        let mut points = [self.head_point(mark.at); 2];
        if paired {
            points[1] = self.head_point(mark.at.with_y(-mark.at.y));
            points.sort_by(|a, b| a.z.total_cmp(&b.z));
        }
        let (full, between) = (head.forward.x.abs() < FULL_FACE, points[0].midpoint(points[1]));
        let shows = |n: usize, point: &DVec3| match mark.kind {
            MarkKind::Eye => (point - head.middle).normalize_or_zero().z > EYE_FACING,
            MarkKind::Nose => head.forward.z > -0.35,
            _ => n == 1 || head.forward.x.abs() < PROFILE,
        };
        let size = stamp.rect.size();
        let place = |point: &DVec3| {
            // Of a pair, the one on the screen's left is as it was typed, and the other is its mirror image.
            let by_side = paired && (full || mark.kind == MarkKind::Ear && head.forward.x.abs() < PROFILE);
            let mirror = if by_side { point.x > between.x } else { head.forward.x < -1e-6 };
            let level = full || mark.kind == MarkKind::Eye && (point.y - between.y).abs() < 0.5;
            let row = if paired && level { between.y } else { point.y };
            // Each side is rounded away from the middle, so that a pair is symmetric and so is a mirrored head.
            let left = if mirror {
                -round(-point.x - f64::from(size.x) / 2.0 + 1e-6) - size.x
            } else {
                round(point.x - f64::from(size.x) / 2.0 + 1e-6)
            };
            let top =
                round(row - f64::from(size.y) * if mark.kind == MarkKind::Crest { 1.0 } else { 0.5 } + 1e-6);
            // An eye's glint stays on the same side in both.
            let flip = mirror && !(mark.kind == MarkKind::Eye && full && self.is_glinting(stamp));
            Placed {
                stamp,
                corner: ivec2(left + if flip { size.x - 1 } else { 0 }, top),
                onward: if flip { -1 } else { 1 },
                z: point.z as f32,
                inward: if point.x > head.middle.x { -1 } else { 1 },
            }
        };
        let seen = |n: usize| ((paired || n == 1) && shows(n, &points[n])).then(|| place(&points[n]));
        [seen(0), seen(1)]
    }

    /// Whether a stamp's shape is symmetric, so that only its colours could tell left from right.
    fn is_glinting(&self, stamp: &Stamp<Letter>) -> bool {
        let across = stamp.rect.min.x + stamp.rect.max.x - 1;
        stamp
            .pixels
            .iter()
            .all(|(at, _)| stamp.pixels.iter().any(|other| other.0 == ivec2(across - at.x, at.y)))
    }

    pub(super) fn draw(&mut self, at: IVec2, letter: Letter, z: f32, shaded: bool) {
        let old = self.planes.get(at);
        let is_foreign = old.label.has(label::FOREIGN);
        if is_foreign && old.z > z {
            return;
        }
        let kept = old.label.0 & !(label::ON | label::PART | label::FOREIGN);
        let pixel = Pixel {
            label: Label(kept | label::MARK | label::HEAD).with(label::SHADED, shaded),
            coat: Coat::new(old.coat.span(), letter.material, 0),
            tone: letter.step.into(),
            z: if old.label.on() && !is_foreign { old.z } else { z },
            normal: old.normal,
        };
        self.planes.set(at, pixel);
    }

    /// Whether the middle of the head is in another object's shadow.
    pub(super) fn is_shaded(&self, head: &Head) -> bool {
        self.planes.label_at(pixel_at(head.middle.truncate())).has(label::SHADED)
    }

    /// Moves an ear inward and down by turns until it sits on the figure.
    fn seat(&mut self, ear: &Placed, kind: MarkKind, head: &Head) {
        let lowest = Rect::holding(ear.shifted(IVec2::ZERO)).max.y - 1;
        let seated = |by: &IVec2| {
            let base = ear.shifted(*by).filter(|at| at.y == lowest + by.y);
            let touching = base
                .clone()
                .filter(|&at| self.planes.label_at(at).traced() || self.planes.label_at(at + DOWN).traced());
            touching.count() as f64 >= EAR_SEATED * base.count() as f64
        };
        let inward = if kind == MarkKind::Ear { ear.inward } else { 0 };
        let found = (0..8).map(|n| ivec2(inward * (n / 2), (n + 1) / 2)).find(seated);
        // A crest is too telling to leave out, even if a lowered head gives it nothing to stand on.
        let Some(by) = found.or((kind == MarkKind::Crest).then_some(IVec2::ZERO)) else { return };
        // One that is sunk just inside the crown would not show.
        let on_head =
            |at: IVec2| self.planes.label_at(at).traced() && self.planes.label_at(at).is(Part::Head);
        let sunk = ear.shifted(by).all(on_head) && ear.shifted(by + UP).any(|at| !self.planes.on(at));
        let by = if sunk { by + UP } else { by };
        let shaded = self.is_shaded(head);
        let flat = i32::from(self.species.paint.deep) + FLAT;
        let outside = ear.stamp.pixels[0].1;
        for (at, letter) in ear.pixels(by) {
            let (old, z) = self.planes.depth_at(at);
            let hidden = old.on() && (letter.behind || z > ear.z + 1.0 + 0.12 * self.figure.height as f32);
            // From behind, the inside of an ear is plain coat.
            let inside = letter.material != outside.material || i32::from(letter.step) < flat;
            let from_behind = kind == MarkKind::Ear && head.forward.z < -0.3 && inside;
            if !hidden {
                self.draw(
                    at,
                    if from_behind { Letter { step: flat as u8, ..outside } } else { letter },
                    ear.z,
                    shaded,
                );
            }
        }
    }

    /// Puts a nose or eyes wholly on the head and clear of one another, or leaves them out.
    fn fit(&mut self, placed: &[Option<Placed>], Mark { kind, on, .. }: &Mark, taken: &mut Vec<IVec2>) {
        let (kind, mut shared) = (*kind, None);
        for mark in placed.iter().flatten().rev() {
            let on_head = |at: IVec2| {
                let (own, z) = self.planes.depth_at(at);
                own.traced()
                    && own.is(Part::Head)
                    && on.get(own.tube()).is_none_or(|&may| may)
                    && z < mark.z + 2.0 + 0.2 * self.figure.height as f32
            };
            // An eye on the outline would be a notch in it.
            let inner = |at: IVec2| {
                kind == MarkKind::Nose
                    || self.figure.size < 14.0
                    || self.planes.on(at - DOWN) && self.planes.on(at - IVec2::X * mark.inward)
            };
            let clear = |at: IVec2| taken.iter().all(|other| (other - at).abs().element_sum() > 1);
            let fits = |&(x, y): &(i32, i32)| {
                mark.shifted(ivec2(x * mark.inward, y)).all(|at| on_head(at) && inner(at) && clear(at))
            };
            // The second of a pair moves up or down as the first did.
            let Some((x, y)) =
                NUDGES.into_iter().filter(|nudge| shared.is_none_or(|(_, y)| nudge.1 == y)).find(fits)
            else {
                continue;
            };
            shared = Some((x, y));
            for (at, letter) in mark.pixels(ivec2(x * mark.inward, y)) {
                self.draw(at, letter, mark.z, self.planes.label_at(at).has(label::SHADED));
                taken.push(at);
            }
        }
    }
}
