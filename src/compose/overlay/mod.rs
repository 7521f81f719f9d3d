//! `[overlay]`, over a finished band. Trails lie on the ground behind every object, and the lettering over all.

mod font;
mod lettering;
mod numbers;
mod trails;

use super::Target;
use crate::grid::Rect;
use crate::model::PreparedScene;
use crate::palette::{Ink, lab};
use crate::scene::Scene;
use glam::IVec2;
use lettering::Lettering;

/// A ground of more than this OKLab lightness takes dark letters and trails.
const PALE: f32 = 0.72;

fn is_pale(scene: &Scene) -> bool {
    let ground = scene.ground.material;
    let lit = scene.materials.ink(ground, scene.materials.ramp(ground).first_lit.into());
    scene.palette.place(lit).is_some_and(|place| lab(scene.palette.colours[place]).x > PALE)
}

/// Whether the lettering hides a pixel.
pub fn covers(prepared: &PreparedScene, at: IVec2) -> bool {
    let patches = |overlay| Lettering::new(prepared, overlay).patches;
    prepared
        .scene
        .overlay
        .as_deref()
        .is_some_and(|overlay| patches(overlay).iter().any(|own| own.0.contains(at)))
}

/// Has `finish` write the rows of `rect`, and draws over them. Returns what that did, and replaces the remarks.
pub fn over<T>(
    prepared: &PreparedScene,
    rect: Rect,
    target: &mut Target,
    remarks: &mut Vec<String>,
    finish: impl FnOnce(&mut Target) -> T,
) -> T {
    let Some(overlay) = prepared.scene.overlay.as_deref() else { return finish(target) };
    let mut spare = (overlay.trails > 0.0 && target.objects.is_none()).then(|| vec![0; rect.area()]);
    let objects = target.objects.as_deref_mut().or(spare.as_deref_mut());
    let mut target = Target { pixels: target.pixels, convert: target.convert, objects };
    let finished = finish(&mut target);

    let (Target { pixels, convert, mut objects }, lettering) = (target, Lettering::new(prepared, overlay));
    let depth = pixels.len() / rect.area();
    let mut put = |at: IVec2, ink: Ink| convert(&[ink], &mut pixels[depth * rect.offset(at)..][..depth]);
    if let Some(objects) = objects.as_deref().filter(|_| overlay.trails > 0.0) {
        trails::draw(prepared, overlay, rect, |at, ink| {
            if objects[rect.offset(at)] == 0 {
                put(at, ink);
            }
        });
    }
    for (patch, ink) in lettering.patches.into_iter().filter(|own| own.0.touches(rect)) {
        for at in patch.intersect(rect).pixels() {
            put(at, ink);
            objects.iter_mut().for_each(|objects| objects[rect.offset(at)] = 0);
        }
    }
    *remarks = lettering.remarks;
    finished
}
