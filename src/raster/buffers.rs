//! Gathers traced pieces into arrays the size of the canvas.

use super::pieces::Aspect;
use super::traced::Traced;
use crate::grid::Rect;

/// The rasterizer's result for a whole canvas, in row order.
pub struct RasterBuffers {
    pub rect: Rect,
    pub id: Vec<u32>,
    /// In `DEPTH_UNITS`, where there is an owner.
    pub depth: Vec<i64>,
    pub normal: Vec<[f32; 3]>,
    pub shaded: Vec<u8>,
    /// Samples on any object, and the ground's samples in shadow.
    samples: Vec<[u16; 2]>,
}

impl RasterBuffers {
    pub fn new(rect: Rect) -> Self {
        let n = rect.area();
        Self {
            rect,
            id: vec![0; n],
            depth: vec![0; n],
            normal: vec![[0.0; 3]; n],
            shaded: vec![0; n],
            samples: vec![[0; 2]; n],
        }
    }

    /// Takes in the part of a piece that lies in `band`. Pieces may come in any order, as the lower id wins a tie.
    pub fn merge(&mut self, traced: &Traced, band: Rect) {
        let Traced { body, piece, .. } = traced;
        // A body that only casts a shadow is left out.
        if !body.shapes.iter().any(|shape| shape.visible) {
            return;
        }
        let (canvas, samples) = (self.rect.shift(-body.frame.pixel), traced.samples());
        let kept = piece.keep.intersect(band.shift(-body.frame.pixel));
        for pixel in kept.pixels() {
            self.samples[canvas.offset(pixel)][piece.aspect as usize] |= samples[pixel];
        }
        if piece.aspect == Aspect::Shadow {
            return;
        }
        traced.hits(|pixel, hit| {
            let Some(at) = kept.contains(pixel).then(|| canvas.offset(pixel)) else { return };
            let depth = body.frame.depth_at(hit.z);
            if self.id[at] == 0 || (depth, body.id) < (self.depth[at], self.id[at]) {
                (self.id[at], self.depth[at], self.shaded[at]) = (body.id, depth, hit.shaded.into());
                self.normal[at] = hit.normal.normalize_or(glam::Vec3::Z).to_array();
            }
        });
    }

    pub fn coverage(&self) -> Vec<u8> {
        self.samples.iter().map(|samples| samples[0].count_ones() as u8).collect()
    }

    pub fn footprint(&self) -> Vec<u8> {
        self.samples.iter().map(|samples| samples[1].count_ones() as u8).collect()
    }
}
