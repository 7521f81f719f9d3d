//! The files of one sheet, and their names.

use super::{SheetShadow, SpriteSheet};
use crate::error::Result;
use crate::export::ownership::check_side_file;
use crate::input::Inputs;
use std::path::{Path, PathBuf};

/// Which files to write besides a sheet and its JSON.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SheetFiles {
    /// `OUT-normal.png`: normals with x right, y up and z toward the viewer.
    pub normals: bool,
    /// `OUT.aseprite`, with tags, and the shadow on its own layer.
    pub aseprite: bool,
    /// `OUT.tres`, a Godot 4 `SpriteFrames`.
    pub godot: bool,
    /// `OUT.html`, a page with the figure living on it, and `OUT.js`, which puts it on any other.
    pub html: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Image {
    Figures,
    Shadows,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Picture(Image),
    Json(Image),
    Godot(Image),
    Normals,
    Aseprite,
    Script,
    Page,
}

impl Image {
    pub fn ending(self) -> &'static str {
        if self == Self::Shadows { "-shadow" } else { "" }
    }
}

impl Part {
    /// Its path, if the sheet itself has this one.
    pub fn path(self, sheet: &Path) -> PathBuf {
        let mut name = sheet.file_stem().unwrap_or_default().to_owned();
        name.push(match self {
            Self::Picture(Image::Figures) => return sheet.to_owned(),
            Self::Picture(image) => format!("{}.png", image.ending()),
            Self::Json(image) => format!("{}.json", image.ending()),
            Self::Godot(image) => format!("{}.tres", image.ending()),
            Self::Normals => "-normal.png".into(),
            Self::Aseprite => ".aseprite".into(),
            Self::Script => ".js".into(),
            Self::Page => ".html".into(),
        });
        sheet.with_file_name(name)
    }
}

impl SheetFiles {
    /// Each file of a sheet at `path`. It fails if any would replace an input, or someone else's file.
    pub(crate) fn checked_names(
        &self,
        path: &Path,
        shadow: SheetShadow,
        inputs: &Inputs,
    ) -> Result<Vec<(PathBuf, Part)>> {
        SpriteSheet::check_name(path)?;
        let images =
            [Image::Figures].into_iter().chain((shadow == SheetShadow::Separate).then_some(Image::Shadows));
        let parts = images.flat_map(|image| {
            [(Part::Picture(image), true), (Part::Json(image), true), (Part::Godot(image), self.godot)]
        });
        let others = [
            (Part::Normals, self.normals),
            (Part::Aseprite, self.aseprite),
            (Part::Script, self.html),
            (Part::Page, self.html),
        ];
        let names: Vec<_> =
            parts.chain(others).filter(|part| part.1).map(|(part, _)| (part.path(path), part)).collect();
        names.iter().try_for_each(|name| inputs.check(&name.0))?;
        names[1..].iter().try_for_each(|name| check_side_file(&name.0)).map(|()| names)
    }
}
