//! Bins the primitives as the sun sees them, to find the points that other bodies shade.

use super::layout::{Kind, SunView};
use super::prepare::{Outline, Primitives, View};
use super::shape::{Body, DEPTH_UNITS, Form, Frame, Setting, Shape};
use crate::grid::Rect;
use glam::{DAffine3, DMat3, DVec2, DVec3, IVec2, IVec3};
use rayon::prelude::*;
use std::ops::Range;

/// The least side of a cell, in pixels.
const MIN_SIDE: f64 = 8.0;
/// Primitives are binned this much wider, for the rounding in a point's cell.
const SLACK: f64 = 1.0;
/// Primitives to a task.
const SHARE: usize = 1024;

#[derive(Default)]
pub struct Sunlight {
    /// Each body's view origin in the sun's axes, in wrapping `DEPTH_UNITS`, and the bits of its zoom, or 0 if
    /// it needs no rays.
    pub origins: Vec<[i32; 4]>,
    pub grids: Vec<SunGrid>,
}

/// Primitives of one kind, each tagged with its body.
pub struct SunGrid {
    pub kind: Kind,
    pub view: SunView,
    pub primitives: Primitives,
    /// For each cell, where its list starts in this same array and the one body in it, if there is only one;
    /// then where the last list ends, and the lists.
    pub lists: Vec<u32>,
    #[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "it is for the shaders"))]
    pub longest: u32,
}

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

    /// A box round a body's shapes and probes, from its anchor and in its own pixels.
    pub fn bounds(&self, body: &Body) -> [DVec3; 2] {
        let axes = [0, 1, 2].map(|n| self.from_local.row(n));
        let reach = |shape: &Shape, way: f64| DVec3::from(axes.map(|axis| shape.reach(axis * way, 1.0)));
        let shapes = body.shapes.iter().map(|shape| [-reach(shape, -1.0), reach(shape, 1.0)]);
        let probes = body.probes.iter().map(|&probe| [self.from_local * probe; 2]);
        shapes.chain(probes).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default()
    }
}

impl Sunlight {
    /// No grid holds more than `most` primitives.
    pub fn new(setting: &Setting, bodies: &[Body], most: usize) -> Self {
        let needed = bodies.len() > 1 && bodies.iter().any(|body| body.shaded.is_none());
        let Some(axes) = SunAxes::new(setting).filter(|_| needed) else { return Self::default() };
        let SunAxes { from_local, from_view } = axes;
        let origin = |body: &Body| {
            let zoom = if body.shaded.is_none() { body.frame.stance.zoom.to_bits() } else { 0 };
            axes.origin(&body.frame).extend(zoom as i32).to_array()
        };
        let mut light = Self { origins: bodies.iter().map(origin).collect(), grids: Vec::new() };
        for kind in [Kind::CutCones, Kind::Stones] {
            let wanted = |shape: &&Shape| matches!(shape.form, Form::Stone(_)) == (kind == Kind::Stones);
            let casters: Vec<(u32, &Shape)> = (0..)
                .zip(bodies)
                .filter(|(_, body)| !body.shades_none)
                .flat_map(|(index, body)| body.shapes.iter().filter(wanted).map(move |shape| (index, shape)))
                .collect();
            for casters in casters.chunks(most) {
                let grid = light.grid(kind, casters, bodies, from_local, from_view);
                light.grids.push(grid);
            }
        }
        light
    }

