//! FBX and OBJ. An FBX file states its axes and its unit, and is brought to glTF's. An OBJ file is taken to have those.

use super::pictures::{Pictures, missing};
use super::{Read, beside};
use crate::mesh::armature::{Clip, Interpolation, Node, Target, Track, Transform, rotation};
use crate::mesh::document::{
    Document, FROM_Y_UP, Finish, Geometry, MAX_CLIPS, MAX_NODES, MAX_TRIANGLES, Surface, within,
};
use crate::mesh::load::Files;
use crate::mesh::texture::{Texture, TextureUse, Wrap, linear};
use glam::{Affine2, DAffine3, DVec3, DVec4, Vec2, Vec3, Vec4, vec2};
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;
use ufbx::{ErrorType, FileFormat};

/// The library may take this much memory, and this many times the file's size on top.
const MEMORY: (usize, usize) = (128 << 20, 200);
/// A clip is sampled this many times a second, wherever its curves are not straight.
const SAMPLE_RATE: f64 = 120.0;

fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

fn allowance(bytes: usize) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts {
        memory_limit: bytes.saturating_mul(MEMORY.1).saturating_add(MEMORY.0),
        ..Default::default()
    }
}

fn cause(error: ufbx::Error) -> String {
    match error.type_ {
        ErrorType::TruncatedFile => "it is cut off".into(),
        ErrorType::BadIndex => "a face uses a vertex that is not there".into(),
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => {
            "it states far more than a file of its size can hold".into()
        }
        ErrorType::NodeDepthLimit => "its nodes hang from each other in a loop, or too deep".into(),
        ErrorType::Unknown => "it is cut off, or has an index or a count that is out of range".into(),
        _ => format!(
            "it is cut off or damaged ({})",
            format!("{} {}", &*error.description, error.info()).trim()
        ),
    }
}

struct Reader<'a> {
    path: &'a Path,
    files: &'a mut Files,
    document: Document,
    pictures: Pictures,
    textures: HashMap<u32, Option<Arc<Texture>>>,
    /// Blender writes its colours as light, and other programs as they show on screen.
    is_linear: bool,
}

impl Reader<'_> {
    /// A file mostly names its textures by where they lay on its maker's disk, so they are looked for beside it too.
    fn picture(&mut self, texture: &ufbx::Texture) -> Read<Option<Arc<Texture>>> {
        let stated = if texture.relative_filename.is_empty() {
            &texture.absolute_filename
        } else {
            &texture.relative_filename
        };
        let name = stated.rsplit(['/', '\\']).next().unwrap_or_default();
        let places =
            [stated.to_string(), name.into(), format!("textures/{name}"), format!("Textures/{name}")];
        let mut found =
            places.iter().filter_map(|place| self.files.read(&beside(self.path, place).ok()?).ok());
        let bytes = if texture.content.is_empty() { found.next() } else { Some(texture.content.to_vec()) };
        let absent =
            beside(self.path, stated).err().unwrap_or("there is no such file beside the model".into());
        let picture = bytes.map_or(Ok(Err(absent)), |bytes| self.pictures.decode(&bytes))?;
        Ok(picture.inspect_err(|cause| self.document.remark(missing(stated, cause))).ok())
    }

    fn texture(&mut self, map: &ufbx::MaterialMap) -> Read<Option<TextureUse>> {
        let Some(own) = map.texture.as_ref().and_then(|texture| texture.file_textures.first()) else {
            return Ok(None);
        };
        if !self.textures.contains_key(&own.element.typed_id) {
            let picture = self.picture(own)?;
            self.textures.insert(own.element.typed_id, picture);
        }
        let m = affine(&own.uv_to_texture);
        let stated = Affine2::from_cols(
            m.x_axis.truncate().as_vec2(),
            m.y_axis.truncate().as_vec2(),
            m.translation.truncate().as_vec2(),
        );
        Ok(self.textures[&own.element.typed_id].clone().map(|texture| TextureUse {
            texture,
            // Rows count upward here.
            transform: Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y)
                * if own.has_uv_transform { stated } else { Affine2::IDENTITY },
            wrap: [own.wrap_u, own.wrap_v]
                .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }),
        }))
    }

    fn finish(&mut self, material: &ufbx::Material) -> Read<Finish> {
        let (maps, is_linear) = (&material.pbr, self.is_linear);
        let colour = |map: &ufbx::MaterialMap, otherwise: f32| {
            let given = DVec3::new(map.value_vec4.x, map.value_vec4.y, map.value_vec4.z).as_vec3();
            if !map.has_value {
                Vec3::splat(otherwise)
            } else if is_linear {
                given
            } else {
                given.map(linear)
            }
        };
        let (texture, glow_texture) = (self.texture(&maps.base_color)?, self.texture(&maps.emission_color)?);
        let strength =
            if maps.emission_factor.has_value { maps.emission_factor.value_vec4.x as f32 } else { 1.0 };
        Ok(Finish {
            name: material.element.name.to_string(),
            // A texture takes the colour's place, where glTF multiplies the two.
            colour: if texture.is_some() { Vec4::ONE } else { colour(&maps.base_color, 0.6).extend(1.0) },
            glow: strength
                * if glow_texture.is_some() { Vec3::ONE } else { colour(&maps.emission_color, 0.0) },
            cutoff: if maps.opacity.texture.is_some() || maps.transmission_color.texture.is_some() {
                0.5
            } else {
                0.0
            },
            metal: maps.metalness.has_value && maps.metalness.value_vec4.x > 0.6,
            unlit: false,
            texture,
            glow_texture,
        })
    }
}

