//! A figure's pixels while they are painted, with an array for each thing that is known of them.
//!
//! A pixel has one place in all of them: its neighbours are at ±1 and ±`row`, and an empty border keeps every such look
//! inside. One figure after another uses the same arrays, and only the labels are cleared, so no other means anything where
//! a pixel is empty.

use super::lanes::{LANES, Labels, Stretch, load};
use super::patches::Patches;
use super::pixel::{Coat, Label, Pixel};
use crate::grid::Rect;
use crate::paint::Dots;
use crate::paint::bitmap::{Bitmap, ones};
use fearless_simd::{f32x16, prelude::*};
use glam::{IVec2, Vec3, ivec2};
use std::cell::Cell;

/// No rule looks farther than this from a pixel without stopping at an empty one.
pub const BORDER: i32 = 4;
/// A thread keeps no larger arrays than these, in pixels.
const MAX_KEPT: usize = 1 << 15;

thread_local!(static SPARE: Cell<Option<Box<Planes>>> = const { Cell::new(None) });

#[derive(Default)]
pub struct Planes {
    /// The piece's window, and its border.
    rect: Rect,
    /// The step from a pixel to the one below it.
    pub row: usize,
    /// Which pixels of the window are on.
    pub solid: Bitmap,
    pub labels: Vec<u32>,
    pub coats: Vec<u32>,
    pub tones: Vec<i32>,
    pub z: Vec<f32>,
    pub normals: [Vec<f32>; 3],
    /// For a rule to work in.
    pub spare_normals: [Vec<f32>; 3],
    pub spare: Vec<i32>,
    /// As the pixels were when they were last listed.
    pub stretches: Vec<Stretch>,
    pub patches: Patches,
    /// The finished pixels.
    pub dots: Vec<Dots>,
}

impl Planes {
    /// Empty ones over a window.
    pub fn take(window: Rect) -> Box<Self> {
        let mut own = SPARE.take().unwrap_or_default();
        // A stretch that starts in the window never reaches the next row's.
        own.rect = Rect::new(window.min - BORDER, window.max + ivec2(LANES as i32 - BORDER, BORDER + 1));
        own.row = own.rect.size().x as usize;
        own.solid.reset(window);
        let length = own.rect.area();
        own.labels.clear();
        own.labels.resize(length, 0);
        if own.coats.len() < length {
            let Self { coats, tones, z, normals, spare_normals, spare, .. } = &mut *own;
            (*coats, *tones, *spare) = (vec![0; length], vec![0; length], vec![0; length]);
            normals.iter_mut().chain(spare_normals).chain([z]).for_each(|plane| *plane = vec![0.0; length]);
        }
        own
    }

    /// Keeps them for this thread's next figure.
    pub fn put_back(self: Box<Self>) {
        SPARE.set(Some(self).filter(|own| own.coats.len() <= MAX_KEPT));
    }

    #[inline(always)]
    pub fn place(&self, at: IVec2) -> usize {
        self.rect.offset(at)
    }

    /// The places above, left of, right of and below one.
    #[inline(always)]
    pub fn sides(&self, n: usize) -> [usize; 4] {
        [n - self.row, n - 1, n + 1, n + self.row]
    }

    /// Those, and then the corners.
    #[inline(always)]
    pub fn ring(&self, n: usize) -> [usize; 8] {
        let (above, below) = (n - self.row, n + self.row);
        [above, n - 1, n + 1, below, above - 1, above + 1, below - 1, below + 1]
    }

    #[inline(always)]
    pub fn label(&self, n: usize) -> Label {
        Label(self.labels[n])
    }

    #[inline(always)]
    pub fn coat(&self, n: usize) -> Coat {
        Coat(self.coats[n])
    }

    #[inline(always)]
    pub fn normal(&self, n: usize) -> Vec3 {
        Vec3::new(self.normals[0][n], self.normals[1][n], self.normals[2][n])
    }

    /// That of a pixel anywhere.
    #[inline]
    pub fn label_at(&self, at: IVec2) -> Label {
        if self.rect.contains(at) { self.label(self.place(at)) } else { Label::default() }
    }

    #[inline]
    pub fn on(&self, at: IVec2) -> bool {
        self.label_at(at).on()
    }

    /// The label and depth of a pixel anywhere.
    #[inline]
    pub fn depth_at(&self, at: IVec2) -> (Label, f32) {
        let label = self.label_at(at);
        (label, if label.on() { self.z[self.place(at)] } else { 0.0 })
    }

    /// A pixel anywhere.
    #[inline]
    pub fn get(&self, at: IVec2) -> Pixel {
        let label = self.label_at(at);
        if !label.on() {
            return Pixel::default();
        }
        let n = self.place(at);
        Pixel { label, coat: self.coat(n), tone: self.tones[n], z: self.z[n], normal: self.normal(n) }
    }

    /// Does nothing outside the window.
    #[inline]
    pub fn set(&mut self, at: IVec2, Pixel { label, coat, tone, z, normal }: Pixel) {
        if self.solid.rect().contains(at) {
            let n = self.place(at);
            (self.labels[n], self.coats[n], self.tones[n], self.z[n]) = (label.0, coat.0, tone, z);
            (self.normals[0][n], self.normals[1][n], self.normals[2][n]) = normal.into();
            self.solid.set(at, label.on());
        }
    }

    #[inline(always)]
    pub fn labels<S: Simd>(&self, simd: S, n: usize) -> Labels<S> {
        Labels(load(simd, &self.labels, n))
    }

    #[inline(always)]
    pub fn normals<S: Simd>(&self, simd: S, n: usize) -> [f32x16<S>; 3] {
        [load(simd, &self.normals[0], n), load(simd, &self.normals[1], n), load(simd, &self.normals[2], n)]
    }

    pub fn list_stretches(&mut self) {
        let Self { rect, solid, stretches, .. } = self;
        stretches.clear();
        solid.stretches::<{ LANES as u32 }>(|at, on| stretches.push(Stretch { at, n: rect.offset(at), on }));
    }

    /// The pixels of its stretches and their places, in row order.
    pub fn pixels(&self) -> impl Iterator<Item = (IVec2, usize)> {
        let pixels =
            |&Stretch { at, n, on }| ones(on).map(move |lane| (at + IVec2::X * lane as i32, n + lane));
        self.stretches.iter().flat_map(pixels)
    }
}
