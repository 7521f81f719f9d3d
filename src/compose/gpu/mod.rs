//! Composes on the device, from layers and a background that stay there. It gives the same bytes as its twin, which
//! takes the few bands that it leaves.

mod atlas;
mod background;
pub mod layout;
mod water;

use super::band::Band;
use super::scenery::Cell;
use super::{Compositor, Target};
use crate::device::{Commands, Groups, Growing, Kernel, MAX_WORK, Params, Slice, extent};
use crate::error::Result;
use crate::grid::Rect;
use crate::model::PreparedScene;
use crate::palette::{Ink, MaterialId};
use crate::scene::{Scene, Texture};
use atlas::Atlas;
use background::KeptBackground;
use bytemuck::cast_slice;
use glam::IVec2;
use layout::{BIN, Frame, Placement, RULE_BITS, SHADERS, WRITE_COLOURS, WRITE_OWNERS};
use rayon::prelude::*;

/// The most layers over one bin. Each takes up to 32 turns of a shader's loops, and lavapipe stops after 65,535.
const MAX_LIST: u32 = 2000;

/// A compositor's memory on a device.
#[derive(Default)]
pub struct Resident {
    atlas: Atlas,
    background: Option<KeptBackground>,
    table: (Vec<u32>, Growing),
    fragments: Growing,
    picture: Growing,
    owners: Growing,
}

/// A band that has been recorded: its rows of `stride` words, and its owners if those were asked for.
struct Recorded {
    picture: Slice,
    owners: Slice,
    stride: usize,
}

/// A scene's colour for each ink, in the order of a texture's bytes.
fn colours(scene: &Scene, blue_first: bool) -> Vec<[u8; 4]> {
    scene.palette.table(|ink| match scene.palette.rgba(ink) {
        [red, green, blue, alpha] if blue_first => [blue, green, red, alpha],
        rgba => rgba,
    })
}

/// As `band.wgsl` has it, and where its ramps start.
fn table(scene: &Scene, colours: &[[u8; 4]]) -> (Vec<u32>, u32) {
    let mut table: Vec<u32> = colours.iter().flat_map(|&colour| [0, u32::from_le_bytes(colour)]).collect();
    table.resize(table.len().max(2 * 16 * (scene.materials.list.len() + 1)), 0);
    for id in (0..scene.materials.list.len() as u16).map(MaterialId) {
        for ink in (0..scene.materials.ramp(id).len()).map(|step| Ink::new(id, step)) {
            table[2 * ink.index()] = scene.materials.value(ink).to_bits();
        }
    }
    let ramps = table.len() as u32;
    table.extend(Cell::ramps(scene).as_flattened().iter().map(|ink| ink.index() as u32));
    table.extend(scene.grounds().map(|ground| u32::from(ground.texture == Texture::Water)));
    (table, ramps)
}

/// For each of `bins` from `corner` on, where its list starts, and then the lists. `None` if they are too long.
fn lists(placements: &[Placement], corner: IVec2, bins: Rect) -> Option<Vec<u32>> {
    let under =
        |own: &Placement| Rect::new(own.min.into(), own.max.into()).shift(-corner).cells(BIN).intersect(bins);
    let under: Vec<Rect> = placements.iter().map(under).collect();
    let mut lists = vec![0_u32; bins.area() + 1];
    for own in &under {
        own.pixels().for_each(|at| lists[bins.offset(at)] += 1);
    }
    // Each start goes to its list's end, and comes back as the list is filled.
    let mut end = lists.len() as u32;
    for count in &mut lists {
        end += Some(*count).filter(|&count| count <= MAX_LIST)?;
        *count = end;
    }
    lists.resize(Some(end as usize).filter(|&end| end as u64 <= MAX_WORK / (BIN * BIN) as u64)?, 0);
    for (number, own) in (0..).zip(under) {
        for bin in own.pixels().map(|at| bins.offset(at)) {
            lists[bin] -= 1;
            let slot = lists[bin] as usize;
            lists[slot] = number;
        }
    }
    Some(lists)
}

