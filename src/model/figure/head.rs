//! Cheats a figure's head toward a view that reads.

use super::relief::ramp;
use super::{Figure, HEAD_ON, SMALL};
use crate::grid::round;
use crate::model::Camera;
use crate::species::{Part, Species};
use glam::{DQuat, DVec3};
use std::f64::consts::{FRAC_PI_2, PI, TAU};

/// The head grows evenly between these sizes.
pub const HEAD_GROWS: (f64, f64) = (48.0, 12.0);
/// In H: from the front it is raised this much more, as a camera that looks down shows the back above it.
const OVER_THE_BACK: f64 = 0.24;
/// A chin lies this many radii under the middle of the skull.
const CHIN: f64 = 0.8;
/// Head-on, a low head is raised until its ears clear the back, from not at all to fully between these sizes.
const HEAD_RISES: (f64, f64) = (34.0, 16.0);

/// The angle that turns `from` to `to` the short way.
fn turn_between(from: f64, to: f64) -> f64 {
    (to - from + PI).rem_euclid(TAU) - PI
}

impl Figure {
    pub(super) fn cheat_head(&mut self, species: &Species, camera: &Camera) {
        let head = &species.head;
        let skull = species.tubes.iter().find(|tube| tube.part == Part::Head && tube.solid.is_none());
        if head.is_absent {
            return;
        }
        let growth = 1.0 + head.growth * ramp(self.size, HEAD_GROWS);
        let to_viewer = turn_between(self.heading, -FRAC_PI_2);
        let to_profile = turn_between(self.heading, if self.ahead.x < 0.0 { PI } else { 0.0 });
        let facing = to_viewer.abs() < head.turn_within;
        let yaw = match self.size < SMALL {
            true if head.profile >= 0.0 && self.ahead.x.abs() > HEAD_ON.sin() => {
                to_profile.clamp(-head.profile, head.profile)
            }
            true if facing => to_viewer.clamp(-head.profile.abs(), head.profile.abs()),
            _ if facing => to_viewer.clamp(-head.turn, head.turn),
            _ => 0.0,
        };
        // It tips back to be seen from half the camera's elevation, or less if it is small, until the view is
        // plainly from above.
        let tip = camera.elevation * (0.5 + 0.25 * ramp(self.size, (SMALL, HEAD_GROWS.1)));
        let (tip, heading) = (
            tip.min(90.0 - camera.elevation).to_radians(),
            DQuat::from_rotation_z(self.heading) * self.attitude,
        );
        let turn = heading.inverse() * DQuat::from_rotation_x(-tip) * heading * DQuat::from_rotation_z(yaw);
        let body = species
            .tubes
            .iter()
            .filter(|tube| tube.part == Part::Body && tube.shown.prop.is_none())
            .flat_map(|tube| &tube.stations);
        let back = body
            .map(|&(joint, offset, radius)| species.joints[joint].at.z + offset.z + radius)
            .fold(0.0, f64::max);
        let low = (back - 0.06 - species.joints[head.joint].at.z).max(0.0);
        let rise = low * ramp(self.size, HEAD_RISES) * ramp(self.ahead.x.abs(), (0.95, 0.3));
        let faces_us = ramp(-self.ahead.y, (0.8, 0.98)) * f64::from(self.is_level && species.legs.len() > 2);
        let looks_down = (2.0 * camera.elevation.to_radians()).sin();
        let rise = rise
            + faces_us
                * looks_down
                * OVER_THE_BACK
                * (0.4 + 0.6 * ramp(self.size, (48.0, 24.0)))
                * ramp(self.size, (10.0, SMALL));
        // From behind, a neck that stood clear of the body would make it seem to come on.
        let turns_away = ramp(self.ahead.y, (0.8, 0.98)) * f64::from(self.is_level && species.legs.len() > 2);
        let rise = rise
            - turns_away
                * looks_down
                * (species.joints[head.joint].at.z - back).clamp(0.0, OVER_THE_BACK)
                * 2.0;
        let bent = heading.inverse() * self.cheat(self.skeleton.joints[head.joint].at, 0.0) / self.height;
        // A head that the body makes room for grows up from its chin.
        let (radius, own) =
            (skull.map_or(0.0, |skull| skull.stations[0].2), self.skeleton.joints[head.joint]);
        let grown =
            own.turn * DVec3::Z * own.scale * CHIN * radius * (growth - 1.0) * f64::from(head.squat > 0.0);
        self.skeleton.adjust(species, head.joint, turn, growth, bent + grown + DVec3::Z * rise);

        // A skull of odd diameter is centred on a pixel, and an even one on a corner, which keeps it round.
        let Some(skull) = skull else { return };
        let (joint, view) = (self.skeleton.joints[head.joint], camera.setting.view_from_local);
        let half = f64::from(round(2.0 * skull.stations[0].2 * joint.scale * self.height) % 2) / 2.0;
        let place = (view * self.local_from_own.transform_point3(joint.at)).truncate();
        let nudge = view.transpose() * ((place - half + 0.5 + 1e-6).floor() + half - place).extend(0.0);
        self.skeleton.adjust(
            species,
            head.joint,
            DQuat::IDENTITY,
            1.0,
            heading.inverse() * nudge / self.height,
        );
    }
}
