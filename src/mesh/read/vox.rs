//! MagicaVoxel. A voxel is one unit, z is up, and the front is toward −y.

use super::Read;
use crate::mesh::armature::Node;
use crate::mesh::document::{Document, Finish, Geometry, MAX_NODES, MAX_TRIANGLES, Surface, within};
use crate::mesh::texture::linear_rgba;
use dot_vox::{DotVoxData, Frame, SceneNode};
use glam::{DAffine3, DMat3, DVec3, IVec3};
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

/// The library passes over a chunk that it cannot read and all that follow, and nests as deep as a file likes. So the
/// chunks are walked first. Returns how many hold voxels, and how many are nodes.
fn count_chunks(bytes: &[u8]) -> Option<[usize; 2]> {
    let word = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let (mut rest, mut counts) = (bytes.get(20..)?.get(word(bytes, 12)?..)?.get(..word(bytes, 16)?)?, [0; 2]);
    while !rest.is_empty() {
        (word(rest, 8)? == 0).then_some(())?;
        counts[0] += usize::from(rest.starts_with(b"XYZI"));
        counts[1] += usize::from([b"nTRN", b"nGRP", b"nSHP"].iter().any(|id| rest.starts_with(*id)));
        rest = rest.get(12..)?.get(word(rest, 4)?..)?;
    }
    Some(counts)
}

/// The faces that no other voxel covers, for each colour.
fn faces(model: &dot_vox::Model) -> Read<Vec<(usize, Arc<Geometry>)>> {
    let place = |voxel: &dot_vox::Voxel| IVec3::new(voxel.x.into(), voxel.y.into(), voxel.z.into());
    let solid: HashSet<IVec3> = model.voxels.iter().map(place).collect();
    let (mut colours, mut triangles) = (BTreeMap::<usize, Geometry>::new(), 0);
    for (voxel, axis) in model.voxels.iter().flat_map(|voxel| [0, 1, 2].map(|axis| (voxel, axis))) {
        let [out, u, v] = [0, 1, 2].map(|n| IVec3::AXES[(axis + n) % 3]);
        for (beyond, corner, [u, v]) in [(out, out, [u, v]), (-out, IVec3::ZERO, [v, u])] {
            if !solid.contains(&(place(voxel) + beyond)) {
                let own = colours.entry(voxel.i.into()).or_default();
                let first = own.positions.len() as u32;
                own.positions
                    .extend([IVec3::ZERO, u, u + v, v].map(|step| (place(voxel) + corner + step).as_vec3()));
                own.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|n| first + n)));
                triangles += 2;
                within(triangles, MAX_TRIANGLES, "or more triangles")?;
            }
        }
    }
    Ok(colours.into_iter().map(|(colour, geometry)| (colour, geometry.into())).collect())
}

fn transform(frame: &Frame) -> Read<DAffine3> {
    // Two pairs of bits say in which column the first two rows have their 1. The library panics if they cannot.
    let bits = frame.attributes.get("_r").map_or(Ok(4), |text| text.parse::<u8>()).unwrap_or(0);
    if [bits & 3, bits >> 2 & 3].contains(&3) || bits & 3 == bits >> 2 & 3 {
        return Err("a node's rotation is no rotation".into());
    }
    let turn = glam::Mat3::from_cols_array_2d(&dot_vox::Rotation::from_byte(bits).to_cols_array_2d());
    let shift = frame.position().map_or(IVec3::ZERO, |at| IVec3::new(at.x, at.y, at.z));
    Ok(DAffine3::from_mat3_translation(turn.as_dmat3(), shift.as_dvec3()))
}

fn finishes(file: &DotVoxData) -> Vec<Finish> {
    let finish = |index: usize| {
        let kind = file
            .materials
            .iter()
            .find(|own| own.id as usize == index + 1)
            .and_then(|own| own.material_type());
        Finish {
            colour: linear_rgba(file.palette.get(index).map_or([255; 4], Into::into)),
            metal: kind == Some("_metal"),
            unlit: kind == Some("_emit"),
            ..Finish::default()
        }
    };
    (0..256).map(finish).collect()
}

pub fn read(bytes: &[u8]) -> Read<Document> {
    let damaged = || "it is cut off or damaged".to_owned();
    let counts = count_chunks(bytes).ok_or_else(damaged)?;
    let file =
        dot_vox::load_bytes(bytes).ok().filter(|file| [file.models.len(), file.scenes.len()] == counts);
    let file = file.ok_or_else(damaged)?;
    let mut document = Document::new(DMat3::from_cols(DVec3::Y, DVec3::NEG_X, DVec3::Z));
    document.finishes = finishes(&file);
    let (mut meshes, mut triangles) = (vec![None; file.models.len()], 0);
    let mut show = |document: &mut Document, node: usize, index: usize, standing: bool| {
        let model =
            file.models.get(index).ok_or_else(|| format!("a node shows model {index} of {}", counts[0]))?;
        let size = glam::uvec3(model.size.x, model.size.y, model.size.z);
        let pivot = if standing { size.as_dvec3().with_z(0.0) / 2.0 } else { (size / 2).as_dvec3() };
        if meshes[index].is_none() {
            meshes[index] = Some(faces(model)?);
        }
        for (finish, geometry) in meshes[index].iter().flatten().cloned() {
            triangles += geometry.triangles.len();
            let bind = DAffine3::from_translation(-pivot);
            document.surfaces.push(Surface {
                node,
                bind,
                joints: [].into(),
                first_morph: 0,
                finish,
                geometry,
            });
        }
        within(triangles, MAX_TRIANGLES, "or more triangles")
    };
    // Without a scene graph, further models are the frames of an animation.
    if file.scenes.is_empty() && !file.models.is_empty() {
        show(&mut document, 0, 0, true)?;
    }
    let (mut open, mut visits) = (Vec::from_iter(file.scenes.first().map(|_| (0, 0, 0))), 0);
    while let Some((index, parent, depth)) = open.pop() {
        visits += 1;
        if depth > file.scenes.len() {
            return Err("its nodes hang from each other in a loop".into());
        }
        within(visits + open.len(), 2 * MAX_NODES, "or more nodes")?;
        match file
            .scenes
            .get(index as usize)
            .ok_or_else(|| format!("it names node {index} of {}", counts[1]))?
        {
            SceneNode::Transform { attributes, frames, child, layer_id } => {
                let is_hidden = attributes.get("_hidden").is_some_and(|flag| flag == "1");
                if !is_hidden && !file.layers.get(*layer_id as usize).is_some_and(dot_vox::Layer::hidden) {
                    let matrix = frames.first().map_or(Ok(DAffine3::IDENTITY), transform)?;
                    open.push((*child, document.armature.nodes.len(), depth + 1));
                    document.armature.nodes.push(Node::fixed(
                        attributes.get("_name").map_or("", |name| name),
                        Some(parent),
                        matrix,
                    ));
                }
            }
            SceneNode::Group { children, .. } => {
                open.extend(children.iter().rev().map(|&child| (child, parent, depth + 1)))
            }
            SceneNode::Shape { models, .. } => {
                models
                    .first()
                    .map_or(Ok(()), |own| show(&mut document, parent, own.model_id as usize, false))?;
            }
        }
    }
    Ok(document)
}
