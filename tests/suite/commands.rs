//! The commands, their files, their messages and their exit statuses.

use crate::support::*;
use std::io::Cursor;

const SCENE: &str = "canvas.size = [48, 30]\ncamera.px_per_m = 12\n\
                     stone = [{ at = [1.2, -0.5], length = 0.2 }, { at = [90, 0] }]\n\
                     figure = [{ species = 'bear', at = [-0.5, -0.5], vary = 0 }]\n";

fn folder() -> Folder {
    Folder::with(&[("a.toml", SCENE)])
}

/// A PNG's header, and its pixels as they are stored.
fn decode(bytes: Vec<u8>) -> (png::Info<'static>, Vec<u8>) {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    (reader.info().clone(), pixels)
}

#[test]
fn render_writes_an_indexed_png_in_ramp_order_and_names_its_back_end_in_one_line() {
    let folder = folder();
    let ran = folder.ok("render a.toml -o new/A.PNG");
    assert!(ran.out.is_empty() && ran.err.starts_with("using the CPU") && ran.err.lines().count() == 1);
    let (info, indices) = decode(folder.read("new/A.PNG"));
    let palette = info.palette.unwrap();
    assert_eq!(
        (info.width, info.height, info.color_type, info.trns),
        (48, 30, png::ColorType::Indexed, None)
    );
    assert_eq!(*palette, scene(SCENE).palette().concat());
    let colours: Vec<u8> =
        indices.iter().flat_map(|&n| [&palette[3 * usize::from(n)..][..3], &[255]].concat()).collect();
    assert_eq!(colours, draw(SCENE).picture.rgba());
}

#[test]
fn a_clear_ground_is_index_zero_and_keeps_its_shadows() {
    let folder = Folder::with(&[("a.toml", &format!("ground.material = 'clear'\n{SCENE}"))]);
    folder.ok("render a.toml -o a.png --scale 3");
    let (info, indices) = decode(folder.read("a.png"));
    assert_eq!((info.width, info.height, info.trns.as_deref(), indices[0]), (144, 90, Some(&[0][..]), 0));
    let drawn = draw(&format!("ground.material = 'clear'\n{SCENE}"));
    assert!(
        drawn
            .pixels()
            .any(|(x, y)| drawn.picture.paint_at(x as u32, y as u32).is_some_and(|paint| paint.0 == "clear"))
    );
    for (n, &index) in (0..).zip(&indices) {
        assert_eq!(index == 0, drawn.picture.paint_at(n % 144 / 3, n / 144 / 3).is_none());
    }
}

#[test]
fn a_picture_of_over_256_colours_is_rgba() {
    let entry = |n: i32| {
        format!(
            "[materials.m{n}]\ncolor = '#{:02x}80{:02x}'\n[[stone]]\nmaterial = 'm{n}'\nlength = 0.9\nat = [{}, {}]\n",
            3 * n,
            250 - 3 * n,
            n % 10,
            n / 10
        )
    };
    let folder = Folder::with(&[("a.toml", &(0..80).map(entry).collect::<String>())]);
    folder.ok("render a.toml -o a.png");
    let (info, pixels) = decode(folder.read("a.png"));
    assert!(
        info.color_type == png::ColorType::Rgba
            && pixels.chunks(4).collect::<std::collections::HashSet<_>>().len() > 256
    );
}

#[test]
fn the_text_dump_prints_and_reads_back_as_a_stamp() {
    let folder = folder();
    folder.ok("render a.toml -o a.txt");
    let printed = folder.ok("render a.toml -o -").out;
    assert_eq!(printed.as_bytes(), folder.read("a.txt"));
    assert!(printed.lines().take(30).all(|row| row.len() == 96) && printed.contains("\nc = bear.coat\n"));
    folder.write("b.toml", "canvas.size = [48, 30]\ncamera.px_per_m = 1\n[[stamp]]\nstamp = 'a.txt'");
    let stamped = dotform::Scene::load(folder.path("b.toml")).unwrap();
    let again = Drawn::new(&stamped, dotform::Backend::Cpu, dotform::Painter::Auto);
    assert_eq!(again.picture.rgba(), draw(SCENE).picture.rgba());
}

#[test]
fn buffers_are_numpy_arrays_with_a_legend() {
    let folder = folder();
    folder.ok("render a.toml -o a.png --buffers out");
    let open = |name: &str| npyz::NpyFile::new(Cursor::new(folder.read(&format!("out/{name}.npy")))).unwrap();
    for (names, kind) in [
        ("id object", "'<u4'"),
        ("coverage footprint shaded step", "'|u1'"),
        ("depth normal", "'<f4'"),
        ("material", "'<u2'"),
    ] {
        for name in names.split(' ') {
            let shape: &[u64] = if name == "normal" { &[30, 48, 3] } else { &[30, 48] };
            assert_eq!((open(name).shape(), open(name).dtype().descr().as_str()), (shape, kind), "{name}");
        }
    }
    let drawn = draw(SCENE);
    assert_eq!(open("object").into_vec::<u32>().unwrap(), drawn.buffers.object);
    let legend: serde_json::Value = serde_json::from_slice(&folder.read("out/legend.json")).unwrap();
    assert!(
        legend["materials"][0] == "grass"
            && legend["materials"].as_array().unwrap().contains(&"bear.muzzle".into())
    );
    let (columns, rows): (Vec<i32>, Vec<i32>) = drawn.mask(3).into_iter().unzip();
    let bounds = [
        columns[0],
        *rows.iter().min().unwrap(),
        columns[columns.len() - 1] + 1,
        rows.iter().max().unwrap() + 1,
    ];
    let bear = serde_json::json!({
        "id": 3, "kind": "figure", "species": "bear", "size_px": 17.496, "painter": "traced", "box": bounds,
        "name": null, "at": [-0.5, -0.5, 0.0], "pixel": [18.0, 19.242645263671875], "heading": 0.0, "pose": "stand",
    });
    assert_eq!(legend["objects"][2], bear);
    assert!(legend["objects"][0]["painter"] == "glyph" && legend["objects"][1]["box"].is_null());
}

