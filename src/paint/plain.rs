//! The plain styles, for simulations: lines and flat shapes, with no invented detail.

use super::line::stroke;
use super::sprite::{Dot, Mark, PaintContext, Sprite};
use crate::grid::{Grid, Rect, centre};
use crate::raster::Ball;
use crate::scene::{Kind, Plain, Shadow, Style, Tube};
use glam::{DVec3, IVec2};

/// A joint's disc is at least this large, so that it always covers a pixel.
const MIN_DISC: f64 = 0.71;
/// In a colour, a bone has pins if it is this many diameters long, and its radius at least so many pixels. A pin is this
/// share of that.
const LONG_BONE: f64 = 1.5;
const PINNED_FROM: f64 = 2.0;
const PIN_SHARE: f64 = 0.5;
/// The copies of a flat and of a soft shadow: how much wider than the line each is, in pixels and as a share
/// of the part's radius, and how dark.
const FLAT: &[(f64, f64, Mark)] = &[(0.5, 0.1, Mark::Shadow)];
const SOFT: &[(f64, f64, Mark)] =
    &[(2.2, 0.5, Mark::Faint), (1.0, 0.1, Mark::Shadow), (0.0, -0.4, Mark::Deep)];

/// A mark's dot is this share of its joint's radius, and at least this many pixels.
const DOT_SHARE: f64 = 0.45;
const MIN_DOT: f64 = 1.0;

/// The pixels of a flat shape between two balls in view axes, each with the ball there. It always includes
/// the line between them, so it never breaks.
fn shape(ends: [Ball; 2], square: bool, window: Rect) -> impl Iterator<Item = (IVec2, Ball)> {
    let [a, b] = ends.map(|end| end.centre.truncate());
    let (widest, length) = (ends[0].radius.max(ends[1].radius), a.distance(b));
    let along = (b - a).normalize_or(glam::DVec2::X);
    let area = if widest > 0.5 {
        Rect::covering(a.min(b) - 1.5 * widest, a.max(b) + 1.5 * widest).intersect(window)
    } else {
        Rect::default()
    };
    let filled = area.pixels().filter_map(move |at| {
        let (ahead, aside) = ((centre(at) - a).dot(along), (centre(at) - a).perp_dot(along));
        let ball = ends[0].lerp(ends[1], (ahead / length.max(1e-9)).clamp(0.0, 1.0));
        let beyond = ahead - ahead.clamp(0.0, length);
        let near = |end: Ball| centre(at).distance(end.centre.truncate()) < end.radius;
        let inside = match square {
            true => aside.abs().max(beyond.abs()) < ball.radius,
            false => aside.hypot(beyond) < ball.radius || near(ends[0]) || near(ends[1]),
        };
        inside.then_some((at, ball))
    });
    filled.chain(stroke(ends, IVec2::ZERO, window))
}

