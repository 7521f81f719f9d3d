//! Small art: a picture, or rows of characters in the text dump's format.
//!
//! ```text
//! ..r2..r2..        two characters a pixel, a material's letter and a step; `..` is empty
//! r2r3r2r2r1
//!
//! r = red           the key
//! anchor = 2 2      the pixel corner that stands on the spot: the bottom middle, if left out
//! ```

use crate::error::Result;
use crate::grid::Rect;
use crate::input::picture::{self, UserPicture};
use crate::input::{FileKind, Node, Source, read_bytes};
use crate::palette::{Rgb, flat_name};
use glam::{IVec2, ivec2};
use std::collections::HashMap;

pub const VERSION: u32 = 1;
pub const MAX_PIXELS_A_SIDE: i32 = 2048;

/// A pixel of a picture with less alpha is empty.
const OPAQUE: u8 = 128;
/// A picture with more colours than the first is redrawn in the second.
const COLOURS: [usize; 2] = [256, 64];

pub const BUILT_IN: [(&str, &str); 2] =
    [("heart", include_str!("../assets/stamps/heart.txt")), ("z", include_str!("../assets/stamps/z.txt"))];

/// Pixels placed round an anchor.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp<T> {
    /// In rows from the top, each from the left.
    pub pixels: Vec<(IVec2, T)>,
    /// All that was typed, empty pixels too.
    pub rect: Rect,
}

/// Returns whether a picture had too many.
fn reduce_colours(picture: &mut UserPicture) -> bool {
    let is_too_rich = picture.colours(OPAQUE, COLOURS[0]).len() > COLOURS[0];
    if is_too_rich {
        let opaque = picture.pixels.pixels().filter(|pixel| pixel[3] >= OPAQUE);
        let samples: Vec<u8> = opaque.flat_map(|pixel| [pixel[0], pixel[1], pixel[2], 255]).collect();
        let few = color_quant::NeuQuant::new((samples.len() as i32 >> 18).clamp(1, 30), COLOURS[1], &samples);
        for pixel in picture.pixels.pixels_mut() {
            let alpha = std::mem::replace(&mut pixel[3], 255);
            few.map_pixel(&mut pixel.0);
            pixel[3] = alpha;
        }
    }
    is_too_rich
}

impl<T: Copy> Stamp<T> {
    pub fn moved(mut self, by: IVec2) -> Self {
        self.pixels.iter_mut().for_each(|pixel| pixel.0 += by);
        Self { rect: self.rect.shift(by), ..self }
    }

    /// Its pixels in a rectangle.
    pub fn within(&self, rect: Rect) -> impl Iterator<Item = (IVec2, T)> {
        let (rect, pixels) = (rect.intersect(self.rect), &self.pixels);
        let from = move |x: i32, y: i32| pixels.partition_point(|(at, _)| (at.y, at.x) < (y, x));
        let rows = if rect.is_empty() { 0..0 } else { rect.min.y..rect.max.y };
        rows.flat_map(move |y| pixels[from(rect.min.x, y)..from(rect.max.x, y)].iter().copied())
    }

    /// With its anchor at the middle of its lower edge.
    pub fn standing(self) -> Self {
        let foot = ivec2((self.rect.min.x + self.rect.max.x) / 2, self.rect.max.y);
        self.moved(-foot)
    }

    /// Reads the file that `node` names. `material` is as for [`parse`](Self::parse), and is given each of a picture's colours
    /// as the name of a flat material. `remark` is told if those had to be fewer.
    pub fn open(
        node: &Node,
        material: impl FnMut(&str) -> Result<Vec<Option<T>>, String>,
        remark: impl FnOnce(String),
    ) -> Result<Self> {
        let path = node.path()?;
        FileKind::Stamp.read(
            &path,
            |cause| node.error(cause),
            || {
                let bytes = read_bytes(&path).map_err(|cause| node.error(cause))?;
                match picture::decode(&path, &bytes, MAX_PIXELS_A_SIDE as u32)
                    .map_err(|cause| node.error(cause))?
                {
                    Some(mut picture) => {
                        if reduce_colours(&mut picture) {
                            remark(format!(
                                "{} has over {} colours, and is redrawn in {}",
                                path.display(),
                                COLOURS[0],
                                COLOURS[1]
                            ));
                        }
                        Self::of_picture(&picture, material).map_err(|cause| node.error(cause))
                    }
                    None => Self::parse(&Source::decode(&path, path.display(), &bytes), material),
                }
            },
        )
    }

