//! A finished picture: a material and a step for each pixel, and the palette that colours them.

use crate::error::{Error, Result};
use crate::grid::Rect;
use crate::model::PreparedScene;
use crate::palette::{Ink, Palette};
use crate::scene::{MAX_PIXELS_A_SIDE, Scene};
use glam::IVec2;

/// Pixel art. Each pixel is a step on a material's ramp.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub(crate) size: IVec2,
    pub(crate) inks: Vec<Ink>,
    pub(crate) palette: Palette,
    /// The pixel corner nearest the world's origin.
    pub(crate) anchor: Option<IVec2>,
}

pub fn check_scale(size: IVec2, times: u32) -> Result<()> {
    let most = MAX_PIXELS_A_SIDE / size.max_element();
    if (1..=most as u32).contains(&times) {
        return Ok(());
    }
    let limit = format!("from 1 to {most} times, as a side may have {MAX_PIXELS_A_SIDE} pixels");
    Err(Error::input(format!("a picture of {} × {} can be enlarged {limit}, not {times}", size.x, size.y)))
}

impl Scene {
    /// Refuses an enlargement that [`Picture::enlarged`] would refuse, before any work is spent on the picture.
    pub fn check_scale(&self, times: u32) -> Result<()> {
        check_scale(self.size, times)
    }
}

impl Picture {
    /// One for a scene to be drawn into.
    pub(super) fn blank(prepared: &PreparedScene) -> Self {
        let (scene, anchor) = (prepared.scene, prepared.camera.origin().try_into().ok());
        let inks = bytemuck::zeroed_vec(scene.size.x as usize * scene.size.y as usize);
        Self { inks, anchor, ..Self::like(scene) }
    }

    /// A scene's size and palette, with no pixels.
    pub(crate) fn like(scene: &Scene) -> Self {
        Self { size: scene.size, inks: Vec::new(), palette: scene.palette.clone(), anchor: None }
    }

    /// Its width and height in pixels.
    pub fn size(&self) -> (u32, u32) {
        self.size.as_uvec2().into()
    }

    /// The material's name and the step at a column and row, or `None` if that is transparent or outside.
    pub fn paint_at(&self, x: u32, y: u32) -> Option<(&str, u8)> {
        let at = IVec2::new(x.try_into().ok()?, y.try_into().ok()?);
        let ink = self.rect().contains(at).then(|| self.inks[self.rect().offset(at)])?;
        self.palette.place(ink).map(|_| (self.palette.name(ink.material()), ink.step()))
    }

    /// Four bytes a pixel, top row first. Alpha is 0 or 255.
    pub fn rgba(&self) -> Vec<u8> {
        let colours = self.palette.table(|ink| self.palette.rgba(ink));
        Vec::from_iter(self.inks.iter().map(|ink| colours[ink.index()])).into_flattened()
    }

    /// The same picture with each pixel a square of this side.
    pub fn enlarged(self, times: u32) -> Result<Self> {
        check_scale(self.size, times)?;
        if times == 1 {
            return Ok(self);
        }
        let widened = |row: &[Ink]| {
            row.iter()
                .flat_map(|&ink| std::iter::repeat_n(ink, times as usize))
                .collect::<Vec<_>>()
                .repeat(times as usize)
        };
        let inks = self.inks.chunks(self.size.x as usize).flat_map(widened).collect();
        Ok(Self {
            size: self.size * times as i32,
            inks,
            anchor: self.anchor.map(|at| at.saturating_mul(IVec2::splat(times as i32))),
            ..self
        })
    }

    pub(crate) fn rect(&self) -> Rect {
        Rect::new(IVec2::ZERO, self.size)
    }

    /// For each `Ink::index`, whether a pixel has it.
    pub(crate) fn used(&self) -> Vec<bool> {
        let mut used = self.palette.table(|_| false);
        self.inks.iter().for_each(|ink| used[ink.index()] = true);
        used
    }
}
