//! Reads what a species file says of a model's colours and marks.

use super::{ModelBody, Sheen, Spot, keys};
use crate::error::Result;
use crate::input::{Entry, Table, unknown};
use crate::mesh::Model;
use crate::palette::Ramp;
use crate::species::read_body;
use glam::DVec3;

/// Each material with its ramp, and then any new ones that the file has for marks.
pub fn materials(
    file: &Table,
    model: &Model,
    sheens: &mut Vec<Sheen>,
    is_creature: bool,
) -> Result<Vec<(String, Ramp)>> {
    let mut materials: Vec<(String, Ramp)> = Vec::new();
    let listed = |key: &str| {
        let names = || model.materials.iter().map(|own| own.name.as_str());
        file.read(key, |list| {
            list.one_or_more().iter().map(|node| node.among("material", names())).collect::<Result<Vec<_>>>()
        })
    };
    let (metal, unlit) = (listed("metal")?, listed("unlit")?);
    for (index, own) in model.materials.iter().enumerate() {
        // Where one texture colours a whole hero, a cool grey is steel.
        let is_steel = is_creature
            && (0.5..0.9).contains(&own.lab.x)
            && own.lab.with_x(0.0).length() < 0.035
            && own.lab.z < -0.002;
        sheens.push(
            match [(&unlit, own.unlit), (&metal, own.metal.unwrap_or(is_steel))]
                .map(|(listed, guess)| listed.as_ref().map_or(guess, |all| all.contains(&index)))
            {
                [true, _] => Sheen::Unlit,
                [_, true] => Sheen::Metal,
                _ => Sheen::Matte,
            },
        );
        materials.push((own.name.clone(), Ramp::of_albedo(own.lab, sheens[index] == Sheen::Metal)));
    }
    for Entry { label, node, .. } in file.named("materials")? {
        let name = label.name()?;
        match materials.iter().position(|own| own.0 == name) {
            Some(index) => materials[index].1 = Ramp::of_model(node, sheens[index] == Sheen::Metal)?,
            None if file.named("marks")?.iter().any(|mark| {
                mark.node
                    .entries()
                    .into_iter()
                    .flatten()
                    .any(|own| own.node.word().is_ok_and(|word| word == name))
            }) =>
            {
                materials.push((name, Ramp::of_model(node, false)?));
                sheens.push(Sheen::Matte);
            }
            None => {
                return Err(label.error(unknown(
                    "material",
                    &name,
                    materials.iter().map(|own| own.0.as_str()),
                )));
            }
        }
    }
    Ok(materials)
}

pub fn given_spots(
    file: &Table,
    body: &ModelBody,
    names: &[String],
    materials: &[(String, Ramp)],
) -> Result<Vec<Spot>> {
    let darkest =
        (0..materials.len()).min_by(|&a, &b| materials[a].1.values[0].total_cmp(&materials[b].1.values[0]));
    let (head, mut spots) = (body.skull.as_ref().map_or(body.trunk, |skull| skull.middle), Vec::new());
    for entry in file.named("marks")? {
        let table = entry.node.table(&keys::MODEL_MARK)?;
        let node = table.read("joint", |node| node.among("node", names.iter().map(String::as_str)))?;
        let material =
            table.read("material", |node| read_body::material(node, materials))?.or(darkest).unwrap_or(0);
        let (at, middle) =
            (table.point("at")?, node.map_or(head.at(&body.rest), |node| body.rest.nodes[node].translation));
        for at in [at, at.with_y(-at.y)].into_iter().take(1 + usize::from(at.y != 0.0)) {
            let normal = (at - middle).normalize_or(DVec3::X);
            spots.push(Spot::new(
                &body.rest,
                node.unwrap_or(head.node),
                at,
                normal,
                table.numbers::<2>("size")?.into(),
                material,
            ));
        }
    }
    Ok(spots)
}
