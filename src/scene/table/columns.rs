//! The columns that go by our own names, or by those that an entry's `columns` gives.

use crate::error::Result;
use crate::input::{Csv, Entry, Header, Node, Table, Value, column_name, unknown};
use crate::scene::spec::Decimal;

/// Each of our names that a file has a column for.
#[derive(Clone, Default)]
pub struct Found(pub Vec<(String, usize)>);

impl Found {
    pub fn get(&self, key: &str) -> Option<usize> {
        self.0.iter().find(|own| own.0 == key).map(|own| own.1)
    }

    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.get(key).is_some())
    }

    pub fn uses(&self, column: usize) -> bool {
        self.0.iter().any(|own| own.1 == column)
    }

    pub fn set(&mut self, key: &str, column: Option<usize>) {
        self.0.retain(|own| own.0 != key);
        self.0.extend(column.map(|column| (key.to_owned(), column)));
    }
}

pub fn is_place(entry: &Entry) -> bool {
    matches!(entry.node.value, Value::Whole(_) | Value::Real(_))
}

fn place(entry: &Entry) -> Result<usize> {
    Ok(entry.node.whole(1, 100_000)? as usize)
}

/// Opens a file. Its header is the row with the most of `given` and `known` and the best `score`; or, if `given` has only
/// places, it need have none.
pub fn open(
    entry: &Table,
    file: &Node,
    given: &[&Entry],
    known: &[&str],
    score: &dyn Fn(&[String]) -> usize,
) -> Result<Csv> {
    let theirs: Vec<String> = given
        .iter()
        .filter(|own| own.node.is_text())
        .map(|own| own.node.text().map(column_name))
        .collect::<Result<_>>()?;
    let score = |names: &[String]| {
        names.iter().filter(|name| theirs.contains(name) || known.contains(&name.as_str())).count()
            + score(names)
    };
    let places: Vec<usize> =
        given.iter().filter(|own| is_place(own)).map(|own| place(own)).collect::<Result<_>>()?;
    let header = match places.into_iter().max() {
        Some(last) if theirs.is_empty() => Header::ByPlace(last),
        _ => Header::Named(&score),
    };
    Csv::open(file, header, decimal_mark(entry)?)
}

pub fn decimal_mark(entry: &Table) -> Result<Option<char>> {
    let mark = entry.read("decimal", |node| node.named::<Decimal>("decimal mark"))?;
    Ok(mark.map(|mark| if mark == Decimal::Comma { ',' } else { '.' }))
}

/// The column that a name or a place stands for.
pub fn named_by(csv: &Csv, node: &Node) -> Result<usize> {
    if !node.is_text() {
        return Ok(node.whole(1, csv.header.len() as i128)? as usize - 1);
    }
    let names = csv.header.iter().map(String::as_str).filter(|name| !name.is_empty());
    let (text, found) = (node.text()?, csv.column(&column_name(node.text()?))?);
    found.ok_or_else(|| node.error(unknown("column", text, names)))
}

/// The columns that are `given`, and those of `ours` that the file has. One that is given as `false` is left unread.
pub fn find(csv: &Csv, given: &[&Entry], ours: &[&str]) -> Result<Found> {
    let mut found = Found::default();
    for own in given.iter().filter(|own| !matches!(own.node.value, Value::Flag(false))) {
        found.set(&own.key, Some(named_by(csv, &own.node)?));
    }
    let renamed = found.clone();
    for key in ours.iter().filter(|key| given.iter().all(|own| own.key != **key)) {
        // A column that has been put to another use no longer has its usual one.
        found.set(key, csv.column(key)?.filter(|&column| !renamed.uses(column)));
    }
    Ok(found)
}
