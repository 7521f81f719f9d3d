//! The pixel font. `assets/font.txt` has blocks of letters, each under a line that names them. A capital takes the first
//! seven rows, and an accent is drawn once for all the letters that it goes on.

use glam::{IVec2, ivec2};
use std::collections::HashMap;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Of a capital.
pub const HEIGHT: i32 = 7;
/// From one line to the next, with room for accents and tails.
pub const LINE: i32 = 12;
const SPACE: i32 = 3;
/// The first of each pair is drawn as the second.
const ALIKE: &str = "ΑAΒBΕEΖZΗHΙIΚKΜMΝNΟOΡPΤTΥYΧXοoνvµμАAВBГΓЕEКKМMНHОOПΠРPСCТTФΦХXІIЈJЅSаaеeкκоoрpсcуyфφхxіiјjѕs\
                     ÐĐ−-‐-‑-—–‘'’'′'‚,“\"”\"„\"•·";

struct Glyph {
    width: i32,
    pixels: Vec<IVec2>,
}

static GLYPHS: LazyLock<HashMap<char, Glyph>> = LazyLock::new(|| {
    let mut glyphs = HashMap::new();
    for block in include_str!("../../../assets/font.txt").replace('\r', "").split("\n\n") {
        let lines: Vec<Vec<&str>> =
            block.lines().map(|line| line.split(' ').filter(|word| !word.is_empty()).collect()).collect();
        for (n, letter) in lines[0].iter().filter_map(|word| word.chars().last()).enumerate() {
            let rows = (0..).zip(&lines[1..]);
            let pixels =
                rows.flat_map(|(y, row)| row[n].match_indices('#').map(move |(x, _)| ivec2(x as i32, y)));
            glyphs.insert(letter, Glyph { width: lines[1][n].len() as i32, pixels: pixels.collect() });
        }
    }
    glyphs
});

fn glyph(letter: char) -> Option<&'static Glyph> {
    let alike =
        || ALIKE.chars().step_by(2).zip(ALIKE.chars().skip(1).step_by(2)).find(|pair| pair.0 == letter);
    GLYPHS.get(&letter).or_else(|| GLYPHS.get(&alike()?.1))
}

/// One line, from the top left of a capital at its start.
#[derive(Default)]
pub struct Text {
    pub width: i32,
    pub pixels: Vec<IVec2>,
    /// The first letter that the font lacks, and that is drawn as a box.
    pub missing: Option<char>,
}

impl Text {
    pub fn new(line: &str) -> Self {
        let (mut text, mut letters) = (Self::default(), line.nfd().peekable());
        while let Some(letter) = letters.next() {
            let marks = std::iter::from_fn(|| letters.next_if(|&mark| is_combining_mark(mark)));
            let marks: Vec<&Glyph> =
                marks.collect::<Vec<_>>().into_iter().filter_map(|mark| text.find(mark)).collect();
            if letter.is_whitespace() {
                text.width += SPACE;
                continue;
            }
            let is_above = |mark: &&Glyph| mark.pixels[0].y < HEIGHT;
            let base = match letter {
                'i' | 'і' if marks.iter().any(is_above) => 'ı',
                'j' if marks.iter().any(is_above) => 'ȷ',
                _ => letter,
            };
            let base = text.find(base).unwrap_or(&GLYPHS[&char::REPLACEMENT_CHARACTER]);
            let (left, mut top) = (text.width, base.pixels[0].y);
            text.pixels.extend(base.pixels.iter().map(|&at| at + IVec2::X * left));
            for mark in marks {
                let rise = if is_above(&mark) { top - 2 - mark.pixels[mark.pixels.len() - 1].y } else { 0 };
                top = top.min(if is_above(&mark) { rise + 1 } else { top });
                let corner = ivec2(left + (base.width - mark.width + 1).div_euclid(2), rise);
                text.pixels.extend(mark.pixels.iter().map(|&at| at + corner));
            }
            text.width += base.width + 1;
        }
        Self { width: (text.width - 1).max(0), ..text }
    }

    fn find(&mut self, letter: char) -> Option<&'static Glyph> {
        let found = glyph(letter);
        self.missing = self.missing.or(found.is_none().then_some(letter));
        found
    }

    /// As much of a line as fits a width, with an ellipsis for the rest.
    pub fn within(line: &str, width: i32) -> Self {
        let letters: Vec<char> = line.nfc().take(width.max(0) as usize + 1).collect();
        let start = |count: usize, end: &str| Self::new(&(String::from_iter(&letters[..count]) + end));
        let whole = start(letters.len(), "");
        if whole.width <= width {
            return whole;
        }
        let counts = Vec::from_iter(1..letters.len());
        start(counts.partition_point(|&count| start(count, "…").width <= width), "…")
    }

    /// Lines of a width, broken at spaces and line ends.
    pub fn wrapped(text: &str, width: i32) -> Vec<Self> {
        let mut lines: Vec<String> = Vec::new();
        for paragraph in text.lines() {
            lines.push(String::new());
            for word in paragraph.split_whitespace() {
                let last = lines.len() - 1;
                match format!("{} {word}", lines[last]) {
                    longer if lines[last].is_empty() || Self::new(&longer).width <= width => {
                        lines[last] = longer.trim().into()
                    }
                    _ => lines.push(word.into()),
                }
            }
        }
        lines.iter().map(|line| Self::within(line, width)).collect()
    }
}
