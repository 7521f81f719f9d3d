//! CSV as spreadsheets and scripts write it, read a row at a time, so that a log of any length can pass through.

use super::{Bounds, Node, Source, Value};
use crate::error::{Error, Result};
use csv::StringRecord;
use std::cell::Cell;
use std::fmt::Display;
use std::io::{BufReader, Read};
use std::path::PathBuf;
use std::sync::Arc;

/// The header is looked for among this many rows.
const MAX_TITLE_ROWS: usize = 100;
/// The file is not held, but 64 bytes of each row are.
const MAX_BYTES: u64 = 2 << 30;
const MAX_LINES: usize = 40_000_000;
const MAX_LINE_BYTES: u64 = 1 << 20;

pub struct Csv {
    path: PathBuf,
    delimiter: u8,
    /// No fewer than its rows.
    lines: usize,
    reader: csv::Reader<Box<dyn Read>>,
    /// Each column's name, as it is matched.
    pub header: Vec<String>,
    header_row: StringRecord,
    pub header_place: Place,
    row: StringRecord,
    pub place: Place,
    /// The decimal mark, once it has been stated or a number has shown it.
    mark: Cell<Option<char>>,
    stated_mark: bool,
}

/// Which row of a file. Its line is worked out only for an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(u32);

/// A column's name as it is matched: `Size px` is `size_px`. NumPy writes `#` before the first.
pub fn column_name(text: &str) -> String {
    let words = bare(text).trim_start_matches('#').split([' ', '-', '_']).filter(|word| !word.is_empty());
    super::folded(&words.collect::<Vec<_>>().join("_"))
}

/// A space before a quote keeps the parser from seeing it.
fn bare(cell: &str) -> &str {
    cell.trim().trim_matches('"').trim()
}

fn text_of(path: &std::path::Path) -> std::io::Result<Box<dyn Read>> {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).strip_bom(true);
    Ok(Box::new(decoder.build(std::fs::File::open(path)?)))
}

fn rows_of(path: &std::path::Path, delimiter: u8) -> std::io::Result<csv::Reader<Box<dyn Read>>> {
    let mut builder = csv::ReaderBuilder::new();
    Ok(builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text_of(path)?))
}

/// Counts a file's lines, and so refuses one that is past a limit before a row of it is parsed.
fn measure(path: &std::path::Path) -> std::io::Result<usize> {
    let refuse = |cause: String| Err(std::io::Error::other(cause));
    match path.metadata()? {
        file if !file.is_file() => return refuse("a table has to be a regular file".into()),
        file if file.len() > MAX_BYTES => {
            return refuse(format!("a table may have {} GiB at most", MAX_BYTES >> 30));
        }
        _ => {}
    }
    let (mut file, mut block, mut ends) = (std::fs::File::open(path)?, Vec::new(), [0; 2]);
    while (&mut file).take(MAX_LINE_BYTES).read_to_end(&mut block)? > 0 {
        // Sums of bytes are what the compiler does in vector lanes.
        let count = |end: u8| {
            block
                .chunks(255)
                .map(|run| run.iter().fold(0_u8, |n, &byte| n.wrapping_add((byte == end).into())))
                .map(usize::from)
                .sum::<usize>()
        };
        let found = [b'\n', b'\r'].map(count);
        ends = [ends[0] + found[0], ends[1] + found[1]];
        if found == [0; 2] && block.len() as u64 == MAX_LINE_BYTES {
            return refuse(format!("a line of a table may have {} MiB at most", MAX_LINE_BYTES >> 20));
        } else if ends[0].max(ends[1]) > MAX_LINES {
            return refuse(format!("a table may have {MAX_LINES} lines at most"));
        }
        block.clear();
    }
    Ok(ends[0] + ends[1] + 1)
}

