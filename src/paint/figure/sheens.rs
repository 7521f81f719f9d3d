//! Metal glints, and what is unlit has one tone whatever has been done to it.

use super::canvas::Canvas;
use super::pixel::{Pixel, label};
use super::planes::BORDER;
use super::{FLAT, RIM};
use crate::grid::around;
use crate::paint::mesh::GLINTS_FROM;
use crate::species::Sheen;
use glam::{IVec2, Vec3};

/// A pixel mirrors the light if its normal is this near to halfway between that and the viewer.
const MIRRORS_OVER: f32 = 0.6;

impl Canvas<'_> {
    pub fn sheens(&mut self) {
        let is_matte = |pixel: &Pixel| self.sheen(pixel.coat) == Sheen::Matte;
        if self.blanks.iter().all(is_matte)
            && self
                .species
                .patches
                .iter()
                .filter_map(|patch| patch.material)
                .all(|own| self.species.paint.sheens[own] == Sheen::Matte)
        {
            return;
        }
        let glints = self.figure.size >= GLINTS_FROM && !self.context.light.overcast;
        let (key, mut best) = (self.side_key(), Vec::<(usize, f32, IVec2)>::new());
        let (half, toward) =
            ((key + 0.6 * Vec3::Z).normalize_or(Vec3::Z), key.truncate() * glam::vec2(1.0, -1.0));
        // On a flat face all shine alike, and the corner toward the light has it.
        let corner = self.context.piece.window.min - BORDER;
        let shine = |canvas: &Self, at: IVec2| {
            let own = canvas.planes.get(at);
            let facing = (own.normal.dot(half) * 32.0).round() / 32.0;
            let is_lit = own.label.on() && own.tone >= FLAT && !own.label.has(label::SHADED);
            (is_lit && canvas.sheen(own.coat) == Sheen::Metal && facing > MIRRORS_OVER)
                .then(|| 1e4 * facing + (at - corner).as_vec2().dot(toward))
        };
        let shining = self.planes.pixels().filter(|&(_, n)| self.sheen(self.planes.coat(n)) != Sheen::Matte);
        for (at, n) in shining.collect::<Vec<_>>() {
            let tube = self.planes.label(n).tube();
            if self.sheen(self.planes.coat(n)) == Sheen::Unlit {
                self.planes.tones[n] = FLAT;
            } else if let Some(shine) = shine(self, at).filter(|_| glints) {
                match best.iter_mut().find(|known| known.0 == tube) {
                    Some(known) if shine > known.1 => *known = (tube, shine, at),
                    Some(_) => {}
                    None => best.push((tube, shine, at)),
                }
            }
        }
        for (_, _, at) in best {
            let mut near: Vec<(IVec2, f32)> =
                around().filter_map(|step| Some((at + step, shine(self, at + step)?))).collect();
            near.sort_by(|a, b| b.1.total_cmp(&a.1));
            let count = (1 + (self.figure.size / GLINTS_FROM) as usize).min(near.len());
            for at in [at].into_iter().chain(near.iter().map(|own| own.0)).take(count) {
                let n = self.planes.place(at);
                self.planes.tones[n] = RIM;
            }
        }
    }
}
