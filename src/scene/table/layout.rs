//! Works out what a file's columns hold, where they go neither by our names nor by those that the entry gives.
//!
//! A file whose places are in `x`, `y` and `z` is *plain*: it may have been written for us, with other columns that mean
//! nothing here. Nothing is guessed of it unless its rows show that it cannot be meant otherwise.

use super::aliases::{self, stem_and_unit};
use super::columns::{self, Found};
use super::keypoints::{self, Part};
use super::tools::{self, SWC_COLUMNS, Tool};
use crate::error::Result;
use crate::input::{Bounds, Csv, Entry, Header, Table, column_name, extension};
use crate::scene::MAX_OBJECTS;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};

/// Every kind of table has these, and the others only by a guess or the entry's `columns`.
pub const COLUMNS: [&str; 5] = ["frame", "name", "x", "y", "z"];
pub const OTHER_COLUMNS: [&str; 4] = ["time", "lon", "lat", "at"];
const POSITIONS: [&str; 6] = ["x", "y", "z", "lon", "lat", "at"];
/// Rows of labels and units under a header.
const MAX_SUBHEADERS: usize = 4;
/// A doubt that a sound file would never settle is given up after so many rows.
const GLANCE: usize = 100_000;
/// In metres.
const BODY_HEIGHTS: Bounds = Bounds(0.5, 2.5);

pub struct Layout {
    /// It stands before the first row of data.
    pub csv: Csv,
    pub found: Found,
    pub parts: Vec<Part>,
    pub tool: Tool,
    /// For each column.
    pub units: Vec<Option<String>>,
    /// Frames a second, if the file says.
    pub rate: Option<f64>,
    pub is_plain: bool,
    /// Whether any column was taken for more than its name says.
    pub is_guessed: bool,
    /// Columns that may well be these of ours, but need not be.
    pub doubtful: Found,
    stems: Vec<String>,
    /// Our names that the entry's `columns` speaks of.
    given: Vec<String>,
}

/// Whether two of the first `most` rows agree in all of `same`, and differ in `differ` if there is one.
fn recurs(csv: &Csv, same: &[Option<usize>], differ: Option<usize>, most: usize) -> Result<bool> {
    let (mut seen, mut rows, mut found) = (HashMap::new(), 0, false);
    csv.any_ahead(|csv| {
        let digest = |columns: &[Option<usize>]| {
            let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
            columns.iter().for_each(|&column| csv.cell(column).hash(&mut hasher));
            hasher.finish()
        };
        let own = if differ.is_some() { digest(&[differ]) } else { rows as u64 };
        (found, rows) = (*seen.entry(digest(same)).or_insert(own) != own, rows + 1);
        found || rows > most
    })?;
    Ok(found)
}

/// Counts the names in a row that other tools give to columns.
fn scorer() -> impl Fn(&[String]) -> usize {
    let known: Vec<String> =
        COLUMNS.iter().chain(&OTHER_COLUMNS).flat_map(|ours| aliases::of(ours)).collect();
    move |names| {
        let stems: Vec<String> = names.iter().map(|name| stem_and_unit(name).0).collect();
        let is_known = |(name, stem): &(&String, &String)| {
            !COLUMNS.contains(&name.as_str()) && (known.contains(stem) || keypoints::split(name).is_some())
        };
        names.iter().zip(&stems).filter(is_known).count() + Tool::of_header(&stems).map_or(0, |_| 10)
    }
}

