//! What a scene says of time: the length of its film, how the camera moves, and what moves each object.

use super::capture::Capture;
use super::rows::{Joints, Tracks};
use super::{Figure, Kind, Object};
use crate::error::Result;
use crate::input::{Bounds, Node, Table, unknown};
use glam::{DVec2, DVec3};
use std::ops::Range;

pub const MAX_FRAMES: u32 = 100_000;
pub const FPS: Bounds = Bounds(0.1, 1000.0);
/// The keys of a figure that only a film reads.
pub const BEHAVIOUR_KEYS: &str = "name path repeat timeline wander rest cycle travel";

#[derive(Debug, Default)]
pub struct Script {
    pub frames: Option<u32>,
    pub fps: Option<f64>,
    pub looped: Option<bool>,
    /// In pixels a frame, with y down.
    pub pan: DVec2,
    /// An index into the objects.
    pub follow: Option<usize>,
    /// Each with the objects that it moves, in order of id. Any other figure plays its pose.
    pub motions: Vec<(Range<usize>, Motion)>,
}

#[derive(Debug)]
pub enum Motion {
    Behaviour(Behaviour),
    Tracks(Tracks),
    Joints(Joints),
    Capture(Capture),
}

/// What a figure, or each of a scatter's, does. Poses go by name, as a scatter may mix species.
#[derive(Debug, Default)]
pub struct Behaviour {
    /// The figure's own keys, as a command at time 0.
    pub opening: Command,
    pub timeline: Vec<Command>,
    /// Whether it has no `heading` of its own, and so starts out facing along its path.
    pub faces_path: bool,
    /// How far from its start it may stray, in metres.
    pub wander: Option<f64>,
    /// The pose that it takes when it has arrived.
    pub rest: Option<String>,
    pub on_the_spot: bool,
}

#[derive(Debug, Default)]
pub struct Command {
    /// In seconds, like `cycle`.
    pub time: f64,
    pub pose: Option<String>,
    pub cycle: Option<f64>,
    /// A point with no height is at that of the figure.
    pub path: Vec<(DVec2, Option<f64>)>,
    pub repeat: bool,
    pub heading: Option<f64>,
}

impl Motion {
    /// A table's frames, as its file numbers them.
    pub fn span(&self) -> Option<Range<i64>> {
        let span = |first: i64, frames: u32| Some(first..first.saturating_add(frames.into()));
        match self {
            Self::Tracks(tracks) => span(tracks.rows.first, tracks.rows.frames),
            Self::Joints(joints) => span(joints.rows.first, joints.rows.frames),
            Self::Behaviour(_) | Self::Capture(_) => None,
        }
    }
}

impl Script {
    /// Reads `[animation]` and the camera's `pan`.
    pub fn read(file: &Table, camera: &Table) -> Result<Self> {
        let table = file.section("animation", "frames fps loop")?;
        let pan = camera.read("pan", |node| node.numbers("[right, up]", Bounds(-1000.0, 1000.0)))?;
        Ok(Self {
            frames: table.read("frames", |node| Ok(node.whole(1, MAX_FRAMES.into())? as u32))?,
            fps: table.read("fps", |node| node.number(FPS))?,
            looped: table.read("loop", Node::flag)?,
            pan: DVec2::from(pan.unwrap_or_default()) * DVec2::new(1.0, -1.0),
            ..Self::default()
        })
    }

    /// Whether the scene as it was read is already its film's first frame.
    pub fn is_still(&self) -> bool {
        self.motions.is_empty() && self.follow.is_none() && self.frames.is_none()
    }
}

/// The object that a name or an id stands for.
pub fn followed(node: &Node, names: &[(String, usize)], objects: usize) -> Result<usize> {
    let name = match node.word() {
        Ok(name) => name,
        Err(_) if objects == 0 => return Err(node.error("the scene has nothing to follow")),
        Err(_) => return Ok(node.whole(1, objects as i128)? as usize - 1),
    };
    let found = names.iter().find(|known| known.0 == name).map(|known| known.1);
    found.ok_or_else(|| {
        node.error(unknown("name", &name, names.iter().take(20).map(|known| known.0.as_str())))
    })
}

