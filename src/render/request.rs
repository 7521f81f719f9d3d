//! Drawing for a program that runs live: at any time, into its own memory, with only what it asks for.

use super::{Buffer, Buffers, Renderer};
use crate::compose::{Target, convert};
use crate::error::{Error, Result};
use crate::grid::Rect;
use crate::model::{PreparedScene, Viewport};
use crate::palette::{Indexed, Ink};
use crate::scene::{Id, Scene};
use glam::IVec2;

/// What [`Renderer::render_into`] draws. The default is what [`Renderer::render`] does.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Request<'a> {
    /// Seconds from the start of the scene's motion. Figures play their poses, paths and timelines, and water ripples.
    /// Left out, everything is as the scene has it.
    pub time: Option<f64>,
    /// The arrays that are wanted besides the picture.
    pub buffers: &'a [Buffer],
}

impl<'a> Request<'a> {
    /// The picture alone, at a time in seconds.
    pub fn at(seconds: f64) -> Self {
        Self { time: Some(seconds), buffers: &[] }
    }

    /// The same, with these arrays.
    #[must_use]
    pub fn with(self, buffers: &'a [Buffer]) -> Self {
        Self { buffers, ..self }
    }
}

/// A caller's memory for a picture, top row first and of just the canvas's size.
#[derive(Debug)]
#[non_exhaustive]
pub enum Pixels<'a> {
    /// Red, green, blue and alpha.
    Rgba(&'a mut [u8]),
    /// One byte a pixel: an index into [`Frame::palette`], as in a PNG of the picture.
    Indexed(&'a mut [u8]),
}

/// What goes with a picture that was drawn into a caller's memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// Converts between the world and this picture.
    pub viewport: Viewport,
    /// For indexed pixels, the red, green, blue and alpha of each index. It holds all the scene's colours, whether or
    /// not they show, so it changes only with the scene's materials or hour.
    pub palette: Vec<[u8; 4]>,
    /// The arrays, if any were asked for. The others are empty.
    pub buffers: Option<Buffers>,
}

impl Renderer {
    /// Draws a scene into a caller's memory.
    ///
    /// ```
    /// use dotform::{Options, Pixels, Renderer, Request, Scene};
    ///
    /// let scene = Scene::from_toml("camera.px_per_m = 24\nfigure = [{ species = 'elk', pose = 'walk' }]")?;
    /// let (mut renderer, mut rgba) = (Renderer::new(&Options::default())?, vec![0; 320 * 180 * 4]);
    /// let frame = renderer.render_into(&scene, &Request::at(0.5), Pixels::Rgba(&mut rgba))?;
    /// assert_eq!(frame.viewport.to_screen([1.0, 0.0]), Some([184.0, 90.0]));
    /// # Ok::<(), dotform::Error>(())
    /// ```
    pub fn render_into(&mut self, scene: &Scene, request: &Request, pixels: Pixels) -> Result<Frame> {
        let (mut colours, mut indices, mut palette) = (Vec::new(), Vec::new(), Vec::new());
        let (pixels, depth) = match pixels {
            Pixels::Rgba(pixels) => {
                colours = scene.palette.table(|ink| scene.palette.rgba(ink));
                (pixels, 4)
            }
            Pixels::Indexed(pixels) => {
                let indexed = Indexed::whole(&scene.palette).ok_or_else(|| {
                    let count = scene.palette.colours.len();
                    Error::input(format!(
                        "the scene's {count} colours do not fit in a byte: use RGBA, or give it a `palette`"
                    ))
                })?;
                (palette, indices) = (indexed.rgba(), indexed.index);
                (pixels, 1)
            }
        };
        let (width, height) = scene.size();
        let wanted = depth * width as usize * height as usize;
        if pixels.len() != wanted {
            return Err(Error::input(format!(
                "a picture of {width} × {height} takes {wanted} bytes, not {}",
                pixels.len()
            )));
        }
        let convert = |inks: &[Ink], pixels: &mut [u8]| match depth {
            1 => convert(&indices, inks, pixels),
            _ => convert(&colours, inks, pixels),
        };
        let mut moment = None;
        let prepared = self.prepare(scene, request.time, &mut moment)?;
        let buffers = self.with_retry(|renderer| {
            if request.buffers.is_empty() {
                let target = Target { pixels, convert: &convert, objects: None };
                return renderer.draw(&prepared, target, None, None).map(|_| None);
            }
            let (picture, buffers) = renderer.frame_with_buffers(&prepared, request.buffers)?;
            convert(&picture.inks, pixels);
            Ok(Some(buffers))
        })?;
        Ok(Frame { viewport: Viewport::new(prepared.camera, prepared.scene), palette, buffers })
    }

    /// The object that a picture of the scene shows at a column and row, as its `object` buffer would have it. `time`
    /// is as in a [`Request`]. Only what lies near that pixel is drawn.
    pub fn pick(&mut self, scene: &Scene, time: Option<f64>, pixel: [i32; 2]) -> Result<Option<Id>> {
        let (scene, at) = (&*self.moment(scene, time)?, IVec2::from(pixel));
        if !Rect::new(IVec2::ZERO, scene.size).contains(at) {
            return Ok(None);
        }
        let prepared = PreparedScene::new(scene, self.options.painter)?;
        self.with_retry(|renderer| {
            renderer.gather(
                &prepared,
                Rect::of_pixel(at),
                None,
                &mut Default::default(),
                &mut Default::default(),
            )?;
            Ok(renderer.compositor.pick(&prepared, at).map(|index| scene.id_of(index)))
        })
    }

    /// Converts between the world and a picture of the scene, without drawing it. `time` is as in a [`Request`].
    pub fn viewport(&mut self, scene: &Scene, time: Option<f64>) -> Result<Viewport> {
        Ok(Viewport::new(crate::model::Camera::framing(&*self.moment(scene, time)?), scene))
    }
}
