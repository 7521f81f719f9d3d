//! Distance as colour: each ramp again at several steps of haze, each leaning farther toward the sky.

use super::colour::{Rgb, lab, rgb};
use super::{Ink, MaterialId, Materials};
use glam::Vec3;

/// One index is left over, for a film's unchanged pixels.
const MAX_COLOURS: usize = 255;
/// No colour is replaced by one farther than this from it, in OKLab, even if the palette then has too many.
const TOLERANCE: f32 = 0.05;
/// What is far and small can do with a match this many times worse.
const SMALL: f32 = 2.5;
/// What is in clear air needs one this much better.
const CLEAR: f32 = 0.7;
/// Under its lightest steps, this many, a ramp has only those for marks too fine to be seen from afar.
const SEEN_STEPS: usize = 6;
/// Far colours are dull, so a small change of hue shows more than one of lightness.
const WEIGHTS: Vec3 = Vec3::new(1.0, 2.0, 2.0);

#[derive(Clone, Debug, PartialEq)]
pub struct Haze {
    /// Dark colours lean toward its first step, and light ones toward its last.
    pub material: MaterialId,
    /// How far colours have leant by the last step on the ground.
    pub strength: f32,
    /// The materials that it is known to lie before, and at how many steps. Any other takes the nearest
    /// colours that these leave.
    pub wanted: Vec<(Extent, MaterialId, u8)>,
    /// The materials that are known never to be seen without it.
    pub idle: Vec<MaterialId>,
}

/// How much of the picture a material covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    Broad,
    Small,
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
        colours.iter().map(|&colour| if steps == 0 { colour } else { rgb(lean(lab(colour))) }).collect()
    }

    /// Colours for some ramps, each of a material and steps of haze, merged until they fit in one byte. With them
    /// come each ramp's places among them.
    pub(super) fn share(&self, ramps: &[(MaterialId, u8, Vec<Rgb>)]) -> (Vec<Rgb>, Vec<Vec<usize>>) {
        let clear =
            ramps.iter().filter(|ramp| ramp.1 == 0 && !self.idle.contains(&ramp.0)).flat_map(|ramp| &ramp.2);
        let mut wanted: Vec<(Rgb, f32)> = clear.map(|&colour| (colour, CLEAR)).collect();
        for &(extent, material, steps) in &self.wanted {
            let slack = if extent == Extent::Broad { 1.0 } else { SMALL };
            let own = ramps.iter().filter(|ramp| (ramp.0, ramp.1) == (material, steps));
            wanted.extend(
                own.flat_map(|ramp| ramp.2.iter().rev().take(SEEN_STEPS)).map(|&colour| (colour, slack)),
            );
        }
        // The colour that is worst served by those kept so far is the next to be kept.
        let seen = |colour: Rgb| lab(colour) * WEIGHTS;
        let mut gaps: Vec<(Vec3, f32)> = wanted.iter().map(|&(colour, _)| (seen(colour), f32::MAX)).collect();
        let mut kept: Vec<usize> = Vec::new();
        while let Some(worst) = (0..gaps.len())
            .max_by(|&a, &b| gaps[a].1.total_cmp(&gaps[b].1))
            .filter(|&worst| gaps[worst].1 > if kept.len() < MAX_COLOURS { 0.0 } else { TOLERANCE })
        {
            let added = gaps[worst].0;
            gaps.iter_mut()
                .zip(&wanted)
                .for_each(|((own, gap), (_, slack))| *gap = gap.min(own.distance(added) / slack));
            kept.push(worst);
        }
        kept.sort_unstable();
        let nearest = |&colour: &Rgb| {
            let colour = seen(colour);
            let gaps = kept.iter().map(|&n| gaps[n].0.distance_squared(colour)).enumerate();
            gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |nearest| nearest.0)
        };
        let places = ramps.iter().map(|(_, _, ramp)| ramp.iter().map(nearest).collect()).collect();
        (kept.iter().map(|&n| wanted[n].0).collect(), places)
    }
}

impl Materials {
    /// An ink behind some steps of haze. In the palette, all the ramps follow again for each step.
    #[inline]
    pub fn hazed(&self, ink: Ink, steps: u8) -> Ink {
        let steps = self.haze_steps(steps);
        Ink::new(MaterialId(ink.material().0 + u16::from(steps) * self.list.len() as u16), ink.step())
    }

    /// How many of so many steps of haze it has inks for.
    pub fn haze_steps(&self, steps: u8) -> u8 {
        if self.haze.is_some() { steps.min(Haze::STEPS) } else { 0 }
    }
}
