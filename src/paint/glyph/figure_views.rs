//! A figure's glyph from the front, from the back, from above, and as a dot.

use super::figure::Drawing;
use crate::grid::{Rect, centre, pixel_at, round};
use crate::paint::line::{line, polyline};
use crate::species::{Bearing, Facing, Letter, Part, Station};
use glam::{DVec2, DVec3, IVec2, dvec2, ivec2};

pub fn dot(drawing: &mut Drawing) {
    drawing.over(ivec2(0, -1), drawing.rules.top);
    if drawing.figure.size >= 1.5 {
        let upright = drawing.pose.bearing == Bearing::Upright;
        drawing.over(if upright { ivec2(0, -2) } else { ivec2(-1, -1) }, drawing.rules.body);
    }
}

/// The body is a block on two legs. Its length shows as height, as far as the camera looks down on it.
pub fn head_on(drawing: &mut Drawing, facing: Facing) {
    let Drawing { figure, species, rules, torso, pose, .. } = *drawing;
    let (scale, front) = (figure.height, facing == Facing::Front);
    let (sin, cos) = (0.85 * drawing.elevation.min(0.8)).sin_cos();
    let away = if front { -1.0 } else { 1.0 };
    let row = |point: DVec3| (point.z * cos + away * point.x * sin) * scale;
    let stamp = rules.heads[if front { 1 } else { 2 }].at(figure.size);

    // The body is as wide as the head or wider, and centred under it.
    let squash = drawing.tubes(Part::Body).next().map_or(1.0, |(tube, _)| tube.squash);
    let girth =
        2.0 * torso.iter().map(|station| station.radius).fold(0.0, f64::max) * squash.max(1.0) * scale + 0.4;
    let odd = stamp.map_or(round(girth), |stamp| stamp.rect.size().x) & 1;
    let width = (2 * round((girth - f64::from(odd)) / 2.0) + odd).max(2 - odd);
    let left = -(width + 1) / 2 + odd;
    let nearest = if front == (pose.bearing != Bearing::Upright) { torso[torso.len() - 1] } else { torso[0] };
    let nearest = if pose.bearing == Bearing::Upright { torso[0] } else { nearest };
    let ground = round(row(nearest.centre.with_z(0.0)));
    let legs = match pose.bearing {
        Bearing::Sitting | Bearing::Lying => 0,
        bearing => round((nearest.centre.z - nearest.radius) * rules.leg_share * cos * scale)
            .max(i32::from(bearing != Bearing::Crouching)),
    };
    let top = torso
        .iter()
        .map(|station| row(station.centre) + 0.9 * station.radius * scale)
        .fold(f64::MIN, f64::max);
    let (low, high) = (ground + legs, round(top).max(ground + legs + 1));
    let end = if front { rules.front } else { rules.rear }.map(|end| end.1);
    for at in Rect::new(ivec2(left, -high), ivec2(left + width, -low)).pixels() {
        let corner = at.y == -high && width >= 4 && (at.x == left || at.x == left + width - 1);
        let near_end = end.filter(|_| -at.y - low <= round(0.4 * scale).max(1));
        if !corner {
            drawing.over(at, near_end.unwrap_or(if at.y == -high { rules.top } else { rules.body }));
        }
    }
    drawing.shadow.extend((left..left + width).map(|x| ivec2(x, -ground)));
    let in_view = |leg: &crate::species::Leg| {
        species.legs.len() == 2 || (leg.foot.x > 0.1) == (front && pose.bearing != Bearing::Upright)
    };
    for (leg, step) in species.legs.iter().zip(&figure.skeleton.steps).filter(|(leg, _)| in_view(leg)) {
        let on_left = (leg.name.side > 0.0) != front;
        let lift = i32::from(step.foot.at.z > 0.04 && legs > 1);
        // Two legs with no gap between them are told apart by tone.
        let letter = if width == 2 && !on_left { rules.far_leg } else { rules.leg };
        (ground + lift..low).for_each(|row| {
            drawing.under(ivec2(if on_left { left } else { left + width - 1 }, -1 - row), letter)
        });
    }
    for (tube, stations) in
        drawing.tubes(Part::Limb).filter(|(tube, _)| tube.leg.is_none() && figure.size >= 7.0)
    {
        let x = if (tube.name.side > 0.0) != front { left - 1 } else { left + width };
        let hand = ivec2(x, -1 - row(stations[stations.len() - 1].centre).floor() as i32);
        for (at, t) in line(ivec2(x, -high), hand) {
            drawing.under(at, drawing.letter_of(tube, if t == 1.0 { usize::MAX } else { 0 }));
        }
    }

    let head = figure.skeleton.joints[species.head.joint].at;
    let head_row = (row(head).floor() as i32).max(if front { ground + 1 } else { high - 1 });
    match stamp {
        Some(stamp) => {
            // Its `+` marks the row of the head's joint, and it is centred across the body.
            let anchor = ivec2(left + (width - stamp.rect.size().x) / 2 - stamp.rect.min.x, -1 - head_row);
            for &(at, letter) in &stamp.pixels {
                if front { drawing.over(anchor + at, letter) } else { drawing.under(anchor + at, letter) }
            }
        }
        None => drawing.over(ivec2(left + width / 2, -1 - head_row), rules.top),
    }

    // The tail swings out to one side, where it can be seen.
    let Some(tail) = rules.tail.as_ref().filter(|tail| figure.size >= tail.from) else { return };
    let Some((_, stations)) = drawing.tubes(Part::Tail).next() else { return };
    let (root, tip) = (stations[0].centre, stations[stations.len() - 1].centre);
    let start = ivec2(left + width / 2, -1 - (row(root).floor() as i32).clamp(low, high - 1));
    let lowest = stations.iter().map(|station| station.centre.z).fold(f64::MAX, f64::min);
    let bend = ivec2(left + width, (start.y + round((root.z - lowest) * scale * 0.7)).min(-1 - ground));
    let end = ivec2(bend.x + 1, bend.y - round((tip.z - lowest) * scale * 0.8).max(1));
    line(start, bend).chain(line(bend, end)).for_each(|(at, _)| drawing.under(at, tail.letter));
    drawing.over(end, tail.tip.unwrap_or(tail.letter));
}

