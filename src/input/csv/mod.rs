//! Tables as spreadsheets, scripts and trackers write them, read a row at a time, so that a log of any length can pass
//! through.

mod cells;
mod dialect;
mod quote;
mod records;

pub use cells::Time;
pub use dialect::Header;
pub use quote::Quote;
pub use records::MAX_LINES;

use super::Node;
use crate::error::{Error, Result};
use csv::StringRecord;
use dialect::Dialect;
use records::{Records, Separator};
use std::cell::Cell;
use std::fmt::Display;
use std::path::{Path, PathBuf};

pub struct Csv {
    pub path: PathBuf,
    dialect: Dialect,
    /// No fewer than its rows.
    lines: usize,
    records: Records,
    /// Each column's name, as it is matched. With no header they are empty.
    pub header: Vec<String>,
    /// With no header, the first row's.
    pub header_place: Place,
    /// How many cells a whole row has.
    width: usize,
    /// Whether a row of one cell starts another section, and so ends the table.
    pub in_sections: bool,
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
    let words =
        bare(text).trim_start_matches('#').split([' ', '\t', '-', '_']).filter(|word| !word.is_empty());
    super::folded(&words.collect::<Vec<_>>().join("_"))
}

/// A space before a quote keeps the parser from seeing it.
fn bare(cell: &str) -> &str {
    cell.trim().trim_matches('"').trim()
}

fn is_number(text: &str) -> bool {
    text.replace(',', ".").replace('−', "-").parse::<f64>().is_ok()
}

fn unreadable(path: &Path, cause: impl Display) -> Error {
    Error::input(format!("cannot read {}: {cause}", path.display()))
}

impl Csv {
    /// Opens the file that `node` names, and stands before its first row of data.
    pub fn open(node: &Node, header: Header, mark: Option<char>) -> Result<Self> {
        let path = node.path()?;
        let failed = |cause: &dyn Display| node.error(unreadable(&path, cause));
        let lines = records::measure(&path).map_err(|cause| failed(&cause))?;
        let dialect =
            Dialect::find(&path, header).map_err(|cause| failed(&cause))?.ok_or_else(|| match header {
                Header::Named(_) => failed(&"the file is empty"),
                Header::ByPlace(least) => failed(&format!("it has no row of numbers with {least} cells")),
            })?;
        let above = dialect.above.len() as u32;
        let named =
            |names: &Vec<String>| names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        Ok(Self {
            lines,
            records: Records::open(&path, dialect.separator, above).map_err(|cause| failed(&cause))?,
            header: dialect.names.clone().unwrap_or_else(|| vec![String::new(); dialect.width]),
            header_place: Place(above + u32::from(dialect.names.is_none())),
            width: dialect.names.as_ref().map_or(dialect.width, named),
            in_sections: false,
            row: StringRecord::new(),
            place: Place(above),
            mark: Cell::new(mark),
            stated_mark: mark.is_some(),
            dialect,
            path,
        })
    }

    /// Another reader of it, which stands where this one does.
    pub fn ahead(&self) -> Result<Self> {
        let records = Records::open(&self.path, self.dialect.separator, self.place.0);
        Ok(Self {
            path: self.path.clone(),
            dialect: self.dialect.clone(),
            records: records.map_err(|cause| unreadable(&self.path, cause))?,
            header: self.header.clone(),
            row: self.row.clone(),
            mark: self.mark.clone(),
            ..*self
        })
    }

    /// Whether any of the rows to come passes a test. A row that is wrong ends the search, and is left to be found again.
    pub fn any_ahead(&self, mut test: impl FnMut(&Self) -> bool) -> Result<bool> {
        let mut ahead = self.ahead()?;
        Ok(std::iter::from_fn(|| ahead.next(false).unwrap_or(false).then(|| test(&ahead)))
            .any(|passed| passed))
    }

