//! Models as figures and as props: how they look, and that all that works for a species works for them.

use crate::cast::{self, GUARD_STRIDE, RAM_STRIDE};
use crate::support::*;
use dotform::{Backend, Film, Painter, Renderer, Scene, Timing};
use serde_json::{Value, json};
use std::collections::BTreeSet;

fn model(name: &str) -> String {
    repository(&format!("scenes/models/{name}.glb")).display().to_string()
}

/// With the three models in it.
fn folder(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    cast::all().iter().for_each(|(name, model)| folder.write(name, model.to_glb()));
    folder
}

/// Changes a GLB's JSON.
fn edited(glb: &[u8], change: impl FnOnce(&mut Value)) -> Vec<u8> {
    let end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let mut root: Value = serde_json::from_slice(&glb[20..end]).unwrap();
    change(&mut root);
    let [accessors, views] = ["accessors", "bufferViews"].map(|key| root[key].as_array().unwrap().clone());
    crate::glb::Data { bytes: glb[end + 8..].into(), views, accessors }.into_glb(root)
}

fn materials(sprite: &Sprite) -> BTreeSet<&str> {
    sprite.values().map(|paint| paint.0.as_str()).collect()
}

#[test]
fn the_manuals_models_are_as_their_program_makes_them() {
    for (name, made) in cast::all() {
        assert!(made.to_glb() == std::fs::read(repository("scenes/models").join(name)).unwrap(), "{name}");
    }
}

#[test]
fn list_names_what_a_model_has_and_what_was_guessed() {
    let folder = folder(&[]);
    let ran = folder.ok("list guard.glb");
    for wanted in [
        "idle (2.00 s), walk (1.00 s, goes 0.90), attack (0.70 s, once)",
        "tunic #",
        "Shield, Spear, Body",
        "head Head",
        "prop Spear",
        "eye at",
    ] {
        assert!(ran.out.contains(wanted) && ran.err.is_empty(), "{wanted}: {}{}", ran.out, ran.err);
    }
    let cottage = folder.ok("list cottage.glb").out;
    assert!(cottage.contains("3.900 long, 4.900 wide and 4.600 high"), "{cottage}");
}

#[test]
fn parts_and_strides_are_found_with_or_without_names() {
    let folder = folder(&[]);
    for (name, stride) in [("guard.glb", GUARD_STRIDE), ("ram.glb", RAM_STRIDE)] {
        let unnamed = edited(&folder.read(name), |root| {
            root["nodes"].as_array_mut().unwrap().iter_mut().for_each(|node| node["name"] = json!("Bone"));
            root["animations"][1]["name"] = json!("Action");
        });
        folder.write("unnamed.glb", unnamed);
        for file in [name, "unnamed.glb"] {
            let found = folder.ok(&format!("list {file} --json")).json()["model"].take();
            let count =
                |part: &str| found["parts"].as_array().unwrap().iter().filter(|own| own[0] == part).count();
            assert_eq!((count("head"), count("limb")), (1, 4), "{name} as {file}");
            let travel = found["clips"][1]["travel"].as_f64().unwrap();
            assert!((travel / f64::from(stride) - 1.0).abs() < 0.02, "{name} as {file}: {travel}");
        }
    }
}

#[test]
fn wrong_units_and_a_wrong_front_get_a_remark_with_the_key() {
    let folder = folder(&[
        ("a.toml", "figure.species = 'odd.glb'"),
        ("b.toml", "figure = { species = 'odd.glb', faces = '+x', height = 1.2 }"),
    ]);
    let turned = |root: &mut Value| {
        (root["nodes"][0]["rotation"], root["nodes"][0]["scale"]) =
            (json!([0, 1, 0, 1]), json!([100, 100, 100]))
    };
    folder.write("odd.glb", edited(&folder.read("ram.glb"), turned));
    let remarks = folder.ok("render a.toml -o a.png --backend cpu").err;
    assert!(remarks.contains("`faces = \"+x\"`") && remarks.contains("`height"), "{remarks}");
    assert!(!folder.ok("render b.toml -o b.png --backend cpu").err.contains("note"));
    let odd = folder.path("odd.glb");
    let mended = Pose { keys: "faces = '+x'", ..Pose::walking(odd.to_str().unwrap(), 32.0) }.mask();
    assert!(mended.symmetric_difference(&Pose::walking(&model("ram"), 32.0).mask()).count() <= 4);
}

