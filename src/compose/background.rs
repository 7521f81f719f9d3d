//! What lies behind the objects, kept from one picture to the next. It is fixed to the world, so a pan moves it along
//! and paints only what comes into view.

use super::band::SLICE;
use super::ground::Ground;
use super::scenery::{Cell, Scenery, drifts};
use super::terrain::{self, GroundView};
use crate::digest::{Digest, Key};
use crate::grid::{Grid, Rect};
use crate::model::PreparedScene;
use crate::scene::Scene;
use glam::{I64Vec2, IVec2, ivec2};
use rayon::prelude::*;

#[derive(Default)]
pub struct Background {
    /// What it shows, and the pixel to which that is fixed.
    kept: Option<(Key, I64Vec2)>,
    /// How far each deck of clouds had drifted.
    drifts: [i32; 3],
    /// The ground's steps, or if there is scenery, each cell's code.
    pub steps: Grid<u8>,
    /// Empty if there is one dry and level ground from edge to edge.
    pub scenery: Grid<Cell>,
    /// Counts its changes. In the last, a part was kept, whose cells moved by so much.
    pub version: u64,
    pub change: (IVec2, Rect),
}

/// The parts of `rect` that lie outside `inner`. Some may be empty.
pub fn around(rect: Rect, inner: Rect) -> [Rect; 4] {
    let Rect { min, max } =
        Some(inner.intersect(rect)).filter(|own| !own.is_empty()).unwrap_or(Rect::new(rect.max, rect.max));
    [
        Rect::new(rect.min, rect.max.with_y(min.y)),
        Rect::new(rect.min.with_y(max.y), rect.max),
        Rect::new(rect.min.with_y(min.y), ivec2(min.x, max.y)),
        Rect::new(ivec2(max.x, min.y), rect.max.with_y(max.y)),
    ]
}

/// Of all that the painters of the background read, but for where the camera has panned to.
fn key(prepared: &PreparedScene) -> Key {
    let PreparedScene { scene, camera, light, .. } = prepared;
    let mut digest = Digest::default();
    digest.whole(scene.seed.0).whole(scene.ground.texture as u8).reals(&[camera.px_per_m, camera.elevation]);
    if scene.has_scenery() {
        let view = (camera.azimuth, camera.perspective, scene.size, light, scene.materials.haze.is_some());
        digest.text(&format!("{view:?} {:?} {:?}", scene.backdrop, scene.grounds().collect::<Vec<_>>()));
        scene.materials.list.iter().for_each(|material| _ = digest.whole(material.digest));
        digest_regions(scene, &mut digest);
        prepared.sight().iter().for_each(|sight| _ = digest.key(terrain::key(prepared, sight)));
    }
    digest.finish()
}

pub fn digest_regions(scene: &Scene, digest: &mut Digest) {
    for region in scene.painted_regions() {
        let corners = region.edge.as_ref().map_or(&[][..], |edge| &edge.corners);
        digest
            .whole(corners.len() as u64)
            .whole(region.mirrors)
            .whole(region.is_straight)
            .reals(bytemuck::cast_slice(corners));
        digest.text(&format!("{:?}", region.lie));
    }
}

/// How far what was kept at one datum moves for another, and the part of `rect` that it then covers.
pub fn overlap(rect: Rect, kept: Option<I64Vec2>, datum: I64Vec2) -> (IVec2, Rect) {
    let moved =
        kept.map(|kept| datum.saturating_sub(kept).clamp(I64Vec2::splat(-1 << 20), I64Vec2::splat(1 << 20)));
    let moved = moved.map_or(rect.size(), |moved| moved.as_ivec2());
    (moved, rect.intersect(rect.shift(moved)))
}

/// Lays a grid over `rect`. Within `reused`, each cell is the one that lay `moved` back from it.
pub fn shift<T: Copy + Default>(grid: &mut Grid<T>, rect: Rect, reused: Rect, moved: IVec2) {
    if reused.is_empty() {
        grid.rect = rect;
        grid.cells.resize(rect.area(), T::default());
    } else if moved != IVec2::ZERO {
        let mut shift = |y: i32| {
            let (from, to) = (rect.offset(reused.min.with_y(y) - moved), rect.offset(reused.min.with_y(y)));
            grid.cells.copy_within(from..from + reused.size().x as usize, to);
        };
        match moved.y > 0 {
            true => (reused.min.y..reused.max.y).rev().for_each(&mut shift),
            false => (reused.min.y..reused.max.y).for_each(&mut shift),
        }
    }
}

/// The same, where `paint` gives the cells of the rest, a part at a time.
fn scroll<T: Copy + Default + Send>(
    grid: &mut Grid<T>,
    rect: Rect,
    reused: Rect,
    moved: IVec2,
    paint: impl Fn(Rect) -> Vec<T> + Sync,
) {
    let width = rect.size().x as usize;
    shift(grid, rect, reused, moved);
    if reused == rect {
        return;
    }
    grid.cells.par_chunks_mut(width * SLICE as usize).enumerate().for_each(|(number, cells)| {
        let slice = rect.rows(number as i32 * SLICE, SLICE);
        for part in around(slice, reused).into_iter().filter(|part| !part.is_empty()) {
            for (y, row) in (part.min.y..).zip(paint(part).chunks(part.size().x as usize)) {
                cells[slice.offset(part.min.with_y(y))..][..row.len()].copy_from_slice(row);
            }
        }
    });
}

impl Background {
    /// Makes it show a part of the canvas.
    pub fn update(&mut self, prepared: &PreparedScene, view: &GroundView, rect: Rect) {
        let (scene, key, datum) = (prepared.scene, key(prepared), prepared.camera.datum());
        let kept = self.kept.take().filter(|kept| kept.0 == key && self.steps.rect == rect);
        let (moved, mut reused) = overlap(rect, kept.map(|kept| kept.1), datum);
        let has_drifted = std::mem::replace(&mut self.drifts, drifts(scene)) != self.drifts;
        if scene.has_scenery() {
            // The clouds and ridges that are laid out depend on the columns in view.
            if prepared.camera.perspective.is_some() && (moved.x != 0 || has_drifted) {
                let end = if scene.has_mirror() { i64::MAX } else { datum.y };
                reused.min.y = end.clamp(reused.min.y.into(), rect.max.y.max(reused.min.y).into()) as i32;
            }
            let scenery = std::sync::OnceLock::new();
            scroll(&mut self.scenery, rect, reused, moved, |part| {
                scenery.get_or_init(|| Scenery::new(prepared, view)).paint(part)
            });
            let row = |part: Rect, y: i32| {
                &self.scenery.cells[rect.offset(part.min.with_y(y))..][..part.size().x as usize]
            };
            scroll(&mut self.steps, rect, reused, moved, |part| {
                let mut codes = Vec::with_capacity(part.area());
                (part.min.y..part.max.y).for_each(|y| codes.extend(row(part, y).iter().map(Cell::code)));
                codes
            });
        } else {
            let ground = std::sync::LazyLock::new(|| Ground::new(prepared, scene.ground.texture));
            scroll(&mut self.steps, rect, reused, moved, |part| ground.steps(part, None));
            self.scenery = Grid::default();
        }
        self.kept = Some((key, datum));
        if reused != rect {
            (self.version, self.change) = (self.version + 1, (moved, reused));
        }
    }

    pub fn forget(&mut self) {
        self.kept = None;
    }

    pub fn bytes(&self) -> usize {
        self.steps.cells.capacity() + self.scenery.cells.capacity() * size_of::<Cell>()
    }
}
