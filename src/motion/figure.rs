//! Plays a figure's behaviour as a chain of segments, each one pose on one route. Time is in frames.
//!
//! A figure stands still while it blends into or out of a gait, stepping its feet into place by turns. So a planted
//! foot never slides, even as it starts or stops.

use super::herd::Herd;
use super::route::{Lag, Route, Stand, heading_of};
use super::{BLEND, Clock, Scale, pose_travel};
use crate::scene::{Behaviour, Command, Figure, Kind, Object};
use crate::species::{Skeleton, Species};
use glam::{DVec2, DVec3};
use std::rc::Rc;
use std::sync::Arc;

/// A film left to find its own length holds its last pose this many seconds.
const HOLD: f64 = 0.5;
/// Under this size there are no feet to plant, and under this travel in a cycle a stride has no give. In pixels.
const MIN_SIZE: f64 = 3.0;
const MIN_TRAVEL: f64 = 4.0;

pub struct FigureAnimator<'a> {
    pub object: &'a Object,
    figure: &'a Figure,
    species: &'a Species,
    behaviour: &'a Behaviour,
    herd: Option<&'a Herd>,
    clock: Clock,
    scale: Scale,
    /// H, in metres.
    pub height: f64,
}

#[derive(Clone)]
struct Segment {
    start: f64,
    /// How long it keeps its first phase and place.
    wait: f64,
    pose: usize,
    phase: f64,
    period: f64,
    /// Effort a cycle.
    advance: f64,
    route: Rc<Route>,
    effort: f64,
    /// Whether it starts in full stride.
    flying: bool,
    /// The pose that follows when the route or the action is over.
    then: usize,
}

/// The segment that is on, and the one that it blends from.
struct Playing {
    now: Segment,
    before: Option<Segment>,
}

impl Segment {
    fn cycles(&self, time: f64) -> f64 {
        (time - self.start - self.wait).max(0.0) / self.period
    }

    fn effort(&self, time: f64) -> f64 {
        self.effort + self.cycles(time) * self.advance
    }

    fn stand(&self, time: f64) -> Stand {
        self.route.stand(self.effort(time))
    }

    /// When it comes to the end of its route, if it does.
    fn arrival(&self) -> Option<f64> {
        let end = self.route.end().filter(|_| self.advance > 0.0)?;
        Some(self.start + self.wait + (end - self.effort) / self.advance * self.period)
    }
}

impl Playing {
    fn begin(&mut self, segment: Segment) {
        self.before = Some(std::mem::replace(&mut self.now, segment));
    }
}

impl<'a> FigureAnimator<'a> {
    pub fn new(
        object: &'a Object,
        behaviour: &'a Behaviour,
        herd: Option<&'a Herd>,
        clock: Clock,
        scale: Scale,
    ) -> Option<Self> {
        let Kind::Figure(figure) = &object.kind else { return None };
        let scale = scale.at(object.at);
        let (species, height) = (&*figure.breed.species, scale.height(object, figure));
        Some(Self { object, figure, species, behaviour, herd, clock, scale, height })
    }

    fn pose(&self, name: &Option<String>) -> Option<usize> {
        self.species.poses.iter().position(|pose| Some(&pose.name) == name.as_ref())
    }

    fn travels(&self, pose: usize) -> bool {
        self.species.poses[pose].advance() > 0.0 && !self.behaviour.on_the_spot
    }

    /// This pose if it is a gait, or else the species' first.
    fn gait(&self, pose: usize) -> usize {
        self.species.first_gait().filter(|_| !self.travels(pose)).unwrap_or(pose)
    }

    /// The pose to take after this one is over, or after the walk that it asks for.
    fn rest(&self, pose: usize) -> usize {
        let held = |pose: &usize| self.species.poses[*pose].gait.is_none() && !self.species.poses[*pose].once;
        self.pose(&self.behaviour.rest).or(Some(pose).filter(held)).unwrap_or(0)
    }