#[test]
fn a_figure_is_one_piece_of_few_colours_in_clusters() {
    for (name, (size, most_lone)) in ["guard", "ram"]
        .into_iter()
        .flat_map(|name| [(32.0, 0.04), (16.0, 0.08), (10.0, 0.25), (5.0, 1.0)].map(|own| (name, own)))
    {
        let (species, mut lone, mut pixels, mut colours) = (model(name), 0, 0, 0);
        for n in 0..16 {
            let pose = Pose {
                heading: 45.0 * f64::from(n),
                phase: f64::from(n) / 16.0,
                elevation: 30.0,
                ..Pose::walking(&species, size)
            };
            let sprite = pose.sprite();
            assert_eq!(pieces(&sprite.keys().copied().collect()), 1, "{pose:?}");
            colours += sprite.values().collect::<BTreeSet<_>>().len();
            let alike = |(x, y): Pixel| {
                (0..9).filter(|n| sprite.get(&(x + n % 3 - 1, y + n / 3 - 1)) == sprite.get(&(x, y))).count()
            };
            lone += sprite.keys().filter(|&&pixel| alike(pixel) == 1).count();
            pixels += sprite.len();
        }
        assert!(lone as f64 <= most_lone * pixels as f64, "{name} at {size} px: {lone} of {pixels}");
        assert!(colours <= 24 * 16, "{name} at {size} px: {colours} in 16 frames");
    }
}

#[test]
fn eyes_show_in_every_frame_that_faces_the_viewer_and_in_none_that_does_not() {
    let guard = model("guard");
    for (size, n) in [16.0, 24.0, 32.0, 48.0].into_iter().flat_map(|size| (0..8).map(move |n| (size, n))) {
        let eyes = |heading: f64| {
            let sprite =
                Pose { heading, phase: f64::from(n) / 8.0, elevation: 20.0, ..Pose::walking(&guard, size) }
                    .sprite();
            pieces(&sprite.into_iter().filter(|own| own.1.0 == "eye").map(|own| own.0).collect())
        };
        assert_eq!([eyes(270.0), eyes(315.0).min(1), eyes(90.0)], [2, 1, 0], "{size} px, frame {n}");
    }
}

#[test]
fn a_glyph_has_legs_and_fills_the_place_of_the_traced_figure() {
    for name in ["guard", "ram"] {
        let species = model(name);
        let pose = Pose { phase: 0.0, ..Pose::walking(&species, 11.5) };
        let [glyph, traced] =
            [Painter::Glyph, Painter::Traced].map(|painter| Pose { painter, ..pose }.mask());
        assert!(pose.mask() == glyph && glyph != traced);
        assert!(
            glyph.intersection(&traced).count() as f64 >= 0.6 * glyph.union(&traced).count() as f64,
            "{name}"
        );
        assert!(pieces(&glyph.into_iter().filter(|pixel| pixel.1 == -1).collect()) >= 2, "{name}");
    }
    assert_eq!(Pose::walking(&model("ram"), 0.7).mask().len(), 1);
}

#[test]
fn a_sheet_has_travel_that_keeps_feet_planted_and_points_at_bones() {
    let folder = folder(&[]);
    // Its root carries it forward, as a clip that is not made "in place" does.
    let mut carried = cast::all().into_iter().next().unwrap().1;
    carried.clip("Glide", 1.0, |_, phase, pose| pose[0].1.z = 2.0 * phase);
    folder.write("carried.glb", carried.to_glb());
    folder.ok("sheet carried.glb --px-per-m 40 --directions 1 --poses walk:12,glide:8 --normals --outline outer --aseprite --godot --html -o a.png");
    let sheet: Value = serde_json::from_slice(&folder.read("a.json")).unwrap();
    let (walk, glide) = sheet["dotform"]["frames"].as_array().unwrap().split_at(12);
    let so_far =
        |frames: &[Value]| frames.iter().map(|frame| frame["travel"][0].as_i64().unwrap()).sum::<i64>();
    assert_eq!((so_far(walk), so_far(glide)), (36, 80));
    assert!(glide.iter().all(|frame| frame["points"] == glide[0]["points"]));
    let spot = |n: usize| so_far(&walk[..n]) + walk[n]["points"]["left_leg"][0].as_i64().unwrap();
    assert!(
        (0..7).all(|n| (spot(n) - spot(0)).abs() <= 1 && walk[n]["planted"].to_string().contains("left_leg")),
        "{walk:?}"
    );
    assert_eq!(walk[9]["planted"], json!(["right_leg"]));
    let row = |name: &str| walk[0]["points"][name][1].as_i64().unwrap();
    assert!(
        row("head") < row("hand") && row("hand") < row("right_leg") && row("left_hand") < row("right_leg")
    );
}