/// The morph targets of a mesh.
fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

/// For each of its materials that is used. Each corner of a face becomes a vertex.
fn geometries(mesh: &ufbx::Mesh) -> Vec<(usize, Arc<Geometry>)> {
    let mut offsets = vec![Vec::new(); mesh.num_vertices];
    for (target, shape) in
        (0..).zip(channels(mesh)).filter_map(|(n, own)| Some((n, own.target_shape.as_ref()?)))
    {
        for (&vertex, &step) in shape.offset_vertices.iter().zip(&shape.position_offsets) {
            offsets
                .get_mut(vertex as usize)
                .into_iter()
                .for_each(|own| own.push((target, vector(step).as_vec3())));
        }
    }
    let (mut all, mut corners) = (BTreeMap::<usize, Geometry>::new(), Vec::new());
    for (index, &face) in mesh.faces.iter().enumerate() {
        let own = all.entry(mesh.face_material.get(index).map_or(0, |&slot| slot as usize)).or_default();
        let (first, count) =
            (own.positions.len() as u32, ufbx::triangulate_face_vec(&mut corners, mesh, face));
        let triangles = corners.as_chunks::<3>().0.iter().take(count as usize);
        own.triangles.extend(triangles.map(|three| three.map(|corner| first + corner - face.index_begin)));
        for (new, corner) in (first..).zip((face.index_begin as usize..).take(face.num_indices as usize)) {
            let vertex = mesh.vertex_indices[corner] as usize;
            own.positions.push(vector(mesh.vertex_position[corner]).as_vec3());
            own.uvs.extend(
                mesh.vertex_uv
                    .exists
                    .then(|| mesh.vertex_uv[corner])
                    .map(|uv| vec2(uv.x as f32, uv.y as f32)),
            );
            let colour = mesh.vertex_color.exists.then(|| mesh.vertex_color[corner]);
            own.colours.extend(colour.map(|c| DVec3::new(c.x, c.y, c.z).as_vec3().map(linear).extend(1.0)));
            own.offsets
                .extend(offsets.get(vertex).into_iter().flatten().map(|&(target, step)| (new, target, step)));
            if let Some((skin, at)) =
                mesh.skin_deformers.first().and_then(|skin| Some((skin, skin.vertices.get(vertex)?)))
            {
                let weights =
                    skin.weights.iter().skip(at.weight_begin as usize).take(at.num_weights as usize);
                own.weights.extend(weights.map(|weight| (new, weight.cluster_index, weight.weight as f32)));
            }
        }
    }
    all.into_iter().map(|(slot, geometry)| (slot, geometry.into())).collect()
}

