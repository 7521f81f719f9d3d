//! Runs the stages from scene to picture, a band of rows at a time. Only the picture is ever whole.

mod backend;
mod buffers;
mod bvh;
mod cache;
mod film;
#[cfg(test)]
mod gait_tests;
mod picture;
mod recover;
mod request;
mod shading;
mod sprites;

pub(crate) use backend::hardware;
pub use backend::{Backend, Options};
pub use buffers::{Buffer, Buffers, Legend, LegendObject};
pub use film::{Film, Timing};
pub use picture::Picture;
pub use request::{Frame, Pixels, Request};

use crate::compose::{Compositor, Target};
use crate::error::Result;
use crate::grid::Rect;
use crate::model::{BAND_PIXELS, PreparedScene};
use crate::palette::Ink;
use crate::raster::{Adapter, Chunk, RasterBuffers, Rasterizer};
use crate::scene::Scene;
use backend::Choice;
use cache::Cache;
use glam::IVec2;
use sprites::Sprites;
use std::borrow::Cow;
use std::time::Duration;
use web_time::Instant;

/// No more are kept for a caller who never asks for them.
const MAX_REMARKS: usize = 16;

/// Draws scenes. From one picture to the next it keeps its device, its memory, the ground, and the drawings of objects
/// up to [`Options::cache_bytes`]. What it has kept never changes a picture.
pub struct Renderer {
    options: Options,
    /// Under `auto` it is made at the first picture, when the size of the job is known.
    engine: Option<(Choice, Rasterizer)>,
    compositor: Compositor,
    cache: Cache,
    /// The index of the adapter that the cache's drawings were traced on.
    drawn_on: Option<usize>,
    /// The film of the last scene that needed one, with that scene's revision and whether it is endless.
    film: Option<((u64, bool), Film)>,
    band_pixels: usize,
    fallback: Option<recover::Fallback>,
    remarks: Vec<String>,
    /// Since the remarks were last taken: whether any picture has shown an object, and why the first did not.
    shown: bool,
    why_empty: Option<String>,
}

/// What one picture took.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    pub build: Duration,
    pub raster: Duration,
    pub paint: Duration,
    pub primitives: usize,
}

/// Shares out the time that passes.
pub(crate) struct Stopwatch(Instant);

impl Default for Stopwatch {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Stopwatch {
    /// Adds the time since the last lap to a total.
    fn lap(&mut self, total: &mut Duration) {
        *total += std::mem::take(self).0.elapsed();
    }
}

type TakeChunk<'a> = dyn FnMut(&Chunk, Rect) + 'a;

/// What is wanted of a frame besides its picture.
#[derive(Default)]
pub(crate) struct Extras<'a> {
    /// Given each chunk with its z-buffer resolved, and the band that it was drawn for.
    pub resolved: Option<&'a mut TakeChunk<'a>>,
    /// The object painted at each pixel.
    pub objects: Option<&'a mut [u32]>,
}

impl Renderer {
    /// Fails if the options ask for a GPU and there is none to be had.
    pub fn new(options: &Options) -> Result<Self> {
        let mut renderer = Self {
            options: options.clone(),
            engine: None,
            drawn_on: None,
            compositor: Compositor::default(),
            cache: Cache::default(),
            film: None,
            band_pixels: BAND_PIXELS,
            fallback: None,
            remarks: Vec::new(),
            shown: false,
            why_empty: None,
        };
        backend::settled(options)?.map(|choice| renderer.use_engine(choice));
        Ok(renderer)
    }

    /// The adapter that runs the shaders: `None` on the CPU, and under `auto` before the first picture.
    pub fn adapter(&self) -> Option<&Adapter> {
        self.engine.as_ref()?.0.gpu.as_ref().map(|gpu| &gpu.adapter)
    }

    /// One line for the user that names the back end in use, and why if it was left to choose.
    pub fn backend_remark(&self) -> Option<String> {
        self.engine.as_ref().map(|(choice, _)| choice.to_string())
    }

    /// What the user should know of the pictures since the last call: that a GPU failed, or why all are empty.
    pub fn take_remarks(&mut self) -> Vec<String> {
        let shown = std::mem::take(&mut self.shown);
        self.remarks.drain(..).chain(self.why_empty.take().filter(|_| !shown)).collect()
    }

