//! A figure's clean-up: pixels that share no side with one of their colour join their neighbours.

use super::canvas::Canvas;
use super::lanes::{load, shifts, store};
use super::pixel::{Coat, label};
use super::planes::Planes;
use super::{FLAT, LIGHT, SHADE};
use crate::paint::bitmap::ones;
use crate::species::Sheen;
use fearless_simd::{dispatch, i32x16, prelude::*, u32x16};

/// Under this size a lone pixel may be a whole marking.
const TIDY_FROM: f64 = 12.0;
/// No pixel that is on has this key.
const EMPTY: i32 = i32::MIN;

impl Planes {
    /// The places of the pixels that share no side with one of the same key, and have all of some bits and none of others.
    #[inline(always)]
    fn lone<S: Simd>(&self, simd: S, keys: &[i32], [set, clear]: [u32; 2]) -> Vec<usize> {
        let mut found = Vec::with_capacity(self.stretches.len());
        for stretch in &self.stretches {
            let (labels, own): (_, i32x16<S>) = (self.labels(simd, stretch.n), load(simd, keys, stretch.n));
            let mut lone = labels.on() & labels.is(set, clear);
            for side in self.sides(stretch.n) {
                lone &= !(self.labels(simd, side).on() & own.simd_eq(load::<S, i32x16<S>>(simd, keys, side)));
            }
            for lane in ones(lone.to_bitmask()) {
                found.push(stretch.n + lane);
            }
        }
        found
    }

    /// The keys of a pixel's sides and then of its corners, unless it has come to share a side with its like.
    #[inline]
    fn keys_round(&self, keys: &[i32], n: usize) -> Option<[i32; 8]> {
        let round = self.ring(n).map(|n| std::hint::select_unpredictable(self.label(n).on(), keys[n], EMPTY));
        (count(&round[..4], keys[n]) == 0).then_some(round)
    }
}

#[inline(always)]
fn count(keys: &[i32], key: i32) -> usize {
    keys.iter().map(|&other| usize::from(other == key)).sum()
}

impl Canvas<'_> {
    /// A tone with no like side neighbour and under two like corners joins its neighbours.
    pub fn join_specks(&mut self) {
        let planes = &mut *self.planes;
        for n in dispatch!(self.level, simd => planes.lone(simd, &planes.tones, [label::TRACED, label::FAR]))
        {
            if let Some(round) = planes.keys_round(&planes.tones, n)
                && count(&round[4..], planes.tones[n]) < 2
            {
                let [light, shade, flat] = [LIGHT, SHADE, FLAT].map(|tone| count(&round[..4], tone));
                let other = if shade >= light { SHADE } else { LIGHT };
                planes.tones[n] = if flat >= light.max(shade) { FLAT } else { other };
            }
        }
    }

    /// A pixel with no side neighbour of its own colour takes the commonest one there. A stroke may run on a
    /// diagonal, so for it a corner will do.
    pub fn join_lone_pixels(&mut self) {
        if self.figure.size < TIDY_FROM {
            return;
        }
        let (planes, sheens) = (&mut *self.planes, &self.species.paint.sheens);
        let lone = dispatch!(self.level, simd => {
            for stretch in &planes.stretches {
                let coats: u32x16<_> = load(simd, &planes.coats, stretch.n);
                let steps = shifts(coats) + load::<_, i32x16<_>>(simd, &planes.tones, stretch.n);
                store(steps << 8 | (coats & Coat::MATERIAL).bitcast::<i32x16<_>>(), &mut planes.spare, stretch.n);
            }
            planes.lone(simd, &planes.spare, [0, 0])
        });
        for n in lone {
            let (own, coat, ring) = (planes.label(n), planes.coat(n), planes.ring(n));
            let Some(round) = planes.keys_round(&planes.spare, n) else { continue };
            let is_line = !own.is_flesh();
            if is_line && count(&round[4..], planes.spare[n]) > 0
                || sheens[usize::from(coat.material())] == Sheen::Unlit
            {
                continue;
            }
            // The end of a stroke keeps its own material: it may be all there is of a paw or a tail's tip.
            let fits = |&way: &usize| {
                (round[way] != EMPTY)
                    & !planes.label(ring[way]).has(label::FOREIGN)
                    & (own.traced() | (round[way] as u8 == coat.material()))
            };
            // Of two that are as common, the later is taken.
            let rank = |way: usize| usize::from(fits(&way)) * (4 * count(&round, round[way]) + way);
            let commonest = (0..4).map(rank).max().filter(|&rank| rank > 0).map(|rank| rank % 4);
            if let Some(other) = commonest.or_else(|| (4..8).find(fits)).map(|way| ring[way]) {
                planes.coats[n] = coat.with(Coat::MATERIAL | Coat::SHIFT, planes.coat(other)).0;
                (planes.tones[n], planes.spare[n]) = (planes.tones[other], planes.spare[other]);
            }
        }
    }
}