/// A solid has its edges among `spans`, and `is_solid` says which shapes are its faces.
pub fn paint(
    context: &PaintContext,
    plain: &Plain,
    spans: &[[Ball; 2]],
    is_solid: impl Fn(usize) -> bool,
) -> Sprite {
    let window = context.piece.window;
    let (mut sprite, to_local) = (Sprite::new(window), context.view_from_local.inverse());
    let main = i32::from(context.materials.ramp(plain.material).main_step());
    // The default ink is black at step 0. A colour is drawn at its main step.
    let black = context.materials.list[usize::from(plain.material.0)].name == "ink";
    let (limb, joint) = match plain.style {
        Style::Silhouette if black => (2, 0),
        _ => (if black { 0 } else { main }, main),
    };
    let drawn = |[a, b]: [Ball; 2]| match plain.style {
        Style::Stick => [a, b].map(|end| Ball::new(end.centre, 0.0)),
        Style::Thick => [a, b].map(|end| Ball::new(end.centre, a.radius.midpoint(b.radius))),
        Style::Silhouette | Style::Shaded => [a, b],
    };
    let mut draw = |ends: [Ball; 2], step: i32, lift: f64| {
        let ink = context.materials.ink(plain.material, step);
        for (at, ball) in shape(
            ends.map(|end| Ball::new(context.view(end.centre), end.radius)),
            plain.style == Style::Thick,
            window,
        ) {
            let point = centre(at).extend(ball.centre.z + ball.radius + lift);
            if !context.is_buried(to_local.transform_point3(point) + DVec3::Z * 0.75) {
                sprite.put(at, Dot { ink, z: point.z as f32 });
            }
        }
    };
    let has_solids = (0..context.body.shapes.len()).any(&is_solid);
    for &span in spans {
        draw(drawn(span), limb, 0.0);
        let is_edge = has_solids && span.iter().all(|end| end.radius == 0.0);
        if plain.style == Style::Silhouette && !is_edge {
            span.map(|end| Ball::new(end.centre, end.radius.max(MIN_DISC)))
                .into_iter()
                .for_each(|end| draw([end; 2], joint, 0.5 * end.radius + 0.5));
        }
        // Darker discs would take its colour from a small or a stout figure, so only a tube's long bones have a pin at each end.
        let is_long =
            span[0].centre.distance(span[1].centre) >= LONG_BONE * (span[0].radius + span[1].radius);
        if plain.style == Style::Silhouette
            && !black
            && is_long
            && matches!(context.object.kind, Kind::Tube(_))
        {
            for end in span.into_iter().filter(|end| end.radius >= PINNED_FROM) {
                draw([Ball::new(end.centre, PIN_SHARE * end.radius); 2], main - 2, 1.5 * end.radius + 1.0);
            }
        }
    }

    if plain.style != Style::Stick && has_solids {
        let ink = context.materials.ink(plain.material, limb);
        context.hits(|at, hit| {
            if is_solid(hit.shape as usize) {
                sprite.put(at, Dot { ink, z: hit.z });
            }
        });
    }

    // The shadow is the figure flattened straight down.
    if context.body.frame.ground.is_none() || plain.shadow == Shadow::None {
        return sprite;
    }
    let mut shadow: Grid<Option<Mark>> = Grid::new(window);
    for &(wider, share, mark) in if plain.shadow == Shadow::Soft { SOFT } else { FLAT } {
        for span in spans
            .iter()
            .filter(|span| span.iter().any(|end| !context.is_buried(end.centre + DVec3::Z * end.radius)))
        {
            let flat = |end: Ball| {
                Ball::new(
                    context.below(end.centre),
                    (end.radius * (1.0 + share)).max(0.5).min(end.radius + 1.0) + wider + 0.01,
                )
            };
            shape(drawn(*span).map(flat), false, window).for_each(|(at, _)| shadow.set(at, Some(mark)));
        }
    }
    sprite.marks.extend(window.pixels().filter_map(|at| Some((at, shadow[at]?))));
    sprite
}

/// Dots the joints that a table marks, in any style, over the tube as it has been painted.
pub fn mark_joints(context: &PaintContext, tube: &Tube, sprite: &mut Sprite) {
    let (object, materials) = (context.object, context.materials);
    let camera = context.camera();
    let mut dots = Vec::new();
    for (point, material) in &tube.marks {
        let local = camera.local(DVec3::from_slice(point) - object.at);
        let (middle, radius) = (context.view(local), point[3] * camera.px_per_m);
        // A small dot is centred on a pixel's corner, so that it keeps its shape as it moves.
        let dot = Ball::new((middle + 0.5).floor(), (DOT_SHARE * radius).max(MIN_DOT));
        let ink = materials.ink(*material, materials.ramp(*material).main_step().into());
        let z = (middle.z + 2.0 * radius + 2.0) as f32;
        if !context.is_buried(local + DVec3::Z * (radius + 0.75)) {
            dots.extend(shape([dot; 2], false, context.piece.window).map(|(at, _)| (at, Dot { ink, z })));
        }
    }
    let dots = Sprite::placed(&dots, Vec::new()).dots;
    dots.rect.pixels().filter(|&at| dots[at].ink.is_some()).for_each(|at| sprite.put(at, dots[at]));
}
