//! Records dispatches, submits them together, and reads results back.
//!
//! A driver may abandon a command buffer and report success, as Metal does with one that runs long. So each dispatch
//! signs a word of `stamps` once all its workgroups have run, and those words are the last thing copied back.

use super::gpu::{GROUPS_WIDE, Gpu, Kernel, MAX_BINDING, extent};
use super::memory::{ALIGN, Growing, Slice};
use super::{DeviceCost, GROUP, Params};
use crate::error::Result;
use crate::grid::Rect;
use bytemuck::{Pod, cast_slice};
use rayon::prelude::*;
use std::sync::{Arc, mpsc};
use std::time::Duration;
use web_time::Instant;
use wgpu::BufferUsages as Usage;

/// The most work to a submit, in tests of one cone against one pixel. That is some tenths of a second on the slowest
/// GPUs, and desktops reset one that is busy for two.
pub const MAX_WORK: u64 = 1 << 29;
const MAX_DISPATCHES: usize = 128;
/// Uploads are packed into buffers of at least this many bytes.
const MIN_INPUT: u64 = 1 << 16;
/// Copying is shared out from this many bytes to a task.
const SHARED_COPY: usize = 1 << 18;

/// How many workgroups a dispatch has.
pub enum Groups {
    /// Enough for so many invocations.
    For(usize),
    /// As an earlier dispatch counted them.
    Counted(Slice),
}

/// Work that has been submitted.
pub struct Pending {
    /// A browser does not number them.
    submission: Option<wgpu::SubmissionIndex>,
    staging: (Growing, Slice),
    mapped: mpsc::Receiver<std::result::Result<(), wgpu::BufferAsyncError>>,
    wanted_bytes: usize,
    dispatches: usize,
    serial: u32,
    status: u32,
}

/// One renderer's queue of work on a shared device.
pub struct Commands {
    pub gpu: Arc<Gpu>,
    /// Since it was last taken.
    pub cost: DeviceCost,
    /// Whether passes are timed, and on a software adapter nothing is overlapped.
    measured: bool,
    /// Dispatches with nothing between them share a pass, as each of those costs the host as much as several dispatches.
    pass: Option<wgpu::ComputePass<'static>>,
    passes: u32,
    encoder: Option<wgpu::CommandEncoder>,
    /// One for each dispatch that is recorded.
    params: Vec<[Params; ALIGN as usize / size_of::<Params>()]>,
    work: u64,
    serial: u32,
    /// The greatest status of the submits that were made early, to bound their work.
    status: u32,
    uniforms: Growing,
    stamps: Growing,
    input: Growing,
    input_used: u64,
    /// The end of what `input` holds, which is written when it is needed: each write takes a buffer of its own.
    unwritten: Vec<u8>,
    queries: Option<wgpu::QuerySet>,
    times: Growing,
    staging: Vec<Growing>,
}

