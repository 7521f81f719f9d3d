//! What a painter needs of each pixel of the terrain: its surface, its tone, its shade, and whether it is a crest. Light
//! is worked out at the corners of small cells that are fixed to the world, and at each pixel only where those disagree.

use super::mirror;
use crate::grid::{Grid, LEFT, RIGHT, Rect, UP};
use crate::model::{PreparedScene, Sight, Spot};
use crate::random::Seed;
use crate::scene::{Region, Terrain, Texture};
use fearless_simd::{Level, dispatch, f32x8, i32x8, prelude::*};
use glam::{DVec2, DVec3, IVec2, Vec2, ivec2};

/// A slope is measured over at least this many pixels to each side, which keeps the bands broad.
const SPAN: f64 = 2.0;
const WIDEST_SPAN: f64 = 60.0;
const USUAL_SLOPE: f64 = 0.3;
const MAX_GAIN: f64 = 2.5;
/// A tone of 2 starts a new band, and is that of ground turned so many radians toward the sun.
const BAND: f64 = 0.2;
/// Whichever way it faces, steep ground is drawn as if turned from the sun by this share of its slope.
const STEEP_DARKER: f64 = 0.22;
pub const TONE_UNIT: f32 = 16.0;
/// A crest has ground behind it that is this many pixels farther, and dips by so many rows between.
const CREST_GAP: f64 = 7.0;
const CREST_DIP: f64 = 0.6;
/// The slope at which rock starts wanders by this share, in patches of so many pixels.
const ROCK_FRAY: (f64, DVec2) = (0.16, DVec2::new(7.0, 4.0));

#[derive(Clone, Copy, Default)]
pub struct Face {
    /// Among the scene's grounds.
    pub surface: u8,
    /// In `TONE_UNIT`s: how much better it is lit than level ground.
    pub tone: i8,
    pub flags: u8,
    /// For water that mirrors a hill, one more than that one's steps of haze.
    pub mirrored: u8,
}

impl Face {
    /// The sun does not reach it.
    pub const SHADED: u8 = 1;
    /// It passes before farther ground, or lies just behind ground that does.
    pub const CREST: u8 = 2;
    pub const BEHIND: u8 = 4;
}

#[derive(Clone, Copy, Default)]
struct Lit {
    /// Its tone, and its rise over its run.
    values: Vec2,
    is_shaded: bool,
}

struct Painter<'a> {
    sight: &'a Sight<'a>,
    spots: &'a Grid<Spot>,
    /// In the world.
    light: DVec3,
    sun: Option<DVec3>,
    /// Those that are painted, each with its surface, the uppermost first.
    regions: Vec<(u8, &'a Region)>,
    /// The first of the terrain's own surfaces.
    first: u8,
    seed: Seed,
    gain: f64,
}

/// That of a cell, in pixels.
fn side(sight: &Sight) -> i32 {
    if sight.is_smooth() { 8 } else { 4 }
}

/// The whole cells that hold a rectangle, with the corners on their far sides.
fn cells(sight: &Sight, rect: Rect) -> Rect {
    let past = |at: IVec2| {
        (at.as_i64vec2() - sight.datum).rem_euclid(glam::I64Vec2::splat(side(sight).into())).as_ivec2()
    };
    Rect::new(rect.min - past(rect.min), rect.max - past(rect.max - 1) + side(sight))
}

/// The slope that is drawn. Past a grid's edge it is ever broader, or each sample there would trail a streak.
#[inline]
fn slope(terrain: &Terrain, at: DVec2, px_per_m: f64) -> DVec2 {
    let outside = terrain
        .area
        .map_or(0.0, |[min, max]| (min - at).max(at - max).max_element().min(WIDEST_SPAN / px_per_m));
    terrain.slope(at, (SPAN / px_per_m).max(terrain.bounds.grain / 2.0).max(outside))
}

/// Land that is gentle all over has its slopes drawn as steeper, so that it has bands too.
fn gain(sight: &Sight) -> f64 {
    let slopes = sight.terrain.lattice(8).map(|at| slope(sight.terrain, at, sight.camera.px_per_m).length());
    let (sum, count) = slopes.fold((0.0, 0.0), |(sum, count), slope| (sum + slope, count + 1.0));
    if sight.camera.perspective.is_some() { 1.0 } else { (USUAL_SLOPE * count / sum).clamp(1.0, MAX_GAIN) }
}

/// The spots that it takes to paint a rectangle.
pub fn needs(sight: &Sight, rect: Rect) -> Rect {
    cells(sight, rect).grow(1)
}

