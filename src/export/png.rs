//! PNG: indexed, with the palette in its own order so that it can be edited and swapped.

use crate::render::Picture;
use std::io::{self, Write};

/// At most 256 colours, and each ink's place among them.
pub struct Indexed {
    pub colours: Vec<[u8; 3]>,
    /// Whether index 0 is transparent.
    pub clear: bool,
    /// By `Ink::index`.
    pub index: Vec<u8>,
}

impl Indexed {
    /// The whole palette if it fits, else the colours that the picture uses if those do.
    pub fn of(picture: &Picture) -> Option<Self> {
        let palette = &picture.palette;
        let clear = palette.ramps.iter().any(|(_, steps)| steps.contains(&None));
        let mut kept: Vec<usize> = (0..palette.colours.len()).collect();
        if kept.len() + usize::from(clear) > 256 {
            let used = picture.used();
            kept = palette
                .table(|ink| palette.place(ink).filter(|_| used[ink.index()]))
                .into_iter()
                .flatten()
                .collect();
            kept.sort_unstable();
            kept.dedup();
        }
        let colours: Vec<_> = clear
            .then_some([0; 3])
            .into_iter()
            .chain(kept.iter().map(|&place| palette.colours[place]))
            .collect();
        let slot =
            |place: usize| kept.binary_search(&place).map_or(0, |slot| (slot + usize::from(clear)) as u8);
        (colours.len() <= 256).then(|| Self {
            colours,
            clear,
            index: palette.table(|ink| palette.place(ink).map_or(0, slot)),
        })
    }
}

pub fn write(picture: &Picture, out: &mut dyn Write) -> io::Result<()> {
    let (width, height) = picture.size();
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_deflate_compression(png::DeflateCompression::Level(3));
    encoder.set_filter(png::Filter::NoFilter);
    let data = match Indexed::of(picture) {
        Some(indexed) => {
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette(indexed.colours.concat());
            if indexed.clear {
                encoder.set_trns(vec![0]);
            }
            picture.inks.iter().map(|ink| indexed.index[ink.index()]).collect()
        }
        None => {
            encoder.set_color(png::ColorType::Rgba);
            picture.rgba()
        }
    };
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&data)?;
    Ok(writer.finish()?)
}
