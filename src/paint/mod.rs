//! Turns the rasterizer's pixels into materials and steps, by a pixel artist's rules.
//!
//! Each object is painted alone, as a sprite, so that nothing in front of it and no edge of the canvas can
//! change its paint. The sprites are then depth-tested into a band, and the band is laid over the ground.

mod band;
mod compositor;
mod figure;
mod finish;
mod glyph;
mod ground;
mod hull;
mod line;
mod log;
mod outline;
mod plain;
mod scenery;
mod sprite;
mod stone;
mod tidy;
mod tree;
mod tube;

pub use compositor::Compositor;

use crate::grid::Grid;
use crate::model::{Figure, PreparedScene, Subject};
use crate::raster::{Aspect, Chunk, Piece};
use crate::scene::Kind;
use band::{Layer, Look};
use rayon::prelude::*;
use sprite::{PaintContext, Sprite};

/// Paints a chunk's pieces. There is a subject for each of the chunk's bodies.
pub fn paint(prepared: &PreparedScene, subjects: &[Subject], chunk: &Chunk, compositor: &mut Compositor) {
    let layer = |piece: &Piece| {
        let (context, subject) = (PaintContext::new(prepared, chunk, piece), &subjects[piece.body]);
        let look = match piece.aspect {
            Aspect::Seen => Look::Object(object(&context, subject)),
            Aspect::Shadow => Look::Shadow(shadow(&context, subject)),
        };
        Layer::new(&context, subject, look)
    };
    let mut layers: Vec<Layer> = chunk.pieces.par_iter().map(layer).collect();
    layers.extend(plain::marks(prepared, subjects, chunk));
    compositor.add(prepared.scene, layers);
}

fn object(context: &PaintContext, subject: &Subject) -> Sprite {
    match (subject, &context.object.kind) {
        (Subject::Tube(tube), Kind::Tube(spec)) => match &spec.style {
            Some(style) => plain::paint(context, style, &tube.spans),
            None => tube::paint(context, tube, spec.material),
        },
        (Subject::Stone(stone), Kind::Stone(spec)) if stone.traced => {
            stone::paint(context, stone, spec.material)
        }
        (Subject::Stone(stone), Kind::Stone(spec)) => glyph::stone::paint(context, stone, spec.material),
        (Subject::Log(log), Kind::Log(spec)) if log.traced => log::paint(context, log, spec),
        (Subject::Log(log), Kind::Log(spec)) => glyph::log::paint(context, log, spec),
        (Subject::Figure(posed), Kind::Figure(spec)) => {
            let sprite = match &spec.breed.style {
                Some(style) => plain::paint(context, style, &plain::spans_of(posed)),
                None => figure::paint(context, posed, spec),
            };
            glyph::stamp::hang(context, posed, spec, sprite)
        }
        (Subject::FigureGlyph(_), Kind::Figure(spec)) => {
            let posed = Figure::glyph(context.object, spec, &context.prepared.camera.at(context.object.at));
            glyph::stamp::hang(context, &posed, spec, glyph::figure::paint(context, &posed, spec))
        }
        (Subject::Tree(tree), Kind::Tree(spec)) => tree::paint(context, tree, spec),
        (Subject::Stamp, Kind::Stamp(stamp)) => glyph::stamp::paint(context, stamp),
        _ => unreachable!("a subject is made from its object's kind"),
    }
}

/// The samples of each ground pixel that an object's shadow darkens.
fn shadow(context: &PaintContext, subject: &Subject) -> Grid<u16> {
    match (subject, &context.object.kind) {
        (_, Kind::Tube(spec)) if spec.style.is_some() => Grid::default(),
        (_, Kind::Figure(spec)) if spec.breed.style.is_some() => Grid::default(),
        (Subject::Figure(posed), Kind::Figure(spec)) => figure::cast_shadow(context, posed, spec),
        (Subject::Tree(tree), _) => tree::shadow(context, tree),
        _ => context.footprint(),
    }
}
