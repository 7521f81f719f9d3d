//! Finds a model's eyes and nose: small patches on its head that stand out from what is round them. Traced, they would
//! come and go from frame to frame.

use super::Anchor;
use super::surface::{ACROSS, Sample, bounds, main_material, mean, utmost};
use crate::mesh::{Material, Posture, Sets};
use glam::{DVec2, DVec3, IVec3};
use std::collections::BTreeMap;

/// A mark is smaller than this share of the model's size.
const LARGEST: f64 = 0.085;
/// In OKLab, it is darker than its surround by the first, or differs in hue by the second.
const DARKER: f64 = 0.1;
const OTHER_HUE: f64 = 0.11;
const MAX_SPOTS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub at: Anchor,
    /// One H along its normal.
    pub beyond: Anchor,
    /// Its width and height, in H.
    pub size: DVec2,
    pub material: usize,
    /// The skin round an eye, if it has any.
    pub skin: Option<usize>,
}

impl Spot {
    pub(super) fn new(
        rest: &Posture,
        node: usize,
        at: DVec3,
        normal: DVec3,
        size: DVec2,
        material: usize,
    ) -> Self {
        let [at, beyond] = [at, at + normal].map(|at| Anchor::new(rest, node, at));
        Self { at, beyond, size, material, skin: None }
    }
}

/// The samples that are of one material and shell, and hang together.
fn patches<'a>(head: &[&'a Sample], gap: f64) -> Vec<Vec<&'a Sample>> {
    let (mut sets, mut cells) = (Sets::new(head.len()), BTreeMap::new());
    let cell = |own: &Sample| (own.at / gap).floor().as_ivec3();
    for (index, own) in (0..).zip(head) {
        sets.join(index, *cells.entry(((own.material, own.shell), cell(own).to_array())).or_insert(index));
    }
    for (&(material, at), &index) in &cells {
        let near = (0..13).map(|n| IVec3::from(at) + IVec3::new(n % 3, n / 3 % 3, n / 9) - 1);
        near.filter_map(|at| cells.get(&(material, at.to_array())))
            .for_each(|&other| sets.join(index, other));
    }
    let mut patches = BTreeMap::<u32, Vec<&Sample>>::new();
    (0..).zip(head).for_each(|(index, own)| patches.entry(sets.first(index)).or_default().push(own));
    patches.into_values().collect()
}

/// The eyes of an animal that has none, on each side of its head.
pub fn usual_eyes(head: &[&Sample], forward: DVec3, rest: &Posture) -> Vec<Spot> {
    let middle = mean(head.iter().copied(), |own| own.at);
    let eye = |side: f64| {
        let way = (0.75 * forward + side * DVec3::Z.cross(forward) + 0.4 * DVec3::Z).normalize();
        let own = utmost(head.iter().copied(), |own| (own.at - middle).normalize_or_zero().dot(way))?;
        Some(Spot::new(rest, own.node, own.at, way, DVec2::ZERO, own.material))
    };
    [1.0, -1.0].into_iter().filter_map(eye).collect()
}

/// `head` is the samples of the head and round it, and `size` the model's.
pub fn find(head: &[&Sample], materials: &[Material], rest: &Posture, size: f64) -> Vec<Spot> {
    const MAX_PATCHES: usize = 200;
    let (gap, middle) = (0.7 * size / ACROSS, mean(head.iter().copied(), |own| own.at));
    let lab = |own: &Sample| materials[own.material].lab.as_dvec3();
    let spot = |patch: Vec<&Sample>| {
        let ([low, high], at) =
            (bounds(patch.iter().map(|own| own.at)), mean(patch.iter().copied(), |own| own.at));
        let reach = high.distance(low) / 2.0 + 2.0 * gap;
        let round = || {
            head.iter()
                .copied()
                .filter(|own| own.material != patch[0].material && own.at.distance(at) < reach)
        };
        let contrast = mean(round(), lab) - lab(patch[0]);
        let strength = (contrast.x / DARKER)
            .max(contrast.with_x(0.0).length() / OTHER_HUE * f64::from(contrast.x.abs() < 2.0 * DARKER));
        // An eye may be a whole ball, so the way that it looks is taken from the face round it.
        let (outward, facing) = ((at - middle).normalize_or_zero(), mean(round(), |own| own.normal));
        let normal = (facing * facing.dot(outward).signum() + 0.5 * outward).normalize_or(DVec3::X);
        let (extent, area) = (high - low, patch.iter().map(|own| own.area).sum::<f64>());
        let spot = Spot::new(
            rest,
            patch[0].node,
            at,
            normal,
            DVec2::new(extent.truncate().max_element(), extent.z),
            patch[0].material,
        );
        let is_skin = |own: &&Sample| lab(own).x > 0.6 && lab(own).y > 0.02 && lab(own).z > 0.02;
        let area_of =
            |skin: bool| round().filter(|own| is_skin(own) == skin).map(|own| own.area).sum::<f64>();
        let skin = (2.0 * area_of(true) > area_of(false)).then(|| main_material(round().filter(is_skin)));
        (strength > 1.0 && round().count() > 0).then_some((strength * area.sqrt(), Spot { skin, ..spot }))
    };
    let is_small = |patch: &Vec<&Sample>| {
        let [low, high] = bounds(patch.iter().map(|own| own.at));
        (high - low).max_element() < LARGEST * size && patch.len() > 1
    };
    let mut spots: Vec<(f64, Spot)> =
        patches(head, gap).into_iter().filter(is_small).take(MAX_PATCHES).filter_map(spot).collect();
    spots.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = spots.first().map_or(0.0, |own| own.0);
    let spots: Vec<Spot> = spots.into_iter().take_while(|own| own.0 > 0.3 * best).map(|own| own.1).collect();
    // A brow would take the pixel of the eye under it.
    let is_brow = |own: &Spot| {
        spots.iter().any(|other| {
            let apart = own.at.at(rest) - other.at.at(rest);
            own.size.x > 1.5 * own.size.y && apart.z > apart.truncate().length() && apart.z < LARGEST * size
        })
    };
    // Where there is a face, what lies on a hood or a hat is no eye.
    let has_face = spots.iter().filter(|own| own.skin.is_some()).count() >= 2;
    spots
        .iter()
        .filter(|own| !is_brow(own) && (own.skin.is_some() || !has_face))
        .take(MAX_SPOTS)
        .copied()
        .collect()
}