impl Layout {
    /// `own` are the columns of the table's kind.
    pub fn find(entry: &Table, own: &[&str], tubes: bool) -> Result<Self> {
        let is_ours = |given: &&Entry| !["from", "to"].contains(&given.key.as_str());
        let (file, given) =
            (entry.need("file")?, Vec::from_iter(entry.named("columns")?.iter().filter(is_ours)));
        let ours = [&COLUMNS, own].concat();
        let is_swc = extension(&file.path()?) == "swc" && given.is_empty();
        let tinted = entry.read("color_by", |node| node.text().map(column_name))?;
        let csv = match is_swc {
            true => Csv::open(file, Header::ByPlace(SWC_COLUMNS.len()), columns::decimal_mark(entry)?)?,
            false => columns::open(
                entry,
                file,
                &given,
                &[&ours, tinted.as_deref().as_slice()].concat(),
                &scorer(),
            )?,
        };
        let (stems, units): (Vec<String>, _) = csv
            .header
            .iter()
            .map(|name| stem_and_unit(name))
            .map(|(stem, unit)| (stem, unit.map(Into::into)))
            .unzip();
        let mut layout = Self {
            found: Found::default(),
            parts: Vec::new(),
            tool: Tool::of(&csv, &stems),
            units,
            rate: None,
            is_plain: false,
            is_guessed: is_swc,
            doubtful: Found::default(),
            given: given.iter().map(|own| own.key.clone()).collect(),
            stems,
            csv,
        };
        layout.csv.in_sections = layout.tool.in_sections;
        let stacked = layout.stem("coords") == Some(0) && layout.csv.above().count() > 1;
        if is_swc {
            (0..)
                .zip(SWC_COLUMNS)
                .for_each(|(n, key)| layout.found.set(key, Some(n).filter(|_| !key.is_empty())));
            return Ok(layout);
        } else if stacked {
            layout.found = columns::find(&layout.csv, &given, &[])?;
        } else {
            layout.found = columns::find(&layout.csv, &given, &ours)?;
        }
        if layout.found.get("time").is_some() {
            if let Some(frame) =
                given.iter().find(|own| own.key == "frame" && layout.found.get("frame").is_some())
            {
                return Err(frame.label.error("give `frame` or `time`, not both"));
            }
            layout.found.set("frame", None);
        }
        layout.find_places(stacked)?;
        layout.skip_subheaders()?;
        layout.find_motion(tubes)?;
        if layout.tool.of_walkers && layout.is_guessed {
            layout.read_walkers(entry, tubes)?;
        }
        Ok(layout)
    }

    pub fn stem(&self, stem: &str) -> Option<usize> {
        self.stems.iter().position(|own| own == stem)
    }

    fn is_given(&self, key: &str) -> bool {
        self.given.iter().any(|own| own == key)
    }

    /// The unused columns that may be one of ours, the likeliest first.
    fn candidates(&self, key: &str) -> Vec<usize> {
        let columns = aliases::of(key).into_iter().filter_map(|stem| self.stem(&stem));
        columns.filter(|&column| !self.is_given(key) && !self.found.uses(column)).collect()
    }

    fn candidate(&self, key: &str) -> Option<usize> {
        self.found.get(key).or_else(|| self.candidates(key).first().copied())
    }

    fn take(&mut self, key: &str, column: Option<usize>) {
        self.is_guessed |= self.found.get(key) != column;
        self.found.set(key, column);
    }

    /// Takes all of these or none.
    fn take_all(&mut self, keys: &[&str]) -> bool {
        let all = keys.iter().all(|key| self.candidate(key).is_some());
        keys.iter().filter(|_| all).for_each(|key| self.take(key, self.candidate(key)));
        all
    }

    /// Whether the first row with anything in a column has a tuple there.
    fn holds_tuples(&self, column: Option<usize>) -> Result<bool> {
        let (Some(column), mut is_tuple) = (column, false) else { return Ok(false) };
        self.csv.any_ahead(|csv| {
            is_tuple = csv.is_tuple(column);
            csv.has_numbers() && !csv.is_missing(Some(column))
        })?;
        Ok(is_tuple)
    }

