//! Finds the samples that a body covers. With its primitives prepared along the sun's rays, that is its shadow on the ground.
//!
//! Where a shader takes one tile through all its cones, this takes a batch of pairs through one short loop after another, so that
//! the processor has few branches to guess.

use super::bin::{Bins, Queue, Tile};
use super::cone::{cone_covers, cone_settles};
use super::ray::*;
use super::stone::stone_cover;
use crate::raster::layout::{ALL_SAMPLES, CLAIM, Footprint, LANES, SAMPLES};
use crate::raster::{held, lengthen};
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

/// What one look at each pixel's middle tells of a pair.
#[derive(Clone, Copy, Default)]
pub struct Settled {
    /// Its square's, in row order.
    pub place: u32,
    /// A bit for each pixel that its cone covers wholly, and for each in doubt.
    pub full: u16,
    pub doubtful: u16,
}

/// The rays through the corners of a pair's pixels, in its cone's axes.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Corners([[f32; LANES]; 2]);

impl Corners {
    #[inline(always)]
    pub fn rays<S: Simd>(&self, simd: S) -> Pair<S> {
        [Real::load_array_ref(simd, &self.0[0]), Real::load_array_ref(simd, &self.0[1])]
    }
}

/// What cones cover of a piece.
#[derive(Default)]
pub struct Coverage {
    /// For each square, a bit for each pixel that one cone covers wholly, and the samples of the others.
    full: Vec<u16>,
    samples: Vec<[u16; LANES]>,
    /// These have one for each pair of the batch, and perhaps more.
    pub settled: Vec<Settled>,
    pub corners: Vec<Corners>,
    /// Each pixel in doubt, as its pair above its lane.
    doubts: Queue,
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
        lengthen(&mut self.settled, indices.len());
        lengthen(&mut self.corners, indices.len());
        let (settled, corners) = (&mut self.settled[..indices.len()], &mut self.corners[..indices.len()]);
        for (pair, (&index, &square)) in indices.iter().zip(squares).enumerate() {
            let (cone, (place, pixels)) = (&cones[index as usize], bins.square(simd, square));
            let rays = ray_at(&cone.basis, pixels);
            let [full, doubtful] = cone_settles(cone, rays);
            let (full, doubtful) = (full.to_bitmask() as u16, doubtful.to_bitmask() as u16);
            settled[pair] = Settled { place: place as u32, full, doubtful };
            corners[pair] = Corners([rays[0].into(), rays[1].into()]);
            self.full[place] |= full;
        }

        self.doubts.clear();
        let mut lanes = Bits::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        for own in &*settled {
            let left = own.doubtful & !self.full[own.place as usize];
            self.doubts.push(lanes.compress(Mask::from_bitmask(simd, left.into())), left.count_ones());
            lanes += LANES as u32;
        }

        let offsets = [
            Real::load_array(simd, const { sample_parts(0) }),
            Real::load_array(simd, const { sample_parts(1) }),
        ];
        for &doubt in self.doubts.words() {
            let (pair, lane) = (doubt as usize / LANES, doubt as usize % LANES);
            let corner = [real(simd, corners[pair].0[0][lane]), real(simd, corners[pair].0[1][lane])];
            let met = cone_covers(&cones[indices[pair] as usize], planes, corner, offsets);
            self.samples[settled[pair].place as usize][lane] |= met.to_bitmask() as u16;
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
            + held(&self.corners)
            + self.doubts.bytes()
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
    for (place, square) in bins.all().pixels().enumerate() {
        let cover = coverage.of(simd, place);
        if cover.simd_ne(0).any_true() {
            lengthen(footprints, tiles.len() + 1);
            footprints[tiles.len()] = footprint_of(cover);
            tiles.push(bins.tile(square));
        }
    }
}
