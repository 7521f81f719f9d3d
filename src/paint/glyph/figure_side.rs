//! A figure's glyph from the side or three-quarters: a run of rows to each column of the body, then legs, head,
//! tail and props. Legs round long and bodies round thin at these sizes, which most of the rules here correct.

use super::figure::Drawing;
use crate::grid::round;
use crate::paint::line::{line, polyline};
use crate::species::{Bearing, Letter, Part, Station};
use glam::{DVec2, DVec3, IVec2, dvec2, ivec2};

/// The body slopes with this share of what the camera's elevation would give it, and only from this size:
/// a smaller one reads better level.
const SLOPE: f64 = 0.75;
const SLOPES_FROM: f64 = 6.5;
/// Steeper views are drawn as this one, in radians.
const STEEPEST: f64 = 0.6;
/// From this size arms, and things held in the mouth, are drawn.
const DETAIL_FROM: f64 = 6.0;

/// Rows count up from the ground here, and a column covers from `low` up to `high`.
#[derive(Clone, Copy)]
struct Column {
    x: i32,
    low: i32,
    high: i32,
}

struct Side<'a, 'b> {
    drawing: &'a mut Drawing<'b>,
    /// Pixels to an H forward and upward, and the rows that the ground rises for each column.
    ahead: f64,
    up: f64,
    slope: f64,
    columns: Vec<Column>,
}

fn pixel(x: i32, row: i32) -> IVec2 {
    ivec2(x, -1 - row)
}

fn mean(stations: &[Station], value: impl Fn(&Station) -> f64) -> f64 {
    stations.iter().map(value).sum::<f64>() / stations.len() as f64
}

pub fn draw(drawing: &mut Drawing) {
    let (sin, cos) = drawing.figure.heading.sin_cos();
    let (height, elevation) = (drawing.figure.height, drawing.elevation.min(STEEPEST));
    let slopes = drawing.figure.size >= SLOPES_FROM && drawing.pose.bearing != Bearing::Upright;
    let slope = if slopes { SLOPE * sin * elevation.sin() / cos.abs().sqrt() } else { 0.0 };
    let mut side = Side { drawing, ahead: height * cos.abs().sqrt(), up: height, slope, columns: Vec::new() };
    match side.drawing.pose.bearing {
        Bearing::Standing | Bearing::Crouching => side.level_body(),
        Bearing::Upright => side.upright_body(),
        Bearing::Sitting | Bearing::Lying => side.resting_body(),
    }
    side.fill_body();
    side.legs();
    let snout = side.head();
    side.arms();
    side.tail();
    side.props(snout);
}

impl Side<'_, '_> {
    /// A point's place in columns, and in rows above level ground.
    fn place(&self, point: DVec3) -> DVec2 {
        dvec2(point.x * self.ahead, point.z * self.up)
    }

    /// The row of the ground under a column.
    fn ground(&self, x: i32) -> i32 {
        round(self.slope * (f64::from(x) + 0.5))
    }

    fn pixel_of(&self, point: DVec3) -> IVec2 {
        let place = self.place(point).floor().as_ivec2();
        pixel(place.x, place.y.max(0) + self.ground(place.x))
    }

    /// The columns that the torso spans.
    fn span(&self, least: i32) -> std::ops::Range<i32> {
        let ends = |side: f64| {
            self.drawing
                .torso
                .iter()
                .map(move |station| station.centre.x * self.ahead + side * 0.9 * station.radius * self.up)
        };
        let (rear, front) = (ends(-1.0).fold(f64::MAX, f64::min), ends(1.0).fold(f64::MIN, f64::max));
        let length = round(front - rear).max(least);
        let first = round(rear.midpoint(front) - f64::from(length) / 2.0);
        first..first + length
    }

