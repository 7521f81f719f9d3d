//! Turns a shape, seen in one view, into the numbers that its kernel needs. This runs in f64, so all that
//! is left to the kernels is small and near the origin.

use super::layout::{Basis, Kind, Plane, RayCone, RayStone};
use super::shape::{Cone, Cut, Form, LUMP_FOCUS, Ruler, Shape, Stone};
use crate::grid::{Rect, floor};
use glam::{DAffine3, DMat3, DVec2, DVec3, IVec2};
use std::ops::Range;

/// A view and its inverse.
pub struct View {
    pub from_local: DAffine3,
    to_local: DMat3,
    pub ruler: Ruler,
}

impl View {
    pub fn new(from_local: DAffine3) -> Self {
        Self { from_local, to_local: from_local.matrix3.inverse(), ruler: Ruler::new(&from_local) }
    }
}

#[derive(Default)]
pub struct Primitives {
    pub cones: Vec<RayCone>,
    pub stones: Vec<RayStone>,
    pub planes: Vec<Plane>,
}

/// A prepared primitive, and a region of the view that holds it: a box crossed with a strip.
#[derive(Clone, Copy)]
pub struct Outline {
    pub kind: Kind,
    /// Its place among the cones or the stones.
    pub index: u32,
    pub min: DVec2,
    pub max: DVec2,
    /// The strip is where |`strip`·(x, y, 1)| ≤ `half_width`.
    strip: DVec3,
    half_width: f64,
}

impl Outline {
    /// The same outline, measured from `origin`.
    pub fn from(self, origin: DVec2) -> Self {
        let strip = self.strip.with_z(self.strip.dot(origin.extend(1.0)));
        Self { min: self.min - origin, max: self.max - origin, strip, ..self }
    }

    /// Calls `visit` with each row of squares of side `side` that it may touch, and the columns there.
    /// `inset` leaves that much of each square's rim out of account, or adds to it if negative.
    #[inline]
    pub fn rows(&self, side: f64, inset: f64, within: Rect, mut visit: impl FnMut(i32, Range<i32>)) {
        let over_side = side.recip();
        let cell = |v: f64| floor(v * over_side);
        let first = IVec2::new(cell(self.min.x + inset), cell(self.min.y + inset)).max(within.min);
        let last = IVec2::new(cell(self.max.x - inset), cell(self.max.y - inset)).min(within.max - 1);
        let slanted = self.strip.x.abs() > 1e-6 * self.strip.y.abs();
        let over_x = self.strip.x.recip();
        let half = (self.half_width + self.strip.y.abs() * (side / 2.0 - inset)) * over_x.abs() - inset;
        for row in first.y..=last.y {
            let mut columns = first.x..last.x + 1;
            if slanted {
                let middle = -(self.strip.y * (f64::from(row) + 0.5) * side + self.strip.z) * over_x;
                columns = first.x.max(cell(middle - half))..last.x.min(cell(middle + half)) + 1;
            }
            if !columns.is_empty() {
                visit(row, columns);
            }
        }
    }
}

/// A shape's ray axes.
struct Axes {
    /// The axes as vectors in the space where the shape is round.
    vectors: DMat3,
    local_from_round: DAffine3,
    rows: [(DVec3, f64); 3],
}

impl Axes {
    /// Turns x toward `lean`, so that a cone's axis has no y.
    fn new(view: &View, local_from_round: DAffine3, round_from_local: DMat3, lean: DVec3) -> Self {
        let round_from_view = round_from_local * view.to_local;
        let z = round_from_view.z_axis.normalize();
        let aside = lean - z * lean.dot(z);
        let usable = aside.length_squared() > 1e-18 * lean.length_squared() + 1e-24;
        let x = if usable { aside.normalize() } else { z.any_orthonormal_vector() };
        let vectors = DMat3::from_cols(x, z.cross(x), z);
        let origin = view.from_local.transform_point3(local_from_round.translation);
        let row = |n: usize| {
            let mut row = round_from_view.transpose() * vectors.col(n);
            if n < 2 {
                row.z = 0.0;
            }
            (row, -row.dot(origin))
        };
        Self { vectors, local_from_round, rows: [row(0), row(1), row(2)] }
    }

    fn basis(&self) -> Basis {
        let [x, y, z] = self.rows.map(|(row, offset)| row.extend(offset).as_vec4().to_array());
        Basis { x, y, z }
    }

    fn plane(&self, cut: &Cut) -> Plane {
        let normal = self.vectors.transpose() * (self.local_from_round.matrix3.transpose() * cut.normal);
        let offset = cut.offset - cut.normal.dot(self.local_from_round.translation);
        // A plane seen edge-on is tipped by a hair, so that it too bounds z.
        let hair = 1e-9 * normal.length();
        let facing = if normal.z.abs() < hair { -hair } else { normal.z };
        let [x, y, z] = [normal.x, normal.y, offset].map(|v| (v / facing) as f32);
        Plane { x, y, z, facing: facing as f32 }
    }
}

