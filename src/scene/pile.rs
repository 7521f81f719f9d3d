//! Lays a stone or a log on top of what is already there.

use super::spacing::Footing;
use super::{Kind, Object};

/// Things nestle: they sink this far into the depth that they would need if they were round.
const NESTLE: f64 = 0.9;

/// Raises `object`, and tilts it if it is a log, until it rests on the ground or on some of `under`.
pub fn settle<'a>(object: &mut Object, px_per_m: f64, under: impl IntoIterator<Item = &'a Footing>) {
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
    // A log rests on the two points, one each side of its middle, that hold the middle highest.
    let lines = (0..=last / 2).flat_map(|a| (last / 2 + 1..=last).map(move |b| (a, b))).map(|(a, b)| {
        let slope = (rises[b] - rises[a]) / (share(b) - share(a));
        (rises[a] + slope * (0.5 - share(a)), slope)
    });
    let (rise, slope) =
        lines.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))).unwrap_or_default();
    object.at.z += rise;
    log.pitch += slope.atan2(own.ends[0].distance(own.ends[1])).to_degrees();
}
