//! A table of figures, stones or logs: a row is one of them, in one frame if there are frames.

use super::TableObjects;
use super::columns::{self, Reader};
use crate::error::Result;
use crate::input::{Bounds, Table, folded};
use crate::random::Seed;
use crate::scene::catalogue::Catalogue;
use crate::scene::kinds::{self, EntryKind, Recipe};
use crate::scene::rows::{Spot, Tracks};
use crate::scene::script::Motion;
use crate::scene::spec::{self, Angles};
use crate::scene::spread::Keys;
use crate::scene::{Kind, Object};

pub fn read(
    entry: Table,
    kind_of: EntryKind,
    seed: Seed,
    room: usize,
    catalogue: &mut Catalogue,
) -> Result<TableObjects> {
    // Logs have columns of these names that mean other things, so each counts only if `columns` names it.
    let named = entry.named("columns")?;
    let is_meant = |key: &str| spec::FIT.find(key).is_none() || named.iter().any(|own| own.key == key);
    let is_column = |key: &&str| columns::is_object_key(key) && *key != "stamps" && is_meant(key);
    let (own, others): (Vec<&str>, Vec<&str>) =
        entry.def.names().into_iter().filter(is_column).partition(|key| ["heading", "phase"].contains(key));
    let mut reader = Reader::new(entry, &own, &others, room)?;
    if kind_of == EntryKind::Figure && reader.column("species").is_none() {
        entry.need("species")?;
    }
    let seed = kinds::seed(&entry, seed)?;
    let degrees = if entry.word::<Angles>("angles")? == Angles::Radians { 1_f64.to_degrees() } else { 1.0 };
    let [heading, phase, pose, own_seed] = ["heading", "phase", "pose", "seed"].map(|key| reader.column(key));
    let usual_heading = entry.given_number("heading")?.unwrap_or(f64::NAN);
    let usual_phase = entry.given_number("phase")?.unwrap_or(f64::NAN);

    let (animated, mut rows, mut looks) = (reader.frame.is_some(), Vec::new(), Vec::<Object>::new());
    // The cells behind each individual's latest look, and those behind the latest recipe.
    let (mut latest, mut text) = (Vec::<(String, u32)>::new(), String::new());
    let mut recipe: Option<(String, Recipe, Option<Seed>)> = None;
    let mut names = Vec::new();
    if !animated {
        reader.check_room()?;
    }
    while reader.next()? {
        let row = reader.row((!animated).then_some(rows.len() as u32))?;
        reader.look(&mut text);
        let mut look = latest.get(row.name as usize).filter(|known| known.0 == text).map(|known| known.1);
        if look.is_none() {
            if recipe.as_ref().is_none_or(|recipe| recipe.0 != text) {
                let seeded = !reader.csv.cell(own_seed).is_empty();
                recipe = Some(reader.with_keys(|table: Table| {
                    let own = seeded.then(|| kinds::seed(&table, seed)).transpose()?;
                    Ok((
                        text.clone(),
                        kinds::recipe(kind_of, Keys { table, scattered: false }, seed, catalogue)?,
                        own,
                    ))
                })?);
            }
            // By name, so that the order of a log's rows changes no one's looks.
            let by_place =
                if animated { seed.of(&reader.names.list[row.name as usize]) } else { seed.at(row.name) };
            looks.extend(recipe.iter().map(|(_, recipe, own)| recipe(own.unwrap_or(by_place))));
            look = Some(looks.len() as u32 - 1);
            if let (Some(Kind::Figure(figure)), Some(node)) =
                (looks.last().map(|own| &own.kind), entry.get("color_by"))
                && figure.breed.style.is_none()
            {
                return Err(
                    node.error("a figure takes a colour only in a plain style: stick, thick or silhouette")
                );
            }
            if animated {
                latest.resize(latest.len().max(row.name as usize + 1), Default::default());
                latest[row.name as usize] = (text.clone(), looks.len() as u32 - 1);
            }
        }
        let csv = &reader.csv;
        names.extend(reader.name.filter(|_| !animated).map(|_| folded(csv.cell(reader.name))));
        rows.push(
            row.with(Spot {
                heading: csv.number(heading, Bounds::ANGLE)?.map_or(usual_heading, |angle| angle * degrees),
                phase: csv
                    .number(phase, if animated { Bounds::ANGLE } else { Bounds::SHARE })?
                    .unwrap_or(usual_phase),
                look: look.unwrap_or_default(),
                posed: !csv.cell(pose).is_empty() || entry.get("pose").is_some(),
            }),
        );
    }
    let tracks = Tracks { rows: reader.finish(rows, |_| 0, catalogue)?, looks };
    Ok(TableObjects {
        objects: (0..tracks.rows.individuals()).map(|n| tracks.object(&tracks.rows.of(n)[0])).collect(),
        names: if animated { reader.names.list } else { names },
        motion: animated.then_some(Motion::Tracks(tracks)),
        remarks: reader.remarks,
    })
}