    /// Whether a figure that has played a pose stays as that ends: after a death, or in its pose of rest.
    fn stays_in(&self, pose: usize) -> bool {
        let own = &self.species.poses[pose];
        own.once && (own.stays || self.pose(&self.behaviour.rest) == Some(pose))
    }

    /// Whether an action is played again and again, as it is in a loop that has nothing else.
    fn replays(&self) -> bool {
        self.clock.looped.is_some() && self.behaviour.timeline.is_empty()
    }

    fn period(&self, pose: usize, cycle: Option<f64>) -> f64 {
        let cycle = cycle.or(self.behaviour.opening.cycle.filter(|_| pose == self.figure.pose));
        self.clock.period(cycle.unwrap_or_else(|| self.species.poses[pose].seconds(self.species)))
    }

    /// Its speed when it wanders, in metres a frame.
    pub fn speed(&self) -> f64 {
        let gait = self.gait(self.figure.pose);
        self.species.poses[gait].advance() * self.height / self.period(gait, None)
    }

    /// A segment that starts from a stand.
    fn segment(&self, start: f64, pose: usize, cycle: Option<f64>, route: Rc<Route>, effort: f64) -> Segment {
        let period = self.period(pose, cycle);
        let mut advance =
            if self.travels(pose) { self.species.poses[pose].advance() * self.height } else { 0.0 };
        // On a path the stride is left alone, so that the scale cannot change when the figure arrives.
        let pixels = advance * self.scale.px_per_m;
        if route.goes_onward()
            && self.scale.crowd.is_none()
            && pixels >= MIN_TRAVEL
            && (self.scale.stated || self.object.size_px.is_some())
        {
            advance = pose_travel(&self.species.poses[pose], pixels, period) / self.scale.px_per_m;
        }
        let waits = advance > 0.0 || self.species.poses[pose].once;
        let wait = if waits { self.blend() } else { 0.0 };
        Segment {
            start,
            wait,
            pose,
            phase: 0.0,
            period,
            advance,
            route,
            effort,
            flying: false,
            then: self.rest(pose),
        }
    }

    /// An idle runs on the film's clock, so that it is the same whenever it was taken up.
    fn resting(&self, start: f64, pose: usize, route: Rc<Route>, effort: f64) -> Segment {
        let segment = self.segment(start, pose, None, route, effort);
        let phase =
            if self.species.poses[pose].once { 0.0 } else { self.figure.phase + start / segment.period };
        Segment { phase, advance: 0.0, then: self.rest(self.figure.pose), ..segment }
    }

    fn blend(&self) -> f64 {
        (BLEND * self.clock.fps).round()
    }

    /// A command's path, moved for one of a herd so that the herd keeps its shape.
    fn points(&self, command: &Command) -> Vec<DVec3> {
        let shift = self.herd.map_or(DVec2::ZERO, |herd| self.object.at.truncate() - herd.middle);
        command.path.iter().map(|&(at, z)| (at + shift).extend(z.unwrap_or(self.object.at.z))).collect()
    }

    fn opening(&self) -> Segment {
        let (command, pose) = (&self.behaviour.opening, self.figure.pose);
        let points = self.points(command);
        let ahead = points
            .iter()
            .find_map(|&point| heading_of(point - self.object.at))
            .filter(|_| self.behaviour.faces_path);
        let from = Stand { at: self.object.at, heading: ahead.unwrap_or(self.object.heading) };
        let route = match points[..] {
            [] => Route::turning(from, from.heading, self.travels(pose), self.height),
            _ => Route::through(from, &points, command.repeat, self.height),
        };
        // A figure that is not in a gait waits for its timeline to give it one, if that ever will.
        let sent = |command: &Command| {
            command.path.is_empty() && self.pose(&command.pose).is_some_and(|pose| self.travels(pose))
        };
        let now = if points.is_empty() || self.behaviour.timeline.iter().any(sent) {
            pose
        } else {
            self.gait(pose)
        };
        let flying = route.starts_moving();
        let segment = self.segment(0.0, now, None, route.into(), 0.0);
        Segment { wait: 0.0, phase: self.figure.phase, flying, then: self.rest(pose), ..segment }
    }

