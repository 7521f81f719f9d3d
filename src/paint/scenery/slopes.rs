//! The form of a ridge: its skyline, and the spurs that run down from it toward the viewer. Each row is a zigzag
//! in plan, with a spur at each point, so every pixel lies on the left or the right flank of one spur.

use crate::grid::round;
use crate::random::{Seed, ease};
use crate::scene::{Relief, Ridge};
use glam::{DVec2, dvec2};
use std::ops::Range;

/// A spur comes this many pixels nearer for each that it falls.
const SPREAD: f64 = 1.25;

/// It starts at a column and a height.
struct Spur {
    top: DVec2,
    /// How near it is there, and how much nearer it comes with each pixel of fall, at first.
    near: f64,
    spread: f64,
    /// Columns to each pixel of fall.
    lean: f64,
    /// The fall over which it sinks back into the slope.
    length: f64,
    /// Which flank of a greater spur it lies on: −1, 1, or 0 for none.
    flank: i8,
    seed: Seed,
}

/// Where a pixel lies on the slopes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slope {
    /// Columns to the right of its spur.
    pub aside: f64,
    pub flank: i8,
    near: f64,
}

pub struct Slopes {
    /// From left to right.
    skyline: Vec<DVec2>,
    spurs: Vec<Spur>,
    /// The fall from one bend of a spur to the next.
    grain: f64,
}

/// Straight lines between random values.
fn zigzag(seed: Seed, x: f64) -> f64 {
    let (from, to) = (seed.at(x.floor() as i64).signed(), seed.at(x.floor() as i64 + 1).signed());
    from + (to - from) * (x - x.floor())
}

/// The ridge's own skyline, or else summits and saddles by turns, over some columns and a little beyond.
fn outline(ridge: &Ridge, columns: &Range<i32>) -> Vec<(DVec2, Seed)> {
    if !ridge.skyline.is_empty() {
        return (0..).zip(&ridge.skyline).map(|(n, &point)| (point, ridge.seed.at(n))).collect();
    }
    let apart = (ridge.height * if ridge.form == Relief::Mountains { 0.75 } else { 3.0 }).max(12.0);
    let point = |n: i32| {
        let (seed, massif) =
            (ridge.seed.at(n), 0.78 + 0.22 * ridge.seed.of("massif").wave(f64::from(n) / 5.0));
        let height = if n & 1 == 0 { seed.between(0.75, 1.0) } else { seed.between(0.35, 0.6) };
        (dvec2(apart * (f64::from(n) + 0.3 * seed.at(0).signed()), ridge.height * massif * height), seed)
    };
    (round(f64::from(columns.start) / apart) - 6..=round(f64::from(columns.end) / apart) + 6)
        .map(point)
        .collect()
}

impl Slopes {
    pub fn new(ridge: &Ridge, columns: &Range<i32>) -> Self {
        let (rugged, grain) = (ridge.form == Relief::Mountains, (ridge.height / 13.0).max(4.0));
        let mut slopes = Self { skyline: Vec::new(), spurs: Vec::new(), grain };
        let outline = outline(ridge, columns);
        for (n, &(from, seed)) in outline.iter().enumerate() {
            let to = outline.get(n + 1).map_or(from, |next| next.0);
            let summit = from.y >= to.y && outline[n.saturating_sub(1)].0.y <= from.y;
            let pieces = round((to.x - from.x) / if rugged { 1.3 * grain } else { 3.0 }).max(1);
            for piece in 0..pieces {
                let (own, inner) = (seed.of("crest").at(piece), f64::from(piece.min(1)));
                let t = (f64::from(piece) + 0.3 * inner * own.at(0).signed()) / f64::from(pieces);
                let mut point = from.lerp(to, t);
                // A mountainside is hollow and stepped, and a hillside is round.
                let shoulder = if piece & 1 == 0 { own.unit() } else { -own.unit() };
                point.y = match rugged {
                    true => {
                        point.y - 0.35 * (to.y - from.y).abs() * t * (1.0 - t)
                            + 0.3 * inner * grain * shoulder
                    }
                    false => from.y + (to.y - from.y) * ease(t).midpoint(t),
                };
                slopes.skyline.push(point);
                let downhill = (from.y - to.y).signum();
                if piece == 0 && summit {
                    slopes.branch(point, 0.0, SPREAD * 1.15, 0.3 * own.at(1).signed(), f64::MAX, 0, own);
                } else if piece > 0 && piece % if rugged { 2 } else { 9 } == 0 {
                    slopes.branch(
                        point,
                        0.0,
                        SPREAD,
                        downhill * own.at(1).between(0.1, 0.7),
                        f64::MAX,
                        0,
                        own,
                    );
                }
            }
        }
        slopes
    }

