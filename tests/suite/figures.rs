//! Traced figures: gaits, wholeness, clean paint, marks, contrast, and the plain styles. Run with `--nocapture`
//! for the measured figures.

use crate::support::*;
use dotform::{Backend, Painter};
use rayon::prelude::*;
use std::collections::BTreeSet;

const HEADINGS: [f64; 8] = [0.0, 45.0, 90.0, 135.0, 180.0, 225.0, 270.0, 315.0];

/// A scene of one figure for each line of keys, in rows, with room between them.
fn parade(settings: &str, elevation: f64, entries: &[String]) -> Drawn {
    let side = (entries.len() as f64).sqrt().ceil() as usize;
    let place = |n: usize| (n as f64 - (side - 1) as f64 / 2.0) * 4.0;
    let entry = |(n, keys): (usize, &String)| {
        format!(
            "[[figure]]\nat = [{}, {}]\n{keys}\n",
            place(n % side),
            place(n / side) / elevation.to_radians().sin()
        )
    };
    let view = format!(
        "canvas.size = [{0}, {0}]\ncamera = {{ elevation = {elevation}, px_per_m = 20 }}",
        80 * side + 40
    );
    draw(&format!("{view}\n{settings}\n{}", entries.iter().enumerate().map(entry).collect::<String>()))
}

/// Each object's pixels, in order of id.
fn masks(drawn: &Drawn) -> Vec<Mask> {
    let mut masks = vec![Mask::new(); drawn.buffers.legend.objects.len()];
    for (at, &id) in drawn.pixels().zip(&drawn.buffers.object).filter(|(_, id)| **id != 0) {
        masks[id as usize - 1].insert(at);
    }
    masks
}

/// Keys for one species and pose at each size and heading, with the phase moving on from each to the next.
fn turns(species: &str, pose: &str, sizes: &[f64]) -> Vec<String> {
    let views = sizes.iter().flat_map(|size| HEADINGS.map(|heading| (size, heading)));
    let keys = |(n, (size, heading))| {
        format!(
            "species = '{species}'\npose = '{pose}'\nsize_px = {size}\nheading = {heading}\nphase = {}",
            f64::from(n) * 0.37 % 1.0
        )
    };
    (0..).zip(views).map(keys).collect()
}

#[test]
fn a_planted_foot_moves_back_exactly_as_fast_as_the_body_advances() {
    // Footfalls are left fore, right fore, left hind, right hind; then the stance's share, and its travel in H.
    for (species, height, pose, footfalls, stance, travel) in [
        ("bear", 0.9, "walk", [0.22, 0.72, 0.0, 0.5], 0.64, 0.66),
        ("bear", 0.9, "pace", [0.08, 0.58, 0.0, 0.5], 0.46, 0.8),
        ("bear", 0.9, "run", [0.56, 0.46, 0.0, 0.1], 0.32, 0.95),
        ("cougar", 0.66, "walk", [0.25, 0.75, 0.0, 0.5], 0.66, 0.55),
        ("cougar", 0.66, "stalk", [0.25, 0.75, 0.0, 0.5], 0.76, 0.34),
        ("cougar", 0.66, "run", [0.6, 0.48, 0.0, 0.12], 0.28, 0.95),
        ("elk", 1.45, "walk", [0.25, 0.75, 0.0, 0.5], 0.66, 0.52),
        ("elk", 1.45, "trot", [0.0, 0.5, 0.5, 0.0], 0.42, 0.78),
        ("elk", 1.45, "gallop", [0.44, 0.54, 0.0, 0.08], 0.3, 1.05),
        ("cat", 0.25, "walk", [0.25, 0.75, 0.0, 0.5], 0.62, 0.46),
    ] {
        for (heading, way) in [(0, 1.0), (180, -1.0)] {
            let entry = |n: usize| {
                let phase = (footfalls[n / 3] + stance * [0.01, 0.4, 0.99][n % 3]) % 1.0;
                format!(
                    "[[figure]]\nspecies = '{species}'\npose = '{pose}'\nvary = 0\nheading = {heading}\nphase = {phase}\n"
                )
            };
            let figures = scene(&(0..12).map(entry).collect::<String>()).figure_chains();
            for (leg, moments) in figures.chunks(3).enumerate() {
                let [a, b, c] = [0, 1, 2].map(|n| moments[n][moments[n].len() - 4 + leg][3]);
                for (later, share) in [(b, 0.39), (c, 0.98)] {
                    let slip = later[0] - a[0] + way * share * travel * height;
                    assert!(
                        slip.hypot(later[1] - a[1]).hypot(later[2] - a[2]) < 1e-9,
                        "{species} {pose} {leg}"
                    );
                }
                assert!(a[2] < a[3], "a planted foot is on the ground");
            }
        }
    }
}

