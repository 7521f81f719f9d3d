//! Runs the shaders through wgpu.

mod adapter;
mod device;
#[cfg(test)]
pub mod fault_injection;
mod memory;
mod visible_devices;

pub use adapter::adapters;
pub use device::Gpu;
#[cfg(test)]
pub use device::source;

use super::Output;
use super::bins::{Bins, Work};
use super::layout::{DispatchParams, Footprint, GROUPS_WIDE, Hits, Kind, LANES, Resolved};
use super::prepare::Primitives;
use super::sun::Sunlight;
use crate::error::Result;
use bytemuck::cast_slice_mut;
use memory::{Memory, Slot};
use std::sync::Arc;

/// How many entries of a list one dispatch takes. lavapipe silently stops a shader after 65,535 rounds of
/// all its loops together, and a desktop resets a GPU whose dispatch runs long.
fn entries_per_dispatch(kind: Kind) -> u32 {
    match kind {
        Kind::Cones => 8192,
        // Sixteen samples, each with a loop over the cuts.
        Kind::CutCones => 256,
        // A search and a loop over the facets.
        Kind::Stones => 128,
    }
}

/// A shader's entry point, and the bindings that it uses.
struct Kernel(&'static str, &'static [Slot]);

use Slot::{Cones, Lists, Order, Origins, Planes, Stones, Sun, Tiles};
const TRACE: Kernel =
    Kernel("trace", &[Slot::Params, Cones, Stones, Planes, Lists, Tiles, Order, Slot::Hits]);
const FOOTPRINT: Kernel =
    Kernel("footprint", &[Slot::Params, Cones, Stones, Planes, Lists, Tiles, Order, Slot::Footprints]);
const SHADOW: Kernel =
    Kernel("shadow", &[Slot::Params, Sun, Cones, Stones, Planes, Lists, Origins, Tiles, Slot::Hits]);
const PROBE: Kernel =
    Kernel("probe", &[Slot::Params, Sun, Cones, Stones, Planes, Lists, Origins, Slot::Probes, Slot::Probed]);
const RESOLVE: Kernel =
    Kernel("resolve", &[Slot::Params, Lists, Slot::Stacks, Slot::Hits, Slot::Footprints, Slot::Resolved]);

/// One rasterizer's buffers on a shared device.
pub struct Session {
    gpu: Arc<Gpu>,
    memory: Memory,
}

impl Session {
    pub fn new(gpu: Arc<Gpu>) -> Self {
        Self { gpu, memory: Memory::default() }
    }

    pub fn run(&mut self, work: &Work, sunlight: &Sunlight, output: &mut Output) -> Result<()> {
        let Output { hits, footprints, probes, resolved } = output;
        hits.resize(work.seen.tiles.len(), Hits::default());
        footprints.resize(work.shadows.tiles.len(), Footprint::default());
        resolved.resize(work.stacks.len(), Resolved::default());
        probes.clear();
        probes.resize(work.probes.len(), 0);
        self.memory.reserve::<Hits>(&self.gpu, Slot::Hits, hits.len())?;
        self.memory.reserve::<Footprint>(&self.gpu, Slot::Footprints, footprints.len())?;
        self.memory.reserve::<Resolved>(&self.gpu, Slot::Resolved, resolved.len())?;
        self.write(Slot::Probed, probes)?;

        // The seen tiles go second, so that they are still there for `shade`.
        self.draw(&FOOTPRINT, &work.shadows)?;
        self.draw(&TRACE, &work.seen)?;
        self.shadow(work, sunlight)?;
        self.write(Slot::Stacks, &work.stacks)?;
        self.write(Lists, &work.stack_lists)?;
        let count = work.stacks.len() as u32;
        self.dispatch(&RESOLVE, Kind::Cones, count, DispatchParams { count, ..DispatchParams::default() })?;

        let mut targets = [
            (Slot::Hits, cast_slice_mut(hits)),
            (Slot::Footprints, cast_slice_mut(footprints)),
            (Slot::Probed, cast_slice_mut(probes)),
            (Slot::Resolved, cast_slice_mut(resolved)),
        ];
        self.memory.read(&self.gpu, &mut targets)
    }

    fn write<T: bytemuck::Pod>(&mut self, slot: Slot, records: &[T]) -> Result<()> {
        self.memory.write(&self.gpu, slot, records)
    }

    fn write_primitives(&mut self, primitives: &Primitives, lists: &[u32]) -> Result<()> {
        self.write(Cones, &primitives.cones)?;
        self.write(Stones, &primitives.stones)?;
        self.write(Planes, &primitives.planes)?;
        self.write(Lists, lists)
    }

    /// Runs a stage on every tile: a dispatch for each kind, and more for the tiles with long lists.
    fn draw(&mut self, kernel: &Kernel, bins: &Bins) -> Result<()> {
        let (mut order, mut dispatches) = (Vec::with_capacity(bins.tiles.len()), Vec::new());
        for kind in Kind::ALL {
            let tile = |index: &u32| &bins.tiles[*index as usize];
            let mut left: Vec<u32> =
                (0..bins.tiles.len() as u32).filter(|n| tile(n).kind == kind as u32).collect();
            let (mut skip, take) = (0, entries_per_dispatch(kind));
            while !left.is_empty() {
                dispatches.push((
                    kind,
                    DispatchParams { first: order.len() as u32, count: left.len() as u32, skip, take },
                ));
                order.extend(&left);
                skip += take;
                left.retain(|n| tile(n).count > skip);
            }
        }
        self.write_primitives(&bins.primitives, &bins.lists)?;
        self.write(Tiles, &bins.tiles)?;
        self.write::<u32>(Order, &order)?;
        dispatches
            .into_iter()
            .try_for_each(|(kind, params)| self.dispatch(kernel, kind, params.count, params))
    }

    fn shadow(&mut self, work: &Work, sunlight: &Sunlight) -> Result<()> {
        self.write(Origins, &sunlight.origins)?;
        self.write(Slot::Probes, &work.probes)?;
        let (tiles, probes) = (work.seen.tiles.len() as u32, work.probes.len() as u32);
        for grid in &sunlight.grids {
            self.write_primitives(&grid.primitives, &grid.lists)?;
            self.write(Sun, &[grid.view])?;
            // One point is one sample, so a cut cone costs here what a plain one does in a tile.
            let take =
                entries_per_dispatch(if grid.kind == Kind::Stones { Kind::Stones } else { Kind::Cones });
            for skip in (0..grid.longest).step_by(take as usize) {
                self.dispatch(
                    &SHADOW,
                    grid.kind,
                    tiles,
                    DispatchParams { first: 0, count: tiles, skip, take },
                )?;
                let groups = probes.div_ceil(LANES as u32);
                self.dispatch(
                    &PROBE,
                    grid.kind,
                    groups,
                    DispatchParams { first: 0, count: probes, skip, take },
                )?;
            }
        }
        Ok(())
    }

    /// Each dispatch is a submission of its own, which keeps them short.
    fn dispatch(
        &mut self,
        Kernel(entry, slots): &Kernel,
        kind: Kind,
        groups: u32,
        params: DispatchParams,
    ) -> Result<()> {
        if groups == 0 {
            return Ok(());
        }
        self.write(Slot::Params, &[params])?;
        let (device, pipeline) = (&self.gpu.device, self.gpu.pipeline(entry, kind));
        self.gpu.check()?;
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(entry),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &self.memory.bindings(slots),
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(groups.min(GROUPS_WIDE), groups.div_ceil(GROUPS_WIDE), 1);
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.check()
    }
}
