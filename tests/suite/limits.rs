//! Input past a limit, far from the origin, out of sight, or saved in some odd way.

use crate::support::*;
use dotform::{Backend, ErrorKind, Film, Painter, Renderer, Scene, Timing};

fn refusal(folder: &Folder, name: &str) -> String {
    let error = Scene::load(folder.path(name)).and_then(|scene| Renderer::check(&scene)).unwrap_err();
    assert!(error.kind() == ErrorKind::Input && error.to_string().len() < 3000, "{error}");
    error.to_string()
}

#[test]
fn past_a_limit_a_file_is_refused_by_name() {
    let many = |text: &str, count: usize| text.repeat(count);
    let keys = |count: usize| (0..count).map(|n| format!("k{n} = 1\n")).collect::<String>();
    let (species, table) = ("figure.species = 'b.toml'", "table = { kind = 'stone', file = 'b.txt' }");
    let bear = |more: &str| format!("name = 'b'\nextends = 'bear'\n{more}");
    for (scene, other, message) in [
        (many("[[stone]]\n", 2_000_001), String::new(), "8000000 values"),
        (format!("seed = {}{}", many("[", 40), many("]", 40)), String::new(), "nested 32 deep"),
        (format!("seed = {}", many("[", 100_000)), String::new(), "nested 32 deep"),
        (keys(5001), String::new(), "5000 keys"),
        (many("[[scatter]]\n", 10_001), String::new(), "10000 `scatter` entries"),
        (many("[[log]]\npile = true\n", 10_001), String::new(), "piled one by one"),
        (format!("sun.hour = '{}'", many("x", 1_000_000)), String::new(), "unknown hour"),
        (
            "scatter = { species = 'bear', count = 100000, area = [0, 0, 400, 400] }".into(),
            String::new(),
            "(about ",
        ),
        (
            "scatter = { kind = 'stone', count = 9000, pile = true, area = [0, 0, 1, 1] }".into(),
            String::new(),
            "100 deep",
        ),
        (
            "scatter = { species = 'elk', count = 500000, size_px = 40, spacing = 0, area = [0, 0, 1, 1] }"
                .into(),
            String::new(),
            "primitives at once",
        ),
        ("camera.px_per_m = 1e6\nlog.length = 9".into(), String::new(), "reaches more than"),
        (species.into(), "extends = 'b.toml'".into(), "in a loop"),
        (species.into(), "version = 2".into(), "newer than this dotform"),
        (species.into(), bear(&format!("poses.x.keys = [{}]", many("{},", 101))), "100 entries"),
        (species.into(), bear(&format!("glyph.head.9 = '{}'", many(".", 257))), "256 pixels"),
        ("stamp.stamp = 'b.txt'".into(), many("..", 2049), "2048 pixels"),
        ("stamp.stamp = 'b.txt'".into(), "version = 2\n..".into(), "newer format"),
        (table.into(), format!("x\n{}", many("1\n", 2_000_001)), "row 2000002: a scene may have 2000000"),
        (table.into(), many("x", 3 << 20), "1 MiB"),
        (table.into(), many("\n", 40_000_001), "40000000 lines"),
        ("table = { kind = 'stone', file = '.' }".into(), String::new(), "regular file"),
    ] {
        let said =
            refusal(&Folder::with(&[("a.toml", &scene), ("b.toml", &other), ("b.txt", &other)]), "a.toml");
        assert!(said.contains(message), "{message}: {said}");
    }
    let folder = Folder::with(&[("a.json", &many("[", 100_000))]);
    folder.write("huge.toml", many("# \n", 22 << 20));
    assert!(
        refusal(&folder, "a.json").contains("nested 32 deep")
            && refusal(&folder, "huge.toml").contains("64 MiB")
    );
}

