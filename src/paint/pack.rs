//! Packs what the painters make into layers.

use super::bitmap::{Bitmap, Run, ones};
use super::layer::{BLOCK, Dots, Fringe, Layer, Marks, flag};
use super::sprite::{Dot, Mark, Sprite};
use crate::grid::{Grid, Rect};
use crate::raster::CLAIM;
use fearless_simd::{Level, dispatch, prelude::*, u16x8};
use glam::{IVec2, ivec2};

/// The blocks that hold the cells of a grid within `keep` for which `is_on` holds.
#[inline]
fn blocks<T, B>(
    grid: &Grid<T>,
    keep: Rect,
    is_on: impl Fn(&T) -> bool,
    block: impl Fn(IVec2, &[T]) -> B,
) -> Vec<B> {
    let rect = grid.rect.intersect(keep);
    let mut blocks =
        Vec::with_capacity(rect.size().y as usize * (rect.size().x as usize).div_ceil(BLOCK).min(16));
    for y in (rect.min.y..rect.max.y).filter(|_| !rect.is_empty()) {
        let (row, mut x) = (&grid.cells[grid.rect.offset(rect.min.with_y(y))..][..rect.size().x as usize], 0);
        while let Some(empty) = row.get(x..).and_then(|rest| rest.iter().position(&is_on)) {
            x += empty;
            blocks.push(block(ivec2(rect.min.x + x as i32, y), &row[x..row.len().min(x + BLOCK)]));
            x += BLOCK;
        }
    }
    blocks
}

/// One flag on the pixels of a bitmap that lie in `keep`.
fn marks_of(bitmap: &Bitmap, keep: Rect, flag: u8) -> Vec<Marks> {
    if keep.intersect(bitmap.rect()) != bitmap.rect() {
        return marks_of(&Bitmap::of_runs(bitmap.runs(), keep), keep, flag);
    }
    let mut marks = Vec::with_capacity(3 * bitmap.rect().size().y as usize);
    bitmap.stretches::<{ BLOCK as u32 }>(|at, bits| {
        marks.push(Marks { at, flags: (flag::spread(bits as u8) * u64::from(flag)).to_le_bytes() })
    });
    marks
}

impl Sprite {
    /// Of several dots at one pixel it has the nearest, or else the first.
    pub fn of_blocks<'a>(blocks: impl Iterator<Item = &'a Dots> + Clone) -> Self {
        let rects = blocks.clone().map(|own| Rect::new(own.at, own.at + ivec2(BLOCK as i32, 1)));
        let mut sprite = Self::new(rects.fold(Rect::default(), Rect::union));
        for (own, n) in
            blocks.flat_map(|own| (0..BLOCK).map(move |n| (own, n))).filter(|(own, n)| own.inks[*n].is_some())
        {
            sprite.put(own.at + IVec2::X * n as i32, Dot { ink: own.inks[n], z: own.z[n] });
        }
        sprite
    }

    /// Its dots within `keep`.
    pub fn blocks(&self, keep: Rect) -> Vec<Dots> {
        let block = |at, dots: &[Dot]| {
            let mut block = Dots { at, ..Dots::default() };
            for (n, dot) in dots.iter().enumerate() {
                (block.inks[n], block.z[n]) = (dot.ink, dot.z);
            }
            block
        };
        blocks(&self.dots, keep, |dot| dot.ink.is_some(), block)
    }
}

impl Layer {
    /// The part of a sprite that lies in `keep`.
    pub fn of_sprite(sprite: &Sprite, keep: Rect) -> Self {
        let kept = || sprite.marks.iter().filter(|mark| keep.contains(mark.0));
        let mut flags: Grid<u8> = Grid::new(Rect::holding(kept().map(|mark| mark.0)));
        kept().for_each(|&(at, mark)| flags[at] |= flag::of(mark));
        let block = |at, cells: &[u8]| Marks {
            at,
            flags: std::array::from_fn(|n| cells.get(n).copied().unwrap_or(0)),
        };
        Self::new(&sprite.blocks(keep), &blocks(&flags, keep, |&flags| flags != 0, block), &[])
    }

    /// Dots that lie in `keep`, and the part there of a pool of shadow that they stand in.
    pub fn in_pool(dots: &[Dots], pool: Vec<Run>, keep: Rect) -> Self {
        let rect = pool.iter().map(|run| run.rect().intersect(keep)).fold(Rect::default(), Rect::union);
        Self::new(dots, &marks_of(&Bitmap::of_runs(pool, rect), rect, flag::of(Mark::Shadow)), &[])
    }

    /// The part of a shadow of whole pixels that lies in `keep`.
    pub fn of_cast(cast: &Bitmap, keep: Rect) -> Self {
        Self::new(&[], &marks_of(cast, keep, flag::CAST), &[])
    }

    /// The part of a shadow that lies in `keep`, from the samples of each pixel that are in it.
    pub fn of_shadow(samples: &Grid<u16>, keep: Rect) -> Self {
        let (rect, mut marks, mut fringe) = (samples.rect.intersect(keep), Vec::new(), Vec::new());
        if rect.is_empty() {
            return Self::default();
        }
        marks.reserve(3 * rect.size().y as usize);
        fringe.reserve(4 * rect.size().y as usize);
        dispatch!(Level::new(), simd => for y in rect.min.y..rect.max.y {
            let row = &samples.cells[samples.rect.offset(rect.min.with_y(y))..][..rect.size().x as usize];
            let ((whole, rest), mut last) = (row.as_chunks::<BLOCK>(), [0; BLOCK]);
            last.iter_mut().zip(rest).for_each(|(last, own)| *last = *own);
            for (x, own) in (rect.min.x..).step_by(BLOCK).zip(whole.iter().chain([&last])) {
                if *own == [0; BLOCK] {
                    continue;
                }
                let counts = u16x8::load_array(simd, *own).count_ones();
                let cast = counts.simd_ge(CLAIM as u16).to_bitmask();
                if cast != 0 {
                    marks.push(Marks { at: ivec2(x, y), flags: (flag::spread(cast as u8) * u64::from(flag::CAST)).to_le_bytes() });
                }
                for n in ones(counts.simd_ne(0).to_bitmask() & !cast) {
                    fringe.push(Fringe { at: ivec2(x + n as i32, y), samples: own[n].into() });
                }
            }
        });
        Self::new(&[], &marks, &fringe)
    }
}