    fn of_picture(
        picture: &UserPicture,
        mut material: impl FnMut(&str) -> Result<Vec<Option<T>>, String>,
    ) -> Result<Self, String> {
        let become_of = |(colour, _): (Rgb, usize)| {
            Ok((colour, material(&flat_name(colour))?.first().copied().flatten()))
        };
        let inks: HashMap<Rgb, Option<T>> =
            picture.colours(OPAQUE, usize::MAX).into_iter().map(become_of).collect::<Result<_, String>>()?;
        let pixel = |(x, y, &image::Rgba([r, g, b, alpha])): (u32, u32, &image::Rgba<u8>)| {
            Some((
                ivec2(x as i32, y as i32),
                inks.get(&[r, g, b]).copied().flatten().filter(|_| alpha >= OPAQUE)?,
            ))
        };
        let rect = Rect::new(IVec2::ZERO, glam::UVec2::from(picture.pixels.dimensions()).as_ivec2());
        Ok(Self { pixels: picture.pixels.enumerate_pixels().filter_map(pixel).collect(), rect }.standing())
    }

    /// Reads the text form. `material` is given each name in the key, and returns what a pixel of it becomes
    /// at each of its steps; a step that becomes nothing is left empty.
    pub fn parse(
        source: &Source,
        mut material: impl FnMut(&str) -> Result<Vec<Option<T>>, String>,
    ) -> Result<Self> {
        let (mut key, mut anchor) = (Vec::new(), None);
        let lines = || source.lines().filter(|line| !line.starts_with('#'));
        for (left, right) in
            lines().filter_map(|line| line.split_once('=')).map(|(a, b)| (a.trim(), b.trim()))
        {
            let numbers: Result<Vec<i16>, _> =
                right.split([' ', '\t', ',']).filter(|n| !n.is_empty()).map(str::parse).collect();
            match (&*left.to_lowercase(), numbers.as_deref(), left.parse::<char>()) {
                ("version", Ok(&[1]), _) => {}
                ("version", ..) => {
                    return Err(source.error_in(
                        right,
                        format!("this stamp is of another or a newer format version: this dotform reads version {VERSION}"),
                    ));
                }
                ("anchor", Ok(&[x, y]), _) => anchor = Some(ivec2(x.into(), y.into())),
                ("anchor", ..) => {
                    return Err(source.error_in(right, "expected a column and a row, such as `anchor = 3 7`"));
                }
                (.., Ok(letter)) if key.iter().any(|(known, _)| *known == letter) => {
                    return Err(source.error_in(left, format!("`{letter}` is in the key twice")));
                }
                (.., Ok(letter)) => key.push((
                    letter,
                    material(&right.to_lowercase()).map_err(|cause| source.error_in(right, cause))?,
                )),
                _ => return Err(source.error_in(left, "expected one letter, `anchor` or `version`")),
            }
        }
        let mut stamp = Self { pixels: Vec::new(), rect: Rect::default() };
        for (y, row) in (0..).zip(lines().filter(|line| !line.contains('='))) {
            let mut characters = row.char_indices();
            for x in 0.. {
                let Some((at, letter)) = characters.next() else { break };
                let digit = characters.next().map(|(_, digit)| digit);
                let fault = |message: String| source.error_in(&row[at..at + letter.len_utf8()], message);
                if x.max(y) >= MAX_PIXELS_A_SIDE {
                    return Err(fault(format!("a stamp may have {MAX_PIXELS_A_SIDE} pixels a side at most")));
                }
                stamp.rect = stamp.rect.union(Rect::of_pixel(ivec2(x, y)));
                if (letter, digit) == ('.', Some('.')) {
                    continue;
                }
                let step = digit.and_then(|digit| digit.to_digit(10)).filter(|_| letter != '.');
                let step = step.ok_or_else(|| {
                    fault("expected a letter and a step digit, or `..` for an empty pixel".into())
                })?;
                let steps = key.iter().find(|(known, _)| *known == letter).map(|(_, steps)| steps);
                let steps = steps.ok_or_else(|| {
                    fault(format!("`{letter}` is not in the key: add a line such as `{letter} = granite`"))
                })?;
                let pixel = steps
                    .get(step as usize)
                    .ok_or_else(|| fault(format!("this material has steps 0 to {}", steps.len() - 1)))?;
                stamp.pixels.extend(pixel.map(|pixel| (ivec2(x, y), pixel)));
            }
        }
        match anchor {
            _ if stamp.rect.is_empty() => Err(source.error(0..0, "this stamp has no rows of pixels")),
            Some(anchor) => Ok(stamp.moved(-anchor)),
            None => Ok(stamp.standing()),
        }
    }
}
