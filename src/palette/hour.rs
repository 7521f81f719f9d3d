//! The six hours of light.

use super::colour::{Rgb, chroma};
use glam::Vec2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hour {
    sun: Rgb,
    sky: Rgb,
    strength: f32,
    /// The sun's default elevation, in degrees.
    pub elevation: f64,
    pub overcast: bool,
}

const fn hour(sun: Rgb, sky: Rgb, strength: f32, elevation: f64) -> Hour {
    Hour { sun, sky, strength, elevation, overcast: false }
}

impl Hour {
    /// The hour in which colours look as they are written.
    pub const MORNING: Self = hour([255, 236, 200], [120, 150, 190], 0.96, 30.0);

    pub const ALL: [(&str, Self); 6] = [
        ("morning", Self::MORNING),
        ("dawn", hour([255, 186, 172], [78, 88, 160], 0.78, 10.0)),
        ("noon", hour([255, 250, 236], [130, 160, 196], 1.0, 58.0)),
        ("golden", hour([255, 196, 120], [110, 110, 160], 0.92, 14.0)),
        ("dusk", hour([250, 150, 120], [70, 70, 130], 0.66, 4.0)),
        ("overcast", Self { overcast: true, ..hour([214, 216, 214], [150, 156, 160], 0.86, 45.0) }),
    ];

    /// What this light multiplies a value by.
    pub(super) fn brightness(&self) -> f32 {
        0.5 + 0.5 * self.strength
    }

    /// How this light leans a step's chroma. `into_light` is a lit step's value above the first lit one.
    pub(super) fn lean(&self, into_light: Option<f32>) -> Vec2 {
        match into_light.map(|values| values / 40.0) {
            Some(u) => chroma(self.sun) * 0.35 * (1.0 + u) + chroma(self.sky) * 0.15 * (1.0 - u),
            None => chroma(self.sky) * 0.4,
        }
    }
}
