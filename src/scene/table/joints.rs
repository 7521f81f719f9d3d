//! A table of tubes: a row is a joint, and all the joints of one name are one creature.

use super::labels::Labels;
use super::reader::Reader;
use super::{Allowance, TableObjects, columns, keypoints};
use crate::error::Result;
use crate::input::{Bounds, Node, Table, Value};
use crate::palette::Scale;
use crate::scene::catalogue::Catalogue;
use crate::scene::kinds;
use crate::scene::marking::Marking;
use crate::scene::rows::{Joint, Joints, NO_PARENT, Row, Rows};
use crate::scene::script::Motion;
use crate::scene::spec::STYLE;
use std::collections::HashMap;

/// What logs write for no parent. Any of them that is a joint's name is that joint.
const NOBODY: [&str; 9] = ["", "-1", "0", "-", "none", "null", "na", "nan", "n/a"];

pub fn read(entry: Table, allowance: Allowance, catalogue: &mut Catalogue) -> Result<TableObjects> {
    let mut reader = Reader::new(entry, &["joint", "parent", "radius", "mark"], &STYLE.names(), allowance)?;
    let [joint, parent, radius, mark] = ["joint", "parent", "radius", "mark"].map(|key| reader.column(key));
    let mut labels = Labels::default();
    let parts: Vec<u32> = reader.layout.parts.iter().map(|part| labels.number(&part.joint)).collect();
    let has_joints = joint.is_some() || !parts.is_empty();
    if !has_joints && (parent.is_some() || entry.get("links").is_some()) {
        let message = "parents and links name joints, so there has to be a `joint` column";
        return Err(reader.layout.csv.error(reader.layout.csv.header_place, parent, message));
    }
    let usual_radius = entry.number("radius")?;
    let (animated, unit) = (reader.is_animated(), reader.unit.x);
    let lone_balls = !animated && reader.name.is_none() && joint.is_none();

    let mut rows = Vec::<Row<Joint>>::new();
    let (mut looks, mut known_looks, mut text) = (Vec::new(), HashMap::<String, u32>::new(), String::new());
    if lone_balls {
        reader.check_room()?;
    }
    while let Some(row) = reader.next(lone_balls.then_some(rows.len() as u32))? {
        reader.look(&mut text);
        let look = match known_looks.get(&text) {
            Some(&look) => look,
            None => {
                looks.push(reader.with_keys(|table| kinds::dress(&table, catalogue))?);
                *known_looks.entry(text.clone()).or_insert(looks.len() as u32 - 1)
            }
        };
        let csv = &reader.layout.csv;
        let number = match (joint, csv.cell(joint)) {
            (None, _) => parts.get(reader.sighting).map_or(rows.len() as u32, |&part| part),
            (_, "") => return Err(csv.error(csv.place, joint, "`joint` is empty")),
            (_, name) => labels.number(name),
        };
        let marked =
            match mark.filter(|_| !csv.cell(mark).is_empty()).map(|mark| csv.value(mark)).transpose()? {
                None | Some(Value::Flag(false) | Value::Whole(0)) => false,
                Some(Value::Real(level)) => level.abs() > 0.0,
                Some(_) => !NOBODY.contains(&&*csv.cell(mark).to_lowercase()),
            };
        rows.push(
            row.with(Joint {
                radius: csv
                    .reading(radius, Bounds(0.0, Bounds::LENGTH.1 / unit))?
                    .map_or(usual_radius, |own| own * unit),
                number,
                parent: if parent.is_some() { labels.number(csv.cell(parent)) } else { NO_PARENT },
                look,
                mark: marked,
            }),
        );
    }

    // Joints are renumbered by name, so that the order of the rows cannot change the order of the bones.
    let (ranks, mut is_joint) = (labels.ranks(), vec![false; labels.list.len()]);
    if has_joints {
        parts.iter().for_each(|&part| is_joint[part as usize] = true);
        rows.iter().for_each(|row| is_joint[row.own.number as usize] = true);
        let nobody = |n: usize| !is_joint[n] && NOBODY.contains(&labels.list[n].as_str());
        let parents: Vec<u32> =
            (0..ranks.len()).map(|n| if nobody(n) { NO_PARENT } else { ranks[n] }).collect();
        for Row { own, .. } in &mut rows {
            let parent = parents.get(own.parent as usize).filter(|_| own.parent != own.number);
            (own.parent, own.number) = (parent.copied().unwrap_or(NO_PARENT), ranks[own.number as usize]);
        }
    }
    let mut rows = reader.finish(rows, |joint| joint.number, catalogue)?;
    let has_bones = parent.is_some() || entry.get("links").is_some();
    if !has_bones && !parts.is_empty() {
        keypoints::join(&mut rows.all, ranks.len());
    } else if !has_bones && reader.name.or(joint).is_some() {
        string_together(&mut rows, labels.list.iter().all(|label| label.parse::<i64>().is_ok()));
    }
    check_parents(&rows, &reader)?;
    let number = |name: &str| labels.find(name).filter(|&n| is_joint[n as usize]).map(|n| ranks[n as usize]);
    let links = entry.read("links", |file| links(file, &reader, number))?.unwrap_or_default();
    let mark = match mark {
        Some(_) => catalogue.material_of(&entry, "mark_material", Scale::WOOD)?,
        None => Default::default(),
    };
    let joints = Joints { rows, looks, links, mark, marking: Marking::read(&entry, catalogue)? };
    let first =
        |n: usize| joints.object(&joints.rows.of(n)[joints.rows.within(n, joints.rows.of(n)[0].frame)]);
    Ok(TableObjects {
        objects: (0..joints.rows.individuals()).map(first).collect(),
        colour_key: reader.tints.key(&entry, &joints.rows.tints),
        names: reader.names.spelt,
        motion: animated.then_some(Motion::Joints(joints)),
        remarks: reader.remarks,
    })
}

