//! Logs as trackers and simulators write them: their layouts, clocks and coordinates.

use crate::films::{Reel, refused};
use crate::support::{Folder, draw};

const SET: &str = "canvas.size = [96, 64]\ncamera = { px_per_m = 13, elevation = 30, target = [1.51, 0.02, 0.5] }\n\
                   animation.fps = 2\n";
const PEOPLE: &str = "species = 'person'\n";

/// One of two walkers in one of five frames, which are half a second apart.
struct Fix {
    frame: u32,
    name: u32,
    time: f64,
    x: f64,
    y: f64,
}

fn walkers(header: &str, row: impl Fn(Fix) -> String) -> String {
    let fix = |n: u32| {
        let (frame, name, time) = (n / 2, n % 2 + 1, f64::from(n / 2) / 2.0);
        let (x, y) = if name == 1 { (time, 0.0) } else { (3.0, time - 1.0) };
        row(Fix { frame, name, time, x, y }) + "\n"
    };
    header.to_owned() + &(0..10).map(fix).collect::<String>()
}

fn clean() -> String {
    walkers("frame,name,x,y\n", |Fix { frame, name, x, y, .. }| format!("{frame},{name},{x},{y}"))
}

fn folder(keys: &str, log: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::with(&[("scene.toml", &format!("{SET}[[table]]\nfile = 'log.txt'\n{keys}"))]);
    folder.write("log.txt", log);
    folder
}

fn film(keys: &str, log: impl AsRef<[u8]>) -> Vec<Vec<u8>> {
    Reel::of(&folder(&format!("{PEOPLE}{keys}"), log)).all()
}

fn remarks(keys: &str, log: &str) -> String {
    folder(keys, log).ok("check scene.toml").err
}

/// The two walkers in each tool's layout, with the keys that it needs and part of its remark.
pub fn layouts() -> Vec<(String, &'static str, &'static str)> {
    let stamp = |time: f64| match time {
        ..1.0 => format!("2020-05-31 23:59:{:06.3}", 59.0 + time),
        _ => format!("2020-06-01 00:00:{:06.3}", time - 1.0),
    };
    // Metres to a degree of longitude and of latitude at 50° north.
    let degrees =
        |x: f64, y: f64| format!("{:.12},{:.12}", x / 71_695.753_6 - 30.0, y / 111_229.064_3 + 50.0);
    vec![
        (
            walkers("", |f| format!("{}.0\t{}.0\t{}\t{}", 780 + 10 * f.frame, f.name, f.x, f.y)),
            "columns = { frame = 1, name = 2, x = 3, y = 4 }\nframe_step = 10",
            "",
        ),
        (
            walkers("\"time\" \"id\" \"x\" \"y\" \"target\"\n", |f| format!("{} {} {} {} NA", f.time, f.name, f.x, f.y)),
            "",
            "`time` as time, `id` as name",
        ),
        (
            walkers("# PeTrack project: hall.pet\n# framerate: 2 fps\n# id frame x/cm y/cm z/cm\n", |f| {
                format!("{} {} {} {} 181", f.name, f.frame, 100.0 * f.x, 100.0 * f.y)
            }),
            "",
            "layout of PeTrack: took `id` as name, `frame` as frame at 2 a second, `x/cm` as x in cm",
        ),
        (
            walkers("#description: jpscore (0.8.4)\n#framerate: 2.00\n\n#ID\tFR\tX\tY\tZ\n", |f| {
                format!("{}\t{}\t{:.2}\t{:.2}\t0.00", f.name, f.frame, f.x, f.y)
            }),
            "",
            "layout of JuPedSim",
        ),
        (
            walkers("\"t\",\"id\",\"name\",\"active\",\"x\",\"y\",\"z\"\n\"s\",\"\",\"\",\"\",\"m\",\"m\",\"m\"\n", |f| {
                format!("{:.6},{},\"{}\",1,{},{},0", f.time, f.name - 1, f.name, f.x, f.y)
            }),
            "",
            "layout of Pathfinder",
        ),
        (
            walkers("Step,AgentID,pos\n", |f| format!("{},{},\"({:?}, {:?})\"", f.frame, f.name, f.x, f.y)),
            "",
            "layout of Mesa",
        ),
        (
            walkers("pedestrianId simTime endTime-PID1 startX-PID1 startY-PID1 endX-PID1 endY-PID1\n", |f| {
                let (dx, dy) = if f.name == 1 { (1.0, 0.0) } else { (0.0, 1.0) };
                let step = format!("{} {} {} {} {} {} {}", f.name, f.time, f.time + 1.0, f.x, f.y, f.x + dx, f.y + dy);
                if [0, 2].contains(&f.frame) { step } else { String::new() }
            }),
            "",
            "layout of Vadere",
        ),
        (
            walkers("time_ms,name,id,x (mm),y (mm)\n", |f| {
                format!("{},adult,{},{},{}", 1000.0 * f.time, f.name, 1000.0 * f.x, 1000.0 * f.y)
            }),
            "",
            "`id` as name",
        ),
        (
            walkers("visible,timestamp,location-long,location-lat,heading,individual-local-identifier\n", |f| {
                let fix = format!("true,{},{},{},\"{}\"", stamp(f.time), degrees(f.x, f.y), 180 - 90 * f.name, f.name);
                fix + if f.frame == 1 { "\nfalse,2020-05-31 23:59:59.700,0.0,0.0,0,\"1\"" } else { "" }
            }),
            "origin = [-30, 50]",
            "`heading` as heading in compass degrees",
        ),
        (
            "time,name,x,y\n0,1,0,0\n0,2,3,-1\n0.21,2,3,-0.79\n0.31,1,0.31,0\n0.5,1,,\n0.6,2,NA,NA\n1.37,2,3,0.37\n\
             2,1,2,0\n2,2,3,1\n2.1,1,2.1,0\n"
                .into(),
            "",
            "skipped 2 rows with no position",
        ),
        (
            walkers("time,name,x,y\n", |f| {
                format!("2020-05-31T{:02}:00:00+0{}:00,{},{},{}", f.frame + f.name, f.name, f.name, f.x, f.y)
            }),
            "speed = 7200",
            "`time` as time",
        ),
    ]
}

