//! Turns shapes, seen in one view, into the numbers that their kernels need. A lane takes a shape.

use super::mesh_shadow::MeshCaster;
use super::ray::{Pair, Real, Triple, dot3, over_length, real, scaled, squared};
use crate::raster::layout::{Basis, LANES, Outline, Plane, ROUNDING, RayCone, RayStone, Solid, View};
use crate::raster::shape::{Form, Frame, Shape};
use fearless_simd::{Level, dispatch, prelude::*};
use glam::{Vec2, Vec3, vec3};
use std::sync::Arc;

#[derive(Default)]
pub struct Primitives {
    pub cones: Vec<RayCone>,
    pub stones: Vec<RayStone>,
    pub planes: Vec<Plane>,
    /// Only the sun's grid lists these.
    pub meshes: Vec<Arc<MeshCaster>>,
}

type Row<S> = [Real<S>; 4];

/// The numbers of a `Solid`.
struct Solids<S: Simd> {
    start: Row<S>,
    step: Row<S>,
    round: [Row<S>; 3],
}

/// Rows of four numbers, as each number's lanes.
type Columns<const ROWS: usize> = [[[f32; LANES]; 4]; ROWS];

#[inline(always)]
fn row<S: Simd>(simd: S, [x, y, z, w]: &[[f32; LANES]; 4]) -> Row<S> {
    [
        Real::load_array_ref(simd, x),
        Real::load_array_ref(simd, y),
        Real::load_array_ref(simd, z),
        Real::load_array_ref(simd, w),
    ]
}

#[inline(always)]
fn lane<S: Simd, const N: usize>(numbers: &[Real<S>; N], lane: usize) -> [f32; N] {
    let mut own = [0.0; N];
    for n in 0..N {
        own[n] = numbers[n][lane];
    }
    own
}

#[inline(always)]
fn xyz<S: Simd>([x, y, z, _]: Row<S>) -> Triple<S> {
    [x, y, z]
}

#[inline(always)]
fn dot<S: Simd>(a: Triple<S>, b: Triple<S>) -> Real<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn cross<S: Simd>(a: Triple<S>, b: Triple<S>) -> Triple<S> {
    [a[1] * b[2] - b[1] * a[2], a[2] * b[0] - b[2] * a[0], a[0] * b[1] - b[0] * a[1]]
}

#[inline(always)]
fn unit<S: Simd>(v: Triple<S>) -> Triple<S> {
    scaled(v, over_length(v))
}

#[inline(always)]
fn made_round<S: Simd>(Solids { round: [a, b, c], .. }: &Solids<S>, v: &[f32; 4]) -> Triple<S> {
    [dot3(v, [a[0], b[0], c[0]]), dot3(v, [a[1], b[1], c[1]]), dot3(v, [a[2], b[2], c[2]])]
}

/// Shapes' ray axes.
struct Axes<S: Simd> {
    /// The axes as vectors in the space where a shape is round.
    vectors: [Triple<S>; 3],
    basis: [Row<S>; 3],
    /// In the view.
    origin: Triple<S>,
}

#[inline(always)]
fn basis_row<S: Simd>(row: Triple<S>, origin: Triple<S>) -> Row<S> {
    [row[0], row[1], row[2], -dot(row, origin)]
}

/// Turns x toward a shape's `step`, so that a cone's axis has no y.
#[inline(always)]
fn ray_axes<S: Simd>(simd: S, solids: &Solids<S>, View { from_local, to_local }: &View) -> Axes<S> {
    let (right, down) = (made_round(solids, &to_local[0]), made_round(solids, &to_local[1]));
    let (toward, zero, one) = (made_round(solids, &to_local[2]), real(simd, 0.0), real(simd, 1.0));
    let (z, lean, start) = (unit(toward), xyz(solids.step), xyz(solids.start));
    let (mut aside, is_flat) = (cross(z, lean), z[0].abs().simd_lt(0.7));
    let is_lost = squared(aside).simd_le(squared(lean) * 1e-12 + 1e-24);
    let any = cross(z, [is_flat.select(one, zero), is_flat.select(zero, one), zero]);
    for axis in 0..3 {
        aside[axis] = is_lost.select(any[axis], aside[axis]);
    }
    let x = unit(cross(aside, z));
    let (y, mut origin) = (cross(z, x), [zero; 3]);
    for axis in 0..3 {
        origin[axis] = dot3(&from_local[axis], start) + from_local[axis][3];
    }
    let basis = [
        basis_row([dot(right, x), dot(down, x), zero], origin),
        basis_row([dot(right, y), dot(down, y), zero], origin),
        basis_row([dot(right, z), dot(down, z), dot(toward, z)], origin),
    ];
    Axes { vectors: [x, y, z], basis, origin }
}

