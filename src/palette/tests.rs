use super::colour::{parse_hex, value};
use super::*;
use crate::input::Source;
use crate::random::Seed;

fn materials(definitions: &str) -> Materials {
    Materials::new(Source::new("test", definitions).parse().unwrap().entries().unwrap()).unwrap()
}

fn assert_near(got: &[Rgb], want: &str) {
    let want: Vec<Rgb> = want.split(' ').map(|text| parse_hex(text).unwrap()).collect();
    assert_eq!(got.len(), want.len());
    for (got, want) in got.iter().zip(want) {
        assert!((0..3).all(|n| got[n].abs_diff(want[n]) <= 1), "{} is not {}", hex(*got), hex(want));
    }
}

#[test]
fn morning_ramps_have_their_known_colours() {
    let mut materials = materials("");
    for (name, want) in [
        ("granite", "1e2129 2d313c 3c414d 4b5060 716c6b 8f8781 aba095 c8baab e6d5c0"),
        ("gravel", "26272a 393a3e 484a4f 56585d 5d5f65 857a6c 908474 a49682 bbaa92"),
        ("wood", "211e1f 373234 474143 585153 806b59 b2987c d6b795 f7d4ac"),
    ] {
        let id = materials.named(name, Scale::ROCK).unwrap();
        assert_near(&materials.ramp(id).colours(&Hour::Morning), want);
    }
}

#[test]
fn a_ramp_from_one_colour_shows_that_colour_and_rises() {
    for colour in ["8a3030", "204060", "e8e0c0", "30c040", "181818"] {
        for scale in [Scale::ROCK, Scale::WOOD, Scale::GROUND] {
            let mut materials = materials(&format!("own = \"#{colour}\""));
            let id = materials.named("own", scale).unwrap();
            let ramp = materials.ramp(id);
            assert_near(&[ramp.colours(&Hour::Morning)[usize::from(ramp.main_step())]], colour);
            assert!(ramp.len() == scale.steps && ramp.values.is_sorted());
        }
    }
}

#[test]
fn any_ramp_serves_any_painter_with_shadow_kept_from_light() {
    let greys = ["111", "222", "333", "444", "555", "777", "999", "bbb", "ddd", "fff"];
    for count in 2..=10 {
        let mut materials = materials(&format!("own = {:?}", &greys[..count]));
        let id = materials.named("own", Scale::ROCK).unwrap();
        let steps = materials.inks(id, Scale::ROCK).map(Ink::step);
        let first_lit = materials.ramp(id).first_lit;
        assert!(steps.is_sorted() && steps[3] < first_lit && steps[4] == first_lit, "{steps:?}");
        assert_eq!((steps[0], usize::from(steps[8])), (0, count - 1));
    }
}

#[test]
fn mapped_ramps_stay_in_order_and_keep_their_jump_into_the_light() {
    let mut materials = materials("");
    for name in [
        "grass",
        "gravel",
        "sand",
        "snow",
        "plain",
        "granite",
        "greywacke",
        "basalt",
        "sandstone",
        "wood",
        "bark",
    ] {
        materials.named(name, Scale::ROCK).unwrap();
    }
    for case in 0..30_i32 {
        let colour = |n: i32| [0, 1, 2].map(|part| Seed(9).at(case).at(n).at(part).below(256) as u8);
        let users: Vec<Rgb> = (0..[4, 16, 32, 200][case as usize % 4]).map(colour).collect();
        let palette = Palette::new(
            &materials,
            &<Hour as crate::input::Word>::WORDS[case as usize % 6].1,
            Some(&users.iter().map(|&colour| (colour, true)).collect()),
        )
        .unwrap();
        assert_eq!(palette.colours, users);
        for (material, (name, steps)) in materials.list.iter().zip(&palette.ramps) {
            let values: Vec<f32> = steps.iter().map(|place| value(users[place.unwrap()])).collect();
            let lit = usize::from(material.ramp.first_lit);
            assert!(values.is_sorted() && values[lit] >= values[lit - 1] + 5.0, "{name}: {values:?}");
        }
    }
}

#[test]
fn each_text_format_reads_as_people_save_it() {
    let padded = format!("JASC-PAL\n0100\n256\n26 28 44\n255 0 128\n{}", "0 0 0\n".repeat(254));
    for text in [
        "GIMP Palette\nName: Two tones\nColumns: 2\n#\n 26  28  44\tdeep blue\n255\t0\t128",
        "GIMP Palette\r\nChannels: RGBA\r\n26 28 44 255 Untitled\r\n255 0 128 255 Untitled\r\n",
        "\u{feff}JASC-PAL\r\n0100\r\n2\r\n26 28 44 \r\n255 0 128 \r\n",
        &padded,
        "1a1c2c\nff0080\n",
        "# two tones\n#1A1C2C ; night\n\n#FF0080",
        "1a1c2c\rff0080\r",
        "\u{feff}; paint.net, where FF000000 is black\nFF1A1C2C\n80FF0080\n\n",
    ] {
        assert_eq!(
            file::parse(&Source::new("p", text)).unwrap(),
            [[26, 28, 44], [255, 0, 128]].map(|own| (own, true)),
            "{text}"
        );
    }
}

#[test]
fn what_is_no_palette_gets_an_error_with_its_line() {
    for (text, line) in [
        ("Dear diary,\n", 1),
        ("1a1c2c\n1a1c2\n", 2),
        ("1a1c2c\né1c2c1a\n", 2),
        ("GIMP Palette\n1 2 3\n1 2 300\n", 3),
        ("JASC-PAL\n0100\n3\n1 2 3\n", 3),
        ("JASC-PAL\n0100\nmany\n", 3),
    ] {
        let message = file::parse(&Source::new("p.txt", text)).unwrap_err().to_string();
        assert!(message.contains(&format!("p.txt:{line}:")), "{message}");
    }
}
