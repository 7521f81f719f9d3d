//! Cleans a figure's outline, and keeps the figure in one piece.

use super::canvas::Canvas;
use super::pixel::{Label, Pixel, label};
use crate::grid::{DOWN, RIGHT, SIDES, UP};
use crate::paint::islands::gaps;
use glam::{DVec3, ivec2};

/// Under this size a lone pixel at the side or below may be all there is of a nose or a paw.
const NUBS_ALL_ROUND_FROM: f64 = 12.0;
/// From this size, wider bumps on the back are levelled.
const LONG_BACK_FROM: f64 = 28.0;

/// The pixels that are on with one side neighbour, or off with three or more.
fn odd_pixels(own: u64, [above, left, right, below]: [u64; 4]) -> u64 {
    let (either, both) = ([above | below, left | right], [above & below, left & right]);
    let one = (either[0] ^ either[1]) & !(both[0] | both[1]);
    own & one | !own & (both[0] & either[1] | both[1] & either[0])
}

impl Canvas<'_> {
    pub fn settle_silhouette(&mut self) {
        let changed = self.remove_nubs_and_nicks();
        if self.level_back() || changed {
            self.remove_nubs_and_nicks();
        }
        self.planes.list_stretches();
    }

    /// Returns whether it found any.
    fn remove_nubs_and_nicks(&mut self) -> bool {
        let (planes, mut changed) = (&mut *self.planes, false);
        for at in planes.solid.find(odd_pixels) {
            let n = planes.place(at);
            let (own, sides) = (planes.label(n), planes.sides(n).map(|side| planes.label(side)));
            let count = |is: fn(Label) -> bool| sides.into_iter().map(|side| u8::from(is(side))).sum::<u8>();
            let new = match count(Label::on) {
                1 if own.is_flesh() => {
                    // It stands alone on a straight edge: three in a row behind it, and nothing ahead.
                    let base = SIDES[sides.iter().position(|other| other.on()).unwrap_or(0)];
                    let flat = planes.on(at + base + base.perp()) && planes.on(at + base - base.perp());
                    let free = !planes.on(at - base + base.perp()) && !planes.on(at - base - base.perp());
                    (flat && free && (base == DOWN || self.figure.size >= NUBS_ALL_ROUND_FROM))
                        .then(Pixel::default)
                }
                3.. if !own.on() && (count(Label::traced) == 4 || count(Label::is_mass) >= 3) => {
                    let filler = (0..4).max_by_key(|&way| (sides[way].is_mass(), sides[way].on()));
                    filler.map(|way| planes.get(at + SIDES[way]))
                }
                _ => continue,
            };
            if let Some(new) = new {
                planes.set(at, new);
                changed = true;
            }
        }
        changed
    }

    /// Levels the bumps and dips of the back that are one row high and a few columns wide. Returns whether it
    /// found any.
    fn level_back(&mut self) -> bool {
        let (planes, widest) = (&mut *self.planes, if self.figure.size >= LONG_BACK_FROM { 4 } else { 2 });
        let (mut x, width) = (planes.solid.rect().min.x, planes.solid.rect().size().x as usize);
        let mut tops = Vec::from_iter(std::iter::repeat_n(None, width));
        planes.solid.tops(|at| {
            let own = planes.label(planes.place(at));
            tops[(at.x - x) as usize] =
                (own.is_flesh() & own.has(label::BODY | label::NECK | label::LIMB)).then_some(at.y);
        });
        // One that was just levelled is no longer there to stand beside the next.
        let (mut three, mut levelled, mut changed) = ([(None, 0); 3], false, false);
        for stretch in tops.chunk_by(|a, b| a == b) {
            three = [three[1], three[2], (stretch[0], stretch.len() as i32)];
            x += three[0].1;
            let was_levelled = std::mem::take(&mut levelled);
            let [(Some(left), before), (Some(own), length), (Some(right), after)] = three else { continue };
            // The crown of a round rump is no bump: a bump stands on a longer level stretch.
            let stands_out = own > left || before + after > length + 1;
            if !was_levelled && left == right && (own - left).abs() == 1 && length <= widest && stands_out {
                for at in (0..length).map(|n| ivec2(x, own) + RIGHT * n) {
                    if own < left {
                        planes.set(at, Pixel::default())
                    } else {
                        planes.set(at + UP, planes.get(at))
                    }
                }
                (levelled, changed) = (true, true);
            }
        }
        changed
    }

    /// Joins to the body any part that tracing or clean-up has left adrift.
    pub fn join_up(&mut self) {
        let planes = &mut *self.planes;
        if !self.context.piece.whole || self.context.is_buried(DVec3::Z * 0.5) {
            return;
        }
        for (at, beside) in gaps(&planes.solid) {
            planes.set(at, planes.get(beside));
        }
    }
}
