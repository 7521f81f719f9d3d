//! Paints a traced figure. What turns a lit model into a drawing is flat-toned limbs, thin parts drawn as even
//! strokes, and stamped eyes, nose and ears. Nothing here is dithered.

mod marks;
mod shadow;
mod silhouette;
mod strokes;
mod tones;

pub use shadow::cast_shadow;
pub use silhouette::bridges;

use super::sprite::{Dot, Easel, Sprite};
use crate::grid::Grid;
use crate::model::Figure;
use crate::scene;
use crate::species::{Part, Species};
use glam::{IVec2, Vec3};

/// The four tones, counted from the species' deepest step, and the rim against the light.
const DEEP: i8 = 0;
const SHADE: i8 = 1;
const FLAT: i8 = 2;
const LIGHT: i8 = 3;
const RIM: i8 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Origin {
    #[default]
    Empty,
    Traced,
    Stroke,
    /// A stamp's pixel, whose `tone` is a step as it stands.
    Mark,
}

#[derive(Clone, Copy, Debug, Default)]
struct Pixel {
    normal: Vec3,
    z: f32,
    span: u16,
    tube: u8,
    part: Part,
    origin: Origin,
    far: bool,
    shaded: bool,
    material: u8,
    tone: i8,
    /// Steps that a patch adds.
    shift: i8,
}

impl Pixel {
    fn on(&self) -> bool {
        self.origin != Origin::Empty
    }

    fn traced(&self) -> bool {
        self.origin == Origin::Traced
    }

    /// Body, neck or head.
    fn is_mass(&self) -> bool {
        self.traced() && matches!(self.part, Part::Body | Part::Neck | Part::Head)
    }
}

struct Canvas<'a> {
    easel: &'a Easel<'a>,
    figure: &'a Figure,
    species: &'a Species,
    grid: Grid<Pixel>,
    /// The pixels that are on, in row order, once the silhouette is settled.
    pixels: Vec<IVec2>,
}

impl Canvas<'_> {
    fn on(&self, at: IVec2) -> bool {
        self.grid.get(at).on()
    }
}

/// A pixel of one span, before it has a place or a tone.
fn pixel_of_span(figure: &Figure, species: &Species, index: usize) -> Pixel {
    let span = &figure.spans[index];
    let tube = &species.tubes[span.tube];
    Pixel {
        span: index as u16,
        tube: span.tube as u8,
        part: tube.part,
        origin: Origin::Traced,
        far: span.far,
        material: tube.materials[span.number.min(tube.materials.len() - 1)] as u8,
        tone: FLAT,
        ..Pixel::default()
    }
}

pub fn paint(easel: &Easel, figure: &Figure, spec: &scene::Figure) -> Sprite {
    let species = &*spec.breed.species;
    let blanks: Vec<Pixel> =
        (0..figure.spans.len()).map(|index| pixel_of_span(figure, species, index)).collect();
    let grid = easel.layer(|hit| Pixel {
        normal: hit.normal,
        z: hit.z,
        shaded: hit.shaded,
        ..blanks[hit.shape as usize]
    });
    let mut canvas = Canvas { easel, figure, species, grid, pixels: Vec::new() };
    canvas.strokes(&blanks);
    canvas.settle_silhouette();
    canvas.patches();
    canvas.tones();
    canvas.marks(species.poses[spec.pose].eyes_shut);
    canvas.join_up();

    let (materials, deep) = (&spec.breed.coats[spec.coat], species.paint.deep);
    let dot = |pixel: &Pixel| {
        let step = match (pixel.origin, pixel.shaded) {
            (Origin::Empty, _) => return Dot::default(),
            (Origin::Mark, shaded) => pixel.tone - i8::from(shaded && pixel.tone > deep),
            _ => deep + pixel.tone + pixel.shift,
        };
        Dot { ink: easel.materials.ink(materials[usize::from(pixel.material)], step.into()), z: pixel.z }
    };
    Sprite { dots: canvas.grid.map(dot), marks: shadow::pool_marks(easel, figure, spec) }
}
