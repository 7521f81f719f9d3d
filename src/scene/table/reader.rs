//! What every kind of table shares: each row's frame or time, its individual and its place.

use super::clock::{Clock, Counting};
use super::columns;
use super::labels::Labels;
use super::layout::{COLUMNS, Layout, OTHER_COLUMNS};
use super::tints::Tints;
use super::{Allowance, aliases};
use crate::error::Result;
use crate::input::{Bounds, Entry, Place, Quote, Table, Value, column_name};
use crate::scene::MAX_OBJECTS;
use crate::scene::axes::Axes;
use crate::scene::rows::Row;
use crate::scene::spec::{Angles, HEADINGS, TABLE, Up};
use glam::DVec3;

/// The columns that are in the table's unit, besides the place.
const LENGTHS: [&str; 3] = ["length", "diameter", "height"];
const SUMS: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];
/// Each remark on a row means reading the file again.
const MAX_REMARKS: usize = 5;
/// In metres, where a tracker's file has no other unit.
const PIXEL: f64 = 0.01;
const DEGREES: [Bounds; 2] = [Bounds(-360.0, 360.0), Bounds(-90.0, 90.0)];

/// The columns of one sighting. Most rows hold one; a footstep has two, and a row of keypoints one for each part.
#[derive(Clone, Copy)]
struct Sighting {
    when: Option<usize>,
    place: [Option<usize>; 3],
    likelihood: Option<usize>,
}

pub struct Reader<'a> {
    pub layout: Layout,
    pub entry: Table<'a>,
    /// In metres, for each of the file's axes.
    pub unit: DVec3,
    pub angles: Angles,
    pub clock: Clock,
    pub names: Labels,
    pub remarks: Vec<String>,
    pub name: Option<usize>,
    pub tints: Tints,
    pub is_y_down: bool,
    pub is_in_pixels: bool,
    /// A row is left out if this column holds this word.
    pub hidden: Option<(usize, &'static str)>,
    /// How many sightings had no place, and how many were left out for what else their rows say.
    pub missed: usize,
    pub dropped: usize,
    /// Which of this row's sightings is in hand.
    pub sighting: usize,
    sightings: Vec<Sighting>,
    /// The columns that are keys of an object in a scene file.
    keys: Vec<(String, usize)>,
    tuple: Option<usize>,
    in_degrees: bool,
    axes: Axes,
    shift: DVec3,
    height: f64,
    least_likelihood: f64,
    room: usize,
    unquoted: Quote,
}

/// Whether a key of a table's entry describes its objects, and not the file.
pub fn is_object_key(key: &str) -> bool {
    key != "kind" && [&TABLE, &HEADINGS].iter().all(|own| own.find(key).is_none())
}

fn sightings(layout: &Layout) -> Vec<Sighting> {
    let column = |key: &str| layout.found.get(key);
    let when = column("frame").or(column("time"));
    if !layout.parts.is_empty() {
        return layout
            .parts
            .iter()
            .map(|part| Sighting { when, place: part.place, likelihood: part.likelihood })
            .collect();
    }
    let place = [column("x").or(column("lon")), column("y").or(column("lat")), column("z")];
    let end = |when| Sighting {
        when: Some(when),
        place: ["end_x", "end_y", "end_z"].map(column),
        likelihood: None,
    };
    [Sighting { when, place, likelihood: None }].into_iter().chain(column("end_time").map(end)).collect()
}

fn clock(entry: &Table, layout: &Layout) -> Result<Clock> {
    let step = entry.given_number("frame_step")?;
    let counting = match (layout.found.get("time"), layout.found.get("frame"), layout.rate) {
        (Some(time), ..) => {
            Counting::Seconds(layout.units[time].as_deref().and_then(aliases::seconds).unwrap_or(1.0))
        }
        (_, Some(_), Some(rate)) => Counting::Seconds(rate.recip()),
        (_, Some(_), None) => step.map_or(Counting::Frames, Counting::Steps),
        _ if layout.parts.is_empty() => Counting::Nothing,
        _ => Counting::Rows,
    };
    Ok(Clock::new(counting, entry.number("speed")?, layout.found.get("date")))
}

fn angles(entry: &Table, layout: &Layout) -> Result<Angles> {
    let unit = layout.found.get("heading").and_then(|column| layout.units[column].as_deref());
    Ok(match entry.get("angles") {
        Some(_) => entry.word("angles")?,
        None if !layout.is_plain && unit.is_some_and(|unit| unit.starts_with("rad")) => Angles::Radians,
        None if layout.tool.compass || layout.found.get("lon").is_some() => Angles::Compass,
        None => Angles::Degrees,
    })
}

