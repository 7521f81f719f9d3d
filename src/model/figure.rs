//! A posed figure as cones, with its head cheated toward a view that reads.

use super::Camera;
use super::relief::{self, Relief, ramp};
use crate::grid::round;
use crate::raster::{Ball, Cone, Shape};
use crate::scene::{self, Object};
use crate::species::{Facing, Part, Rig, Skeleton, Species, Station, Tube};
use glam::{DAffine3, DMat3, DQuat, DVec3};
use std::f64::consts::{FRAC_PI_2, PI, TAU};

/// The head grows evenly between these sizes.
const HEAD_GROWS: (f64, f64) = (48.0, 12.0);
/// Below this size the head turns into profile and a tail loses stations.
const SMALL: f64 = 20.0;
/// Below these sizes a leg is two straight bones, and an animal's far legs are left out: more would be noise.
const JOINTED_FROM: f64 = 15.0;
const FAR_LEGS_FROM: f64 = 10.0;
/// Head-on, a low head is raised until its ears clear the back, from not at all to fully between these sizes.
const HEAD_RISES: (f64, f64) = (34.0, 16.0);
/// Head-on, a tail swings aside by this share of its length, out from behind the body.
const TAIL_ASIDE: f64 = 0.6;
/// The share of its foot's stride that each station of a leg has.
const STRIDE_SHARES: [f64; 5] = [0.25, 0.6, 1.0, 1.0, 1.0];
/// From this size the body and tail gain a station in each span.
const SMOOTH_FROM: f64 = 28.0;
/// A thin span is drawn as a line, not traced, if it is under this radius at both ends.
const STROKE_RADIUS: f64 = 1.25;
/// Within this angle of head-on, nothing is on the far side.
const HEAD_ON: f64 = 17.0 * PI / 180.0;

pub struct Figure {
    pub size: f64,
    /// H in pixels.
    pub height: f64,
    /// In radians, from the screen's right.
    pub heading: f64,
    /// In the figure's own axes, in H.
    pub skeleton: Skeleton,
    pub local_from_own: DAffine3,
    /// The head's joint has this already, and so do the rig's stations.
    pub relief: Relief,
    /// In local axes if it is traced, else in its own.
    pub rig: Rig,
    /// One for each shape.
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// An index into the species' tubes.
    pub tube: usize,
    /// Its two stations in the rig, and its number along its tube as the file has it.
    pub stations: [usize; 2],
    pub number: usize,
    pub far: bool,
    pub stroke: bool,
}

/// Whether an artist has drawn this pose at this size and facing.
pub(super) fn has_sprite(object: &Object, figure: &scene::Figure, camera: &Camera) -> bool {
    let glyph = &figure.breed.species.glyph;
    !glyph.sprites.is_empty()
        && glyph
            .sprite(object.size(camera.px_per_m), figure.pose, Facing::of(camera.heading(object)))
            .is_some()
}

/// The angle that turns `from` to `to` the short way.
fn turn_between(from: f64, to: f64) -> f64 {
    (to - from + PI).rem_euclid(TAU) - PI
}

impl Figure {
    fn undressed(object: &Object, spec: &scene::Figure, camera: &Camera) -> Self {
        let (size, heading) = (object.size(camera.px_per_m), camera.heading(object));
        let height = size / spec.breed.species.size;
        let local_from_own = DAffine3::from_mat3(DMat3::from_rotation_z(heading) * height);
        let (relief, rig, spans) = Default::default();
        Self {
            size,
            height,
            heading,
            skeleton: spec.skeleton().jointed(&spec.breed.species),
            local_from_own,
            relief,
            rig,
            spans,
        }
    }

    /// In local axes.
    pub fn joint(&self, index: usize) -> DVec3 {
        self.local_from_own.transform_point3(self.skeleton.joints[index].at)
    }

    /// Its joints and then each leg's, as they are drawn, in local axes. A leg's have their radii, and a foot's takes in its toe.
    pub(super) fn joints(&self, species: &Species) -> Vec<Ball> {
        let drawn = |own: DVec3, stride: f64| {
            self.local_from_own.transform_point3(own) + self.relief.offset(own - DVec3::X * stride)
        };
        let joint = |index: usize| match species.hangs_from(index, species.head.joint) {
            true => self.joint(index),
            false => drawn(self.skeleton.joints[index].at, 0.0),
        };
        let leg = |index: usize| {
            let (points, stride) = (self.skeleton.leg(species, index).0, self.skeleton.steps[index].stride);
            let (mut radii, toe) = (species.legs[index].radii, species.legs[index].bones[3]);
            radii[3] += toe;
            (0..4)
                .map(move |n| Ball::new(drawn(points[n], stride * STRIDE_SHARES[n]), radii[n] * self.height))
        };
        let joints = (0..species.joints.len()).map(|index| Ball::new(joint(index), 0.0));
        joints.chain((0..species.legs.len()).flat_map(leg)).collect()
    }

