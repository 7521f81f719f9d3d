//! PNG: indexed, with the palette in its own order so that it can be edited and swapped.

use crate::palette::Indexed;
use crate::render::Picture;
use std::io::{self, Write};

/// In pixels.
const VAST: u64 = 32 << 20;

impl Indexed {
    /// The whole palette if it fits, else the colours that the picture uses if those do.
    pub fn of(picture: &Picture) -> Option<Self> {
        let palette = &picture.palette;
        Self::whole(palette).or_else(|| {
            let used = picture.used();
            let places = palette.table(|ink| palette.place(ink).filter(|_| used[ink.index()]));
            Self::among(palette, places.into_iter().flatten())
        })
    }
}

/// An encoder of indices, or else of RGBA.
pub fn encoder<W: Write>(
    out: W,
    (width, height): (u32, u32),
    indexed: Option<&Indexed>,
) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(out, width, height);
    // Deflate runs on one core, and on a vast picture it would take a third as long as the drawing.
    let level = if u64::from(width) * u64::from(height) > VAST { 1 } else { 3 };
    encoder.set_deflate_compression(png::DeflateCompression::Level(level));
    encoder.set_filter(png::Filter::NoFilter);
    encoder.set_color(if indexed.is_some() { png::ColorType::Indexed } else { png::ColorType::Rgba });
    if let Some(indexed) = indexed {
        encoder.set_palette(indexed.colours.concat());
        if indexed.clear {
            encoder.set_trns(vec![0]);
        }
    }
    encoder
}

pub fn write(picture: &Picture, out: &mut dyn Write) -> io::Result<()> {
    let indexed = Indexed::of(picture);
    let mut writer = encoder(out, picture.size(), indexed.as_ref()).write_header()?;
    writer.write_image_data(&match indexed {
        Some(indexed) => picture.inks.iter().map(|ink| indexed.index[ink.index()]).collect(),
        None => picture.rgba(),
    })?;
    Ok(writer.finish()?)
}

/// Writes pixels that are data and not paint, such as normals.
pub fn write_rgba(size: (u32, u32), pixels: &[[u8; 4]], out: &mut dyn Write) -> io::Result<()> {
    let mut writer = encoder(out, size, None).write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    Ok(writer.finish()?)
}

impl Picture {
    /// The bytes of the PNG that [`save`](Self::save) would write.
    pub fn to_png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        write(self, &mut bytes).expect("memory can be written");
        bytes
    }
}
