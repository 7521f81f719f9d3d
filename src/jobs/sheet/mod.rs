//! Draws figures in every direction and pose, as frames for a game.

mod cel;
mod clips;
mod layout;
mod setup;

use crate::error::{Error, Result};
use crate::export::{Cel, Label, ONE_SPECIES, SheetFiles, SheetShadow, SpriteSheet, Tag};
use crate::render::Renderer;
use crate::scene::{FPS, Kind, Object, Overrides, Scene};
use clips::{Clip, Directions};
use std::path::Path;

/// An Aseprite file holds no more.
const MAX_CELS: usize = 65_535;
/// In pixels.
const LARGEST: f64 = 1024.0;

/// The keys of a scene that a sheet settles for each frame.
const SETTLED: [&str; 15] = [
    "canvas",
    "overlay",
    "animation",
    "camera.target",
    "camera.follow",
    "camera.pan",
    "size",
    "size_px",
    "heading",
    "figure.size_px",
    "figure.heading",
    "figure.pose",
    "figure.phase",
    "figure.path",
    "figure.timeline",
];

/// A sprite sheet to draw. Start from [`Sheet::new`] and set what should differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sheet {
    /// Built-in species, species files or models. Several share one sheet, one scale and one size of cell.
    pub species: Vec<String>,
    /// An age or sex of the species.
    pub variant: Option<String>,
    /// One of the species' other coats.
    pub coat: Option<String>,
    /// What it carries in every pose.
    pub props: Vec<String>,
    /// The nodes of its models to leave out, with all that hangs from them. `*` matches any text.
    pub hide: Vec<String>,
    /// The axis of its models' files that is their front: `+z`, `-z`, `+x` or `-x`.
    pub faces: Option<String>,
    /// Each a material, such as `iris` or `cat.iris`, and its colour, or its steps from dark to light with commas.
    pub colors: Vec<(String, String)>,
    /// `outer` or `inner`.
    pub outline: Option<String>,
    /// The size of the first species, in pixels.
    pub size: f64,
    /// The scale, in place of `size`.
    pub px_per_m: Option<f64>,
    /// How many directions, evenly spaced from facing right.
    pub directions: u32,
    /// Whether those that face left are mirror images of the others.
    pub mirror: bool,
    /// Each a pose, and if it is to have no usual number of frames, how many. Left empty, all poses.
    pub poses: Vec<(String, Option<u32>)>,
    /// Each a pose and the only directions that it is offered in.
    pub only: Vec<(String, Vec<String>)>,
    /// The frames of each gait and action.
    pub frames: Option<u32>,
    /// One rate for all frames. Left out, each pose takes its own time.
    pub fps: Option<f64>,
    /// The camera's, in degrees.
    pub elevation: f64,
    /// The hour, which gives the colours.
    pub hour: Option<String>,
    /// The sun's azimuth and elevation, in degrees.
    pub sun: (f64, f64),
    /// Where the shadows go.
    pub shadow: SheetShadow,
    /// A cell's width and height. Left out, the least that holds every frame.
    pub cell: Option<(u32, u32)>,
    /// The anchor's column and row in a cell.
    pub pivot: Option<(u32, u32)>,
    /// Pixels between cells.
    pub padding: u32,
    /// Cells to a row. Left out, each tag has a row.
    pub columns: Option<u32>,
    /// Enlarges everything this many times.
    pub scale: u32,
    /// A seed and a palette.
    pub overrides: Overrides,
}

fn within(what: &str, value: f64, least: f64, most: f64) -> Result<()> {
    let sound = (least..=most).contains(&value);
    if sound {
        Ok(())
    } else {
        Err(Error::input(format!("{what} must be from {least} to {most}, not {value}")))
    }
}

impl Sheet {
    /// All the poses of a species at 32 px, in eight directions.
    pub fn new(species: &str) -> Self {
        Self {
            species: vec![species.into()],
            variant: None,
            coat: None,
            props: Vec::new(),
            hide: Vec::new(),
            faces: None,
            colors: Vec::new(),
            outline: None,
            size: 32.0,
            px_per_m: None,
            directions: 8,
            mirror: false,
            poses: Vec::new(),
            only: Vec::new(),
            frames: None,
            fps: None,
            elevation: 30.0,
            hour: None,
            sun: (230.0, 72.0),
            shadow: SheetShadow::Baked,
            cell: None,
            pivot: None,
            padding: 0,
            columns: None,
            scale: 1,
            overrides: Overrides::default(),
        }
    }

