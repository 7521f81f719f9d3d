//! The frame on a device: the shaders' compositor against its twin, a caller's texture, and what crosses the bus.

use crate::support::*;
use dotform::spec::{Crowd, Outline, OutlineStyle};
use dotform::wgpu::{self, TextureFormat, TextureUsages};
use dotform::{Backend, Buffer, Options, Painter, Pixels, Renderer, Request, Scene};

/// An odd width, and every rule for meeting objects.
const BUSY: &str = "canvas.size = [149, 96]\nscatter = [\
    { kind = 'tree', count = 2, height = [2, 4], area = [-5, -1, 5, 4] },\
    { kind = 'stone', count = 40, length = [0.3, 2.5], pile = true, area = [-6, -4, -2, 0] },\
    { kind = 'log', count = 3, spacing = 0, area = [-4, -4, 4, 4] },\
    { species = ['bear', 'cougar'], pose = 'walk', count = 12, spacing = 0, area = [-1, -4, 6, 2] },\
    { species = 'cat', size_px = [1.5, 8], count = 150, spacing = 0, area = [0, -5, 5, -2] }]\n";
const PLACES: [&str; 5] = [
    "camera = { elevation = 35, px_per_m = 12 }",
    "camera = { elevation = 60, px_per_m = 9 }\nground.material = 'none'",
    "camera.px_per_m = 11\nregion = { material = 'sand', course = [[-9, 1, 2], [9, 3, 1]] }\nsun.hour = 'overcast'",
    "camera = { projection = 'landscape', px_per_m = 9, distance = 12 }\nridge = [{}, { form = 'forest' }]",
    "camera.px_per_m = 10\nregion = { material = 'water', points = [[0, 0], [6, 0], [4, -4]] }",
];

fn renderer(backend: Backend) -> Renderer {
    Renderer::new(&options(backend, Painter::Auto)).unwrap()
}

#[test]
fn the_shaders_compose_what_their_twin_does_through_pans_and_outlines() {
    let mut renderers = [Backend::Gpu, Backend::Cpu].map(renderer);
    for place in PLACES {
        let mut scene = scene(&format!("{BUSY}{place}"));
        let outlines = [OutlineStyle::None, OutlineStyle::Outer, OutlineStyle::Inner]
            .map(|style| Outline::new().style(style));
        for (n, outline) in (0..).zip(outlines.into_iter().chain([Outline::new().material("ink")])) {
            scene.set(outline).unwrap();
            scene.scroll_to([n * n * 7 - 20, 9 - n * 5 * (n % 3)]).unwrap();
            let request = Request::default().with(&[Buffer::Object]);
            let [ours, theirs] = renderers.each_mut().map(|own| own.render_with(&scene, &request).unwrap());
            assert!(ours == theirs, "{place}, outline {n}");
        }
    }
    assert_eq!(renderers[0].take_remarks(), [""; 0]);
}

/// With no more than the default limits.
fn device() -> (wgpu::Device, wgpu::Queue) {
    // Some drivers crash if two instances start at once.
    assert!(!dotform::adapters().is_empty());
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    pollster::block_on(adapter.request_device(&Default::default())).unwrap()
}

