//! `color`, `color_by` and `min_size_px`.

use crate::films::Reel;
use crate::support::*;
use dotform::{Backend, Change, Id, Painter};

const BLUE: [u8; 3] = [0x4a, 0x8f, 0xe0];
const SET: &str = "canvas.size = [96, 96]\ncamera = { px_per_m = 20, elevation = 30 }\n";

/// The share of an object's pixels that are of a material.
fn share(drawn: &Drawn, id: u32, material: &str) -> f64 {
    let mask = drawn.mask(id);
    mask.iter().filter(|&&at| drawn.paint(at).0 == material).count() as f64 / mask.len() as f64
}

#[test]
fn a_colour_is_a_figures_coat_or_shirt_at_any_size_and_moves_no_pixel() {
    let models =
        ["guard", "ram"].map(|name| repository(&format!("scenes/models/{name}.glb")).display().to_string());
    for species in SPECIES.into_iter().chain(models.iter().map(String::as_str)) {
        for size in [1, 7, 12, 32] {
            let figure = |keys: &str| {
                draw(&format!(
                    "{SET}figure = {{ species = '{species}', size_px = {size}, heading = 300 {keys} }}"
                ))
            };
            let (plain, tinted) = (figure(""), figure(", color = '#4a8fe0'"));
            let own = share(&tinted, 1, "color_4a8fe0");
            assert!(own > 0.1 && (own < 1.0 || size < 32), "{species} at {size}: {own}");
            assert_eq!(plain.mask(1), tinted.mask(1), "{species} at {size}");
        }
    }
}

#[test]
fn a_silhouette_is_the_colour_that_it_was_given() {
    let worm =
        "tube = { points = [[0, 0, 0.5, 0.3], [0.2, 0, 0.5, 0.3], [0.4, 0, 0.5, 0.2], [2, 0, 0.5, 0.2]]";
    for entry in [worm, "figure = { species = 'elk'", "figure = { species = 'person', size_px = 9"] {
        let drawn = draw(&format!("{SET}{entry}, style = 'silhouette', color = '#4a8fe0' }}"));
        let (mask, rgba) = (drawn.mask(1), drawn.picture.rgba());
        let is_blue = |at: &&Pixel| {
            rgba[4 * drawn.index(**at)..].iter().zip(BLUE).all(|(got, want)| got.abs_diff(want) < 4)
        };
        assert!(10 * mask.iter().filter(is_blue).count() >= 9 * mask.len(), "{entry}");
    }
}

#[test]
fn a_column_tints_shaded_figures_frame_by_frame_and_one_called_color_is_not_read() {
    let folder = Folder::with(&[
        ("scene.toml", &format!("{SET}table = {{ file = 'a.csv', species = 'person', color_by = 'state' }}")),
        ("a.csv", "frame,name,x,y,state,color\n0,a,0,0,well,105\n1,a,0,0,ill,15\n"),
    ]);
    let mut reel = Reel::of(&folder);
    assert!(share(&reel.frame(0), 1, "class2") > 0.1 && share(&reel.frame(1), 1, "class1") > 0.1);
}

#[test]
fn a_changed_colour_is_the_one_that_a_file_would_give_and_a_wrong_one_changes_nothing() {
    for kind in ["figure = { species = 'elk',", "stone = {", "log = {", "tree = { height = 2,", "tube = {"] {
        let mut changed = scene(&format!("{SET}{kind} min_size_px = 0 }}"));
        let before = Drawn::new(&changed, Backend::Cpu, Painter::Auto);
        let wrong = changed.update(&[Id(1), Id(1)], Change::new().color(&["red", "blu"])).unwrap_err();
        assert!(wrong.to_string().starts_with("color[1]: unknown material"), "{wrong}");
        assert!(Drawn::new(&changed, Backend::Cpu, Painter::Auto) == before);
        changed.update(&[Id(1)], Change::new().color(&["#4a8fe0"])).unwrap();
        let written = draw(&format!("{SET}{kind} color = '#4a8fe0' }}"));
        assert!(Drawn::new(&changed, Backend::Cpu, Painter::Auto) == written && written != before, "{kind}");
    }
}

#[test]
fn nothing_is_drawn_under_its_least_size_and_what_is_larger_stays() {
    let worm = "tube = { points = [[0, 0, 0.1, 0.1], [1, 0, 0.1, 0.1]],";
    for (kind, crowd) in [("figure = { species = 'person',", "[crowd]"), ("stone = {", ""), (worm, "")] {
        let drawn = |scale: f64, least: u32| {
            draw(&format!(
                "canvas.size = [96, 96]\ncamera = {{ px_per_m = {scale}, elevation = 20 }}\n{kind} min_size_px = {least} }}\n{crowd}"
            ))
        };
        let [x0, y0, x1, y1] = drawn(0.01, 9).buffers.legend.objects[0].bounds.unwrap();
        assert!((7..=11).contains(&(x1 - x0).max(y1 - y0)), "{kind}");
        assert!(drawn(30.0, 9) == drawn(30.0, 0), "{kind}");
    }
    let wide = draw(
        "figure = [{ species = 'person', min_size_px = 40 }, { species = 'person', at = [0, 900], min_size_px = 40 }]",
    );
    assert!(
        wide.buffers
            .legend
            .objects
            .iter()
            .all(|own| own.bounds.is_some_and(|own| own[1] > 0 && own[3] < 180))
    );
}
