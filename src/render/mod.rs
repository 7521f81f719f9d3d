//! Runs the stages from scene to picture, a band of rows at a time. Only the picture is ever whole.

mod auto;
mod backend;
mod buffers;
mod bvh;
mod cache;
mod film;
mod follow;
mod frames;
#[cfg(test)]
mod gait_tests;
mod labels;
mod legend;
mod picture;
mod recover;
mod request;
mod shading;
mod sprites;
#[cfg(all(test, feature = "gpu"))]
mod tests;
#[cfg(feature = "gpu")]
mod texture;

pub use backend::{Backend, Options};
pub use buffers::{Buffer, Buffers};
pub use film::{Film, Timing};
pub use labels::{Category, Instance, Labels};
pub use legend::{Legend, LegendCamera, LegendObject};
pub use picture::{Picture, check_scale};
pub use request::{Frame, Pixels, Request};

use crate::compose::{Compositor, Fit, Target};
use crate::device::{Adapter, Commands, DeviceCost, Gpu};
use crate::error::Result;
use crate::grid::Rect;
use crate::model::{BAND_PIXELS, PreparedScene};
use crate::raster::{Rasterizer, Traced, Uneven};
use crate::scene::Scene;
use auto::{Auto, Measured};
use backend::Choice;
use cache::Cache;
use glam::IVec2;
use sprites::Sprites;
use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;
use web_time::Instant;

/// No more are kept for a caller who never asks for them.
const MAX_REMARKS: usize = 16;

/// In a picture of few objects those may be far taller than a band. Their pieces are kept from one band to the next.
const FEW_OBJECTS: usize = 2000;
const CARRIED_BYTES: usize = 256 << 20;

/// Draws scenes. From one picture to the next it keeps its device, its memory, the ground, and the drawings of objects
/// up to [`Options::cache_bytes`]. What it has kept never changes a picture.
pub struct Renderer {
    options: Options,
    /// Under `auto` it is made at the first picture, when the size of the job is known.
    engine: Option<Engine>,
    auto: Auto,
    /// If a caller's device was handed over and the CPU draws, this takes pictures to its textures.
    #[cfg(feature = "gpu")]
    uploads: Option<Commands>,
    /// Whether a benchmark is watching.
    measured: bool,
    compositor: Compositor,
    cache: Cache,
    /// The index of the adapter that the cache's drawings were traced on.
    drawn_on: Option<usize>,
    /// The film of the last scene that needed one, with that scene's revision and whether it is endless.
    film: Option<((u64, bool), Film)>,
    /// How many draw frames in turn on its device, itself included. They share the budget.
    renderers: u32,
    band_pixels: usize,
    /// Whether the picture in hand keeps drawings from one band to the next, though the budget has no room for them.
    carries: bool,
    fallback: Option<recover::Fallback>,
    remarks: Vec<String>,
    /// Since the remarks were last taken: whether any picture has shown an object, and why the first did not.
    shown: bool,
    why_empty: Option<String>,
}

/// A back end in use.
struct Engine {
    choice: Choice,
    rasterizer: Rasterizer,
    commands: Option<Commands>,
}

/// What one picture took.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    pub build: Duration,
    pub raster: Duration,
    pub paint: Duration,
    pub compose: Duration,
    pub primitives: usize,
    pub traced_pixels: usize,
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

type TakePiece<'a> = dyn FnMut(&Traced, Rect, Option<&dyn Uneven>) + Send + 'a;

/// What is wanted of a frame besides its picture.
#[derive(Default)]
pub(crate) struct Extras<'a> {
    /// Given each piece with all its samples, in no fixed order, the band that it was drawn for, and what the ground does to it.
    pub pieces: Option<&'a mut TakePiece<'a>>,
    /// The object painted at each pixel.
    pub objects: Option<&'a mut [u32]>,
    /// Is given the height of the ground at each pixel, if that has heights.
    pub ground: Option<&'a mut Vec<f32>>,
}

impl Renderer {
    /// Fails if the options ask for a GPU and there is none to be had.
    pub fn new(options: &Options) -> Result<Self> {
        let mut renderer = Self::unstarted(options);
        backend::settled(options)?.map(|choice| renderer.use_engine(choice));
        Ok(renderer)
    }

    fn unstarted(options: &Options) -> Self {
        Self {
            options: options.clone(),
            engine: None,
            auto: Auto::default(),
            #[cfg(feature = "gpu")]
            uploads: None,
            measured: false,
            drawn_on: None,
            compositor: Compositor::default(),
            cache: Cache::default(),
            film: None,
            renderers: 1,
            band_pixels: BAND_PIXELS,
            carries: false,
            fallback: None,
            remarks: Vec::new(),
            shown: false,
            why_empty: None,
        }
    }

