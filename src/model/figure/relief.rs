//! Bends a figure toward the view in which it reads. A small one is drawn level, side-on and from a low camera, as its
//! glyph is: seen truly, a small three-quarter figure is a sloping lump. Head-on, an animal is drawn short and broad:
//! seen truly, it is a post. The bends fade in with size and heading, so nothing jumps.

use super::head::HEAD_GROWS;
use crate::species::Species;
use glam::{DVec3, dvec3};

/// The bend starts under the first size, and is full at the second.
const SIZES: (f64, f64) = (23.0, 10.0);
/// It fades out between these elevations, above which the view is plainly from above.
const ELEVATIONS: (f64, f64) = (72.0, 52.0);
/// Legs are stretched by this at most.
const STRETCH: f64 = 1.3;
/// At the hand-off forelegs move this many pixels forward, and the body has no run up the screen. So many pixels of size
/// above it this much of the run is back, which tells coming from going.
const FOREFOOT: f64 = 0.7;
const SLOPING_RUN: f64 = 0.6;
const SLOPING_OVER: f64 = 2.0;
/// From this height, in H, a point keeps its true depth. Feet keep to the ground instead.
const CLEAR_OF_GROUND: f64 = 0.6;
/// Head-on, each foot moves out by this many pixels, so that ground shows between the legs.
const SPLAY: f64 = 0.9;
/// A figure counts as head-on from not at all to fully between these cosines of its heading.
pub const HEAD_ON: (f64, f64) = (0.6, 0.2);
/// Head-on, a body on four legs loses this share of its run, and gains this share of its width.
const SHORTER: f64 = 0.6;
const BROADER: f64 = 0.3;
/// An upright body's far shoulder rises by this share less than the camera would have it.
const LEVEL_SHOULDERS: f64 = 0.65;

/// Offsets in local axes and pixels, for each H of the figure's own x, y and z.
#[derive(Clone, Copy, Debug, Default)]
pub struct Relief {
    along: DVec3,
    /// Along the line of sight, so that the head stays in front of the chest.
    deeper: DVec3,
    up: f64,
    /// For a foot on the left.
    splay: DVec3,
    /// At the hand-off, legs stand in one row and at the body's ends, as a glyph's do.
    narrower: DVec3,
    apart: DVec3,
    /// Head-on: for each H from `near_end`, and from the spine. Feet have neither, or they would slide as it turns.
    shorter: DVec3,
    near_end: f64,
    outward: DVec3,
    /// The share by which its trunk is wider.
    pub broader: f64,
    /// If not, all of those are 0.
    bends: bool,
}

/// From 0 at `from` to 1 at `to`.
#[inline]
pub fn ramp(value: f64, (from, to): (f64, f64)) -> f64 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// The share of its height that a body keeps at a size, when it gives the rest to its head.
pub fn stature(species: &Species, size: f64) -> f64 {
    1.0 - species.head.squat * ramp(size, HEAD_GROWS)
}

impl Relief {
    /// `heading` is in radians from the screen's right, and `elevation` in degrees.
    pub fn new(species: &Species, size: f64, heading: f64, elevation: f64, is_level: bool) -> Self {
        let (height, is_low) =
            (size / species.size, ramp(elevation, ELEVATIONS) * f64::from(!species.glyph.projected));
        let share = ramp(size, SIZES) * is_low;
        let ((sin, cos), (rise, fall)) = (heading.sin_cos(), elevation.to_radians().sin_cos());
        let end_on = ramp(cos.abs(), HEAD_ON);
        let wider = (cos.abs().sqrt() - cos.abs()) * ramp(cos.abs(), (0.1, 0.35)) * cos.signum();
        let hand_off = species.glyph.under.clamp(SIZES.1, SIZES.0);
        let run = SLOPING_RUN * ramp(size, (hand_off, hand_off + SLOPING_OVER)) * (1.0 - end_on);
        let (along, left) = (dvec3(wider, (run - 1.0) * sin, 0.0) * share * height, dvec3(-sin, cos, 0.0));
        let broad = end_on * is_low * f64::from(is_level && species.legs.len() > 2);
        let flat = ramp(size, (hand_off + SLOPING_OVER, hand_off)) * share * (1.0 - end_on);
        let shoulders = LEVEL_SHOULDERS * is_low * f64::from(species.is_upright());
        let feet = species.legs.iter().map(|leg| leg.foot.x);
        Self {
            splay: left * SPLAY * end_on * share,
            along,
            narrower: -left * flat * height,
            apart: DVec3::X * cos.signum() * flat * f64::from(is_level),
            deeper: dvec3(0.0, -fall, rise) * along.y * fall,
            up: ((1.0 + (fall.recip().min(STRETCH) - 1.0) * share) * stature(species, size) - 1.0) * height,
            shorter: dvec3(0.0, rise, fall) * rise * -sin * SHORTER * broad * (1.0 - share) * height,
            near_end: if sin < 0.0 { feet.fold(0.0, f64::max) } else { feet.fold(0.0, f64::min) },
            outward: (left * BROADER * broad - dvec3(0.0, rise, fall) * rise * cos * shoulders) * height,
            broader: BROADER * broad,
            bends: [share, broad, shoulders, species.head.squat] != [0.0; 4],
        }
    }

    /// How far a point of the figure's own axes moves.
    #[inline]
    pub fn offset(&self, own: DVec3) -> DVec3 {
        if !self.bends {
            return DVec3::ZERO;
        }
        let clear = ramp(own.z, (0.0, CLEAR_OF_GROUND));
        (self.along + self.deeper * clear) * own.x
            + DVec3::Z * self.up * own.z
            + self.splay * (own.y / 0.05).clamp(-1.0, 1.0) * ramp(own.z, (0.45, 0.2))
            + (self.narrower * own.y + self.apart * FOREFOOT * f64::from(own.x > 0.1))
                * ramp(own.z, (1.2, 0.65))
            + self.shortening(own)
    }

    /// The part of that which makes it short and broad.
    pub fn shortening(&self, own: DVec3) -> DVec3 {
        (self.shorter * (own.x - self.near_end) + self.outward * own.y) * ramp(own.z, (0.1, 0.5))
    }
}