    /// On four legs: level, deepened upward to the species' least depth, with its corners rounded.
    fn level_body(&mut self) {
        let (torso, rules, standing) =
            (self.drawing.torso, self.drawing.rules, self.drawing.pose.bearing == Bearing::Standing);
        // A gait's bob is under a pixel, and would only make the rows flicker, so it is measured at rest.
        let held = self.drawing.pose.keys[0].shift.z;
        let steady = self.drawing.pose.keys.len() == 1;
        let height = |station: &Station| if steady { station.rest.z + held } else { station.centre.z };
        let low =
            round(mean(torso, |s| height(s) - s.radius) * rules.leg_share * self.up).max(i32::from(standing));
        let back = round(mean(torso, |s| height(s) + s.radius) * self.up);
        let high = back.max(low + if standing { round(rules.least_depth * self.up) } else { 0 }).max(low + 1);
        let (rear, front) = (torso[0], torso[torso.len() - 1]);
        let rise = (front.centre.z - front.rest.z) - (rear.centre.z - rear.rest.z);
        let pitch = if rise.abs() > 0.12 {
            rise * self.up / ((front.centre.x - rear.centre.x) * self.ahead).max(1.0)
        } else {
            0.0
        };
        let span = self.span(if self.drawing.figure.size >= 3.5 { 3 } else { 2 });
        let middle = f64::from(span.start + span.end - 1) / 2.0;
        for x in span.clone() {
            let lift = self.ground(x) + round(pitch * (f64::from(x) - middle)).max(-low);
            let rounded = high - low >= 3 && (x == span.start || x == span.end - 1 && rules.round_front);
            let croup = self.drawing.figure.size >= rules.croup_from && f64::from(x) < middle - 0.5;
            self.columns.push(Column {
                x,
                low: low + lift,
                high: high + lift - i32::from(rounded) + i32::from(croup),
            });
        }
    }

    /// On two legs: a slab as thick as the torso, which steps forward if it leans.
    fn upright_body(&mut self) {
        let torso = self.drawing.torso;
        let (hips, chest) = (torso[0], torso[torso.len() - 1]);
        let (from, to) = (self.place(hips.centre), self.place(chest.centre));
        let broad = self
            .drawing
            .tubes(Part::Body)
            .next()
            .map_or(1.0, |(tube, _)| 1.0 + (tube.squash - 1.0) * self.drawing.figure.heading.sin().abs());
        let width = round(2.0 * mean(torso, |station| station.radius) * broad * self.up + 0.2).max(1);
        let low =
            round(from.y - 0.7 * hips.radius * self.up).max(i32::from(hips.centre.z > 2.0 * hips.radius));
        let high = round(to.y + 0.7 * chest.radius * self.up).max(low + 1);
        let lean = round(to.x - from.x);
        let first = round(from.x - f64::from(width) / 2.0);
        for x in first + lean.min(0)..first + width + lean.max(0) {
            let covers = |row: &i32| {
                (0..width).contains(
                    &(x - first - round(f64::from(lean * (row - low)) / f64::from((high - low - 1).max(1)))),
                )
            };
            if let (Some(bottom), Some(top)) = ((low..high).find(covers), (low..high).rfind(covers)) {
                self.columns.push(Column { x, low: bottom, high: top + 1 });
            }
        }
    }

    /// Sitting or lying: the torso's own outline, let down to the ground wherever it comes near.
    fn resting_body(&mut self) {
        let torso = self.drawing.torso;
        let balls: Vec<Station> = torso
            .windows(2)
            .flat_map(|pair| (0..4).map(|n| pair[0].lerp(&pair[1], f64::from(n) / 4.0)))
            .chain(torso.last().copied())
            .collect();
        for x in self.span(2) {
            let (mut low, mut high) = (f64::MAX, f64::MIN);
            for ball in &balls {
                let (place, radius) = (self.place(ball.centre), ball.radius * self.up);
                let squared = (radius + 0.35).powi(2) - (f64::from(x) + 0.5 - place.x).powi(2);
                if squared > 0.0 {
                    let half = squared.sqrt().min(radius);
                    (low, high) = (low.min(place.y - half), high.max(place.y + half));
                }
            }
            let grounded =
                self.drawing.pose.bearing == Bearing::Lying || low < 0.2 * self.up + 0.3 || low > high;
            let low = if grounded { 0 } else { round(low) };
            self.columns.push(Column {
                x,
                low: low + self.ground(x),
                high: round(high.max(0.0)).max(low + 1) + self.ground(x),
            });
        }
    }

