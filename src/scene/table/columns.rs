//! What every kind of table shares: finding its columns under the user's names, and each row's frame, individual
//! and place.

use super::labels::Labels;
use super::tints::Tints;
use crate::error::Result;
use crate::input::{Bounds, Csv, Entry, Node, Place, Quote, Table, Value, column_name, unknown};
use crate::scene::axes::Axes;
use crate::scene::catalogue::Catalogue;
use crate::scene::rows::{Row, Rows};
use crate::scene::spec::{Decimal, HEADINGS, TABLE, Up};
use crate::scene::{MAX_FRAMES, MAX_OBJECTS};
use glam::DVec3;
use rayon::prelude::*;

const COLUMNS: [&str; 5] = ["frame", "name", "x", "y", "z"];
/// The columns that are in the table's unit, besides the place.
const LENGTHS: [&str; 3] = ["length", "diameter", "height"];
/// A frame's number may miss a whole step by this share of one, as a clock's does.
const JITTER: f64 = 0.3;
const SUMS: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];
/// Each remark on a row means reading the file again.
const MAX_REMARKS: usize = 5;

pub struct Reader<'a> {
    pub csv: Csv,
    pub entry: Table<'a>,
    pub axes: Axes,
    pub names: Labels,
    pub remarks: Vec<String>,
    /// Each of our names that the file has a column for.
    found: Vec<(String, usize)>,
    /// Those of them that are keys of an object in a scene file.
    keys: Vec<(String, usize)>,
    pub frame: Option<usize>,
    pub name: Option<usize>,
    place: [Option<usize>; 3],
    shift: DVec3,
    height: f64,
    step: Option<f64>,
    /// The first row's frame, as the file has it.
    base: Option<f64>,
    pub tints: Tints,
    room: usize,
    unquoted: Quote,
}

/// Whether a key of a table's entry describes its objects, and not the file.
pub fn is_object_key(key: &str) -> bool {
    key != "kind" && [&TABLE, &HEADINGS].iter().all(|own| own.find(key).is_none())
}

/// Opens a file whose columns go by `ours`, unless the entry's `columns` gives them other names. Returns each one
/// that it has. `others` are names to know besides.
pub fn open(
    entry: &Table,
    file: &Node,
    ours: &[&str],
    others: &[String],
) -> Result<(Csv, Vec<(String, usize)>)> {
    let renamed = entry.named("columns")?;
    let theirs = |key: &&str| match renamed.iter().find(|own| own.key == *key) {
        Some(own) => Ok(column_name(own.node.text()?)),
        // A column that has been put to another use no longer has its usual one.
        None if renamed.iter().any(|own| own.node.text().is_ok_and(|text| column_name(text) == *key)) => {
            Ok(String::new())
        }
        None => Ok((*key).to_owned()),
    };
    let theirs: Vec<String> = ours.iter().map(theirs).collect::<Result<_>>()?;
    let known: Vec<String> = theirs.iter().chain(others).filter(|name| !name.is_empty()).cloned().collect();
    let mark = entry.read("decimal", |node| node.named::<Decimal>("decimal mark"))?;
    let mark = mark.map(|mark| if mark == Decimal::Comma { ',' } else { '.' });
    let csv = Csv::open(file, &known, mark)?;
    let mut found = Vec::new();
    for (key, name) in ours.iter().zip(&theirs).filter(|(_, name)| !name.is_empty()) {
        found.extend(csv.column(name)?.map(|column| ((*key).to_owned(), column)));
    }
    Ok((csv, found))
}

impl<'a> Reader<'a> {
    /// `own` are the columns that the kind reads itself, and `keys` those that `with_keys` gathers.
    pub fn new(entry: Table<'a>, own: &[&str], keys: &[&str], room: usize) -> Result<Self> {
        let ours = [&COLUMNS, own, keys].concat();
        let tinted = entry.read("color_by", |node| node.text().map(column_name))?;
        let (csv, found) = open(&entry, entry.need("file")?, &ours, tinted.as_slice())?;
        let column = |key: &str| found.iter().find(|own| own.0 == key).map(|own| own.1);
        let missing = |node: &Node| {
            let names = csv.header.iter().map(String::as_str).filter(|name| !name.is_empty());
            Ok(node.error(unknown("column", node.text()?, names)))
        };
        for Entry { key, label, node } in entry.named("columns")? {
            if !["from", "to"].contains(&key.as_str()) || entry.get("links").is_none() {
                label.among("column", ours.iter().copied())?;
                column(key).map_or_else(|| Err(missing(node)?), Ok)?;
            }
        }
        let tinted = match tinted {
            Some(name) => Some(
                csv.column(&name)?
                    .or(column(&name))
                    .map_or_else(|| Err(missing(entry.about("color_by"))?), Ok)?,
            ),
            None => None,
        };
        let place = ["x", "y", "z"].map(column);
        if place == [None; 3] {
            let message = "no column is called `x`, `y` or `z`: name yours with `columns = { x = \"…\" }`";
            return Err(csv.error(csv.header_place, None, message));
        }
        let skipped: Vec<String> = (0..csv.header.len())
            .filter(|&n| !csv.header[n].is_empty() && tinted != Some(n) && found.iter().all(|own| own.1 != n))
            .map(|n| format!("`{}`", csv.header[n]))
            .collect();
        let remark = |_| {
            let (file, known) = (csv.unquoted().source.name.clone(), ours.join(", "));
            format!("{file}: skipped the columns {}. Known: {known}", skipped.join(", "))
        };
        Ok(Self {
            axes: Axes::read(&entry, Up::Z)?,
            names: Labels::default(),
            remarks: skipped.first().map(remark).into_iter().collect(),
            keys: found.iter().filter(|own| keys.contains(&&*own.0)).cloned().collect(),
            frame: column("frame"),
            name: column("name"),
            place,
            shift: entry.point("at")?,
            height: entry.number("z")?,
            step: entry.given_number("frame_step")?,
            base: None,
            tints: Tints::new(&entry, tinted)?,
            room,
            unquoted: csv.unquoted(),
            found,
            csv,
            entry,
        })
    }

