//! Draws the frames of one pose in one direction.

use super::clips::Clip;
use crate::error::Result;
use crate::export::{CLEAR, Cel, Point, SheetShadow};
use crate::grid::{Grid, Rect, around, pixel_at};
use crate::model::{Camera, Figure, MeshFigure, PreparedScene, Subject};
use crate::palette::Ink;
use crate::raster::{CLAIM, RasterBuffers, Traced};
use crate::render::{Extras, Renderer};
use crate::scene::{self, Kind, Object, Scene};
use crate::species::{Anchor, MarkKind, Part, Skeleton, Species};
use glam::{DVec2, DVec3, IVec2, Vec3, ivec2};

/// A foot lower than this many H is on the ground. A model's clips are less exact.
const PLANTED: f64 = 1e-9;
const MODEL_PLANTED: f64 = 0.015;

/// `scene` is the sheet's. Its objects, canvas and pan are overwritten.
pub fn draw(
    scene: &mut Scene,
    clip: &Clip,
    heading: f64,
    shadow: SheetShadow,
    renderer: &mut Renderer,
) -> Result<Vec<Cel>> {
    scene.camera.target = Some(clip.object.at);
    let camera = Camera::framing(scene);
    let (species, ahead) = (&clip.figure.breed.species, DVec2::from_angle(heading.to_radians()));
    // A cycle ends on a whole pixel both ways, and the feet are solved against that and not the true heading.
    let exact = ahead * clip.travel / camera.px_per_m;
    let total = (camera.across(exact.extend(0.0)) * 1e6).round() / 1e6;
    let ground = exact + camera.ground_step(total.round() - total);
    let own = |step: DVec2| DVec2::new(ahead.dot(step), ahead.perp_dot(step)) / clip.figure.height;
    let pixel = (clip.figure.height * camera.px_per_m).recip();
    let so_far = |n: usize| total.round() * n as f64 / clip.phases.len() as f64;
    let cel = |(n, &phase): (usize, &f64)| {
        let lag = camera.ground_step(so_far(n) - so_far(n).round());
        let course = |point: DVec2, cycles: f64| point + own(ground * cycles + lag);
        let posed = (clip.travel > 0.0).then(|| {
            Skeleton::on_course(species, clip.figure.build, &species.poses[clip.pose], phase, pixel, course)
                .into()
        });
        let figure = scene::Figure { pose: clip.pose, phase, posed, ..clip.figure.clone() };
        scene.objects = vec![Object { heading, kind: Kind::Figure(figure), ..*clip.object }];
        let travel = (so_far(n + 1).round() - so_far(n).round()).as_ivec2();
        one(scene, species, travel, shadow != SheetShadow::None, renderer)
    };
    clip.phases.iter().enumerate().map(cel).collect()
}

