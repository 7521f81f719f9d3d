//! The z-buffer: of the bodies that claim a pixel, the nearest owns it, and the first listed on a tie.

use super::ray::{Bits, Real, bits};
use crate::raster::layout::{ALL_SAMPLES, CLAIM, Footprint, Hits, Resolved, Stack};
use crate::raster::shape::DEPTH_UNITS;
use fearless_simd::{i32x16, prelude::*};

#[inline(always)]
pub fn resolve<S: Simd>(
    simd: S,
    lists: &[u32],
    hits: &[Hits],
    footprints: &[Footprint],
    stack: &Stack,
    resolved: &mut Resolved,
) {
    let (seen, shadows) = lists[stack.first as usize..].split_at(3 * stack.seen as usize);
    let (mut owner, mut nearest, mut cover) = (bits(simd, 0), i32x16::splat(simd, i32::MAX), bits(simd, 0));
    for &[tile, anchor, zoom] in seen.as_chunks().0 {
        let hits = &hits[tile as usize];
        let samples = Bits::load_array(simd, hits.cover) & ALL_SAMPLES;
        cover |= samples;
        let z = Real::load_array(simd, hits.z) * f32::from_bits(zoom);
        let z = (z * DEPTH_UNITS as f32 + 0.5).floor().to_int::<i32x16<S>>();
        let depth = i32x16::splat(simd, anchor as i32) - z;
        let wins = samples.count_ones().simd_ge(CLAIM) & depth.simd_lt(nearest);
        nearest = wins.select(depth, nearest);
        owner = wins.select(bits(simd, tile + 1), owner);
    }
    for &tile in &shadows[..stack.shadows as usize] {
        cover |= Bits::load_array(simd, footprints[tile as usize].cover) << 16;
    }
    *resolved = Resolved { owner: owner.into(), cover: cover.into() };
}