impl Compositor {
    fn placements(&self, scene: &Scene) -> Vec<Placement> {
        let nearest = self.instances.iter().map(|instance| instance.frame.depth).min().unwrap_or(0);
        let placed = |(number, layer): &super::Placed| {
            let own = &self.instances[*number as usize];
            let (rect, depth) =
                (layer.rect.shift(own.frame.pixel), own.frame.depth.saturating_sub(nearest).min(1 << 54));
            Placement {
                min: rect.min.into(),
                max: rect.max.into(),
                pixel: own.frame.pixel.into(),
                depth: [(depth >> 24) as i32, depth as i32 & 0xff_ffff],
                zoom: own.frame.stance.zoom,
                layer: Atlas::start_of(layer),
                owner: number << RULE_BITS | own.rule as u32,
                haze: scene.materials.haze_steps(own.haze).into(),
            }
        };
        self.layers.iter().map(placed).collect()
    }

    /// Records the band, or returns `None` to leave it to the twin if it is more than the device can hold.
    fn record(
        &mut self,
        prepared: &PreparedScene,
        commands: &mut Commands,
        mode: u32,
        colours: &[[u8; 4]],
    ) -> Result<Option<Recorded>> {
        let (rect, gpu, area) = (self.rect, commands.gpu.clone(), self.rect.grow(Band::MARGIN));
        let (size, bins) = (rect.size(), area.shift(-area.min).cells(BIN));
        let scene = prepared.scene;
        if self.whole.is_some() || size.max_element() as u32 > gpu.device.limits().max_texture_dimension_2d {
            return Ok(None);
        }
        let Some(atlas) = self.resident.atlas.hold(commands, &self.layers, self.atlas_bytes)? else {
            return Ok(None);
        };
        let placements = self.placements(scene);
        let Some(lists) = lists(&placements, area.min, bins) else { return Ok(None) };

        let wet =
            KeptBackground::update(&mut self.resident.background, commands, &self.background, scene).wet;
        let (water, own) = (self.stirred(prepared, wet), &mut self.resident);
        let background = own.background.as_ref().expect("it was just updated");
        background.write(commands, &water, wet);
        let (table, ramps) = table(scene, colours);
        let table_there = own.table.1.of::<u32>(&gpu, table.len())?;
        if table != own.table.0 {
            commands.write(&table_there, &table);
            own.table.0 = table;
        }
        let stride = match mode & WRITE_COLOURS {
            0 => (size.x as usize).div_ceil(2),
            _ => (size.x as usize).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize / 4),
        };
        let outline_material = scene.outline.as_ref().and_then(|outline| outline.material);
        let frame = commands.upload(&[Frame {
            corner: rect.min.into(),
            bins: bins.max.into(),
            size: size.as_uvec2().into(),
            scroll: background.scroll.as_uvec2().into(),
            stride: stride as u32,
            solid: scene.ground.solid.into(),
            outer: scene.outline.as_ref().is_some_and(|outline| outline.outer).into(),
            outline_ink: outline_material.map_or(0, |material| Ink::new(material, 0).index() as u32),
            haze_inks: 16 * scene.materials.list.len() as u32,
            surfaces: scene.grounds().count() as u32,
            ramps,
            pad: 0,
        }])?;
        let (pixels, words) = (bins.area() * (BIN * BIN) as usize, stride * size.y as usize);
        let (fragments, picture) =
            (own.fragments.of::<[u32; 4]>(&gpu, pixels)?, own.picture.of::<u32>(&gpu, words)?);
        let owners = own.owners.of::<u32>(&gpu, if mode & WRITE_OWNERS != 0 { rect.area() } else { 0 })?;
        let (work, placements, lists) = (
            lists.len() as u64 * (BIN * BIN) as u64,
            commands.upload(&placements)?,
            commands.upload(&lists)?,
        );

