//! A small modeller that writes GLB. Everything is in glTF's axes and in metres: +x left, +y up and +z forward.

use glam::{Mat4, Quat, Vec2, Vec3};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::f32::consts::TAU;

/// A clip has this many steps between its keys.
const STEPS: usize = 24;

/// A cross-section: its middle, its radii along x and across that, and the two bones that share it evenly.
pub type Ring = (Vec3, [f32; 2], [usize; 2]);

#[derive(Default)]
struct Primitive {
    positions: Vec<[f32; 3]>,
    joints: Vec<[u8; 4]>,
    corners: Vec<u16>,
}

/// For each bone, its turn and how far it is moved from its place at rest.
pub type Pose = Vec<(Quat, Vec3)>;

#[derive(Default)]
pub struct Model {
    /// Each with its parent and its place at rest. The first is the root.
    bones: Vec<(String, usize, Vec3)>,
    materials: Vec<Value>,
    /// By the node that holds them, or `None` for the skin, and then by material.
    meshes: BTreeMap<Option<usize>, BTreeMap<usize, Primitive>>,
    clips: Vec<(String, f32, Vec<Pose>)>,
    /// The bone that further shapes are rigid with. With none they are skinned.
    pub holder: Option<usize>,
}

impl Model {
    pub fn bone(&mut self, name: &str, parent: usize, at: Vec3) -> usize {
        self.bones.push((name.into(), parent, at));
        self.bones.len() - 1
    }

    pub fn at(&self, bone: usize) -> Vec3 {
        self.bones[bone].2
    }

    pub fn material(&mut self, name: &str, srgb: u32) -> usize {
        let [_, r, g, b] = srgb.to_be_bytes().map(|byte| (f64::from(byte) / 255.0).powf(2.2) as f32);
        let finish = json!({ "baseColorFactor": [r, g, b, 1], "metallicFactor": u8::from(name == "steel") });
        self.materials.push(json!({ "name": name, "pbrMetallicRoughness": finish }));
        self.materials.len() - 1
    }

    /// Joins loops of equally many corners, and closes both ends.
    fn skin(&mut self, material: usize, loops: &[(Vec<Vec3>, [usize; 2])]) {
        let origin = self.holder.map_or(Vec3::ZERO, |bone| self.at(bone));
        let own = self.meshes.entry(self.holder).or_default().entry(material).or_default();
        let (first, sides) = (own.positions.len(), loops[0].0.len());
        for (corners, [a, b]) in loops {
            own.positions.extend(corners.iter().map(|&at| (at - origin).to_array()));
            own.joints.extend(corners.iter().map(|_| [*a as u8, if a == b { 0 } else { *b as u8 }, 0, 0]));
        }
        let last = sides * (loops.len() - 1);
        let quads = (0..last).map(|n| (n, n / sides * sides + (n + 1) % sides));
        let walls = quads.flat_map(|(n, next)| [[n, next, next + sides], [n, next + sides, n + sides]]);
        let caps = (1..sides - 1).flat_map(|n| [[0, n + 1, n], [last, last + n, last + n + 1]]);
        own.corners.extend(walls.chain(caps).flatten().map(|n| (first + n) as u16));
    }

    /// A tube through some rings, which must not run along x.
    pub fn loft(&mut self, material: usize, sides: usize, rings: &[Ring]) {
        let corners = |(n, &(middle, [wide, deep], bones)): (usize, &Ring)| {
            let along = (rings[(n + 1).min(rings.len() - 1)].0 - rings[n.max(1) - 1].0).normalize();
            let side = Vec3::X.reject_from(along).normalize();
            let corner = |n: usize| {
                let round = Vec2::from_angle(TAU * (n as f32 + 0.5) / sides as f32);
                middle + side * wide * round.x + along.cross(side) * deep * round.y
            };
            ((0..sides).map(corner).collect(), bones)
        };
        self.skin(material, &rings.iter().enumerate().map(corners).collect::<Vec<_>>());
    }

