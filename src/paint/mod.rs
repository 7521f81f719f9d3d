//! Turns the rasterizer's pixels into materials and steps, by a pixel artist's rules.
//!
//! Each object is painted alone, as a sprite, so that nothing in front of it and no edge of the canvas can
//! change its paint. The sprites are then depth-tested into a band, and the band is laid over the ground.

mod band;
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
mod sheaf;
mod sprite;
mod stone;
mod tidy;
mod tree;
mod tube;

pub use sheaf::Sheaf;

use crate::grid::Grid;
use crate::model::{Figure, Stage, Subject};
use crate::raster::{Aspect, Chunk, Piece};
use crate::scene::Kind;
use band::{Layer, Look};
use rayon::prelude::*;
use sprite::{Easel, Sprite};

/// Paints a chunk's pieces. There is a subject for each of the chunk's bodies.
pub fn paint(stage: &Stage, subjects: &[Subject], chunk: &Chunk, sheaf: &mut Sheaf) {
    let layer = |piece: &Piece| {
        let (easel, subject) = (Easel::new(stage, chunk, piece), &subjects[piece.body]);
        let look = match piece.aspect {
            Aspect::Seen => Look::Object(object(&easel, subject)),
            Aspect::Shadow => Look::Shadow(shadow(&easel, subject)),
        };
        Layer::new(&easel, subject, look)
    };
    let mut layers: Vec<Layer> = chunk.pieces.par_iter().map(layer).collect();
    layers.extend(plain::marks(stage, subjects, chunk));
    sheaf.add(stage.scene, layers);
}

fn object(easel: &Easel, subject: &Subject) -> Sprite {
    match (subject, &easel.object.kind) {
        (Subject::Tube(tube), Kind::Tube(spec)) => match &spec.style {
            Some(style) => plain::paint(easel, style, &tube.spans),
            None => tube::paint(easel, tube, spec.material),
        },
        (Subject::Stone(stone), Kind::Stone(spec)) if stone.traced => {
            stone::paint(easel, stone, spec.material)
        }
        (Subject::Stone(stone), Kind::Stone(spec)) => glyph::stone::paint(easel, stone, spec.material),
        (Subject::Log(log), Kind::Log(spec)) if log.traced => log::paint(easel, log, spec),
        (Subject::Log(log), Kind::Log(spec)) => glyph::log::paint(easel, log, spec),
        (Subject::Figure(posed), Kind::Figure(spec)) => {
            let sprite = match &spec.breed.style {
                Some(style) => plain::paint(easel, style, &plain::spans_of(posed)),
                None => figure::paint(easel, posed, spec),
            };
            glyph::stamp::hang(easel, posed, spec, sprite)
        }
        (Subject::FigureGlyph(_), Kind::Figure(spec)) => {
            let posed = Figure::glyph(easel.object, spec, &easel.stage.camera.at(easel.object.at));
            glyph::stamp::hang(easel, &posed, spec, glyph::figure::paint(easel, &posed, spec))
        }
        (Subject::Tree(tree), Kind::Tree(spec)) => tree::paint(easel, tree, spec),
        (Subject::Stamp, Kind::Stamp(stamp)) => glyph::stamp::paint(easel, stamp),
        _ => unreachable!("a subject is made from its object's kind"),
    }
}

/// The samples of each ground pixel that an object's shadow darkens.
fn shadow(easel: &Easel, subject: &Subject) -> Grid<u16> {
    match (subject, &easel.object.kind) {
        (_, Kind::Tube(spec)) if spec.style.is_some() => Grid::default(),
        (_, Kind::Figure(spec)) if spec.breed.style.is_some() => Grid::default(),
        (Subject::Figure(posed), Kind::Figure(spec)) => figure::cast_shadow(easel, posed, spec),
        (Subject::Tree(tree), _) => tree::shadow(easel, tree),
        _ => easel.footprint(),
    }
}