fn texture(
    device: &wgpu::Device,
    (width, height): (u32, u32),
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

fn bytes_of(texture: &wgpu::Texture, device: &wgpu::Device, queue: &wgpu::Queue) -> Vec<u8> {
    let (row, usage) = (4 * texture.width(), wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
    let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let size = u64::from(stride * texture.height());
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let (mut encoder, layout) = (
        device.create_command_encoder(&Default::default()),
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() },
    );
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    buffer
        .get_mapped_range(..)
        .unwrap()
        .chunks(stride as usize)
        .flat_map(|own| own[..row as usize].to_vec())
        .collect()
}

#[test]
fn a_callers_texture_gets_the_bytes_that_its_memory_would() {
    let ((device, queue), mut plain) = (device(), renderer(Backend::Gpu));
    let [mut own, mut uploading] = [Backend::Gpu, Backend::Cpu]
        .map(|backend| Renderer::with_device(&device, &queue, &options(backend, Painter::Auto)).unwrap());
    for (n, place) in PLACES.into_iter().enumerate() {
        let mut scene = scene(&format!("{BUSY}{place}"));
        let format = [TextureFormat::Rgba8Unorm, TextureFormat::Bgra8UnormSrgb][n / 2 % 2];
        let (texture, mut wanted) =
            (texture(&device, scene.size(), format, TextureUsages::COPY_DST), vec![0; 4 * 149 * 96]);
        scene.set(Crowd::new()).unwrap();
        for frame in 0..5 {
            // A small budget makes the atlas start again.
            own.set_cache_bytes([64 << 20, 90_000][n % 2]);
            scene.scroll_to([frame * 40, -frame * frame * 3]).unwrap();
            let request = Request::at(f64::from(frame) / 4.0);
            if frame == 3 { &mut uploading } else { &mut own }
                .render_to_texture(&scene, &request, &texture)
                .unwrap();
            plain.render_into(&scene, &request, Pixels::Rgba(&mut wanted)).unwrap();
            if format != TextureFormat::Rgba8Unorm {
                wanted.chunks_mut(4).for_each(|pixel| pixel.swap(0, 2));
            }
            assert!(bytes_of(&texture, &device, &queue) == wanted, "{place}, frame {frame}");
        }
    }

    let (scene, request, good) =
        (Scene::builder().build().unwrap(), Request::default(), TextureFormat::Rgba8Unorm);
    for (size, format, usage, cause) in [
        ((320, 181), good, TextureUsages::COPY_DST, "the canvas's size, 320 × 180, not 320 × 181"),
        ((320, 180), TextureFormat::R8Unorm, TextureUsages::COPY_DST, "not R8Unorm"),
        ((320, 180), good, TextureUsages::TEXTURE_BINDING, "the usage COPY_DST"),
    ] {
        let wrong =
            own.render_to_texture(&scene, &request, &texture(&device, size, format, usage)).unwrap_err();
        assert!(wrong.to_string().ends_with(cause), "{wrong}");
    }
    let texture = texture(&device, scene.size(), good, TextureUsages::COPY_DST);
    assert!(own.render_to_texture(&scene, &request.with(&[Buffer::Id]), &texture).is_err());
    assert!(plain.render_to_texture(&scene, &request, &texture).is_err());
    let mut other = Options::default();
    let auto = Renderer::with_device(&device, &queue, &other).unwrap();
    assert_eq!(auto.adapter().is_some(), own.adapter().unwrap().hardware);
    other.adapter = Some("0".into());
    assert!(Renderer::with_device(&device, &queue, &other).is_err());
}

#[test]
fn the_herd_takes_four_submits_and_six_megabytes_and_a_warm_texture_reads_nothing_back() {
    let folder = Folder::with(&[("herd.toml", include_str!("../../scenes/herd.toml"))]);
    let cold = folder.ok("bench herd.toml --backend gpu --runs 1 --json").json();
    let number = |report: &serde_json::Value, key: &str| report[key].as_f64().unwrap();
    assert!(
        number(&cold, "submits") <= 4.0 && (1e6..=6e6).contains(&number(&cold, "readback_bytes")),
        "{cold}"
    );
    assert!(number(&cold, "host_ms") <= number(&cold, "frame_ms") && cold.get("device_ms").is_some());
    assert_eq!(number(&cold, "picture_bytes"), 2.0 * 1920.0 * 1080.0);

    folder.write(
        "a.toml",
        format!(
            "{}{}\ncrowd = {{ phases = 2 }}",
            BUSY.replace("pose = 'walk'", "pose = 'walk', travel = false, cycle = 0.5"),
            PLACES[0]
        ),
    );
    let warm = folder.ok("bench a.toml --frames 24 --texture --json").json();
    assert_eq!(["submits", "readback_bytes", "picture_bytes"].map(|key| number(&warm, key)), [1.0, 0.0, 0.0]);
    assert!(number(&warm, "upload_bytes") < 30_000.0, "{warm}");
    assert!(folder.ok("bench a.toml --backend cpu --runs 1 --json").json().get("submits").is_none());
    for wrong in ["--texture", "--frames 2 --texture --backend cpu"] {
        assert_eq!(folder.run(&format!("bench a.toml {wrong}")).code, 2, "{wrong}");
    }
}