    pub fn ball(&mut self, material: usize, bone: usize, middle: Vec3, radii: Vec3) {
        let ring = |height: f32| {
            let girth = (1.0 - height * height).sqrt();
            (middle + Vec3::Y * radii.y * height, [radii.x * girth, radii.z * girth], [bone; 2])
        };
        self.loft(material, 10, &[-0.98, -0.78, -0.4, 0.0, 0.4, 0.78, 0.98].map(ring));
    }

    /// A convex outline, swept along a line.
    pub fn prism(&mut self, material: usize, outline: &[Vec3], sweep: Vec3) {
        let mut outline = outline.to_vec();
        if (outline[1] - outline[0]).cross(outline[2] - outline[1]).dot(sweep) < 0.0 {
            outline.reverse();
        }
        self.skin(
            material,
            &[Vec3::ZERO, sweep].map(|by| (outline.iter().map(|&at| at + by).collect(), [0; 2])),
        );
    }

    pub fn block(&mut self, material: usize, low: Vec3, high: Vec3) {
        let outline = [low, low.with_x(high.x), high.with_z(low.z), low.with_y(high.y)];
        self.prism(material, &outline, Vec3::Z * (high.z - low.z));
    }

    /// `pose` is given a phase from 0 to 1, and changes the pose at rest.
    pub fn clip(&mut self, name: &str, seconds: f32, pose: impl Fn(&Self, f32, &mut Pose)) {
        let key = |step: usize| {
            let mut own = vec![(Quat::IDENTITY, Vec3::ZERO); self.bones.len()];
            pose(self, step as f32 / STEPS as f32, &mut own);
            own
        };
        let keys = (0..=STEPS).map(key).collect();
        self.clips.push((name.into(), seconds, keys));
    }

    fn shift(&self, bone: usize) -> Vec3 {
        self.at(bone) - if bone == 0 { Vec3::ZERO } else { self.at(self.bones[bone].1) }
    }

    pub fn to_glb(&self) -> Vec<u8> {
        let (mut data, count) = (Data::default(), self.bones.len());
        let node = |(index, (name, ..)): (usize, &(String, usize, Vec3))| {
            let children: Vec<usize> = (1..count).filter(|&other| self.bones[other].1 == index).collect();
            let mut node = json!({ "name": name, "translation": self.shift(index).to_array() });
            if !children.is_empty() {
                node["children"] = json!(children);
            }
            node
        };
        let mut nodes: Vec<Value> = self.bones.iter().enumerate().map(node).collect();
        let mut root = json!({ "asset": { "version": "2.0" }, "scene": 0, "scenes": [{ "nodes": [0] }], "materials": self.materials });
        let mut meshes = Vec::new();
        for (holder, primitives) in &self.meshes {
            let primitive = |(material, own): (&usize, &Primitive)| {
                let mut attributes = json!({ "POSITION": data.floats(&own.positions) });
                if holder.is_none() {
                    let weights = own
                        .joints
                        .iter()
                        .map(|own| if own[1] == 0 { [1.0, 0.0, 0.0, 0.0] } else { [0.5, 0.5, 0.0, 0.0] });
                    attributes["JOINTS_0"] = json!(data.add(&own.joints, 5121, "VEC4"));
                    attributes["WEIGHTS_0"] = json!(data.floats(&weights.collect::<Vec<_>>()));
                }
                json!({ "attributes": attributes, "indices": data.add(&own.corners, 5123, "SCALAR"), "material": material })
            };
            let primitives: Vec<Value> = primitives.iter().map(primitive).collect();
            if let Some(bone) = *holder {
                nodes[bone]["mesh"] = json!(meshes.len());
            } else {
                let binds: Vec<_> =
                    self.bones.iter().map(|bone| Mat4::from_translation(-bone.2).to_cols_array()).collect();
                root["skins"] = json!([{ "joints": Vec::from_iter(0..count), "inverseBindMatrices": data.floats(&binds) }]);
                root["scenes"][0]["nodes"] = json!([0, count]);
                nodes.push(json!({ "name": "Body", "mesh": meshes.len(), "skin": 0 }));
            }
            meshes.push(json!({ "primitives": primitives }));
        }
        if !self.clips.is_empty() {
            root["animations"] = self.clips.iter().map(|clip| self.animation(clip, &mut data)).collect();
        }
        (root["nodes"], root["meshes"]) = (json!(nodes), json!(meshes));
        data.into_glb(root)
    }

