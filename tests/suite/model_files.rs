//! The readers of models: all that the formats allow, and files that are wrong. Each model here is a square of 1 m that
//! stands on its origin and faces +z.

use crate::glb::Data;
use crate::support::*;
use base64::Engine;
use dotform::{Backend, Painter, Scene};
use serde_json::{Value, json};

const CORNERS: [[f32; 3]; 4] = [[-0.5, 0.0, 0.0], [0.5, 0.0, 0.0], [0.5, 1.0, 0.0], [-0.5, 1.0, 0.0]];
const SQUARE: [f64; 4] = [-0.5, 0.0, 0.5, 1.0];
const PRIMITIVE: &str = "/meshes/0/primitives/0";

pub const OBJ: &str =
    "mtllib a.mtl\no Square\nv -0.5 0 0\nv 0.5 0 0\nv 0.5 1 0\nv -0.5 1 0\nusemtl Cloth\nf 1 2 3 4\n";
/// In centimetres, with z up. Its top edge hangs from a bone, which rises by 1 m in 1 s.
pub const FBX: &str = r#"; FBX 7.5.0 project file
FBXHeaderExtension: { FBXVersion: 7500 }
GlobalSettings: { Properties70: {
  P: "UpAxis", "int", "Integer", "", 2
  P: "UpAxisSign", "int", "Integer", "", 1
  P: "CoordAxis", "int", "Integer", "", 0
  P: "CoordAxisSign", "int", "Integer", "", 1
  P: "FrontAxis", "int", "Integer", "", 1
  P: "FrontAxisSign", "int", "Integer", "", -1
  P: "UnitScaleFactor", "double", "Number", "", 1
} }
Objects: {
  Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *12 { a: -50,0,0,50,0,0,50,0,100,-50,0,100 }
    PolygonVertexIndex: *4 { a: 0,1,2,-4 }
  }
  Model: 2, "Model::Square", "Mesh" { }
  Model: 3, "Model::rig:Top", "LimbNode" { }
  Deformer: 4, "Deformer::", "Skin" { }
  Deformer: 5, "SubDeformer::", "Cluster" {
    Indexes: *2 { a: 2,3 }
    Weights: *2 { a: 1,1 }
    Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
    TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
  }
  AnimationStack: 6, "AnimStack::mixamo.com", "" { }
  AnimationLayer: 7, "AnimLayer::Base", "" { }
  AnimationCurveNode: 8, "AnimCurveNode::T", "" { Properties70: { P: "d|Z", "Number", "", "A", 0 } }
  AnimationCurve: 9, "AnimCurve::", "" {
    KeyTime: *2 { a: 0,46186158000 }
    KeyValueFloat: *2 { a: 0,100 }
    KeyAttrFlags: *1 { a: 4 }
    KeyAttrDataFloat: *4 { a: 0,0,0,0 }
    KeyAttrRefCount: *1 { a: 2 }
  }
}
Connections: {
  C: "OO", 2, 0
  C: "OO", 3, 0
  C: "OO", 1, 2
  C: "OO", 4, 1
  C: "OO", 5, 4
  C: "OO", 3, 5
  C: "OO", 7, 6
  C: "OO", 8, 7
  C: "OP", 8, 3, "Lcl Translation"
  C: "OP", 9, 8, "d|Z"
}
"#;

/// Two voxels side by side, and a third on the right-hand one.
pub fn vox() -> Vec<u8> {
    let chunk = |id: &[u8], own: &[u8], children: &[u8]| {
        [id, &(own.len() as u32).to_le_bytes(), &(children.len() as u32).to_le_bytes(), own, children]
            .concat()
    };
    let size = chunk(b"SIZE", bytemuck::cast_slice(&[2_u32, 1, 2]), &[]);
    let voxels = chunk(b"XYZI", &[3, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 1, 0, 1, 2], &[]);
    let colours = chunk(b"RGBA", &[[200, 20, 20, 255], [20, 20, 200, 255]].as_flattened().repeat(128), &[]);
    [&b"VOX \x96\0\0\0"[..], &chunk(b"MAIN", &[], &[size, voxels, colours].concat())].concat()
}