/// `nodes` gives our number for each of the library's, and `morphs` for each element that is a morph target.
fn clip(
    scene: &ufbx::Scene,
    stack: &ufbx::AnimStack,
    bytes: usize,
    nodes: &[usize],
    morphs: &[(u32, usize)],
) -> Read<Clip> {
    let options = ufbx::BakeOpts {
        temp_allocator: allowance(bytes),
        result_allocator: allowance(bytes),
        // Takes that are cut from one long timeline each start at 0.
        trim_start_time: stack.time_begin > 0.25 * stack.time_end,
        resample_rate: SAMPLE_RATE,
        ..Default::default()
    };
    let (baked, mut tracks) = (ufbx::bake_anim(scene, &stack.anim, options).map_err(cause)?, Vec::new());
    let mut add = |target: Target, keys: Vec<(f64, DVec4)>| {
        let (times, values): (Vec<f32>, Vec<_>) =
            keys.iter().map(|key| (key.0 as f32, key.1.as_vec4().to_array())).unzip();
        if !times.iter().chain(values.as_flattened()).all(|n| n.is_finite()) {
            return Err(format!("a key of the clip `{}` is not a number", &*stack.element.name));
        }
        let track = Track {
            target,
            interpolation: Interpolation::Linear,
            times: times.into(),
            values: values.into(),
        };
        tracks.extend((!keys.is_empty()).then_some(track));
        Ok(())
    };
    let vectors = |keys: &[ufbx::BakedVec3], unit: f64| {
        keys.iter().map(|key| (key.time, vector(key.value).extend(0.0) * unit)).collect()
    };
    for own in &baked.nodes {
        let (node, turn) = (nodes[own.typed_id as usize], |q: ufbx::Quat| DVec4::new(q.x, q.y, q.z, q.w));
        add(Target::Shift(node), vectors(&own.translation_keys, 1.0))?;
        add(Target::Turn(node), own.rotation_keys.iter().map(|key| (key.time, turn(key.value))).collect())?;
        add(Target::Scale(node), vectors(&own.scale_keys, 1.0))?;
    }
    for own in &baked.elements {
        for property in own.props.iter().filter(|property| &*property.name == "DeformPercent") {
            for morph in morphs.iter().filter(|morph| morph.0 == own.element_id) {
                add(Target::Morph(morph.1), vectors(&property.keys, 0.01))?;
            }
        }
    }
    Ok(Clip::new(stack.element.name.to_string(), tracks))
}

