//! A painted piece as it is kept and composed: only the pixels that it touches, eight at a time.

use super::bitmap::{Bitmap, Run};
use super::sprite::{Dot, Mark, Sprite};
use crate::grid::{Grid, Rect};
use crate::model::Subject;
use crate::palette::Ink;
use crate::raster::CLAIM;
use crate::scene::{Kind, Object};
use bytemuck::{Pod, Zeroable};
use glam::{IVec2, ivec2};
use std::array::from_fn;

/// Pixels of a row to a block.
pub const BLOCK: usize = 8;

/// Which of the rules for meeting objects each falls under.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EdgeRule {
    /// Left exactly as it was drawn.
    #[default]
    Plain,
    Stone,
    Wood,
    Figure,
    Glyph,
    Dot,
    /// Two of these are not set off from each other, as they may be tiles or the walls of one house.
    Model,
    /// Left as it was drawn, but for an outline.
    Tree,
}

impl EdgeRule {
    pub fn of(object: &Object, subject: &Subject) -> Self {
        match (subject, &object.kind) {
            (_, Kind::Tube(spec)) if spec.style.is_some() => Self::Plain,
            (_, Kind::Figure(spec)) if spec.breed.style.is_some() => Self::Plain,
            (Subject::Stamp, _) => Self::Plain,
            (Subject::Tree(_), _) => Self::Tree,
            (_, Kind::Block(spec)) if spec.is_wall => Self::Model,
            (Subject::Block(_), _) => Self::Wood,
            (Subject::Stone(_), _) => Self::Stone,
            (Subject::Tube(_) | Subject::Log(_), _) => Self::Wood,
            (_, Kind::Figure(spec)) if spec.is_as_is() => Self::Model,
            (Subject::Figure(_) | Subject::Mesh(_), _) => Self::Figure,
            (Subject::FigureGlyph(size), _) if *size < crate::scene::DOT_UNDER => Self::Dot,
            (Subject::FigureGlyph(_), _) => Self::Glyph,
        }
    }
}

/// What lies at a pixel, as bits of a byte. The lowest five are the marks.
pub mod flag {
    use super::Mark;

    /// At least half of the ground's samples are in shadow.
    pub const CAST: u8 = 1 << 5;
    pub const COVERED: u8 = 1 << 6;
    /// A stone lies here, though something may lie over it.
    pub const STONY: u8 = 1 << 7;

    pub const fn of(mark: Mark) -> u8 {
        1 << (mark as u8 - 1)
    }

    /// Eight bits, as the lowest bits of eight bytes.
    #[inline(always)]
    pub fn spread(bits: u8) -> u64 {
        static BYTES: [u64; 256] = {
            let (mut bytes, mut n) = ([0; 256], 1);
            while n < 256 {
                bytes[n] = bytes[n >> 1] << 8 | n as u64 & 1;
                n += 1;
            }
            bytes
        };
        BYTES[usize::from(bits)]
    }
}

/// Pixels of an object from `at` rightward. Some may be empty.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Dots {
    pub at: IVec2,
    pub inks: [Ink; BLOCK],
    pub z: [f32; BLOCK],
}

/// Flags for the ground from `at` rightward.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Marks {
    pub at: IVec2,
    pub flags: [u8; BLOCK],
}

/// Ground with under half of its samples in shadow. Two such shadows may add up to one that shows.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Fringe {
    pub at: IVec2,
    pub samples: u32,
}

/// In its object's view axes. Each list is in row order, and no two of its blocks overlap.
#[derive(Default)]
pub struct Layer {
    /// Holds all its pixels.
    pub rect: Rect,
    pub dots: Box<[Dots]>,
    pub marks: Box<[Marks]>,
    pub fringe: Box<[Fringe]>,
    /// The generation of the atlas that last took it, and in the low half where that has it.
    #[cfg(feature = "gpu")]
    pub atlas_slot: std::sync::atomic::AtomicU64,
}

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

fn marks<T>(grid: &Grid<T>, keep: Rect, flags: impl Fn(&T) -> u8) -> Box<[Marks]> {
    let block = |at, cells: &[T]| Marks {
        at,
        flags: cells.iter().rev().fold(0, |all, cell| all << 8 | u64::from(flags(cell))).to_le_bytes(),
    };
    blocks(grid, keep, |cell| flags(cell) != 0, block).into()
}

