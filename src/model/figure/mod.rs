//! A posed figure as shapes, cheated toward a view that reads.

mod head;
mod incline;
mod relief;
mod spans;

pub use relief::{ramp, stature};
pub use spans::Span;

use super::Camera;
use super::base::Base;
use crate::raster::{Ball, Shape};
use crate::scene::{self, Object};
use crate::species::{Facing, Part, Rig, Skeleton, Species, Station, Tube};
use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, DVec4};
use incline::Incline;
use relief::Relief;
use std::f64::consts::PI;

/// Below this size the head turns into profile and a tail loses stations.
const SMALL: f64 = 20.0;
/// Below this size an animal's far legs are left out: they would be noise.
const FAR_LEGS_FROM: f64 = 10.0;
/// Head-on, a tail swings aside by this share of its length, out from behind the body.
const TAIL_ASIDE: f64 = 0.72;
/// The share of its foot's stride that each station of a leg has.
const STRIDE_SHARES: [f64; 5] = [0.25, 0.6, 1.0, 1.0, 1.0];
/// A rider's legs stand this many pixels off its mount, or the flank would swallow thin ones.
const CLEAR_OF_FLANK: f64 = 0.8;
/// Within this angle of head-on, nothing is on the far side.
const HEAD_ON: f64 = 17.0 * PI / 180.0;

pub struct Figure {
    pub size: f64,
    /// H in pixels.
    pub height: f64,
    /// In radians, from the screen's right.
    pub heading: f64,
    /// Its cosine and sine.
    pub ahead: DVec2,
    /// In the figure's own axes, in H.
    pub skeleton: Skeleton,
    pub local_from_own: DAffine3,
    /// The head's joint has this already, and so do the rig's stations.
    pub relief: Relief,
    pub incline: Incline,
    /// Its pitch and roll, which `local_from_own` has already.
    attitude: DQuat,
    /// In local axes if it is traced, else in its own.
    pub rig: Rig,
    /// One for each shape.
    pub spans: Vec<Span>,
    pub rider: Option<Box<Self>>,
    /// Whether its body is carried level.
    pub is_level: bool,
}

/// A turn about a point.
pub(super) fn about(middle: DVec3, turn: DQuat) -> DAffine3 {
    DAffine3::from_rotation_translation(turn, middle - turn * middle)
}

/// Whether an artist has drawn this pose at this size and facing.
pub(super) fn has_sprite(object: &Object, figure: &scene::Figure, camera: &Camera) -> bool {
    let glyph = &figure.breed.species.glyph;
    !glyph.sprites.is_empty()
        && glyph
            .sprite(object.size(camera.px_per_m), figure.pose, Facing::of(camera.heading(object)))
            .is_some()
}

impl Figure {
    fn undressed(spec: &scene::Figure, size: f64, heading: f64, base: Option<Base>) -> Self {
        let (species, attitude) = (&*spec.breed.species, spec.turn());
        let height = size / species.size;
        let mut local_from_own = DAffine3::from_mat3(DMat3::from_rotation_z(heading) * height);
        if attitude != DQuat::IDENTITY {
            local_from_own *= about(species.joints[0].at, attitude);
        }
        let (relief, rig, spans, rider) = Default::default();
        let skeleton = spec.skeleton().jointed(&spec.breed.species);
        Self {
            size,
            height,
            heading,
            ahead: DVec2::from_angle(heading),
            skeleton,
            local_from_own,
            relief,
            incline: Incline::new(base, heading, height, !species.is_upright()),
            attitude,
            rig,
            spans,
            rider,
            is_level: spec.key().bearing.is_level(),
        }
    }

    /// Where a point that moves with a joint is drawn, in local axes.
    pub fn point(&self, species: &Species, joint: usize, offset: DVec3) -> DVec3 {
        let own = self.skeleton.joints[joint].point(offset);
        let is_bent = species.head.is_absent || !species.hangs_from(joint, species.head.joint);
        self.local_from_own.transform_point3(own) + if is_bent { self.cheat(own, 0.0) } else { DVec3::ZERO }
    }

