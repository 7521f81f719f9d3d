//! A figure's shadow: a pool that it stands in, and as much of the cast shadow as makes a clean shape.

use crate::grid::{Rect, pixel_at, round};
use crate::model::Figure;
use crate::paint::Layer;
use crate::paint::bitmap::{Bitmap, Run};
use crate::paint::islands::islands;
use crate::paint::line::line_within;
use crate::paint::sprite::{Mark, PaintContext};
use crate::scene;
use glam::{DVec2, DVec3, IVec2, dvec2, ivec2};

/// Under this size the pool is all.
const CAST_FROM: f64 = 12.0;
/// The pool reaches this far past the feet, in H: lengthwise and sideways.
const POOL_REACH: DVec2 = dvec2(0.14, 0.1);
/// The sine of the sun's height over the ground, under which it is low.
const LOW_SUN: f64 = 0.3;

/// The rows within a window of an ellipse on screen, thickened so that it is never under two rows high.
pub fn ellipse(origin: DVec2, [u, v]: [DVec2; 2], window: Rect) -> Vec<Run> {
    let (wide, tall, skew) = (u.x * u.x + v.x * v.x, u.y * u.y + v.y * v.y, u.x * u.y + v.x * v.y);
    let tall = tall.max(skew * skew / wide + 1.3);
    let row = |y: i32| {
        let down = f64::from(y) + 0.5 - origin.y;
        let half = ((wide * tall - skew * skew) * (tall - down * down)).max(0.0).sqrt() / tall;
        let middle = origin.x + skew * down / tall;
        Run { y, start: round(middle - half), end: round(middle + half) }
    };
    let rows = Rect::covering(origin - tall.sqrt(), origin + tall.sqrt());
    let rows = rows.min.y.max(window.min.y)..rows.max.y.min(window.max.y);
    // With room for the soles of four feet.
    let mut runs = Vec::with_capacity(rows.len() + 8);
    runs.extend(rows.map(row));
    runs
}

/// The parts of some runs that lie in a window's columns.
pub fn clipped(mut runs: Vec<Run>, window: Rect) -> Vec<Run> {
    runs.iter_mut()
        .for_each(|run| (run.start, run.end) = (run.start.max(window.min.x), run.end.min(window.max.x)));
    runs.retain(|run| run.start < run.end);
    runs
}

/// The part of the pool that lies in the piece's window.
pub fn pool(context: &PaintContext, figure: &Figure, spec: &scene::Figure) -> Vec<Run> {
    let Some(ground) = context.body.frame.ground.filter(|&ground| ground < figure.height) else {
        return Vec::new();
    };
    let species = &spec.breed.species;
    let flies = !species.legs.is_empty()
        && species.poses[spec.pose].gait.as_ref().is_some_and(|gait| gait.footfalls.is_empty());
    if flies && figure.size >= CAST_FROM && figure.skeleton.steps.iter().all(|step| step.foot.at.z > 0.5) {
        return Vec::new();
    }
    // It spans where the feet are in mid-stance, so it does not pulse with the stride, and the torso.
    let feet = figure
        .skeleton
        .steps
        .iter()
        .map(|step| step.foot.at - DVec3::X * step.stride)
        .filter(|foot| foot.z < 0.3);
    let torso = species.torso().into_iter().flat_map(|tube| &tube.stations);
    let torso = torso.flat_map(|&(joint, offset, radius)| {
        let at = figure.skeleton.joints[joint].point(offset);
        let spread = if at.z < 1.5 * radius { 0.8 } else { 0.3 } * radius;
        [at + spread, at - spread]
    });
    let (min, max) = feet
        .chain(torso)
        .fold((DVec2::MAX, DVec2::MIN), |(min, max), at| (min.min(at.truncate()), max.max(at.truncate())));
    let on_ground = |own: DVec2, stride: f64| {
        let bend = figure.relief.offset((own - DVec2::X * stride).extend(0.0));
        let local = figure.local_from_own.transform_point3(own.extend(0.0)) + bend;
        (context.below(local) + context.view_from_local.matrix3.z_axis * figure.incline.over_plane(local))
            .truncate()
    };
    let ground = ground + figure.incline.over_plane(DVec3::ZERO);
    let (middle, half) = (min.midpoint(max), (max - min) / 2.0 + POOL_REACH);
    let origin = on_ground(middle, 0.0);
    let axes = [DVec2::X, DVec2::Y].map(|axis| on_ground(middle + axis * half, 0.0) - origin);
    let mut runs = ellipse(origin, axes, context.piece.window);
    for (step, leg) in figure
        .skeleton
        .steps
        .iter()
        .zip(&species.legs)
        .filter(|(step, _)| step.foot.at.z < 0.01 && ground > -1.0)
    {
        let sole = on_ground(step.foot.at.truncate() + DVec2::X * leg.bones[3] / 2.0, step.stride);
        let half = (leg.radii[3] + leg.bones[3] / 2.0) * figure.height;
        let (first, last) = (pixel_at(sole - dvec2(half, 0.5)), pixel_at(sole + dvec2(half, 0.5)));
        runs.extend((first.y..=last.y).map(|y| Run { y, start: first.x, end: last.x + 1 }));
    }
    clipped(runs, context.piece.window)
}

