//! A broken end: a few pointed splinters, one much the longest, with a crack running back from each notch.
//!
//! ```text
//!     ######====
//!     ####---          # sound wood   = pale, on a splinter's lit side
//!     #~~~~            - its other side   ~ crack
//!     #######======
//!     #####----
//! ```

use crate::random::Seed;

/// A splinter is about this many pixels wide, or a quarter of a large log's width.
const WIDTH: f64 = 3.6;
const MOST: f64 = 4.0;
/// The log's true end lies this share of the way up the longest splinter, so that its shadow still fits.
const TRUE_END: f64 = 0.62;

/// What a break makes of one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tear {
    Sound,
    Crack,
    Pale,
    Dull,
    Gone,
}

pub struct Splinters {
    seed: Seed,
    /// Of the longest, in pixels on screen.
    long: f64,
    count: usize,
}

impl Splinters {
    pub fn new(seed: Seed, long: f64, radius: f64) -> Self {
        Self { seed, long, count: (2.0 * radius / WIDTH).round().clamp(1.0, MOST) as usize }
    }

    /// `out` is how far the pixel lies past where a sawn end would be, and `face` how deep that end would show.
    pub fn tear(&self, inset: i32, length: i32, out: f64, face: f64) -> Tear {
        let first_row =
            |splinter: usize| (splinter as i32 * length + self.count as i32 / 2) / self.count as i32;
        let splinter = (0..self.count).rfind(|&splinter| first_row(splinter) <= inset).unwrap_or(0);
        let (row, rows) = (inset - first_row(splinter), first_row(splinter + 1) - first_row(splinter));
        // The longest is on the lit half, where it shows against the ground and the log's own shadow.
        let longest = splinter == self.seed.below(self.count.div_ceil(2));
        let height = if longest { 1.0 } else { self.seed.at(splinter as i64).between(0.45, 0.7) };
        let point = (rows - 1) / 3;
        let fall = if row < point {
            f64::from(point - row) / f64::from(point + 1)
        } else {
            f64::from(row - point) / f64::from(rows - point)
        };
        let back = self.long * (height * (1.0 - fall) - TRUE_END) - out;
        let is_notch = row == rows - 1 && splinter + 1 < self.count;
        match back {
            ..0.0 => Tear::Gone,
            _ if is_notch && back < face + 0.5 * self.long => Tear::Crack,
            _ if back > face + 0.55 * self.long * height * (1.0 - fall) => Tear::Sound,
            _ if row <= rows / 2 => Tear::Pale,
            _ => Tear::Dull,
        }
    }
}
