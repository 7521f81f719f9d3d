//! `--coco`, `--arrays` and the legend. `python/tests` reads the masks with pycocotools.

use crate::batches::{STONE, contents};
use crate::films::refused;
use crate::support::*;
use serde_json::Value;

const WALKER: &str = "canvas.size = [96, 96]\ncamera = { px_per_m = 36, elevation = 5, target = [0, 0, 0.9] }\n\
                      figure = { species = 'person', name = 'Zoë', vary = 0 }\n";

fn json(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.read(name)).unwrap()
}

/// The first object's keypoints by name: column, row and whether it is seen.
fn keypoints(text: &str) -> std::collections::BTreeMap<String, [f64; 3]> {
    let folder = Folder::with(&[("s.toml", text)]);
    folder.ok("render s.toml -o a.png --coco a.json");
    let coco = json(&folder, "a.json");
    let figure =
        coco["annotations"].as_array().unwrap().iter().find(|own| own["num_keypoints"] != 0).unwrap();
    let category =
        coco["categories"].as_array().unwrap().iter().find(|own| own["id"] == figure["category_id"]).unwrap();
    let (names, numbers): (Vec<String>, Vec<f64>) =
        serde_json::from_value(serde_json::json!([category["keypoints"], figure["keypoints"]])).unwrap();
    assert_eq!(numbers.len(), 3 * names.len());
    names.into_iter().zip(numbers.as_chunks().0.iter().copied()).collect()
}

#[test]
fn a_keypoint_is_hidden_by_its_own_body_by_another_object_and_by_the_canvas_edge() {
    let seen = |text: &str, names: [&str; 3]| names.map(|name| keypoints(text)[name][2]);
    assert_eq!(seen(WALKER, ["head", "right_shoulder", "left_shoulder"]), [2.0, 2.0, 1.0]);
    let facing = WALKER.replace("vary = 0", "heading = 270");
    assert!(keypoints(&facing).values().all(|own| own[2] == 2.0), "{:?}", keypoints(&facing));
    assert!(keypoints(&facing)["left_hand"][0] > keypoints(&facing)["right_hand"][0] + 10.0);
    let walled = format!("{facing}stone = {{ at = [0, -1.5], length = 1.5, flatness = 0.7 }}");
    assert_eq!(seen(&walled, ["head", "left_knee", "right_foot"]), [2.0, 1.0, 1.0]);
    assert_eq!(keypoints(&facing.replace("0.9]", "-0.2]"))["head"], [0.0; 3]);
}

#[test]
fn the_keypoints_of_any_figure_lie_on_it() {
    let models =
        ["guard", "ram"].map(|name| repository(&format!("scenes/models/{name}.glb")).display().to_string());
    for species in SPECIES.into_iter().chain(models.iter().map(String::as_str)) {
        for keys in
            ["size_px = 40, heading = 310", "size_px = 16, heading = 120", "size_px = 30, style = 'thick'"]
        {
            let text = format!(
                "canvas.size = [120, 120]\nfigure = {{ species = '{species}', pose = 'walk', phase = 0.3, {keys} }}"
            );
            let (mask, points) = (draw(&text).mask(1), keypoints(&text));
            let off = |own: &&[f64; 3]| {
                mask.iter()
                    .all(|&(x, y)| (f64::from(x) + 0.5 - own[0]).hypot(f64::from(y) + 0.5 - own[1]) > 2.5)
            };
            assert!(
                points.len() >= 6 && points.values().filter(off).count() <= 1,
                "{species}, {keys}: {points:?}"
            );
        }
    }
}

