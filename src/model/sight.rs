//! What each pixel sees of ground that has heights. A column of pixels looks along one line over the ground, which is
//! cut into slices from near to far. Slices are fixed to the world, so no pixel depends on which others are asked for.

use super::Camera;
use crate::grid::{Grid, Rect, floor};
use crate::scene::{FARTHEST, Terrain};
use glam::{DVec2, DVec3, I64Vec2, IVec2};

/// Slices are as far apart as leaves the ground between them within this many pixels of a straight line, up to the first
/// of these many pixels.
const TOLERANCE: f64 = 0.3;
const SPACINGS: [f64; 3] = [8.0, 4.0, 2.0];
/// In a landscape they are this many pixels apart, but each is farther than the last by a share within these.
const LANDSCAPE_SPACING: f64 = 4.0;
const GROWTHS: (f64, f64) = (0.003, 0.012);
/// Under this sine of the elevation, the ground is cut off at the near edge of its area, or so many grains away.
const SIDE_ON: f64 = 0.008;
const GRAINS: f64 = 256.0;

/// The ground at a pixel's middle.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    /// In metres, from [`Sight::start`]. It is infinite where there is no ground.
    pub away: f32,
    pub height: f32,
}

impl Default for Spot {
    fn default() -> Self {
        Self { away: f32::INFINITY, height: f32::NAN }
    }
}

impl Spot {
    #[inline]
    pub fn is_ground(self) -> bool {
        self.away < f32::INFINITY
    }
}

/// The ground at one distance.
#[derive(Clone, Copy)]
pub struct Slice {
    pub away: f64,
    pub px_per_m: f64,
    /// The row of a height of 0, from the datum, and the rows that each metre more rises.
    row: f64,
    rise: f64,
}

impl Slice {
    #[inline]
    pub fn row(&self, height: f64) -> f64 {
        self.row - self.rise * height
    }
}

#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub camera: &'a Camera,
    pub terrain: &'a Terrain,
    pub datum: I64Vec2,
    /// From the datum to where the world's origin or the vanishing point truly is.
    pub fraction: DVec2,
    /// The distance, in the camera's plan, that spots count from.
    pub start: f64,
    /// In metres, or in a landscape the logarithm of each slice's zoom over the last's.
    spacing: f64,
    pub sin: f64,
    pub cos: f64,
}

impl<'a> Sight<'a> {
    pub fn new(camera: &'a Camera, terrain: &'a Terrain) -> Self {
        let (bounds, up) = (terrain.bounds, camera.setting.view_from_local.z_axis);
        let is_close = |pixels: &f64| {
            let metres = pixels / camera.px_per_m;
            bounds.bend * pixels * (metres / bounds.grain / 8.0).max(0.25) < TOLERANCE
        };
        let (spacing, start) = match camera.perspective {
            Some(view) => {
                ((LANDSCAPE_SPACING / (view.distance * camera.px_per_m)).clamp(GROWTHS.0, GROWTHS.1), 0.0)
            }
            None => (
                SPACINGS.into_iter().find(is_close).unwrap_or(1.0) / camera.px_per_m,
                terrain.area.map_or(0.0, |[min, max]| camera.plan(min.midpoint(max)).y),
            ),
        };
        let (datum, fraction) = (camera.datum(), camera.exact_datum() - camera.datum().as_dvec2());
        Self { camera, terrain, datum, fraction, start, spacing, sin: up.z, cos: -up.y }
    }

    /// Whether the ground hardly bends within the widest spacing of slices.
    pub fn is_smooth(&self) -> bool {
        self.camera.perspective.is_none() && self.spacing == SPACINGS[0] / self.camera.px_per_m
    }

    /// Whether all of the ground is in view, with none behind any other.
    pub fn sees_all(&self) -> bool {
        self.camera.perspective.is_none() && self.terrain.bounds.steepest * self.cos < self.sin
    }

    /// Pixels to a metre at a distance.
    #[inline]
    pub fn px_per_m(&self, away: f64) -> f64 {
        self.camera
            .perspective
            .as_ref()
            .map_or(self.camera.px_per_m, |view| self.camera.px_per_m / (1.0 + away / view.distance))
    }

