//! Lays a band over the ground: clean shadows, and the rules for where two objects meet.

use super::band::{Band, EdgeRule, Fragment, STRIP, State};
use super::ground::Ground;
use super::scenery::Scenery;
use super::sprite::Mark;
use crate::grid::{CORNERS, Rect, SIDES};
use crate::model::PreparedScene;
use crate::palette::{Ink, Materials, Scale};
use crate::scene::Scene;
use glam::IVec2;
use rayon::prelude::*;

/// Two objects that meet with less than this between their lightnesses would merge.
const MIN_CONTRAST: f32 = 10.0;
/// The steps that a stone drops in a pocket between two others.
const POCKET: u8 = 4;

/// What lies behind the objects of a strip. Pixels go by their offset in it.
pub(super) trait Background {
    /// The ground's steps, before shadows fall on it.
    fn steps(&self) -> &[u8];
    fn ink(&self, offset: usize, step: u8) -> Ink;
    /// An object's ink at its distance.
    fn hazed(&self, fragment: &Fragment) -> Ink;
}

/// One ground from edge to edge.
struct Uniform {
    ramp: [Ink; 9],
    steps: Vec<u8>,
}

impl Background for Uniform {
    fn steps(&self) -> &[u8] {
        &self.steps
    }

    fn ink(&self, _: usize, step: u8) -> Ink {
        self.ramp[usize::from(step)]
    }

    fn hazed(&self, fragment: &Fragment) -> Ink {
        fragment.ink
    }
}

/// The columns of a row that may not be plain ground, given its states with one more at each end. Bare ground
/// changes only with something to its left or right, or with an outline above or below.
fn busy_columns(states: &[State], outlined: bool) -> impl Iterator<Item = usize> {
    const STRETCH: usize = 30;
    (0..states.len() - 2).step_by(STRETCH).flat_map(move |first| {
        let stretch = &states[first..states.len().min(first + STRETCH + 2)];
        let used =
            (0..).zip(stretch).fold(0, |used, (n, state)| used | u32::from(outlined | !state.is_bare()) << n);
        let mut busy = (used | used >> 1 | used >> 2) & ((1 << (stretch.len() - 2)) - 1);
        std::iter::from_fn(move || {
            let column = (busy != 0).then(|| first + busy.trailing_zeros() as usize);
            busy &= busy.wrapping_sub(1);
            column
        })
    })
}

impl Band {
    /// Writes the band's rows of the picture, and of the ids painted there if they are wanted.
    pub fn finish(&self, prepared: &PreparedScene, inks: &mut [Ink], ids: Option<&mut [u32]>) {
        let (scene, length) = (prepared.scene, (self.rect.size().x * STRIP) as usize);
        let (ground, scenery) = (Ground::new(prepared, scene.ground.texture), Scenery::new(prepared));
        let ramp = scene.materials.inks(scene.ground.material, Scale::GROUND);
        let mut ids = ids.map(|ids| ids.chunks_mut(length));
        let strips: Vec<_> =
            inks.chunks_mut(length).map(|inks| (inks, ids.as_mut().and_then(Iterator::next))).collect();
        strips.into_par_iter().enumerate().for_each(|(number, (inks, ids))| {
            let strip = self.rect.rows(number as i32 * STRIP, STRIP);
            match &scenery {
                Some(scenery) => self.finish_strip(scene, strip, &scenery.strip(strip, self), inks, ids),
                None => {
                    self.finish_strip(scene, strip, &Uniform { ramp, steps: ground.steps(strip) }, inks, ids)
                }
            }
        });
    }

    fn finish_strip(
        &self,
        scene: &Scene,
        strip: Rect,
        background: &impl Background,
        inks: &mut [Ink],
        mut ids: Option<&mut [u32]>,
    ) {
        for (offset, (ink, &step)) in inks.iter_mut().zip(background.steps()).enumerate() {
            *ink = background.ink(offset, step);
        }
        for start in (strip.min.y..strip.max.y).map(|y| strip.min.with_y(y)) {
            let states =
                &self.states.cells[self.states.rect.offset(start) - 1..][..strip.size().x as usize + 2];
            for x in busy_columns(states, scene.outline.is_some()).map(|column| start.x + column as i32) {
                let (at, offset) = (start.with_x(x), strip.offset(start.with_x(x)));
                let shown = match &scene.outline {
                    Some(outline) => self.outlined(at, outline, &scene.materials),
                    None => self.shown(at, &scene.materials),
                };
                match shown {
                    Some(fragment) => {
                        inks[offset] = background.hazed(&fragment);
                        ids.iter_mut().for_each(|ids| ids[offset] = fragment.id);
                    }
                    None if scene.ground.solid => {
                        inks[offset] =
                            background.ink(offset, self.ground_step(at, background.steps()[offset]))
                    }
                    None => {}
                }
            }
        }
    }

