//! Paints a traced log. Wood has eight steps, and the light begins at step 4.

mod bark;
pub mod classes;
mod form;
pub mod runs;
mod splinters;

use super::sprite::{Dot, Mark, PaintContext, Sprite};
use super::tidy::{join_lone_pixels, replace_lone_pixels};
use crate::grid::{DOWN, Grid, LEFT, RIGHT, Rect, SIDES, UP};
use crate::model::Log;
use crate::palette::Scale;
use crate::scene::{self, End};
use bark::{Bark, KNOT};
use form::{EndView, Form, Part, Pixel};
use glam::{IVec2, Vec3, ivec2};
use runs::Runs;
use splinters::Tear;

/// From this size the boundaries between classes wander along the log, by this many pixels.
const WANDER_FROM: f64 = 12.0;
const WANDER: f64 = 0.45;
/// A sawn end has a ring from this radius, at this share of it, and a second ring from the next radius.
const RING_FROM: f64 = 3.0;
const RING: f32 = 0.6;
const SECOND_RING_FROM: f64 = 9.0;
/// A face narrower than this on screen has a pith pixel in place of its ring.
const RING_ROOM: f64 = 5.0;

struct Painter<'a> {
    form: Form<'a>,
    grid: Grid<Pixel>,
    /// Those that are not empty.
    pixels: Vec<IVec2>,
    bark: Bark,
    boundaries: [f64; 4],
}

pub fn paint(context: &PaintContext, log: &Log, spec: &scene::Log) -> Sprite {
    let runs = Runs::new(context, log, 0.75 * log.size + 2.0);
    let form = Form {
        context,
        log,
        runs: &runs,
        kinds: spec.ends,
        ends: [0, 1].map(|end| EndView::new(context, log, &runs, end)),
    };
    let (mut grid, pixels) = form.pixels();
    if pixels.iter().any(|&at| grid[at].shaded) {
        join_lone_pixels(
            &mut grid,
            |pixel| (pixel.part != Part::Empty).then_some(pixel.shaded.into()),
            |pixel, other| pixel.shaded = other.shaded,
        );
    }

    let near = &form.ends[usize::from(form.ends[1].normal.z > 0.0)];
    let axis = near.normal;
    let across = Vec3::new(-axis.y, axis.x, 0.0).normalize_or(Vec3::X);
    let lit_side = across * if runs.steep { across.x * context.sun_side() as f32 } else { across.y }.signum();
    let front = Vec3::Z.reject_from_normalized(axis).normalize_or(Vec3::Y);
    let sun_angle = context.light.sun.dot(lit_side).atan2(context.light.sun.dot(front)).to_degrees();
    // Lit from one side, a log up the screen is a post. Lying down, it has the light along its back.
    let fullest = classes::fullest_light(if runs.is_upright() { 0.0 } else { sun_angle.into() });
    let bark =
        Bark::new(context.object.seed.of("bark"), log.size, &runs, near.bulge * near.outward.y.signum());
    let painter = Painter { form, grid, pixels, bark, boundaries: classes::boundaries(fullest) };

    let inks = context.materials.inks(spec.material, Scale::WOOD);
    let (rect, pixels) = (Rect::holding(painter.pixels.iter().copied()), painter.pixels.iter().copied());
    let (mut steps, mut dots) = (Grid::new(rect), Grid::new(rect));
    pixels.clone().for_each(|at| steps[at] = painter.step(at));
    painter.knots(&mut steps);
    painter.tidy_limbs(&mut steps);
    let dot = |at: IVec2| {
        let dot =
            |step: u8| Dot { ink: inks[usize::from(painter.in_light(at, step))], z: painter.grid[at].z };
        steps[at].map_or_else(Dot::default, dot)
    };
    pixels.for_each(|at| dots[at] = dot(at));
    Sprite { dots, marks: painter.contact() }
}

/// Whether the log is on the ground a share of the way along it, near enough to be drawn touching it.
pub fn touches_ground(context: &PaintContext, log: &Log, along: f64) -> bool {
    let ball = log.at(along);
    context.clearance(ball.centre).is_some_and(|height| height - ball.radius < (0.4 * log.size).max(1.0))
}