    pub fn at(&self, away: f64) -> Slice {
        let px_per_m = self.px_per_m(away);
        let rise = self.cos * px_per_m;
        let row = match &self.camera.perspective {
            Some(view) => view.rows(1.0 + away / view.distance) + rise * self.camera.target.z,
            None => -(away + self.start) * self.sin * px_per_m,
        };
        Slice { away, px_per_m, row: row + self.fraction.y, rise }
    }

    pub fn slice(&self, number: i64) -> Slice {
        let along = number as f64 * self.spacing;
        self.at(self.camera.perspective.as_ref().map_or(along, |view| along.exp_m1() * view.distance))
    }

    /// The last slice that is no farther than a distance.
    pub fn number(&self, away: f64) -> i64 {
        let along = self.camera.perspective.as_ref().map_or(away, |view| (away / view.distance).ln_1p());
        (along / self.spacing).floor().clamp(-1e17, 1e17) as i64
    }

    /// The middle of a pixel, from the datum.
    #[inline]
    pub fn place(&self, at: IVec2) -> DVec2 {
        (at.as_i64vec2() - self.datum).as_dvec2() + 0.5
    }

    /// The point of the world at a distance along the line of a column, which counts from the datum.
    #[inline]
    pub fn point(&self, column: f64, away: f64, px_per_m: f64) -> DVec2 {
        self.camera.off_plan(DVec2::new((column - self.fraction.x) / px_per_m, away + self.start))
    }

    /// The point of the world that a pixel sees.
    #[inline]
    pub fn seen(&self, at: IVec2, spot: Spot) -> DVec3 {
        let away = f64::from(spot.away);
        self.point(self.place(at).x, away, self.px_per_m(away)).extend(spot.height.into())
    }

    /// The slices in which ground may lie between two rows.
    pub fn span(&self, top: f64, bottom: f64) -> [i64; 2] {
        let ([low, high], level) = (self.terrain.bounds.range, self.at(0.0));
        match (&self.camera.perspective, self.terrain.area) {
            (Some(view), _) => {
                [view.nearest(), FARTHEST].map(|zoom| self.number((zoom - 1.0) * view.distance))
            }
            (None, area) if self.sin < SIDE_ON => {
                let ahead = self.camera.turn.perp().abs();
                let half = area
                    .map_or(GRAINS * self.terrain.bounds.grain, |[min, max]| (max - min).dot(ahead) / 2.0);
                [self.number(-half), self.number(half) + 1]
            }
            (None, _) => {
                let away = |row: f64, height: f64| (level.row(height) - row) / (self.sin * level.px_per_m);
                [self.number(away(bottom, high)) - 1, self.number(away(top, low)) + 2]
            }
        }
    }

    /// The most rows by which the ground can rise from a slice or any later one to the next, in columns up to so far out.
    fn climb(&self, slice: &Slice, column: f64) -> f64 {
        let (bounds, camera) = (&self.terrain.bounds, self.camera);
        let Some(view) = &camera.perspective else {
            return self.spacing * camera.px_per_m * (self.sin + self.cos * bounds.steepest);
        };
        let (reach, level) = (view.distance * camera.px_per_m, camera.target.z);
        let relief = (bounds.range[1] - level).max(level - bounds.range[0]);
        let rows = slice.row(level) - self.fraction.y
            + relief * slice.rise
            + self.cos * bounds.steepest * reach.hypot(column);
        rows * self.spacing.exp_m1()
    }

    /// The heights of a slice in each column of a rectangle.
    #[inline]
    pub fn heights(&self, slice: &Slice, rect: Rect, heights: &mut [f64]) {
        let (first, metres) = (rect.min.x as i64 - self.datum.x, slice.px_per_m.recip());
        let (middle, right) = (self.point(0.5, slice.away, slice.px_per_m), self.camera.turn * metres);
        self.terrain.heights(heights, |n| middle + right * (first + n as i64) as f64);
    }

