//! The frames of a sheet, and the tags that play them.

use crate::grid::{Grid, Rect};
use crate::palette::Ink;
use crate::render::Picture;
use glam::{IVec2, ivec2};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layers {
    Figure,
    Shadow,
    Both,
}

/// One frame. Pixels count from the anchor.
#[derive(Clone, Debug)]
pub struct Cel {
    pub figure: Grid<Ink>,
    /// Whole, with what the figure hides of it.
    pub shadow: Grid<Ink>,
    pub normals: Grid<[i8; 3]>,
    /// How far the anchor moves between this frame and the next.
    pub travel: IVec2,
    pub points: Vec<Point>,
}

impl Cel {
    /// Draws it into a picture with its anchor at a place.
    pub(super) fn draw(&self, layers: Layers, anchor: IVec2, picture: &mut Picture) {
        let shown = [(&self.shadow, layers != Layers::Figure), (&self.figure, layers != Layers::Shadow)];
        let canvas = picture.rect();
        for (grid, _) in shown.into_iter().filter(|(_, shown)| *shown) {
            for at in grid.rect.pixels().filter(|&at| grid[at].is_some() && canvas.contains(anchor + at)) {
                picture.inks[canvas.offset(anchor + at)] = grid[at];
            }
        }
    }

    /// The same, facing the other way.
    pub fn mirrored(&self) -> Self {
        fn flip<T: Copy + Default>(grid: &Grid<T>, change: impl Fn(T) -> T) -> Grid<T> {
            let Rect { min, max } = grid.rect;
            Grid::from_fn(Rect::new(ivec2(-max.x, min.y), ivec2(-min.x, max.y)), |at| {
                change(grid[ivec2(-1 - at.x, at.y)])
            })
        }
        let point = |point: &Point| Point { at: ivec2(-1 - point.at.x, point.at.y), ..point.clone() };
        Self {
            figure: flip(&self.figure, |ink| ink),
            shadow: flip(&self.shadow, |ink| ink),
            normals: flip(&self.normals, |[x, y, z]| [-x, y, z]),
            travel: self.travel * ivec2(-1, 1),
            points: self.points.iter().map(point).collect(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Point {
    pub name: String,
    pub at: IVec2,
    /// Whether it is a foot on the ground.
    pub planted: bool,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub species: String,
    pub pose: String,
    pub direction: String,
    pub heading: f64,
}

impl Label {
    /// Phaser's animation names are global, so the species is part of each.
    pub fn name(&self) -> String {
        format!("{}_{}_{}", self.species, self.pose, self.direction)
    }
}

#[derive(Clone, Debug)]
pub struct Tag {
    pub label: Label,
    pub cels: Range<usize>,
    pub play: Play,
    /// Of each frame.
    pub milliseconds: u16,
}

impl Tag {
    /// Its cels as they are played through once, there and back if it is a ping-pong.
    pub(super) fn unrolled(&self) -> Vec<usize> {
        let back = (self.cels.start + 1..self.cels.end - 1).rev().filter(|_| self.play == Play::PingPong);
        self.cels.clone().chain(back).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Play {
    Loop,
    PingPong,
    Once,
}
