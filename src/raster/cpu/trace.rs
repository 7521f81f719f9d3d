//! Draws the tiles of one body: their covered samples, and depth, normal and shape at the one nearest the centre.

use super::bin::{Bins, Tile};
use super::cone::{cone_covers, cone_surface};
use super::footprint::Coverage;
use super::ray::*;
use super::stone::{stone_cover, stone_surface};
use crate::raster::layout::{CLAIM, LANES, NORMAL_BIAS, NORMAL_UNIT, TIE};
use crate::raster::shape::DEPTH_UNITS;
use crate::raster::{held, lengthen};
use fearless_simd::{i32x16, prelude::*};

/// `Hits`, with what `pack.wgsl` works out from them. Only a pixel that is claimed has a surface.
#[derive(Clone, Copy, Default)]
pub struct TileHits {
    pub cover: [u16; LANES],
    pub z: [f32; LANES],
    /// `z` in `DEPTH_UNITS`.
    pub depth: [i32; LANES],
    pub normal: [u32; LANES],
    pub tag: [u32; LANES],
    /// A bit for each lane.
    pub claimed: u32,
    pub shaded: u32,
}

#[inline(always)]
fn pack_normal<S: Simd>(normal: Triple<S>) -> Bits<S> {
    let mut packed = bits(normal[0].simd, 0);
    for (part, shift) in scaled(normal, over_length(normal) * NORMAL_UNIT).into_iter().zip([0, 10, 20]) {
        packed |= (part + NORMAL_BIAS).to_int::<Bits<S>>() << shift;
    }
    packed
}

/// The surface that each pixel of a square shows.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Nearest {
    z: [f32; LANES],
    normal: [[f32; LANES]; 3],
    tag: [u32; LANES],
}

#[inline(always)]
fn hits_of<S: Simd>(cover: Bits<S>, z: Real<S>, normal: Triple<S>, tag: Bits<S>) -> TileHits {
    let (simd, units) = (z.simd, z * DEPTH_UNITS as f32);
    let rounded =
        units.floor() + (units - units.floor()).simd_ge(0.5).select(real(simd, 1.0), real(simd, 0.0));
    TileHits {
        cover: narrow(cover),
        z: z.into(),
        depth: rounded.to_int::<i32x16<S>>().into(),
        normal: pack_normal(normal).into(),
        tag: tag.into(),
        claimed: cover.count_ones().simd_ge(CLAIM).to_bitmask() as u32,
        shaded: 0,
    }
}

#[inline(always)]
pub fn trace_stone<S: Simd>(simd: S, bins: &Bins, tile: &Tile) -> TileHits {
    let (pixel, stone, planes) = (pixel_of(simd, tile), &bins.primitives.stones[0], &bins.primitives.planes);
    let (cover, inside) = stone_cover(stone, planes, pixel);
    let claimed = cover.count_ones().simd_ge(CLAIM);
    if claimed.all_false() {
        return TileHits { cover: narrow(cover), ..TileHits::default() };
    }
    let point = sample_in(pixel, lowest_bit(cover));
    let surface = stone_surface(stone, planes, ray_at(&stone.basis, point), inside, claimed);
    hits_of(cover, view_z(&stone.basis, point, surface.z), surface.normal, bits(simd, stone.tag))
}

/// Which cone each pixel of a piece shows.
#[derive(Default)]
pub struct Surfaces {
    /// For each square, the bit of the sample at which each pixel's surface was found, or 0 if `nearest` has none yet.
    samples: Vec<[u16; LANES]>,
    /// For each square, its place in `nearest`, from 1 up to `used`, or 0 if it has none.
    slots: Vec<u32>,
    nearest: Vec<Nearest>,
    used: u32,
    /// The pairs of the batch that cover some pixel's best sample, and those pixels.
    contenders: Vec<(u32, u16)>,
}

