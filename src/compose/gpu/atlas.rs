//! Keeps painted layers on the device, so that a picture uploads only those that are new.

use crate::compose::Placed;
use crate::device::{Commands, Growing, MAX_BINDING, Slice};
use crate::error::Result;
use crate::paint::Layer;
use bytemuck::cast_slice;
use glam::IVec2;
use rayon::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Each time that any atlas starts again, it takes the next of these.
static GENERATIONS: AtomicU32 = AtomicU32::new(1);

/// Layers are added at the end until it is full, and then it starts again with those that are in use.
#[derive(Default)]
pub struct Atlas {
    memory: Growing,
    generation: u32,
    /// In words.
    used: usize,
}

fn table_words(layer: &Layer) -> usize {
    3 * (layer.rect.size().y as usize + 1)
}

fn lists(layer: &Layer) -> [&[u32]; 3] {
    [cast_slice(&layer.dots), cast_slice(&layer.marks), cast_slice(&layer.fringe)]
}

fn words(layer: &Layer) -> usize {
    table_words(layer) + lists(layer).map(<[u32]>::len).iter().sum::<usize>()
}

/// For each row and for the end, the word at which it starts in each of the three lists.
fn table(layer: &Layer) -> Vec<u32> {
    fn fill<T>(table: &mut [u32], layer: &Layer, first: usize, items: &[T], at: impl Fn(&T) -> IVec2) {
        let mut before = 0;
        for (y, start) in (layer.rect.min.y..).zip(table.iter_mut().step_by(3)) {
            before += items[before..].iter().take_while(|item| at(item).y < y).count();
            *start = (first + before * size_of::<T>() / 4) as u32;
        }
    }
    let (mut table, [dots, marks, _]) = (vec![0; table_words(layer)], lists(layer).map(<[u32]>::len));
    fill(&mut table, layer, table_words(layer), &layer.dots, |own| own.at);
    fill(&mut table[1..], layer, table_words(layer) + dots, &layer.marks, |own| own.at);
    fill(&mut table[2..], layer, table_words(layer) + dots + marks, &layer.fringe, |own| own.at);
    table
}

impl Atlas {
    /// The first word of a layer that it holds.
    pub fn start_of(layer: &Layer) -> u32 {
        layer.atlas_slot.load(Relaxed) as u32
    }

    /// Makes it hold all these layers, unless they are more than can be bound. It grows to `wanted` bytes before it
    /// drops any others. Nothing that reads it may be waiting to be submitted.
    pub fn hold(
        &mut self,
        commands: &mut Commands,
        layers: &[Placed],
        wanted: usize,
    ) -> Result<Option<Slice>> {
        let most = MAX_BINDING as usize / 4;
        if wanted == 0 || self.generation == 0 {
            (self.generation, self.used) = (GENERATIONS.fetch_add(1, Relaxed), 0);
        }
        let (first, mut new) = (self.used, Vec::new());
        for (_, layer) in layers {
            if (layer.atlas_slot.load(Relaxed) >> 32) as u32 != self.generation {
                layer
                    .atlas_slot
                    .store(u64::from(self.generation) << 32 | self.used.min(most) as u64, Relaxed);
                self.used += words(layer);
                new.push(&**layer);
            }
        }
        let mut room = self.memory.capacity() as usize / 4;
        if self.used > room {
            room = room.max((2 * self.used).min(wanted / 4).max(self.used - first).min(most));
            if first > 0 || self.used > most {
                self.generation = 0;
                self.memory.of::<u32>(&commands.gpu, room)?;
                return if first > 0 { self.hold(commands, layers, wanted) } else { Ok(None) };
            }
        }
        let memory = self.memory.of::<u32>(&commands.gpu, room)?;
        let tables: Vec<Vec<u32>> = new.par_iter().with_min_len(64).map(|layer| table(layer)).collect();
        let parts =
            new.iter().zip(&tables).flat_map(|(layer, table)| [&table[..]].into_iter().chain(lists(layer)));
        commands.write_parts(&memory.part(4 * first as u64, 0), &parts.collect::<Vec<_>>());
        Ok(Some(memory))
    }
}
