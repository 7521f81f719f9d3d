//! A band of the picture while it is put together: sprites depth-tested against one another, and what falls on
//! the ground.

use super::scenery::LONGEST_REFLECTION;
use super::sprite::{Mark, PaintContext, Sprite};
use crate::grid::{Grid, Rect};
use crate::model::Subject;
use crate::palette::Ink;
use crate::raster::{CLAIM, Frame};
use crate::scene::Scene;
use glam::IVec2;
use rayon::prelude::*;

/// Rows to a task.
pub(super) const STRIP: i32 = 16;

/// What the rules for meeting objects need to know of each.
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
}

/// The nearest object at a pixel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fragment {
    pub depth: i64,
    pub id: u32,
    pub ink: Ink,
    pub rule: EdgeRule,
}

impl Fragment {
    pub fn is_behind(&self, other: &Self) -> bool {
        (self.depth, self.id) > (other.depth, other.id)
    }
}

/// What lies at a pixel: shadowed samples in the low half, then the darkest mark, then whether it is covered.
/// Most pixels are plain ground, and this tells so at a glance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State(u32);

impl State {
    const COVERED: u32 = 1 << 24;
    /// A stone lies here, though something may lie over it.
    const STONY: u32 = 1 << 25;

    pub fn is_stony(self) -> bool {
        self.0 & Self::STONY != 0
    }

    pub fn is_bare(self) -> bool {
        self.0 == 0
    }

    pub fn is_covered(self) -> bool {
        self.0 & Self::COVERED != 0
    }

    pub fn is_cast_on(self) -> bool {
        // Without a popcount instruction, which not every target has, a table is quickest.
        static ONES: [u8; 256] = {
            let (mut ones, mut n) = ([0; 256], 0);
            while n < 256 {
                ones[n] = n.count_ones() as u8;
                n += 1;
            }
            ones
        };
        u32::from(ONES[usize::from(self.0 as u8)] + ONES[usize::from((self.0 >> 8) as u8)]) >= CLAIM
    }

    pub fn mark(self) -> Option<Mark> {
        const MARKS: [Mark; 5] = [Mark::Faint, Mark::Shadow, Mark::Deep, Mark::SoftContact, Mark::Contact];
        (self.0 >> 17 & 31).checked_ilog2().map(|darkest| MARKS[darkest as usize])
    }

    /// Shadow or object, which is what a shadow's edge is judged against.
    pub fn is_dark(self) -> bool {
        (self.0 >= Self::bit(Mark::Shadow)) | self.is_cast_on()
    }

    fn bit(mark: Mark) -> u32 {
        1 << (16 + mark as u32)
    }
}

pub enum Look {
    Object(Sprite),
    Shadow(Grid<u16>),
}

/// A painted piece, and where it goes.
pub struct Layer {
    look: Look,
    frame: Frame,
    id: u32,
    rule: EdgeRule,
    /// In the object's view axes.
    keep: Rect,
}

impl Layer {
    pub fn new(context: &PaintContext, subject: &Subject, look: Look) -> Self {
        let rule = match (subject, &context.object.kind) {
            (_, crate::scene::Kind::Tube(spec)) if spec.style.is_some() => EdgeRule::Plain,
            (_, crate::scene::Kind::Figure(spec)) if spec.breed.style.is_some() => EdgeRule::Plain,
            (Subject::Tree(_) | Subject::Stamp, _) => EdgeRule::Plain,
            (Subject::Stone(_), _) => EdgeRule::Stone,
            (Subject::Tube(_) | Subject::Log(_), _) => EdgeRule::Wood,
            (Subject::Figure(_), _) => EdgeRule::Figure,
            (Subject::FigureGlyph(size), _) if *size < super::glyph::figure::DOT_UNDER => EdgeRule::Dot,
            (Subject::FigureGlyph(_), _) => EdgeRule::Glyph,
        };
        let used = match &look {
            Look::Object(sprite) => {
                sprite.dots.rect.union(Rect::holding(sprite.marks.iter().map(|mark| mark.0)))
            }
            Look::Shadow(samples) => samples.rect,
        };
        Self {
            look,
            frame: context.body.frame,
            id: context.body.id,
            rule,
            keep: context.piece.keep.intersect(used),
        }
    }

    /// How many it holds in memory.
    pub fn pixels(&self) -> usize {
        match &self.look {
            Look::Object(sprite) => sprite.dots.cells.len() + sprite.marks.len(),
            Look::Shadow(samples) => samples.cells.len(),
        }
    }

