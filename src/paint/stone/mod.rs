//! Paints a traced stone. Steps: 0 contact, 1 to 3 shadow, 4 edge of the light, 5 turning, 6 and 7 the lit
//! face, 8 top light.

mod marks;

use super::bitmap::Bitmap;
use super::hull::Hull;
use super::sprite::{Dot, Mark, PaintContext, Sprite};
use super::tidy::join_lone_pixels;
use crate::grid::{DOWN, Grid, LEFT, RIGHT, Rect, UP};
use crate::model::Stone;
use crate::palette::{MaterialId, Scale};
use crate::raster::Hit;
use glam::{IVec2, Vec2, Vec3};

/// Under this size a light cap over a dark row over a contact row would be a hat, so there is none of them.
const MODELLED: f64 = 14.0;
/// From this size seams are dithered and faces pitted, and the contact is at its darkest.
const TEXTURED: f64 = 24.0;
/// From this size a face is broad enough for a crack.
const CRACKED: f64 = 56.0;
/// On a stone that is not modelled, the shadow side starts between these values of N·L, so as to cover this
/// percentage of it.
const TERMINATOR: [f32; 2] = [0.1, 0.36];
const MIN_DARK: usize = 22;
/// How much facing upward counts beside facing the sun, so that the top plane is the lightest.
const SKY_WEIGHT: f32 = 1.3;
/// A plane often holds a percentile itself, and must not lie on the very edge between two steps.
const OFF_PLANE: f32 = 0.03;
/// On a curved face the tone strays by up to this much, so that its bands do not look turned on a lathe.
const MOTTLE: f32 = 0.2;
/// The crescent is this share of the stone's smaller side.
const CRESCENT: f32 = 0.2;
/// Shadow along the top edge that is no deeper than this many rows would read as an outline.
const SLIVER: i32 = 2;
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
    context: &'a PaintContext<'a>,
    size: f64,
    /// The N·L at which the shadow side starts.
    terminator: f32,
    grid: Grid<Pixel>,
    /// The pixels that are on, in row order.
    pixels: Vec<IVec2>,
    /// Those with none above them, and with none below.
    tops: Vec<IVec2>,
    bottoms: Vec<IVec2>,
}

pub fn paint(context: &PaintContext, stone: &Stone, material: MaterialId) -> Sprite {
    let mut canvas = Canvas::new(context, stone.size);
    if stone.size < MODELLED {
        canvas.widen_shadow_side();
    }
    canvas.lit_face();
    if stone.size >= MODELLED {
        canvas.crescent();
    }
    canvas.shadow_side();
    canvas.flatten();
    canvas.top_edge();
    canvas.foot();
    canvas.tidy();
    if stone.size >= MODELLED {
        canvas.creases();
    }
    if stone.size >= TEXTURED {
        canvas.seams();
        canvas.pits();
    }
    if stone.size >= CRACKED && context.piece.whole {
        canvas.crack();
    }
    canvas.cast_shadow();
    let inks = context.materials.inks(material, Scale::ROCK);
    let dots = canvas.grid.map(|pixel| {
        if pixel.on { Dot { ink: inks[usize::from(pixel.step)], z: pixel.z } } else { Dot::default() }
    });
    Sprite { dots, marks: canvas.contact() }
}

/// The traced pixel at a place, or else one of the nearest.
fn nearest(traced: &Grid<Option<Hit>>, at: IVec2) -> Option<Hit> {
    traced[at].or_else(|| {
        (1..=traced.rect.size().max_element()).find_map(|reach| {
            let near = Rect::of_pixel(at).grow(reach).pixels().filter(|&other| traced.get(other).is_some());
            traced[near.min_by_key(|&other| at.distance_squared(other))?]
        })
    })
}

impl<'a> Canvas<'a> {
    fn new(context: &'a PaintContext, size: f64) -> Self {
        let (light, traced) = (context.light, context.layer(Some));
        let solid = if context.piece.whole {
            let hull = Hull::worn(&traced, Option::is_some);
            Bitmap::of_runs(hull.runs(), hull.bounds())
        } else {
            Bitmap::from_fn(traced.rect, |at| traced[at].is_some())
        };
        let (rect, mut pixels) = (solid.rect(), Vec::with_capacity(solid.rect().area()));
        solid.runs().into_iter().for_each(|run| pixels.extend(run.pixels()));
        let (tops, bottoms) =
            (solid.find(|own, [above, ..]| own & !above), solid.find(|own, [.., below]| own & !below));
        let mut grid = Grid::new(rect);
        for &at in &pixels {
            let Hit { z, normal, shaded, .. } = nearest(&traced, at).unwrap_or_default();
            let sun = normal.dot(light.sun);
            let rank = sun + SKY_WEIGHT * normal.dot(light.up);
            grid[at] = Pixel { on: true, shaded, z, normal, sun, rank, ..Pixel::default() };
        }
        Self { context, size, terminator: 0.0, grid, pixels, tops, bottoms }
    }

    #[inline]
    fn on(&self, at: IVec2) -> bool {
        self.grid.rect.contains(at) && self.grid[at].on
    }

    /// Whether a pixel lies on one of the stone's planes, which are painted flat.
    fn is_planar(&self, at: IVec2) -> bool {
        let level = |side: IVec2| self.grid.get(at + side).normal.abs_diff_eq(self.grid[at].normal, 0.003);
        (level(LEFT) || level(RIGHT)) && (level(UP) || level(DOWN))
    }

