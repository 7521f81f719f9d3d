//! Cuts a piece into tiles, and pairs each primitive with those that it may touch. Pairs are handed on a batch at a time,
//! so a tile has no cap. The shader has a bit for each primitive in each tile instead.

use super::prepare::Primitives;
use super::ray::{Bits, Pair, Real, bits, lane_places};
use crate::grid::Rect;
use crate::raster::layout::{LANES, Outline, RIM, TILE, View};
use crate::raster::pieces::{Aspect, Piece};
use crate::raster::shape::{Body, Ruler, Setting};
use crate::raster::{held, lengthen};
use fearless_simd::{Level, prelude::*};
use glam::{IVec2, Vec2, ivec2};
use std::ops::Range;

/// A batch ends once it has this many pairs, so that what is worked out for them stays in the cache.
const BATCH: usize = 512;

/// A cast rounds toward 0, which is down once a cell has been added to what can matter.
#[inline(always)]
fn cell_at(place: f32, side: f32) -> i32 {
    (place * side.recip() + 1.0).max(0.0) as i32 - 1
}

impl Outline {
    /// A plain box.
    pub fn of_box((min, max): (glam::DVec2, glam::DVec2)) -> Self {
        Self { min: min.as_vec2().into(), max: max.as_vec2().into(), ..Self::default() }
    }

    /// The same outline, measured from `origin`.
    #[inline]
    pub fn from(self, origin: Vec2) -> Self {
        let ([x, y, offset], moved) = (self.strip, |at: [f32; 2]| (Vec2::from(at) - origin).into());
        Self {
            min: moved(self.min),
            max: moved(self.max),
            strip: [x, y, offset + x * origin.x + y * origin.y],
            ..self
        }
    }

    /// The first and the last square of its box, as `rows` takes them.
    #[inline(always)]
    fn corners(&self, side: f32, inset: f32, cells: IVec2) -> (IVec2, IVec2) {
        let cell = |[x, y]: [f32; 2], inset: f32| ivec2(cell_at(x + inset, side), cell_at(y + inset, side));
        (cell(self.min, inset).max(IVec2::ZERO), cell(self.max, -inset).min(cells - 1))
    }

    /// Calls `visit` with each row of squares of side `side` that it may touch, and the columns there, out of `cells`.
    /// `inset` leaves that much of each square's rim out of account, or adds to it if negative.
    #[inline]
    pub fn rows(&self, side: f32, inset: f32, cells: IVec2, mut visit: impl FnMut(i32, Range<i32>)) {
        let ((first, last), [x, y, offset]) = (self.corners(side, inset, cells), self.strip);
        let cell = |v: f32| cell_at(v, side);
        let (slanted, over_x) = (x.abs() > 1e-3 * y.abs(), x.recip());
        let half = (self.half_width + y.abs() * (side / 2.0 - inset)) * over_x.abs() - inset;
        for row in first.y..last.y + 1 {
            let mut columns = first.x..last.x + 1;
            if slanted {
                let middle = -(y * (row as f32 + 0.5) * side + offset) * over_x;
                columns = first.x.max(cell(middle - half))..last.x.min(cell(middle + half)) + 1;
            }
            if !columns.is_empty() {
                visit(row, columns);
            }
        }
    }
}

/// Sixteen pixels of one body.
#[derive(Clone, Copy, Default)]
pub struct Tile {
    /// The first pixel, in the body's view axes.
    pub corner: [i32; 2],
}

impl Tile {
    pub fn at(corner: IVec2) -> Self {
        Self { corner: corner.into() }
    }
}

/// A list of words that grows by the chosen lanes of a vector, with no branch to mispredict.
#[derive(Default)]
pub struct Queue {
    words: Vec<u32>,
    length: usize,
}

impl Queue {
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, lanes: Bits<S>, count: u32) {
        lengthen(&mut self.words, self.length + LANES);
        lanes.store_slice(&mut self.words[self.length..][..LANES]);
        self.length += count as usize;
    }

    #[inline(always)]
    pub fn words(&self) -> &[u32] {
        &self.words[..self.length]
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    pub fn bytes(&self) -> usize {
        held(&self.words)
    }
}

