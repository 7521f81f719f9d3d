//! Writes a sheet's settings as a scene, so that they are read and checked like any other's.

use super::Sheet;
use crate::error::{Error, Result};
use crate::input::unknown;
use crate::scene::{Kind, Scene};
use toml::Value;

/// A z in this colour shows on a light page and on a dark one.
const SLEEP: &str = "#8d9bd0";

/// The user never saw this text, so an error in it keeps its message and loses its quotation.
fn read(text: &str, sheet: &Sheet) -> Result<Scene> {
    Scene::from_toml_with(text, &sheet.overrides).map_err(|error| {
        match error.to_string().split_once(" --> scene:") {
            Some((message, _)) => Error::input(message.trim_end()),
            None => error,
        }
    })
}

/// A scene with one figure for each species, and those of a heart and a z alone.
pub fn scene(sheet: &Sheet) -> Result<(Scene, [Scene; 2])> {
    let line = |key: &str, value: &Option<String>| {
        value.as_deref().map(|text| format!("{key} = {}\n", Value::from(text))).unwrap_or_default()
    };
    let [elevation, azimuth, height] = [sheet.elevation, sheet.sun.0, sheet.sun.1].map(Value::from);
    let mut text = format!(
        "ground.material = 'clear'\ncamera.elevation = {elevation}\nsun.azimuth = {azimuth}\nsun.elevation = {height}\n"
    );
    text += &(line("sun.hour", &sheet.hour) + &line("outline.style", &sheet.outline));
    for species in &sheet.species {
        text += &format!(
            "[[figure]]\nvary = 0\nspecies = {}\nprops = {}\n",
            Value::from(&**species),
            Value::from(sheet.props.clone())
        );
        text += &(line("variant", &sheet.variant) + &line("coat", &sheet.coat));
    }
    let mut scene = read(&text, sheet)?;
    let mut names: Vec<&str> = Vec::new();
    for object in &scene.objects {
        let Kind::Figure(figure) = &object.kind else { continue };
        let name = figure.breed.species.name.as_str();
        if names.contains(&name) {
            return Err(Error::input(format!(
                "two species are called `{name}`, and their tags would be too"
            )));
        }
        names.push(name);
    }
    if names.is_empty() {
        return Err(Error::input("a sheet needs a species"));
    }
    if !sheet.colors.is_empty() {
        text += "[materials]\n";
        // A coat's own materials have a third part, and give way when the usual one is recoloured.
        let usual = |name: &&str| name.rsplit_once('.').is_some_and(|(species, _)| names.contains(&species));
        let known: Vec<&str> =
            scene.materials.list.iter().map(|own| own.name.as_str()).filter(usual).collect();
        for (material, colours) in &sheet.colors {
            let word = material.trim().to_lowercase();
            let meant: Vec<&&str> =
                known.iter().filter(|name| **name == word || name.ends_with(&format!(".{word}"))).collect();
            if meant.is_empty() {
                return Err(Error::input(unknown("material", material, known.iter().copied())));
            }
            let value = if colours.contains(',') {
                colours.split(',').collect::<Vec<_>>().into()
            } else {
                Value::from(&**colours)
            };
            meant.into_iter().for_each(|name| text += &format!("{} = {value}\n", Value::from(*name)));
        }
        scene = read(&text, sheet)?;
    }
    let stamp = |name: &str| {
        let text = format!(
            "canvas.size = [16, 16]\ncamera.px_per_m = 1\nground.material = 'none'\nmaterials.white = '{SLEEP}'\nstamp.stamp = '{name}'"
        );
        read(&text, sheet)
    };
    Ok((scene, [stamp("heart")?, stamp("z")?]))
}
