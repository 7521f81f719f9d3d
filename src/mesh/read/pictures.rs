//! Decodes textures.

use super::Read;
use crate::mesh::texture::Texture;
use glam::uvec2;
use image::{GenericImageView, ImageFormat, ImageReader, Limits};
use std::sync::Arc;

const MAX_SIDE: u32 = 16_384;
/// No map is finer than this, so of a larger picture only every second or fourth texel is kept.
const KEPT_SIDE: u32 = 2048;
/// Of all the textures of one file, as they are kept.
const MAX_TEXELS: usize = 1 << 28;

#[derive(Default)]
pub struct Pictures {
    texels: usize,
}

impl Pictures {
    /// The outer error is past a limit, and refuses the model. The inner one only costs it this texture.
    pub fn decode(&mut self, bytes: &[u8]) -> Read<Read<Arc<Texture>>> {
        // A TGA file has no signature.
        let format = image::guess_format(bytes).unwrap_or(ImageFormat::Tga);
        let (mut reader, mut limits) =
            (ImageReader::with_format(std::io::Cursor::new(bytes), format), Limits::default());
        (limits.max_image_width, limits.max_image_height, limits.max_alloc) =
            (Some(MAX_SIDE), Some(MAX_SIDE), Some(1 << 31));
        reader.limits(limits);
        let picture = match reader.decode() {
            Err(image::ImageError::Limits(_)) => {
                return Err(format!("a texture is over the limit of {MAX_SIDE} pixels a side"));
            }
            Ok(picture) if picture.width() > 0 && picture.height() > 0 => picture,
            _ => return Ok(Err("it is damaged, or is no PNG, JPEG, WebP, TGA or BMP picture".into())),
        };
        let whole = uvec2(picture.width(), picture.height());
        let size = whole.min(glam::UVec2::splat(KEPT_SIDE));
        self.texels += size.element_product() as usize;
        crate::mesh::document::within(self.texels, MAX_TEXELS, "texels in its textures")?;
        let places =
            (0..size.y).flat_map(|y| (0..size.x).map(move |x| (2 * uvec2(x, y) + 1) * whole / (2 * size)));
        Ok(Ok(Arc::new(Texture { size, texels: places.map(|at| picture.get_pixel(at.x, at.y).0).collect() })))
    }
}

pub fn missing(name: &str, cause: &str) -> String {
    format!("the texture `{name}` is left out, and base colours are drawn in its place: {cause}")
}