    fn fill_body(&mut self) {
        let (rules, count) = (self.drawing.rules, self.columns.len());
        let deepest = self.columns.iter().map(|column| column.high - column.low).max().unwrap_or(0);
        let level = matches!(self.drawing.pose.bearing, Bearing::Standing | Bearing::Crouching);
        for (n, &Column { x, low, high }) in self.columns.iter().enumerate() {
            let within = |end: Option<(f64, Letter)>, n: usize| {
                end.filter(|end| (n as i32) < round(end.0 * count as f64).max(1) && count > 2)
            };
            let end = within(rules.rear, n).or(within(rules.front, count - 1 - n)).map(|end| end.1);
            for row in low..high {
                let belly =
                    rules.belly.filter(|_| level && row == low && deepest >= 3 && n > 0 && n + 1 < count);
                let plain = if row == high - 1 { rules.top } else { belly.unwrap_or(rules.body) };
                self.drawing.pixels.push((pixel(x, row), end.unwrap_or(plain)));
            }
            self.drawing.shadow.push(pixel(x, self.ground(x) - 1));
        }
    }

    fn legs(&mut self) {
        let (species, rules, size) = (self.drawing.species, self.drawing.rules, self.drawing.figure.size);
        let bearing = self.drawing.pose.bearing;
        let (rear, front) = (self.columns[0], self.columns[self.columns.len() - 1]);
        let thick = size >= rules.thick_legs_from && self.columns.len() >= 5;
        let biped = species.legs.len() == 2;
        // Near legs first. In a mirrored glyph the near side is the left one.
        let near = if self.drawing.figure.heading.cos() < 0.0 { 1.0 } else { -1.0 };
        let mut order: Vec<usize> = (0..species.legs.len()).collect();
        order.sort_by_key(|&leg| species.legs[leg].name.side != near);
        for index in order {
            let (leg, step) = (&species.legs[index], self.drawing.figure.skeleton.steps[index]);
            let (far, fore) = (leg.name.side != near, leg.foot.x > 0.1);
            let inward = if fore { -1 } else { 1 };
            let foot = self.pixel_of(step.foot.at);
            let (hip, foot) = match bearing {
                Bearing::Standing | Bearing::Crouching => {
                    let end = if fore { front } else { rear };
                    let rows = end.low - self.ground(end.x);
                    let stride = (step.foot.at.x - leg.foot.x * self.drawing.spec.build.length) * self.ahead;
                    // A leg leans only as far as it has rows to lean in, and hardly at all under the body.
                    let lean = round(0.75 * stride).clamp(-rows, rows);
                    let lean = if lean * inward > 0 {
                        lean.signum() * i32::from(self.columns.len() >= 6 + 2 * usize::from(thick))
                    } else {
                        lean
                    };
                    let x = end.x + if far { inward * (2 + i32::from(thick)) } else { 0 };
                    let lift = round(step.foot.at.z * self.up - 0.3).clamp(0, (rows - 1).max(0));
                    let lean = if far { 0 } else { lean };
                    (
                        pixel(x, end.low - 1 + self.ground(x) - self.ground(end.x)),
                        pixel(x + lean, self.ground(end.x) + lift),
                    )
                }
                Bearing::Upright if biped || !fore => {
                    let lowest = self
                        .columns
                        .iter()
                        .filter(|column| column.low == rear.low.min(front.low))
                        .map(|column| column.x);
                    let x =
                        foot.x.clamp(lowest.clone().min().unwrap_or(rear.x), lowest.max().unwrap_or(front.x));
                    let rows = rear.low.min(front.low);
                    let lean =
                        round(step.foot.at.x * self.ahead + 0.0001 * near).clamp(-rows.max(2), rows.max(2));
                    let x = if lean == 0 && !biped {
                        x
                    } else if lean > 0 || lean == 0 && !far {
                        front.x.min(x + 1).max(x)
                    } else {
                        x
                    };
                    (
                        pixel(x, (rows - 1).max(0)),
                        ivec2(if lean == 0 { x } else { foot.x }, foot.y.max(-rows.max(1))),
                    )
                }
                _ if far => continue,
                _ => {
                    let root = self.drawing.figure.skeleton.leg(species, index).0[1];
                    let hip = self.pixel_of(root);
                    (
                        if (hip.x - foot.x).abs() == 1 && bearing == Bearing::Sitting {
                            hip.with_x(foot.x)
                        } else {
                            hip
                        },
                        foot,
                    )
                }
            };
            let pixels: Vec<IVec2> = line(hip, foot)
                .map(|(at, _)| at)
                .filter(|_| hip.y <= pixel(hip.x, self.ground(hip.x)).y)
                .collect();
            // Four stubs side by side read as a comb, so a far leg needs clear ground round it.
            let gap = round(rules.far_legs_apart) - 1;
            let body =
                |at: IVec2| self.columns.iter().any(|column| column.x == at.x && -1 - at.y >= column.low);
            let crowded = pixels.iter().any(|&at| {
                (-gap..=gap).any(|x| self.drawing.has(at + IVec2::X * x) && !body(at + IVec2::X * x))
            });
            if far && !biped && (size < rules.far_legs_from || crowded) {
                continue;
            }
            for at in pixels {
                self.drawing.under(at, if far { rules.far_leg } else { rules.leg });
                if thick && !far {
                    self.drawing.under(at + IVec2::X * inward, rules.leg);
                }
            }
        }
    }

