//! What every picture and buffer is promised to keep to, on both back ends.

use crate::support::*;
use dotform::{Backend, Options, Painter, Scene};
use glam::{DVec3, dvec3};

const BACK_ENDS: [Backend; 2] = [Backend::Cpu, Backend::Gpu];

/// Traced objects and glyphs of every kind, overlapping, with some past each edge of any canvas used here.
const CROWD: &str = r#"
seed = 5
sun = { azimuth = 200, elevation = 24 }
tube = [{ points = [[-9.03, -1, 0.6, 0.02], [9.1, 2, 1.3, 0.3]] }, { points = [[1, -3, 0, 0.1], [2, -3, 1, 0.1]], style = "thick", shadow = "soft" }]
scatter = [
  { kind = "log", count = 9, area = [-6, -6, 6, 6], diameter = [0.05, 0.8], butt = ["sawn", "roots"], tip = ["broken", "sawn"], spacing = 0 },
  { kind = "stone", count = 90, area = [-6, -6, 6, 6], length = [0.1, 2.5], spacing = 0 },
  { species = ["bear", "cougar", "elk", "cat", "person"], pose = "walk", count = 70, area = [-6, -6, 6, 6], heading = [0, 360], size_px = [2, 30], spacing = 0 },
]
"#;

#[test]
fn the_back_ends_agree_on_every_example() {
    for path in examples() {
        let report = dotform::compare(&Scene::load(&path).unwrap(), &Options::default()).unwrap();
        let counts =
            [report.id_differs, report.footprint_differs, report.normal_differs, report.picture_differs];
        assert!(report.agree && report.busy_pixels > 0, "{path:?}: {counts:?} of {}", report.busy_pixels);
        assert!(counts.iter().all(|count| count * 1000 <= report.busy_pixels));
    }
}

#[test]
fn every_run_gives_the_same_bytes_whatever_the_threads() {
    let folder = Folder::with(&[("a.toml", &format!("camera.px_per_m = 16\n{CROWD}"))]);
    for backend in ["cpu", "gpu"] {
        let run = |threads: &str| {
            let mut command =
                folder.command(&format!("render a.toml -o a.png --buffers b --backend {backend}"));
            assert_eq!(Ran::from(command.env("RAYON_NUM_THREADS", threads)).code, 0);
            [
                "a.png",
                "b/id.npy",
                "b/depth.npy",
                "b/normal.npy",
                "b/footprint.npy",
                "b/shaded.npy",
                "b/legend.json",
            ]
            .map(|name| folder.read(name))
        };
        let first = run("1");
        assert!(first == run("1") && first == run("7"), "{backend}");
    }
}

