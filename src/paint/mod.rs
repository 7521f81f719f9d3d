//! Turns the rasterizer's pixels into materials and steps, by a pixel artist's rules.
//!
//! Each object is painted alone, as a sprite, so that nothing in front of it and no edge of the canvas can
//! change its paint.

mod bitmap;
mod block;
mod figure;

mod glyph;

mod hull;
mod inner_line;
mod islands;
mod layer;
pub mod line;
mod log;
mod mesh;
mod pack;

mod plain;

mod sprite;
mod stone;
mod tidy;
mod tree;
mod tube;

#[cfg(feature = "gpu")]
pub use layer::Marks;
pub use layer::{BLOCK, Dots, EdgeRule, Fringe, Layer, flag};
pub use sprite::Mark;

use crate::model::{Figure, MeshFigure, PreparedScene, Subject};
use crate::raster::{Aspect, Traced};
use crate::scene::Kind;

use sprite::{PaintContext, Sprite};

pub fn paint(prepared: &PreparedScene, subject: &Subject, traced: &Traced) -> Layer {
    let (context, piece) = (PaintContext::new(prepared, traced), traced.piece);
    match (piece.aspect, subject, &context.object.kind) {
        (Aspect::Seen, Subject::Figure(posed), Kind::Figure(spec)) if spec.breed.style.is_none() => {
            let in_pool =
                |dots: &[Dots]| Layer::in_pool(dots, figure::pool(&context, posed, spec), piece.keep);
            figure::paint(&context, posed, spec, |dots| match spec.breed.stamps.is_empty() {
                true => in_pool(dots),
                false => {
                    in_pool(&hang(&context, spec, posed, Sprite::of_blocks(dots.iter())).blocks(piece.keep))
                }
            })
        }
        (Aspect::Seen, ..) => Layer::of_sprite(&object(&context, subject), piece.keep),
        (Aspect::Shadow, ..) => shadow(&context, subject),
    }
}

fn object(context: &PaintContext, subject: &Subject) -> Sprite {
    match (subject, &context.object.kind) {
        (Subject::Tube(tube), Kind::Tube(spec)) => {
            let mut sprite = match &spec.style {
                Some(style) => plain::paint(context, style, &tube.spans, |_| false),
                None => tube::paint(context, tube, spec.material),
            };
            plain::mark_joints(context, spec, &mut sprite);
            sprite
        }
        (Subject::Stone(stone), Kind::Stone(spec)) if stone.traced => {
            stone::paint(context, stone, spec.material)
        }
        (Subject::Stone(stone), Kind::Stone(spec)) => glyph::stone::paint(context, stone, spec.material),
        (Subject::Log(log), Kind::Log(spec)) if log.traced => log::paint(context, log, spec),
        (Subject::Log(log), Kind::Log(spec)) => glyph::log::paint(context, log, spec),
        (Subject::Figure(posed), Kind::Figure(spec)) => {
            let style = spec.style().expect("one with no plain style has a painter of its own");
            let (mut balls, mut spans) = (posed.balls(&spec.breed.species), posed.spans.clone());
            for (rider, spec) in posed.rider.iter().zip(&spec.breed.rider) {
                balls.extend(rider.balls(&spec.breed.species));
                spans.extend(&rider.spans);
            }
            hang(context, spec, posed, plain::paint(context, &style, &balls, |shape| spans[shape].solid))
        }
        (Subject::Mesh(posed), Kind::Figure(spec)) => glyph::stamp::hang(
            context,
            spec,
            posed.height,
            |joint| posed.joint(joint),
            mesh::paint(context, posed, spec),
        ),
        (Subject::FigureGlyph(_), Kind::Figure(spec)) => {
            let camera = &context.camera();
            if let Some(body) = &spec.breed.species.model {
                let posed = MeshFigure::new(context.object, spec, body, camera, true);
                let sprite = glyph::mesh::paint(context, &posed, spec);
                return glyph::stamp::hang(context, spec, posed.height, |joint| posed.joint(joint), sprite);
            }
            let posed = Figure::glyph(context.object, spec, camera);
            hang(context, spec, &posed, glyph::figure::paint(context, &posed, spec))
        }
        (Subject::Tree(tree), Kind::Tree(spec)) => tree::paint(context, tree, spec),
        (Subject::Block(block), Kind::Block(spec)) => block::paint(context, block, spec),
        (Subject::Stamp, Kind::Stamp(stamp)) => glyph::stamp::paint(context, stamp),
        _ => unreachable!("a subject is made from its object's kind"),
    }
}

fn hang(context: &PaintContext, spec: &crate::scene::Figure, posed: &Figure, sprite: Sprite) -> Sprite {
    let joint = |joint: usize| posed.point(&spec.breed.species, joint, glam::DVec3::ZERO);
    glyph::stamp::hang(context, spec, posed.height, joint, sprite)
}

fn shadow(context: &PaintContext, subject: &Subject) -> Layer {
    match (subject, &context.object.kind) {
        (_, Kind::Tube(spec)) if spec.style.is_some() => Layer::default(),
        (_, Kind::Figure(spec)) if spec.breed.style.is_some() => Layer::default(),
        (Subject::Figure(posed), Kind::Figure(spec)) => figure::cast_shadow(context, posed, spec),
        (Subject::Mesh(posed), _) => mesh::cast_shadow(context, posed),
        (Subject::Tree(tree), _) => Layer::of_shadow(&tree::shadow(context, tree), context.piece.keep),
        _ => Layer::of_shadow(&context.footprint(), context.piece.keep),
    }
}
