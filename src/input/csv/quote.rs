//! Errors that quote a table's row. Its line is found by reading the file again.

use super::records::{Records, text_of};
use super::{Csv, Place};
use crate::error::Error;
use crate::input::{Node, Source, Value};
use std::fmt::Display;
use std::io::{BufReader, Read};
use std::sync::Arc;

impl Csv {
    /// Stands in for a row's text until there is an error to quote it in.
    pub fn unquoted(&self) -> Quote {
        Quote { source: Source::decode(&self.path, self.path.display(), b""), cells: Vec::new() }
    }

    /// Reads the file again as far as a row, for its line and its text.
    pub fn quote(&self, place: Place) -> Quote {
        let find = || {
            let mut row = csv::StringRecord::new();
            Records::open(&self.path, self.dialect.separator, place.0 - 1).ok()?.read(&mut row).ok()?;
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
