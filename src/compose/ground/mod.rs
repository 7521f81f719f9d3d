//! The ground: broad patches of two close steps, and sparse marks that lie in drifts. It is quiet, so that
//! figures stand out, and it is fixed to the world, so that a pan carries it along.

mod noise;
mod patterns;
mod tile;

pub use patterns::pattern;
pub use tile::{TileShape, Tiles};

use super::terrain::{Face, TONE_UNIT};
use crate::grid::{Grid, Rect};
use crate::model::PreparedScene;
use crate::random::Seed;
use crate::scene::Texture;
use fearless_simd::{Level, dispatch};
use glam::{I64Vec2, IVec2, dvec2, i64vec2, ivec2};
use noise::Noise;
use patterns::{Marks, Pattern};

/// The two steps that fill the field.
const LOW: u8 = 5;
const HIGH: u8 = 6;
/// A drift of marks is about this many pixels across and down.
const DRIFT: I64Vec2 = i64vec2(47, 26);

/// The field's noise and a face's tone together. The steeper the ground, the cleaner its bands.
#[inline]
pub fn with_tone(noise: f32, tone: i8) -> f32 {
    let tone = f32::from(tone) / TONE_UNIT;
    tone + noise * if tone.abs() < 1.375 { 1.0 - 0.4 * tone.abs() } else { 0.45 }
}

/// The field's step for that. Level ground has only the middle two.
#[inline]
pub fn band(sum: f32) -> u8 {
    LOW - u8::from(sum < -2.0) + u8::from(sum > 0.0) + u8::from(sum > 2.0)
}

pub struct Ground {
    origin: I64Vec2,
    seed: Seed,
    texture: Option<(Pattern, [Noise; 3])>,
}