impl Csv {
    /// Opens the file that `node` names. The header and the delimiter are those that give the most `known` names.
    pub fn open(node: &Node, known: &[String], mark: Option<char>) -> Result<Self> {
        let path = node.path()?;
        let failed = |cause: &dyn Display| node.error(format!("cannot read {}: {cause}", path.display()));
        let lines = measure(&path).map_err(|cause| failed(&cause))?;
        if ["xlsx", "xls", "ods", "numbers", "parquet", "gz", "zip"].contains(&&*super::extension(&path)) {
            return Err(failed(&"a table is plain text: save it as CSV"));
        }
        let mut best: Option<((usize, usize), u8, u32, StringRecord)> = None;
        for delimiter in *b",;\t" {
            let mut reader = rows_of(&path, delimiter).map_err(|cause| failed(&cause))?;
            for (number, row) in (1..).zip(reader.records().take(MAX_TITLE_ROWS)) {
                let row = row.map_err(|cause| failed(&cause))?;
                let names = row.iter().filter(|cell| known.contains(&column_name(cell))).count();
                // With no known name anywhere, the widest row is the one to show in the error.
                let score = (names, if names == 0 { row.len() } else { 0 });
                if best.as_ref().is_none_or(|(most, ..)| score > *most) {
                    best = Some((score, delimiter, number, row));
                }
            }
        }
        let (_, delimiter, number, header_row) = best.ok_or_else(|| failed(&"the file is empty"))?;
        let mut reader = rows_of(&path, delimiter).map_err(|cause| failed(&cause))?;
        reader.records().take(number as usize).for_each(drop);
        Ok(Self {
            delimiter,
            lines,
            reader,
            header: header_row.iter().map(column_name).collect(),
            header_row,
            header_place: Place(number),
            row: StringRecord::new(),
            place: Place(number),
            mark: Cell::new(mark),
            stated_mark: mark.is_some(),
            path,
        })
    }

    /// The row of data that comes after so many, if there is one. It is found without reading any cell's value.
    pub fn row_after(&self, rows: usize) -> Result<Option<Place>> {
        let reader = (self.lines > rows).then(|| rows_of(&self.path, self.delimiter).ok()).flatten();
        let Some(mut reader) = reader else { return Ok(None) };
        reader.records().take(self.header_place.0 as usize).for_each(drop);
        let mut again = Self {
            path: self.path.clone(),
            reader,
            header: self.header.clone(),
            header_row: self.header_row.clone(),
            row: StringRecord::new(),
            place: self.header_place,
            mark: Cell::new(None),
            ..*self
        };
        for _ in 0..=rows {
            if !again.next(false)? {
                return Ok(None);
            }
        }
        Ok(Some(again.place))
    }

    /// The column of this name, which may stand only once.
    pub fn column(&self, name: &str) -> Result<Option<usize>> {
        let mut found = (0..self.header.len()).filter(|&column| self.header[column] == name);
        match (found.next(), found.next()) {
            (_, Some(second)) => {
                Err(self.error(self.header_place, Some(second), format!("two columns are called `{name}`")))
            }
            (first, None) => Ok(first),
        }
    }

    /// Moves to the next row of data, past blank rows, comments and repeats of the header. If rows must be
    /// `whole`, one that stops short is refused: in a log that is a write cut off.
    pub fn next(&mut self, whole: bool) -> Result<bool> {
        loop {
            let more = self.reader.read_record(&mut self.row);
            if !more.map_err(|cause| Error::input(format!("cannot read {}: {cause}", self.path.display())))? {
                return Ok(false);
            }
            self.place.0 = self.place.0.saturating_add(1);
            let first = self.cell(Some(0));
            let comment = first.starts_with("# ")
                || first.starts_with("```")
                || first.starts_with('#') && self.is_lone_cell();
            if comment || self.row.iter().all(|cell| bare(cell).is_empty()) || self.row == self.header_row {
                continue;
            }
            let width = self.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
            // A cell may hold a line break, but not whole rows.
            if self.row.as_slice().contains(['\n', '\r']) {
                let like_a_row = |line: &str| {
                    line.bytes().filter(|&byte| byte == self.delimiter).count() + 1 >= width.max(2)
                };
                if let Some(column) =
                    self.row.iter().position(|cell| cell.split(['\n', '\r']).skip(1).any(like_a_row))
                {
                    return Err(self.error(
                        self.place,
                        Some(column),
                        "a quote opens here, and takes in the rows below",
                    ));
                }
            }
            let extra = (width..self.row.len()).find(|&column| !self.cell(Some(column)).is_empty());
            if extra.is_some_and(|extra| extra >= self.header.len()) || whole && self.row.len() < width {
                let message = format!("it has {} cells, and the header has {width}", self.row.len());
                return Err(self.error(self.place, extra, message));
            }
            return Ok(true);
        }
    }

    /// Whether this row has nothing past its first cell.
    pub fn is_lone_cell(&self) -> bool {
        self.row.iter().skip(1).all(|cell| bare(cell).is_empty())
    }

    /// A cell of this row. It is empty if the column or the cell is missing.
    pub fn cell(&self, column: Option<usize>) -> &str {
        column.and_then(|column| self.row.get(column)).map_or("", bare)
    }

