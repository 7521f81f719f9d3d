//! Poses, gaits and actions.

use crate::input::words;
use glam::DVec3;

#[derive(Clone, Debug)]
pub struct Pose {
    pub name: String,
    /// In order of time, and at least one.
    pub keys: Vec<Key>,
    /// Played once, so the last key does not lead back to the first.
    pub once: bool,
    pub gait: Option<Gait>,
    pub waves: Vec<Wave>,
    pub props: Vec<String>,
    pub bearing: Bearing,
    pub eyes_shut: bool,
    /// A model's pose has one, in place of keys and waves.
    pub clip: Option<PoseClip>,
}

#[derive(Clone, Copy, Debug)]
pub struct PoseClip {
    /// Among the model's. With none, it is at rest.
    pub index: Option<usize>,
    pub seconds: f64,
    pub moves: bool,
    /// How far the clip itself carries the model in a cycle, in H.
    pub drift: DVec3,
}

words! {
    /// How the body is carried, which decides how a glyph is built.
    pub enum Bearing {
        Standing = "standing",
        Crouching = "crouching",
        Sitting = "sitting",
        Lying = "lying",
        Upright = "upright",
    }
}

impl Bearing {
    /// Whether the body is carried level, on four legs.
    pub fn is_level(self) -> bool {
        matches!(self, Self::Standing | Self::Crouching)
    }
}

#[derive(Clone, Debug)]
pub struct Key {
    pub time: f64,
    pub shift: DVec3,
    /// For each joint: pitch (nose up), yaw (to the left) and roll, in radians.
    pub turns: Vec<DVec3>,
    pub feet: Vec<Foot>,
}

#[derive(Clone, Copy, Debug)]
pub struct Foot {
    /// The ball of the foot, with z the height of its sole.
    pub at: DVec3,
    pub lean: f64,
    pub droop: f64,
}

#[derive(Clone, Debug)]
pub struct Gait {
    /// The phase at which each leg lands.
    pub footfalls: Vec<f64>,
    /// The share of the cycle that a foot is down, and how far it moves back in that time.
    pub stance: f64,
    pub travel: f64,
    pub lift: f64,
}

/// A swing that is added to a pose: a cosine that peaks at `phase`.
#[derive(Clone, Debug)]
pub struct Wave {
    pub joint: usize,
    pub turn: DVec3,
    pub shift: DVec3,
    pub per_cycle: f64,
    pub phase: f64,
}
