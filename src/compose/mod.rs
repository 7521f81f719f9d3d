//! Puts the picture together: depth-tests the objects' layers, and lays them and their shadows over the ground.
//!
//! `band`, `rules`, `outline` and `finish` are the twins of the shaders of those names.
//!
//! It holds a band's layers until it has them all, and then works a slice at a time. A slice stays in the processor's
//! cache from its first sprite to its last rule, which a whole band would not.

mod background;
mod band;
mod finish;
#[cfg(feature = "gpu")]
mod gpu;
mod ground;
mod outline;
mod overlay;
mod rules;
mod scenery;
mod terrain;

pub use band::{Instance, Placed};
#[cfg(all(test, feature = "gpu"))]
pub use gpu::layout::{SHADERS, layouts};
#[cfg(any(feature = "preview", target_os = "unknown"))]
pub use scenery::naming::behind;

use crate::device::Commands;
use crate::error::Result;
use crate::grid::Rect;
use crate::lock::lock;
use crate::model::PreparedScene;
use crate::palette::Ink;
use crate::scene::Scene;
pub use ground::{TileShape, Tiles};

pub use terrain::Fit;

use background::Background;
use band::{Band, SLICE, by_slice};
use glam::IVec2;
use rayon::prelude::*;
use rules::Composed;
use std::sync::{Arc, Mutex};
use terrain::{Fitted, GroundView};

/// Past this many bytes, new layers are no longer held but go into one band as they come.
const MAX_HELD: usize = 64 << 20;

/// Where a band's rows go.
pub struct Target<'a> {
    pub pixels: &'a mut [u8],
    /// Turns a row of inks into a row of `pixels`.
    pub convert: &'a (dyn Fn(&[Ink], &mut [u8]) + Sync),
    /// For the id of the object painted at each pixel, or 0.
    pub objects: Option<&'a mut [u32]>,
}

/// Writes each ink's value from a table of them all.
#[inline]
pub fn convert<T: bytemuck::Pod>(table: &[T], inks: &[Ink], pixels: &mut [u8]) {
    let last = table.len() - 1;
    let pixels: &mut [T] = bytemuck::cast_slice_mut(pixels);
    pixels.iter_mut().zip(inks).for_each(|(pixel, ink)| *pixel = table[ink.index().min(last)]);
}

impl<'a> Target<'a> {
    /// One that takes the inks as they are.
    pub fn of_inks(inks: &'a mut [Ink], objects: Option<&'a mut [u32]>) -> Self {
        let convert = &|inks: &[Ink], pixels: &mut [u8]| pixels.copy_from_slice(bytemuck::cast_slice(inks));
        Self { pixels: bytemuck::cast_slice_mut(inks), convert, objects }
    }

    /// Its parts of so many rows each, if it has `of` rows in all.
    pub fn split(&mut self, rows: usize, of: usize) -> Vec<Target<'_>> {
        let mut objects =
            self.objects.as_mut().map(|ids| (ids.len() / of * rows, ids)).map(|(n, ids)| ids.chunks_mut(n));
        let (length, convert) = (self.pixels.len() / of * rows, self.convert);
        let part = |pixels| Target { pixels, convert, objects: objects.as_mut().and_then(Iterator::next) };
        self.pixels.chunks_mut(length).map(part).collect()
    }
}

pub struct Compositor {
    rect: Rect,
    /// In order of id.
    pub instances: Vec<Instance>,
    layers: Vec<Placed>,
    /// The memory of the layers that were painted for this band.
    held: usize,
    pub max_held: usize,
    whole: Option<Band>,
    background: Background,
    /// Empty unless there is terrain.
    pub view: Arc<GroundView>,
    fitted: Fitted,
    /// Bands whose memory can be used again.
    spare: Mutex<Vec<Band>>,
    /// On a device, layers that are not in use are kept until they take this much.
    pub atlas_bytes: usize,
    /// On the last band's overlay.
    pub remarks: Vec<String>,
    #[cfg(feature = "gpu")]
    resident: gpu::Resident,
}

impl Default for Compositor {
    fn default() -> Self {
        let (rect, instances, layers, background, spare) = Default::default();
        Self {
            rect,
            instances,
            layers,
            held: 0,
            max_held: MAX_HELD,
            whole: None,
            background,
            view: Default::default(),
            fitted: Fitted::default(),
            spare,
            atlas_bytes: 0,
            remarks: Vec::new(),
            #[cfg(feature = "gpu")]
            resident: Default::default(),
        }
    }
}

impl Compositor {
    /// Empties it for a part of the canvas, and returns the region that has to be painted into it.
    pub fn start(&mut self, prepared: &PreparedScene, rect: Rect) -> Rect {
        (self.rect, self.held, self.whole) = (rect, 0, None);
        self.instances.clear();
        self.fitted.next_picture();
        self.layers.clear();
        let region = Band::region(prepared.scene, rect);
        match prepared.sight() {
            Some(sight) => Arc::make_mut(&mut self.view).update(
                prepared,
                &sight,
                region.union(scenery::sight_of(prepared.scene, rect)),
            ),
            None if self.view.bytes() > 0 => self.view = Arc::default(),
            None => {}
        }
        region
    }