fn one(
    scene: &mut Scene,
    species: &Species,
    travel: IVec2,
    shadowed: bool,
    renderer: &mut Renderer,
) -> Result<Cel> {
    let prepared = PreparedScene::new(scene, renderer.painter())?;
    let ((body, subject), object) = (prepared.body(0), &scene.objects[0]);
    let Kind::Figure(spec) = &object.kind else { unreachable!("the scene is one figure at the origin") };
    let (setting, lift) = (&prepared.camera.setting, object.at.z * prepared.camera.px_per_m);
    let view = |local: DVec3| (setting.view_from_local * local).truncate();
    let points = match (&subject, &species.model) {
        (Subject::Figure(traced), _) => points(traced, species, view),
        (Subject::Mesh(traced), _) => model_points(traced, spec, view),
        (_, Some(body)) => {
            model_points(&MeshFigure::new(object, spec, body, &prepared.camera, true), spec, view)
        }
        (_, None) => points(&Figure::glyph(object, spec, &prepared.camera), species, view),
    };
    // Each point's shadow lies from it by its height times this.
    let slant = setting.sun.map_or(DVec2::ZERO, |sun| -(setting.view_from_local * sun / sun.z).truncate());
    let top = body.shapes.iter().map(|shape| shape.reach(DVec3::Z, 1.0)).fold(0.0, f64::max) + lift;
    let window = body
        .window
        .union(body.window.shift(if shadowed { pixel_at(slant * top) } else { IVec2::ZERO }))
        .grow(2);
    (scene.size, scene.camera.shift) =
        (window.size(), window.size().as_dvec2() / 2.0 + window.min.as_dvec2());

    let mut raster = RasterBuffers::new(Rect::new(IVec2::ZERO, scene.size));
    let mut merge = |piece: &Traced, band: Rect| raster.merge(piece, band);
    let prepared = PreparedScene::new(scene, renderer.painter())?;
    let (picture, _) = renderer.frame(&prepared, Extras { pieces: Some(&mut merge), objects: None })?;
    let inks = Grid { rect: window, cells: picture.inks };
    let figure = cropped(&inks.map(|&ink| if ink.material() == CLEAR { Ink::NONE } else { ink }));
    let seen = inks.map(|&ink| {
        if shadowed && ink.material() == CLEAR && picture.palette.place(ink).is_some() {
            ink
        } else {
            Ink::NONE
        }
    });
    let figures = Grid { rect: window, cells: raster.footprint() };
    let traced = Grid { rect: window, cells: raster.normal }.map(|&normal| Vec3::from(normal));
    let normals = Grid::from_fn(figure.rect, |at| {
        normal(&figure, &traced, at).to_array().map(|axis| (axis * 127.0).round() as i8)
    });
    Ok(Cel { shadow: cropped(&whole_shadow(&seen, &figure, &figures)), figure, normals, travel, points })
}

fn cropped(grid: &Grid<Ink>) -> Grid<Ink> {
    Grid::from_fn(Rect::holding(grid.rect.pixels().filter(|&at| grid[at].is_some())), |at| grid[at])
}

/// The shadow as it is seen, and under the figure wherever it is cast or lies between two pixels of a row.
fn whole_shadow(seen: &Grid<Ink>, figure: &Grid<Ink>, figures: &Grid<u8>) -> Grid<Ink> {
    let Some(&ink) = seen.cells.iter().find(|ink| ink.is_some()) else { return seen.clone() };
    let mut whole = seen.clone();
    for y in figure.rect.min.y..figure.rect.max.y {
        let row = (seen.rect.min.x..seen.rect.max.x).map(|x| ivec2(x, y));
        let span = Rect::holding(row.clone().filter(|&at| seen[at].is_some()));
        for at in row
            .filter(|&at| figure.get(at).is_some() && (span.contains(at) || u32::from(figures[at]) >= CLAIM))
        {
            whole[at] = ink;
        }
    }
    whole
}

/// A pixel that was placed and not traced, as in an ear or a glyph, leans toward the open and its traced neighbours.
fn normal(figure: &Grid<Ink>, traced: &Grid<Vec3>, at: IVec2) -> Vec3 {
    let lean = |step: IVec2| match figure.get(at + step).is_some() {
        true => traced.get(at + step),
        false => Vec3::new(step.x as f32, -step.y as f32, 0.0) / 3.0,
    };
    traced[at]
        .try_normalize()
        .unwrap_or_else(|| (around().map(lean).sum::<Vec3>() + Vec3::Z).normalize_or(Vec3::Z))
}

