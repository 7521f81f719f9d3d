//! Decides which pixels a model has. What is thinner than a pixel becomes an unbroken line along its middle: all the
//! pixels that it passes through are taken, and then the faintest are given up for as long as nothing comes apart.

use super::canvas::{Canvas, Pixel};
use crate::paint::bitmap::Bitmap;
use crate::paint::islands::gaps;
use crate::raster::{CLAIM, SAMPLE_BITS};
use crate::species::Part;

/// Under each of these sizes a figure has a pixel with one sample fewer, or it would waste away.
const BOLD_UNDER: [f64; 2] = [20.0, 12.0];
/// The end of a line needs this many samples, and the tip of an ear this many.
const LINE_END: u8 = 3;
const EAR_TIP: u8 = 4;
/// A pixel that stands out from a straight edge needs this many.
const NUB: u8 = 12;

/// In a larger figure a gap is meant.
const JOINED_UNDER: f64 = 128.0;

/// For each neighbour of a pixel, clockwise from above, the samples that lie toward it.
const TOWARD: [u16; 8] = {
    let (right, down) = (SAMPLE_BITS[1] as u16, SAMPLE_BITS[3] as u16);
    [!down, !down & right, right, down & right, down, down & !right, !right, !down & !right]
};

/// For each set of a pixel's neighbours, how many groups they fall into without it.
const GROUPS: [u8; 256] = {
    let (mut groups, mut set) = ([0; 256], 0_usize);
    while set < 256 {
        // Two sides that are both on join across the corner between them.
        let own = set as u8;
        let joined = own | own.rotate_left(1) & own.rotate_right(1) & 0xaa;
        groups[set] = if joined == 255 { 1 } else { (joined & !joined.rotate_left(1)).count_ones() as u8 };
        set += 1;
    }
    groups
};

impl Canvas<'_> {
    /// A bit for each neighbour that is on.
    #[inline]
    fn neighbours(&self, n: usize) -> u8 {
        self.ring(n).into_iter().rev().fold(0, |bits, other| bits << 1 | u8::from(self.grid.cells[other].on))
    }

    pub fn silhouette(&mut self) {
        let least = CLAIM as u8
            - BOLD_UNDER.iter().filter(|&&size| !self.body.as_is && self.figure.size < size).count() as u8;
        // Where four tiles meet, none may have half of a pixel. But one of them has its first sample.
        let first = u16::from(self.body.is_tile());
        for &n in &self.pixels {
            self.grid.cells[n].on = self.found[n].count >= least || self.found[n].samples & first != 0;
        }
        // The samples that only fringe a solid neighbour are no thin part.
        let reaches_out = |&n: &usize| {
            let (solid, own) = (self.neighbours(n), self.found[n]);
            let fringe = (0..8).fold(0, |all, way| all | (TOWARD[way] * u16::from(solid >> way & 1)));
            (own.samples & !fringe).count_ones() > u32::from(own.count > 4)
        };
        let mut thin: Vec<usize> =
            self.pixels.iter().copied().filter(|&n| !self.grid.cells[n].on).filter(reaches_out).collect();
        thin.sort_by_key(|&n| self.found[n].count);
        thin.iter().for_each(|&n| (self.grid.cells[n].on, self.grid.cells[n].thin) = (true, true));
        loop {
            let before = thin.len();
            thin.retain(|&n| {
                self.grid.cells[n].on = self.is_needed(n);
                self.grid.cells[n].on
            });
            if thin.len() == before {
                break;
            }
        }
        if self.is_creature {
            self.remove_nubs_and_notches();
        }
        let cells = &self.grid.cells;
        self.pixels.retain(|&n| cells[n].on);
        for index in 0..self.pixels.len() {
            let n = self.pixels[index];
            let [above, left, right, below] = self.sides(n).map(|other| self.grid.cells[other].on);
            self.grid.cells[n].thin |= !(above | below) | !(left | right);
        }
    }

    fn is_needed(&self, n: usize) -> bool {
        let (around, count) = (self.neighbours(n), self.found[n].count);
        let kind = self.kind(self.fragments(n)[0].part);
        match around.count_ones() {
            _ if GROUPS[usize::from(around)] > 1 => true,
            0 | 1 => {
                count
                    >= LINE_END
                        - u8::from(around != 0 && matches!(kind, Part::Antler | Part::Limb | Part::Prop))
            }
            // All its neighbours are under it.
            _ => kind == Part::Head && count >= EAR_TIP && around & !0b0011_1000 == 0,
        }
    }

    fn remove_nubs_and_notches(&mut self) {
        for index in 0..self.pixels.len() {
            let n = self.pixels[index];
            let (own, around) = (self.grid.cells[n], self.neighbours(n));
            let is_nub = [0b0011_1000, 0b1110_0000, 0b1000_0011, 0b0000_1110].contains(&around);
            let is_solid = |other: usize| self.grid.cells[other].on && !self.grid.cells[other].thin;
            self.grid.cells[n].on = match own.on {
                true => {
                    !is_nub
                        || own.thin
                        || self.found[n].count >= NUB
                        || self.kind(self.fragments(n)[0].part) != Part::Body
                }
                false => {
                    self.found[n].count >= 4
                        && self.sides(n).into_iter().filter(|&other| is_solid(other)).count() >= 3
                }
            };
        }
    }

    /// Joins to the body any part that has come adrift.
    pub fn join_up(&mut self) {
        if !self.is_creature
            || self.figure.size >= JOINED_UNDER
            || !self.is_whole
            || self.context.is_buried(glam::DVec3::Z * 0.5)
        {
            return;
        }
        let solid = Bitmap::from_fn(self.grid.rect, |at| self.grid[at].on);
        let gaps = gaps(&solid);
        for &(at, beside) in &gaps {
            self.grid[at] = Pixel { thin: true, ..self.grid[beside] };
        }
        if !gaps.is_empty() {
            self.list_pixels();
        }
    }
}
