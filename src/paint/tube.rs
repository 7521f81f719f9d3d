//! Paints a raw tube: bands by its normal, with a line along any part that is too thin to trace.

use super::line::stroke;
use super::sprite::{Dot, PaintContext, Sprite};
use super::tidy::{band, join_lone_pixels};
use crate::grid::SIDES;
use crate::model::Tube;
use crate::palette::{MaterialId, Scale};
use crate::raster::Ball;

/// Below this radius the traced mask may break.
pub const THIN: f64 = 0.75;
/// From this radius the bands are broad enough for dithered seams.
const DITHERED: f64 = 9.0;

/// The tone on wood's scale. The core of the shadow lies next to the light, and a reflected rim beyond it.
fn tone(sun: f32, shaded: bool) -> f32 {
    match (shaded, sun) {
        (true, ..0.2) => 1.0,
        (true, _) => 2.0,
        (_, ..-0.35) => 3.0,
        (_, ..0.05) => 2.0,
        _ => (3.6 + 3.1 * sun.powf(1.3)).clamp(4.0, 6.3),
    }
}

pub fn paint(context: &PaintContext, tube: &Tube, material: MaterialId) -> Sprite {
    let inks = context.materials.inks(material, Scale::WOOD);
    let traced = context.layer(|hit| Some((hit, tone(hit.normal.dot(context.light.sun), hit.shaded))));
    let flat = |tone: f32| inks[(tone + 0.5) as usize];
    let mut sprite = Sprite {
        dots: traced
            .map(|pixel| pixel.map_or_else(Dot::default, |(hit, tone)| Dot { ink: flat(tone), z: hit.z })),
        marks: Vec::new(),
    };
    join_lone_pixels(
        &mut sprite.dots,
        |dot| dot.ink.is_some().then_some(dot.ink.step()),
        |dot, other| dot.ink = other.ink,
    );
    let plain = sprite.dots.map(|dot| dot.ink);
    for (at, (hit, tone)) in traced.rect.pixels().filter_map(|at| Some((at, traced[at]?))) {
        let banded = inks[usize::from(band(tone, at))];
        // Along a cone the tone hardly changes, so a whole side would be dithered but for this.
        let at_seam = || SIDES.iter().any(|&side| plain.get(at + side) == banded);
        let broad = tube.spans[hit.shape as usize].iter().all(|end| end.radius >= DITHERED);
        if broad && plain[at] == flat(tone) && at_seam() {
            sprite.dots[at].ink = banded;
        }
    }
    let to_local = context.view_from_local.inverse();
    for span in
        tube.spans.iter().filter(|[a, b]| a.radius.min(b.radius) < THIN && a.radius.max(b.radius) > 0.0)
    {
        for (at, ball) in stroke(
            span.map(|end| Ball::new(context.view(end.centre), end.radius)),
            glam::IVec2::ZERO,
            traced.rect,
        ) {
            let top = to_local.transform_point3(ball.centre) + glam::DVec3::Z * ball.radius;
            if ball.radius < THIN && traced.get(at).is_none() && !context.is_buried(top) {
                sprite.put(at, Dot { ink: inks[5], z: (ball.centre.z + ball.radius) as f32 });
            }
        }
    }
    sprite
}
