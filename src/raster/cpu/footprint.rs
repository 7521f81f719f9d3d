//! Finds the samples that a body covers. With its primitives prepared along the sun's rays, that is its shadow on the ground.
//!
//! Where a shader takes one tile through all its cones, this takes a batch of pairs through one short loop after another, so that
//! the processor has few branches to guess.

use super::bin::{Bins, Queue, Tile};
use super::cone::{cone_covers, cone_settles};
use super::ray::*;
use super::stone::stone_cover;
use crate::raster::held;
use crate::raster::layout::{ALL_SAMPLES, CLAIM, Footprint, LANES, SAMPLES};
use fearless_simd::prelude::*;

/// The x or the y of every sample.
const fn sample_parts(axis: usize) -> [f32; LANES] {
    let (mut parts, mut n) = ([0.0; LANES], 0);
    while n < LANES {
        parts[n] = [SAMPLES[n].0, SAMPLES[n].1][axis];
        n += 1;
    }
    parts
}

/// What cones cover of a piece.
#[derive(Default)]
pub struct Coverage {
    /// For each square, a bit for each pixel that one cone covers wholly, and the samples of the others.
    full: Vec<u16>,
    samples: Vec<[u16; LANES]>,
    /// For each pair of the batch, the pixels that its cone covers wholly, and those in doubt.
    pub settled: Vec<[u16; 2]>,
    /// For each pixel in doubt: its cone, its place among all, and the ray through its corner.
    doubts: [Queue; 4],
}

impl Coverage {
    pub fn start(&mut self, bins: &Bins) {
        self.full.clear();
        self.full.resize(bins.all().area(), 0);
        self.samples.clear();
        self.samples.resize(bins.all().area(), [0; LANES]);
    }

    /// Adds a batch. Only pixels that no cone covers wholly have their samples looked at, a pixel at a time.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, bins: &Bins) {
        let (cones, planes) = (&bins.primitives.cones[..], &bins.primitives.planes[..]);
        let (indices, squares) = (bins.indices.words(), bins.squares.words());
        self.settled.resize(indices.len(), [0; 2]);
        for ((&index, &square), settled) in indices.iter().zip(squares).zip(&mut self.settled) {
            let (cone, (place, pixels)) = (&cones[index as usize], bins.square(simd, square));
            let [full, doubtful] = cone_settles(cone, ray_at(&cone.basis, pixels));
            *settled = [full.to_bitmask() as u16, doubtful.to_bitmask() as u16];
            self.full[place] |= settled[0];
        }

        self.doubts.iter_mut().for_each(Queue::clear);
        let lanes = Bits::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        let [of_cones, places, across, down] = &mut self.doubts;
        for ((&index, &square), settled) in indices.iter().zip(squares).zip(&self.settled) {
            let (place, pixels) = bins.square(simd, square);
            let (left, [x, y]) =
                (settled[1] & !self.full[place], ray_at(&cones[index as usize].basis, pixels));
            let (count, left) = (left.count_ones(), Mask::from_bitmask(simd, left.into()));
            of_cones.push(bits(simd, index), count);
            places.push((lanes + (place * LANES) as u32).compress(left), count);
            across.push(x.to_bits().compress(left), count);
            down.push(y.to_bits().compress(left), count);
        }

        let offsets = [
            Real::load_array(simd, const { sample_parts(0) }),
            Real::load_array(simd, const { sample_parts(1) }),
        ];
        let (samples, rays) = (self.samples.as_flattened_mut(), across.words().iter().zip(down.words()));
        for ((&index, &place), (&x, &y)) in of_cones.words().iter().zip(places.words()).zip(rays) {
            let corner = [real(simd, f32::from_bits(x)), real(simd, f32::from_bits(y))];
            samples[place as usize] |=
                cone_covers(&cones[index as usize], planes, corner, offsets).to_bitmask() as u16;
        }
    }

    /// The samples so far of a square, by its place in row order.
    #[inline(always)]
    pub fn of<S: Simd>(&self, simd: S, place: usize) -> Bits<S> {
        let full = Mask::from_bitmask(simd, self.full[place].into());
        full.select(bits(simd, ALL_SAMPLES), widen(simd, &self.samples[place]))
    }

    pub fn bytes(&self) -> usize {
        held(&self.full)
            + held(&self.samples)
            + held(&self.settled)
            + self.doubts.iter().map(Queue::bytes).sum::<usize>()
    }
}

#[inline(always)]
fn footprint_of<S: Simd>(cover: Bits<S>) -> Footprint {
    Footprint { cover: narrow(cover), claimed: cover.count_ones().simd_ge(CLAIM).to_bitmask() as u32 }
}

#[inline(always)]
pub fn stone_footprint<S: Simd>(simd: S, bins: &Bins, tile: &Tile) -> Footprint {
    footprint_of(stone_cover(&bins.primitives.stones[0], &bins.primitives.planes, pixel_of(simd, tile)).0)
}

/// Lists the tiles that a piece's cones touch, and their footprints.
#[inline(always)]
pub fn cone_footprints<S: Simd>(
    simd: S,
    bins: &mut Bins,
    coverage: &mut Coverage,
    tiles: &mut Vec<Tile>,
    footprints: &mut Vec<Footprint>,
) {
    coverage.start(bins);
    while bins.next_batch(simd) {
        coverage.add(simd, bins);
    }
    footprints.clear();
    for (place, square) in bins.all().pixels().enumerate() {
        let cover = coverage.of(simd, place);
        if cover.simd_ne(0).any_true() {
            tiles.push(bins.tile(square));
            footprints.push(footprint_of(cover));
        }
    }
}
