//! glTF 2 and GLB. The library reads the JSON into types; every index and range in it is checked here, as it is used.

mod accessors;
mod animations;
mod buffers;
mod materials;
mod meshes;

use super::Read;
use crate::mesh::armature::{Node, Transform, rotation};
use crate::mesh::document::{Document, FROM_Y_UP, MAX_NODES, MAX_TRIANGLES, Surface, within};
use crate::mesh::load::Files;
use accessors::Accessors;
use glam::{DAffine3, DVec3, Mat4, Vec3, Vec4};
use gltf::json::{self, Index, Root, validation::Checked};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;

const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// Besides those of `KHR_materials`, which only refine a look that is not drawn.
const KNOWN_EXTENSIONS: [&str; 8] = [
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "KHR_lights_punctual",
    "KHR_animation_pointer",
    "EXT_texture_webp",
    INSTANCING,
    buffers::MESHOPT[0],
    buffers::MESHOPT[1],
];

/// An item of one of the file's lists.
fn item<'a, T>(list: &'a [T], index: Index<T>, what: &str) -> Read<&'a T> {
    list.get(index.value()).ok_or_else(|| format!("it names {what} {index}, and has {} of them", list.len()))
}

fn valid<T: Copy>(checked: &Checked<T>, what: &str) -> Read<T> {
    if let Checked::Valid(own) = checked { Ok(*own) } else { Err(format!("{what} is none that glTF has")) }
}

fn affine(columns: &[f32; 16]) -> DAffine3 {
    DAffine3::from_mat4(Mat4::from_cols_array(columns).as_dmat4())
}

/// The JSON, and a GLB's own buffer.
fn parse(bytes: &[u8]) -> Read<(Root, Option<&[u8]>)> {
    let (mut text, mut binary) = (bytes, None);
    if bytes.starts_with(b"glTF") {
        let stated = bytes
            .get(8..)
            .and_then(<[u8]>::first_chunk)
            .map_or(usize::MAX, |n| u32::from_le_bytes(*n) as usize);
        let whole = bytes.get(..stated).filter(|whole| whole.len() >= 20);
        let whole = whole.ok_or_else(|| format!("it is cut off after {} bytes", bytes.len()))?;
        let glb = gltf::Glb::from_slice(whole).map_err(|cause| format!("it is damaged ({cause})"))?;
        (text, binary) =
            (&whole[20..][..glb.json.len()], glb.bin.map(|own| &whole[28 + glb.json.len()..][..own.len()]));
    }
    let text = encoding_rs::UTF_8.decode(text).0;
    let text = text.trim_end_matches('\0');
    // The library has no type for a channel that moves something other than a node.
    let root = if text.contains("\"KHR_animation_pointer\"") {
        serde_json::from_str(text).and_then(|mut all: serde_json::Value| {
            let clips = all.get_mut("animations").and_then(|own| own.as_array_mut()).into_iter().flatten();
            for channels in clips.filter_map(|clip| clip.get_mut("channels")?.as_array_mut()) {
                channels.retain(|channel| !channel["target"]["node"].is_null());
            }
            serde_json::from_value(all)
        })
    } else {
        serde_json::from_str::<Root>(text)
    };
    let root = root.map_err(|cause| {
        format!("its JSON is {}: {cause}", if cause.is_eof() { "cut off" } else { "not that of glTF 2" })
    })?;
    let is_unknown =
        |name: &&String| !KNOWN_EXTENSIONS.contains(&name.as_str()) && !name.starts_with("KHR_materials_");
    match root.extensions_required.iter().find(is_unknown) {
        Some(name) => Err(format!(
            "it needs the extension {name}, which dotform lacks: import it into Blender, and export it without compression"
        )),
        None if !root.asset.version.starts_with("2.") => {
            Err(format!("it is glTF {}, and not 2", root.asset.version))
        }
        None => Ok((root, binary)),
    }
}