impl Painter<'_> {
    fn lit(&self, at: IVec2) -> Lit {
        let (Self { sight, light, .. }, spot) = (self, self.spots[at]);
        if !spot.is_ground() || !sight.terrain.has_heights() {
            return Lit::default();
        }
        let (point, px_per_m) = (sight.seen(at, spot), sight.px_per_m(spot.away.into()));
        let slope = slope(sight.terrain, point.truncate(), px_per_m);
        let facing = (light.z - slope.dot(light.truncate())) / (1.0 + slope.length_squared()).sqrt();
        let turned = (facing - light.z) / light.truncate().length().max(0.5) - STEEP_DARKER * slope.length();
        let turned = turned * self.gain / BAND;
        let is_hidden = |sun: DVec3| {
            let point = point.with_z(point.z.max(sight.terrain.height(point.truncate())));
            sight.terrain.shades(point, sun, sight.camera.least_step(px_per_m))
        };
        // Gentle slopes are given more than their due, or they would not show.
        let tone = 2.0 * turned / (0.35 + 0.65 * turned.abs()).sqrt();
        Lit {
            values: Vec2::new(tone.clamp(-7.0, 7.0) as f32, slope.length() as f32),
            is_shaded: self.sun.is_some_and(|sun| {
                facing < 0.0
                    || sight.terrain.bounds.steepest * sun.truncate().length() > sun.z && is_hidden(sun)
            }),
        }
    }

    /// Whether the ground at one pixel passes before that at another.
    fn passes_before(&self, near: IVec2, far: IVec2) -> bool {
        let (sight, [a, b]) = (self.sight, [near, far].map(|at| self.spots[at]));
        if !a.is_ground() || f64::from(b.away - a.away) * sight.px_per_m(a.away.into()) < CREST_GAP {
            return false;
        }
        let (between, place) = (sight.at(f64::from(a.away).midpoint(b.away.into())), sight.place(far));
        let row = || between.row(sight.terrain.height(sight.point(place.x, between.away, between.px_per_m)));
        !b.is_ground() || row() > sight.place(near).y + CREST_DIP
    }

    fn edges(&self, at: IVec2) -> u8 {
        let is_crest = [UP, LEFT, RIGHT].into_iter().any(|side| self.passes_before(at, at + side));
        let is_behind = [-UP, LEFT, RIGHT].into_iter().any(|side| self.passes_before(at + side, at));
        (u8::from(is_crest) * Face::CREST) | (u8::from(is_behind) * Face::BEHIND)
    }

    /// Whether a cell, with its far corners, has a crest or the sky in it, or is just behind a crest.
    fn has_crest(&self, corner: IVec2, side: i32) -> bool {
        Rect::new(corner, corner + side + 1)
            .pixels()
            .any(|at| !self.spots[at].is_ground() || self.edges(at) != 0)
    }

    fn surface(&self, at: IVec2, steepness: f64) -> u8 {
        let (Self { sight, first, .. }, spot) = (self, self.spots[at]);
        let (terrain, point) = (sight.terrain, sight.seen(at, spot).truncate());
        if let Some((surface, _)) = self.regions.iter().find(|own| own.1.contains(point, Some(terrain))) {
            return *surface;
        }
        let colours = terrain.image.as_ref().map_or(0, |image| image.grounds.len() as u8);
        if let Some((_, steep)) = terrain.rock.filter(|rock| steepness > rock.1 * (1.0 - ROCK_FRAY.0)) {
            let place = sight.place(at) / ROCK_FRAY.1;
            if steepness > steep * (1.0 + ROCK_FRAY.0 * self.seed.field(place.x, place.y)) {
                return first + colours;
            }
        }
        let colour = terrain.image.as_ref().and_then(|image| {
            let line = sight.camera.ground_line(f64::from(spot.away) + sight.start);
            image.ground_at(point, (line.px_per_m * line.rows_per_m.max(line.px_per_m / 16.0)).sqrt().recip())
        });
        colour.map_or(0, |colour| first + colour as u8)
    }

    fn paint_cell(&self, corner: IVec2, lights: [Lit; 4], faces: &mut Grid<Face>) {
        let (sight, terrain, side) = (self.sight, self.sight.terrain, side(self.sight));
        // Its first pixels may be a crest before those just outside it.
        let aways = [0, 1, 2, 3].map(|n| self.spots[corner - 1 + ivec2(n & 1, n >> 1) * (side + 1)].away);
        let (near, far) =
            (aways.into_iter().fold(f32::MAX, f32::min), aways.into_iter().fold(f32::MIN, f32::max));
        let level =
            if sight.camera.perspective.is_some() { 0.0 } else { f64::from(side + 1) / sight.sin.max(0.1) };
        let is_even = !terrain.has_heights() && far < f32::INFINITY
            || sight.sees_all()
            || f64::from(far - near) * sight.px_per_m(near.into()) < level + CREST_GAP
            || !self.has_crest(corner, side);
        let is_plain = is_even && lights.iter().all(|own| own.is_shaded == lights[0].is_shaded);
        let may_be_rock =
            |least: f64| lights.iter().any(|own| f64::from(own.values.y) > least * (1.0 - ROCK_FRAY.0));
        let is_bare = is_plain
            && self.regions.is_empty()
            && terrain.image.is_none()
            && !terrain.rock.is_some_and(|rock| may_be_rock(rock.1));
        let (cell, [a, b, c, d]) =
            (Rect::new(corner, corner + side).intersect(faces.rect), lights.map(|own| own.values));
        if is_bare {
            return dispatch!(Level::new(), simd => paint_bare_cell(simd, corner, side, lights, faces));
        }
        for y in cell.min.y..cell.max.y {
            let down = (y - corner.y) as f32 / side as f32;
            let (left, right) = (a + (c - a) * down, b + (d - b) * down);
            let row = &mut faces.cells[faces.rect.offset(cell.min.with_y(y))..][..cell.size().x as usize];
            for (at, face) in (cell.min.x..).map(|x| ivec2(x, y)).zip(row) {
                let between = Lit {
                    values: left + (right - left) * ((at.x - corner.x) as f32 / side as f32),
                    ..lights[0]
                };
                let Lit { values, is_shaded } = if is_plain { between } else { self.lit(at) };
                (face.tone, face.flags) = ((values.x * TONE_UNIT) as i8, u8::from(is_shaded) * Face::SHADED);
                if self.spots[at].is_ground() {
                    face.flags |= if is_even { 0 } else { self.edges(at) };
                    face.surface = self.surface(at, values.y.into());
                }
            }
        }
    }
}