    /// The row of data that comes after so many, if there is one. It is found without reading any cell's value.
    pub fn row_after(&self, rows: usize) -> Result<Option<Place>> {
        if self.lines <= rows {
            return Ok(None);
        }
        let mut ahead = self.ahead()?;
        for _ in 0..=rows {
            if !ahead.next(false)? {
                return Ok(None);
            }
        }
        Ok(Some(ahead.place))
    }

    /// The titles, comments and header above the data, each as its cells.
    pub fn above(&self) -> impl DoubleEndedIterator<Item = Vec<&str>> {
        self.dialect.above.iter().map(|row| row.iter().map(bare).collect())
    }

    /// Whether what was taken for its header is a row of numbers.
    pub fn lacks_header(&self) -> bool {
        let numbers =
            |row: Vec<&str>| 2 * row.iter().filter(|cell| is_number(cell)).count() >= row.len().max(3);
        self.above().next_back().is_some_and(numbers)
    }

    /// A column as a remark calls it.
    pub fn called(&self, column: usize) -> String {
        match &*self.header[column] {
            "" => format!("column {}", column + 1),
            name => format!("`{name}`"),
        }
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

    fn is_comment(&self) -> bool {
        let first = self.cell(Some(0));
        let is_header = || self.dialect.names.is_some() && self.dialect.above.last() == Some(&self.row);
        first.starts_with("# ")
            || first.starts_with("```")
            || first.starts_with('#') && (self.dialect.separator == Separator::Spaces || self.is_lone_cell())
            || first.is_empty() && self.is_lone_cell()
            || is_header()
    }

    /// A cell may hold a line break, but not whole rows.
    fn check_quotes(&self) -> Result<()> {
        let Separator::Byte(separator) = self.dialect.separator else { return Ok(()) };
        let like_a_row =
            |line: &str| line.bytes().filter(|&byte| byte == separator).count() + 1 >= self.width.max(2);
        match self.row.iter().position(|cell| cell.split(['\n', '\r']).skip(1).any(like_a_row)) {
            None => Ok(()),
            column => Err(self.error(self.place, column, "a quote opens here, and takes in the rows below")),
        }
    }

    /// Moves to the next row of data, past blank rows, comments and repeats of the header. If rows must be
    /// `whole`, one that stops short is refused: in a log that is a write cut off.
    pub fn next(&mut self, whole: bool) -> Result<bool> {
        loop {
            if !self.records.read(&mut self.row).map_err(|cause| unreadable(&self.path, cause))? {
                return Ok(false);
            }
            self.place.0 = self.place.0.saturating_add(1);
            if self.is_comment() {
                continue;
            } else if self.in_sections && self.is_lone_cell() {
                return Ok(false);
            } else if self.row.as_slice().bytes().any(|byte| byte == b'\n' || byte == b'\r') {
                self.check_quotes()?;
            }
            let extra = (self.width..self.row.len()).find(|&column| !self.cell(Some(column)).is_empty());
            let has_header = self.dialect.names.is_some();
            // Between spaces an empty cell leaves no trace, and all that follow it would be misplaced.
            let whole = whole || self.dialect.separator == Separator::Spaces && !self.is_lone_cell();
            if has_header && extra.is_some_and(|extra| extra >= self.header.len())
                || whole && self.row.len() < self.width
            {
                let other = if has_header { "the header" } else { "the first row" };
                let message = format!("it has {} cells, and {other} has {}", self.row.len(), self.width);
                return Err(self.error(self.place, extra, message));
            }
            return Ok(true);
        }
    }

    /// Whether this row has nothing past its first cell.
    pub fn is_lone_cell(&self) -> bool {
        self.row.iter().skip(1).all(|cell| bare(cell).is_empty())
    }

    pub fn has_numbers(&self) -> bool {
        self.row.iter().any(|cell| is_number(bare(cell)))
    }

    /// A cell of this row. It is empty if the column or the cell is missing.
    pub fn cell(&self, column: Option<usize>) -> &str {
        column.and_then(|column| self.row.get(column)).map_or("", bare)
    }
}
