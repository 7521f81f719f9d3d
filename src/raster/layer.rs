//! Reads a back end's tiles as pixels.

use super::Output;
use super::bins::{Piece, Work};
use super::layout::{ALL_SAMPLES, CLAIM, Hits, LANES, NORMAL_UNIT, SHADED, TILE, Tile};
use super::shape::{Body, DEPTH_UNITS};
use crate::grid::Grid;
use glam::{IVec2, Vec3, ivec2};

/// A pixel that a body claims.
#[derive(Clone, Copy, Debug, Default)]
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

impl Hits {
    #[inline]
    pub fn hit(&self, lane: usize) -> Option<Hit> {
        let (cover, packed) = (self.cover[lane], self.normal[lane]);
        let axis = |shift: u32| ((packed >> shift & 1023) as f32 - NORMAL_UNIT) / NORMAL_UNIT;
        ((cover & ALL_SAMPLES).count_ones() >= CLAIM).then(|| Hit {
            shape: self.tag[lane],
            z: (self.z[lane] * DEPTH_UNITS as f32).round_ties_even() / DEPTH_UNITS as f32,
            normal: Vec3::new(axis(0), -axis(10), axis(20)),
            shaded: cover & SHADED != 0,
        })
    }
}

/// Each lane of the tile with this corner, and its pixel.
#[inline]
pub fn lanes(corner: [i32; 2]) -> impl Iterator<Item = (usize, IVec2)> {
    (0..LANES).map(move |lane| (lane, IVec2::from(corner) + ivec2(lane as i32 % TILE, lane as i32 / TILE)))
}

/// Some pieces, drawn.
pub struct Chunk<'a> {
    pub bodies: &'a [Body],
    pub pieces: &'a [Piece],
    pub(super) work: &'a Work,
    pub(super) output: &'a Output,
}

impl Chunk<'_> {
    /// A seen piece: its body alone, with `convert` applied to each pixel that it claims.
    pub fn layer<T: Copy + Default>(&self, piece: &Piece, convert: impl Fn(Hit) -> T) -> Grid<T> {
        unpack(piece, &self.work.seen.tiles, |tile, lane| self.output.hits[tile].hit(lane).map(&convert))
    }

    /// A shadow piece: the samples of each pixel that lie in its body's shadow.
    pub fn footprint(&self, piece: &Piece) -> Grid<u16> {
        unpack(piece, &self.work.shadows.tiles, |tile, lane| {
            Some(self.output.footprints[tile].cover[lane] as u16)
        })
    }

    /// Whether one of the body's probes lies in another body's shadow.
    pub fn shaded(&self, piece: &Piece, probe: usize) -> bool {
        self.output.probes[piece.probes.clone()][probe] != 0
    }
}

#[inline]
fn unpack<T: Copy + Default>(
    piece: &Piece,
    tiles: &[Tile],
    read: impl Fn(usize, usize) -> Option<T>,
) -> Grid<T> {
    let mut grid = Grid::new(piece.window);
    for tile in piece.tiles.clone() {
        for (lane, pixel) in lanes(tiles[tile].corner) {
            if let Some(value) = read(tile, lane) {
                grid.set(pixel, value);
            }
        }
    }
    grid
}
