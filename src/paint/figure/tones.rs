//! Gives each pixel of a figure one of four flat tones, by the way that it faces.

use super::canvas::Canvas;
use super::lanes::{Mask, Points, Stretch, all, dot, load, put, store};
use super::pixel::{Coat, label};
use super::{DEEP, FLAT, LIGHT, SHADE};
use crate::paint::bitmap::ones;
use crate::species::{Part, Sheen};
use fearless_simd::{dispatch, f32x16, i32x16, prelude::*};
use glam::{IVec2, Vec3};

/// Under these sizes all is flat, and from a low camera only the top row is light.
const MODELLED_FROM: f64 = 14.0;
const LIGHT_FROM: f64 = 20.0;
const LOW_CAMERA: f64 = 20.0;
/// N·key under the first is shade, or under the second on the head, and over the third light.
const SHADE_UNDER: f32 = 0.14;
const HEAD_SHADE_UNDER: f32 = -0.3;
const LIGHT_OVER: f32 = 0.7;
const UPRIGHT_LIGHT_OVER: f32 = 0.8;
/// The same two for the faces of a solid, and for metal, which is deep under a third.
const FACE_TONES: [f32; 2] = [0.1, 0.66];
const METAL_TONES: [f32; 3] = [0.35, 0.74, -0.2];
/// From this size the shoulder and the haunch are planes, which are light from this N·key.
pub const PLANES_FROM: f64 = 30.0;
const PLANE_LIGHT_OVER: f32 = 0.58;
/// A limb is shade where it faces this far from the sun and down.
const LIMB_SHADE_OVER: f32 = 0.52;
/// A leg keeps its light only above this height, in H.
const LEG_LIGHT_ABOVE: f64 = 0.55;
/// How far the lighter tone runs on along each diagonal in turn, from this size.
const TUFTS: [i32; 17] = [0, 0, 1, 2, 0, 0, 0, 1, 2, 3, 0, 0, 1, 2, 0, 0, 0];
const TUFTS_FROM: f64 = 44.0;

