//! The ground: broad patches of two close steps, and sparse marks that lie in drifts. It is quiet, so that
//! figures stand out, and it is fixed to the world, so that a pan carries it along.

mod patterns;

pub use patterns::pattern;

use crate::grid::Rect;
use crate::model::Stage;
use crate::random::{Seed, ease};
use crate::scene::Texture;
use glam::{I64Vec2, i64vec2};
use patterns::{Marks, Pattern};

/// The two steps that fill the field.
const LOW: u8 = 5;
const HIGH: u8 = 6;
/// A drift of marks is about this many pixels across and down.
const DRIFT: I64Vec2 = i64vec2(47, 26);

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
    pub fn new(stage: &Stage, texture: Texture) -> Self {
        let (camera, seed) = (&stage.camera, stage.scene.seed.of("ground"));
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

    /// The ground's steps over a part of the canvas, in row order.
    pub fn steps(&self, rect: Rect) -> Vec<u8> {
        let mut steps = vec![LOW; rect.area()];
        let Some((pattern, noises)) = &self.texture else { return steps };
        let (corner, width) = (rect.min.as_i64vec2() - self.origin, rect.size().x as usize);
        let mut sums = vec![0.0; width + 2];
        for (y, row) in (0..).zip(steps.chunks_mut(width)) {
            sums.fill(0.0);
            noises.iter().for_each(|noise| noise.add_row(corner + i64vec2(-1, y), &mut sums));
            // Each pixel goes with most of the three round it, so no run is one pixel long.
            for (((step, a), b), c) in row.iter_mut().zip(&sums).zip(&sums[1..]).zip(&sums[2..]) {
                let raised = u8::from(*a > 0.0) + u8::from(*b > 0.0) + u8::from(*c > 0.0) >= 2;
                *step = if raised { HIGH } else { LOW };
            }
        }
        let field = steps.clone();
        for (layer, marks) in (0..).zip(&pattern.marks) {
            self.strew(
                marks,
                self.seed.of("marks").at(layer),
                corner,
                rect.size().as_i64vec2(),
                |at, rows| {
                    for (y, row) in (at.y..).zip(rows).filter(|(y, _)| (0..rect.size().y.into()).contains(y))
                    {
                        for (x, &byte) in (at.x..).zip(*row).filter(|&(x, _)| (0..width as i64).contains(&x))
                        {
                            let offset = y as usize * width + x as usize;
                            steps[offset] = match byte {
                                b'.' => steps[offset],
                                b'+' => field[offset] + 1,
                                digit => digit - b'0',
                            };
                        }
                    }
                },
            );
        }
        steps
    }

    /// Gives `draw` each mark that may touch a rectangle, and its place from that rectangle's corner.
    fn strew(
        &self,
        marks: &Marks,
        seed: Seed,
        corner: I64Vec2,
        size: I64Vec2,
        mut draw: impl FnMut(I64Vec2, &[&[u8]]),
    ) {
        let (Marks { cell, density: [thin, thick], shapes }, drifts) = (marks, self.seed.of("drifts"));
        for row in corner.y.div_euclid(cell.y)..=(corner.y + size.y - 1).div_euclid(cell.y) {
            // Each row of cells is set off from the last, so that marks do not line up.
            let seed = seed.at(row);
            let corner = corner + I64Vec2::X * seed.below(cell.x as usize) as i64;
            let columns = corner.x.div_euclid(cell.x)..=(corner.x + size.x - 1).div_euclid(cell.x);
            let mut drift = vec![0.0; columns.clone().count()];
            Noise::new(drifts, (DRIFT / cell).max(I64Vec2::ONE), 1.0)
                .add_row(i64vec2(*columns.start(), row), &mut drift);
            for (column, drift) in columns.zip(drift) {
                let own = seed.at(column);
                if own.unit() < thin + (thick - thin) * (0.35 + 1.3 * f64::from(drift)).clamp(0.0, 1.0) {
                    let rows = &shapes[own.at(0).below(shapes.len())];
                    let room = cell - i64vec2(rows[0].len() as i64, rows.len() as i64);
                    let inset = i64vec2(
                        own.at(1).below(room.x as usize) as i64,
                        own.at(2).below(room.y as usize) as i64,
                    );
                    draw(i64vec2(column, row) * cell + inset - corner, rows);
                }
            }
        }
    }
}