impl Ground {
    pub fn new(prepared: &PreparedScene, texture: Texture) -> Self {
        let (camera, seed) = (&prepared.camera, prepared.scene.seed.of("ground"));
        let texture = pattern(texture, camera.px_per_m).map(|pattern| {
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

    /// The ground's steps over a part of the canvas, in row order. Where it slopes, its tone moves the patches' edges, and then
    /// adds a band on either side of them.
    pub fn steps(&self, rect: Rect, faces: Option<&Grid<Face>>) -> Vec<u8> {
        let mut steps = vec![LOW; rect.area()];
        if self.texture.is_none() && faces.is_none() {
            return steps;
        }
        dispatch!(Level::new(), _simd => self.lay_field(rect, faces, &mut steps));
        let Some((pattern, _)) = &self.texture else { return steps };
        let field = steps.clone();
        for (layer, marks) in (0..).zip(&pattern.marks) {
            let corner = rect.min.as_i64vec2() - self.origin;
            let strewn =
                dispatch!(Level::new(), _simd => self.strew(marks, layer, corner, rect.size().as_i64vec2()));
            draw(marks, &strewn, rect.size(), &field, &mut steps);
        }
        steps
    }

    #[inline(always)]
    fn lay_field(&self, rect: Rect, faces: Option<&Grid<Face>>, steps: &mut [u8]) {
        let (corner, width) = (rect.min.as_i64vec2() - self.origin - I64Vec2::X, rect.size().x as usize);
        let (mut sums, mut bands, mut noises) = (vec![-1.0; width + 2], vec![0; width + 2], None);
        if let Some((_, [broad, middling, fine])) = &self.texture {
            noises = Some([
                broad.rows(corner, width + 2),
                middling.rows(corner, width + 2),
                fine.rows(corner, width + 2),
            ]);
        }
        for (y, row) in (rect.min.y..).zip(steps.chunks_mut(width)) {
            if let Some([broad, middling, fine]) = &mut noises {
                let (broad, middling, fine) = (broad.next_row(), middling.next_row(), fine.next_row());
                for (((sum, a), b), c) in
                    sums.iter_mut().zip(broad.values()).zip(middling.values()).zip(fine.values())
                {
                    *sum = a + b + c;
                }
            }
            if let Some(faces) = faces {
                let faces = &faces.cells[faces.rect.offset(ivec2(rect.min.x - 1, y))..];
                for ((own, &sum), face) in bands.iter_mut().zip(&sums).zip(faces) {
                    *own = band(with_tone(sum, face.tone));
                }
            } else {
                for (own, &sum) in bands.iter_mut().zip(&sums) {
                    *own = if sum > 0.0 { HIGH } else { LOW };
                }
            }
            // Each pixel goes with most of the three round it, so no run is one pixel long.
            for (((step, &a), &b), &c) in row.iter_mut().zip(&bands).zip(&bands[1..]).zip(&bands[2..]) {
                *step = a.min(b).max(a.max(b).min(c));
            }
        }
    }

    /// Each mark of a layer that may touch a rectangle: its place from that rectangle's corner, and its shape.
    #[inline(always)]
    fn strew(&self, marks: &Marks, layer: i32, corner: I64Vec2, size: I64Vec2) -> Vec<(IVec2, usize)> {
        let (Marks { cell, density: [thin, thick], shapes }, seed) = (marks, self.seed.of("marks").at(layer));
        let drifts = Noise::new(self.seed.of("drifts"), (DRIFT / cell).max(I64Vec2::ONE), 1.0);
        let rooms: Vec<I64Vec2> =
            shapes.iter().map(|rows| cell - i64vec2(rows[0].len() as i64, rows.len() as i64)).collect();
        // Each row of cells is set off from the last by less than a cell, so that marks do not line up.
        let (first, last) = (corner.div_euclid(*cell), (corner + size - 1).div_euclid(*cell));
        let count = (last.x - first.x + 2) as usize;
        let mut drifts = drifts.rows(first, count);
        let (mut is_marked, mut marked, mut picks) =
            (vec![false; count], vec![0; count], vec![[0.0; 3]; count]);
        let mut strewn = Vec::with_capacity(count * (last.y - first.y + 1) as usize / 2);
        for row in first.y..=last.y {
            let (seed, drift) = (seed.at(row), drifts.next_row());
            for (n, (is_marked, drift)) in is_marked.iter_mut().zip(drift.values()).enumerate() {
                let share = thin + (thick - thin) * (0.35 + 1.3 * f64::from(drift)).clamp(0.0, 1.0);
                *is_marked = seed.at(first.x + n as i64).unit() < share;
            }
            let mut found = 0;
            for (column, &is_marked) in (first.x..).zip(&is_marked) {
                marked[found] = column;
                found += usize::from(is_marked);
            }
            for (pick, &column) in picks.iter_mut().zip(&marked[..found]) {
                let own = seed.at(column);
                *pick = [own.at(0).unit(), own.at(1).unit(), own.at(2).unit()];
            }
            let corner = corner + I64Vec2::X * seed.below(cell.x as usize) as i64;
            for (&[shape, across, down], &column) in picks.iter().zip(&marked[..found]) {
                let shape = (shape * shapes.len() as f64) as usize;
                let inset = (dvec2(across, down) * rooms[shape].as_dvec2()).as_i64vec2();
                strewn.push(((i64vec2(column, row) * cell + inset - corner).as_ivec2(), shape));
            }
        }
        strewn
    }
}

/// Draws strewn marks over the steps of a rectangle of this size, whose field is given.
fn draw(marks: &Marks, strewn: &[(IVec2, usize)], size: IVec2, field: &[u8], steps: &mut [u8]) {
    let pixels = |rows: &Vec<&[u8]>| {
        let all =
            (0..).zip(rows).flat_map(|(y, row)| (0..).zip(*row).map(move |(x, &byte)| (ivec2(x, y), byte)));
        all.filter(|pixel| pixel.1 != b'.').collect()
    };
    let (shapes, rect): (Vec<Vec<(IVec2, u8)>>, _) =
        (marks.shapes.iter().map(pixels).collect(), Rect::new(IVec2::ZERO, size));
    for &(at, shape) in strewn {
        for &(step, byte) in shapes[shape].iter().filter(|pixel| rect.contains(at + pixel.0)) {
            let n = rect.offset(at + step);
            let digit =
                (byte.wrapping_sub(b'0').min(9) + field[n].max(HIGH) + field[n].min(LOW) - HIGH - LOW).min(8);
            steps[n] = if byte == b'+' { field[n] + 1 } else { digit };
        }
    }
}
