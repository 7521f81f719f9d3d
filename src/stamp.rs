//! Small art typed as rows of characters: the text dump's format, read back.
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
use crate::input::Source;
use glam::{IVec2, ivec2};

pub const VERSION: u32 = 1;
pub const MAX_PIXELS_A_SIDE: i32 = 2048;

pub const BUILT_IN: [(&str, &str); 2] =
    [("heart", include_str!("../assets/stamps/heart.txt")), ("z", include_str!("../assets/stamps/z.txt"))];

/// Pixels placed round an anchor.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp<T> {
    pub pixels: Vec<(IVec2, T)>,
    /// All that was typed, empty pixels too.
    pub rect: Rect,
}

impl<T: Copy> Stamp<T> {
    pub fn moved(mut self, by: IVec2) -> Self {
        self.pixels.iter_mut().for_each(|pixel| pixel.0 += by);
        Self { rect: self.rect.shift(by), ..self }
    }

    /// With its anchor at the middle of its lower edge.
    pub fn standing(self) -> Self {
        let foot = ivec2((self.rect.min.x + self.rect.max.x) / 2, self.rect.max.y);
        self.moved(-foot)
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