impl Painter<'_> {
    fn part(&self, at: IVec2) -> Part {
        self.grid.get(at).part
    }

    /// The step in full sun.
    fn step(&self, at: IVec2) -> Option<u8> {
        Some(match self.grid[at].part {
            Part::Empty => return None,
            Part::Hollow => 1,
            Part::Trunk { inset, length, .. } if classes::is_thin(length) => {
                classes::thin_step(length, inset, false)
            }
            Part::Trunk { inset, length, place } => self.trunk(inset, length, place),
            Part::Face { end, radius } => self.face(at, end, radius),
            // The lower third of a break is turned from the light.
            Part::Torn { inset, length, tear } => match (tear, 3 * inset < 2 * length) {
                (Tear::Pale, true) => 7,
                (Tear::Dull, true) => 5,
                (Tear::Pale, false) => 4,
                (Tear::Crack, false) => 1,
                _ => 2,
            },
            Part::Limb { normal, cut: true, .. } if normal.dot(self.form.context.light.sun) > 0.1 => 7,
            Part::Limb { cut: true, .. } => 4,
            Part::Limb { normal, branch, .. } => self.limb(at, normal, branch),
        })
    }

    /// What a step becomes in another object's shadow, or under cloud.
    fn in_light(&self, at: IVec2, step: u8) -> u8 {
        let (Pixel { part, shaded, .. }, overcast) = (self.grid[at], self.form.context.light.overcast);
        match (part, step) {
            (Part::Trunk { inset, length, .. }, _) if classes::is_thin(length) => {
                classes::thin_step(length, inset, shaded || overcast)
            }
            // The halftone and all below it face too far from the sun to keep any light.
            _ if shaded => 1 + u8::from(step > 4),
            (_, 6..) if overcast => step - 1,
            _ => step,
        }
    }

    fn knots(&self, steps: &mut Grid<Option<u8>>) {
        let runs = self.form.runs;
        let is_inside = |at: IVec2| matches!(self.part(at), Part::Trunk { inset, length, .. } if (1..length - 1).contains(&inset));
        for heart in runs.runs.iter().filter_map(|run| Some(runs.pixel(run, self.bark.knot(run)?))) {
            let digits = Rect::new(heart - 1, heart + ivec2(3, 2)).pixels().zip(KNOT.into_iter().flatten());
            let pixels = digits.filter(|(_, digit)| **digit != b'.');
            if pixels.clone().all(|(at, _)| is_inside(at)) {
                pixels.for_each(|(at, digit)| steps[at] = Some(digit - b'0'));
            }
        }
    }

    /// On a slant the trunk's classes and marks touch only at corners, so they are left alone. A limb's pixel
    /// with none of its step round it is a speck.
    fn tidy_limbs(&self, steps: &mut Grid<Option<u8>>) {
        // All are judged as they were before any changed.
        let (mut changes, rect) = (Vec::new(), steps.rect);
        let on_limb =
            |&&at: &&IVec2| matches!(self.grid[at].part, Part::Limb { cut: false, .. } | Part::Hollow);
        replace_lone_pixels(
            steps,
            self.pixels.iter().filter(on_limb).map(|&at| (at, rect.offset(at))),
            |&step| step,
            |lone| {
                if lone.count(&lone.corners, &lone.own) == 0 {
                    changes.extend(
                        lone.commonest([lone.sides, lone.corners].concat()).map(|step| (lone.at, step)),
                    );
                }
                None
            },
        );
        changes.into_iter().for_each(|(at, step)| steps[at] = step);
    }

    fn trunk(&self, inset: i32, length: i32, place: i32) -> u8 {
        let (size, seed) = (self.form.log.size, self.form.context.object.seed.of("wander"));
        // On a slant a wandering boundary fights the outline's steps.
        let wanders = size >= WANDER_FROM && self.form.runs.slope < 0.2;
        let wander = |class: usize| {
            if wanders { WANDER * seed.at(class as i64).wave(f64::from(place) / size) } else { 0.0 }
        };
        let plain = classes::step(length, inset, self.boundaries, wander);
        match self.bark.mark(plain, inset, length, place) {
            // Under cloud both lit classes are step 5, and their grain would be lost.
            marked @ (5 | 6) if plain >= 5 && marked != plain && self.form.context.light.overcast => 4,
            marked => marked,
        }
    }

    fn face(&self, at: IVec2, end: usize, radius: f32) -> u8 {
        let view = &self.form.ends[end];
        let lit = view.normal.dot(self.form.context.light.sun) > 0.1;
        let radius_at = |at: IVec2| match self.part(at) {
            Part::Face { radius, .. } => radius,
            _ => f32::MAX,
        };
        let on_ring = |ring: f32| radius < ring && SIDES.iter().any(|&side| radius_at(at + side) >= ring);
        let is_pith = || {
            [UP, LEFT].iter().all(|&side| radius_at(at + side) > radius)
                && [DOWN, RIGHT].iter().all(|&side| radius_at(at + side) >= radius)
        };
        let ringed = 2.0 * view.bulge >= RING_ROOM;
        let marked = view.radius >= RING_FROM
            && view.bulge >= 1.0
            && match (ringed, view.radius >= SECOND_RING_FROM) {
                (true, true) => on_ring(0.74) || on_ring(0.4) || radius < 0.2 && is_pith(),
                (true, false) => on_ring(RING) || view.bulge >= 4.0 && radius < 0.3 && is_pith(),
                (false, _) => radius < 0.7 && is_pith(),
            };
        let bottom = self.part(at + DOWN) == Part::Empty && radius_at(at + UP) < f32::MAX;
        // A bottom row of the ring's own step would run into it.
        let [plain, ring, low] = if lit { [7, 5, 5 + u8::from(ringed)] } else { [4, 3, 2] };
        match self.form.kinds[end] {
            End::Sawn if bottom => low,
            End::Sawn if marked => ring,
            End::Sawn => plain,
            // Seen end-on, splinters are upright streaks.
            End::Broken
                if (at.x.div_euclid(2) + (at.y + 2 * at.x.div_euclid(2)).div_euclid(5)) % 2 == 0
                    && !bottom =>
            {
                plain
            }
            End::Broken => low,
            // Soil, in the heart of a root wad.
            End::Roots => 1 + u8::from(radius > 0.6),
        }
    }

    /// A limb is a small trunk. It is set off by a dark edge below and away from the sun, and by a cleft where
    /// another passes in front of it.
    fn limb(&self, at: IVec2, normal: Vec3, branch: u8) -> u8 {
        let context = self.form.context;
        let (z, away) = (self.grid[at].z, RIGHT * -context.sun_side());
        let branch_at = |side: IVec2| match self.part(at + side) {
            Part::Limb { branch, .. } => Some(branch),
            _ => None,
        };
        let over = |side: IVec2| self.part(at + side) == Part::Empty || z - self.grid[at + side].z > 2.0;
        let is_edge = |side: IVec2| over(side) && branch_at(-side) == Some(branch);
        let is_cleft = |side: IVec2| branch_at(-side).is_some_and(|other| other != branch) && !over(-side);
        match normal.dot(context.light.sun) {
            _ if is_cleft(DOWN) || is_cleft(away) => 2,
            sun if is_edge(DOWN) || is_edge(away) => {
                if sun > 0.6 {
                    4
                } else {
                    2
                }
            }
            ..-0.3 => 3,
            ..0.0 => 2,
            ..0.4 => 4,
            ..0.7 => 5,
            _ => 6,
        }
    }

    fn contact(&self) -> Vec<(IVec2, Mark)> {
        let Form { context, log, runs, .. } = self.form;
        let mut marks = Vec::new();
        for run in runs.runs.iter().filter(|run| runs.followable && touches_ground(context, log, run.along)) {
            let is_trunk = |inset: i32| matches!(self.part(runs.pixel(run, inset)), Part::Trunk { .. });
            marks.extend(
                classes::contact(run.len())
                    .filter(|_| is_trunk(run.len() - 1))
                    .map(|mark| (runs.pixel(run, run.len()), mark)),
            );
        }
        // Under an end, the contact lies only along flat runs.
        let lowest =
            |at: IVec2| matches!(self.part(at), Part::Face { .. }) && self.part(at + DOWN) == Part::Empty;
        for at in
            self.pixels.iter().copied().filter(|&at| lowest(at) && (lowest(at + LEFT) || lowest(at + RIGHT)))
        {
            let Part::Face { end, .. } = self.part(at) else { continue };
            if touches_ground(context, log, end as f64) {
                marks.push((at + DOWN, Mark::Contact));
            }
        }
        marks
    }
}
