//! Buffers on a device, kept from one use to the next and grown as needed.

use super::gpu::{Gpu, MAX_BINDING};
use crate::error::Result;
use std::num::NonZeroU64;
use wgpu::BufferUsages as Usage;

/// Any device can bind at a multiple of this. It is also larger than any one record, and even an empty array must be
/// bound to room for one.
pub const ALIGN: u64 = 256;

/// A part of a buffer. It keeps that alive, so work that is recorded does not mind if the buffer is then outgrown.
#[derive(Clone)]
pub struct Slice {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub bytes: u64,
}

impl Slice {
    pub fn part(&self, offset: u64, bytes: u64) -> Self {
        Self { buffer: self.buffer.clone(), offset: self.offset + offset, bytes }
    }

    pub fn resource(&self) -> wgpu::BindingResource<'_> {
        let size = NonZeroU64::new(self.bytes.max(1).next_multiple_of(ALIGN));
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.buffer, offset: self.offset, size })
    }
}

/// A buffer that is replaced by a larger one when that is needed. What it held is then lost.
#[derive(Default)]
pub struct Growing(Option<wgpu::Buffer>);

impl Growing {
    pub fn capacity(&self) -> u64 {
        self.0.as_ref().map_or(0, wgpu::Buffer::size)
    }

    /// Room for `count` records.
    pub fn of<T>(&mut self, gpu: &Gpu, count: usize) -> Result<Slice> {
        let usage = Usage::STORAGE | Usage::UNIFORM | Usage::COPY_SRC | Usage::COPY_DST;
        self.with_usage(gpu, (count * size_of::<T>()) as u64, usage)
    }

    pub fn with_usage(&mut self, gpu: &Gpu, bytes: u64, usage: Usage) -> Result<Slice> {
        let most = if usage.contains(Usage::STORAGE) { MAX_BINDING } else { 2 * MAX_BINDING };
        if bytes > most {
            return Err(gpu.failure(format!("a buffer of {bytes} bytes is needed, and the limit is {most}")));
        }
        self.0.take_if(|buffer| buffer.size() < bytes);
        let size = (bytes + bytes / 4 + 1).next_multiple_of(ALIGN).min(most);
        let describe = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let buffer = self.0.get_or_insert_with(|| gpu.device.create_buffer(&describe)).clone();
        gpu.check().map(|()| Slice { buffer, offset: 0, bytes })
    }
}
