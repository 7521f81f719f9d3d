//! Holds a band's layers until it has them all, and then puts it together a slice at a time. A slice stays in the
//! processor's cache from its first sprite to its last rule, which a whole band would not.

use super::band::{Band, Layer};
use crate::grid::Rect;
use crate::model::PreparedScene;
use crate::palette::Ink;
use crate::scene::Scene;
use rayon::prelude::*;
use std::sync::Mutex;

/// Rows to a slice.
const SLICE: i32 = 48;
/// Past this many pixels, layers are no longer held but go into one band as they come.
const MAX_HELD: usize = 8 << 20;

pub struct Compositor {
    rect: Rect,
    layers: Vec<Layer>,
    /// The pixels of all the layers so far.
    pixels: usize,
    pub most_held: usize,
    whole: Option<Band>,
    /// Bands whose memory can be used again.
    spare: Mutex<Vec<Band>>,
}

impl Default for Compositor {
    fn default() -> Self {
        let (rect, layers, spare) = Default::default();
        Self { rect, layers, pixels: 0, most_held: MAX_HELD, whole: None, spare }
    }
}

impl Compositor {
    /// Empties it for a part of the canvas, and returns the region that has to be painted into it.
    pub fn start(&mut self, scene: &Scene, rect: Rect) -> Rect {
        (self.rect, self.pixels, self.whole) = (rect, 0, None);
        self.layers.clear();
        Band::region(scene, rect)
    }

    fn spare(&self) -> std::sync::MutexGuard<'_, Vec<Band>> {
        self.spare.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn band(&self, scene: &Scene, rect: Rect) -> Band {
        let mut band = self.spare().pop().unwrap_or_default();
        band.start(scene, rect);
        band
    }

    pub(super) fn add(&mut self, scene: &Scene, mut layers: Vec<Layer>) {
        self.pixels += layers.iter().map(Layer::pixels).sum::<usize>();
        self.layers.append(&mut layers);
        if self.pixels > self.most_held {
            let mut band = self.whole.take().unwrap_or_else(|| self.band(scene, self.rect));
            band.add(&std::mem::take(&mut self.layers));
            self.whole = Some(band);
        }
    }

    /// Writes its rows of the picture, and of the ids painted there if they are wanted. Returns whether any
    /// object shows.
    pub fn finish(&mut self, prepared: &PreparedScene, inks: &mut [Ink], ids: Option<&mut [u32]>) -> bool {
        let (scene, rect, whole) = (prepared.scene, self.rect, self.whole.take());
        let finish = |mut band: Band, inks: &mut [Ink], ids: Option<&mut [u32]>| {
            band.add(&self.layers);
            band.finish(prepared, inks, ids);
            let shows = band.shows_anything();
            self.spare().push(band);
            shows
        };
        // Scenery is costly to lay out again, and water looks far above itself.
        if whole.is_some() || scene.has_scenery() {
            return finish(whole.unwrap_or_else(|| self.band(scene, rect)), inks, ids);
        }
        let length = (rect.size().x * SLICE) as usize;
        let mut ids = ids.map(|ids| ids.chunks_mut(length));
        let slices: Vec<_> =
            inks.chunks_mut(length).map(|inks| (inks, ids.as_mut().and_then(Iterator::next))).collect();
        let slice = |(number, (inks, ids)): (usize, (&mut [Ink], Option<&mut [u32]>))| {
            finish(self.band(scene, rect.rows(number as i32 * SLICE, SLICE)), inks, ids)
        };
        slices.into_par_iter().enumerate().map(slice).reduce(|| false, |a, b| a | b)
    }
}
