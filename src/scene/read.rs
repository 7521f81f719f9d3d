//! Reads a scene file's settings, and its lists of objects in order of id.

use super::capture::Capture;
use super::catalogue::Catalogue;
use super::kinds::{self, EntryKind};
use super::perspective::{LENS_KEYS, Lens};
use super::scatter::Scatter;
use super::script::{self, Behaviour, Motion, Script};
use super::spacing::Footing;
use super::spread::Keys;
use super::{
    Backdrop, Ground, Kind, MAX_OBJECTS, MAX_PIXELS_A_SIDE, Object, Outline, Overrides, Region, Scene, Sun,
    Texture, View, pile, table,
};
use crate::error::Result;
use crate::input::{Bounds, Node, Table};
use crate::palette::{Hour, Materials, Palette, Scale, read_palette};
use crate::random::Seed;
use crate::species;
use glam::{DVec2, IVec2, ivec2};

const VERSION: i128 = 1;
const KEYS: &str = "version seed palette canvas camera sun ground region sky ridge outline materials tube stone log figure tree scatter table bvh stamp animation";

pub fn scene(file: &Node, overrides: &Overrides) -> Result<Scene> {
    file.check_version(VERSION)?;
    if let Some(key) = species::species_key(file)? {
        let advice = "name it as a figure's `species`, or give it to `study`, `sheet` or `list`";
        return Err(key.label.error(format!("this is a species file, and not a scene: {advice}")));
    }
    let file = file.table(KEYS)?;
    let own_seed = kinds::seed(&file, Seed(0))?;
    let seed = overrides.seed.map_or(own_seed, Seed);
    let lens = file
        .section("camera", &format!("projection elevation azimuth px_per_m target pan follow {LENS_KEYS}"))?;
    let (size, camera, sun) = (canvas(&file)?, camera(&lens)?, sun(&file)?);
    let mut script = Script::read(&file, &lens)?;
    let mut catalogue = Catalogue::new(Materials::new(file.named("materials")?)?);
    let ground = Ground::read(&file.section("ground", "material texture")?, &mut catalogue)?;
    let regions = Region::read_all(&file, seed, &mut catalogue)?;
    let backdrop = Backdrop::read(&file, &camera, size, seed, &mut catalogue)?;
    let mut list = ObjectList::default();
    objects(&file, seed, size, &camera, &regions, &mut catalogue, &mut list)?;
    let ObjectList { objects, motions, names, remarks } = list;
    script.follow = lens.read("follow", |node| script::followed(node, &names, objects.len()))?;
    script.motions = motions;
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
    let mut scene = Scene {
        name: file.node.source.name.clone(),
        palette: Palette::default(),
        remarks: materials.unused().map(|remark| remark.to_string()).chain(remarks).collect(),
        seed,
        size,
        camera,
        sun,
        ground,
        regions: regions.into(),
        backdrop: backdrop.map(Into::into),
        ripple: 0.0,
        outline,
        objects,
        script: script.into(),
        materials,
        users_palette,
    };
    scene.list_hazed();
    scene.mix_palette()?;
    Ok(scene)
}

fn canvas(file: &Table) -> Result<IVec2> {
    let Some(size) = file.section("canvas", "size")?.get("size") else { return Ok(ivec2(320, 180)) };
    let sides = size.tuple("[width, height]")?;
    let side = |n: usize| sides[n].whole(1, MAX_PIXELS_A_SIDE.into()).map(|side| side as i32);
    Ok(ivec2(side(0)?, side(1)?))
}

fn camera(table: &Table) -> Result<View> {
    let lens = Lens::read(table)?;
    Ok(View {
        lens,
        elevation: table.number("elevation", Bounds(0.0, 90.0), if lens.is_some() { 15.0 } else { 45.0 })?,
        azimuth: table.number("azimuth", Bounds::ANGLE, 0.0)?,
        px_per_m: table.read("px_per_m", |node| node.number(Bounds(1e-6, 1e6)))?,
        target: table.read("target", |node| node.point(Bounds::PLACE))?,
        shift: DVec2::ZERO,
    })
}

fn sun(file: &Table) -> Result<Sun> {
    let table = file.section("sun", "hour azimuth elevation")?;
    let hour = table.choice("hour", &Hour::ALL)?;
    let azimuth = table.number("azimuth", Bounds::ANGLE, 210.0)?;
    Ok(Sun { hour, azimuth, elevation: table.number("elevation", Bounds(0.0, 90.0), hour.elevation)? })
}

impl Ground {
    /// Reads the `material` and `texture` of `[ground]` or a region.
    pub(super) fn read(table: &Table, catalogue: &mut Catalogue) -> Result<Self> {
        use Texture::*;
        const TEXTURES: [(&str, Texture); 6] = [
            ("plain", Plain),
            ("grass", Grass),
            ("gravel", Gravel),
            ("sand", Sand),
            ("snow", Snow),
            ("water", Water),
        ];
        let material = catalogue.material(table.get("material"), "grass", Scale::GROUND)?;
        let name = &catalogue.materials.list[usize::from(material.0)].name;
        let usual = TEXTURES.iter().find(|texture| texture.0 == name).map_or(Plain, |texture| texture.1);
        let texture = table.read("texture", |node| node.choice("texture", &TEXTURES))?.unwrap_or(usual);
        Ok(Self { material, texture, solid: name != "none" })
    }
}

