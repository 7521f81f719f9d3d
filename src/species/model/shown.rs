//! Leaves out a model's hidden nodes, and puts its triangles in an order that keeps neighbours together.

use super::surface::bounds;
use crate::mesh::{Mesh, Model, Posture, Triangle};
use glam::DVec3;

/// Interleaves the bits of a place in a box, so that sorting by it keeps neighbours together.
fn morton(share: DVec3) -> u32 {
    let cell = (share * 1023.0).as_uvec3();
    (0..30).map(|bit| (cell[bit % 3] >> (bit / 3) & 1) << bit).sum()
}

/// What is left of a model once some nodes are hidden.
pub struct Shown {
    pub mesh: Mesh,
    /// For each triangle, the node that weighs most on it.
    pub nodes: Vec<u32>,
    /// For each node, whether it carries a mesh with no skin, on a model that has one.
    pub rigid: Vec<bool>,
    pub is_skinned: bool,
    /// At rest, in the model's units. What it holds does not count.
    pub bounds: [DVec3; 2],
}

impl Shown {
    pub fn new(model: &Model, hidden: &[bool], rest: &Posture) -> Self {
        let (points, held) =
            (model.mesh.points(rest), model.armature.subtrees(|node| model.attached.contains(&node)));
        let shown =
            || model.mesh.triangles.iter().zip(&model.owners).filter(|(_, owner)| !hidden[**owner as usize]);
        let own = shown().filter(|(_, owner)| !held[**owner as usize]);
        let [low, high] =
            bounds(own.flat_map(|(triangle, _)| triangle.corners.map(|corner| points[corner as usize])));
        let (mut rigid, mut is_skinned) = (vec![false; hidden.len()], false);
        let keyed = |(triangle, &owner): (&Triangle, &u32)| {
            let node = model.mesh.heaviest_node(&triangle.corners) as u32;
            (rigid[owner as usize], is_skinned) = (node == owner, is_skinned | (node != owner));
            (
                node,
                morton((points[triangle.corners[0] as usize] - low) / (high - low).max_element()),
                *triangle,
            )
        };
        let mut all: Vec<(u32, u32, Triangle)> = shown().map(keyed).collect();
        all.sort_by_key(|own| (own.0, own.1));
        rigid.iter_mut().for_each(|own| *own &= is_skinned);
        let (nodes, triangles) = all.into_iter().map(|own| (own.0, own.2)).unzip();
        Self { mesh: model.mesh.with_triangles(triangles), nodes, rigid, is_skinned, bounds: [low, high] }
    }
}