    /// Places the head's stamp at the body's top front corner, moved as far as the pose moves the head.
    /// Returns its foremost pixel.
    fn head(&mut self) -> IVec2 {
        let Drawing { figure, species, rules, torso, pose, .. } = *self.drawing;
        let (front, chest) = (self.columns[self.columns.len() - 1], torso[torso.len() - 1]);
        let (head, rest) =
            (figure.skeleton.joints[species.head.joint].at, species.joints[species.head.joint].at);
        let rest_from_chest =
            (rest - chest.rest).with_x((rest.x - chest.rest.x) * self.drawing.spec.build.length);
        let moved = self.place(head - chest.centre - rest_from_chest);
        // A nod of less than a pixel is left out, so that the head does not flicker.
        let moved = ivec2(round(moved.x - 0.2 * moved.x.signum()), round(moved.y - 0.2 * moved.y.signum()));
        let top = match pose.bearing {
            Bearing::Standing | Bearing::Crouching => {
                front.high - 1
                    + i32::from(rules.round_front && front.high - front.low >= 2 && self.is_rounded())
            }
            _ => self.columns.iter().map(|column| column.high - 1).max().unwrap_or(0),
        };
        let Some(stamp) = rules.heads[0].at(figure.size) else {
            let at = pixel(front.x + 1 + moved.x, (top + moved.y).max(self.ground(front.x)));
            self.drawing.over(at, rules.top);
            return at;
        };
        let lowest = stamp.pixels.iter().map(|pixel| pixel.0.y).max().unwrap_or(0);
        let anchor = pixel(front.x + moved.x, (top + moved.y).max(self.ground(front.x + 1) + lowest));
        if moved != IVec2::ZERO {
            let root = pixel(front.x, (front.high - 2).max(front.low));
            let nape = stamp
                .pixels
                .iter()
                .map(|pixel| anchor + pixel.0)
                .min_by_key(|at| at.distance_squared(root))
                .unwrap_or(anchor);
            line(root, nape).for_each(|(at, _)| self.drawing.under(at, rules.neck));
        }
        self.drawing.stamp(stamp, anchor);
        anchor + stamp.pixels.iter().map(|pixel| pixel.0).max_by_key(|at| (at.x, at.y)).unwrap_or_default()
    }

    fn is_rounded(&self) -> bool {
        self.columns.iter().any(|column| column.high - column.low >= 3)
    }

    /// Limbs that are not legs. The far one shows only where it swings clear.
    fn arms(&mut self) {
        let far_side = if self.drawing.figure.heading.cos() < 0.0 { -1.0 } else { 1.0 };
        for (tube, stations) in self.drawing.tubes(Part::Limb).filter(|(tube, _)| tube.leg.is_none()) {
            let pixels = polyline(
                &[stations[0], stations[stations.len() - 1]].map(|station| self.pixel_of(station.centre)),
            );
            for (n, &at) in pixels
                .iter()
                .enumerate()
                .filter(|_| self.drawing.figure.size >= DETAIL_FROM)
                .collect::<Vec<_>>()
            {
                let (hand, far) = (n + 1 == pixels.len(), tube.name.side == far_side);
                let letter = self.drawing.letter_of(tube, if hand { usize::MAX } else { 0 });
                if hand && !far {
                    self.drawing.over(at, letter)
                } else {
                    self.drawing.under(at, Letter { step: letter.step.saturating_sub(far.into()), ..letter })
                }
            }
        }
    }