impl<'a> Reader<'a> {
    /// `own` are the columns that the kind reads itself, and `keys` those that `with_keys` gathers.
    pub fn new(entry: Table<'a>, own: &[&str], keys: &[&str], allowance: Allowance) -> Result<Self> {
        let known = [&COLUMNS[..], &OTHER_COLUMNS, own, keys].concat();
        for Entry { key, label, .. } in entry.named("columns")? {
            if !["from", "to"].contains(&key.as_str()) || entry.get("links").is_none() {
                label.among("column", known.iter().copied())?;
            }
        }
        let layout = Layout::find(&entry, &[own, keys].concat(), own.contains(&"joint"))?;
        let tinted = entry.read("color_by", |node| {
            let name = column_name(node.text()?);
            layout
                .csv
                .column(&name)?
                .or(layout.found.get(&name))
                .map_or_else(|| columns::named_by(&layout.csv, node), Ok)
        })?;
        let (sightings, tuple) = (sightings(&layout), layout.found.get("at"));
        let (in_degrees, tool) = (layout.found.get("lon").is_some(), layout.tool);
        let is_y_down = tool.y_down && !layout.is_plain && entry.get("up").is_none();
        let mut axes = Axes::read(&entry, if is_y_down { Up::MinusZ } else { Up::Z })?;
        axes.turn = if in_degrees { glam::DMat3::IDENTITY } else { axes.turn };
        // An axis with no unit of its own has the first one's.
        let stated = |column: Option<usize>| column.and_then(|column| layout.units[column].as_deref());
        let usual = stated(sightings[0].place[0].or(tuple)).or(tool.unit.filter(|_| !layout.is_plain));
        let units =
            sightings[0].place.map(|own| stated(own).or(usual).filter(|_| entry.get("unit").is_none()));
        let is_in_pixels = units[0].is_some_and(|unit| unit == "px" || unit.starts_with("pixel"));
        let metres = |unit: Option<&str>| {
            unit.and_then(aliases::metres).unwrap_or(if is_in_pixels { PIXEL } else { axes.unit })
        };
        let mut reader = Self {
            unit: units.map(metres).into(),
            angles: angles(&entry, &layout)?,
            clock: clock(&entry, &layout)?,
            names: Labels::default(),
            remarks: Vec::new(),
            name: layout.found.get("name"),
            tints: Tints::new(&entry, tinted)?,
            is_y_down,
            is_in_pixels,
            hidden: tool.hidden.and_then(|(stem, word)| Some((layout.stem(stem)?, word))),
            missed: 0,
            dropped: 0,
            sighting: sightings.len(),
            sightings,
            keys: layout.found.0.iter().filter(|own| keys.contains(&&*own.0)).cloned().collect(),
            tuple,
            in_degrees,
            axes,
            shift: entry.point("at")?,
            height: entry.number("z")?,
            least_likelihood: entry.number("min_likelihood")?,
            room: allowance.room,
            unquoted: layout.csv.unquoted(),
            layout,
            entry,
        };
        reader.remark_on_columns(&known, allowance.is_alone);
        reader.remark_on_idle_keys();
        Ok(reader)
    }

    pub fn column(&self, key: &str) -> Option<usize> {
        self.layout.found.get(key)
    }

    pub fn is_animated(&self) -> bool {
        self.clock.counting != Counting::Nothing
    }

    /// Where the table is moved to, if its rows are not yet there: longitudes and latitudes wait for their origin.
    pub fn pending_shift(&self) -> Option<DVec3> {
        self.in_degrees.then_some(self.shift)
    }

