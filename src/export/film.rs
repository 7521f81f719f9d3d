//! Writes a film's frames as they come, so that memory does not grow with its length.

use super::atomic::Staged;
use super::{Encoder, STILLS, apng, aseprite, format_of, gif, video, write_file};
use crate::error::{Error, Result};
use crate::grid::Rect;
use crate::render::Picture;
use glam::{IVec2, ivec2};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufWriter};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// The frames of a film that are to be written.
pub struct FrameStream<'a> {
    pub numbers: Range<u32>,
    pub fps: f64,
    pictures: &'a mut dyn Iterator<Item = Picture>,
}

type FilmEncoder = fn(&mut FrameStream, &mut BufWriter<File>) -> io::Result<()>;
const FILMS: [(&str, FilmEncoder); 6] = [
    ("gif", |film, out| gif::write(film, out)),
    ("apng", |film, out| apng::write(film, out)),
    ("aseprite", aseprite::write_film),
    ("ase", aseprite::write_film),
    ("mp4", |film, out| video::write(film, out, video::MP4)),
    ("webm", |film, out| video::write(film, out, video::WEBM)),
];

/// Where a film goes.
pub enum Destination {
    File(PathBuf, FilmEncoder),
    /// The name before and after the number, and the number's least digits.
    Numbered(String, String, usize, Encoder),
}

/// A name with `%d` or `%04d` in it, split there.
fn numbered(path: &Path) -> Option<(String, String, usize)> {
    let name = path.to_str()?;
    name.rmatch_indices('%').find_map(|(at, _)| {
        let (digits, after) = name[at + 1..].split_once('d')?;
        let width =
            if digits.is_empty() { 0 } else { digits.parse::<u8>().ok().filter(|&width| width < 20)? };
        Some((name[..at].to_owned(), after.to_owned(), width.into()))
    })
}

impl Destination {
    pub fn is_film(path: &Path) -> bool {
        numbered(path).is_some() || format_of(path, &FILMS).is_ok()
    }

    pub fn new(path: &Path) -> Result<Self> {
        if let Some((before, after, width)) = numbered(path) {
            return Ok(Self::Numbered(before, after, width, format_of(path, &STILLS)?));
        }
        Self::file(path)
    }

    /// One file, even if there is a `%d` in its name.
    pub fn file(path: &Path) -> Result<Self> {
        let encoder = format_of(path, &FILMS).map_err(|cause| {
            Error::input(format!("{cause} for a film, or number its frames as in 'frames/%04d.png'"))
        })?;
        Ok(Self::File(path.to_owned(), encoder))
    }

    pub fn is_video(&self) -> bool {
        matches!(self, Self::File(path, _) if ["mp4", "webm"].contains(&&*crate::input::extension(path)))
    }

    /// The files that some frames go to.
    pub fn paths(&self, numbers: Range<u32>) -> Vec<PathBuf> {
        match self {
            Self::File(path, _) => vec![path.clone()],
            Self::Numbered(before, after, width, _) => {
                numbers.map(|number| format!("{before}{number:0width$}{after}").into()).collect()
            }
        }
    }

    /// Refuses what the format cannot hold, before any frame is drawn. Returns what to know of what it can.
    pub fn check(&self, frames: usize, fps: f64, size: IVec2, scale: u32) -> Result<Option<String>> {
        let Self::File(path, _) = self else { return Ok(None) };
        if self.is_video() {
            return video::check(path, size, scale);
        }
        let size = size * scale as i32;
        match &*crate::input::extension(path) {
            "gif" if fps > gif::MAX_FPS => Err(Error::input(format!(
                "browsers slow a GIF of over {} frames a second right down: lower `fps` from {fps}, or write an .apng",
                gif::MAX_FPS
            ))),
            "aseprite" | "ase" if frames > aseprite::MAX_FRAMES => Err(Error::input(format!(
                "an Aseprite file holds {} frames at most, not {frames}",
                aseprite::MAX_FRAMES
            ))),
            "aseprite" | "ase"
                if frames as u64 * size.as_u64vec2().element_product() > aseprite::MAX_PIXELS =>
            {
                Err(Error::input(format!(
                    "an Aseprite file holds {} pixels at most, and {frames} frames of {} × {} have more: write fewer, or an .apng",
                    aseprite::MAX_PIXELS,
                    size.x,
                    size.y
                )))
            }
            "apng" if fps > apng::MAX_BROWSER_FPS && frames > 1 => Ok(Some(format!(
                "browsers play an APNG of over {:.0} frames a second at 10, and this has {fps}: other players keep its time",
                apng::MAX_BROWSER_FPS.floor()
            ))),
            _ => Ok(None),
        }
    }

