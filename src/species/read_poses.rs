//! Reads a species' poses: gaits, held poses and key-posed actions are all one kind of entry.

use super::keys::{self, DEGREE_BOUNDS as DEGREES, Eyes};
use super::read_body::named;
use super::{Foot, Gait, Joint, Key, Leg, Name, Pose, Skeleton, Species, Tube, Wave};
use crate::error::Result;
use crate::input::{Entry, Node, Table};
use glam::DVec3;

/// A leg's root may slide toward a foot that is out of reach by this share of its two long bones.
const MAX_STRAIN: f64 = 0.45;

/// A pitch, or [pitch, yaw, roll], as radians.
fn turn(node: &Node) -> Result<DVec3> {
    let degrees = match node.is_list() {
        true => node.numbers("[pitch, yaw, roll]", DEGREES)?,
        false => [node.number(DEGREES)?, 0.0, 0.0],
    };
    Ok(degrees.map(f64::to_radians).into())
}

/// What is said of a pair is said of the left one, and mirrored for the right.
fn mirrored(label: &Node, name: &Name) -> Result<bool> {
    Ok(name.side < 0.0 && label.word()? == name.stem)
}

fn mirror_turn(turn: DVec3, mirror: bool) -> DVec3 {
    if mirror { turn * DVec3::new(1.0, -1.0, -1.0) } else { turn }
}

/// `key`, with the changes that a table makes.
fn changed(mut key: Key, table: &Table, joints: &[Joint], legs: &[Leg]) -> Result<Key> {
    key.shift = table.given_numbers("move")?.map_or(key.shift, DVec3::from);
    for Entry { label, node, .. } in table.named("turn")? {
        for joint in named(label, "joint", joints.iter().map(|joint| &joint.name))? {
            key.turns[joint] = mirror_turn(turn(node)?, mirrored(label, &joints[joint].name)?);
        }
    }
    for Entry { label, node, .. } in table.named("feet")? {
        let given = node.table(&keys::FOOT)?;
        for leg in named(label, "leg", legs.iter().map(|leg| &leg.name))? {
            let foot = &mut key.feet[leg];
            if let Some(at) = given.given_point("at")? {
                foot.at = if mirrored(label, &legs[leg].name)? { at.with_y(-at.y) } else { at };
            }
            foot.lean = given.given_number("lean")?.unwrap_or(foot.lean.to_degrees()).to_radians();
            foot.droop = given.given_number("droop")?.unwrap_or(foot.droop.to_degrees()).to_radians();
        }
    }
    Ok(key)
}

fn gait(table: &Table, legs: &[Leg]) -> Result<Option<Gait>> {
    let Some(listed) = table.get("footfalls") else { return Ok(None) };
    let mut phases = vec![None; legs.len()];
    for Entry { label, node, .. } in listed.entries()? {
        for leg in named(label, "leg", legs.iter().map(|leg| &leg.name))? {
            phases[leg] = Some(node.number(table.bounds("footfalls"))?);
        }
    }
    let phase = |(phase, leg): (Option<f64>, &Leg)| {
        phase.ok_or_else(|| listed.error(format!("`{}` needs a footfall too", leg.name.full)))
    };
    Ok(Some(Gait {
        footfalls: phases.into_iter().zip(legs).map(phase).collect::<Result<_>>()?,
        stance: table.number("stance")?,
        travel: table.number("travel")?,
        lift: table.number("lift")?,
    }))
}

/// The right one of a pair swings half a cycle after the left, as arms do.
fn waves(node: &Node, joints: &[Joint]) -> Result<Vec<Wave>> {
    let table = node.table(&keys::WAVE)?;
    let label = table.need("joint")?;
    let wave = |joint: usize| {
        let mirror = mirrored(label, &joints[joint].name)?;
        Ok(Wave {
            joint,
            turn: mirror_turn(table.read("turn", turn)?.unwrap_or_default(), mirror),
            shift: table.given_numbers("move")?.map_or(DVec3::ZERO, DVec3::from),
            per_cycle: table.whole("per_cycle")? as f64,
            phase: table.number("phase")? + if mirror { 0.5 } else { 0.0 },
        })
    };
    named(label, "joint", joints.iter().map(|joint| &joint.name))?.into_iter().map(wave).collect()
}

