//! Stones: their outline, their paint at each size, heaps and scatters.

use crate::support::*;
use dotform::Scene;

/// One pixel to a metre, so that lengths are sizes.
pub fn stage((width, height): (u32, u32), elevation: u32, sun: &str) -> String {
    format!(
        "canvas.size = [{width}, {height}]\ncamera = {{ px_per_m = 1, elevation = {elevation} }}\n\
         ground = {{ material = 'gravel', texture = 'plain' }}\nsun = {{ {sun} }}\n"
    )
}

/// An object's steps as digits, on ground that is `.` in the light, `:` in shadow and `#` at a contact.
pub fn dump(drawn: &Drawn) -> String {
    let character = |pixel: Pixel| match (drawn.buffers.object[drawn.index(pixel)], drawn.paint(pixel).1) {
        (0, 0..=1) => '#',
        (0, 2..=4) => ':',
        (0, _) => '.',
        (_, step) => char::from(b'0' + step),
    };
    let characters: Vec<char> = drawn.pixels().map(character).collect();
    characters.chunks(drawn.buffers.size.0 as usize).map(String::from_iter).collect::<Vec<_>>().join("\n")
}

pub fn beside((x, y): Pixel) -> [Pixel; 4] {
    SIDES.map(|(dx, dy)| (x + dx, y + dy))
}

/// A stone whose seed also picks its heading.
fn stone(size: f64, seed: u32, elevation: u32, sun: &str) -> Drawn {
    let side = 2 * size as u32 + 8;
    draw(&format!(
        "{}[[stone]]\nlength = {size}\nseed = {seed}\nheading = {}",
        stage((side, side), elevation, sun),
        seed * 47
    ))
}

fn steps(drawn: &Drawn) -> Vec<u8> {
    drawn.mask(1).into_iter().map(|pixel| drawn.paint(pixel).1).collect()
}

/// The pixels whose centres lie in the convex hull of a mask's, by trying every line between two rows' ends.
fn hull(mask: &Mask, candidates: impl Iterator<Item = Pixel>) -> Mask {
    let is_end = |&(x, y): &Pixel| !mask.contains(&(x - 1, y)) || !mask.contains(&(x + 1, y));
    let ends: Vec<Pixel> = mask.iter().copied().filter(is_end).collect();
    let inside = |(a, b): (Pixel, Pixel), p: Pixel| (b.0 - a.0) * (p.1 - a.1) >= (b.1 - a.1) * (p.0 - a.0);
    let lines = ends.iter().flat_map(|&a| ends.iter().map(move |&b| (a, b)));
    let edges: Vec<_> =
        lines.filter(|&line| line.0 != line.1 && ends.iter().all(|&end| inside(line, end))).collect();
    let spanned = |p: &Pixel| (mask.first().unwrap().0..=mask.last().unwrap().0).contains(&p.0);
    candidates.filter(|p| spanned(p) && edges.iter().all(|&edge| inside(edge, *p))).collect()
}

#[test]
fn a_traced_stone_is_the_hull_of_its_own_pixel_centres() {
    for seed in 0..400 {
        let size = [5.0, 6.0, 7.5, 9.0, 11.0, 14.0, 19.0, 24.0, 40.0, 96.0]
            [seed as usize % if seed < 40 { 10 } else { 8 }];
        let drawn = stone(size, seed, [8, 30, 45, 60, 90, 20, 37][seed as usize % 7], "");
        let mask = drawn.mask(1);
        assert!(mask == hull(&mask, drawn.pixels()), "{size} px, seed {seed}:\n{}", dump(&drawn));
    }
}

