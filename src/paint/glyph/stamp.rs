//! Stamps: standing in the scene, or hung from a figure's joint.

use crate::grid::pixel_at;

use crate::paint::sprite::{Dot, PaintContext, Sprite};
use crate::palette::Ink;
use crate::scene;
use crate::stamp::Stamp;
use glam::DVec3;

/// A stamp stands upright, so each row higher is this much nearer a camera that looks down.
pub fn nearer_by_row(context: &PaintContext) -> f64 {
    let up = context.view_from_local.matrix3.z_axis;
    up.z / (-up.y).max(0.5)
}

pub fn paint(context: &PaintContext, stamp: &Stamp<Ink>) -> Sprite {
    let dots: Vec<_> = stamp
        .within(context.piece.window)
        .map(|(at, ink)| (at, Dot { ink, z: (-f64::from(at.y) * nearer_by_row(context)) as f32 }))
        .collect();
    Sprite::placed(if context.is_buried(DVec3::Z) { &[] } else { &dots }, Vec::new())
}

/// Adds the stamps that hang from a figure's joints, in front of it. `height` is H in pixels, and `joint` gives a joint's
/// local place.
pub fn hang(
    context: &PaintContext,
    spec: &scene::Figure,
    height: f64,
    joint: impl Fn(usize) -> DVec3,
    sprite: Sprite,
) -> Sprite {
    if spec.breed.stamps.is_empty() {
        return sprite;
    }
    let mut dots: Vec<_> = sprite
        .dots
        .rect
        .pixels()
        .map(|at| (at, sprite.dots[at]))
        .filter(|(_, dot)| dot.ink.is_some())
        .collect();
    for hung in &spec.breed.stamps {
        let joint = context.view(joint(hung.joint));
        let (origin, z) = (pixel_at(joint.truncate() + 0.5) + hung.offset, (joint.z + height / 2.0) as f32);
        // A piece of a huge figure must not grow to take in a stamp that hangs far outside it.
        let pixels = hung.stamp.within(context.piece.window.shift(-origin));
        dots.extend(pixels.map(|(at, ink)| (origin + at, Dot { ink, z })));
    }
    Sprite::placed(&dots, sprite.marks)
}
