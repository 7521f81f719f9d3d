//! The rasterizer: bodies in, coverage, depth, normals and shadows out.
//!
//! ```text
//! bins ─→ trace ─→ shadow ─→ resolve        trace      each body alone, so that painters see it whole
//!    └──→ footprint ───────────┘            footprint  each body's shadow on the ground
//!                                           shadow     where other bodies keep the sun off
//!                                           resolve    the z-buffer: one owner a pixel
//! ```
//!
//! Each stage is a file in `shaders/` and a file of the same name in `cpu/`.

mod adapter;
mod bins;
mod buffers;
mod cpu;
#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
mod gpu;
mod layer;
#[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "some of it is for the shaders"))]
mod layout;
mod prepare;
mod shape;
mod sun;
#[cfg(all(test, feature = "gpu"))]
mod tests;

pub use adapter::Adapter;
pub use bins::{Aspect, Piece, Windows};
pub use buffers::RasterBuffers;
#[cfg(all(test, feature = "gpu"))]
pub use gpu::fault_injection::{LOSE_NEW_DEVICES, alone};
pub use gpu::{Gpu, adapters};
pub use layer::{Chunk, Hit};
pub use layout::CLAIM;
pub use shape::*;
pub use sun::SunAxes;

use crate::error::Result;
use crate::grid::Rect;
use bins::Work;
use layout::{Footprint, Hits, Resolved};
use std::sync::{Arc, OnceLock};
use sun::Sunlight;

/// What a back end makes of some `Work`.
#[derive(Default)]
pub struct Output {
    hits: Vec<Hits>,
    footprints: Vec<Footprint>,
    /// Not 0 for each probe in shade.
    probes: Vec<u32>,
    resolved: Vec<Resolved>,
}

/// How much is sent to a back end at once. No value here changes a result.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub pixels: usize,
    pub primitives: usize,
    /// This also bounds the loop in `resolve`.
    pub pieces: usize,
}

impl Default for Budget {
    /// Keeps every buffer well within the 128 MiB that any adapter can bind.
    fn default() -> Self {
        Self { pixels: 4 << 20, primitives: 1 << 18, pieces: 30_000 }
    }
}

fn held<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}

/// For each probe of some bodies, in order, whether another of them shades it. It is found on the CPU.
pub fn shaded_probes(setting: &Setting, bodies: &[Body]) -> Vec<bool> {
    let probes = bodies.iter().enumerate().flat_map(|(index, body)| bins::probes(setting, body, index));
    let (work, mut output) = (Work { probes: probes.collect(), ..Work::default() }, Output::default());
    cpu::run(&work, &Sunlight::new(setting, bodies, usize::MAX), &mut output);
    output.probes.iter().map(|&shaded| shaded != 0).collect()
}

pub struct Rasterizer {
    gpu: Option<gpu::Session>,
    pub budget: Budget,
    work: Work,
    output: Output,
}

impl Rasterizer {
    /// Runs the shaders on `gpu`, or else their twins.
    pub fn new(gpu: Option<Arc<Gpu>>) -> Self {
        Self {
            gpu: gpu.map(gpu::Session::new),
            budget: Budget::default(),
            work: Work::default(),
            output: Output::default(),
        }
    }

    /// The memory that it works in on the host.
    pub fn scratch_bytes(&self) -> usize {
        let Output { hits, footprints, probes, resolved } = &self.output;
        self.work.bytes() + held(hits) + held(footprints) + held(probes) + held(resolved)
    }

    /// Draws some pieces of `bodies`, which are in order of body, and hands them over a chunk at a time. The shapes
    /// of one body must be all cones or one stone. The z-buffer is made only for the region that `resolve` gives.
    pub fn draw(
        &mut self,
        setting: &Setting,
        bodies: &[Body],
        pieces: &mut [Piece],
        resolve: Option<Rect>,
        mut take: impl FnMut(&Chunk),
    ) -> Result<()> {
        let (mut rest, sunlight) = (pieces, OnceLock::new());
        while !rest.is_empty() {
            let (mut pixels, mut primitives) = (0, 0);
            let fits = rest.iter().take(self.budget.pieces).take_while(|piece| {
                pixels += piece.window.grow(layout::TILE / 2).area();
                primitives += bodies[piece.body].shapes.len();
                pixels <= self.budget.pixels && primitives <= self.budget.primitives
            });
            let count = fits.count().max(1);
            let (pieces, later) = rest.split_at_mut(count);
            rest = later;
            // Each of the two has stretches on one thread, which the other fills.
            let bin = || {
                self.work.fill(setting, bodies, pieces);
                if let Some(region) = resolve {
                    self.work.stack(bodies, pieces, region);
                }
            };
            let ((), sunlight) = rayon::join(bin, || {
                sunlight.get_or_init(|| Sunlight::new(setting, bodies, self.budget.primitives))
            });
            match &mut self.gpu {
                Some(session) => session.run(&self.work, sunlight, &mut self.output)?,
                None => cpu::run(&self.work, sunlight, &mut self.output),
            }
            for piece in pieces
                .iter()
                .filter(|piece| piece.aspect == Aspect::Seen && bodies[piece.body].shaded == Some(true))
            {
                self.output.probes[piece.probes.clone()].fill(1);
                let covers =
                    self.output.hits[piece.tiles.clone()].iter_mut().flat_map(|hits| &mut hits.cover);
                covers.for_each(|cover| *cover |= layout::SHADED);
            }
            take(&Chunk { bodies, pieces, work: &self.work, output: &self.output });
        }
        Ok(())
    }
}
