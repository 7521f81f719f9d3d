//! Turns a mesh's samples into tiles like any other body's, and into fragments: for each pixel, the few parts and
//! materials that show in it, each with its samples and its mean depth, normal and tone.

use super::bin::Tile;
use super::ray::Bits;
use super::trace::TileHits;
use super::triangles::{Nearest, Samples};
use crate::grid::Rect;
use crate::mesh::paint;
use crate::raster::in_depth_units;
use crate::raster::layout::{CLAIM, FINE, Footprint, LANES, MAX_FRAGMENTS, SNAP, TILE, fragment};
use fearless_simd::{i32x16, mask32x16, prelude::*};
use glam::IVec2;

#[inline(always)]
fn sum<S: Simd>(lanes: Bits<S>) -> u32 {
    <[u32; LANES]>::from(lanes).into_iter().fold(0, u32::wrapping_add)
}

/// Adds one pixel's record, after its link and head.
#[inline(always)]
fn add_fragments<S: Simd>(simd: S, nearest: &Nearest, cover: u16, words: &mut Vec<u32>) {
    let (paints, normals) = (Bits::load_array(simd, nearest.paint), Bits::load_array(simd, nearest.normal));
    let (labels, zero) = (paints >> paint::MATERIAL & 0xffff, Bits::splat(simd, 0));
    let terms = [
        normals & 1023 | (normals >> 10 & 1023) << 16,
        normals >> 20 | (paints & 7) << 16,
        (i32x16::load_array(simd, nearest.z) >> SNAP).bitcast::<Bits<S>>() + fragment::DEPTH_BIAS,
    ];
    let mut left = u32::from(cover);
    for number in 1..=MAX_FRAGMENTS {
        let label = nearest.paint[left.trailing_zeros() as usize % LANES] >> paint::MATERIAL & 0xffff;
        let own = labels.simd_eq(label).to_bitmask() as u32 & left;
        let (lanes, count) = (mask32x16::from_bitmask(simd, own.into()), own.count_ones());
        let sums = [
            sum(lanes.select(terms[0], zero)),
            sum(lanes.select(terms[1], zero)),
            sum(lanes.select(terms[2], zero)),
        ];
        left ^= own;
        let is_last = left == 0 || number == MAX_FRAGMENTS;
        let normal = ((sums[0] & 0xffff) / count)
            | ((sums[0] >> 16) / count) << 10
            | ((sums[1] & 0xffff) / count) << 20;
        let depth_and_tone = (sums[2] / count) << fragment::TONE_BITS | (8 * (sums[1] >> 16) / count);
        words.extend_from_slice(&[
            label << 16 | own,
            normal | if is_last { fragment::LAST } else { 0 },
            depth_and_tone,
        ]);
        if is_last {
            break;
        }
    }
}

/// Each tile's corner, and each of its rows: the first lane, and the pixels' place in `samples` and number.
#[inline(always)]
fn tiles_of(rect: Rect) -> impl Iterator<Item = (IVec2, impl Iterator<Item = (usize, usize, usize)>)> {
    rect.shift(-rect.min).cells(TILE).pixels().map(move |cell| {
        let (corner, side) = (rect.min + cell * TILE, TILE as usize);
        let size = (rect.max - corner).min(IVec2::splat(TILE));
        (
            corner,
            (0..size.y)
                .map(move |y| (y as usize * side, rect.offset(corner + IVec2::Y * y), size.x as usize)),
        )
    })
}

/// Takes the samples out of each tile that has any.
#[inline(always)]
fn take_covers(
    cover: &mut [u16],
    rect: Rect,
    tiles: &mut Vec<Tile>,
    mut take: impl FnMut(IVec2, [u16; LANES]),
) {
    tiles.clear();
    for (corner, rows) in tiles_of(rect) {
        let mut own = [0; LANES];
        for (lane, first, count) in rows {
            own[lane..]
                .iter_mut()
                .zip(&mut cover[first..][..count])
                .for_each(|(own, old)| *own = std::mem::take(old));
        }
        if own != [0; LANES] {
            tiles.push(Tile::at(corner));
            take(corner, own);
        }
    }
}

pub fn resolve_shadow(samples: &mut Samples, tiles: &mut Vec<Tile>, footprints: &mut Vec<Footprint>) {
    footprints.clear();
    take_covers(&mut samples.cover, samples.rect, tiles, |_, cover| {
        let claimed =
            cover.iter().rev().fold(0, |bits, own| bits << 1 | u32::from(own.count_ones() >= CLAIM));
        footprints.push(Footprint { cover, claimed })
    });
}

/// Returns the link to the last pixel's record in `words`.
#[inline(always)]
pub fn resolve<S: Simd>(
    simd: S,
    samples: &mut Samples,
    tiles: &mut Vec<Tile>,
    hits: &mut Vec<TileHits>,
    words: &mut Vec<u32>,
) -> u32 {
    let (rect, mut link) = (samples.rect, 0);
    hits.clear();
    words.clear();
    take_covers(&mut samples.cover, rect, tiles, |_, cover| {
        hits.push(TileHits { cover, ..TileHits::default() })
    });
    for (tile, own) in tiles.iter().zip(hits) {
        for (lane, cover) in own.cover.into_iter().enumerate().filter(|own| own.1 != 0) {
            let at = IVec2::from(tile.corner) + IVec2::new(lane as i32 % TILE, lane as i32 / TILE);
            let (nearest, first) =
                (&mut samples.nearest[rect.offset(at)], cover.trailing_zeros() as usize % LANES);
            own.z[lane] = nearest.z[first] as f32 * (1.0 / FINE as f32);
            (own.depth[lane], own.normal[lane]) = (in_depth_units(own.z[lane]) as i32, nearest.normal[first]);
            own.claimed |= u32::from(cover.count_ones() >= CLAIM) << lane;
            let place = (at - rect.min).as_uvec2();
            words.extend_from_slice(&[
                link,
                place.y << fragment::ROW | place.x << fragment::COLUMN | u32::from(cover),
            ]);
            link = words.len() as u32 - 1;
            add_fragments(simd, nearest, cover, words);
            nearest.z = [i32::MIN; LANES];
        }
    }
    link
}