fn outline(file: &Table, catalogue: &mut Catalogue) -> Result<Option<Outline>> {
    let table = file.section("outline", "style material")?;
    let outer = table.choice("style", &[("outer", Some(true)), ("inner", Some(false)), ("none", None)])?;
    let material = table.read("material", |node| catalogue.material(Some(node), "ink", Scale::ROCK))?;
    Ok(file.get("outline").and(outer).map(|outer| Outline { outer, material }))
}

/// The objects so far, with what moves them and what they are called.
#[derive(Default)]
struct ObjectList {
    objects: Vec<Object>,
    motions: Vec<(std::ops::Range<usize>, Motion)>,
    names: Vec<(String, usize)>,
    remarks: Vec<String>,
}

impl ObjectList {
    /// Gives the objects from `first` on the name and the role that their entry has, if any.
    fn name_and_animate(&mut self, entry: &Table, first: usize) -> Result<()> {
        if let Some(node) = entry.get("name").filter(|_| first < self.objects.len()) {
            let name = node.word()?;
            if self.names.iter().any(|known| known.0 == name) {
                return Err(node.error(format!("something else is called `{name}`")));
            }
            self.names.push((name, first));
        }
        if matches!(self.objects.get(first), Some(Object { kind: Kind::Figure(_), .. })) {
            let behaviour = Behaviour::read(entry, &self.objects[first..])?;
            self.motions
                .extend(behaviour.map(|behaviour| (first..self.objects.len(), Motion::Behaviour(behaviour))));
        }
        Ok(())
    }
}

fn objects(
    file: &Table,
    seed: Seed,
    size: IVec2,
    camera: &View,
    regions: &[Region],
    catalogue: &mut Catalogue,
    list: &mut ObjectList,
) -> Result<()> {
    list.objects =
        file.each("tube").iter().map(|node| kinds::tube(node, catalogue)).collect::<Result<_>>()?;
    let mut piled = Vec::new();
    for (name, kind_of) in EntryKind::ALL {
        let allowed = format!("at {}", kind_of.keys());
        for (index, node) in (0..).zip(file.each(name)) {
            let table = node.table(&allowed)?;
            let seed = kinds::seed(&table, seed.of(name).at(index))?;
            let at = table.read("at", |node| node.point(Bounds::PLACE))?.unwrap_or_default();
            piled.extend(table.flag("pile", false)?.then_some(list.objects.len()));
            list.objects.push(Object {
                at,
                ..kinds::recipe(kind_of, Keys { table, scattered: false }, seed, catalogue)?(seed)
            });
            list.name_and_animate(&table, list.objects.len() - 1)?;
        }
    }
    let objects = &mut list.objects;
    let mut total = objects.len() + file.each("bvh").len() + file.each("stamp").len();
    let mut scatters = Vec::new();
    for (index, node) in (0..).zip(file.each("scatter")) {
        let scatter = Scatter::read(node, seed.of("scatter").at(index), regions, catalogue)?;
        total += scatter.count;
        if total > MAX_OBJECTS {
            return Err(scatter
                .count_node
                .error(format!("this makes {total} objects, and the limit is {MAX_OBJECTS}")));
        }
        scatters.push(scatter);
    }
    if total > MAX_OBJECTS {
        return Err(file
            .node
            .error(format!("this scene has {total} objects, and the limit is {MAX_OBJECTS}")));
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
    let perspective = camera.perspective(size, px_per_m, camera.target.unwrap_or_default());
    let scale_at = |at: DVec2| px_per_m / perspective.map_or(1.0, |view| view.zoom(at.extend(0.0)));
    for index in piled {
        let px_per_m = scale_at(objects[index].at.truncate());
        let under: Vec<Footing> =
            objects[..index].iter().filter_map(|object| Footing::of(object, px_per_m)).collect();
        pile::settle(&mut objects[index], px_per_m, &under);
    }
    for (scatter, node) in scatters.iter().zip(file.each("scatter")) {
        let first = list.objects.len();
        let middle = scatter.area.map_or(DVec2::ZERO, |[min, max]| min.midpoint(max));
        scatter.place(&mut list.objects, scale_at(middle))?;
        list.name_and_animate(&node.unchecked_table()?, first)?;
    }
    for (index, node) in (0..).zip(file.each("table")) {
        let loaded = table::read(node, seed.of("table").at(index), MAX_OBJECTS - total, catalogue)?;
        let own = list.objects.len()..list.objects.len() + loaded.objects.len();
        total += own.len();
        list.objects.extend(loaded.objects);
        list.names.extend(loaded.names.into_iter().zip(own.clone()));
        list.motions.extend(loaded.motion.filter(|_| !own.is_empty()).map(|motion| (own, motion)));
        list.remarks.extend(loaded.remarks);
    }
    for node in file.each("bvh") {
        let (capture, index) = (Capture::read(node, catalogue)?, list.objects.len());
        list.objects.push(capture.object(0.0));
        list.name_and_animate(&node.unchecked_table()?, index)?;
        list.motions.push((index..index + 1, Motion::Capture(capture)));
    }
    for node in file.each("stamp") {
        list.objects.push(kinds::stamp(node, catalogue)?);
    }
    Ok(())
}
