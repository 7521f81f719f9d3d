//! Reads palette files: GIMP, JASC, Paint.NET, Adobe, hex lists and pictures of swatches. The contents say which.

use super::colour::{Rgb, parse_hex};
use crate::error::{Error, Result};
use crate::input::picture::{self, UserPicture};
use crate::input::{FileKind, Source, extension, read_bytes};
use std::path::Path;

const MAX_COLOURS: usize = 4096;
/// Paint.NET reads and writes just so many, and fills them up with white.
pub const PAINT_NET_COLOURS: usize = 96;
/// In a lossy picture a swatch has at least this share of the largest one's pixels, and no other colour is this near it.
const SWATCH_SHARE: f64 = 0.05;
const SWATCH_NOISE: u8 = 8;

/// A colour, and whether it is one to paint with: not transparent, and no padding.
type Entry = (Rgb, bool);

/// A user's palette.
#[derive(Clone, Debug, PartialEq)]
pub struct UserPalette {
    /// In the file's own order, so that its indices stay good.
    pub colours: Vec<Rgb>,
    /// The indices of those that may be painted with. There is at least one.
    pub usable: Vec<usize>,
}

impl FromIterator<Entry> for UserPalette {
    /// A list that writes no alpha as 0 has no transparent entries.
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let (colours, opaque): (Vec<Rgb>, Vec<bool>) = entries.into_iter().unzip();
        let any = opaque.contains(&true);
        Self { usable: (0..colours.len()).filter(|&n| opaque[n] || !any).collect(), colours }
    }
}

pub fn read_palette(path: &Path) -> Result<UserPalette> {
    let palette: UserPalette =
        FileKind::Palette.read(path, Error::input, || entries(path))?.into_iter().collect();
    match palette.colours.len() {
        1..=MAX_COLOURS => Ok(palette),
        0 => Err(Error::input(format!("{}:1: this is no palette: it holds no colours", path.display()))),
        _ => Err(Error::input(format!(
            "{} has more than the {MAX_COLOURS} colours that a palette may have",
            path.display()
        ))),
    }
}

fn entries(path: &Path) -> Result<Vec<Entry>> {
    let bytes = read_bytes(path)?;
    if extension(path) == "act" {
        let wrong = || {
            Error::input(format!(
                "{} has {} bytes, and an Adobe colour table 768 or 772",
                path.display(),
                bytes.len()
            ))
        };
        adobe(&bytes).ok_or_else(wrong)
    } else if let Some(picture) = picture::decode(path, &bytes, 16_384)? {
        Ok(swatches(&picture).into_iter().map(|colour| (colour, true)).collect())
    } else if let Some(entries) = microsoft(&bytes) {
        Ok(entries)
    } else {
        parse(&Source::decode(path, path.display(), &bytes))
    }
}

/// Editors pad to 256 entries with black. One black at the end is kept, as it may be the palette's own.
fn less_black(mut entries: Vec<Entry>) -> Vec<Entry> {
    let end = entries.iter().rposition(|entry| entry.0 != [0; 3]).map_or(1, |last| last + 1);
    entries.truncate(if entries.len() == 256 && end < 255 { end } else { usize::MAX });
    entries
}

/// 256 colours, and then perhaps how many are meant and which is transparent.
fn adobe(bytes: &[u8]) -> Option<Vec<Entry>> {
    let (colours, rest) = bytes.split_at_checked(768)?;
    let entries =
        |clear: usize| (0..).zip(colours.as_chunks().0).map(move |(n, &colour)| (colour, n != clear));
    match rest.as_chunks::<2>() {
        ([], []) => Some(less_black(entries(usize::MAX).collect())),
        (&[count, clear], []) => {
            let [count, clear] = [count, clear].map(|number| usize::from(u16::from_be_bytes(number)));
            Some(if (1..256).contains(&count) {
                entries(clear).take(count).collect()
            } else {
                less_black(entries(clear).collect())
            })
        }
        _ => None,
    }
}

/// A RIFF file of one chunk: a version, a count, and four bytes to a colour.
fn microsoft(bytes: &[u8]) -> Option<Vec<Entry>> {
    let count = bytes.get(22..24).filter(|_| bytes.starts_with(b"RIFF") && &bytes[8..16] == b"PAL data")?;
    let colours =
        bytes[24..].as_chunks::<4>().0.get(..usize::from(u16::from_le_bytes([count[0], count[1]])))?;
    Some(less_black(colours.iter().map(|&[r, g, b, _]| ([r, g, b], true)).collect()))
}

pub(super) fn parse(source: &Source) -> Result<Vec<Entry>> {
    match source.lines().next().map(str::to_lowercase).as_deref() {
        Some("gimp palette") => gimp(source),
        Some("jasc-pal") => jasc(source),
        _ => source.lines().filter_map(|line| hex_line(source, line)).collect::<Result<_>>().map(less_white),
    }
}

