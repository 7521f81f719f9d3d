//! `[overlay]`.

use crate::films::{Reel, refused};
use crate::support::*;
use dotform::{Backend, Id, Painter, Pixels, Renderer, Request, Scene};

const SET: &str = "canvas.size = [200, 120]\ncamera.px_per_m = 14\nground.material = 'grass'\n";
const ALL: &str = "[overlay]\ntitle = 'Épidémie: β ≈ 0.3'\nlegend = true\nclock = true\nscale_bar = true\nnames = true\ntrails = true";

fn outbreak(more: &str) -> Folder {
    let log =
        "time,name,x,y,state\n10,Zoë,-5,1,Ill\n14,Zoë,-1,-1,Ill\n10,Łukasz,-2,4,Well\n14,Łukasz,2,2,Well\n";
    let table = "table = { file = 'a.csv', species = 'person', color_by = 'state' }";
    Folder::with(&[("a.csv", log), ("scene.toml", &format!("{SET}{table}\n{more}"))])
}

/// The pixels of the letters, less their edges.
fn letters(drawn: &Drawn) -> Mask {
    drawn.pixels().filter(|&at| drawn.paint(at) == ("overlay.text", 3)).collect()
}

fn title(text: &str) -> Mask {
    letters(&draw(&format!("{SET}overlay.title = {text:?}")))
}

#[test]
fn it_is_the_same_in_any_form_on_either_back_end_and_hides_what_it_covers() {
    let scene = Reel::of(&outbreak(ALL)).film.frame(30);
    let drawn = Drawn::new(&scene, Backend::Cpu, Painter::Auto);
    for backend in [Backend::Cpu, Backend::Gpu] {
        let (mut renderer, mut rgba) =
            (Renderer::new(&options(backend, Painter::Auto)).unwrap(), vec![0; 4 * 200 * 120]);
        renderer.render_into(&scene, &Request::default(), Pixels::Rgba(&mut rgba)).unwrap();
        assert!(rgba == drawn.picture.rgba() && renderer.render(&scene).unwrap() == drawn.picture);
    }
    let covered = crate::support::scene(&format!(
        "{SET}overlay.title = 'H'\nstone = {{ length = 40, flatness = 0.05 }}"
    ));
    let (drawn, mut renderer) =
        (Drawn::new(&covered, Backend::Cpu, Painter::Auto), Renderer::new(&Default::default()).unwrap());
    assert!(letters(&drawn).len() == 16 && letters(&drawn).is_disjoint(&drawn.mask(1)));
    assert_eq!([[5, 5], [20, 5]].map(|at| renderer.pick(&covered, None, at).unwrap()), [None, Some(Id(1))]);
}

#[test]
fn it_keeps_to_a_users_palette() {
    let folder = outbreak(ALL);
    folder.write("p.hex", "101018\n305030\n6a9a50\nd05040\n5080d0\nf0f0e0\n");
    folder.write(
        "scene.toml",
        format!("palette = 'p.hex'\n{}", String::from_utf8(folder.read("scene.toml")).unwrap()),
    );
    let drawn = Reel::of(&folder).frame(30);
    let rgba = drawn.picture.rgba();
    assert!(letters(&drawn).iter().all(|&at| rgba[4 * drawn.index(at)..][..3] == [0xf0, 0xf0, 0xe0]));
}

#[test]
fn every_letter_is_its_own_and_an_accent_adds_to_its_letter_however_it_was_saved() {
    let all = ('!'..='~').filter(|letter| !"\"\\".contains(*letter)).chain("ßæøłđβμπΔЖя".chars());
    let shapes: Vec<Mask> = all.map(|letter| title(&format!("|{letter}"))).collect();
    assert_eq!(std::collections::BTreeSet::from_iter(&shapes).len(), shapes.len());
    for (plain, accented) in [("e", "éèêëēėęě"), ("A", "ÁÀÂÄÃÅ"), ("c", "çćč"), ("o", "őộ")]
    {
        let shapes: Vec<Mask> = accented.chars().map(|letter| title(&letter.to_string())).collect();
        assert!(
            shapes.iter().all(|shape| shape.is_superset(&title(plain)) && *shape != title(plain)),
            "{accented}"
        );
        assert_eq!(std::collections::BTreeSet::from_iter(&shapes).len(), shapes.len(), "{accented}");
    }
    assert!(letters(&draw(&format!("{SET}overlay.title = \"Zoe\\u0308\""))) == title("Zoë"));
    assert!(title("{a}%s<b>").len() > title("a").len() + 40);
}

#[test]
fn a_legend_goes_in_any_corner_and_covers_no_other_lettering() {
    let rest = "title = 'A title', clock = true, scale_bar = true";
    let bare = letters(&draw(&format!("{SET}overlay = {{ {rest} }}")));
    for (corner, side) in
        [("top_left", (0, 0)), ("top_right", (1, 0)), ("bottom_left", (0, 1)), ("bottom_right", (1, 1))]
    {
        let drawn = draw(&format!(
            "{SET}overlay = {{ {rest}, legend = {{ a = 'red' }}, legend_corner = '{corner}' }}"
        ));
        let swatch = drawn.pixels().find(|&at| drawn.paint(at).0 == "red").unwrap();
        assert!(letters(&drawn).is_superset(&bare) && (swatch.0 / 100, swatch.1 / 60) == side, "{corner}");
    }
}

