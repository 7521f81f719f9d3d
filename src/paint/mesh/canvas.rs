//! A model's pixels while they are painted. A pixel is known by its place in one array, and an empty border keeps every
//! look at a neighbour inside that.

use super::FLAT;
use crate::grid::{Grid, Rect};
use crate::model::MeshFigure;
use crate::paint::sprite::{Dot, Mark, PaintContext, Sprite};
use crate::palette::Ink;
use crate::raster::{Fragment, Traced};
use crate::scene;
use crate::species::{ModelBody, Part};
use glam::{IVec2, Vec3};

const BORDER: i32 = 2;
/// A radius in pixels.
const BROAD: f64 = 1.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Pixel {
    pub normal: Vec3,
    pub z: f32,
    pub on: bool,
    /// Whether it stands for something thinner than itself, and so is a line's.
    pub thin: bool,
    pub shaded: bool,
    pub part: u8,
    pub shell: u8,
    pub material: u8,
    /// How much lighter than its material the model is painted here, in eighths of a texel's tones.
    pub baked: i8,
    pub step: i8,
}

impl Pixel {
    /// What tells it from a pixel of another colour.
    #[inline]
    pub fn colour(&self) -> Option<(u8, i8)> {
        self.on.then_some((self.material, self.step))
    }
}

/// What the rasterizer found in a pixel.
#[derive(Clone, Copy, Default)]
pub struct Found {
    pub samples: u16,
    pub count: u8,
    fragments: u8,
    first: u32,
}

pub struct Canvas<'a> {
    pub context: &'a PaintContext<'a>,
    pub figure: &'a MeshFigure,
    pub body: &'a ModelBody,
    spec: &'a crate::scene::Figure,
    pub grid: Grid<Pixel>,
    pub found: Vec<Found>,
    fragments: Vec<Fragment>,
    /// The step from a pixel to the one below it.
    pub row: usize,
    /// In row order: the pixels that have any sample, and once the silhouette is settled, those that are on.
    pub pixels: Vec<usize>,
    /// Whether it is drawn as a living figure, and not as a made thing with corners.
    pub is_creature: bool,
    pub is_whole: bool,
}

impl<'a> Canvas<'a> {
    pub fn new(
        context: &'a PaintContext,
        traced: &Traced,
        figure: &'a MeshFigure,
        spec: &'a scene::Figure,
    ) -> Self {
        let body = &*figure.body;
        let rect = traced.piece.window.grow(BORDER);
        let (mut grid, mut found) = (Grid::<Pixel>::new(rect), vec![Found::default(); rect.area()]);
        let mut fragments = Vec::with_capacity(rect.area() / 2);
        for (at, samples, own) in traced.fragments() {
            let first = fragments.len();
            fragments.extend(own);
            let (count, fragments) = (samples.count_ones() as u8, (fragments.len() - first) as u8);
            found[rect.offset(at)] = Found { samples, count, fragments, first: first as u32 };
        }
        if traced.body.shaded.is_none() {
            traced.hits(|at, hit| grid[at].shaded = hit.shaded);
        }
        Self {
            context,
            figure,
            body,
            spec,
            pixels: (0..found.len()).filter(|&n| found[n].count > 0).collect(),
            row: rect.size().x as usize,
            is_creature: body.is_creature(),
            is_whole: traced.piece.whole,
            grid,
            found,
            fragments,
        }
    }

    #[inline]
    pub fn fragments(&self, n: usize) -> &[Fragment] {
        &self.fragments[self.found[n].first as usize..][..self.found[n].fragments.into()]
    }

    /// Above, left, right and below.
    #[inline]
    pub fn sides(&self, n: usize) -> [usize; 4] {
        [n - self.row, n - 1, n + 1, n + self.row]
    }

    /// All eight, clockwise from the one above.
    #[inline]
    pub fn ring(&self, n: usize) -> [usize; 8] {
        let (above, below) = (n - self.row, n + self.row);
        [above, above + 1, n + 1, below + 1, below, below - 1, n - 1, above - 1]
    }

    pub fn place(&self, n: usize) -> IVec2 {
        self.grid.rect.min + IVec2::new((n % self.row) as i32, (n / self.row) as i32)
    }

    /// Where a pixel lies in the array, unless it is too near the edge of that.
    pub fn index(&self, at: IVec2) -> Option<usize> {
        self.grid.rect.grow(-BORDER).contains(at).then(|| self.grid.rect.offset(at))
    }

    #[inline]
    pub fn kind(&self, part: u8) -> Part {
        self.body.parts[usize::from(part)].kind
    }

    /// Whether a part is a leg, a tail or a held thing, of which half has less than this radius in pixels.
    pub fn is_slender(&self, part: u8, radius: f64) -> bool {
        let part = &self.body.parts[usize::from(part)];
        (matches!(part.kind, Part::Tail | Part::Prop) || part.foot.is_some())
            && part.spine.len() > 2
            && part.spine[part.spine.len() / 2].radius * self.figure.height < radius
    }

    /// Whether a pixel is of something wide enough to darken what it passes over. A line would only make that flicker.
    #[inline]
    pub fn is_broad(&self, pixel: &Pixel) -> bool {
        pixel.on && !pixel.thin && !self.is_slender(pixel.part, BROAD)
    }

    /// Makes a pixel show a fragment.
    #[inline]
    pub fn show(&mut self, n: usize, fragment: &Fragment) {
        let Fragment { part, shell, material, tone, z, normal, .. } = *fragment;
        let baked = tone as i8 - 8 * crate::mesh::Texel::EVEN as i8;
        self.grid.cells[n] =
            Pixel { normal, z, part, shell, material, baked, step: FLAT, ..self.grid.cells[n] };
    }

    /// After pixels have been turned on or off.
    pub fn list_pixels(&mut self) {
        self.pixels.clear();
        self.pixels.extend((0..self.found.len()).filter(|&n| self.grid.cells[n].on));
    }

    #[inline]
    fn ink(&self, material: u8, step: i8) -> Ink {
        self.spec.ink(self.context.materials, material.into(), step.into())
    }

    /// The lightness (L*) of a step of one of its materials.
    #[inline]
    pub fn value(&self, material: u8, step: i8) -> f32 {
        self.context.materials.value(self.ink(material, step))
    }

    pub fn sprite(&self, marks: Vec<(IVec2, Mark)>) -> Sprite {
        let mut dots = Grid::new(Rect::holding(self.pixels.iter().map(|&n| self.place(n))));
        for (&n, own) in self.pixels.iter().map(|n| (n, &self.grid.cells[*n])) {
            dots[self.place(n)] = Dot { ink: self.ink(own.material, own.step), z: own.z };
        }
        Sprite { dots, marks }
    }
}