    /// Says if numbered files of an earlier, longer film lie past the end of one of so many frames.
    pub fn older_frames(&self, frames: u32) -> Option<String> {
        let Self::Numbered(before, ..) = self else { return None };
        let (folder, start) = before.split_at(before.rfind(std::path::is_separator).map_or(0, |at| at + 1));
        let number = |entry: std::fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            name.strip_prefix(start)?.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok()
        };
        let path =
            |number: u32| self.paths(number..number.saturating_add(1)).pop().filter(|path| path.is_file());
        let entries = std::fs::read_dir(if folder.is_empty() { "." } else { folder }).ok()?.flatten();
        let older = BTreeSet::from_iter(
            entries.filter_map(number).filter(|&number| number >= frames && path(number).is_some()),
        );
        let (count, first) = (older.len(), path(*older.first()?)?);
        Some(format!(
            "older frames remain past this film's end ({count}, from {}): delete them before you join the frames",
            first.display()
        ))
    }

    /// If the pictures run out early, a single file is not written at all.
    pub fn write(
        &self,
        numbers: Range<u32>,
        fps: f64,
        mut pictures: impl Iterator<Item = Picture>,
    ) -> Result<()> {
        match self {
            Self::File(path, encode) => Staged::with(path, |out| {
                encode(&mut FrameStream { numbers, fps, pictures: &mut pictures }, out)
            })?
            .commit(),
            Self::Numbered(.., encode) => self
                .paths(numbers)
                .iter()
                .zip(pictures)
                .try_for_each(|(path, picture)| write_file(path, |out| encode(&picture, out))),
        }
    }
}

impl FrameStream<'_> {
    pub fn next(&mut self) -> io::Result<Picture> {
        self.pictures.next().ok_or_else(|| io::Error::other("a frame could not be drawn"))
    }

    /// How long frame `n` of the file lasts, in so many ticks a second. The running time is what is rounded, so
    /// that errors do not add up.
    pub fn delay(&self, n: usize, ticks: f64) -> u16 {
        let time = |n: usize| (n as f64 * ticks / self.fps).round();
        (time(n + 1) - time(n)) as u16
    }
}

/// The part of a picture that differs from the one before: at least a pixel, as a frame cannot be empty.
pub fn changed(before: &Picture, picture: &Picture) -> Rect {
    let width = picture.size.x as usize;
    let rows = (0..)
        .zip(before.inks.chunks(width).zip(picture.inks.chunks(width)))
        .filter(|(_, (old, new))| old != new);
    let ends = rows.flat_map(|(y, (old, new))| {
        let differs = |&x: &usize| old[x] != new[x];
        [(0..width).find(differs), (0..width).rfind(differs)].map(|x| ivec2(x.unwrap_or(0) as i32, y))
    });
    Some(Rect::holding(ends)).filter(|rect| !rect.is_empty()).unwrap_or(Rect::of_pixel(ivec2(0, 0)))
}

/// Some of a picture's pixels, each looked up by `Ink::index`.
pub fn looked_up<T: Copy>(picture: &Picture, part: Rect, table: &[T]) -> Vec<T> {
    let mut values = Vec::with_capacity(part.area());
    for y in part.min.y..part.max.y {
        let row = &picture.inks[picture.rect().offset(part.min.with_y(y))..][..part.size().x as usize];
        values.extend(row.iter().map(|ink| table[ink.index()]));
    }
    values
}
