//! Some rows of the picture while they are put together: layers depth-tested against one another, and what falls on
//! the ground.

use super::scenery::LONGEST_REFLECTION;
use crate::grid::Rect;
use crate::paint::{BLOCK, Dots, EdgeRule, Layer, flag};
use crate::palette::Ink;
use crate::raster::{CLAIM, Frame};
use crate::scene::Scene;
use fearless_simd::{Level, dispatch};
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
    fn add(&mut self, (number, layer): &Placed, instances: &[Instance]) {
        let Instance { frame, rule, .. } = &instances[*number as usize];
        let area = self.area.shift(-frame.pixel);
        let starts = Rect::new(area.min, area.max - ivec2(BLOCK as i32, 0));
        for marks in
            rows_of(&layer.marks, area, layer, |own| own.at).iter().filter(|own| starts.contains(own.at))
        {
            let flags = block(self.flags, area.offset(marks.at));
            *flags = (u64::from_ne_bytes(*flags) | u64::from_ne_bytes(marks.flags)).to_ne_bytes();
        }
        for &(at, samples) in
            rows_of(&layer.fringe, area, layer, |own| own.0).iter().filter(|own| area.contains(own.0))
        {
            let n = area.offset(at);
            self.samples[n] |= samples;
            self.flags[n] |= if self.samples[n].count_ones() >= CLAIM { flag::CAST } else { 0 };
        }
        let owner = number << 1 | u32::from(*rule == EdgeRule::Dot);
        let covered = flag::COVERED | if *rule == EdgeRule::Stone { flag::STONY } else { 0 };
        for dots in
            rows_of(&layer.dots, area, layer, |own| own.at).iter().filter(|own| starts.contains(own.at))
        {
            let n = area.offset(dots.at);
            let mut wins: [u8; BLOCK] =
                std::array::from_fn(|x| if dots.inks[x].is_some() { covered } else { 0 });
            let flags = u64::from_ne_bytes(*block(self.flags, n));
            if flags & u64::from_ne_bytes(wins) != 0 {
                self.test_depths(n, dots, *number, instances, &mut wins);
            }
            *block(self.flags, n) = (flags | u64::from_ne_bytes(wins)).to_ne_bytes();
            let (inks, z, owners) = (block(self.inks, n), block(self.z, n), block(self.owners, n));
            *inks = std::array::from_fn(|x| if wins[x] != 0 { dots.inks[x] } else { inks[x] });
            *z = std::array::from_fn(|x| if wins[x] != 0 { dots.z[x] } else { z[x] });
            *owners = std::array::from_fn(|x| if wins[x] != 0 { owner } else { owners[x] });
        }
    }

    /// Clears in `wins` each dot that lies behind what is there.
    #[inline(always)]
    fn test_depths(
        &self,
        first: usize,
        dots: &Dots,
        number: u32,
        instances: &[Instance],
        wins: &mut [u8; BLOCK],
    ) {
        let rank = |number: u32, z: f32| (instances[number as usize].frame.depth_at(z), number);
        for (x, n) in (0..BLOCK).zip(first..) {
            if wins[x] & self.flags[n] & flag::COVERED != 0
                && rank(number, dots.z[x]) >= rank(self.owners[n] >> 1, self.z[n])
            {
                wins[x] = 0;
            }
        }
    }
}

/// Those of a layer's items that lie in the rows of `area`.
#[inline(always)]
fn rows_of<'a, T>(items: &'a [T], area: Rect, layer: &Layer, at: impl Fn(&T) -> IVec2) -> &'a [T] {
    let above = |y: i32| items.partition_point(|item| at(item).y < y);
    let first = if layer.rect.min.y >= area.min.y { 0 } else { above(area.min.y) };
    &items[first..if layer.rect.max.y <= area.max.y { items.len() } else { above(area.max.y) }]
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
        dispatch!(Level::new(), _simd => for placed in layers {
            rows.add(placed, instances);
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
            dispatch!(Level::new(), _simd => for placed in &layers {
                rows.add(placed, instances);
            });
        });
    }

    pub(super) fn bytes(&self) -> usize {
        3 * self.flags.capacity() + 10 * self.inks.capacity()
    }

    /// The object at a pixel, as it was painted.
    #[inline]
    pub(super) fn fragment(&self, at: IVec2, instances: &[Instance]) -> Option<Fragment> {
        let n = self.area.offset(at);
        (self.flags[n] & flag::COVERED != 0).then(|| {
            let (id, ink) = (self.owners[n] >> 1, self.inks[n]);
            let Instance { frame, rule, .. } = &instances[id as usize];
            Fragment { depth: frame.depth_at(self.z[n]), id, ink, rule: *rule }
        })
    }
}