struct Gltf {
    root: Value,
    data: Data,
}

impl Gltf {
    fn square() -> Self {
        let mut data = Data::default();
        let attributes = json!({ "POSITION": data.floats(&CORNERS), "TEXCOORD_0": data.floats(&CORNERS.map(|[x, y, _]| [x + 0.5, 1.0 - y])) });
        let primitive = json!({ "attributes": attributes, "indices": data.add(&[0_u16, 1, 2, 0, 2, 3], 5123, "SCALAR"), "material": 0 });
        let nodes = json!([{ "name": "Square", "mesh": 0 }]);
        Self {
            root: json!({ "asset": { "version": "2.0" }, "nodes": nodes, "meshes": [{ "primitives": [primitive] }], "materials": [{}] }),
            data,
        }
    }

    fn with(change: impl FnOnce(&mut Value, &mut Data)) -> Self {
        let mut own = Self::square();
        change(&mut own.root, &mut own.data);
        own
    }

    fn with_primitive(change: impl FnOnce(&mut Value, &mut Data)) -> Self {
        Self::with(|root, data| change(root.pointer_mut(PRIMITIVE).unwrap(), data))
    }

    /// With a clip of 2 s called `move`.
    fn moved(
        mut self,
        node: usize,
        path: &str,
        interpolation: &str,
        values: impl FnOnce(&mut Data) -> usize,
    ) -> Self {
        let sampler = json!({ "input": self.data.floats(&[[0.0], [2.0]]), "output": values(&mut self.data), "interpolation": interpolation });
        let channel = json!({ "sampler": 0, "target": { "node": node, "path": path } });
        self.root["animations"] =
            json!([{ "name": "Rig|Move", "samplers": [sampler], "channels": [channel] }]);
        self
    }

    fn textured(uri: &str, mut material: Value, info: Value) -> Self {
        material["pbrMetallicRoughness"]["baseColorTexture"] = info;
        Self::with(|root, _| {
            (root["materials"][0], root["textures"], root["images"]) =
                (material, json!([{ "source": 0 }]), json!([{ "uri": uri }]))
        })
    }

    fn glb(self) -> Vec<u8> {
        self.data.into_glb(self.root)
    }

    fn text(mut self, uri: impl FnOnce(&[u8]) -> String) -> String {
        (self.root["accessors"], self.root["bufferViews"]) =
            (json!(self.data.accessors), json!(self.data.views));
        self.root["buffers"] = json!([{ "uri": uri(&self.data.bytes), "byteLength": self.data.bytes.len() }]);
        format!("{:#}", self.root)
    }
}

fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes))
}

