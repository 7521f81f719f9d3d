//! A sprite sheet: frames in a grid of equal cells, and the files that engines read beside it.

mod cel;
mod files;
mod godot;
mod json;
mod page;

pub use cel::{Cel, Label, Play, Point, Tag};
pub use files::SheetFiles;
pub use page::ONE_SPECIES;

use super::aseprite::Document;
use super::atomic::{Staged, commit_all};
use super::{format_of, png};
use crate::error::Result;
use crate::grid::{Grid, Rect};
use crate::input::Inputs;
use crate::palette::{Ink, MaterialId, Palette};
use crate::render::Picture;
use cel::Layers;
use files::{Image, Part};
use glam::IVec2;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// A sheet's ground is clear, and its first material.
pub const CLEAR: MaterialId = MaterialId(0);

/// Where a sheet's shadows go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SheetShadow {
    /// Under each figure, in the sheet itself.
    #[default]
    Baked,
    /// In `OUT-shadow.png`, which has the same layout.
    Separate,
    /// Nowhere.
    None,
}

/// A drawn sprite sheet.
#[derive(Clone, Debug)]
pub struct SpriteSheet {
    pub(crate) palette: Palette,
    pub(crate) cels: Vec<Cel>,
    pub(crate) tags: Vec<Tag>,
    /// Each name that is not offered, and the tag to play for it.
    pub(crate) redirects: Vec<(Label, usize)>,
    pub(crate) layout: Layout,
    pub(crate) shadow: SheetShadow,
    pub(crate) px_per_m: f64,
    pub(crate) elevation: f64,
    /// A heart and a z, for the page.
    pub(crate) stamps: [Picture; 2],
    pub(crate) remarks: Vec<String>,
    pub(crate) inputs: Inputs,
}

/// In pixels before they are enlarged.
#[derive(Clone, Debug)]
pub struct Layout {
    pub cell: IVec2,
    /// The anchor's place in a cell.
    pub pivot: IVec2,
    pub size: IVec2,
    /// Each cel's top left corner.
    pub corners: Vec<IVec2>,
    pub scale: i32,
}

impl SpriteSheet {
    /// How many frames it has.
    pub fn frames(&self) -> usize {
        self.cels.len()
    }

    /// Things about its models and settings that are probably not as they were meant.
    pub fn remarks(&self) -> &[String] {
        &self.remarks
    }

    /// The width and height of a cell, in pixels.
    pub fn cell(&self) -> (u32, u32) {
        (self.layout.cell * self.layout.scale).as_uvec2().into()
    }

    /// Refuses a name that [`save`](Self::save) would refuse, before any work is spent on the sheet.
    pub fn check_name(path: impl AsRef<Path>) -> Result<()> {
        format_of(path.as_ref(), &[("png", ())])
    }

    /// Writes `OUT.png`, `OUT.json` and any other files beside them, together or not at all. Returns their paths.
    ///
    /// None may be a file that the sheet was drawn from, and those beside `OUT.png` replace only dotform's own.
    pub fn save(&self, path: impl AsRef<Path>, files: &SheetFiles) -> Result<Vec<PathBuf>> {
        Self::save_all([(self, path.as_ref())], files).map(|paths| paths.concat())
    }