/// As with black, one white at the end may be the palette's own.
fn less_white(mut entries: Vec<Entry>) -> Vec<Entry> {
    let end = entries.iter().rposition(|entry| entry.0 != [255; 3]).map_or(1, |last| last + 1);
    if entries.len() == PAINT_NET_COLOURS && end + 1 < PAINT_NET_COLOURS {
        entries[end..].iter_mut().for_each(|entry| entry.1 = false);
    }
    entries
}

/// Three numbers, and then perhaps a name, or an alpha if the file `has_alpha`.
fn triple(source: &Source, line: &str, has_alpha: bool) -> Result<Entry> {
    let mut numbers = line.split_whitespace().map(str::parse);
    match [numbers.next(), numbers.next(), numbers.next(), numbers.next()] {
        [Some(Ok(r)), Some(Ok(g)), Some(Ok(b)), alpha] => Ok(([r, g, b], !has_alpha || alpha != Some(Ok(0)))),
        _ => Err(source.error_in(line, "expected red, green and blue, each from 0 to 255")),
    }
}

fn gimp(source: &Source) -> Result<Vec<Entry>> {
    let starts = |line: &str, start: &str| line.to_lowercase().starts_with(start);
    let remark = |line: &str| ["#", "name:", "columns:", "channels:"].iter().any(|start| starts(line, start));
    let has_alpha =
        source.lines().any(|line| starts(line, "channels:") && line.to_lowercase().ends_with("rgba"));
    source.lines().skip(1).filter(|line| !remark(line)).map(|line| triple(source, line, has_alpha)).collect()
}

fn jasc(source: &Source) -> Result<Vec<Entry>> {
    let mut lines = source.lines().skip(2);
    let stated = lines.next().unwrap_or(&source.text[source.text.len()..]);
    let count: usize =
        stated.parse().map_err(|_| source.error_in(stated, "expected the number of colours"))?;
    let mut entries: Vec<Entry> = lines.map(|line| triple(source, line, true)).collect::<Result<_>>()?;
    if entries.len() < count || entries.iter().skip(count).any(|entry| entry.0 != [0; 3]) {
        return Err(
            source.error_in(stated, format!("this says {count} colours, but {} follow", entries.len()))
        );
    }
    entries.truncate(count);
    Ok(less_black(entries))
}

/// `rrggbb`, or Paint.NET's `aarrggbb`. Comments start with `;`, `//`, or `#` and no colour.
fn hex_line(source: &Source, line: &str) -> Option<Result<Entry>> {
    let code = line.split(';').next()?.split("//").next()?;
    let word = code.split_whitespace().next()?.trim_end_matches(',');
    let digits = word.trim_start_matches('#').trim_start_matches("0x");
    let colour = match digits.len() {
        6 => parse_hex(digits).zip(Some(true)),
        // With `#` it is the web's `#rrggbbaa`.
        8 if digits.chars().all(|c| c.is_ascii_hexdigit()) => {
            let (colour, alpha) =
                if word.starts_with('#') { digits.split_at(6) } else { (&digits[2..], &digits[..2]) };
            parse_hex(colour).zip(Some(alpha != "00"))
        }
        3 if word.starts_with('#') => parse_hex(digits).zip(Some(true)),
        0 => return None,
        _ => None,
    };
    let message = "this is no palette: expected a colour such as 8a6f30, or a first line of `GIMP Palette` or `JASC-PAL`";
    Some(colour.ok_or_else(|| source.error_in(line, message)))
}

/// Each colour that is not transparent, as it first appears.
fn swatches(picture: &UserPicture) -> Vec<Rgb> {
    let colours = picture.colours(1, if picture.is_lossy { usize::MAX } else { MAX_COLOURS });
    let mut kept: Vec<usize> = (0..colours.len()).collect();
    if picture.is_lossy {
        let mut by_area = std::mem::take(&mut kept);
        by_area.sort_by_key(|&n| std::cmp::Reverse(colours[n].1));
        let is_large = |&&n: &&usize| colours[n].1 as f64 >= SWATCH_SHARE * colours[by_area[0]].1 as f64;
        let is_near =
            |a: usize, b: usize| (0..3).all(|n| colours[a].0[n].abs_diff(colours[b].0[n]) <= SWATCH_NOISE);
        for &n in by_area.iter().take_while(is_large).take(16 * MAX_COLOURS) {
            kept.extend(Some(n).filter(|&n| !kept.iter().any(|&other| is_near(n, other))));
        }
        kept.sort_unstable();
    }
    kept.into_iter().map(|n| colours[n].0).collect()
}
