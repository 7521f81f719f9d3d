//! The window, and getting a picture onto it.

use crate::Result;
use dotform::{Options, Renderer, Request, Scene};
use std::sync::Arc;
use std::time::{Duration, Instant};
use wgpu::util::TextureBlitter;
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

pub struct Screen {
    pub window: Arc<Window>,
    pub renderer: Renderer,
    device: wgpu::Device,
    queue: wgpu::Queue,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// The picture, which the blitter enlarges onto the surface with hard edges.
    picture: wgpu::Texture,
    blitter: TextureBlitter,
}

/// The screen's pixels to one of the picture's.
fn scale(window: &Window) -> u32 {
    window.scale_factor().round().max(1.0) as u32
}

fn picture(device: &wgpu::Device, window: &Window) -> wgpu::Texture {
    let [width, height] =
        <[u32; 2]>::from(window.inner_size()).map(|side| side.div_ceil(scale(window)).max(1));
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

impl Screen {
    pub fn new(events: &ActiveEventLoop) -> Result<Self> {
        let attributes =
            Window::default_attributes().with_title("dotform").with_inner_size(LogicalSize::new(1280, 720));
        let window = Arc::new(events.create_window(attributes)?);
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let surface = instance.create_surface(window.clone())?;
        let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let mut config =
            surface.get_default_config(&adapter, 1, 1).ok_or("the adapter cannot draw on this window")?;
        // The picture's bytes are sRGB already.
        let formats = surface.get_capabilities(&adapter).formats;
        config.format = formats
            .into_iter()
            .find(|format| *format == config.format.remove_srgb_suffix())
            .unwrap_or(config.format);
        let mut screen = Self {
            renderer: Renderer::with_device(&device, &queue, &Options::default())?,
            picture: picture(&device, &window),
            blitter: TextureBlitter::new(&device, config.format),

            window,
            device,
            queue,
            surface,
            config,
        };
        screen.resize();
        Ok(screen)
    }

    /// The picture's width and height.
    pub fn size(&self) -> [u32; 2] {
        [self.picture.width(), self.picture.height()]
    }

    /// A place in the window, as a column and row of the picture.
    pub fn pixel(&self, at: PhysicalPosition<f64>) -> [f64; 2] {
        [at.x, at.y].map(|n| n / f64::from(scale(&self.window)))
    }

    pub fn resize(&mut self) {
        let size = self.window.inner_size();
        (self.config.width, self.config.height) = (size.width.max(1), size.height.max(1));
        self.surface.configure(&self.device, &self.config);
        self.picture = picture(&self.device, &self.window);
    }

    /// Draws a scene and presents it. Returns the time that drawing took on the host.
    pub fn show(&mut self, scene: &Scene) -> Result<Duration> {
        let start = Instant::now();
        self.renderer.render_to_texture(scene, &Request::default(), &self.picture)?;
        let drawing = start.elapsed();

        use wgpu::CurrentSurfaceTexture::{Suboptimal, Success};
        let (Success(frame) | Suboptimal(frame)) = self.surface.get_current_texture() else {
            self.surface.configure(&self.device, &self.config);
            return Ok(drawing);
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let [from, to] =
            [&self.picture, &frame.texture].map(|texture| texture.create_view(&Default::default()));
        self.blitter.copy(&self.device, &mut encoder, &from, &to);
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(drawing)
    }
}