#[test]
fn figures_are_one_piece_in_every_pose_heading_and_size() {
    let sizes = [6.0, 7.0, 8.0, 9.0, 10.0, 12.0, 14.0, 16.0, 20.0, 24.0, 28.0, 32.0];
    let poses: Vec<(&str, &str)> =
        POSES.iter().flat_map(|(species, poses)| poses.split(' ').map(|pose| (*species, pose))).collect();
    let count = |(n, &(species, pose)): (usize, &(&str, &str))| {
        let drawn =
            parade("ground.material = 'plain'", [15.0, 30.0, 45.0][n % 3], &turns(species, pose, &sizes));
        masks(&drawn).iter().filter(|mask| pieces(mask) == 1).count()
    };
    let (whole, all) =
        (poses.par_iter().enumerate().map(count).sum::<usize>(), poses.len() * sizes.len() * 8);
    println!("one piece: {whole} of {all}");
    assert!(whole * 1000 >= all * 995);
}

#[test]
fn bears_and_cougars_of_12_to_23_px_have_few_lone_pixels_and_no_nubs() {
    for species in ["bear", "cougar"] {
        let (mut lone, mut nubs, mut all) = (0, 0, 0);
        for elevation in [12.0, 35.0] {
            let drawn =
                parade("", elevation, &turns(species, "walk", &(12..24).map(f64::from).collect::<Vec<_>>()));
            for (id, mask) in (1..).zip(masks(&drawn)) {
                let has = |x: i32, y: i32| mask.contains(&(x, y));
                // Eyes, noses and tail tips are deliberate, and so are the ears, which the tracer does not own.
                for &(x, y) in mask.iter().filter(|&&at| drawn.paint(at).0.contains(".coat")) {
                    let near = (0..9).filter(|&n| n != 4).map(|n| (x + n % 3 - 1, y + n / 3 - 1));
                    lone += usize::from(
                        !near
                            .into_iter()
                            .any(|at| mask.contains(&at) && drawn.paint(at) == drawn.paint((x, y))),
                    );
                    let alone_on = |(dx, dy): Pixel| {
                        (-1..=1).all(|n| {
                            has(x + dx + n * dy, y + dy + n * dx)
                                && has(x + n * dy, y + n * dx) == (n == 0)
                                && !has(x - dx + n * dy, y - dy + n * dx)
                        })
                    };
                    let ear =
                        drawn.paint((x, y)).1 >= if species == "bear" { 3 } else { 4 } && alone_on((0, 1));
                    let paw = alone_on((0, -1));
                    nubs += usize::from(
                        drawn.buffers.id[drawn.index((x, y))] == id
                            && SIDES.into_iter().any(alone_on)
                            && !ear
                            && !paw,
                    );
                }
                all += mask.len();
            }
        }
        println!("{species}: {lone} lone and {nubs} nubs in {all} pixels");
        assert!(lone * 100 < all && nubs == 0, "{species}");
    }
}

#[test]
fn every_figure_s_edge_stands_off_grass_and_gravel() {
    let lights = ["grass", "gravel"]
        .into_iter()
        .flat_map(|ground| ["morning", "noon", "golden"].map(|hour| (ground, hour)));
    let coats = [
        "bear usual",
        "bear brown",
        "cougar usual",
        "cougar grey",
        "elk usual",
        "cat usual",
        "cat grey",
        "person usual",
        "person blue",
        "person linen",
    ];
    let cases: Vec<_> =
        lights.flat_map(|light| coats.map(|coat| (light, coat.split_once(' ').unwrap()))).collect();
    let contrast = |&((ground, hour), (species, coat)): &((&str, &str), (&str, &str))| {
        let entries: Vec<String> = turns(species, "walk", &[6.0, 12.0, 24.0])
            .iter()
            .map(|keys| format!("{keys}\ncoat = '{coat}'"))
            .collect();
        let drawn = parade(&format!("ground.material = '{ground}'\nsun.hour = '{hour}'"), 30.0, &entries);
        let (colours, mut steps) = (drawn.picture.rgba(), Vec::new());
        let value = |at: Pixel| lightness(&colours[4 * drawn.index(at)..]);
        for mask in masks(&drawn) {
            let beside = mask.iter().flat_map(|&(x, y)| SIDES.map(|(dx, dy)| ((x, y), (x + dx, y + dy))));
            steps.extend(
                beside
                    .filter(|(_, other)| !mask.contains(other))
                    .map(|(own, other)| (value(own) - value(other)).abs()),
            );
        }
        (steps.iter().sum::<f64>() / steps.len() as f64, format!("{species} ({coat}) on {ground} at {hour}"))
    };
    let mut contrasts: Vec<(f64, String)> = cases.par_iter().map(contrast).collect();
    contrasts.sort_by(|a, b| a.0.total_cmp(&b.0));
    println!("least contrasts: {:.1?}", &contrasts[..6]);
    assert!(contrasts[0].0 >= 12.0);
}

