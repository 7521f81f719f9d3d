//! A model's glyph.

use crate::model::MeshFigure;
use crate::paint::mesh::{Canvas, pool};
use crate::paint::sprite::{PaintContext, Sprite};
use crate::raster::{self, Shape};
use crate::scene;

pub fn paint(context: &PaintContext, figure: &MeshFigure, spec: &scene::Figure) -> Sprite {
    let shape = Shape::mesh(figure.posed());
    raster::trace_alone(&context.prepared.camera.setting, context.body.frame, shape, |traced| {
        let mut canvas = Canvas::new(context, traced, figure, spec);
        canvas.silhouette();
        canvas.vote();
        canvas.join_up();
        canvas.smooth_normals();
        canvas.tones();
        canvas.join_lone_pixels();
        canvas.marks();
        canvas.sprite(crate::paint::figure::pool_marks(pool(context, figure)))
    })
}
