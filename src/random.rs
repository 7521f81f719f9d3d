//! Randomness as a tree of keys. A value depends on its path from the scene's seed and on nothing else,
//! so neither threads nor a newly added draw can change it. The mixing is SplitMix64's.

use glam::DVec3;
use std::f64::consts::TAU;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seed(pub u64);

impl Seed {
    /// The branch with this number.
    #[inline]
    pub fn at(self, index: impl Into<i64>) -> Self {
        let index = (index.into() as u64).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut z = self.0.rotate_left(23).wrapping_mul(0xd134_2543_de82_ef95).wrapping_add(index);
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(z ^ (z >> 31))
    }

    /// The branch with this name.
    #[inline]
    pub fn of(self, name: &str) -> Self {
        self.at(name.bytes().fold(0_i64, |sum, byte| sum.wrapping_mul(131).wrapping_add(byte.into())))
    }

    /// Uniform from 0 up to 1.
    #[inline]
    pub fn unit(self) -> f64 {
        (self.0 >> 11) as i64 as f64 / (1_u64 << 53) as f64
    }

    #[inline]
    pub fn between(self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }

    /// Uniform from −1 to 1.
    #[inline]
    pub fn signed(self) -> f64 {
        self.between(-1.0, 1.0)
    }

    /// A whole number from 0 up to, but not including, `count`.
    pub fn below(self, count: usize) -> usize {
        (self.unit() * count as f64) as usize
    }

    pub fn normal(self) -> f64 {
        (-2.0 * (1.0 - self.at(0).unit()).ln()).sqrt() * (TAU * self.at(1).unit()).cos()
    }

    pub fn direction(self) -> DVec3 {
        let z = self.at(0).signed();
        (glam::DVec2::from_angle(TAU * self.at(1).unit()) * (1.0 - z * z).sqrt()).extend(z)
    }

    /// Smooth noise from −1 to 1 along a line, with one bump to a unit.
    #[inline]
    pub fn wave(self, x: f64) -> f64 {
        let cell = x.floor();
        let (from, to) = (self.at(cell as i64).signed(), self.at(cell as i64 + 1).signed());
        from + (to - from) * ease(x - cell)
    }

    /// Smooth noise from −1 to 1 over a plane, with one bump to a unit square.
    pub fn field(self, x: f64, y: f64) -> f64 {
        let row = y.floor();
        let (from, to) = (self.at(row as i64).wave(x), self.at(row as i64 + 1).wave(x));
        from + (to - from) * ease(y - row)
    }
}

/// Runs from 0 to 1 as `t` does, level at both ends.
#[inline]
pub fn ease(t: f64) -> f64 {
    t * t * (3.0 - 2.0 * t)
}
