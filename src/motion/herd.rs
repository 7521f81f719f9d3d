//! Figures that move together. A wandering herd goes in bouts: those in front set off, the rest follow, and all
//! rest. Each bout's ends come from the seed alone, so any moment can be found without playing those before it.

use super::figure::FigureAnimator;
use super::route::{Stand, TURNING, heading_of};
use super::{BLEND, Clock, Scale};
use crate::random::Seed;
use crate::scene::{Behaviour, Object};
use glam::{DVec2, DVec3};
use std::f64::consts::TAU;

/// In seconds: how long the slowest walks in a bout at most, how much later the hindmost starts than the foremost,
/// how much each dawdles besides, and the least that anyone rests.
const WALK: f64 = 5.0;
const WAVE: f64 = 1.5;
const DAWDLE: f64 = 0.7;
const REST: f64 = 0.5;
/// Each strays from its place in the herd by up to this many H.
const STRAY: f64 = 0.45;
/// A film left to find its own length shows this many bouts.
const BOUTS_SHOWN: f64 = 2.0;

pub struct Herd {
    pub middle: DVec2,
    wander: Option<Wander>,
}

struct Wander {
    seed: Seed,
    range: f64,
    /// How far the farthest member stands from the middle.
    radius: f64,
    /// The herd takes this many bouts to get from one goal to the next, each of this many frames.
    bouts: f64,
    frames: f64,
    fps: f64,
}

/// One figure's part in a bout.
pub struct Bout {
    pub start: f64,
    pub from: Stand,
    pub to: DVec3,
}

/// Uniform over a disc of radius 1.
fn in_disc(seed: Seed) -> DVec2 {
    DVec2::from_angle(TAU * seed.at(0).unit()) * seed.at(1).unit().sqrt()
}

impl Herd {
    pub fn new(members: &[Object], behaviour: &Behaviour, clock: Clock, scale: Scale) -> Self {
        let places = || members.iter().map(|member| member.at.truncate());
        let middle = places().sum::<DVec2>() / members.len() as f64;
        let animators =
            || members.iter().filter_map(|member| FigureAnimator::new(member, behaviour, None, clock, scale));
        let wander = |range: f64| {
            let step = (animators().map(|figure_animator| figure_animator.speed()).fold(f64::MAX, f64::min)
                * WALK
                * clock.fps)
                .min(2.0 * range);
            let longest = |figure_animator: FigureAnimator| {
                (step + (2.0 * STRAY + 180.0 * TURNING) * figure_animator.height) / figure_animator.speed()
            };
            Wander {
                seed: members[0].seed.of("goals"),
                range,
                radius: places().map(|at| at.distance(middle)).fold(0.0, f64::max),
                bouts: (2.0 * range / step).ceil(),
                frames: animators().map(longest).fold(0.0, f64::max)
                    + (WAVE + DAWDLE + 2.0 * BLEND + REST) * clock.fps
                    + 2.0,
                fps: clock.fps,
            }
        };
        Self { middle, wander: behaviour.wander.map(wander) }
    }

    pub fn length(&self) -> Option<f64> {
        self.wander.as_ref().map(|wander| (BOUTS_SHOWN * wander.frames).floor())
    }

    /// The bout that a member is in at some time, if the herd wanders.
    pub fn bout(&self, member: &FigureAnimator, time: f64) -> Option<Bout> {
        let (wander, object) = (self.wander.as_ref()?, member.object);
        let stray = (STRAY * member.height).min(wander.range / 4.0);
        // Goals lie toward the rim, so that the herd has somewhere to go.
        let goal = |n: f64| {
            let way = if n > 0.0 { in_disc(wander.seed.at(n as i64)) } else { DVec2::ZERO };
            way.normalize_or_zero().midpoint(way) * (wander.range - stray)
        };
        let drift = |n: f64| {
            let leg = (n / wander.bouts).floor();
            goal(leg).lerp(goal(leg + 1.0), n / wander.bouts - leg)
        };
        let own = |n: f64| object.seed.of("bouts").at(n as i64);
        let place = |n: f64| {
            object.at + if n > 0.0 { (drift(n) + in_disc(own(n)) * stray).extend(0.0) } else { DVec3::ZERO }
        };
        let n = (time / wander.frames).floor();
        let lead = (object.at.truncate() - self.middle).dot((drift(n + 1.0) - drift(n)).normalize_or_zero());
        let behind = (wander.radius - lead) / (2.0 * wander.radius).max(1e-9);
        Some(Bout {
            start: (n * wander.frames + (WAVE * behind + DAWDLE * own(n).of("dawdle").unit()) * wander.fps)
                .ceil(),
            from: Stand {
                at: place(n),
                heading: heading_of(place(n) - place(n - 1.0)).unwrap_or(object.heading),
            },
            to: place(n + 1.0),
        })
    }
}
