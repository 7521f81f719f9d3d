//! A picture that colours a surface.

use glam::{Affine2, UVec2, Vec2, Vec4};
use std::sync::{Arc, LazyLock};

#[derive(Debug)]
pub struct Texture {
    pub size: UVec2,
    /// sRGB and alpha, top row first.
    pub texels: Vec<[u8; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone, Debug)]
pub struct TextureUse {
    pub texture: Arc<Texture>,
    /// Takes a vertex's coordinates to the picture's, which run from 0 to 1 from its top left corner.
    pub transform: Affine2,
    pub wrap: [Wrap; 2],
}

/// An sRGB channel from 0 to 1, as light.
pub fn linear(channel: f32) -> f32 {
    if channel <= 0.04045 { channel / 12.92 } else { ((channel + 0.055) / 1.055).powf(2.4) }
}

pub fn linear_rgba([red, green, blue, alpha]: [u8; 4]) -> Vec4 {
    static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|n| linear(n as f32 / 255.0)));
    let [red, green, blue] = [red, green, blue].map(|channel| LINEAR[usize::from(channel)]);
    Vec4::new(red, green, blue, f32::from(alpha) / 255.0)
}

impl TextureUse {
    /// The nearest texel's colour, linear. Blending would mix the swatches of an atlas.
    pub fn at(&self, uv: Vec2) -> Vec4 {
        let (Texture { size, texels }, uv) = (&*self.texture, self.transform.transform_point2(uv));
        let [x, y] = [0, 1].map(|axis| {
            let share = match self.wrap[axis] {
                Wrap::Repeat => uv[axis].rem_euclid(1.0),
                Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
                Wrap::Clamp => uv[axis],
            };
            ((share * size[axis] as f32) as u32).min(size[axis] - 1)
        });
        linear_rgba(texels[(y * size.x + x) as usize])
    }

    /// How many texels a step in a vertex's coordinates passes.
    pub fn span(&self, step: Vec2) -> f32 {
        (self.transform.transform_vector2(step) * self.texture.size.as_vec2()).length()
    }
}