pub fn pool_marks(runs: Vec<Run>) -> Vec<(IVec2, Mark)> {
    let mut marks = Vec::with_capacity(runs.iter().map(|run| (run.end - run.start) as usize).sum());
    runs.into_iter().for_each(|run| marks.extend(run.pixels().map(|at| (at, Mark::Shadow))));
    marks
}

pub fn cast_shadow(context: &PaintContext, figure: &Figure, spec: &scene::Figure) -> Layer {
    clean_shadow(context, figure.size, || pool(context, figure, spec))
}

/// A low sun's shadow is a sliver, and that of the legs is lost. This gives it a stem from the feet, and a row more.
fn make_whole(dark: &mut Bitmap, feet: IVec2) {
    let claimed: Vec<IVec2> = dark.runs().into_iter().flat_map(Run::pixels).collect();
    let Some(&tip) = claimed.iter().max_by_key(|at| at.as_i64vec2().distance_squared(feet.as_i64vec2()))
    else {
        return;
    };
    let stem = line_within(feet, tip, dark.rect().grow(3)).map(|(at, _)| at);
    let block = |at: IVec2| Rect::new(at - 1, at + ivec2(2, 1)).pixels();
    stem.flat_map(block).chain(claimed.iter().map(|&at| at - IVec2::Y)).for_each(|at| dark.set(at, true));
}

/// Of the blocks with these top rows, those that join the pool. If little does, as with a low sun under long legs, or a leap, it is all.
fn joining(tops: &Bitmap, pool: &[Run], size: f64) -> Bitmap {
    let cast = tops.runs().into_iter().flat_map(|run| [(run, true), (Run { y: run.y + 1, ..run }, true)]);
    let mut all: Vec<(Run, bool)> = cast.chain(pool.iter().map(|&run| (run, false))).collect();
    all.sort_unstable_by_key(|(run, _)| run.y);
    let island = islands(&all.iter().map(|(run, _)| *run).collect::<Vec<_>>());
    let mut pooled = vec![false; all.len()];
    all.iter().zip(&island).for_each(|((_, cast), &island)| pooled[island] |= !cast);
    let cast = all
        .iter()
        .zip(&island)
        .filter(|((_, cast), _)| *cast)
        .map(|((run, _), &island)| (*run, pooled[island]));
    let lead: i32 =
        cast.clone().map(|(run, pooled)| (run.end - run.start) * if pooled { 1 } else { -1 }).sum();
    let kept = cast.filter(|&(_, pooled)| pooled || f64::from(lead) < -2.0 * size);
    Bitmap::of_runs(kept.map(|(run, _)| run), tops.rect())
}

/// The cast shadow of a figure of this size, without its scraps: whatever holds no block three pixels wide and two high, and
/// what lies apart from the pool.
pub fn clean_shadow(context: &PaintContext, size: f64, pool: impl FnOnce() -> Vec<Run>) -> Layer {
    let (piece, prepared, frame) = (context.piece, context.prepared, &context.body.frame);
    if size < CAST_FROM {
        return Layer::default();
    }
    let mut tops = Bitmap::new(piece.window);
    context.traced().claims(|corner, claimed| tops.add_square(corner, claimed));
    let is_foreshortened = prepared.camera.perspective.is_some() || prepared.scene.heights().is_some();
    let climb =
        prepared.camera.setting.sun.map_or(1.0, |sun| sun.z - frame.slope.as_dvec2().dot(sun.truncate()));
    if is_foreshortened && climb < LOW_SUN && context.is_grounded(size / 4.0) {
        make_whole(&mut tops, pixel_at(context.below(DVec3::ZERO).truncate()));
    }
    tops.keep_blocks();
    let (mut cast, pool) = (tops.clone(), if piece.whole { pool() } else { Vec::new() });
    cast.grow_down();
    let is_joined = || {
        let mut both = cast.clone();
        pool.iter().for_each(|&run| both.add_run(run));
        pool.iter().any(|run| run.rect().touches(piece.window)) && both.is_plainly_whole()
    };
    if !pool.is_empty() && !is_joined() {
        cast = joining(&tops, &pool, size);
    }
    Layer::of_cast(&cast, piece.keep)
}
