//! Keeps the background on the device. Its texels wrap round, so a pan uploads only what has come into view.

use crate::compose::background::{Background, around};
use crate::compose::scenery::wet_part;
use crate::device::{Commands, extent};
use crate::grid::{Grid, Rect};
use crate::scene::Scene;
use bytemuck::Pod;
use glam::IVec2;
use wgpu::TextureFormat::{R8Uint, R32Uint};

pub struct KeptBackground {
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    /// The part of the canvas that it shows, and the texel of the first pixel.
    rect: Rect,
    pub scroll: IVec2,
    version: Option<u64>,
    /// Holds all its water.
    pub wet: Rect,
}

impl KeptBackground {
    /// Brings `kept` up to date. Any water is still, or as it was last written.
    pub fn update<'a>(
        kept: &'a mut Option<Self>,
        commands: &mut Commands,
        background: &Background,
        scene: &Scene,
    ) -> &'a Self {
        let Background { steps, scenery, version, change: (moved, reused), .. } = background;
        let (rect, format) =
            if scenery.cells.is_empty() { (steps.rect, R8Uint) } else { (scenery.rect, R32Uint) };
        let size = rect.size();
        kept.take_if(|own| own.texture.format() != format || own.texture.size() != extent(size));
        let own = kept.get_or_insert_with(|| {
            let texture = commands.gpu.texture(size, format, wgpu::TextureUsages::TEXTURE_BINDING);
            let (view, wet) = (texture.create_view(&Default::default()), Rect::default());
            Self { view, texture, rect, scroll: IVec2::ZERO, version: None, wet }
        });
        let reused = match own.version.replace(*version) {
            Some(old) if old == *version => return own,
            Some(old) if old + 1 == *version => *reused,
            _ => Rect::default(),
        };
        (own.rect, own.wet) =
            (rect, if scene.has_water() { wet_part(scenery, rect) } else { Rect::default() });
        own.scroll = if reused.is_empty() { IVec2::ZERO } else { (own.scroll - moved).rem_euclid(size) };
        for new in around(rect, reused).into_iter().filter(|new| !new.is_empty()) {
            match format {
                R8Uint => own.write(commands, steps, new),
                _ => own.write(commands, &Grid::from_fn(new, |at| scenery[at].texel(scene)), new),
            }
        }
        own
    }

    /// Writes a part of a grid of texels.
    pub fn write<T: Pod>(&self, commands: &mut Commands, texels: &Grid<T>, new: Rect) {
        let size = self.rect.size();
        for wrap in Rect::new(IVec2::ZERO, IVec2::splat(2)).pixels() {
            let first = self.rect.min - self.scroll + wrap * size;
            let part = new.intersect(Rect::new(first, first + size));
            if !part.is_empty() {
                let rows = &texels.cells[texels.rect.offset(part.min)..=texels.rect.offset(part.max - 1)];
                commands.write_texture(
                    &self.texture,
                    part.shift(-first),
                    rows,
                    texels.rect.size().x as usize,
                );
            }
        }
    }
}