#[inline]
fn ray_plane([x, y, z]: [[f32; 3]; 3], cut: [f32; 4]) -> Plane {
    let along = |axis: [f32; 3]| Vec3::from(axis).dot(Vec3::from_slice(&cut));
    let normal = vec3(along(x), along(y), along(z));
    // A plane seen edge-on is tipped by a hair, so that it too bounds z.
    let hair = 1e-9 * normal.dot(normal).sqrt();
    let facing = if normal.z.abs() < hair { -hair } else { normal.z };
    Plane { x: normal.x / facing, y: normal.y / facing, z: cut[3] / facing, facing }
}

/// The ground as a cut, and a bit for each shape that reaches into it.
#[inline(always)]
fn ground_cuts<S: Simd>(Solids { start, step, round }: &Solids<S>, frame: &Frame) -> (Row<S>, u64) {
    let (up, ground) = ([round[0][3], round[1][3], round[2][3]], frame.ground.unwrap_or(0.0) as f32);
    let height = start[2] - ground - (start[0] * frame.slope.x + start[1] * frame.slope.y);
    let scale = squared(up).sqrt();
    let sunk = start[3] * scale + (step[3] * scale - dot(up, xyz(*step))).max(0.0);
    (
        [-up[0], -up[1], -up[2], height],
        if frame.ground.is_some() { sunk.simd_gt(height).to_bitmask() } else { 0 },
    )
}

/// `RayCone`'s numbers from `length` to `over_side`, and then its `rim`. Also a bit for each that is seen end on.
#[inline(always)]
fn ray_cones<S: Simd>(simd: S, solids: &Solids<S>, axes: &Axes<S>) -> ([Real<S>; 10], u64) {
    let (lean, radius, dr, zero) = (xyz(solids.step), solids.start[3], solids.step[3], real(simd, 0.0));
    let (length, dz) = (dot(axes.vectors[0], lean), dot(axes.vectors[2], lean));
    let a = (dr - length) * (dr + length);
    let end_on = (-a).simd_lt(length * 1e-4 * length + 1e-12);
    let (over_a, side) = (real(simd, 1.0) / a.simd_lt(0.0).select(a.min(-1e-12), a.max(1e-12)), dz * dz - a);
    let t0 = end_on.select(dr.simd_gt(0.0).select(real(simd, 1.0), zero), -radius * dr * over_a);
    let (t1, over_side) =
        (end_on.select(zero, -length * over_a), side.simd_gt(1e-12).select(real(simd, 1.0) / side, zero));
    // How far a sample's ray can lie from that of its pixel's middle.
    let [x, y, _] = axes.basis;
    let squares = (x[0] * x[0] + x[1] * x[1]) + (y[0] * y[0] + y[1] * y[1]);
    let aside = (squares + (x[0] * x[1] + y[0] * y[1]).abs() * 2.0).sqrt() * 0.376;
    let rim = aside * (radius.max(radius + dr) * 2.0 + aside);
    ([length, dz, radius, dr, t0, t1, a, over_a, over_side, rim], end_on.to_bitmask())
}

/// In ray axes a shape lies within the hull of two circles. These are the numbers of its `Outline`.
#[inline(always)]
fn outlines<S: Simd>(simd: S, solids: &Solids<S>, axes: &Axes<S>) -> [Real<S>; 8] {
    let ([x, y, _], radius) = (axes.basis, solids.start[3]);
    let (over_area, other) = (real(simd, 1.0) / (x[0] * y[1] - x[1] * y[0]), radius + solids.step[3]);
    let (along, across) = ([y[1] * over_area, -y[0] * over_area], [-x[1] * over_area, x[0] * over_area]);
    let length = dot(axes.vectors[0], xyz(solids.step));
    let (mut min, mut max): (Pair<S>, Pair<S>) = (along, along);
    for axis in 0..2 {
        let (start, reach) =
            (axes.origin[axis], (along[axis] * along[axis] + across[axis] * across[axis]).sqrt());
        let end = start + along[axis] * length;
        min[axis] = (start - reach * radius).min(end - reach * other);
        max[axis] = (start + reach * radius).max(end + reach * other);
    }
    let slack = min[0].abs().max(max[0].abs()).max(min[1].abs().max(max[1].abs())) * ROUNDING;
    let half_width = radius.max(other) + slack * (y[0].abs() + y[1].abs());
    [min[0] - slack, min[1] - slack, max[0] + slack, max[1] + slack, y[0], y[1], y[3], half_width]
}

