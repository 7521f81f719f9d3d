//! Whole-pixel rectangles, and arrays laid over them.

use glam::{DVec2, IVec2, ivec2};
use std::ops::{Index, IndexMut};

/// Whether an index past a row's end is caught. The test script asks for this without all of `debug_assertions`.
const CHECKS: bool = cfg!(debug_assertions) || option_env!("DOTFORM_CHECKS").is_some();

/// The four neighbours that share a side with a pixel.
pub const SIDES: [IVec2; 4] = [UP, LEFT, RIGHT, DOWN];
/// The four neighbours that share only a corner.
pub const CORNERS: [IVec2; 4] = [ivec2(-1, -1), ivec2(1, -1), ivec2(-1, 1), ivec2(1, 1)];
pub const UP: IVec2 = ivec2(0, -1);
pub const DOWN: IVec2 = ivec2(0, 1);
pub const LEFT: IVec2 = ivec2(-1, 0);
pub const RIGHT: IVec2 = ivec2(1, 0);

/// All eight neighbours, sides first.
pub fn around() -> impl Iterator<Item = IVec2> + Clone {
    SIDES.into_iter().chain(CORNERS)
}

/// Rounds down, and holds the result to the type's range. `f64::floor` is a call into the C library on most
/// targets, and this is done for every primitive and many pixels.
#[inline]
pub fn floor(value: f64) -> i32 {
    let toward_zero = value as i32;
    toward_zero.saturating_sub((f64::from(toward_zero) > value).into())
}

/// The pixel that holds a point.
#[inline]
pub fn pixel_at(point: DVec2) -> IVec2 {
    ivec2(floor(point.x), floor(point.y))
}

/// The middle of a pixel.
pub fn centre(pixel: IVec2) -> DVec2 {
    pixel.as_dvec2() + 0.5
}

/// Rounds halves up, so that the result does not depend on which side of zero a value lies.
#[inline]
pub fn round(value: f64) -> i32 {
    floor(value + 0.5)
}

/// `f64::round`, which too is a call on most targets, and is done several times for each object of each frame.
#[inline]
pub fn nearest(value: f64) -> f64 {
    const WHOLE_FROM: f64 = (1_u64 << 52) as f64;
    let rounded = ((value.abs() + 0.5_f64.next_down()) as i64 as f64).copysign(value);
    if value.abs() < WHOLE_FROM { rounded } else { value }
}

/// The pixels from `min` up to, but not including, `max`. Rows count downward.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub min: IVec2,
    pub max: IVec2,
}

impl Rect {
    pub fn new(min: IVec2, max: IVec2) -> Self {
        Self { min, max }
    }

    pub fn of_pixel(pixel: IVec2) -> Self {
        Self::new(pixel, pixel + 1)
    }

    /// The pixels that touch a box, held to a range in which sums cannot overflow.
    pub fn covering(min: DVec2, max: DVec2) -> Self {
        let hold = |v: DVec2| pixel_at(v).clamp(IVec2::splat(-200_000_000), IVec2::splat(200_000_000));
        Self::new(hold(min), -hold(-max))
    }

    pub fn holding(pixels: impl IntoIterator<Item = IVec2>) -> Self {
        let (min, max) =
            pixels.into_iter().fold((IVec2::MAX, IVec2::MIN), |(min, max), at| (min.min(at), max.max(at)));
        if min.x <= max.x { Self::new(min, max + 1) } else { Self::default() }
    }

    pub fn size(self) -> IVec2 {
        (self.max - self.min).max(IVec2::ZERO)
    }

    pub fn area(self) -> usize {
        self.size().x as usize * self.size().y as usize
    }

    pub fn is_empty(self) -> bool {
        self.max.x <= self.min.x || self.max.y <= self.min.y
    }

    #[inline]
    pub fn contains(self, p: IVec2) -> bool {
        p.x >= self.min.x && p.x < self.max.x && p.y >= self.min.y && p.y < self.max.y
    }

    pub fn intersect(self, other: Self) -> Self {
        Self::new(self.min.max(other.min), self.max.min(other.max))
    }

