//! Pixels, samples and rays: what the primitives share.
//!
//! Vector code is inlined into its caller to take on the caller's instruction set, so these kernels use
//! plain functions and loops where closures and iterators would be usual.

use super::bin::Tile;
use crate::raster::layout::{Basis, LANES, Plane, SAMPLE_BITS, TILE};
use fearless_simd::{f32x16, mask32x16, prelude::*, u16x16, u32x16};

pub type Real<S> = f32x16<S>;
pub type Bits<S> = u32x16<S>;
pub type Mask<S> = mask32x16<S>;
pub type Pair<S> = [Real<S>; 2];
pub type Triple<S> = [Real<S>; 3];

/// A point where a ray enters a primitive, in its ray axes. The normal may have any length.
pub struct Surface<S: Simd> {
    pub z: Real<S>,
    pub normal: Triple<S>,
}

/// The stretch of a ray that is inside something. It is empty when `back` > `front`.
#[derive(Clone, Copy)]
pub struct Span<S: Simd> {
    pub back: Real<S>,
    pub front: Real<S>,
}

#[inline(always)]
pub fn real<S: Simd>(simd: S, value: f32) -> Real<S> {
    Real::splat(simd, value)
}

#[inline(always)]
pub fn bits<S: Simd>(simd: S, value: u32) -> Bits<S> {
    Bits::splat(simd, value)
}

/// Each lane's column and row in a tile.
#[inline(always)]
pub fn lane_places<S: Simd>(simd: S) -> Pair<S> {
    let (mut columns, mut rows) = ([0.0; LANES], [0.0; LANES]);
    for lane in 0..LANES {
        (columns[lane], rows[lane]) = ((lane as i32 % TILE) as f32, (lane as i32 / TILE) as f32);
    }
    [Real::load_array(simd, columns), Real::load_array(simd, rows)]
}

#[inline(always)]
pub fn pixel_of<S: Simd>(simd: S, tile: &Tile) -> Pair<S> {
    let [columns, rows] = lane_places(simd);
    [columns + tile.corner[0] as f32, rows + tile.corner[1] as f32]
}

#[inline(always)]
pub fn lowest_bit<S: Simd>(mask: Bits<S>) -> Bits<S> {
    mask & (bits(mask.simd, 0) - mask)
}

/// The low half of each lane.
#[inline(always)]
pub fn narrow<S: Simd>(wide: Bits<S>) -> [u16; LANES] {
    wide.narrow(wide).split().0.into()
}

#[inline(always)]
pub fn widen<S: Simd>(simd: S, narrow: &[u16; LANES]) -> Bits<S> {
    let narrow = u16x16::load_array_ref(simd, narrow);
    narrow.combine(narrow).widen().0
}

/// The place of the sample with this bit, in each pixel.
#[inline(always)]
pub fn sample_in<S: Simd>(pixel: Pair<S>, bit: Bits<S>) -> Pair<S> {
    let simd = bit.simd;
    let mut point = [pixel[0] + 0.125, pixel[1] + 0.125];
    for (n, samples) in SAMPLE_BITS.into_iter().enumerate() {
        let step = real(simd, if n % 2 == 0 { 0.25 } else { 0.5 });
        point[n / 2] += (bit & samples).simd_eq(0).select(real(simd, 0.0), step);
    }
    point
}

/// The ray through a point of the view.
#[inline(always)]
pub fn ray_at<S: Simd>(basis: &Basis, [x, y]: Pair<S>) -> Pair<S> {
    [x * basis.x[0] + y * basis.x[1] + basis.x[3], x * basis.y[0] + y * basis.y[1] + basis.y[3]]
}

/// The ray at an offset from the ray through a pixel's corner.
#[inline(always)]
pub fn ray_beside<S: Simd>(basis: &Basis, corner: Pair<S>, (x, y): (f32, f32)) -> Pair<S> {
    [corner[0] + (basis.x[0] * x + basis.x[1] * y), corner[1] + (basis.y[0] * x + basis.y[1] * y)]
}

#[inline(always)]
pub fn ray_z<S: Simd>(basis: &Basis, [x, y, z]: Triple<S>) -> Real<S> {
    x * basis.z[0] + y * basis.z[1] + basis.z[3] + z * basis.z[2]
}

#[inline(always)]
pub fn view_z<S: Simd>(basis: &Basis, [x, y]: Pair<S>, z: Real<S>) -> Real<S> {
    (z - (x * basis.z[0] + y * basis.z[1] + basis.z[3])) / basis.z[2]
}

/// The sum of three rows, weighted by a vector.
#[inline(always)]
pub fn combine<S: Simd>([a, b, c]: [&[f32; 4]; 3], [x, y, z]: Triple<S>) -> Triple<S> {
    [x * a[0] + y * b[0] + z * c[0], x * a[1] + y * b[1] + z * c[1], x * a[2] + y * b[2] + z * c[2]]
}

#[inline(always)]
pub fn view_normal<S: Simd>(basis: &Basis, normal: Triple<S>) -> Triple<S> {
    combine([&basis.x, &basis.y, &basis.z], normal)
}

#[inline(always)]
pub fn dot3<S: Simd>(row: &[f32; 4], [x, y, z]: Triple<S>) -> Real<S> {
    x * row[0] + y * row[1] + z * row[2]
}

#[inline(always)]
pub fn squared<S: Simd>([x, y, z]: Triple<S>) -> Real<S> {
    x * x + y * y + z * z
}

#[inline(always)]
pub fn scaled<S: Simd>([x, y, z]: Triple<S>, by: Real<S>) -> Triple<S> {
    [x * by, y * by, z * by]
}

#[inline(always)]
pub fn over_length<S: Simd>(v: Triple<S>) -> Real<S> {
    1.0 / squared(v).max(1e-30).sqrt()
}

#[inline(always)]
pub fn saturate<S: Simd>(v: Real<S>) -> Real<S> {
    v.max(0.0).min(1.0)
}

#[inline(always)]
pub fn plane_z<S: Simd>(plane: &Plane, [x, y]: Pair<S>) -> Real<S> {
    plane.z - x * plane.x - y * plane.y
}

#[inline(always)]
pub fn plane_normal<S: Simd>(simd: S, plane: &Plane) -> Triple<S> {
    [real(simd, plane.x * plane.facing), real(simd, plane.y * plane.facing), real(simd, plane.facing)]
}

#[inline(always)]
pub fn planes_from(planes: &[Plane], first: u32, count: u32) -> &[Plane] {
    &planes[first as usize..][..count as usize]
}

/// The part of a span that some planes keep.
#[inline(always)]
pub fn clip<S: Simd>(mut span: Span<S>, planes: &[Plane], ray: Pair<S>) -> Span<S> {
    for plane in planes {
        let z = plane_z(plane, ray);
        if plane.facing > 0.0 {
            span.front = span.front.min(z);
        } else {
            span.back = span.back.max(z);
        }
    }
    span
}
