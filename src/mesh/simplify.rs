//! Leaves out the triangles that a figure of some size cannot show.

use super::geometry::{Mesh, Triangle, paint};
use glam::DVec3;
use std::collections::HashMap;

/// A triangle keeps its map if an edge is longer than this many times the error allowed.
const MAPPED_FROM: f64 = 6.0;
/// A difference in a bone's weight from 0 to 1 costs as much as this many times the error allowed.
const BEND: f32 = 4.0;

/// Returns fewer triangles over the same vertices, which each have a position and one more number to keep.
#[cfg(feature = "models")]
fn collapse(corners: &[u32], vertices: &[[f32; 4]], locked: &[bool], error: f32) -> Vec<u32> {
    let positions = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(vertices), size_of::<[f32; 4]>(), 0);
    let (positions, numbers) =
        (positions.expect("the stride is a vertex's"), vertices.iter().map(|own| own[3]));
    let (numbers, options): (Vec<f32>, _) = (numbers.collect(), meshopt::SimplifyOptions::ErrorAbsolute);
    meshopt::simplify_with_attributes_and_locks(
        corners,
        &positions,
        &numbers,
        &[BEND * error],
        4,
        locked,
        0,
        error,
        options,
        None,
    )
}

#[cfg(not(feature = "models"))]
fn collapse(corners: &[u32], _: &[[f32; 4]], _: &[bool], _: f32) -> Vec<u32> {
    corners.into()
}

impl Mesh {
    /// `points` are its vertices at rest. No surface moves by much more than `error`, and the borders between parts and
    /// between materials stay.
    pub fn simplified(&self, points: &[DVec3], error: f64) -> Self {
        let (mut kept, mut corners, mut is_locked) = (Vec::new(), Vec::new(), vec![false; self.vertices()]);
        // A vertex on a border has a copy for each side.
        let (mut copies, mut numbers) = (Vec::<(u32, u32)>::new(), HashMap::new());
        for triangle in &self.triangles {
            let [a, b, c] = triangle.corners.map(|corner| points[corner as usize]);
            let is_long = a.distance(b).max(b.distance(c)).max(c.distance(a)) > MAPPED_FROM * error;
            if triangle.map_side() > 0 && (is_long || triangle.paint & paint::HOLES != 0) {
                triangle.corners.iter().for_each(|&corner| is_locked[corner as usize] = true);
                kept.push(*triangle);
                continue;
            }
            let plain = triangle.paint & (paint::HOLES - 1);
            corners.extend(triangle.corners.map(|corner| {
                *numbers.entry((corner, plain >> paint::MATERIAL)).or_insert_with(|| {
                    copies.push((corner, plain));
                    copies.len() as u32 - 1
                })
            }));
        }
        // A straight limb must keep the ring at which it bends, so each vertex has a number that differs with its bones.
        let vertex = |&(vertex, _): &(u32, u32)| {
            let terms = self.influences_of(vertex as usize).iter();
            let blend: f32 = terms
                .map(|own| own.point[3] * (self.bones[own.bone as usize].node as f32 * 0.618).fract())
                .sum();
            (points[vertex as usize] - points[0]).as_vec3().extend(blend).to_array()
        };
        let vertices: Vec<[f32; 4]> = copies.iter().map(vertex).collect();
        let locked: Vec<bool> = copies.iter().map(|copy| is_locked[copy.0 as usize]).collect();
        let left =
            if corners.is_empty() { corners } else { collapse(&corners, &vertices, &locked, error as f32) };
        kept.extend(left.as_chunks::<3>().0.iter().map(|corners| {
            let [a, b, c] = corners.map(|corner| copies[corner as usize]);
            let tone = ((a.1 & 7) + (b.1 & 7) + (c.1 & 7) + 1) / 3;
            Triangle { corners: [a.0, b.0, c.0], paint: a.1 & !7 | tone, map: 0 }
        }));
        self.with_triangles(if kept.is_empty() { self.triangles.clone() } else { kept })
    }
}
