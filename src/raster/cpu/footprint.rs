//! Draws a tile of one body's shadow on the ground. Its primitives were prepared along the sun's rays, so
//! this is coverage and nothing more.

use super::cone::cone_cover;
use super::ray::{bits, pixel_of};
use super::stone::stone_cover;
use crate::raster::bins::Bins;
use crate::raster::layout::{ALL_SAMPLES, Footprint, Kind, Tile};
use fearless_simd::prelude::*;

#[inline(always)]
pub fn footprint<S: Simd>(simd: S, bins: &Bins, tile: &Tile, footprint: &mut Footprint) {
    let (pixel, planes) = (pixel_of(simd, tile), &bins.primitives.planes);
    let mut cover = bits(simd, 0);
    if tile.kind == Kind::Stones as u32 {
        cover = stone_cover(&bins.primitives.stones[bins.list(tile)[0] as usize], planes, pixel).0;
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
    footprint.cover = cover.into();
}