impl Canvas<'_> {
    /// The direction of the key light.
    pub fn key(&self) -> Vec3 {
        (self.context.light.sun + Vec3::new(0.0, 1.0, 0.2)).normalize_or(Vec3::Y)
    }

    /// The key light of hard things comes more from one side, so that two upright faces differ.
    pub fn side_key(&self) -> Vec3 {
        (self.key() + Vec3::new(0.45 * self.context.sun_side() as f32, 0.0, 0.3)).normalize_or(Vec3::Y)
    }

    pub fn tones(&mut self) {
        if self.figure.size >= MODELLED_FROM {
            self.smooth_normals();
        }
        dispatch!(self.level, simd => self.face_the_light(simd));
        if self.figure.size >= TUFTS_FROM {
            self.tufts();
        }
        self.join_specks();
    }

    #[inline(always)]
    fn face_the_light<S: Simd>(&mut self, simd: S) {
        let (size, side_key, side) = (self.figure.size, self.side_key(), self.context.sun_side() as f32);
        // Lit from above, all the front of an upright body would be in shade.
        let (key, least, least_of_limb) = match self.species.is_upright() {
            true => {
                let key = (side_key + Vec3::new(0.15 * side, -0.12, 0.1)).normalize_or(Vec3::Y);
                (key, UPRIGHT_LIGHT_OVER, UPRIGHT_LIGHT_OVER)
            }
            false => {
                (self.key(), LIGHT_OVER, if size >= PLANES_FROM { PLANE_LIGHT_OVER } else { LIGHT_OVER })
            }
        };
        // How much a normal's x turns it from the sun.
        let away = -side * self.context.light.sun.x.abs().sqrt().max(0.75);
        let may_be_lit =
            all(simd, size >= LIGHT_FROM || self.context.prepared.camera.elevation >= LOW_CAMERA);
        let has_metal = self.species.paint.sheens.contains(&Sheen::Metal);
        let flat = i32x16::splat(simd, FLAT);
        for index in 0..self.planes.stretches.len() {
            let Stretch { at, n, .. } = self.planes.stretches[index];
            let (own, normal) = (self.planes.labels(simd, n), self.planes.normals(simd, n));
            let (facing, is_limb, is_high) =
                (dot(normal, key), own.has(label::LIMB), self.is_high(simd, at, n));

            // Limbs are flat all the way down, so that shoulder and thigh cut through the belly's shade.
            let limb_shade = (normal[0] * away + 0.55 * (-normal[1]).max(0.0)).simd_gt(LIMB_SHADE_OVER);
            let is_face = own.is(label::HEAD, label::TUFTED);
            let shade = facing.simd_lt(HEAD_SHADE_UNDER) | facing.simd_lt(SHADE_UNDER) & !is_face;
            let is_slender = own.has(label::LIMB | label::TAIL);
            let lit = facing.simd_gt(least_of_limb) & is_limb & is_high | facing.simd_gt(least) & !is_limb;
            let tones =
                put(lit & may_be_lit, LIGHT, put(is_slender & limb_shade | !is_slender & shade, SHADE, flat));
            let mut tones = (own.has(label::TRACED) & all(simd, size >= MODELLED_FROM)).select(tones, flat);

            let is_hard = own.has(label::HARD);
            if has_metal || is_hard.any_true() {
                let is_metal = self.metal(load(simd, &self.planes.coats, n));
                let hard = hard_tones(dot(normal, side_key), is_metal, own.has(label::PROP));
                tones = (is_hard | own.has(label::TRACED) & is_metal).select(hard, tones);
            }
            // Where a far hip shows over the back, it is part of the back.
            let is_far = own.has(label::FAR)
                & (own.has(label::STROKE | label::ANTLER) | normal[1].simd_lt(0.3) | !is_high);
            let far = put(
                own.has(label::HARD | label::ANTLER),
                SHADE,
                i32x16::splat(simd, self.species.paint.far.into()),
            );
            store(is_far.select(far, tones), &mut self.planes.tones, n);
        }
    }

    /// The pixels of a stretch that are high enough for a leg to keep its light.
    #[inline(always)]
    fn is_high<S: Simd>(&self, simd: S, at: IVec2, n: usize) -> Mask<S> {
        let (view, least) = (&self.context.view_from_local, LEG_LIGHT_ABOVE * self.figure.height);
        let (near, far) = load::<S, f32x16<S>>(simd, &self.planes.z, n).widen();
        let near = Points::of_pixels(at, near).moved(-view.translation).dot(view.matrix3.z_axis);
        let far =
            Points::of_pixels(at.with_x(at.x + 8), far).moved(-view.translation).dot(view.matrix3.z_axis);
        near.simd_gt(least).narrow(far.simd_gt(least))
    }

    /// Along diagonals that run down and back, a tufted part's lighter tone and its own colour run on. Rows are
    /// taken from the bottom, so that each pixel draws on ones that are still as they were.
    fn tufts(&mut self) {
        let (planes, back) = (&mut *self.planes, if self.figure.ahead.x < 0.0 { 1 } else { -1 });
        if !self.species.paint.tufts.contains(&true) {
            return;
        }
        let step = planes.row.wrapping_add_signed(back as isize);
        for index in (0..planes.stretches.len()).rev() {
            let Stretch { at, n: first, on } = planes.stretches[index];
            for lane in ones(on) {
                let (n, own) = (first + lane, planes.label(first + lane));
                let run = TUFTS[((at.x + lane as i32) * back - at.y).rem_euclid(TUFTS.len() as i32) as usize];
                if run == 0 || !own.is_mass() || own.is(Part::Head) && !own.has(label::TUFTED) {
                    continue;
                }
                let sources = (1..=run as usize).map(|rows| n - rows * step);
                let runs_on =
                    |&source: &usize| match planes.coat(source).material() == planes.coat(n).material() {
                        true => planes.tones[source] > planes.tones[n],
                        false => !own.has(label::TUFTED),
                    };
                let mut tufted = sources
                    .take_while(|&source| planes.label(source).is_mass())
                    .filter(|&source| planes.label(source).has(label::TUFTED));
                if let Some(source) = tufted.find(runs_on) {
                    planes.coats[n] = planes.coat(n).with(Coat::MATERIAL, planes.coat(source)).0;
                    planes.tones[n] = planes.tones[source];
                }
            }
        }
    }

    pub fn cast_shadow(&mut self) {
        if self.context.body.shaded == Some(false) {
            return;
        }
        let planes = &mut *self.planes;
        dispatch!(self.level, simd => for index in 0..planes.stretches.len() {
            let n = planes.stretches[index].n;
            let tones: i32x16<_> = load(simd, &planes.tones, n);
            let darker = put(tones.simd_gt(SHADE), SHADE, i32x16::splat(simd, DEEP));
            store(planes.labels(simd, n).has(label::SHADED).select(darker, tones), &mut planes.tones, n);
        });
    }
}

/// The tones of solids and of metal, from N·key.
#[inline(always)]
fn hard_tones<S: Simd>(facing: f32x16<S>, is_metal: Mask<S>, is_prop: Mask<S>) -> i32x16<S> {
    let (mut metal, mut face) = (i32x16::splat(facing.simd, 0), i32x16::splat(facing.simd, SHADE));
    for bound in METAL_TONES {
        metal = facing.simd_gt(bound).select(metal + 1, metal);
    }
    for bound in FACE_TONES {
        face = facing.simd_gt(bound).select(face + 1, face);
    }
    // A blade must stand out from what is behind it.
    let blade = put(facing.simd_gt(METAL_TONES[0]), LIGHT, i32x16::splat(facing.simd, FLAT));
    is_metal.select(is_prop.select(blade, metal), face)
}
