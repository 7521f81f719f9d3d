//! Reads a scene file's settings, and its lists of objects in order of id.

use super::catalogue::Catalogue;
use super::kinds::{self, Sort};
use super::scatter::Scatter;
use super::spacing::Footing;
use super::spread::Keys;
use super::{
    Ground, MOST_OBJECTS, MOST_PIXELS_A_SIDE, Object, Outline, Overrides, Scene, Sun, Texture, View, pile,
};
use crate::error::Result;
use crate::input::{Bounds, Node, Table};
use crate::palette::{Hour, Materials, Palette, Scale, read_palette};
use crate::random::Seed;
use glam::{DVec2, IVec2, ivec2};

const VERSION: i128 = 1;
const KEYS: &str =
    "version seed palette canvas camera sun ground outline materials tube stone log figure scatter stamp";

pub fn scene(file: &Node, overrides: &Overrides) -> Result<Scene> {
    file.check_version(VERSION)?;
    let file = file.table(KEYS)?;
    let own_seed = kinds::seed(&file, Seed(0))?;
    let seed = overrides.seed.map_or(own_seed, Seed);
    let (size, camera, sun) = (canvas(&file)?, camera(&file)?, sun(&file)?);
    let mut catalogue = Catalogue::new(Materials::new(file.named("materials")?)?);
    let ground = ground(&file, &mut catalogue)?;
    let objects = objects(&file, seed, size, &camera, &mut catalogue)?;
    let outline = outline(&file, &mut catalogue)?;
    let users_palette = match (&overrides.palette, file.get("palette")) {
        (Some(path), _) => Some(read_palette(path)?),
        (None, Some(node)) if !node.path()?.is_file() => {
            return Err(node.error(format!("there is no file {}", node.path()?.display())));
        }
        (None, Some(node)) => Some(read_palette(&node.path()?)?),
        (None, None) => None,
    };
    let materials = catalogue.materials;
    Ok(Scene {
        name: file.node.source.name.clone(),
        palette: Palette::new(&materials, &sun.hour, users_palette.as_deref())?,
        remarks: materials.unused().map(|remark| remark.to_string()).collect(),
        seed,
        size,
        camera,
        sun,
        ground,
        outline,
        objects,
        materials,
        users_palette,
    })
}

fn canvas(file: &Table) -> Result<IVec2> {
    let Some(size) = file.section("canvas", "size")?.get("size") else { return Ok(ivec2(320, 180)) };
    let sides = size.tuple("[width, height]")?;
    let side = |n: usize| sides[n].whole(1, MOST_PIXELS_A_SIDE.into()).map(|side| side as i32);
    Ok(ivec2(side(0)?, side(1)?))
}

fn camera(file: &Table) -> Result<View> {
    let table = file.section("camera", "elevation azimuth px_per_m target")?;
    Ok(View {
        elevation: table.number("elevation", Bounds(0.0, 90.0), 45.0)?,
        azimuth: table.number("azimuth", Bounds::ANGLE, 0.0)?,
        px_per_m: table.read("px_per_m", |node| node.number(Bounds(1e-6, 1e6)))?,
        target: table.read("target", |node| node.point(Bounds::PLACE))?,
    })
}

fn sun(file: &Table) -> Result<Sun> {
    let table = file.section("sun", "hour azimuth elevation")?;
    let hour = table.choice("hour", &Hour::ALL)?;
    let azimuth = table.number("azimuth", Bounds::ANGLE, 210.0)?;
    Ok(Sun { hour, azimuth, elevation: table.number("elevation", Bounds(0.0, 90.0), hour.elevation)? })
}

fn ground(file: &Table, catalogue: &mut Catalogue) -> Result<Ground> {
    use Texture::*;
    const TEXTURES: [(&str, Texture); 5] =
        [("plain", Plain), ("grass", Grass), ("gravel", Gravel), ("sand", Sand), ("snow", Snow)];
    let table = file.section("ground", "material texture")?;
    let material = catalogue.material(table.get("material"), "grass", Scale::GROUND)?;
    let name = &catalogue.materials.list[usize::from(material.0)].name;
    let usual = TEXTURES.iter().find(|texture| texture.0 == name).map_or(Plain, |texture| texture.1);
    let texture = table.read("texture", |node| node.choice("texture", &TEXTURES))?.unwrap_or(usual);
    Ok(Ground { material, texture, solid: name != "none" })
}

fn outline(file: &Table, catalogue: &mut Catalogue) -> Result<Option<Outline>> {
    let table = file.section("outline", "style material")?;
    let outer = table.choice("style", &[("outer", Some(true)), ("inner", Some(false)), ("none", None)])?;
    let material = table.read("material", |node| catalogue.material(Some(node), "ink", Scale::ROCK))?;
    Ok(file.get("outline").and(outer).map(|outer| Outline { outer, material }))
}

fn objects(
    file: &Table,
    seed: Seed,
    size: IVec2,
    camera: &View,
    catalogue: &mut Catalogue,
) -> Result<Vec<Object>> {
    let mut objects: Vec<Object> =
        file.each("tube").iter().map(|node| kinds::tube(node, catalogue)).collect::<Result<_>>()?;
    let mut piled = Vec::new();
    for (name, sort) in Sort::ALL {
        let allowed = format!("at {}", sort.keys());
        for (index, node) in (0..).zip(file.each(name)) {
            let table = node.table(&allowed)?;
            let seed = kinds::seed(&table, seed.of(name).at(index))?;
            let at = table.read("at", |node| node.point(Bounds::PLACE))?.unwrap_or_default();
            piled.extend(table.flag("pile", false)?.then_some(objects.len()));
            objects.push(Object {
                at,
                ..kinds::recipe(sort, Keys { table, scattered: false }, seed, catalogue)?(seed)
            });
        }
    }
    let mut total = objects.len() + file.each("stamp").len();
    let mut scatters = Vec::new();
    for (index, node) in (0..).zip(file.each("scatter")) {
        let scatter = Scatter::read(node, seed.of("scatter").at(index), catalogue)?;
        total += scatter.count;
        if total > MOST_OBJECTS {
            return Err(scatter
                .count_node
                .error(format!("this makes {total} objects, and the limit is {MOST_OBJECTS}")));
        }
        scatters.push(scatter);
    }
    if total > MOST_OBJECTS {
        return Err(file
            .node
            .error(format!("this scene has {total} objects, and the limit is {MOST_OBJECTS}")));
    }

    // `size_px` needs a scale to become a size on the ground. A camera that frames the scene will come out
    // a little closer than this guess, which errs toward wider spacing.
    let px_per_m = camera.px_per_m.unwrap_or_else(|| {
        let corners = scatters
            .iter()
            .flat_map(|scatter| scatter.area)
            .flatten()
            .chain(objects.iter().map(|object| object.at.truncate()));
        let (min, max) = corners.fold((DVec2::MAX, DVec2::MIN), |(min, max), p| (min.min(p), max.max(p)));
        let span = (max - min).max(DVec2::ONE) * DVec2::new(1.0, camera.elevation.to_radians().sin());
        0.7 * (size.as_dvec2() / span).min_element()
    });
    for index in piled {
        let under: Vec<Footing> =
            objects[..index].iter().filter_map(|object| Footing::of(object, px_per_m)).collect();
        pile::settle(&mut objects[index], px_per_m, &under);
    }
    for scatter in &scatters {
        scatter.place(&mut objects, px_per_m)?;
    }
    for node in file.each("stamp") {
        objects.push(kinds::stamp(node, catalogue)?);
    }
    Ok(objects)
}
