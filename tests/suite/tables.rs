//! Objects from CSV tables.

use crate::films::{Reel, refused};
use crate::support::{Drawn, Folder, draw};
use dotform::{Backend, Painter};

pub const SET: &str = "canvas.size = [96, 64]\ncamera = { px_per_m = 12, elevation = 30 }\n";
/// Two creatures, of which the second is missing from the middle frame.
const LOG: &str = "frame,name,joint,parent,x,y,z,radius\n\
                   1,a,0,-1,-2,0,1,0.25\n1,a,1,0,-1,0,1.5,0.125\n1,b,0,-1,2,1,0.5,0.25\n\
                   2,a,0,-1,-1.5,0,1,0.25\n2,a,1,0,-0.5,0.5,1.25,0.125\n\
                   3,a,0,-1,-1,0,1,0.25\n3,a,1,0,0,1,1,0.125\n3,b,0,-1,2.5,1,0.5,0.25\n";

fn folder(keys: &str, csv: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::with(&[("scene.toml", &format!("{SET}[[table]]\nfile = 'data.csv'\n{keys}"))]);
    folder.write("data.csv", csv);
    folder
}

fn film(keys: &str, csv: impl AsRef<[u8]>) -> Vec<Vec<u8>> {
    Reel::of(&folder(keys, csv)).all()
}

pub fn still(text: &str) -> Vec<u8> {
    draw(&format!("{SET}{text}")).picture.rgba()
}

#[test]
fn a_still_row_is_the_object_that_the_same_keys_make() {
    for (keys, csv, same) in [
        (
            "species = 'cat'",
            "species,x,y,pose,phase,heading,Size px,seed\nbear,-2,0,walk,0.25,30,,1\n,2,1,,,,20,2",
            "figure = [{ species = 'bear', at = [-2, 0], pose = 'walk', phase = 0.25, heading = 30, seed = 1 }, \
                       { species = 'cat', at = [2, 1], size_px = 20, seed = 2 }]",
        ),
        (
            "kind = 'stone'\nunit = 'cm'\nlump = 0",
            "x,y,length,material,seed\n100,50,200,basalt,3",
            "stone = { at = [1, 0.5], length = 2, material = 'basalt', lump = 0, seed = 3 }",
        ),
        (
            "kind = 'log'\nangles = 'radians'",
            "x,heading,butt,seed\n1,0.5,roots,4",
            "log = { at = [1, 0], heading = 28.64788975654116, butt = 'roots', seed = 4 }",
        ),
        (
            "kind = 'tube'\nz = 1",
            "x,y,radius\n0,0,0.5\n2,0,0.25",
            "tube = [{ points = [[0, 0, 1, 0.5]] }, { points = [[2, 0, 1, 0.25]] }]",
        ),
        (
            "kind = 'tube'\nradius = 0.2\nstyle = 'thick'",
            "name,x,z\nw,0,1\nw,1,2\nw,2,1",
            "tube = { points = [[0, 0, 1, 0.2], [1, 0, 2, 0.2], [2, 0, 1, 0.2]], style = 'thick' }",
        ),
    ] {
        let scene = dotform::Scene::load(folder(keys, csv).path("scene.toml")).unwrap();
        assert!(
            Drawn::new(&scene, Backend::Cpu, Painter::Auto).picture.rgba() == still(same)
                && still(same) != still(""),
            "{keys}"
        );
    }
}

#[test]
fn tables_take_their_ids_after_scatters_and_before_stamps() {
    let rest = "kind = 'log'\n[[stamp]]\nstamp = 'heart'\n[[scatter]]\nkind = 'stone'\ncount = 1\n[[tube]]";
    let legend = Reel::of(&folder(rest, "x\n1\n2")).frame(0).buffers.legend;
    assert_eq!(
        legend.objects.iter().map(|object| object.kind).collect::<Vec<_>>(),
        ["tube", "stone", "log", "log", "stamp"]
    );
}

#[test]
fn each_frame_of_a_log_is_its_tubes_and_a_missing_name_keeps_its_id() {
    let mut reel = Reel::of(&folder("kind = 'tube'", LOG));
    assert_eq!(reel.film.frames(), 3);
    assert!(
        reel.frame(1).picture.rgba() == still("tube.points = [[-1.5, 0, 1, 0.25], [-0.5, 0.5, 1.25, 0.125]]")
    );
    assert_eq!([0, 1, 2].map(|frame| reel.middle(frame, 2).is_some()), [true, false, true]);
}

