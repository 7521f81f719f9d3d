//! A model's surface at rest as scattered points, which is what the guesses are made from.

use crate::mesh::{Mesh, Texel, Triangle, paint};
use glam::DVec3;

/// Points are about this many to the model's longest side, and come from no more than so many triangles.
pub const ACROSS: f64 = 96.0;
const MAX_TRIANGLES: usize = 60_000;
const MAX_POINTS: f64 = 60_000.0;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub at: DVec3,
    pub normal: DVec3,
    pub area: f64,
    pub node: usize,
    pub material: usize,
    pub shell: u32,
}

/// `nodes` has the one that weighs most on each triangle, and `size` is the model's.
pub fn samples(mesh: &Mesh, points: &[DVec3], nodes: &[u32], size: f64) -> Vec<Sample> {
    let step = mesh.triangles.len().div_ceil(MAX_TRIANGLES);
    let chosen = || {
        mesh.triangles
            .iter()
            .zip(nodes)
            .step_by(step)
            .map(|(own, node)| (own, *node as usize, own.corners.map(|n| points[n as usize])))
    };
    let wanted = |[a, b, c]: [DVec3; 3]| a.distance(b).max(b.distance(c)).max(c.distance(a)) / size * ACROSS;
    let coarser = (chosen().map(|own| wanted(own.2).powi(2) / 2.0).sum::<f64>() / MAX_POINTS).sqrt().max(1.0);
    let mut samples = Vec::new();
    for (triangle, node, [a, b, c]) in chosen() {
        // An eye that is painted on is small, so a map is looked at more closely.
        let side = (wanted([a, b, c]) / coarser * if triangle.map_side() > 0 { 2.0 } else { 1.0 })
            .ceil()
            .clamp(1.0, 512.0) as u32;
        let (twice, cells) = ((b - a).cross(c - a), f64::from(side * (side + 1) / 2));
        for [u, v] in Triangle::cells(side) {
            let texel = match triangle.map_side() as f32 {
                0.0 => triangle.texel(),
                side => Texel(mesh.maps[triangle.cell((u * side) as u32, (v * side) as u32)]),
            };
            let (at, area) = (
                a + (b - a) * f64::from(u) + (c - a) * f64::from(v),
                twice.length() / 2.0 / cells * step as f64,
            );
            let sample = Sample {
                at,
                normal: twice.normalize_or_zero(),
                area,
                node,
                material: texel.material(),
                shell: (triangle.paint >> paint::SHELL) % paint::MAX_SHELLS,
            };
            samples.extend((texel != Texel::HOLE && area > 0.0).then_some(sample));
        }
    }
    samples
}

/// The corners of the box round some points. With none it is empty, and lies at the origin.
pub fn bounds(points: impl IntoIterator<Item = DVec3>) -> [DVec3; 2] {
    points.into_iter().map(|at| [at; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default()
}

/// The mean of some value over samples, by area.
pub fn mean<'a>(samples: impl IntoIterator<Item = &'a Sample>, value: impl Fn(&Sample) -> DVec3) -> DVec3 {
    let sum: glam::DVec4 = samples.into_iter().map(|own| value(own).extend(1.0) * own.area).sum();
    sum.truncate() / sum.w.max(f64::MIN_POSITIVE)
}

/// The material that has the most of some samples.
pub fn main_material<'a>(samples: impl IntoIterator<Item = &'a Sample>) -> usize {
    let mut areas = [0.0_f64; 32];
    samples.into_iter().for_each(|own| areas[own.material] += own.area);
    (0..areas.len()).rev().max_by(|&a, &b| areas[a].total_cmp(&areas[b])).unwrap_or(0)
}

/// The sample that is greatest by some measure.
pub fn utmost<'a>(
    samples: impl IntoIterator<Item = &'a Sample>,
    measure: impl Fn(&Sample) -> f64,
) -> Option<&'a Sample> {
    samples.into_iter().max_by(|a, b| measure(a).total_cmp(&measure(b)))
}

/// The node that has the most of some samples.
pub fn main_node<'a>(samples: impl IntoIterator<Item = &'a Sample>) -> Option<usize> {
    let mut areas = std::collections::BTreeMap::<usize, f64>::new();
    samples.into_iter().for_each(|own| *areas.entry(own.node).or_default() += own.area);
    areas.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|found| found.0)
}
