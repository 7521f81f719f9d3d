//! Stamps: standing in the scene, or hung from a figure's joint.

use crate::grid::pixel_at;
use crate::model::Figure;
use crate::paint::sprite::{Dot, Easel, Sprite};
use crate::palette::Ink;
use crate::scene;
use crate::stamp::Stamp;
use glam::DVec3;

/// A stamp stands upright, so each row higher is this much nearer a camera that looks down.
pub fn nearer_by_row(easel: &Easel) -> f64 {
    let up = easel.view_from_local.matrix3.z_axis;
    up.z / (-up.y).max(0.5)
}

pub fn paint(easel: &Easel, stamp: &Stamp<Ink>) -> Sprite {
    let dots: Vec<_> = stamp
        .pixels
        .iter()
        .map(|&(at, ink)| (at, Dot { ink, z: (-f64::from(at.y) * nearer_by_row(easel)) as f32 }))
        .collect();
    Sprite::placed(if easel.is_buried(DVec3::Z) { &[] } else { &dots }, Vec::new())
}

/// Adds the stamps that hang from a figure's joints, in front of it.
pub fn hang(easel: &Easel, figure: &Figure, spec: &scene::Figure, sprite: Sprite) -> Sprite {
    if spec.breed.badges.is_empty() {
        return sprite;
    }
    let mut dots: Vec<_> = sprite
        .dots
        .rect
        .pixels()
        .map(|at| (at, sprite.dots[at]))
        .filter(|(_, dot)| dot.ink.is_some())
        .collect();
    for badge in &spec.breed.badges {
        let joint =
            easel.view(figure.local_from_own.transform_point3(figure.skeleton.joints[badge.joint].at));
        let (origin, z) =
            (pixel_at(joint.truncate() + 0.5) + badge.offset, (joint.z + figure.height / 2.0) as f32);
        // A piece of a huge figure must not grow to take in a stamp that hangs far outside it.
        let pixels = badge.stamp.pixels.iter().map(|&(at, ink)| (origin + at, Dot { ink, z }));
        dots.extend(pixels.filter(|dot| easel.piece.window.contains(dot.0)));
    }
    Sprite::placed(&dots, sprite.marks)
}
