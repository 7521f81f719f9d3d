//! Cuts bodies into pieces, each of which is traced and painted by itself.

use super::layout::{Probe, TILE};
use super::shape::{Body, Setting, bounds};
use crate::grid::Rect;
use glam::DAffine3;

/// The side of the pieces of a body whose painter needs all of it, of a mesh, and of any other body. With its overlap, a
/// mesh's is as large as a fragment's place can be.
const WHOLE_PIECE: i32 = 1024;
const MESH_PIECE: i32 = 256 - 2 * OVERLAP;
const LOCAL_PIECE: i32 = 128;
/// Pieces overlap by this much, so that a painter's rules see across the seam.
const OVERLAP: i32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    Seen,
    Shadow,
}

/// A rectangle of one body, or of its shadow. Rectangles are in the body's view axes and laid out from the
/// body alone, so neither the canvas nor a band has any say in what a painter sees.
#[derive(Clone, Debug)]
pub struct Piece {
    pub body: usize,
    pub aspect: Aspect,
    pub window: Rect,
    /// The part of the window that no other piece answers for.
    pub keep: Rect,
    /// Whether the window holds the whole body.
    pub whole: bool,
    /// Whether its painter is given fragments, as it is for a mesh that is seen.
    pub(super) has_fragments: bool,
}

impl Piece {
    /// No fewer than its tiles have. One with fragments counts for as many as take the same room.
    pub(super) fn pixels(&self) -> usize {
        self.window.grow(TILE / 2).area() * if self.has_fragments { 5 } else { 1 }
    }
}

impl Aspect {
    pub(super) fn view(self, setting: &Setting, body: &Body) -> Option<DAffine3> {
        match self {
            Self::Seen => Some(setting.view(&body.frame)),
            Self::Shadow => setting.ground_view(&body.frame),
        }
    }
}

impl Body {
    /// As the kernels take them, if it is the body at this index.
    pub(super) fn probes(&self, setting: &Setting, index: usize) -> impl Iterator<Item = Probe> {
        let view = setting.view(&self.frame);
        let probe = move |&point| Probe {
            point: view.transform_point3(point).as_vec3().to_array(),
            body: index as u32,
        };
        self.probes.iter().map(probe)
    }
}

/// All that decides how a body is cut into pieces, in its view axes.
#[derive(Clone, Copy, Debug)]
pub struct Windows {
    seen: Rect,
    shadow: Rect,
    side: i32,
    is_mesh: bool,
}

impl Windows {
    pub fn of(setting: &Setting, body: &Body) -> Self {
        let shadow = setting.ground_view(&body.frame).map(|view| bounds(&body.shapes, &view));
        let side = if body.mesh().is_some() {
            MESH_PIECE
        } else if body.whole {
            WHOLE_PIECE
        } else {
            LOCAL_PIECE
        };
        Self { seen: body.window, shadow: shadow.unwrap_or_default(), side, is_mesh: body.mesh().is_some() }
    }

    /// Visits the pieces that touch a region, as those of the body at this index.
    #[inline]
    pub fn pieces(&self, body: usize, region: Rect, mut visit: impl FnMut(Piece)) {
        let side = self.side;
        for (aspect, all) in [(Aspect::Seen, self.seen), (Aspect::Shadow, self.shadow)] {
            let mut piece = |keep: Rect| {
                let window = keep.grow(OVERLAP).intersect(all);
                let has_fragments = self.is_mesh && aspect == Aspect::Seen;
                visit(Piece { body, aspect, window, keep, whole: window == all, has_fragments });
            };
            if !all.touches(region) {
                continue;
            } else if all.size().max_element() <= side {
                piece(all);
                continue;
            }
            for cell in all.intersect(region).shift(-all.min).cells(side).pixels() {
                piece(Rect::new(cell * side, (cell + 1) * side).shift(all.min).intersect(all));
            }
        }
    }
}