    pub fn column(&self, key: &str) -> Option<usize> {
        self.found.iter().find(|own| own.0 == key).map(|own| own.1)
    }

    pub fn next(&mut self) -> Result<bool> {
        while self.csv.next(self.frame.is_some())? {
            // Under its data a spreadsheet may have a sum or a footnote, whose words are in the first column.
            let (csv, first) = (&self.csv, self.csv.cell(Some(0)));
            let free_text = self.name == Some(0) || self.found.iter().all(|own| own.1 != 0);
            let sum = SUMS.iter().any(|word| word.eq_ignore_ascii_case(first.trim_end_matches(':')));
            if !(sum && self.frame.is_none() || free_text && csv.is_lone_cell()) {
                return Ok(true);
            }
            if self.remarks.len() < MAX_REMARKS {
                let what = if sum { "sums up the others" } else { "holds only a name or a note" };
                self.remarks
                    .push(csv.error(csv.place, Some(0), format!("skipped, as it {what}")).to_string());
            }
        }
        Ok(false)
    }

    /// Refuses at once a table with too many rows, each of which is to be an object.
    pub fn check_room(&self) -> Result<()> {
        self.csv.row_after(self.room)?.map_or(Ok(()), |place| Err(self.overfull(place)))
    }

    fn overfull(&self, place: Place) -> crate::Error {
        self.csv.error(place, None, format!("a scene may have {MAX_OBJECTS} objects at most"))
    }

