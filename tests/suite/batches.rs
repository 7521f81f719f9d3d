//! `dotform batch`: what it finds, writes and reports.

use crate::support::*;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::Write;
use std::process::Stdio;

pub const CAT: &str = "canvas.size = [40, 30]\nfigure = [{ species = 'cat', pose = 'walk' }]\n";
pub const STONE: &str = "canvas.size = [40, 30]\nstone = [{}]\n";

/// Every file under a folder, the hidden ones too.
pub fn contents(folder: &Folder, name: &str) -> BTreeMap<String, Vec<u8>> {
    let root = folder.path(name);
    let files = if root.exists() { files_under(&root) } else { Vec::new() };
    let named =
        |path: &std::path::Path| path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
    files.iter().map(|path| (named(path), std::fs::read(path).unwrap())).collect()
}

fn outputs(folder: &Folder, name: &str) -> Vec<String> {
    contents(folder, name).into_keys().filter(|name| !name.starts_with('.')).collect()
}

/// The lines of a report, in order of output.
pub fn jobs(report: &str) -> Vec<Value> {
    let mut jobs: Vec<Value> = report.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    jobs.sort_by_key(|job| job["output"].to_string());
    jobs
}

pub fn rendered(folder: &Folder, arguments: &str, name: &str) -> Vec<u8> {
    folder.ok(&format!("render {arguments} -o alone/{name}"));
    folder.read(&format!("alone/{name}"))
}