#[test]
fn stones_of_12_to_23_px_have_no_nubs_and_hardly_a_lone_pixel() {
    let (mut lone, mut creases, mut all) = (0, 0, 0);
    for seed in 0..360 {
        let sun =
            ["", "azimuth = 320", "hour = 'noon'", "hour = 'overcast'", "azimuth = 100"][seed as usize % 5];
        let drawn = stone(f64::from(12 + seed % 12), seed, [8, 30, 45][seed as usize / 120], sun);
        let mask = drawn.mask(1);
        for &pixel in &mask {
            let near: Vec<Pixel> = beside(pixel).into_iter().filter(|other| mask.contains(other)).collect();
            assert!(near.len() >= 2, "a nub at {pixel:?}, seed {seed}:\n{}", dump(&drawn));
            if near.iter().all(|&other| drawn.paint(other) != drawn.paint(pixel)) {
                *(if drawn.paint(pixel).1 == 8 { &mut creases } else { &mut lone }) += 1;
            }
        }
        all += mask.len();
    }
    println!("of {all} pixels {lone} are lone, and {creases} more in creases");
    assert!(100 * (lone + creases) < all);
}

#[test]
fn stones_of_9_to_11_px_are_no_hats() {
    let (mut sideways, count) = (0, 150);
    for seed in 0..count {
        let drawn = stone(f64::from(9 + seed % 3), seed, [30, 45][seed as usize % 2], "");
        let (picture, mask) = (dump(&drawn), drawn.mask(1));
        assert!(!picture.contains(['#', '0', '1', '8']), "a brim or a cap:\n{picture}");
        let middle = |dark: bool| {
            let part: Vec<&Pixel> =
                mask.iter().filter(|&&pixel| (drawn.paint(pixel).1 < 5) == dark).collect();
            let mean = |axis: fn(&Pixel) -> i32| {
                f64::from(part.iter().map(|p| axis(p)).sum::<i32>()) / part.len() as f64
            };
            (mean(|p| p.0), mean(|p| p.1))
        };
        let (dark, light) = (middle(true), middle(false));
        sideways += u32::from(dark.0 - light.0 > 1.0);
    }
    println!("the dark lies over a pixel to the side of the light in {sideways} of {count}");
    assert!(10 * sideways >= 9 * count);
}

#[test]
fn small_stones_look_like_this() {
    let stones = [(-33, 20), (-9, 14), (9, 11), (24, 9), (35, 6)]
        .map(|(x, size)| format!("[[stone]]\nat = [{x}, -3]\nlength = {size}\n"));
    insta::assert_snapshot!(dump(&draw(&(stage((92, 20), 45, "") + &stones.concat()))));
}

#[test]
fn under_5_px_a_stone_is_a_tick_that_turns_with_the_sun() {
    let painter = |size: f64| stone(size, 0, 45, "").buffers.legend.objects[0].painter;
    assert_eq!([painter(4.9), painter(5.0)], ["glyph", "traced"]);
    let ticks = |size: f64, sun: &str| -> std::collections::BTreeSet<String> {
        let tick = |seed: u32| {
            let rows = dump(&stone(size, seed, 45, sun));
            rows.lines()
                .map(|row| row.trim_matches('.'))
                .filter(|row| !row.is_empty())
                .collect::<Vec<_>>()
                .join(" ")
        };
        (0..12).map(tick).collect()
    };
    for (size, left, right) in [
        (4.0, "77 7654: 33::", "77 :4567 ::33"),
        (3.0, "776 543:", "677 :345"),
        (2.0, "76 :3:", "67 :3:"),
        (1.0, "7", "7"),
    ] {
        assert!(ticks(size, "").contains(left) && ticks(size, "azimuth = 330").contains(right), "{size} px");
        assert_eq!(ticks(size, "").len() > 1, size > 1.0);
    }
}

