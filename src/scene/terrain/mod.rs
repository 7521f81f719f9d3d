//! Ground that is more than a level plane of one material: its heights, its rock, its waters and its picture.

mod grid;
mod hills;
mod image;
mod read;
mod water;

pub use image::GroundImage;

use super::Ground;
use crate::digest::Key;
use glam::{DVec2, DVec3, dvec2};
use grid::HeightGrid;
use hills::Hills;
use water::Lake;

/// A ray to the sun starts so many of its least steps over the ground, and no step is under this share of its way so far.
const BIAS: f64 = 0.1;
const GROWTH: f64 = 0.04;
const MAX_STEPS: usize = 400;
/// Ground with no area is judged by so many grains to each side of the origin.
const HILLS: f64 = 150.0;

#[derive(Debug)]
enum Form {
    Level,
    Grid(HeightGrid),
    Hills(Hills),
}

/// What is known of some heights as a whole.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    /// The least and the greatest.
    pub range: [f64; 2],
    /// Nowhere is the rise over the run any greater.
    pub steepest: f64,
    /// The most by which the slope changes from one stretch to the next, and the length of those.
    pub bend: f64,
    pub grain: f64,
}

#[derive(Debug)]
pub struct Terrain {
    form: Form,
    lakes: Vec<Lake>,
    pub bounds: Bounds,
    /// That of its grid or its picture.
    pub area: Option<[DVec2; 2]>,
    pub image: Option<GroundImage>,
    /// What shows where the rise over the run is greater than this.
    pub rock: Option<(Ground, f64)>,
    /// Of all the above.
    pub key: Key,
}

impl Form {
    #[inline]
    fn height(&self, at: DVec2) -> f64 {
        match self {
            Self::Level => 0.0,
            Self::Grid(grid) => grid.height(at),
            Self::Hills(hills) => hills.height(at),
        }
    }
}

impl Terrain {
    pub fn has_heights(&self) -> bool {
        !matches!(self.form, Form::Level)
    }

    #[inline]
    pub fn height(&self, at: DVec2) -> f64 {
        self.lakes.iter().fold(self.form.height(at), |height, lake| lake.level_off(at, height))
    }

    /// A height that the ground does not pass at a point, if one is quicker to find than its own.
    #[inline]
    fn ceiling(&self, at: DVec2) -> Option<f64> {
        let Form::Hills(hills) = &self.form else { return None };
        Some(self.lakes.iter().fold(hills.ceiling(at), |high, lake| high.max(lake.level)))
    }

    /// Before the heights of a parallelogram with these corners are read at so many points.
    pub fn prefetch(&self, corners: [DVec2; 4], points: usize) {
        if let Form::Grid(grid) = &self.form {
            grid.prefetch(corners, 4 * points);
        }
    }

    /// The heights at many points.
    #[inline]
    pub fn heights(&self, heights: &mut [f64], point: impl Fn(usize) -> DVec2) {
        let each = heights.iter_mut().enumerate();
        match &self.form {
            Form::Grid(grid) if self.lakes.is_empty() => {
                each.for_each(|(n, own)| *own = grid.height(point(n)))
            }
            _ => each.for_each(|(n, own)| *own = self.height(point(n))),
        }
    }

    /// The rise for each metre of x and of y, measured so far to either side.
    #[inline]
    pub fn slope(&self, at: DVec2, span: f64) -> DVec2 {
        let rise = |way: DVec2| self.height(at + way * span) - self.height(at - way * span);
        dvec2(rise(DVec2::X), rise(DVec2::Y)) / (2.0 * span)
    }

    /// The slope that regions and scatters go by, in degrees.
    pub fn steepness(&self, at: DVec2) -> f64 {
        self.slope(at, self.bounds.grain / 2.0).length().atan().to_degrees()
    }

    /// Whether it lies between a point and the sun. What is narrower than `least_step` may be missed.
    #[inline]
    pub fn shades(&self, at: DVec3, sun: DVec3, least_step: f64) -> bool {
        let run = sun.truncate().length();
        let (way, climb) = (sun.truncate() / run, sun.z / run);
        let (closing, mut gone) = (self.bounds.steepest - climb, least_step);
        for _ in (0..MAX_STEPS).take_while(|_| closing > 0.0) {
            let ray = at.z + climb * gone + BIAS * least_step;
            if ray > self.bounds.range[1] {
                break;
            }
            let point = at.truncate() + way * gone;
            let gap =
                ray - self.ceiling(point).filter(|&high| high < ray).unwrap_or_else(|| self.height(point));
            if gap < 0.0 {
                return true;
            }
            gone += (gap / closing).max(least_step + GROWTH * gone);
        }
        false
    }

    /// Points spread evenly over its area, or over a few of its hills, with so many spaces to a side.
    pub fn lattice(&self, spaces: u32) -> impl Iterator<Item = DVec2> {
        let [min, max] =
            self.area.unwrap_or([-HILLS, HILLS].map(|side| DVec2::splat(side * self.bounds.grain)));
        let share =
            move |n: u32| dvec2((n % (spaces + 1)).into(), (n / (spaces + 1)).into()) / f64::from(spaces);
        (0..(spaces + 1).pow(2)).map(move |n| min + (max - min) * share(n))
    }

    /// The level of the water that is nearest a point.
    pub fn water_level(&self, at: DVec2) -> Option<f64> {
        let ranked = self.lakes.iter().rev().map(|lake| (lake.distance(at), lake.level));
        match &self.lakes[..] {
            [lake] => Some(lake.level),
            _ => ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map(|own| own.1),
        }
    }
}
