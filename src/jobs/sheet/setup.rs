//! Builds a sheet's settings as a scene, so that they are checked like any other's.

use super::Sheet;
use crate::error::{Error, Result};
use crate::input::{unknown, word_of};
use crate::scene::spec::{Camera, Canvas, Figure, Ground, Material, Outline, SceneBuilder, Stamp, Sun};
use crate::scene::{Kind, Scene};

/// A z in this colour shows on a light page and on a dark one.
const SLEEP: &str = "#8d9bd0";

fn figures(sheet: &Sheet) -> Result<SceneBuilder> {
    let mut sun = Sun::new().azimuth(sheet.sun.0).elevation(sheet.sun.1);
    if let Some(hour) = &sheet.hour {
        sun = sun.hour(word_of("hour", hour)?);
    }
    let camera = Camera::new().elevation(sheet.elevation);
    let mut scene = Scene::builder().ground(Ground::new().material("clear")).camera(camera).sun(sun);
    if let Some(style) = &sheet.outline {
        scene = scene.outline(Outline::new().style(word_of("style", style)?));
    }
    for species in &sheet.species {
        let figure = Figure::new(species).vary(0.0).props(&sheet.props);
        // With a size in pixels a model's units do not matter, and are not remarked on.
        let figure = if sheet.px_per_m.is_none() { figure.size_px(1.0) } else { figure };
        let figure = if sheet.hide.is_empty() { figure } else { figure.hide(&sheet.hide) };
        let figure = sheet
            .faces
            .iter()
            .try_fold(figure, |figure, axis| word_of("faces", axis).map(|axis| figure.faces(axis)))?;
        let figure = sheet.variant.iter().fold(figure, Figure::variant);
        scene = scene.figure(sheet.coat.iter().fold(figure, Figure::coat));
    }
    Ok(scene)
}

/// A scene with one figure for each species, and those of a heart and a z alone.
pub fn scene(sheet: &Sheet) -> Result<(Scene, [Scene; 2])> {
    let mut builder = figures(sheet)?;
    let mut scene = builder.clone().build_with(&sheet.overrides)?;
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
        // A coat's own materials have a third part, and give way when the usual one is recoloured.
        let usual = |name: &&str| name.rsplit_once('.').is_some_and(|(species, _)| names.contains(&species));
        let known: Vec<&str> =
            scene.materials.list.iter().map(|own| own.name.as_str()).filter(usual).collect();
        let mut recoloured = Vec::new();
        for (material, colours) in &sheet.colors {
            let word = material.trim().to_lowercase();
            let meant: Vec<&&str> =
                known.iter().filter(|name| **name == word || name.ends_with(&format!(".{word}"))).collect();
            if meant.is_empty() {
                return Err(Error::input(unknown("material", material, known.iter().copied())));
            }
            let own = match colours.split(',').collect::<Vec<_>>()[..] {
                [colour] => Material::new().color(colour),
                ref steps => Material::new().steps(steps),
            };
            for name in meant {
                if recoloured.contains(name) {
                    return Err(Error::input(format!("`{name}` is given a colour twice")));
                }
                recoloured.push(name);
                builder = builder.material(name, own.clone());
            }
        }
        scene = builder.build_with(&sheet.overrides)?;
    }
    let stamp = |name: &str| {
        Scene::builder()
            .canvas(Canvas::new().size([16, 16]))
            .camera(Camera::new().px_per_m(1.0))
            .ground(Ground::new().material("none"))
            .material("white", Material::new().color(SLEEP))
            .stamp(Stamp::new(name))
            .build_with(&sheet.overrides)
    };
    let bare = |mut scene: Scene| {
        scene.overlay = None;
        scene
    };
    Ok((bare(scene), [stamp("heart")?, stamp("z")?].map(bare)))
}
