//! Reads what a drawing can use of a glTF material: its colour, its holes, and whether it shines or glows.

use super::buffers::{Buffers, resolve};
use super::{Read, item};
use crate::mesh::document::{Document, Finish};
use crate::mesh::load::Files;
use crate::mesh::read::pictures::{Pictures, missing};
use crate::mesh::texture::{Texture, TextureUse, Wrap};
use glam::{Affine2, Vec3};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, WrappingMode};
use gltf::json::{Image, Index, Material, Root, validation::Checked};
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// A picture has no partial transparency, so what is blended is solid from this alpha up. Glass is kept.
const BLEND_CUTOFF: [f32; 2] = [0.15, 0.4];

pub struct Materials<'a> {
    root: &'a Root,
    path: &'a Path,
    files: &'a mut Files,
    pictures: Pictures,
    images: HashMap<usize, Option<Arc<Texture>>>,
    finishes: HashMap<Option<usize>, (usize, Option<u32>)>,
}

fn uv_set(info: &Info) -> u32 {
    info.extensions
        .as_ref()
        .and_then(|own| own.texture_transform.as_ref()?.tex_coord)
        .unwrap_or(info.tex_coord)
}

impl<'a> Materials<'a> {
    pub fn new(root: &'a Root, path: &'a Path, files: &'a mut Files) -> Self {
        let (pictures, images, finishes) = Default::default();
        Self { root, path, files, pictures, images, finishes }
    }

    fn image(
        &mut self,
        index: Index<Image>,
        buffers: &mut Buffers,
        document: &mut Document,
    ) -> Read<Option<Arc<Texture>>> {
        if !self.images.contains_key(&index.value()) {
            let image = item(&self.root.images, index, "image")?;
            let picture = match (image.buffer_view, &image.uri) {
                (Some(view), _) => self.pictures.decode(buffers.view(view)?.0)?,
                (None, Some(uri)) => match resolve(self.path, uri, self.files) {
                    Ok(bytes) => self.pictures.decode(&bytes)?,
                    Err(cause) => Err(cause),
                },
                (None, None) => Err("it has no data".into()),
            };
            let name = image.uri.clone().filter(|uri| !uri.starts_with("data:")).or(image.name.clone());
            let name = name.unwrap_or_else(|| format!("image {index}"));
            self.images.insert(
                index.value(),
                picture.inspect_err(|cause| document.remark(missing(&name, cause))).ok(),
            );
        }
        Ok(self.images[&index.value()].clone())
    }

    fn texture(
        &mut self,
        info: Option<&Info>,
        buffers: &mut Buffers,
        document: &mut Document,
    ) -> Read<Option<TextureUse>> {
        let Some(info) = info else { return Ok(None) };
        let own = item(&self.root.textures, info.index, "texture")?;
        let webp =
            own.extensions.as_ref().and_then(|own| own.others.get("EXT_texture_webp")?["source"].as_u64());
        let source = webp.map_or(own.source, |index| Index::new(index as u32));
        // That is how the library says that there is none.
        if source.value() == u32::MAX as usize {
            document
                .remark(missing(&format!("texture {}", info.index), "it is in no format that dotform reads"));
            return Ok(None);
        }
        let sampler = own.sampler.map(|index| item(&self.root.samplers, index, "sampler")).transpose()?;
        let wrap = sampler.map_or([Wrap::Repeat; 2], |own| {
            [own.wrap_s, own.wrap_t].map(|mode| match mode {
                Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
                Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
                _ => Wrap::Repeat,
            })
        });
        let stated = info.extensions.as_ref().and_then(|own| own.texture_transform.as_ref());
        let transform = stated.map_or(Affine2::IDENTITY, |own| {
            Affine2::from_scale_angle_translation(own.scale.0.into(), -own.rotation.0, own.offset.0.into())
        });
        Ok(self.image(source, buffers, document)?.map(|texture| TextureUse { texture, transform, wrap }))
    }

    fn read(
        &mut self,
        own: &Material,
        buffers: &mut Buffers,
        document: &mut Document,
    ) -> Read<(Finish, Option<u32>)> {
        let (pbr, extensions) = (&own.pbr_metallic_roughness, own.extensions.as_ref());
        let (colour, info) = match extensions.and_then(|own| own.pbr_specular_glossiness.as_ref()) {
            Some(old) => (old.diffuse_factor.0, old.diffuse_texture.as_ref()),
            None => (pbr.base_color_factor.0, pbr.base_color_texture.as_ref()),
        };
        let (set, glow) =
            (info.or(own.emissive_texture.as_ref()).map(uv_set), Vec3::from(own.emissive_factor.0));
        let glow_info =
            own.emissive_texture.as_ref().filter(|own| Some(uv_set(own)) == set && glow != Vec3::ZERO);
        let glow_texture = self.texture(glow_info, buffers, document)?;
        let finish = Finish {
            name: own.name.clone().unwrap_or_default(),
            colour: colour.into(),
            texture: self.texture(info, buffers, document)?,
            glow: if own.emissive_texture.is_some() == glow_texture.is_some() { glow } else { Vec3::ZERO },
            glow_texture,
            cutoff: match own.alpha_mode {
                Checked::Valid(AlphaMode::Mask) => own.alpha_cutoff.unwrap_or_default().0,
                Checked::Valid(AlphaMode::Blend) => BLEND_CUTOFF[usize::from(info.is_some())],
                _ => 0.0,
            },
            // A material that says nothing is wholly metal and wholly rough, and is not meant to shine.
            metal: pbr.metallic_factor.0 > 0.6
                && pbr.roughness_factor.0 < 0.7
                && pbr.metallic_roughness_texture.is_none(),
            unlit: extensions.is_some_and(|own| own.unlit.is_some()),
        };
        Ok((finish, set))
    }

    /// Its place among the document's finishes, and the set of texture coordinates that it uses.
    pub fn finish(
        &mut self,
        index: Option<Index<Material>>,
        buffers: &mut Buffers,
        document: &mut Document,
    ) -> Read<(usize, Option<u32>)> {
        let key = index.map(|index| index.value());
        if !self.finishes.contains_key(&key) {
            let material = index.map(|index| item(&self.root.materials, index, "material")).transpose()?;
            let (finish, set) =
                material.map(|own| self.read(own, buffers, document)).transpose()?.unwrap_or_default();
            self.finishes.insert(key, (document.finishes.len(), set));
            document.finishes.push(finish);
        }
        Ok(self.finishes[&key])
    }
}
