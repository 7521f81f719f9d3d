//! A figure while it is painted: its pixels as the rasterizer left them, and in the end their inks.

use super::FLAT;
use super::lanes::{LANES, Stretch, by_material, load, shifts};
use super::pixel::{Coat, Label, Pixel, label};
use super::planes::Planes;
use crate::model::{Figure, Span};
use crate::paint::sprite::PaintContext;
use crate::paint::{BLOCK, Dots};
use crate::palette::Ink;
use crate::scene;
use crate::species::{Sheen, Solid, Species};
use fearless_simd::{Level, f32x16, i32x16, prelude::*, u32x16};
use glam::{IVec2, Vec3};

pub struct Canvas<'a> {
    pub context: &'a PaintContext<'a>,
    pub figure: &'a Figure,
    pub spec: &'a scene::Figure,
    pub species: &'a Species,
    pub level: Level,
    /// The spans of its mount, whose shapes and probes come before its own.
    pub before: &'a [Span],
    pub planes: Box<Planes>,
    /// For each span, its pixel before that has a place or a tone.
    pub blanks: Vec<Pixel>,
    /// For each material, its inks.
    shades: Vec<u32>,
}

/// How a material's steps become inks, in a word: what is added to a step, the last step, whether it is unlit, and in the high half
/// the first ink.
mod shades {
    pub const BIAS: i32 = 64;
    pub const LAST: u32 = 8;
    pub const UNLIT: u32 = 1 << 12;
    pub const METAL: u32 = 1 << 13;
}

impl<'a> Canvas<'a> {
    /// With no pixels yet.
    pub fn new(
        context: &'a PaintContext,
        figure: &'a Figure,
        spec: &'a scene::Figure,
        mount: Option<&'a Figure>,
    ) -> Self {
        let (species, before) = (&*spec.breed.species, mount.map_or(&[][..], |mount| &mount.spans));
        let blank = |(index, span): (usize, &Span)| {
            let tube = &species.tubes[span.tube];
            // All of a plate faces one way, even at its rim.
            let plate = tube.solid.as_ref().filter(|solid| matches!(solid, Solid::Plate(_)));
            let face = plate.and_then(|_| context.body.shapes[before.len() + index].cuts.first());
            let normal = face.map(|cut| context.facing(cut.normal)).map(|normal| normal * normal.z.signum());
            Pixel {
                label: Label(span.tube as u32 | label::of(tube.part) | label::TRACED)
                    .with(label::FAR, span.far)
                    .with(label::HARD, span.solid)
                    .with(label::ROOT, span.number == 0)
                    .with(label::TUFTED, species.paint.tufts[span.tube]),
                coat: Coat::new(index, tube.materials[span.number.min(tube.materials.len() - 1)] as u8, 0),
                tone: FLAT,
                z: 0.0,
                normal: normal.unwrap_or_default(),
            }
        };
        let shades = |(material, sheen): (usize, &Sheen)| {
            let (id, offset) = spec.ramp(context.materials, material);
            let last = u32::from(context.materials.ramp(id).len() - 1);
            let sheen = [0, shades::METAL, shades::UNLIT][*sheen as usize];
            (Ink::new(id, 0).index() as u32) << 16
                | sheen
                | last << shades::LAST
                | (offset + shades::BIAS) as u32
        };
        Self {
            context,
            figure,
            spec,
            species,
            level: Level::new(),
            before,
            planes: Planes::take(context.piece.window),
            blanks: figure.spans.iter().enumerate().map(blank).collect(),
            shades: species.paint.sheens.iter().enumerate().map(shades).collect(),
        }
    }

