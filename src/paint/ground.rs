//! The ground: broad patches of two close steps, and sparse marks that lie in drifts. It is quiet, so that
//! figures stand out, and it is fixed to the world, so that a pan carries it along.

use crate::model::Stage;
use crate::random::{Seed, ease};
use crate::scene::Texture;
use glam::{I64Vec2, IVec2, i64vec2};

/// The two steps that fill the field.
const LOW: u8 = 5;
const HIGH: u8 = 6;

/// One texture at one scale.
struct Pattern {
    /// Finer noise frays the patches' edges: its cell, and its strength.
    fray: (I64Vec2, f32),
    /// Each cell of this size holds one mark at most, and in the thick of a drift this share of them do.
    cell: I64Vec2,
    density: f64,
    /// Rows from the top. A digit is a step; `+` is a step above the ground there, and `-` is the low step.
    marks: &'static [&'static str],
}

/// Marks grow with the scale, in pixels to a metre. What would be smaller than a pixel is left out.
fn pattern(texture: Texture, px_per_m: f64) -> Option<Pattern> {
    let pattern = |fray: (i64, i64, f32), cell: (i64, i64), density: f64, marks: &'static [&'static str]| {
        Some(Pattern { fray: (i64vec2(fray.0, fray.1), fray.2), cell: cell.into(), density, marks })
    };
    match (texture, px_per_m) {
        (Texture::Plain, _) => None,
        (Texture::Grass, ..5.0) => pattern((9, 3, 0.25), (16, 8), 0.0, &[]),
        (Texture::Grass, ..14.0) => pattern((8, 3, 0.3), (11, 7), 0.3, &["+.+", "++"]),
        (Texture::Grass, ..34.0) => {
            pattern((7, 3, 0.3), (12, 8), 0.42, &["+.+ +.+", "+.+ .+.", ".+.. .+.+ +..+", "+..+ .++."])
        }
        (Texture::Grass, _) => pattern(
            (7, 4, 0.28),
            (17, 11),
            0.48,
            &[
                "..+.. +.+.. +.+.+ .+++.",
                ".+... .+..+ .+.+. +.++.",
                "+..+ +.+. .++.",
                "...7.. .+.+.. .+.+.+ ..+++.",
            ],
        ),
        (Texture::Gravel, ..6.0) => pattern((9, 2, 0.35), (8, 5), 0.3, &["++", "++", "++ .4"]),
        (Texture::Gravel, ..40.0) => pattern(
            (8, 2, 0.4),
            (7, 5),
            0.62,
            &["77 .4", "++", "77. -44", "++ --", "77", ".7. 744", "777. -444"],
        ),
        (Texture::Gravel, _) => pattern(
            (10, 3, 0.4),
            (10, 7),
            0.7,
            &[".77. 7664 .444", "77. -44", "++", "877. 7764 .444", "+++ .--", "77 .4"],
        ),
        (Texture::Sand, ..8.0) => pattern((22, 2, 0.4), (16, 8), 0.0, &[]),
        (Texture::Sand, _) => pattern(
            (26, 2, 0.45),
            (17, 5),
            0.4,
            &["..+++++.. ++.....++", "++++... ....+++", "...++++ +++....", "+++++"],
        ),
        (Texture::Snow, ..8.0) => pattern((24, 6, 0.15), (16, 8), 0.0, &[]),
        (Texture::Snow, _) => pattern((28, 6, 0.18), (23, 11), 0.3, &["..+++++... ++-----+++", "++++", "88"]),
    }
}

/// Smooth noise over whole pixels, made a row at a time.
struct Noise {
    seed: Seed,
    cell: I64Vec2,
    strength: f32,
    /// How far the blend from one corner to the next has come, at each pixel of a cell.
    blend: Vec<f32>,
}

impl Noise {
    fn new(seed: Seed, cell: I64Vec2, strength: f32) -> Self {
        Self {
            seed,
            cell,
            strength,
            blend: (0..cell.x).map(|x| ease((x as f64 + 0.5) / cell.x as f64) as f32).collect(),
        }
    }