#[test]
fn the_legend_has_names_places_and_a_camera_that_puts_them_where_they_are() {
    let text = "camera = { azimuth = 40, pan = [3, 1] }\nfigure = { species = 'elk', name = 'Zoë', at = [5, 2], pose = 'walk' }";
    let folder = Folder::with(&[("s.toml", text)]);
    folder.ok("render s.toml --frames 4 --range 3 -o a.png --buffers b --arrays object,DEPTH");
    assert_eq!(
        files_under(&folder.path("b")),
        ["depth.npy", "legend.json", "object.npy"].map(|name| folder.path("b").join(name))
    );
    let legend = json(&folder, "b/legend.json");
    let (elk, camera) = (&legend["objects"][0], &legend["camera"]);
    let (matrix, at, pixel): ([[f64; 4]; 2], [f64; 3], [f64; 2]) =
        serde_json::from_value(serde_json::json!([camera["screen_from_world"], elk["at"], elk["pixel"]]))
            .unwrap();
    let seen = matrix.map(|row| row[0] * at[0] + row[1] * at[1] + row[2] * at[2] + row[3]);
    assert!(elk["name"] == "Zoë" && at[0] > 5.0 && legend["time"] == 0.25);
    assert!((seen[0] - pixel[0]).hypot(seen[1] - pixel[1]) < 1e-3);
    let chosen = folder.read("b/depth.npy");
    folder.ok("render s.toml --frames 4 --range 3 -o a.png --buffers b");
    assert!(folder.read("b/depth.npy") == chosen);
    assert!(folder.ok("render s.toml -o a.png --buffers b --arrays step").err.contains("remain"));
}

#[test]
fn a_batch_labels_what_is_up_to_date_too_and_is_redone_for_what_it_lacks() {
    let folder = Folder::with(&[("in/a.toml", WALKER), ("in/b.toml", STONE)]);
    let run = |flags: &str| folder.ok(&format!("batch in -o in/out --frames 2 {flags}")).err;
    assert!(run("").contains("4 done") && run("--shard 0/2 --coco part.json").contains(", 0 up to date"));
    let part = json(&folder, "part.json")["images"].as_array().unwrap().len();
    assert!(
        (1..4).contains(&part)
            && run("--coco in/all.json").contains(&format!("{} done, {part} up to date", 4 - part))
    );
    let (first, coco) = (folder.read("in/all.json"), json(&folder, "in/all.json"));
    assert!(
        run("--coco in/all.json").contains("0 done, 4 up to date, 0 failed")
            && folder.read("in/all.json") == first
    );
    assert!(coco["images"][3]["file_name"] == "out/b/0001.png" && coco["images"][3]["frame_id"] == 1);
    assert_eq!(
        Vec::from_iter(coco["annotations"].as_array().unwrap().iter().map(|own| &own["category_id"])),
        [10, 10, 2, 2]
    );
    folder.write("in/b.toml", "canvas.size = [40, 30]");
    assert!(run("").contains("2 done") && run("--coco in/all.json").contains("2 done"));
    assert_eq!(json(&folder, "in/all.json")["annotations"].as_array().unwrap().len(), 2);
    let arrays = |names: &str| run(&format!("--buffers arrays --arrays {names}"));
    assert!(
        arrays("id,step").contains("4 done")
            && arrays("id").contains("0 done")
            && arrays("depth").contains("4 done")
    );
}

#[test]
fn labels_replace_no_input_and_wrong_flags_are_refused_first() {
    let folder = Folder::with(&[("s.json", r#"{ "stone": [{}] }"#)]);
    for (arguments, cause) in [
        ("render s.json -o a.png --coco s.json", "is an input"),
        ("render s.json -o a.gif --coco s.json", "is an input"),
        ("batch s.json -o out --coco s.json", "is an input"),
        ("batch s.json -o out --coco r.json --report r.json", "a file each"),
        ("render s.json -o a.png --coco a.png", "end a.png in .json"),
        ("render s.json -o - --coco a.json", "must go to a file"),
        ("render s.json -o a.png --arrays id", "--buffers"),
        ("render s.json -o a.png --buffers b --arrays objet", "did you mean `object`"),
    ] {
        refused(&folder, arguments, &[cause]);
        assert_eq!(contents(&folder, "").len(), 1, "{arguments}");
    }
}