/// Red and green over blue and a hole, which a JPEG has as white.
fn quarters(format: image::ImageFormat) -> Vec<u8> {
    let colours = [[220, 20, 20, 255], [20, 200, 20, 255], [20, 20, 220, 255], [255, 255, 255, 0]];
    let whole = image::DynamicImage::from(image::RgbaImage::from_fn(32, 32, |x, y| {
        colours[(x / 16 + y / 16 * 2) as usize].into()
    }));
    let mut bytes = std::io::Cursor::new(Vec::new());
    if format == image::ImageFormat::Jpeg { whole.to_rgb8().into() } else { whole }
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

/// A skin of eight joints, a texture and a clip, as text with everything in it.
pub fn rich_gltf() -> String {
    let mut own = skinned();
    let textured = Gltf::textured(
        &data_uri(&quarters(image::ImageFormat::Png)),
        json!({ "alphaMode": "MASK" }),
        json!({ "index": 0 }),
    );
    ["materials", "textures", "images"]
        .into_iter()
        .for_each(|key| own.root[key] = textured.root[key].clone());
    own.text(data_uri)
}

/// Each vertex has an eighth of its weight on each of eight joints, and the last of them rises by 8 m.
fn skinned() -> Gltf {
    let own = Gltf::with(|root, data| {
        root["nodes"].as_array_mut().unwrap().extend(vec![json!({}); 8]);
        (root["nodes"][0]["skin"], root["skins"]) = (json!(0), json!([{ "joints": Vec::from_iter(1..9) }]));
        let attributes = &mut root.pointer_mut(PRIMITIVE).unwrap()["attributes"];
        for set in 0..2_u8 {
            attributes[format!("JOINTS_{set}")] =
                json!(data.add(&[[0, 1, 2, 3].map(|n| n + 4 * set); 4], 5121, "VEC4"));
            attributes[format!("WEIGHTS_{set}")] = json!(data.floats(&[[0.125; 4]; 4]));
        }
    });
    own.moved(8, "translation", "LINEAR", |data| data.floats(&[[0.0; 3], [0.0, 8.0, 0.0]]))
}

/// Seen from the front at 16 px to a metre, with its origin in the middle.
fn front(folder: &Folder, name: &str, bytes: impl AsRef<[u8]>, keys: &str) -> Drawn {
    folder.write(name, bytes);
    let settings =
        "canvas.size = [96, 96]\ncamera = { elevation = 0, px_per_m = 16 }\nground.material = 'none'";
    folder.write("front.toml", format!("{settings}\n[[model]]\nfile = '{name}'\nheading = 270\n{keys}"));
    let scene = Scene::load(folder.path("front.toml")).unwrap_or_else(|error| panic!("{error}"));
    Drawn::new(&scene, Backend::Cpu, Painter::Auto)
}

/// The left, bottom, right and top of a rectangle that is drawn, in metres.
fn rectangle(drawn: &Drawn) -> [f64; 4] {
    let mask = drawn.mask(1);
    let (&(left, top), &(right, bottom)) = (mask.first().unwrap(), mask.last().unwrap());
    assert_eq!(mask.len() as i32, (right + 1 - left) * (bottom + 1 - top));
    [left - 48, 47 - bottom, right - 47, 48 - top].map(|n| f64::from(n) / 16.0)
}

/// At each point: the initial of a strong hue, `w` for none, or a space if nothing is there.
fn hues(drawn: &Drawn, points: [Pixel; 4]) -> String {
    let rgba = drawn.picture.rgba();
    let hue = |pixel: Pixel| {
        let own = &rgba[4 * drawn.index(pixel)..][..4];
        let strongest = (0..3)
            .find(|&n| (0..3).all(|other| other == n || i32::from(own[n]) > i32::from(own[other]) + 50));
        if own[3] == 0 { ' ' } else { strongest.map_or('w', |n| ['r', 'g', 'b'][n]) }
    };
    points.map(hue).iter().collect()
}

fn quarter_hues(drawn: &Drawn) -> String {
    hues(drawn, [(43, 35), (52, 35), (43, 44), (52, 44)])
}

#[test]
fn every_way_to_store_a_mesh_draws_the_same() {
    let folder = Folder::with(&[]);
    let indexed = |mode: u32, corners: &[u8]| {
        Gltf::with_primitive(|own, data| {
            (own["mode"], own["indices"]) = (json!(mode), json!(data.add(corners, 5121, "SCALAR")))
        })
    };
    let placed = |corners: [[f32; 3]; 4], node: Value| {
        Gltf::with(|root, data| {
            root.pointer_mut(PRIMITIVE).unwrap()["attributes"]["POSITION"] = json!(data.floats(&corners));
            root["nodes"] = json!([node, { "mesh": 0 }]);
            root["nodes"][0]["children"] = json!([1]);
        })
    };
    let ways = [
        ("a list", Gltf::square()),
        ("a strip", indexed(5, &[0, 1, 3, 2])),
        ("a fan", indexed(6, &[0, 1, 2, 3])),
        (
            "no indices",
            Gltf::with_primitive(
                |own, data| *own = json!({ "attributes": { "POSITION": data.floats(&[0, 1, 2, 0, 2, 3].map(|n| CORNERS[n])) } }),
            ),
        ),
        ("a mirrored parent", placed(CORNERS.map(|[x, y, z]| [x, -y, z]), json!({ "scale": [1, -1, 1] }))),
        (
            "a turned parent",
            placed(
                CORNERS.map(|[x, y, z]| [x, z, -y]),
                json!({ "rotation": [0.5_f64.sqrt(), 0, 0, 0.5_f64.sqrt()] }),
            ),
        ),
        (
            "a matrix",
            placed(
                CORNERS.map(|[x, y, z]| [x / 2.0, y - 3.0, z]),
                json!({ "matrix": [2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 3, 0, 1] }),
            ),
        ),
        (
            "quantised, with a stride",
            Gltf::with(|root, data| {
                let index = data.add(
                    &CORNERS.map(|[x, y, _]| [(x + 0.5) as u16 * 65_535, y as u16 * 65_535, 0, 7]),
                    5123,
                    "VEC3",
                );
                (data.accessors[index]["normalized"], data.views[index]["byteStride"]) =
                    (json!(true), json!(8));
                root.pointer_mut(PRIMITIVE).unwrap()["attributes"]["POSITION"] = json!(index);
                (root["nodes"][0]["translation"], root["extensionsRequired"]) =
                    (json!([-0.5, 0, 0]), json!(["KHR_mesh_quantization"]));
            }),
        ),
        (
            "sparse",
            Gltf::with_primitive(|own, data| {
                let index = data.floats(&[CORNERS[0], [9.0; 3], CORNERS[2], [9.0; 3]]);
                let (places, values) =
                    (data.add(&[1_u8, 3], 5121, "SCALAR"), data.floats(&[CORNERS[1], CORNERS[3]]));
                data.accessors[index]["sparse"] = json!({ "count": 2, "indices": { "bufferView": places, "componentType": 5121 }, "values": { "bufferView": values } });
                own["attributes"]["POSITION"] = json!(index);
            }),
        ),
        (
            "compressed",
            Gltf::with(|root, data| {
                let packed = data.add(&meshopt::encode_vertex_buffer(&CORNERS).unwrap(), 5121, "SCALAR");
                let mut stream = data.views[packed].clone();
                (stream["mode"], stream["count"], stream["byteStride"]) =
                    (json!("ATTRIBUTES"), json!(4), json!(12));
                data.views[0]["extensions"] = json!({ "EXT_meshopt_compression": stream });
                data.bytes[..48].fill(0);
                root["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
            }),
        ),
        (
            "two halves as instances",
            Gltf::with(|root, data| {
                let attributes = json!({ "TRANSLATION": data.floats(&[[-0.25, 0.0, 0.0], [0.25, 0.0, 0.0]]), "SCALE": data.floats(&[[0.5, 1.0, 1.0]; 2]) });
                root["nodes"][0]["extensions"] =
                    json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
            }),
        ),
        (
            "beside another scene",
            Gltf::with(|root, _| {
                root["nodes"] = json!([{ "mesh": 0, "translation": [1, 1, 0] }, { "mesh": 0 }]);
                (root["scenes"], root["scene"]) = (json!([{ "nodes": [0] }, { "nodes": [1] }]), json!(1));
            }),
        ),
    ];
    let wanted = front(&folder, "a.glb", Gltf::square().glb(), "");
    assert_eq!(rectangle(&wanted), SQUARE);
    for (way, own) in ways {
        assert!(front(&folder, "a.glb", own.glb(), "").picture.rgba() == wanted.picture.rgba(), "{way}");
    }
    let beside = Gltf::square().text(|bytes| {
        folder.write("my data/é.bin", bytes);
        "my%20data/%C3%A9.bin".into()
    });
    for text in [format!("\u{feff}{}", Gltf::square().text(data_uri).replace('\n', "\r\n")), beside] {
        assert!(front(&folder, "A.GLTF", text, "").picture.rgba() == wanted.picture.rgba());
    }
}

#[test]
fn clips_move_nodes_joints_and_morph_targets() {
    let folder = Folder::with(&[]);
    let at = |own: Gltf, phase: f64| {
        rectangle(&front(&folder, "a.glb", own.glb(), &format!("pose = 'MOVE'\nphase = {phase}")))
    };
    let rising = |interpolation: &str, heights: &[f32]| {
        Gltf::square().moved(0, "translation", interpolation, |data| {
            data.floats(&Vec::from_iter(heights.iter().map(|&y| [0.0, y, 0.0])))
        })
    };
    assert_eq!(at(rising("LINEAR", &[0.0, 1.0]), 0.25)[1], 0.25);
    assert_eq!(at(rising("STEP", &[0.5, 1.0]), 0.75)[1], 0.5);
    // Halfway, a slope of 1 m/s out of the first key adds an eighth of the 2 s.
    assert_eq!(at(rising("CUBICSPLINE", &[9.0, 0.0, 1.0, 0.0, 1.0, 9.0]), 0.5)[1], 0.75);
    // A third of a turn is stored as its negative, which must not send it the long way round.
    let turning = Gltf::square().moved(0, "rotation", "LINEAR", |data| {
        data.floats(&[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, -0.866, -0.5]])
    });
    assert_eq!(at(turning, 0.75), [-1.0, -0.5, 0.0, 0.5]);
    let growing =
        Gltf::square().moved(0, "scale", "LINEAR", |data| data.floats(&[[1.0; 3], [3.0, 1.0, 1.0]]));
    assert_eq!(at(growing, 0.5), [-1.0, 0.0, 1.0, 1.0]);
    assert_eq!(at(skinned(), 0.5), [-0.5, 0.5, 0.5, 1.5]);

    let morphing = || {
        Gltf::with(|root, data| {
            let [taller, wider] =
                [CORNERS.map(|[_, y, _]| [0.0, y, 0.0]), CORNERS.map(|[x, ..]| [x, 0.0, 0.0])]
                    .map(|steps| json!({ "POSITION": data.floats(&steps) }));
            root.pointer_mut(PRIMITIVE).unwrap()["targets"] = json!([taller, wider]);
            root["meshes"][0]["weights"] = json!([0.5, 0]);
        })
        .moved(0, "weights", "LINEAR", |data| data.floats(&[[0.0], [0.0], [-1.0], [2.0]]))
    };
    assert_eq!(rectangle(&front(&folder, "a.glb", morphing().glb(), "")), [-0.5, 0.0, 0.5, 1.5]);
    assert_eq!(at(morphing(), 0.5), [-1.0, 0.0, 1.0, 0.5]);
}

#[test]
fn textures_and_vertex_colours_become_materials() {
    use image::ImageFormat::*;
    let folder = Folder::with(&[]);
    let seen = |own: Gltf| quarter_hues(&front(&folder, "a.glb", own.glb(), ""));
    for format in [Jpeg, WebP, Png] {
        folder.write("maps/t.img", quarters(format));
        assert_eq!(
            seen(Gltf::textured("maps/t.img", json!({}), json!({ "index": 0 }))),
            "rgbw",
            "{format:?}"
        );
    }
    assert_eq!(
        seen(Gltf::textured(
            &data_uri(&quarters(Png)),
            json!({ "alphaMode": "MASK" }),
            json!({ "index": 0 })
        )),
        "rgb "
    );
    for (transform, wanted) in [
        (json!({ "offset": [0.5, 0] }), "grwb"),
        (json!({ "scale": [1, 0.5] }), "rgrg"),
        (json!({ "rotation": std::f64::consts::FRAC_PI_2 }), "brwg"),
    ] {
        let info = json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } });
        assert_eq!(seen(Gltf::textured("maps/t.img", json!({}), info)), wanted);
    }
    let coloured = Gltf::with_primitive(|own, data| {
        own["attributes"]["COLOR_0"] = json!(data.floats(&CORNERS.map(|[_, y, _]| [y, 0.0, 1.0 - y])))
    });
    assert_eq!(
        hues(&front(&folder, "a.glb", coloured.glb(), ""), [(42, 33), (53, 33), (42, 46), (53, 46)]),
        "rrbb"
    );
}

