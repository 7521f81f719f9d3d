//! Reads glTF's animations as clips.

use super::accessors::Accessors;
use super::{Read, item, valid};
use crate::mesh::armature::{Clip, Interpolation, Target, Track};
use crate::mesh::document::{MAX_CLIPS, within};
use gltf::json::animation::{self, Channel, Property};
use gltf::json::{Animation, Root};
use std::ops::Range;
use std::sync::Arc;

/// A channel of weights is a track for each morph target.
fn tracks(
    clip: &Animation,
    channel: &Channel,
    node: usize,
    morphs: Range<usize>,
    accessors: &mut Accessors,
) -> Read<Vec<Track>> {
    let sampler = item(&clip.samplers, channel.sampler, "sampler")?;
    let (interpolation, to_a_key) = match valid(&sampler.interpolation, "an interpolation")? {
        animation::Interpolation::Step => (Interpolation::Step, 1),
        animation::Interpolation::Linear => (Interpolation::Linear, 1),
        animation::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
    };
    let times: Arc<[f32]> = accessors.floats::<1>(sampler.input)?.into_flattened().into();
    if times.is_empty() || !times.is_sorted() || !times.iter().all(|time| time.is_finite()) {
        return Err("the times of a clip's keys are not in order".into());
    }
    let values: Vec<(Target, Arc<[[f32; 4]]>)> = match valid(&channel.target.path, "what a clip moves")? {
        Property::Translation => vec![(Target::Shift(node), accessors.vectors(sampler.output)?.into())],
        Property::Rotation => vec![(Target::Turn(node), accessors.floats(sampler.output)?.into())],
        Property::Scale => vec![(Target::Scale(node), accessors.vectors(sampler.output)?.into())],
        Property::MorphTargetWeights => {
            let all = accessors.floats::<1>(sampler.output)?;
            let own =
                |n: usize| all.iter().skip(n).step_by(morphs.len()).map(|&[weight]| [weight; 4]).collect();
            morphs.clone().enumerate().map(|(n, morph)| (Target::Morph(morph), own(n))).collect()
        }
    };
    let track = |(target, values): (Target, Arc<[[f32; 4]]>)| match values.len() == to_a_key * times.len() {
        true if values.as_flattened().iter().all(|n| n.is_finite()) => {
            Ok(Track { target, interpolation, times: times.clone(), values })
        }
        true => Err("a key of a clip is not a number".into()),
        false => Err(format!("a clip has {} values for {} keys", values.len(), times.len())),
    };
    values.into_iter().map(track).collect()
}

/// For each of the file's nodes, `numbers` has ours and `morphs` its morph targets.
pub fn read(
    root: &Root,
    numbers: &[usize],
    morphs: &[Range<usize>],
    accessors: &mut Accessors,
) -> Read<Vec<Clip>> {
    within(root.animations.len(), MAX_CLIPS, "clips")?;
    let clip = |clip: &Animation| {
        let mut all = Vec::new();
        for channel in &clip.channels {
            let node = item(&root.nodes, channel.target.node, "node").map(|_| channel.target.node.value())?;
            all.extend(tracks(clip, channel, numbers[node], morphs[node].clone(), accessors)?);
        }
        Ok(Clip::new(clip.name.clone().unwrap_or_default(), all))
    };
    root.animations.iter().map(clip).collect()
}