#[test]
fn marks_hold_still_through_a_walk() {
    for (species, heading) in
        SPECIES.into_iter().flat_map(|species| [0.0, 180.0, 310.0].map(|heading| (species, heading)))
    {
        let face = |n: i32| {
            let sprite =
                Pose { heading, phase: f64::from(n) / 12.0, elevation: 20.0, ..Pose::walking(species, 32.0) }
                    .sprite();
            let marks: Vec<Pixel> = sprite
                .into_iter()
                .filter(|(_, paint)| ["ink", "nose", "iris"].contains(&paint.0.as_str()))
                .map(|(at, _)| at)
                .collect();
            assert!(!marks.is_empty(), "{species} {heading}");
            marks.iter().map(|at| (at.0 - marks[0].0, at.1 - marks[0].1)).collect::<Vec<_>>()
        };
        assert_eq!((0..12).map(face).collect::<BTreeSet<_>>().len(), 1, "{species} {heading}");
    }
}

#[test]
fn markings_and_props_show_where_they_belong() {
    for (species, pose, material, ahead) in [
        ("bear", "walk", "muzzle", true),
        ("bear", "carry", "salmon", true),
        ("bear", "climb", "bark", true),
        ("cougar", "walk", "tailtip", false),
        ("elk", "walk", "rump", false),
        ("elk", "walk", "mane", true),
        ("cat", "walk", "iris", true),
    ] {
        for (heading, way) in [(0.0, 1), (180.0, -1)] {
            let sprite = Pose { pose, heading, ..Pose::walking(species, 32.0) }.sprite();
            let columns: Vec<i32> =
                sprite.iter().filter(|(_, paint)| paint.0 == material).map(|(at, _)| at.0 * way).collect();
            assert!(!columns.is_empty() && columns.iter().all(|&x| (x > 0) == ahead), "{species} {material}");
        }
    }
    assert!(
        Pose { pose: "graze", ..Pose::walking("elk", 12.0) }
            .sprite()
            .values()
            .any(|paint| paint.0 == "antler")
    );
    let has_antlers = |size, keys| {
        Pose { keys, ..Pose::walking("elk", size) }.sprite().values().any(|paint| paint.0 == "antler")
    };
    for size in [4.0, 8.0, 14.0, 32.0] {
        assert_eq!(
            ["variant = 'bull'", "variant = 'cow'", "variant = 'calf'"].map(|keys| has_antlers(size, keys)),
            [true, false, false]
        );
    }
}

#[test]
fn against_the_light_a_figure_has_a_bright_rim() {
    let lightest = |azimuth: i32| {
        let drawn =
            Pose::walking("bear", 24.0).draw(&format!("sun = {{ azimuth = {azimuth}, elevation = 20 }}"));
        drawn
            .mask(1)
            .into_iter()
            .map(|at| drawn.paint(at))
            .filter(|paint| paint.0 == "bear.coat")
            .map(|paint| paint.1)
            .max()
    };
    assert_eq!([lightest(250), lightest(100)], [Some(3), Some(4)]);
}

#[test]
fn individuals_differ_by_seed_and_the_young_are_smaller() {
    let text = "camera.px_per_m = 20\n[[scatter]]\nspecies = 'bear'\ncount = 60\nheading = 0\nphase = 0";
    let legend = draw(text).buffers.legend;
    let sizes: BTreeSet<u64> = legend.objects.iter().map(|object| object.size_px.to_bits()).collect();
    assert!(sizes.len() == 60 && legend.objects.iter().all(|object| (27.0..31.0).contains(&object.size_px)));
    let cub = draw("camera.px_per_m = 20\n[[figure]]\nspecies = 'bear'\nvariant = 'cub'").buffers.legend;
    assert!(cub.objects[0].size_px < 16.0);
}