/// One flag on the pixels of a bitmap that lie in `keep`.
fn marks_of(bitmap: &Bitmap, keep: Rect, flag: u8) -> Box<[Marks]> {
    if keep.intersect(bitmap.rect()) != bitmap.rect() {
        return marks_of(&Bitmap::of_runs(bitmap.runs(), keep), keep, flag);
    }
    let mut marks = Vec::with_capacity(3 * bitmap.rect().size().y as usize);
    bitmap.stretches::<{ BLOCK as u32 }>(|at, bits| {
        marks.push(Marks { at, flags: (flag::spread(bits as u8) * u64::from(flag)).to_le_bytes() })
    });
    marks.into()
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
    fn new(dots: Box<[Dots]>, marks: Box<[Marks]>, fringe: Box<[Fringe]>) -> Self {
        let starts = dots
            .iter()
            .map(|own| own.at)
            .chain(marks.iter().map(|own| own.at))
            .chain(fringe.iter().map(|own| own.at));
        let (min, max) = starts.fold((IVec2::MAX, IVec2::MIN), |(min, max), at| (min.min(at), max.max(at)));
        let rect =
            if min.x <= max.x { Rect::new(min, max + ivec2(BLOCK as i32, 1)) } else { Rect::default() };
        Self {
            rect,
            dots,
            marks,
            fringe,
            #[cfg(feature = "gpu")]
            atlas_slot: 0.into(),
        }
    }

    /// The part of a sprite that lies in `keep`.
    pub fn of_sprite(sprite: &Sprite, keep: Rect) -> Self {
        let kept = || sprite.marks.iter().filter(|mark| keep.contains(mark.0));
        let mut flags: Grid<u8> = Grid::new(Rect::holding(kept().map(|mark| mark.0)));
        kept().for_each(|&(at, mark)| flags[at] |= flag::of(mark));
        Self::new(sprite.blocks(keep).into(), marks(&flags, keep, |&flags| flags), Box::default())
    }

    /// Dots that lie in `keep`, and the part there of a pool of shadow that they stand in.
    pub fn in_pool(dots: Vec<Dots>, pool: Vec<Run>, keep: Rect) -> Self {
        let rect = pool.iter().map(|run| run.rect().intersect(keep)).fold(Rect::default(), Rect::union);
        Self::new(
            dots.into(),
            marks_of(&Bitmap::of_runs(pool, rect), rect, flag::of(Mark::Shadow)),
            Box::default(),
        )
    }

    /// The part of a shadow of whole pixels that lies in `keep`.
    pub fn of_cast(cast: &Bitmap, keep: Rect) -> Self {
        Self::new(Box::default(), marks_of(cast, keep, flag::CAST), Box::default())
    }

    /// The part of a shadow that lies in `keep`, from the samples of each pixel that are in it.
    pub fn of_shadow(samples: &Grid<u16>, keep: Rect) -> Self {
        let is_cast = |samples: u16| samples == u16::MAX || samples != 0 && samples.count_ones() >= CLAIM;
        let mut fringe = Vec::new();
        for (y, row) in
            (samples.rect.min.y..).zip(samples.cells.chunks(samples.rect.size().x.max(1) as usize))
        {
            let faint =
                (samples.rect.min.x..).zip(row).filter(|&(_, &samples)| samples != 0 && !is_cast(samples));
            fringe.extend(
                faint
                    .map(|(x, &samples)| Fringe { at: ivec2(x, y), samples: samples.into() })
                    .filter(|own| keep.contains(own.at)),
            );
        }
        let marks = marks(samples, keep, |&samples| if is_cast(samples) { flag::CAST } else { 0 });
        Self::new(Box::default(), marks, fringe.into())
    }

    /// The samples that it puts in shadow, if it is a shadow.
    pub fn samples(&self) -> Option<Grid<u16>> {
        let is_cast = |own: &Marks| own.flags.contains(&flag::CAST);
        if self.fringe.is_empty() && !self.marks.first().is_some_and(is_cast) {
            return None;
        }
        let mut samples = Grid::new(self.rect);
        for own in &self.marks {
            let row = &mut samples.cells[self.rect.offset(own.at)..][..BLOCK];
            row.iter_mut()
                .zip(own.flags)
                .for_each(|(samples, flags)| *samples = if flags == 0 { 0 } else { u16::MAX });
        }
        self.fringe.iter().for_each(|own| samples[own.at] = own.samples as u16);
        Some(samples)
    }

    /// It without the dots that are hidden and what would lie on the wrong ground, if there is any of either.
    pub fn without(
        &self,
        is_hidden: impl Fn(IVec2, f32) -> bool,
        is_astray: impl Fn(IVec2) -> bool,
    ) -> Option<Self> {
        let pixel = |first: IVec2, n: usize| first + IVec2::X * n as i32;
        let loses_dot = |own: &Dots, n: usize| own.inks[n].is_some() && is_hidden(pixel(own.at, n), own.z[n]);
        let loses_mark = |own: &Marks, n: usize| own.flags[n] != 0 && is_astray(pixel(own.at, n));
        let changes = self.dots.iter().any(|own| (0..BLOCK).any(|n| loses_dot(own, n)))
            || self.marks.iter().any(|own| (0..BLOCK).any(|n| loses_mark(own, n)))
            || self.fringe.iter().any(|own| is_astray(own.at));
        changes.then(|| {
            let dots = |own: &Dots| Dots {
                inks: from_fn(|n| if loses_dot(own, n) { Ink::NONE } else { own.inks[n] }),
                ..*own
            };
            let marks = |own: &Marks| Marks {
                flags: from_fn(|n| if loses_mark(own, n) { 0 } else { own.flags[n] }),
                ..*own
            };
            Self::new(
                self.dots.iter().map(dots).filter(|own| own.inks != [Ink::NONE; BLOCK]).collect(),
                self.marks.iter().map(marks).filter(|own| own.flags != [0; BLOCK]).collect(),
                self.fringe.iter().filter(|own| !is_astray(own.at)).copied().collect(),
            )
        })
    }

    pub fn is_empty(&self) -> bool {
        self.dots.is_empty() && self.marks.is_empty() && self.fringe.is_empty()
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.dots) + size_of_val(&*self.marks) + size_of_val(&*self.fringe)
    }
}
