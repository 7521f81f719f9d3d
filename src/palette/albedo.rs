//! Ramps for the materials of users' models, each from one colour.

use super::colour::{lab, rgb};
use super::ramp::{Ramp, read_colour};
use crate::error::Result;
use crate::input::Node;
use glam::{Vec2, Vec3, Vec3Swizzles, vec2};

/// An albedo is darker than a drawing of the same thing, so its lightness is raised to this power.
const LIFT: f32 = 0.8;
/// A dull colour gains chroma and a vivid one loses it, evenly between these chromas. A vivid one is not lifted.
const VIVID: (f32, f32) = (0.08, 0.2);
/// The darkest that a main step may be, which leaves room for the steps under it.
const DARKEST: f32 = 0.27;
/// From the line's step to the glint's: the change in lightness, for what is matte and for metal.
const MATTE: [f32; 6] = [-0.39, -0.25, -0.12, 0.0, 0.115, 0.2];
const METAL: [f32; 6] = [-0.44, -0.3, -0.15, 0.0, 0.15, 0.3];
/// And the factor on its chroma.
const CHROMA: [f32; 6] = [0.6, 0.88, 1.0, 1.0, 1.03, 0.8];
/// Shade leans toward violet and light toward yellow, by this much for each unit of lightness.
const COOL: Vec2 = vec2(0.06, -0.135);
const WARM: Vec2 = vec2(-0.01, 0.13);

impl Ramp {
    /// `main` is the sunlit step in OKLab.
    fn around(main: Vec3, metal: bool) -> Self {
        let step = |(change, chroma): (f32, f32)| {
            // A dark colour has less room under it, and a pale one less over it.
            let room = if change < 0.0 { (main.x / 0.62).min(1.0) } else { ((1.0 - main.x) / 0.26).min(1.0) };
            let (change, lean) = (change * room, if change < 0.0 { COOL } else { WARM });
            // Warm light would turn steel green.
            let own = main.yz() * chroma + lean * if metal { (-change).max(0.0) } else { change.abs() };
            rgb(Vec3::new(main.x + change, own.x, own.y))
        };
        Self::of_steps(if metal { METAL } else { MATTE }.into_iter().zip(CHROMA).map(step).collect(), 2, true)
    }

    pub fn of_albedo(albedo: Vec3, metal: bool) -> Self {
        let vivid = ((albedo.yz().length() - VIVID.0) / (VIVID.1 - VIVID.0)).clamp(0.0, 1.0);
        let lightness = albedo.x.clamp(0.0, 1.0).powf(LIFT + (1.0 - LIFT) * vivid).clamp(DARKEST, 0.96);
        let own = albedo.yz() * (lightness / albedo.x.max(0.2)).min(1.3) * (1.15 - 0.25 * vivid);
        Self::around(Vec3::new(lightness, own.x, own.y), metal)
    }

    /// Reads one colour, or all six steps.
    pub fn of_model(node: &Node, metal: bool) -> Result<Self> {
        match node.is_list() {
            true if node.list()?.len() != MATTE.len() => {
                Err(node.expected("one colour, or six from dark to light"))
            }
            true => Self::listed(node, Some(2), true),
            false => Ok(Self::around(lab(read_colour(node)?), metal)),
        }
    }
}