#[test]
fn a_species_file_corrects_any_guess() {
    let text = "model = 'guard.glb'\nheight = 2\nhide = ['Sp*']\nparts.antler = 'Forearm.L'\npoints.belt = 'Hips'\n\
                materials = { tunic = '#20c020', badge = '#ff00ff' }\nmarks.badge = { at = [0.1, 0, 0.58], joint = 'Chest', material = 'badge' }\n\
                poses.march = { clip = 'walk', travel = 1, props = 'sign' }\ncoats.night = { tunic = '#202060' }\nvariants.light.hide = ['Shield']\n\
                hold.sign = { file = 'sign.obj', joint = 'Hand.R', scale = 0.5, at = [-0.2, 0, 0.3], prop = true }";
    let folder = folder(&[
        ("s.toml", text),
        ("sign.obj", crate::model_files::OBJ),
        ("a.mtl", "newmtl Cloth\nKd 0.1 0.9 0.9"),
    ]);
    let (species, found) = (folder.path("s.toml").display().to_string(), folder.ok("list s.toml").out);
    assert!(
        ["2.000 high", "march (1.00 s, goes 2.00)", "tunic #20c020", "antler Forearm.L"]
            .iter()
            .all(|own| found.contains(own)),
        "{found}"
    );
    let sprite = |pose: &str, keys: &str| {
        Pose { pose, keys, heading: 270.0, ..Pose::walking(&species, 40.0) }.sprite()
    };
    let has = |sprite: Sprite| ["badge", "wood", "cloth"].map(|name| materials(&sprite).contains(name));
    assert_eq!(has(sprite("walk", "")), [true, false, false]);
    assert_eq!(has(sprite("march", "")), [true, false, true]);
    assert_eq!(has(sprite("walk", "props = 'sign'\nvariant = 'light'\ncoat = 'night'")), [true, true, true]);
    folder.ok("sheet s.toml --directions 1 --poses idle --hide shield -o a.png");
    assert!(String::from_utf8(folder.read("a.json")).unwrap().contains("\"belt\""));

    for (keys, cause) in [
        ("hide = 'Sheild'", "`shield`"),
        ("poses.go = {}", "clip `go`"),
        ("materials.tunick = '#fff'", "`tunic`"),
        ("hide = '*'", "hides all"),
        ("tubes = {}", "`tubes`"),
        ("clips = 'cottage.glb'", "no clips"),
    ] {
        folder.write("s.toml", format!("model = 'guard.glb'\n{keys}"));
        let ran = folder.run("list s.toml");
        assert!(ran.code == 2 && ran.err.contains(cause) && ran.err.contains("s.toml:2"), "{}", ran.err);
    }
}

#[test]
fn models_come_last_and_hide_and_shade_all_else_as_it_does_them() {
    let (cottage, ram) = (model("cottage"), model("ram"));
    let drawn = draw(&format!(
        "canvas.size = [200, 160]\ncamera = {{ elevation = 30, px_per_m = 16 }}\nsun = {{ azimuth = 180, elevation = 35 }}\n\
         model = {{ file = {cottage:?}, heading = 270 }}\nstone = {{ at = [-3.6, -1.8], length = 2.5 }}\n\
         figure = [{{ species = {ram:?}, at = [3.6, 0] }}, {{ species = 'bear', at = [0, 2.4] }}, {{ species = {ram:?}, at = [0, -2.4] }}]"
    ));
    let kinds: Vec<&str> = drawn.buffers.legend.objects.iter().map(|own| own.kind).collect();
    assert_eq!(kinds, ["stone", "figure", "figure", "figure", "model"]);
    let shaded = |id: u32| {
        drawn.mask(id).into_iter().filter(|&pixel| drawn.buffers.shaded[drawn.index(pixel)] == 1).count()
    };
    assert!(drawn.mask(3).is_empty() && drawn.mask(4).len() > 80);
    assert!(shaded(2) * 10 > drawn.mask(2).len() * 6 && shaded(5) > 10, "{} and {}", shaded(2), shaded(5));
}

#[test]
fn tiles_leave_no_seam() {
    let slab = "v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nv -1 .1 -1\nv 1 .1 -1\nv 1 .1 1\nv -1 .1 1\nf 8 7 6 5\nf 1 2 3 4\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1";
    let file = Folder::with(&[("tile.obj", slab)]);
    let tiles: String = (0..49)
        .map(|n| {
            format!(
                "[[model]]\nfile = {:?}\nat = [{}, {}]\n",
                file.path("tile.obj"),
                n % 7 * 2 - 6,
                n / 7 * 2 - 6
            )
        })
        .collect();
    for (azimuth, elevation, scale) in [(0, 90, 8.0), (45, 30, 11.3), (17, 52, 9.7)] {
        let drawn = draw(&format!(
            "canvas.size = [64, 40]\ncamera = {{ azimuth = {azimuth}, elevation = {elevation}, px_per_m = {scale} }}\n{tiles}"
        ));
        let paints: BTreeSet<_> = drawn.pixels().map(|pixel| drawn.paint(pixel)).collect();
        assert!(paints.len() == 1 && drawn.buffers.object[0] != 0, "{azimuth}: {paints:?}");
    }
}