        let params = |count: usize| Params { mode, count: count as u32, ..Params::default() };
        let bound = |(number, slice): (u32, _)| (number, Slice::resource(slice));
        let bindings = [(2, &frame), (3, &atlas), (4, &placements), (5, &lists), (6, &fragments)].map(bound);
        commands.dispatch(
            Kernel(&SHADERS, "band", 0),
            Groups::For(pixels),
            params(pixels),
            work,
            &bindings,
        )?;
        let mut bindings = [(2, &frame), (6, &fragments), (7, &table_there), (9, &picture), (10, &owners)]
            .map(bound)
            .to_vec();
        bindings.push((8, wgpu::BindingResource::TextureView(&background.view)));
        let finish = Kernel(&SHADERS, "finish", scene.outline.is_some().into());
        commands.dispatch(finish, Groups::For(words), params(words), pixels as u64, &bindings)?;
        Ok(Some(Recorded { picture, owners, stride }))
    }

    /// `finish` on a device, or `None` if that is left to the twin.
    pub(super) fn finish_on(
        &mut self,
        commands: &mut Commands,
        prepared: &PreparedScene,
        target: &mut Target,
    ) -> Result<Option<bool>> {
        let scene = prepared.scene;
        let mode = if target.objects.is_some() { WRITE_OWNERS } else { 0 };
        let Some(Recorded { picture, owners, stride }) = self.record(prepared, commands, mode, &[])? else {
            return Ok(None);
        };
        let pending = commands.submit(&[&picture, &owners])?;
        commands.cost.readback_bytes -= picture.bytes;
        commands.cost.picture_bytes += picture.bytes;
        let (size, instances) = (self.rect.size(), &self.instances);
        commands.read(pending, |_, words, shows| {
            let (inks, owners) = words.split_at(stride * size.y as usize);
            let row = |(y, target): (usize, Target)| {
                (target.convert)(
                    &cast_slice(&inks[y * stride..][..stride])[..size.x as usize],
                    target.pixels,
                );
                let id = |owner: u32| {
                    owner.checked_sub(1).map_or(0, |n| scene.id_of(instances[n as usize].index as usize).0)
                };
                for (x, own) in target.objects.into_iter().flatten().enumerate() {
                    *own = id(owners[y * size.x as usize + x]);
                }
            };
            target.split(1, size.y as usize).into_par_iter().with_min_len(64).enumerate().for_each(row);
            Ok(Some(shows != 0))
        })
    }

    /// In place of `finish`: writes its rows of a texture with four bytes to a texel, and reads nothing back. Returns
    /// whether any object may show.
    pub fn finish_into(
        &mut self,
        commands: &mut Commands,
        prepared: &PreparedScene,
        texture: &wgpu::Texture,
        with_shaders: bool,
    ) -> Result<bool> {
        let (scene, rect) = (prepared.scene, self.rect);
        let colours =
            colours(scene, texture.format().remove_srgb_suffix() == wgpu::TextureFormat::Bgra8Unorm);
        self.background.update(prepared, &self.view, rect);
        let is_seen = |(number, layer): &super::Placed| {
            !layer.dots().is_empty()
                && layer.rect.shift(self.instances[*number as usize].frame.pixel).touches(rect)
        };
        let mut shows = self.layers.iter().any(is_seen);
        let recorded = if with_shaders && scene.overlay.is_none() {
            self.record(prepared, commands, WRITE_COLOURS, &colours)?
        } else {
            None
        };
        if let Some(Recorded { picture, stride, .. }) = recorded {
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * stride as u32), ..Default::default() };
            let to = wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y: rect.min.y as u32, z: 0 },
                ..texture.as_image_copy()
            };
            commands.encoder().copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: &picture.buffer, layout },
                to,
                extent(rect.size()),
            );
        } else {
            let (mut pixels, convert) = (vec![0; 4 * rect.area()], |inks: &[Ink], pixels: &mut [u8]| {
                super::convert(&colours, inks, pixels)
            });
            shows = self.finish(
                None,
                prepared,
                &mut Target { pixels: &mut pixels, convert: &convert, objects: None },
            )?;
            commands.write_texture(texture, rect, cast_slice::<u8, [u8; 4]>(&pixels), rect.size().x as usize);
        }
        self.drop_layers();
        commands.submit_unread().map(|()| shows)
    }
}
