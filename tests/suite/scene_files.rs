//! Reading scenes: defaults, ids, seeds, scatters, files as people save them, and errors.

use crate::support::*;
use dotform::{Backend, ErrorKind, Painter, Scene};

const CLEAN: &str = "version = 1\n[canvas]\nsize = [60, 40]\n[sun]\nhour = \"golden\"\n\
                     [[figure]]\nspecies = \"cougar\"\npose = \"walk\"\nheading = 20.0\n[[stone]]\nat = [1.0, 1.0]\n";

#[test]
fn a_file_as_people_save_or_type_it_gives_the_same_picture() {
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let json = r#"{ "canvas": { "size": [60, 40] }, "sun": { "hour": "golden", "azimuth": null }, // a comment
                    "figure": [{ "species": "cougar", "pose": "walk", "heading": 2e1 }], "stone": { "at": [1, 1, 0] }, }"#;
    let folder = Folder::with(&[]);
    for (name, bytes) in [
        ("crlf.toml", format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into_bytes()),
        ("utf16.toml", utf16),
        ("UPPER.TOML", CLEAN.to_uppercase().into_bytes()),
        (
            "whole.toml",
            CLEAN.replace(".0", "").replace("60", "60.0").replace("[[stone]]", "[stone]").into_bytes(),
        ),
        ("grüße/场景.json", json.into()),
    ] {
        folder.write(name, bytes);
        let scene = Scene::load(folder.path(name)).unwrap_or_else(|error| panic!("{error}"));
        assert!(Drawn::new(&scene, Backend::Cpu, Painter::Auto) == draw(CLEAN), "{name}");
    }
}

#[test]
fn the_documented_shapes_are_the_defaults() {
    let spelt = "seed = 0\ncanvas.size = [320, 180]\ncamera = { elevation = 45, azimuth = 0 }\nground.material = 'grass'\n\
        sun = { hour = 'morning', azimuth = 210, elevation = 30 }\n\
        [[stone]]\nat = [0, 0]\nheading = 0\nlength = 0.6\nelongation = 1.35\nflatness = 0.65\nexponent = 2.0\nsink = 0.3\n\
        lump = 0.12\nlopsided = 0.18\nfacets = 6\nmaterial = 'granite'\n\
        [[log]]\nat = [0, 1]\nlength = 4\ndiameter = 0.4\ntaper = 0.75\nbow = 0.06\nsag = 0.03\nlump = 0.08\nstubs = 2\nbutt = 'sawn'\ntip = 'sawn'";
    assert!(draw(spelt) == draw("[[stone]]\n[[log]]\nat = [0, 1]"));
    assert_eq!(draw("").picture.size(), (320, 180));
}

#[test]
fn ids_count_through_the_kinds_in_a_fixed_order() {
    let text = "[[scatter]]\nkind = 'log'\ncount = 2\n[[figure]]\nspecies = 'cat'\n[[log]]\n[[stone]]\n[[tube]]\n[[figure]]\nspecies = 'elk'";
    let objects = draw(text).buffers.legend.objects;
    let names: Vec<&str> =
        objects.iter().map(|object| object.species.as_deref().unwrap_or(object.kind)).collect();
    assert_eq!(names, ["tube", "stone", "log", "cat", "elk", "log", "log"]);
    assert!((1..).zip(&objects).all(|(id, object)| object.id == id));
}

#[test]
fn an_object_draws_from_its_place_in_its_own_list_or_from_its_own_seed() {
    let stone = |before: &str, keys: &str| {
        let drawn = draw(&format!("camera.px_per_m = 40\n{before}\n[[stone]]\n{keys}"));
        drawn.mask(drawn.buffers.legend.objects.len() as u32)
    };
    let (far_tube, far_stone) = ("[[tube]]\npoints = [[99, 0, 0, 1]]", "[[stone]]\nat = [99, 0]");
    assert!(
        stone("", "") == stone(far_tube, "")
            && stone("", "") != stone(far_stone, "")
            && stone("", "") != stone("seed = 1", "")
    );
    assert_eq!(stone("", "seed = 9"), stone(&format!("seed = 1\n{far_stone}"), "seed = 9"));
}

#[test]
fn a_camera_with_no_scale_frames_the_whole_scene() {
    for objects in [
        "[[figure]]\nspecies = 'elk'\nat = [500, 20]",
        "[[log]]\n[[stone]]\nat = [9, 30]",
        "[[scatter]]\nspecies = 'cougar'\ncount = 30",
    ] {
        let boxes: Vec<[u32; 4]> =
            draw(objects).buffers.legend.objects.iter().map(|object| object.bounds.unwrap()).collect();
        let edge = |n: usize| boxes.iter().map(move |bounds| bounds[n]);
        let [left, top, right, bottom] =
            [edge(0).min(), edge(1).min(), edge(2).max(), edge(3).max()].map(Option::unwrap);
        assert!(left > 0 && top > 0 && right < 320 && bottom < 180, "{objects}");
        assert!(right - left > 240 || bottom - top > 135, "{objects}");
    }
}

