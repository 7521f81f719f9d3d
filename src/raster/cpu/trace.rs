//! Draws a tile of one body: its covered samples, and depth, normal and shape at the one nearest the centre.

use super::bin::{Bins, Tile};
use super::cone::{cone_cover, cone_covers_first, cone_surface};
use super::ray::*;
use super::stone::{stone_cover, stone_surface};
use crate::raster::layout::{ALL_SAMPLES, CLAIM, FAR, LANES, NORMAL_BIAS, NORMAL_UNIT, TIE};
use crate::raster::shape::DEPTH_UNITS;
use fearless_simd::{i32x16, prelude::*};

/// `Hits`, with what `pack.wgsl` works out from them.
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

#[inline(always)]
pub fn trace<S: Simd>(simd: S, bins: &Bins, tile: &Tile, hits: &mut TileHits) {
    let (pixel, planes) = (pixel_of(simd, tile), &bins.primitives.planes);
    let (mut cover, mut z, mut tag) = (bits(simd, 0), real(simd, -FAR), bits(simd, 0));
    let mut normal = [real(simd, 0.0); 3];
    if let Some(stone) = bins.primitives.stones.first() {
        let inside;
        (cover, inside) = stone_cover(stone, planes, pixel);
        // Nothing reads the surface of a pixel that is not claimed.
        let claimed = cover.count_ones().simd_ge(CLAIM);
        if claimed.any_true() {
            let point = sample_in(pixel, lowest_bit(cover));
            let surface = stone_surface(stone, planes, ray_at(&stone.basis, point), inside, claimed);
            (z, normal, tag) =
                (view_z(&stone.basis, point, surface.z), surface.normal, bits(simd, stone.tag));
        }
    } else {
        for &index in bins.list(tile) {
            let cone = &bins.primitives.cones[index as usize];
            // Once a pixel is full, only the sample that gives the depth is still in question.
            let full = cover.simd_eq(ALL_SAMPLES);
            let mut samples =
                if full.all_true() { bits(simd, 0) } else { cone_cover(cone, planes, pixel, !full) };
            if full.any_true() {
                samples = (full & cone_covers_first(cone, planes, pixel)).select(bits(simd, 1), samples);
            }
            // Only a cone on the best sample so far can win, and it wins outright if it is the first there.
            let best = lowest_bit(cover | samples);
            let contends = (samples & best).simd_ne(0);
            if contends.any_true() {
                let point = sample_in(pixel, best);
                let surface = cone_surface(cone, planes, ray_at(&cone.basis, point));
                let here = view_z(&cone.basis, point, surface.z);
                let wins = contends & ((cover & best).simd_eq(0) | here.simd_gt(z + TIE));
                z = wins.select(here, z);
                tag = wins.select(bits(simd, cone.tag), tag);
                for (part, new) in normal.iter_mut().zip(view_normal(&cone.basis, surface.normal)) {
                    *part = wins.select(new, *part);
                }
            }
            cover |= samples;
        }
    }
    let (units, claimed) = (z * DEPTH_UNITS as f32, cover.count_ones().simd_ge(CLAIM));
    let rounded =
        units.floor() + (units - units.floor()).simd_ge(0.5).select(real(simd, 1.0), real(simd, 0.0));
    *hits = TileHits {
        cover: narrow(cover),
        z: z.into(),
        depth: rounded.to_int::<i32x16<S>>().into(),
        normal: pack_normal(normal).into(),
        tag: tag.into(),
        claimed: claimed.to_bitmask() as u32,
        shaded: 0,
    };
}
