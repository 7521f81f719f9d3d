//! Reads a `[[bvh]]` entry: motion capture, dressed in tubes.

use super::axes::Axes;
use super::catalogue::Catalogue;
use super::spec::BVH;
use super::{Object, Plain, Tube, kinds, stance};
use crate::error::Result;
use crate::input::{Bvh, BvhJoint, FileKind, Node};
use crate::palette::MaterialId;
use glam::{DAffine3, DMat3, DVec3};
use std::ops::RangeInclusive;

/// The figure's up, height and floor are judged from this many frames.
const SAMPLES: usize = 64;

#[derive(Debug)]
pub struct Capture {
    bvh: Bvh,
    /// The file's joints that are drawn. The bones and the skull count among these.
    body: Vec<usize>,
    frames: RangeInclusive<usize>,
    pub repeat: bool,
    world_from_file: DAffine3,
    /// Each bone's two joints, with the radius at each.
    bones: Vec<[(usize, f64); 2]>,
    /// A ball halfway between two joints, and its radius.
    skull: Option<([usize; 2], f64)>,
    material: MaterialId,
    style: Option<Plain>,
    marking: super::marking::Marking,
}

fn among(places: &[DVec3], kept: &[usize]) -> Vec<DVec3> {
    kept.iter().map(|&n| places[n]).collect()
}

impl Capture {
    pub fn read(node: &Node, catalogue: &mut Catalogue) -> Result<Self> {
        let table = node.table(&BVH)?;
        let bvh = table.need("file")?.open(FileKind::Capture, |source| Bvh::parse(&source))?;
        catalogue.remarks.extend(bvh.remark.clone());
        let frame = |key: &str, least: usize| {
            table.given_whole(key)?;
            table.read(key, |node| Ok(node.whole(least as i128, bvh.frames as i128 - 1)? as usize))
        };
        let first = frame("first", 0)?.unwrap_or(0);
        let frames = first..=frame("last", first)?.unwrap_or(bvh.frames - 1);
        let poses: Vec<Vec<DVec3>> =
            frames.clone().step_by(frames.clone().count().div_ceil(SAMPLES)).map(|n| bvh.places(n)).collect();
        let body = stance::body(&bvh.joints, &poses);
        let (joints, poses) =
            (bvh.joints_among(&body), Vec::from_iter(poses.iter().map(|pose| among(pose, &body))));
        let axes = Axes::read(&table, stance::up(&joints, &poses))?;
        let heights = poses.iter().map(|pose| stance::corners(pose).map(|corner| (axes.turn * corner).z));
        let tallest = heights.clone().map(|[a, b]| (a - b).abs()).fold(1e-9, f64::max);
        let unit = match (table.get("unit"), table.get("height")) {
            (Some(_), Some(height)) => return Err(height.error("give `unit` or `height`, not both")),
            (Some(_), None) => axes.unit,
            (None, _) => table.number("height")? / tallest,
        };
        // A foot is down in most frames. The very lowest may be a glitch, or a rest pose put before the motion.
        let mut lowest: Vec<f64> = heights.map(|[a, b]| a.min(b)).collect();
        lowest.sort_by(f64::total_cmp);
        let start = match table.flag("center")? {
            true => (axes.turn * poses[0][0]).with_z(lowest[lowest.len() / 4]),
            false => DVec3::ZERO,
        };
        let heading = DMat3::from_rotation_z(table.number("heading")?.to_radians()) * unit;
        let at = table.point("at")?;
        let (material, style) = kinds::dress(&table, catalogue)?;
        let radius = table.given_number("radius")?;
        let lengths = |(n, joint): (usize, &BvhJoint)| {
            joint.parent.map_or(0.0, |parent| poses[0][n].distance(poses[0][parent]))
        };
        let lengths: Vec<f64> = joints.iter().enumerate().map(lengths).collect();
        Ok(Self {
            marking: super::marking::Marking::read(&table, catalogue)?,
            frames,
            repeat: table.flag("repeat")?,
            world_from_file: DAffine3::from_mat3_translation(heading * axes.turn, at - heading * start),
            bones: bones(&joints, &lengths, |share| radius.unwrap_or(share * tallest * unit)),
            skull: stance::skull(&joints)
                .filter(|_| radius.is_none())
                .map(|joints| (joints, 0.065 * tallest * unit)),
            bvh,
            body,
            material,
            style,
        })
    }

    pub fn seconds(&self) -> f64 {
        self.frames.clone().count() as f64 * self.bvh.seconds
    }

    /// The figure in the file's frame that is nearest a time. After the last it holds, or starts again.
    pub fn object(&self, seconds: f64) -> Object {
        let (count, frame) = (self.frames.clone().count(), (seconds / self.bvh.seconds).round() as usize);
        let frame = self.frames.start() + if self.repeat { frame % count } else { frame.min(count - 1) };
        let places = among(&self.bvh.places(frame), &self.body);
        let point =
            |at: DVec3, radius: f64| self.world_from_file.transform_point3(at).extend(radius).to_array();
        let bones =
            self.bones.iter().map(|ends| ends.map(|(joint, radius)| point(places[joint], radius)).to_vec());
        let skull = self.skull.map(|([a, b], radius)| vec![point(places[a].midpoint(places[b]), radius)]);
        let chains = bones.chain(skull).collect();
        self.marking.on(Object::tube(Tube {
            chains,
            marks: Vec::new(),
            material: self.material,
            style: self.style,
        }))
    }
}

/// Like a tree, a body is as thick as what hangs from it: a trunk, then thighs and arms, then fingers. `radius`
/// is given a share of the figure's height.
fn bones(joints: &[BvhJoint], lengths: &[f64], radius: impl Fn(f64) -> f64) -> Vec<[(usize, f64); 2]> {
    let mut beyond = vec![0.0; lengths.len()];
    for (n, joint) in joints.iter().enumerate().rev() {
        if let Some(parent) = joint.parent {
            beyond[parent] += beyond[n] + lengths[n];
        }
    }
    let whole = lengths.iter().sum::<f64>().max(1e-9);
    let thickness = |load: f64| radius(0.012 + 0.075 * (load / whole).powf(0.6));
    let bone = |(n, joint): (usize, &BvhJoint)| match joint.parent {
        Some(parent) => Some([(parent, thickness(beyond[n] + lengths[n])), (n, thickness(beyond[n]))]),
        None => (beyond[n] == 0.0).then(|| [(n, thickness(whole)); 2]),
    };
    joints.iter().enumerate().filter_map(bone).collect()
}
