//! Cuts bodies into pieces, and pieces into tiles that each list the primitives that may touch them.
//! Lists are counted and then allocated, so none has a cap.

use super::held;
use super::layout::{Kind, Probe, Stack, TILE, Tile};
use super::prepare::{Primitives, View};
use super::shape::{Body, Setting, bounds};
use crate::grid::Rect;
use glam::{DAffine3, IVec2};
use rayon::prelude::*;
use std::ops::Range;

/// The side of the pieces of a body whose painter needs all of it, and of any other body.
const WHOLE_PIECE: i32 = 1024;
const LOCAL_PIECE: i32 = 128;
/// Pieces overlap by this much, so that a painter's rules see across the seam.
const OVERLAP: i32 = 12;
/// No sample lies within 0.125 of a tile's rim. The rest of that is room for rounding.
const RIM: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    Seen,
    Shadow,
}

/// A rectangle of one body, or of its shadow. Rectangles are in the body's view axes and laid out from the
/// body alone, so neither the canvas nor a band has any say in what a painter sees.
#[derive(Clone, Debug)]
pub struct Piece {
    pub body: usize,
    pub aspect: Aspect,
    pub window: Rect,
    /// The part of the window that no other piece answers for.
    pub keep: Rect,
    /// Whether the window holds the whole body.
    pub whole: bool,
    pub tiles: Range<usize>,
    pub probes: Range<usize>,
}

fn view_of(setting: &Setting, body: &Body, aspect: Aspect) -> Option<DAffine3> {
    match aspect {
        Aspect::Seen => Some(setting.view(&body.frame)),
        Aspect::Shadow => setting.ground_view(&body.frame),
    }
}

/// All that decides how a body is cut into pieces, in its view axes.
#[derive(Clone, Copy, Debug)]
pub struct Windows {
    seen: Rect,
    shadow: Rect,
    whole: bool,
}

impl Windows {
    pub fn of(setting: &Setting, body: &Body) -> Self {
        let shadow = setting.ground_view(&body.frame).map(|view| bounds(&body.shapes, &view));
        Self { seen: body.window, shadow: shadow.unwrap_or_default(), whole: body.whole }
    }

    /// Visits the pieces that touch a region, as those of the body at this index.
    #[inline]
    pub fn pieces(&self, body: usize, region: Rect, mut visit: impl FnMut(Piece)) {
        let side = if self.whole { WHOLE_PIECE } else { LOCAL_PIECE };
        for (aspect, all) in [(Aspect::Seen, self.seen), (Aspect::Shadow, self.shadow)] {
            let mut piece = |keep: Rect| {
                let window = keep.grow(OVERLAP).intersect(all);
                visit(Piece { body, aspect, window, keep, whole: window == all, tiles: 0..0, probes: 0..0 });
            };
            if !all.touches(region) {
                continue;
            } else if all.size().max_element() <= side {
                piece(all);
                continue;
            }
            for cell in all.intersect(region).shift(-all.min).cells(side).pixels() {
                piece(Rect::new(cell * side, (cell + 1) * side).shift(all.min).intersect(all));
            }
        }
    }
}

/// Tiles with their lists and primitives.
#[derive(Default)]
pub struct Bins {
    pub primitives: Primitives,
    pub tiles: Vec<Tile>,
    pub lists: Vec<u32>,
}

/// Memory that serves one piece after another.
#[derive(Default)]
struct Scratch {
    /// For each row of each primitive, its slots there and its index.
    runs: Vec<(Range<usize>, u32)>,
    /// One for each of the piece's squares.
    slots: Vec<Tile>,
}

impl Bins {
    fn clear(&mut self) {
        self.primitives.clear();
        self.tiles.clear();
        self.lists.clear();
    }

