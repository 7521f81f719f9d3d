//! `[crowd]`: figures that share drawings.

use crate::support::*;
use dotform::{Id, Scene};
use std::collections::BTreeSet;

const FIELD: &str = "canvas.size = [96, 64]\ncamera = { elevation = 30, px_per_m = 24 }\n";

#[test]
fn a_figure_is_drawn_at_the_nearest_heading_and_phase() {
    let bear = |crowd: &str, keys: &str| {
        draw(&format!("{FIELD}{crowd}\nfigure = {{ species = 'bear', vary = 0, {keys} }}")).picture
    };
    for (crowd, given, nearest) in [
        (
            "crowd = {}",
            "pose = 'walk', heading = 30, phase = 0.28",
            "pose = 'walk', heading = 22.5, phase = 0.25",
        ),
        ("crowd = {}", "pose = 'walk', heading = -371, phase = 0.97", "pose = 'walk'"),
        (
            "crowd = { headings = 4, phases = 2 }",
            "pose = 'run', heading = 226, phase = 0.3",
            "pose = 'run', heading = 270, phase = 0.5",
        ),
        ("crowd = {}", "size_px = 20.4", "size_px = 20"),
    ] {
        assert!(bear(crowd, given) == bear("", nearest) && bear("", given) != bear("", nearest), "{given}");
    }
    let cat = |keys: &str| {
        draw(&format!("{FIELD}{keys}\nfigure.species = 'cat'\nfigure.pose = 'jump'\nfigure.vary = 0")).picture
    };
    assert!(cat("crowd = {}\nfigure.phase = 0.99") == cat("figure.phase = 1"));
}

#[test]
fn a_species_has_so_many_builds_and_each_individual_keeps_its_coat() {
    let looks = |crowd: &str| {
        let (mut shapes, mut coats) = (BTreeSet::new(), Vec::new());
        for seed in 0..40 {
            let drawn = draw(&format!("{FIELD}{crowd}\nfigure = {{ species = 'bear', seed = {seed} }}"));
            shapes.insert(drawn.mask(1));
            coats.push(drawn.paint((48, 20)).0.to_owned());
        }
        (shapes.len(), coats)
    };
    let (all, coats) = looks("");
    assert!(all > 30 && coats.iter().collect::<BTreeSet<_>>().len() > 1);
    assert_eq!([looks("crowd = {}"), looks("crowd.builds = 1")], [(4, coats.clone()), (1, coats)]);
}

#[test]
fn one_of_a_crowd_is_wholly_in_shadow_or_not_and_shades_only_the_ground() {
    let shaded = |text: &str, id: u32| {
        let drawn = draw(&format!("{FIELD}sun = {{ azimuth = 180, elevation = 20 }}\n{text}"));
        let own = || drawn.buffers.id.iter().zip(&drawn.buffers.shaded).filter(|(owner, _)| **owner == id);
        assert!(drawn.buffers.footprint.contains(&16));
        own().filter(|(_, shaded)| **shaded == 1).count() as f64 / own().count() as f64
    };
    let behind = |length: f64| {
        format!("stone = {{ at = [-2, 0], length = {length}, flatness = 1.4 }}\nfigure.species = 'bear'")
    };
    assert!((0.02..0.98).contains(&shaded(&behind(1.0), 2)));
    assert_eq!([1.0, 1.9].map(|length| shaded(&format!("crowd = {{}}\n{}", behind(length)), 2)), [0.0, 1.0]);
    let before = "stone = { at = [1.5, 0], length = 0.5 }\nfigure.species = 'bear'";
    assert!(shaded(before, 1) > 0.5 && shaded(&format!("crowd = {{}}\n{before}"), 1) == 0.0);
}

#[test]
fn a_stride_is_that_of_the_drawing_and_is_what_a_film_travels() {
    for keys in ["seed = 3", "size_px = 14.3"] {
        let text =
            format!("{FIELD}crowd = {{}}\nfigure = {{ species = 'elk', pose = 'walk', cycle = 1, {keys} }}");
        let scene = Scene::from_toml(&text).unwrap();
        let later = dotform::Film::new(&scene, &Default::default()).unwrap().at(3.0).unwrap();
        let (stride, travelled) = (scene.object(Id(1)).unwrap().stride, later.object(Id(1)).unwrap().at[0]);
        assert!(stride > 0.2 && (travelled - 3.0 * stride).abs() < 1e-9, "{stride} {travelled}");
    }
}
