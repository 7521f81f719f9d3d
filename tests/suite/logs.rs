//! Logs: their thickness across the hand-off, their classes and marks, their ends, and piles.

use crate::stones::{beside, dump, stage};
use crate::support::*;

const CYLINDER: &str = "taper = 1\nbow = 0\nsag = 0\nlump = 0\nstubs = 0";

fn log(diameter: f64, heading: u32, elevation: u32, sun: &str, keys: &str) -> Drawn {
    let length = (6.0 * diameter).max(30.0);
    let side = 2 * ((length + 5.0 * diameter) / 2.0) as u32 + 12;
    let entry = format!("[[log]]\ndiameter = {diameter}\nlength = {length}\nheading = {heading}\n{keys}");
    draw(&(stage((side, side), elevation, sun) + &entry))
}

/// The pixels of the middle column, or of the middle row if the log is steep, from the top or the left.
fn middle_run(drawn: &Drawn, id: u32, steep: bool) -> Vec<Pixel> {
    let (mask, across) = (drawn.mask(id), |pixel: &Pixel| if steep { pixel.1 } else { pixel.0 });
    let middle = (mask.iter().map(across).min().unwrap() + mask.iter().map(across).max().unwrap()) / 2;
    mask.into_iter().filter(|pixel| across(pixel) == middle).collect()
}

fn steps(drawn: &Drawn, pixels: impl IntoIterator<Item = Pixel>) -> Vec<u8> {
    pixels.into_iter().map(|pixel| drawn.paint(pixel).1).collect()
}

#[test]
fn thickness_never_falls_and_rises_by_a_pixel_at_most_across_the_hand_off() {
    for (heading, elevation) in (0..180).step_by(15).zip([45, 30, 60].into_iter().cycle()) {
        let (sin, cos) = f64::from(heading).to_radians().sin_cos();
        let slope = (sin * f64::from(elevation).to_radians().sin() / cos).abs();
        let (steep, slope) = (slope > 1.0, slope.min(slope.recip()));
        let mut before = 1;
        for diameter in (8..=80).map(|tenths| f64::from(tenths) / 10.0) {
            let drawn = log(diameter, heading, elevation, "", CYLINDER);
            let share = 0.9 + (diameter / 4.5 - 1.0).clamp(0.0, 1.0) * (slope.hypot(1.0) - 0.9);
            let thickness = middle_run(&drawn, 1, steep).len();
            assert_eq!(thickness, (share * diameter + 0.500_001) as usize, "{diameter} px at {heading}°");
            assert!(thickness == before || thickness == before + 1);
            assert_eq!(drawn.buffers.legend.objects[0].painter == "traced", diameter >= 4.5);
            before = thickness;
        }
    }
}

#[test]
fn no_log_has_a_hole_or_a_gap_in_any_heading() {
    let ends = ["", "tip = 'broken'\nbutt = 'broken'", "butt = 'roots'"];
    for (seed, heading) in (0..360).step_by(5).enumerate() {
        for (n, diameter) in [0.8, 1.5, 2.5, 3.5, 4.4, 4.5, 6.0, 8.0, 13.0].into_iter().enumerate() {
            let keys = format!("seed = {seed}\n{}", ends[(seed + n) % 3]);
            let drawn = log(diameter, heading, [8, 30, 45, 70, 90][(seed + 2 * n) % 5], "", &keys);
            let (mask, mut ground, mut open) = (drawn.mask(1), drawn.mask(0), vec![(0, 0)]);
            while let Some(pixel) = open.pop() {
                open.extend(beside(pixel).into_iter().filter(|near| ground.remove(near)));
            }
            assert!(
                ground.is_empty() && pieces(&mask) == 1,
                "{diameter} px at {heading}°, {keys}:\n{}",
                dump(&drawn)
            );
        }
    }
}

#[test]
fn a_glyph_has_its_steps_and_contact_in_sun_in_shadow_and_under_cloud() {
    let table: [(f64, &[u8], &[u8], _); 4] = [
        (1.2, &[6], &[3], Some(1)),
        (2.2, &[6, 1], &[3, 1], None),
        (3.3, &[6, 4, 1], &[3, 2, 1], None),
        (4.4, &[5, 6, 4, 2], &[3, 3, 2, 1], Some(0)),
    ];
    let shade = format!("{CYLINDER}\n[[stone]]\nat = [-300, -173, 170]\nlength = 150");
    for (diameter, sunlit, dull, contact) in table {
        for (heading, steep) in [(0, false), (30, false), (75, true), (90, true), (160, false), (260, true)] {
            for (sun, keys, id, wanted) in
                [("", CYLINDER, 1, sunlit), ("hour = 'overcast'", CYLINDER, 1, dull), ("", &shade, 2, dull)]
            {
                let drawn = log(diameter, heading, 45, sun, keys);
                let run = middle_run(&drawn, id, steep);
                assert_eq!(steps(&drawn, run.clone()), wanted, "{}", dump(&drawn));
                let (x, y) = run[run.len() - 1];
                let under = drawn.paint(if steep { (x + 1, y) } else { (x, y + 1) }).1;
                assert_eq!((under <= 1).then_some(under), contact, "{}", dump(&drawn));
            }
        }
        let from_the_right = log(diameter, 90, 45, "azimuth = 330", CYLINDER);
        assert_eq!(steps(&from_the_right, middle_run(&from_the_right, 1, true).into_iter().rev()), sunlit);
    }
}

#[test]
fn a_glyphs_sunward_end_has_one_bright_pixel_and_a_thin_one_casts_no_shadow() {
    for (diameter, casts) in [(2.7, false), (2.8, true)] {
        let drawn = log(diameter, 0, 45, "", CYLINDER);
        let bright: Vec<Pixel> =
            drawn.mask(1).into_iter().filter(|&pixel| drawn.paint(pixel).1 == 7).collect();
        assert!(bright.len() == 1 && bright[0].0 == drawn.mask(1).first().unwrap().0);
        assert_eq!(dump(&drawn).contains(':'), casts);
    }
}

