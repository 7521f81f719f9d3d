//! Lays a band over the background. Most pixels are plain ground, shadow or the inside of an object, and are settled
//! many at once. The few where things meet go through the rules one by one.

use super::Target;
use super::background::Background;
use super::band::RUN;
use super::rules::{Composed, ground_step};
use super::scenery::{Cell, Water};
use crate::grid::Rect;
use crate::paint::flag::{COVERED, STONY};
use crate::palette::{Ink, Scale};
use fearless_simd::{Level, dispatch};
use glam::IVec2;

#[inline(always)]
fn run<T>(values: &[T], first: usize) -> &[T; RUN] {
    values[first..].first_chunk().expect("a row is padded")
}

/// The places in a run that are not 0.
#[inline(always)]
fn set_in(run: &[u8; RUN]) -> impl Iterator<Item = usize> {
    // Multiplying gathers the lowest bit of each of eight bytes in the top one.
    let eight = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let mut bits = run.as_chunks().0.iter().rev().fold(0, |bits, bytes| bits << 8 | eight(bytes));
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// One row, padded to a whole number of runs.
struct Row {
    /// The ground's steps, first in the sun and then as shadows leave them.
    steps: Vec<u8>,
    inks: Vec<Ink>,
    /// The columns that need the rules.
    unsettled: Vec<usize>,
}

impl Composed<'_> {
    /// Writes some of the band's rows. Returns whether any object shows in them.
    pub fn finish(&self, rect: Rect, background: &Background, mut target: Target) -> bool {
        let (scene, width) = (self.prepared.scene, rect.size().x as usize);
        let padded = width.next_multiple_of(RUN);
        let mut row = Row { steps: vec![0; padded], inks: vec![Ink::NONE; padded], unsettled: Vec::new() };
        let ramp = scene.materials.inks(scene.ground.material, Scale::GROUND);
        let water = scene.has_water().then(|| Water::new(self, rect, &background.scenery));
        let (mut cells, ramps) = (Vec::new(), Cell::ramps(scene));
        let mut shows = false;
        for (y, mut target) in (rect.min.y..).zip(target.split(1, rect.size().y as usize)) {
            let (start, n) = (rect.min.with_y(y), self.band.area.offset(rect.min.with_y(y)));
            let flags = &self.band.flags[n..][..width];
            shows = shows || flags.iter().fold(0, |any, flags| any | flags) & COVERED != 0;
            if background.scenery.cells.is_empty() {
                row.steps[..width]
                    .copy_from_slice(&background.steps.cells[background.steps.rect.offset(start)..][..width]);
            } else {
                cells.clear();
                cells.extend_from_slice(
                    &background.scenery.cells[background.scenery.rect.offset(start)..][..width],
                );
                water.iter().for_each(|water| water.flood(start, &mut cells));
                row.steps.iter_mut().zip(&cells).for_each(|(step, cell)| *step = cell.step);
            }
            row.unsettled.clear();
            dispatch!(Level::new(), _simd => for x in (0..width).step_by(RUN) {
                self.settle_run(n + x, x, &ramp, &mut row);
            });
            let ground = |x: usize, step: u8| {
                cells.get(x).map_or(ramp[usize::from(step)], |cell| cell.ink(step, &ramps, scene))
            };
            let hazed = |ink: Ink, id: u32| scene.materials.hazed(ink, self.instances[id as usize].haze);
            for x in 0..cells.len() {
                row.inks[x] = match flags[x] & COVERED {
                    0 => ground(x, row.steps[x]),
                    _ => hazed(row.inks[x], self.band.owners[n + x] >> 1),
                };
            }
            let id = |number: u32| scene.id_of(self.instances[number as usize].index as usize).0;
            if let Some(ids) = &mut target.objects {
                for ((own, flags), owner) in ids.iter_mut().zip(flags).zip(&self.band.owners[n..]) {
                    *own = if flags & COVERED != 0 { id(owner >> 1) } else { 0 };
                }
            }
            for &x in row.unsettled.iter().filter(|&&x| x < width) {
                let at = start + IVec2::X * x as i32;
                let shown = self.shown(at);
                row.inks[x] = match shown {
                    Some(fragment) => hazed(fragment.ink, fragment.id),
                    None => {
                        ground(x, if scene.ground.solid && self.is_pocket(at) { 1 } else { row.steps[x] })
                    }
                };
                target
                    .objects
                    .iter_mut()
                    .for_each(|ids| ids[x] = shown.map_or(0, |fragment| id(fragment.id)));
            }
            (target.convert)(&row.inks[..width], target.pixels);
        }
        shows
    }

    /// Works out the run that starts at place `n` of the band and column `x` of the row, as if the ground were all
    /// of `ramp` and no two things met.
    #[inline(always)]
    fn settle_run(&self, n: usize, x: usize, ramp: &[Ink; 9], row: &mut Row) {
        let (band, scene, stride) = (self.band, self.prepared.scene, self.band.area.size().x as usize);
        let sides = [n - stride, n - 1, n + 1, n + stride];
        let (own, [above, left, right, below]) =
            (run(&band.flags, n), sides.map(|side| run(&band.flags, side)));
        let any = |flags: &[u8; RUN]| flags.iter().fold(0, |any, flags| any | flags);
        let (mut steps, near) = (*run(&row.steps, x), any(left) | any(right));
        if near != 0 && scene.ground.solid {
            steps = std::array::from_fn(|x| {
                ground_step(own[x], [above[x], left[x], right[x], below[x]], steps[x])
            });
            row.steps[x..][..RUN].copy_from_slice(&steps);
        }
        let mut fitted = [0; RUN];
        for (step, ink) in (0..).zip(ramp) {
            fitted = std::array::from_fn(|x| if steps[x] == step { ink.step() } else { fitted[x] });
        }
        let (mut inks, mut unsettled): ([Ink; RUN], _) =
            (std::array::from_fn(|x| ramp[0].with_step(fitted[x])), [0; RUN]);
        if near & COVERED != 0 {
            let (painted, owners) = (run(&band.inks, n), run(&band.owners, n));
            inks = std::array::from_fn(|x| if own[x] & COVERED != 0 { painted[x] } else { inks[x] });
            let mut meets: [u8; RUN] = std::array::from_fn(|x| (owners[x] as u8 & 1) * COVERED);
            for side in sides {
                let (flags, others) = (run(&band.flags, side), run(&band.owners, side));
                meets = std::array::from_fn(|x| meets[x] | if others[x] != owners[x] { flags[x] } else { 0 });
            }
            unsettled = std::array::from_fn(|x| u8::from(own[x] & meets[x] & COVERED != 0));
        }
        // A pocket has a stone within two pixels on every side.
        let (second_left, second_right) = (run(&band.flags, n - 2), run(&band.flags, n + 2));
        for x in 0..RUN {
            let between = (left[x] | second_left[x]) & (right[x] | second_right[x]) & STONY != 0;
            unsettled[x] |= u8::from(between & (own[x] & COVERED == 0));
        }
        if scene.outline.is_some() {
            for x in 0..RUN {
                let sides = [above[x], left[x], right[x], below[x], own[x]];
                let (any, all) = sides.iter().fold((0, COVERED), |(any, all), side| (any | side, all & side));
                unsettled[x] |= u8::from((any ^ all) & COVERED != 0);
            }
        }
        row.inks[x..][..RUN].copy_from_slice(&inks);
        row.unsettled.extend(set_in(&unsettled).map(|place| x + place));
    }
}
