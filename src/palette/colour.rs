//! Colours as they are written, and as they are seen.

use glam::{Vec2, Vec3};

pub type Rgb = [u8; 3];

/// Reads `rrggbb` or `rgb`, with or without `#`.
pub fn parse_hex(text: &str) -> Option<Rgb> {
    let digits = text.trim().trim_start_matches('#').chars().map(|c| c.to_digit(16).map(|digit| digit as u8));
    match digits.collect::<Option<Vec<u8>>>()?[..] {
        [r, g, b] => Some([r * 17, g * 17, b * 17]),
        [r1, r0, g1, g0, b1, b0] => Some([r1 * 16 + r0, g1 * 16 + g0, b1 * 16 + b0]),
        _ => None,
    }
}

pub fn hex([r, g, b]: Rgb) -> String {
    format!("{r:02x}{g:02x}{b:02x}")
}

/// OKLab, as (l, a, b).
pub fn lab(colour: Rgb) -> Vec3 {
    let lab = oklab::srgb_to_oklab(colour.into());
    Vec3::new(lab.l, lab.a, lab.b)
}

/// A colour's (a, b).
pub fn chroma(colour: Rgb) -> Vec2 {
    Vec2::new(lab(colour).y, lab(colour).z)
}

/// A colour's lightness on the scale of L*, from 0 to 100.
pub fn value(colour: Rgb) -> f32 {
    116.0 * lab(colour).x - 16.0
}

/// The colour of this value and chroma, clipped in linear RGB.
pub fn mix(value: f32, chroma: Vec2) -> Rgb {
    rgb(Vec3::new((value + 16.0) / 116.0, chroma.x, chroma.y))
}

/// The colour at a place in OKLab, clipped in linear RGB.
pub fn rgb(lab: Vec3) -> Rgb {
    oklab::oklab_to_srgb(oklab::Oklab { l: lab.x, a: lab.y, b: lab.z }).into()
}