    /// Refuses what [`SpriteSheet::save`] would refuse of a path, before any work is spent on the sheet.
    pub fn check_output(&self, path: impl AsRef<Path>, files: &SheetFiles) -> Result<()> {
        if files.html && self.species.len() > 1 {
            return Err(Error::input(ONE_SPECIES));
        }
        files.checked_names(path.as_ref(), self.shadow, &setup::scene(self)?.0.inputs).map(drop)
    }

    fn remarks(&self, scene: &Scene, figures: &[Object]) -> Vec<String> {
        let varies = |object: &Object| matches!(&object.kind, Kind::Figure(figure) if figure.vary > 0.0);
        let is_seeded = self.overrides.seed.is_some()
            || self.overrides.values.iter().any(|value| value.0.ends_with("seed"));
        let seed =
            "a seed does nothing here: a sheet shows the species as it stands, unless you set `figure.vary`";
        let seed = (is_seeded && !figures.iter().any(varies)).then(|| seed.into());
        let idle = [&SETTLED[..], self.px_per_m.map(|_| "camera.px_per_m").as_slice()].concat();
        scene.remarks().iter().cloned().chain(seed).chain(self.overrides.remarks_on(&idle, "sheet")).collect()
    }

    /// Draws every frame, and calls `drawn` with how many are done and how many there are.
    pub fn draw(&self, renderer: &mut Renderer, mut drawn: impl FnMut(usize, usize)) -> Result<SpriteSheet> {
        self.fps.iter().try_for_each(|&fps| within("frames a second", fps, FPS.0, FPS.1))?;
        layout::check(self)?;
        let directions = Directions::new(self.directions, self.mirror)?;
        let (mut scene, stamps) = setup::scene(self)?;
        let px_per_m =
            self.px_per_m.or(scene.camera.px_per_m).unwrap_or(self.size / scene.objects[0].measure());
        scene.camera.px_per_m = Some(px_per_m);
        let mut figures = std::mem::take(&mut scene.objects);
        for object in &mut figures {
            object.size_px = None;
            object.lift_clear(px_per_m);
        }
        let mut clips: Vec<Clip> = Vec::new();
        for object in &figures {
            let Kind::Figure(figure) = &object.kind else { continue };
            within(
                &format!("the size of `{}` in pixels", figure.breed.species.name),
                object.size(px_per_m),
                1.0,
                LARGEST,
            )?;
            clips.extend(Clip::all(self, object, figure, px_per_m, &directions)?);
        }
        clips::check_names(self, &figures, &clips)?;
        let total: usize = clips.iter().map(|clip| clip.phases.len() * clip.offered.len()).sum();
        within("a sheet's number of frames", total as f64, 1.0, MAX_CELS as f64)?;

        let (mut cels, mut tags, mut redirects) = (Vec::<Cel>::new(), Vec::<Tag>::new(), Vec::new());
        let mut extent = layout::Extent::default();
        for clip in &clips {
            let label = |direction: usize| Label {
                species: clip.figure.breed.species.name.clone(),
                pose: clip.figure.breed.species.poses[clip.pose].name.clone(),
                direction: directions.name(direction),
                heading: directions.heading(direction),
            };
            let mut kept: Vec<(usize, Vec<Cel>)> = Vec::new();
            for &direction in &clip.offered {
                let source = directions.source(direction);
                if kept.iter().all(|own| own.0 != source) {
                    kept.push((
                        source,
                        cel::draw(&mut scene, clip, directions.heading(source), self.shadow, renderer)?,
                    ));
                }
                let (own, first) =
                    (kept.iter().filter(|own| own.0 == source).flat_map(|own| &own.1), cels.len());
                cels.extend(own.map(|cel| if source == direction { cel.clone() } else { cel.mirrored() }));
                tags.push(Tag {
                    label: label(direction),
                    cels: first..cels.len(),
                    play: clip.play,
                    milliseconds: clip.milliseconds,
                });
                extent.add(self, &cels[first..], total)?;
                drawn(cels.len(), total);
            }
            let first_tag = tags.len() - clip.offered.len();
            let others = (0..self.directions as usize).filter(|direction| !clip.offered.contains(direction));
            redirects.extend(others.map(|direction| {
                (label(direction), first_tag + directions.nearest(direction, &clip.offered))
            }));
        }
        Ok(SpriteSheet {
            layout: extent.lay_out(self, &tags)?,
            remarks: self.remarks(&scene, &figures),
            inputs: scene.inputs,
            palette: scene.palette,
            cels,
            tags,
            redirects,
            shadow: self.shadow,
            px_per_m,
            elevation: self.elevation,
            stamps: [renderer.render(&stamps[0])?, renderer.render(&stamps[1])?],
        })
    }
}
