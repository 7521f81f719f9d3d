//! The shaders' twins. A vector's sixteen lanes are a workgroup's sixteen invocations, in whatever
//! instructions the processor has. Nothing is fused, so every processor gives the same bits.

mod cone;
mod footprint;
mod ray;
mod resolve;
mod shadow;
mod stone;
mod trace;

use super::Output;
use super::bins::Work;
use super::sun::Sunlight;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

/// Tiles to a task.
const BATCH: usize = 128;

/// Sizes `$output` to match `$input`, and runs `$kernel` on each pair, on all cores.
macro_rules! kernel {
    ($level:expr, $input:expr, $output:expr, |$simd:ident, $each:ident, $result:ident| $kernel:expr) => {{
        $output.resize($input.len(), Default::default());
        $input.par_chunks(BATCH).zip($output.par_chunks_mut(BATCH)).for_each(|(input, output)| {
            dispatch!($level, $simd => for ($each, $result) in input.iter().zip(output) {
                $kernel;
            })
        })
    }};
}

pub fn run(work: &Work, sunlight: &Sunlight, output: &mut Output) {
    run_at(Level::new(), work, sunlight, output);
}

pub fn run_at(level: Level, work: &Work, sunlight: &Sunlight, output: &mut Output) {
    let Output { hits, footprints, probes, resolved } = output;
    kernel!(level, work.seen.tiles, hits, |simd, tile, hits| trace::trace(simd, &work.seen, tile, hits));
    kernel!(level, work.shadows.tiles, footprints, |simd, tile, footprint| {
        footprint::footprint(simd, &work.shadows, tile, footprint)
    });
    probes.clear();
    probes.resize(work.probes.len(), 0);
    for grid in &sunlight.grids {
        let origins = &sunlight.origins;
        kernel!(level, work.seen.tiles, hits, |simd, tile, hits| shadow::shadow(
            simd, grid, origins, tile, hits
        ));
        kernel!(level, work.probes, probes, |simd, probe, shaded| shadow::probe(
            simd, grid, origins, probe, shaded
        ));
    }
    kernel!(level, work.stacks, resolved, |simd, stack, resolved| {
        resolve::resolve(simd, &work.stack_lists, hits, footprints, stack, resolved)
    });
}