#[test]
fn what_is_unlit_or_glows_is_the_same_on_both_sides() {
    let folder = Folder::with(&[]);
    let black = json!({ "baseColorFactor": [0, 0, 0, 1] });
    let materials = [
        json!({}),
        json!({ "extensions": { "KHR_materials_unlit": {} } }),
        json!({ "emissiveFactor": [1, 0.5, 0], "pbrMetallicRoughness": black }),
    ];
    let is_even = materials.map(|material| {
        let bytes = Gltf::with(|root, _| root["materials"][0] = material).glb();
        let [toward, away] = [270, 90].map(|azimuth| {
            front(&folder, "a.glb", &bytes, &format!("[sun]\nazimuth = {azimuth}\nelevation = 5"))
                .paint((48, 40))
                .1
        });
        toward == away
    });
    assert_eq!(is_even, [false, true, true]);
}

#[test]
fn fbx_obj_and_voxels_come_in_our_axes_and_units() {
    let folder = Folder::with(&[("a.mtl", "newmtl Cloth\r\nKd 0.1 0.1 0.9\r\n")]);
    let plain = front(&folder, "a.obj", OBJ, "");
    assert_eq!(
        (rectangle(&plain), &*quarter_hues(&plain), plain.paint((48, 40)).0),
        (SQUARE, "bbbb", "a.cloth")
    );
    folder.write("a.mtl", "newmtl Cloth\nmap_Kd C:\\Art\\t.png\n");
    folder.write("t.png", quarters(image::ImageFormat::Png));
    let mapped = OBJ.replace("f 1 2 3 4", "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4");
    assert_eq!(quarter_hues(&front(&folder, "a.obj", mapped, "")), "rgbw");

    assert_eq!(rectangle(&front(&folder, "a.fbx", FBX, "")), SQUARE);
    assert_eq!(
        rectangle(&front(&folder, "a.fbx", FBX, "pose = 'mixamo.com'\nphase = 0.5")),
        [-0.5, 0.0, 0.5, 1.5]
    );
    assert_eq!(quarter_hues(&front(&folder, "a.vox", vox(), "scale = 0.5")), " brr");
}

