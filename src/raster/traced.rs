//! Reads a back end's tiles as pixels.

use super::cpu::{Tile, TileHits};
use super::layout::{Footprint, LANES, NORMAL_UNIT, TILE, fragment, packed};
use super::pieces::{Aspect, Piece};
use super::shape::{Body, DEPTH_UNITS};
use crate::grid::Grid;
use crate::mesh::paint;
use glam::{IVec2, Vec3, ivec2};

/// A pixel that a body claims.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hit {
    /// The index of the winning shape in its body.
    pub shape: u32,
    /// Toward the viewer from the anchor, in pixels. Like the normal it is quantised, so that a GPU's
    /// rounding seldom reaches a painter's thresholds.
    pub z: f32,
    /// x right, y up, z toward the viewer.
    pub normal: Vec3,
    pub shaded: bool,
}

impl Hit {
    #[inline(always)]
    fn new(shape: u32, depth_units: i32, normal: u32, shaded: bool) -> Self {
        let axis = |shift: u32| ((normal >> shift & 1023) as f32 - NORMAL_UNIT) * (1.0 / NORMAL_UNIT);
        let z = depth_units as f32 * (1.0 / DEPTH_UNITS as f32);
        Self { shape, z, normal: Vec3::new(axis(0), -axis(10), axis(20)), shaded }
    }
}

/// The samples of one pixel that show one part, shell and material of a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fragment {
    pub samples: u16,
    pub part: u8,
    pub shell: u8,
    pub material: u8,
    /// These are means over its samples. The first is a `Texel`'s, in eighths, and the others are as in a `Hit`.
    pub tone: u8,
    pub z: f32,
    pub normal: Vec3,
}

impl Fragment {
    #[inline]
    fn new([head, normal, last]: [u32; 3]) -> Self {
        let depth = (last >> fragment::TONE_BITS).wrapping_sub(fragment::DEPTH_BIAS) as i32;
        let (Hit { z, normal, .. }, paint) =
            (Hit::new(0, depth, normal, false), head >> 16 << paint::MATERIAL);
        Self {
            samples: head as u16,
            part: (paint >> paint::PART) as u8,
            shell: ((paint >> paint::SHELL) % paint::MAX_SHELLS) as u8,
            material: paint as u8 >> paint::MATERIAL,
            tone: (last % (1 << fragment::TONE_BITS)) as u8,
            z,
            normal,
        }
    }
}

pub(super) enum Tiles<'a> {
    Seen(&'a [Tile], &'a [TileHits]),
    Shadow(&'a [Tile], &'a [Footprint]),
    /// As `pack.wgsl` leaves them: for each block its corner and its link, and all the records.
    #[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "it is for the shaders"))]
    Packed(&'a [IVec2], &'a [u32], &'a [u32]),
}

/// One piece, drawn.
pub struct Traced<'a> {
    pub body: &'a Body,
    pub piece: &'a Piece,
    /// Not 0 for each probe that a ray found to be in shade.
    pub(super) probes: &'a [u32],
    pub(super) tiles: Tiles<'a>,
    /// Of a mesh that is seen: the link to its first pixel's record, and all the records.
    pub(super) fragments: (u32, &'a [u32]),
}

/// Visits each lane whose bit is set, and its pixel in the tile with this corner.
#[inline(always)]
fn lanes(corner: IVec2, mut bits: u32, mut visit: impl FnMut(usize, IVec2)) {
    while bits != 0 {
        let lane = bits.trailing_zeros() as usize % LANES;
        bits &= bits - 1;
        visit(lane, corner + ivec2(lane as i32 % TILE, lane as i32 / TILE));
    }
}

/// The words from each record of a list on. A link is one more than where a record starts, and is its first word.
fn linked(link: u32, words: &[u32]) -> impl Iterator<Item = &[u32]> {
    let at = move |link: u32| (link as usize).checked_sub(1).map(|start| &words[start..]);
    std::iter::successors(at(link), move |record| at(record[0]))
}

/// Each packed tile's corner, its head, and the words after that. Only those that are `seen` have pixels.
#[inline(always)]
fn records<'a>(
    corners: &'a [IVec2],
    links: &'a [u32],
    words: &'a [u32],
    seen: bool,
) -> impl Iterator<Item = (IVec2, u32, &'a [u32])> {
    corners.iter().zip(links).filter(|(_, link)| **link != 0).flat_map(move |(&corner, &link)| {
        let mut rest = &words[(link - words[link as usize]) as usize..link as usize];
        // The device has just written these. Asking for each line of the cache at once saves waiting for one after another.
        std::hint::black_box(rest.iter().step_by(16).fold(0, |any, word| any | word));
        std::iter::from_fn(move || {
            let (&head, own) = rest.split_first()?;
            let stride = usize::from(seen) * (2 + usize::from(head & packed::WIDE != 0));
            let samples = LANES / 2 * usize::from(head & packed::SAMPLES != 0);
            rest = &own[samples + stride * (head & 0xffff).count_ones() as usize..];
            let square = ivec2((head >> packed::COLUMN & 63) as i32, (head >> packed::ROW & 63) as i32);
            Some((corner + square * TILE, head, own))
        })
    })
}

