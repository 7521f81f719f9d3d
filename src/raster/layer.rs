//! Reads a back end's tiles as pixels.

use super::Output;
use super::bins::{Piece, Work};
use super::layout::{ALL_SAMPLES, CLAIM, Hits, LANES, NORMAL_UNIT, SHADED, TILE};
use super::shape::{Body, DEPTH_UNITS, in_depth_units};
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
    /// A bit for each lane that the body claims.
    #[inline]
    fn claimed(&self) -> u32 {
        (0..LANES).map(|lane| u32::from((self.cover[lane] & ALL_SAMPLES).count_ones() >= CLAIM) << lane).sum()
    }

    /// The surface in a claimed lane.
    #[inline]
    pub fn hit(&self, lane: usize) -> Hit {
        let axis =
            |shift: u32| ((self.normal[lane] >> shift & 1023) as f32 - NORMAL_UNIT) * (1.0 / NORMAL_UNIT);
        Hit {
            shape: self.tag[lane],
            z: in_depth_units(self.z[lane]) as f32 * (1.0 / DEPTH_UNITS as f32),
            normal: Vec3::new(axis(0), -axis(10), axis(20)),
            shaded: self.cover[lane] & SHADED != 0,
        }
    }
}

#[inline]
fn pixel_of(corner: [i32; 2], lane: usize) -> IVec2 {
    IVec2::from(corner) + ivec2(lane as i32 % TILE, lane as i32 / TILE)
}

/// Each lane of the tile with this corner, and its pixel.
#[inline]
pub fn lanes(corner: [i32; 2]) -> impl Iterator<Item = (usize, IVec2)> {
    (0..LANES).map(move |lane| (lane, pixel_of(corner, lane)))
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
        let mut grid = Grid::new(piece.window);
        self.hits(piece, |pixel, hit| grid.set(pixel, convert(hit)));
        grid
    }

    /// Visits each pixel that a seen piece's body claims in the piece's tiles.
    #[inline]
    pub fn hits(&self, piece: &Piece, mut visit: impl FnMut(IVec2, Hit)) {
        for (tile, hits) in
            self.work.seen.tiles[piece.tiles.clone()].iter().zip(&self.output.hits[piece.tiles.clone()])
        {
            let mut claimed = hits.claimed();
            while claimed != 0 {
                let lane = claimed.trailing_zeros() as usize;
                claimed &= claimed - 1;
                visit(pixel_of(tile.corner, lane), hits.hit(lane));
            }
        }
    }

    /// A shadow piece: the samples of each pixel that lie in its body's shadow.
    pub fn footprint(&self, piece: &Piece) -> Grid<u16> {
        let mut grid = Grid::new(piece.window);
        for tile in piece.tiles.clone() {
            for (lane, pixel) in lanes(self.work.shadows.tiles[tile].corner) {
                grid.set(pixel, self.output.footprints[tile].cover[lane] as u16);
            }
        }
        grid
    }

    /// Whether one of the body's probes lies in another body's shadow.
    pub fn shaded(&self, piece: &Piece, probe: usize) -> bool {
        self.output.probes[piece.probes.clone()][probe] != 0
    }
}
