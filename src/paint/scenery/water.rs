//! Water: darker where it is deep and near, pale where it mirrors the low sky, with reflections, ripples and a
//! broken line of foam. All that moves has one cycle, so a film can loop.

use super::Strip;
use super::map::Map;
use crate::grid::{DOWN, Grid, LEFT, RIGHT, Rect, UP, round};
use crate::model::{GroundRow, PreparedScene};
use crate::paint::band::{Band, Fragment};
use crate::palette::Ink;
use crate::raster::{DEPTH_UNITS, Frame};
use crate::scene::Texture;
use glam::{DVec3, IVec2, ivec2};
use std::f64::consts::{PI, TAU};

/// A reflection ends this many rows under what it mirrors.
pub const LONGEST_REFLECTION: i32 = 112;
/// In metres: the width of the shallows, and the length of a ripple.
const SHALLOWS: f64 = 1.3;
const RIPPLE: f64 = 0.55;
/// The lightnesses from which an object mirrors as steps 2 and 3 of the water. Anything darker is step 1.
const MIRRORED: [f32; 2] = [20.0, 34.0];
/// From this lightness it keeps its own colour, a step or two darker.
const BRIGHT: f32 = 50.0;
const FOAM: u8 = 8;

/// How an object stands over the water.
struct Stand {
    id: u32,
    frame: Frame,
    /// In view axes.
    up: DVec3,
    /// Of its anchor, in its own pixels.
    height: f64,
}

impl Stand {
    /// How many rows under one of its pixels the reflection of that lies.
    fn drop(&self, at: IVec2, fragment: &Fragment) -> f64 {
        let Self { frame, up, height, .. } = self;
        let toward = (frame.depth - fragment.depth) as f64 / DEPTH_UNITS / f64::from(frame.stance.zoom);
        let down = f64::from(at.y - frame.pixel.y) + 0.5 - frame.fraction.y;
        -2.0 * up.y * (up.y * down + up.z * toward + height)
    }
}