    fn animation(&self, (name, seconds, keys): &(String, f32, Vec<Pose>), data: &mut Data) -> Value {
        let times =
            data.floats(&Vec::from_iter((0..=STEPS).map(|step| [seconds * step as f32 / STEPS as f32])));
        let (mut channels, mut samplers) = (Vec::new(), Vec::new());
        let mut add = |bone: usize, path: &str, values: usize| {
            channels.push(json!({ "sampler": samplers.len(), "target": { "node": bone, "path": path } }));
            samplers.push(json!({ "input": times, "output": values }));
        };
        for bone in 0..self.bones.len() {
            let own = || keys.iter().map(|pose| pose[bone]);
            if own().any(|key| key.0 != Quat::IDENTITY) {
                add(bone, "rotation", data.floats(&Vec::from_iter(own().map(|key| key.0.to_array()))));
            }
            if own().any(|key| key.1 != Vec3::ZERO) {
                add(
                    bone,
                    "translation",
                    data.floats(&Vec::from_iter(own().map(|key| (self.shift(bone) + key.1).to_array()))),
                );
            }
        }
        json!({ "name": name, "channels": channels, "samplers": samplers })
    }
}

/// A GLB's buffer, with a view for each accessor.
#[derive(Default)]
pub struct Data {
    pub bytes: Vec<u8>,
    pub views: Vec<Value>,
    pub accessors: Vec<Value>,
}

impl Data {
    /// Returns the accessor's number. `component` and `kind` are as glTF names them.
    pub fn add<T: bytemuck::Pod>(&mut self, items: &[T], component: u32, kind: &str) -> usize {
        self.accessors.push(json!({ "bufferView": self.views.len(), "componentType": component, "type": kind, "count": items.len() }));
        self.views
            .push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(items) }));
        self.bytes.extend(bytemuck::cast_slice::<T, u8>(items));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.accessors.len() - 1
    }

    /// Rounded, so that the file is the same whatever library gave the sines.
    pub fn floats<const N: usize>(&mut self, items: &[[f32; N]]) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(N - 1).unwrap_or(&"MAT4");
        let rounded: Vec<f32> =
            items.as_flattened().iter().map(|n| (n * 4096.0).round() / 4096.0 + 0.0).collect();
        let index = self.add(&rounded, 5126, kind);
        let most = |pick: fn(f32, f32) -> f32| {
            Vec::from_iter((0..N).map(|n| rounded.iter().copied().skip(n).step_by(N).reduce(pick)))
        };
        let own = &mut self.accessors[index];
        (own["count"], own["min"], own["max"]) =
            (json!(items.len()), json!(most(f32::min)), json!(most(f32::max)));
        index
    }

    pub fn into_glb(self, mut root: Value) -> Vec<u8> {
        (root["accessors"], root["bufferViews"]) = (json!(self.accessors), json!(self.views));
        root["buffers"] = json!([{ "byteLength": self.bytes.len() }]);
        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |n: usize| (n as u32).to_le_bytes();
        let length = word(28 + text.len() + self.bytes.len());
        [
            &b"glTF"[..],
            &word(2),
            &length,
            &word(text.len()),
            b"JSON",
            &text,
            &word(self.bytes.len()),
            b"BIN\0",
            &self.bytes,
        ]
        .concat()
    }
}