    /// A small stone is flat, and is solid only if enough of it is dark, beside the light and not under it.
    fn widen_shadow_side(&mut self) {
        let mut suns: Vec<f32> = self.pixels.iter().map(|&at| self.grid[at].sun).collect();
        let darkest = suns.len() * MIN_DARK / 100;
        self.terminator = match darkest > 0 && !self.context.light.overcast {
            true => (*suns.select_nth_unstable_by(darkest, f32::total_cmp).1 + OFF_PLANE)
                .clamp(TERMINATOR[0], TERMINATOR[1]),
            false => TERMINATOR[0],
        };
    }

    /// Stretches the ranks of the lit pixels over steps 5 to 7, so that every stone has all three.
    fn lit_face(&mut self) {
        let mut ranks = Vec::with_capacity(self.pixels.len());
        let pixels = self.pixels.iter().map(|&at| &self.grid[at]);
        ranks.extend(pixels.filter(|pixel| pixel.sun > self.terminator).map(|pixel| pixel.rank));
        let count = ranks.len();
        let (low, high) = if self.context.piece.whole && count > 0 {
            let (_, &mut high, _) = ranks.select_nth_unstable_by(count * 3 / 5, f32::total_cmp);
            (*ranks[..=count * 3 / 5].select_nth_unstable_by(count / 4, f32::total_cmp).1, high)
        } else {
            (1.2, 1.6)
        };
        let (grain, stretch) = (self.context.object.seed.of("grain"), (high - low).max(0.2).recip());
        for &at in &self.pixels {
            let Pixel { sun, rank, .. } = self.grid[at];
            let mut tone =
                if sun < 0.22 { 5.0 } else { (6.5 + OFF_PLANE + (rank - high) * stretch).clamp(5.0, 7.0) };
            if self.size >= TEXTURED
                && (tone - f32::from(tone as u8) - 0.5).abs() < MOTTLE
                && !self.is_planar(at)
            {
                let (x, y) = (f64::from(at.x) / (0.2 * self.size), f64::from(at.y) / (0.13 * self.size));
                tone += MOTTLE * grain.field(x, y) as f32;
            }
            self.grid[at].tone = tone;
        }
    }

    /// Turns the stone away at its lower edge. It is in lit steps: in shadow steps it would be an outline.
    fn crescent(&mut self) {
        let sun = self.context.light.sun;
        let toward = Vec2::new(sun.x, -sun.y - 0.8).normalize_or(Vec2::NEG_Y);
        let reach = if self.context.piece.whole {
            CRESCENT * self.grid.rect.size().min_element() as f32
        } else {
            8.0
        };
        let [slide, half] = [reach, reach / 2.0].map(|reach| (toward * reach).round().as_ivec2());
        for &at in &self.pixels {
            let Pixel { sun, tone, .. } = self.grid[at];
            let tone = if sun < 0.1 { 4.0 } else { tone };
            let tone = if self.on(at + 2 * UP) || sun < 0.22 { tone } else { tone.max(6.0) };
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
        let terminator = self.terminator;
        let is_dark = |pixel: &Pixel| pixel.on && pixel.sun <= terminator;
        let mostly = 3 * self.grid.cells.iter().filter(|pixel| is_dark(pixel)).count() > self.pixels.len();
        for pixel in self.grid.cells.iter_mut().filter(|pixel| is_dark(pixel)) {
            let modelled = 1.5 - 2.5 * pixel.sun + pixel.normal.dot(self.context.light.up);
            pixel.tone =
                if self.size >= MODELLED { modelled.clamp(2.0, 3.0) } else { 2.0 + f32::from(mostly) };
        }
    }

    fn flatten(&mut self) {
        self.grid.cells.iter_mut().for_each(|pixel| pixel.step = (pixel.tone + 0.5) as u8);
    }

    /// Creases are deliberate, and exempt.
    fn tidy(&mut self) {
        join_lone_pixels(
            &mut self.grid,
            |pixel| (pixel.on && pixel.step != 8).then_some(pixel.step),
            |pixel, other| pixel.step = other.step,
        );
    }

    /// Takes any sliver of shadow off the top of each column.
    fn top_edge(&mut self) {
        let sliver = if self.size >= MODELLED { SLIVER } else { 1 };
        for &at in &self.tops {
            if self.grid[at].step < 4 {
                let lit = (1..=sliver).find(|&rows| self.grid.get(at + rows * DOWN).step >= 4);
                (0..lit.unwrap_or(0)).for_each(|row| self.grid[at + row * DOWN].step = 5);
            }
        }
    }

    /// Darkens the bottom of each column. A level run takes one step, or the clean-up would let light drip
    /// through it.
    fn foot(&mut self) {
        let feet: Vec<IVec2> = self.bottoms.iter().copied().filter(|&at| self.on(at + UP)).collect();
        let darkest = if self.size >= MODELLED { 1 } else { 2 };
        for run in feet.chunk_by(|&a, &b| a + RIGHT == b) {
            let step = match self.grid[run[run.len() / 2]].sun {
                0.65.. => 4,
                sun if sun <= self.terminator => darkest,
                _ => 3,
            };
            run.iter().for_each(|&at| self.grid[at].step = step);
        }
    }

    fn cast_shadow(&mut self) {
        if self.grid.cells.iter().any(|pixel| pixel.shaded) {
            join_lone_pixels(
                &mut self.grid,
                |pixel| pixel.on.then_some(pixel.shaded.into()),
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
        if !self.context.is_grounded(1.0) || !(self.size >= MODELLED || self.context.light.overcast) {
            return Vec::new();
        }
        let bottom = |at: IVec2| !self.on(at + DOWN) && self.on(at);
        let mark = |at: IVec2| match (self.size, bottom(at + LEFT) || bottom(at + RIGHT)) {
            (TEXTURED.., true) => Mark::Contact,
            (MODELLED.., true) => Mark::SoftContact,
            _ => Mark::Shadow,
        };
        self.bottoms.iter().map(|&at| (at + DOWN, mark(at))).collect()
    }
}
