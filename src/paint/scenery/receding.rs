//! A landscape's ground: patches that shrink and flatten toward the horizon, and marks sized for their rows.

use super::Strip;
use super::map::{Map, SIGHT};
use crate::grid::round;
use crate::model::GroundRow;
use crate::paint::ground::pattern;
use crate::palette::Haze;
use crate::random::Seed;
use crate::scene::Texture;
use glam::{DVec2, IVec2, ivec2};

/// Patches come in sizes this many times apart. A row shows those that are about this many pixels wide.
const OCTAVE: f64 = 2.6;
const PATCH: f64 = 70.0;
/// In metres: the height of the sward, and of a tuft that stands out of it.
const SWARD: f64 = 0.1;
const TUFT: f64 = 0.27;

/// Noise from about −1 to 1, fixed to the ground, in patches of about `width` pixels in any row.
pub(super) fn patches(seed: Seed, at: DVec2, row: &GroundRow, width: f64) -> f64 {
    // Far away the ground is nearly edge-on, and only long patches are a few rows tall.
    let octave = (width / row.px_per_m).max(width / 22.0 / row.rows_per_m).log(OCTAVE);
    let (first, blend) = (octave.floor(), octave - octave.floor());
    let noise = |n: f64| {
        let at = at / OCTAVE.powf(n);
        seed.at(n as i64).field(at.x + 0.37 * n, at.y + 0.61 * n)
    };
    0.4 * (1.0 - blend) * noise(first - 1.0) + (1.0 - 0.6 * blend) * noise(first) + blend * noise(first + 1.0)
}

impl Strip<'_> {
    /// The field's step for a surface at a pixel. Turf is read a blade's length lower, which makes its patches'
    /// edges stand up.
    fn field(&self, map: &Map, at: IVec2, surface: u8) -> u8 {
        let (scenery, Some(row)) = (self.scenery, map.row(at.y)) else { return 5 };
        let (texture, place) = (scenery.texture(surface), scenery.place(at));
        let blade = match texture {
            Some(Texture::Plain | Texture::Water) => return 5,
            Some(Texture::Grass) => {
                let ragged = scenery.seed.of("sward").at(place.x).unit();
                round(SWARD * row.px_per_m * (0.6 * ragged + 0.4 * (place.x & 1) as f64)).min(SIGHT.y / 2)
            }
            _ => 0,
        };
        let (at, seed) = (at + IVec2::Y * blade, scenery.seed.of("field").at(surface));
        let (Some(row), y) = (map.row(at.y), (place.y + i64::from(blade)) as f64) else { return 5 };
        let tone = patches(seed, map.plan(at, &row), &row, PATCH)
            + 0.22 * seed.field(place.x as f64 / 11.0, y / 1.6);
        match tone {
            0.5.. if texture == Some(Texture::Grass) => 7,
            -0.1.. => 6,
            _ => 5,
        }
    }

    pub(super) fn recede(&mut self, map: &Map) {
        let scenery = self.scenery;
        for at in self.steps.rect.pixels() {
            let Some(row) = map.row(at.y) else { continue };
            self.steps[at] = self.field(map, at, self.surfaces[at]);
            // Each step of haze starts along a frayed line, which passes for more patches.
            let place = scenery.place(at).as_dvec2();
            let fray = |seed: Seed| {
                seed.field(place.x / 60.0, place.y / 2.5)
                    + 0.5 * seed.at(0).field(place.x / 19.0, place.y / 1.2)
            };
            let haze = scenery.haze(row.px_per_m) + 0.25 * fray(scenery.seed.of("haze"));
            self.haze[at] = (haze as u8).min(Haze::ON_GROUND);
        }
    }

    /// Adds tufts and pebbles from the back to the front. Each belongs to the surface at its foot.
    pub(super) fn strew(&mut self, map: &Map) {
        let (scenery, rect) = (self.scenery, self.steps.rect);
        for y in rect.min.y..rect.max.y + SIGHT.y / 2 + 4 {
            let Some(row) = map.row(y) else { continue };
            let patterns: Vec<_> =
                scenery.surfaces.iter().map(|surface| pattern(surface.texture, row.px_per_m)).collect();
            for at in (rect.min.x - SIGHT.x / 2..rect.max.x + SIGHT.x / 2).map(|x| ivec2(x, y)) {
                let (surface, place) = (map.surfaces[at], scenery.place(at));
                let seed = scenery.seed.of("marks").at(place.y).at(place.x);
                let (luck, Some(pattern)) = (seed.unit(), &patterns[usize::from(surface)]) else { continue };
                if luck > 0.05 {
                    continue;
                }
                let drift = patches(scenery.seed.of("drifts"), map.plan(at, &row), &row, 0.6 * PATCH);
                let drift = (0.25 + 1.5 * drift).clamp(0.0, 1.0);
                if scenery.texture(surface) == Some(Texture::Grass) {
                    let height =
                        (TUFT * row.px_per_m * seed.at(0).between(0.5, 1.2)).min(f64::from(SIGHT.y / 2 + 4));
                    if height >= 1.5 && luck < (0.03 + drift) * 0.09 / (height + 2.0) {
                        self.tuft(at, surface, height, seed);
                    }
                    continue;
                }
                let mut luck = luck;
                let chosen = pattern.marks.iter().find(|marks| {
                    let [thin, thick] = marks.density;
                    luck -= 0.6 * (thin + (thick - thin) * drift) / marks.cell.element_product() as f64;
                    luck < 0.0
                });
                let Some(rows) = chosen.map(|marks| &marks.shapes[seed.at(0).below(marks.shapes.len())])
                else {
                    continue;
                };
                for (up, line) in (0..).zip(rows.iter().rev()) {
                    for (right, &byte) in (0..).zip(*line).filter(|(_, byte)| **byte != b'.') {
                        let step = if byte == b'+' { 7 } else { byte - b'0' };
                        let pixel = at + ivec2(right, -up);
                        if self.surfaces.get(pixel) == surface && self.steps.get(pixel) > 4 {
                            self.put(pixel, surface, step);
                        }
                    }
                }
            }
        }
    }

    /// A fan of blades, light at the tips and on the sun's side, over a dark foot.
    fn tuft(&mut self, foot: IVec2, surface: u8, height: f64, seed: Seed) {
        let (half, sun) =
            (round(height / 2.6).max(1), if self.scenery.stage.light.sun.x > 1e-4 { 1 } else { -1 });
        let dark = seed.of("dark").unit() < 0.35;
        for blade in (-half..=half).map(|blade| blade * sun) {
            let (own, out) = (seed.at(1).at(blade), f64::from(blade) / f64::from(half));
            let tall = if blade & 1 == 0 { 1.0 } else { 0.6 };
            let length = round(height * tall * (1.0 - 0.35 * out.abs()) * own.between(0.75, 1.1)).max(1);
            for up in 0..length {
                let share = f64::from(up) / f64::from(length);
                let lean = round((0.55 * out + 0.15) * f64::from(up) * share);
                let step = match (dark, share + 0.2 * out * f64::from(sun)) {
                    _ if height < 3.0 => {
                        if dark {
                            5
                        } else {
                            7
                        }
                    }
                    (true, ..0.45) | (false, ..0.1) => 4,
                    (true, _) | (false, ..0.25) => 5,
                    (false, ..0.6) => 7,
                    (false, _) => 8,
                };
                self.put(foot + ivec2(blade + lean, -up), surface, step);
            }
        }
    }
}
