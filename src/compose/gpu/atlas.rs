//! Keeps painted layers on the device, so that a picture uploads only those that are new.

use crate::compose::Placed;
use crate::device::{Commands, Growing, MAX_BINDING, Slice};
use crate::error::Result;
use crate::paint::Layer;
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
                self.used += layer.words().len();
                new.push(layer.words());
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
        commands.write_parts(&memory.part(4 * first as u64, 0), &new);
        Ok(Some(memory))
    }
}
