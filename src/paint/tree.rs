//! Trees, by placing pixels: a spire as tiers of drooping boughs, and a round crown or a bush as clumps of leaves.

use super::glyph::stamp::nearer_by_row;
use super::sprite::{Dot, Easel, Mark, Sprite};
use super::tidy::join_lone_pixels;
use crate::grid::{Grid, Rect, centre, round};
use crate::model::Tree;
use crate::palette::Scale;
use crate::random::Seed;
use crate::scene::{self, Crown};
use glam::{DVec2, DVec3, IVec2, dvec2, ivec2};
use std::f64::consts::{PI, TAU};

/// Under this height a spire is a stack of rows, with no boughs.
const BOUGHS_FROM: f64 = 22.0;
/// Each step in another object's shadow.
const SHADED: [u8; 6] = [0, 1, 1, 2, 2, 3];

/// A crown while it is drawn: each pixel's step, and how far it stands in front of the trunk.
struct Foliage<'a> {
    tree: &'a Tree,
    seed: Seed,
    /// Toward the sun, with y down.
    sun: DVec3,
    leaves: Grid<Option<(u8, f32)>>,
}

pub fn paint(easel: &Easel, tree: &Tree, spec: &scene::Tree) -> Sprite {
    let reach = dvec2(0.6 * tree.width + 2.0, tree.height + 2.0);
    let rect = Rect::covering(-reach, reach.with_y(2.0));
    let sun = easel.light.sun.as_dvec3() * DVec3::new(1.0, -1.0, 1.0);
    let mut foliage = Foliage { tree, seed: easel.object.seed.of("leaves"), sun, leaves: Grid::new(rect) };
    match spec.crown {
        Crown::Spire if tree.height < BOUGHS_FROM => foliage.rows(),
        Crown::Spire => foliage.tiers(),
        Crown::Round | Crown::Bush => foliage.clumps(spec.crown == Crown::Bush),
    }
    if tree.height >= BOUGHS_FROM || spec.crown != Crown::Spire {
        let step = |leaf: Option<(u8, f32)>| leaf.map(|leaf| leaf.0);
        join_lone_pixels(&mut foliage.leaves, step, |own, other| *own = other);
    }

    let (mut sprite, nearer) = (Sprite::new(rect), nearer_by_row(easel));
    let (leaf, bark) =
        (easel.materials.inks(spec.material, Scale::LEAF), easel.materials.inks(spec.bark, Scale::WOOD));
    let z = |at: IVec2| (-f64::from(at.y) * nearer) as f32;
    // A shadow's edge on the crown is as ragged as the leaves.
    let shaded = |at: IVec2| {
        let ragged = 0.08 * tree.height * foliage.seed.of("shade").wave(f64::from(at.x) / 3.0);
        easel.shaded(tree.probe(ragged - f64::from(at.y)))
    };
    if tree.bole >= 1.5 {
        let girth = round(tree.height / 32.0).max(1);
        let trunk = Rect::new(ivec2(-girth / 2, -round(0.6 * tree.height)), ivec2(girth - girth / 2, 0));
        for at in trunk.pixels() {
            let from_sun = if easel.sun_side() < 0 { at.x - trunk.min.x } else { trunk.max.x - 1 - at.x };
            let lit = 2 * from_sun < girth && -f64::from(at.y) < 0.8 * tree.bole && !shaded(at);
            let step = if lit { 5 } else { 3 - usize::from(from_sun > 0) };
            sprite.dots.set(at, Dot { ink: bark[step], z: z(at) });
        }
        sprite.marks.extend((trunk.min.x - 1..=trunk.max.x).map(|x| (ivec2(x, 0), Mark::Shadow)));
    }
    for at in rect.pixels() {
        let Some((step, front)) = foliage.leaves[at].filter(|_| at.y < 0) else { continue };
        let step = if shaded(at) { SHADED[usize::from(step)] } else { step };
        sprite.dots[at] = Dot { ink: leaf[usize::from(step)], z: z(at) + front };
        sprite.marks.extend((at.y == -1).then_some((at.with_y(0), Mark::Shadow)));
    }
    if easel.is_grounded(1.0) { sprite } else { Sprite { marks: Vec::new(), ..sprite } }
}

