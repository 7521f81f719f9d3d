//! Paints a traced figure. What turns a lit model into a drawing is flat-toned limbs, thin parts drawn as even
//! strokes, and stamped eyes, nose and ears. Nothing here is dithered.

mod canvas;
mod edges;
mod islands;
mod marks;
mod patches;
mod shadow;
mod silhouette;
mod smooth;
mod strokes;
mod tones;

pub use islands::{Run, add_runs, bridges};
pub use shadow::{cast_shadow, clean_shadow, clipped, ellipse, pool_marks};

use super::sprite::{Dot, PaintContext, Sprite};
use crate::grid::Grid;
use crate::model::Figure;
use crate::scene;
use canvas::{Canvas, Origin};

/// The four tones, counted from the species' deepest step, and the rim against the light.
const DEEP: i8 = 0;
const SHADE: i8 = 1;
const FLAT: i8 = 2;
const LIGHT: i8 = 3;
const RIM: i8 = 4;

pub fn paint(context: &PaintContext, figure: &Figure, spec: &scene::Figure) -> Sprite {
    let species = &*spec.breed.species;
    let mut canvas = Canvas::traced(context, figure, species);
    canvas.strokes();
    canvas.settle_silhouette();
    canvas.patches();
    canvas.tones();
    canvas.edges();
    canvas.cast_shadow();
    canvas.join_lone_pixels();
    canvas.marks(species.poses[spec.pose].eyes_shut);
    canvas.join_up();

    let deep = species.paint.deep;
    let mut dots = Grid::new(canvas.bounds);
    for (dots, (_, row)) in dots.cells.chunks_mut(canvas.bounds.size().x.max(1) as usize).zip(canvas.rows()) {
        for (dot, pixel) in dots.iter_mut().zip(&canvas.grid.cells[row]).filter(|(_, pixel)| pixel.on()) {
            let step = match pixel.origin {
                Origin::Mark => pixel.tone - i8::from(pixel.shaded && pixel.tone > deep),
                _ => deep + pixel.tone + pixel.shift,
            };
            *dot = Dot { ink: spec.ink(context.materials, pixel.material.into(), step.into()), z: pixel.z };
        }
    }
    Sprite { dots, marks: pool_marks(shadow::pool(context, figure, spec)) }
}