/// No legs show: a lozenge along the heading, a head, and a tail.
pub fn from_above(drawing: &mut Drawing) {
    let Drawing { figure, species, rules, torso, .. } = *drawing;
    let (sin, cos) = figure.heading.sin_cos();
    let (ahead, (rise, fall)) =
        (dvec2(cos.abs(), -sin * drawing.elevation.sin()), drawing.elevation.sin_cos());
    let place = |point: DVec3| (ahead * point.x - DVec2::Y * point.z * fall) * figure.height + 0.5 * rise;
    let blob =
        |drawing: &mut Drawing, from: &Station, to: &Station, broad: f64, letter: &dyn Fn(f64) -> Letter| {
            let (a, b) = (place(from.centre), place(to.centre));
            let radius = (from.radius.max(to.radius) * broad * figure.height).max(0.55);
            for at in Rect::covering(a.min(b) - radius, a.max(b) + radius).pixels() {
                let t = ((centre(at) - a).dot(b - a) / (b - a).length_squared().max(1e-9)).clamp(0.0, 1.0);
                if centre(at).distance(a.lerp(b, t)) <= radius {
                    drawing.over(at, letter(t));
                }
            }
            line(pixel_at(a), pixel_at(b)).for_each(|(at, t)| drawing.under(at, letter(t)));
        };
    let body = |t: f64| {
        rules
            .rear
            .filter(|end| t < end.0 / 2.0)
            .or(rules.front.filter(|end| t > 1.0 - end.0 / 2.0))
            .map_or(rules.top, |end| end.1)
    };
    let broad = drawing.tubes(Part::Body).next().map_or(1.0, |(tube, _)| tube.squash.max(0.95));
    blob(drawing, &torso[0], &torso[torso.len() - 1], broad, &body);
    // Its lower edge turns from the light.
    let edge: Vec<IVec2> = drawing
        .pixels
        .iter()
        .filter(|pixel| pixel.1 == rules.top)
        .map(|pixel| pixel.0)
        .filter(|&at| !drawing.has(at + IVec2::Y) && drawing.has(at - IVec2::Y))
        .collect();
    edge.into_iter().for_each(|at| drawing.over(at, rules.body));
    drawing.shadow.extend(drawing.pixels.iter().map(|pixel| pixel.0 + IVec2::Y));

    if let (Some(tail), Some((_, stations))) =
        (rules.tail.as_ref().filter(|tail| figure.size >= tail.from), drawing.tubes(Part::Tail).next())
    {
        let tip = pixel_at(place(stations[stations.len() - 1].centre));
        polyline(&[pixel_at(place(stations[0].centre)), tip])
            .into_iter()
            .for_each(|at| drawing.under(at, tail.letter));
        drawing.over(tip, tail.tip.unwrap_or(tail.letter));
    }
    let Some((tube, skull)) = drawing.tubes(Part::Head).next() else { return };
    let face = Letter { step: rules.top.step, ..drawing.letter_of(tube, 0) };
    line(pixel_at(place(torso[torso.len() - 1].centre)), pixel_at(place(skull[0].centre)))
        .for_each(|(at, _)| drawing.under(at, rules.neck));
    blob(drawing, &skull[0], &skull[0], 1.0, &|_| face);
    for (tube, stations) in drawing.tubes(Part::Antler).filter(|_| figure.size >= 5.0).take(2) {
        let (root, tip) = (stations[0].centre, stations[stations.len() - 1].centre);
        let spread = ahead.perp() * tip.y * figure.height;
        line(pixel_at(place(root)), pixel_at(place(tip) + spread))
            .skip(1)
            .for_each(|(at, _)| drawing.over(at, drawing.letter_of(tube, 0)));
    }
    // The foremost pixel of the side view's head, such as a pale muzzle, shows which way it faces.
    let snout = rules.heads[0]
        .at(figure.size)
        .and_then(|stamp| stamp.pixels.iter().max_by_key(|pixel| (pixel.0.x, pixel.0.y)));
    let joint = figure.skeleton.joints[species.head.joint];
    if let Some(&(_, letter)) = snout {
        drawing.over(
            pixel_at(
                place(joint.at)
                    + ahead.normalize_or_zero() * (skull[0].radius * figure.height + 0.3).max(1.0),
            ),
            letter,
        );
    }
}
