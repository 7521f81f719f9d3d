//! Keeps the background on the device. Its texels wrap round, so a pan uploads only what has come into view.

use crate::compose::background::{Background, around};

use crate::device::{Commands, extent};
use crate::grid::Rect;
use crate::scene::Scene;
use glam::IVec2;
use wgpu::TextureFormat::{R8Uint, R32Uint};

pub struct KeptBackground {
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    /// The texel of the first pixel.
    pub scroll: IVec2,
    version: Option<u64>,
}

impl KeptBackground {
    /// Brings `kept` up to date.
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
            Self {
                view: texture.create_view(&Default::default()),
                texture,
                scroll: IVec2::ZERO,
                version: None,
            }
        });
        let reused = match own.version.replace(*version) {
            Some(old) if old == *version => return own,
            Some(old) if old + 1 == *version => *reused,
            _ => Rect::default(),
        };
        own.scroll = if reused.is_empty() { IVec2::ZERO } else { (own.scroll - moved).rem_euclid(size) };
        for (new, wrap) in around(rect, reused)
            .into_iter()
            .flat_map(|new| Rect::new(IVec2::ZERO, IVec2::splat(2)).pixels().map(move |wrap| (new, wrap)))
        {
            let first = rect.min - own.scroll + wrap * size;
            let part = new.intersect(Rect::new(first, first + size));
            if part.is_empty() {
                continue;
            }
            let rows = (part.min.y..part.max.y)
                .map(|y| rect.offset(part.min.with_y(y)))
                .map(|start| start..start + part.size().x as usize);
            let to = Rect::new(part.min - first, part.max - first);
            match format {
                R8Uint if part == rect => commands.write_texture(&own.texture, to, &steps.cells),
                R8Uint => commands.write_texture(
                    &own.texture,
                    to,
                    &rows.map(|row| &steps.cells[row]).collect::<Vec<_>>().concat(),
                ),
                _ => commands.write_texture(
                    &own.texture,
                    to,
                    &rows
                        .flat_map(|row| &scenery.cells[row])
                        .map(|cell| cell.texel(scene))
                        .collect::<Vec<_>>(),
                ),
            }
        }
        own
    }
}