    /// What the pixels of a rectangle see. It is quickest for a few dozen columns.
    pub fn spots(&self, rect: Rect) -> Grid<Spot> {
        let (mut spots, width) = (Grid::<Spot>::new(rect), rect.size().x as usize);
        let (corner, rows) = (self.place(rect.min), rect.size().y);
        let [mut number, last] = self.span(corner.y, corner.y + f64::from(rows));
        if self.camera.perspective.is_none() {
            let (left, right, [near, far]) =
                (corner.x, corner.x + width as f64, [number, last].map(|n| self.slice(n).away));
            let corners = [(left, near), (right, near), (right, far), (left, far)];
            self.terrain
                .prefetch(corners.map(|(x, away)| self.point(x, away, self.camera.px_per_m)), rect.area());
        }
        let farthest = corner.x.abs() + width as f64;
        // In each column: how many rows from the top are yet to be filled, and the ground at the last slice.
        let (mut open, mut heights, mut before) =
            (vec![rows; width], vec![0.0; width], vec![f64::NAN; width]);
        let (mut nearer, mut left) = (self.slice(number), width);
        while number <= last && left > 0 {
            let slice = self.slice(number);
            self.heights(&slice, rect, &mut heights);
            let mut gap = f64::MAX;
            for (x, (open, (&height, &before))) in
                open.iter_mut().zip(heights.iter().zip(&before)).enumerate()
            {
                let row = slice.row(height) - corner.y;
                if *open == 0 || row > f64::from(*open - 1) {
                    gap = if *open == 0 { gap } else { gap.min(row - f64::from(*open - 1)) };
                    continue;
                }
                let (first, before) = ((-floor(-row)).max(0), if before.is_nan() { height } else { before });
                let rate = (nearer.row(before) - slice.row(height)).max(1e-9).recip();
                for y in first..*open {
                    let share = ((f64::from(y) + corner.y - slice.row(height)) * rate).min(1.0);
                    let (away, height) =
                        (slice.away + (nearer.away - slice.away) * share, height + (before - height) * share);
                    spots.cells[y as usize * width + x] = Spot { away: away as f32, height: height as f32 };
                }
                (*open, gap, left) = (first, 0.0, left - usize::from(first == 0));
            }
            std::mem::swap(&mut heights, &mut before);
            // It lands on a slice that shows nowhere, which is then the one before the next that does.
            number += if gap > 0.0 {
                ((gap / self.climb(&slice, farthest)).min(1e15) as i64 - 1).max(1)
            } else {
                1
            };
            nearer = slice;
        }
        // Past the last slice of a landscape, the ground runs on to the horizon.
        for (x, &open) in open.iter().enumerate().filter(|_| self.camera.perspective.is_some()) {
            for y in (0..open).filter(|&y| corner.y + f64::from(y) > 0.0) {
                let away = self.slice(last).away;
                let height = self.terrain.height(self.point(corner.x + x as f64, away, self.px_per_m(away)));
                spots.cells[y as usize * width + x] = Spot { away: away as f32, height: height as f32 };
            }
        }
        spots
    }

    /// Where the ground truly crosses a pixel's line of sight, between the slices round its spot.
    pub fn exactly(&self, at: IVec2, spot: Spot) -> DVec3 {
        const HALVINGS: usize = 10;
        let (place, number) = (self.place(at), self.number(spot.away.into()));
        let ground = |away: f64| {
            let slice = self.at(away);
            let point = self.point(place.x, away, slice.px_per_m);
            let height = self.terrain.height(point);
            (away, slice.row(height) - place.y, point.extend(height))
        };
        let ends =
            [0, -1, 1].into_iter().map(|step| [0, 1].map(|end| ground(self.slice(number + step + end).away)));
        let Some([mut near, mut far]) = ends.into_iter().find(|[near, far]| near.1 > 0.0 && far.1 <= 0.0)
        else {
            return self.seen(at, spot);
        };
        for _ in 0..HALVINGS {
            let middle = ground(near.0.midpoint(far.0));
            *(if middle.1 > 0.0 { &mut near } else { &mut far }) = middle;
        }
        near.2.lerp(far.2, near.1 / (near.1 - far.1))
    }

    /// The point of the ground at any column and row.
    pub fn ground_at(&self, pixel: DVec2) -> Option<DVec3> {
        let at = crate::grid::pixel_at(pixel.clamp(DVec2::splat(-1e9), DVec2::splat(1e9)));
        let own = Self { fraction: self.fraction + crate::grid::centre(at) - pixel, ..*self };
        let spot = own.spots(Rect::of_pixel(at)).cells[0];
        (pixel.is_finite() && spot.is_ground()).then(|| own.exactly(at, spot))
    }
}