    /// Saves several sheets, together or not at all. Returns each one's paths.
    pub fn save_all<'a>(
        sheets: impl IntoIterator<Item = (&'a Self, &'a Path)>,
        files: &SheetFiles,
    ) -> Result<Vec<Vec<PathBuf>>> {
        let (mut staged, mut paths) = (Vec::new(), Vec::new());
        for (sheet, path) in sheets {
            let names = files.checked_names(path, sheet.shadow, &sheet.inputs)?;
            let script = files.html.then(|| page::script(sheet)).transpose()?.unwrap_or_default();
            for (own, part) in &names {
                staged.push(Staged::with(own, |out| sheet.write(*part, path, &script, out))?);
            }
            paths.push(names.into_iter().map(|name| name.0).collect());
        }
        commit_all(staged).map(|()| paths)
    }

    /// Its figures as they are saved, or else its separate shadows.
    pub(crate) fn image(&self, shadows: bool) -> Result<Picture> {
        let layers = match (shadows, self.shadow) {
            (true, _) => Layers::Shadow,
            (_, SheetShadow::Baked) => Layers::Both,
            _ => Layers::Figure,
        };
        self.picture(layers).enlarged(self.layout.scale as u32)
    }

    /// The JSON that goes beside a PNG of this name.
    pub(crate) fn json(&self, name: &str) -> String {
        let mut bytes = Vec::new();
        json::write(self, name, "", &mut bytes).expect("memory can be written");
        String::from_utf8_lossy(&bytes).into()
    }

    /// Writes one of the files of the sheet at `path`.
    fn write(&self, part: Part, path: &Path, script: &str, out: &mut dyn Write) -> io::Result<()> {
        let name =
            |part: Part| part.path(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
        match part {
            Part::Picture(image) => {
                png::write(&self.image(matches!(image, Image::Shadows)).map_err(io::Error::other)?, out)
            }
            Part::Json(image) => json::write(self, &name(Part::Picture(image)), image.ending(), out),
            Part::Godot(image) => godot::write(self, &name(Part::Picture(image)), out),
            Part::Normals => self.write_normals(out),
            Part::Aseprite => self.write_aseprite(out),
            Part::Script => out.write_all(script.as_bytes()),
            Part::Page => page::write(self, script, &name(Part::Script), out),
        }
    }

    fn blank(&self, size: IVec2) -> Picture {
        let lit = self.palette.ramps[usize::from(CLEAR.0)].1.len() as u8 - 1;
        let inks = vec![Ink::new(CLEAR, lit); Rect::new(IVec2::ZERO, size).area()];
        Picture { size, inks, palette: self.palette.clone(), anchor: None }
    }

    fn picture(&self, layers: Layers) -> Picture {
        let mut picture = self.blank(self.layout.size);
        for (cel, &corner) in self.cels.iter().zip(&self.layout.corners) {
            cel.draw(layers, corner + self.layout.pivot, &mut picture);
        }
        picture
    }

    fn write_normals(&self, out: &mut dyn Write) -> io::Result<()> {
        let Layout { size, pivot, scale, .. } = self.layout;
        let whole = Rect::new(IVec2::ZERO, size * scale);
        // What is transparent faces the viewer, so that filtering at an edge bends no light.
        let mut pixels = Grid { rect: whole, cells: vec![[128, 128, 255, 0]; whole.area()] };
        for (cel, &corner) in self.cels.iter().zip(&self.layout.corners) {
            for at in cel.figure.rect.pixels().filter(|&at| cel.figure[at].is_some()) {
                let ([x, y, z], first) = (
                    cel.normals[at].map(|axis| (i16::from(axis) + 128) as u8),
                    (corner + pivot + at) * scale,
                );
                Rect::new(first, first + scale).pixels().for_each(|at| pixels[at] = [x, y, z, 255]);
            }
        }
        png::write_rgba(whole.size().as_uvec2().into(), &pixels.cells, out)
    }

    fn write_aseprite(&self, out: &mut dyn Write) -> io::Result<()> {
        let Layout { cell, pivot, scale, .. } = self.layout;
        let from = usize::from(self.shadow == SheetShadow::None);
        let mut document = Document::new(cell * scale, &self.palette, &["shadow", "figure"][from..])?;
        for tag in &self.tags {
            for cel in &self.cels[tag.cels.clone()] {
                let layer = |layers: Layers| {
                    let mut picture = self.blank(cell);
                    cel.draw(layers, pivot, &mut picture);
                    picture.enlarged(scale as u32).map_err(io::Error::other)
                };
                document.add(
                    tag.milliseconds,
                    &[&layer(Layers::Shadow)?, &layer(Layers::Figure)?][from..],
                    |_, _| true,
                )?;
            }
            let direction = match tag.play {
                Play::PingPong => aseprite::LoopDirection::PingPong,
                Play::Loop | Play::Once => aseprite::LoopDirection::Forward,
            };
            let (frames, repeat) = (tag.cels.start..=tag.cels.end - 1, u16::from(tag.play == Play::Once));
            document
                .file
                .add_tag_with(&tag.label.name(), frames, direction, repeat)
                .map_err(io::Error::other)?;
        }
        let (width, height) = self.cell();
        let key = aseprite::SliceKey {
            frame: 0,
            x: 0,
            y: 0,
            width,
            height,
            nine_patch: None,
            pivot: Some((pivot * scale).into()),
        };
        let name = "pivot".into();
        document.file.add_slice(aseprite::Slice {
            name,
            keys: vec![key],
            has_nine_patch: false,
            has_pivot: true,
            user_data: None,
        });
        document.write(out)
    }
}