/// One with only the first ground in it, all in the sun or all in shade.
#[inline(always)]
fn paint_bare_cell<S: Simd>(simd: S, corner: IVec2, side: i32, lights: [Lit; 4], faces: &mut Grid<Face>) {
    let (cell, [a, b, c, d]) =
        (Rect::new(corner, corner + side).intersect(faces.rect), lights.map(|own| own.values.x));
    let columns =
        f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + (cell.min.x - corner.x) as f32;
    let (flags, share) = (u8::from(lights[0].is_shaded) * Face::SHADED, (side as f32).recip());
    for y in cell.min.y..cell.max.y {
        let down = (y - corner.y) as f32 * share;
        let (left, right) = (a + (c - a) * down, b + (d - b) * down);
        let tones = ((columns * ((right - left) * share) + left) * TONE_UNIT).to_int::<i32x8<S>>().to_array();
        let own = tones.map(|tone| Face { tone: tone as i8, flags, ..Face::default() });
        let row = &mut faces.cells[faces.rect.offset(cell.min.with_y(y))..][..cell.size().x as usize];
        match row.first_chunk_mut() {
            Some(whole) => *whole = own,
            None => row.copy_from_slice(&own[..row.len()]),
        }
    }
}

/// `spots` are those that it `needs`.
pub fn paint(prepared: &PreparedScene, sight: &Sight, spots: &Grid<Spot>, rect: Rect) -> Grid<Face> {
    let (scene, camera) = (prepared.scene, &prepared.camera);
    let painted = || (1..=u8::MAX).zip(scene.painted_regions());
    let light = camera.setting.view_from_local.transpose()
        * (prepared.light.sun.as_dvec3() * DVec3::new(1.0, -1.0, 1.0));
    let painter = Painter {
        sight,
        spots,
        light: camera.world_sun(camera.setting.sun.unwrap_or(light)),
        sun: camera.setting.sun.map(|sun| camera.world_sun(sun)),
        regions: painted().collect::<Vec<_>>().into_iter().rev().collect(),
        first: 1 + painted().count() as u8,
        seed: scene.seed.of("rock"),
        gain: gain(sight),
    };
    let (whole, side, mut faces) = (cells(sight, rect), side(sight), Grid::new(rect));
    let lights = Grid::from_fn(Rect::new(IVec2::ZERO, whole.size() / side + 1), |at| {
        painter.lit(whole.min + at * side)
    });
    for at in Rect::new(IVec2::ZERO, lights.rect.max - 1).pixels() {
        painter.paint_cell(
            whole.min + at * side,
            [0, 1, 2, 3].map(|n| lights[at + ivec2(n & 1, n >> 1)]),
            &mut faces,
        );
    }
    let is_lake =
        |own: &Region| own.mirrors && own.ground.is_some_and(|ground| ground.texture == Texture::Water);
    let lakes: Vec<u8> = painted().filter(|own| is_lake(own.1)).map(|own| own.0).collect();
    if camera.perspective.is_some() && sight.terrain.has_heights() && !lakes.is_empty() {
        mirror::hills(prepared, sight, spots, &lakes, &mut faces);
    }
    faces
}