#[test]
fn five_classes_run_along_a_traced_log_from_its_lit_side_under_any_sun() {
    for (diameter, azimuth) in [6.0, 9.0, 20.0].into_iter().flat_map(|d| [30, 120, 210, 300].map(|a| (d, a)))
    {
        let drawn = log(diameter, 0, 45, &format!("azimuth = {azimuth}"), CYLINDER);
        let mask = drawn.mask(1);
        // Marks never take up most of a row.
        let commonest = |(_, y): Pixel| {
            let row = steps(&drawn, mask.iter().copied().filter(|pixel| pixel.1 == y));
            (0..8).max_by_key(|step| row.iter().filter(|own| *own == step).count()).unwrap()
        };
        let mut classes: Vec<u8> = middle_run(&drawn, 1, false).into_iter().map(commonest).collect();
        classes.dedup();
        assert_eq!(classes, [5, 6, 4, 2, 3], "{}", dump(&drawn));
    }
}

#[test]
fn splits_grain_and_knots_arrive_with_size() {
    // The rows of a level cylinder that hold more than one step, away from its ends, and whether it has a knot.
    let marks = |diameter: f64| {
        let drawn = draw(&format!(
            "{}[[log]]\nlength = 300\ndiameter = {diameter}\n{CYLINDER}",
            stage((200, 30), 45, "")
        ));
        let picture = dump(&drawn);
        let marked =
            |row: &&str| row.starts_with(char::is_numeric) && row.chars().any(|step| !row.starts_with(step));
        (picture.lines().filter(marked).count(), picture.contains("4124"))
    };
    assert_eq!([marks(4.4), marks(6.0)], [(0, false), (1, false)]);
    assert!(matches!((marks(8.9), marks(9.0)), ((3.., false), (3.., true))));
}

#[test]
fn stubs_and_rootlets_too_thin_to_read_are_left_out() {
    let mask = |diameter: f64, keys: &str| {
        let text =
            format!("[[log]]\nlength = 40\ndiameter = {diameter}\ntaper = 1\nbow = 0\nsag = 0\n{keys}");
        Drawn::new(
            &scene(&(stage((80, 50), 30, "") + &text)),
            dotform::Backend::Cpu,
            dotform::Painter::Traced,
        )
        .mask(1)
    };
    // A stub's radius is 0.3 of the log's, which makes 0.6 px at a diameter of 4.
    assert_eq!(mask(3.9, "stubs = 4"), mask(3.9, "stubs = 0"));
    assert!(mask(4.1, "stubs = 4").len() > mask(4.1, "stubs = 0").len());
    let left = |diameter: f64| mask(diameter, "stubs = 0\nbutt = 'roots'").first().unwrap().0;
    assert!(left(5.9) == left(5.8) && left(6.0) <= left(5.9) - 2);
}

#[test]
fn a_log_up_the_screen_shows_its_sawn_end_and_the_curve_of_its_back() {
    insta::assert_snapshot!(dump(&draw(&format!(
        "{}[[log]]\nlength = 36\ndiameter = 11\nheading = 90\nat = [-4, -4]\n{CYLINDER}",
        stage((32, 38), 45, "")
    ))));
}

#[test]
fn a_broken_end_is_pale_splinters() {
    insta::assert_snapshot!(dump(&draw(&format!(
        "{}[[log]]\nlength = 50\ndiameter = 11\ntip = 'broken'\nat = [-8, -5]\n{CYLINDER}",
        stage((70, 16), 45, "")
    ))));
}

#[test]
fn a_piled_log_lies_across_another_shadows_it_and_has_an_end_on_the_ground() {
    let pile = |piled: bool| {
        let logs = format!(
            "[[log]]\nlength = 70\ndiameter = 10\n{CYLINDER}\n\
             [[log]]\nlength = 70\ndiameter = 7\nheading = 90\npile = {piled}\n{CYLINDER}"
        );
        draw(&(stage((100, 100), 60, "") + &logs))
    };
    let (through, across) = (pile(false), pile(true));
    assert_eq!([1, 2].map(|id| pieces(&through.mask(id))), [1, 2]);
    assert_eq!([1, 2].map(|id| pieces(&across.mask(id))), [2, 1]);
    let shaded = steps(
        &across,
        across.mask(1).into_iter().filter(|&pixel| across.buffers.shaded[across.index(pixel)] == 1),
    );
    assert!(shaded.len() > 30 && shaded.iter().filter(|&&step| step > 2).count() < 3);
    // Its contact runs along its right side only where it is down.
    let mask = across.mask(2);
    let down = mask.iter().filter(|&&(x, y)| across.paint((x + 1, y)) == ("gravel", 0)).count();
    assert!((3..25).contains(&down), "{}", dump(&across));
}

#[test]
fn under_cloud_glyphs_are_nearly_as_light_as_traced_logs() {
    let mean = |diameter: f64| {
        let drawn = log(diameter, 20, 45, "hour = 'overcast'", CYLINDER);
        let (rgba, mask) = (drawn.picture.rgba(), drawn.mask(1));
        mask.iter().map(|&pixel| lightness(&rgba[4 * drawn.index(pixel)..])).sum::<f64>() / mask.len() as f64
    };
    let means = [1.0, 2.0, 3.0, 4.4, 6.0, 10.0].map(mean);
    println!("mean L* at 1, 2, 3, 4.4, 6 and 10 px: {means:.1?}");
    assert!(means.iter().all(|mean| (mean - means[4]).abs() < 9.0));
}
