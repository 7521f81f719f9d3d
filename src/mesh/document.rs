//! What every format is read into.

use super::armature::{Armature, Clip, Node, Target, Track};
use super::texture::TextureUse;
use crate::input::folded;
use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3, Vec4};
use std::collections::HashMap;
use std::sync::Arc;

/// Of one model, with each copy of a mesh counted.
pub const MAX_TRIANGLES: usize = 8_000_000;
pub const MAX_NODES: usize = 20_000;
pub const MAX_CLIPS: usize = 1000;

/// Takes glTF's axes to ours: its +y is up, and its +z is the front.
pub const FROM_Y_UP: DMat3 = DMat3::from_cols(DVec3::Y, DVec3::Z, DVec3::X);

/// Triangles that are all of one of the file's materials.
#[derive(Debug, Default)]
pub struct Geometry {
    pub positions: Vec<Vec3>,
    /// These two are empty, or have one for each position. Colours are linear.
    pub uvs: Vec<Vec2>,
    pub colours: Vec<Vec4>,
    pub triangles: Vec<[u32; 3]>,
    /// Each a vertex, one of its surface's joints and a weight, in order of vertex.
    pub weights: Vec<(u32, u32, f32)>,
    /// Each a vertex, one of its surface's morph targets and how far that moves it, in order of vertex.
    pub offsets: Vec<(u32, u32, Vec3)>,
}

/// Some geometry, shown by a node.
#[derive(Clone, Debug)]
pub struct Surface {
    pub node: usize,
    /// Takes a vertex that has no weights to its node's axes.
    pub bind: DAffine3,
    /// Each a node, and what takes a vertex to that node's axes.
    pub joints: Arc<[(usize, DAffine3)]>,
    /// The armature's number for the first of its morph targets.
    pub first_morph: usize,
    pub finish: usize,
    pub geometry: Arc<Geometry>,
}

/// One of the file's materials.
#[derive(Clone, Debug)]
pub struct Finish {
    pub name: String,
    /// Linear, with alpha.
    pub colour: Vec4,
    pub texture: Option<TextureUse>,
    /// Light that it gives off, which adds to its colour.
    pub glow: Vec3,
    pub glow_texture: Option<TextureUse>,
    /// Where its alpha is under this there is a hole.
    pub cutoff: f32,
    pub metal: bool,
    pub unlit: bool,
}

impl Default for Finish {
    fn default() -> Self {
        let (name, texture, glow, glow_texture, cutoff, metal, unlit) = Default::default();
        Self { name, colour: Vec4::ONE, texture, glow, glow_texture, cutoff, metal, unlit }
    }
}

#[derive(Debug, Default)]
pub struct Document {
    pub armature: Armature,
    pub clips: Vec<Clip>,
    pub surfaces: Vec<Surface>,
    pub finishes: Vec<Finish>,
    pub remarks: Vec<String>,
}

/// Refuses a count that is past its limit.
pub fn within(count: usize, most: usize, what: &str) -> Result<(), String> {
    if count > most { Err(format!("it has {count} {what}, and the limit is {most}")) } else { Ok(()) }
}

/// A bone's name without its rig's, as in `mixamorig:Hips`.
fn bare(name: &str) -> String {
    folded(name.rsplit([':', '|']).next().unwrap_or(name))
}

impl Document {
    /// With only the node that takes the file's axes to ours.
    pub fn new(ours_from_theirs: DMat3) -> Self {
        let nodes = vec![Node::fixed("", None, DAffine3::from_mat3(ours_from_theirs))];
        Self { armature: Armature { nodes, morphs: Vec::new() }, ..Self::default() }
    }

    pub fn remark(&mut self, text: String) {
        const MAX_REMARKS: usize = 12;
        if self.remarks.len() < MAX_REMARKS && !self.remarks.contains(&text) {
            self.remarks.push(text);
        }
    }

    pub fn check_size(&self) -> Result<(), String> {
        within(
            self.surfaces.iter().map(|own| own.geometry.triangles.len()).sum(),
            MAX_TRIANGLES,
            "triangles",
        )?;
        within(self.armature.nodes.len(), MAX_NODES, "nodes")?;
        within(self.clips.len(), MAX_CLIPS, "clips")
    }

    /// Hangs another model from a new node, and returns that. The other's clips are left out.
    pub fn attach(&mut self, other: Self, node: Node) -> usize {
        let (top, morphs, finishes) =
            (self.armature.nodes.len(), self.armature.morphs.len(), self.finishes.len());
        let moved = |node: usize| top + 1 + node;
        let nodes = other
            .armature
            .nodes
            .into_iter()
            .map(|own| Node { parent: Some(own.parent.map_or(top, moved)), ..own });
        self.armature.nodes.extend([node].into_iter().chain(nodes));
        self.armature.morphs.extend(other.armature.morphs);
        self.finishes.extend(other.finishes);
        self.surfaces.extend(other.surfaces.into_iter().map(|own| Surface {
            node: moved(own.node),
            joints: own.joints.iter().map(|&(node, bind)| (moved(node), bind)).collect(),
            first_morph: morphs + own.first_morph,
            finish: finishes + own.finish,
            ..own
        }));
        other.remarks.into_iter().for_each(|text| self.remark(text));
        top
    }

    /// Another file's clips, as they move the nodes here that have the same names. The two may differ in their units.
    pub fn borrowed_clips(&self, other: Self) -> Result<Vec<Clip>, String> {
        let ours: HashMap<String, usize> = self
            .armature
            .nodes
            .iter()
            .enumerate()
            .rev()
            .map(|(index, node)| (bare(&node.name), index))
            .collect();
        let [own_units, their_units] = [&self.armature, &other.armature].map(|armature| {
            let rest = armature.rest();
            let unit =
                |node: &Node| node.parent.map_or(1.0, |parent| rest.nodes[parent].matrix3.x_axis.length());
            armature.nodes.iter().map(unit).collect::<Vec<f64>>()
        });
        let own = |theirs: usize| {
            let name = bare(&other.armature.nodes[theirs].name);
            ours.get(&name).copied().filter(|_| !name.is_empty())
        };
        let borrowed = |track: &Track| {
            let (target, factor) = match track.target {
                Target::Shift(node) => (Target::Shift(own(node)?), their_units[node] / own_units[own(node)?]),
                Target::Turn(node) => (Target::Turn(own(node)?), 1.0),
                Target::Scale(node) => (Target::Scale(own(node)?), 1.0),
                Target::Morph(_) => return None,
            };
            let values = track.values.iter().map(|value| value.map(|n| n * factor as f32)).collect();
            factor.is_finite().then(|| Track { target, values, ..track.clone() })
        };
        let clip =
            |clip: &Clip| Clip { tracks: clip.tracks.iter().filter_map(borrowed).collect(), ..clip.clone() };
        let clips: Vec<Clip> = other.clips.iter().map(clip).filter(|clip| !clip.tracks.is_empty()).collect();
        match (other.clips.len(), clips.len()) {
            (0, _) => Err("it has no clips".into()),
            (_, 0) => Err("none of the nodes that its clips move has a namesake in the model".into()),
            _ => Ok(clips),
        }
    }
}
