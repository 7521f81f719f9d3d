//! Reads a glTF primitive's triangles.

use super::accessors::{Accessors, count};
use super::{Read, valid};
use crate::mesh::document::Geometry;
use glam::{Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::{Accessor, Index, Mesh, Root, validation::Checked};

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

/// How many a mesh states that it has.
pub fn triangles(root: &Root, mesh: &Mesh) -> Read<usize> {
    mesh.primitives.iter().try_fold(0_usize, |sum, own| {
        let corners =
            own.indices.or(attribute(own, Semantic::Positions)).map_or(Ok(0), |index| count(root, index))?;
        Ok(sum.saturating_add(match valid(&own.mode, "a primitive's mode")? {
            Mode::Triangles => corners / 3,
            Mode::TriangleStrip | Mode::TriangleFan => corners.saturating_sub(2),
            _ => 0,
        }))
    })
}

/// `None` if it is points or lines. Normals are not read: a triangle's own is what is drawn.
pub fn geometry(
    primitive: &Primitive,
    uv_set: Option<u32>,
    accessors: &mut Accessors,
) -> Read<Option<Geometry>> {
    let mode = valid(&primitive.mode, "a primitive's mode")?;
    let is_drawn = matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
    let Some(positions) = attribute(primitive, Semantic::Positions).filter(|_| is_drawn) else {
        return Ok(None);
    };
    let mut own = Geometry {
        positions: accessors.floats(positions)?.into_iter().map(Vec3::from).collect(),
        ..Geometry::default()
    };
    let (root, vertices) = (accessors.root, own.positions.len());
    let for_each_vertex =
        |index: Option<Index<Accessor>>| match index.map(|index| count(root, index)).transpose()? {
            Some(count) if count != vertices => {
                Err(format!("a mesh of {vertices} vertices has an attribute for {count}"))
            }
            _ => Ok(index),
        };
    let corners = match primitive.indices {
        Some(index) => accessors.wholes::<1>(index)?.into_flattened(),
        None => (0..vertices as u32).collect(),
    };
    own.triangles = match mode {
        Mode::TriangleStrip => {
            corners.windows(3).enumerate().map(|(n, own)| [own[0], own[1 + n % 2], own[2 - n % 2]]).collect()
        }
        Mode::TriangleFan => corners.windows(2).skip(1).map(|own| [corners[0], own[0], own[1]]).collect(),
        _ => corners.as_chunks().0.to_vec(),
    };
    if let Some(index) =
        for_each_vertex(uv_set.and_then(|set| attribute(primitive, Semantic::TexCoords(set))))?
    {
        own.uvs = accessors.floats(index)?.into_iter().map(Vec2::from).collect();
    }
    if let Some(index) = for_each_vertex(attribute(primitive, Semantic::Colors(0)))? {
        own.colours = accessors.vectors(index)?.into_iter().map(Vec4::from).collect();
    }
    for set in 0.. {
        let [joints, weights] = [Semantic::Joints(set), Semantic::Weights(set)]
            .map(|name| for_each_vertex(attribute(primitive, name)));
        let Some((joints, weights)) = joints?.zip(weights?) else { break };
        for (vertex, (joints, weights)) in
            (0..).zip(accessors.wholes::<4>(joints)?.into_iter().zip(accessors.floats::<4>(weights)?))
        {
            own.weights
                .extend((0..4).filter(|&n| weights[n] != 0.0).map(|n| (vertex, joints[n], weights[n])));
        }
    }
    for (target, morph) in (0..).zip(primitive.targets.iter().flatten()) {
        let Some(index) = for_each_vertex(morph.positions)? else { continue };
        let steps =
            (0..).zip(accessors.floats(index)?).map(|(vertex, step)| (vertex, target, Vec3::from(step)));
        own.offsets.extend(steps.filter(|own| own.2 != Vec3::ZERO));
    }
    own.weights.sort_by_key(|own| own.0);
    own.offsets.sort_by_key(|own| own.0);
    Ok(Some(own))
}