impl Commands {
    pub fn new(gpu: Arc<Gpu>, measured: bool) -> Self {
        let timed = measured && gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let (ty, count) = (wgpu::QueryType::Timestamp, 2 * MAX_DISPATCHES as u32);
        let queries =
            timed.then(|| gpu.device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count }));
        let (cost, encoder, params, work, serial, status) = Default::default();
        let (uniforms, stamps, input, input_used, times, staging) = Default::default();
        Self {
            gpu,
            cost,
            measured,
            pass: None,
            passes: 0,
            encoder,
            params,
            work,
            serial,
            status,
            uniforms,
            stamps,
            input,
            input_used,
            unwritten: Vec::new(),
            queries,
            times,
            staging,
        }
    }

    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder.get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default()))
    }

    /// The records arrive after all that has been submitted, and before all that has only been recorded.
    pub fn write<T: Pod>(&mut self, to: &Slice, records: &[T]) {
        if !records.is_empty() {
            self.cost.upload_bytes += size_of_val(records) as u64;
            self.gpu.queue.write_buffer(&to.buffer, to.offset, cast_slice(records));
        }
    }

    /// Like `write`, for lists that go end to end.
    pub fn write_parts<T: Pod>(&mut self, to: &Slice, parts: &[&[T]]) {
        let bytes = parts.iter().map(|part| size_of_val(*part) as u64).sum();
        let view = std::num::NonZeroU64::new(bytes)
            .and_then(|bytes| self.gpu.queue.write_buffer_with(&to.buffer, to.offset, bytes));
        let Some(mut view) = view else { return };
        self.cost.upload_bytes += bytes;
        let (mut rest, mut copies) = (view.slice(..), Vec::with_capacity(parts.len()));
        for part in parts.iter().map(|part| cast_slice::<T, u8>(part)) {
            let own;
            (own, rest) = rest.split_at(part.len());
            copies.push((own, part));
        }
        copies
            .into_par_iter()
            .with_min_len(SHARED_COPY.div_ceil(bytes as usize / parts.len() + 1))
            .for_each(|(mut to, part)| to.copy_from_slice(part));
    }

    /// Like `write`, for a rectangle of texels whose rows start `stride` apart.
    pub fn write_texture<T: Pod>(
        &mut self,
        texture: &wgpu::Texture,
        rect: Rect,
        texels: &[T],
        stride: usize,
    ) {
        let [x, y] = rect.min.as_uvec2().to_array();
        let to =
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() };
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some((stride * size_of::<T>()) as u32),
            ..Default::default()
        };
        self.cost.upload_bytes += (rect.area() * size_of::<T>()) as u64;
        self.gpu.queue.write_texture(to, cast_slice(texels), layout, extent(rect.size()));
    }

    /// Records for dispatches to read, until the next `submit`.
    pub fn upload<T: Pod>(&mut self, records: &[T]) -> Result<Slice> {
        let bytes = size_of_val(records) as u64;
        let (room, mut size) = (bytes.max(1).next_multiple_of(ALIGN), self.input.capacity());
        if self.input_used + room > size {
            self.write_input()?;
            size = (2 * size).clamp(MIN_INPUT, MAX_BINDING / 4).max(room);
            (self.input, self.input_used) = Default::default();
        }
        let slice = self.input.of::<u8>(&self.gpu, size as usize)?.part(self.input_used, bytes);
        self.input_used += room;
        self.unwritten.extend_from_slice(cast_slice(records));
        self.unwritten.resize(self.unwritten.len() + (room - bytes) as usize, 0);
        Ok(slice)
    }

    fn write_input(&mut self) -> Result<()> {
        let mut bytes = std::mem::take(&mut self.unwritten);
        if !bytes.is_empty() {
            let input = self.input.of::<u8>(&self.gpu, self.input_used as usize)?;
            self.write(&input.part(self.input_used - bytes.len() as u64, 0), &bytes);
        }
        bytes.clear();
        self.unwritten = bytes;
        Ok(())
    }

    pub fn clear(&mut self, slice: &Slice) {
        self.encoder().clear_buffer(&slice.buffer, slice.offset, Some(slice.bytes));
    }

    fn stamps(&mut self) -> Result<Slice> {
        self.stamps.of::<u32>(&self.gpu, MAX_DISPATCHES + 1)
    }

    /// `work` bounds what it does, in the units of `MAX_WORK`. `bindings` are by number, from 2 on.
    pub fn dispatch(
        &mut self,
        kernel: Kernel,
        groups: Groups,
        params: Params,
        work: u64,
        bindings: &[(u32, wgpu::BindingResource)],
    ) -> Result<()> {
        if matches!(groups, Groups::For(0)) {
            return Ok(());
        }
        if self.params.len() == MAX_DISPATCHES || self.work > 0 && self.work + work > MAX_WORK {
            let (input_used, early) = (self.input_used, self.submit(&[])?);
            self.input_used = input_used;
            self.status = self.read(early, |_, _, status| Ok(status))?;
        }
        let (number, stamps, start) = (self.params.len() as u32, self.stamps()?, Instant::now());
        let (pipeline, layout) = self.gpu.pipeline(kernel);
        self.cost.compiling += start.elapsed();
        self.gpu.check()?;
        if number == 0 {
            self.serial = self.serial % (1 << 30) + 1;
            self.clear(&stamps);
        }
        self.work += work;
        self.params.push([Params { stamp: number + 1, serial: self.serial, ..params }; _]);
        let uniforms = self.uniforms.of::<[u8; ALIGN as usize]>(&self.gpu, MAX_DISPATCHES)?;
        let uniforms = uniforms.part(u64::from(number) * ALIGN, ALIGN);
        let all =
            [(0, uniforms.resource()), (1, stamps.resource())].into_iter().chain(bindings.iter().cloned());
        let entries: Vec<_> =
            all.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let describe =
            wgpu::BindGroupDescriptor { label: Some(kernel.1), layout: &layout, entries: &entries };
        let bindings = self.gpu.device.create_bind_group(&describe);
        #[cfg(test)]
        if super::fault_injection::abandons(kernel.1) {
            return Ok(());
        }
        let pass = self.pass();
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        match groups {
            Groups::For(invocations) => {
                let groups = invocations.div_ceil(GROUP as usize) as u32;
                pass.dispatch_workgroups(groups.min(GROUPS_WIDE), groups.div_ceil(GROUPS_WIDE), 1);
            }
            Groups::Counted(count) => pass.dispatch_workgroups_indirect(&count.buffer, count.offset),
        }
        Ok(())
    }

    fn pass(&mut self) -> &mut wgpu::ComputePass<'static> {
        let open = self.pass.take().unwrap_or_else(|| {
            let (queries, number) = (self.queries.clone(), self.passes);
            let timestamp_writes = queries.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(2 * number),
                end_of_pass_write_index: Some(2 * number + 1),
            });
            self.passes += 1;
            self.encoder()
                .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes })
                .forget_lifetime()
        });
        self.pass.insert(open)
    }

    fn send(&mut self) -> Result<Option<wgpu::SubmissionIndex>> {
        let params = std::mem::take(&mut self.params);
        let uniforms = self.uniforms.of::<[u8; ALIGN as usize]>(&self.gpu, MAX_DISPATCHES)?;
        self.write(&uniforms, &params);
        self.write_input()?;
        (self.work, self.input_used, self.cost.submits) = (0, 0, self.cost.submits + 1);
        (self.pass, self.passes) = (None, 0);
        let submission = self.gpu.queue.submit(self.encoder.take().map(wgpu::CommandEncoder::finish));
        self.gpu.check()?;
        match submission {
            None if cfg!(not(target_os = "unknown")) => Err(self.gpu.mark_lost("it took no work")),
            _ => Ok(submission),
        }
    }

    /// Submits all that is recorded, and neither waits nor reads anything back, unless it is being measured.
    pub fn submit_unread(&mut self) -> Result<()> {
        if !self.measured {
            return self.send().map(drop);
        }
        let (before, pending) = (self.cost.readback_bytes, self.submit(&[])?);
        self.cost.readback_bytes = before;
        self.read(pending, |_, _, _| Ok(()))
    }

    /// Submits all that is recorded, and has these slices copied back, end to end.
    pub fn submit(&mut self, wanted: &[&Slice]) -> Result<Pending> {
        let (dispatches, wanted_bytes) =
            (self.params.len(), wanted.iter().map(|slice| slice.bytes).sum::<u64>());
        let stamps = Slice { bytes: 4 * (dispatches as u64 + 1), ..self.stamps()? };
        self.cost.readback_bytes += wanted_bytes + stamps.bytes;
        let (mut times, passes) = (None, self.passes);
        if let Some(queries) = self.queries.clone().filter(|_| passes > 0) {
            let usage = Usage::QUERY_RESOLVE | Usage::COPY_SRC;
            let all = self.times.with_usage(&self.gpu, 16 * MAX_DISPATCHES as u64, usage)?;
            self.encoder().resolve_query_set(&queries, 0..2 * passes, &all.buffer, 0);
            times = Some(all.part(0, 16 * u64::from(passes)));
        }
        let all = || wanted.iter().copied().chain(&times).chain([&stamps]);
        let (mut held, total) =
            (self.staging.pop().unwrap_or_default(), all().map(|slice| slice.bytes).sum());
        let (staging, mut offset) =
            (held.with_usage(&self.gpu, total, Usage::MAP_READ | Usage::COPY_DST)?, 0);
        for from in all().filter(|from| from.bytes > 0) {
            self.encoder().copy_buffer_to_buffer(
                &from.buffer,
                from.offset,
                &staging.buffer,
                offset,
                from.bytes,
            );
            offset += from.bytes;
        }
        let (submission, (sender, mapped)) = (self.send()?, mpsc::channel());
        staging.buffer.map_async(wgpu::MapMode::Read, ..total, move |result| {
            sender.send(result).ok();
            #[cfg(target_os = "unknown")]
            super::waiting::resume();
        });
        if self.measured && !self.gpu.adapter.hardware {
            self.wait(&submission)?;
        }
        let (serial, status, wanted_bytes) =
            (self.serial, std::mem::take(&mut self.status), wanted_bytes as usize);
        Ok(Pending { submission, staging: (held, staging), mapped, wanted_bytes, dispatches, serial, status })
    }

    fn wait(&mut self, submission: &Option<wgpu::SubmissionIndex>) -> Result<()> {
        let Some(submission) = submission else { return Ok(()) };
        let (start, gpu) = (Instant::now(), &self.gpu);
        let until = wgpu::PollType::Wait { submission_index: Some(submission.clone()), timeout: None };
        gpu.device.poll(until).map_err(|cause| gpu.mark_lost(cause))?;
        self.cost.waiting += start.elapsed();
        gpu.check()
    }

    /// Waits for some work and checks its stamps. `take` is given the words that were wanted, and the greatest status
    /// that a dispatch reported.
    pub fn read<T>(
        &mut self,
        pending: Pending,
        take: impl FnOnce(&mut Self, &[u32], u32) -> Result<T>,
    ) -> Result<T> {
        let Pending {
            submission,
            staging: (held, staging),
            mapped,
            wanted_bytes,
            dispatches,
            serial,
            status,
        } = pending;
        self.wait(&submission)?;
        let gpu = self.gpu.clone();
        #[cfg(not(target_os = "unknown"))]
        let mapped = mapped.recv().map_err(|cause| gpu.mark_lost(cause))?;
        #[cfg(target_os = "unknown")]
        let mapped = {
            let (start, mapped) = (Instant::now(), super::waiting::until(|| mapped.try_recv().ok()));
            self.cost.waiting += start.elapsed();
            gpu.check().map(|()| mapped)?
        };
        mapped.map_err(|cause| gpu.mark_lost(cause))?;
        let view = staging.buffer.get_mapped_range(..staging.bytes).map_err(|cause| gpu.mark_lost(cause))?;
        let (wanted, rest) = cast_slice::<u8, u32>(&view).split_at(wanted_bytes / 4);
        let (times, stamps) = rest.split_at(rest.len() - dispatches - 1);
        if stamps[1..].iter().any(|&stamp| stamp != serial) {
            return Err(gpu.mark_lost("it left some of its work undone"));
        }
        let nanoseconds = f64::from(gpu.queue.get_timestamp_period());
        for pass in times.as_chunks::<4>().0 {
            let [start, end]: [u64; 2] = bytemuck::cast(*pass);
            let took = Duration::from_nanos((end.saturating_sub(start) as f64 * nanoseconds) as u64);
            *self.cost.passes.get_or_insert_default() += took;
        }
        let taken = take(self, wanted, if dispatches > 0 { status.max(stamps[0]) } else { status });
        drop(view);
        staging.buffer.unmap();
        self.staging.push(held);
        taken
    }
}
