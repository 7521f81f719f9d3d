//! Fits a tube to each of a model's parts. The plain styles draw these, and a glyph its legs.

use super::parts::Parts;
use super::surface::{Sample, bounds, main_node, mean};
use crate::mesh::Posture;
use crate::species::{Name, Part, Sizes, Tube};
use glam::DVec3;

/// A part is cut into this many slices along its length, and each gives a station.
const SLICES: usize = 4;

type Station = (usize, DVec3, f64);

fn stations(kind: Part, own: &[&Sample], root: DVec3, rest: &Posture) -> Vec<Station> {
    let [low, high] = bounds(own.iter().map(|own| own.at));
    let along = |own: &Sample| {
        if kind == Part::Body { own.at[(high - low).max_position()] } else { own.at.distance(root) }
    };
    let [start, end] = bounds(own.iter().map(|own| DVec3::splat(along(own)))).map(|corner| corner.x);
    let count = if kind == Part::Head { 1 } else { SLICES };
    let slice =
        |own: &Sample| (((along(own) - start) / (end - start) * count as f64) as usize).min(count - 1);
    let station = |n: usize| {
        let within = || own.iter().copied().filter(move |own| slice(own) == n);
        let (node, middle) = (main_node(within())?, mean(within(), |own| own.at));
        // The slice's own length is no part of its radius.
        let spread = mean(within(), |own| DVec3::splat(own.at.distance_squared(middle))).x;
        let length = if kind == Part::Head { 0.0 } else { (end - start) / count as f64 };
        Some((
            node,
            middle - rest.nodes[node].translation,
            (spread - length * length / 12.0).max(0.0).sqrt().min((high - low).min_element()),
        ))
    };
    let mut stations: Vec<Station> = (0..count).filter_map(station).collect();
    if let (Some(tip), Some(&(.., radius))) =
        (own.iter().max_by(|a, b| along(a).total_cmp(&along(b))), stations.last())
    {
        let tip = (tip.node, tip.at - rest.nodes[tip.node].translation, radius / 2.0);
        stations.extend((!matches!(kind, Part::Body | Part::Head)).then_some(tip));
    }
    stations
}

/// One for each part, in order. That of a part with no surface has no stations.
pub fn fit(found: &Parts, samples: &[Sample], rest: &Posture) -> Vec<Tube> {
    let tube = |(index, part): (u8, &super::MeshPart)| {
        let own: Vec<&Sample> = samples.iter().filter(|own| found.of_node[own.node] == index).collect();
        let stations = stations(part.kind, &own, rest.nodes[part.top].translation, rest);
        // Each span is of the material that has most of the surface round its middle.
        let place = |station: &Station| rest.nodes[station.0].translation + station.1;
        let material = |ends: &[Station]| {
            let (a, b, mut areas) = (place(&ends[0]), place(&ends[1]), [0.0; 32]);
            let near =
                own.iter().filter(|own| own.at.distance(a.midpoint(b)) < a.distance(b) / 2.0 + ends[0].2);
            near.for_each(|own| areas[own.material] += own.area);
            (0..areas.len()).rev().max_by(|&a, &b| areas[a].total_cmp(&areas[b])).unwrap_or(0)
        };
        let mut materials: Vec<usize> = stations.windows(2).map(material).collect();
        materials.extend(materials.is_empty().then_some(0));
        let name = format!("{}_{index}", Part::NAMES[part.kind as usize]);
        Tube {
            name: Name { stem: name.clone(), full: name, side: part.side.y },
            part: part.kind,
            stations,
            leg: None,
            squash: 1.0,
            materials,
            sizes: Sizes { from: 0.0, under: f64::MAX },
            far_from: 0.0,
            prop: None,
        }
    };
    (0..).zip(&found.parts).map(tube).collect()
}