    /// The chain is sampled more coarsely as the figure shrinks: a point to 3 px of size, and three at least.
    fn tail(&mut self) {
        let size = self.drawing.figure.size;
        let Some(rules) = self.drawing.rules.tail.as_ref().filter(|tail| size >= tail.from) else { return };
        let Some((_, stations)) = self.drawing.tubes(Part::Tail).next() else { return };
        let (rear, last) = (self.columns[0], stations.len() - 1);
        let count = round(size / 3.0).clamp(3, 3.max(last as i32 + 1)) as usize;
        let mut chosen: Vec<usize> =
            (0..count).map(|n| (n * last + count / 2) / (count - 1)).map(|n| n.min(last)).collect();
        // The turn of the tail is its lowest station, if that lies between its ends.
        let lowest =
            (0..=last).min_by(|&a, &b| stations[a].centre.z.total_cmp(&stations[b].centre.z)).unwrap_or(0);
        let curls = lowest > 0 && lowest < last;
        if curls {
            chosen[count - 2] = lowest;
            chosen.sort_unstable();
        }
        let root_row = if self.drawing.pose.bearing == Bearing::Sitting {
            rear.low
        } else {
            (rear.high - 1).max(rear.low)
        };
        let root = pixel(rear.x, root_row);
        let place = |n: usize| {
            let offset = self.place(stations[n].centre - stations[0].centre);
            let x = rear.x + round(offset.x - if n > 0 { 0.3 } else { 0.0 });
            // It keeps off the ground while the figure stands, or it would read as another leg.
            let floor = self.ground(x) + i32::from(rear.low - self.ground(rear.x) > 1);
            pixel(x, (root_row + round(offset.y) + self.ground(x) - self.ground(rear.x)).max(floor))
        };
        let mut points: Vec<IVec2> = chosen.iter().map(|&n| if n == 0 { root } else { place(n) }).collect();
        if curls {
            points[count - 2].x = points[count - 2].x.min(rear.x - 1);
            points[count - 1].x = points[count - 1].x.min(points[count - 2].x - 1);
        }
        // The tip lies above the tail's lowest pixel. On the ground it reads as a hoof.
        let bottom = points[1..count - 1].iter().map(|at| at.y).max().unwrap_or(root.y);
        if rules.tip.is_some() {
            points[count - 1].y = points[count - 1].y.min(bottom - 1);
        }
        let pixels: Vec<IVec2> =
            points.windows(2).flat_map(|pair| line(pair[0], pair[1]).skip(1)).map(|(at, _)| at).collect();
        pixels
            .iter()
            .take(pixels.len().saturating_sub(1))
            .for_each(|&at| self.drawing.under(at, rules.letter));
        self.drawing.over(points[count - 1], rules.tip.unwrap_or(rules.letter));
    }

    /// What the mouth holds is two pixels under the snout. Any other prop is a line behind the figure.
    fn props(&mut self, snout: IVec2) {
        for (tube, stations) in self.drawing.tubes(Part::Prop) {
            let letter = self.drawing.letter_of(tube, 0);
            if tube.stations[0].0 == self.drawing.species.head.joint {
                let hanging =
                    if snout.y < -2 { [IVec2::Y, 2 * IVec2::Y] } else { [IVec2::X, IVec2::new(1, -1)] };
                if self.drawing.figure.size >= DETAIL_FROM
                    && !self.drawing.pixels.iter().any(|pixel| pixel.1.material == letter.material)
                {
                    hanging.into_iter().for_each(|step| self.drawing.over(snout + step, letter));
                }
                continue;
            }
            let wide = 2.0 * stations[0].radius * self.up >= 1.5;
            let ends =
                [stations[0], stations[stations.len() - 1]].map(|station| self.pixel_of(station.centre));
            // A prop that stands on the ground stands clear in front of the head.
            let standing = stations[0].centre.z <= 0.0;
            let [from, to] = if standing {
                ends.map(|end| end.with_x(snout.x.max(self.columns[self.columns.len() - 1].x) + 1))
            } else {
                ends
            };
            for (at, _) in line(from, to) {
                self.drawing.under(at, letter);
                if wide {
                    self.drawing
                        .under(at + IVec2::X, Letter { step: letter.step.saturating_sub(1), ..letter });
                }
            }
        }
    }
}