    fn band(&self, scene: &Scene, rect: Rect) -> Band {
        let mut band = lock(&self.spare).pop().unwrap_or_default();
        band.start(scene, rect);
        band
    }

    /// Takes layers in any order. `bytes` is the memory of those that were just painted.
    pub fn add(&mut self, prepared: &PreparedScene, layers: impl IntoIterator<Item = Placed>, bytes: usize) {
        let first = self.layers.len();
        self.layers.extend(layers);
        self.fitted.fit(prepared, &self.view, &self.instances, &mut self.layers[first..], bytes == 0);
        self.held += bytes;
        if self.held > self.max_held {
            self.whole = Some(self.flush(prepared.scene));
        }
    }

    /// One band with all the layers so far.
    fn flush(&mut self, scene: &Scene) -> Band {
        let mut band = self.whole.take().unwrap_or_else(|| self.band(scene, self.rect));
        band.add_in_slices(&self.layers, &self.instances);
        self.layers.clear();
        band
    }

    /// Writes its rows of the picture, with the shaders if it is given a device. Returns whether any object shows.
    pub fn finish(
        &mut self,
        device: Option<&mut Commands>,
        prepared: &PreparedScene,
        target: &mut Target,
    ) -> Result<bool> {
        let (rect, mut remarks) = (self.rect, Vec::new());
        let shows = overlay::over(prepared, rect, target, &mut remarks, |target| {
            self.compose(device, prepared, target)
        });
        self.remarks = remarks;
        shows
    }

    fn compose(
        &mut self,
        device: Option<&mut Commands>,
        prepared: &PreparedScene,
        target: &mut Target,
    ) -> Result<bool> {
        self.background.update(prepared, &self.view, self.rect);
        let shows = match device {
            #[cfg(feature = "gpu")]
            Some(commands) => self.finish_on(commands, prepared, target)?,
            _ => None,
        };
        let shows = shows.unwrap_or_else(|| self.finish_here(prepared, target));
        self.drop_layers();
        Ok(shows)
    }

    /// Freeing many that were just painted takes one thread as long as a stage.
    fn drop_layers(&mut self) {
        match self.held {
            ..0x10_0000 => self.layers.clear(),
            _ => self.layers.par_drain(..).with_min_len(256).for_each(drop),
        }
    }

    fn finish_here(&mut self, prepared: &PreparedScene, target: &mut Target) -> bool {
        let (scene, rect) = (prepared.scene, self.rect);
        // Water looks far above itself.
        let whole = (self.whole.is_some() || scene.has_water()).then(|| self.flush(scene));
        let (instances, lists) =
            (&self.instances[..], by_slice(&self.layers, &self.instances, rect, Band::MARGIN));
        let slice = |(number, (target, layers)): (usize, (Target, Vec<&Placed>))| {
            let rect = rect.rows(number as i32 * SLICE, SLICE);
            let finish = |band: &Band| {
                Composed { band, instances, prepared }.finish(rect, &self.background, &self.view, target)
            };
            if let Some(band) = &whole {
                return finish(band);
            }
            let mut band = self.band(scene, rect);
            band.add(&layers, instances);
            let shows = finish(&band);
            lock(&self.spare).push(band);
            shows
        };
        let slices = target.split(SLICE as usize, rect.size().y as usize).into_par_iter().zip(lists);
        let shows = slices.enumerate().map(slice).reduce(|| false, |a, b| a | b);
        lock(&self.spare).extend(whole);
        shows
    }

    /// The height of the ground at each of its pixels, or nothing if that is level.
    pub fn ground_heights(&self, prepared: &PreparedScene) -> Vec<f32> {
        let sight = prepared.sight().filter(|sight| sight.terrain.has_heights());
        sight.map(|sight| self.view.exact_heights(&sight, self.rect)).unwrap_or_default()
    }

    /// In place of `finish`: the index of the object painted at one pixel.
    pub fn pick(&mut self, prepared: &PreparedScene, at: IVec2) -> Option<usize> {
        let band = self.flush(prepared.scene);
        let shown = Composed { band: &band, instances: &self.instances, prepared }.shown(at);
        lock(&self.spare).push(band);
        shown
            .filter(|_| !overlay::covers(prepared, at))
            .map(|fragment| self.instances[fragment.id as usize].index as usize)
    }

    /// Before it is given another device.
    pub fn forget_device(&mut self) {
        #[cfg(feature = "gpu")]
        drop(std::mem::take(&mut self.resident));
    }

    /// The memory of the ground that it keeps.
    pub fn ground_bytes(&self) -> usize {
        self.background.bytes() + self.view.bytes() + self.fitted.bytes()
    }

    /// Makes the next picture paint all its ground.
    pub fn forget_ground(&mut self) {
        self.background.forget();
        self.fitted = Fitted::default();
        Arc::make_mut(&mut self.view).forget();
    }

    /// The memory that it works in.
    pub fn scratch_bytes(&self) -> usize {
        let lists =
            self.instances.capacity() * size_of::<Instance>() + self.layers.capacity() * size_of::<Placed>();
        lists + lock(&self.spare).iter().map(Band::bytes).sum::<usize>()
    }
}