impl Primitives {
    /// Adds cones or stones, each with the tag that the kernels report for it, and adds their outlines to a list.
    #[inline]
    pub fn add<'a>(
        &mut self,
        level: Level,
        shapes: impl Iterator<Item = (u32, &'a Shape)>,
        view: &View,
        frame: &Frame,
        outlines: &mut Vec<Outline>,
    ) {
        let mut shapes = shapes.peekable();
        while let Some(&first) = shapes.peek() {
            let (mut group, mut columns, mut count) = ([first; LANES], [[[0.0; LANES]; 4]; 5], 0);
            for (lane, (tag, shape)) in (0..LANES).zip(&mut shapes) {
                let Solid { start, step, round: [a, b, c], .. } = shape.solid(tag, frame.slope);
                for (columns, row) in columns.iter_mut().zip([start, step, a, b, c]) {
                    (0..4).for_each(|n| columns[n][lane] = row[n]);
                }
                (group[lane], count) = ((tag, shape), lane + 1);
            }
            self.add_group(level, &group[..count], &columns, view, frame, outlines);
        }
    }

    fn add_group(
        &mut self,
        level: Level,
        group: &[(u32, &Shape)],
        [start, step, a, b, c]: &Columns<5>,
        view: &View,
        frame: &Frame,
        outlines: &mut Vec<Outline>,
    ) {
        dispatch!(level, simd => {
            let round = [row(simd, a), row(simd, b), row(simd, c)];
            let solids = Solids { start: row(simd, start), step: row(simd, step), round };
            self.add_lanes(simd, group, &solids, &ray_axes(simd, &solids, view), frame, outlines)
        })
    }

    #[inline(always)]
    fn add_lanes<S: Simd>(
        &mut self,
        simd: S,
        group: &[(u32, &Shape)],
        solids: &Solids<S>,
        axes: &Axes<S>,
        frame: &Frame,
        list: &mut Vec<Outline>,
    ) {
        let ((ground, sunk), (cones, end_on)) = (ground_cuts(solids, frame), ray_cones(simd, solids, axes));
        let outlines = outlines(simd, solids, axes);
        for (n, &(tag, shape)) in (0..LANES).zip(group) {
            let (first_plane, [x, y, z]) = (self.planes.len() as u32, &axes.vectors);
            let (mut facets, mut cut_in_front) = (0, false);
            if !shape.cuts.is_empty() || sunk >> n & 1 != 0 {
                let vectors = [lane(x, n), lane(y, n), lane(z, n)];
                self.planes.extend(shape.round_cuts().map(|cut| ray_plane(vectors, cut)));
                facets = self.planes.len() as u32 - first_plane;
                if sunk >> n & 1 != 0 {
                    self.planes.push(ray_plane(vectors, lane(&ground, n)));
                }
                cut_in_front = self.planes[first_plane as usize..].iter().any(|plane| plane.facing > 0.0);
            }
            let planes = self.planes.len() as u32 - first_plane;
            let basis =
                Basis { x: lane(&axes.basis[0], n), y: lane(&axes.basis[1], n), z: lane(&axes.basis[2], n) };
            list.push(bytemuck::cast(lane(&outlines, n)));
            match &shape.form {
                Form::Cone(_) => {
                    let [length, dz, radius, dr, t0, t1, a, over_a, over_side, rim] = lane(&cones, n);
                    self.cones.push(RayCone {
                        basis,
                        length,
                        dz,
                        radius,
                        dr,
                        t0,
                        t1,
                        a,
                        over_a,
                        over_side,
                        end_on: (end_on >> n & 1) as u32,
                        first_plane,
                        planes,
                        cut_in_front: cut_in_front.into(),
                        tag,
                        rim,
                        pad: 0,
                    });
                }
                Form::Stone(stone) => {
                    let square = |row: [f32; 4]| Vec2::from_slice(&row).length_squared();
                    self.stones.push(RayStone {
                        basis,
                        axes: [lane(x, n), lane(y, n), lane(z, n)].map(|[x, y, z]| [x, y, z, 0.0]),
                        dome: stone.dome(),
                        bound: solids.start[3][n],
                        half_pixel: 0.5 * square(basis.x).max(square(basis.y)).sqrt().min(0.8),
                        first_plane,
                        planes,
                        facets,
                        tag,
                        pad: [0; 2],
                    });
                }
                Form::Mesh(_) => unreachable!("a mesh is skinned, and not prepared"),
            }
        }
    }

    /// Adds another set's primitives.
    pub fn append(&mut self, other: &Self) {
        let planes = self.planes.len() as u32;
        self.cones.extend(other.cones.iter().map(|c| RayCone { first_plane: c.first_plane + planes, ..*c }));
        self.stones
            .extend(other.stones.iter().map(|s| RayStone { first_plane: s.first_plane + planes, ..*s }));
        self.planes.extend(&other.planes);
        self.meshes.extend_from_slice(&other.meshes);
    }

    pub fn clear(&mut self) {
        self.cones.clear();
        self.stones.clear();
        self.planes.clear();
    }
}