impl Surfaces {
    /// Takes in a batch whose coverage is known.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, bins: &Bins, coverage: &Coverage) {
        let (cones, planes) = (&bins.primitives.cones[..], &bins.primitives.planes[..]);
        let (indices, squares) = (bins.indices.words(), bins.squares.words());
        lengthen(&mut self.contenders, indices.len());
        let mut count = 0;
        for (pair, ((&index, own), corners)) in
            indices.iter().zip(&coverage.settled).zip(&coverage.corners).enumerate()
        {
            let best = lowest_bit(coverage.of(simd, own.place as usize));
            let offsets = sample_in([real(simd, 0.0); 2], best);
            let met = cone_covers(&cones[index as usize], planes, corners.rays(simd), offsets);
            let contends = own.full | own.doubtful & (met & best.simd_ne(0)).to_bitmask() as u16;
            self.contenders[count] = (pair as u32, contends);
            count += usize::from(contends != 0);
        }
        for &(pair, contends) in &self.contenders[..count] {
            let (cone, (place, pixels)) =
                (&cones[indices[pair as usize] as usize], bins.square(simd, squares[pair as usize]));
            let (best, known) = (lowest_bit(coverage.of(simd, place)), widen(simd, &self.samples[place]));
            let (slot, is_new) = (self.slots[place], self.slots[place] == 0);
            self.used += u32::from(is_new);
            self.slots[place] = std::hint::select_unpredictable(is_new, self.used, slot);
            lengthen(&mut self.nearest, self.used as usize + 1);
            let (point, nearest) = (sample_in(pixels, best), &mut self.nearest[self.slots[place] as usize]);
            let surface = cone_surface(cone, planes, ray_at(&cone.basis, point));
            let (here, z) = (view_z(&cone.basis, point, surface.z), Real::load_array(simd, nearest.z));
            // The first cone on a pixel's best sample wins outright.
            let wins =
                Mask::from_bitmask(simd, contends.into()) & (known.simd_ne(best) | here.simd_gt(z + TIE));
            self.samples[place] = narrow(wins.select(best, known));
            nearest.z = wins.select(here, z).into();
            nearest.tag = wins.select(bits(simd, cone.tag), Bits::load_array(simd, nearest.tag)).into();
            for (part, new) in nearest.normal.iter_mut().zip(view_normal(&cone.basis, surface.normal)) {
                *part = wins.select(new, Real::load_array(simd, *part)).into();
            }
        }
    }

    /// Lists the tiles that a piece's cones touch, and their hits.
    #[inline(always)]
    pub fn trace<S: Simd>(
        &mut self,
        simd: S,
        bins: &mut Bins,
        coverage: &mut Coverage,
        tiles: &mut Vec<Tile>,
        hits: &mut Vec<TileHits>,
    ) {
        coverage.start(bins);
        self.samples.clear();
        self.samples.resize(bins.all().area(), [0; LANES]);
        self.slots.clear();
        self.slots.resize(self.samples.len(), 0);
        self.used = 0;
        while bins.next_batch(simd) {
            coverage.add(simd, bins);
            self.add(simd, bins, coverage);
        }
        for (place, square) in bins.all().pixels().enumerate() {
            let cover = coverage.of(simd, place);
            if cover.simd_ne(0).any_true() {
                let Nearest { z, normal: [x, y, toward], tag } = &self.nearest[self.slots[place] as usize];
                let normal =
                    [Real::load_array(simd, *x), Real::load_array(simd, *y), Real::load_array(simd, *toward)];
                lengthen(hits, tiles.len() + 1);
                hits[tiles.len()] =
                    hits_of(cover, Real::load_array(simd, *z), normal, Bits::load_array(simd, *tag));
                tiles.push(bins.tile(square));
            }
        }
    }

    pub fn bytes(&self) -> usize {
        held(&self.samples) + held(&self.slots) + held(&self.nearest) + held(&self.contenders)
    }
}
