//! Lines as a pixel artist draws them: even runs, and no doubled corners.

use crate::grid::{Rect, pixel_at};
use crate::raster::Ball;
use glam::IVec2;

/// The pixels from one to another that lie within `window`'s span of the longer axis, each with its share of
/// the way.
#[inline]
pub fn line_within(from: IVec2, to: IVec2, window: Rect) -> impl DoubleEndedIterator<Item = (IVec2, f64)> {
    let way = to - from;
    let major = usize::from(way.y.abs() > way.x.abs());
    let steps = way[major].abs();
    let [a, b] = [window.min[major] - 1, window.max[major]]
        .map(|edge| (edge - from[major]) * if way[major] < 0 { -1 } else { 1 });
    // Dividing the line's whole length among its rows makes the first and last runs as long as the others.
    let along = move |length: i32, step: i32| {
        if length == 0 || length.abs() == steps {
            return step * length.signum();
        }
        (i64::from(2 * step + 1) * i64::from(length.abs() + 1) / i64::from(2 * steps + 2)) as i32
            * length.signum()
    };
    (a.min(b).max(0)..=a.max(b).min(steps)).map(move |step| {
        (from + IVec2::new(along(way.x, step), along(way.y, step)), f64::from(step) / f64::from(steps.max(1)))
    })
}

#[inline]
pub fn line(from: IVec2, to: IVec2) -> impl DoubleEndedIterator<Item = (IVec2, f64)> {
    line_within(from, to, Rect::holding([from, to]))
}

/// The pixels of a stroke between two balls in view axes, each with the ball there. For one that is two pixels wide, they
/// are its first, and `beside` is the step from each to its second.
#[inline]
pub fn stroke(ends: [Ball; 2], beside: IVec2, window: Rect) -> impl Iterator<Item = (IVec2, Ball)> {
    let [from, to] = [0, 1].map(|n| pixel_at(ends[n].centre.truncate() - beside.as_dvec2() / 2.0 + 1e-6));
    line_within(from, to, window).map(move |(pixel, t)| (pixel, ends[0].lerp(ends[1], t)))
}

/// A line through some pixels, without the middle pixel of any L that its bends would make.
pub fn polyline(points: &[IVec2]) -> Vec<IVec2> {
    let mut pixels: Vec<IVec2> = points.iter().take(1).copied().collect();
    for (pixel, _) in points.windows(2).flat_map(|pair| line(pair[0], pair[1]).skip(1)) {
        if pixels.len() >= 2 && (pixel - pixels[pixels.len() - 2]).abs() == IVec2::ONE {
            pixels.pop();
        }
        pixels.push(pixel);
    }
    pixels
}

/// Whether the `polyline` through three pixels leaves out the middle one.
pub fn doubles_corner([from, bend, to]: [IVec2; 3]) -> bool {
    let before = line(from, bend).nth_back(1);
    before.zip(line(bend, to).nth(1)).is_some_and(|(before, after)| (after.0 - before.0).abs() == IVec2::ONE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::ivec2;

    #[test]
    fn runs_are_even_and_unbroken_in_every_direction() {
        for to in Rect::new(ivec2(-9, -9), ivec2(10, 10)).pixels() {
            let pixels: Vec<IVec2> = line(IVec2::ZERO, to).map(|(pixel, _)| pixel).collect();
            assert_eq!((pixels[0], pixels[pixels.len() - 1]), (IVec2::ZERO, to));
            assert!(pixels.windows(2).all(|pair| (pair[1] - pair[0]).abs().max_element() == 1));
            let minor = usize::from(to.y.abs() <= to.x.abs());
            let runs: Vec<usize> = pixels.chunk_by(|a, b| a[minor] == b[minor]).map(<[_]>::len).collect();
            assert!(runs.iter().max().unwrap() - runs.iter().min().unwrap() <= 1, "{to}: {runs:?}");
        }
    }

    #[test]
    fn a_bend_has_no_doubled_corner() {
        assert_eq!(
            polyline(&[ivec2(0, 0), ivec2(2, 0), ivec2(2, 2)]),
            [ivec2(0, 0), ivec2(1, 0), ivec2(2, 1), ivec2(2, 2)]
        );
        let near = || Rect::of_pixel(IVec2::ZERO).grow(4).pixels();
        for points in near().flat_map(|from| near().map(move |to| [from, IVec2::ZERO, to])) {
            assert_eq!(doubles_corner(points), !polyline(&points).contains(&IVec2::ZERO), "{points:?}");
        }
    }
}
