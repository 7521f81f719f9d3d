//! A model's shadow. As a figure it stands in a pool, like any other.

use crate::model::MeshFigure;
use crate::paint::Layer;
use crate::paint::bitmap::Run;
use crate::paint::figure::{clean_shadow, ellipse};
use crate::paint::sprite::PaintContext;

use glam::DVec2;

/// The pool reaches this share of the model's size past its feet and its trunk.
const POOL_REACH: f64 = 0.04;

pub fn pool(context: &PaintContext, figure: &MeshFigure) -> Vec<Run> {
    let body = &figure.body;
    if body.as_is || context.body.frame.ground.is_none_or(|ground| ground >= figure.height) {
        return Vec::new();
    }
    let [min, max] = body.stance.map(|corner| corner.truncate());
    let (middle, half) = (min.midpoint(max), (max - min) / 2.0 + POOL_REACH * figure.size / figure.height);
    let on_ground =
        |own: DVec2| context.below(figure.local_from_own.transform_point3(own.extend(0.0))).truncate();
    let axes = [DVec2::X, DVec2::Y].map(|axis| on_ground(middle + axis * half) - on_ground(middle));
    crate::paint::figure::clipped(
        ellipse(on_ground(middle), axes, context.piece.window),
        context.piece.window,
    )
}

pub fn cast_shadow(context: &PaintContext, figure: &MeshFigure) -> Layer {
    if figure.body.as_is {
        Layer::of_shadow(&context.footprint(), context.piece.keep)
    } else {
        clean_shadow(context, figure.size, || pool(context, figure))
    }
}
