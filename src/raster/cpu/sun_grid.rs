//! Bins the primitives as the sun sees them, to find the points that other bodies shade.

use super::mesh_shadow::MeshCaster;
use super::prepare::Primitives;
use crate::grid::Rect;
use crate::raster::layout::{Outline, SunView};
use crate::raster::shape::{Body, Form, Ruler, Setting, Shape};
use crate::raster::sun::{SunAxes, between};
use fearless_simd::Level;
use glam::{DVec2, IVec2, Vec2};
use rayon::prelude::*;
use std::ops::Range;

/// Primitives to a task.
const SHARE: usize = 1024;

#[derive(Default)]
pub struct Sunlight {
    /// As `SunAxes::for_rays` gives them.
    pub(super) origins: Vec<[i32; 4]>,
    pub(super) grids: Vec<SunGrid>,
}

/// Cones, stones or meshes, each tagged with its body.
pub struct SunGrid {
    pub view: SunView,
    pub primitives: Primitives,
    /// For each cell, where its list starts in this same array and the one body in it, if there is only one;
    /// then where the last list ends, and the lists.
    pub lists: Vec<u32>,
}

impl Sunlight {
    pub fn new(setting: &Setting, bodies: &[Body]) -> Self {
        let Some((axes, origins)) = SunAxes::for_rays(setting, bodies) else { return Self::default() };
        let grid = |kind: fn(&Form) -> bool| {
            let is_wanted = |body: &Body| body.shapes.first().is_some_and(|shape| kind(&shape.form));
            let casters = (0..).zip(bodies).filter(|(_, body)| !body.shades_none && is_wanted(body));
            let casters: Vec<(u32, &Shape)> = casters
                .flat_map(|(index, body)| body.shapes.iter().map(move |shape| (index, shape)))
                .collect();
            (!casters.is_empty()).then(|| SunGrid::new(&axes, &origins, &casters, bodies))
        };
        let kinds: [fn(&Form) -> bool; 3] = [
            |form| matches!(form, Form::Cone(_)),
            |form| matches!(form, Form::Stone(_)),
            |form| matches!(form, Form::Mesh(_)),
        ];
        Self { grids: kinds.into_par_iter().filter_map(grid).collect(), origins }
    }
}

impl SunGrid {
    fn new(axes: &SunAxes, origins: &[[i32; 4]], casters: &[(u32, &Shape)], bodies: &[Body]) -> Self {
        let base = &origins[casters[0].0 as usize];
        let prepare = |casters: &[(u32, &Shape)]| {
            let (mut primitives, mut outlines) = (Primitives::default(), Vec::with_capacity(casters.len()));
            primitives.cones.reserve(if matches!(casters[0].1.form, Form::Cone(_)) {
                casters.len()
            } else {
                0
            });
            let (mut min, mut max, mut sizes) = (DVec2::MAX, DVec2::MIN, 0.0);
            for shapes in casters.chunk_by(|a, b| a.0 == b.0) {
                let body = shapes[0].0 as usize;
                let (view, place) = (axes.view(&bodies[body].frame), between(base, &origins[body]));
                let first = outlines.len();
                if let (tag, shape @ Shape { form: Form::Mesh(posed), .. }) = shapes[0] {
                    let view = axes.affine(&bodies[body].frame);
                    primitives.meshes.push(MeshCaster::new(tag, posed.clone(), view).into());
                    outlines.push(Outline::of_box(Ruler::new(&view).extent(shape)));
                } else {
                    primitives.add(
                        Level::new(),
                        shapes.iter().copied(),
                        &view,
                        &Default::default(),
                        &mut outlines,
                    );
                }
                for outline in &outlines[first..] {
                    let [low, high] =
                        [outline.min, outline.max].map(|corner| Vec2::from(corner).as_dvec2() + place);
                    (min, max, sizes) = (min.min(low), max.max(high), sizes + (high - low).max_element());
                }
            }
            ((primitives, outlines), ([min, max], sizes))
        };
        let (shares, boxes): (Vec<(Primitives, Vec<Outline>)>, Vec<_>) =
            casters.par_chunks(SHARE).map(prepare).unzip();
        let union = |(a, sum): ([DVec2; 2], f64), (b, more): ([DVec2; 2], f64)| {
            ([a[0].min(b[0]), a[1].max(b[1])], sum + more)
        };
        let (all, sizes) = boxes.into_iter().reduce(union).unwrap_or_default();
        let view = axes.grid(IVec2::from_slice(base), all, casters.len(), sizes / casters.len() as f64, 0.0);
        let gather = || {
            let mut primitives = Primitives::default();
            primitives.cones.reserve(shares.iter().map(|share| share.0.cones.len()).sum());
            shares.iter().for_each(|(share, _)| primitives.append(share));
            primitives
        };
        let (primitives, lists) = rayon::join(gather, || Self::lists(&view, origins, casters, &shares));
        Self { view, primitives, lists }
    }

    fn lists(
        view: &SunView,
        origins: &[[i32; 4]],
        casters: &[(u32, &Shape)],
        shares: &[(Primitives, Vec<Outline>)],
    ) -> Vec<u32> {
        // Each primitive's cells are found once, on all cores, as a run to each row.
        let cells = Rect::new(IVec2::ZERO, view.cells.into());
        let runs_of = |(share, (_, outlines)): (usize, &(Primitives, Vec<Outline>))| {
            let mut runs = Vec::with_capacity(2 * outlines.len());
            for (index, outline) in (share * SHARE..).zip(outlines) {
                let corner = between(&origins[casters[index].0 as usize], &view.corner).as_vec2();
                outline.from(corner).rows(view.over_side.recip(), -view.slack, cells.max, |row, columns| {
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
        let mut end = 2 * heads.len() as u32 + 1;
        for [count, _] in heads {
            end += *count;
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

        lists
    }
}