#[test]
fn each_tools_layout_gives_the_film_of_a_clean_table_and_says_what_it_took() {
    let clean = film("", clean());
    assert!(clean.len() == 5 && clean[0] != clean[1]);
    for (log, keys, remark) in layouts() {
        assert!(film(keys, &log) == clean, "{log}");
        let said = remarks(&format!("{PEOPLE}{keys}"), &log);
        assert!(said.contains(remark), "{log}{said}");
    }
}

#[test]
fn each_layout_gives_that_film_however_it_was_saved() {
    let clean = film("", clean());
    for (log, keys, _) in layouts() {
        let utf16 =
            |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{log}").encode_utf16().flat_map(bytes).collect();
        let mut saved: Vec<Vec<u8>> = vec![
            format!("\u{feff}{}", log.replace('\n', "\r\n")).into(),
            log.replace('\n', "\r").into(),
            log.trim_end().into(),
            log.replace('\n', " \n").into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        if log.contains(',') {
            saved.push(log.replace(',', "\t").replace("\t ", ", ").into());
            saved.push(log.replace(',', ";").replace('.', ",").into());
        }
        for bytes in saved {
            assert!(film(keys, &bytes) == clean, "{}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn a_log_in_seconds_is_interpolated_to_the_films_rate() {
    let folder =
        folder("kind = 'tube'\nz = 1\nradius = 0.3", "time,name,x\n10,a,0\n12,a,4\n11,b,-1\n12,b,-1\n");
    folder.ok("render scene.toml --fps 4 -o %d.png");
    assert!(folder.path("8.png").exists() && !folder.path("9.png").exists());
    let mut reel = Reel::of(&folder);
    assert!(
        reel.frame(1).picture.rgba() == draw(&format!("{SET}tube.points = [[1, 0, 1, 0.3]]")).picture.rgba()
    );
    assert_eq!([1, 2, 4].map(|frame| reel.middle(frame, 2).is_some()), [false, true, true]);
}

#[test]
fn a_table_that_could_be_a_still_stays_one_and_a_doubt_asks_for_the_key() {
    for (log, objects, remark) in [
        ("time,name,x,y\n0,a,0,0\n1,b,1,0\n", 2, "skipped the columns `time`"),
        ("id,x,y,lon,lat\n1,0,0,8,47\n2,1,0,9,48\n", 2, "skipped the columns `id`, `lon`, `lat`"),
        ("time,x,y\n0,0,0\n1,1,0\n2,2,0\n", 3, "columns = { time = \"time\" }"),
    ] {
        let ran = folder(PEOPLE, log).ok("check scene.toml");
        assert!(
            ran.out.contains(&format!("objects: {objects}")) && ran.err.contains(remark),
            "{}{}",
            ran.out,
            ran.err
        );
    }
    for (keys, log, wanted) in [
        ("", "780\t1\t0\t0\n790\t1\t1\t0\n", &["no header", "columns = { frame = 1"][..]),
        ("", "name,x,y\n1,0.0,0.0\n2,,-1.0\n", &["row 3", "`x` is empty"]),
        (
            "",
            "time,name,lon,lat\n05/06/2020 10:00,a,8,47\n05/06/2020 11:00,a,8,48\n",
            &["row 2", "year first"],
        ),
        ("", "time,name,lon,lat\n0,a,47,120\n1,a,47,121\n", &["row 2", "from -90 to 90"]),
        ("columns.time = 'time'", "time,name,x,y\n0,a,0,0\n1e7,a,1,0\n", &["raise its `speed`"]),
    ] {
        refused(&folder(&format!("{PEOPLE}{keys}"), log), "render scene.toml -o a.gif", wanted);
    }
}

#[test]
fn a_netlogo_world_is_its_turtles_with_compass_headings() {
    let world = "\"export-world data (NetLogo 6.4.0)\"\n\n\"GLOBALS\"\n\"min-pxcor\",\"ticks\"\n\"0\",\"0\"\n\n\"TURTLES\"\n\
                 \"who\",\"heading\",\"xcor\",\"ycor\",\"hidden?\",\"size\"\n\"1\",\"90\",\"0\",\"0\",\"false\",\"1\"\n\
                 \"2\",\"0\",\"3\",\"-1\",\"false\",\"1\"\n\"3\",\"0\",\"1\",\"1\",\"true\",\"1\"\n\n\
                 \"PATCHES\"\n\"pxcor\",\"pycor\"\n\"0\",\"0\"\n";
    assert!(film("", world) == film("", "name,x,y,heading\n1,0,0,0\n2,3,-1,90\n"));
    assert!(film("angles = 'compass'", "name,x,y,heading\n1,0,0,90\n2,3,-1,0\n") == film("", world));
}

#[test]
fn a_jump_across_a_periodic_world_is_no_travel() {
    let log = |width: f64| {
        let row = |frame: u32| format!("{frame},1,{},0\n", (1.25 + f64::from(frame) / 2.0) % width);
        format!("frame,name,x,y\n{}", (0..8).map(row).collect::<String>())
    };
    let (wrapped, straight, shifted) =
        (film("wrap = [3, 0]", log(3.0)), film("", log(99.0)), film("at = [-3, 0]", log(99.0)));
    assert!(wrapped[..4] == straight[..4] && wrapped[4..] == shifted[4..]);
    assert!(film("", log(3.0))[3] != straight[3]);
}

pub const KEYPOINTS: &str = "scorer,a,a,a,a,a,a,a,a,a\nbodyparts,snout,snout,snout,tail,tail,tail,neck,neck,neck\n\
                             coords,x,y,likelihood,x,y,likelihood,x,y,likelihood\n\
                             0,260,-50,0.99,100,20,0.99,200,10,0.99\n1,3,2,0.02,110,20,0.99,210,10,0.99\n";

#[test]
fn wide_keypoints_are_one_creature_less_its_unlikely_joints() {
    let tube = |points: &str| draw(&format!("{SET}tube.points = [{points}]")).mask(1);
    let sleap = "track,frame_idx,instance.score,snout.x,snout.y,snout.score,tail.x,tail.y,tail.score,neck.x,neck.y,neck.score\n\
                 ,0,1,260,-50,0.99,100,20,0.99,200,10,0.99\n,1,1,,,,110,20,0.99,210,10,0.99\n";
    for log in [KEYPOINTS, sleap] {
        let mut reel = Reel::of(&folder("kind = 'tube'\nunit = 'cm'\nradius = 0.21\nz = 0.5", log));
        assert_eq!(
            reel.frame(0).mask(1),
            tube("[2.6, 0.5, 0.5, 0.21], [2, -0.1, 0.5, 0.21], [1, -0.2, 0.5, 0.21]")
        );
        assert_eq!(reel.frame(1).mask(1), tube("[1.1, -0.2, 0.5, 0.21], [2.1, -0.1, 0.5, 0.21]"));
    }
}

#[test]
fn a_log_needs_no_scene_and_is_framed_whatever_its_size() {
    let swc = "# id type x y z radius parent\n1 1 5200 8100 2400 8 -1\n2 3 5290 8085 2410 1 1\n3 2 5090 8060 2390 0.5 1\n";
    let spread = |metres: f64| {
        walkers("t,id,x,y\n", |f| format!("{},{},{},{}", f.time, f.name, f.x * metres, f.y * metres))
    };
    for (name, log) in
        [("a.swc", swc.into()), ("a.csv", spread(1e-6)), ("a.tsv", spread(5e3)), ("a.csv", KEYPOINTS.into())]
    {
        let folder = Folder::with(&[(name, &log)]);
        let said = folder.ok(&format!("render {name} -o run.gif")).err;
        assert!(said.contains(" as x") || said.contains("as joints"), "{said}");
        let mut reel = Reel::new(&dotform::Scene::load(folder.path(name)).unwrap());
        let drawn = reel.frame(0);
        let boxes: Vec<[u32; 4]> =
            drawn.buffers.legend.objects.iter().map(|object| object.bounds.unwrap()).collect();
        let (left, right) =
            (boxes.iter().map(|own| own[0]).min().unwrap(), boxes.iter().map(|own| own[2]).max().unwrap());
        assert!(
            (170..320).contains(&(right - left)) && boxes.iter().all(|own| own[3] - own[1] >= 4),
            "{log}{boxes:?}"
        );
    }
    let folder =
        Folder::with(&[("cell.swc", swc), ("scene.toml", "table = { kind = 'tube', file = 'cell.swc' }")]);
    let [left, _, right, _] = Reel::of(&folder).frame(0).buffers.legend.objects[0].bounds.unwrap();
    assert!((280..=320).contains(&(right - left)));
}

#[test]
fn a_key_with_nothing_to_act_on_is_a_remark() {
    let keys = "kind = 'tube'\nframe_step = 2\nspeed = 3\norigin = [1, 2]\nwrap = [4, 4]\nmin_likelihood = 0.1\n\
                color_by = 'team'\ncolors = { deer = 'red', wolves = 'white' }";
    let said = remarks(keys, "x,team\n1,deer\n");
    for key in [
        "`frame_step` does nothing",
        "`speed` does",
        "`origin` does",
        "`wrap` does",
        "`min_likelihood` does",
        "`wolves`",
    ] {
        assert!(said.contains(key), "{key}: {said}");
    }
}

#[test]
fn a_spoilt_first_time_is_an_error_and_does_not_make_the_log_a_still() {
    let folder = folder("species = 'person'", "time,name,x,y\n#DIV/0!,a,0,0\n0.5,a,1,0\n1,a,2,0\n");
    refused(&folder, "check scene.toml", &["row 2", "#DIV/0!"]);
}