    /// How far the relief and the ground move a point of its own axes, which a stride has carried so far.
    fn cheat(&self, own: DVec3, stride: f64) -> DVec3 {
        let bent = self.relief.offset(own - DVec3::X * stride);
        bent + self.incline.lift(self.local_from_own.transform_point3(own) + bent, own.z)
    }

    /// A point of a glyph's own axes, once that has pitched and rolled.
    pub fn turned(&self, species: &Species, own: DVec3) -> DVec3 {
        let own = if self.attitude == DQuat::IDENTITY {
            own
        } else {
            about(species.joints[0].at, self.attitude).transform_point3(own)
        };
        own + DVec3::Z * self.incline.along() * own.x
    }

    /// The rows that its length rises for each column to the right.
    pub fn pitch_on_screen(&self, elevation: f64) -> f64 {
        let (nose, across) = (self.attitude * DVec3::X, self.ahead.x);
        let rate = (self.incline.along() + nose.z / nose.x.abs().max(1e-9)).clamp(-1.0, 1.0);
        if across.abs() > HEAD_ON.sin() { rate * across * elevation.cos() } else { 0.0 }
    }

    /// Reads its lists straight through. It was built long before it is painted, and the painter's reads would each wait for memory.
    pub fn prefetch(&self) {
        let stations = self.rig.stations.iter().map(|own| own.radius.to_bits() ^ own.turn.x.to_bits());
        let joints = self.skeleton.joints.iter().map(|own| own.scale.to_bits());
        let steps = self.skeleton.steps.iter().map(|own| own.stride.to_bits());
        let all = self.spans.iter().map(|own| own.tube as u64).chain(joints).chain(steps).chain(stations);
        std::hint::black_box(all.fold(0, |any, own| any | own));
    }

    /// The length in pixels that the painter's rules are measured in: H, if it has the proportions of most animals.
    pub fn unit(&self) -> f64 {
        self.size / 1.62
    }

    /// A station of its rig. A glyph's are kept in its own axes.
    pub fn in_local_axes(&self, station: Station) -> Station {
        let (centre, radius) =
            (self.local_from_own.transform_point3(station.centre), station.radius * self.height);
        if self.spans.is_empty() { Station { centre, radius, ..station } } else { station }
    }

    /// Where a rider sits, in its own axes, and half its width there.
    pub fn seat(&self, species: &Species) -> (DVec3, f64) {
        let Some(torso) = species.torso() else { return (DVec3::ZERO, 0.0) };
        let places = || {
            torso
                .stations
                .iter()
                .map(|&(joint, at, radius)| self.skeleton.joints[joint].point(at).extend(radius))
        };
        let (middle, girth) =
            (places().sum::<DVec4>() / torso.stations.len() as f64, self.skeleton.build.girth);
        let top = if torso.solid.is_some() {
            places().map(|own| own.z).fold(0.0, f64::max)
        } else {
            middle.z + middle.w * girth
        };
        let given = species.points.iter().find(|point| point.name == "seat");
        let seat = given
            .map_or(middle.truncate().with_z(top), |point| self.skeleton.joints[point.joint].point(point.at));
        (seat, middle.w * girth * torso.squash)
    }

    /// Its rider, not yet in the seat.
    fn undressed_rider(&self, spec: &scene::Figure, rider: &scene::Figure) -> Self {
        let (mount, species) = (&*spec.breed.species, &*rider.breed.species);
        let mut figure = Self::undressed(
            rider,
            self.height * rider.height / mount.height * species.size,
            self.heading,
            None,
        );
        figure
            .skeleton
            .straddle(species, (self.seat(mount).1 * self.height + CLEAR_OF_FLANK) / figure.height);
        figure
    }