/// A pose's entry, laid over the one that it is `like`.
fn resolved(entries: &[Entry], index: usize) -> Result<Node> {
    let layers = super::file::likenesses(entries, index, "pose", &keys::POSE)?;
    let mut whole = layers[0].clone();
    layers[1..].iter().for_each(|layer| whole.overlay(layer));
    Ok(whole)
}

pub fn poses(file: &Table, joints: &[Joint], legs: &[Leg], tubes: &[Tube]) -> Result<Vec<Pose>> {
    let entries = file.named("poses")?;
    let feet = legs.iter().map(|leg| Foot { at: leg.foot, lean: leg.lean, droop: 0.0 }).collect();
    let rest = Key { time: 0.0, shift: DVec3::ZERO, turns: vec![DVec3::ZERO; joints.len()], feet };
    let props = || tubes.iter().filter_map(|tube| tube.prop.as_deref());
    let pose = |index: usize| {
        let node = resolved(entries, index)?;
        let table = node.table(&keys::POSE)?;
        let held = changed(rest.clone(), &table, joints, legs)?;
        let mut keys: Vec<Key> = Vec::new();
        for node in table.each("keys") {
            let table = node.table(&keys::KEY)?;
            let time = table.number("time")?;
            if keys.last().is_some_and(|last| last.time >= time) {
                return Err(table.about("time").error("each key's time must be later than the one before"));
            }
            keys.push(changed(Key { time, ..held.clone() }, &table, joints, legs)?);
        }
        Ok(Pose {
            name: entries[index].label.name()?,
            keys: if keys.is_empty() { vec![held] } else { keys },
            once: table.flag("once")?,
            gait: gait(&table, legs)?,
            waves: table
                .each("waves")
                .iter()
                .map(|node| waves(node, joints))
                .collect::<Result<Vec<_>>>()?
                .concat(),
            props: table
                .each("props")
                .iter()
                .map(|node| node.among("prop", props()).and_then(|_| node.word()))
                .collect::<Result<_>>()?,
            eyes_shut: table.word::<Eyes>("eyes")? == Eyes::Shut,
            bearing: table.word("bearing")?,
            clip: None,
        })
    };
    if entries.is_empty() {
        return Err(file.about("poses").error("a species needs a pose: `stand = {}` under [poses] will do"));
    }
    (0..entries.len()).map(pose).collect()
}

/// Refuses a pose whose feet the legs cannot reach.
pub fn check_reach(file: &Table, species: &Species) -> Result<()> {
    const PHASES: i32 = 16;
    for (index, pose) in species.poses.iter().enumerate() {
        for phase in (0..PHASES).map(|n| f64::from(n) / f64::from(PHASES)) {
            let skeleton = Skeleton::new(species, species.build, pose, phase);
            let Some(leg) = (0..species.legs.len()).find(|&leg| skeleton.leg(species, leg).1 > MAX_STRAIN)
            else {
                continue;
            };
            let (name, node) = (&species.legs[leg].name.stem, resolved(file.named("poses")?, index)?);
            let table = node.table(&keys::POSE)?;
            let (stated, what) =
                if pose.gait.is_some() { ("travel", "the stride") } else { ("feet", "the feet") };
            // Of the pose and the bones, quote the one that the user wrote.
            let bones =
                file.named("legs")?[leg / 2].node.entries()?.iter().find(|entry| entry.key == "bones");
            let own = bones
                .map(|entry| &entry.node)
                .filter(|_| table.about(stated).source.name.starts_with("built-in "));
            let message = format!(
                "the `{name}` leg is too short for {what} of `{}`: lengthen its bones, or ask less of it",
                pose.name
            );
            return Err(own.unwrap_or(table.about(stated)).error(message));
        }
    }
    Ok(())
}