    /// The ends of each span.
    pub fn balls(&self) -> Vec<[Ball; 2]> {
        let ball =
            |station: usize| Ball::new(self.rig.stations[station].centre, self.rig.stations[station].radius);
        self.spans.iter().map(|span| span.stations.map(ball)).collect()
    }

    /// Whether a tube is there at this size, and is carried if it is a prop.
    fn wears(&self, spec: &scene::Figure, tube: &Tube) -> bool {
        let (breed, pose) = (&spec.breed, &spec.breed.species.poses[spec.pose]);
        let carried =
            tube.prop.as_ref().is_none_or(|prop| pose.props.contains(prop) || breed.props.contains(prop));
        carried && tube.sizes.hold(if breed.style.is_some() { self.size.max(SMALL) } else { self.size })
    }

    /// In its own axes. A glyph's legs are drawn from its feet, so they are not solved.
    pub fn glyph(object: &Object, spec: &scene::Figure, camera: &Camera) -> Self {
        let figure = Self::undressed(object, spec, camera);
        let shows = |tube: &Tube| tube.leg.is_none() && figure.wears(spec, tube);
        Self { rig: figure.skeleton.dress(&spec.breed.species, &DAffine3::IDENTITY, shows), ..figure }
    }

    pub(super) fn traced(
        object: &Object,
        spec: &scene::Figure,
        camera: &Camera,
        shapes: &mut Vec<Shape>,
    ) -> Self {
        let (mut figure, species) = (Self::undressed(object, spec, camera), &*spec.breed.species);
        let shaded = spec.breed.style.is_none();
        if shaded {
            figure.relief = Relief::new(figure.size, figure.height, figure.heading, camera.elevation);
            figure.cheat_head(species, camera);
        }
        let shows =
            |tube: &Tube| figure.wears(spec, tube) && !(shaded && figure.is_left_out(species, tube, camera));
        figure.rig = figure.skeleton.dress(species, &figure.local_from_own, shows);
        if shaded {
            figure.bend(species);
        }
        figure.cut_spans(species, shaded);
        shapes.extend(figure.spans.iter().map(|span| {
            let [a, b] = span.stations.map(|index| &figure.rig.stations[index]);
            let ends = [a, b].map(|station| Ball::new(station.centre, station.radius));
            let cone = Cone {
                ends,
                across: (a.turn * DVec3::Y).normalize(),
                squash: species.tubes[span.tube].squash,
            };
            Shape { visible: !span.stroke, ..Shape::cone(cone) }
        }));
        figure
    }

    fn is_left_out(&self, species: &Species, tube: &Tube, camera: &Camera) -> bool {
        let small_leg = tube.leg.is_some() && species.legs.len() > 2 && self.size < FAR_LEGS_FROM;
        // Side-on, a far antler would only thicken the near one.
        let doubled =
            tube.part == Part::Antler && self.heading.cos().abs() > 0.95 && camera.elevation <= 25.0;
        self.is_far(tube) && (self.size < tube.far_from || small_leg || doubled)
    }

    fn is_far(&self, tube: &Tube) -> bool {
        matches!(tube.part, Part::Limb | Part::Antler) && tube.name.side * self.heading.cos() > HEAD_ON.sin()
    }

    /// Gives the relief to all but the head, which moves as one. A foot keeps its true stride, or it would slide.
    fn bend(&mut self, species: &Species) {
        let (to_own, across) = (self.local_from_own.inverse(), self.heading.cos());
        let aside = DVec3::X
            * TAIL_ASIDE
            * ramp(across.abs(), relief::HEAD_ON)
            * if across > 1e-9 { -1.0 } else { 1.0 };
        for (tube, stations) in
            self.rig.tubes.iter().map(|(tube, stations)| (&species.tubes[*tube], stations.clone()))
        {
            let root = self.rig.stations[stations.start].centre;
            for (n, station) in self.rig.stations[stations].iter_mut().enumerate() {
                let stride = tube.leg.map_or(0.0, |leg| self.skeleton.steps[leg].stride * STRIDE_SHARES[n]);
                let on_head =
                    |&(joint, ..): &(usize, DVec3, f64)| species.hangs_from(joint, species.head.joint);
                let swing =
                    if tube.part == Part::Tail { aside * station.centre.distance(root) } else { DVec3::ZERO };
                if !tube.stations.get(n).is_some_and(on_head) {
                    station.centre += swing
                        + self.relief.offset(to_own.transform_point3(station.centre) - DVec3::X * stride);
                }
            }
        }
    }

