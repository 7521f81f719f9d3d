//! Lays a stone or a log on top of what is already there.

use super::spacing::Footing;
use super::{Kind, Object};
use glam::{DVec2, dvec2};

/// Things nestle: they sink this far into the depth that they would need if they were round.
const NESTLE: f64 = 0.95;
/// The least share of its length between the two points that a log rests on.
const MIN_STANCE: f64 = 0.15;

/// Raises `object`, and tilts it if it is a log, until it rests on the ground or on some of `under`.
pub fn settle(object: &mut Object, px_per_m: f64, under: impl IntoIterator<Item = Footing>) {
    let Some(own) = Footing::of(object, px_per_m) else { return };
    let between = |pair: [f64; 2], t: f64| pair[0] + (pair[1] - pair[0]) * t;
    let is_log = matches!(object.kind, Kind::Log(_));
    // How far each of some points along it must rise.
    let mut rises = vec![0.0_f64; if is_log { 33 } else { 3 }];
    let last = rises.len() - 1;
    let share = |n: usize| n as f64 / last as f64;
    for other in under
        .into_iter()
        .filter(|other| other.half_depth[0] > 0.0 && own.distance(other) < own.radius + other.radius)
    {
        for (n, rise) in rises.iter_mut().enumerate() {
            let (t, distance) = other.nearest(own.ends[0].lerp(own.ends[1], share(n)));
            let overlap = 1.0 - (distance / (own.radius + other.radius)).powi(2);
            if overlap > 0.0 {
                let apart = (between(own.half_depth, share(n)) + between(other.half_depth, t))
                    * overlap.sqrt()
                    * NESTLE;
                *rise = rise.max(between(other.middle, t) + apart - between(own.middle, share(n)));
            }
        }
    }
    let Kind::Log(log) = &mut object.kind else {
        object.at.z += rises.into_iter().fold(0.0, f64::max);
        return;
    };
    // A log rests on two points that leave no other above it, and of those on the pair that holds its middle
    // lowest. Points close together are one support, on which it would not balance.
    let mut rests: Vec<DVec2> = Vec::new();
    for point in rises.iter().enumerate().map(|(n, &rise)| dvec2(share(n), rise)) {
        while rests.last_chunk().is_some_and(|&[a, b]| (b - a).perp_dot(point - a) >= 0.0) {
            rests.pop();
        }
        rests.push(point);
    }
    let lie = |pair: &[DVec2]| {
        let slope = (pair[1].y - pair[0].y) / (pair[1].x - pair[0].x);
        (pair[1].x - pair[0].x < MIN_STANCE, pair[0].y + slope * (0.5 - pair[0].x), slope)
    };
    let (_, rise, slope) =
        rests.windows(2).map(lie).min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).unwrap_or_default();
    object.at.z += rise;
    log.pitch += slope.atan2(own.ends[0].distance(own.ends[1])).to_degrees();
}
