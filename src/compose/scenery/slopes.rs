//! The form of a ridge. A spine runs down from each summit and a gully from each saddle, which parts it into
//! flanks that face left and right. On those lie ribs: wedges that follow the fall line, large ones and small.

use crate::grid::{Grid, Rect, round};
use crate::random::{Seed, ease};
use crate::scene::{Relief, Ridge};
use glam::{DVec2, dvec2, ivec2};
use std::ops::Range;

/// Each size of rib: its spacing in grains, and how much it turns the flank that it lies on.
const RIBS: [(f64, f32); 2] = [(2.9, 1.25), (1.4, 0.6)];

/// A spine or a gully.
struct Crease {
    top: DVec2,
    /// Columns to each pixel of fall.
    lean: f64,
    /// The way that the flank to its right faces: 1 for a spine, −1 for a gully.
    right: f32,
    seed: Seed,
}

/// The lie of the land at a pixel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slope {
    /// The way that its flank faces, −1 for left or 1 for right, and the same with the ribs added.
    pub flank: f32,
    pub facing: f32,
    /// How far ribs raise it, in grains.
    pub raised: f32,
}

pub struct Slopes {
    /// Columns and heights, from left to right.
    skyline: Vec<DVec2>,
    creases: Vec<Crease>,
    /// The size of its details, in pixels.
    pub grain: f64,
    height: f64,
    seed: Seed,
}

/// Straight lines between random values that lie on each side by turns.
fn zigzag(seed: Seed, x: f64) -> f64 {
    let x = x + 0.35 * seed.of("pace").wave(x);
    let corner = |n: i64| seed.at(n).between(-0.2, 1.0) * if n & 1 == 0 { 1.0 } else { -1.0 };
    let (from, to) = (corner(x.floor() as i64), corner(x.floor() as i64 + 1));
    from + (to - from) * (x - x.floor())
}

/// The ridge's own skyline, or else summits and saddles by turns, over some columns and a little beyond.
fn outline(ridge: &Ridge, columns: &Range<i32>) -> Vec<(DVec2, Seed)> {
    if !ridge.skyline.is_empty() {
        return (0..).zip(&ridge.skyline).map(|(n, &point)| (point, ridge.seed.at(n))).collect();
    }
    let apart = (ridge.height * if ridge.form == Relief::Mountains { 0.65 } else { 3.0 }).max(12.0);
    let point = |n: i32| {
        let (seed, massif) = (ridge.seed.at(n), 0.8 + 0.2 * ridge.seed.of("massif").wave(f64::from(n) / 5.0));
        let height = if n & 1 == 0 { seed.between(0.75, 1.0) } else { seed.between(0.4, 0.62) };
        (dvec2(apart * (f64::from(n) + 0.3 * seed.at(0).signed()), ridge.height * massif * height), seed)
    };
    (round(f64::from(columns.start) / apart) - 6..=round(f64::from(columns.end) / apart) + 6)
        .map(point)
        .collect()
}

impl Slopes {
    pub fn new(ridge: &Ridge, columns: &Range<i32>) -> Self {
        let (rugged, grain) = (ridge.form == Relief::Mountains, (ridge.height / 14.0).max(6.0));
        let (outline, mut skyline, mut creases) = (outline(ridge, columns), Vec::new(), Vec::new());
        for (n, &(from, seed)) in outline.iter().enumerate() {
            let (before, to) =
                (outline[n.saturating_sub(1)].0, outline.get(n + 1).map_or(from, |next| next.0));
            if (from.y >= before.y) == (from.y >= to.y) {
                let right = if from.y >= to.y { 1.0 } else { -1.0 };
                // It leans away from the higher land beside it.
                let lean =
                    ((before.y - to.y) / ridge.height).clamp(-0.35, 0.35) + 0.3 * seed.of("lean").signed();
                creases.push(Crease { top: from, lean, right, seed });
            }
            let pieces = round((to.x - from.x) / if rugged { 0.8 * grain } else { 3.0 }).max(1);
            for piece in 0..pieces {
                let (own, inner) = (seed.of("crest").at(piece), f64::from(piece.min(1)));
                let t = (f64::from(piece) + 0.3 * inner * own.at(0).signed()) / f64::from(pieces);
                let mut point = from.lerp(to, t);
                // A mountainside is hollow and stepped, and a hillside is round.
                let shoulder = if piece & 1 == 0 { own.unit() } else { -own.unit() };
                point.y = match rugged {
                    true => {
                        point.y - 0.3 * (to.y - from.y).abs() * t * (1.0 - t) + 0.3 * inner * grain * shoulder
                    }
                    false => from.y + (to.y - from.y) * ease(t).midpoint(t),
                };
                skyline.push(point);
            }
        }
        Self { skyline, creases, grain, height: ridge.height, seed: ridge.seed }
    }