/// Adds all the file's nodes, parents first, and returns our number for each.
fn add_nodes(root: &Root, document: &mut Document) -> Read<Vec<usize>> {
    within(root.nodes.len(), MAX_NODES, "nodes")?;
    let mut is_child = vec![false; root.nodes.len()];
    for &child in root.nodes.iter().flat_map(|node| node.children.iter().flatten()) {
        item(&root.nodes, child, "node")?;
        if std::mem::replace(&mut is_child[child.value()], true) {
            return Err(format!("node {child} has two parents, or its nodes hang from each other in a loop"));
        }
    }
    let mut numbers = vec![0; root.nodes.len()];
    let mut open: Vec<(usize, usize)> =
        (0..is_child.len()).rev().filter(|&n| !is_child[n]).map(|n| (n, 0)).collect();
    while let Some((index, parent)) = open.pop() {
        let (node, number) = (&root.nodes[index], document.armature.nodes.len());
        let vector = |given: Option<[f32; 3]>, otherwise: DVec3| {
            given.map_or(otherwise, |own| Vec3::from(own).as_dvec3())
        };
        let mesh_name = || root.meshes.get(node.mesh?.value())?.name.clone();
        document.armature.nodes.push(Node {
            name: node.name.clone().or_else(mesh_name).unwrap_or_else(|| format!("node_{index}")),
            parent: Some(parent),
            rest: Transform {
                shift: vector(node.translation, DVec3::ZERO),
                turn: rotation(Vec4::from(node.rotation.unwrap_or_default().0).as_dvec4()),
                scale: vector(node.scale, DVec3::ONE),
            },
            matrix: node.matrix.as_ref().map(affine).filter(|matrix| *matrix != DAffine3::IDENTITY),
        });
        numbers[index] = number;
        open.extend(node.children.iter().flatten().rev().map(|child| (child.value(), number)));
    }
    match numbers.iter().position(|&number| number == 0) {
        Some(index) => Err(format!("its nodes hang from each other in a loop, at node {index}")),
        None => Ok(numbers),
    }
}

/// The accessors of the shifts, turns and scales of a node's copies, if it has any.
fn instancing(node: &json::Node) -> [Option<Index<json::Accessor>>; 3] {
    let given = node.extensions.as_ref().and_then(|own| own.others.get(INSTANCING));
    ["TRANSLATION", "ROTATION", "SCALE"]
        .map(|key| Some(Index::new(given?["attributes"][key].as_u64()? as u32)))
}

/// Where a node shows its mesh, in its own axes.
fn copies(node: &json::Node, accessors: &mut Accessors) -> Read<Vec<DAffine3>> {
    let [shifts, turns, scales] =
        instancing(node).map(|index| index.map(|index| accessors.vectors(index)).transpose());
    let lists = [shifts?, turns?, scales?];
    let copy = |n: usize| {
        let [shift, turn, scale] =
            lists.each_ref().map(|list| Some(Vec4::from(*list.as_ref()?.get(n)?).as_dvec4()));
        let (shift, scale) =
            (shift.unwrap_or_default().truncate(), scale.map_or(DVec3::ONE, |own| own.truncate()));
        DAffine3::from_scale_rotation_translation(scale, rotation(turn.unwrap_or_default()), shift)
    };
    Ok((0..lists.iter().flatten().map(Vec::len).max().unwrap_or(1)).map(copy).collect())
}

