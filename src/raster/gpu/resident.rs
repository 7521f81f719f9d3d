//! Keeps bodies on the device. One upload serves a body's view, its shadow and the sun's grid, and if it has a key, the
//! pictures that follow too.

use super::Class;
use crate::device::{Commands, Growing, Slice};
use crate::digest::{Key, KeyMap};
use crate::error::Result;
use crate::raster::Budget;
use crate::raster::layout::Solid;
use crate::raster::shape::{Body, Form};
use bytemuck::{cast_slice, cast_slice_mut};
use rayon::prelude::*;
use std::ops::Range;

/// A body with more shapes is not kept: each block is sent those that touch it.
pub const MAX_SHAPES: usize = 1024;
/// The memory grows to this, and then starts again when it is full.
const MAX_BYTES: u64 = 32 << 20;

/// Bodies to a task.
const SHARE: usize = 16;

type Row = [u32; 4];
const SOLID_ROWS: usize = size_of::<Solid>() / size_of::<Row>();

/// A range of a body's shapes, or of a list of them.
pub struct Source<'a> {
    pub index: usize,
    pub body: &'a Body,
    pub listed: Option<&'a [u32]>,
    pub range: Range<usize>,
}

/// Some solids on the device: the row of the first, how many there are, and the planes that they need room for.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub row: u32,
    pub shapes: u32,
    pub planes: u32,
}

impl Source<'_> {
    fn is_kept(&self) -> bool {
        self.body.shapes.len() <= MAX_SHAPES
    }

    /// Its shapes, or all its body's if that is kept.
    fn sent(&self) -> Range<usize> {
        if self.is_kept() { 0..self.body.shapes.len() } else { self.range.clone() }
    }

    /// Adds their solids, and then their domes and cuts. Returns how many rows those are, and the planes that they need.
    fn add_rows(&self, rows: &mut Vec<Row>) -> (usize, u32) {
        let (start, mut planes) = (rows.len(), 0);
        rows.resize(start + SOLID_ROWS * self.sent().len(), [0; 4]);
        for (first, n) in (start..).step_by(SOLID_ROWS).zip(self.sent()) {
            let tag = self.listed.map_or(n as u32, |listed| listed[n]);
            let shape = &self.body.shapes[tag as usize];
            let mut solid = Solid {
                extra: (rows.len() - first) as u32,
                planes_before: planes,
                ..shape.solid(tag, self.body.frame.slope)
            };
            if let Form::Stone(stone) = &shape.form {
                rows.extend(cast_slice(&[stone.dome()]));
            }
            let first_cut = rows.len();
            rows.extend(shape.round_cuts().map(|cut| cut.map(f32::to_bits)));
            solid.cuts |= (rows.len() - first_cut) as u32;
            planes += (rows.len() - first_cut) as u32 + 1;
            cast_slice_mut(&mut rows[first..][..SOLID_ROWS])[0] = solid;
        }
        (rows.len() - start, planes)
    }
}

#[derive(Default)]
pub struct Resident {
    memory: Growing,
    /// Rows.
    used: usize,
    keyed: KeyMap<Place>,
}

/// What stands for the key of a body that has none, while its bodies are being drawn.
fn key(source: &Source) -> Key {
    source.body.key.unwrap_or_else(|| crate::digest::key_of(&[source.index as u64]))
}

impl Resident {
    /// Before some other bodies are drawn. Nothing that has been recorded may be waiting to be submitted.
    pub fn start(&mut self, bodies: &[Body]) {
        if bodies.iter().any(|body| body.key.is_none())
            || (self.used * size_of::<Row>()) as u64 > MAX_BYTES / 4 * 3
        {
            self.used = 0;
            self.keyed.clear();
        }
    }

    /// Uploads all the bodies that it would keep, unless they are more than one dispatch could take.
    pub fn place_all<'a>(
        &mut self,
        commands: &mut Commands,
        bodies: &'a [Body],
        budget: Budget,
    ) -> Result<()> {
        let whole = |(index, body): (usize, &'a Body)| Source {
            index,
            body,
            listed: None,
            range: 0..body.shapes.len(),
        };
        let mut sources: Vec<Source> = bodies.iter().enumerate().map(whole).collect();
        sources.retain(|own| own.is_kept() && !own.range.is_empty() && own.body.mesh().is_none());
        let room = |own: &Source| own.range.len() * Class::of(own.body).share_of_budget();
        if sources.is_empty() || sources.iter().map(room).sum::<usize>() > budget.primitives {
            return Ok(());
        }
        self.place(commands, &sources).map(drop)
    }

    /// Uploads those that are not there yet.
    pub fn place(&mut self, commands: &mut Commands, sources: &[Source]) -> Result<(Slice, Vec<Place>)> {
        let is_new = |source: &Source| !source.is_kept() || !self.keyed.contains_key(&key(source));
        let mut new: Vec<usize> = (0..sources.len()).filter(|&n| is_new(&sources[n])).collect();
        new.dedup_by(|a, b| sources[*a].is_kept() && sources[*a].index == sources[*b].index);
        let pack = |share: &[usize]| {
            let mut rows =
                Vec::with_capacity(share.iter().map(|&n| SOLID_ROWS * sources[n].sent().len()).sum());
            let sizes: Vec<(usize, u32)> = share.iter().map(|&n| sources[n].add_rows(&mut rows)).collect();
            (rows, sizes)
        };
        let packed: Vec<(Vec<Row>, _)> = new.par_chunks(SHARE).map(pack).collect();
        let (first, end) = (self.used, self.used + packed.iter().map(|own| own.0.len()).sum::<usize>());
        let mut room = self.memory.capacity() as usize / size_of::<Row>();
        if end > room {
            // What has been recorded still reads the old memory.
            room = (2 * end).min(MAX_BYTES as usize / size_of::<Row>()).max(end - first);
            *self = Self::default();
            self.memory.of::<Row>(&commands.gpu, room)?;
            if first > 0 {
                return self.place(commands, sources);
            }
        }
        let (solids, mut places) =
            (self.memory.of::<Row>(&commands.gpu, room)?, vec![Place::default(); sources.len()]);
        let parts: Vec<&[Row]> = packed.iter().map(|own| &own.0[..]).collect();
        commands.write_parts(&solids.part((first * size_of::<Row>()) as u64, 0), &parts);
        for (n, (rows, planes)) in new.into_iter().zip(packed.iter().flat_map(|own| &own.1)) {
            places[n] =
                Place { row: self.used as u32, shapes: sources[n].range.len() as u32, planes: *planes };
            self.used += rows;
            if sources[n].is_kept() {
                self.keyed.insert(key(&sources[n]), places[n]);
            }
        }
        for (source, place) in sources.iter().zip(&mut places).filter(|(source, _)| source.is_kept()) {
            let Place { row, planes, .. } = self.keyed[&key(source)];
            *place = Place {
                row: row + (SOLID_ROWS * source.range.start) as u32,
                shapes: source.range.len() as u32,
                planes,
            };
        }
        Ok((solids, places))
    }
}