#[test]
fn a_herd_keeps_to_its_area_and_its_spacing_and_roughly_shares_a_heading() {
    let text = "canvas.size = [400, 400]\ncamera = { elevation = 90, px_per_m = 16 }\n[[scatter]]\nspecies = 'bear'\ncount = 120\narea = [-10, -10, 10, 10]";
    let (figures, drawn) = (scene(text).figure_chains(), draw(text));
    let headings: Vec<glam::DVec2> = figures
        .iter()
        .map(|chains| {
            let [rear, front] = [chains[0][0], chains[0][3]].map(|point| glam::DVec2::from_slice(&point));
            assert!(rear.abs().max_element() < 10.5);
            (front - rear).normalize()
        })
        .collect();
    let shared = headings.iter().sum::<glam::DVec2>().length() / 120.0;
    assert!((0.9..0.995).contains(&shared), "{shared}");
    let owner = |at: Pixel| drawn.buffers.id[drawn.index(at)];
    let touching = drawn.pixels().filter(|&(x, y)| {
        x > 0 && owner((x, y)) * owner((x - 1, y)) != 0 && owner((x, y)) != owner((x - 1, y))
    });
    assert!(
        touching.count() < 10 && drawn.buffers.legend.objects.iter().all(|object| object.bounds.is_some())
    );
}

#[test]
fn a_mistake_quotes_its_line_and_says_what_is_allowed() {
    for (text, line, message) in [
        ("[camera]\nelevaton = 30", 2, "did you mean `elevation`?"),
        ("[camra]", 1, "did you mean `camera`?"),
        ("[camera]\nelevation = 120", 2, "a number from 0 to 90, found 120"),
        ("[camera]\npx_per_m = nan", 2, "found NaN"),
        ("[canvas]\nsize = [16385, 1]", 2, "from 1 to 16384"),
        ("[canvas]\nsize = 300", 2, "[width, height]"),
        ("[sun]\nhour = 'nooon'", 2, "Allowed: morning, dawn, noon, golden, dusk, overcast"),
        ("\n[[figure]]\npose = 'walk'", 2, "`species` is needed"),
        ("[[figure]]\nspecies = 'baer'", 2, "did you mean `bear`?"),
        ("[[figure]]\nspecies = 'bear'\npose = 'stalk'", 3, "Allowed: stand, walk, pace"),
        ("[[figure]]\nspecies = 'wolf.toml'", 2, "cannot read wolf.toml"),
        ("[[stone]]\nlength = -1", 2, "found -1"),
        ("[[stone]]\nexponent = 9", 2, "from 1 to 8"),
        ("[[stone]]\nlength = '2'", 2, "found the text \"2\""),
        ("[[log]]\ntip = 'roots'", 2, "Allowed: sawn, broken"),
        ("[[tube]]\npoints = [\n[0, 0, 0, 1],\n[0, 0, 1]]", 4, "[x, y, z, radius]"),
        ("[[tube]]\npoints = [[0, 0, 0, -1]]", 2, "found -1"),
        ("[[scatter]]\nkind = 'stone'", 1, "`count` is needed"),
        ("[[scatter]]\nkind = 'stone'\ncount = 2000001", 3, "2000000"),
        ("[[scatter]]\nkind = 'log'\ncount = 500\narea = [0, 0, 5, 5]", 3, "cannot fit"),
        ("seed = 1\nSeed = 2", 2, "given twice"),
        ("version = 2\nnovelty = 1", 1, "newer than this dotform"),
        ("seed = 1\n[[stone]\n", 2, "not valid TOML"),
    ] {
        let error = Scene::from_toml(text).map(drop).unwrap_err();
        let (shown, quoted) = (error.to_string(), text.lines().nth(line - 1).unwrap());
        assert_eq!(error.kind(), ErrorKind::Input);
        assert!(
            shown.contains(&format!("scene:{line}:")) && shown.contains(quoted) && shown.contains(message),
            "{shown}"
        );
    }
}

#[test]
fn a_program_can_add_its_own_tubes() {
    let view = "camera.px_per_m = 30\n";
    let mut built = scene(view);
    assert_eq!(built.add_tube(&[[0.0, 0.0, 1.0, 0.2], [1.0, 0.0, 1.0, 0.1]], "Basalt").unwrap(), 1);
    assert!(
        built.add_tube(&[[f64::NAN, 0.0, 0.0, 1.0]], "wood").is_err()
            && built.add_tube(&[[0.0; 4]], "cheese").is_err()
    );
    let typed =
        draw(&format!("{view}[[tube]]\npoints = [[0, 0, 1, 0.2], [1, 0, 1, 0.1]]\nmaterial = 'basalt'"));
    assert!(Drawn::new(&built, Backend::Cpu, Painter::Auto) == typed);
}
