//! Draws a tile of one body's shadow on the ground. Its primitives were prepared along the sun's rays, so
//! this is coverage and nothing more.

use super::bin::{Bins, Tile};
use super::cone::cone_cover;
use super::ray::{bits, narrow, pixel_of};
use super::stone::stone_cover;
use crate::raster::layout::{ALL_SAMPLES, Footprint};
use fearless_simd::prelude::*;

#[inline(always)]
pub fn footprint<S: Simd>(simd: S, bins: &Bins, tile: &Tile, footprint: &mut Footprint) {
    let (pixel, planes) = (pixel_of(simd, tile), &bins.primitives.planes);
    let mut cover = bits(simd, 0);
    if let Some(stone) = bins.primitives.stones.first() {
        cover = stone_cover(stone, planes, pixel).0;
    } else {
        for &index in bins.list(tile) {
            cover |= cone_cover(
                &bins.primitives.cones[index as usize],
                planes,
                pixel,
                !cover.simd_eq(ALL_SAMPLES),
            );
            if cover.simd_eq(ALL_SAMPLES).all_true() {
                break;
            }
        }
    }
    footprint.cover = narrow(cover);
}