/// One piece's primitives, and a batch of their pairs.
#[derive(Default)]
pub struct Bins {
    pub primitives: Primitives,
    outlines: Vec<Outline>,
    /// The piece's first pixel, and its squares each way.
    corner: IVec2,
    cells: IVec2,
    /// Of each pair, in order of primitive: that, and its square's row over its column.
    pub indices: Queue,
    pub squares: Queue,
    /// The first primitive that has not been paired.
    next: usize,
}

impl Bins {
    pub fn start(&mut self, level: Level, setting: &Setting, body: &Body, piece: &Piece) {
        self.primitives.clear();
        self.outlines.clear();
        (self.corner, self.cells, self.next) = (piece.window.min, IVec2::ZERO, 0);
        let Some(from_local) = piece.aspect.view(setting, body).filter(|_| !body.shapes.is_empty()) else {
            return;
        };
        self.cells = piece.window.shift(-self.corner).cells(TILE).max;
        let ruler = (!piece.whole).then(|| Ruler::new(&from_local));
        let shapes = (0..).zip(&body.shapes).filter(|(_, shape)| {
            (shape.visible || piece.aspect == Aspect::Shadow)
                && ruler.as_ref().is_none_or(|ruler| ruler.touches(shape, piece.window))
        });
        self.primitives.add(level, shapes, &View::new(&from_local), &body.frame, &mut self.outlines);
    }

    /// The squares of the piece.
    pub fn all(&self) -> Rect {
        Rect::new(IVec2::ZERO, self.cells)
    }

    pub fn tile(&self, square: IVec2) -> Tile {
        Tile::at(self.corner + square * TILE)
    }

    /// A pair's square as its place in row order, and its pixels.
    #[inline(always)]
    pub fn square<S: Simd>(&self, simd: S, square: u32) -> (usize, Pair<S>) {
        let (square, [columns, rows]) =
            (ivec2(square as i32 & 0xffff, (square >> 16) as i32), lane_places(simd));
        let corner = (self.corner + square * TILE).as_vec2();
        ((square.y * self.cells.x + square.x) as usize, [columns + corner.x, rows + corner.y])
    }

    /// Adds the tiles that its one stone may touch.
    pub fn stone_tiles(&self, tiles: &mut Vec<Tile>) {
        self.outlines[0].from(self.corner.as_vec2()).rows(TILE as f32, RIM, self.cells, |row, columns| {
            tiles.extend(columns.map(|column| self.tile(ivec2(column, row))));
        });
    }

    /// Makes the next batch of pairs, if there is one. A lane takes one of 4 × 4 squares.
    #[inline(always)]
    pub fn next_batch<S: Simd>(&mut self, simd: S) -> bool {
        self.indices.clear();
        self.squares.clear();
        let ([columns, rows], side) = (lane_places(simd), TILE as f32);
        let squares = rows.to_int::<Bits<S>>() << 16 | columns.to_int::<Bits<S>>();
        while self.next < self.outlines.len() && self.indices.length < BATCH {
            let outline = self.outlines[self.next].from(self.corner.as_vec2());
            let ((first, last), [x, y, offset]) = (outline.corners(side, RIM, self.cells), outline.strip);
            let half_width = outline.half_width + (x.abs() + y.abs()) * (side / 2.0 - RIM);
            let mut at = first;
            while at.y <= last.y {
                let (across, down): (Real<S>, Real<S>) = (columns + at.x as f32, rows + at.y as f32);
                let aside = (across + 0.5) * (side * x) + (down + 0.5) * (side * y) + offset;
                let touched = across.simd_le(last.x as f32)
                    & down.simd_le(last.y as f32)
                    & !aside.abs().simd_gt(half_width);
                let count = touched.to_bitmask().count_ones();
                self.squares.push(
                    (squares + ((at.y as u32) << 16).wrapping_add(at.x as u32)).compress(touched),
                    count,
                );
                self.indices.push(bits(simd, self.next as u32), count);
                at = if at.x + TILE <= last.x { at.with_x(at.x + TILE) } else { ivec2(first.x, at.y + TILE) };
            }
            self.next += 1;
        }
        self.indices.length > 0
    }

    /// The memory that it holds, but for the short lists.
    pub fn bytes(&self) -> usize {
        held(&self.outlines) + self.indices.bytes() + self.squares.bytes() + held(&self.primitives.cones)
    }
}
