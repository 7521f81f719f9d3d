//! Paints a ridge on the horizon: rock and snow in sun and shadow, or tiers of woods, with mist at the foot.

use super::slopes::{Slope, Slopes};
use crate::grid::{Grid, Rect, SIDES, round};
use crate::model::PreparedScene;
use crate::palette::{Ink, Scale};
use crate::scene::{Relief, Ridge};
use glam::{IVec2, ivec2};

/// The share of a mountain's height that lies in mist.
const MIST: f64 = 0.27;
/// How squarely rock has to face the sun for each step from the second up.
const FACINGS: [f32; 5] = [-1.9, -0.7, 0.1, 0.7, 1.5];
/// The height in pixels of the tallest tree on hills, and in a forest.
const TREES: (f64, f64) = (4.4, 8.4);

pub struct Range<'a> {
    prepared: &'a PreparedScene<'a>,
    ridge: &'a Ridge,
    slopes: Slopes,
    ramp: [Ink; 9],
}

impl<'a> Range<'a> {
    pub fn new(prepared: &'a PreparedScene, ridge: &'a Ridge, columns: &std::ops::Range<i32>) -> Self {
        let ramp = prepared.scene.materials.inks(ridge.material, Scale::LEAF);
        Self { prepared, ridge, slopes: Slopes::new(ridge, columns), ramp }
    }

    pub fn paint(&self, inks: &mut Grid<Ink>) {
        if -f64::from(inks.rect.max.y) > self.ridge.height + self.slopes.grain + TREES.1 {
            return;
        }
        match self.ridge.form {
            Relief::Mountains => self.mountains(inks),
            Relief::Hills => self.woods(inks, TREES.0),
            Relief::Forest => self.woods(inks, TREES.1),
        }
    }

    fn hazed(&self, ink: Ink, mist: u8) -> Ink {
        self.prepared.scene.materials.hazed(ink, self.ridge.haze + mist)
    }

    fn mountains(&self, inks: &mut Grid<Ink>) {
        let (ridge, slopes) = (self.ridge, self.slopes.over(inks.rect.grow(1)));
        let snow =
            ridge.snow.map(|(snow, share)| (self.prepared.scene.materials.inks(snow, Scale::LEAF), share));
        let bare = Grid::from_fn(slopes.rect, |at| {
            let under = -f64::from(at.y) - 0.5 < self.slopes.height(f64::from(at.x) + 0.5);
            if under { self.rock(at, slopes[at], snow.as_ref()) } else { Ink::NONE }
        });
        for at in inks.rect.pixels().filter(|&at| bare[at].is_some()) {
            let lone = SIDES.iter().all(|&side| bare[at + side] != bare[at]);
            let ink = if lone && bare[at + IVec2::Y].is_some() { bare[at + IVec2::Y] } else { bare[at] };
            // Ribs stand out of the mist.
            let streaks = ridge.seed.of("mist").field(f64::from(at.x) / 50.0, f64::from(at.y) / 2.5);
            let depth = MIST * ridge.height * (1.0 + 0.25 * streaks - 0.35 * f64::from(slopes[at].raised));
            inks[at] = self.hazed(ink, (-f64::from(at.y) < depth).into());
        }
    }

    fn rock(&self, at: IVec2, slope: Slope, snow: Option<&([Ink; 9], f64)>) -> Ink {
        let side = self.prepared.light.side() as f32;
        let step = FACINGS.iter().filter(|&&least| side * slope.facing > least).count();
        // A flank in shadow stays one mass: only the crests of its highest ribs reach the sun.
        let step =
            if side * slope.flank < 0.0 && slope.raised < 0.85 { step.clamp(1, 2) } else { step.max(1) };
        let Some((snow, share)) = snow else { return self.ramp[step] };
        // Snow lies lower between the ribs, and slides off the steepest of their sides.
        let down = (f64::from(at.x) - 0.7 * f64::from(slope.flank) * f64::from(at.y)) / self.slopes.grain;
        let fingers =
            self.ridge.seed.of("snow").wave(1.6 * down) + 0.7 * self.ridge.seed.of("drifts").wave(0.4 * down);
        let steep = (slope.facing - slope.flank) * slope.flank < -0.3;
        let line =
            1.0 - share + 0.16 * f64::from(slope.raised) + 0.1 * fingers + if steep { 0.12 } else { -0.06 };
        match -f64::from(at.y) > line * self.ridge.height {
            true => snow[[0, 0, 2, 4, 5, 5][step]],
            false => self.ramp[step],
        }
    }

    /// Tiers of treetops that follow the skyline down. Each fades into mist behind the next.
    fn woods(&self, inks: &mut Grid<Ink>, tallest: f64) {
        let (rect, gap, side) = (inks.rect, 2.3 * tallest, self.prepared.light.side());
        for tier in 0..=(self.ridge.height / gap) as i32 {
            let seed = self.ridge.seed.of("tier").at(tier);
            let crest = |x: i32| {
                let (x, below) = (f64::from(x), f64::from(tier.min(1)));
                let swell = 0.9 * seed.wave(x / (5.0 * gap)) + 0.25 * seed.of("knolls").wave(x / (1.3 * gap));
                -round(
                    self.slopes.height(x)
                        - tallest / 2.0
                        - gap * (f64::from(tier) + (0.15 + 0.7 * below) * swell),
                )
            };
            for x in rect.min.x..rect.max.x {
                let top = crest(x);
                let mist = top + round(gap * 0.5 + 0.5 * tallest * seed.of("mist").wave(f64::from(x) / 1.7));
                for y in top.max(rect.min.y)..rect.max.y {
                    inks[ivec2(x, y)] = if y < mist {
                        self.hazed(self.ramp[1], 0)
                    } else {
                        self.hazed(self.ramp[2], 1 + u8::from(y >= mist + round(0.3 * gap)))
                    };
                }
            }
            for (rank, x) in (0..3).flat_map(|rank| (rect.min.x - 4..rect.max.x + 4).map(move |x| (rank, x)))
            {
                let own = seed.at(rank).at(x);
                if own.unit() > [2.2, 1.1, 0.6][rank as usize] / tallest {
                    continue;
                }
                // Those on a slope that faces the sun catch it.
                let lit = (crest(x + 6 * side) - crest(x - 6 * side)) as f64 + 1.5 * own.at(2).signed() > 1.5;
                let foot =
                    ivec2(x, crest(x) + 1 + round(f64::from(rank) * tallest * own.at(1).between(0.35, 0.6)));
                let height = round(tallest * own.at(0).between(0.55, 1.0));
                for at in Rect::new(ivec2(-3, 0), ivec2(4, height))
                    .pixels()
                    .filter(|at| at.x.abs() <= (at.y + 1) / 3)
                {
                    let step = if lit && rank == 0 && at.x * side >= 0 && at.y + 1 < height { 3 } else { 1 };
                    inks.set(foot + at - IVec2::Y * height, self.hazed(self.ramp[step], 0));
                }
            }
        }
    }
}
