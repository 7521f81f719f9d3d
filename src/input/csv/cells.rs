//! A table's cells as numbers, points and times.

use super::Csv;
use super::records::Separator;
use crate::error::Result;
use crate::input::{Bounds, Value};
use jiff::fmt::temporal::Pieces;

/// What tools write for a reading that they lack.
const MISSING: [&str; 11] = ["", "na", "nan", "-nan", "n/a", "#n/a", "null", "none", "inf", "-inf", "<na>"];

/// A time as a cell gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Time {
    /// In the column's unit.
    Number(f64),
    /// Seconds since midnight or since the start, from `12:30:05`.
    Clock(f64),
    /// Nanoseconds since 1970. With no zone it is taken for UTC.
    Stamp(i128),
}

fn stamp(text: &str) -> Option<i128> {
    let text = text.trim_end_matches("UTC").replace('/', "-").replace(" +", "+").replace(" -", "-");
    let pieces = Pieces::parse(text.trim_end()).ok()?;
    let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    Some(
        pieces.to_numeric_offset().unwrap_or(jiff::tz::Offset::UTC).to_timestamp(civil).ok()?.as_nanosecond(),
    )
}

fn clock(text: &str) -> Option<f64> {
    let part = |part: &str| part.replace(',', ".").parse().ok().filter(|n: &f64| (0.0..1e9).contains(n));
    let parts: Vec<f64> = text.split(':').map(part).collect::<Option<_>>()?;
    (parts.len() == 3).then(|| parts.iter().fold(0.0, |sum, part| sum * 60.0 + part))
}

impl Csv {
    pub fn is_missing(&self, column: Option<usize>) -> bool {
        let text = self.cell(column);
        !text.ends_with(|c: char| c.is_ascii_digit())
            && MISSING.iter().any(|word| word.eq_ignore_ascii_case(text))
    }

    /// A cell as a number, or `None` if it is empty or says that there is none.
    pub fn reading(&self, column: Option<usize>, bounds: Bounds) -> Result<Option<f64>> {
        if self.is_missing(column) { Ok(None) } else { self.number(column, bounds) }
    }

    /// Whether a cell is written as `(1, 2)`, `[1. 2.]` or `POINT (1 2)`.
    pub fn is_tuple(&self, column: usize) -> bool {
        self.cell(Some(column)).ends_with([')', ']'])
    }

    /// The two or three numbers in such a cell, or `None` if any is missing.
    pub fn tuple(&self, column: usize, bounds: Bounds) -> Result<Option<Vec<f64>>> {
        let text = self.cell(Some(column));
        let inner = text.split_once(['(', '[']).map_or("", |(_, inner)| inner);
        let separator = [";", ", ", ","].into_iter().find(|mark| inner.contains(mark)).unwrap_or(" ");
        // NumPy wraps each number in the name of its type.
        let words = inner.split(separator).filter_map(|word| word.rsplit(['(', '[']).next());
        let words = words.map(|word| word.trim_matches([')', ']', ' '])).filter(|word| !word.is_empty());
        if self.is_missing(Some(column)) || words.clone().any(|word| MISSING.contains(&&*word.to_lowercase()))
        {
            return Ok(None);
        }
        let number = |word: &str| {
            word.replace(',', ".")
                .replace('−', "-")
                .parse()
                .ok()
                .filter(|n| (bounds.0..=bounds.1).contains(n))
        };
        let numbers =
            words.map(number).collect::<Option<Vec<f64>>>().filter(|all| matches!(all.len(), 2 | 3));
        let wrong =
            || self.error(self.place, Some(column), format!("expected (x, y) or (x, y, z), found `{text}`"));
        numbers.map(Some).ok_or_else(wrong)
    }

    /// A cell as a time, or `None` if it is not written as one. A clock's reading is on the `date` in another column.
    pub fn time(&self, column: usize, date: Option<usize>) -> Result<Option<Time>> {
        let text = self.cell(Some(column));
        if let Some(number) = self.parse(Some(column))? {
            return Ok((number.abs() <= 1e19).then_some(Time::Number(number)));
        }
        Ok(match (clock(text), date) {
            (Some(seconds), None) => Some(Time::Clock(seconds)),
            (Some(seconds), date) => {
                stamp(self.cell(date)).map(|day| Time::Stamp(day + (seconds * 1e9).round() as i128))
            }
            (None, _) => stamp(text).map(Time::Stamp),
        })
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
            self.dialect.separator != Separator::Byte(b';')
                && part.len() == 3
                && (1..=3).contains(&whole.len())
                && whole != "0"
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
}
