//! How a gait moves a model's trunk and head. A small figure holds those still where they would move by less than a
//! pixel, as an animator holds a drawing.

use super::{Anchor, ModelBody};
use crate::species::{Part, PoseClip};
use glam::{DAffine3, DVec3};

const PHASES: usize = 48;

/// The path of the trunk's or the head's middle, in own axes.
#[derive(Debug)]
pub struct Track {
    points: Vec<DVec3>,
    pub mean: DVec3,
}

impl Track {
    pub fn at(&self, phase: f64) -> DVec3 {
        let place = phase.rem_euclid(1.0) * PHASES as f64;
        self.points[place as usize % PHASES].lerp(self.points[(place as usize + 1) % PHASES], place.fract())
    }
}

/// A node as it lies on average, measured from the middle of its part.
#[derive(Debug)]
pub struct MeanNode {
    pub node: usize,
    pub on_head: bool,
    pub matrix: DAffine3,
    /// How far its surface strays from there, in H.
    pub stray: f64,
}

#[derive(Debug)]
pub struct Sway {
    /// The trunk's and the head's.
    pub tracks: [Track; 2],
    pub nodes: Vec<MeanNode>,
}

impl ModelBody {
    /// The trunk's and the head's.
    pub fn middles(&self) -> [Anchor; 2] {
        [self.trunk, self.skull.as_ref().map_or(self.trunk, |skull| skull.middle)]
    }

    pub fn sway(&self, clip: &PoseClip) -> Option<&Sway> {
        Some(self.sways[clip.index?].get_or_init(|| self.measure_sway(clip)))
    }

    fn measure_sway(&self, clip: &PoseClip) -> Sway {
        let (postures, middles) = (&self.postures(clip.index, PHASES)[..PHASES], self.middles());
        let track = |middle: Anchor| {
            let point = |(n, posture)| middle.at(posture) - clip.drift * n as f64 / PHASES as f64;
            let points: Vec<DVec3> = postures.iter().enumerate().map(point).collect();
            Track { mean: points.iter().sum::<DVec3>() / PHASES as f64, points }
        };
        let mut nodes: Vec<MeanNode> = Vec::new();
        for bone in self.mesh.bones.iter().filter(|bone| bone.morph.is_none()) {
            let on_head = self.skull.is_some() && bone.node == middles[1].node;
            let on_trunk = self.parts[usize::from(self.node_parts[bone.node])].kind == Part::Body;
            if !(on_head || on_trunk) || nodes.iter().any(|own| own.node == bone.node) {
                continue;
            }
            let all = postures.iter().map(|posture| {
                DAffine3::from_translation(-middles[usize::from(on_head)].at(posture))
                    * posture.nodes[bone.node]
            });
            let matrix = (1..)
                .zip(all.clone())
                .fold(DAffine3::ZERO, |mean, (n, own)| mix(mean, own, 1.0 / f64::from(n)));
            let (middle, half) = (bone.origin + bone.middle.as_dvec3(), bone.half.as_dvec3());
            let ends = DVec3::AXES.map(|axis| [middle - axis * half, middle + axis * half]);
            let stray = |own: DAffine3| {
                let apart = |&end: &DVec3| own.transform_point3(end).distance(matrix.transform_point3(end));
                ends.as_flattened().iter().map(apart).sum::<f64>() / 6.0
            };
            nodes.push(MeanNode {
                node: bone.node,
                on_head,
                matrix,
                stray: all.map(stray).fold(0.0, f64::max),
            });
        }
        Sway { tracks: middles.map(track), nodes }
    }
}

/// Right for two that differ by little.
pub fn mix(from: DAffine3, to: DAffine3, share: f64) -> DAffine3 {
    DAffine3 {
        matrix3: from.matrix3 + (to.matrix3 - from.matrix3) * share,
        translation: from.translation.lerp(to.translation, share),
    }
}