    /// The object at a pixel, set off from any nearer one that it would merge with.
    #[inline(always)]
    pub(super) fn shown(&self, at: IVec2, materials: &Materials) -> Option<Fragment> {
        let (n, states, fragments) = (self.states.rect.offset(at), &self.states.cells, &self.fragments.cells);
        let own = states[n].is_covered().then(|| fragments[n])?;
        let mut meets = own.rule == EdgeRule::Dot;
        for side in self.sides(n) {
            meets |= states[side].is_covered() & (fragments[side].id != own.id);
        }
        if meets { self.set_off(at, own, materials) } else { Some(own) }
    }

    #[cold]
    fn set_off(&self, at: IVec2, own: Fragment, materials: &Materials) -> Option<Fragment> {
        let others = |steps: [IVec2; 4]| {
            steps
                .into_iter()
                .filter_map(move |step| self.fragment(at + step))
                .filter(move |other| other.id != own.id)
        };
        let nearer = |steps: [IVec2; 4]| others(steps).filter(|other| own.is_behind(other));
        let alike =
            |other: &Fragment| (materials.value(other.ink) - materials.value(own.ink)).abs() < MIN_CONTRAST;
        let step = own.ink.step();
        let lowered = |by: u8| {
            Some(Fragment { ink: own.ink.with_step(step.saturating_sub(by).max(step.min(1))), ..own })
        };
        match own.rule {
            EdgeRule::Plain => Some(own),
            // Dots never touch, and a glyph has too few steps to spare: the ground shows between them instead.
            EdgeRule::Dot
                if nearer(SIDES).chain(nearer(CORNERS)).any(|other| other.rule == EdgeRule::Dot) =>
            {
                None
            }
            EdgeRule::Glyph if nearer(SIDES).any(|other| other.rule == EdgeRule::Glyph) => None,
            // In a heap a dark line round each stone is an outline. They part by value, staying in the light
            // if they are lit, and by a pocket wherever three meet.
            EdgeRule::Stone if nearer(SIDES).any(|other| other.rule == EdgeRule::Stone) => {
                let first = nearer(SIDES).next().map(|other| other.id);
                let pocket = nearer(SIDES).chain(nearer(CORNERS)).any(|other| Some(other.id) != first);
                lowered(match nearer(SIDES).any(alike) {
                    _ if pocket => POCKET,
                    true => 1 + u8::from(step >= 6),
                    false => 0,
                })
            }
            // A dark coat has no two steps to drop, so it goes down to its last.
            EdgeRule::Figure if step <= 2 && nearer(SIDES).any(alike) => {
                Some(Fragment { ink: own.ink.with_step(0), ..own })
            }
            _ if nearer(SIDES).any(alike) => lowered(2),
            _ => Some(own),
        }
    }

    /// What the ground's step becomes under shadows and marks.
    #[inline(always)]
    fn ground_step(&self, at: IVec2, step: u8) -> u8 {
        let (n, states, shadowed) =
            (self.states.rect.offset(at), &self.states.cells, step.saturating_sub(2).min(4));
        let (state, [above, left, right, below]) = (states[n], self.sides(n));
        // A shadow needs two dark sides, and light with three beside a shadow joins it.
        let cast = || {
            let sides = [states[above], states[left], states[right], states[below]];
            let dark = sides.iter().fold(0, |count, side| count + u8::from(side.is_dark()));
            let shadow = sides.iter().fold(false, |any, side| any | side.is_dark() & !side.is_covered());
            (dark >= 2) & state.is_cast_on() | (dark >= 3) & shadow
        };
        match state.mark() {
            Some(Mark::Contact) => 0,
            Some(Mark::SoftContact) => 1,
            _ if (states[left].is_stony() || states[left - 1].is_stony()) && self.is_pocket(at) => 1,
            Some(Mark::Deep) => 2,
            Some(Mark::Shadow) => shadowed,
            _ if cast() => shadowed,
            Some(Mark::Faint) => step.saturating_sub(1),
            None => step,
        }
    }

    /// Whether a ground pixel is shut in by stones on all four sides, within two pixels, and by more than one.
    fn is_pocket(&self, at: IVec2) -> bool {
        let stone = |side: IVec2| {
            self.fragment(at + side)
                .or(self.fragment(at + 2 * side))
                .filter(|fragment| fragment.rule == EdgeRule::Stone)
        };
        let Some(first) = stone(SIDES[0]) else { return false };
        SIDES.iter().all(|&side| stone(side).is_some())
            && SIDES.iter().any(|&side| stone(side).is_some_and(|other| other.id != first.id))
    }
}
