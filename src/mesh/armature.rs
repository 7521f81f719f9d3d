//! A model's nodes, and the clips that move them.

use glam::{DAffine3, DQuat, DVec3, DVec4};
use std::sync::Arc;

/// A node's place in its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub shift: DVec3,
    pub turn: DQuat,
    pub scale: DVec3,
}

impl Transform {
    pub const IDENTITY: Self = Self { shift: DVec3::ZERO, turn: DQuat::IDENTITY, scale: DVec3::ONE };

    fn affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.turn, self.shift)
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    /// It comes earlier in the list.
    pub parent: Option<usize>,
    pub rest: Transform,
    /// In place of `rest`, for a node that no clip can move. It may shear.
    pub matrix: Option<DAffine3>,
}

impl Node {
    pub fn fixed(name: &str, parent: Option<usize>, matrix: DAffine3) -> Self {
        Self { name: name.into(), parent, rest: Transform::IDENTITY, matrix: Some(matrix) }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Armature {
    /// The first turns the file's axes into ours.
    pub nodes: Vec<Node>,
    /// Each morph target's weight with no clip applied.
    pub morphs: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Shift(usize),
    Turn(usize),
    Scale(usize),
    Morph(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    /// Each key is three values: the slope into it, itself, and the slope out of it.
    Cubic,
}

#[derive(Clone, Debug)]
pub struct Track {
    pub target: Target,
    pub interpolation: Interpolation,
    /// In seconds and in order. There is at least one.
    pub times: Arc<[f32]>,
    pub values: Arc<[[f32; 4]]>,
}

#[derive(Clone, Debug)]
pub struct Clip {
    pub name: String,
    /// The time of its last key.
    pub seconds: f64,
    pub tracks: Vec<Track>,
}

/// Each node's place in its parent, and each morph target's weight.
#[derive(Clone, Debug)]
pub struct Locals {
    pub nodes: Vec<Transform>,
    pub morphs: Vec<f64>,
}

/// Each node's place in the model, and each morph target's weight.
#[derive(Clone, Debug)]
pub struct Posture {
    pub nodes: Vec<DAffine3>,
    pub morphs: Vec<f64>,
}

/// A file's quaternion may be of any length, even 0.
pub fn rotation(xyzw: DVec4) -> DQuat {
    DQuat::from_vec4(xyzw.normalize_or(DVec4::W))
}

impl Track {
    fn at(&self, time: f64) -> DVec4 {
        let value = |n: usize| glam::Vec4::from(self.values[n]).as_dvec4();
        let key = |n: usize| value(if self.interpolation == Interpolation::Cubic { 3 * n + 1 } else { n });
        let next = self.times.partition_point(|&key| key <= time as f32);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return key(next.saturating_sub(1));
        }
        let (start, end) = (f64::from(self.times[next - 1]), f64::from(self.times[next]));
        let (t, a, b) = (((time - start) / (end - start)).clamp(0.0, 1.0), key(next - 1), key(next));
        match (self.interpolation, self.target) {
            (Interpolation::Cubic, _) => {
                let slopes = value(3 * next - 1) * (1.0 - t) - value(3 * next) * t;
                a.lerp(b, crate::random::ease(t)) + slopes * (end - start) * t * (1.0 - t)
            }
            (_, Target::Turn(_)) => rotation(a).slerp(rotation(b), t).into(),
            _ => a.lerp(b, t),
        }
    }
}

impl Clip {
    /// A track that never changes is cut to one key.
    pub fn new(name: String, mut tracks: Vec<Track>) -> Self {
        let seconds = tracks.iter().filter_map(|track| track.times.last()).fold(0.0, |a: f32, &b| a.max(b));
        for track in tracks.iter_mut().filter(|track| track.interpolation != Interpolation::Cubic) {
            if track.values.iter().all(|value| *value == track.values[0]) {
                (track.times, track.values) = ([0.0].into(), [track.values[0]].into());
            }
        }
        Self { name, seconds: seconds.into(), tracks }
    }

    pub fn moves(&self) -> bool {
        self.seconds > 0.0 && self.tracks.iter().any(|track| track.times.len() > 1)
    }
}

impl Locals {
    /// Goes a share `t` of the way to another pose.
    pub fn blend(&mut self, other: &Self, t: f64) {
        for (own, other) in self.nodes.iter_mut().zip(&other.nodes) {
            *own = Transform {
                shift: own.shift.lerp(other.shift, t),
                turn: own.turn.slerp(other.turn, t),
                scale: own.scale.lerp(other.scale, t),
            };
        }
        self.morphs.iter_mut().zip(&other.morphs).for_each(|(own, other)| *own += (other - *own) * t);
    }
}

impl Armature {
    /// At a share of a clip's length, or with no clip at rest.
    pub fn locals(&self, clip: Option<&Clip>, phase: f64) -> Locals {
        let (nodes, morphs) = (self.nodes.iter().map(|node| node.rest).collect(), self.morphs.clone());
        let (mut locals, time) = (Locals { nodes, morphs }, phase * clip.map_or(0.0, |clip| clip.seconds));
        for track in clip.iter().flat_map(|clip| &clip.tracks) {
            let value = track.at(time);
            match track.target {
                Target::Shift(node) => locals.nodes[node].shift = value.truncate(),
                Target::Turn(node) => locals.nodes[node].turn = rotation(value),
                Target::Scale(node) => locals.nodes[node].scale = value.truncate(),
                Target::Morph(morph) => locals.morphs[morph] = value.x,
            }
        }
        locals
    }

    /// `place` takes the model's axes to those that are wanted.
    pub fn posture(&self, locals: Locals, place: DAffine3) -> Posture {
        let mut nodes: Vec<DAffine3> = Vec::with_capacity(self.nodes.len());
        for (node, local) in self.nodes.iter().zip(&locals.nodes) {
            let own = node.matrix.unwrap_or_else(|| local.affine());
            nodes.push(node.parent.map_or(place, |parent| nodes[parent]) * own);
        }
        Posture { nodes, morphs: locals.morphs }
    }

    pub fn rest(&self) -> Posture {
        self.posture(self.locals(None, 0.0), DAffine3::IDENTITY)
    }

    /// For each node, whether `is_top` holds for it or for any that it hangs from.
    pub fn subtrees(&self, is_top: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut within: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate() {
            within.push(node.parent.is_some_and(|parent| within[parent]) || is_top(index));
        }
        within
    }
}