    /// Bins one piece.
    fn add(&mut self, setting: &Setting, body: &Body, piece: &Piece, Scratch { runs, slots }: &mut Scratch) {
        let Some(view) = view_of(setting, body, piece.aspect).filter(|_| !body.shapes.is_empty()) else {
            return;
        };
        let view = View::new(view);
        // Tiles line up with the canvas, so that those of different bodies can be stacked.
        let cells = piece.window.shift(body.frame.pixel).cells(TILE);
        let corner = cells.min * TILE - body.frame.pixel;
        let cells = cells.shift(-cells.min);
        runs.clear();
        slots.clear();
        slots.resize(cells.area(), Tile::default());
        for (tag, shape) in body.shapes.iter().enumerate() {
            let extent = view.ruler.extent(shape);
            let wanted = shape.visible || piece.aspect == Aspect::Shadow;
            if wanted && (piece.whole || Rect::covering(extent.0, extent.1).touches(piece.window)) {
                let outline = self.primitives.add(shape, &view, extent, body.frame.ground, tag as u32);
                outline.from(corner.as_dvec2()).rows(TILE.into(), RIM, cells, |row, columns| {
                    let first = cells.offset(IVec2::new(columns.start, row));
                    runs.push((first..first + columns.len(), outline.index));
                    for slot in &mut slots[first..][..columns.len()] {
                        slot.count += 1;
                        slot.kind = slot.kind.max(outline.kind as u32);
                    }
                });
            }
        }
        let mut end = self.lists.len() as u32;
        for (slot, cell) in slots.iter_mut().zip(cells.pixels()).filter(|(slot, _)| slot.count > 0) {
            slot.first = end;
            end += slot.count;
            self.tiles.push(Tile { corner: (corner + cell * TILE).into(), body: piece.body as u32, ..*slot });
        }
        self.lists.resize(end as usize, 0);
        for (run, index) in runs.drain(..) {
            for slot in &mut slots[run] {
                self.lists[slot.first as usize] = index;
                slot.first += 1;
            }
        }
    }

    fn append(&mut self, other: &Self) {
        let (cones, stones) = self.primitives.append(&other.primitives);
        for tile in &other.tiles {
            let moved = if tile.kind == Kind::Stones as u32 { stones } else { cones };
            self.tiles.push(Tile { first: self.lists.len() as u32, ..*tile });
            self.lists.extend(other.list(tile).iter().map(|index| index + moved));
        }
    }

    pub fn list(&self, tile: &Tile) -> &[u32] {
        &self.lists[tile.first as usize..][..tile.count as usize]
    }

    /// Replaces the contents with some pieces, and tells each which tiles are its own.
    fn fill(&mut self, setting: &Setting, bodies: &[Body], mut pieces: Vec<&mut Piece>) {
        let share = pieces.len().div_ceil(8 * rayon::current_num_threads()).max(1);
        let bin_share = |pieces: &mut [&mut Piece]| {
            let (mut bins, mut scratch) = (Self::default(), Scratch::default());
            for piece in pieces {
                let first = bins.tiles.len();
                bins.add(setting, &bodies[piece.body], piece, &mut scratch);
                piece.tiles = first..bins.tiles.len();
            }
            bins
        };
        let shares: Vec<Self> = pieces.par_chunks_mut(share).map(bin_share).collect();
        self.clear();
        for (bins, pieces) in shares.iter().zip(pieces.chunks_mut(share)) {
            let moved = self.tiles.len();
            pieces
                .iter_mut()
                .for_each(|piece| piece.tiles = piece.tiles.start + moved..piece.tiles.end + moved);
            self.append(bins);
        }
    }
}

/// The probes of the body at this index.
pub fn probes(setting: &Setting, body: &Body, index: usize) -> impl Iterator<Item = Probe> {
    let view = setting.view(&body.frame);
    let probe =
        move |&point| Probe { point: view.transform_point3(point).as_vec3().to_array(), body: index as u32 };
    body.probes.iter().map(probe)
}

/// All that a back end is given for one chunk of pieces.
#[derive(Default)]
pub struct Work {
    pub seen: Bins,
    pub shadows: Bins,
    pub probes: Vec<Probe>,
    pub stacks: Vec<Stack>,
    pub stack_lists: Vec<u32>,
}

