//! A figure's shadow: a pool that it stands in, and as much of the cast shadow as makes a clean shape.

use crate::grid::{DOWN, Grid, Rect, around, centre, pixel_at};
use crate::model::Figure;
use crate::paint::sprite::{Easel, Mark};
use crate::paint::tidy::flood;
use crate::raster::CLAIM;
use crate::scene;
use crate::species::Part;
use glam::{DVec2, DVec3, IVec2, dvec2, ivec2};

/// Under this size the pool is all.
const CAST_FROM: f64 = 12.0;
/// The pool reaches this far past the feet, in H: lengthwise and sideways.
const POOL_REACH: DVec2 = dvec2(0.14, 0.1);
/// Whatever of the cast shadow holds no block of this size is a scrap.
const LEAST_BLOCK: IVec2 = ivec2(3, 2);

/// The pixels of the pool that lie in the piece's window.
fn pool(easel: &Easel, figure: &Figure, spec: &scene::Figure) -> Vec<IVec2> {
    let Some(ground) = easel.body.frame.ground.filter(|&ground| ground < figure.height) else {
        return Vec::new();
    };
    let (species, to_own) = (&spec.breed.species, figure.local_from_own.inverse());
    // It spans where the feet are in mid-stance, so it does not pulse with the stride, and the torso.
    let feet = figure
        .skeleton
        .steps
        .iter()
        .map(|step| step.foot.at - DVec3::X * step.stride)
        .filter(|foot| foot.z < 0.3);
    let torso = figure.rig.tubes.iter().find(|(tube, _)| species.tubes[*tube].part == Part::Body).into_iter();
    let torso = torso.flat_map(|(_, stations)| &figure.rig.stations[stations.clone()]).flat_map(|station| {
        let (at, radius) = (to_own.transform_point3(station.centre), station.radius / figure.height);
        let spread = if at.z < 1.5 * radius { 0.8 } else { 0.3 } * radius;
        [at + spread, at - spread]
    });
    let (min, max) = feet
        .chain(torso)
        .fold((DVec2::MAX, DVec2::MIN), |(min, max), at| (min.min(at.truncate()), max.max(at.truncate())));
    let on_ground = |own: DVec2| {
        easel.view(figure.local_from_own.transform_point3(own.extend(0.0)).with_z(ground)).truncate()
    };
    let (middle, half) = (min.midpoint(max), (max - min) / 2.0 + POOL_REACH);
    let origin = on_ground(middle);
    let [u, v] = [DVec2::X, DVec2::Y].map(|axis| on_ground(middle + axis * half) - origin);

    // The ellipse on screen, thickened so that it is never under two rows high.
    let (wide, tall, skew) = (u.x * u.x + v.x * v.x, u.y * u.y + v.y * v.y, u.x * u.y + v.x * v.y);
    let tall = tall.max(skew * skew / wide + 1.3);
    let inside = |at: &IVec2| {
        let DVec2 { x, y } = centre(*at) - origin;
        tall * x * x - 2.0 * skew * x * y + wide * y * y < wide * tall - skew * skew
    };
    let reach = dvec2(wide.sqrt(), tall.sqrt());
    let mut pixels: Vec<IVec2> = Rect::covering(origin - reach, origin + reach)
        .intersect(easel.piece.window)
        .pixels()
        .filter(inside)
        .collect();
    for (step, leg) in figure
        .skeleton
        .steps
        .iter()
        .zip(&species.legs)
        .filter(|(step, _)| step.foot.at.z < 0.01 && ground > -1.0)
    {
        let (sole, half) = (
            on_ground(step.foot.at.truncate() + DVec2::X * leg.bones[3] / 2.0),
            (leg.radii[3] + leg.bones[3] / 2.0) * figure.height + 0.5,
        );
        let first = pixel_at(sole - dvec2(half - 0.5, 0.5));
        pixels.extend(
            Rect::new(first, pixel_at(sole + dvec2(half + 0.5, 0.5)) + DOWN)
                .intersect(easel.piece.window)
                .pixels(),
        );
    }
    pixels
}

pub fn pool_marks(easel: &Easel, figure: &Figure, spec: &scene::Figure) -> Vec<(IVec2, Mark)> {
    pool(easel, figure, spec).into_iter().map(|at| (at, Mark::Shadow)).collect()
}

pub fn cast_shadow(easel: &Easel, figure: &Figure, spec: &scene::Figure) -> Grid<u16> {
    if figure.size < CAST_FROM {
        return Grid::default();
    }
    let cast = easel.footprint().map(|samples| samples.count_ones() >= CLAIM);
    let mut solid = Grid::new(cast.rect);
    for at in Rect::new(cast.rect.min, cast.rect.max - LEAST_BLOCK + 1).pixels().filter(|&at| cast[at]) {
        let block = Rect::new(at, at + LEAST_BLOCK);
        if block.pixels().all(|at| cast[at]) {
            block.pixels().for_each(|at| solid[at] = true);
        }
    }
    // Only what joins the pool is kept. If none does, as with a low sun under long legs, or a leap, all is.
    let mut loose = solid.clone();
    let pool = pool(easel, figure, spec);
    pool.iter().for_each(|&at| loose.set(at, true));
    let joined = flood(&mut loose, pool, around()).into_iter().filter(|&at| solid[at]).count();
    let keep_all = !easel.piece.whole || 2 * joined < solid.cells.iter().filter(|&&set| set).count();
    Grid::from_fn(cast.rect, |at| if solid[at] && (keep_all || !loose[at]) { u16::MAX } else { 0 })
}
