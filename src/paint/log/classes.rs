//! The steps across a run of a log, from its lit side.

use crate::grid::round;
use crate::paint::sprite::Mark;

/// Lit edge, light, halftone, core shadow, reflected rim.
const STEPS: [u8; 5] = [5, 6, 4, 2, 3];
/// Where each class gives way to the next, in degrees round the axis from the fullest light.
const BOUNDARIES: [f64; 4] = [4.0, -13.0, -42.0, -69.0];

/// For runs of one to four pixels: the steps in sun, the steps in shadow or under cloud, and the contact.
/// A contact at every thickness would make small logs heavy black bars.
const THIN: [(&[u8], &[u8], Option<Mark>); 4] = [
    (&[6], &[3], Some(Mark::SoftContact)),
    (&[6, 1], &[3, 1], None),
    (&[6, 4, 1], &[3, 2, 1], None),
    (&[5, 6, 4, 2], &[3, 3, 2, 1], Some(Mark::Contact)),
];

pub fn is_thin(length: i32) -> bool {
    length as usize <= THIN.len()
}

pub fn thin_step(length: i32, inset: i32, dull: bool) -> u8 {
    let (sunlit, shadowed, _) = THIN[(length as usize).clamp(1, THIN.len()) - 1];
    let steps = if dull { shadowed } else { sunlit };
    steps[(inset as usize).min(steps.len() - 1)]
}

pub fn contact(length: i32) -> Option<Mark> {
    THIN.get(length as usize - 1).map_or(Some(Mark::Contact), |thin| thin.2)
}

/// Where the fullest light is put, from the sun's angle round the axis: that is measured from the line of
/// sight toward the lit side. Unshifted, a log would be all rim.
pub fn fullest_light(sun_degrees: f64) -> f64 {
    (((sun_degrees + 90.0).rem_euclid(360.0) - 90.0) / 2.0).clamp(15.0, 55.0)
}

/// For each boundary between two classes, how far it is from the lit side, in radii.
pub fn boundaries(fullest: f64) -> [f64; 4] {
    BOUNDARIES.map(|angle| 1.0 - (fullest + angle).to_radians().sin())
}

/// The step `inset` pixels into a run of five or more. `wander` moves each boundary, in pixels.
pub fn step(length: i32, inset: i32, boundaries: [f64; 4], wander: impl Fn(usize) -> f64) -> u8 {
    let mut boundary = 0;
    for (class, radii) in boundaries.into_iter().enumerate() {
        let exact = f64::from(length) * radii / 2.0;
        let widened = round(if class == 0 { exact / 2.0 } else { exact } + wander(class));
        // Each class keeps a pixel.
        boundary = widened.max(boundary + 1).min(length - (BOUNDARIES.len() - class) as i32);
        if inset < boundary {
            return STEPS[class];
        }
    }
    STEPS[4]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_part_at_their_angles_round_the_axis() {
        // On a run this long, rounding and widening hardly move the three lower boundaries.
        let (length, fullest) = (1000, 30.0);
        let angle =
            |inset: i32| (1.0 - f64::from(2 * inset) / f64::from(length)).asin().to_degrees() - fullest;
        let start = |class: u8| {
            (0..length).find(|&inset| step(length, inset, boundaries(fullest), |_| 0.0) == class).unwrap()
        };
        let starts = [2 * start(6), start(4), start(2), start(3)].map(|inset| angle(inset).round());
        assert_eq!(starts, [4.0, -13.0, -42.0, -69.0]);
    }

    #[test]
    fn every_run_from_five_pixels_has_the_five_classes_in_order() {
        for (length, sun) in
            (5..40).flat_map(|length| (-90..270).step_by(15).map(move |sun| (length, f64::from(sun))))
        {
            let mut steps: Vec<u8> = (0..length)
                .map(|inset| step(length, inset, boundaries(fullest_light(sun)), |_| 0.0))
                .collect();
            steps.dedup();
            assert_eq!(steps, [5, 6, 4, 2, 3]);
        }
    }
}