#[test]
fn letters_and_trails_are_dark_on_a_pale_ground() {
    for (ground, step) in [("snow", 0), ("grass", 3)] {
        let set = SET.replace("grass", ground);
        let text = format!(
            "{set}overlay = {{ title = 'I', trails = 9 }}\nfigure = {{ species = 'elk', path = [[9, 0]] }}"
        );
        let drawn = Reel::new(&scene(&text)).frame(30);
        assert!([(6, 8), (101, 60)].iter().all(|&at| drawn.paint(at) == ("overlay.text", step)), "{ground}");
    }
}

#[test]
fn a_scale_bar_is_as_long_as_it_says() {
    for (keys, length) in
        [("scale_bar = true", 28), ("scale_bar = 5", 70), ("scale_bar = 5, text_scale = 2", 70)]
    {
        let bar = letters(&draw(&format!("{SET}overlay = {{ {keys} }}")));
        let lowest = bar.iter().map(|at| at.1).max().unwrap();
        assert_eq!(bar.iter().filter(|at| at.1 == lowest).count(), length, "{keys}");
    }
}

#[test]
fn a_clock_shows_a_logs_own_time_or_step() {
    let width = |mask: &Mask| mask.iter().map(|at| at.0).max().unwrap() - mask.first().unwrap().0;
    for (log, keys, frame, text) in [
        ("time,name,x,y\n10,a,0,-90\n14,a,1,-90", "speed = 2", 6, "11.0 s"),
        (
            "time,name,x,y\n2020-05-31 23:59:00,a,0,-90\n2020-06-01 00:09:00,a,1,-90",
            "speed = 720",
            2,
            "2020-06-01 00:01",
        ),
        ("frame,name,x,y\n785,a,0,-90\n795,a,1,-90", "frame_step = 10", 1, "step 795"),
    ] {
        let scene =
            format!("{SET}overlay.clock = true\ntable = {{ file = 'a.csv', species = 'cat', {keys} }}");
        let clock = letters(&Reel::of(&Folder::with(&[("a.csv", log), ("scene.toml", &scene)])).frame(frame));
        let (wanted, shift) = (title(text), clock.first().unwrap().0 - title(text).first().unwrap().0);
        assert!(
            width(&clock) > 9 && clock == wanted.iter().map(|&(x, y)| (x + shift, y)).collect(),
            "{text}"
        );
    }
}

fn trail(drawn: &Drawn) -> Mask {
    drawn
        .pixels()
        .filter(|&at| drawn.paint(at).0 == "red" && drawn.buffers.object[drawn.index(at)] == 0)
        .collect()
}

#[test]
fn a_trail_is_the_last_seconds_of_the_way_whether_a_table_or_a_program_moves_it() {
    let set = format!("{SET}overlay.trails = 1\nanimation.fps = 10\n");
    let table = |rows: String, keys: &str| {
        let scene =
            format!("{set}table = {{ file = 'a.csv', kind = 'stone', color = 'red', seed = 1 {keys} }}");
        Reel::of(&Folder::with(&[("a.csv", &format!("frame,name,x,y\n{rows}")), ("scene.toml", &scene)]))
    };
    let x = |frame: u32| f64::from(frame) * 0.25 - 4.0;
    let logged = trail(&table((0..=20).map(|n| format!("{n},a,{},1\n", x(n))).collect(), "").frame(20));
    assert!(logged.first().unwrap().0 == 79 && logged.len() > 28 && pieces(&logged) == 1, "{logged:?}");
    let mut moved: Scene = scene(&format!("{set}stone = {{ color = 'red', length = 0.01 }}"));
    for frame in 0..=20 {
        moved.move_to(Id(1), [x(frame), 1.0]).and_then(|()| moved.set_time(f64::from(frame) / 10.0)).unwrap();
    }
    let own = trail(&Drawn::new(&moved, Backend::Cpu, Painter::Auto));
    assert!(own.is_superset(&logged) && own.first() == logged.first());
    let wrapped =
        table((0..9).map(|n| format!("{n},a,{},1\n", f64::from(n) * 0.5 % 3.0)).collect(), ", wrap = [3, 0]")
            .frame(8);
    assert!(trail(&wrapped).iter().all(|at| at.0 <= 114) && !trail(&wrapped).is_empty());
}

#[test]
fn what_it_cannot_show_is_a_remark_and_a_wrong_key_an_error() {
    let folder = Folder::with(&[("s.toml", "[[stone]]")]);
    for (key, remark) in [
        ("title=鹿", "has no '鹿'"),
        ("legend=true", "`legend` is empty"),
        ("names=true", "`names` shows nothing"),
        ("scale_bar=900", "900 m is left out"),
    ] {
        let said = folder.ok(&format!("render s.toml -o a.png --set overlay.{key}")).err;
        assert!(said.contains(remark), "{said}");
    }
    refused(&folder, "check s.toml --set overlay.legend=3", &["a table of labels"]);
    refused(&folder, "check s.toml --set overlay.legend={a='#12'}", &["a colour such as"]);
    let said = folder.ok("sheet cat --poses sit --directions 1 -o c.png --set overlay.clock=true").err;
    assert!(said.contains("`overlay.clock` does nothing"), "{said}");
}

#[test]
fn it_fits_a_canvas_of_any_size() {
    let labels: String = (0..40).map(|n| format!("'class {n} {}' = 'red',", "long ".repeat(n))).collect();
    for size in ["1, 1", "9, 300", "300, 9", "64, 64"] {
        let keys = format!(
            "title = '{}', clock = true, scale_bar = true, names = true, text_scale = 2",
            "word ".repeat(99)
        );
        let drawn = draw(&format!(
            "canvas.size = [{size}]\nfigure = {{ species = 'cat', name = 'Tom' }}\noverlay = {{ {keys}, legend = {{ {labels} }} }}"
        ));
        assert!(size != "64, 64" || !letters(&drawn).is_empty());
    }
}
