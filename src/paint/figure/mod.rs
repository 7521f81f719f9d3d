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

/// The four tones, counted from the species' deepest step, and the rim against the light, which is also the glint of metal.
const DEEP: i32 = 0;
const SHADE: i32 = 1;
const FLAT: i32 = 2;
const LIGHT: i32 = 3;
const RIM: i32 = 4;

/// Its pixels and its rider's, within the part of the piece that is kept.
pub fn paint(context: &PaintContext, figure: &Figure, spec: &scene::Figure) -> Vec<Dots> {
    let own = dots(Canvas::new(context, figure, spec, None));
    let Some((rider, spec)) = figure.rider.as_deref().zip(spec.rider()) else { return own };
    let riders = dots(Canvas::new(context, rider, &spec, Some(figure)));
    Sprite::of_blocks(own.iter().chain(&riders)).blocks(context.piece.keep)
}

fn dots(mut canvas: Canvas) -> Vec<Dots> {
    let patches = canvas.find_patches();
    canvas.trace();
    canvas.strokes();
    canvas.settle_silhouette();
    canvas.patches(&patches);
    canvas.tones();
    canvas.edges();
    canvas.inner_lines();
    canvas.cast_shadow();
    canvas.join_lone_pixels();
    canvas.sheens();
    canvas.marks();
    canvas.join_up();

    canvas.planes.list_stretches();
    let dots = dispatch!(canvas.level, simd => canvas.dots(simd, canvas.context.piece.keep));
    canvas.planes.put_back();
    dots
}
