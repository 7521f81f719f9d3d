//! Cuts a dressed figure into spans, each of which is one shape.

use super::{Figure, SMALL};
use crate::model::solid;
use crate::raster::{Ball, Cone, Shape};
use crate::species::{Part, Solid, Species, Station};
use glam::DVec3;

/// Below this size a leg is two straight bones: more would be noise.
const JOINTED_FROM: f64 = 15.0;
/// From this size the body and tail gain a station in each span.
const SMOOTH_FROM: f64 = 28.0;
/// A thin span is drawn as a line, not traced, if it is under this radius at both ends.
const STROKE_RADIUS: f64 = 1.25;

#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// An index into the species' tubes.
    pub tube: usize,
    /// Its two stations in the rig, and its number along its tube as the file has it. A solid's has its first and last,
    /// and the number of its piece.
    pub stations: [usize; 2],
    pub number: usize,
    pub far: bool,
    pub stroke: bool,
    pub solid: bool,
}

impl Figure {
    pub(super) fn cut_spans(&mut self, species: &Species, shaded: bool) {
        let mut chain: Vec<(usize, usize)> = Vec::with_capacity(16);
        self.spans.reserve(self.rig.stations.len());
        for own in 0..self.rig.tubes.len() {
            let (index, stations) = self.rig.tubes[own].clone();
            let tube = &species.tubes[index];
            let (far, count) = (self.is_far(species, tube), stations.len());
            if let Some(solid) = &tube.solid {
                let stations = [stations.start, stations.end - 1];
                let span = |number| Span { tube: index, stations, number, far, stroke: false, solid: true };
                self.spans.extend((0..solid.pieces(count).len()).map(span));
                continue;
            }
            chain.clear();
            chain.extend(stations.clone().zip(0..));
            if shaded && tube.part == Part::Tail && self.size < SMALL && count > 5 {
                chain.retain(|&(_, number)| number % 2 == 0 || number == count - 1);
            }
            if shaded && tube.leg.is_some() && self.size < JOINTED_FROM {
                // The ball twice over is a span of the foot's material.
                chain.truncate(4);
                chain[2] = chain[3];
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
                self.spans.push(Span { tube: index, stations, number: pair[0].1, far, stroke, solid: false });
            }
        }
    }

    /// Lines have no flesh to join them, so in a plain style a tube starts from the nearest station of those
    /// before it.
    fn nearest_before(&self, species: &Species, tube: usize, first: usize) -> Option<usize> {
        let bears = |other: usize| {
            other < tube && species.tubes[other].leg.is_none() && species.tubes[other].shown.prop.is_none()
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

    pub(super) fn shape(&self, species: &Species, span: &Span) -> Shape {
        let (tube, [a, b]) =
            (&species.tubes[span.tube], span.stations.map(|index| &self.rig.stations[index]));
        let ball = |station: &Station| Ball::new(station.centre, station.radius);
        let Some(solid) = &tube.solid else {
            let is_trunk = matches!(tube.part, Part::Body | Part::Neck);
            let squash = tube.squash * if is_trunk { 1.0 + self.relief.broader } else { 1.0 };
            let across = if squash == 1.0 { DVec3::Y } else { (a.turn * DVec3::Y).normalize() };
            let cone = Cone { ends: [a, b].map(ball), across, squash };
            return Shape { visible: !span.stroke, ..Shape::cone(cone) };
        };
        let own = &self.rig.stations[span.stations[0]..=span.stations[1]];
        let corners = || solid.outline(own, &solid.pieces(own.len())[span.number]);
        match solid {
            Solid::Cylinder => solid::cylinder([&own[0], &own[1]].map(ball), own[2].centre),
            Solid::Plate(_) => solid::plate(std::array::from_fn(|n| corners()[n]), a.radius),
            Solid::Box | Solid::Wedge => solid::polyhedron(&corners(), solid.faces()),
        }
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