    /// The same, with its passes timed.
    pub(crate) fn measuring(mut self) -> Self {
        self.measured = true;
        self.restart_engine();
        self
    }

    /// What its device has been asked for since the last call.
    pub(crate) fn take_device_cost(&mut self) -> Option<DeviceCost> {
        Some(std::mem::take(&mut self.engine.as_mut()?.commands.as_mut()?.cost))
    }

    pub(crate) fn gpu(&self) -> Option<&Arc<Gpu>> {
        self.engine.as_ref()?.choice.gpu.as_ref()
    }

    /// The adapter that runs the shaders: `None` on the CPU, and under `auto` before the first picture.
    pub fn adapter(&self) -> Option<&Adapter> {
        self.gpu().map(|gpu| &gpu.adapter)
    }

    /// One line for the user that names the back end in use, and why if it was left to choose.
    pub fn backend_remark(&self) -> Option<String> {
        self.engine.as_ref().map(|engine| engine.choice.to_string())
    }

    /// What the user should know of the pictures since the last call: that a GPU failed, that `auto` has changed back ends, or why all are empty.
    pub fn take_remarks(&mut self) -> Vec<String> {
        let shown = std::mem::take(&mut self.shown);
        self.remarks.drain(..).chain(self.why_empty.take().filter(|_| !shown)).collect()
    }

    pub(crate) fn remark(&mut self, text: String) {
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
        let mut moment = None;
        let prepared = self.prepare(scene, None, &mut moment)?;
        self.with_retry(|renderer| Ok(renderer.frame(&prepared, Extras::default())?.0))
    }

    /// Draws a scene, and keeps all the arrays behind the picture. They take about 35 bytes a pixel.
    pub fn render_with_buffers(&mut self, scene: &Scene) -> Result<(Picture, Buffers)> {
        self.render_with(scene, &Request::default().with(&Buffer::ALL))
    }

    /// Draws a scene at the time and with the arrays that a request gives. The other arrays are empty.
    pub fn render_with(&mut self, scene: &Scene, request: &Request) -> Result<(Picture, Buffers)> {
        let mut moment = None;
        let prepared = self.prepare(scene, request.time, &mut moment)?;
        self.with_retry(|renderer| renderer.frame_with_buffers(&prepared, request.buffers))
    }

    /// About how much memory it holds between pictures: drawings, the ground, and what it works in.
    pub fn cache_bytes(&self) -> usize {
        let rasterizer = self.engine.as_ref().map_or(0, |engine| engine.rasterizer.scratch_bytes());
        self.cache.bytes() + self.compositor.ground_bytes() + self.compositor.scratch_bytes() + rasterizer
    }

    /// Changes [`Options::cache_bytes`], and at once drops the drawings that no longer fit.
    pub fn set_cache_bytes(&mut self, bytes: usize) {
        self.options.cache_bytes = Some(bytes);
        self.keep_within_budget();
    }

    /// The ground comes first, and drawings have what it leaves.
    fn keep_within_budget(&mut self) {
        let (budget, ground) =
            (self.options.budget() / self.renderers as usize, self.compositor.ground_bytes());
        if ground > budget {
            self.compositor.forget_ground();
        }
        self.compositor.atlas_bytes = budget.saturating_add(budget / 4);
        let left = budget.checked_sub(ground).unwrap_or(budget);
        self.cache.set_budget(if self.carries { left.max(CARRIED_BYTES) } else { left });
    }

    /// Prepares the `moment` of a scene, which is kept in the place given.
    fn prepare<'a, 'b>(
        &mut self,
        scene: &'b Scene,
        time: Option<f64>,
        moment: &'a mut Option<Cow<'b, Scene>>,
    ) -> Result<PreparedScene<'a>> {
        crate::pool::within(scene.objects.len(), || {
            let moment: &Scene = moment.insert(self.moment(scene, time)?);
            PreparedScene::new(moment, self.options.painter)
        })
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

    pub(crate) fn frame(&mut self, prepared: &PreparedScene, extras: Extras) -> Result<(Picture, Cost)> {
        let mut picture = Picture::blank(prepared);
        let cost = self.draw(
            prepared,
            Target::of_inks(&mut picture.inks, extras.objects),
            extras.pieces,
            extras.ground,
        )?;
        Ok((picture, cost))
    }

    fn draw(
        &mut self,
        prepared: &PreparedScene,
        mut target: Target,
        pieces: Option<&mut TakePiece>,
        mut ground: Option<&mut Vec<f32>>,
    ) -> Result<Cost> {
        let mut bands = target.split(self.band_rows(prepared.scene), prepared.scene.size.y as usize);
        self.draw_bands(prepared, pieces, |compositor, commands, number| {
            ground.iter_mut().for_each(|ground| ground.extend(compositor.ground_heights(prepared)));
            compositor.finish(commands, prepared, &mut bands[number])
        })
    }