impl Work {
    /// The memory that it holds, but for the short lists.
    pub fn bytes(&self) -> usize {
        let of = |bins: &Bins| {
            held(&bins.tiles)
                + held(&bins.lists)
                + held(&bins.primitives.cones)
                + held(&bins.primitives.stones)
        };
        of(&self.seen) + of(&self.shadows) + held(&self.probes) + held(&self.stacks) + held(&self.stack_lists)
    }

    pub fn fill(&mut self, setting: &Setting, bodies: &[Body], pieces: &mut [Piece]) {
        let (seen, shadows) = pieces.iter_mut().partition(|piece| piece.aspect == Aspect::Seen);
        rayon::join(|| self.seen.fill(setting, bodies, seen), || self.shadows.fill(setting, bodies, shadows));
        self.probes.clear();
        for piece in pieces.iter_mut().filter(|piece| piece.aspect == Aspect::Seen) {
            let (body, first) = (&bodies[piece.body], self.probes.len());
            self.probes.extend(probes(setting, body, piece.body));
            piece.probes = first..self.probes.len();
        }
        self.stacks.clear();
        self.stack_lists.clear();
    }

    /// Lists, for each square of a region, the tiles that lie on it, in order of body.
    pub fn stack(&mut self, bodies: &[Body], pieces: &[Piece], region: Rect) {
        let squares = region.cells(TILE);
        // Pieces overlap by more than a tile, so each tile that touches a kept part is complete.
        let kept = |bins: &Bins, aspect: Aspect| {
            let mut found: Vec<(u32, u32)> = Vec::with_capacity(bins.tiles.len());
            // The buffers leave out a body that only casts a shadow.
            let traced = |piece: &Piece| bodies[piece.body].shapes.iter().any(|shape| shape.visible);
            for piece in pieces.iter().filter(|piece| piece.aspect == aspect && traced(piece)) {
                let pixel = bodies[piece.body].frame.pixel;
                let wanted = piece.keep.shift(pixel).cells(TILE).intersect(squares);
                for index in piece.tiles.clone() {
                    let square = (IVec2::from(bins.tiles[index].corner) + pixel) / TILE;
                    if wanted.contains(square) {
                        found.push((squares.offset(square) as u32, index as u32));
                    }
                }
            }
            found
        };
        let (seen, shadows) =
            rayon::join(|| kept(&self.seen, Aspect::Seen), || kept(&self.shadows, Aspect::Shadow));
        let mut slots = vec![[0_u32; 2]; squares.area()];
        seen.iter().for_each(|&(square, _)| slots[square as usize][0] += 1);
        shadows.iter().for_each(|&(square, _)| slots[square as usize][1] += 1);
        let mut end = 0;
        for (slot, square) in slots.iter_mut().zip(squares.pixels()).filter(|(slot, _)| **slot != [0, 0]) {
            let [seen, shadows] = *slot;
            self.stacks.push(Stack { corner: (square * TILE).into(), first: end, seen, shadows, pad: 0 });
            *slot = [end, end + 3 * seen];
            end += 3 * seen + shadows;
        }
        self.stack_lists.resize(end as usize, 0);
        for (found, side, stride) in [(&seen, 0, 3), (&shadows, 1, 1)] {
            for &(square, index) in found {
                let next = &mut slots[square as usize][side];
                self.stack_lists[*next as usize] = index;
                *next += stride;
            }
        }
        // Depths are counted from the stack's nearest anchor, which brings them within 32 bits.
        for stack in &self.stacks {
            let entries = &mut self.stack_lists[stack.first as usize..][..3 * stack.seen as usize];
            let frame = |entry: &[u32]| &bodies[self.seen.tiles[entry[0] as usize].body as usize].frame;
            let nearest = entries.chunks(3).map(|entry| frame(entry).depth).min().unwrap_or(0);
            for entry in entries.chunks_mut(3) {
                let frame = frame(entry);
                (entry[1], entry[2]) =
                    ((frame.depth - nearest).min(1 << 30) as u32, frame.stance.zoom.to_bits());
            }
        }
    }
}