    /// The skyline's height at a column. Past its ends it runs on level.
    pub fn height(&self, x: f64) -> f64 {
        let next = self.skyline.partition_point(|point| point.x <= x);
        let [from, to] = [next.saturating_sub(1), next.min(self.skyline.len() - 1)].map(|n| self.skyline[n]);
        from.y + (to.y - from.y) * (x - from.x) / (to.x - from.x).max(1e-9)
    }

    /// The flank at a column and a height.
    fn flank(&self, at: DVec2) -> f32 {
        let column = |crease: &Crease| {
            let fall = (crease.top.y - at.y).max(0.0);
            let straight = crease.top.x + crease.lean * fall;
            // From this far, no sway can change which side a pixel is on.
            if (straight - at.x).abs() > 1.3 * self.grain {
                return straight;
            }
            let sway = |seed: Seed, size: f64| size.min(fall) * zigzag(seed, fall / size);
            let sway = 0.4 * sway(crease.seed.at(0), 2.6 * self.grain)
                + 0.35 * sway(crease.seed.at(1), 0.7 * self.grain);
            straight + sway
        };
        let next = self.creases.partition_point(|crease| crease.top.x <= at.x);
        let near = &self.creases[next.saturating_sub(2)..(next + 2).min(self.creases.len())];
        near.iter()
            .rfind(|crease| column(crease) <= at.x)
            .or(near.first())
            .map_or(1.0, |crease| if column(crease) <= at.x { crease.right } else { -crease.right })
    }

    /// The slopes at some pixels, whose rows count down from the horizon.
    pub fn over(&self, rect: Rect) -> Grid<Slope> {
        let mut slopes = Grid::from_fn(rect, |at| {
            let flank = self.flank((at.as_dvec2() + 0.5) * dvec2(1.0, -1.0));
            Slope { flank, facing: flank, raised: 0.0 }
        });
        for (size, (spacing, turn)) in (0..).zip(RIBS) {
            let (cell, mut layer) = (spacing * self.grain, Grid::new(rect));
            let tops = Rect::covering(
                rect.min.as_dvec2() / cell - 4.0,
                rect.max.as_dvec2() / cell + dvec2(4.0, 0.0),
            );
            for place in tops.pixels() {
                let seed = self.seed.of("ribs").at(size).at(place.y).at(place.x);
                let top = (place.as_dvec2() + dvec2(seed.at(0).unit(), seed.at(1).unit())) * cell;
                // Fine ribs are fewer on the lower slopes, where scree has buried them.
                if size == 0 || seed.unit() < -0.1 - 1.1 * top.y / self.height {
                    self.rib(top, cell, seed, &mut layer);
                }
            }
            for (slope, (raised, side)) in slopes.cells.iter_mut().zip(layer.cells) {
                (slope.facing, slope.raised) = (slope.facing + turn * side, slope.raised + raised);
            }
        }
        slopes
    }

    /// Gives the pixels of a rib its height there, and the side of it that they are on.
    fn rib(&self, top: DVec2, size: f64, seed: Seed, layer: &mut Grid<(f32, f32)>) {
        let (length, width) = (size * seed.at(2).between(1.3, 2.8), size * seed.at(3).between(0.3, 0.6));
        let lean = f64::from(self.flank(top * dvec2(1.0, -1.0))) * seed.at(4).between(0.3, 0.95);
        for y in round(top.y).max(layer.rect.min.y)..round(top.y + length).min(layer.rect.max.y) {
            let t = (f64::from(y) - top.y) / length;
            let jag = |n: i32| 0.2 * self.grain * zigzag(seed.at(n), f64::from(y) / (0.9 * self.grain));
            let (crest, half) = (top.x + lean * t * length + jag(5), width * (t / 0.6).min((1.0 - t) / 0.4));
            if half < 1.0 {
                continue;
            }
            for x in round(crest - half + 0.6 * jag(6))..round(crest + half + 0.6 * jag(7)) {
                let aside = f64::from(x) + 0.5 - crest;
                let raised = ((half - aside.abs()).max(0.1) / self.grain) as f32;
                if raised > layer.get(ivec2(x, y)).0 {
                    layer.set(ivec2(x, y), (raised, aside.signum() as f32));
                }
            }
        }
    }
}