    fn add_row(&self, start: I64Vec2, mut sums: &mut [f32]) {
        let (row, down) = (
            start.y.div_euclid(self.cell.y),
            ease((start.y.rem_euclid(self.cell.y) as f64 + 0.5) / self.cell.y as f64),
        );
        let (above, below) = (self.seed.at(row), self.seed.at(row + 1));
        let corner = |x: i64| {
            (above.at(x).signed() * (1.0 - down) + below.at(x).signed() * down) as f32 * self.strength
        };
        let (mut column, mut skip) =
            (start.x.div_euclid(self.cell.x), start.x.rem_euclid(self.cell.x) as usize);
        let mut left = corner(column);
        while !sums.is_empty() {
            let right = corner(column + 1);
            let (these, rest) = sums.split_at_mut(sums.len().min(self.blend.len() - skip));
            these
                .iter_mut()
                .zip(&self.blend[skip..])
                .for_each(|(sum, blend)| *sum += left + (right - left) * blend);
            (sums, skip, left, column) = (rest, 0, right, column + 1);
        }
    }
}

pub struct Ground {
    origin: I64Vec2,
    seed: Seed,
    texture: Option<(Pattern, [Noise; 3])>,
}

impl Ground {
    pub fn new(stage: &Stage) -> Self {
        let (camera, seed) = (&stage.camera, stage.scene.seed.of("ground"));
        let texture = pattern(stage.scene.ground.texture, camera.px_per_m).map(|pattern| {
            // Patches lie on the ground, so a low camera flattens them.
            let wide = (2.6 * camera.px_per_m).clamp(44.0, 150.0);
            let patch =
                i64vec2(wide as i64, (0.7 * wide * camera.elevation.to_radians().sin().max(0.25)) as i64);
            let (fray, strength) = pattern.fray;
            // Cells of unrelated sizes hide each other's grid.
            let noises = [(patch, 1.0), (patch * 5 / 13 + 1, 0.4), (fray, 0.6 * strength)];
            (pattern, [0, 1, 2].map(|n| Noise::new(seed.at(n as i64), noises[n].0, noises[n].1)))
        });
        // The origin may be very far away, and the pattern repeats long before sums could overflow.
        Self { origin: camera.origin().map(|at| at % (1 << 52)), seed, texture }
    }

    /// Fills `steps` with the ground's steps from a pixel of the canvas rightward. `sums` is scratch space.
    pub fn row(&self, start: IVec2, steps: &mut [u8], sums: &mut Vec<f32>) {
        let Some((pattern, noises)) = &self.texture else { return steps.fill(LOW) };
        let start = start.as_i64vec2() - self.origin;
        sums.clear();
        sums.resize(steps.len() + 2, 0.0);
        noises.iter().for_each(|noise| noise.add_row(start - I64Vec2::X, sums));
        // Each pixel goes with most of the three round it, so no run is one pixel long.
        for (((step, a), b), c) in steps.iter_mut().zip(&*sums).zip(&sums[1..]).zip(&sums[2..]) {
            *step =
                if u8::from(*a > 0.0) + u8::from(*b > 0.0) + u8::from(*c > 0.0) >= 2 { HIGH } else { LOW };
        }
        if pattern.density > 0.0 {
            self.marks(pattern, start, steps);
        }
    }

    fn marks(&self, pattern: &Pattern, start: I64Vec2, steps: &mut [u8]) {
        let (row, into) = (start.y.div_euclid(pattern.cell.y), start.y.rem_euclid(pattern.cell.y) as usize);
        let (seed, drifts) = (self.seed.of("marks").at(row), self.seed.of("drifts"));
        // Each row of cells is set off from the last, so that marks do not line up.
        let start_x = start.x + seed.below(pattern.cell.x as usize) as i64;
        for column in
            start_x.div_euclid(pattern.cell.x)..=(start_x + steps.len() as i64).div_euclid(pattern.cell.x)
        {
            let own = seed.at(column);
            if own.unit() >= pattern.density {
                continue;
            }
            let mark = pattern.marks[own.at(0).below(pattern.marks.len())].as_bytes();
            let width = mark.iter().position(|&byte| byte == b' ').unwrap_or(mark.len());
            let top = own.at(1).below(pattern.cell.y as usize - mark.len() / (width + 1) - 1);
            let Some(line) = into.checked_sub(top).and_then(|line| mark.chunks(width + 1).nth(line)) else {
                continue;
            };
            if own.unit()
                >= pattern.density
                    * (0.3 + 1.3 * drifts.field(column as f64 / 6.3, row as f64 / 4.7)).max(0.05)
            {
                continue;
            }
            let left =
                column * pattern.cell.x - start_x + own.at(2).below(pattern.cell.x as usize - width) as i64;
            for (x, &byte) in (left..).zip(&line[..width]) {
                if let Some(step) = usize::try_from(x).ok().and_then(|x| steps.get_mut(x)) {
                    *step = match byte {
                        b'+' => *step + 1,
                        b'-' => LOW,
                        b'0'..=b'9' => byte - b'0',
                        _ => *step,
                    };
                }
            }
        }
    }
}