    fn remark(&mut self, text: String) {
        if self.remarks.len() < MAX_REMARKS && !self.remarks.contains(&text) {
            self.remarks.push(text);
        }
    }

    /// Refuses a scene that could not be drawn, as one with an object far too large for its scale, without
    /// drawing it.
    pub fn check(scene: &Scene) -> Result<()> {
        PreparedScene::new(&*scene.still()?, crate::Painter::Auto).map(drop)
    }

    /// Draws a scene: if it has paths, tables or the like, the first frame of its [`Film`].
    pub fn render(&mut self, scene: &Scene) -> Result<Picture> {
        let scene = &*self.moment(scene, None)?;
        let prepared = PreparedScene::new(scene, self.options.painter)?;
        self.with_retry(|renderer| Ok(renderer.frame(&prepared, Extras::default())?.0))
    }

    /// Draws a scene, and keeps all the arrays behind the picture. They take about 35 bytes a pixel.
    pub fn render_with_buffers(&mut self, scene: &Scene) -> Result<(Picture, Buffers)> {
        self.render_with(scene, &Request::default().with(&Buffer::ALL))
    }

    /// Draws a scene at the time and with the arrays that a request gives. The other arrays are empty.
    pub fn render_with(&mut self, scene: &Scene, request: &Request) -> Result<(Picture, Buffers)> {
        let scene = &*self.moment(scene, request.time)?;
        let prepared = PreparedScene::new(scene, self.options.painter)?;
        self.with_retry(|renderer| renderer.frame_with_buffers(&prepared, request.buffers))
    }

    /// About how much memory it holds between pictures: drawings, the ground, and what it works in.
    pub fn cache_bytes(&self) -> usize {
        let rasterizer = self.engine.as_ref().map_or(0, |(_, rasterizer)| rasterizer.scratch_bytes());
        self.cache.bytes() + self.compositor.ground_bytes() + self.compositor.scratch_bytes() + rasterizer
    }

    /// Changes [`Options::cache_bytes`], and at once drops the drawings that no longer fit.
    pub fn set_cache_bytes(&mut self, bytes: usize) {
        self.options.cache_bytes = Some(bytes);
        self.keep_within_budget();
    }

    /// The ground comes first, and drawings have what it leaves.
    fn keep_within_budget(&mut self) {
        let (budget, ground) = (self.options.budget(), self.compositor.ground_bytes());
        if ground > budget {
            self.compositor.forget_ground();
        }
        self.cache.set_budget(budget.checked_sub(ground).unwrap_or(budget));
    }

