//! Where a camera that follows looks.

use crate::motion::{Animator, no_lag};
use crate::scene::{Followed, Kind, Object};
use glam::DVec3;

/// A group's middle is averaged over this many seconds either way, in so many steps, or the view would jump whenever
/// one of it comes or goes.
const SMOOTHING: (f64, i32) = (0.5, 6);

pub struct Follow {
    /// Indices into the objects.
    pub members: Vec<usize>,
    pub is_group: bool,
    /// The frames that any of them was sighted in, in order.
    seen: Vec<u32>,
    pub start: DVec3,
    fps: f64,
}

impl Follow {
    /// `None` if there is nothing to follow.
    pub fn new(animator: &Animator, followed: &Followed, frames: u32, fps: f64) -> Option<Self> {
        let members = match followed {
            Followed::One(index) => vec![*index],
            Followed::Group(members) => members.to_vec(),
            Followed::All => (0..animator.len()).filter(|&index| animator.is_agent(index)).collect(),
        };
        let mut seen = vec![false; frames as usize];
        for &index in &members {
            animator.sightings(index, frames, |frame, _, _| seen[frame as usize] = true);
        }
        let seen: Vec<u32> = (0..frames).filter(|&frame| seen[frame as usize]).collect();
        let (is_group, first) = (!matches!(followed, Followed::One(_)), seen.first().copied().unwrap_or(0));
        let follow = Some(Self { members, is_group, seen, start: DVec3::ZERO, fps })
            .filter(|own| !own.members.is_empty())?;
        Some(Self { start: follow.spot(animator, first.into()), ..follow })
    }

    /// The time itself, or if all are absent then, when one was last seen.
    fn sighted(&self, animator: &Animator, time: f64) -> f64 {
        let last =
            self.seen.get(self.seen.partition_point(|&seen| f64::from(seen) <= time).saturating_sub(1));
        let is_empty = || self.members.iter().all(|&index| animator.place(index, time).is_none());
        last.filter(|_| is_empty()).map_or(time, |&last| last.into())
    }

    /// Those that are there at a time, or the first of them if none is.
    pub fn objects(&self, animator: &Animator, time: f64) -> Vec<Object> {
        let time = self.sighted(animator, time);
        let mut all: Vec<Object> =
            self.members.iter().map(|&index| animator.object(index, time, &no_lag)).collect();
        match all.iter().any(|object| !object.absent) {
            true => all.retain(|object| !object.absent),
            false => all.truncate(1),
        }
        all
    }

    /// The point that it follows. A creature's height is left out, or the world would bob.
    pub fn spot(&self, animator: &Animator, time: f64) -> DVec3 {
        let level = |index: usize, at: DVec3| match animator.first(index).kind {
            Kind::Tube(_) => at.with_z(0.0),
            _ => at,
        };
        let mean = |places: Vec<DVec3>| {
            (!places.is_empty()).then(|| places.iter().sum::<DVec3>() / places.len() as f64)
        };
        let middle = |time: f64| {
            let place = |&index: &usize| Some(level(index, animator.place(index, time)?));
            mean(self.members.iter().filter_map(place).collect())
        };
        let time = self.sighted(animator, time);
        let (reach, steps) =
            ((SMOOTHING.0 * self.fps).min(time), if self.is_group { SMOOTHING.1 } else { 0 });
        let around = |step: i32| middle(time + reach * f64::from(step) / f64::from(SMOOTHING.1));
        let unseen = || level(self.members[0], animator.first(self.members[0]).middle());
        mean((-steps..=steps).filter_map(around).collect()).unwrap_or_else(unseen)
    }
}
