//! Paints a traced stone. Steps: 0 contact, 1 to 3 shadow, 4 edge of the light, 5 turning, 6 and 7 the lit
//! face, 8 top light.

use super::hull;
use super::sprite::{Dot, Easel, Mark, Sprite};
use super::tidy::{band, join_lone_pixels};
use crate::grid::{DOWN, Grid, LEFT, RIGHT, Rect, SIDES, UP, around};
use crate::model::Stone;
use crate::palette::{MaterialId, Scale};
use glam::{IVec2, Vec2, Vec3, ivec2};

/// Under this size a light cap over a dark row over a contact row would be a hat, so there is none of them.
const MODELLED: f64 = 14.0;
/// From this size seams are dithered and faces pitted; from the next, seams are two pixels wide.
const TEXTURED: f64 = 24.0;
const WIDE_SEAMS: f64 = 36.0;
/// From this size a face is broad enough for a crack.
const CRACKED: f64 = 56.0;
/// How much facing upward counts beside facing the sun, so that the top plane is the lightest.
const SKY_WEIGHT: f32 = 1.3;
/// The crescent is this share of the stone's smaller side.
const CRESCENT: f32 = 0.2;
/// The cosine of the least angle between two planes that makes a crease: 16°.
const CREASE: f32 = 0.961;
/// What each step becomes in another object's shadow.
pub const IN_SHADOW: [u8; 9] = [0, 1, 1, 1, 2, 2, 3, 3, 3];

#[derive(Clone, Copy, Default)]
struct Pixel {
    on: bool,
    shaded: bool,
    step: u8,
    z: f32,
    normal: Vec3,
    /// N·L, and the rank by which the lit face is ordered.
    sun: f32,
    rank: f32,
    tone: f32,
}

struct Canvas<'a> {
    easel: &'a Easel<'a>,
    size: f64,
    grid: Grid<Pixel>,
    /// The pixels that are on, in row order.
    pixels: Vec<IVec2>,
}

pub fn paint(easel: &Easel, stone: &Stone, material: MaterialId) -> Sprite {
    let mut canvas = Canvas::new(easel, stone.size);
    canvas.lit_face();
    if stone.size >= MODELLED {
        canvas.crescent();
    }
    canvas.shadow_side();
    canvas.flatten();
    canvas.bottom_row();
    canvas.tidy();
    if stone.size >= TEXTURED {
        canvas.seams();
        canvas.pits();
    }
    if stone.size >= MODELLED {
        canvas.creases();
    }
    if stone.size >= CRACKED && easel.piece.whole {
        canvas.crack();
    }
    canvas.cast_shadow();
    let inks = easel.materials.inks(material, Scale::ROCK);
    let dots = canvas.grid.map(|pixel| {
        if pixel.on { Dot { ink: inks[usize::from(pixel.step)], z: pixel.z } } else { Dot::default() }
    });
    Sprite { dots, marks: canvas.contact() }
}