    /// Its joints and then each leg's, as they are drawn, in local axes. A leg's have their radii, and a foot's takes in its toe.
    pub(super) fn joints(&self, species: &Species) -> Vec<Ball> {
        let drawn =
            |own: DVec3, stride: f64| self.local_from_own.transform_point3(own) + self.cheat(own, stride);
        let leg = |index: usize| {
            let (points, stride) = (self.skeleton.leg(species, index).0, self.skeleton.steps[index].stride);
            let (mut radii, toe) = (species.legs[index].radii, species.legs[index].bones[3]);
            radii[3] += toe;
            (0..4)
                .map(move |n| Ball::new(drawn(points[n], stride * STRIDE_SHARES[n]), radii[n] * self.height))
        };
        let joints =
            (0..species.joints.len()).map(|index| Ball::new(self.point(species, index, DVec3::ZERO), 0.0));
        joints.chain((0..species.legs.len()).flat_map(leg)).collect()
    }

    /// The ends of each span, and of each edge of a solid.
    pub fn balls(&self, species: &Species) -> Vec<[Ball; 2]> {
        let ball =
            |station: usize| Ball::new(self.rig.stations[station].centre, self.rig.stations[station].radius);
        let mut balls = Vec::with_capacity(self.spans.len());
        for Span { tube, stations: ends @ [first, last], number, .. } in self.spans.iter().copied() {
            match &species.tubes[tube].solid {
                None => balls.push(ends.map(ball)),
                Some(solid) => {
                    let edge = |edge: [usize; 2]| edge.map(|n| Ball::new(ball(first + n).centre, 0.0));
                    balls.extend(solid.edges(last + 1 - first).into_iter().filter(|_| number == 0).map(edge));
                }
            }
        }
        balls
    }

    /// Whether a tube is there at this size, and is carried if it is a prop.
    fn wears(&self, spec: &scene::Figure, tube: &Tube) -> bool {
        let size = if spec.breed.style.is_some() { self.size.max(SMALL) } else { self.size };
        tube.shown.holds(size, |prop| spec.carries(prop))
    }

    /// In its own axes. A level glyph's legs are drawn from its feet, so they are not solved.
    pub fn glyph(object: &Object, spec: &scene::Figure, camera: &Camera) -> Self {
        let dressed = |figure: Self, spec: &scene::Figure| {
            let species = &*spec.breed.species;
            let shows =
                |tube: &Tube| (tube.leg.is_none() || species.glyph.projected) && figure.wears(spec, tube);
            Self { rig: figure.skeleton.dress(species, &DAffine3::IDENTITY, shows), ..figure }
        };
        let figure = Self::undressed(spec, object.size(camera.px_per_m), camera.heading(object), camera.base);
        let rider = spec.rider().map(|rider| dressed(figure.undressed_rider(spec, &rider), &rider).into());
        Self { rider, ..dressed(figure, spec) }
    }

    /// Its rider's shapes come after its own.
    pub(super) fn traced(
        object: &Object,
        spec: &scene::Figure,
        camera: &Camera,
        shapes: &mut Vec<Shape>,
    ) -> Self {
        let mut figure =
            Self::undressed(spec, object.size(camera.px_per_m), camera.heading(object), camera.base);
        figure.dress(spec, camera, None, shapes);
        if let Some(own) = spec.rider() {
            let (mut rider, seat) = (figure.undressed_rider(spec, &own), figure.seat(&spec.breed.species).0);
            rider.dress(
                &own,
                camera,
                Some(figure.local_from_own.transform_point3(seat) + figure.cheat(seat, 0.0)),
                shapes,
            );
            figure.rider = Some(rider.into());
        }
        figure
    }

