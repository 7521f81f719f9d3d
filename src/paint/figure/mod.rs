//! Paints a traced figure. What turns a lit model into a drawing is flat-toned limbs, thin parts drawn as even
//! strokes, and stamped eyes, nose and ears. Nothing here is dithered.

mod canvas;
mod edges;
mod face;
mod lanes;
mod lines;
mod lone;
mod marks;
mod patches;
mod pixel;
mod planes;
mod shadow;
mod sheens;
mod silhouette;
mod smooth;
mod strokes;
mod tones;

pub use shadow::{cast_shadow, clean_shadow, clipped, ellipse, pool, pool_marks};

use super::Dots;
use super::sprite::{PaintContext, Sprite};
use crate::model::Figure;
use crate::scene;
use canvas::Canvas;
use fearless_simd::dispatch;
use planes::Planes;

/// The four tones, counted from the species' deepest step, and the rim against the light, which is also the glint of metal.
const DEEP: i32 = 0;
const SHADE: i32 = 1;
const FLAT: i32 = 2;
const LIGHT: i32 = 3;
const RIM: i32 = 4;

/// Gives `take` its pixels and its rider's, within the part of the piece that is kept.
pub fn paint<T>(
    context: &PaintContext,
    figure: &Figure,
    spec: &scene::Figure,
    take: impl FnOnce(&[Dots]) -> T,
) -> T {
    figure.prefetch();
    let mut own = painted(Canvas::new(context, figure, spec, None));
    if let Some((rider, spec)) = figure.rider.as_deref().zip(spec.rider()) {
        let mounts = std::mem::take(&mut own.dots);
        own.put_back();
        own = painted(Canvas::new(context, rider, &spec, Some(figure)));
        own.dots = Sprite::of_blocks(mounts.iter().chain(&own.dots)).blocks(context.piece.keep);
    }
    let taken = take(&own.dots);
    own.put_back();
    taken
}

fn painted(mut canvas: Canvas) -> Box<Planes> {
    canvas.find_patches();
    dispatch!(canvas.level, _simd => canvas.trace());
    canvas.strokes();
    canvas.settle_silhouette();
    canvas.patches();
    canvas.tones();
    canvas.edges();
    canvas.inner_lines();
    canvas.cast_shadow();
    canvas.join_lone_pixels();
    canvas.sheens();
    canvas.marks();
    canvas.join_up();

    canvas.planes.list_stretches();
    dispatch!(canvas.level, simd => canvas.list_dots(simd));
    canvas.planes
}