    /// Adds a spur, and those that fork from it.
    #[expect(clippy::too_many_arguments)]
    fn branch(&mut self, top: DVec2, near: f64, spread: f64, lean: f64, length: f64, flank: i8, seed: Seed) {
        let spur = Spur { top, near, spread, lean, length, flank, seed };
        let forks =
            if length > 3.0 * self.grain { (top.y.min(length) / (1.1 * self.grain)) as i32 } else { 0 };
        for fork in 0..forks {
            let own = seed.of("fork").at(fork);
            let fall = 1.1 * self.grain * (f64::from(fork) + own.between(0.5, 1.3));
            let side: i8 = if (fork + seed.below(2) as i32) & 1 == 0 { -1 } else { 1 };
            let (x, near) = self.place(&spur, fall);
            let lean = f64::from(side) * own.at(0).between(0.6, 1.3);
            let spread = spread - (lean - spur.lean).abs() + own.at(1).between(0.6, 1.1);
            let length = (length / 2.5).min(self.grain * own.at(2).between(2.0, 6.0));
            self.branch(
                dvec2(x, top.y - fall),
                near,
                spread,
                lean,
                length,
                if flank == 0 { side } else { flank },
                own,
            );
        }
        self.spurs.push(spur);
    }

    /// A spur's column after some fall, and how near it is.
    fn place(&self, spur: &Spur, fall: f64) -> (f64, f64) {
        let sway = |seed: Seed| self.grain * zigzag(seed, fall / self.grain) * (fall / self.grain).min(1.0);
        let x = spur.top.x + spur.lean * fall + 0.5 * sway(spur.seed.at(0));
        (x, spur.near + fall * (spur.spread - 0.6 * fall / spur.length) + 0.35 * sway(spur.seed.at(1)))
    }

    /// The skyline's height at a column. Past its ends it runs on level.
    pub fn height(&self, x: f64) -> f64 {
        let next = self.skyline.partition_point(|point| point.x <= x);
        let [from, to] = [next.saturating_sub(1), next.min(self.skyline.len() - 1)].map(|n| self.skyline[n]);
        from.y + (to.y - from.y) * (x - from.x) / (to.x - from.x).max(1e-9)
    }

    /// The slopes along some columns at a height.
    pub fn row(&self, columns: Range<i32>, height: f64) -> Vec<Slope> {
        let mut row = vec![Slope { near: f64::MIN, ..Slope::default() }; columns.len()];
        let offer = |own: &mut Slope, other: Slope, right: f64| {
            let aside = other.aside + right;
            let near = other.near + other.aside.abs() - aside.abs();
            *own = if near > own.near { Slope { aside, near, ..other } } else { *own };
        };
        for spur in
            self.spurs.iter().filter(|spur| (0.0..2.0 * spur.length).contains(&(spur.top.y + 1.0 - height)))
        {
            let (x, near) = self.place(spur, (spur.top.y - height).max(0.0));
            let column = round(x - 0.5).clamp(columns.start, columns.end - 1);
            let crest = Slope { aside: 0.0, flank: spur.flank, near };
            offer(&mut row[(column - columns.start) as usize], crest, f64::from(column) + 0.5 - x);
        }
        for (n, from) in (1..row.len()).map(|n| (n, n - 1)).chain((1..row.len()).rev().map(|n| (n - 1, n))) {
            let other = row[from];
            offer(&mut row[n], other, n as f64 - from as f64);
        }
        row
    }
}
