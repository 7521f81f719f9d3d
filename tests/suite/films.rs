//! What the tests of motion share: a film's frames, and our files as other libraries read them.

use crate::support::{Drawn, Folder, options};
use dotform::{Backend, Film, Painter, Renderer, Scene, Timing};

pub struct Reel {
    pub film: Film,
    renderer: Renderer,
}

impl Reel {
    pub fn new(scene: &Scene) -> Self {
        let film = Film::new(scene, &Timing::default()).unwrap();
        Self { film, renderer: Renderer::new(&options(Backend::Cpu, Painter::Auto)).unwrap() }
    }

    /// The film of `scene.toml` in a folder.
    pub fn of(folder: &Folder) -> Self {
        Self::new(&Scene::load(folder.path("scene.toml")).unwrap_or_else(|error| panic!("{error}")))
    }

    pub fn frame(&mut self, frame: u32) -> Drawn {
        let (picture, buffers) = self.renderer.render_with_buffers(&self.film.frame(frame)).unwrap();
        Drawn { picture, buffers }
    }

    /// Every frame's colours.
    pub fn all(&mut self) -> Vec<Vec<u8>> {
        (0..self.film.frames()).map(|n| self.renderer.render(&self.film.frame(n)).unwrap().rgba()).collect()
    }

    /// The middle of an object's painted pixels, if it shows.
    pub fn middle(&mut self, frame: u32, id: usize) -> Option<(f64, f64)> {
        let [x0, y0, x1, y1] = self.frame(frame).buffers.legend.objects[id - 1].bounds?.map(f64::from);
        Some((x0.midpoint(x1), y0.midpoint(y1)))
    }
}

/// Four bytes a pixel.
#[derive(Clone, PartialEq)]
pub struct Image {
    pub width: usize,
    pub rgba: Vec<u8>,
}

impl Image {
    pub fn blank(width: usize, height: usize) -> Self {
        Self { width, rgba: vec![0; 4 * width * height] }
    }

    pub fn of_png(bytes: &[u8]) -> Self {
        play_png(bytes).0.remove(0)
    }

    pub fn pixel(&self, x: usize, y: usize) -> &[u8] {
        &self.rgba[4 * (y * self.width + x)..][..4]
    }

    pub fn part(&self, [x, y, width, height]: [usize; 4]) -> Self {
        let rows = self.rgba.chunks(4 * self.width).skip(y).take(height);
        Self { width, rgba: rows.flat_map(|row| &row[4 * x..][..4 * width]).copied().collect() }
    }

    /// Lays the pixels of another that are not transparent over this.
    pub fn cover(&mut self, other: &Self, x: usize, y: usize) {
        for (n, pixel) in other.rgba.chunks(4).enumerate().filter(|(_, pixel)| pixel[3] > 0) {
            let at = 4 * ((y + n / other.width) * self.width + x + n % other.width);
            self.rgba[at..at + 4].copy_from_slice(pixel);
        }
    }
}

/// A PNG's frames as a viewer shows them, and how many seconds they take.
pub fn play_png(bytes: &[u8]) -> (Vec<Image>, f64) {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().unwrap();
    let mut canvas = Image::blank(reader.info().width as usize, reader.info().height as usize);
    let (mut frames, mut seconds, mut data) = (Vec::new(), 0.0, canvas.rgba.clone());
    for _ in 0..reader.info().animation_control.map_or(1, |control| control.num_frames) {
        let part = reader.next_frame(&mut data).unwrap();
        let control = reader.info().frame_control.unwrap_or_default();
        assert_eq!((control.blend_op, control.dispose_op), (png::BlendOp::Source, png::DisposeOp::None));
        for (y, row) in (control.y_offset as usize..).zip(data[..part.buffer_size()].chunks(part.line_size)) {
            canvas.rgba[4 * (y * canvas.width + control.x_offset as usize)..][..row.len()]
                .copy_from_slice(row);
        }
        seconds += f64::from(control.delay_num) / f64::from(control.delay_den);
        frames.push(canvas.clone());
    }
    (frames, seconds)
}

/// A GIF's frames as a browser shows them, and how many seconds they take.
pub fn play_gif(bytes: &[u8]) -> (Vec<Image>, f64) {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(bytes).unwrap();
    let mut canvas = Image::blank(decoder.width().into(), decoder.height().into());
    let (mut frames, mut seconds) = (Vec::new(), 0.0);
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let part = Image { width: frame.width.into(), rgba: frame.buffer.to_vec() };
        canvas.cover(&part, frame.left.into(), frame.top.into());
        seconds += f64::from(if frame.delay <= 1 { 10 } else { frame.delay }) / 100.0;
        frames.push(canvas.clone());
        if frame.dispose == gif::DisposalMethod::Background {
            assert_eq!(part.rgba.len(), canvas.rgba.len());
            canvas.rgba.fill(0);
        }
    }
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    (frames, seconds)
}

/// Some layers of an Aseprite file's frame, laid together.
pub fn aseprite_frame(file: &aseprite_loader::loader::AsepriteFile, frame: usize, layers: &[&str]) -> Image {
    let mut image = Image::blank(file.size().0.into(), file.size().1.into());
    for cel in
        file.frames()[frame].cels.iter().filter(|cel| layers.contains(&&*file.layers()[cel.layer_index].name))
    {
        let mut part = Image::blank(cel.size.0.into(), cel.size.1.into());
        file.load_image(cel.image_index, &mut part.rgba).unwrap();
        image.cover(&part, cel.origin.0 as usize, cel.origin.1 as usize);
    }
    image
}

/// Runs a command that must be refused as wrong input, with each of these in its message.
pub fn refused(folder: &Folder, arguments: &str, wanted: &[&str]) {
    let ran = folder.run(arguments);
    assert!(
        ran.code == 2 && wanted.iter().all(|part| ran.err.contains(part)),
        "{arguments}: expected {wanted:?}, got {}: {}",
        ran.code,
        ran.err
    );
}
