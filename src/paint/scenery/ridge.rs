//! Paints a ridge on the horizon: flanks in sun and shadow, snow that runs down the gullies, woods, and mist at
//! its foot.

use super::slopes::{Slope, Slopes};
use crate::grid::{Grid, SIDES, round};
use crate::model::Stage;
use crate::palette::{Ink, Scale};
use crate::scene::{Relief, Ridge};
use glam::{IVec2, ivec2};

/// The share of a ridge's height that lies in mist.
const MIST: f64 = 0.22;

pub struct Range<'a> {
    stage: &'a Stage<'a>,
    ridge: &'a Ridge,
    slopes: Slopes,
    /// The side that the sun is on: −1 or 1.
    sun: f64,
}

impl<'a> Range<'a> {
    pub fn new(stage: &'a Stage, ridge: &'a Ridge, columns: &std::ops::Range<i32>) -> Self {
        Self {
            stage,
            ridge,
            slopes: Slopes::new(ridge, columns),
            sun: if stage.light.sun.x > 1e-4 { 1.0 } else { -1.0 },
        }
    }

    pub fn paint(&self, inks: &mut Grid<Ink>) {
        let (rect, materials) = (inks.rect.grow(8), &self.stage.scene.materials);
        if -f64::from(rect.max.y) > 1.1 * self.ridge.height {
            return;
        }
        let tops: Vec<f64> =
            (rect.min.x..rect.max.x).map(|x| self.slopes.height(f64::from(x) + 0.5)).collect();
        let (ramp, mut bare) = (materials.inks(self.ridge.material, Scale::LEAF), Grid::new(rect));
        for y in rect.min.y..rect.max.y {
            let height = -f64::from(y) - 0.5;
            let row = self.slopes.row(rect.min.x..rect.max.x, height);
            for ((x, slope), _) in (rect.min.x..).zip(row).zip(&tops).filter(|(_, top)| height < **top) {
                bare[ivec2(x, y)] = match self.ridge.form {
                    Relief::Mountains => self.rock(ivec2(x, y), slope, &ramp),
                    _ => {
                        ramp[if slope.aside * self.sun > 0.0 && slope.flank as f64 * self.sun >= 0.0 {
                            3
                        } else {
                            2
                        }]
                    }
                };
            }
        }
        if self.ridge.form != Relief::Mountains {
            self.plant(&mut bare, &ramp);
        }
        for at in inks.rect.pixels().filter(|&at| bare[at].is_some()) {
            // A lone pixel takes the ink beside it.
            let lone = SIDES.iter().all(|&side| bare[at + side] != bare[at]);
            let ink = Some(bare[at - IVec2::X]).filter(|beside| lone && beside.is_some()).unwrap_or(bare[at]);
            let streaks = self.ridge.seed.of("mist").field(f64::from(at.x) / 45.0, f64::from(at.y) / 2.2);
            let misty = -f64::from(at.y) < MIST * self.ridge.height * (1.0 + 0.4 * streaks);
            inks[at] = materials.hazed(ink, self.ridge.haze + u8::from(misty));
        }
    }

    fn rock(&self, at: IVec2, slope: Slope, ramp: &[Ink; 9]) -> Ink {
        let (ridge, place) = (self.ridge, at.as_dvec2());
        let (faces_sun, flank) = (slope.aside * self.sun > 0.0, f64::from(slope.flank) * self.sun);
        let grain = (ridge.height / 13.0).max(4.0);
        // Marks on a flank slant with its fall line.
        let along = place.x - slope.aside.signum() * 0.8 * place.y;
        let grit = ridge.seed.of("grit").field(along / (0.55 * grain), place.y / (1.3 * grain));
        let lit = faces_sun && (flank >= 0.0 || slope.aside.abs() < 0.45 * grain * (1.0 + grit));
        if let Some((snow, share)) = ridge.snow {
            let gully = (slope.aside.abs() / grain).min(2.0);
            let line = ridge.height * (1.0 - share + 0.1 - 0.1 * gully + 0.17 * grit);
            let outcrop = grit > 0.55 + 0.12 * gully;
            if -place.y > line && !outcrop {
                let step = if lit {
                    5
                } else if faces_sun || flank > 0.0 {
                    2
                } else {
                    0
                };
                return self.stage.scene.materials.inks(snow, Scale::LEAF)[step];
            }
        }
        ramp[match (lit, faces_sun) {
            (true, _) if flank < 0.0 => 3,
            (true, _) => {
                if slope.aside.abs() < 0.9 * grain * (1.0 + grit) {
                    5
                } else {
                    4
                }
            }
            (false, true) => 2,
            (false, false) => {
                if flank > 0.0 {
                    2
                } else {
                    1
                }
            }
        }]
    }

    /// Covers the slopes with small spires, each in the light of the ground that it stands on.
    fn plant(&self, inks: &mut Grid<Ink>, ramp: &[Ink; 9]) {
        let (ground, rect) = (inks.clone(), inks.rect);
        let tallest = if self.ridge.form == Relief::Forest { 7.0 } else { 3.4 };
        for foot in rect.grow(-1).pixels().filter(|&at| ground[at].is_some()) {
            let (seed, crest) =
                (self.ridge.seed.of("trees").at(foot.y).at(foot.x), !ground[foot - IVec2::Y].is_some());
            let wooded = self.ridge.seed.of("woods").field(f64::from(foot.x) / 30.0, f64::from(foot.y) / 6.0);
            if seed.unit() > if crest { 0.4 } else { (0.35 + 0.6 * wooded) / tallest } {
                continue;
            }
            let (height, lit) = (round(tallest * seed.at(0).between(0.55, 1.0)), ground[foot] == ramp[3]);
            for up in 0..height {
                let half = (height - up) / 3;
                for aside in -half..=half {
                    let sunward = f64::from(aside) * self.sun >= 0.0 && 2 * up >= height - 2;
                    inks.set(foot + ivec2(aside, -up), ramp[1 + usize::from(lit) + usize::from(sunward)]);
                }
            }
        }
    }
}
