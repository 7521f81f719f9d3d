//! Drawing on a caller's own device, into its texture.

use super::backend::Choice;
use super::{Backend, Frame, Options, Renderer, Request};
use crate::device::{Commands, Gpu};
use crate::error::{Error, Result};
use crate::model::Viewport;
use crate::scene::Scene;
use std::sync::Arc;
use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};

fn check(texture: &wgpu::Texture, (width, height): (u32, u32)) -> Result<()> {
    let wrong = if ![Rgba8Unorm, Bgra8Unorm].contains(&texture.format().remove_srgb_suffix()) {
        format!("the format Rgba8Unorm or Bgra8Unorm, with or without sRGB, not {:?}", texture.format())
    } else if !texture.usage().contains(wgpu::TextureUsages::COPY_DST) {
        "the usage COPY_DST".into()
    } else if texture.sample_count() != 1 {
        format!("one sample to a texel, not {}", texture.sample_count())
    } else if (texture.width(), texture.height()) != (width, height) {
        format!("the canvas's size, {width} × {height}, not {} × {}", texture.width(), texture.height())
    } else {
        return Ok(());
    };
    Err(Error::input(format!("the texture must have {wrong}")))
}

impl Renderer {
    /// A renderer that draws into textures of your device, which needs no more than WebGPU's default limits. Its error
    /// handlers stay yours, and so does opening another if it is lost.
    ///
    /// Under `auto` the shaders run on it if it is hardware. If it is not, or under the CPU back end, the CPU draws each
    /// picture and uploads it.
    pub fn with_device(device: &wgpu::Device, queue: &wgpu::Queue, options: &Options) -> Result<Self> {
        if options.adapter.is_some() || options.fall_back {
            return Err(Error::input("a renderer on your device cannot go with `adapter` or `fall_back`"));
        }
        let gpu = Gpu::of_caller(device, queue)?;
        if options.require_hardware && !gpu.adapter.hardware {
            return Err(Error::device(format!(
                "a hardware GPU is required, but {} is a software adapter",
                gpu.adapter.name
            )));
        }
        if options.backend == Backend::Cpu || options.backend == Backend::Auto && !gpu.adapter.hardware {
            let mut renderer = Self::new(&Options { backend: Backend::Cpu, ..options.clone() })?;
            renderer.uploads = Some(Commands::new(Arc::new(gpu), false));
            return Ok(renderer);
        }
        let mut renderer = Self::unstarted(&Options { backend: Backend::Gpu, ..options.clone() });
        renderer.use_engine(Choice::gpu(Arc::new(gpu)));
        Ok(renderer)
    }

    /// Draws a scene into a texture of the device that was given to [`with_device`](Self::with_device). The texture
    /// has the canvas's size, the usage `COPY_DST`, and the format `Rgba8Unorm` or `Bgra8Unorm`, with or without sRGB.
    /// It gets the bytes that [`Pixels::Rgba`](crate::Pixels::Rgba) would.
    ///
    /// The work is submitted when this returns. If every drawing is in the cache, nothing is read back or waited for.
    pub fn render_to_texture(
        &mut self,
        scene: &Scene,
        request: &Request,
        texture: &wgpu::Texture,
    ) -> Result<Frame> {
        if self.uploads.is_none() && !self.gpu().is_some_and(|gpu| gpu.is_callers) {
            return Err(Error::input("only a renderer from `Renderer::with_device` can draw into a texture"));
        }
        if !request.buffers.is_empty() {
            return Err(Error::input(
                "a frame that is drawn into a texture has no buffers: ask `render_with` for them",
            ));
        }
        check(texture, scene.size())?;
        let mut moment = None;
        let prepared = self.prepare(scene, request.time, &mut moment)?;
        let mut uploads = self.uploads.take();
        let drawn = self.with_retry(|renderer| {
            renderer.draw_bands(&prepared, None, |compositor, commands, _| match commands {
                Some(commands) => compositor.finish_into(commands, &prepared, texture, true),
                None => compositor.finish_into(
                    uploads.as_mut().expect("it has a device"),
                    &prepared,
                    texture,
                    false,
                ),
            })
        });
        self.uploads = uploads;
        drawn?;
        Ok(Frame {
            viewport: Viewport::new(prepared.camera, prepared.scene),
            palette: Vec::new(),
            buffers: None,
        })
    }
}