/// With neither parents nor links a creature is a chain, like a worm or a rope. Its joints follow one another by
/// number if they are `numbered`, or else as the file has them.
fn string_together(rows: &mut Rows<Joint>, numbered: bool) {
    for body in rows.all.chunk_by_mut(Row::same_body) {
        if !numbered {
            body.sort_unstable_by_key(|row| row.place);
        }
        (1..body.len()).for_each(|n| body[n].own.parent = body[n - 1].own.number);
        body.sort_unstable_by_key(|row| row.own.number);
    }
}

fn check_parents(rows: &Rows<Joint>, reader: &Reader) -> Result<()> {
    let orphans = rows.all.chunk_by(Row::same_body).flat_map(|body| {
        let found = |parent: u32| body.binary_search_by_key(&parent, |row| row.own.number).is_ok();
        body.iter().filter(move |row| row.own.parent != NO_PARENT && !found(row.own.parent))
    });
    let Some(place) = orphans.map(|row| row.place).min() else { return Ok(()) };
    let when = if reader.is_animated() { " in this frame" } else { "" };
    let message = format!("this creature has no row for this parent{when}; a root's parent is empty or -1");
    Err(reader.layout.csv.error(place, reader.column("parent"), message))
}

fn links(
    file: &Node,
    reader: &Reader,
    number: impl Fn(&str) -> Option<u32>,
) -> Result<Vec<(Option<u32>, [u32; 2])>> {
    const OURS: [&str; 3] = ["from", "to", "name"];
    let mut given: Vec<_> =
        reader.entry.named("columns")?.iter().filter(|own| OURS[..2].contains(&&*own.key)).collect();
    let renamed = reader.entry.named("columns")?.iter().find(|own| own.key == "name" && own.node.is_text());
    let mut csv = columns::open(&reader.entry, file, &given, &OURS, &|_| 0)?;
    given.extend(renamed.filter(|own| columns::named_by(&csv, &own.node).is_ok()));
    let found = columns::find(&csv, &given, &OURS)?;
    let [from, to, name] = OURS.map(|key| found.get(key));
    if from.is_none() || to.is_none() {
        let message = "links need the columns `from` and `to`: name yours with `columns = { from = \"…\" }`";
        return Err(csv.error(csv.header_place, None, message));
    }
    let mut links = Vec::new();
    while csv.next(false)? {
        let stranger = |column: Option<usize>, what: &str| {
            csv.error(csv.place, column, format!("the table has no {what} `{}`", csv.cell(column)))
        };
        let end = |column| number(csv.cell(column)).ok_or_else(|| stranger(column, "joint"));
        let owner = match csv.cell(name) {
            "" => None,
            text => Some(reader.names.find(text).ok_or_else(|| stranger(name, "creature"))?),
        };
        links.push((owner, [end(from)?, end(to)?]));
    }
    links.sort_unstable();
    Ok(links)
}
