//! Makes one mesh of a document's surfaces. Vertices that always lie together become one, whatever their normals and
//! colours, so that it is known which triangles join.

use super::document::{Document, Surface, within};
use super::geometry::{Bone, Influence, Mesh, Triangle};
use crate::digest::KeyMap;
use glam::{DVec3, Vec3};
use std::collections::HashMap;
use xxhash_rust::xxh3::xxh3_128;

/// Weights and morph targets together: of one vertex, and of a whole model.
const MAX_VERTEX_INFLUENCES: usize = 4096;
const MAX_INFLUENCES: usize = 100_000_000;
/// No coordinate may be larger, which keeps all sums and products finite in 32 bits.
const MAX_COORDINATE: f32 = 1e12;

/// Where a triangle came from: a surface, and vertices of its geometry.
#[derive(Clone, Copy)]
pub struct Face {
    pub surface: u32,
    pub corners: [u32; 3],
}

#[derive(Default)]
struct Welder {
    mesh: Mesh,
    bones: HashMap<(usize, Option<usize>), u32>,
    /// Of the node in hand. No vertex is shared between nodes, as either may be hidden.
    vertices: KeyMap<u32>,
    bad_weights: bool,
}

/// The entries of a list that are about one vertex.
fn of_vertex<T>(list: &[(u32, u32, T)], vertex: u32) -> &[(u32, u32, T)] {
    let rest = &list[list.partition_point(|own| own.0 < vertex)..];
    &rest[..rest.iter().take_while(|own| own.0 == vertex).count()]
}

impl Welder {
    fn add(&mut self, node: usize, morph: Option<usize>, at: DVec3, weight: f64) {
        let bones = &mut self.mesh.bones;
        let bone = *self.bones.entry((node, morph)).or_insert_with(|| {
            let origin = if morph.is_some() { DVec3::ZERO } else { at };
            bones.push(Bone { node, morph, origin, middle: Vec3::ZERO, half: Vec3::ZERO });
            bones.len() as u32 - 1
        });
        let point = (at - bones[bone as usize].origin).extend(f64::from(morph.is_none())) * weight;
        // Adding 0 makes −0 the same vertex as 0.
        self.mesh.influences.push(Influence { point: (point.as_vec4() + 0.0).to_array(), bone });
    }

    fn vertex(&mut self, surface: &Surface, vertex: u32) -> Result<u32, String> {
        let (geometry, first) = (&surface.geometry, self.mesh.influences.len());
        let (position, offsets) =
            (geometry.positions[vertex as usize].as_dvec3(), of_vertex(&geometry.offsets, vertex));
        let given = if surface.joints.is_empty() { &[] } else { of_vertex(&geometry.weights, vertex) };
        within(
            given.len().max(1) * (1 + offsets.len()),
            MAX_VERTEX_INFLUENCES,
            "weights and morph offsets on one vertex",
        )?;
        let mut weights: Vec<(u32, f64)> = given
            .iter()
            .filter(|own| own.2 > 0.0 && own.2.is_finite())
            .map(|own| (own.1, own.2.into()))
            .collect();
        self.bad_weights |= given.iter().any(|own| !own.2.is_finite());
        // One whose weights cannot be read at least stays with a joint that it names.
        weights.extend(given.first().filter(|_| weights.is_empty()).map(|own| (own.1, 1.0)));
        weights.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let sum: f64 = weights.iter().map(|own| own.1).sum();
        for n in 0..weights.len().max(1) {
            let ((node, bind), weight) = match weights.get(n) {
                Some(&(joint, weight)) => {
                    let known = surface.joints.len();
                    let missing = || format!("a vertex hangs from joint {joint} of a skin that has {known}");
                    (*surface.joints.get(joint as usize).ok_or_else(missing)?, weight / sum)
                }
                None => ((surface.node, surface.bind), 1.0),
            };
            self.add(node, None, bind.transform_point3(position), weight);
            for &(_, target, step) in offsets {
                self.add(
                    node,
                    Some(surface.first_morph + target as usize),
                    bind.matrix3 * step.as_dvec3(),
                    weight,
                );
            }
        }
        let (own, next) = (&self.mesh.influences[first..], self.mesh.vertices() as u32);
        if !own.iter().flat_map(|own| own.point).all(|n| n.abs() < MAX_COORDINATE) {
            return Err(format!("a vertex is not a number, or lies more than {MAX_COORDINATE:e} units away"));
        }
        let found = *self.vertices.entry(xxh3_128(bytemuck::cast_slice(own))).or_insert(next);
        match found == next {
            true => self.mesh.starts.push(self.mesh.influences.len() as u32),
            false => self.mesh.influences.truncate(first),
        }
        within(self.mesh.influences.len(), MAX_INFLUENCES, "weights and morph offsets").map(|()| found)
    }
}

/// The mesh has no paint yet. There is a face for each of its triangles.
pub fn weld(document: &mut Document) -> Result<(Mesh, Vec<Face>), String> {
    let (mut welder, mut faces) = (Welder::default(), Vec::new());
    welder.mesh.starts.push(0);
    document.surfaces.sort_by_key(|surface| surface.node);
    for (index, surface) in document.surfaces.iter().enumerate() {
        if index > 0 && document.surfaces[index - 1].node != surface.node {
            welder.vertices = KeyMap::default();
        }
        let mut welded = vec![u32::MAX; surface.geometry.positions.len()];
        for &given in &surface.geometry.triangles {
            let mut corners = [0; 3];
            for (corner, vertex) in corners.iter_mut().zip(given) {
                let count = welded.len();
                let missing = || format!("a triangle uses vertex {vertex} of a mesh that has {count}");
                let own = welded.get_mut(vertex as usize).ok_or_else(missing)?;
                if *own == u32::MAX {
                    *own = welder.vertex(surface, vertex)?;
                }
                *corner = *own;
            }
            if corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0] {
                welder.mesh.triangles.push(Triangle { corners, ..Triangle::default() });
                faces.push(Face { surface: index as u32, corners: given });
            }
        }
    }
    if welder.bad_weights {
        document.remark("some skin weights are not numbers, and are passed over".into());
    }
    let rest = document.armature.rest();
    if !welder
        .mesh
        .points(&rest)
        .iter()
        .all(|at| at.abs().max_element() < MAX_COORDINATE.into() && at.is_finite())
    {
        return Err(format!(
            "a node's transform is not a number, or puts it more than {MAX_COORDINATE:e} units away"
        ));
    }
    if faces.is_empty() {
        Err("it has no triangles: a file that has only a skeleton goes under `clips` in a species file"
            .into())
    } else {
        Ok((welder.mesh, faces))
    }
}
