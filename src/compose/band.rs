//! Some rows of the picture while they are put together: layers depth-tested against one another, and what falls on
//! the ground.

use super::scenery::LONGEST_REFLECTION;
use crate::grid::Rect;
use crate::paint::{BLOCK, Dots, EdgeRule, Fringe, Layer, flag};
use crate::palette::Ink;
use crate::raster::{CLAIM, Frame};
use crate::scene::Scene;
use fearless_simd::{Level, dispatch, f32x8, mask16x8, mask32x8, prelude::*, u16x8, u32x8};
use glam::{IVec2, ivec2};
use rayon::prelude::*;
use std::sync::Arc;

/// Rows to a task.
pub(super) const SLICE: i32 = 32;
/// Pixels of a row that are finished at once.
pub(super) const RUN: usize = 64;
/// No rule looks farther than this from a pixel.
const MARGIN: i32 = 2;

/// An object at its place in the picture.
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    /// Into the scene's objects.
    pub index: u32,
    pub frame: Frame,
    pub rule: EdgeRule,
    /// The steps of haze that lie before it.
    pub haze: u8,
}

/// A layer, and the number of the instance that it is drawn for.
pub type Placed = (u32, Arc<Layer>);

/// The nearest object at a pixel.
#[derive(Clone, Copy, Debug)]
pub struct Fragment {
    pub depth: i64,
    /// The number of its instance. Those are in order of id.
    pub id: u32,
    pub ink: Ink,
    pub rule: EdgeRule,
}

impl Fragment {
    pub fn is_behind(&self, other: &Self) -> bool {
        (self.depth, self.id) > (other.depth, other.id)
    }
}

/// One value a pixel in each array. The last three mean something only where a pixel is covered.
#[derive(Default)]
pub struct Band {
    /// The part of the canvas that it answers for.
    pub(super) rect: Rect,
    /// What the arrays span: past `rect`, and past the canvas, for the rules that look at neighbours, and then to
    /// each side so that no block or run has to be cut short.
    pub(super) area: Rect,
    pub(super) flags: Vec<u8>,
    /// The ground's samples that the fringes of shadows darken.
    pub(super) samples: Vec<u16>,
    pub(super) inks: Vec<Ink>,
    z: Vec<f32>,
    /// Twice the instance's number, and 1 more if it is a dot.
    pub(super) owners: Vec<u32>,
}

/// Some rows of a band's arrays.
struct Rows<'a> {
    area: Rect,
    flags: &'a mut [u8],
    samples: &'a mut [u16],
    inks: &'a mut [Ink],
    z: &'a mut [f32],
    owners: &'a mut [u32],
}

#[inline(always)]
fn block<T>(values: &mut [T], first: usize) -> &mut [T; BLOCK] {
    values[first..].first_chunk_mut().expect("a row is padded")
}

impl Rows<'_> {
    /// The nearer dot wins, or on a tie the one of lower id, so the order of the layers does not matter.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, (number, layer): &Placed, instances: &[Instance]) {
        let Instance { frame, rule, .. } = &instances[*number as usize];
        let area = self.area.shift(-frame.pixel);
        let (dots, marks, fringe) = layer.rows(area.min.y..area.max.y);
        let starts = Rect::new(area.min, area.max - ivec2(BLOCK as i32, 0));
        for marks in marks.iter().filter(|own| starts.contains(own.at)) {
            let flags = block(self.flags, area.offset(marks.at));
            *flags = (u64::from_ne_bytes(*flags) | u64::from_ne_bytes(marks.flags)).to_ne_bytes();
        }
        for &Fringe { at, samples } in fringe.iter().filter(|own| area.contains(own.at)) {
            let n = area.offset(at);
            self.samples[n] |= samples as u16;
            self.flags[n] |= if self.samples[n].count_ones() >= CLAIM { flag::CAST } else { 0 };
        }
        let owner = number << 1 | u32::from(*rule == EdgeRule::Dot);
        let covered = flag::COVERED | if *rule == EdgeRule::Stone { flag::STONY } else { 0 };
        for dots in dots.iter().filter(|own| starts.contains(own.at)) {
            let n = area.offset(dots.at);
            let inks = u16x8::load_array(simd, bytemuck::cast(dots.inks));
            let (flags, mut wins) = (u64::from_le_bytes(*block(self.flags, n)), inks.simd_ne(0).to_bitmask());
            if flags & (flag::spread(wins as u8) * u64::from(flag::COVERED)) != 0 {
                wins = self.test_depths(n, dots, *number, instances, wins);
            }
            *block(self.flags, n) = (flags | (flag::spread(wins as u8) * u64::from(covered))).to_le_bytes();
            let (narrow, wide) = (mask16x8::from_bitmask(simd, wins), mask32x8::from_bitmask(simd, wins));
            let (old, z, owners): (&mut [u16; BLOCK], _, _) =
                (bytemuck::cast_mut(block(self.inks, n)), block(self.z, n), block(self.owners, n));
            *old = narrow.select(inks, u16x8::load_array(simd, *old)).into();
            *z = wide.select(f32x8::load_array(simd, dots.z), f32x8::load_array(simd, *z)).into();
            *owners = wide.select(u32x8::splat(simd, owner), u32x8::load_array(simd, *owners)).into();
        }
    }

    /// Those bits of `wins` whose dots lie in front of what is there.
    #[inline(always)]
    fn test_depths(
        &self,
        first: usize,
        dots: &Dots,
        number: u32,
        instances: &[Instance],
        mut wins: u64,
    ) -> u64 {
        let rank = |number: u32, z: f32| (instances[number as usize].frame.depth_at(z), number);
        for (x, n) in (0..BLOCK).zip(first..) {
            if wins >> x & 1 != 0
                && self.flags[n] & flag::COVERED != 0
                && rank(number, dots.z[x]) >= rank(self.owners[n] >> 1, self.z[n])
            {
                wins &= !(1 << x);
            }
        }
        wins
    }
}