    /// Adds this to the arrays of one strip of the canvas.
    fn add_to(&self, strip: Rect, states: &mut [State], fragments: &mut [Fragment]) {
        let strip = strip.shift(-self.frame.pixel);
        let keep = self.keep.intersect(strip);
        let rows = |rect: Rect| {
            let part = rect.intersect(keep);
            let starts = (part.min.y..part.max.y)
                .filter(move |_| !part.is_empty())
                .map(move |y| IVec2::new(part.min.x, y));
            starts.map(move |start| (rect.offset(start), strip.offset(start), part.size().x as usize))
        };
        match &self.look {
            Look::Shadow(samples) => {
                for (from, to, length) in rows(samples.rect) {
                    states[to..][..length]
                        .iter_mut()
                        .zip(&samples.cells[from..])
                        .for_each(|(state, &samples)| state.0 |= u32::from(samples));
                }
            }
            Look::Object(sprite) => {
                let covered = State::COVERED | if self.rule == EdgeRule::Stone { State::STONY } else { 0 };
                for &(at, mark) in sprite.marks.iter().filter(|mark| keep.contains(mark.0)) {
                    states[strip.offset(at)].0 |= State::bit(mark);
                }
                for (from, to, length) in rows(sprite.dots.rect) {
                    for (at, dot) in
                        (to..).zip(&sprite.dots.cells[from..][..length]).filter(|(_, dot)| dot.ink.is_some())
                    {
                        let depth = self.frame.depth_at(dot.z);
                        if !states[at].is_covered() || depth < fragments[at].depth {
                            states[at].0 |= covered;
                            fragments[at] = Fragment { depth, id: self.id, ink: dot.ink, rule: self.rule };
                        }
                    }
                }
            }
        }
    }
}

#[derive(Default)]
pub struct Band {
    /// The part of the canvas that it answers for.
    pub(super) rect: Rect,
    /// These reach past `rect`, and past the canvas, for the rules that look at neighbours. A cover is
    /// meaningful only where its state says so.
    pub(super) states: Grid<State>,
    pub(super) fragments: Grid<Fragment>,
}

impl Band {
    const MARGIN: i32 = 4;

    /// What has to be painted for a part of the canvas to be finished.
    pub fn region(scene: &Scene, rect: Rect) -> Rect {
        let mut region = rect.grow(Self::MARGIN);
        if scene.has_water() {
            region.min.y -= LONGEST_REFLECTION;
        }
        region
    }

    /// Empties it for a part of the canvas.
    pub fn start(&mut self, scene: &Scene, rect: Rect) {
        let region = Self::region(scene, rect);
        (self.rect, self.states.rect, self.fragments.rect) = (rect, region, region);
        self.states.cells.clear();
        self.states.cells.resize(region.area(), State::default());
        self.fragments.cells.resize(region.area(), Fragment::default());
    }

    /// Layers come in order of id, so the one that is already there wins a tie.
    pub(super) fn add(&mut self, layers: &[Layer]) {
        let region = self.states.rect;
        let mut lists: Vec<Vec<&Layer>> =
            vec![Vec::new(); (region.size().y as usize).div_ceil(STRIP as usize)];
        for layer in layers {
            let part = layer.keep.shift(layer.frame.pixel).intersect(region).shift(-region.min);
            if !part.is_empty() {
                (part.cells(STRIP).min.y..part.cells(STRIP).max.y)
                    .for_each(|strip| lists[strip as usize].push(layer));
            }
        }
        let length = (region.size().x * STRIP) as usize;
        let strips =
            self.states.cells.par_chunks_mut(length).zip(self.fragments.cells.par_chunks_mut(length));
        strips.zip(lists).enumerate().for_each(|(number, ((states, fragments), layers))| {
            let strip = region.rows(number as i32 * STRIP, STRIP);
            layers.iter().for_each(|layer| layer.add_to(strip, states, fragments));
        });
    }

    /// Whether any object is painted in its part of the canvas.
    pub fn shows_anything(&self) -> bool {
        let row = |y: i32| {
            &self.states.cells[self.states.rect.offset(self.rect.min.with_y(y))..]
                [..self.rect.size().x as usize]
        };
        (self.rect.min.y..self.rect.max.y)
            .any(|y| row(y).iter().fold(false, |any, state| any | state.is_covered()))
    }

    /// The places in the arrays of the pixels above, left of, right of and below the one at `n`.
    #[inline]
    pub(super) fn sides(&self, n: usize) -> [usize; 4] {
        let row = (self.states.rect.max.x - self.states.rect.min.x) as usize;
        [n - row, n - 1, n + 1, n + row]
    }

    /// The object at a pixel, as it was painted.
    #[inline]
    pub(super) fn fragment(&self, at: IVec2) -> Option<&Fragment> {
        self.states[at].is_covered().then(|| &self.fragments[at])
    }
}
