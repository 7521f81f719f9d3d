//! Species: skeleton, dress, gaits, poses and marks, all from one file. Lengths are in heights (H), with x
//! forward, y left and z up.

mod file;
mod read_body;
mod read_look;
mod read_poses;
mod rig;

pub use file::{BUILT_IN, Family};
pub use rig::{Build, Rig, Skeleton, Station};

use crate::grid::round;
use crate::palette::Ramp;
use crate::stamp::Stamp;
use glam::DVec3;

/// One age or sex of one species.
#[derive(Clone, Debug)]
pub struct Species {
    pub name: String,
    /// H, in metres.
    pub height: f64,
    /// The figure's size, in H.
    pub size: f64,
    /// How far individuals differ in size and build, as a share.
    pub vary: f64,
    pub build: Build,
    pub joints: Vec<Joint>,
    pub tubes: Vec<Tube>,
    pub legs: Vec<Leg>,
    pub poses: Vec<Pose>,
    pub materials: Vec<(String, Ramp)>,
    pub coats: Vec<Coat>,
    pub patches: Vec<Patch>,
    pub marks: Vec<Mark>,
    pub head: Head,
    pub paint: Paint,
    pub glyph: Glyph,
}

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

/// Which of the painter's rules a tube falls under.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Part {
    #[default]
    Body,
    Neck,
    Head,
    Limb,
    Tail,
    Antler,
    Prop,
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
}

/// How the body is carried, which decides how a glyph is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bearing {
    Standing,
    Crouching,
    Sitting,
    Lying,
    Upright,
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

/// Other colours for some of the materials.
#[derive(Clone, Debug)]
pub struct Coat {
    pub name: String,
    /// The share of individuals that have it.
    pub share: f64,
    pub ramps: Vec<(usize, Ramp)>,
}

/// An ellipsoid, mirrored in y, that changes the paint inside it and adds no shape.
#[derive(Clone, Debug)]
pub struct Patch {
    /// For each tube, whether the patch lies on it.
    pub on: Vec<bool>,
    pub centre: DVec3,
    pub radii: DVec3,
    /// The sine and cosine of its pitch.
    pub tilt: (f64, f64),
    pub material: Option<usize>,
    pub step: i8,
    pub sizes: Sizes,
}

/// A pixel of a mark or a glyph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Letter {
    pub material: u8,
    pub step: u8,
    /// Drawn only where the figure has no pixel yet.
    pub behind: bool,
}

/// Stamps, each with the least size at which it is used, smallest first.
#[derive(Clone, Debug, Default)]
pub struct Ladder(pub Vec<(f64, Stamp<Letter>)>);

impl Ladder {
    pub fn at(&self, size: f64) -> Option<&Stamp<Letter>> {
        self.0
            .iter()
            .rfind(|rung| rung.0 <= size)
            .map(|rung| &rung.1)
            .filter(|stamp| !stamp.pixels.is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MarkKind {
    /// One stamp that stands on the head.
    Crest,
    Ear,
    Nose,
    Eye,
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub kind: MarkKind,
    /// From the head's joint. Of a pair, the left one.
    pub at: DVec3,
    pub stamps: Ladder,
    /// Used instead when the head is seen from the front or the back.
    pub front: Ladder,
    /// Used instead in a pose whose eyes are shut.
    pub shut: Ladder,
}

/// How the head cheats toward a view that reads. Angles are in radians.
#[derive(Clone, Debug)]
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

#[derive(Clone, Debug)]
pub struct Paint {
    /// The step of the deepest of the four tones.
    pub deep: i8,
    /// For each tube, whether its tones end in tufts.
    pub tufts: Vec<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facing {
    Right,
    Left,
    Front,
    Back,
}

impl Facing {
    /// Under this cosine of its heading a glyph is seen from the front or the back.
    const HEAD_ON: f64 = 0.3;

    /// `heading` is in radians from the screen's right.
    pub fn of(heading: f64) -> Self {
        let (sin, cos) = heading.sin_cos();
        match (cos.abs() < Self::HEAD_ON, sin < 0.0, cos < 0.0) {
            (true, true, _) => Self::Front,
            (true, false, _) => Self::Back,
            (false, _, true) => Self::Left,
            (false, _, false) => Self::Right,
        }
    }
}

impl Glyph {
    /// An artist's own drawing. One for either side serves for the other, unless that has its own.
    pub fn sprite(&self, size: f64, pose: usize, facing: Facing) -> Option<&Sprite> {
        let drawn = |facing: Facing| {
            self.sprites.iter().find(|own| (own.size, own.pose, own.facing) == (round(size), pose, facing))
        };
        drawn(facing).or_else(|| match facing {
            Facing::Left => drawn(Facing::Right),
            Facing::Right => drawn(Facing::Left),
            Facing::Front | Facing::Back => None,
        })
    }
}

/// How a small figure is drawn by placing pixels.
#[derive(Clone, Debug)]
pub struct Glyph {
    /// The hand-off size.
    pub under: f64,
    /// A standing body is at least this share of H deep.
    pub least_depth: f64,
    /// Legs show for this share of the belly's height.
    pub leg_share: f64,
    /// Near legs are two pixels wide from this size.
    pub thick_legs_from: f64,
    /// Far legs show from this size, and when this many pixels from the near ones.
    pub far_legs_from: f64,
    pub far_legs_apart: f64,
    /// Whether the top front corner is rounded like the rear one.
    pub round_front: bool,
    /// The croup stands a row above the withers from this size.
    pub croup_from: f64,
    pub top: Letter,
    pub body: Letter,
    pub belly: Option<Letter>,
    pub leg: Letter,
    pub far_leg: Letter,
    pub neck: Letter,
    /// The rear and front of the body, each as a share of its length.
    pub rear: Option<(f64, Letter)>,
    pub front: Option<(f64, Letter)>,
    pub tail: Option<GlyphTail>,
    /// The head from the side, the front and the back.
    pub heads: [Ladder; 3],
    pub sprites: Vec<Sprite>,
}

#[derive(Clone, Debug)]
pub struct GlyphTail {
    pub from: f64,
    pub letter: Letter,
    pub tip: Option<Letter>,
}

/// An artist's own drawing, which replaces the glyph.
#[derive(Clone, Debug)]
pub struct Sprite {
    pub size: i32,
    pub pose: usize,
    pub facing: Facing,
    /// The frames of the cycle.
    pub frames: Vec<Stamp<Letter>>,
}

impl Bearing {
    /// Whether the body is carried level, on four legs.
    pub fn is_level(self) -> bool {
        matches!(self, Self::Standing | Self::Crouching)
    }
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

impl Species {
    pub fn coat_names(&self) -> impl Iterator<Item = &str> + Clone {
        ["usual"].into_iter().chain(self.coats.iter().map(|coat| coat.name.as_str()))
    }

    /// Whether a joint is `ancestor`, or below it in the skeleton.
    pub fn hangs_from(&self, joint: usize, ancestor: usize) -> bool {
        std::iter::successors(Some(joint), |&at| self.joints[at].parent).any(|at| at == ancestor)
    }

    /// The names of its props, each once.
    pub fn props(&self) -> Vec<&str> {
        let mut props: Vec<&str> = self.tubes.iter().filter_map(|tube| tube.prop.as_deref()).collect();
        props.sort_unstable();
        props.dedup();
        props
    }
}
