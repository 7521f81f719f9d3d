//! The rasterizer: bodies in, coverage, depth, normals and shadows out.
//!
//! ```text
//! prepare ─→ bin ─→ trace ─→ shadow ─→ pack       trace      each body alone, so that painters see it whole
//!    │        └───→ footprint ──│───────┘         footprint  each body's shadow on the ground
//!    └─────→ sun_grid ──────────┘                 shadow     where other bodies keep the sun off
//!
//! skin ─→ triangles ─→ resolve ─→ shadow ─→ pack  for a mesh, and its shadow on the ground
//!   └───→ mesh_shadow ──────────────┘
//! ```
//!
//! Each stage is a file in `shaders/` and a file of the same name in `cpu/`, but for `pack`, which only shortens what
//! comes back from a device.

mod buffers;
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "some of it is for the shaders"))]
mod layout;
mod pieces;
mod posed;
mod shape;
mod solid;
mod sun;
#[cfg(all(test, feature = "gpu"))]
mod tests;
mod traced;

pub use buffers::{RasterBuffers, Uneven};
pub use layout::{CLAIM, SAMPLE_BITS};
pub use pieces::{Aspect, Piece, Windows};
pub use posed::{MAX_MESH_REACH, Posed};
pub use shape::*;
pub use sun::SunAxes;
pub use traced::{Fragment, Hit, Traced};
#[cfg(all(test, feature = "gpu"))]
pub use {gpu::SHADERS, layout::layouts};

use crate::device::Commands;
use crate::error::Result;
use crate::lock::lock;
use cpu::{Scratch, Sunlight};
use fearless_simd::Level;
use rayon::prelude::*;
use std::sync::Mutex;
use std::time::Duration;
use web_time::Instant;

/// The most pieces to a task.
const SHARE: usize = 8;

/// How much is sent to a back end at once. No value here changes a result.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub pixels: usize,
    pub primitives: usize,
    pub pieces: usize,
}

impl Default for Budget {
    /// Keeps every buffer within the 128 MiB that any adapter can bind.
    fn default() -> Self {
        Self { pixels: 6 << 20, primitives: 1 << 17, pieces: 30_000 }
    }
}

/// What is to be drawn. The shapes of one body must be all cones, one stone or one mesh.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub setting: &'a Setting,
    pub bodies: &'a [Body],
    pub pieces: &'a [Piece],
    /// Whether every sample is wanted, where the painters need only know which pixels are claimed.
    #[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "the CPU has them all anyway"))]
    pub all_samples: bool,
}

impl<'a> Work<'a> {
    /// Its pieces, in order, in chunks that each fit a budget unless one piece alone is over it.
    fn chunks(self, budget: Budget) -> impl Iterator<Item = Work<'a>> {
        let mut rest = self.pieces;
        std::iter::from_fn(move || {
            let (mut pixels, mut primitives) = (0, 0);
            let fits = rest.iter().take(budget.pieces).take_while(|piece| {
                pixels += piece.pixels();
                primitives += self.bodies[piece.body].shapes.len();
                pixels <= budget.pixels && primitives <= budget.primitives
            });
            let pieces;
            (pieces, rest) = rest.split_at_checked(fits.count().max(1))?;
            Some(Self { pieces, ..self })
        })
    }
}

fn held<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}

/// Makes a list that is used again and again this long at least, with little room to spare.
#[inline]
fn lengthen<T: Clone + Default>(list: &mut Vec<T>, length: usize) {
    if list.len() < length {
        list.reserve_exact(length + length / 8 - list.len());
        list.resize(list.capacity(), T::default());
    }
}

/// For each probe of some bodies, in order, whether another of them shades it. It is found on the CPU.
pub fn shaded_probes(setting: &Setting, bodies: &[Body]) -> Vec<bool> {
    let light = Sunlight::new(setting, bodies);
    let of = |index: usize| {
        let mut shaded = Vec::new();
        cpu::probe(Level::new(), setting, bodies, index, &light, &mut shaded);
        shaded.into_iter().map(|shaded| shaded != 0)
    };
    (0..bodies.len()).into_par_iter().with_min_len(256).flat_map_iter(of).collect()
}