pub fn read(path: &Path, bytes: &[u8], format: FileFormat, files: &mut Files) -> Read<Document> {
    let text = (!bytes.starts_with(b"Kaydara")).then(|| crate::input::Source::decode(path, "", bytes));
    let (bytes, mut document) =
        (text.as_ref().map_or(bytes, |source| source.text.as_bytes()), Document::new(FROM_Y_UP));
    let mut open_materials = |name: &str, info: &ufbx::OpenFileInfo| {
        let stated = String::from_utf8_lossy(&info.original_filename);
        let name = if stated.is_empty() { name } else { &stated };
        let found = beside(path, name).ok().filter(|_| info.type_ == ufbx::OpenFileType::ObjMtl)?;
        let source = crate::input::Source::decode(&found, "", &files.read(&found).ok()?);
        Some(ufbx::Stream::Read(Box::new(std::io::Cursor::new(source.text.clone()))))
    };
    let options = ufbx::LoadOpts {
        temp_allocator: allowance(bytes.len()),
        result_allocator: allowance(bytes.len()),
        file_format: format,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        node_depth_limit: 1000,
        load_external_files: true,
        ignore_missing_external_files: true,
        open_file_cb: ufbx::OpenFileCb::Mut(&mut open_materials),
        use_blender_pbr_material: true,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        ..Default::default()
    };
    let scene = ufbx::load_memory(bytes, options).map_err(cause)?;
    for warning in
        scene.metadata.warnings.iter().filter(|own| own.type_ == ufbx::WarningType::MissingExternalFile)
    {
        document.remark(format!(
            "a file of materials is missing, so it is drawn in grey ({})",
            &*warning.description
        ));
    }
    within(scene.nodes.len(), MAX_NODES, "nodes")?;
    within(scene.anim_stacks.len(), MAX_CLIPS, "clips")?;
    within(
        scene.nodes.iter().filter_map(|node| Some(node.mesh.as_ref()?.num_triangles)).sum(),
        MAX_TRIANGLES,
        "triangles",
    )?;

    let (mut order, mut numbers) = (Vec::from_iter(&scene.nodes), vec![0; scene.nodes.len()]);
    order.sort_by_key(|node| node.node_depth);
    for node in &order {
        let ufbx::Transform { translation, rotation: q, scale } = node.local_transform;
        numbers[node.element.typed_id as usize] = document.armature.nodes.len();
        document.armature.nodes.push(Node {
            name: node.element.name.to_string(),
            parent: Some(node.parent.as_ref().map_or(0, |parent| numbers[parent.element.typed_id as usize])),
            rest: Transform {
                shift: vector(translation),
                turn: rotation(DVec4::new(q.x, q.y, q.z, q.w)),
                scale: vector(scale),
            },
            matrix: None,
        });
    }
    let is_linear = bytes.starts_with(b"# Blender") || scene.metadata.creator.starts_with("Blender");
    let mut reader =
        Reader { path, files, document, pictures: Pictures::default(), textures: HashMap::new(), is_linear };
    let mut finishes =
        scene.materials.iter().map(|material| reader.finish(material)).collect::<Read<Vec<_>>>()?;
    let (mut document, mut meshes, mut morphs) = (reader.document, HashMap::new(), Vec::new());
    // For a mesh with no material: one without vertex colours, and one with.
    finishes
        .extend([0.6, 1.0].map(|grey| Finish { colour: Vec3::splat(grey).extend(1.0), ..Finish::default() }));
    for (node, mesh) in
        order.iter().filter(|node| node.visible).filter_map(|node| Some((node, node.mesh.as_ref()?)))
    {
        let (own, bind) = (numbers[node.element.typed_id as usize], affine(&node.geometry_to_node));
        let joint = |cluster: &ufbx::SkinCluster| match &cluster.bone_node {
            Some(bone) => (numbers[bone.element.typed_id as usize], affine(&cluster.geometry_to_bone)),
            None => (own, bind),
        };
        let joints: Arc<[_]> =
            mesh.skin_deformers.first().into_iter().flat_map(|skin| &skin.clusters).map(joint).collect();
        let first_morph = document.armature.morphs.len();
        morphs.extend(channels(mesh).map(|channel| channel.element.element_id).zip(first_morph..));
        document.armature.morphs.extend(channels(mesh).map(|channel| channel.weight));
        for (slot, geometry) in
            meshes.entry(mesh.element.typed_id).or_insert_with(|| geometries(mesh)).iter().cloned()
        {
            let none = scene.materials.len() + usize::from(mesh.vertex_color.exists);
            let finish = node.materials.get(slot).map_or(none, |material| material.element.typed_id as usize);
            document.surfaces.push(Surface {
                node: own,
                bind,
                joints: joints.clone(),
                first_morph,
                finish,
                geometry,
            });
        }
    }
    let clips = scene.anim_stacks.iter().map(|stack| clip(&scene, stack, bytes.len(), &numbers, &morphs));
    let clips =
        clips.filter(|clip| !clip.as_ref().is_ok_and(|clip| clip.tracks.is_empty())).collect::<Read<_>>()?;
    Ok(Document { clips, finishes, ..document })
}
