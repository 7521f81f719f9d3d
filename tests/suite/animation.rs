//! Films: their files, their timing, and how figures and the camera move.

use crate::films::{Image, Reel, aseprite_frame, play_gif, play_png, refused};
use crate::support::{Folder, SPECIES, draw, scene};

const SET: &str = "canvas.size = [96, 64]\ncamera = { px_per_m = 12, elevation = 30 }\n";
const WALKER: &str = "stone.at = [2, -3]\nfigure = { species = 'bear', pose = 'walk', at = [-2, 0] }\n";

fn colours(frames: Vec<Image>) -> Vec<Vec<u8>> {
    frames.into_iter().map(|image| image.rgba).collect()
}

#[test]
fn every_format_holds_the_same_frames_on_any_ground_and_with_any_palette() {
    // Forty ramps make a palette of over 256 colours, of which a frame uses few.
    let many: String = (0..40).map(|n| format!("materials.m{n} = '#{:02x}8040'\n", 6 * n)).collect();
    let unseen: String = (0..40).map(|n| format!("[[log]]\nat = [99, 0]\nmaterial = 'm{n}'\n")).collect();
    for (before, after, layers) in [
        ("", "", &["scene"][..]),
        ("ground.material = 'clear'\n", "", &["shadow", "objects"]),
        (&many, &unseen, &["scene"]),
    ] {
        let folder =
            Folder::with(&[("scene.toml", &format!("{SET}animation.frames = 5\n{WALKER}{before}{after}"))]);
        let frames = Reel::of(&folder).all();
        assert!(frames.windows(2).all(|pair| pair[0] != pair[1]));
        for name in ["a.gif", "a.apng", "a.aseprite", "f/%03d.png"] {
            folder.ok(&format!("render scene.toml -o {name}"));
        }
        assert!(colours(play_gif(&folder.read("a.gif")).0) == frames, "GIF");
        assert!(colours(play_png(&folder.read("a.apng")).0) == frames, "APNG");
        assert!(
            colours((0..5).map(|n| Image::of_png(&folder.read(&format!("f/00{n}.png")))).collect()) == frames
        );
        let bytes = folder.read("a.aseprite");
        let file = aseprite_loader::loader::AsepriteFile::load(&bytes).unwrap();
        assert!(file.layers().iter().map(|layer| &layer.name).eq(layers));
        assert!(colours((0..5).map(|n| aseprite_frame(&file, n, layers)).collect()) == frames, "Aseprite");
        assert_eq!(
            file.frames().iter().map(|frame| frame.duration).collect::<Vec<_>>(),
            [83, 84, 83, 83, 84]
        );
    }
}

#[test]
fn gif_and_apng_last_their_stated_time() {
    let folder = Folder::with(&[("scene.toml", "canvas.size = [4, 4]")]);
    for fps in [0.7, 7.0, 12.0, 24.0, 29.97, 30.0, 49.0, 50.0] {
        folder.ok(&format!("render scene.toml -o a.gif --frames 211 --fps {fps}"));
        folder.ok(&format!("render scene.toml -o a.apng --frames 211 --fps {fps}"));
        let (gif, apng) = (play_gif(&folder.read("a.gif")), play_png(&folder.read("a.apng")));
        assert_eq!((gif.0.len(), apng.0.len()), (211, 211));
        assert!((gif.1 - 211.0 / fps).abs() <= 0.005 + 1e-9, "{fps}: {}", gif.1);
        assert!((apng.1 - 211.0 / fps).abs() < 1e-9, "{fps}: {}", apng.1);
    }
}

#[test]
fn a_range_is_that_part_of_the_whole_film_even_when_the_camera_frames_itself() {
    let text =
        "canvas.size = [96, 64]\nscatter = { species = 'cat', count = 4, wander = 1 }\nanimation.frames = 60";
    let folder = Folder::with(&[("scene.toml", text)]);
    let whole = Reel::of(&folder).all();
    folder.ok("render scene.toml -o f/%04d.png --range 30-32 --buffers b");
    folder.ok("render scene.toml -o end.gif --range 57-");
    folder.ok("render scene.toml -o one.png --range 41");
    folder.ok("render scene.toml -o still.png");
    assert_eq!(std::fs::read_dir(folder.path("f")).unwrap().count(), 3);
    for (name, frame) in [("f/0030.png", 30), ("f/0032.png", 32), ("one.png", 41), ("still.png", 0)] {
        assert!(Image::of_png(&folder.read(name)).rgba == whole[frame], "{name}");
    }
    assert!(colours(play_gif(&folder.read("end.gif")).0) == whole[57..]);
    assert!(whole[30] != whole[32] && folder.path("b/0031/object.npy").is_file());
}