#[test]
fn a_species_takes_clips_from_files_in_other_units() {
    let folder = Folder::with(&[("Rise.fbx", FBX), ("s.toml", "model = 'a.fbx'\nclips = 'Rise.fbx'")]);
    folder.write(
        "a.fbx",
        FBX.replace("rig:Top", "other:top")
            .replace("mixamo.com", "Own")
            .replace("\"Number\", \"\", 1", "\"Number\", \"\", 100")
            .replace("50", "0.5")
            .replace(",100", ",1")
            .replace("70.50", "7500"),
    );
    let heights = ["own", "rise"].map(|pose| {
        let figure = format!("figure = {{ species = {:?}, pose = '{pose}', phase = 0.5, heading = 270 }}", folder.path("s.toml"));
        rectangle(&draw(&format!("canvas.size = [96, 96]\ncamera = {{ elevation = 0, px_per_m = 16 }}\nground.material = 'none'\n{figure}")))[3]
    });
    assert_eq!(heights, [1.5; 2]);
}

#[test]
fn a_wrong_file_is_refused_with_its_cause() {
    let set =
        |pointer: &str, value: Value| Gltf::with(|root, _| *root.pointer_mut(pointer).unwrap() = value).glb();
    let counted = |accessor: usize, count: u64| {
        Gltf::with(|_, data| data.accessors[accessor]["count"] = json!(count)).glb()
    };
    let (whole, text) = (Gltf::square().glb(), Gltf::square().text(data_uri));
    let files: Vec<(&str, Vec<u8>, &str)> = vec![
        ("a.glb", Vec::new(), "it is empty"),
        ("a.glb", whole[..whole.len() - 9].into(), "cut off"),
        ("a.glb", b"version https://git-lfs.github.com/spec/v1\n".into(), "git lfs pull"),
        ("a.glb", b"\x89PNG".into(), "does not start as"),
        ("a.gltf", text[..200].into(), "JSON is cut off"),
        ("a.gltf", Gltf::square().text(|bytes| data_uri(&bytes[..20])).into(), "buffer 0 is cut off"),
        ("a.gltf", Gltf::square().text(|_| "gone.bin".into()).into(), "gone.bin"),
        (
            "a.glb",
            Gltf::with_primitive(|own, data| own["indices"] = json!(data.add(&[0_u8, 1, 9], 5121, "SCALAR")))
                .glb(),
            "vertex 9 of a mesh that has 4",
        ),
        ("a.glb", set("/nodes/0/mesh", json!(5)), "mesh 5, and has 1"),
        ("a.glb", set("/meshes/0/primitives/0/material", json!(5)), "material 5, and has 1"),
        ("a.glb", set("/nodes", json!([{ "children": [1], "mesh": 0 }, { "children": [0] }])), "in a loop"),
        ("a.glb", set("/nodes", json!([{ "children": [0], "mesh": 0 }])), "in a loop"),
        ("a.glb", set("/nodes", json!([{}])), "no triangles"),
        ("a.glb", set("/asset/version", json!("1.0")), "glTF 1.0"),
        ("a.glb", counted(0, 1 << 40), "more than its buffer view holds"),
        ("a.glb", counted(2, 3 << 40), "the limit is 8000000"),
        (
            "a.glb",
            Gltf::with(|_, data| data.bytes[..4].copy_from_slice(&f32::NAN.to_le_bytes())).glb(),
            "not a number",
        ),
        (
            "a.glb",
            Gltf::with(|root, _| root["extensionsRequired"] = json!(["KHR_draco_mesh_compression"])).glb(),
            "KHR_draco_mesh_compression, which dotform lacks: import",
        ),
        ("a.fbx", FBX[..600].into(), "cut off"),
        ("a.fbx", FBX.replace("0,1,2,-4", "0,1,9,-4").into(), "an index or a count that is out of range"),
        ("a.obj", OBJ.replace("3 4", "3 9").into(), "a vertex that is not there"),
        ("a.vox", vox()[..50].into(), "cut off"),
    ];
    let folder = Folder::with(&[]);
    for (name, bytes, cause) in files {
        folder.write(name, bytes);
        let ran = folder.run(&format!("render {name} -o a.png"));
        assert!(ran.code == 2 && ran.err.contains(name) && ran.err.contains(cause), "{cause}: {}", ran.err);
    }
    assert!(!folder.path("a.png").exists());
}