    pub fn touches(self, other: Self) -> bool {
        !self.intersect(other).is_empty()
    }

    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self::new(self.min.min(other.min), self.max.max(other.max)),
        }
    }

    pub fn grow(self, margin: i32) -> Self {
        Self::new(self.min - margin, self.max + margin)
    }

    pub fn shift(self, by: IVec2) -> Self {
        Self::new(self.min + by, self.max + by)
    }

    /// Up to `count` of its rows, from the one that is `first` below its top.
    pub fn rows(self, first: i32, count: i32) -> Self {
        let top = self.min.y + first;
        Self::new(self.min.with_y(top), self.max.with_y(self.max.y.min(top + count)))
    }

    /// The squares of side `side`, counted from the origin, that this rectangle touches.
    pub fn cells(self, side: i32) -> Self {
        let side = IVec2::splat(side);
        Self::new(self.min.div_euclid(side), (self.max - 1).div_euclid(side) + 1)
    }

    /// Every pixel, in row order.
    pub fn pixels(self) -> Pixels {
        let next = if self.is_empty() { ivec2(self.min.x, self.max.y) } else { self.min };
        Pixels { rect: self, next }
    }

    /// Where a pixel lies in an array of this rectangle's rows.
    #[inline]
    pub fn offset(self, p: IVec2) -> usize {
        (p.y - self.min.y) as usize * (self.max.x - self.min.x) as usize + (p.x - self.min.x) as usize
    }
}

#[derive(Clone)]
pub struct Pixels {
    rect: Rect,
    next: IVec2,
}

impl Iterator for Pixels {
    type Item = IVec2;

    #[inline]
    fn next(&mut self) -> Option<IVec2> {
        let pixel = self.next;
        if pixel.y >= self.rect.max.y {
            return None;
        }
        self.next.x += 1;
        if self.next.x == self.rect.max.x {
            self.next = ivec2(self.rect.min.x, pixel.y + 1);
        }
        Some(pixel)
    }
}

/// A value for each pixel of a rectangle.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid<T> {
    pub rect: Rect,
    pub cells: Vec<T>,
}

impl<T: Copy + Default> Grid<T> {
    pub fn new(rect: Rect) -> Self {
        Self { rect, cells: vec![T::default(); rect.area()] }
    }

    pub fn from_fn(rect: Rect, value: impl FnMut(IVec2) -> T) -> Self {
        let mut cells = Vec::with_capacity(rect.area());
        cells.extend(rect.pixels().map(value));
        Self { rect, cells }
    }

    pub fn map<U: Copy + Default>(&self, convert: impl FnMut(&T) -> U) -> Grid<U> {
        Grid { rect: self.rect, cells: self.cells.iter().map(convert).collect() }
    }

    /// The value at `p`, or the default outside the rectangle.
    #[inline]
    pub fn get(&self, p: IVec2) -> T {
        if self.rect.contains(p) { self[p] } else { T::default() }
    }

    /// Does nothing outside the rectangle.
    #[inline]
    pub fn set(&mut self, p: IVec2, value: T) {
        if self.rect.contains(p) {
            self[p] = value;
        }
    }
}

impl<T> Index<IVec2> for Grid<T> {
    type Output = T;

    #[inline]
    fn index(&self, p: IVec2) -> &T {
        assert!(!CHECKS || self.rect.contains(p));
        &self.cells[self.rect.offset(p)]
    }
}

impl<T> IndexMut<IVec2> for Grid<T> {
    #[inline]
    fn index_mut(&mut self, p: IVec2) -> &mut T {
        assert!(!CHECKS || self.rect.contains(p));
        &mut self.cells[self.rect.offset(p)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearest_is_the_standard_rounding() {
        let halves = (0..55).flat_map(|bits| [0.0, 0.5, 1.5].map(|more| (1_u64 << bits >> 1) as f64 + more));
        let near = halves
            .flat_map(|value| [value.next_down(), value, value.next_up()])
            .chain([1e300, f64::INFINITY]);
        for value in near.flat_map(|value| [value, -value]) {
            assert_eq!(nearest(value).to_bits(), value.round().to_bits(), "{value}");
        }
    }
}