impl Foliage<'_> {
    fn sun_side(&self) -> f64 {
        if self.sun.x > 1e-4 { 1.0 } else { -1.0 }
    }

    /// A small spire: rows that widen and draw in by turns, lit along the sun's side.
    fn rows(&mut self) {
        let (height, side) = (round(self.tree.height).max(1), self.sun_side() as i32);
        let (rows, tier) = (height - i32::from(self.tree.bole >= 1.5), if height < 12 { 2 } else { 3 });
        let first = self.seed.below(3) as i32;
        for row in 0..rows {
            let in_tier = (row + first) % tier;
            let notch = if height < 6 { 1.0 } else { 0.62 + 0.5 * f64::from(in_tier) / f64::from(tier - 1) };
            let half = self.tree.width / 2.0 * f64::from(row) / f64::from(rows) * notch;
            let [left, right] = [0, 1].map(|end| round(half * self.seed.at(row).at(end).between(0.85, 1.15)));
            for x in -left..=right {
                let sunward = f64::from(x * side) / half.max(1.0);
                let step = match sunward {
                    0.55.. if in_tier > 0 => 4,
                    0.1.. if in_tier > 0 || height < 6 => 3,
                    -0.1.. => 2,
                    _ => 1,
                };
                self.leaves.set(ivec2(x, row - height), Some((step, 0.0)));
            }
        }
    }

    /// A large spire, from the lowest tier up, so that each hangs over the one below.
    fn tiers(&mut self) {
        let Tree { height, width, bole } = *self.tree;
        let (crown, gap) = (height - bole, (0.62 * height.sqrt()).max(3.0));
        let half_at = |down: f64| width / 2.0 * (down / crown).powf(0.9);
        for row in 0..round(crown - gap / 2.0) {
            let half = round(0.42 * half_at(row.into()));
            (-half..=half).for_each(|x| {
                self.leaves.set(ivec2(x, row - round(height)), Some((u8::from(half < 2), 0.0)))
            });
        }
        let count = round(crown / gap + 1.0);
        for tier in (0..count).rev() {
            // Tiers draw closer toward the top.
            let down = crown * ((f64::from(tier) + 0.7) / f64::from(count)).powf(1.25);
            let (seed, half) = (self.seed.at(tier), half_at(down) + 0.8);
            let thick = (0.28 * half + 0.6).min(0.5 * gap);
            let boughs = 2 + round(1.1 * half / thick).min(7);
            // Those at the sides go first, and the one that points at the viewer last.
            let mut turns: Vec<f64> = (0..boughs)
                .map(|n| PI * (f64::from(n) + 0.3 * seed.at(n).signed()) / f64::from(boughs - 1))
                .collect();
            turns.sort_by(|a, b| a.sin().total_cmp(&b.sin()));
            for (n, turn) in (0..).zip(turns) {
                let (own, (toward, aside)) = (seed.of("bough").at(n), turn.sin_cos());
                let length = half * own.at(0).between(0.72, 1.1);
                let tip = dvec2(
                    aside * length,
                    down - height + 0.35 * gap * own.at(1).signed() + 0.12 * length * toward,
                );
                let root = dvec2(0.0, tip.y - 0.5 * length - 0.4 * thick);
                self.bough(root, tip, thick, DVec3::new(aside, -0.55, toward).normalize(), own);
            }
        }
    }

    /// A bough sweeps down from the trunk and levels out. The sun lies on its back, and its needles hang in shadow.
    fn bough(&mut self, root: DVec2, tip: DVec2, thick: f64, normal: DVec3, seed: Seed) {
        let light = normal.dot(self.sun.with_z(self.sun.z.max(0.0)).normalize_or(DVec3::NEG_Y));
        let steps = round(2.0 * root.distance(tip)).max(2);
        for t in (0..=steps).map(|n| f64::from(n) / f64::from(steps)) {
            let at = dvec2(root.x + (tip.x - root.x) * t, root.y + (tip.y - root.y) * t * (1.7 - 0.7 * t));
            let swell = thick * (PI * (0.12 + 0.88 * t).powf(1.3)).sin().max(0.0);
            let half = round(1.3 * swell * normal.z.abs());
            for x in -half..=half {
                let column = round(at.x) + x;
                let top = round(at.y - 0.45 * f64::from(x.abs()));
                let ragged = seed.at(column).unit();
                let hang = round(swell * (0.7 + 0.7 * ragged) + f64::from(column & 1));
                let glow = light + 0.55 * (t - 0.62) + 0.22 * f64::from(x.signum()) * self.sun_side();
                for below in 0..=hang {
                    let tone = glow - 0.75 * f64::from(below) / (thick + 1.0) + 0.14 * (ragged - 0.5);
                    let step = [-0.62, -0.12, 0.26, 0.58, 0.9].iter().filter(|&&least| tone > least).count();
                    self.leaves.set(
                        ivec2(column, top + below),
                        Some((step as u8, (normal.z * t * tip.x.abs()) as f32)),
                    );
                }
            }
        }
    }

    /// Balls of leaves over an oval, each lit both as itself and as part of the whole.
    fn clumps(&mut self, bush: bool) {
        let Tree { height, width, bole } = *self.tree;
        let axes = if bush { dvec2(width / 2.0, height) } else { dvec2(width, height - bole) / 2.0 };
        let middle = dvec2(0.0, axes.y - height);
        let size = (0.75 * axes.min_element().powf(0.72)).max(1.0);
        let count = round(2.6 * axes.element_product() / (size * size)).clamp(2, 4000);
        let sun = self.sun.with_z(self.sun.z.max(0.1)).with_y(self.sun.y.min(-0.45)).normalize();
        // They wind in from the rim, so the nearest come last.
        for n in 0..count {
            let seed = self.seed.at(n);
            let out = (1.0 - (f64::from(n) + 0.5) / f64::from(count)).sqrt() * seed.at(0).between(0.85, 1.1);
            let mut way = DVec2::from_angle(TAU * (0.382 * f64::from(n) + self.seed.unit())) * out;
            way.y = if bush { -way.y.abs() } else { way.y };
            let taper = if bush { 1.0 } else { 1.0 + 0.3 * way.y };
            let radius = size * seed.at(1).between(0.75, 1.25);
            let at = middle + way * dvec2(taper, 1.0) * (axes - 0.8 * size).max(DVec2::ZERO);
            for pixel in Rect::covering(at - 1.4 * radius, at + 1.4 * radius).pixels() {
                let leafy = self.seed.of("leafy").field(f64::from(pixel.x) / 2.0, f64::from(pixel.y) / 1.5);
                let own = (centre(pixel) - at) / (radius * dvec2(1.15, 0.9));
                if own.length() > 1.0 + (0.9 / radius).min(0.25) * leafy {
                    continue;
                }
                let whole = (centre(pixel) - middle) / axes;
                let dome = |at: DVec2| at.extend((1.0 - at.length_squared()).max(0.0).sqrt());
                let share = (size / 6.0).min(0.55);
                let tone = dome(whole).dot(sun) * (1.1 - share) + share * (dome(own).dot(sun) + 0.2 * leafy);
                let step = [-0.3, 0.02, 0.28, 0.55, 0.84].iter().filter(|&&least| tone > least).count();
                self.leaves.set(pixel, Some((step as u8, (0.5 * dome(whole).z * axes.x) as f32)));
            }
        }
    }
}