#[test]
fn a_thin_raw_tube_never_breaks() {
    for n in 0..24 {
        let (sin, cos) = (f64::from(n) * 0.263).sin_cos();
        let points =
            format!("[[0, 0, 1, 0.001], [{cos}, {sin}, 1.3, 0.03], [{}, {sin}, 0.4, 0.1]]", 2.0 * cos);
        assert_eq!(
            pieces(
                &draw(&format!("canvas.size = [70, 70]\ncamera.px_per_m = 13\n[[tube]]\npoints = {points}"))
                    .mask(1)
            ),
            1
        );
    }
}

#[test]
fn plain_styles_draw_lines_and_flat_shapes_over_a_shadow_straight_below() {
    let dump = |keys: &str| {
        let view = "canvas.size = [24, 18]\ncamera = { elevation = 30, px_per_m = 8, target = [0, 0, 0.7] }\nground.material = 'plain'";
        let drawn = draw(&format!(
            "{view}\n[[tube]]\npoints = [[-1, 0, 0.9, 0.2], [0, 0, 1.5, 0.26], [1, 0, 0.9, 0.13]]\n{keys}"
        ));
        let pixel = |at: Pixel| match drawn.paint(at) {
            ("ink", step) => ['#', '?', 'o'][usize::from(step)],
            (_, step) => [' ', ' ', '=', '-', '.', ' '][usize::from(step)],
        };
        (0..18).map(|y| (0..24).map(|x| pixel((x, y))).chain(['|']).collect::<String>()).collect::<Vec<_>>()
    };
    let styles =
        ["style = 'stick'", "style = 'thick'\nshadow = 'none'", "style = 'silhouette'\nshadow = 'soft'"]
            .map(dump);
    insta::assert_snapshot!(
        (0..18).map(|y| format!("|{}{}{}\n", styles[0][y], styles[1][y], styles[2][y])).collect::<String>()
    );
}

#[test]
fn a_figure_in_a_plain_style_has_no_invented_detail() {
    for (species, keys) in SPECIES
        .into_iter()
        .flat_map(|s| ["style = 'stick'", "style = 'thick'", "style = 'silhouette'"].map(|keys| (s, keys)))
    {
        for size in [7.0, 40.0] {
            let pose = Pose { keys, ..Pose::walking(species, size) };
            assert!(pose.sprite().values().all(|paint| paint.0 == "ink"));
            assert_eq!(pieces(&pose.mask()), 1, "{pose:?}");
        }
    }
}

#[test]
fn a_stamp_stands_in_the_scene_or_hangs_from_a_joint() {
    let standing = draw(
        "canvas.size = [10, 10]\ncamera.px_per_m = 1\n[[stamp]]\nstamp = '''\nr2..\nr1w2\nr = red\nw = white\n'''",
    );
    assert_eq!([(4, 3), (4, 4), (5, 4)].map(|at| standing.paint(at)), [("red", 2), ("red", 1), ("white", 2)]);
    assert_eq!(standing.mask(1).len(), 3);
    for (heading, way) in [(0.0, 1), (180.0, -1)] {
        let keys = "stamps = [{ stamp = 'heart', joint = 'head', offset = [0, 12] }]";
        let sprite = Pose { heading, keys, ..Pose::walking("bear", 24.0) }.sprite();
        let heart: Vec<&Pixel> =
            sprite.iter().filter(|(_, paint)| paint.0 == "red").map(|(at, _)| at).collect();
        assert!(heart.len() == 27 && heart.iter().all(|at| at.0 * way > 4 && at.1 < -20));
    }
}

#[test]
fn both_back_ends_paint_every_species_alike() {
    let entries = SPECIES.map(|species| format!("[[scatter]]\nspecies = '{species}'\ncount = 12\nheading = [0, 360]\nsize_px = [8, 40]\narea = [-7, -5, 7, 5]\n"));
    let scene = scene(&format!("camera.px_per_m = 20\n{}", entries.concat()));
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| Drawn::new(&scene, backend, Painter::Auto));
    let differ = cpu.pixels().filter(|&at| cpu.paint(at) != gpu.paint(at)).count();
    assert!(differ * 1000 <= cpu.buffers.object.iter().filter(|&&id| id != 0).count());
}
