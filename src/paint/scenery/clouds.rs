//! Clouds: heaps of round puffs on level bases, smaller and flatter toward the horizon, and trailing thin bars.

use crate::grid::{Grid, Rect, centre, round};
use crate::model::Stage;
use crate::palette::{Ink, MaterialId};
use crate::random::Seed;
use glam::{DVec2, DVec3, dvec2};
use std::ops::Range;

/// Each deck of clouds, from the farthest: the height of its bases and the width of a cloud, in heights of the
/// sky, and a cloud's height in widths.
const DECKS: [(f64, f64, f64); 3] = [(0.3, 0.55, 0.13), (0.48, 0.8, 0.2), (0.7, 1.05, 0.22)];

pub struct Clouds<'a> {
    stage: &'a Stage<'a>,
    material: MaterialId,
    /// From the back to the front.
    puffs: Vec<Puff>,
}

struct Puff {
    middle: DVec2,
    axes: DVec2,
    /// The row that its cloud rests on, and that cloud's middle and half its size.
    base: f64,
    heap: (DVec2, DVec2),
}

fn heap(seed: Seed, foot: DVec2, size: DVec2, puffs: &mut Vec<Puff>) {
    let (heap, summit) = ((foot, size * dvec2(0.5, 1.0)), 0.35 * seed.of("summit").signed());
    let profile = |x: f64| {
        let from_summit = (x - summit) / if x < summit { 1.0 + summit } else { 1.0 - summit };
        (1.0 - from_summit.abs()).max(0.0).powf(1.1) * (0.85 + 0.3 * seed.of("profile").wave(3.0 * x))
    };
    let mut add = |middle: DVec2, axes: DVec2, base: f64| puffs.push(Puff { middle, axes, base, heap });
    // Each tier stands lower than the last, and in front of it.
    for (tier, share) in (0..).zip([1.0, 0.62, 0.3]) {
        let (seed, mut x) = (seed.at(tier), -0.92);
        for n in 0.. {
            let top = size.y * share * profile(x);
            let radius = ((0.36 * top + 0.07 * size.y) * seed.at(n).between(0.65, 1.25)).max(2.0);
            let middle = foot + dvec2(x * size.x / 2.0, 0.75 * radius - top - 1.0);
            add(middle, dvec2(1.35 * radius, radius), foot.y);
            x += 2.0 * radius * seed.at(n).at(0).between(1.0, 1.6) / size.x;
            if x > 0.92 {
                break;
            }
        }
    }
    for bar in 0..4 {
        let (seed, down) = (seed.of("bars").at(bar), f64::from(bar) * (size.y / 14.0).max(1.5));
        let length = size.x * seed.at(0).between(0.35, 0.62) / (1.0 + 0.5 * f64::from(bar));
        let middle = foot + dvec2(0.22 * size.x * f64::from(bar).sqrt() * seed.at(1).signed(), down);
        add(
            middle.round(),
            dvec2(length, (size.y / 10.0 / (1.0 + 0.4 * f64::from(bar))).max(1.2)),
            middle.y.round() + 1.0,
        );
    }
}

impl<'a> Clouds<'a> {
    pub fn new(stage: &'a Stage, material: MaterialId, cover: f64, sky: f64, columns: &Range<i32>) -> Self {
        let mut puffs = Vec::new();
        for (deck, (height, width, tallness)) in (0..).zip(DECKS) {
            let (seed, cell) = (stage.scene.seed.of("clouds").at(deck), width * sky);
            let cells = round(f64::from(columns.start) / cell) - 2..round(f64::from(columns.end) / cell) + 2;
            for (n, seed) in cells.map(|n| (n, seed.at(n))).filter(|(_, seed)| seed.unit() < cover) {
                let foot = dvec2(
                    cell * (f64::from(n) + seed.at(0).unit()),
                    -sky * (height + 0.08 * seed.at(1).signed()),
                );
                let width = cell * seed.at(2).between(0.55, 1.25);
                heap(
                    seed,
                    foot.round(),
                    dvec2(width, width * tallness * seed.at(3).between(0.7, 1.3)),
                    &mut puffs,
                );
            }
        }
        Self { stage, material, puffs }
    }

    pub fn paint(&self, inks: &mut Grid<Ink>) {
        let sun = self.stage.light.sun.as_dvec3();
        let sun = DVec3::new(sun.x, -sun.y.max(0.5), 0.35).normalize();
        let mut steps: Grid<Option<u8>> = Grid::new(inks.rect.grow(2));
        for puff in &self.puffs {
            let Puff { middle, axes, base, heap: (foot, size) } = *puff;
            let all = Rect::covering(middle - axes, (middle + axes).with_y(base));
            for at in all.intersect(steps.rect).pixels() {
                // Under its middle a puff goes straight down to the base.
                let own = (centre(at) - middle) / axes;
                if own.with_y(own.y.min(0.0)).length_squared() > 1.0 {
                    continue;
                }
                let whole = (centre(at) - foot) / size;
                let facing = own.extend((1.0 - own.length_squared()).max(0.0).sqrt()).normalize().dot(sun);
                let tone = 0.5 * facing + 0.35 * whole.x * sun.x + 0.75 * (-whole.y).clamp(0.0, 0.8).sqrt();
                steps[at] = Some([0.12, 0.42, 0.7].iter().filter(|&&least| tone > least).count() as u8);
            }
        }
        for at in inks.rect.pixels() {
            let Some(step) = steps[at] else { continue };
            let top = f64::from(self.stage.scene.materials.ramp(self.material).len() - 1);
            inks[at] = self.stage.scene.materials.ink(self.material, round(f64::from(step) * top / 3.0));
        }
    }
}