    /// What this row has in common with any other. Its individual is `name`, or else the one that it names.
    pub fn row(&mut self, name: Option<u32>) -> Result<Row<()>> {
        let csv = &self.csv;
        let empty =
            |column: Option<usize>, what: &str| csv.error(csv.place, column, format!("`{what}` is empty"));
        let (mut given, mut lift) = (DVec3::ZERO, 0.0);
        for (axis, &column) in self.place.iter().enumerate() {
            match csv.number(column, Bounds(-1e9 / self.axes.unit, 1e9 / self.axes.unit))? {
                Some(value) => given[axis] = value * self.axes.unit,
                None if axis == self.axes.vertical() => lift = self.height,
                // In a log a gap is a lost reading, and drawing it at 0 would be a lie.
                None if column.is_some() && self.frame.is_some() => {
                    return Err(empty(column, ["x", "y", "z"][axis]));
                }
                None => {}
            }
        }
        let mut frame = 0.0;
        if self.frame.is_some() {
            let value =
                csv.number(self.frame, Bounds(-1e18, 1e18))?.ok_or_else(|| empty(self.frame, "frame"))?;
            let steps = (value - *self.base.get_or_insert(value)) / self.step.unwrap_or(1.0);
            frame = steps.round();
            let cause = match self.step {
                None if value.fract() != 0.0 => {
                    "is not a whole number: if the column is a time, give `frame_step`"
                }
                Some(_) if (steps - frame).abs() > JITTER => {
                    "is no whole number of `frame_step`s from the first row's"
                }
                _ if frame.abs() >= MAX_FRAMES.into() => &format!(
                    "makes the film longer than {MAX_FRAMES} frames: if frames count in steps, give `frame_step`"
                ),
                _ => "",
            };
            if !cause.is_empty() {
                return Err(csv.error(csv.place, self.frame, format!("frame {value} {cause}")));
            }
        }
        let name = match (name, csv.cell(self.name)) {
            (Some(name), _) => name,
            (None, "") if self.name.is_some() => return Err(empty(self.name, "name")),
            // Two names that differ only in an accent would be taken for one.
            (None, text) if !text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER) => {
                return Err(csv.error(csv.place, self.name, "this name cannot be read"));
            }
            (None, text) => self.names.number(text),
        };
        if name as usize >= self.room {
            return Err(self.overfull(csv.place));
        }
        let at = self.axes.turn * given + DVec3::Z * lift + self.shift;
        Ok(Row { at, frame: frame as i32, name, place: csv.place, tint: self.tints.of_row(csv)?, own: () })
    }

    /// Writes this row's cells under the object's keys into `text`, which is the same for rows that look alike.
    pub fn look(&self, text: &mut String) {
        text.clear();
        self.keys.iter().for_each(|key| text.extend([self.csv.cell(Some(key.1)), "\0"]));
    }

    /// Reads this row's cells as the keys of an object in a scene file, laid over the entry's own.
    pub fn with_keys<T>(&self, mut read: impl FnMut(Table) -> Result<T>) -> Result<T> {
        let mut attempt = |quote: &Quote| {
            let mut entries = Vec::new();
            for (key, column) in self.keys.iter().filter(|key| !self.csv.cell(Some(key.1)).is_empty()) {
                let value = match (self.csv.value(*column)?, key.as_str()) {
                    (Value::Whole(n), key) if LENGTHS.contains(&key) => {
                        Value::Real(n as f64 * self.axes.unit)
                    }
                    (Value::Real(n), key) if LENGTHS.contains(&key) => Value::Real(n * self.axes.unit),
                    (Value::Whole(n @ (0 | 1)), "snap") => Value::Flag(n == 1),
                    (Value::Text(names), "props" | "hide") => Value::List(
                        names
                            .split_whitespace()
                            .map(|name| quote.node(Some(*column), Value::Text(name.into())))
                            .collect(),
                    ),
                    (value, _) => value,
                };
                let node = quote.node(Some(*column), value);
                entries.push(Entry { key: key.clone(), label: node.clone(), node });
            }
            // The first of a key is the one that is read.
            let own = self.entry.node.entries()?.iter().filter(|own| is_object_key(&own.key));
            entries.extend(own.cloned());
            read(quote.node(None, Value::Table(entries)).unchecked_table(self.entry.def)?)
        };
        // Finding a row's line means reading the file again, so that waits for an error.
        attempt(&self.unquoted).or_else(|_| attempt(&self.csv.quote(self.csv.place)))
    }

    /// Sorts the rows by individual, frame and `order`, and refuses two that are alike in all three.
    pub fn finish<T: Send>(
        &mut self,
        mut all: Vec<Row<T>>,
        order: impl Fn(&T) -> u32 + Sync,
        catalogue: &mut Catalogue,
    ) -> Result<Rows<T>> {
        let key = |row: &Row<T>| (row.name, row.frame, order(&row.own));
        all.par_sort_unstable_by_key(|row| (key(row), row.place));
        let twins = all.windows(2).filter(|pair| key(&pair[0]) == key(&pair[1]));
        if let Some((second, first)) = twins.map(|pair| (pair[1].place, pair[0].place)).min() {
            let same: Vec<&str> =
                ["frame", "name", "joint"].into_iter().filter(|key| self.column(key).is_some()).collect();
            let advice =
                if self.name.is_none() { ": tell individuals apart with a `name` column" } else { "" };
            let first = self.csv.quote(first).source.first_line;
            return Err(self.csv.error(
                second,
                None,
                format!("row {first} has the same {}{advice}", same.join(" and ")),
            ));
        }
        let frames = || all.iter().map(|row| (row.frame, row.place));
        let ((first, _), (last, place)) =
            (frames().min().unwrap_or_default(), frames().max().unwrap_or_default());
        if last - first >= MAX_FRAMES as i32 {
            return Err(self.csv.error(
                place,
                self.frame,
                format!("this makes the film longer than {MAX_FRAMES} frames"),
            ));
        }
        let mut seen = vec![false; (last - first + 1) as usize];
        for row in &mut all {
            row.frame -= first;
            seen[row.frame as usize] = true;
        }
        let (file, empty) = (&self.unquoted.source.name, seen.iter().filter(|&&seen| !seen).count());
        if all.is_empty() {
            self.remarks.push(format!("{file} has no rows below its header"));
        } else if empty > 0 {
            let advice = "if frames count in steps, give `frame_step`";
            self.remarks.push(format!("{file}: {empty} of its {} frames have no rows; {advice}", seen.len()));
        }
        let starts =
            (0..all.len()).filter(|&n| n == 0 || all[n].name != all[n - 1].name).chain([all.len()]).collect();
        Ok(Rows {
            starts,
            all,
            first: (self.base.unwrap_or(0.0) / self.step.unwrap_or(1.0)).round().clamp(-1e18, 1e18) as i64
                + i64::from(first),
            frames: seen.len() as u32,
            tints: self.tints.materials(&self.entry, catalogue)?,
        })
    }
}

impl Row<()> {
    pub fn with<T>(self, own: T) -> Row<T> {
        Row { at: self.at, frame: self.frame, name: self.name, place: self.place, tint: self.tint, own }
    }
}