    fn cheat_head(&mut self, species: &Species, camera: &Camera) {
        let head = &species.head;
        let growth = 1.0 + head.growth * ramp(self.size, HEAD_GROWS);
        let to_viewer = turn_between(self.heading, -FRAC_PI_2);
        let to_profile = turn_between(self.heading, if self.heading.cos() < 0.0 { PI } else { 0.0 });
        let facing = to_viewer.abs() < head.turn_within;
        let yaw = match self.size < SMALL {
            true if head.profile >= 0.0 && self.heading.cos().abs() > HEAD_ON.sin() => {
                to_profile.clamp(-head.profile, head.profile)
            }
            true if facing => to_viewer.clamp(-head.profile.abs(), head.profile.abs()),
            _ if facing => to_viewer.clamp(-head.turn, head.turn),
            _ => 0.0,
        };
        // It tips back to be seen from half the camera's elevation, or less if it is small, until the view is
        // plainly from above.
        let tip = camera.elevation * (0.5 + 0.25 * ramp(self.size, (SMALL, HEAD_GROWS.1)));
        let (tip, heading) =
            (tip.min(90.0 - camera.elevation).to_radians(), DQuat::from_rotation_z(self.heading));
        let turn = heading.inverse() * DQuat::from_rotation_x(-tip) * heading * DQuat::from_rotation_z(yaw);
        let body =
            species.tubes.iter().filter(|tube| tube.part == Part::Body).flat_map(|tube| &tube.stations);
        let back = body
            .map(|&(joint, offset, radius)| species.joints[joint].at.z + offset.z + radius)
            .fold(0.0, f64::max);
        let low = (back - 0.06 - species.joints[head.joint].at.z).max(0.0);
        let rise = low * ramp(self.size, HEAD_RISES) * ramp(self.heading.cos().abs(), (0.95, 0.3));
        let bent = heading.inverse() * self.relief.offset(self.skeleton.joints[head.joint].at) / self.height;
        self.skeleton.adjust(species, head.joint, turn, growth, bent + DVec3::Z * rise);

        // A skull of odd diameter is centred on a pixel, and an even one on a corner, which keeps it round.
        let Some(skull) = species.tubes.iter().find(|tube| tube.part == Part::Head) else { return };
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

    fn cut_spans(&mut self, species: &Species, shaded: bool) {
        for (index, stations) in self.rig.tubes.clone() {
            let tube = &species.tubes[index];
            let (far, count) = (self.is_far(tube), stations.len());
            let mut chain: Vec<(usize, usize)> = stations.clone().zip(0..).collect();
            if shaded && tube.part == Part::Tail && self.size < SMALL && count > 5 {
                chain.retain(|&(_, number)| number % 2 == 0 || number == count - 1);
            }
            if shaded && tube.leg.is_some() && self.size < JOINTED_FROM {
                // The ball twice over is a span of the foot's material.
                chain = [0, 1, 3, 3].map(|n| chain[n]).to_vec();
            }
            if shaded && matches!(tube.part, Part::Body | Part::Tail) && self.size >= SMOOTH_FROM && count > 2
            {
                for number in (0..count - 1).rev() {
                    chain.insert(number + 1, (self.rig.stations.len(), number));
                    self.rig.stations.push(middle_station(&self.rig.stations[stations.clone()], number));
                }
            }
            if !shaded && tube.part != Part::Prop {
                chain.splice(
                    ..0,
                    self.nearest_before(species, index, stations.start).map(|station| (station, 0)),
                );
            }
            if chain.len() == 1 {
                chain.push(chain[0]);
            }
            let slender = shaded && matches!(tube.part, Part::Limb | Part::Tail | Part::Antler | Part::Prop);
            for pair in chain.windows(2) {
                let stations = [pair[0].0, pair[1].0];
                let stroke = slender
                    && stations.iter().all(|&station| self.rig.stations[station].radius < STROKE_RADIUS);
                self.spans.push(Span { tube: index, stations, number: pair[0].1, far, stroke });
            }
        }
    }

    /// Lines have no flesh to join them, so in a plain style a tube starts from the nearest station of those
    /// before it.
    fn nearest_before(&self, species: &Species, tube: usize, first: usize) -> Option<usize> {
        let bears = |other: usize| {
            other < tube && species.tubes[other].leg.is_none() && species.tubes[other].prop.is_none()
        };
        let gap = |n: &usize| self.rig.stations[*n].rest.distance(self.rig.stations[first].rest);
        let stations = self
            .rig
            .tubes
            .iter()
            .filter(|(other, _)| bears(*other))
            .flat_map(|(_, stations)| stations.clone());
        stations.min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }

    /// It asks for the sun once for each stroke, in order.
    pub(super) fn probes(&self) -> Vec<DVec3> {
        let middle = |span: &Span| {
            self.rig.stations[span.stations[0]].centre.midpoint(self.rig.stations[span.stations[1]].centre)
        };
        self.spans.iter().filter(|span| span.stroke).map(middle).collect()
    }
}

/// The point halfway along a span on a cubic through four stations, with the ends extended straight.
fn middle_station(stations: &[Station], span: usize) -> Station {
    let value = |n: usize| stations[n].centre.extend(stations[n].radius);
    let (b, c) = (value(span), value(span + 1));
    let a = if span > 0 { value(span - 1) } else { 2.0 * b - c };
    let d = if span + 2 < stations.len() { value(span + 2) } else { 2.0 * c - b };
    let middle = (9.0 * (b + c) - a - d) / 16.0;
    Station {
        centre: middle.truncate(),
        radius: middle.w.max(0.0),
        ..stations[span].lerp(&stations[span + 1], 0.5)
    }
}