    fn commanded(&self, now: &Segment, command: &Command, time: f64) -> Segment {
        let (from, effort) = (now.stand(time), now.effort(time));
        let pose = self.pose(&command.pose).unwrap_or(now.pose);
        let go = |pose: usize, then: usize, route: Route| Segment {
            then,
            ..self.segment(time, pose, command.cycle, route.into(), 0.0)
        };
        let then = if self.travels(pose) || command.pose.is_none() { self.rest(pose) } else { pose };
        if !command.path.is_empty() {
            return go(
                self.gait(pose),
                then,
                Route::through(from, &self.points(command), command.repeat, self.height),
            );
        }
        match command.heading {
            Some(heading) if self.travels(self.gait(pose)) => {
                go(self.gait(pose), then, Route::turning(from, heading, self.travels(pose), self.height))
            }
            // With no gait to step round in, it just faces that way.
            Some(heading) => go(
                pose,
                self.rest(pose),
                Route::turning(Stand { heading, ..from }, heading, false, self.height),
            ),
            None if self.travels(pose)
                && now.route.end().is_some_and(|end| effort >= end - 1e-9 * self.height) =>
            {
                go(pose, then, Route::turning(from, from.heading, true, self.height))
            }
            None => {
                let segment = self.segment(time, pose, command.cycle, now.route.clone(), effort);
                let flying = now.advance > 0.0 && segment.advance > 0.0;
                if flying {
                    Segment {
                        wait: 0.0,
                        phase: now.phase + now.cycles(time),
                        flying,
                        then: now.then,
                        ..segment
                    }
                } else {
                    segment
                }
            }
        }
    }

    /// Moves on from any segment that is over by this time.
    fn settle(&self, playing: &mut Playing, time: f64) {
        // A walk may end in an action, and that in a rest.
        for _ in 0..2 {
            let now = &playing.now;
            let replays = self.replays() && playing.before.is_none();
            let done = (self.species.poses[now.pose].once && !replays && !self.stays_in(now.pose))
                .then_some(now.start + now.wait + (1.0 - now.phase) * now.period);
            let Some(end) = now.arrival().or(done).filter(|&end| end <= time) else { return };
            playing.begin(self.resting(end, now.then, now.route.clone(), now.effort(end)));
        }
    }

    fn playing(&self, time: f64) -> Playing {
        let mut playing = match self.herd.and_then(|herd| herd.bout(self, time)) {
            Some(bout) => {
                let route = Rc::new(Route::through(bout.from, &[bout.to], false, self.height));
                let now = self.resting(0.0, self.rest(self.figure.pose), route.clone(), 0.0);
                let mut playing = Playing { now, before: None };
                if time >= bout.start {
                    let walk = self.segment(bout.start, self.gait(self.figure.pose), None, route, 0.0);
                    playing.begin(Segment { then: playing.now.pose, ..walk });
                }
                playing
            }
            None => Playing { now: self.opening(), before: None },
        };
        for command in &self.behaviour.timeline {
            let start = (command.time * self.clock.fps).round();
            if start > time {
                break;
            }
            self.settle(&mut playing, start);
            playing.begin(self.commanded(&playing.now, command, start));
            if start == 0.0 {
                // The film has shown nothing to blend from.
                (playing.before, playing.now.wait) = (None, 0.0);
            }
        }
        self.settle(&mut playing, time);
        playing
    }

    fn phase(&self, segment: &Segment, time: f64) -> f64 {
        let phase = segment.phase + segment.cycles(time);
        let holds = self.stays_in(segment.pose) && !(self.replays() && segment.start == 0.0);
        if holds || self.species.poses[segment.pose].once && phase < 1.0 + 1e-9 && self.clock.looped.is_none()
        {
            return phase.min(1.0);
        }
        // Rounded, so that each cycle gives the very same numbers.
        ((phase.rem_euclid(1.0) * 1e9).round() / 1e9).fract()
    }