    fn grid(
        &self,
        kind: Kind,
        casters: &[(u32, &Shape)],
        bodies: &[Body],
        from_local: DMat3,
        from_view: DMat3,
    ) -> SunGrid {
        let origin = |body: u32| IVec2::from_slice(&self.origins[body as usize]);
        let base = origin(casters[0].0);
        let prepare = |casters: &[(u32, &Shape)]| {
            let (mut primitives, mut outlines) = (Primitives::default(), Vec::with_capacity(casters.len()));
            for shapes in casters.chunk_by(|a, b| a.0 == b.0) {
                let body = shapes[0].0;
                let frame = &bodies[body as usize].frame;
                let (shift, zoom) = (from_view * frame.fraction.extend(0.0), f64::from(frame.stance.zoom));
                let view = View::new(DAffine3::from_mat3_translation(from_local * zoom, shift * zoom));
                let to_base = base.wrapping_sub(origin(body)).as_dvec2() / DEPTH_UNITS;
                for (_, shape) in shapes {
                    outlines.push(
                        primitives.add(shape, &view, view.ruler.extent(shape), None, body).from(to_base),
                    );
                }
            }
            (primitives, outlines)
        };
        let shares: Vec<(Primitives, Vec<Outline>)> = casters.par_chunks(SHARE).map(prepare).collect();
        let outlines = || shares.iter().flat_map(|(_, outlines)| outlines);
        let mut primitives = Primitives::default();
        for (share, _) in &shares {
            primitives.append(share);
        }

        let min = (outlines().fold(DVec2::MAX, |min, outline| min.min(outline.min)) - SLACK).floor();
        let size = outlines().fold(DVec2::MIN, |max, outline| max.max(outline.max)) + SLACK - min;
        // Cells are few enough to clear quickly, and large enough that a primitive touches few of them.
        let count = casters.len() as f64;
        let typical =
            outlines().map(|outline| (outline.max - outline.min).max_element()).sum::<f64>() / count;
        let sparse = (size.element_product() / (4.0 * count)).sqrt().max(size.max_element() / 4096.0);
        let side = sparse.max(typical / 4.0).max(MIN_SIDE);
        let cells = Rect::new(IVec2::ZERO, (size / side).as_ivec2() + 1);

        // Each primitive's cells are found once, on all cores, as a run to each row.
        let runs_of = |(share, (_, outlines)): (usize, &(Primitives, Vec<Outline>))| {
            let mut runs = Vec::with_capacity(2 * outlines.len());
            for (index, outline) in (share * SHARE..).zip(outlines) {
                outline.from(min).rows(side, -SLACK, cells, |row, columns| {
                    let first = cells.offset(IVec2::new(columns.start, row)) as u32;
                    runs.push((first..first + columns.len() as u32, index as u32));
                });
            }
            runs
        };
        let runs: Vec<Vec<(Range<u32>, u32)>> = shares.par_iter().enumerate().map(runs_of).collect();
        let mut lists = vec![0_u32; 2 * cells.area() + 1];
        let (heads, _) = lists.as_chunks_mut::<2>();
        for (run, index) in runs.iter().flatten() {
            let body = casters[*index as usize].0;
            for [count, only] in &mut heads[run.start as usize..run.end as usize] {
                (*count, *only) = (*count + 1, if *count == 0 || *only == body { body } else { u32::MAX });
            }
        }
        // Each head goes to its list's end, and back to its start as the list is filled.
        let (mut end, mut longest) = (2 * heads.len() as u32 + 1, 0);
        for [count, _] in heads {
            (longest, end) = (longest.max(*count), end + *count);
            *count = end;
        }
        lists[2 * cells.area()] = end;
        lists.resize(end as usize, 0);
        for (run, index) in runs.iter().flatten() {
            for head in run.clone().map(|cell| 2 * cell as usize) {
                lists[head] -= 1;
                let slot = lists[head] as usize;
                lists[slot] = *index;
            }
        }

        let view = SunView {
            from_view: [0, 1, 2].map(|n| from_view.row(n).as_vec3().extend(0.0).to_array()),
            corner: base.wrapping_add((min * DEPTH_UNITS).as_i64vec2().as_ivec2()).into(),
            cells: cells.max.into(),
            over_side: side.recip() as f32,
            pad: [0; 3],
        };
        SunGrid { kind, view, primitives, lists, longest }
    }
}