#[test]
fn models_scatter_travel_follow_tables_and_crowd_on_both_back_ends() {
    let scene = "canvas.size = [240, 140]\ncamera = { elevation = 35, px_per_m = 12 }\nanimation.frames = 40\noutline.style = 'outer'\npalette = 'p.hex'\n\
                 table = { file = 'log.csv', pose = 'walk' }\n\
                 figure = [{ species = 'guard.glb', at = [-8, -6], path = [[-6, -6]], rest = 'idle', timeline = { time = 2.5, pose = 'attack' } },\n\
                 { species = 'ram.glb', at = [8, -7], style = 'silhouette' }, { species = 'ram.glb', at = [6, -7], size_px = 7 }]\n\
                 scatter = [{ species = 'ram.glb', count = 8, wander = 2, vary = 0.1, area = [-9, -2, 0, 7] },\n\
                 { kind = 'model', file = 'cottage.glb', count = 2, scale = [0.3, 0.5], area = [2, -2, 9, 7] }]\n";
    let rows = |n: i32| {
        format!("{n},a,guard.glb,{},-8\n{n},b,ram.glb,{},-5\n", f64::from(n) / 13.0, f64::from(n) / -19.5)
    };
    let log = &format!("frame,name,species,x,y\n{}", String::from_iter((0..40).map(rows)));
    let folder =
        folder(&[("log.csv", log), ("p.hex", "101018\n404058\n8c6a48\n2f5fa8\nb8282c\n5c8a3c\ne2d8c2\n")]);
    for more in ["", "crowd = {}"] {
        folder.write("a.toml", format!("{scene}{more}"));
        let scene = Scene::load(folder.path("a.toml")).unwrap_or_else(|error| panic!("{error}"));
        let (film, mut kept) = (
            Film::new(&scene, &Timing::default()).unwrap(),
            Renderer::new(&options(Backend::Gpu, Painter::Auto)).unwrap(),
        );
        let frames = [0, 12, 33, 39].map(|frame| {
            let drawn = Drawn::new(&film.frame(frame), Backend::Cpu, Painter::Auto);
            assert!(
                kept.render(&film.frame(frame)).unwrap().rgba() == drawn.picture.rgba(),
                "frame {frame} {more}"
            );
            assert!((1..=15).all(|id| !drawn.mask(id).is_empty()));
            assert!(drawn.picture.rgba().chunks(4).collect::<BTreeSet<_>>().len() <= 7);
            drawn
        });
        let column = |frame: usize, id: u32| {
            frames[frame].mask(id).iter().map(|pixel| pixel.0).sum::<i32>()
                / frames[frame].mask(id).len() as i32
        };
        assert!(
            [(1, 24), (14, 36), (15, -24)].iter().all(|&(id, pixels)| (column(3, id)
                - column(0, id)
                - pixels)
                .abs()
                <= 3)
        );
        assert!(frames[2].mask(1) != frames[3].mask(1));
    }
}

#[test]
fn a_mesh_stays_on_the_device_and_a_frame_uploads_only_bones() {
    let scene = "canvas.size = [48, 48]\ncamera = { px_per_m = 20, follow = 1 }\nfigure = { species = 'guard.glb', pose = 'walk', cycle = 9 }";
    let folder = folder(&[("a.toml", scene)]);
    let report = folder.ok("bench a.toml --frames 8 --backend gpu --json").json();
    let (uploaded, file) = (report["upload_bytes"].as_u64().unwrap(), folder.read("guard.glb").len() as u64);
    assert!(report["readback_bytes"].as_u64().unwrap() > 2000 && uploaded < file / 5, "{report}");
}

#[test]
fn a_model_needs_no_scene_and_has_studies() {
    let folder = folder(&[]);
    for name in ["guard", "cottage"] {
        let drawn = Drawn::new(
            &Scene::load(folder.path(&format!("{name}.glb"))).unwrap(),
            Backend::Cpu,
            Painter::Auto,
        );
        let mask = drawn.mask(1);
        assert!(
            mask.len() > 1500 && mask.iter().all(|&(x, y)| (1..159).contains(&x) && (1..143).contains(&y)),
            "{name}"
        );
    }
    folder.ok("render guard.glb -o a.gif");
    folder.ok("study poses guard.glb --sizes 16,8 -o a.png");
    let found = folder.ok("study handoff ram.glb --sizes 12 --json -o a.png").out;
    assert!(found.contains("overlap"), "{found}");
}