impl<'a> Canvas<'a> {
    fn new(easel: &'a Easel, size: f64) -> Self {
        let light = easel.light;
        let mut grid = easel.layer(|hit| {
            let sun = hit.normal.dot(light.sun);
            let rank = sun + SKY_WEIGHT * hit.normal.dot(light.up);
            Pixel {
                on: true,
                shaded: hit.shaded,
                z: hit.z,
                normal: hit.normal,
                sun,
                rank,
                ..Pixel::default()
            }
        });
        if easel.piece.whole {
            let mut mask = grid.map(|pixel| pixel.on);
            hull::outline(&mut mask);
            // An added pixel takes after a neighbour, ring by ring.
            let mut added: Vec<IVec2> = grid.rect.pixels().filter(|&at| mask[at] && !grid[at].on).collect();
            for _ in 0..grid.rect.size().max_element() {
                let neighbour = |at: &IVec2| {
                    around().map(|step| grid.get(at + step)).find(|other| other.on).map(|other| (*at, other))
                };
                added
                    .iter()
                    .filter_map(neighbour)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|(at, other)| grid[at] = other);
                added.retain(|&at| !grid[at].on);
            }
            grid.cells.iter_mut().zip(&mask.cells).for_each(|(pixel, &on)| pixel.on &= on);
        }
        Self { easel, size, pixels: grid.rect.pixels().filter(|&at| grid[at].on).collect(), grid }
    }

    fn on(&self, at: IVec2) -> bool {
        self.grid.get(at).on
    }

    /// The N·L at which the shadow side starts.
    fn terminator(&self) -> f32 {
        if self.size >= MODELLED { 0.0 } else { 0.1 }
    }

    /// Stretches the ranks of the lit pixels over steps 5 to 7, so that every stone has all three.
    fn lit_face(&mut self) {
        let mut ranks: Vec<f32> = self
            .pixels
            .iter()
            .map(|&at| self.grid[at])
            .filter(|p| p.sun > self.terminator())
            .map(|p| p.rank)
            .collect();
        let count = ranks.len();
        let mut percentile =
            |share: usize| *ranks.select_nth_unstable_by(count * share / 100, f32::total_cmp).1;
        let (low, high) =
            if self.easel.piece.whole && count > 0 { (percentile(25), percentile(60)) } else { (1.2, 1.6) };
        let grain = self.easel.object.seed.of("grain");
        for &at in &self.pixels {
            let mottle = match self.size >= TEXTURED {
                true => {
                    0.3 * grain
                        .field(f64::from(at.x) / (0.16 * self.size), f64::from(at.y) / (0.1 * self.size))
                        as f32
                }
                false => 0.0,
            };
            let pixel = &mut self.grid[at];
            let tone = (6.5 + (pixel.rank - high) / (high - low).max(0.2) + mottle).clamp(5.0, 7.0);
            pixel.tone = if pixel.sun < 0.22 { 5.0 } else { tone };
        }
    }

    /// Turns the stone away at its lower edge. It is in lit steps: in shadow steps it would be an outline.
    fn crescent(&mut self) {
        let sun = self.easel.light.sun;
        let toward = Vec2::new(sun.x, -sun.y - 0.8).normalize_or(Vec2::NEG_Y);
        let reach = if self.easel.piece.whole {
            CRESCENT * Rect::holding(self.pixels.iter().copied()).size().min_element() as f32
        } else {
            8.0
        };
        let [slide, half] = [reach, reach / 2.0].map(|reach| (toward * reach).round().as_ivec2());
        for &at in &self.pixels {
            let Pixel { sun, tone, .. } = self.grid[at];
            let tone = if sun < 0.1 { 4.0 } else { tone };
            let tone = if self.on(at + 2 * UP) { tone } else { tone.max(6.0) };
            let most = if !self.on(at - half) {
                4.0
            } else if !self.on(at - slide) {
                5.0
            } else {
                7.0
            };
            self.grid[at].tone = tone.min(most);
        }
    }

    /// The core of the shadow lies next to the light. On a small stone it is one flat step.
    fn shadow_side(&mut self) {
        let dark: Vec<IVec2> =
            self.pixels.iter().copied().filter(|&at| self.grid[at].sun <= self.terminator()).collect();
        let flat = if 3 * dark.len() > self.pixels.len() { 3.0 } else { 2.0 };
        for at in dark {
            let pixel = &mut self.grid[at];
            let modelled = 1.5 - 2.5 * pixel.sun + pixel.normal.dot(self.easel.light.up);
            pixel.tone = if self.size >= MODELLED { modelled.clamp(2.0, 3.0) } else { flat };
        }
    }

    fn flatten(&mut self) {
        self.grid.cells.iter_mut().for_each(|pixel| pixel.step = (pixel.tone + 0.5) as u8);
    }

    fn tidy(&mut self) {
        join_lone_pixels(
            &mut self.grid,
            |pixel| pixel.on.then_some(pixel.step),
            |pixel, other| pixel.step = other.step,
        );
    }

    fn bottom_row(&mut self) {
        let darkest = if self.size >= MODELLED { 1 } else { 2 };
        for &at in &self.pixels {
            if !self.on(at + DOWN) && self.on(at + UP) {
                let sun = self.grid[at].sun;
                self.grid[at].step = if sun > 0.65 {
                    4
                } else if sun <= self.terminator() {
                    darkest
                } else {
                    3
                };
            }
        }
    }

    /// Dithers a short way to each side of where two tones meet on a curve. No whole facet is dithered, and
    /// no edge between two facets.
    fn seams(&mut self) {
        let reach = if self.size >= WIDE_SEAMS { 2 } else { 1 };
        let flat = self.grid.map(|pixel| if pixel.on { pixel.step } else { u8::MAX });
        for &at in &self.pixels {
            let Pixel { tone, step, .. } = self.grid[at];
            let banded = band(tone, at);
            let near = |side: &IVec2| (1..=reach).any(|n| flat.get(at + side * n) == banded);
            let soft = matches!(banded.min(step), 2 | 5 | 6) && banded.abs_diff(step) == 1;
            if soft && SIDES.iter().any(near) && SIDES.iter().all(|&side| self.on(at + side)) {
                self.grid[at].step = banded;
            }
        }
    }

    /// A few patches of short dashes, a step down, where the lit face is flat.
    fn pits(&mut self) {
        const CELL: IVec2 = ivec2(5, 3);
        let seed = self.easel.object.seed.of("pits");
        for &at in &self.pixels {
            let (cell, step) = (at.div_euclid(CELL), self.grid[at].step);
            let own = seed.at(cell.x).at(cell.y);
            if step < 6 || at != cell * CELL + ivec2(own.at(0).below(3) as i32, own.at(1).below(2) as i32) {
                continue;
            }
            let patch =
                seed.field(f64::from(at.x) / (0.25 * self.size), f64::from(at.y) / (0.16 * self.size));
            let mut surround = Rect::new(at - 1, at + ivec2(3, 2)).pixels().map(|other| self.grid.get(other));
            if patch > 0.15 + 0.5 * own.unit() && surround.all(|other| other.on && other.step == step) {
                [at, at + RIGHT].into_iter().for_each(|at| self.grid[at].step -= 1);
            }
        }
    }

    /// The worn edge between two lit planes catches the most light.
    fn creases(&mut self) {
        let peaks = |at: IVec2, side: IVec2| {
            let (own, a, b) = (self.grid[at], self.grid[at - side], self.grid[at + side]);
            own.rank > a.rank && own.rank >= b.rank && a.normal.dot(b.normal) < CREASE
        };
        let inner = |at: IVec2| {
            self.grid[at].on && self.grid[at].step == 7 && SIDES.iter().all(|&side| self.on(at + side))
        };
        let mut ridge =
            Grid::from_fn(self.grid.rect, |at| inner(at) && (peaks(at, DOWN) || peaks(at, RIGHT)));
        for &at in &self.pixels {
            if ridge[at] {
                let chain = super::tidy::flood(&mut ridge, [at], around());
                chain.iter().filter(|_| chain.len() >= 3).for_each(|&at| self.grid[at].step = 8);
            }
        }
    }

    /// One crooked crack runs down from the lit face, with a lit lip on its far side from the sun.
    fn crack(&mut self) {
        let (seed, bounds) = (self.easel.object.seed.of("crack"), Rect::holding(self.pixels.iter().copied()));
        let size = bounds.size().as_dvec2();
        let mut points = vec![
            bounds.min
                + (size * glam::dvec2(seed.at(0).between(0.25, 0.7), seed.at(1).between(0.4, 0.55)))
                    .as_ivec2(),
        ];
        let drift = seed.at(2).signed();
        for n in 0..4 {
            let step =
                glam::dvec2(drift + if n % 2 == 0 { 0.9 } else { -0.7 }, seed.at(3 + n).between(0.7, 1.6))
                    * self.size
                    / 20.0;
            points.push(points[n as usize] + step.as_ivec2());
        }
        let lip = RIGHT * -self.easel.sun_side();
        let path = super::line::polyline(&points);
        for (n, &at) in path.iter().enumerate() {
            let step = self.grid.get(at).step;
            if self.on(at + DOWN) && self.on(at) {
                self.grid[at].step = if n < 3 { step.max(2) - 1 } else { step.clamp(3, 6) - 2 };
                if n >= 3
                    && self.on(at + lip)
                    && !path.contains(&(at + lip))
                    && (4..7).contains(&self.grid[at + lip].step)
                {
                    self.grid[at + lip].step += 1;
                }
            }
        }
    }

    fn cast_shadow(&mut self) {
        if self.grid.cells.iter().any(|pixel| pixel.shaded) {
            join_lone_pixels(
                &mut self.grid,
                |pixel| pixel.on.then_some(pixel.shaded),
                |pixel, other| pixel.shaded = other.shaded,
            );
            self.grid
                .cells
                .iter_mut()
                .filter(|pixel| pixel.shaded)
                .for_each(|pixel| pixel.step = IN_SHADOW[usize::from(pixel.step)]);
        }
    }

    /// The ground just below is in shadow, and darkest under the flat runs of the outline.
    fn contact(&self) -> Vec<(IVec2, Mark)> {
        let modelled = self.size >= MODELLED;
        if !self.easel.is_grounded(1.0) || !(modelled || self.easel.light.overcast) {
            return Vec::new();
        }
        let bottom = |at: IVec2| self.on(at) && !self.on(at + DOWN);
        let mark = |at: IVec2| {
            if modelled && (bottom(at + LEFT) || bottom(at + RIGHT)) { Mark::Contact } else { Mark::Shadow }
        };
        self.pixels.iter().filter(|&&at| bottom(at)).map(|&at| (at + DOWN, mark(at))).collect()
    }
}