fn model_points(
    figure: &MeshFigure,
    spec: &crate::scene::Figure,
    view: impl Fn(DVec3) -> DVec2,
) -> Vec<Point> {
    const STEP: f64 = 1.0 / 48.0;
    let [before, after] = [0.0, STEP].map(|step| {
        let mut skeleton = spec.skeleton();
        skeleton.plays.iter_mut().for_each(|play| play.phase = (play.phase + step).rem_euclid(1.0));
        figure.body.posture(&skeleton, glam::DAffine3::IDENTITY)
    });
    // In many walks the swinging foot barely leaves the ground.
    let keeps_pace = |foot: &Anchor| {
        let back = (foot.at(&before).x - foot.at(&after).x) / STEP;
        spec.breed.species.poses[spec.pose]
            .gait
            .as_ref()
            .is_none_or(|gait| (back / gait.travel - 1.0).abs() < 0.7)
    };
    let point = |(name, anchor): &(String, Anchor)| {
        let (at, is_foot) = (
            anchor.at(&figure.posture),
            figure.body.parts.iter().any(|part| part.foot.is_some_and(|foot| foot.node == anchor.node)),
        );
        let rise = at.z / figure.height - anchor.at(&figure.body.rest).z;
        Point {
            name: name.clone(),
            at: pixel_at(view(at) + 1e-6),
            planted: is_foot && rise < MODEL_PLANTED && keeps_pace(anchor),
        }
    };
    figure.body.points.iter().map(point).collect()
}

/// Where things can be fixed to the figure. They are taken from it as it is drawn, with its head's cheats.
fn points(figure: &Figure, species: &Species, view: impl Fn(DVec3) -> DVec2) -> Vec<Point> {
    let from_own = |own: DVec3| figure.local_from_own.transform_point3(own);
    // A glyph's rig is in its own axes.
    let traced = !figure.spans.is_empty();
    let local = |at: DVec3| if traced { at } else { from_own(at) };
    let (skeleton, rig) = (&figure.skeleton, &figure.rig);
    let stations = |wanted: &dyn Fn(&crate::species::Tube) -> bool| {
        rig.tubes
            .iter()
            .filter(|(tube, _)| wanted(&species.tubes[*tube]))
            .map(|(_, own)| &rig.stations[own.clone()])
            .collect::<Vec<_>>()
    };
    let head = skeleton.joints[species.head.joint];
    let mut places = vec![("head".to_owned(), from_own(head.at), false)];
    let nose = species
        .marks
        .iter()
        .find(|mark| mark.kind == MarkKind::Nose)
        .map(|mark| from_own(head.point(mark.at)));
    let snout = stations(&|tube| tube.part == Part::Head)
        .last()
        .and_then(|own| own.last())
        .map(|tip| local(tip.centre));
    places.extend(nose.or(snout).map(|at| ("mouth".into(), at, false)));
    if let Some([first, .., last] | [first @ last]) = stations(&|tube| tube.part == Part::Body).first() {
        // Up from a level spine, and behind an upright one.
        let (spine, side) = (local(last.centre) - local(first.centre), from_own(DVec3::Y));
        let radius = first.radius.midpoint(last.radius) * if traced { 1.0 } else { figure.height };
        places.push((
            "back".into(),
            local(first.centre.midpoint(last.centre)) + spine.cross(side).normalize_or(DVec3::Z) * radius,
            false,
        ));
    }
    for (joint, placed) in
        species.joints.iter().zip(&skeleton.joints).filter(|(joint, _)| joint.name.stem == "hand")
    {
        let name = if joint.name.side > 0.0 { &joint.name.full } else { &joint.name.stem };
        places.push((name.clone(), from_own(placed.at), false));
    }
    for (index, (leg, step)) in species.legs.iter().zip(&skeleton.steps).enumerate() {
        let drawn = stations(&|tube| tube.leg == Some(index)).first().map(|own| local(own[3].centre));
        let sole = from_own(step.foot.at);
        places.push((
            leg.name.full.clone(),
            drawn.map_or(sole, |ball| {
                ball - DVec3::Z * (from_own(skeleton.leg(species, index).0[3]).z - sole.z)
            }),
            step.foot.at.z < PLANTED,
        ));
    }
    places
        .into_iter()
        .map(|(name, at, planted)| Point { name, at: pixel_at(view(at) + 1e-6), planted })
        .collect()
}