    /// If there is a `seat`, its first joint goes to that local point.
    fn dress(&mut self, spec: &scene::Figure, camera: &Camera, seat: Option<DVec3>, shapes: &mut Vec<Shape>) {
        let (species, shaded) = (&*spec.breed.species, spec.breed.style.is_none());
        if shaded {
            self.relief = Relief::new(species, self.size, self.heading, camera.elevation, self.is_level);
        }
        if let Some(seat) = seat {
            self.local_from_own.translation += seat - self.point(species, 0, DVec3::ZERO);
        }
        if shaded {
            self.cheat_head(species, camera);
        } else if camera.base.is_some() && !species.head.is_absent {
            let lift = self
                .local_from_own
                .inverse()
                .transform_vector3(self.cheat(self.skeleton.joints[species.head.joint].at, 0.0));
            self.skeleton.adjust(species, species.head.joint, DQuat::IDENTITY, 1.0, lift);
        }
        let shows =
            |tube: &Tube| self.wears(spec, tube) && !(shaded && self.is_left_out(species, tube, camera));
        self.rig = self.skeleton.dress(species, &self.local_from_own, shows);
        if shaded || camera.base.is_some() {
            self.bend(species, shaded);
        }
        self.cut_spans(species, shaded);
        shapes.extend(self.spans.iter().map(|span| self.shape(species, span)));
    }

    fn is_left_out(&self, species: &Species, tube: &Tube, camera: &Camera) -> bool {
        let small_leg = tube.leg.is_some()
            && species.legs.len() > 2
            && !species.glyph.projected
            && self.size < FAR_LEGS_FROM;
        // Side-on, a far antler would only thicken the near one.
        let doubled = tube.part == Part::Antler && self.ahead.x.abs() > 0.95 && camera.elevation <= 25.0;
        self.is_far(species, tube) && (self.size < tube.far_from || small_leg || doubled)
    }

    /// Head-on, the far legs are those at the far end.
    fn is_far(&self, species: &Species, tube: &Tube) -> bool {
        let (cos, sin) = self.ahead.into();
        match tube.leg.filter(|_| cos.abs() <= HEAD_ON.sin() && species.legs.len() == 4 && self.is_level) {
            Some(leg) => (species.legs[leg].foot.x - species.legs[leg ^ 2].foot.x) * sin > 0.0,
            None => matches!(tube.part, Part::Limb | Part::Antler) && tube.name.side * cos > HEAD_ON.sin(),
        }
    }

    /// Gives the relief and the incline to all but the head, which moves as one. A foot keeps its true stride, or it would slide.
    fn bend(&mut self, species: &Species, shaded: bool) {
        let (to_own, across) = (self.local_from_own.inverse(), self.ahead.x);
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
                let on_head = |&(joint, ..): &(usize, DVec3, f64)| {
                    !species.head.is_absent && species.hangs_from(joint, species.head.joint)
                };
                let swing = if tube.part == Part::Tail && !species.glyph.projected && shaded {
                    aside * station.centre.distance(root)
                } else {
                    DVec3::ZERO
                };
                if !tube.stations.get(n).is_some_and(on_head) {
                    // What a hand holds keeps its length, though the body is squat.
                    let held =
                        tube.stations.get(n).filter(|_| tube.part == Part::Prop && species.head.squat > 0.0);
                    let own = to_own.transform_point3(station.centre) - DVec3::X * stride;
                    let own = held.map_or(own, |&(joint, ..)| self.skeleton.joints[joint].at);
                    station.centre += swing + self.relief.offset(own);
                    if tube.part == Part::Tail {
                        station.centre +=
                            self.relief.shortening(own.with_z(1.0)) - self.relief.shortening(own);
                    }
                    let carried = held.map_or(station.centre, |_| self.local_from_own.transform_point3(own));
                    station.centre += self.incline.lift(carried, own.z);
                }
            }
        }
    }

    /// It asks for the sun once for each stroke, in order, and then so does its rider.
    pub(super) fn probes(&self) -> Vec<DVec3> {
        let middle = |span: &Span| {
            self.rig.stations[span.stations[0]].centre.midpoint(self.rig.stations[span.stations[1]].centre)
        };
        let mut probes = Vec::with_capacity(self.spans.iter().filter(|span| span.stroke).count());
        self.spans
            .iter()
            .filter(|span| span.stroke)
            .map(middle)
            .chain(self.rider.iter().flat_map(|rider| rider.probes()))
            .for_each(|probe| probes.push(probe));
        probes
    }
}
