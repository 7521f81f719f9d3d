//! Finds the cell that holds every frame, and each frame's place on the sheet.

use super::{Sheet, within};
use crate::error::{Error, Result};
use crate::export::{Cel, Layout, Tag};
use crate::grid::Rect;
use crate::scene::MAX_PIXELS_A_SIDE;
use glam::{I64Vec2, IVec2, UVec2, i64vec2, ivec2};

/// Any GPU takes a texture of this side. A sheet that would be taller is packed into a square.
const SAFE_SIDE: i64 = 4096;

/// The pixels round the anchor that the frames so far touch.
#[derive(Default)]
pub struct Extent(Rect);

fn too_large(size: impl std::fmt::Display) -> Error {
    let advice = "ask for fewer poses or directions, or a smaller size or scale";
    Error::input(format!(
        "this sheet would be {size}, and a side may have {MAX_PIXELS_A_SIDE} pixels: {advice}"
    ))
}

pub fn check(sheet: &Sheet) -> Result<()> {
    within("the padding", sheet.padding.into(), 0.0, 256.0)?;
    within("the scale", sheet.scale.into(), 1.0, 256.0)?;
    sheet
        .columns
        .iter()
        .try_for_each(|&columns| within("the number of columns", columns.into(), 1.0, 65_535.0))
}

impl Extent {
    /// Fails as soon as a sheet of `total` frames could not hold them.
    pub fn add(&mut self, sheet: &Sheet, cels: &[Cel], total: usize) -> Result<()> {
        self.0 = cels.iter().flat_map(|cel| [cel.figure.rect, cel.shadow.rect]).fold(self.0, Rect::union);
        let cell =
            self.cell(sheet).map_or(self.0.size(), |(cell, _)| cell).as_i64vec2() * i64::from(sheet.scale);
        let (pitch, total) = (cell + i64::from(sheet.padding * sheet.scale), total as i64);
        let room = I64Vec2::splat(MAX_PIXELS_A_SIDE.into()) / pitch.max(I64Vec2::ONE);
        let columns = sheet.columns.map_or(room.x, |columns| total.min(columns.into()));
        match columns > room.x || columns * room.y < total {
            true => Err(too_large(format!("{total} frames of {} × {} or more", cell.x, cell.y))),
            false => Ok(()),
        }
    }

    /// A cell's size and its pivot.
    fn cell(&self, sheet: &Sheet) -> Result<(IVec2, IVec2)> {
        // Each frame has a clear pixel all round, so that an engine's filtering takes in nothing of the next.
        let needed = self.0.union(Rect::of_pixel(IVec2::NEG_ONE)).grow(1);
        let given = |pair: (u32, u32)| UVec2::from(pair).min(UVec2::splat(1 << 20)).as_ivec2();
        // With the pivot in the middle, an engine can flip a frame in place.
        let even = ivec2(2 * needed.max.x.max(-needed.min.x), needed.size().y);
        let cell =
            sheet.cell.map(given).or(sheet.pivot.map(|pivot| given(pivot) + needed.max)).unwrap_or(even);
        let middle = ivec2(
            (cell.x / 2).min(cell.x - needed.max.x).max(-needed.min.x),
            (cell.y - needed.size().y) / 2 - needed.min.y,
        );
        let pivot = sheet.pivot.map_or(middle, given);
        if needed.shift(pivot).intersect(Rect::new(IVec2::ZERO, cell)) != needed.shift(pivot) {
            let (size, least) = (needed.size(), -needed.min);
            return Err(Error::input(format!(
                "the frames do not fit that cell: they need {} × {}, with the pivot at {},{}",
                size.x, size.y, least.x, least.y
            )));
        }
        Ok((cell, pivot))
    }

    pub fn lay_out(&self, sheet: &Sheet, tags: &[Tag]) -> Result<Layout> {
        let (cell, pivot) = self.cell(sheet)?;
        let (padding, scale) = (i64::from(sheet.padding), i64::from(sheet.scale));
        let (pitch, count) = (cell.as_i64vec2() + padding, tags.last().map_or(0, |tag| tag.cels.end) as i64);
        let in_rows = (0..)
            .zip(tags)
            .flat_map(|(row, tag)| (0..tag.cels.len() as i64).map(move |column| i64vec2(column, row)));
        let size_of = |places: &[I64Vec2]| {
            (places.iter().fold(I64Vec2::ZERO, |most, &at| most.max(at)) + 1) * pitch + padding
        };
        let mut places: Vec<I64Vec2> = in_rows.collect();
        let square = || ((count * pitch.y) as f64 / pitch.x as f64).sqrt().ceil() as i64;
        let unsafe_side = size_of(&places).max_element() * scale > SAFE_SIDE;
        if let Some(columns) = sheet.columns.map(i64::from).or(unsafe_side.then(square)) {
            places = (0..count).map(|n| i64vec2(n % columns, n / columns)).collect();
        }
        let size = size_of(&places);
        if size.max_element() * scale > MAX_PIXELS_A_SIDE.into() {
            return Err(too_large(format!("{} × {}", size.x * scale, size.y * scale)));
        }
        let corners = places.iter().map(|&place| (place * pitch + padding).as_ivec2()).collect();
        Ok(Layout { cell, pivot, size: size.as_ivec2(), corners, scale: scale as i32 })
    }
}