#[test]
fn a_film_that_cannot_be_made_is_refused_and_leaves_the_earlier_file() {
    let folder = Folder::with(&[("scene.toml", &format!("{SET}{WALKER}")), ("a.gif", "earlier")]);
    for (flags, wanted) in [
        ("-o a.gif --fps 60", "over 50"),
        ("-o a.gif --fps nan", "frames a second"),
        ("-o a.gif --frames 0", "from 1 to 100000"),
        ("-o a.gif --frames 100001", "from 1 to 100000"),
        ("-o a.gif --frames 5 --range 3-5", "0 to 4"),
        ("-o a.gif --scale 500", "enlarged"),
        ("-o a.png --frames 5", "%04d.png"),
        ("-o %d.gif", ".png"),
        ("-o a.aseprite --frames 65536", "65535"),
    ] {
        refused(&folder, &format!("render scene.toml {flags}"), &[wanted]);
    }
    assert_eq!(folder.read("a.gif"), b"earlier");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn mistakes_in_a_role_are_quoted() {
    for (keys, wanted) in [
        ("timeline = [{ time = 1, pose = 'wlak' }]", "did you mean `walk`"),
        ("timeline = [{ time = 2 }, { time = 1 }]", "later than"),
        ("path = []", "at least one point"),
        ("path = [[1, 0]]\nwander = 2", "wanders"),
        ("travel = false\npath = [1, 0]", "has to travel"),
        ("rest = 'run'", "cannot rest in a gait"),
        ("repeat = true", "goes with a `path`"),
        ("name = 'bruno'\n[camera]\nfollow = 'burno'", "did you mean `bruno`"),
    ] {
        let folder = Folder::with(&[("scene.toml", &format!("[[figure]]\nspecies = 'bear'\n{keys}"))]);
        refused(&folder, "check scene.toml", &[wanted, "scene.toml:"]);
    }
}

#[test]
fn a_cycle_comes_round_to_the_very_same_pixels() {
    for species in SPECIES {
        for keys in ["pose = 'walk'", "pose = 'walk', heading = 180, travel = false", "phase = 0.3"] {
            let mut reel = Reel::new(&scene(&format!(
                "canvas.size = [64, 64]\ncamera = {{ px_per_m = 10, follow = 1 }}\nground.material = 'plain'\n\
                 figure = {{ species = '{species}', size_px = 24, {keys} }}"
            )));
            let length = reel.film.frames();
            for frame in [0, length / 2] {
                assert!(
                    reel.frame(frame).picture.rgba() == reel.frame(frame + length).picture.rgba(),
                    "{species}, {keys}"
                );
            }
            assert!(
                !keys.contains("walk")
                    || reel.frame(0).picture.rgba() != reel.frame(length / 2).picture.rgba()
            );
        }
    }
}

#[test]
fn a_looped_film_fits_every_cycle_to_its_length() {
    let figures = "figure = [{ species = 'elk', pose = 'trot', travel = false }, { species = 'cat', at = [2, 0], size_px = 20 }]";
    let mut reel = Reel::new(&scene(&format!("{SET}animation = {{ frames = 29, loop = true }}\n{figures}")));
    assert!(
        reel.frame(0).picture == reel.frame(29).picture && reel.frame(0).picture != reel.frame(28).picture
    );
}

#[test]
fn what_stands_still_keeps_its_pixels() {
    let still = "stone.at = [-3, 3]\nlog = { at = [2, 4], length = 2 }\n[[figure]]\nspecies = 'person'\npose = 'sit'\ncycle = 1000\nat = [-1, 2]\n";
    let mut reel = Reel::new(&scene(&format!(
        "{SET}{still}[[figure]]\nspecies = 'bear'\nat = [-3, -4]\npath = [3, -4]"
    )));
    let first = reel.frame(0);
    for frame in 1..12 {
        let drawn = reel.frame(frame);
        assert!(
            drawn.pixels().filter(|pixel| pixel.1 < 30).all(|pixel| drawn.paint(pixel) == first.paint(pixel))
        );
        assert!(drawn.mask(4) != first.mask(4) && (1..4).all(|id| !drawn.mask(id).is_empty()));
    }
}

#[test]
fn the_camera_pans_and_follows_in_whole_pixels() {
    let things = "canvas.size = [96, 64]\nanimation.frames = 20\ntube.points = [[1, 1, 0.3, 0.3]]\nstone.at = [0, 2]\n";
    let mut reel = Reel::new(&scene(&format!("{things}camera = {{ px_per_m = 11.3, pan = [1.5, 0.5] }}")));
    let (first, later) = (reel.frame(0), reel.frame(6));
    let kept = later.pixels().filter(|&(x, y)| x < 96 - 9 && y >= 3);
    assert!(kept.into_iter().all(|(x, y)| later.paint((x, y)) == first.paint((x + 9, y - 3))));

    let walker = "figure = { species = 'bear', name = 'Bruno', pose = 'walk', heading = 20, at = [0, -1] }";
    let mut reel =
        Reel::new(&scene(&format!("{things}camera = {{ px_per_m = 11.3, follow = 'bruno' }}\n{walker}")));
    let (first, later) = (reel.frame(0).mask(1), reel.frame(19).mask(1));
    let (dx, dy) = (
        first.first().unwrap().0 - later.first().unwrap().0,
        first.first().unwrap().1 - later.first().unwrap().1,
    );
    assert!(dx > 10 && later.iter().map(|(x, y)| (x + dx, y + dy)).eq(first));
    assert!((0..20).all(|frame| {
        reel.middle(frame, 3).is_some_and(|(x, y)| (x - 48.0).abs() < 4.0 && (y - 32.0).abs() < 4.0)
    }));
}

#[test]
fn a_figure_turns_before_it_goes_and_ends_its_path_at_rest() {
    let figure = "[[figure]]\nspecies = 'bear'\nheading = 180\n";
    let mut reel = Reel::new(&scene(&format!("{SET}{figure}path = [[2, 0]]\nrest = 'rear'")));
    let mut column = |frame: u32| reel.middle(frame, 1).unwrap().0;
    let start = column(0);
    assert!((1..12).all(|frame| (column(frame) - start).abs() < 6.0), "it turns on the spot");
    assert!(column(30) > start + 10.0);
    let last = reel.frame(reel.film.frames() - 1);
    let placed = draw(&format!("{SET}[[figure]]\nspecies = 'bear'\nat = [2, 0]\npose = 'rear'"));
    assert!(last.mask(1).symmetric_difference(&placed.mask(1)).count() < placed.mask(1).len() / 4);
}

#[test]
fn a_timeline_blends_from_pose_to_pose() {
    let text = "canvas.size = [64, 96]\ncamera = { px_per_m = 24, elevation = 10 }\nanimation.fps = 24\n\
                figure = { species = 'bear', timeline = [{ time = 0.5, pose = 'rear' }] }";
    let mut reel = Reel::new(&scene(text));
    let tops: Vec<u32> =
        (12..=18).map(|frame| reel.frame(frame).buffers.legend.objects[0].bounds.unwrap()[1]).collect();
    let rise = tops[0] - tops[6];
    assert!(rise > 8 && tops.windows(2).all(|pair| pair[0].abs_diff(pair[1]) < rise * 2 / 3), "{tops:?}");
}

#[test]
fn a_repeated_path_comes_round_again() {
    let figure = "figure = { species = 'cat', size_px = 12, pose = 'run', path = [[2, 0], [2, 2], [0, 2]], repeat = true }";
    let mut reel = Reel::new(&scene(&format!("{SET}{figure}")));
    let lap = reel.film.frames();
    let (start, half, again) =
        (reel.middle(3, 1).unwrap(), reel.middle(3 + lap / 2, 1).unwrap(), reel.middle(3 + lap, 1).unwrap());
    assert!(
        (start.0 - half.0).hypot(start.1 - half.1) > 12.0
            && (start.0 - again.0).hypot(start.1 - again.1) < 4.0
    );
}

#[test]
fn a_herd_wanders_together_within_its_range_and_never_jumps() {
    let text = "canvas.size = [160, 160]\ncamera = { px_per_m = 4, elevation = 90 }\nanimation = { frames = 240, fps = 4 }\n\
                scatter = { species = 'bear', count = 5, area = [-5, -5, 5, 5], spacing = 2, wander = 10 }";
    let mut reel = Reel::new(&scene(text));
    let places: Vec<Vec<(f64, f64)>> = (0..240)
        .map(|frame| {
            let boxes = reel
                .frame(frame)
                .buffers
                .legend
                .objects
                .into_iter()
                .map(|object| object.bounds.unwrap().map(f64::from));
            boxes.map(|[x0, y0, x1, y1]| (x0.midpoint(x1), y0.midpoint(y1))).collect()
        })
        .collect();
    let apart = |a: (f64, f64), b: (f64, f64)| (a.0 - b.0).hypot(a.1 - b.1);
    for n in 0..5 {
        let farthest = places.iter().map(|frame| apart(frame[n], places[0][n])).fold(0.0, f64::max);
        assert!((12.0..44.0).contains(&farthest), "{farthest}");
        assert!(places.windows(2).all(|pair| apart(pair[0][n], pair[1][n]) < 4.0));
        assert!(
            places
                .iter()
                .all(|frame| (apart(frame[n], frame[0]) - apart(places[0][n], places[0][0])).abs() < 20.0)
        );
    }
}

#[test]
fn a_camera_left_to_itself_holds_the_whole_film() {
    for keys in
        ["path = [[6, 0], [6, 5], [-3, 2]]", "pose = 'run', heading = 160", "size_px = 14, path = [[9, 3]]"]
    {
        let mut reel = Reel::new(&scene(&format!(
            "canvas.size = [120, 80]\nanimation.frames = 90\nfigure = {{ species = 'bear', {keys} }}"
        )));
        for frame in (0..90).step_by(4) {
            let bounds = reel.frame(frame).buffers.legend.objects[0].bounds;
            assert!(
                bounds.is_some_and(|[x0, y0, x1, y1]| x0 > 0 && y0 > 0 && x1 < 120 && y1 < 80),
                "{keys}: {bounds:?}"
            );
        }
    }
}
