//! What a renderer keeps of the objects that it has drawn, within a budget. What was used longest ago goes first.

use super::sprites::Extent;
use crate::digest::{Key, KeyMap};
use crate::paint::Layer;
use crate::raster::Shape;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

pub enum Kept {
    Extent(Extent),
    Layer(Arc<Layer>),
}

struct Slot<T> {
    kept: T,
    /// The last picture that it was used for.
    used: AtomicU32,
}

/// The memory of a place in a map, which is at least a third full.
const fn slot_bytes<T>() -> usize {
    3 * size_of::<(Key, Slot<T>)>()
}

const EXTENT_BYTES: usize = slot_bytes::<Extent>();

fn layer_bytes(layer: &Layer) -> usize {
    // The allocator rounds each list up.
    slot_bytes::<Arc<Layer>>() + 64 + layer.bytes()
}

#[derive(Default)]
pub struct Cache {
    extents: KeyMap<Slot<Extent>>,
    layers: KeyMap<Slot<Arc<Layer>>>,
    /// By look, the shapes that the last picture's crowd cast its rays at. They are working memory, and dropped if they
    /// come to an eighth of the budget.
    pub casters: KeyMap<Vec<Shape>>,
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
        if self.casters_bytes() > budget / 8 {
            self.casters = KeyMap::default();
        }
        if self.bytes > budget {
            self.evict(budget, 0);
        }
    }

    pub fn keeps_anything(&self) -> bool {
        self.budget > 0
    }

    pub fn bytes(&self) -> usize {
        self.bytes + self.casters_bytes()
    }

    fn casters_bytes(&self) -> usize {
        self.casters.values().map(|shapes| size_of_val(&shapes[..])).sum()
    }

    #[inline]
    fn get<'a, T>(&self, slots: &'a KeyMap<Slot<T>>, key: Key) -> Option<&'a T> {
        let slot = slots.get(&key)?;
        // Writing every time would have the cores fight over what a crowd shares.
        if slot.used.load(Ordering::Relaxed) != self.picture {
            slot.used.store(self.picture, Ordering::Relaxed);
        }
        Some(&slot.kept)
    }

    #[inline]
    pub fn extent(&self, key: Key) -> Option<&Extent> {
        self.get(&self.extents, key)
    }

    #[inline]
    pub fn layer(&self, key: Key) -> Option<&Arc<Layer>> {
        self.get(&self.layers, key)
    }

    /// Keeps something, unless the picture needs all that is there and leaves no room.
    pub fn insert(&mut self, key: Key, kept: Kept) {
        let bytes = if let Kept::Layer(layer) = &kept { layer_bytes(layer) } else { EXTENT_BYTES };
        if self.bytes + bytes > self.budget && bytes <= self.budget && !self.full {
            // Room is made for many at once, as that means a look at every slot.
            let target = (self.budget / 4 * 3).saturating_sub(bytes);
            self.evict(target, 1);
            self.full = self.bytes > target;
        }
        if self.bytes + bytes <= self.budget {
            let used = self.picture.into();
            let old = match kept {
                Kept::Extent(kept) => self.extents.insert(key, Slot { kept, used }).map(|_| EXTENT_BYTES),
                Kept::Layer(kept) => {
                    self.layers.insert(key, Slot { kept, used }).map(|old| layer_bytes(&old.kept))
                }
            };
            self.bytes = self.bytes + bytes - old.unwrap_or(0);
        }
    }

    /// Drops the oldest until `target` bytes are left, but nothing used fewer than `min_age` pictures ago.
    fn evict(&mut self, target: usize, min_age: u32) {
        let age = |used: &AtomicU32| self.picture.wrapping_sub(used.load(Ordering::Relaxed));
        let extents = self.extents.iter().map(|(&key, slot)| (age(&slot.used), key));
        let mut old: Vec<(u32, Key)> =
            extents.chain(self.layers.iter().map(|(&key, slot)| (age(&slot.used), key))).collect();
        old.retain(|own| own.0 >= min_age);
        old.sort_unstable_by_key(|own| own.0);
        while let Some((_, key)) = old.pop().filter(|_| self.bytes > target) {
            let layer = self.layers.remove(&key).map(|slot| layer_bytes(&slot.kept));
            self.bytes -= layer.or_else(|| self.extents.remove(&key).map(|_| EXTENT_BYTES)).unwrap_or(0);
        }
        self.extents.shrink_to(2 * self.extents.len());
        self.layers.shrink_to(2 * self.layers.len());
    }
}
