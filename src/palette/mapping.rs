//! Lays a ramp onto a user's palette. Taking the nearest colour for each step alone would merge steps and
//! lose the jump from shadow to light, so the whole ramp is chosen at once, as a cheapest path.

use super::colour::{Rgb, lab};
use super::file::UserPalette;
use super::ramp::Ramp;
use glam::{Vec3, Vec3Swizzles};

/// The least rise in OKLab lightness from the last shadow step to the first lit one: about 5 L*.
const JUMP: f32 = 0.045;
/// What differences of lightness, chroma and hue count for. Small palettes are vivid, so a stronger colour of the
/// right hue is a better match than a dull one of the wrong hue.
const WEIGHTS: Vec3 = Vec3::new(1.0, 1.4, 2.4);
/// The cost of a change between two steps that differs from the ramp's own.
const KINK: f32 = 0.35;
/// The cost of the ground's own colour on a lit surface.
const CAMOUFLAGE: f32 = 0.035;
/// Dearer than any colour, so a rule is broken only if the palette leaves no other way.
const BROKEN: f32 = 1000.0;
/// Each step chooses among this many of its nearest colours, and the palette's darkest and lightest.
const CANDIDATES: usize = 48;
/// In a palette of two, the OKLab lightness from which a ground is light; and from which an object's step is, on a dark
/// ground and on a light one.
const TWO_TONE_GROUND: f32 = 0.45;
const TWO_TONE_INK: [f32; 2] = [0.2, 0.97];

/// The cost of one OKLab colour in place of another.
fn apart(a: Vec3, b: Vec3) -> f32 {
    let chroma = a.yz().length() - b.yz().length();
    let hue = (a.yz().distance_squared(b.yz()) - chroma * chroma).max(0.0).sqrt();
    (Vec3::new(a.x - b.x, chroma, hue) * WEIGHTS).length_squared()
}

impl UserPalette {
    /// Its darker and its lighter colour, if it has just two.
    pub(super) fn two_tones(&self) -> Option<[usize; 2]> {
        let by_lightness =
            |a: &&usize, b: &&usize| lab(self.colours[**a]).x.total_cmp(&lab(self.colours[**b]).x);
        let tones = [*self.usable.iter().min_by(by_lightness)?, *self.usable.iter().max_by(by_lightness)?];
        let [dark, light] = tones.map(|n| self.colours[n]);
        (dark != light && self.usable.iter().all(|&n| [dark, light].contains(&self.colours[n])))
            .then_some(tones)
    }
}

/// Two colours cannot show both light and shape. The ground takes one, shadows and all. Anything else takes the other,
/// but for steps that lie as far beyond the ground's lightness as eyes and highlights do.
fn in_two_tones(
    own: &[Vec3],
    ramp: &Ramp,
    [dark, light]: [usize; 2],
    ground: &[usize],
    is_ground: bool,
) -> Vec<usize> {
    let main = own.get(usize::from(ramp.first_lit)).map_or(0.0, |colour| colour.x);
    let tone = |colour: &Vec3| match ground.first() {
        _ if is_ground => [dark, light][usize::from(main > TWO_TONE_GROUND)],
        Some(&ground) if ground == dark => [dark, light][usize::from(colour.x > TWO_TONE_INK[0])],
        _ => [dark, light][usize::from(colour.x > TWO_TONE_INK[1])],
    };
    own.iter().map(tone).collect()
}

/// For each of `own`, an index into `palette`.
pub fn map_ramp(
    own: &[Rgb],
    ramp: &Ramp,
    palette: &UserPalette,
    ground: &[usize],
    is_ground: bool,
) -> Vec<usize> {
    let labs: Vec<Vec3> = palette.colours.iter().map(|&colour| lab(colour)).collect();
    let own: Vec<Vec3> = own.iter().map(|&colour| lab(colour)).collect();
    if let Some(tones) =
        palette.two_tones().filter(|_| is_ground && own.len() == ramp.values.len() || !ground.is_empty())
    {
        return in_two_tones(&own, ramp, tones, ground, is_ground);
    }
    let usable = || palette.usable.iter().copied();
    let by_lightness = |a: &usize, b: &usize| labs[*a].x.total_cmp(&labs[*b].x);
    let first_lit = usize::from(ramp.first_lit);

    // The cheapest way to reach each candidate of the latest step.
    let mut paths: Vec<(f32, Vec<usize>)> = vec![(0.0, Vec::new())];
    for (step, &wanted) in own.iter().enumerate() {
        let mut candidates: Vec<usize> = usable().collect();
        candidates.sort_by(|&a, &b| apart(labs[a], wanted).total_cmp(&apart(labs[b], wanted)));
        candidates.truncate(CANDIDATES);
        candidates.extend(usable().min_by(by_lightness).into_iter().chain(usable().max_by(by_lightness)));
        let main = if is_ground { step == first_lit } else { step == usize::from(ramp.main_step()) };
        let link = |from: usize, to: usize| {
            let change = labs[to] - labs[from];
            let least = if step == first_lit { JUMP } else { 0.0 };
            // The ground's two field steps must stay close, even if that makes them one.
            let stiffness = if is_ground && step == first_lit + 1 { 20.0 } else { KINK };
            stiffness * ((change - (wanted - own[step - 1])) * Vec3::new(1.0, 1.7, 1.7)).length_squared()
                + if change.x < least { BROKEN * (1.0 + least - change.x) } else { 0.0 }
        };
        let cheapest = |&to: &usize| {
            let hidden =
                if step >= usize::from(ramp.main_step()) && ground.contains(&to) { CAMOUFLAGE } else { 0.0 };
            let here = (apart(labs[to], wanted) + hidden) * if main { 3.0 } else { 1.0 };
            let ways = paths
                .iter()
                .map(|(cost, path)| (cost + here + path.last().map_or(0.0, |&from| link(from, to)), path));
            ways.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(cost, path)| (cost, [path, &[to][..]].concat()))
        };
        paths = candidates.iter().filter_map(cheapest).collect();
    }
    paths.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, path)| path).unwrap_or_default()
}