impl Strip<'_> {
    pub(super) fn flood(&mut self, map: &Map, band: &Band) {
        let (scenery, rect) = (self.scenery, self.steps.rect);
        let is_water = |&surface: &u8| scenery.texture(surface) == Some(Texture::Water);
        if !self.surfaces.cells.iter().any(is_water) {
            return;
        }
        let (mirror, turn) = (self.mirror(band), TAU * scenery.prepared.scene.ripple);
        for at in rect.pixels() {
            let Some(row) = map.row(at.y).filter(|_| is_water(&self.surfaces[at])) else { continue };
            let place = scenery.place(at);
            let sway = (turn + 1.9 * place.y as f64 + 2.0 * scenery.seed.of("sway").at(place.y).unit()).sin();
            let swayed = at + RIGHT * round(sway * (row.px_per_m / 30.0).clamp(0.6, 1.6));
            let under_turf =
                (1..=self.bank(swayed, &row) + 1).map(|up| swayed + UP * up).find(|&up| !map.is_wet(up));
            let under_turf =
                under_turf.is_some_and(|up| scenery.texture(map.surfaces[up]) == Some(Texture::Grass));
            let mirrored = mirror[swayed].or((under_turf && row.px_per_m > 0.8)
                .then_some((if row.px_per_m < 5.0 { 6 } else { 3 }, Ink::NONE)));
            let lapping = scenery.seed.of("foam").field(place.x as f64 / 9.0, place.y as f64 / 3.0)
                + 0.25 * (turn + place.x as f64 / 23.0).sin();
            let at_shore = [UP, DOWN, LEFT, RIGHT].iter().any(|&side| {
                !map.is_wet(at + side) && scenery.texture(map.surfaces[at + side]) != Some(Texture::Grass)
            });
            self.steps[at] = match (mirrored, self.ripple(at, &row)) {
                _ if self.laps_an_object(at, band) => {
                    if lapping > 0.1 {
                        FOAM
                    } else {
                        7
                    }
                }
                (None, _) if at_shore && lapping > 0.0 && row.px_per_m > 3.0 => FOAM,
                (Some((step, ink)), 0) => {
                    // Water shows between the lines of a bright reflection.
                    self.mirrored[at] = if sway > -0.9 { ink } else { Ink::NONE };
                    step + u8::from(ink.is_some())
                }
                (Some(_), _) => 5,
                // On the palest water, all but the brightest ripples are dark.
                (None, lift) => match self.body(map, at, &row) {
                    7 if lift == 1 => 6,
                    body => (body + lift).min(FOAM),
                },
            };
        }
    }

    /// The step of still water.
    fn body(&self, map: &Map, at: IVec2, row: &GroundRow) -> u8 {
        let (scenery, place) = (self.scenery, self.scenery.place(at).as_dvec2());
        let seed = scenery.seed.of("water");
        // The more glancing the view, the more of the pale sky it gives back.
        let glancing = match scenery.prepared.camera.perspective {
            Some(_) => {
                (0.9 + 0.8 * (scenery.prepared.camera.px_per_m / row.px_per_m).log2()).clamp(-0.9, 2.0)
            }
            None => 0.0,
        };
        let shallows = SHALLOWS * row.px_per_m;
        let shoal = (1.0 - map.shore(at, row, shallows) / shallows.min(48.0)).max(0.0);
        let streaks = 0.3 * scenery.patches(seed, at, 60.0) + 0.4 * seed.field(place.x / 21.0, place.y / 1.1);
        (5.45 + glancing + 0.9 * shoal + streaks).clamp(4.0, 7.0) as u8
    }

    /// The steps by which a ripple lifts a pixel. Each is a dash that grows, drifts and dies away.
    fn ripple(&self, at: IVec2, row: &GroundRow) -> u8 {
        let (scenery, place) = (self.scenery, self.scenery.place(at));
        let longest = (RIPPLE * row.px_per_m).clamp(3.0, 16.0);
        let (seed, cell) = (scenery.seed.of("ripples").at(place.y), 2 * longest as i64 + 2);
        let x = place.x + seed.below(cell as usize) as i64;
        let own = seed.at(x.div_euclid(cell));
        let middle = (x.div_euclid(cell) * cell) as f64;
        let drift = scenery.seed.of("riffles").field(middle / 55.0, place.y as f64 / 7.0);
        if place.y & 1 == 0 || own.unit() > 0.3 + 0.6 * drift {
            return 0;
        }
        let age = (scenery.prepared.scene.ripple + own.at(0).unit()).fract();
        let half = longest / 2.0 * own.at(1).between(0.45, 1.0) * (PI * age).sin();
        let from_middle = (x.rem_euclid(cell) as f64 - longest * (1.4 - 0.8 * age)).abs();
        match from_middle < half && half >= 1.0 {
            true => 1 + u8::from(own.at(2).unit() < 0.35 && from_middle < half - 1.0),
            false => 0,
        }
    }

    /// Whether the foot of something that stands in the water is just above a pixel, or beside it.
    fn laps_an_object(&self, at: IVec2, band: &Band) -> bool {
        let stands = |&(side, rows): &(IVec2, f64)| {
            band.fragment(at + side).is_some()
                && self.stand(&band.fragments[at + side]).drop(at + side, &band.fragments[at + side]) < rows
        };
        [(UP, 3.2), (LEFT, 1.2), (RIGHT, 1.2)].iter().any(stands)
    }

    fn stand(&self, fragment: &Fragment) -> Stand {
        let PreparedScene { scene, camera, .. } = self.scenery.prepared;
        let object = &scene.objects[fragment.id as usize - 1];
        let (up, height) = (camera.setting.view_from_local.z_axis, object.at.z * camera.scale_at(object.at));
        Stand { id: fragment.id, frame: camera.frame(object), up, height }
    }

    /// The step that objects give the water under them, over the strip and a little to each side.
    fn mirror(&self, band: &Band) -> Grid<Option<(u8, Ink)>> {
        let (rect, materials) = (self.steps.rect.grow(2), &self.scenery.prepared.scene.materials);
        let (mut mirror, mut last) = (Grid::new(rect), None);
        let above = Rect::new(rect.min.with_y(self.steps.rect.min.y - LONGEST_REFLECTION), rect.max);
        // Nearer things stand lower on the canvas, and so come later.
        for at in above.pixels() {
            let Some(fragment) = band.fragment(at) else { continue };
            last.take_if(|last: &mut Stand| last.id != fragment.id);
            let rows = round(last.get_or_insert_with(|| self.stand(fragment)).drop(at, fragment)).max(1);
            let value = materials.value(fragment.ink);
            let dimmed =
                fragment.ink.with_step(fragment.ink.step().saturating_sub(1 + u8::from(value > 68.0)));
            let step = 1 + MIRRORED.iter().filter(|&&least| value >= least).count() as u8;
            let step = (step, if value >= BRIGHT { dimmed } else { Ink::NONE });
            // The row above is filled too if it is empty, since a curved form mirrors with gaps.
            if rows < LONGEST_REFLECTION {
                mirror.set(at + ivec2(0, rows), Some(step));
                let gap = at + ivec2(0, rows - 1);
                mirror.set(gap, mirror.get(gap).or(Some(step)));
            }
        }
        mirror
    }
}
