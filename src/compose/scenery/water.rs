//! Water: darker where it is deep and near, pale where it mirrors the low sky, with reflections, ripples and a
//! broken line of foam. All that moves has one cycle, so a film can loop.

use super::map::{Map, line_at};
use super::{Cell, Strip};
use crate::compose::band::{Fragment, Instance};
use crate::compose::rules::Composed;
use crate::compose::terrain::GroundView;
use crate::grid::{Grid, LEFT, RIGHT, Rect, SIDES, UP, round};
use crate::model::{GroundRow, PreparedScene, Sight};
use crate::random::Seed;

use crate::palette::Ink;
use crate::raster::{DEPTH_UNITS, Frame};
use crate::scene::Texture;
use glam::{DVec3, I64Vec2, IVec2, ivec2};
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
/// In pixels.
const HIGHEST_BANK: f64 = 10.0;
const FOAM: u8 = 8;
/// A row of reflections sways by this many pixels at most.
const MAX_SWAY: i32 = 2;
/// In `Cell::shore`. Each of the five bits below these says whether turf stands over the pixel at one sway.
const AT_SHORE: u8 = 1 << 5;
const WATER: u8 = 1 << 6;

/// How an object stands over the water.
struct Stand {
    id: u32,
    frame: Frame,
    /// In view axes.
    up: DVec3,
    /// Of its anchor, in its own pixels.
    height: f64,
    /// Whether it stands so far up the terrain that its reflection would hang from nothing.
    is_uphill: bool,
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

impl Cell {
    pub(super) fn is_water(&self) -> bool {
        self.shore & WATER != 0
    }
}

impl Strip<'_> {
    /// Gives the water the steps that it has when nothing stirs it, and returns each pixel's `Cell::shore`.
    pub(super) fn still_water(&mut self, map: &Map) -> Grid<u8> {
        let (scenery, rect) = (self.scenery, self.steps.rect);
        let is_turf = |at: IVec2| scenery.texture(map.surfaces[at]) == Some(Texture::Grass);
        let (mut shores, mut under_turf) = (Grid::new(rect), Grid::<Option<bool>>::new(rect.grow(MAX_SWAY)));
        for at in rect.pixels() {
            let is_water = scenery.texture(self.surfaces[at]) == Some(Texture::Water);
            let Some(row) = map.row(at).filter(|_| is_water) else {
                shores[at] = if is_water { WATER } else { 0 };
                continue;
            };
            let at_shore = SIDES.iter().any(|&side| !map.is_wet(at + side) && !is_turf(at + side));
            shores[at] = WATER | if at_shore { AT_SHORE } else { 0 };
            for (bit, swayed) in (0..).zip((-MAX_SWAY..=MAX_SWAY).map(|sway| at + RIGHT * sway)) {
                let mut above = (1..).map(|up| swayed + UP * up);
                let find = || {
                    above
                        .by_ref()
                        .take(self.bank(swayed, &row) as usize + 1)
                        .find(|&up| !map.is_wet(up))
                        .is_some_and(is_turf)
                };
                shores[at] |= u8::from(*under_turf[swayed].get_or_insert_with(find)) << bit;
            }
            self.steps[at] = self.body(map, at, &row);
        }
        shores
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
}

/// The least rectangle that holds the water in a part of some cells.
pub fn wet_part(cells: &Grid<Cell>, rect: Rect) -> Rect {
    let of_row = |y: i32| {
        let (start, width) = (rect.min.with_y(y), rect.size().x as usize);
        let row = &cells.cells[cells.rect.offset(start)..][..width];
        let (first, last) = (row.iter().position(Cell::is_water)?, row.iter().rposition(Cell::is_water)?);
        Some(Rect::new(start + ivec2(first as i32, 0), start + ivec2(last as i32 + 1, 1)))
    };
    (rect.min.y..rect.max.y).filter_map(of_row).fold(Rect::default(), Rect::union)
}

/// What moves on the water of some rows.
pub struct Water<'a> {
    composed: &'a Composed<'a>,
    seed: Seed,
    datum: I64Vec2,
    terrain: Option<(Sight<'a>, &'a GroundView)>,
    /// The step that objects give the water under them, and the ink that they keep there if they are bright.
    mirror: Grid<Option<(u8, Ink)>>,
}

impl<'a> Water<'a> {
    pub fn new(composed: &'a Composed, rect: Rect, cells: &Grid<Cell>, view: &'a GroundView) -> Self {
        let PreparedScene { scene, camera, .. } = composed.prepared;
        let terrain = composed.prepared.sight().map(|sight| (sight, view));
        let mut water = Self {
            composed,
            seed: scene.seed.of("scenery"),
            datum: camera.datum(),
            terrain,
            mirror: Grid::default(),
        };
        let wet = wet_part(cells, rect);
        if !wet.is_empty() {
            water.mirror = water.mirror(Rect::new(wet.min - RIGHT * MAX_SWAY, wet.max + RIGHT * MAX_SWAY));
        }
        water
    }