    fn band_rows(&self, scene: &Scene) -> usize {
        (self.band_pixels / scene.size.x as usize).max(1)
    }

    /// `finish` is given the compositor once it has each band's layers, and the band's number. It says whether any object shows.
    fn draw_bands(
        &mut self,
        prepared: &PreparedScene,
        mut pieces: Option<&mut TakePiece>,
        mut finish: impl FnMut(&mut Compositor, Option<&mut Commands>, usize) -> Result<bool>,
    ) -> Result<Cost> {
        self.choose_for(prepared);
        let (canvas, mut cost, mut clock) =
            (Rect::new(IVec2::ZERO, prepared.scene.size), Cost::default(), Stopwatch::default());
        let (rows, compiling) = (self.band_rows(prepared.scene), self.compiling());
        let has_room = self.options.budget() >= CARRIED_BYTES;
        self.carries = rows < canvas.max.y as usize && prepared.objects.len() <= FEW_OBJECTS && !has_room;
        for (number, top) in (0..canvas.max.y).step_by(rows).enumerate() {
            if number == 0 || self.carries {
                self.cache.next_picture();
            }
            self.gather(
                prepared,
                canvas.rows(top, rows as i32),
                pieces.as_deref_mut(),
                &mut cost,
                &mut clock,
            )?;
            let commands = self.engine.as_mut().and_then(|engine| engine.commands.as_mut());
            self.shown |= finish(&mut self.compositor, commands, number)?;
            clock.lap(&mut cost.compose);
        }
        let seconds = (cost.raster + cost.compose).saturating_sub(self.compiling() - compiling);
        // In that time, each of the others has drawn a frame too.
        let seconds = (seconds / self.renderers).as_secs_f64();
        self.note_cost(Measured { traced_pixels: cost.traced_pixels, canvas_pixels: canvas.area(), seconds });
        std::mem::take(&mut self.compositor.remarks).into_iter().for_each(|text| self.remark(text));
        self.carries = false;
        self.keep_within_budget();
        if !self.shown && self.why_empty.is_none() {
            self.why_empty = prepared.why_empty();
        }
        Ok(cost)
    }

    /// Gives the compositor all that it needs for a part of the canvas.
    fn gather(
        &mut self,
        prepared: &PreparedScene,
        rect: Rect,
        pieces: Option<&mut TakePiece>,
        cost: &mut Cost,
        clock: &mut Stopwatch,
    ) -> Result<()> {
        if self.engine.is_none() {
            self.choose_for(prepared);
        }
        self.keep_within_budget();
        let Self { engine: Some(Engine { rasterizer, commands, .. }), cache, compositor, .. } = self else {
            unreachable!("it was just chosen")
        };
        let (region, view, sight) =
            (compositor.start(prepared, rect), compositor.view.clone(), prepared.sight());
        clock.lap(&mut cost.compose);
        let mut take = pieces.map(|take| {
            move |piece: &Traced| {
                let (index, frame) = (piece.body.id as usize - 1, &piece.body.frame);
                let fit = sight.as_ref().and_then(|sight| Fit::new(prepared, sight, &view, index, frame));
                take(piece, rect, fit.as_ref().map(|fit| fit as &dyn Uneven));
            }
        });
        let sprites = Sprites {
            prepared,
            region,
            cache,
            compositor,
            rasterizer,
            device: commands.as_mut(),
            cost,
            clock,
        };
        sprites.gather(take.as_mut().map(|take| take as &mut (dyn FnMut(&Traced) + Send)))
    }

    /// Draws on another back end from here on. The back ends may differ by a pixel, so each has its own drawings.
    fn use_engine(&mut self, choice: Choice) -> &mut Rasterizer {
        let adapter = choice.gpu.as_ref().map(|gpu| gpu.adapter.index);
        if std::mem::replace(&mut self.drawn_on, adapter) != adapter {
            self.cache = Cache::default();
        }
        self.compositor.forget_device();
        let commands = choice.gpu.clone().map(|gpu| Commands::new(gpu, self.measured));
        &mut self.engine.insert(Engine { choice, rasterizer: Rasterizer::default(), commands }).rasterizer
    }

    /// Stays on its back end, with nothing recorded and nothing on the device.
    fn restart_engine(&mut self) {
        if let Some(engine) = self.engine.take() {
            self.use_engine(engine.choice);
        }
    }

    /// The time that it has spent on compiling pipelines.
    fn compiling(&self) -> Duration {
        self.engine
            .as_ref()
            .and_then(|engine| engine.commands.as_ref())
            .map_or(Duration::ZERO, |own| own.cost.compiling)
    }

    pub(crate) fn painter(&self) -> crate::Painter {
        self.options.painter
    }
}