impl Behaviour {
    /// The behaviour that an entry gives the figures made from it, if it has any of those keys.
    pub fn read(table: &Table, objects: &[Object]) -> Result<Option<Self>> {
        if BEHAVIOUR_KEYS.split(' ').skip(1).all(|key| table.get(key).is_none()) {
            return Ok(None);
        }
        let mut figures: Vec<&Figure> = Vec::new();
        for object in objects {
            if let Kind::Figure(figure) = &object.kind
                && !figures.iter().any(|seen| {
                    std::sync::Arc::ptr_eq(&seen.breed, &figure.breed) && seen.pose == figure.pose
                })
            {
                figures.push(figure);
            }
        }
        let pose = |node: &Node| {
            for species in figures.iter().map(|figure| &figure.breed.species) {
                node.among(
                    &format!("{} pose", species.name),
                    species.poses.iter().map(|pose| pose.name.as_str()),
                )?;
            }
            node.word()
        };
        let mut timeline: Vec<Command> = Vec::new();
        for node in table.each("timeline") {
            let table = node.table("time pose cycle path repeat heading")?;
            let time = table.need("time")?.number(Bounds(0.0, 1e6))?;
            if timeline.last().is_some_and(|last| last.time >= time) {
                return Err(table.about("time").error("each entry's time must be later than the one before"));
            }
            if let (Some(_), Some(heading)) = (table.get("path"), table.get("heading")) {
                return Err(heading.error("give `path` or `heading`, not both"));
            }
            let heading = table.read("heading", |node| node.number(Bounds::ANGLE))?;
            timeline.push(Command { time, pose: table.read("pose", pose)?, heading, ..command(&table)? });
        }
        let behaviour = Self {
            opening: command(table)?,
            timeline,
            faces_path: table.get("heading").is_none(),
            wander: table.read("wander", |node| node.number(Bounds::LENGTH))?,
            rest: table.read("rest", pose)?,
            on_the_spot: !table.flag("travel", true)?,
        };
        let restless = |figure: &&Figure| {
            let rest =
                figure.breed.species.poses.iter().find(|pose| Some(&pose.name) == behaviour.rest.as_ref());
            rest.is_some_and(|pose| pose.gait.is_some() || pose.once)
        };
        if figures.iter().any(restless) {
            return Err(table
                .about("rest")
                .error("a figure cannot rest in a gait, or in an action that plays once"));
        }
        let course = ["path", "timeline"].into_iter().find_map(|key| table.get(key));
        if let Some(node) = course.filter(|_| behaviour.wander.is_some()) {
            return Err(node.error("a figure that wanders has no `path` or `timeline`"));
        }
        let goes = behaviour.wander.is_some() || behaviour.commands().any(|command| !command.path.is_empty());
        if goes && behaviour.on_the_spot {
            return Err(table.about("travel").error("a figure with a `path` or `wander` has to travel"));
        }
        if let Some(figure) =
            figures.iter().find(|figure| goes && figure.breed.species.first_gait().is_none())
        {
            let node = table.get("wander").or(course).unwrap_or(table.node);
            return Err(node.error(format!("`{}` has no gait to travel with", figure.breed.species.name)));
        }
        Ok(Some(behaviour))
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        std::iter::once(&self.opening).chain(&self.timeline)
    }
}

/// The keys that a figure and an entry of its timeline share.
fn command(table: &Table) -> Result<Command> {
    let point = |node: &Node| {
        let at: DVec3 = node.point(Bounds::PLACE)?;
        Ok((at.truncate(), (node.list()?.len() == 3).then_some(at.z)))
    };
    let path = table.read("path", |node| match node.list()? {
        [] => Err(node.expected("at least one point")),
        [first, ..] if !first.is_list() => Ok(vec![point(node)?]),
        points => points.iter().map(point).collect(),
    })?;
    if let Some(node) = table.get("repeat").filter(|_| path.is_none()) {
        return Err(node.error("`repeat` goes with a `path`"));
    }
    Ok(Command {
        cycle: table.read("cycle", |node| node.number(Bounds(0.01, 1000.0)))?,
        path: path.unwrap_or_default(),
        repeat: table.flag("repeat", false)?,
        ..Command::default()
    })
}