    fn find_places(&mut self, stacked: bool) -> Result<()> {
        let in_degrees = self.is_given("lon") || self.is_given("lat");
        if in_degrees || self.is_given("at") {
            ["x", "y"].iter().for_each(|key| self.found.set(key, None));
        }
        let x = self.found.get("x");
        if self.is_given("x") && self.holds_tuples(x)? {
            ["x", "y"].iter().for_each(|key| self.found.set(key, None));
            self.take("at", x);
        } else if self.found.has_any(&["x", "y"]) {
            self.is_plain = true;
            // The entry that names `x (cm)` has its own `unit` or scale for it.
            POSITIONS
                .iter()
                .filter_map(|key| self.found.get(key))
                .for_each(|column| self.units[column] = None);
        } else if stacked {
            self.parts = keypoints::parts(&self.csv)?;
        } else if self.found.get("at").is_some() || self.take_all(&["lon", "lat"]) {
        } else if in_degrees {
            return Err(self.csv.error(
                self.csv.header_place,
                None,
                "give both `lon` and `lat` in `columns`",
            ));
        } else if self.take_all(&["x", "y"]) {
            self.take_all(&["z"]);
            if self.stem("startx") == self.found.get("x") && self.take_all(&["end_time", "end_x", "end_y"]) {
                self.take_all(&["end_z"]);
            }
        } else if self.holds_tuples(self.candidate("at"))? {
            self.take_all(&["at"]);
        } else {
            self.parts = keypoints::parts(&self.csv)?;
            self.parts.truncate(if self.parts.len() > 1 || self.tool.y_down { usize::MAX } else { 0 });
            self.is_plain = self.parts.is_empty();
        }
        self.is_guessed |= !self.parts.is_empty();
        if self.found.has_any(&POSITIONS) || !self.parts.is_empty() {
            return Ok(());
        }
        let message = match self.csv.lacks_header() {
            true => {
                "this table has no header: give each column's place, as in `columns = { frame = 1, name = 2, x = 3, y = 4 }`"
            }
            false => "no column is called `x`, `y` or `z`: name yours with `columns = { x = \"…\" }`",
        };
        Err(self.csv.error(self.csv.header_place, None, message))
    }

    /// Passes the rows that give the columns' units, or their names once more.
    fn skip_subheaders(&mut self) -> Result<()> {
        let word =
            |csv: &Csv, column| csv.cell(Some(column)).trim_matches(['(', ')', '[', ']']).to_lowercase();
        for _ in 0..MAX_SUBHEADERS {
            let mut ahead = self.csv.ahead()?;
            let is_subheader = ahead.next(false).unwrap_or(false) && !ahead.has_numbers() && {
                let mut words =
                    POSITIONS.iter().filter_map(|key| self.found.get(key)).map(|n| word(&ahead, n));
                words.any(|word| aliases::is_unit(&word) || word == "x")
            };
            if !is_subheader {
                break;
            }
            for (column, unit) in self.units.iter_mut().enumerate() {
                *unit = Some(word(&ahead, column)).filter(|word| aliases::is_unit(word)).or(unit.take());
            }
            (self.csv, self.is_guessed, self.is_plain) = (ahead, true, false);
        }
        Ok(())
    }

    /// The column that tells individuals apart, if their rows are told apart by `when`.
    fn name_among_others(&self, when: Option<usize>) -> Result<Option<usize>> {
        let (csv, joint, candidates) = (&self.csv, self.found.get("joint"), self.candidates("name"));
        for &column in &candidates {
            if recurs(csv, &[Some(column), joint], when, MAX_OBJECTS)? {
                return Ok(Some(column));
            }
        }
        // An `id` that never comes again may only number the rows.
        let first = candidates.first().copied();
        Ok(if first == self.stem("id") && !recurs(csv, &[when, joint], None, MAX_OBJECTS)? {
            None
        } else {
            first
        })
    }

    /// Takes the `id` where several of them share a `name`, as that is then the name of a sort.
    fn weigh_id(&mut self, when: usize) -> Result<()> {
        let [name, joint] = ["name", "joint"].map(|key| self.found.get(key));
        let (csv, Some(&id)) = (&self.csv, self.candidates("name").first()) else { return Ok(()) };
        let shared = match self.found.get("frame") {
            Some(_) => {
                joint.is_none() == self.found.get("parent").is_none()
                    && recurs(csv, &[name, Some(when), joint], Some(id), GLANCE)?
            }
            None => {
                recurs(csv, &[name], Some(id), GLANCE)?
                    && recurs(csv, &[Some(id), joint], Some(when), GLANCE)?
            }
        };
        if shared {
            self.take("name", Some(id));
        }
        Ok(())
    }

