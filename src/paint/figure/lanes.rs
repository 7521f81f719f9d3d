//! Sixteen pixels of a row, one to each lane of a vector. Nothing is fused, so every processor gives the same bits.
//!
//! Vector code is inlined into its caller to take on the caller's instruction set, so the rules that use these have plain
//! functions and loops where closures and iterators would be usual.

use super::pixel::{Coat, label};
use fearless_simd::{f32x16, f64x8, i32x16, mask32x16, prelude::*, u32x16};
use glam::{DMat3, DVec3, IVec2, Vec3};

pub const LANES: usize = 16;

pub type Mask<S> = mask32x16<S>;

/// Sixteen pixels from one that is on. Those of a figure hold each of its pixels once, in row order.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub at: IVec2,
    /// The first one's place in the planes.
    pub n: usize,
    /// A bit for each that is on.
    pub on: u64,
}

#[inline(always)]
pub fn load<S: Simd, V: SimdBase<S>>(simd: S, plane: &[V::Element], n: usize) -> V {
    V::from_slice(simd, &plane[n..n + LANES])
}

#[inline(always)]
pub fn store<S: Simd, V: SimdBase<S>>(lanes: V, plane: &mut [V::Element], n: usize) {
    lanes.store_slice(&mut plane[n..n + LANES]);
}

#[inline(always)]
pub fn all<S: Simd>(simd: S, holds: bool) -> Mask<S> {
    Mask::splat(simd, holds)
}

/// `new` where a mask is set.
#[inline(always)]
pub fn put<S: Simd>(mask: Mask<S>, new: i32, old: i32x16<S>) -> i32x16<S> {
    mask.select(i32x16::splat(old.simd, new), old)
}

#[inline(always)]
pub fn dot<S: Simd>([x, y, z]: [f32x16<S>; 3], other: Vec3) -> f32x16<S> {
    x * other.x + y * other.y + z * other.z
}

/// The steps that patches add, from coats.
#[inline(always)]
pub fn shifts<S: Simd>(coats: u32x16<S>) -> i32x16<S> {
    (coats << 16).bitcast::<i32x16<S>>() >> 24
}

/// Each lane's entry in a table that has one for each material.
#[inline(always)]
pub fn by_material<S: Simd>(table: &[u32], coats: u32x16<S>) -> u32x16<S> {
    let (materials, mut found) = (coats & Coat::MATERIAL, u32x16::splat(coats.simd, 0));
    for (material, &entry) in table.iter().enumerate() {
        found = materials.simd_eq(material as u32).select(u32x16::splat(coats.simd, entry), found);
    }
    found
}

#[derive(Clone, Copy)]
pub struct Labels<S: Simd>(pub u32x16<S>);

impl<S: Simd> Labels<S> {
    /// Where any of these bits is set.
    #[inline(always)]
    pub fn has(self, bits: u32) -> Mask<S> {
        (self.0 & bits).simd_ne(0)
    }

    /// Where all of the first are set and none of the second.
    #[inline(always)]
    pub fn is(self, set: u32, clear: u32) -> Mask<S> {
        (self.0 & (set | clear)).simd_eq(set)
    }

    #[inline(always)]
    pub fn on(self) -> Mask<S> {
        self.has(label::ON)
    }

    #[inline(always)]
    pub fn differ(self, other: Self, bits: u32) -> Mask<S> {
        ((self.0 ^ other.0) & bits).simd_ne(0)
    }
}

/// Eight points, in 64 bits.
#[derive(Clone, Copy)]
pub struct Points<S: Simd>(pub [f64x8<S>; 3]);

impl<S: Simd> Points<S> {
    /// The middles of the pixels from one rightward, at these depths.
    #[inline(always)]
    pub fn of_pixels(first: IVec2, z: f64x8<S>) -> Self {
        let columns = f64x8::load_array(z.simd, [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5]);
        Self([columns + f64::from(first.x), f64x8::splat(z.simd, f64::from(first.y) + 0.5), z])
    }

    /// A vector, times each of some numbers.
    #[inline(always)]
    pub fn along(vector: DVec3, by: f64x8<S>) -> Self {
        Self([by * vector.x, by * vector.y, by * vector.z])
    }

    #[inline(always)]
    pub fn moved(self, by: DVec3) -> Self {
        let [x, y, z] = self.0;
        Self([x + by.x, y + by.y, z + by.z])
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
    }

    #[inline(always)]
    pub fn dot(self, other: DVec3) -> f64x8<S> {
        let [x, y, z] = self.0;
        x * other.x + y * other.y + z * other.z
    }

    #[inline(always)]
    pub fn times(self, matrix: &DMat3) -> Self {
        Self([self.dot(matrix.row(0)), self.dot(matrix.row(1)), self.dot(matrix.row(2))])
    }

    /// `self` where a mask is set.
    #[inline(always)]
    pub fn or(self, mask: fearless_simd::mask64x8<S>, other: Self) -> Self {
        let ([x, y, z], [a, b, c]) = (self.0, other.0);
        Self([mask.select(x, a), mask.select(y, b), mask.select(z, c)])
    }
}
