//! Motion capture from BVH files.

use crate::films::{Reel, refused};
use crate::support::Folder;
use crate::tables::{SET, still};

/// With y up, in centimetres: a post whose arm swings from +x to −z, while the whole moves along +x.
const BVH: &str = "HIERARCHY\nROOT base\n{\n OFFSET 0 0 0\n CHANNELS 3 Xposition Yposition Zposition\n JOINT top\n {\n  \
                   OFFSET 0 200 0\n  CHANNELS 1 Yrotation\n  End Site\n  {\n   OFFSET 100 0 0\n  }\n }\n}\n\
                   MOTION\nFrames: 3\nFrame Time: 0.5\n0 0 0 0\n50 0 0 90\n100 0 0 180\n";

fn capture(keys: &str, bvh: &str) -> Folder {
    Folder::with(&[
        ("scene.toml", &format!("{SET}animation.fps = 2\n[[bvh]]\nfile = 'a.bvh'\nradius = 0.13\n{keys}")),
        ("a.bvh", bvh),
    ])
}

#[test]
fn a_bvh_file_plays_as_tubes_in_its_own_time() {
    let tube = |[x, y]: [f64; 2], [dx, dy]: [f64; 2]| {
        still(&format!(
            "tube.points = [[{x}, {y}, 0, 0.13], [{x}, {y}, 2, 0.13], [{}, {}, 2, 0.13]]",
            x + dx,
            y + dy
        ))
    };
    let right = [tube([0.0, 0.0], [1.0, 0.0]), tube([0.5, 0.0], [0.0, 1.0]), tube([1.0, 0.0], [-1.0, 0.0])];
    let z_up = BVH.replace("0 200 0", "0 0 200").replace("Yrotation", "Zrotation").replace('\n', "\r\n");
    for (keys, bvh) in [("unit = 'cm'", BVH), ("height = 2", BVH), ("unit = 0.01", &z_up)] {
        assert!(Reel::of(&capture(keys, bvh)).all() == right, "{keys}");
    }
    let mut reel =
        Reel::of(&capture("unit = 'cm'\nfirst = 1\nrepeat = true\nat = [-1, 0]\nheading = 90", BVH));
    assert!(reel.film.frames() == 2 && reel.frame(2).picture.rgba() == tube([-1.0, 0.0], [-1.0, 0.0]));
    capture("", BVH).ok("render a.bvh -o a.gif");
}

#[test]
fn a_broken_bvh_file_is_refused_with_its_line() {
    for (from, to, wanted) in [
        ("50 0 0 90", "50 0 90", ["a.bvh:20", "frame 1 has 3 numbers"]),
        ("50 0 0 90", "50 0 0 nan", ["a.bvh:20", "expected a number"]),
        ("100 0 0 180\n", "100 0", ["a.bvh:21", "frame 2 has 2 numbers"]),
        ("0.5", "0", ["a.bvh:18", "above 0"]),
        ("Yrotation", "Wrotation", ["a.bvh:9", "rotation channel"]),
        ("}\nMOTION", "MOTION", ["a.bvh:15", "`}`"]),
    ] {
        refused(&capture("", &BVH.replace(from, to)), "check scene.toml", &wanted);
    }
    let folder = capture("", "");
    for length in 0..BVH.find("0 0 0 0\n").unwrap() + 6 {
        folder.write("a.bvh", &BVH[..length]);
        assert!(
            dotform::Scene::load(folder.path("scene.toml"))
                .is_err_and(|error| error.to_string().contains("a.bvh"))
        );
    }
}

const TURNS: &str = "CHANNELS 3 Zrotation Xrotation Yrotation";
const MOVES: &str = "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation";

fn limb(name: &str, offset: &str, end: &str) -> String {
    format!("JOINT {name}\n{{\nOFFSET {offset}\n{TURNS}\nEnd Site\n{{\nOFFSET {end}\n}}\n}}\n")
}

/// Three frames of a skeleton, each from how far it has come along z.
fn take(skeleton: &str, row: impl Fn(i32) -> String) -> String {
    format!("HIERARCHY\n{skeleton}MOTION\nFrames: 3\nFrame Time: 0.5\n{}\n{}\n{}\n", row(0), row(30), row(60))
}

#[test]
fn a_rigs_extra_joints_and_names_change_nothing() {
    let film = |bvh: &str| {
        Reel::of(&Folder::with(&[
            ("scene.toml", &format!("{SET}animation.fps = 2\nbvh.file = 'a.bvh'")),
            ("a.bvh", bvh),
        ]))
        .all()
    };
    let limbs = limb("Head", "0 60 0", "0 22 0")
        + &limb("LeftLeg", "12 0 0", "0 -90 0")
        + &limb("RightLeg", "-12 0 0", "0 -90 0");
    let hips = |first: &str| format!("Hips\n{{\nOFFSET 0 0 0\n{MOVES}\n{first}{limbs}}}\n");
    let row = |z: i32, marker: &str| format!("150 90 {} 0 0 0 {marker} 0 0 0 0 {z} 0 0 -{z} 0", 100 + z);
    let clean = take(&format!("ROOT {}", hips("")), |z| row(z, ""));
    let marker = limb("Bip01_Footsteps", "0 -90 0", "0 0 0").replace(TURNS, MOVES);
    let mut rigs = vec![
        take(&format!("ROOT joint_Root\n{{\nOFFSET 0 0 0\n{MOVES}\nJOINT {}}}\n", hips("")), |z| {
            format!("0 0 0 0 0 0 {}", row(z, ""))
        }),
        take(&format!("ROOT {}", hips(&marker)), |z| row(z, &format!("0 -90 -{z} 0 0 0"))),
    ];
    let heads =
        ["Head_M", "Head1", "Head_01", "Head_JNT", "Head.001", "head.x", "Bip01_Head", "mixamorig:Head"];
    rigs.extend(heads.map(|name| clean.replace("Head", name)));
    for stated in [2, 5] {
        rigs.push(clean.replace("Frames: 3", &format!("Frames: {stated}")));
        let said = capture("", &rigs[rigs.len() - 1]).ok("check scene.toml").err;
        assert!(said.contains(&format!("holds 3 frames, not {stated}")), "{said}");
    }
    rigs.iter().for_each(|rig| assert!(film(rig) == film(&clean), "{rig}"));
    assert!(film(&clean.replace("Head", "Headlamp")) != film(&clean));
}

#[test]
fn an_animal_that_is_longer_than_tall_stands_on_its_feet() {
    let legs = ["9 0 70", "-9 0 70", "9 0 0", "-9 0 0"].map(|offset| limb("Leg", offset, "0 -45 0")).concat();
    let skeleton =
        format!("ROOT Hips\n{{\nOFFSET 0 0 0\n{MOVES}\n{}{legs}}}\n", limb("Head", "0 15 90", "0 0 20"));
    let y_up = take(&skeleton, |z| format!("0 45 {z}{}", " 0".repeat(18)));
    let film = |keys: &str| Reel::of(&capture(keys, &y_up)).all();
    assert!(film("") == film("up = 'y'") && film("") != film("up = 'z'"));
}
