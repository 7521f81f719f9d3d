//! Lays pictures out as a table, with labels in a small font.

use crate::grid::{Grid, Rect};
use crate::palette::{Ink, MaterialId};
use crate::render::Picture;
use glam::{IVec2, ivec2};

/// Characters of 3 × 5 pixels. Each octal digit is a row, from the top, and its high bit is on the left.
const FONT: [(&str, &[u16]); 3] = [
    (
        "0123456789",
        &[0o75557, 0o26227, 0o71747, 0o71317, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717],
    ),
    (
        "abcdefghijklmnopqrstuvwxyz",
        &[
            0o25755, 0o65656, 0o34443, 0o65556, 0o74647, 0o74644, 0o34553, 0o55755, 0o72227, 0o11152,
            0o55655, 0o44447, 0o57755, 0o65555, 0o25552, 0o65644, 0o25563, 0o65655, 0o34216, 0o72222,
            0o55557, 0o55552, 0o55775, 0o55255, 0o55222, 0o71247,
        ],
    ),
    (" .,-+%_:", &[0, 0o00002, 0o00024, 0o00700, 0o02720, 0o51245, 0o00007, 0o02020]),
];
const UNKNOWN: u16 = 0o61202;
const LINE: i32 = 8;
/// The paper that shows between two rows, in pixels.
const RULE: i32 = 1;

/// What stands in one place of the table.
pub enum Cell {
    Picture(Picture),
    Text(String),
}

impl Cell {
    fn size(&self) -> IVec2 {
        match self {
            Self::Picture(picture) => picture.size,
            Self::Text(text) => ivec2(4 * text.chars().count() as i32 + 3, LINE + 1),
        }
    }
}

/// The pictures share one palette, and there is at least one. Each is as large as its place or is centred in it.
pub fn lay_out(title: &str, rows: &[Vec<Cell>]) -> Picture {
    let pictures = rows
        .iter()
        .flatten()
        .find_map(|cell| if let Cell::Picture(picture) = cell { Some(picture) } else { None });
    let mut palette = pictures.map(|picture| picture.palette.clone()).unwrap_or_default();
    let [paper, pen] = [0, 1].map(|step| Ink::new(MaterialId(palette.ramps.len() as u16), step));
    palette.ramps.push(("label".into(), vec![Some(palette.colours.len()), Some(palette.colours.len() + 1)]));
    palette.colours.extend([[30, 32, 38], [226, 224, 208]]);

    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<i32> = (0..columns)
        .map(|n| rows.iter().filter_map(|row| Some(row.get(n)?.size().x)).max().unwrap_or(0))
        .collect();
    let heights: Vec<i32> =
        rows.iter().map(|row| row.iter().map(|cell| cell.size().y).max().unwrap_or(0) + RULE).collect();
    let title = Cell::Text(title.to_owned());
    let size =
        ivec2(widths.iter().sum::<i32>().max(title.size().x), title.size().y + heights.iter().sum::<i32>());
    let mut sheet = Grid::from_fn(Rect::new(IVec2::ZERO, size), |_| paper);
    draw(&mut sheet, &title, IVec2::ZERO, pen);
    let mut corner = ivec2(0, title.size().y);
    for (row, &height) in rows.iter().zip(&heights) {
        for (cell, &width) in row.iter().zip(&widths) {
            draw(&mut sheet, cell, corner + (ivec2(width, height) - cell.size()) / 2, pen);
            corner.x += width;
        }
        corner = ivec2(0, corner.y + height);
    }
    Picture { size, inks: sheet.cells, palette, anchor: None }
}

fn draw(sheet: &mut Grid<Ink>, cell: &Cell, corner: IVec2, pen: Ink) {
    match cell {
        Cell::Picture(picture) => {
            picture.rect().pixels().zip(&picture.inks).for_each(|(at, &ink)| sheet.set(corner + at, ink))
        }
        Cell::Text(text) => {
            for (x, character) in (2..).step_by(4).zip(text.to_lowercase().chars()) {
                let bits = FONT
                    .iter()
                    .find_map(|(known, shapes)| Some(shapes[known.find(character)?]))
                    .unwrap_or(UNKNOWN);
                let inked = Rect::new(IVec2::ZERO, ivec2(3, 5))
                    .pixels()
                    .filter(|at| bits >> (14 - 3 * at.y - at.x) & 1 == 1);
                inked.for_each(|at| sheet.set(corner + ivec2(x, 2) + at, pen));
            }
        }
    }
}
