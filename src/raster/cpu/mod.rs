//! The shaders' twins. A vector's sixteen lanes are a tile's sixteen pixels, in whatever instructions the processor
//! has. Nothing is fused, so every processor gives the same bits.
//!
//! Where the shaders run each stage over many pieces, one thread here takes a piece through all the stages and then
//! paints it, so that its tiles never leave that core's cache.

mod bin;
mod cone;
mod footprint;
mod prepare;
mod ray;
mod shadow;
mod stone;
mod sun_grid;
mod trace;

pub use bin::Tile;
pub use sun_grid::Sunlight;
pub use trace::TileHits;

use super::held;
use super::layout::Footprint;
use super::pieces::{Aspect, Piece};
use super::shape::{Body, Setting};
use super::traced::{Tiles, Traced};
use bin::Bins;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

/// A piece with more tiles than this is shared out among the cores, so many to a task.
const BATCH: usize = 512;

/// Runs `$kernel` on each pair of `$input` and `$output`, which is made long enough.
macro_rules! kernel {
    ($level:expr, $input:expr, $output:expr, |$simd:ident, $each:ident, $result:ident| $kernel:expr) => {{
        $output.resize($output.len().max($input.len()), Default::default());
        let batch = |(input, output): (&[_], &mut [_])| {
            dispatch!($level, $simd => for ($each, $result) in input.iter().zip(output) {
                $kernel;
            })
        };
        match $input.len() <= BATCH {
            true => batch((&$input[..], &mut $output[..])),
            false => $input.par_chunks(BATCH).zip($output.par_chunks_mut(BATCH)).for_each(batch),
        }
    }};
}

/// Memory that serves one piece after another.
#[derive(Default)]
pub struct Scratch {
    bins: Bins,
    hits: Vec<TileHits>,
    footprints: Vec<Footprint>,
    probes: Vec<u32>,
}

/// Replaces `shaded` with a word for each probe of the body at this index, which is not 0 if another shades it.
pub fn probe(
    level: Level,
    setting: &Setting,
    bodies: &[Body],
    index: usize,
    light: &Sunlight,
    shaded: &mut Vec<u32>,
) {
    shaded.clear();
    shaded.resize(bodies[index].probes.len(), 0);
    for grid in light.grids.iter().filter(|_| bodies[index].shaded.is_none()) {
        dispatch!(level, simd => for (probe, shaded) in bodies[index].probes(setting, index).zip(&mut *shaded) {
            shadow::probe(simd, grid, &light.origins, &probe, shaded);
        });
    }
}

impl Scratch {
    pub fn trace<'a>(
        &'a mut self,
        level: Level,
        setting: &Setting,
        bodies: &'a [Body],
        piece: &'a Piece,
        light: &Sunlight,
    ) -> Traced<'a> {
        let (Self { bins, hits, footprints, probes }, body) = (self, &bodies[piece.body]);
        bins.fill(setting, body, piece);
        let (bins, tiles) = (&*bins, &bins.tiles);
        if piece.aspect == Aspect::Shadow {
            kernel!(level, tiles, footprints, |simd, tile, own| footprint::footprint(simd, bins, tile, own));
            return Traced { body, piece, probes: &[], tiles: Tiles::Shadow(tiles, footprints) };
        }
        kernel!(level, tiles, hits, |simd, tile, own| trace::trace(simd, bins, tile, own));
        for grid in light.grids.iter().filter(|_| body.shaded.is_none()) {
            let index = piece.body as u32;
            kernel!(level, tiles, hits, |simd, tile, own| shadow::shadow(
                simd,
                grid,
                &light.origins,
                index,
                tile,
                own
            ));
        }
        probe(level, setting, bodies, piece.body, light, probes);
        Traced { body, piece, probes, tiles: Tiles::Seen(tiles, hits) }
    }

    pub fn bytes(&self) -> usize {
        self.bins.bytes() + held(&self.hits) + held(&self.footprints)
    }
}
