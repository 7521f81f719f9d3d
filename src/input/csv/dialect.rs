//! Finds what separates a table's cells, and where its data starts.

use super::records::{Records, Separator};
use super::{bare, column_name, is_number};
use csv::StringRecord;
use std::io;
use std::path::Path;

/// The header is looked for among this many rows, besides comments.
const MAX_TITLE_ROWS: usize = 100;
const MAX_COMMENTS: usize = 10_000;
/// Where two do equally well, the first is taken.
const SEPARATORS: [Separator; 4] =
    [Separator::Byte(b','), Separator::Byte(b';'), Separator::Byte(b'\t'), Separator::Spaces];

/// How a table's columns are told apart.
#[derive(Clone, Copy)]
pub enum Header<'a> {
    /// By the row whose names this scores highest. It gives 0 if it knows none.
    Named(&'a dyn Fn(&[String]) -> usize),
    /// By their places, in rows of at least so many cells.
    ByPlace(usize),
}

#[derive(Clone)]
pub struct Dialect {
    pub separator: Separator,
    /// The rows before the data. The last is the header, if there are `names`.
    pub above: Vec<StringRecord>,
    pub names: Option<Vec<String>>,
    /// Of the first row of data.
    pub width: usize,
}

fn is_comment(row: &StringRecord) -> bool {
    row.get(0).is_some_and(|first| bare(first).starts_with('#'))
}

/// With no empty cells at its end.
fn width(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| bare(cell).is_empty()).count()
}

fn is_data(row: &&StringRecord) -> bool {
    !is_comment(row) && width(row) > 0
}

fn numbers(row: &StringRecord) -> usize {
    row.iter().filter(|cell| is_number(bare(cell))).count()
}

fn opening_rows(path: &Path, separator: Separator) -> io::Result<Vec<StringRecord>> {
    let (mut records, mut row) = (Records::open(path, separator, 0)?, StringRecord::new());
    let (mut rows, mut titles) = (Vec::new(), 0);
    while titles <= MAX_TITLE_ROWS && rows.len() < MAX_COMMENTS && records.read(&mut row)? {
        titles += usize::from(!is_comment(&row));
        rows.push(row.clone());
    }
    Ok(rows)
}

/// The names in a row, as they stand over the row of data below.
fn names(row: &StringRecord, below: Option<&StringRecord>, separator: Separator) -> Vec<String> {
    let mut names: Vec<String> = row.iter().map(column_name).collect();
    match below.filter(|_| separator == Separator::Spaces) {
        // R numbers its rows, and gives that column no name.
        Some(below) if below.len() == row.len() + 1 && below[0].starts_with('"') => {
            names.insert(0, String::new());
        }
        Some(below) if below.len() + 1 == row.len() && names[0].ends_with(':') => drop(names.remove(0)),
        _ => {}
    }
    names
}

type Score = (usize, bool, isize);

/// The score of row `n` as the header, and its names.
fn named(
    rows: &[StringRecord],
    n: usize,
    separator: Separator,
    known: usize,
    names: &[String],
) -> Option<Score> {
    let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    let below = rows[n + 1..].iter().find(is_data);
    let fits = below.is_none_or(|below| width(below) == named);
    // Any title has words between spaces.
    let is_title = separator == Separator::Spaces
        && (!fits || below.is_some_and(|below| numbers(below) == 0 && known < 2));
    match known {
        _ if is_title => None,
        // With no known name anywhere, the widest row is the one to show in the error.
        0 => Some((0, false, if is_comment(&rows[n]) { 0 } else { rows[n].len() as isize })),
        _ => Some((known, fits, 0)),
    }
}

impl Dialect {
    /// `None` if the file has no row that will do.
    pub fn find(path: &Path, header: Header) -> io::Result<Option<Self>> {
        let mut best: Option<(Score, Self)> = None;
        for separator in SEPARATORS {
            let rows = opening_rows(path, separator)?;
            let mut offer = |score: Score, above: usize, names: Option<Vec<String>>| {
                if best.as_ref().is_none_or(|(most, _)| score > *most) {
                    let width = rows[above..].iter().find(is_data).map_or(0, width);
                    best = Some((score, Self { separator, above: rows[..above].to_vec(), names, width }));
                }
            };
            match header {
                Header::Named(score) => {
                    for n in 0..rows.len() {
                        let names = names(&rows[n], rows[n + 1..].iter().find(is_data), separator);
                        if let Some(score) = named(&rows, n, separator, score(&names), &names) {
                            offer(score, n + 1, Some(names));
                        }
                    }
                }
                Header::ByPlace(least) => {
                    let is_first = |row: &StringRecord| {
                        is_data(&row) && width(row) >= least && numbers(row) >= least.min(2)
                    };
                    let Some(n) = rows.iter().position(is_first) else { continue };
                    let titled = n.checked_sub(1).map(|n| &rows[n]).filter(is_data);
                    let names = titled.map(|row| names(row, Some(&rows[n]), separator));
                    let score = (1, false, 2 * numbers(&rows[n]) as isize - width(&rows[n]) as isize);
                    offer(score, n, names.filter(|names| names.len() == rows[n].len()));
                }
            }
        }
        Ok(best.map(|(_, dialect)| dialect))
    }
}
