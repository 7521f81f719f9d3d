//! Finds the points whose ray to the sun meets another body.

use super::bin::Tile;
use super::cone::cone_meets;
use super::ray::*;
use super::stone::stone_meets;
use super::sun_grid::SunGrid;
use super::trace::TileHits;
use crate::raster::layout::Probe;
use crate::raster::shape::DEPTH_UNITS;

use fearless_simd::prelude::*;

/// The step from one origin to another, in pixels. Whole numbers make it exact anywhere in the world.
#[inline(always)]
fn between(start: i32, end: i32) -> f32 {
    end.wrapping_sub(start) as f32 * (1.0 / DEPTH_UNITS as f32)
}

/// A point measured from one origin, as measured from another.
#[inline(always)]
fn moved<S: Simd>(p: Triple<S>, from: &[i32; 4], to: &[i32; 4]) -> Triple<S> {
    [p[0] + between(to[0], from[0]), p[1] + between(to[1], from[1]), p[2] + between(to[2], from[2])]
}

/// Answers for the lanes in `asking`. They lie in few cells, so it takes one cell at a time.
#[inline(always)]
fn in_shadow<S: Simd>(
    grid: &SunGrid,
    origins: &[[i32; 4]],
    body: u32,
    point: Triple<S>,
    asking: Mask<S>,
) -> Mask<S> {
    let (sun, origin, primitives) = (&grid.view, &origins[body as usize], &grid.primitives);

    let zoom = f32::from_bits(origin[3] as u32);
    let point = [point[0] * zoom, point[1] * zoom, point[2] * zoom];
    let own =
        [dot3(&sun.from_view[0], point), dot3(&sun.from_view[1], point), dot3(&sun.from_view[2], point)];
    let column = ((own[0] + between(sun.corner[0], origin[0])) * sun.over_side).floor();
    let row = ((own[1] + between(sun.corner[1], origin[1])) * sun.over_side).floor();
    let mut waiting = asking & column.simd_ge(0.0) & column.simd_lt(sun.cells[0] as f32);
    waiting &= row.simd_ge(0.0) & row.simd_lt(sun.cells[1] as f32);
    let mut shaded = Mask::splat(column.simd, false);
    while waiting.any_true() {
        let lane = waiting.to_bitmask().trailing_zeros() as usize;
        let mut open = waiting & column.simd_eq(column[lane]) & row.simd_eq(row[lane]);
        waiting &= !open;
        let cell = row[lane] as usize * sun.cells[0] as usize + column[lane] as usize;
        if grid.lists[2 * cell + 1] == body {
            continue;
        }
        for &index in &grid.lists[grid.lists[2 * cell] as usize..grid.lists[2 * cell + 2] as usize] {
            let met = if let Some(mesh) = primitives.meshes.get(index as usize) {
                if mesh.body == body {
                    continue;
                }
                mesh.meets(moved(own, origin, &origins[mesh.body as usize]), open)
            } else if primitives.cones.is_empty() {
                let stone = &primitives.stones[index as usize];
                if stone.tag == body {
                    continue;
                }
                let p = moved(own, origin, &origins[stone.tag as usize]);
                stone_meets(
                    stone,
                    &primitives.planes,
                    ray_at(&stone.basis, [p[0], p[1]]),
                    ray_z(&stone.basis, p),
                )
            } else {
                let cone = &primitives.cones[index as usize];
                if cone.tag == body {
                    continue;
                }
                let p = moved(own, origin, &origins[cone.tag as usize]);
                cone_meets(cone, &primitives.planes, ray_at(&cone.basis, [p[0], p[1]]), ray_z(&cone.basis, p))
            };
            shaded |= open & met;
            open &= !met;
            if open.all_false() {
                break;
            }
        }
    }
    shaded
}

#[inline(always)]
pub fn shadow<S: Simd>(
    simd: S,
    grid: &SunGrid,
    origins: &[[i32; 4]],
    body: u32,
    tile: &Tile,
    hits: &mut TileHits,
) {
    let (cover, asking) =
        (widen(simd, &hits.cover), Mask::from_bitmask(simd, (hits.claimed & !hits.shaded).into()));
    let [x, y] = sample_in(pixel_of(simd, tile), lowest_bit(cover));
    let shaded = in_shadow(grid, origins, body, [x, y, Real::load_array(simd, hits.z)], asking);
    hits.shaded |= shaded.to_bitmask() as u32;
}

#[inline(always)]
pub fn probe<S: Simd>(simd: S, grid: &SunGrid, origins: &[[i32; 4]], probe: &Probe, shaded: &mut u32) {
    let point = [real(simd, probe.point[0]), real(simd, probe.point[1]), real(simd, probe.point[2])];
    *shaded |=
        u32::from(in_shadow(grid, origins, probe.body, point, Mask::splat(simd, *shaded == 0)).any_true());
}