    /// By its first few cells, so that one spoilt cell is an error of its row.
    fn holds_times(&self, column: usize) -> Result<bool> {
        let (mut is_time, mut tried) = (false, 0);
        self.csv.any_ahead(|csv| {
            is_time = csv.time(column, None).is_ok_and(|time| time.is_some());
            tried += usize::from(!csv.is_missing(Some(column)));
            is_time || tried == 8
        })?;
        Ok(is_time)
    }

    /// Finds the columns of the name, and of the frame or the time.
    fn find_motion(&mut self, tubes: bool) -> Result<()> {
        let [frame, name, joint] = ["frame", "name", "joint"].map(|key| self.found.get(key));
        // In a plain table of tubes with no joints, the rows of one name and frame are a chain.
        let may_be_chain = self.is_plain && tubes && joint.is_none();
        if !self.parts.is_empty() {
            let numbered = self.stem("coords") == Some(0) && self.holds_times(0)?;
            if self.found.get("time").is_none()
                && !self.take_all(&["frame"])
                && !self.take_all(&["time"])
                && numbered
            {
                self.take("frame", Some(0));
            }
            self.take_all(&["name"]);
        } else if let Some(frame) = frame {
            let other = self.candidate("name");
            match name {
                Some(_) if may_be_chain => {}
                Some(_) => self.weigh_id(frame)?,
                None if other.is_none() => {}
                None if self.is_plain && !recurs(&self.csv, &[Some(frame), joint], None, MAX_OBJECTS)? => {}
                None if may_be_chain => self.doubtful.set("name", other),
                None => self.take("name", self.name_among_others(Some(frame))?),
            }
        } else {
            self.find_clock(tubes)?;
        }
        if let Some(time) = self.found.get("time") {
            self.take("date", self.stem("date").filter(|&date| date != time));
        }
        Ok(())
    }

    /// With no column called `frame`, another makes a film only if an individual recurs.
    fn find_clock(&mut self, tubes: bool) -> Result<()> {
        let [name, joint] = ["name", "joint"].map(|key| self.found.get(key));
        let is_sure = self.found.has_any(&["time", "end_time"]);
        let mut clock = ["time", "frame"].into_iter().find_map(|key| Some((key, self.candidate(key)?)));
        if let Some((_, column)) = clock.filter(|_| self.is_plain && !is_sure) {
            clock = if self.holds_times(column)? { clock } else { None };
        }
        let name = match (name, clock) {
            (None, Some((_, when))) => self.name_among_others(Some(when))?,
            _ => self.candidate("name"),
        };
        match clock {
            Some((key, when)) if is_sure || recurs(&self.csv, &[name, joint], Some(when), MAX_OBJECTS)? => {
                if self.is_plain && !is_sure && name.or(joint).is_none() {
                    self.doubtful.set(key, Some(when));
                } else {
                    if self.found.get("name").is_some() {
                        self.weigh_id(when)?;
                    }
                    self.take(key, Some(when));
                    self.take("name", self.found.get("name").or(name));
                }
            }
            _ if self.is_plain || tubes && joint.is_none() => {}
            _ => self.take("name", name),
        }
        Ok(())
    }

    fn read_walkers(&mut self, entry: &Table, tubes: bool) -> Result<()> {
        let counts_frames = self.found.get("frame").is_some() && !self.is_given("frame");
        self.rate =
            tools::frame_rate(&self.csv).filter(|_| counts_frames && entry.get("frame_step").is_none());
        let Some(z) = self.found.get("z").filter(|_| !tubes && !self.is_given("z")) else { return Ok(()) };
        let stated = crate::scene::axes::Axes::read(entry, crate::scene::spec::Up::Z)?.unit;
        let unit = self.units[z].as_deref().and_then(aliases::metres).unwrap_or(stated);
        let (heights, mut rows, mut tall) = (Bounds(BODY_HEIGHTS.0 / unit, BODY_HEIGHTS.1 / unit), 0, true);
        self.csv.any_ahead(|csv| {
            (tall, rows) = (csv.reading(Some(z), heights).is_ok(), rows + 1);
            !tall || rows > GLANCE
        })?;
        if tall || self.tool.name == "PeTrack" {
            self.found.set("z", None);
        }
        Ok(())
    }
}
