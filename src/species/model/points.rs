//! Finds the points of a model that a game can fix things to.

use super::parts::words;
use super::surface::Sample;
use super::{Anchor, ModelBody};
use crate::species::Part;
use glam::DVec3;

/// Its head, its back, each hand and each foot.
pub fn find(body: &ModelBody, samples: &[Sample]) -> Vec<(String, Anchor)> {
    let (rest, nodes) = (&body.rest, &body.model.armature.nodes);
    let mut points = Vec::from_iter(body.skull.as_ref().map(|skull| ("head".to_owned(), skull.middle)));
    let (middle, trunk) = (body.trunk.at(rest), samples.iter().filter(|own| body.node_parts[own.node] == 0));
    let way = if body.is_upright() { DVec3::NEG_X } else { DVec3::Z };
    let outward =
        |own: &&Sample| (own.at - middle).dot(way) - 2.0 * (own.at - middle).reject_from(way).length();
    points.extend(
        trunk
            .max_by(|a, b| outward(a).total_cmp(&outward(b)))
            .map(|own| ("back".into(), Anchor::new(rest, own.node, own.at))),
    );
    let feet: Vec<f64> = body.parts.iter().filter_map(|part| Some(part.foot?.at(rest).x)).collect();
    for (index, part) in (0..).zip(&body.parts).filter(|(_, part)| part.kind == Part::Limb) {
        let side = if rest.nodes[part.top].translation.y > middle.y { "left" } else { "right" };
        let is_hand = |node: &usize| {
            body.node_parts[*node] == index
                && words(&nodes[*node].name).iter().any(|word| word.starts_with("hand"))
        };
        // A rig's last node of that name is mostly the place where things are held.
        let slot = (0..nodes.len())
            .filter(is_hand)
            .max_by_key(|&node| (nodes[node].name.to_lowercase().contains("slot"), std::cmp::Reverse(node)));
        let (stem, anchor) = match (part.foot, slot) {
            (Some(foot), _) if feet.len() <= 2 => (format!("{side}_leg"), foot),
            (Some(foot), _) if foot.at(rest).x * feet.len() as f64 > feet.iter().sum() => {
                (format!("{side}_fore"), foot)
            }
            (Some(foot), _) => (format!("{side}_hind"), foot),
            (None, Some(node)) => (
                if side == "left" { "left_hand" } else { "hand" }.into(),
                Anchor::new(rest, node, rest.nodes[node].translation),
            ),
            (None, None) => continue,
        };
        let earlier = points.iter().filter(|own| own.0.starts_with(&stem)).count();
        points.push((if earlier == 0 { stem } else { format!("{stem}_{}", earlier + 1) }, anchor));
    }
    points
}