#[test]
fn from_14_px_a_stone_has_a_crescent_and_a_contact_under_its_flat_runs() {
    for seed in 0..30 {
        let drawn = stone(f64::from(14 + seed), seed, 45, "");
        let mask = drawn.mask(1);
        let is_foot = |(x, y): Pixel| mask.contains(&(x, y)) && !mask.contains(&(x, y + 1));
        for &(x, y) in mask.iter().filter(|&&pixel| is_foot(pixel)) {
            let (flat, below) = (is_foot((x - 1, y)) || is_foot((x + 1, y)), drawn.paint((x, y + 1)).1);
            assert!(below <= 4 && (below <= 1) == flat, "{}", dump(&drawn));
        }
        let &(x, y) = mask.iter().max_by_key(|pixel| (pixel.1, pixel.0)).unwrap();
        assert!(drawn.paint((x, y)).1 <= 4 && drawn.paint((x, y - 1)).1 <= 5, "{}", dump(&drawn));
    }
}

#[test]
fn dither_comes_from_24_px_and_only_in_short_seams() {
    // A chequered pixel differs from all four at its sides, and matches two at its corners.
    let chequered = |size: f64| {
        let (mut count, mut all) = (0, 0);
        for drawn in (0..8).map(|seed| stone(size, seed, 45, "")) {
            let mask = drawn.mask(1);
            let alike = |a: Pixel, b: Pixel| drawn.paint(a) == drawn.paint(b);
            let is_chequered = |&&(x, y): &&Pixel| {
                drawn.paint((x, y)).1 != 8 && !beside((x, y)).iter().any(|&other| alike(other, (x, y)))
            };
            (count, all) = (count + mask.iter().filter(is_chequered).count(), all + mask.len());
        }
        100.0 * count as f64 / all as f64
    };
    let shares = [23.0, 32.0, 48.0, 96.0].map(chequered);
    println!("chequered pixels at 23, 32, 48 and 96 px: {shares:.1?} %");
    assert!(shares[0] < 0.1 && shares[1..].iter().all(|&share| share > shares[0] && share < 1.5));
}

#[test]
fn the_four_rocks_share_their_paint_and_differ_in_colour() {
    let rocks = ["granite", "greywacke", "basalt", "sandstone"]
        .map(|rock| draw(&format!("{}[[stone]]\nlength = 30\nmaterial = '{rock}'", stage((50, 50), 45, ""))));
    for (n, rock) in rocks.iter().enumerate().skip(1) {
        assert_eq!(steps(rock), steps(&rocks[0]));
        assert!(rocks[..n].iter().all(|other| other.picture.rgba() != rock.picture.rgba()));
    }
}

#[test]
fn a_stone_keeps_its_paint_while_another_passes_in_front() {
    // The sun is behind, so the passer's shadow falls away from the stone.
    for (size, sun) in [(12, "azimuth = 120"), (30, "hour = 'overcast'"), (64, "azimuth = 60")] {
        let alone = format!("{}[[stone]]\nlength = {size}\n", stage((130, 130), 30, sun));
        let (before, mut hidden) = (draw(&alone), 0);
        for x in (-size..size).step_by(size as usize / 4) {
            let after =
                draw(&format!("{alone}[[stone]]\nlength = {}\nat = [{x}, {}]", size * 2 / 3, -size / 2));
            let (seen, passer) = (after.mask(1), after.mask(2));
            hidden += before.mask(1).len() - seen.len();
            assert_eq!(seen, &before.mask(1) - &passer);
            let is_clear = |&pixel: &Pixel| {
                beside(pixel).iter().all(|other| !passer.contains(other))
                    && after.buffers.shaded[after.index(pixel)] == 0
            };
            assert!(
                seen.into_iter().filter(is_clear).all(|pixel| after.paint(pixel) == before.paint(pixel)),
                "{size} px"
            );
        }
        assert!(hidden > 0);
    }
}

