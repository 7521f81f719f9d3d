//! Reads and checks scene files. A `Scene` that exists is valid, with its defaults filled in and its scatters
//! placed.

mod axes;
mod backdrop;
mod capture;
mod catalogue;
mod haze;
mod kinds;
mod limits;
mod object;
mod perspective;
mod pile;
mod read;
mod region;
mod rows;
mod scatter;
mod script;
mod spacing;
mod spread;
mod table;
mod trial;
mod values;

pub use backdrop::{Backdrop, Relief, Ridge};
pub use object::*;
pub use perspective::Perspective;
pub use region::{Region, crossings};
pub use rows::{Row, Spot, Tracks};
pub use script::{Behaviour, Command, FPS, MAX_FRAMES, Motion, Script};

use crate::error::{Error, Result};
use crate::input::Source;
use crate::palette::{Hour, MaterialId, Materials, Palette, Rgb, Scale};
use crate::random::Seed;
use glam::{DVec2, DVec3, IVec2};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub const MAX_PIXELS_A_SIDE: i32 = 16_384;
pub const MAX_OBJECTS: usize = 2_000_000;

/// Everything that one picture shows: canvas, camera, light, ground and objects.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) name: String,
    pub(crate) seed: Seed,
    pub(crate) size: IVec2,
    pub(crate) camera: View,
    pub(crate) sun: Sun,
    pub(crate) ground: Ground,
    /// Later ones lie over earlier ones.
    pub(crate) regions: Arc<[Region]>,
    /// A landscape has one.
    pub(crate) backdrop: Option<Arc<Backdrop>>,
    /// How far a film has come through the cycle of the water's ripples, from 0 to 1.
    pub(crate) ripple: f64,
    pub(crate) outline: Option<Outline>,
    /// In order of id.
    pub(crate) objects: Vec<Object>,
    pub(crate) script: Arc<Script>,
    pub(crate) materials: Materials,
    pub(crate) palette: Palette,
    users_palette: Option<Vec<Rgb>>,
    remarks: Vec<String>,
}

/// Settings that replace a scene file's own.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Overrides {
    /// The seed of all randomness.
    pub seed: Option<u64>,
    /// A palette file whose colours replace the built-in ones.
    pub palette: Option<PathBuf>,
    /// Keys and their values, as if written in the file: `("camera.elevation", "30")`. A key under a list goes to
    /// each entry (`figure.pose`) or to one (`figure.2.pose`). `hour`, `heading` and `size` are short forms.
    pub values: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug)]
pub struct View {
    pub elevation: f64,
    pub azimuth: f64,
    pub px_per_m: Option<f64>,
    pub target: Option<DVec3>,
    /// A landscape has one.
    pub lens: Option<perspective::Lens>,
    /// How far a film has moved it from there, in whole pixels with y down.
    pub shift: DVec2,
}

#[derive(Clone, Copy, Debug)]
pub struct Sun {
    pub hour: Hour,
    pub azimuth: f64,
    pub elevation: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Ground {
    pub material: MaterialId,
    pub texture: Texture,
    /// Whether it hides what is below it and takes shadows.
    pub solid: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Texture {
    Plain,
    Grass,
    Gravel,
    Sand,
    Snow,
    Water,
}

#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub outer: bool,
    /// Left out, each object is outlined in its own darkest step.
    pub material: Option<MaterialId>,
}

impl Scene {
    /// Reads a scene file: JSON if its name ends in `.json`, else TOML. A `.bvh` file is a scene of that figure.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &Overrides::default())
    }

    /// Reads a scene file, with some of its settings replaced.
    pub fn load_with(path: impl AsRef<Path>, overrides: &Overrides) -> Result<Self> {
        let path = path.as_ref();
        if crate::input::extension(path) == "bvh" {
            let file = toml::Value::from(&*path.file_name().unwrap_or_default().to_string_lossy());
            let view = "camera = { elevation = 20, azimuth = 60, follow = 1 }\nsun = { azimuth = 290, elevation = 45 }";
            let text = format!("{view}\nbvh.file = {file}");
            return Self::read(&Source::decode(path, path.display(), text.as_bytes()), overrides);
        }
        Self::read(&Source::read(path)?, overrides)
    }

    fn read(source: &Arc<Source>, overrides: &Overrides) -> Result<Self> {
        let mut file = source.parse()?;
        overrides.values.iter().try_for_each(|(key, value)| values::set(&mut file, key, value))?;
        limits::check(&file.unchecked_table()?)?;
        read::scene(&file, overrides)
    }

    /// Reads a scene from TOML text. Paths in it are relative to the working directory.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::from_toml_with(text, &Overrides::default())
    }

    /// Reads a scene from TOML text, with some of its settings replaced.
    pub fn from_toml_with(text: &str, overrides: &Overrides) -> Result<Self> {
        Self::read(&Source::new("scene", text), overrides)
    }

    /// Adds a tube through points of x, y, z and radius in metres, and returns its id.
    pub fn add_tube(&mut self, points: &[[f64; 4]], material: &str) -> Result<u32> {
        let sound = |point: &[f64; 4]| {
            point.iter().all(|n| n.abs() <= crate::input::Bounds::PLACE.1) && point[3] >= 0.0
        };
        if points.is_empty() || !points.iter().all(sound) {
            return Err(Error::input(
                "a tube needs at least one point, with finite numbers and no negative radius",
            ));
        }
        if self.objects.len() == MAX_OBJECTS {
            return Err(Error::input(format!("a scene may have {MAX_OBJECTS} objects at most")));
        }
        let material = self.material(material, Scale::WOOD)?;
        self.objects.push(Object::tube(Tube {
            chains: vec![points.to_vec()],
            marks: Vec::new(),
            material,
            style: None,
        }));
        Ok(self.objects.len() as u32)
    }

    /// The material of this name, which joins the palette if it is new to the scene.
    pub(crate) fn material(&mut self, name: &str, scale: Scale) -> Result<MaterialId> {
        let known = self.materials.list.len();
        let material = self.materials.named(&name.trim().to_lowercase(), scale)?;
        if self.materials.list.len() > known {
            self.mix_palette()?;
        }
        Ok(material)
    }

    /// Lights it at another hour. A sun at the old hour's usual height moves to the new one's.
    pub(crate) fn set_hour(&mut self, hour: Hour) -> Result<()> {
        if self.sun.elevation == self.sun.hour.elevation {
            self.sun.elevation = hour.elevation;
        }
        self.sun.hour = hour;
        self.mix_palette()
    }

    fn mix_palette(&mut self) -> Result<()> {
        self.palette = Palette::new(&self.materials, &self.sun.hour, self.users_palette.as_deref())?;
        Ok(())
    }

    /// The ground, and then each region that is painted.
    pub(crate) fn grounds(&self) -> impl Iterator<Item = Ground> {
        std::iter::once(self.ground).chain(self.regions.iter().filter_map(|region| region.ground))
    }

    /// Whether anything but one dry ground lies behind the objects.
    pub(crate) fn has_scenery(&self) -> bool {
        self.backdrop.is_some() || self.grounds().count() > 1 || self.has_water()
    }

    pub(crate) fn has_water(&self) -> bool {
        self.grounds().any(|ground| ground.texture == Texture::Water)
    }

    /// The canvas's width and height in pixels.
    pub fn size(&self) -> (u32, u32) {
        self.size.as_uvec2().into()
    }

    /// How many objects it holds, with each scattered individual counted.
    pub fn object_count(&self) -> usize {
        self.objects.len()
    }

    /// Things in the file that are allowed but probably not meant.
    pub fn remarks(&self) -> &[String] {
        &self.remarks
    }
}
