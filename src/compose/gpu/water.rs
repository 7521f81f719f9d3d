//! Paints what moves on water, for the shaders to lay shadows and objects over. Ripples and foam are placed pixels and
//! reflections are worked out in 64 bits, so this is a painter's work.

use crate::compose::Compositor;
use crate::compose::band::SLICE;
use crate::compose::rules::Composed;
use crate::compose::scenery::Water;
use crate::grid::{Grid, Rect};
use crate::lock::lock;
use crate::model::PreparedScene;
use rayon::prelude::*;

impl Compositor {
    /// The background's texels in a rectangle that holds all its water.
    pub(super) fn stirred(&self, prepared: &PreparedScene, wet: Rect) -> Grid<u32> {
        let (mut texels, width) = (Grid::new(wet), wet.size().x as usize);
        if wet.is_empty() {
            return texels;
        }
        // Only what stands in or behind the water is depth-tested here.
        let (mut band, cells) = (self.band(prepared.scene, wet), &self.background.scenery);
        band.add_in_slices(&self.layers, &self.instances);
        let composed = Composed { band: &band, instances: &self.instances, prepared };
        texels.cells.par_chunks_mut(width * SLICE as usize).enumerate().for_each(|(number, texels)| {
            let rect = wet.rows(number as i32 * SLICE, SLICE);
            let (water, mut row) = (Water::new(&composed, rect, cells, &self.view), Vec::new());
            for (start, texels) in (rect.min.y..).map(|y| rect.min.with_y(y)).zip(texels.chunks_mut(width)) {
                cells.cells[cells.rect.offset(start)..][..width].clone_into(&mut row);
                water.flood(start, &mut row);
                texels.iter_mut().zip(&row).for_each(|(texel, cell)| *texel = cell.texel(prepared.scene));
            }
        });
        lock(&self.spare).push(band);
        texels
    }
}
