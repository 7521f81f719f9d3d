//! What a renderer keeps of the objects that it has drawn, within a budget. What was used longest ago goes first.

use super::sprites::Extent;
use crate::digest::{Key, KeyMap};
use crate::paint::Layer;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

pub enum Kept {
    Extent(Box<Extent>),
    Layer(Arc<Layer>),
}

struct Slot {
    kept: Kept,
    /// The last picture that it was used for.
    used: AtomicU32,
}

impl Kept {
    fn bytes(&self) -> usize {
        // The map is at least a third full, and the allocator rounds each list up.
        const OVERHEAD: usize = 3 * size_of::<(Key, Slot)>() + 64;
        OVERHEAD + if let Self::Layer(layer) = self { layer.bytes() } else { size_of::<Extent>() }
    }
}

#[derive(Default)]
pub struct Cache {
    slots: KeyMap<Slot>,
    bytes: usize,
    budget: usize,
    picture: u32,
    /// Whether all that this picture does not use has been dropped already.
    full: bool,
}

impl Cache {
    pub fn next_picture(&mut self) {
        (self.picture, self.full) = (self.picture.wrapping_add(1), false);
    }

    pub fn set_budget(&mut self, budget: usize) {
        self.budget = budget;
        if self.bytes > budget {
            self.evict(budget, 0);
        }
    }

    pub fn keeps_anything(&self) -> bool {
        self.budget > 0
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    fn get(&self, key: Key) -> Option<&Kept> {
        let slot = self.slots.get(&key)?;
        // Writing every time would have the cores fight over what a crowd shares.
        if slot.used.load(Ordering::Relaxed) != self.picture {
            slot.used.store(self.picture, Ordering::Relaxed);
        }
        Some(&slot.kept)
    }

    #[inline]
    pub fn extent(&self, key: Key) -> Option<&Extent> {
        if let Kept::Extent(extent) = self.get(key)? { Some(extent) } else { None }
    }

    #[inline]
    pub fn layer(&self, key: Key) -> Option<&Arc<Layer>> {
        if let Kept::Layer(layer) = self.get(key)? { Some(layer) } else { None }
    }

    /// Keeps something, unless the picture needs all that is there and leaves no room.
    pub fn insert(&mut self, key: Key, kept: Kept) {
        let bytes = kept.bytes();
        if self.bytes + bytes > self.budget && bytes <= self.budget && !self.full {
            // Room is made for many at once, as that means a look at every slot.
            let target = (self.budget / 4 * 3).saturating_sub(bytes);
            self.evict(target, 1);
            self.full = self.bytes > target;
        }
        if self.bytes + bytes <= self.budget {
            let old = self.slots.insert(key, Slot { kept, used: self.picture.into() });
            self.bytes = self.bytes + bytes - old.map_or(0, |old| old.kept.bytes());
        }
    }

    /// Drops the oldest until `target` bytes are left, but nothing used fewer than `min_age` pictures ago.
    fn evict(&mut self, target: usize, min_age: u32) {
        let age = |slot: &Slot| self.picture.wrapping_sub(slot.used.load(Ordering::Relaxed));
        let mut old: Vec<(u32, Key)> = self.slots.iter().map(|(&key, slot)| (age(slot), key)).collect();
        old.retain(|own| own.0 >= min_age);
        old.sort_unstable_by_key(|own| own.0);
        while let Some((_, key)) = old.pop().filter(|_| self.bytes > target) {
            self.bytes -= self.slots.remove(&key).map_or(0, |slot| slot.kept.bytes());
        }
        self.slots.shrink_to(2 * self.slots.len());
    }
}
