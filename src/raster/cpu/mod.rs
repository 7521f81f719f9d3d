//! The shaders' twins. A vector's sixteen lanes are a tile's sixteen pixels, in whatever instructions the processor
//! has. Nothing is fused, so every processor gives the same bits.
//!
//! Where the shaders run each stage over many pieces, one thread here takes a piece through all the stages and then
//! paints it, so that its tiles never leave that core's cache.

mod bin;
mod cone;
mod footprint;
mod mesh;
mod mesh_shadow;
mod prepare;
mod ray;
mod resolve;
mod shadow;
mod skin;
mod stone;
mod sun_grid;
mod trace;
mod triangles;

pub use bin::Tile;
pub use sun_grid::Sunlight;
pub use trace::TileHits;

use super::layout::Footprint;
use super::pieces::{Aspect, Piece};
use super::shape::{Body, Setting};
use super::traced::{Tiles, Traced};
use super::{held, lengthen};
use bin::Bins;
use fearless_simd::{Level, dispatch};
use footprint::Coverage;
use mesh::MeshScratch;
use rayon::prelude::*;
use trace::Surfaces;

/// The work on more tiles than this, of a stone or in the sun, is shared out among the cores, so many to a task.
const BATCH: usize = 512;

/// Runs `$kernel` on each pair of `$input` and `$output`, which is made long enough.
macro_rules! kernel {
    ($level:expr, $input:expr, $output:expr, |$simd:ident, $each:ident, $result:ident| $kernel:expr) => {{
        lengthen($output, $input.len());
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
    coverage: Coverage,
    surfaces: Surfaces,
    tiles: Vec<Tile>,
    mesh: MeshScratch,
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
        let (Self { bins, coverage, surfaces, tiles, mesh, hits, footprints, probes }, body) =
            (self, &bodies[piece.body]);
        let (mut link, is_seen) = (0, piece.aspect == Aspect::Seen);
        tiles.clear();
        if let Some(posed) = body.mesh() {
            mesh.draw(level, setting, body, posed, piece);
            match is_seen {
                true => link = mesh.take_hits(level, tiles, hits),
                false => mesh.take_footprints(tiles, footprints),
            }
        } else {
            bins.start(level, setting, body, piece);
            match (bins.primitives.stones.is_empty(), is_seen) {
                (true, true) => dispatch!(level, simd => surfaces.trace(simd, bins, coverage, tiles, hits)),
                (true, false) => {
                    dispatch!(level, simd => footprint::cone_footprints(simd, bins, coverage, tiles, footprints))
                }
                (false, true) => {
                    bins.stone_tiles(tiles);
                    kernel!(level, tiles, hits, |simd, tile, own| *own = trace::trace_stone(simd, bins, tile))
                }
                (false, false) => {
                    bins.stone_tiles(tiles);
                    kernel!(level, tiles, footprints, |simd, tile, own| *own =
                        footprint::stone_footprint(simd, bins, tile))
                }
            }
        }
        let fragments = (link, &mesh.fragments[..]);
        if piece.aspect == Aspect::Shadow {
            return Traced { body, piece, probes: &[], tiles: Tiles::Shadow(tiles, footprints), fragments };
        }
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
        Traced { body, piece, probes, tiles: Tiles::Seen(tiles, hits), fragments }
    }

    pub fn bytes(&self) -> usize {
        self.bins.bytes()
            + self.coverage.bytes()
            + self.surfaces.bytes()
            + held(&self.tiles)
            + self.mesh.bytes()
            + held(&self.hits)
            + held(&self.footprints)
    }
}