    /// The still scene of a time in seconds, or else of the first frame.
    fn moment<'a>(&mut self, scene: &'a Scene, time: Option<f64>) -> Result<Cow<'a, Scene>> {
        if time.is_none() && scene.script.is_still() {
            return Ok(Cow::Borrowed(scene));
        }
        let key = (scene.revision, time.is_some());
        let film = match self.film.take().filter(|kept| kept.0 == key) {
            Some((_, film)) => film,
            None if time.is_some() => Film::endless(scene)?,
            None => Film::new(scene, &Timing::default())?,
        };
        let moment = film.scrolled_at(time.unwrap_or(0.0), scene.camera.shift);
        self.film = (self.options.budget() > 0).then_some((key, film));
        moment.map(Cow::Owned)
    }

    fn frame_with_buffers(
        &mut self,
        prepared: &PreparedScene,
        wanted: &[Buffer],
    ) -> Result<(Picture, Buffers)> {
        let canvas = Rect::new(IVec2::ZERO, prepared.scene.size);
        let traced = wanted.iter().any(|buffer| buffer.is_traced());
        let mut raster = RasterBuffers::new(if traced { canvas } else { Rect::default() });
        let (mut objects, mut merge) =
            (vec![0; canvas.area()], |chunk: &Chunk, band: Rect| raster.merge(chunk, band));
        let resolved = traced.then_some(&mut merge as &mut TakeChunk);
        let (picture, _) = self.frame(prepared, Extras { resolved, objects: Some(&mut objects) })?;
        let buffers = Buffers::new(prepared, wanted, raster, objects, &picture);
        Ok((picture, buffers))
    }

    pub(crate) fn frame(&mut self, prepared: &PreparedScene, extras: Extras) -> Result<(Picture, Cost)> {
        let size = prepared.scene.size;
        let mut inks: Vec<Ink> = bytemuck::zeroed_vec(size.x as usize * size.y as usize);
        let convert = |inks: &[Ink], pixels: &mut [u8]| pixels.copy_from_slice(bytemuck::cast_slice(inks));
        let target = Target {
            pixels: bytemuck::cast_slice_mut(&mut inks),
            convert: &convert,
            objects: extras.objects,
        };
        let cost = self.draw(prepared, target, extras.resolved)?;
        let anchor = prepared.camera.origin().try_into().ok();
        Ok((Picture { size, inks, palette: prepared.scene.palette.clone(), anchor }, cost))
    }

    fn draw(
        &mut self,
        prepared: &PreparedScene,
        mut target: Target,
        mut resolved: Option<&mut TakeChunk>,
    ) -> Result<Cost> {
        let (canvas, mut cost, mut clock) =
            (Rect::new(IVec2::ZERO, prepared.scene.size), Cost::default(), Stopwatch::default());
        let rows = (self.band_pixels / canvas.max.x as usize).max(1);
        self.cache.next_picture();
        for (top, mut target) in (0..).step_by(rows).zip(target.split(rows, canvas.max.y as usize)) {
            let rect = canvas.rows(top, rows as i32);
            self.gather(prepared, rect, resolved.as_deref_mut(), &mut cost, &mut clock)?;
            self.shown |= self.compositor.finish(prepared, &mut target);
            clock.lap(&mut cost.paint);
        }
        self.keep_within_budget();
        if !self.shown {
            self.why_empty.get_or_insert_with(|| prepared.why_empty());
        }
        Ok(cost)
    }

    /// Gives the compositor all that it needs for a part of the canvas.
    fn gather(
        &mut self,
        prepared: &PreparedScene,
        rect: Rect,
        resolved: Option<&mut TakeChunk>,
        cost: &mut Cost,
        clock: &mut Stopwatch,
    ) -> Result<()> {
        if self.engine.is_none() {
            self.use_engine(backend::for_job(&self.options, prepared));
        }
        self.keep_within_budget();
        let Self { engine: Some((_, rasterizer)), cache, compositor, .. } = self else {
            unreachable!("it was just chosen")
        };
        let region = compositor.start(prepared.scene, rect);
        let mut take = resolved.map(|take| move |chunk: &Chunk| take(chunk, rect));
        let sprites = Sprites { prepared, region, cache, compositor, rasterizer, cost, clock };
        sprites.gather(take.as_mut().map(|take| take as &mut dyn FnMut(&Chunk)))
    }

    /// Draws on another back end from here on. The back ends may differ by a pixel, so each has its own drawings.
    fn use_engine(&mut self, choice: Choice) -> &mut Rasterizer {
        let adapter = choice.gpu.as_ref().map(|gpu| gpu.adapter.index);
        if std::mem::replace(&mut self.drawn_on, adapter) != adapter {
            self.cache = Cache::default();
        }
        let rasterizer = Rasterizer::new(choice.gpu.clone());
        &mut self.engine.insert((choice, rasterizer)).1
    }

    /// Under `auto`, lets the next picture choose the back end again.
    pub(crate) fn choose_again(&mut self) {
        if self.options.is_open() {
            (self.engine, self.fallback) = (None, None);
        }
    }

    pub(crate) fn painter(&self) -> crate::Painter {
        self.options.painter
    }
}

#[cfg(all(test, feature = "gpu"))]
mod tests {
    use super::*;
    use crate::raster::Budget;

    #[test]
    fn tiny_bands_and_chunks_change_no_byte() {
        let (camp, valley) =
            (include_str!("../../scenes/camp.toml"), include_str!("../../scenes/valley.toml"));
        for (text, backend) in [(camp, Backend::Cpu), (camp, Backend::Gpu), (valley, Backend::Cpu)] {
            let scene = Scene::from_toml(text).unwrap();
            let mut renderer = Renderer::new(&Options { backend, ..Options::default() }).unwrap();
            let whole = renderer.render_with_buffers(&scene).unwrap();
            renderer.compositor.max_held = 5000;
            renderer.band_pixels = 13 * scene.size.x as usize;
            renderer.engine.as_mut().unwrap().1.budget = Budget { pixels: 3000, primitives: 200, pieces: 9 };
            assert!(renderer.render_with_buffers(&scene).unwrap() == whole, "{backend:?}");
        }
    }
}