#[test]
fn a_log_gives_the_same_film_however_it_was_saved() {
    let (clean, (header, rows)) = (film("kind = 'tube'", LOG), LOG.split_once('\n').unwrap());
    let backward: String = rows.lines().rev().flat_map(|row| [row, "\n"]).collect();
    let utf16: Vec<u8> =
        format!("\u{feff}{}", LOG.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(film("kind = 'tube'", utf16) == clean);
    for saved in [
        format!("{header}\n{backward}"),
        format!("\u{feff}{}", LOG.replace('\n', "\r\n")),
        LOG.replace('\n', "\r"),
        LOG.replace(',', ";").replace('.', ","),
        LOG.replace(',', " , ").to_uppercase(),
        LOG.replace('\n', ",\n\n,,,\n"),
        format!("Run 7, seed 3\n\n{LOG}# done\n"),
        format!("# {LOG}"),
        LOG.replace("\n3,a,0", &format!("\n{header}\n3,a,0")),
        LOG.replace(",-1,-", ",,-").replace("a,1,0,", "a,1,0.0,"),
        LOG.replace(",a,", ",\"a, the first\",").replace("0.25", "2.5E-01").replace(",-", ",−"),
    ] {
        assert!(film("kind = 'tube'", &saved) == clean, "{saved}");
    }
}

#[test]
fn a_researchers_own_names_axes_units_and_clock_are_taken() {
    let row = |row: &str| {
        let cells: Vec<&str> = row.split(',').collect();
        let [t, x, y, z, r] = [0, 4, 5, 6, 7].map(|n| cells[n].parse::<f64>().unwrap());
        format!(
            "{},{},{},{},{},{},{},{},9\n",
            0.02 * t,
            cells[1],
            cells[2],
            cells[3],
            8.0 * x,
            8.0 * z,
            -8.0 * y,
            8.0 * r
        )
    };
    let csv = format!(
        "t,Agent ID,node,parent,px,py,pz,r,energy\n{}",
        LOG.lines().skip(1).map(row).collect::<String>()
    );
    let keys = "kind = 'tube'\nup = 'y'\nunit = 0.125\nframe_step = 0.02\n\
                columns = { frame = 't', name = 'agent id', joint = 'node', x = 'px', y = 'py', z = 'pz', radius = 'r' }";
    assert!(film(keys, &csv) == film("kind = 'tube'", LOG));
    assert!(folder(keys, &csv).ok("check scene.toml").err.contains("skipped the columns `energy`"));
}

#[test]
fn ragged_data_is_refused_with_its_row() {
    for (from, to, wanted) in [
        ("2,a,1,0,-0.5,0.5,1.25,0.125", "2,a,1,0,-0.5,0", "row 6: it has 6 cells"),
        ("1.25,0.125", "1.25,0.125,7", "row 6: it has 9 cells"),
        ("-0.5,0.5", "nan,0.5", "row 6: expected a number"),
        ("-0.5,0.5", ",0.5", "row 6: `x` is empty"),
        ("2,a,1,", "2,,1,", "row 6: `name` is empty"),
        ("2,a,1,", "2.5,a,1,", "row 6: frame 2.5 is not a whole number"),
        ("2,a,1,", "200000,a,1,", "row 6: frame 200000 makes the film longer"),
        ("2,a,1,0", "1,a,1,0", "row 6: row 3 has the same frame and name and joint"),
        ("2,a,0,-1,-1.5,0,1,0.25", "", "row 6: this creature has no row for this parent"),
        ("1.25,0.125", "1.25,-1", "row 6: expected a number from 0"),
        ("1.25,", "\"1,250\",", "row 6: `1,250` has `,` where earlier"),
        ("radius", "X", "row 1: two columns are called `x`"),
        ("x,y,z", "a,b,c", "row 1: no column is called `x`"),
    ] {
        for ending in ["\n", "\r\n", "\r"] {
            refused(
                &folder("kind = 'tube'", LOG.replace(from, to).replace('\n', ending)),
                "render scene.toml -o a.gif",
                &[wanted, "data.csv:"],
            );
        }
    }
}

#[test]
fn a_wrong_cell_or_key_is_quoted_where_it_stands() {
    for (keys, csv, wanted) in [
        ("", "Herd\n\nspecies,x\nbear,1\nbaer,2", &["did you mean `bear`", "data.csv:5:1"][..]),
        ("", "species,x\n,1", &["`species` is needed", "data.csv:2"]),
        ("", "x\n1", &["`species` is needed", "scene.toml:3"]),
        ("kind = 'stone'", "x,lump\n1,7", &["from 0 to 0.5", "data.csv:2:3"]),
        ("kind = 'stone'", "x\ty\n1,250\t1", &["row 2", "thousands mark"]),
        ("kind = 'stone'\ncolumns.x = 'east'", "easting,y\n1,1", &["did you mean `easting`", "scene.toml:6"]),
        ("kind = 'stone'", "frame,x\n0,1\n0,2", &["row 3", "`name` column"]),
        ("kind = 'stone'", "", &["empty", "scene.toml:4"]),
        ("species = 'bear'\ncolor = '#12'", "x\n1", &["a colour such as"]),
    ] {
        refused(&folder(keys, csv), "check scene.toml", wanted);
    }
}

#[test]
fn links_close_loops_and_marks_dot_joints_in_every_style() {
    let csv = "joint,x,z,mark\np,-1,0.5,\nq,1,0.5,0\nr,0,2,yes";
    for style in ["shaded", "stick", "thick", "silhouette"] {
        let folder =
            folder(&format!("kind = 'tube'\nradius = 0.2\nstyle = '{style}'\nlinks = 'links.csv'"), csv);
        folder.write("links.csv", "from,to\np,q\nq,r\nr,p");
        let drawn = Reel::of(&folder).frame(0);
        let [p, q, r] = ["[-1, 0, 0.5, 0.2]", "[1, 0, 0.5, 0.2]", "[0, 0, 2, 0.2]"];
        let plain = draw(&format!("{SET}tube = {{ style = '{style}', points = [{p}, {q}, {r}, {p}] }}"));
        let (dot, rest): (Vec<_>, Vec<_>) =
            drawn.mask(1).into_iter().partition(|&pixel| drawn.paint(pixel).0 == "red");
        assert!(
            dot.len() >= 4 && dot.iter().all(|(x, y)| (x - 48).abs() <= 2 && (y - 11).abs() <= 2),
            "{style}: {dot:?}"
        );
        assert!(
            rest.into_iter().eq(plain.mask(1).into_iter().filter(|pixel| !dot.contains(pixel))),
            "{style}"
        );
        folder.write("links.csv", "from,to\np,s");
        refused(&folder, "check scene.toml", &["links.csv:2:3", "no joint `s`"]);
    }
}

#[test]
fn a_column_colours_by_class_or_by_amount() {
    let materials = |keys: &str| {
        let csv = "x,team,energy\n-2,wolves,0\n0,deer,10\n2,wolves,4.9";
        let drawn = Reel::of(&folder(&format!("kind = 'tube'\nz = 1\nradius = 0.3\n{keys}"), csv)).frame(0);
        [1, 2, 3].map(|id| drawn.paint(*drawn.mask(id).first().unwrap()).0.to_owned())
    };
    assert_eq!(materials("color_by = 'Team'"), ["class2", "class1", "class2"]);
    assert_eq!(
        materials("color_by = 'team'\ncolors = { deer = 'red', wolves = '#8080ff' }"),
        ["color_8080ff", "red", "color_8080ff"]
    );
    assert_eq!(materials("color_by = 'energy'\ncolor_range = [0, 10]"), ["grade1", "grade8", "grade4"]);
}

#[test]
fn heading_and_gait_follow_from_a_figures_travel() {
    // It walks left for a second, and then stands.
    let rows: String =
        (0..30).map(|frame| format!("{frame},{}\n", 1.0 - f64::from(frame.min(12)) / 12.0)).collect();
    let mut reel = Reel::of(&folder("species = 'bear'\nsize_px = 30", format!("frame,x\n{rows}")));
    for frame in [0, 6, 29] {
        let drawn = reel.frame(frame);
        let muzzle = drawn.mask(1).into_iter().find(|&pixel| drawn.paint(pixel).0 == "bear.muzzle").unwrap();
        assert!(f64::from(muzzle.0) < reel.middle(frame, 1).unwrap().0 - 8.0, "frame {frame}");
    }
    let (walking, later) = (reel.frame(3).mask(1), reel.frame(6).mask(1));
    assert!(!later.iter().map(|(x, y)| (x + 3, *y)).eq(walking), "its legs move");
    let standing =
        draw(&format!("{SET}figure = {{ species = 'bear', size_px = 30, heading = 180 }}")).mask(1);
    assert!(reel.frame(29).mask(1).symmetric_difference(&standing).count() < standing.len() / 5);
}

#[test]
fn the_camera_frames_a_whole_log_once() {
    let rows: String = (0..200)
        .map(|frame| format!("{frame},still,0,0\n{frame},darting,{},0\n", if frame == 133 { 9 } else { 1 }))
        .collect();
    let folder = folder("", format!("frame,name,x,y\n{rows}"));
    folder.write(
        "scene.toml",
        "canvas.size = [96, 64]\ntable = { kind = 'tube', file = 'data.csv', radius = 0.3, z = 1 }",
    );
    let mut reel = Reel::of(&folder);
    assert!(reel.middle(133, 2).unwrap().0 > 80.0 && reel.middle(133, 1) == reel.middle(0, 1));
}
