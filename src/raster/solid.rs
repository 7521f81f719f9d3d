//! A shape as the kernels take it: in 32 bits, and with nothing in it that depends on a view. This is the form in
//! which a body stays on a device.

use super::layout::{Dome, HIDDEN, Solid};
use super::shape::{Cone, Cut, Form, LUMP_FOCUS, Shape, Stone};
use glam::{DMat3, DVec3, Vec2};

/// Scales a vector by `factor` along a cone's `across`.
#[inline]
fn stretched(cone: &Cone, vector: DVec3, factor: f64) -> DVec3 {
    vector + cone.across * (vector.dot(cone.across) * (factor - 1.0))
}

impl Shape {
    #[inline]
    fn origin(&self) -> DVec3 {
        match &self.form {
            Form::Cone(cone) => cone.ends[0].centre,
            Form::Stone(stone) => stone.local_from_unit.translation,
            Form::Mesh(_) => DVec3::ZERO,
        }
    }

    /// A plane's normal, where the shape is round.
    #[inline]
    fn round_normal(&self, normal: DVec3) -> DVec3 {
        match &self.form {
            Form::Cone(cone) => stretched(cone, normal, cone.squash),
            Form::Stone(stone) => stone.local_from_unit.matrix3.transpose() * normal,
            Form::Mesh(_) => normal,
        }
    }

    /// Those of its cuts that take something off, as normals and offsets where it is round.
    #[inline]
    pub(super) fn round_cuts(&self) -> impl Iterator<Item = [f32; 4]> {
        let round =
            |cut: &Cut| self.round_normal(cut.normal).extend(cut.offset - cut.normal.dot(self.origin()));
        self.cuts
            .iter()
            .filter(|cut| self.reach(cut.normal, 1.0) > cut.offset)
            .map(move |cut| round(cut).as_vec4().to_array())
    }

    /// Its record, with no place in a list yet. `slope` is that of the ground under it.
    #[inline]
    pub(super) fn solid(&self, tag: u32, slope: Vec2) -> Solid {
        let (round, lean, radius, dr) = match &self.form {
            &Form::Cone(Cone { ends: [a, b], squash: 1.0, .. }) => {
                (DMat3::IDENTITY, b.centre - a.centre, a.radius, b.radius - a.radius)
            }
            Form::Cone(cone) => {
                let ([a, b], factor) = (cone.ends, cone.squash.recip());
                let column = |axis| stretched(cone, axis, factor);
                let round = DMat3::from_cols(column(DVec3::X), column(DVec3::Y), column(DVec3::Z));
                (round, column(b.centre - a.centre), a.radius, b.radius - a.radius)
            }
            Form::Stone(stone) => (stone.local_from_unit.matrix3.inverse(), DVec3::ZERO, stone.bound, 0.0),
            Form::Mesh(_) => unreachable!("a mesh is skinned, and not prepared"),
        };
        let (up, row) =
            (self.round_normal((Vec2::ZERO - slope).as_dvec2().extend(1.0)), |xyz: DVec3, w: f64| {
                xyz.extend(w).as_vec4().to_array()
            });
        Solid {
            start: row(self.origin(), radius),
            step: row(lean, dr),
            round: [row(round.x_axis, up.x), row(round.y_axis, up.y), row(round.z_axis, up.z)],
            cuts: if self.visible { 0 } else { HIDDEN },
            tag,
            ..Solid::default()
        }
    }
}

impl Stone {
    /// Whether it is so near a ball where it is round that it needs no search.
    pub(super) fn is_smooth(&self) -> bool {
        let roughness: f64 = self.lumps.iter().map(|lump| lump.weight.abs()).sum();
        (1.8..=2.6).contains(&self.exponent) && roughness <= 1.2 && self.lopsided.abs().max_element() < 0.25
    }

    pub(super) fn dome(&self) -> Dome {
        // Enough halvings to come within a small part of a pixel, however large the stone is.
        let bits = (self.local_from_unit.matrix3.x_axis.length() * self.bound).max(4.0).log2().ceil() as u32;
        Dome {
            lumps: self.lumps.map(|lump| {
                (lump.direction * LUMP_FOCUS / 4.0)
                    .extend(lump.weight * (-LUMP_FOCUS).exp())
                    .as_vec4()
                    .to_array()
            }),
            lopsided: self.lopsided.as_vec2().to_array(),
            exponent: self.exponent as f32,
            wear: self.wear.max(1e-6) as f32,
            smooth_dome: self.is_smooth().into(),
            refinements: bits + 1,
            narrowings: if self.is_smooth() { bits.div_ceil(2) } else { bits + 2 },
            pad: 0,
        }
    }
}