impl Primitives {
    /// `extent` is the shape's in this view, and `tag` what the kernels report for it.
    pub fn add(
        &mut self,
        shape: &Shape,
        view: &View,
        extent: (DVec2, DVec2),
        ground: Option<f64>,
        tag: u32,
    ) -> Outline {
        let first_plane = self.planes.len() as u32;
        let (axes, radius) = match &shape.form {
            Form::Cone(cone) => (cone_axes(cone, view), cone.ends[0].radius.max(cone.ends[1].radius)),
            Form::Stone(stone) => {
                let to_local = stone.local_from_unit;
                (Axes::new(view, to_local, to_local.matrix3.inverse(), DVec3::X), stone.bound)
            }
        };
        let bites = |cut: &Cut| shape.reach(cut.normal, 1.0) > cut.offset;
        self.planes.extend(shape.cuts.iter().filter(|cut| bites(cut)).map(|cut| axes.plane(cut)));
        let facets = self.planes.len() as u32 - first_plane;
        let ground = ground.map(|z| Cut { normal: DVec3::NEG_Z, offset: -z }).filter(bites);
        self.planes.extend(ground.map(|cut| axes.plane(&cut)));
        let planes = self.planes.len() as u32 - first_plane;
        let (kind, index) = match &shape.form {
            Form::Cone(cone) => {
                let cut_in_front =
                    self.planes[first_plane as usize..].iter().any(|plane| plane.facing > 0.0).into();
                self.cones.push(RayCone { first_plane, planes, cut_in_front, tag, ..ray_cone(cone, &axes) });
                (if planes == 0 { Kind::Cones } else { Kind::CutCones }, self.cones.len() - 1)
            }
            Form::Stone(stone) => {
                self.stones.push(RayStone { first_plane, planes, facets, tag, ..ray_stone(stone, &axes) });
                (Kind::Stones, self.stones.len() - 1)
            }
        };
        let (row, offset) = axes.rows[1];
        Outline {
            kind,
            index: index as u32,
            min: extent.0,
            max: extent.1,
            strip: row.with_z(offset),
            half_width: radius,
        }
    }

    /// Adds another set's primitives, and returns how far the indices of its cones and stones moved.
    pub fn append(&mut self, other: &Self) -> (u32, u32) {
        let moved = (self.cones.len() as u32, self.stones.len() as u32);
        let planes = self.planes.len() as u32;
        self.cones.extend(other.cones.iter().map(|c| RayCone { first_plane: c.first_plane + planes, ..*c }));
        self.stones
            .extend(other.stones.iter().map(|s| RayStone { first_plane: s.first_plane + planes, ..*s }));
        self.planes.extend(&other.planes);
        moved
    }

    pub fn clear(&mut self) {
        self.cones.clear();
        self.stones.clear();
        self.planes.clear();
    }
}

/// Scales by `factor` along a unit vector.
fn stretch(along: DVec3, factor: f64) -> DMat3 {
    let gain = along * (factor - 1.0);
    DMat3::IDENTITY + DMat3::from_cols(gain * along.x, gain * along.y, gain * along.z)
}

/// From the first end to the second, where the cone is round.
fn round_axis(cone: &Cone) -> DVec3 {
    let axis = cone.ends[1].centre - cone.ends[0].centre;
    axis + cone.across * (axis.dot(cone.across) * (cone.squash.recip() - 1.0))
}

fn cone_axes(cone: &Cone, view: &View) -> Axes {
    let to_local = DAffine3::from_mat3_translation(stretch(cone.across, cone.squash), cone.ends[0].centre);
    Axes::new(view, to_local, stretch(cone.across, cone.squash.recip()), round_axis(cone))
}

fn ray_cone(cone: &Cone, axes: &Axes) -> RayCone {
    let axis = axes.vectors.transpose() * round_axis(cone);
    let (length, dz, radius) = (axis.x, axis.z, cone.ends[0].radius);
    let dr = cone.ends[1].radius - radius;
    let a = dr * dr - length * length;
    let end_on = -a < 1e-4 * length * length + 1e-12;
    let (t0, t1) = if end_on { (f64::from(dr > 0.0), 0.0) } else { (-radius * dr / a, -length / a) };
    let side = dz * dz - a;
    // How far a sample's ray can lie from that of its pixel's middle.
    let [x, y] = [0, 1].map(|n| axes.rows[n].0.truncate());
    let aside =
        0.376 * (x.length_squared() + y.length_squared() + 2.0 * (x.x * x.y + y.x * y.y).abs()).sqrt();
    RayCone {
        basis: axes.basis(),
        length: length as f32,
        dz: dz as f32,
        radius: radius as f32,
        dr: dr as f32,
        t0: t0 as f32,
        t1: t1 as f32,
        a: a as f32,
        over_a: a.abs().max(1e-12).recip().copysign(a) as f32,
        over_side: if side > 1e-12 { side.recip() as f32 } else { 0.0 },
        end_on: end_on.into(),
        rim: (aside * (2.0 * radius.max(radius + dr) + aside)) as f32,
        ..RayCone::default()
    }
}

fn ray_stone(stone: &Stone, axes: &Axes) -> RayStone {
    let roughness: f64 = stone.lumps.iter().map(|lump| lump.weight.abs()).sum();
    let smooth = (1.8..=2.6).contains(&stone.exponent)
        && roughness <= 1.2
        && stone.lopsided.abs().max_element() < 0.25;
    // Enough halvings to come within a small part of a pixel, however large the stone is.
    let bits = (stone.local_from_unit.matrix3.x_axis.length() * stone.bound).max(4.0).log2().ceil() as u32;
    RayStone {
        basis: axes.basis(),
        axes: [0, 1, 2].map(|n| axes.vectors.col(n).as_vec3().extend(0.0).to_array()),
        lumps: stone.lumps.map(|lump| {
            (lump.direction * LUMP_FOCUS / 4.0).extend(lump.weight * (-LUMP_FOCUS).exp()).as_vec4().to_array()
        }),
        lopsided: stone.lopsided.as_vec2().to_array(),
        exponent: stone.exponent as f32,
        bound: stone.bound as f32,
        wear: stone.wear.max(1e-6) as f32,
        smooth_dome: smooth.into(),
        half_pixel: 0.5 * axes.rows[0].0.length().max(axes.rows[1].0.length()).min(0.8) as f32,
        refinements: bits + 1,
        narrowings: if smooth { bits.div_ceil(2) } else { bits + 2 },
        ..RayStone::default()
    }
}
