//! Pictures that users bring as palettes and stamps.

use crate::error::{Error, Result};
use image::{ImageFormat, ImageReader, Limits, RgbaImage};
use std::path::Path;

const MAX_BYTES: u64 = 256 << 20;
const FORMATS: [ImageFormat; 5] =
    [ImageFormat::Png, ImageFormat::Gif, ImageFormat::Bmp, ImageFormat::Jpeg, ImageFormat::WebP];

pub struct UserPicture {
    pub pixels: RgbaImage,
    /// Its colours are only near those that were drawn.
    pub is_lossy: bool,
}

/// A TGA file has no signature, and goes by its name. Text may start as a BMP file does.
pub(super) fn format(path: &Path, bytes: &[u8]) -> Option<ImageFormat> {
    let known =
        image::guess_format(bytes).ok().filter(|format| FORMATS.contains(format) && bytes.contains(&0));
    known.or((super::extension(path) == "tga").then_some(ImageFormat::Tga))
}

/// `None` if the bytes are no picture. An animation gives its first frame.
pub fn decode(path: &Path, bytes: &[u8], most_a_side: u32) -> Result<Option<UserPicture>> {
    let Some(format) = format(path, bytes) else { return Ok(None) };
    let (mut reader, mut limits) =
        (ImageReader::with_format(std::io::Cursor::new(bytes), format), Limits::default());
    (limits.max_image_width, limits.max_image_height, limits.max_alloc) =
        (Some(most_a_side), Some(most_a_side), Some(MAX_BYTES));
    reader.limits(limits);
    let picture = reader.decode().map_err(|cause| match cause {
        image::ImageError::Limits(_) => {
            let limit = format!("{most_a_side} pixels a side, and {} MiB of them", MAX_BYTES >> 20);
            Error::input(format!("{} is too large: such a picture may have {limit}", path.display()))
        }
        cause => Error::input(format!("cannot read {} as a picture: {cause}", path.display())),
    })?;
    let is_lossy = format == ImageFormat::Jpeg
        || format == ImageFormat::WebP && bytes.windows(4).take(64).any(|word| word == b"VP8 ");
    Ok(Some(UserPicture { pixels: picture.into_rgba8(), is_lossy }))
}

impl UserPicture {
    /// Each colour that is at least so opaque, as it first appears, and how many pixels have it. It stops past `most`.
    pub fn colours(&self, least_alpha: u8, most: usize) -> Vec<([u8; 3], usize)> {
        let (mut colours, mut places) = (Vec::new(), std::collections::HashMap::new());
        for &image::Rgba([r, g, b, _]) in self.pixels.pixels().filter(|pixel| pixel[3] >= least_alpha) {
            let place = *places.entry([r, g, b]).or_insert(colours.len());
            if place == colours.len() {
                colours.push(([r, g, b], 0));
            }
            colours[place].1 += 1;
            if colours.len() > most {
                break;
            }
        }
        colours
    }
}