    /// Lays in the pixels that the rasterizer found.
    #[inline(always)]
    pub fn trace(&mut self) {
        let foreign = Pixel {
            label: Label(
                self.blanks[0].label.0 & !label::PART
                    | label::TUBE
                    | label::PROP
                    | label::HARD
                    | label::FOREIGN,
            ),
            normal: Vec3::ZERO,
            ..self.blanks[0]
        };
        let (window, first, blanks) = (self.context.piece.window, self.before.len(), &self.blanks[..]);
        let (origin, row) = (self.planes.place(window.min), self.planes.row);
        let Planes { solid, labels, coats, z, normals: [across, up, toward], .. } = &mut *self.planes;
        // With one length for all, a pixel's place is checked once.
        let length = labels.len();
        let (labels, coats, z) = (&mut labels[..length], &mut coats[..length], &mut z[..length]);
        let (across, up, toward) = (&mut across[..length], &mut up[..length], &mut toward[..length]);
        self.context.traced().claims_and_hits(
            #[inline(always)]
            |corner, claimed| solid.add_square(corner, claimed),
            #[inline(always)]
            |at, hit| {
                let own = (at - window.min).as_uvec2();
                if at.cmpge(window.max).any() {
                    return;
                }
                let n = origin + own.y as usize * row + own.x as usize;
                let blank = blanks.get((hit.shape as usize).wrapping_sub(first)).unwrap_or(&foreign);
                (labels[n], coats[n], z[n]) =
                    (blank.label.with(label::SHADED, hit.shaded).0, blank.coat.0, hit.z);
                let is_plate = blank.label.has(label::HARD) && blank.normal != Vec3::ZERO;
                (across[n], up[n], toward[n]) = if is_plate { blank.normal } else { hit.normal }.into();
            },
        );
    }

    pub fn sheen(&self, coat: Coat) -> Sheen {
        self.species.paint.sheens[usize::from(coat.material())]
    }

    /// The lanes that are of metal.
    #[inline(always)]
    pub fn metal<S: Simd>(&self, coats: u32x16<S>) -> super::lanes::Mask<S> {
        (by_material(&self.shades, coats) & shades::METAL).simd_ne(0)
    }

    /// The ink of a pixel that is no mark.
    #[inline]
    pub fn ink(&self, coat: Coat, tone: i32) -> Ink {
        let step = i32::from(self.species.paint.deep) + tone + i32::from(coat.shift());
        self.spec.ink(self.context.materials, coat.material().into(), step)
    }

    /// Lists its own pixels within the part of the piece that is kept.
    #[inline(always)]
    pub fn list_dots<S: Simd>(&mut self, simd: S) {
        let (mut dots, mut count) = (std::mem::take(&mut self.planes.dots), 0);
        let (planes, deep, keep) =
            (&*self.planes, i32::from(self.species.paint.deep), self.context.piece.keep);
        dots.resize(LANES / BLOCK * planes.stretches.len(), Dots::default());
        let columns = i32x16::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        for &Stretch { at, n, .. } in &planes.stretches {
            if at.y < keep.min.y || at.y >= keep.max.y {
                continue;
            }
            let (labels, coats) = (planes.labels(simd, n), load(simd, &planes.coats, n));
            let (tones, shades): (i32x16<S>, _) =
                (load(simd, &planes.tones, n), by_material(&self.shades, coats));
            let darkens =
                labels.has(label::SHADED) & tones.simd_gt(deep) & (shades & shades::UNLIT).simd_eq(0);
            let steps = labels
                .has(label::MARK)
                .select(darkens.select(tones - 1, tones), tones + shifts(coats) + deep);
            let steps = (steps + (shades & 0xff).bitcast::<i32x16<S>>() - shades::BIAS).max(0);
            let inks = shades >> 16 | steps.bitcast::<u32x16<S>>().min(shades >> shades::LAST & 15);
            let kept = columns.simd_ge(keep.min.x - at.x) & columns.simd_lt(keep.max.x - at.x);
            let shown = labels.on() & !labels.has(label::FOREIGN) & kept;
            let inks = shown.select(inks, u32x16::splat(simd, 0));
            let [inks, _]: [[[Ink; BLOCK]; LANES / BLOCK]; 2] = bytemuck::cast(inks.narrow(inks).to_array());
            let z = shown.select(load(simd, &planes.z, n), f32x16::splat(simd, 0.0));
            let (z, shown): ([[f32; BLOCK]; LANES / BLOCK], _) =
                (bytemuck::cast(z.to_array()), shown.to_bitmask());
            for half in 0..LANES / BLOCK {
                dots[count] =
                    Dots { at: at + IVec2::X * (half * BLOCK) as i32, inks: inks[half], z: z[half] };
                count += usize::from((shown >> (half * BLOCK)) as u8 != 0);
            }
        }
        dots.truncate(count);
        self.planes.dots = dots;
    }
}