    /// A cell as a number, or `None` if it is not written as one.
    fn parse(&self, column: Option<usize>) -> Result<Option<f64>> {
        let text = self.cell(column);
        let (number, mark) = match text.parse() {
            Ok(number) => (number, text.contains('.').then_some('.')),
            Err(_) => match text.replace(',', ".").replace('−', "-").parse() {
                Ok(number) => (number, text.chars().find(|&c| c == ',' || c == '.')),
                Err(_) => return Ok(None),
            },
        };
        let Some(mark) = mark else { return Ok(Some(number)) };
        // Between semicolons a comma is the usual mark. Elsewhere `1,250` may well be over a thousand.
        let grouped = || {
            let (whole, part) = text.trim_start_matches(['-', '+']).split_once(',').unwrap_or_default();
            self.delimiter != b';' && part.len() == 3 && (1..=3).contains(&whole.len()) && whole != "0"
        };
        let cause = match self.mark.get() {
            Some(known) if known == mark => return Ok(Some(number)),
            Some(known) if self.stated_mark => format!("has `{mark}`, but `decimal` is `{known}`"),
            Some(known) => format!("has `{mark}` where earlier numbers have `{known}`"),
            None if grouped() => {
                "may have a decimal comma or a thousands mark: give `decimal = \",\"`".into()
            }
            None => {
                self.mark.set(Some(mark));
                return Ok(Some(number));
            }
        };
        Err(self.error(self.place, column, format!("`{text}` {cause}; numbers may have no thousands marks")))
    }

    /// A cell as a number, or `None` if it is empty.
    pub fn number(&self, column: Option<usize>, bounds: Bounds) -> Result<Option<f64>> {
        let text = self.cell(column);
        if text.is_empty() {
            return Ok(None);
        }
        let number = self.parse(column)?.filter(|number| (bounds.0..=bounds.1).contains(number));
        let wrong = || self.error(self.place, column, format!("expected a number {bounds}, found `{text}`"));
        number.map(Some).ok_or_else(wrong)
    }

    /// A cell as the value that it would be in a scene file.
    pub fn value(&self, column: usize) -> Result<Value> {
        let text = self.cell(Some(column));
        Ok(match (text.parse(), self.parse(Some(column))?, &*text.to_lowercase()) {
            (Ok(whole), ..) => Value::Whole(whole),
            (_, Some(real), _) => Value::Real(real),
            (.., "true" | "yes") => Value::Flag(true),
            (.., "false" | "no") => Value::Flag(false),
            _ => Value::Text(text.into()),
        })
    }

    /// Stands in for a row's text until there is an error to quote it in.
    pub fn unquoted(&self) -> Quote {
        Quote { source: Source::decode(&self.path, self.path.display(), b""), cells: Vec::new() }
    }

    /// Reads the file again as far as a row, for its line and its text.
    pub fn quote(&self, place: Place) -> Quote {
        let find = || {
            let row = rows_of(&self.path, self.delimiter).ok()?.records().nth(place.0 as usize - 1)?.ok()?;
            let (start, mut line, mut last, mut text) = (row.position()?.byte(), 1, 0, Vec::new());
            for (at, byte) in (0..).zip(BufReader::new(text_of(&self.path).ok()?).bytes()) {
                match byte.ok()? {
                    b'\r' | b'\n' if !text.is_empty() => break,
                    b'\n' if last == b'\r' => last = b'\n',
                    end @ (b'\r' | b'\n') => (line, last) = (line + 1, end),
                    other if at >= start => text.push(other),
                    other => last = other,
                }
            }
            let (text, mut from) = (String::from_utf8_lossy(&text).into_owned(), 0);
            let span = |cell: &str| {
                let start = text.get(from..).and_then(|rest| rest.find(cell)).map_or(from, |at| from + at);
                from = start + cell.len() + 1;
                start..start + cell.len()
            };
            let cells = row.iter().map(span).collect();
            let (name, folder) = (self.path.display().to_string(), self.unquoted().source.folder.clone());
            Some(Quote { source: Arc::new(Source { name, text, folder, first_line: line }), cells })
        };
        find().unwrap_or_else(|| self.unquoted())
    }

    /// An error that gives a row's number, quotes it, and underlines a cell.
    pub fn error(&self, place: Place, column: Option<usize>, message: impl Display) -> Error {
        let quote = self.quote(place);
        quote.node(column, Value::Flag(false)).error(format!("row {}: {message}", quote.source.first_line))
    }
}

/// One row as text.
pub struct Quote {
    pub source: Arc<Source>,
    cells: Vec<std::ops::Range<usize>>,
}

impl Quote {
    /// A value that stands in a cell, or else in the whole row.
    pub fn node(&self, column: Option<usize>, value: Value) -> Node {
        let span = column.and_then(|column| self.cells.get(column).cloned());
        Node { value, span: span.unwrap_or(0..self.source.text.len()), source: self.source.clone() }
    }
}