#[test]
fn good_scenes_are_drawn_as_render_draws_them_and_bad_ones_are_explained() {
    let folder = Folder::with(&[
        ("in/a.v2.toml", CAT),
        ("in/bad.toml", "[[figure]]\nspecies = 'baer'"),
        ("in/Größe.JSON", r#"{"stone": {}, "canvas": {"size": [9, 9]}}"#),
        ("in/lion.toml", "name = 'lion'\nextends = 'cougar'"),
        ("in/._a.toml", "\0"),
        ("in/notes.txt", ""),
        ("in/deeper/b.toml", STONE),
    ]);
    let ran =
        folder.run("batch in in/a.v2.toml missing.toml -o out --json --report logs/r.jsonl --backend gpu");
    assert_eq!((ran.code, ran.out.as_bytes()), (2, &folder.read("logs/r.jsonl")[..]), "{}", ran.err);
    assert_eq!(outputs(&folder, "out"), ["Größe.png", "a.v2.png"]);
    assert_eq!(folder.read("out/a.v2.png"), rendered(&folder, "in/a.v2.toml --backend gpu", "a.png"));
    let jobs = jobs(&ran.out);
    let statuses: Vec<&Value> = jobs.iter().map(|job| &job["status"]).collect();
    assert_eq!(statuses, ["done", "done", "failed", "ignored", "failed"]);
    assert!(jobs[1]["backend"] == "gpu" && jobs[1]["adapter"].is_string() && jobs[1]["error"].is_null());
    assert!(
        jobs[1]["ms"].as_f64().unwrap() > 0.0 && jobs[2]["error"].as_str().unwrap().contains("bad.toml:2:")
    );
    assert!(ran.err.contains("did you mean `bear`") && ran.err.contains("2 done, 0 up to date, 2 failed"));
    assert!(!ran.err.contains(['\r', '\x1b']), "a log gets plain lines");

    assert_eq!(folder.run("batch -r in -o in/out").code, 2);
    assert_eq!(outputs(&folder, "in/out"), ["Größe.png", "a.v2.png", "deeper/b.png"]);
}

#[test]
fn a_list_on_standard_input_names_the_scenes() {
    let folder = Folder::with(&[("my cat.toml", CAT), ("s/b.toml", STONE)]);
    let lists = ["my cat.toml\ns/b.toml", "\u{feff}\"my cat.toml\"\r\n\r\ns\r\n", "s/b.toml\0my cat.toml\0"];
    for (n, list) in lists.iter().enumerate() {
        let mut command = folder.command(&format!("batch - -o {n}"));
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(list.as_bytes()).unwrap();
        assert!(child.wait().unwrap().success());
        assert_eq!(outputs(&folder, &n.to_string()), ["b.png", "my cat.png"]);
    }
}

#[test]
fn a_call_that_is_wrong_is_refused_before_any_work() {
    let folder = Folder::with(&[
        ("a/x.toml", CAT),
        ("a/y.toml", CAT),
        ("b/X.json", "{}"),
        ("c/z.txt", ""),
        ("r", "old"),
    ]);
    for (arguments, message) in [
        ("a b", "would write the same name"),
        ("a --sweep seed=1..3,2", "x_seed-2"),
        ("a --sweep seed=1..3 --seed 4", "given a second time"),
        ("a --sweep seed=1-3", "1..3"),
        ("a --sweep seed=0..9999 --sweep heading=0..999", "10000000 jobs"),
        ("c", "no scenes"),
        ("a --shard 2/2", "count from 0 to 1"),
        ("a --shard 1", "I/N"),
        ("a --palette none.gpl", "none.gpl"),
        ("a --frames 100001", "100000"),
        ("a --frames 2 --format png", "film's format"),
        ("a --scale 0", "enlarged"),
    ] {
        let ran = folder.run(&format!("batch {arguments} -o out --report r"));
        assert!(ran.code == 2 && ran.err.contains(message), "{arguments}: {}", ran.err);
        assert!(!folder.path("out").exists() && folder.read("r") == b"old");
    }
    let blocked = folder.run("batch a -o r/out");
    assert!(blocked.code == 1 && blocked.err.contains("cannot write r/out"));
}

#[test]
fn a_sweep_draws_each_combination_as_if_it_were_written_in_the_scene() {
    let scene = |seed: u8, hour: &str, keys: &str| {
        format!(
            "seed = {seed}\ncanvas.size = [48, 40]\nsun.hour = '{hour}'\nfigure = [{{ species = 'bear'{keys} }}]\n\
             scatter = [{{ kind = 'stone', count = 3 }}]"
        )
    };
    let folder = Folder::with(&[
        ("a.toml", &scene(0, "noon", "")),
        ("b.toml", &scene(2, "dusk", ", heading = -45, size_px = 12.5")),
    ]);
    let sweeps = "--sweep seed=1..2 --sweep hour=dawn,dusk --sweep heading=-45..45:90 --sweep size=12.5";
    let jobs = jobs(&folder.ok(&format!("batch a.toml -o out --json {sweeps}")).out);
    let pictures: std::collections::BTreeSet<_> =
        jobs.iter().map(|job| folder.read(job["output"].as_str().unwrap())).collect();
    assert_eq!(pictures.len(), 8);
    assert_eq!(jobs[6]["values"], json!({ "seed": "2", "hour": "dusk", "heading": "-45", "size": "12.5" }));
    let written = rendered(&folder, "b.toml", "b.png");
    assert_eq!(folder.read("out/a_seed-2_hour-dusk_heading--45_size-12.5.png"), written);
    let set = "a.toml --set seed=2 --set sun.hour=Dusk --set figure.1.heading=-45 --set figure.size_px=12.5";
    assert_eq!(rendered(&folder, set, "set.png"), written);

    folder.write("kin/lion.toml", "name = 'lion'\nextends = 'cougar'");
    folder.write("s/c.toml", CAT);
    folder.ok("batch s -o kinds --sweep figure.species=../kin/lion.toml --sweep canvas.size=[8,9]");
    assert_eq!(outputs(&folder, "kinds"), ["c_figure.species-kin+lion.toml_canvas.size-8+9.png"]);
    for (set, message) in
        [("log.length=2", "has no `log`"), ("figure.2.pose=sit", "from 1 to 1"), ("huor=noon", "unknown key")]
    {
        let ran = folder.run(&format!("check a.toml --set {set}"));
        assert!(ran.code == 2 && ran.err.contains(message), "{}", ran.err);
    }
}

#[test]
fn buffers_films_and_frames_are_those_that_render_writes() {
    let folder = Folder::with(&[("a%d.toml", CAT)]);
    folder.ok("batch a%d.toml -o out --buffers out --scale 2");
    assert_eq!(folder.read("out/a%d.png"), rendered(&folder, "a%d.toml --buffers arrays --scale 2", "a.png"));
    assert!(
        contents(&folder, "out/a%d") == contents(&folder, "arrays")
            && contents(&folder, "arrays").len() == 10
    );
    for format in ["gif", "apng", "aseprite"] {
        folder.ok(&format!("batch a%d.toml -o out --format {format} --frames 3"));
        assert_eq!(
            folder.read(&format!("out/a%d.{format}")),
            rendered(&folder, "a%d.toml --frames 3", &format!("a.{format}"))
        );
    }
    for frames in [5, 3] {
        folder.ok(&format!("batch a%d.toml -o film --frames {frames}"));
        folder.ok(&format!("render a%d.toml -o {frames}/%04d.png --frames {frames}"));
        assert!(contents(&folder, "film/a%d") == contents(&folder, &frames.to_string()));
    }
}