#[test]
fn in_anothers_shadow_a_stone_keeps_to_shadow_steps() {
    let alone = format!("{}[[stone]]\nlength = 20\n", stage((40, 40), 45, "azimuth = 180"));
    let shaded = draw(&format!("{alone}[[tube]]\npoints = [[-87, 0, 50, 30]]"));
    let darkened: Vec<u8> =
        steps(&draw(&alone)).iter().map(|&step| [0, 1, 1, 1, 2, 2, 3, 3, 3][usize::from(step)]).collect();
    assert_eq!(shaded.mask(2).into_iter().map(|pixel| shaded.paint(pixel).1).collect::<Vec<_>>(), darkened);
}

#[test]
fn in_a_heap_stones_part_by_pockets_and_value_and_not_by_outlines() {
    let heap =
        "[[scatter]]\nkind = 'stone'\ncount = 60\nlength = [12, 22]\narea = [-30, -30, 30, 30]\npile = true";
    let drawn = draw(&(stage((130, 130), 45, "hour = 'overcast'") + heap));
    let id = |pixel: Pixel| drawn.buffers.object[drawn.index(pixel)];
    // Of two stones that meet, the one higher on screen is nearly always the farther.
    let meets = |&(x, y): &Pixel| y < 129 && id((x, y)) != 0 && ![0, id((x, y))].contains(&id((x, y + 1)));
    let borders: Vec<u8> = drawn.pixels().filter(meets).map(|pixel| drawn.paint(pixel).1).collect();
    let pockets = borders.iter().filter(|&&step| step <= 2).count();
    assert!(borders.len() > 300, "the stones lie on one another");
    assert!(pockets > 15 && 4 * pockets < borders.len(), "{pockets} of {}", borders.len());
}

#[test]
fn a_range_of_lengths_gives_many_small_stones_and_few_large() {
    let sizes = |length: &str| -> Vec<f64> {
        let scatter = format!(
            "[[scatter]]\nkind = 'stone'\ncount = 600\nlength = {length}\nflatness = [0.4, 0.8]\nfacets = [3, 8]"
        );
        draw(&(stage((8, 8), 45, "") + &scatter))
            .buffers
            .legend
            .objects
            .iter()
            .map(|stone| stone.size_px)
            .collect()
    };
    let under = |sizes: &[f64], limit: f64| sizes.iter().filter(|&&size| size < limit).count();
    let (river, even) = (sizes("[2, 20]"), sizes("{ from = 2, to = 20, skew = 0 }"));
    assert_eq!((under(&river, 2.0), under(&river, 20.0)), (0, 600));
    assert!(under(&river, 5.0) > 420 && (560..600).contains(&under(&river, 11.0)));
    assert!((260..340).contains(&under(&even, 11.0)));
}

#[test]
fn scattered_stones_do_not_overlap() {
    let scatter = "[[scatter]]\nkind = 'stone'\ncount = 60\nlength = 12\nlump = 0\nlopsided = 0\narea = [-60, -60, 60, 60]";
    let drawn = draw(&(stage((140, 140), 90, "") + scatter));
    assert!(
        (1..=60).map(|id| drawn.mask(id)).all(|mask| mask.len() > 55 && mask == hull(&mask, drawn.pixels()))
    );
}

#[test]
fn a_bad_stone_or_scatter_is_refused_at_its_line() {
    for (key, cause) in [
        ("length = [2, 1]", "from its least to its greatest"),
        ("length = [1, 2, 3]", "[least, greatest]"),
        ("lump = [0, 0.6]", "from 0 to 0.5"),
        ("length = { from = 1 }", "`to`"),
        ("material = []", "at least one name"),
        ("material = ['granite', 'basolt']", "did you mean `basalt`"),
    ] {
        let error = Scene::from_toml(&format!("[[scatter]]\nkind = 'stone'\n{key}\ncount = 5"))
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause) && error.contains("scene:3:"), "{error}");
    }
    let crowded = Scene::from_toml("[[scatter]]\nkind = 'stone'\ncount = 500\narea = [0, 0, 2, 2]")
        .unwrap_err()
        .to_string();
    assert!(crowded.contains("widen `area`") && crowded.contains("scene:3:"), "{crowded}");
}