    fn next_row(&mut self) -> Result<bool> {
        let animated = self.is_animated();
        while self.layout.csv.next(animated)? {
            // Under its data a spreadsheet may have a sum or a footnote, whose words are in the first column.
            let (csv, first) = (&self.layout.csv, self.layout.csv.cell(Some(0)));
            let sum =
                !animated && SUMS.iter().any(|word| word.eq_ignore_ascii_case(first.trim_end_matches(':')));
            if !(sum || csv.is_lone_cell() && (self.name == Some(0) || !self.layout.found.uses(0))) {
                self.clock.next_row();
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

    /// The next sighting that has a place. Its individual is `name`, or else the one that its row names.
    pub fn next(&mut self, name: Option<u32>) -> Result<Option<Row<()>>> {
        loop {
            self.sighting += 1;
            if self.sighting >= self.sightings.len() {
                self.sighting = 0;
                if !self.next_row()? {
                    return Ok(None);
                }
            }
            let sighting = self.sightings[self.sighting];
            match self.place(&sighting)? {
                None => self.missed += 1,
                Some(_) if self.is_dropped(&sighting)? => self.dropped += 1,
                Some(at) => return self.row(at, sighting.when, name).map(Some),
            }
        }
    }

    fn is_dropped(&self, sighting: &Sighting) -> Result<bool> {
        let csv = &self.layout.csv;
        Ok(self.hidden.is_some_and(|(column, word)| csv.cell(Some(column)).eq_ignore_ascii_case(word))
            || self.layout.tool.drops_unnamed && self.name.is_some() && csv.is_missing(self.name)
            || csv
                .reading(sighting.likelihood, Bounds(-1e9, 1e9))?
                .is_some_and(|own| own < self.least_likelihood))
    }

    /// Refuses at once a table with too many rows, each of which is to be an object.
    pub fn check_room(&self) -> Result<()> {
        self.layout.csv.row_after(self.room)?.map_or(Ok(()), |place| Err(self.overfull(place)))
    }

    fn overfull(&self, place: Place) -> crate::Error {
        self.layout.csv.error(place, None, format!("a scene may have {MAX_OBJECTS} objects at most"))
    }

    /// Trackers and clocks miss fixes. In any other log that leaves no coordinate, and to lack only one is a fault.
    fn is_missed(&self, sighting: &Sighting) -> bool {
        let csv = &self.layout.csv;
        let level = [0, 3 - self.axes.vertical()].map(|axis| sighting.place[axis]);
        let is_missing = |column: &Option<usize>| column.is_some() && csv.is_missing(*column);
        match self.clock.counting {
            Counting::Seconds(_) => level.iter().any(is_missing) || is_missing(&sighting.when),
            _ if self.in_degrees || !self.layout.parts.is_empty() => level.iter().any(is_missing),
            Counting::Nothing => false,
            _ => level.iter().all(is_missing),
        }
    }

    /// In metres, or in degrees and metres.
    fn place(&self, sighting: &Sighting) -> Result<Option<DVec3>> {
        if self.is_missed(sighting) {
            return Ok(None);
        }
        let (csv, mut given, mut lift) = (&self.layout.csv, DVec3::ZERO, 0.0);
        let within = |unit: f64| Bounds(-1e9 / unit, 1e9 / unit);
        let tuple = match self.tuple.map(|column| csv.tuple(column, within(self.unit.x))).transpose()? {
            Some(None) if self.is_animated() => return Ok(None),
            Some(None) => return Err(csv.error(csv.place, self.tuple, "its place is empty")),
            tuple => tuple.flatten().unwrap_or_default(),
        };
        for (axis, &column) in sighting.place.iter().enumerate() {
            let (bounds, unit) = match DEGREES.get(axis).filter(|_| self.in_degrees) {
                Some(&bounds) => (bounds, 1.0),
                None => (within(self.unit[axis]), self.unit[axis]),
            };
            let is_height = axis == self.axes.vertical();
            let value = if is_height && !self.layout.is_plain {
                csv.reading(column, bounds)?
            } else {
                csv.number(column, bounds)?
            };
            match tuple.get(axis).copied().or(value) {
                Some(value) => given[axis] = value * unit,
                None if is_height => lift = self.height,
                // To draw it at 0 would be a lie.
                None if column.is_some() => {
                    return Err(csv.error(
                        csv.place,
                        column,
                        format!("`{}` is empty", ["x", "y", "z"][axis]),
                    ));
                }
                None => {}
            }
        }
        Ok(Some(
            self.axes.turn * given + DVec3::Z * lift + if self.in_degrees { DVec3::ZERO } else { self.shift },
        ))
    }

    fn row(&mut self, at: DVec3, when: Option<usize>, name: Option<u32>) -> Result<Row<()>> {
        let csv = &self.layout.csv;
        let frame = self.clock.read(csv, when)?;
        let in_header = self.layout.parts.get(self.sighting).map(|part| part.individual.as_deref());
        let name = match (name, in_header.flatten().unwrap_or(csv.cell(self.name))) {
            (Some(name), _) => name,
            // A tracker of keypoints gives a lone animal no name.
            (None, "") if self.name.is_some() && in_header.is_none() => {
                return Err(csv.error(csv.place, self.name, "`name` is empty"));
            }
            // Two names that differ only in an accent would be taken for one.
            (None, text) if !text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER) => {
                return Err(csv.error(csv.place, self.name, "this name cannot be read"));
            }
            (None, text) => self.names.number(text),
        };
        if name as usize >= self.room {
            return Err(self.overfull(csv.place));
        }
        Ok(Row { at, frame, name, place: csv.place, tint: self.tints.of_row(csv)?, own: () })
    }

    /// Writes this row's cells under the object's keys into `text`, which is the same for rows that look alike.
    pub fn look(&self, text: &mut String) {
        text.clear();
        self.keys.iter().for_each(|key| text.extend([self.layout.csv.cell(Some(key.1)), "\0"]));
    }

    /// Reads this row's cells as the keys of an object in a scene file, laid over the entry's own.
    pub fn with_keys<T>(&self, mut read: impl FnMut(Table) -> Result<T>) -> Result<T> {
        let mut attempt = |quote: &Quote| {
            let mut entries = Vec::new();
            for (key, column) in self.keys.iter().filter(|key| !self.layout.csv.cell(Some(key.1)).is_empty())
            {
                let value = match (self.layout.csv.value(*column)?, key.as_str()) {
                    (Value::Whole(n), key) if LENGTHS.contains(&key) => Value::Real(n as f64 * self.unit.x),
                    (Value::Real(n), key) if LENGTHS.contains(&key) => Value::Real(n * self.unit.x),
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
        attempt(&self.unquoted).or_else(|_| attempt(&self.layout.csv.quote(self.layout.csv.place)))
    }
}
