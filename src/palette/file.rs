//! Reads palette files: GIMP, JASC, Paint.NET, hex lists and PNG swatches. The contents say which.

use super::colour::{Rgb, parse_hex};
use crate::error::{Error, Result};
use crate::input::{Source, read_bytes};
use std::path::Path;

const MAX_COLOURS: usize = 4096;

/// The colours in the file's own order, so that its indices stay good.
pub fn read_palette(path: &Path) -> Result<Vec<Rgb>> {
    let bytes = read_bytes(path)?;
    let colours = if bytes.starts_with(b"\x89PNG") {
        swatches(&bytes)
            .map_err(|cause| Error::input(format!("cannot read {} as a palette: {cause}", path.display())))?
    } else if bytes.starts_with(b"RIFF") {
        return Err(Error::input(format!(
            "{} is a binary Microsoft palette: save it as JASC .pal, .gpl or .hex",
            path.display()
        )));
    } else {
        parse(&Source::decode(path, path.display(), &bytes))?
    };
    match colours.len() {
        1..=MAX_COLOURS => Ok(colours),
        0 => Err(Error::input(format!("{}:1: this is no palette: it holds no colours", path.display()))),
        _ => Err(Error::input(format!(
            "{} has more than the {MAX_COLOURS} colours that a palette may have",
            path.display()
        ))),
    }
}

pub(super) fn parse(source: &Source) -> Result<Vec<Rgb>> {
    match source.lines().next().map(str::to_lowercase).as_deref() {
        Some("gimp palette") => gimp(source),
        Some("jasc-pal") => jasc(source),
        _ => source.lines().filter_map(|line| hex_line(source, line)).collect(),
    }
}

/// Three numbers, and then perhaps an alpha or a name.
fn triple(source: &Source, line: &str) -> Result<Rgb> {
    let mut numbers = line.split_whitespace().map(str::parse);
    match [numbers.next(), numbers.next(), numbers.next()] {
        [Some(Ok(r)), Some(Ok(g)), Some(Ok(b))] => Ok([r, g, b]),
        _ => Err(source.error_in(line, "expected red, green and blue, each from 0 to 255")),
    }
}

fn gimp(source: &Source) -> Result<Vec<Rgb>> {
    let remark = |line: &str| {
        ["#", "name:", "columns:", "channels:"].iter().any(|start| line.to_lowercase().starts_with(start))
    };
    source.lines().skip(1).filter(|line| !remark(line)).map(|line| triple(source, line)).collect()
}

fn jasc(source: &Source) -> Result<Vec<Rgb>> {
    let mut lines = source.lines().skip(2);
    let stated = lines.next().unwrap_or(&source.text[source.text.len()..]);
    let count: usize =
        stated.parse().map_err(|_| source.error_in(stated, "expected the number of colours"))?;
    let mut colours: Vec<Rgb> = lines.map(|line| triple(source, line)).collect::<Result<_>>()?;
    // Editors pad to 256 entries with black. A black at the end is kept if it may be the palette's own.
    let end = colours.iter().rposition(|&colour| colour != [0; 3]).map_or(1, |last| last + 1);
    if colours.len() < count || end > count {
        return Err(
            source.error_in(stated, format!("this says {count} colours, but {} follow", colours.len()))
        );
    }
    colours.truncate(if count == 256 && end < 255 { end } else { count });
    Ok(colours)
}

/// `rrggbb`, or Paint.NET's `aarrggbb`. Comments start with `;`, `//`, or `#` and no colour.
fn hex_line(source: &Source, line: &str) -> Option<Result<Rgb>> {
    let code = line.split(';').next()?.split("//").next()?;
    let word = code.split_whitespace().next()?.trim_end_matches(',');
    let digits = word.trim_start_matches('#').trim_start_matches("0x");
    let colour = match digits.len() {
        6 => parse_hex(digits),
        // With `#` it is the web's `#rrggbbaa`.
        8 if digits.chars().all(|c| c.is_ascii_hexdigit()) => {
            parse_hex(if word.starts_with('#') { &digits[..6] } else { &digits[2..] })
        }
        3 if word.starts_with('#') => parse_hex(digits),
        0 => return None,
        _ => None,
    };
    let message = "this is no palette: expected a colour such as 8a6f30, or a first line of `GIMP Palette` or `JASC-PAL`";
    Some(colour.ok_or_else(|| source.error_in(line, message)))
}

/// Each colour that is not transparent, as it first appears.
fn swatches(bytes: &[u8]) -> Result<Vec<Rgb>, png::DecodingError> {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
    let mut reader = decoder.read_info()?;
    let size = reader
        .output_buffer_size()
        .filter(|&size| size <= 256 << 20)
        .ok_or(png::DecodingError::LimitsExceeded)?;
    let mut pixels = vec![0; size];
    let frame = reader.next_frame(&mut pixels)?;
    let opaque =
        pixels[..frame.buffer_size()].chunks(frame.color_type.samples()).filter_map(|pixel| match *pixel {
            [grey, 1..=255] => Some([grey; 3]),
            [r, g, b, 1..=255] => Some([r, g, b]),
            _ => None,
        });
    let mut seen = std::collections::HashSet::new();
    Ok(opaque.filter(|&colour| seen.insert(colour)).take(MAX_COLOURS + 1).collect())
}
