//! What only ground with heights has: rock, the edges of crests, and its own shade.

use super::map::SKY;
use super::{Scenery, Strip};
use crate::compose::rules::SHADE;
use crate::compose::terrain::{Face, TONE_UNIT};
use crate::grid::{DOWN, Grid, RIGHT, Rect};
use crate::random::Seed;
use crate::scene::Texture;
use glam::{DVec2, I64Vec2, IVec2, dvec2};

/// A facet of rock is about this many metres wide, and within these many pixels. It is so many times as tall.
const FACET: (f64, [f64; 2]) = (1.1, [6.0, 20.0]);
const TALLNESS: f64 = 1.15;
/// Under this tone a slope is as dark as a shadow.
const DARK_TONE: i8 = (-4.4 * TONE_UNIT) as i8;

impl Scenery<'_> {
    /// The surface of the terrain's rock.
    pub(super) fn rock(&self) -> Option<u8> {
        self.terrain?
            .0
            .terrain
            .rock
            .map(|_| self.surfaces.len() as u8 - 1 - u8::from(self.prepared.scene.materials.slope.is_some()))
    }

    /// The surfaces that the terrain shows in a rectangle.
    pub(super) fn seen_surfaces(&self, rect: Rect) -> Grid<u8> {
        let (mut cells, width) = (Vec::with_capacity(rect.area()), rect.size().x as usize);
        for ((_, view), y) in self.terrain.iter().cycle().zip(rect.min.y..rect.max.y) {
            let first = view.faces.rect.offset(rect.min.with_y(y));
            let (faces, spots) = (&view.faces.cells[first..][..width], &view.spots.cells[first..][..width]);
            match self.sky {
                Some(_) => cells.extend(
                    faces
                        .iter()
                        .zip(spots)
                        .map(|(face, spot)| if spot.is_ground() { face.surface } else { SKY }),
                ),
                None => cells.extend(faces.iter().map(|face| face.surface)),
            }
        }
        Grid { rect, cells }
    }
}

/// The facet that a place lies in, and the way to it from that one's middle, in facets. They lie in slanting beds.
fn facet(seed: Seed, place: DVec2) -> (Seed, DVec2) {
    let place = dvec2(place.x, place.y + 0.22 * place.x);
    let first = (place - 0.5).floor().as_i64vec2();
    let own = |n: i64| {
        let cell = first + I64Vec2::new(n & 1, n >> 1);
        let seed = seed.at(cell.x).at(cell.y);
        (seed, place - cell.as_dvec2() - 0.5 - 0.36 * dvec2(seed.at(0).signed(), seed.at(1).signed()))
    };
    let distance = |way: DVec2| way.abs().element_sum() + way.abs().max_element();
    (1..4)
        .map(own)
        .fold(own(0), |nearest, other| if distance(other.1) < distance(nearest.1) { other } else { nearest })
}

/// Whether a pixel of the first ground slopes from the sun, but is not as dark as a shadow.
#[inline(always)]
fn is_slope(step: u8, surface: u8, face: &Face) -> bool {
    (step == 4) & (surface == 0) & (face.tone >= DARK_TONE) & (face.tone < 0)
}

impl Strip<'_> {
    /// Flat facets that are each lit a little differently, with a crack under some.
    pub(super) fn draw_rock(&mut self) {
        let scenery = self.scenery;
        let Some(((sight, view), rock)) = scenery.terrain.zip(scenery.rock()) else { return };
        if !self.surfaces.cells.contains(&rock) {
            return;
        }
        let (seed, away) = (scenery.seed.of("facets"), -RIGHT * scenery.prepared.light.side());
        for at in self.steps.rect.pixels().filter(|&at| self.surfaces[at] == rock) {
            // Sizes go by doubling, so that facets do not bend with distance.
            let wide = (FACET.0 * sight.px_per_m(view.spots[at].away.into()))
                .log2()
                .round()
                .exp2()
                .clamp(FACET.1[0], FACET.1[1]);
            let facet = |at: IVec2| facet(seed, sight.place(at) / dvec2(wide, wide * TALLNESS));
            let (own, way) = facet(at);
            // In shade it has its own tones, which are then taken down whole.
            let face = view.faces[at];
            let lit = if face.flags & Face::SHADED != 0 {
                0.0
            } else {
                f64::from(f32::from(face.tone) / TONE_UNIT)
            };
            let tone = lit + 1.9 * own.at(2).signed();
            let step = 4 + [-3.2, 0.4, 3.4].iter().filter(|&&least| tone > least).count() as u8;
            let cracks = [
                (DOWN, own.at(3).unit() < 0.4 && way.y > 0.0),
                (away, own.at(4).unit() < 0.3 && way.y > -0.3),
            ];
            let is_cracked = cracks.iter().any(|&(side, has)| has && facet(at + side).0 != own);
            // Turf hangs over its top.
            let is_overhung =
                view.faces[at - DOWN].surface != rock && view.faces[at].flags & Face::CREST == 0;
            self.steps[at] = if is_cracked || is_overhung { step.min(5) - 1 } else { step };
        }
    }

    /// Ground that slopes from the sun takes its own material. A crest has a lit rim, and the ground behind it a dark one.
    /// Then the sun is taken off what lies in shade.
    pub(super) fn shade(&mut self) {
        let (scenery, rect, width) = (self.scenery, self.steps.rect, self.steps.rect.size().x as usize);
        let Some((_, view)) = scenery.terrain else { return };
        let (slope, rock) = (
            scenery.prepared.scene.materials.slope.map(|_| scenery.surfaces.len() as u8 - 1),
            scenery.rock(),
        );
        let rows = self.steps.cells.chunks_mut(width).zip(self.surfaces.cells.chunks_mut(width));
        for (y, (steps, surfaces)) in (rect.min.y..).zip(rows) {
            let faces = &view.faces.cells[view.faces.rect.offset(rect.min.with_y(y))..];
            // Most rows have no shade and no crest, and with no branch in it this takes many pixels at once.
            if faces[..width].iter().fold(0, |any, face| any | face.flags) == 0 {
                let Some(slope) = slope else { continue };
                for ((step, surface), face) in steps.iter_mut().zip(surfaces).zip(faces) {
                    let own = is_slope(*step, *surface, face);
                    (*step, *surface) = (*step + u8::from(own), *surface | (slope * u8::from(own)));
                }
                continue;
            }
            for ((step, surface), face) in steps.iter_mut().zip(surfaces).zip(faces) {
                let [is_shaded, is_crest, is_behind] =
                    [Face::SHADED, Face::CREST, Face::BEHIND].map(|flag| face.flags & flag != 0);
                if face.flags != 0 {
                    *step = match *step {
                        own if scenery.texture(*surface) == Some(Texture::Water) => own - u8::from(is_shaded),
                        _ if is_shaded && is_crest => SHADE + 4,
                        own if is_shaded && Some(*surface) == rock => {
                            SHADE + [1, 1, 1, 1, 1, 3, 4, 4, 4][usize::from(own)]
                        }
                        own if is_shaded => {
                            SHADE + (own.min(3) + u8::from(own > 5)).saturating_sub(is_behind.into())
                        }
                        own if is_crest => (own + 2).clamp(5, 8),
                        own => own.min(5).saturating_sub(1),
                    };
                } else if let Some(slope) = slope.filter(|_| is_slope(*step, *surface, face)) {
                    (*step, *surface) = (5, slope);
                }
            }
        }
    }
}