#[test]
fn a_mistake_that_cannot_be_seen_is_named() {
    let table = &b"table = { species = 'cat', file = 't.csv' }"[..];
    for (scene, csv, message) in [
        ("seed =\u{a0}1".as_bytes(), &b""[..], "not a plain one"),
        ("sun.hour = “noon”".as_bytes(), b"", "curly quotes"),
        ("sun.azimuth = −20".as_bytes(), b"", "minus sign"),
        (b"```toml\nseed = 1", b"", "Markdown fence"),
        (br#"palette = "art\tones.gpl""#, b"", "with `/`"),
        (br#"palette = "art\sky.gpl""#, b"", "with `/`"),
        (b"palette = 'gr\xfcn.gpl'", b"", "save it as UTF-8"),
        (table, b"frame,name,x\n0,B\xe4r,1\n1,B\xf6r,2", "save it as UTF-8"),
        (table, b"x,y,note\n1,1,\"6 ft\n2,2,tall\n3,3,", "a quote opens here"),
    ] {
        let folder = Folder::with(&[]);
        folder.write("a.toml", scene);
        folder.write("t.csv", csv);
        assert!(refusal(&folder, "a.toml").contains(message), "{}", refusal(&folder, "a.toml"));
    }
}

#[test]
fn sums_footnotes_fences_and_loose_accents_change_no_picture() {
    let read = |csv: &str| {
        let folder = Folder::with(&[
            ("a.toml", "# old Mac\rcanvas.size = [60, 40]\rtable = { kind = 'stone', file = 't.csv' }\r"),
            ("t.csv", csv),
        ]);
        let scene = Scene::load(folder.path("a.toml")).unwrap_or_else(|error| panic!("{error}"));
        (Drawn::new(&scene, Backend::Cpu, Painter::Auto), scene.remarks().concat())
    };
    let clean = "name,x,y\nZoë,1,2\nBo,2,2\n";
    for (csv, remark) in [
        (format!("{clean}Total,3,4\n"), "row 4: skipped, as it sums"),
        (format!("{clean}\nSurveyed in May,,\n"), "row 5: skipped, as it holds only"),
        (format!("```csv\n{clean}```\n"), ""),
    ] {
        let (drawn, remarks) = read(&csv);
        assert!(drawn == read(clean).0 && remarks.contains(remark), "{csv}: {remarks}");
    }
    let [loose, joined] =
        ["0,Zoe\u{308},1\n1,ZOË,2", "0,Zoë,1\n1,Zoë,2"].map(|rows| read(&format!("frame,name,x\n{rows}")).0);
    assert!(loose.picture == joined.picture && loose.buffers.legend.objects.len() == 1);
}

#[test]
fn a_stamp_on_a_huge_figure_costs_nothing_where_it_is_out_of_view() {
    let giant = "canvas.size = [8, 8]\ncamera.px_per_m = 1\nfigure = { species = 'bear', size_px = 1e5, style = 'stick'";
    assert!(draw(&format!("{giant}, stamps.stamp = 'z' }}")).mask(1) == draw(&format!("{giant} }}")).mask(1));
}

#[test]
fn an_empty_picture_says_why() {
    let remarks = |text: &str| {
        let mut renderer = Renderer::new(&options(Backend::Cpu, Painter::Auto)).unwrap();
        renderer.render(&scene(text)).unwrap();
        renderer.take_remarks().concat()
    };
    let near = |objects: &str| remarks(&format!("camera.px_per_m = 20\n{objects}"));
    for (objects, cause) in [
        ("", "has no objects"),
        (
            "figure = { species = 'bear', at = [100, 0] }",
            "off the canvas (figure 1 is at column 2160, row 90 of",
        ),
        ("figure = { species = 'bear', at = [9.2, 0] }", "off the canvas"),
        (
            "log = [{ at = [0, 0, -1] }, { at = [0, 1, -50] }]",
            "everything is under the ground (log 1 is at z = -1",
        ),
        ("tube.points = [[0, 0, -2, 0.5], [1, 0, -1, 0.5]]", "under the ground"),
        ("stone = [{ at = [0, 0, -1] }, { at = [0, 99] }]", "; some are under the ground (stone 1"),
    ] {
        assert!(near(objects).contains(cause), "{objects}: {}", near(objects));
    }
    assert_eq!(near("stone = [{ at = [0, 99] }, { length = 0.1, material = 'grass' }]"), "");

    let folder = Folder::with(&[
        (
            "gone.toml",
            "camera.px_per_m = 99\ncanvas.size = [9, 9]\nfigure = { species = 'cat', at = [5, 0] }",
        ),
        (
            "going.toml",
            "camera.px_per_m = 20\ncanvas.size = [9, 9]\nfigure = { species = 'cat', at = [-1, 0], path = [1, 0] }",
        ),
    ]);
    let said = |arguments: &str| folder.ok(arguments).err.matches("off the canvas").count();
    assert_eq!(
        [
            said("render gone.toml -o a.png"),
            said("render gone.toml -o a.gif"),
            said("batch gone.toml -o out")
        ],
        [1; 3]
    );
    assert_eq!(said("render going.toml -o a.gif"), 0);
}

#[test]
fn scatters_tables_and_films_in_map_coordinates_render_as_they_do_at_the_origin() {
    let film = |camera: &str, x: f64, y: f64, backend: Backend| {
        let at = |dx: f64, dy: f64| format!("{}, {}", x + dx, y + dy);
        let camera = camera.replace("HERE", &at(0.0, 0.0));
        let text = format!(
            "canvas.size = [160, 120]\ncamera = {{ azimuth = 25, elevation = 35{camera} }}\nground.material = 'plain'\n\
             figure = [{{ species = 'bear', at = [{}], path = [{}] }}, {{ species = 'cat', size_px = 7, at = [{}] }}]\n\
             log = [{{ at = [{}], heading = 30 }}, {{ at = [{}], heading = 100, pile = true }}]\n\
             scatter = [{{ kind = 'stone', count = 12, length = [0.1, 0.9], area = [{}, {}] }}]\n\
             table = {{ kind = 'tube', file = 't.csv' }}",
            at(-2.0, 0.0),
            at(2.0, 1.0),
            at(1.0, -2.0),
            at(0.0, 2.0),
            at(0.5, 2.0),
            at(-3.0, -3.0),
            at(3.0, 3.0)
        );
        let table = format!("name,x,y,z,radius\na,{},1,0.25\na,{},2,0.125", at(-1.0, -1.0), at(0.0, -1.0));
        let folder = Folder::with(&[("a.toml", &text), ("t.csv", &table)]);
        let film = Film::new(&Scene::load(folder.path("a.toml")).unwrap(), &Timing::default()).unwrap();
        [0, 17].map(|frame| Drawn::new(&film.frame(frame), backend, Painter::Auto))
    };
    for (camera, backend) in [(", px_per_m = 20, target = [HERE]", Backend::Gpu), ("", Backend::Cpu)] {
        let near = film(camera, 0.0, 0.0, backend);
        for (x, y) in [(4_512_344.0, 5_320_112.0), (-19_000_000.5, 9_999_000.25)] {
            for (near, far) in near.iter().zip(film(camera, x, y, backend)) {
                let differ = near.pixels().filter(|&at| near.paint(at) != far.paint(at)).count();
                let depths = near.buffers.depth.iter().zip(&far.buffers.depth).map(|(a, b)| (a - b).abs());
                assert_eq!((differ, near.buffers.id == far.buffers.id), (0, true), "{camera} at {x}");
                assert!(depths.fold(0.0, f32::max) < 1e-3);
            }
        }
    }
}
