//! A species' joints, tubes and legs.

use crate::input::words;
use glam::DVec3;

/// Parents come before their children.
#[derive(Clone, Debug)]
pub struct Joint {
    pub name: Name,
    pub parent: Option<usize>,
    /// At rest, from the figure's anchor.
    pub at: DVec3,
}

/// The name of something that may be one of a mirrored pair.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    /// `arm`, which names both.
    pub stem: String,
    /// `left_arm`.
    pub full: String,
    /// 1 on the left, −1 on the right, 0 if there is no pair.
    pub side: f64,
}

impl Name {
    pub fn matches(&self, word: &str) -> bool {
        self.stem == word || self.full == word
    }

    /// A left-hand point or offset, on this one's side.
    pub fn sided(&self, point: DVec3) -> DVec3 {
        if self.side < 0.0 { point.with_y(-point.y) } else { point }
    }
}

words! {
    /// Which of the painter's rules a tube falls under.
    #[derive(Default)]
    pub enum Part {
        #[default]
        Body = "body",
        Neck = "neck",
        Head = "head",
        Limb = "limb",
        Tail = "tail",
        Antler = "antler",
        Prop = "prop",
    }
}

/// The sizes in pixels at which something is drawn.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub from: f64,
    pub under: f64,
}

impl Sizes {
    pub fn hold(&self, size: f64) -> bool {
        (self.from..self.under).contains(&size)
    }
}

#[derive(Clone, Debug)]
pub struct Tube {
    pub name: Name,
    pub part: Part,
    /// Each station's joint, its offset from that joint, and its radius. A leg's are solved instead.
    pub stations: Vec<(usize, DVec3, f64)>,
    pub leg: Option<usize>,
    pub squash: f64,
    /// Each span's material. The last goes on to the end.
    pub materials: Vec<usize>,
    pub sizes: Sizes,
    /// The far one of a pair is left out below this size.
    pub far_from: f64,
    /// The prop that it belongs to, if it shows only when that is asked for.
    pub prop: Option<String>,
}

/// Five stations: root, elbow or knee, wrist or hock, ball, toe.
#[derive(Clone, Debug)]
pub struct Leg {
    pub name: Name,
    pub joint: usize,
    pub root: DVec3,
    /// The ball of the foot in mid-stance.
    pub foot: DVec3,
    pub bones: [f64; 4],
    pub radii: [f64; 5],
    /// 1 if the middle joint points forward, −1 if back.
    pub bend: f64,
    /// The third bone leans back by `lean` + `follow`·(the leg's angle) − `fold`·(the foot's lift), in radians.
    pub lean: f64,
    pub follow: f64,
    pub fold: f64,
    pub lift: f64,
}

/// How the head cheats toward a view that reads. Angles are in radians.
#[derive(Clone, Debug, Default)]
pub struct Head {
    pub joint: usize,
    /// How much larger it is at 12 px than at 48.
    pub growth: f64,
    /// Within `turn_within` of facing the viewer, it turns up to `turn` further that way.
    pub turn: f64,
    pub turn_within: f64,
    /// On a small figure it turns this far into profile, or to full face if negative.
    pub profile: f64,
    /// Under this size, seen from the front or the back, it is covered by the glyph's stamp.
    pub stamped_under: f64,
}
