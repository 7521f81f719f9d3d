//! Bends a small figure toward the view in which it reads: level, side-on and from a low camera, as its glyph is.
//! Seen truly, a small three-quarter figure is a sloping lump. The bend fades in with size, so nothing jumps.

use glam::{DVec3, dvec3};

/// The bend starts under the first size, and is full at the second.
const SIZES: (f64, f64) = (23.0, 10.0);
/// It fades out between these elevations, above which the view is plainly from above.
const ELEVATIONS: (f64, f64) = (72.0, 52.0);
/// At its fullest, this much is left of the body's run up the screen, and legs are stretched by this at most.
const RUN: f64 = 0.06;
const STRETCH: f64 = 1.3;
/// From this height, in H, a point keeps its true depth. Feet keep to the ground instead.
const CLEAR_OF_GROUND: f64 = 0.6;
/// Head-on, each foot moves out by this many pixels, so that ground shows between the legs.
const SPLAY: f64 = 0.9;
/// A figure counts as head-on from not at all to fully between these cosines of its heading.
pub const HEAD_ON: (f64, f64) = (0.6, 0.2);

/// Offsets in local axes and pixels, for each H of the figure's own x and z.
#[derive(Clone, Copy, Debug, Default)]
pub struct Relief {
    along: DVec3,
    /// Along the line of sight, so that the head stays in front of the chest.
    deeper: DVec3,
    up: f64,
    /// For a foot on the left.
    splay: DVec3,
}

/// From 0 at `from` to 1 at `to`.
pub fn ramp(value: f64, (from, to): (f64, f64)) -> f64 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

impl Relief {
    /// `height` is H in pixels, `heading` is in radians from the screen's right, and `elevation` in degrees.
    pub fn new(size: f64, height: f64, heading: f64, elevation: f64) -> Self {
        let share = ramp(size, SIZES) * ramp(elevation, ELEVATIONS) * height;
        let ((sin, cos), (rise, fall)) = (heading.sin_cos(), elevation.to_radians().sin_cos());
        let wider = (cos.abs().sqrt() - cos.abs()) * ramp(cos.abs(), (0.1, 0.35)) * cos.signum();
        let along = dvec3(wider, (RUN - 1.0) * sin, 0.0) * share;
        let splay = dvec3(-sin, cos, 0.0) * SPLAY * ramp(cos.abs(), HEAD_ON) * share / height;
        Self {
            splay,
            along,
            deeper: dvec3(0.0, -fall, rise) * along.y * fall,
            up: (fall.recip().min(STRETCH) - 1.0) * share,
        }
    }

    /// How far a point of the figure's own axes moves.
    pub fn offset(&self, own: DVec3) -> DVec3 {
        (self.along + self.deeper * ramp(own.z, (0.0, CLEAR_OF_GROUND))) * own.x
            + DVec3::Z * self.up * own.z
            + self.splay * (own.y / 0.05).clamp(-1.0, 1.0) * ramp(own.z, (0.45, 0.2))
    }
}
