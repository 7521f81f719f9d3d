//! The six hours of light.

use super::colour::{Rgb, chroma};
use crate::input::words;
use glam::Vec2;

words! {
    /// The light's colours, and the sun's usual elevation.
    pub enum Hour {
        /// Colours look as they are written. The sun is at 30°.
        Morning = "morning",
        /// Pink, at 10°.
        Dawn = "dawn",
        /// White, at 58°.
        Noon = "noon",
        /// Orange, at 14°.
        Golden = "golden",
        /// Red and dim, at 4°.
        Dusk = "dusk",
        /// Grey and from above, with no cast shadows.
        Overcast = "overcast",
    }
}

struct Daylight {
    sun: Rgb,
    sky: Rgb,
    strength: f32,
    elevation: f64,
}

impl Hour {
    fn daylight(self) -> Daylight {
        let (sun, sky, strength, elevation) = match self {
            Self::Morning => ([255, 236, 200], [120, 150, 190], 0.96, 30.0),
            Self::Dawn => ([255, 186, 172], [78, 88, 160], 0.78, 10.0),
            Self::Noon => ([255, 250, 236], [130, 160, 196], 1.0, 58.0),
            Self::Golden => ([255, 196, 120], [110, 110, 160], 0.92, 14.0),
            Self::Dusk => ([250, 150, 120], [70, 70, 130], 0.66, 4.0),
            Self::Overcast => ([214, 216, 214], [150, 156, 160], 0.86, 45.0),
        };
        Daylight { sun, sky, strength, elevation }
    }

    /// The sun's default elevation, in degrees.
    pub(crate) fn elevation(self) -> f64 {
        self.daylight().elevation
    }

    pub(crate) fn is_overcast(self) -> bool {
        self == Self::Overcast
    }

    /// What this light multiplies a value by.
    pub(super) fn brightness(self) -> f32 {
        0.5 + 0.5 * self.daylight().strength
    }

    /// How this light leans a step's chroma. `into_light` is a lit step's value above the first lit one.
    pub(super) fn lean(self, into_light: Option<f32>) -> Vec2 {
        let Daylight { sun, sky, .. } = self.daylight();
        match into_light.map(|values| values / 40.0) {
            Some(u) => chroma(sun) * 0.35 * (1.0 + u) + chroma(sky) * 0.15 * (1.0 - u),
            None => chroma(sky) * 0.4,
        }
    }
}