impl Traced<'_> {
    /// A seen piece: its body alone, with `convert` applied to each pixel that it claims.
    pub fn layer<T: Copy + Default>(&self, convert: impl Fn(Hit) -> T) -> Grid<T> {
        let mut grid = Grid::new(self.piece.window);
        self.hits(|pixel, hit| grid.set(pixel, convert(hit)));
        grid
    }

    /// Visits each pixel that a seen piece's body claims, in no fixed order. Some may lie just outside the window.
    #[inline]
    pub fn hits(&self, visit: impl FnMut(IVec2, Hit)) {
        self.claims_and_hits(|_, _| {}, visit);
    }

    /// Does the work of `claims` and of `hits` at once.
    #[inline(always)]
    pub fn claims_and_hits(&self, mut claim: impl FnMut(IVec2, u32), mut visit: impl FnMut(IVec2, Hit)) {
        let all_shaded = self.body.shaded == Some(true);
        match self.tiles {
            Tiles::Seen(tiles, hits) => {
                for (tile, own) in tiles.iter().zip(hits) {
                    claim(tile.corner.into(), own.claimed);
                    lanes(
                        tile.corner.into(),
                        own.claimed,
                        #[inline(always)]
                        |lane, pixel| {
                            let (z, shaded) = (own.depth[lane], own.shaded >> lane & 1 != 0);
                            visit(pixel, Hit::new(own.tag[lane], z, own.normal[lane], shaded | all_shaded));
                        },
                    );
                }
            }
            Tiles::Packed(corners, links, words) => {
                for (corner, head, words) in records(corners, links, words, self.piece.aspect == Aspect::Seen)
                {
                    claim(corner, head & 0xffff);
                    let mut next = if head & packed::SAMPLES != 0 { LANES / 2 } else { 0 };
                    lanes(
                        corner,
                        head & 0xffff,
                        #[inline(always)]
                        |_, pixel| {
                            let (normal, second, wide) =
                                (words[next], words[next + 1], head & packed::WIDE != 0);
                            let (shape, z) = match wide {
                                true => (words[next + 2], second as i32),
                                false => (
                                    second & ((1 << packed::TAG_BITS) - 1),
                                    second as i32 >> packed::TAG_BITS,
                                ),
                            };
                            next += 2 + usize::from(wide);
                            visit(
                                pixel,
                                Hit::new(shape, z, normal, (normal & packed::SHADED != 0) | all_shaded),
                            );
                        },
                    );
                }
            }
            Tiles::Shadow(..) => {}
        }
    }

    /// Visits squares of 4 × 4 pixels in no fixed order, each with its corner and a bit for each pixel that the body or its
    /// shadow claims. Some of those may lie just outside the window.
    #[inline]
    pub fn claims(&self, mut visit: impl FnMut(IVec2, u32)) {
        match self.tiles {
            Tiles::Seen(tiles, all) => {
                tiles.iter().zip(all).for_each(|(tile, own)| visit(tile.corner.into(), own.claimed))
            }
            Tiles::Shadow(tiles, all) => {
                tiles.iter().zip(all).for_each(|(tile, own)| visit(tile.corner.into(), own.claimed))
            }
            Tiles::Packed(corners, links, words) => {
                records(corners, links, words, self.piece.aspect == Aspect::Seen)
                    .for_each(|(corner, head, _)| visit(corner, head & 0xffff))
            }
        }
    }

    /// Each pixel that a mesh touches, in no fixed order, with its samples and its fragments.
    #[inline]
    pub fn fragments(&self) -> impl Iterator<Item = (IVec2, u16, impl Iterator<Item = Fragment>)> {
        linked(self.fragments.0, self.fragments.1).map(|record| {
            let place =
                ivec2((record[1] >> fragment::COLUMN & 255) as i32, (record[1] >> fragment::ROW) as i32);
            let rest = record[2..].as_chunks::<3>().0;
            let count = 1 + rest.iter().take_while(|own| own[1] & fragment::LAST == 0).count();
            (
                self.piece.window.min + place,
                record[1] as u16,
                rest[..count].iter().map(|&own| Fragment::new(own)),
            )
        })
    }

    /// The samples of each pixel that lie on the body, or in its shadow. Where only claims were asked for, a pixel
    /// may have all or none in place of its own.
    pub fn samples(&self) -> Grid<u16> {
        let mut grid = Grid::new(self.piece.window);
        let mut put = |corner: IVec2, samples: [u16; LANES]| {
            for (y, row) in (corner.y..grid.rect.max.y).zip(samples.as_chunks::<{ TILE as usize }>().0) {
                let first = grid.rect.offset(corner.with_y(y));
                match (grid.rect.max.x - corner.x) as usize {
                    room @ ..4 => grid.cells[first..][..room].copy_from_slice(&row[..room]),
                    _ => grid.cells[first..][..row.len()].copy_from_slice(row),
                }
            }
        };

        match self.tiles {
            Tiles::Seen(tiles, all) => {
                tiles.iter().zip(all).for_each(|(tile, own)| put(tile.corner.into(), own.cover))
            }
            Tiles::Shadow(tiles, all) => {
                tiles.iter().zip(all).for_each(|(tile, own)| put(tile.corner.into(), own.cover))
            }
            Tiles::Packed(corners, links, words) => {
                for (corner, head, words) in records(corners, links, words, self.piece.aspect == Aspect::Seen)
                {
                    let whole = || std::array::from_fn(|lane| (head >> lane & 1) as u16 * u16::MAX);
                    let samples =
                        words.first_chunk::<{ LANES / 2 }>().filter(|_| head & packed::SAMPLES != 0);
                    put(corner, samples.map_or_else(whole, |&words| bytemuck::cast(words)));
                }
            }
        }
        grid
    }

    /// Whether one of the body's probes lies in another body's shadow.
    pub fn shaded(&self, probe: usize) -> bool {
        self.body.shaded.unwrap_or_else(|| self.probes[probe] != 0)
    }
}
