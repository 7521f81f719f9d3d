//! A tree. Its painter places its pixels, so its only shapes are those that cast its shadow.

use super::Camera;
use crate::raster::{Ball, Cone, Shape};
use crate::scene::{self, Crown, Object};
use glam::DVec3;

/// Its painter draws all of it for each piece, so it is held to a smaller size than other objects.
pub(super) const MAX_REACH: f64 = 4096.0;
/// It asks for the sun at this many heights, evenly spaced.
const PROBES: usize = 4;

/// In pixels.
pub struct Tree {
    pub height: f64,
    pub width: f64,
    /// The height at which its crown starts.
    pub bole: f64,
}

impl Tree {
    pub(super) fn new(object: &Object, spec: &scene::Tree, camera: &Camera, shapes: &mut Vec<Shape>) -> Self {
        let height = object.size(camera.px_per_m);
        let bole = height * [0.07, 0.24, 0.0][spec.crown as usize];
        let (radius, crown) = (height * spec.width / 2.0, height - bole);
        let ball = |x: f64, z: f64, radius: f64| Ball::new(DVec3::new(x, 0.0, z), radius);
        let (body, trunk) = ((0.85 * radius).min(crown / 2.0), ball(0.0, 0.0, height / 50.0));
        let aside = (0.85 * radius - body).max(0.0);
        let ends = match spec.crown {
            Crown::Spire => [ball(0.0, bole + body / 2.0, body), ball(0.0, height, 0.0)],
            Crown::Round => [ball(-aside, bole + body, body), ball(aside, height - body, body)],
            Crown::Bush => [ball(-aside, body, body), ball(aside, height - body, body)],
        };
        let cones = [Cone::round(ends[0], ends[1]), Cone::round(trunk, ball(0.0, bole, trunk.radius))];
        shapes.extend(cones.map(|cone| Shape { visible: false, ..Shape::cone(cone) }));
        Self { height, width: 2.0 * radius, bole }
    }

    pub(super) fn probes(&self) -> Vec<DVec3> {
        (0..PROBES).map(|n| DVec3::Z * self.height * (n as f64 + 0.8) / PROBES as f64).collect()
    }

    /// The probe that answers for a height.
    pub fn probe(&self, height: f64) -> usize {
        ((height / self.height * PROBES as f64) as usize).min(PROBES - 1)
    }
}
