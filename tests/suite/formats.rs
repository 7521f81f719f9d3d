//! Files of each released format version open whole. Painters may improve, so no picture is pinned.

use crate::support::*;
use dotform::{Backend, Film, Painter, Scene, SpeciesSummary, Timing};

fn drawn() -> (Scene, Drawn) {
    let scene =
        Scene::load(repository("tests/formats/1/scene.toml")).unwrap_or_else(|error| panic!("{error}"));
    let drawn = Drawn::new(&scene, Backend::Cpu, Painter::Auto);
    (scene, drawn)
}

#[test]
fn a_scene_of_version_1_opens_with_every_object_in_its_place() {
    let (scene, drawn) = drawn();
    let film = Film::new(&scene, &Timing::default()).unwrap();
    assert_eq!((scene.size(), scene.remarks(), film.frames(), film.fps()), ((320, 200), &[][..], 2, 10.0));
    let objects = &drawn.buffers.legend.objects;
    let kinds: Vec<&str> = objects.iter().map(|object| object.kind).collect();
    assert_eq!(kinds.join(" "), "tube tube stone log figure figure figure figure figure figure stamp");
    for (id, (x, y), material) in [
        (1, (-7.0, 5.0), "jade"),
        (2, (-4.0, 5.0), "chalk"),
        (3, (-6.0, 0.0), "slate"),
        (4, (-1.0, 3.0), "ochre"),
        (5, (-2.0, -3.0), "dog.coat.black"),
        (6, (2.0, -5.0), "red"),
        (10, (4.0, 3.0), "person.skin"),
    ] {
        let (column, row) = (160.0 + 20.0 * x, 100.0 - 20.0 * y * 35_f64.to_radians().sin());
        let [x0, y0, x1, y1] = objects[id as usize - 1].bounds.unwrap().map(f64::from);
        assert!((x0..=x1).contains(&column) && (y0..=y1 + 3.0).contains(&row), "object {id}");
        assert!(drawn.mask(id).into_iter().any(|pixel| drawn.paint(pixel).0 == material), "object {id}");
    }
    assert!(
        objects[6..9].iter().all(|object| object.bounds.is_some() && (6.0..=16.0).contains(&object.size_px))
    );
}

#[test]
fn a_species_of_version_1_opens_with_all_that_it_has() {
    let path = repository("tests/formats/1/dog.toml").display().to_string();
    let dog = SpeciesSummary::load(&path).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!((dog.name.as_str(), dog.height, dog.glyph_under), ("dog", 0.6, 9.0));
    assert_eq!(
        [&dog.poses, &dog.variants, &dog.coats, &dog.props, &dog.materials, &dog.joints]
            .map(|names| names.join(" ")),
        [
            "stand trot fetch bow",
            "puppy runt",
            "usual black",
            "ball",
            "dog.coat dog.bib dog.ink",
            "hips chest head tail left_ear right_ear"
        ]
    );
    for pose in &dog.poses {
        for size in [7.0, 32.0] {
            assert_eq!(pieces(&Pose { pose, ..Pose::walking(&path, size) }.mask()), 1, "{pose} at {size}");
        }
    }
    let own = Pose { pose: "bow", phase: 0.0, ..Pose::walking(&path, 5.0) };
    assert_eq!(own.mask(), Mask::from([(-1, -2), (-1, -1), (0, -1), (1, -1)]));
}

#[test]
fn a_stamp_of_version_1_keeps_its_pixels_and_its_anchor() {
    let (_, drawn) = drawn();
    let pixels: Vec<_> =
        drawn.mask(11).into_iter().map(|(x, y)| (x - 160, y - 100, drawn.paint((x, y)))).collect();
    let (wood, red) = (|step| ("wood", step), |step| ("red", step));
    assert_eq!(
        pixels,
        [
            (0, -3, wood(5)),
            (0, -2, wood(5)),
            (0, -1, wood(4)),
            (1, -3, red(2)),
            (1, -2, red(1)),
            (2, -3, red(3))
        ]
    );
}
