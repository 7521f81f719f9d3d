//! The way that a figure goes: straight stretches, rounded bends, and turns on the spot.

use glam::{DMat2, DVec2, DVec3};

/// Turning on the spot takes as many steps as walking this many H for each degree.
pub const TURNING: f64 = 0.9 / 120.0;
/// A corner up to this sharp is rounded in stride, from this many H before it. At a sharper one the figure stops.
const BEND: f64 = 60.0;
const BEND_REACH: f64 = 1.2;
const BEND_KNOTS: u8 = 6;

/// A place and a heading.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stand {
    pub at: DVec3,
    pub heading: f64,
}

/// How the ground that is drawn round a figure differs from the true one. The default is not at all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lag {
    /// The figure is drawn this far short of its place.
    pub behind: DVec2,
    /// Takes a step over the ground to the step that it shows as.
    pub skew: DMat2,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Tail {
    Stop,
    Onward,
    /// It goes round the stretch between these two efforts for ever.
    Laps(f64, f64),
}

/// It is measured in effort: metres walked, with turning counted as walking.
#[derive(Clone, Debug)]
pub struct Route {
    knots: Vec<(f64, Stand)>,
    tail: Tail,
    /// The figure's H.
    height: f64,
}

/// The angle that turns `from` to `to` the short way, in degrees.
pub fn turn_between(from: f64, to: f64) -> f64 {
    (to - from + 180.0).rem_euclid(360.0) - 180.0
}

/// The heading of a step, unless it goes nowhere on the ground.
pub fn heading_of(step: DVec3) -> Option<f64> {
    (step.truncate().length() > 1e-9).then(|| step.truncate().to_angle().to_degrees())
}

impl Stand {
    pub fn ahead(self, metres: f64) -> Self {
        Self { at: self.at + (DVec2::from_angle(self.heading.to_radians()) * metres).extend(0.0), ..self }
    }

    pub fn lerp(self, other: Self, t: f64) -> Self {
        Self {
            at: self.at.lerp(other.at, t),
            heading: self.heading + turn_between(self.heading, other.heading) * t,
        }
    }

    /// The effort of getting to another.
    pub fn effort(self, other: Self, height: f64) -> f64 {
        let step = other.at - self.at;
        let turning = turn_between(self.heading, other.heading).abs() * TURNING * height;
        step.truncate().length().max(step.z.abs()).max(turning)
    }

    /// Where a point of a figure's own axes at `other` lies in its axes here, as that is drawn.
    pub fn sees(self, other: Self, point: DVec2, lag: Lag, height: f64) -> DVec2 {
        let turned = |degrees: f64, point: DVec2| DVec2::from_angle(degrees.to_radians()).rotate(point);
        turned(-self.heading, lag.skew * (other.at - self.at).truncate() + lag.behind) / height
            + turned(other.heading - self.heading, point)
    }
}

impl Route {
    /// Turns on the spot, and then either goes on for ever or stops.
    pub fn turning(from: Stand, heading: f64, onward: bool, height: f64) -> Self {
        let tail = if onward { Tail::Onward } else { Tail::Stop };
        let mut route = Self { knots: vec![(0.0, from)], tail, height };
        route.add(Stand { heading, ..from });
        route
    }

    /// Through some points, and if it `repeats`, back to the start and round again.
    pub fn through(from: Stand, points: &[DVec3], repeats: bool, height: f64) -> Self {
        let mut all = vec![from.at];
        all.extend(points);
        all.dedup();
        if repeats && all.len() > 1 && all.last() == all.first() {
            all.pop();
        }
        let lap = all.len();
        let repeats = repeats && lap > 1;
        if repeats {
            // The first lap starts from a stand. The way from its first corner to that corner again is what repeats.
            all = all.iter().copied().cycle().take(lap + 3).collect();
        }
        let mut route = Self { knots: vec![(0.0, from)], tail: Tail::Stop, height };
        let mut arrivals = vec![0.0];
        for n in 1..all.len() {
            let (last, corner) = (route.last().1, all[n]);
            let heading = heading_of(corner - all[n - 1]).unwrap_or(last.heading);
            route.add(Stand { heading, ..last });
            let next = all.get(n + 1).filter(|&&next| {
                heading_of(next - corner).is_some_and(|onward| turn_between(heading, onward).abs() <= BEND)
            });
            let Some(&next) = next else {
                route.add(Stand { at: corner, heading });
                arrivals.push(route.last().0);
                continue;
            };
            let reach =
                (BEND_REACH * height).min(corner.distance(all[n - 1]).min(corner.distance(next)) / 2.0);
            let [enter, leave] = [all[n - 1], next].map(|end| corner.move_towards(end, reach));
            for t in (0..=BEND_KNOTS).map(|knot| f64::from(knot) / f64::from(BEND_KNOTS)) {
                let (a, b) = (enter.lerp(corner, t), corner.lerp(leave, t));
                route.add(Stand { at: a.lerp(b, t), heading: heading_of(b - a).unwrap_or(heading) });
            }
            arrivals.push(route.last().0);
        }
        if repeats && arrivals[1 + lap] > arrivals[1] {
            route.tail = Tail::Laps(arrivals[1], arrivals[1 + lap]);
        }
        route
    }

    fn last(&self) -> (f64, Stand) {
        self.knots[self.knots.len() - 1]
    }

    fn add(&mut self, stand: Stand) {
        let (effort, last) = self.last();
        let more = last.effort(stand, self.height);
        if more > 1e-9 * self.height {
            self.knots.push((effort + more, stand));
        }
    }

    /// The effort at which it stops, if it does.
    pub fn end(&self) -> Option<f64> {
        (self.tail == Tail::Stop).then(|| self.last().0)
    }

    /// The effort of going round once, if it goes round.
    pub fn lap(&self) -> Option<f64> {
        if let Tail::Laps(from, to) = self.tail { Some(to - from) } else { None }
    }

    pub fn goes_onward(&self) -> bool {
        self.tail == Tail::Onward
    }

    /// Whether its first step takes it anywhere, and is no turn on the spot.
    pub fn starts_moving(&self) -> bool {
        self.knots.len() == 1 && self.goes_onward() || self.stand(1e-6 * self.height).at != self.knots[0].1.at
    }

    /// Where some effort brings it. Before its start it is taken to have come straight.
    pub fn stand(&self, effort: f64) -> Stand {
        let effort = match self.tail {
            Tail::Laps(from, to) if effort > to => from + (effort - from) % (to - from),
            _ => effort,
        };
        match self.knots.partition_point(|knot| knot.0 <= effort) {
            0 => self.knots[0].1.ahead(effort),
            next if next < self.knots.len() => {
                let ((start, from), (end, to)) = (self.knots[next - 1], self.knots[next]);
                from.lerp(to, (effort - start) / (end - start))
            }
            _ if self.goes_onward() => self.last().1.ahead(effort - self.last().0),
            _ => self.last().1,
        }
    }
}
