//! Buffers on the device, kept from one chunk to the next and grown as needed.

use super::device::Gpu;
use crate::error::Result;
use bytemuck::Pod;
use wgpu::BufferUsages as Usage;

/// The bindings of `layout.wgsl`, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Params,
    Sun,
    Cones,
    Stones,
    Planes,
    Lists,
    Tiles,
    Order,
    Origins,
    Probes,
    Stacks,
    Hits,
    Footprints,
    Probed,
    Resolved,
}

/// Larger than any one record: even an empty array must be bound to room for one.
const MIN_BYTES: u64 = 512;

#[derive(Default)]
pub struct Memory {
    slots: [Option<wgpu::Buffer>; Slot::Resolved as usize + 1],
    staging: Option<wgpu::Buffer>,
}

fn grown<'a>(
    gpu: &Gpu,
    held: &'a mut Option<wgpu::Buffer>,
    bytes: u64,
    most: u64,
    usage: Usage,
) -> Result<&'a wgpu::Buffer> {
    if bytes > most {
        return Err(gpu.failure(format!(
            "one object needs a buffer of {bytes} bytes, and the limit is {most}; use the CPU back end"
        )));
    }
    held.take_if(|buffer| buffer.size() < bytes);
    let size = (bytes + bytes / 4).next_multiple_of(MIN_BYTES).max(MIN_BYTES).min(most & !15);
    let describe = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    let buffer = held.get_or_insert_with(|| gpu.device.create_buffer(&describe));
    gpu.check().map(|()| &*buffer)
}

impl Memory {
    /// Makes room for `count` records.
    pub fn reserve<T>(&mut self, gpu: &Gpu, slot: Slot, count: usize) -> Result<&wgpu::Buffer> {
        let uniform = matches!(slot, Slot::Params | Slot::Sun);
        let usage = Usage::COPY_DST | if uniform { Usage::UNIFORM } else { Usage::STORAGE | Usage::COPY_SRC };
        let limits = gpu.device.limits();
        let most = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        grown(gpu, &mut self.slots[slot as usize], (count * size_of::<T>()) as u64, most, usage)
    }

    /// The records arrive before the next submission runs, and after all earlier ones.
    pub fn write<T: Pod>(&mut self, gpu: &Gpu, slot: Slot, records: &[T]) -> Result<()> {
        let buffer = self.reserve::<T>(gpu, slot, records.len())?;
        if !records.is_empty() {
            gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(records));
        }
        Ok(())
    }

    pub fn bindings(&self, slots: &[Slot]) -> Vec<wgpu::BindGroupEntry<'_>> {
        let entry = |&slot: &Slot| {
            let resource = self.slots[slot as usize].as_ref()?.as_entire_binding();
            Some(wgpu::BindGroupEntry { binding: slot as u32, resource })
        };
        slots.iter().filter_map(entry).collect()
    }

    /// Waits for the device, then fills each target from its slot, through one staging buffer.
    pub fn read(&mut self, gpu: &Gpu, targets: &mut [(Slot, &mut [u8])]) -> Result<()> {
        let total: u64 = targets.iter().map(|(_, target)| target.len() as u64).sum();
        if total == 0 {
            return Ok(());
        }
        let most = gpu.device.limits().max_buffer_size;
        let staging = grown(gpu, &mut self.staging, total, most, Usage::MAP_READ | Usage::COPY_DST)?;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut offset = 0;
        for (slot, target) in targets.iter().filter(|(_, target)| !target.is_empty()) {
            if let Some(buffer) = &self.slots[*slot as usize] {
                encoder.copy_buffer_to_buffer(buffer, 0, staging, offset, target.len() as u64);
            }
            offset += target.len() as u64;
        }
        gpu.queue.submit([encoder.finish()]);
        let (sender, mapped) = std::sync::mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, ..total, move |result| drop(sender.send(result)));
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|cause| gpu.mark_lost(cause))?;
        gpu.check()?;
        mapped.recv().map_err(|cause| gpu.mark_lost(cause))?.map_err(|cause| gpu.mark_lost(cause))?;
        let view = staging.get_mapped_range(..total).map_err(|cause| gpu.mark_lost(cause))?;
        let mut rest = &view[..];
        for (_, target) in targets {
            let (bytes, later) = rest.split_at(target.len());
            target.copy_from_slice(bytes);
            rest = later;
        }
        drop(view);
        staging.unmap();
        Ok(())
    }
}