#[test]
fn seed_and_painter_override_the_scene() {
    let folder = folder();
    let dump = |flags: &str| folder.ok(&format!("render a.toml -o - {flags}")).out;
    assert!(dump("") == dump("--seed 0 --painter AUTO") && dump("") != dump("--seed 1"));
    for painter in ["traced", "glyph"] {
        dump(&format!("--painter {painter} --buffers out"));
        let legend: serde_json::Value = serde_json::from_slice(&folder.read("out/legend.json")).unwrap();
        assert!(legend["objects"].as_array().unwrap().iter().all(|object| object["painter"] == painter));
    }
}

#[test]
fn a_failed_run_leaves_an_earlier_file_as_it_was_and_no_other() {
    let folder = Folder::with(&[
        ("a.toml", SCENE),
        ("bad.toml", "colour = 1"),
        ("a.png", "earlier"),
        ("taken.png/x", ""),
    ]);
    for (arguments, code, message) in [
        ("render bad.toml -o a.png", 2, "bad.toml:1:"),
        ("render missing.toml -o a.png", 2, "cannot read missing.toml"),
        ("render a.toml -o a.png --scale 0", 2, "from 1 to 341 times"),
        ("render a.toml -o a.png --scale 342", 2, "16384"),
        ("render a.toml -o a.png --backend cpu --require-hardware", 2, "uses no adapter"),
        ("render a.toml -o a.png --adapter nonesuch", 2, "no adapter matches"),
        ("render a.toml -o a.jpg", 2, ".png"),
        ("render a.toml", 2, "--output"),
        ("render a.toml -o taken.png", 1, "cannot write taken.png"),
    ] {
        let ran = folder.run(arguments);
        assert!(ran.code == code && ran.err.contains(message), "{arguments}: {} {}", ran.code, ran.err);
    }
    assert_eq!(
        (folder.read("a.png"), std::fs::read_dir(folder.path("")).unwrap().count()),
        (b"earlier".to_vec(), 4)
    );
}

#[test]
fn compare_bench_and_devices_report_as_json() {
    let folder = folder();
    let devices = folder.ok("devices --json");
    let adapter = &devices.json()[0];
    assert!(devices.err.is_empty() && adapter["index"] == 0 && adapter["driver"].is_string());
    assert!(folder.ok("devices").out.starts_with(&format!("0\t{}\t", adapter["name"].as_str().unwrap())));

    let report = folder.ok("compare a.toml --json --adapter 0 -o diff.png").json();
    let owned = draw(SCENE).buffers.id.iter().filter(|&&id| id != 0).count();
    assert!(report["adapter"] == adapter["name"] && report["object_pixels"] == owned);
    assert!(["id_differs", "footprint_differs", "picture_differs"].iter().all(|key| report[key] == 0));
    assert_eq!(decode(folder.read("diff.png")).0.width, 48);

    for (flags, backend, name) in
        [("--backend cpu", "cpu", &serde_json::Value::Null), ("--adapter 0", "gpu", &adapter["name"])]
    {
        let report = folder.ok(&format!("bench a.toml --json --runs 1 {flags}")).json();
        assert!(report["backend"] == backend && report["adapter"] == *name && report["objects"] == 3);
        assert_eq!(report["hardware"], backend == "gpu" && adapter["hardware"] == true);
        let stages: f64 =
            ["build_ms", "raster_ms", "paint_ms"].iter().map(|key| report[key].as_f64().unwrap()).sum();
        assert!(
            report["primitives"].as_u64().unwrap() > 20
                && stages > 0.0
                && stages <= report["frame_ms"].as_f64().unwrap() + 0.01
        );
    }
    let required = folder.run("render a.toml -o a.png --adapter 0 --require-hardware");
    assert_eq!(
        (required.code, required.err.contains("software adapter")),
        if adapter["hardware"] == true { (0, false) } else { (1, true) }
    );
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_adapter_auto_uses_the_cpu_and_gpu_says_what_to_install() {
    let folder = folder();
    let run = |arguments: &str| {
        let nothing = folder.path("no-driver.json");
        Ran::from(
            folder.command(arguments).env("VK_ICD_FILENAMES", &nothing).env("VK_DRIVER_FILES", &nothing),
        )
    };
    let (auto, gpu) = (run("render a.toml -o a.png"), run("render a.toml -o b.png --backend gpu"));
    assert!(auto.code == 0 && auto.err.lines().count() == 1 && auto.err.contains("CPU"));
    assert!(gpu.code == 1 && gpu.err.contains("mesa-vulkan-drivers") && !folder.path("b.png").exists());
    assert_eq!(run("bench a.toml --json --runs 1").json()["backend"], "cpu");
    assert_eq!(run("devices --json").out.trim(), "[]");
}

#[test]
fn check_goes_on_past_a_bad_scene_and_fails_at_the_end() {
    let folder = Folder::with(&[("a.toml", SCENE), ("bad.toml", "\n[camera]\nelevation = 91")]);
    let ran = folder.run("check bad.toml a.toml");
    assert!(ran.code == 2 && ran.out == "a.toml: ok, objects: 3\n" && ran.err.contains("bad.toml:3:"));
    let report = folder.run("check bad.toml a.toml --json").json();
    assert!(report[0]["ok"] == false && report[1]["objects"] == 3);
}