fn joints(
    root: &Root,
    skin: &json::Skin,
    numbers: &[usize],
    accessors: &mut Accessors,
) -> Read<Arc<[(usize, DAffine3)]>> {
    let binds = skin.inverse_bind_matrices.map(|index| accessors.floats::<16>(index)).transpose()?;
    let joint = |(n, &node): (usize, &Index<json::Node>)| {
        item(&root.nodes, node, "node")?;
        let bind = binds.as_ref().map_or(Some(DAffine3::IDENTITY), |binds| binds.get(n).map(affine));
        Ok((numbers[node.value()], bind.ok_or("a skin has fewer bind matrices than joints")?))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

pub fn read(path: &Path, bytes: &[u8], files: &mut Files) -> Read<Document> {
    let ((root, binary), mut document) = (parse(bytes)?, Document::new(FROM_Y_UP));
    let numbers = add_nodes(&root, &mut document)?;
    let scene =
        root.scene.map(|index| item(&root.scenes, index, "scene")).transpose()?.or(root.scenes.first());
    let mut is_top = vec![scene.is_none(); document.armature.nodes.len()];
    for &node in scene.iter().flat_map(|scene| &scene.nodes) {
        is_top[item(&root.nodes, node, "node").map(|_| numbers[node.value()])?] = true;
    }
    let in_scene = document.armature.subtrees(|node| is_top[node]);

    // Everything is counted before anything is decoded.
    let (mut shown, mut triangles, mut surfaces) = (Vec::new(), 0_usize, 0_usize);
    let mut morphs = vec![0..0; root.nodes.len()];
    for (index, node) in root.nodes.iter().enumerate().filter(|(index, _)| in_scene[numbers[*index]]) {
        let Some(mesh) = node.mesh.map(|mesh| item(&root.meshes, mesh, "mesh")).transpose()? else {
            continue;
        };
        let counts = instancing(node).into_iter().flatten().map(|index| accessors::count(&root, index));
        let copies = counts.collect::<Read<Vec<_>>>()?.into_iter().max().unwrap_or(1);
        triangles = triangles.saturating_add(meshes::triangles(&root, mesh)?.saturating_mul(copies));
        surfaces = surfaces.saturating_add(mesh.primitives.len().saturating_mul(copies));
        within(triangles, MAX_TRIANGLES, "or more triangles")?;
        within(surfaces, 50 * MAX_NODES, "or more primitives")?;
        let targets =
            mesh.primitives.iter().map(|own| own.targets.as_ref().map_or(0, Vec::len)).max().unwrap_or(0);
        let weights = node
            .weights
            .as_ref()
            .or(mesh.weights.as_ref())
            .into_iter()
            .flatten()
            .map(|&weight| f64::from(weight));
        morphs[index] = document.armature.morphs.len()..document.armature.morphs.len() + targets;
        within(morphs[index].end, MAX_NODES, "or more morph targets")?;
        document.armature.morphs.extend(weights.chain(std::iter::repeat(0.0)).take(targets));
        shown.push((index, node, mesh));
    }
    let mut accessors = Accessors::new(&root, buffers::Buffers::load(&root, path, binary, files)?);
    document.clips = animations::read(&root, &numbers, &morphs, &mut accessors)?;
    let (mut skins, mut geometries) = (HashMap::new(), HashMap::new());
    let mut materials = materials::Materials::new(&root, path, files);
    for (index, node, mesh) in shown {
        if let Some(skin) = node.skin.filter(|skin| !skins.contains_key(skin)) {
            skins.insert(skin, joints(&root, item(&root.skins, skin, "skin")?, &numbers, &mut accessors)?);
        }
        let (joints, copies) =
            (node.skin.map_or([].into(), |skin| skins[&skin].clone()), copies(node, &mut accessors)?);
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            let (finish, uv_set) =
                materials.finish(primitive.material, &mut accessors.buffers, &mut document)?;
            if let Entry::Vacant(place) = geometries.entry((node.mesh, number)) {
                place.insert(meshes::geometry(primitive, uv_set, &mut accessors)?.map(Arc::new));
            }
            let Some(geometry) = &geometries[&(node.mesh, number)] else {
                document.remark("its points and lines are left out: only triangles are drawn".into());
                continue;
            };
            document.surfaces.extend(copies.iter().map(|&bind| Surface {
                node: numbers[index],
                bind,
                joints: joints.clone(),
                first_morph: morphs[index].start,
                finish,
                geometry: geometry.clone(),
            }));
        }
    }
    Ok(document)
}
