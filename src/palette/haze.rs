//! Distance as colour: each ramp again at several steps of haze, each leaning farther toward the sky.

use super::colour::{Rgb, lab, rgb};
use super::{Ink, MaterialId, Materials};
use glam::Vec3;
use std::ops::RangeInclusive;

/// One index is left over, for a film's unchanged pixels.
const MOST_COLOURS: usize = 255;
/// A hazed colour within this of an earlier one, in OKLab, is that one. The tolerance grows by a factor until the
/// palette fits, or until colours would no longer be themselves.
const TOLERANCES: RangeInclusive<f32> = 0.008..=0.04;
const LOOSER: f32 = 1.08;
/// What is far and small can do with a match this many times worse.
const SMALL: f32 = 2.2;

#[derive(Clone, Debug)]
pub struct Haze {
    /// Dark colours lean toward its first step, and light ones toward its last.
    pub material: MaterialId,
    /// How far colours have leant by the last step on the ground.
    pub strength: f32,
    /// The materials that cover broad areas, and at which steps.
    pub broad: Vec<(MaterialId, RangeInclusive<u8>)>,
}

impl Haze {
    /// The ground and what stands on it go up to the first of these steps, and ridges to the second.
    pub const ON_GROUND: u8 = 4;
    pub const STEPS: u8 = 8;

    /// A ramp's colours after some steps. `air` is the haze's own ramp.
    pub(super) fn veil(&self, colours: &[Rgb], air: &[Rgb], steps: u8) -> Vec<Rgb> {
        let share = 1.0 - (1.0 - self.strength).powf(f32::from(steps) / f32::from(Self::ON_GROUND));
        let (dark, light) = (lab(air[0]), lab(air[air.len() - 1]));
        let lean = |own: Vec3| own.lerp(dark.lerp(light, ((own.x - 0.35) / 0.55).clamp(0.0, 1.0)), share);
        colours.iter().map(|&colour| rgb(lean(lab(colour)))).collect()
    }

    /// Adds as few colours as will keep the palette within one byte, and returns the places of each hazed ramp.
    pub(super) fn share(
        &self,
        colours: &mut Vec<Rgb>,
        ramps: &[(MaterialId, u8, Vec<Rgb>)],
    ) -> Vec<Vec<usize>> {
        let is_broad = |material: MaterialId, steps: u8| {
            self.broad.iter().any(|(broad, range)| *broad == material && range.contains(&steps))
        };
        let nearest = |kept: &[(Rgb, Vec3)], colour: Vec3| {
            let gaps = kept.iter().map(|known| known.1.distance_squared(colour)).enumerate();
            gaps.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, f32::MAX))
        };
        let mut wanted: Vec<(f32, Rgb, Vec3)> = Vec::new();
        for (material, steps, ramp) in ramps {
            let slack = match is_broad(*material, *steps) {
                true => 1.0,
                false if *steps <= Self::ON_GROUND => SMALL,
                false => continue,
            };
            wanted.extend(ramp.iter().rev().map(|&colour| (slack, colour, lab(colour))));
        }
        wanted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut kept: Vec<(Rgb, Vec3)> = colours.iter().map(|&colour| (colour, lab(colour))).collect();
        let tolerances = std::iter::successors(Some(*TOLERANCES.start()), |last| Some(last * LOOSER));
        for tolerance in tolerances.take_while(|tolerance| TOLERANCES.contains(tolerance)) {
            kept.truncate(colours.len());
            for &(slack, colour, lab) in &wanted {
                if nearest(&kept, lab).1 > (slack * tolerance).powi(2) {
                    kept.push((colour, lab));
                }
            }
            if kept.len() <= MOST_COLOURS {
                break;
            }
        }
        *colours = kept.iter().map(|known| known.0).collect();
        let places = |ramp: &[Rgb]| ramp.iter().map(|&colour| nearest(&kept, lab(colour)).0).collect();
        ramps.iter().map(|(_, _, ramp)| places(ramp)).collect()
    }
}

impl Materials {
    /// An ink behind some steps of haze. In the palette, all the ramps follow again for each step.
    #[inline]
    pub fn hazed(&self, ink: Ink, steps: u8) -> Ink {
        let steps = if self.haze.is_some() { steps.min(Haze::STEPS) } else { 0 };
        Ink::new(MaterialId(ink.material().0 + u16::from(steps) * self.list.len() as u16), ink.step())
    }
}