/// For each slice of `rect` from its top, the layers that come within `margin` rows of it.
pub(super) fn by_slice<'a>(
    layers: &'a [Placed],
    instances: &[Instance],
    rect: Rect,
    margin: i32,
) -> Vec<Vec<&'a Placed>> {
    let mut lists = vec![Vec::new(); (rect.size().y as usize).div_ceil(SLICE as usize)];
    for placed in layers {
        let own = placed.1.rect.shift(instances[placed.0 as usize].frame.pixel).grow(margin);
        let (top, end) = (own.min.y.max(rect.min.y) - rect.min.y, own.max.y.min(rect.max.y) - rect.min.y);
        if top < end {
            lists[(top / SLICE) as usize..=((end - 1) / SLICE) as usize]
                .iter_mut()
                .for_each(|list| list.push(placed));
        }
    }
    lists
}

impl Band {
    pub(super) const MARGIN: i32 = MARGIN;

    /// What has to be painted for a part of the canvas to be finished.
    pub fn region(scene: &Scene, rect: Rect) -> Rect {
        let mut region = rect.grow(MARGIN);
        if scene.has_water() {
            region.min.y -= LONGEST_REFLECTION;
        }
        region
    }

    /// Empties it for a part of the canvas.
    pub(super) fn start(&mut self, scene: &Scene, rect: Rect) {
        let region = Self::region(scene, rect);
        self.rect = rect;
        self.area = Rect::new(region.min - ivec2(BLOCK as i32, 0), region.max + ivec2(RUN as i32, 0));
        let length = self.area.area();
        self.flags.clear();
        self.flags.resize(length, 0);
        self.samples.clear();
        self.samples.resize(length, 0);
        if self.inks.len() < length {
            (self.inks, self.z, self.owners) =
                (bytemuck::zeroed_vec(length), vec![0.0; length], vec![0; length]);
        }
    }

    /// Adds layers on this thread.
    pub(super) fn add(&mut self, layers: &[&Placed], instances: &[Instance]) {
        let Self { area, flags, samples, inks, z, owners, .. } = self;
        let mut rows = Rows { area: *area, flags, samples, inks, z, owners };
        dispatch!(Level::new(), simd => for placed in layers {
            rows.add(simd, placed, instances);
        });
    }

    /// Adds layers on all cores.
    pub(super) fn add_in_slices(&mut self, layers: &[Placed], instances: &[Instance]) {
        let (area, length) = (self.area, (self.area.size().x * SLICE) as usize);
        let arrays = (
            self.flags.par_chunks_mut(length),
            self.samples.par_chunks_mut(length),
            self.inks.par_chunks_mut(length),
            self.z.par_chunks_mut(length),
            self.owners.par_chunks_mut(length),
            by_slice(layers, instances, area, 0),
        );
        arrays.into_par_iter().enumerate().for_each(|(number, (flags, samples, inks, z, owners, layers))| {
            let mut rows =
                Rows { area: area.rows(number as i32 * SLICE, SLICE), flags, samples, inks, z, owners };
            dispatch!(Level::new(), simd => for placed in &layers {
                rows.add(simd, placed, instances);
            });
        });
    }

    pub(super) fn bytes(&self) -> usize {
        3 * self.flags.capacity() + 10 * self.inks.capacity()
    }

    /// The object at a pixel, as it was painted.
    #[inline(always)]
    pub(super) fn fragment(&self, at: IVec2, instances: &[Instance]) -> Option<Fragment> {
        let n = self.area.offset(at);
        (self.flags[n] & flag::COVERED != 0).then(|| {
            let (id, ink) = (self.owners[n] >> 1, self.inks[n]);
            let Instance { frame, rule, .. } = &instances[id as usize];
            Fragment { depth: frame.depth_at(self.z[n]), id, ink, rule: *rule }
        })
    }
}
