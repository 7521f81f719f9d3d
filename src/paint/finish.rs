//! Lays a band over the ground: clean shadows, and the rules for where two objects meet.

use super::band::{Band, Cover, Sort};
use super::ground::Ground;
use super::sprite::Mark;
use crate::grid::{CORNERS, SIDES, around};
use crate::model::Stage;
use crate::palette::{Ink, Materials, Scale};
use glam::{IVec2, ivec2};
use rayon::prelude::*;

/// Two objects that meet with less than this between their lightnesses would merge.
const LEAST_CONTRAST: f32 = 10.0;

impl Band {
    /// Writes the band's rows of the picture, and of the ids painted there if they are wanted.
    pub fn finish(&self, stage: &Stage, inks: &mut [Ink], ids: Option<&mut [u32]>) {
        let (scene, width) = (stage.scene, self.rect.size().x as usize);
        let (ground, ground_inks) =
            (Ground::new(stage), scene.materials.inks(scene.ground.material, Scale::GROUND));
        let id_rows: Vec<Option<&mut [u32]>> = match ids {
            Some(ids) => ids.chunks_mut(width).map(Some).collect(),
            None => std::iter::repeat_with(|| None).take(inks.len() / width).collect(),
        };
        let scratch = || (vec![0_u8; width], Vec::new());
        inks.par_chunks_mut(width).zip(id_rows).enumerate().for_each_init(
            scratch,
            |(steps, noise), (row, (inks, mut ids))| {
                let start = self.rect.min + IVec2::Y * row as i32;
                ground.row(start, steps, noise);
                inks.iter_mut().zip(&*steps).for_each(|(ink, &step)| *ink = ground_inks[usize::from(step)]);
                let states = &self.states.cells[self.states.rect.offset(start) - 1..][..width + 2];
                for (x, three) in states.windows(3).enumerate() {
                    // Bare ground changes only with something to its left or right, or with an outline above or below.
                    if three.iter().all(|state| state.is_bare()) && scene.outline.is_none() {
                        continue;
                    }
                    let at = start + ivec2(x as i32, 0);
                    let shown = match &scene.outline {
                        Some(outline) => self.outlined(at, outline, &scene.materials),
                        None => self.shown(at, &scene.materials),
                    };
                    inks[x] = shown.map_or_else(
                        || ground_inks[usize::from(self.ground_step(at, steps[x], scene.ground.solid))],
                        |cover| cover.ink,
                    );
                    if let (Some(ids), Some(cover)) = (&mut ids, shown) {
                        ids[x] = cover.id;
                    }
                }
            },
        );
    }

    /// The object at a pixel, set off from any nearer one that it would merge with.
    pub(super) fn shown(&self, at: IVec2, materials: &Materials) -> Option<Cover> {
        let own = *self.cover(at)?;
        let others = |steps: [IVec2; 4]| {
            steps
                .into_iter()
                .filter_map(move |step| self.cover(at + step))
                .filter(move |other| other.id != own.id)
        };
        let nearer = |steps: [IVec2; 4]| others(steps).filter(|other| own.is_behind(other));
        let alike =
            |other: &Cover| (materials.value(other.ink) - materials.value(own.ink)).abs() < LEAST_CONTRAST;
        let step = own.ink.step();
        let lowered =
            |by: u8| Some(Cover { ink: own.ink.with_step(step.saturating_sub(by).max(step.min(1))), ..own });
        match own.sort {
            Sort::Plain => Some(own),
            // Dots never touch, and a glyph has too few steps to spare: the ground shows between them instead.
            Sort::Dot if nearer(SIDES).chain(nearer(CORNERS)).any(|other| other.sort == Sort::Dot) => None,
            Sort::Glyph if nearer(SIDES).any(|other| other.sort == Sort::Glyph) => None,
            // In a heap a dark line round each stone is an outline. They part by one step, and by a dark
            // pocket wherever three meet.
            Sort::Stone if nearer(SIDES).any(|other| other.sort == Sort::Stone) => {
                let first = nearer(SIDES).next().map(|other| other.id);
                if around()
                    .filter_map(|step| self.cover(at + step))
                    .any(|other| other.id != own.id && Some(other.id) != first && own.is_behind(other))
                {
                    return Some(Cover { ink: own.ink.with_step(step.min(1)), ..own });
                }
                lowered(u8::from(nearer(SIDES).any(alike)))
            }
            // A dark coat has no two steps to drop, so it goes down to its last.
            Sort::Figure if step <= 2 && nearer(SIDES).any(alike) => {
                Some(Cover { ink: own.ink.with_step(0), ..own })
            }
            _ if nearer(SIDES).any(alike) => lowered(2),
            _ => Some(own),
        }
    }

    /// What the ground's step becomes under shadows and marks.
    fn ground_step(&self, at: IVec2, step: u8, solid: bool) -> u8 {
        let (state, shadowed) = (self.states[at], (step - 2).min(4));
        let sides = || SIDES.map(|side| self.states[at + side]).into_iter();
        let dark_sides = || sides().filter(|side| side.is_dark()).count();
        // A shadow needs two dark sides, and light with three beside a shadow joins it.
        let cast = match state.is_cast_on() {
            true => dark_sides() >= 2,
            false => dark_sides() >= 3 && sides().any(|side| side.is_dark() && !side.is_covered()),
        };
        match state.mark() {
            _ if !solid => step,
            Some(Mark::Contact) => 0,
            Some(Mark::SoftContact) => 1,
            _ if self.is_pocket(at) => 1,
            Some(Mark::Deep) => 2,
            Some(Mark::Shadow) => shadowed,
            _ if cast => shadowed,
            Some(Mark::Faint) => step - 1,
            None => step,
        }
    }

    /// Whether a ground pixel is shut in by stones on all four sides, within two pixels, and by more than one.
    fn is_pocket(&self, at: IVec2) -> bool {
        let stone = |side: IVec2| {
            self.cover(at + side).or(self.cover(at + 2 * side)).filter(|cover| cover.sort == Sort::Stone)
        };
        let Some(first) = stone(SIDES[0]) else { return false };
        SIDES.iter().all(|&side| stone(side).is_some())
            && SIDES.iter().any(|&side| stone(side).is_some_and(|other| other.id != first.id))
    }
}