    fn skeleton(&self, segment: &Segment, time: f64, lag: Lag) -> Skeleton {
        let (pose, phase) = (&self.species.poses[segment.pose], self.phase(segment, time));
        if pose.gait.is_none() {
            let phase =
                if pose.once && segment.cycles(time) + segment.phase > 1.0 - 1e-9 && segment.wait > 0.0 {
                    1.0
                } else {
                    phase
                };
            return Skeleton::new(self.species, self.figure.build, pose, phase);
        }
        let (here, least) = (segment.stand(time), if segment.flying { f64::MIN } else { segment.effort });
        let pixel = (self.height * self.scale.px_per_m).recip();
        Skeleton::on_course(self.species, self.figure.build, pose, phase, pixel, |point, cycles| {
            if segment.advance == 0.0 {
                return point + DVec2::X * cycles * pose.advance();
            }
            let there = segment.route.stand((segment.effort(time) + cycles * segment.advance).max(least));
            here.sees(there, point, lag, self.height)
        })
    }

    pub fn place(&self, time: f64) -> DVec3 {
        self.playing(time).now.stand(time).at
    }

    pub fn object(&self, time: f64, lag: &dyn Fn(DVec3) -> Lag) -> Object {
        let Playing { now, before } = self.playing(time);
        let Stand { at, heading } = now.stand(time);
        let mut figure = Figure { pose: now.pose, phase: self.phase(&now, time), ..self.figure.clone() };
        let share = (time - now.start) / self.blend().max(1e-9);
        let before = before.filter(|_| share < 1.0 && self.blend() > 0.0);
        let phase = figure.phase;
        if let Some(before) = before.as_ref().filter(|_| share < 0.5) {
            (figure.pose, figure.phase) = (before.pose, self.phase(before, now.start));
        }
        if self.scale.crowd.is_some() {
            return Object { at, heading, kind: Kind::Figure(figure), ..*self.object };
        }
        let has_feet = self.object.size(self.scale.px_per_m) >= MIN_SIZE;
        let lag = if self.object.snap && has_feet { lag(at) } else { Lag { behind: DVec2::ZERO, ..lag(at) } };
        let posed = match before {
            Some(before) => {
                let from = match now.flying {
                    true => {
                        Skeleton::new(self.species, figure.build, &self.species.poses[before.pose], phase)
                    }
                    false => self.skeleton(&before, now.start, lag),
                };

                Some(from.blend(&self.skeleton(&now, time, lag), self.species, share, !now.flying))
            }
            None => (has_feet && self.species.poses[now.pose].gait.is_some())
                .then(|| self.skeleton(&now, time, lag)),
        };
        figure.posed = posed.map(Arc::new);
        Object { at, heading, kind: Kind::Figure(figure), ..*self.object }
    }

    /// When its behaviour has been played out, if it has any end.
    pub fn end(&self) -> Option<f64> {
        if let Some(length) = self.herd.and_then(Herd::length) {
            return Some(length);
        }
        let Playing { now, before } = self.playing(1e12);
        match now.route.lap().filter(|_| now.advance > 0.0) {
            Some(lap) => Some((now.start + now.wait + lap / now.advance * now.period).round()),
            None if self.stays_in(now.pose) && (before.is_some() || self.behaviour.rest.is_some()) => {
                Some((now.start + now.wait + now.period + HOLD * self.clock.fps).ceil())
            }
            None if before.is_none() => None,
            None if self.species.poses[now.pose].moves() => {
                Some((now.start + self.blend() + now.period).ceil())
            }
            None => Some((now.start + self.blend() + HOLD * self.clock.fps).ceil()),
        }
    }

    /// Whether its own pose is a gait, and how many frames a cycle of it takes, if it moves at all.
    pub fn cycle(&self) -> Option<(bool, f64)> {
        let pose = &self.species.poses[self.figure.pose];
        pose.moves().then(|| (pose.gait.is_some(), self.period(self.figure.pose, None)))
    }
}
