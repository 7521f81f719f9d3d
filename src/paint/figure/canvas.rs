//! A figure's pixels while they are painted.
//!
//! The rules look at neighbours some dozens of times a pixel, so a pixel is known by its place in one array:
//! its neighbours are at ±1 and ±`row`, and an empty border keeps every such look inside.

use super::FLAT;
use super::islands::{Run, add_runs};
use crate::grid::{Grid, Rect};
use crate::model::Figure;
use crate::paint::sprite::PaintContext;
use crate::species::{Part, Species};
use glam::{IVec2, Vec3, ivec2};
use std::ops::Range;

/// No rule looks farther than this from a pixel without stopping at an empty one.
pub const BORDER: i32 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Empty,
    Traced,
    Stroke,
    /// A stamp's pixel, whose `tone` is a step as it stands.
    Mark,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Pixel {
    pub normal: Vec3,
    pub z: f32,
    pub span: u16,
    pub tube: u8,
    pub part: Part,
    pub origin: Origin,
    pub far: bool,
    pub shaded: bool,
    pub material: u8,
    pub tone: i8,
    /// Steps that a patch adds.
    pub shift: i8,
}

impl Pixel {
    pub fn on(&self) -> bool {
        self.origin != Origin::Empty
    }

    pub fn traced(&self) -> bool {
        self.origin == Origin::Traced
    }

    /// Body, neck or head.
    pub fn is_mass(&self) -> bool {
        self.traced() && matches!(self.part, Part::Body | Part::Neck | Part::Head)
    }
}

pub struct Canvas<'a> {
    pub context: &'a PaintContext<'a>,
    pub figure: &'a Figure,
    pub species: &'a Species,
    pub grid: Grid<Pixel>,
    /// 1 for each pixel that is on. Whole rows are searched in this, which is far smaller.
    pub solid: Vec<u8>,
    /// The step from a pixel to the one below it.
    pub row: usize,
    /// Holds every pixel that is on.
    pub bounds: Rect,
    /// For each span, its pixel before that has a place or a tone.
    pub blanks: Vec<Pixel>,
    /// Once the silhouette is settled, the pixels that are on and their places in the array, in row order.
    pub pixels: Vec<(IVec2, usize)>,
}

impl<'a> Canvas<'a> {
    /// As the rasterizer left it.
    pub fn traced(context: &'a PaintContext, figure: &'a Figure, species: &'a Species) -> Self {
        let blank = |(index, span): (u16, &crate::model::Span)| {
            let tube = &species.tubes[span.tube];
            Pixel {
                span: index,
                tube: span.tube as u8,
                part: tube.part,
                origin: Origin::Traced,
                far: span.far,
                material: tube.materials[span.number.min(tube.materials.len() - 1)] as u8,
                tone: FLAT,
                ..Pixel::default()
            }
        };
        let rect = context.piece.window.grow(BORDER);
        let mut canvas = Self {
            context,
            figure,
            species,
            grid: Grid::new(rect),
            solid: vec![0; rect.area()],
            row: rect.size().x as usize,
            bounds: Rect::new(rect.max, rect.min),
            blanks: (0..).zip(&figure.spans).map(blank).collect(),
            pixels: Vec::new(),
        };
        context.hits(|at, hit| {
            canvas.set(
                at,
                Pixel {
                    normal: hit.normal,
                    z: hit.z,
                    shaded: hit.shaded,
                    ..canvas.blanks[hit.shape as usize]
                },
            );
        });
        canvas
    }

    /// Does nothing outside the piece's window.
    #[inline]
    pub fn set(&mut self, at: IVec2, pixel: Pixel) {
        if self.context.piece.window.contains(at) {
            let n = self.grid.rect.offset(at);
            (self.grid.cells[n], self.solid[n]) = (pixel, pixel.on().into());
            self.bounds = Rect::new(self.bounds.min.min(at), self.bounds.max.max(at + 1));
        }
    }

    pub fn on(&self, at: IVec2) -> bool {
        self.grid.rect.contains(at) && self.grid[at].on()
    }

    /// Above, left, right and below.
    #[inline]
    pub fn sides(&self, n: usize) -> [&Pixel; 4] {
        let cells = &self.grid.cells;
        [&cells[n - self.row], &cells[n - 1], &cells[n + 1], &cells[n + self.row]]
    }

    /// The pixels that share no side with one of the same `key`. A clean-up changes no other, and this has no branch
    /// to mispredict.
    #[inline]
    pub fn lone(&self, key: impl Fn(&Pixel) -> u32) -> Vec<(IVec2, usize)> {
        let (mut keys, mut lone) = (vec![0; self.solid.len()], Vec::new());
        for &(_, n) in &self.pixels {
            keys[n] = key(&self.grid.cells[n]) << 1 | 1;
        }
        for &(at, n) in &self.pixels {
            let own = keys[n];
            if (keys[n - self.row] != own)
                & (keys[n - 1] != own)
                & (keys[n + 1] != own)
                & (keys[n + self.row] != own)
            {
                lone.push((at, n));
            }
        }
        lone
    }

    /// Each row of `bounds` from the top: its first pixel, and its places in the array.
    pub fn rows(&self) -> impl Iterator<Item = (IVec2, Range<usize>)> + use<> {
        let (Rect { min, max }, rect) = (self.bounds, self.grid.rect);
        (min.y..max.y)
            .map(move |y| ivec2(min.x, y))
            .map(move |first| (first, rect.offset(first)..rect.offset(first) + (max.x - min.x) as usize))
    }

    pub fn runs(&self) -> Vec<Run> {
        let mut runs = Vec::with_capacity(3 * self.bounds.size().y as usize);
        self.rows().for_each(|(first, row)| add_runs(&mut runs, first, &self.solid[row]));
        runs
    }
}
