//! How the sun sees bodies, and the grid in which a ray toward it looks for them.

use super::layout::{SUN_SLACK, SunView, View};
use super::shape::{Body, Cone, DEPTH_UNITS, Form, Frame, Setting, Shape};
use glam::{DAffine3, DMat3, DVec2, DVec3, IVec2, IVec3};

/// The least side of a cell, in pixels, unless such cells would be crowded with smaller shapes.
const MIN_SIDE: f64 = 8.0;

/// The axes in which the sun sees a picture, with z toward it.
#[derive(Clone, Copy)]
pub struct SunAxes {
    pub from_local: DMat3,
    from_view: DMat3,
}

impl SunAxes {
    /// `None` if the sun casts no shadows.
    pub fn new(setting: &Setting) -> Option<Self> {
        let (x, y) = setting.sun?.any_orthonormal_pair();
        let from_local = DMat3::from_cols(x, y, setting.sun?).transpose();
        Some(Self { from_local, from_view: from_local * setting.view_from_local.transpose() })
    }

    /// A body's view origin, in wrapping `DEPTH_UNITS`. Shadows between bodies depend on their places only through
    /// the differences of these.
    pub fn origin(&self, frame: &Frame) -> IVec3 {
        let within = self.from_view * frame.fraction.extend(0.0) * f64::from(frame.stance.zoom);
        ((self.from_local * frame.world - within) * DEPTH_UNITS).round().as_i64vec3().as_ivec3()
    }

    /// A box round a body's shapes and probes, from its anchor and in its own pixels; and a sum over each one's box.
    pub fn bounds(&self, body: &Body) -> ([DVec3; 2], f64) {
        let axes = [0, 1, 2].map(|n| self.from_local.row(n));
        let reach = |shape: &Shape, way: f64| DVec3::from(axes.map(|axis| shape.reach(axis * way, 1.0)));
        let shapes = body.shapes.iter().map(|shape| match &shape.form {
            Form::Cone(Cone { ends, squash, .. }) => {
                let [a, b] = [self.from_local * ends[0].centre, self.from_local * ends[1].centre];
                let [around_a, around_b] =
                    [ends[0].radius * squash.max(1.0), ends[1].radius * squash.max(1.0)];
                [(a - around_a).min(b - around_b), (a + around_a).max(b + around_b)]
            }
            _ => [-reach(shape, -1.0), reach(shape, 1.0)],
        });
        let probes = body.probes.iter().map(|&probe| [self.from_local * probe; 2]);
        let boxes = shapes.chain(probes).map(|own| (own, (own[0] + 2.0 * own[1]).element_sum()));
        boxes.reduce(|(a, sum), (b, more)| ([a[0].min(b[0]), a[1].max(b[1])], sum + more)).unwrap_or_default()
    }

    /// The axes and each body's origin, if any body needs rays. The fourth number is the bits of its zoom, or 0 if it
    /// needs none.
    pub(super) fn for_rays(setting: &Setting, bodies: &[Body]) -> Option<(Self, Vec<[i32; 4]>)> {
        let axes = Self::new(setting)
            .filter(|_| bodies.len() > 1 && bodies.iter().any(|body| body.shaded.is_none()))?;
        let origin = |body: &Body| {
            let zoom = if body.shaded.is_none() { body.frame.stance.zoom.to_bits() } else { 0 };
            axes.origin(&body.frame).extend(zoom as i32).to_array()
        };
        Some((axes, bodies.iter().map(origin).collect()))
    }

    /// Takes a body's local axes to these, from its view origin and in the pixels that all bodies share.
    pub(super) fn affine(&self, frame: &Frame) -> DAffine3 {
        let (shift, zoom) = (self.from_view * frame.fraction.extend(0.0), f64::from(frame.stance.zoom));
        DAffine3::from_mat3_translation(self.from_local * zoom, shift * zoom)
    }

    pub(super) fn view(&self, frame: &Frame) -> View {
        View::new(&self.affine(frame))
    }

    /// A grid over `count` shapes of a typical size, in a box that is measured from the origin `base`. Cells are few
    /// enough to clear quickly, large enough that a shape touches few of them, and no smaller than `least`.
    pub(super) fn grid(
        &self,
        base: IVec2,
        [min, max]: [DVec2; 2],
        count: usize,
        typical: f64,
        least: f64,
    ) -> SunView {
        let min = (min - f64::from(SUN_SLACK)).floor();
        let size = max + f64::from(SUN_SLACK) - min;
        let sparse = (size.element_product() / (4.0 * count as f64)).sqrt().max(size.max_element() / 4096.0);
        let side = sparse.max(typical / 4.0).max(least).max((4.0 * sparse).max(typical).min(MIN_SIDE));
        SunView {
            from_view: [0, 1, 2].map(|n| self.from_view.row(n).as_vec3().extend(0.0).to_array()),
            corner: base.wrapping_add((min * DEPTH_UNITS).as_i64vec2().as_ivec2()).into(),
            cells: ((size / side).as_ivec2() + 1).into(),
            over_side: side.recip() as f32,
            slack: SUN_SLACK * (side / MIN_SIDE).min(1.0) as f32,
            pad: [0; 2],
        }
    }
}

/// The step from one origin to another across the sun's rays, in pixels.
pub(super) fn between(start: &[i32], end: &[i32]) -> DVec2 {
    IVec2::from_slice(end).wrapping_sub(IVec2::from_slice(start)).as_dvec2() / DEPTH_UNITS
}
