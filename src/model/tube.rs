//! A raw tube: its points exactly as given.

use super::Camera;
use crate::raster::{Ball, Cone, Shape};
use crate::scene::{self, Object};
use glam::DVec3;

pub struct Tube {
    /// One for each shape.
    pub spans: Vec<[Ball; 2]>,
}

impl Tube {
    pub(super) fn new(object: &Object, tube: &scene::Tube, camera: &Camera, shapes: &mut Vec<Shape>) -> Self {
        let ball = |point: &[f64; 4]| {
            Ball::new(camera.local(DVec3::from_slice(point) - object.at), point[3] * camera.px_per_m)
        };
        let mut spans = Vec::new();
        for chain in &tube.chains {
            match &chain[..] {
                [only] => spans.push([ball(only); 2]),
                _ => spans.extend(chain.windows(2).map(|pair| [ball(&pair[0]), ball(&pair[1])])),
            }
        }
        shapes.extend(spans.iter().map(|&[from, to]| Shape::cone(Cone::round(from, to))));
        Self { spans }
    }
}
