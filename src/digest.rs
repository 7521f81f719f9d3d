//! Keys for what a renderer keeps. At 128 bits, two different things never get the same one.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

pub type Key = u128;

/// Collects numbers, and makes a key of them.
#[derive(Default)]
pub struct Digest(Vec<u64>);

impl Digest {
    #[inline]
    pub fn whole(&mut self, n: impl Into<u64>) -> &mut Self {
        self.0.push(n.into());
        self
    }

    #[inline]
    pub fn reals(&mut self, numbers: &[f64]) -> &mut Self {
        self.0.extend(numbers.iter().map(|n| n.to_bits()));
        self
    }

    #[inline]
    pub fn key(&mut self, key: Key) -> &mut Self {
        self.whole(key as u64).whole((key >> 64) as u64)
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.whole(xxh3_64(text.as_bytes()))
    }

    /// The key of all that was collected. It is then empty again.
    #[inline]
    pub fn finish(&mut self) -> Key {
        let key = key_of(&self.0);
        self.0.clear();
        key
    }
}

#[inline]
pub fn key_of(numbers: &[u64]) -> Key {
    xxh3_128(bytemuck::cast_slice(numbers))
}

/// Keys are well mixed already.
#[derive(Default)]
pub struct KeyHasher(u64);

impl Hasher for KeyHasher {
    fn write(&mut self, _: &[u8]) {
        unreachable!("only keys are hashed");
    }

    fn write_u128(&mut self, key: Key) {
        self.0 = key as u64;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

pub type KeyMap<T> = HashMap<Key, T, BuildHasherDefault<KeyHasher>>;