#[test]
fn a_missing_texture_is_named_and_no_url_is_fetched() {
    let (folder, server) = (Folder::with(&[]), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}/t.png", server.local_addr().unwrap());
    folder.write("damaged.png", &quarters(image::ImageFormat::Png)[..40]);
    for uri in ["maps/gone.png", "damaged.png", &url] {
        let green = json!({ "pbrMetallicRoughness": { "baseColorFactor": [0, 0.6, 0, 1] } });
        assert_eq!(
            quarter_hues(&front(
                &folder,
                "a.glb",
                Gltf::textured(uri, green, json!({ "index": 0 })).glb(),
                ""
            )),
            "gggg"
        );
        assert!(
            folder.ok("render front.toml -o a.png").err.contains(&format!("the texture `{uri}` is left out"))
        );
    }
    folder.write("a.gltf", Gltf::square().text(|_| url.clone()));
    let ran = folder.run("list a.gltf");
    assert!(ran.code == 2 && ran.err.contains("is a URL, and none is ever fetched"), "{}", ran.err);
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn weights_that_are_no_numbers_get_a_remark() {
    let (folder, mut own) = (Folder::with(&[]), skinned());
    let at = own.data.views[4]["byteOffset"].as_u64().unwrap() as usize;
    own.data.bytes[at..][..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_eq!(rectangle(&front(&folder, "a.glb", own.glb(), "")), SQUARE);
    assert!(folder.ok("list a.glb").err.contains("some skin weights are not numbers"));
}

#[test]
fn a_batch_draws_again_when_only_a_texture_has_changed() {
    let folder = Folder::with(&[]);
    folder.write("t.png", quarters(image::ImageFormat::Png));
    front(&folder, "a.glb", Gltf::textured("t.png", json!({}), json!({ "index": 0 })).glb(), "");
    let drawn = || {
        folder.ok("batch front.toml -o out --backend cpu");
        folder.read("out/front.png")
    };
    let first = drawn();
    folder.write("t.png", draw("canvas.size = [8, 8]").picture.to_png());
    assert!(drawn() != first);
}
