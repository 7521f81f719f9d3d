//! Runs the stages from scene to picture, a band of rows at a time. Only the picture is ever whole.

mod backend;
mod buffers;
mod film;
#[cfg(test)]
mod gait_tests;
mod picture;
mod recover;

pub(crate) use backend::hardware;
pub use backend::{Backend, Options};
pub use buffers::{Buffers, Legend, LegendObject};
pub use film::{Film, Timing};
pub use picture::Picture;

use crate::error::Result;
use crate::grid::Rect;
use crate::model::{BAND_PIXELS, PreparedScene};
use crate::paint::{self, Compositor};
use crate::palette::Ink;
use crate::raster::{Adapter, Chunk, RasterBuffers, Rasterizer};
use crate::scene::Scene;
use backend::Choice;
use glam::{IVec2, ivec2};
use std::time::{Duration, Instant};

/// No more are kept for a caller who never asks for them.
const MAX_REMARKS: usize = 16;

/// Draws scenes. It keeps its device and its memory from one picture to the next, but no results.
pub struct Renderer {
    options: Options,
    /// Under `auto` it is made at the first picture, when the size of the job is known.
    engine: Option<(Choice, Rasterizer)>,
    compositor: Compositor,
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
        let engine = backend::settled(options)?.map(|choice| {
            let rasterizer = Rasterizer::new(choice.gpu.clone());
            (choice, rasterizer)
        });
        Ok(Self {
            options: options.clone(),
            engine,
            compositor: Compositor::default(),
            band_pixels: BAND_PIXELS,
            fallback: None,
            remarks: Vec::new(),
            shown: false,
            why_empty: None,
        })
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
        let scene = &*scene.still()?;
        let prepared = PreparedScene::new(scene, self.options.painter)?;
        self.with_retry(|renderer| Ok(renderer.frame(&prepared, Extras::default())?.0))
    }

    /// Draws a scene, and keeps the arrays behind the picture. They take about 35 bytes a pixel.
    pub fn render_with_buffers(&mut self, scene: &Scene) -> Result<(Picture, Buffers)> {
        let scene = &*scene.still()?;
        let prepared = PreparedScene::new(scene, self.options.painter)?;
        self.with_retry(|renderer| renderer.frame_with_buffers(&prepared))
    }

    fn frame_with_buffers(&mut self, prepared: &PreparedScene) -> Result<(Picture, Buffers)> {
        let canvas = Rect::new(IVec2::ZERO, prepared.scene.size);
        let (mut raster, mut objects) = (RasterBuffers::new(canvas), vec![0; canvas.area()]);
        let mut merge = |chunk: &Chunk, band: Rect| raster.merge(chunk, band);
        let (picture, _) =
            self.frame(prepared, Extras { resolved: Some(&mut merge), objects: Some(&mut objects) })?;
        let buffers = Buffers::new(prepared, raster, objects, &picture);
        Ok((picture, buffers))
    }

    pub(crate) fn frame(&mut self, prepared: &PreparedScene, mut extras: Extras) -> Result<(Picture, Cost)> {
        let (_, rasterizer) = self.engine.get_or_insert_with(|| {
            let choice = backend::for_job(&self.options, prepared);
            let rasterizer = Rasterizer::new(choice.gpu.clone());
            (choice, rasterizer)
        });
        let (size, mut cost, mut clock) = (prepared.scene.size, Cost::default(), Instant::now());
        let mut lap =
            |total: &mut Duration| *total += std::mem::replace(&mut clock, Instant::now()).elapsed();
        let mut inks: Vec<Ink> = bytemuck::zeroed_vec(size.x as usize * size.y as usize);
        let (width, rows) = (size.x as usize, (self.band_pixels / size.x as usize).max(1));
        for (top, inks) in (0..).step_by(rows).zip(inks.chunks_mut(rows * width)) {
            let rect = Rect::new(ivec2(0, top as i32), ivec2(size.x, (top + inks.len() / width) as i32));
            let region = self.compositor.start(prepared.scene, rect);
            lap(&mut cost.paint);
            let (bodies, subjects) = prepared.build(region);
            cost.primitives += bodies.iter().map(|body| body.shapes.len()).sum::<usize>();
            lap(&mut cost.build);
            rasterizer.draw(
                &prepared.camera.setting,
                &bodies,
                region,
                extras.resolved.is_some(),
                |chunk| {
                    extras.resolved.iter_mut().for_each(|take| take(chunk, rect));
                    lap(&mut cost.raster);
                    paint::paint(prepared, &subjects, chunk, &mut self.compositor);
                    lap(&mut cost.paint);
                },
            )?;
            lap(&mut cost.raster);
            let objects = extras.objects.as_mut().map(|objects| &mut objects[top * width..][..inks.len()]);
            self.shown |= self.compositor.finish(prepared, inks, objects);
            lap(&mut cost.paint);
        }
        if !self.shown {
            self.why_empty.get_or_insert_with(|| prepared.why_empty());
        }
        let anchor = prepared.camera.origin().try_into().ok();
        Ok((Picture { size, inks, palette: prepared.scene.palette.clone(), anchor }, cost))
    }

    pub(crate) fn painter(&self) -> crate::Painter {
        self.options.painter
    }
}

#[cfg(test)]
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
            renderer.compositor.most_held = 5000;
            renderer.band_pixels = 13 * scene.size.x as usize;
            renderer.engine.as_mut().unwrap().1.budget = Budget { pixels: 3000, primitives: 200, pieces: 9 };
            assert!(renderer.render_with_buffers(&scene).unwrap() == whole, "{backend:?}");
        }
    }
}