#[test]
fn panning_and_cropping_change_no_pixel_that_stays_in_view() {
    for (backend, ground) in BACK_ENDS.into_iter().zip(["grass", "gravel"]) {
        // At elevation 30 and 16 px to the metre, a pixel is 1/16 m in x and 1/8 m in y.
        let view = |(width, height): Pixel, (right, up): Pixel| {
            let target = [f64::from(right) / 16.0, f64::from(up) / 8.0];
            let camera = format!("camera = {{ elevation = 30, px_per_m = 16, target = {target:?} }}");
            let text =
                format!("canvas.size = [{width}, {height}]\n{camera}\nground.material = '{ground}'\n{CROWD}");
            Drawn::new(&scene(&text), backend, Painter::Auto)
        };
        let whole = view((220, 140), (0, 0));
        for (size, pan) in
            [((220, 140), (13, -7)), ((62, 38), (0, 0)), ((46, 90), (-51, 9)), ((130, 2), (30, -21))]
        {
            let part = view(size, pan);
            for (x, y) in part.pixels() {
                let there = (x + (220 - size.0) / 2 + pan.0, y + (140 - size.1) / 2 - pan.1);
                if there.0 < 220 && there.1 < 140 {
                    let sample = |drawn: &Drawn, at: Pixel| {
                        let (buffers, n) = (&drawn.buffers, drawn.index(at));
                        (
                            buffers.material[n],
                            buffers.step[n],
                            buffers.object[n],
                            buffers.id[n],
                            buffers.coverage[n],
                            buffers.footprint[n],
                            buffers.shaded[n],
                            buffers.normal[n],
                        )
                    };
                    assert_eq!(
                        sample(&part, (x, y)),
                        sample(&whole, there),
                        "{backend:?} {size:?} {pan:?} at {x}, {y}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_sphere_has_its_place_depth_and_normals_by_the_camera_formula() {
    let text = "canvas.size = [61, 47]\ncamera = { elevation = 25, azimuth = 70, px_per_m = 20, target = [1, 2, 0.5] }\n\
                [[tube]]\npoints = [[1.31, 2.17, 0.9, 0.6]]";
    let (sin, cos) = 25_f64.to_radians().sin_cos();
    let DVec3 { x, y, z } = glam::DMat3::from_rotation_z(-70_f64.to_radians()) * dvec3(0.31, 0.17, 0.4);
    let (column, row, depth) = (30.5 + 20.0 * x, 23.5 - 20.0 * (y * sin + z * cos), y * cos - z * sin);
    for backend in BACK_ENDS {
        let drawn = Drawn::new(&scene(text), backend, Painter::Auto);
        for (i, j) in drawn.pixels() {
            let offset = |n: i32| {
                (
                    f64::from(i) + (f64::from(n % 4) + 0.5) / 4.0 - column,
                    f64::from(j) + (f64::from(n / 4) + 0.5) / 4.0 - row,
                )
            };
            let hits = (0..16).filter(|&n| offset(n).0.hypot(offset(n).1) < 12.0);
            let (at, count) = (drawn.index((i, j)), hits.clone().count());
            assert_eq!(
                (drawn.buffers.coverage[at], drawn.buffers.id[at]),
                (count as u8, u32::from(count >= 8))
            );
            let Some(nearest) = hits
                .filter(|_| count >= 8)
                .min_by_key(|n| (2 * (n % 4) - 3).pow(2) + (2 * (n / 4) - 3).pow(2))
            else {
                continue;
            };
            let (right, down) = offset(nearest);
            let normal = dvec3(right, -down, (144.0 - right * right - down * down).sqrt()) / 12.0;
            assert!((f64::from(drawn.buffers.depth[at]) - (depth - 0.6 * normal.z)).abs() < 0.1 / 20.0);
            assert!(
                glam::Vec3::from(drawn.buffers.normal[at]).as_dvec3().angle_between(normal)
                    < 3_f64.to_radians()
            );
        }
    }
}

#[test]
fn the_owner_is_the_nearest_claimant_and_the_lower_id_on_a_tie() {
    let ball = |y: f64| format!("[[tube]]\npoints = [[0, {y}, 1, 0.5]]\n");
    for backend in BACK_ENDS {
        for (places, owner) in [([0.0, -2.0], 2), ([-2.0, 0.0], 1), ([0.0, 0.0], 1)] {
            let text = format!(
                "canvas.size = [20, 20]\ncamera = {{ elevation = 0, px_per_m = 10, target = [0, 0, 1] }}\n{}{}",
                ball(places[0]),
                ball(places[1])
            );
            let drawn = Drawn::new(&scene(&text), backend, Painter::Auto);
            assert!(
                drawn.buffers.id.iter().all(|&id| id == 0 || id == owner) && drawn.buffers.id[210] == owner
            );
            assert_eq!(drawn.buffers.object, drawn.buffers.id);
        }
    }
}

#[test]
fn shadows_fall_away_from_the_sun_and_on_other_objects_but_not_under_overcast() {
    // From above, with the sun at 45° on the left: the high ball's shadow lies 2 m right of it.
    let text = |hour: &str| {
        format!(
            "canvas.size = [100, 40]\ncamera = {{ elevation = 90, px_per_m = 10 }}\nsun = {{ hour = '{hour}', azimuth = 180, elevation = 45 }}\n\
             tube = [{{ points = [[-2, 0, 2, 0.8]] }}, {{ points = [[0, 0, 0.1, 0.3]] }}]"
        )
    };
    for backend in BACK_ENDS {
        let sunny = Drawn::new(&scene(&text("noon")), backend, Painter::Auto);
        let footprint = |x: i32| sunny.buffers.footprint[sunny.index((x, 20))];
        assert_eq!([30, 37, 40, 50, 60, 63].map(footprint), [0, 0, 16, 16, 16, 0]);
        assert!(
            sunny
                .buffers
                .id
                .iter()
                .zip(&sunny.buffers.shaded)
                .all(|(&id, &shaded)| (id == 2) == (shaded == 1))
        );
        let cloudy = Drawn::new(&scene(&text("overcast")), backend, Painter::Auto).buffers;
        assert!(cloudy.footprint.iter().chain(&cloudy.shaded).all(|&n| n == 0));
    }
}

#[test]
fn the_ground_hides_what_is_below_it_unless_there_is_none() {
    let area = |ground: &str| {
        let view = format!(
            "canvas.size = [30, 30]\ncamera = {{ elevation = 0, px_per_m = 10 }}\nground.material = '{ground}'"
        );
        draw(&format!("{view}\ntube = [{{ points = [[0, 0, 0, 1]] }}]")).mask(1).len()
    };
    assert_eq!([area("grass"), area("clear")], [area("none") / 2; 2]);
}

#[test]
fn an_object_keeps_its_exact_pixels_wherever_it_stands() {
    for entry in
        ["[[figure]]\nspecies = 'cougar'", "[[figure]]\nspecies = 'elk'\nsize_px = 8", "[[stone]]", "[[log]]"]
    {
        let sprite = |at: &str, snap: bool| {
            let view = "canvas.size = [140, 90]\ncamera.px_per_m = 21\nground.material = 'plain'";
            let drawn = draw(&format!("{view}\n{entry}\nheading = 25\nat = {at}\nsnap = {snap}"));
            let marked: Vec<Pixel> =
                drawn.pixels().filter(|&at| drawn.paint(at) != drawn.paint((0, 0))).collect();
            marked
                .iter()
                .map(|&(x, y)| (x - marked[0].0, y - marked[0].1, drawn.paint((x, y)).1))
                .collect::<Vec<_>>()
        };
        assert_eq!(sprite("[0, 0]", true), sprite("[0.337, -0.519]", true), "{entry}");
        assert!(
            entry.contains("size_px") || sprite("[0, 0]", true) != sprite("[0.357, -0.519]", false),
            "{entry}"
        );
    }
}

#[test]
fn hiding_part_of_an_object_changes_the_rest_only_near_the_shared_edge() {
    let view = "canvas.size = [90, 70]\ncamera = { elevation = 20, px_per_m = 30, target = [0, 0, 0.3] }\nsun.hour = 'overcast'";
    for entry in [
        "[[figure]]\nspecies = 'bear'",
        "[[figure]]\nspecies = 'cat'\nsize_px = 9",
        "[[stone]]\nlength = 1.4",
        "[[log]]\nlength = 2",
    ] {
        let behind = |x: f64| {
            draw(&format!(
                "{view}\n[[tube]]\npoints = [[{x}, -1.5, 0.1, 0.05], [{x}, -1.5, 2, 0.05]]\n{entry}"
            ))
        };
        let (free, hidden) = (behind(50.0), behind(0.0));
        let post = hidden.mask(1);
        assert!(free.mask(2).intersection(&post).count() > 4);
        for (x, y) in
            free.mask(2).into_iter().filter(|&(x, y)| (-1..=1).all(|dx| !post.contains(&(x + dx, y))))
        {
            assert_eq!(hidden.paint((x, y)), free.paint((x, y)), "{entry}");
        }
    }
}

#[test]
fn a_glyph_is_hidden_pixel_by_pixel_and_stays_out_of_the_raster_buffers() {
    let view = "canvas.size = [24, 20]\ncamera = { elevation = 10, px_per_m = 10 }\nsun.hour = 'overcast'";
    let with_post = |y: f64| {
        draw(&format!(
            "{view}\n[[tube]]\npoints = [[0, {y}, 0, 0.1], [0, {y}, 2, 0.1]]\n[[figure]]\nspecies = 'bear'\nsize_px = 9"
        ))
    };
    let (behind, in_front) = (with_post(1.0), with_post(-1.0));
    assert_eq!(in_front.mask(2), &behind.mask(2) - &in_front.mask(1));
    assert!(in_front.mask(2).len() + 6 <= behind.mask(2).len());
    assert!(!behind.buffers.id.contains(&2) && behind.buffers.legend.objects[1].painter == "glyph");
}

#[test]
fn a_scene_far_from_the_origin_renders_as_it_does_near_it() {
    let moved = |x: f64, y: f64| {
        let view = format!("camera = {{ px_per_m = 20, target = [{x}, {y}] }}\nground.material = 'plain'");
        let objects = format!(
            "figure = [{{ species = 'elk', at = [{}, {y}] }}]\nstone = [{{ at = [{}, {}] }}]",
            x - 1.0,
            x + 0.25,
            y + 0.5
        );
        draw(&format!(
            "{view}\n{objects}\ntube = [{{ points = [[{x}, {y}, 0, 0.1], [{}, {y}, 2, 0.2]] }}]",
            x + 1.0
        ))
    };
    let (near, far) = (moved(0.0, 0.0), moved(4_512_344.0, 5_320_112.0));
    assert!(near.picture.rgba() == far.picture.rgba() && near.buffers.id == far.buffers.id);
}

#[test]
fn an_object_given_twice_in_one_place_is_drawn_as_one() {
    for entry in ["[[stone]]\nseed = 1\n", "[[log]]\nseed = 1\n", "[[figure]]\nspecies = 'bear'\nseed = 1\n"]
    {
        for backend in BACK_ENDS {
            let drawn = |times: usize| Drawn::new(&scene(&entry.repeat(times)), backend, Painter::Auto);
            assert!(drawn(2).picture.rgba() == drawn(1).picture.rgba(), "{entry}");
        }
    }
}
