//! `[overlay]`: what is lettered over a picture, and the times and places that it shows.

use super::catalogue::Catalogue;
use super::rows::Rate;
use super::{Id, Kind, Motion, Scene, Script};
use crate::error::{Error, Result};
use crate::input::{Bounds, Node, Table, Value};
use crate::palette::{MaterialId, Ramp};
use glam::DVec3;
use std::sync::Arc;

const MAX_TITLE: usize = 500;
/// The seconds of `trails = true`.
const USUAL_TRAIL: f64 = 2.0;
/// A trail goes through no more places than this.
pub const TRAIL_POINTS: f64 = 48.0;
/// The letters' edge, two greys, and the letters.
const LETTERING: [[u8; 3]; 4] = [[14, 13, 22], [122, 124, 140], [190, 192, 200], [255, 255, 252]];

#[derive(Clone, Debug)]
pub struct Overlay {
    pub title: String,
    /// `Some(None)` shows the tables' own keys.
    pub legend: Option<Option<ColourKey>>,
    pub legend_corner: super::spec::Corner,
    pub clock: bool,
    /// In metres, or `Some(None)` for a length that suits the canvas.
    pub scale_bar: Option<Option<f64>>,
    pub names: bool,
    /// In seconds of film.
    pub trails: f64,
    pub text_scale: Option<i32>,
    pub material: MaterialId,
}

/// What some colours stand for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColourKey {
    pub title: String,
    pub colours: Vec<(String, MaterialId)>,
    /// If they are the steps of an amount, its low and high ends.
    pub range: Option<[f64; 2]>,
}

/// What the clock says. A `step` is the time from one frame to the next, which sets how many digits show.
#[derive(Clone, Copy, Debug)]
pub enum Reading {
    Seconds {
        now: f64,
        step: f64,
    },
    /// In seconds since 1970.
    Date {
        now: f64,
        step: f64,
    },
    /// A table's own number of a frame.
    Step(f64),
}

/// Where things were, in order of id.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub seconds: f64,
    pub places: Arc<[(Id, DVec3)]>,
}

/// When a still scene is.
#[derive(Clone, Debug, Default)]
pub struct Timestamp {
    /// Of the film, or as its program has set them.
    pub seconds: f64,
    pub reading: Option<Reading>,
    /// Oldest first.
    pub history: Vec<Snapshot>,
    /// Whether its program keeps the time.
    pub is_set: bool,
}

/// `false` is nothing and `true` the usual.
fn switch<T>(table: &Table, key: &str, read: impl FnOnce(&Node) -> Result<T>) -> Result<Option<Option<T>>> {
    let own = table.read(key, |node| match node.value {
        Value::Flag(on) => Ok(on.then_some(None)),
        _ => Ok(Some(Some(read(node)?))),
    });
    own.map(Option::flatten)
}

impl Overlay {
    pub(super) fn read(file: &Table, catalogue: &mut Catalogue) -> Result<Option<Arc<Self>>> {
        let (table, Some(_)) = (file.section("overlay")?, file.get("overlay")) else { return Ok(None) };
        let title = table.read("title", |node| match node.text()? {
            text if text.chars().count() > MAX_TITLE => {
                Err(node.expected(format!("{MAX_TITLE} letters at most")))
            }
            text => Ok(text.to_owned()),
        })?;
        let legend = switch(&table, "legend", |node| {
            let entries =
                node.entries().map_err(|_| node.expected("true, or a table of labels and their colours"))?;
            let colours =
                entries.iter().map(|own| Ok((own.label.text()?.to_owned(), catalogue.colour(&own.node)?)));
            Ok(ColourKey { colours: colours.collect::<Result<_>>()?, ..ColourKey::default() })
        })?;
        if let (Some(node), None) = (table.get("legend_corner"), table.get("legend")) {
            return Err(node.error("`legend_corner` goes with a `legend`"));
        }
        let number = |key: &str| switch(&table, key, |node| node.number(table.bounds(key)));
        let overlay = Self {
            title: title.unwrap_or_default(),
            legend,
            legend_corner: table.word("legend_corner")?,
            clock: table.flag("clock")?,
            scale_bar: number("scale_bar")?,
            names: table.flag("names")?,
            trails: number("trails")?.map_or(0.0, |seconds| seconds.unwrap_or(USUAL_TRAIL)),
            text_scale: table.given_whole("text_scale")?.map(|scale| scale as i32),
            material: catalogue.materials.add("overlay.text", &Ramp::of_steps(LETTERING.into(), 1, false))?,
        };
        Ok(Some(overlay.into()))
    }
}

impl Script {
    /// The clock in a film's frames: its first table's own, or else the film's.
    pub fn clock(&self, fps: f64) -> impl Fn(f64) -> Reading + Copy + use<> {
        let timed = self.motions.iter().find_map(|(_, motion)| match motion.times()?.rate {
            Rate::Seconds { is_dated, speed, .. } => Some((is_dated, self.earliest(is_dated), speed / fps)),
            Rate::Steps { .. } => None,
        });
        let numbering = self.motions.iter().find_map(|(_, motion)| match &**motion {
            Motion::Tracks(tracks) => Some(tracks.rows.numbering),
            Motion::Joints(joints) => Some(joints.rows.numbering),
            _ => None,
        });
        let first = self.first_frame() as f64;
        move |frame| match (timed, numbering) {
            (Some((true, start, step)), _) => Reading::Date { now: start + frame * step, step },
            (Some((false, start, step)), _) => Reading::Seconds { now: start + frame * step, step },
            (None, Some([offset, step])) => Reading::Step(offset + (first + frame.floor()) * step),
            (None, None) => Reading::Seconds { now: frame / fps, step: fps.recip() },
        }
    }
}

impl Scene {
    pub(crate) fn trail_seconds(&self) -> f64 {
        self.overlay.as_ref().map_or(0.0, |overlay| overlay.trails)
    }

    /// Says that the objects stand as they do at this many seconds, for a program that moves them itself. The overlay's
    /// clock shows that time, and its trails go through where the objects were at the times before.
    pub fn set_time(&mut self, seconds: f64) -> Result<()> {
        if !(Bounds::PLACE.0..=Bounds::PLACE.1).contains(&seconds) {
            return Err(Error::input(format!("time: expected a number {}, found {seconds}", Bounds::PLACE)));
        }
        let length = self.trail_seconds();
        let mut history = std::mem::take(&mut self.time.history);
        history.retain(|own| own.seconds < seconds && seconds - own.seconds <= length * (1.0 + 1e-9));
        if length > 0.0 && history.last().is_none_or(|last| seconds - last.seconds >= length / TRAIL_POINTS) {
            let may_move =
                |own: &(usize, &super::Object)| !own.1.absent && !matches!(own.1.kind, Kind::Tree(_));
            let objects = self.objects.iter().enumerate().filter(may_move);
            let places = objects.map(|(index, object)| (self.id_of(index), object.middle())).collect();
            history.push(Snapshot { seconds, places });
        }
        // The digits follow the shortest step so far, so that they do not come and go.
        let before = if let Some(Reading::Seconds { step, .. }) = self.time.reading { step } else { 0.1 };
        let since = Some(seconds - self.time.seconds).filter(|&since| self.time.is_set && since > 0.0);
        let reading =
            Reading::Seconds { now: seconds, step: since.map_or(before, |since| since.min(before)) };
        self.time = Timestamp { seconds, reading: Some(reading), history, is_set: true };
        self.revision = super::new_revision();
        Ok(())
    }
}
