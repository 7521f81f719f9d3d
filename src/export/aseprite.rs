//! Aseprite's own format: indexed, with the shadow on a layer of its own. It is put together in memory.

use super::film::{FrameStream, looked_up};
use crate::palette::Indexed;
use crate::palette::{Ink, MaterialId, Palette};
use crate::render::Picture;
use aseprite::{AsepriteFile, Color, ColorMode, LayerRef, Pixels};
use glam::IVec2;
use std::io::{self, Write};

pub const MAX_FRAMES: usize = 65_535;

pub struct Document {
    pub file: AsepriteFile,
    /// `None` if the palette is too large, so that pixels hold their colours.
    index: Option<Vec<u8>>,
    layers: Vec<LayerRef>,
}

impl Document {
    /// `layers` are named from the bottom up.
    pub fn new(size: IVec2, palette: &Palette, layers: &[&str]) -> io::Result<Self> {
        // One index is always transparent. A picture with none gets a spare one after its own colours.
        let indexed = Indexed::whole(palette).filter(|indexed| indexed.clear || indexed.colours.len() < 256);
        let mode = if indexed.is_some() { ColorMode::Indexed } else { ColorMode::Rgba };
        let mut file = AsepriteFile::new(size.x as u16, size.y as u16, mode);
        if let Some(Indexed { colours, clear, .. }) = &indexed {
            let spare = if *clear { 0 } else { colours.len() };
            let colour = |n: usize| {
                let [r, g, b] = colours.get(n).copied().unwrap_or_default();
                Color { r, g, b, a: if n == spare { 0 } else { 255 }, name: None }
            };
            file.set_palette(&(0..colours.len().max(spare + 1)).map(colour).collect::<Vec<_>>())
                .map_err(io::Error::other)?;
            file.set_transparent_index(spare as u8);
        }
        let layers = layers.iter().map(|name| file.add_layer(name)).collect();
        Ok(Self { file, index: indexed.map(|indexed| indexed.index), layers })
    }

    /// Adds a frame. Each layer gets the inks of its picture that `shows` lets through.
    pub fn add(
        &mut self,
        milliseconds: u16,
        pictures: &[&Picture],
        shows: impl Fn(usize, Ink) -> bool,
    ) -> io::Result<()> {
        let frame = self.file.add_frame(milliseconds);
        for (n, (&layer, picture)) in self.layers.iter().zip(pictures).enumerate() {
            let (palette, whole) = (&picture.palette, picture.rect());
            let data = match &self.index {
                Some(index) => looked_up(
                    picture,
                    whole,
                    &palette.table(|ink| if shows(n, ink) { index[ink.index()] } else { 0 }),
                ),
                None => looked_up(
                    picture,
                    whole,
                    &palette.table(|ink| if shows(n, ink) { palette.rgba(ink) } else { [0; 4] }),
                )
                .into_flattened(),
            };
            let pixels =
                Pixels::new(data, picture.size.x as u16, picture.size.y as u16, self.file.color_mode());
            pixels
                .and_then(|pixels| self.file.set_cel(layer, frame, pixels, 0, 0))
                .map_err(io::Error::other)?;
        }
        Ok(())
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.file.write_to(out).map_err(io::Error::other)
    }
}

pub fn write_film(film: &mut FrameStream, out: &mut dyn Write) -> io::Result<()> {
    let mut picture = film.next()?;
    // The ground is a scene's first material. If it is clear, all that shows of it is shadow.
    let ground = MaterialId(0);
    let clear = picture.palette.name(ground) == "clear";
    let mut document = Document::new(
        picture.size,
        &picture.palette,
        if clear { &["shadow", "objects"] } else { &["scene"] },
    )?;
    for n in 0..film.numbers.len() {
        if n > 0 {
            picture = film.next()?;
        }
        document.add(film.delay(n, 1000.0), &[&picture; 2], |layer, ink| {
            !clear || (layer == 0) == (ink.material() == ground)
        })?;
    }
    document.write(out)
}