    /// Stirs the water in the row that starts at a pixel.
    pub fn flood(&self, start: IVec2, cells: &mut [Cell]) {
        let (prepared, y) = (self.composed.prepared, i64::from(start.y) - self.datum.y);
        let (level, turn) = (prepared.camera.ground_row(y as f64 + 0.5), TAU * prepared.scene.ripple);
        let sway = (turn + 1.9 * y as f64 + 2.0 * self.seed.of("sway").at(y).unit()).sin();
        for (at, cell) in (start.x..).map(|x| start.with_x(x)).zip(cells).filter(|(_, cell)| cell.is_water())
        {
            let Some(row) = self.terrain.as_ref().map_or(level, |terrain| line_at(terrain, at)) else {
                continue;
            };
            let (aside, mirrored) =
                (round(sway * (row.px_per_m / 30.0).clamp(0.6, 1.6)), std::mem::take(&mut cell.fixed));
            let under_turf = cell.shore >> (aside + MAX_SWAY) & 1 != 0 && row.px_per_m > 0.8;
            let turf = under_turf.then_some((if row.px_per_m < 5.0 { 6 } else { 3 }, Ink::NONE));
            let lapping = || {
                let x = (i64::from(at.x) - self.datum.x) as f64;
                self.seed.of("foam").field(x / 9.0, y as f64 / 3.0) + 0.25 * (turn + x / 23.0).sin()
            };
            cell.step = match (self.mirror[at + RIGHT * aside].or(turf), self.ripple(at, &row)) {
                _ if self.laps_an_object(at) => FOAM - u8::from(lapping() <= 0.1),
                (None, _) if cell.shore & AT_SHORE != 0 && row.px_per_m > 3.0 && lapping() > 0.0 => FOAM,
                (Some((step, ink)), 0) => {
                    // Water shows between the lines of a bright reflection.
                    cell.fixed = if sway > -0.9 { ink } else { Ink::NONE };
                    step + u8::from(ink.is_some())
                }
                (Some(_), _) => 5,
                // What it mirrors has its haze already.
                (None, 0) if mirrored.is_some() => {
                    (cell.fixed, cell.haze) = (mirrored, 0);
                    cell.step
                }
                // On the palest water, all but the brightest ripples are dark.
                (None, 1) if cell.step == 7 => 6,
                (None, lift) => (cell.step + lift).min(FOAM),
            };
        }
    }

    /// The steps by which a ripple lifts a pixel. Each is a dash that grows, drifts and dies away.
    fn ripple(&self, at: IVec2, row: &GroundRow) -> u8 {
        let place = at.as_i64vec2() - self.datum;
        let longest = (RIPPLE * row.px_per_m).clamp(3.0, 16.0);
        let (seed, cell) = (self.seed.of("ripples").at(place.y), 2 * longest as i64 + 2);
        let x = place.x + seed.below(cell as usize) as i64;
        let own = seed.at(x.div_euclid(cell));
        let middle = (x.div_euclid(cell) * cell) as f64;
        let drift = self.seed.of("riffles").field(middle / 55.0, place.y as f64 / 7.0);
        if place.y & 1 == 0 || own.unit() > 0.3 + 0.6 * drift {
            return 0;
        }
        let age = (self.composed.prepared.scene.ripple + own.at(0).unit()).fract();
        let half = longest / 2.0 * own.at(1).between(0.45, 1.0) * (PI * age).sin();
        let from_middle = (x.rem_euclid(cell) as f64 - longest * (1.4 - 0.8 * age)).abs();
        match from_middle < half && half >= 1.0 {
            true => 1 + u8::from(own.at(2).unit() < 0.35 && from_middle < half - 1.0),
            false => 0,
        }
    }

    /// Whether the foot of something that stands in the water is just above a pixel, or beside it.
    fn laps_an_object(&self, at: IVec2) -> bool {
        let stands = |&(side, rows): &(IVec2, f64)| {
            self.composed.fragment(at + side).is_some_and(|own| self.stand(&own).drop(at + side, &own) < rows)
        };
        [(UP, 3.2), (LEFT, 1.2), (RIGHT, 1.2)].iter().any(stands)
    }

    fn stand(&self, fragment: &Fragment) -> Stand {
        let PreparedScene { objects, camera, .. } = self.composed.prepared;
        let Instance { index, frame, .. } = self.composed.instances[fragment.id as usize];
        let at = objects[index as usize].at;
        let level = self.terrain.and_then(|(sight, _)| sight.terrain.water_level(at.truncate()));
        let bank = level
            .map_or(0.0, |level| self.composed.prepared.scene.ground_height(at.truncate().into()) - level);
        Stand {
            id: fragment.id,
            is_uphill: bank * camera.scale_at(at) > HIGHEST_BANK,
            frame,
            up: camera.setting.view_from_local.z_axis,
            height: (at.z - level.unwrap_or(0.0)) * camera.scale_at(at),
        }
    }

    fn mirror(&self, rect: Rect) -> Grid<Option<(u8, Ink)>> {
        let (mut mirror, mut last, materials) =
            (Grid::new(rect), None, &self.composed.prepared.scene.materials);
        // Nearer things stand lower on the canvas, and so come later.
        for at in Rect::new(rect.min + UP * LONGEST_REFLECTION, rect.max).pixels() {
            let Some(fragment) = &self.composed.fragment(at) else { continue };
            last.take_if(|last: &mut Stand| last.id != fragment.id);
            let stand = last.get_or_insert_with(|| self.stand(fragment));
            let rows = round(stand.drop(at, fragment)).max(1);
            if stand.is_uphill || rows >= LONGEST_REFLECTION || at.y + rows < rect.min.y {
                continue;
            }
            let (ink, value) = (fragment.ink, materials.value(fragment.ink));
            let dimmed = ink.with_step(ink.step().saturating_sub(1 + u8::from(value > 68.0)));
            let step = 1 + MIRRORED.iter().filter(|&&least| value >= least).count() as u8;
            let step = (step, if value >= BRIGHT { dimmed } else { Ink::NONE });
            mirror.set(at + ivec2(0, rows), Some(step));
            // The row above is filled too if it is empty, since a curved form mirrors with gaps.
            let gap = at + ivec2(0, rows - 1);
            mirror.set(gap, mirror.get(gap).or(Some(step)));
        }
        mirror
    }
}
