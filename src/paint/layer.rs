//! A painted piece as it is kept and composed: only the pixels that it touches, eight at a time.

use super::sprite::Mark;
use crate::grid::{Grid, Rect};
use crate::model::Subject;
use crate::palette::Ink;
use crate::scene::{Kind, Object};
use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{IVec2, ivec2};
use std::array::from_fn;
use std::ops::Range;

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
    /// As the compositor's shaders read it: for each row and for the end, the word at which that starts in each of the three
    /// lists, and then the dots, the marks and the fringe.
    words: Box<[u32]>,
    /// Where each list starts.
    starts: [u32; 3],
    /// The generation of the atlas that last took it, and in the low half where that has it.
    #[cfg(feature = "gpu")]
    pub atlas_slot: std::sync::atomic::AtomicU64,
}

/// Adds a list to a layer's words, and fills in its column of their table.
fn add_list<T: Pod>(
    words: &mut Vec<u32>,
    column: usize,
    rect: Rect,
    items: &[T],
    row_of: impl Fn(&T) -> i32,
) -> u32 {
    let (start, table) = (words.len() as u32, &mut words[column..3 * (rect.size().y as usize + 1)]);
    // The last item of each row says where the next row starts. One with none starts and ends there.
    for (count, item) in (1..).zip(items) {
        table[3 * (row_of(item) - rect.min.y + 1) as usize] = start + count * (size_of::<T>() / 4) as u32;
    }
    let mut end = start;
    for own in table.iter_mut().step_by(3) {
        end = end.max(*own);
        *own = end;
    }
    words.extend_from_slice(cast_slice(items));
    start
}

impl Layer {
    pub(super) fn new(dots: &[Dots], marks: &[Marks], fringe: &[Fringe]) -> Self {
        let starts = dots
            .iter()
            .map(|own| own.at)
            .chain(marks.iter().map(|own| own.at))
            .chain(fringe.iter().map(|own| own.at));
        let starts = Rect::holding(starts);
        if starts.is_empty() {
            return Self::default();
        }
        let rect = Rect::new(starts.min, starts.max + ivec2(BLOCK as i32 - 1, 0));
        let table = 3 * (rect.size().y as usize + 1);
        let mut words =
            Vec::with_capacity(table + (size_of_val(dots) + size_of_val(marks) + size_of_val(fringe)) / 4);
        words.resize(table, 0);
        let starts = [
            add_list(&mut words, 0, rect, dots, |own| own.at.y),
            add_list(&mut words, 1, rect, marks, |own| own.at.y),
            add_list(&mut words, 2, rect, fringe, |own| own.at.y),
        ];
        Self {
            rect,
            words: words.into(),
            starts,
            #[cfg(feature = "gpu")]
            atlas_slot: 0.into(),
        }
    }

    #[cfg(feature = "gpu")]
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    #[inline]
    pub fn dots(&self) -> &[Dots] {
        cast_slice(&self.words[self.starts[0] as usize..self.starts[1] as usize])
    }

    #[inline]
    pub fn marks(&self) -> &[Marks] {
        cast_slice(&self.words[self.starts[1] as usize..self.starts[2] as usize])
    }

    #[inline]
    pub fn fringe(&self) -> &[Fringe] {
        cast_slice(&self.words[self.starts[2] as usize..])
    }

    /// The part of each list that lies in some rows.
    #[inline(always)]
    pub fn rows(&self, rows: Range<i32>) -> (&[Dots], &[Marks], &[Fringe]) {
        let Rect { min, max } = self.rect;
        if self.is_empty() || rows.start <= min.y && rows.end >= max.y {
            return (self.dots(), self.marks(), self.fringe());
        }
        let [first, end] = [rows.start, rows.end].map(|y| 3 * (y.clamp(min.y, max.y) - min.y) as usize);
        let list = |n: usize| &self.words[self.words[first + n] as usize..self.words[end + n] as usize];
        (cast_slice(list(0)), cast_slice(list(1)), cast_slice(list(2)))
    }

    /// The samples that it puts in shadow, if it is a shadow.
    pub fn samples(&self) -> Option<Grid<u16>> {
        let is_cast = |own: &Marks| own.flags.contains(&flag::CAST);
        if self.fringe().is_empty() && !self.marks().first().is_some_and(is_cast) {
            return None;
        }
        let mut samples = Grid::new(self.rect);
        for own in self.marks() {
            let row = &mut samples.cells[self.rect.offset(own.at)..][..BLOCK];
            row.iter_mut()
                .zip(own.flags)
                .for_each(|(samples, flags)| *samples = if flags == 0 { 0 } else { u16::MAX });
        }
        self.fringe().iter().for_each(|own| samples[own.at] = own.samples as u16);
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
        let changes = self.dots().iter().any(|own| (0..BLOCK).any(|n| loses_dot(own, n)))
            || self.marks().iter().any(|own| (0..BLOCK).any(|n| loses_mark(own, n)))
            || self.fringe().iter().any(|own| is_astray(own.at));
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
                &Vec::from_iter(self.dots().iter().map(dots).filter(|own| own.inks != [Ink::NONE; BLOCK])),
                &Vec::from_iter(self.marks().iter().map(marks).filter(|own| own.flags != [0; BLOCK])),
                &Vec::from_iter(self.fringe().iter().filter(|own| !is_astray(own.at)).copied()),
            )
        })
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.words)
    }
}
