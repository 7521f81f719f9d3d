//! The text dump: a material's letter and a step digit for each pixel, and then the key. It reads back as a stamp.

use crate::render::Picture;
use std::collections::HashSet;
use std::io::{self, Write};

/// A letter for each material that shows: its own initial if that is free.
fn letters(picture: &Picture) -> Vec<Option<char>> {
    let (palette, used) = (&picture.palette, picture.used());
    let shown = palette
        .table(|ink| palette.place(ink).filter(|_| used[ink.index()]).map(|_| usize::from(ink.material().0)));
    let (shown, mut taken): (HashSet<usize>, _) = (shown.into_iter().flatten().collect(), HashSet::new());
    let letter = |(material, (name, _)): (usize, &(String, _))| {
        let own = name.split('.').nth(1).unwrap_or(name).chars().flat_map(|c| [c, c.to_ascii_uppercase()]);
        let any = ('a'..='z').chain('A'..);
        shown.contains(&material).then(|| own.chain(any).find(|&c| c.is_alphabetic() && taken.insert(c)))?
    };
    palette.ramps.iter().enumerate().map(letter).collect()
}

pub fn write(picture: &Picture, out: &mut dyn Write) -> io::Result<()> {
    let (palette, letters) = (&picture.palette, letters(picture));
    let pairs = palette.table(|ink| match palette.place(ink).and(letters[usize::from(ink.material().0)]) {
        Some(letter) => [letter, char::from(b'0' + ink.step())],
        None => ['.'; 2],
    });
    for row in picture.inks.chunks(picture.size.x as usize) {
        writeln!(out, "{}", row.iter().flat_map(|ink| pairs[ink.index()]).collect::<String>())?;
    }
    writeln!(out)?;
    for (letter, (name, _)) in letters.iter().zip(&palette.ramps) {
        letter.iter().try_for_each(|letter| writeln!(out, "{letter} = {name}"))?;
    }
    let anchor = picture.anchor.filter(|&at| picture.rect().grow(1).contains(at));
    anchor.iter().try_for_each(|at| writeln!(out, "anchor = {} {}", at.x, at.y))
}

impl Picture {
    /// The text dump: two characters a pixel, a material's letter and a step digit, and then the key.
    pub fn to_text(&self) -> String {
        let mut bytes = Vec::new();
        write(self, &mut bytes).expect("memory can be written");
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