/// Traces one small shape on this thread, for a painter that works from a shape of its own.
pub fn trace_alone<T>(setting: &Setting, frame: Frame, shape: Shape, paint: impl FnOnce(&Traced) -> T) -> T {
    thread_local!(static SPARE: std::cell::Cell<Scratch> = Default::default());
    let body_is_mesh = matches!(shape.form, Form::Mesh(_));
    let (shapes, mut scratch) = (vec![shape], SPARE.take());
    let window =
        bounds(&shapes, &setting.view(&frame)).grow(2).intersect(crate::grid::Rect::default().grow(128));
    let bodies = [Body { frame, shapes, window, shaded: Some(false), ..Body::default() }];
    let piece = Piece {
        body: 0,
        aspect: Aspect::Seen,
        window,
        keep: window,
        whole: true,
        has_fragments: body_is_mesh,
    };
    let painted = paint(&scratch.trace(Level::new(), setting, &bodies, &piece, &Sunlight::default()));
    SPARE.set(scratch);
    painted
}

pub struct Rasterizer {
    pub budget: Budget,
    level: Level,
    spare: Mutex<Vec<Scratch>>,
    #[cfg(feature = "gpu")]
    session: gpu::Session,
}

impl Default for Rasterizer {
    fn default() -> Self {
        Self {
            budget: Budget::default(),
            level: Level::new(),
            spare: Mutex::default(),
            #[cfg(feature = "gpu")]
            session: gpu::Session::default(),
        }
    }
}

impl Rasterizer {
    /// The memory that it works in on the host.
    pub fn scratch_bytes(&self) -> usize {
        lock(&self.spare).iter().map(Scratch::bytes).sum()
    }

    /// Draws with the shaders if it is given a device, which must always be the same, or else with their twins. Each
    /// piece goes to `paint`, on all cores, and the results go to `take` in order, some at a time. Returns the share
    /// of its time that went on those two.
    pub fn draw<T: Send>(
        &mut self,
        device: Option<&mut Commands>,
        work: Work,
        paint: impl Fn(&Traced) -> T + Sync,
        mut take: impl FnMut(Vec<T>),
    ) -> Result<Duration> {
        match device {
            _ if work.pieces.is_empty() => return Ok(Duration::ZERO),
            #[cfg(feature = "gpu")]
            Some(commands) => {
                // Meshes that are too large for a device are left to the twin, which draws the same samples.
                let fits = self.session.start(commands, work.bodies)?;
                if fits {
                    return self.session.draw(commands, work, self.budget, paint, take);
                }
            }
            _ => {}
        }
        let (light, mut painting) = (Sunlight::new(work.setting, work.bodies), Duration::ZERO);

        let share = |pieces: &[Piece]| {
            let (mut scratch, mut times) = (lock(&self.spare).pop().unwrap_or_default(), [Duration::ZERO; 2]);
            let one = |piece| {
                let start = Instant::now();
                let traced = scratch.trace(self.level, work.setting, work.bodies, piece, &light);
                let (tracing, painted) = (start.elapsed(), paint(&traced));
                times = [times[0] + start.elapsed() - tracing, times[1] + tracing];
                painted
            };
            let painted: Vec<T> = pieces.iter().map(one).collect();
            lock(&self.spare).push(scratch);
            (painted, times)
        };
        for chunk in work.chunks(self.budget) {
            let (start, size) =
                (Instant::now(), (chunk.pieces.len() / (8 * rayon::current_num_threads())).clamp(1, SHARE));
            let (painted, times): (Vec<_>, Vec<_>) =
                chunk.pieces.par_chunks(size).with_max_len(1).map(share).unzip();
            let [paints, traces] = [0, 1].map(|n| times.iter().map(|own| own[n].as_secs_f64()).sum::<f64>());
            let tracing = start.elapsed().mul_f64(traces / (paints + traces).max(1e-9));
            take(painted.into_iter().flatten().collect());
            painting += start.elapsed().saturating_sub(tracing);
        }
        Ok(painting)
    }
}
