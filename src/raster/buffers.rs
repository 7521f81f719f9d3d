//! Gathers resolved tiles into arrays the size of the canvas.

use super::layer::{Chunk, lanes};
use super::layout::ALL_SAMPLES;
use crate::grid::Rect;

/// The rasterizer's result for a whole canvas, in row order.
pub struct RasterBuffers {
    pub rect: Rect,
    pub id: Vec<u32>,
    /// In `DEPTH_UNITS`, where there is an owner.
    pub depth: Vec<i64>,
    pub normal: Vec<[f32; 3]>,
    pub shaded: Vec<u8>,
    /// As in `Resolved::cover`.
    samples: Vec<u32>,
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
            samples: vec![0; n],
        }
    }

    /// Takes in the part of a resolved chunk that lies in `band`. Chunks come in order of id, so the one
    /// that is already there wins a tie.
    pub fn merge(&mut self, chunk: &Chunk, band: Rect) {
        for (stack, resolved) in chunk.work.stacks.iter().zip(&chunk.output.resolved) {
            for (lane, pixel) in lanes(stack.corner).filter(|&(_, pixel)| band.contains(pixel)) {
                let at = self.rect.offset(pixel);
                self.samples[at] |= resolved.cover[lane];
                let Some(tile) = (resolved.owner[lane] as usize).checked_sub(1) else { continue };
                let hit = chunk.output.hits[tile].hit(lane);
                let body = &chunk.bodies[chunk.work.seen.tiles[tile].body as usize];
                let depth = body.frame.depth_at(hit.z);
                if self.id[at] == 0 || depth < self.depth[at] {
                    self.id[at] = body.id;
                    self.depth[at] = depth;
                    self.normal[at] = hit.normal.normalize_or(glam::Vec3::Z).to_array();
                    self.shaded[at] = hit.shaded.into();
                }
            }
        }
    }

    pub fn coverage(&self) -> Vec<u8> {
        self.samples.iter().map(|samples| (samples & ALL_SAMPLES).count_ones() as u8).collect()
    }

    pub fn footprint(&self) -> Vec<u8> {
        self.samples.iter().map(|samples| (samples >> 16).count_ones() as u8).collect()
    }
}
