//! Aseprite's own format: indexed, with the shadow on a layer of its own.

use super::film::{FrameStream, looked_up};
use crate::palette::Indexed;
use crate::palette::{Ink, MaterialId, Palette};
use crate::render::Picture;
use aseprite::{AsepriteFile, Color, ColorMode, LayerRef, Pixels};
use glam::IVec2;
use std::io::{self, Seek, SeekFrom, Write};

pub const MAX_FRAMES: usize = 65_535;
/// Of all the frames together: Aseprite holds them unpacked, and a file states its length in 32 bits.
pub const MAX_PIXELS: u64 = 1 << 32;
/// In bytes. The header starts with the file's length, and each frame with its own.
const HEADER: usize = 128;
const FRAME_COUNT_AT: u64 = 6;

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
        let fits = |indexed: &Indexed| indexed.clear || indexed.colours.len() < 256;
        let indexed =
            Indexed::whole(palette).filter(fits).or_else(|| Indexed::of_ramps(palette).filter(fits));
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

/// Each frame is encoded as the second of a file of its own, and cut out of that. The header then gets the sums.
pub fn write_film(film: &mut FrameStream, out: &mut (impl Write + Seek)) -> io::Result<()> {
    let mut length = 0;
    for n in 0..film.numbers.len() {
        let picture = film.next()?;
        // The ground is a scene's first material. If it is clear, all that shows of it is shadow.
        let ground = MaterialId(0);
        let clear = picture.palette.name(ground) == "clear";
        let mut document = Document::new(
            picture.size,
            &picture.palette,
            if clear { &["shadow", "objects"] } else { &["scene"] },
        )?;
        if n > 0 {
            document.file.add_frame(0);
        }
        document.add(film.delay(n, 1000.0), &[&picture; 2], |layer, ink| {
            !clear || (layer == 0) == (ink.material() == ground)
        })?;
        let mut bytes = Vec::new();
        document.write(&mut bytes)?;
        let first_frame = bytes[HEADER..].first_chunk().map_or(0, |&size| u32::from_le_bytes(size) as usize);
        let own = &bytes[if n > 0 { HEADER + first_frame } else { 0 }..];
        length += own.len();
        out.write_all(own)?;
    }
    out.rewind()?;
    out.write_all(
        &u32::try_from(length)
            .map_err(|_| io::Error::other("an Aseprite file holds 4 GiB at most"))?
            .to_le_bytes(),
    )?;
    out.seek(SeekFrom::Start(FRAME_COUNT_AT))?;
    out.write_all(&(film.numbers.len() as u16).to_le_bytes())
}
