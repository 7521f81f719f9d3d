//! Runs the shaders. The host only says which shapes go with which pieces: they are prepared and binned on the device.

mod batch;
mod meshes;
mod resident;
mod sun;

use super::layout::{
    Block, Hits, Kind, LANES, MAX_FRAGMENTS, MaskedTile, Outline, Plane, RayCone, RayStone, wgsl_constants,
};
use super::shape::{Body, Form};
use super::traced::{Tiles, Traced};
use super::{Budget, Work};
use crate::device::{Commands, Groups, Growing, Kernel, Params, Pending, Shaders, Slice};
use crate::error::Result;
use batch::{COUNTS, Plan};
use meshes::Meshes;
use rayon::prelude::*;
use resident::{Resident, Source};
use std::time::Duration;
use sun::Sun;
use web_time::Instant;

pub static SHADERS: Shaders = Shaders {
    name: "rasterizer",
    source: || {
        wgsl_constants()
            + concat!(
                include_str!("../../../shaders/layout.wgsl"),
                include_str!("../../../shaders/ray.wgsl"),
                include_str!("../../../shaders/cone.wgsl"),
                include_str!("../../../shaders/stone.wgsl"),
                include_str!("../../../shaders/prepare.wgsl"),
                include_str!("../../../shaders/bin.wgsl"),
                include_str!("../../../shaders/sun_grid.wgsl"),
                include_str!("../../../shaders/trace.wgsl"),
                include_str!("../../../shaders/footprint.wgsl"),
                include_str!("../../../shaders/shadow.wgsl"),
                include_str!("../../../shaders/pack.wgsl"),
                include_str!("../../../shaders/skin.wgsl"),
                include_str!("../../../shaders/triangles.wgsl"),
                include_str!("../../../shaders/resolve.wgsl"),
                include_str!("../../../shaders/mesh_shadow.wgsl"),
            )
    },
};

/// Work of so many pixels is cut into at least two chunks, so that the device can trace one while the host paints the one before.
/// The host has nothing to paint while it waits for the first, so that is only this part of the work. Each costs the host some tenths
/// of a millisecond to record, so there are no more than the budget needs.
const MIN_CUT: usize = 1 << 20;
const FIRST_PART: usize = 3;
const CHUNKS: usize = 2;
/// How many words come back is known only afterwards. So this many more are asked for than came last time, with the
/// share below on top, and any shortfall takes a second submit.
const SPARE_WORDS: usize = 1 << 13;
const SPARE_SHARE: f64 = 0.04;
/// For each square, a guess with nothing to go by, and the most that there can be.
const USUAL_WORDS: f64 = 10.0;
const MAX_WORDS: usize = 2 + LANES / 2 + 3 * LANES;
/// The most that a square's fragments add to that.
const MAX_FRAGMENT_WORDS: usize = LANES * (2 + 3 * MAX_FRAGMENTS);

/// The bindings of `layout.wgsl`.
#[derive(Clone, Copy)]
enum Binding {
    Sun = 2,
    Counts,
    Solids,
    Blocks,
    Items,
    Cones,
    Stones,
    Planes,
    Masks,
    Tiles,
    Origins,
    Probes,
    NewCones,
    NewStones,
    NewPlanes,
    NewMasks,
    NewTiles,
    NewCounts,
    Outlines,
    Hits,
    HitRows,
    Probed,
    Links,
    PackedTiles,
    Lists,
    NewLists,
    Meshes,
    Instances,
    Bones,
    Scratch,
}

/// What a body's shapes are, which decides the pipeline and how much work they can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Cones,
    CutCones,
    Stones,
    RoughStones,
    Meshes,
}

impl Class {
    fn of(body: &Body) -> Self {
        match body.shapes.first().map(|shape| &shape.form) {
            Some(Form::Stone(stone)) if stone.is_smooth() => Self::Stones,
            Some(Form::Stone(_)) => Self::RoughStones,
            Some(Form::Mesh(_)) => Self::Meshes,
            _ if body.frame.ground.is_some() || body.shapes.iter().any(|shape| !shape.cuts.is_empty()) => {
                Self::CutCones
            }
            _ => Self::Cones,
        }
    }

    fn kernel(self, entry: &'static str) -> Kernel {
        let kind = match self {
            Self::Cones | Self::Meshes => Kind::Cones,
            Self::CutCones => Kind::CutCones,
            Self::Stones | Self::RoughStones => Kind::Stones,
        };
        Kernel(&SHADERS, entry, kind as u32)
    }

    /// The most shapes to a dispatch, which keeps them and their planes within what can be bound.
    fn max_shapes(self, budget: Budget) -> usize {
        budget.primitives.div_ceil(self.share_of_budget())
    }

    /// The cones that one of its shapes counts for.
    fn share_of_budget(self) -> usize {
        if self >= Self::Stones { 4 } else { 1 }
    }
}

/// One dispatch.
struct Pass {
    kernel: Kernel,
    groups: Groups,
    params: Params,
    work: usize,
}

impl Pass {
    /// With an invocation for each of `count` things, and little work in each.
    fn over(kernel: Kernel, count: usize) -> Self {
        Self {
            kernel,
            groups: Groups::For(count),
            params: Params { count: count as u32, ..Params::default() },
            work: count,
        }
    }

    fn run(self, commands: &mut Commands, bindings: &[(Binding, &Slice)]) -> Result<()> {
        let bindings: Vec<_> =
            bindings.iter().map(|(binding, slice)| (*binding as u32, slice.resource())).collect();
        commands.dispatch(self.kernel, self.groups, self.params, self.work as u64, &bindings)
    }
}

/// Memory for prepared primitives.
#[derive(Default)]
struct Primitives {
    cones: Growing,
    stones: Growing,
    planes: Growing,
    outlines: Growing,
}

/// Some blocks' primitives on the device, and what they were made from.
struct Prepared {
    cones: Slice,
    stones: Slice,
    planes: Slice,
    outlines: Slice,
    blocks: Slice,
    items: Slice,
    count: usize,
}

impl Primitives {
    /// Prepares each source's shapes as the block beside it says. Only its view, squares and slots need be filled in.
    fn prepare(
        &mut self,
        commands: &mut Commands,
        resident: &mut Resident,
        class: Class,
        (sources, mut blocks): (Vec<Source>, Vec<Block>),
    ) -> Result<Prepared> {
        let (solids, places) = resident.place(commands, &sources)?;
        let (mut items, mut planes, mut slots) = (Vec::<u32>::new(), 0, 0);
        for (number, (block, place)) in (0..).zip(blocks.iter_mut().zip(places)) {
            (block.solids, block.first_item, block.first_plane) = (place.row, items.len() as u32, planes);
            items.resize(items.len() + place.shapes as usize, number);
            (planes, slots) = (planes + place.planes, slots.max((block.first + place.shapes) as usize));
        }
        let (gpu, stony) = (&commands.gpu, class >= Class::Stones);
        let own = Prepared {
            cones: self.cones.of::<RayCone>(gpu, if stony { 1 } else { slots })?,
            stones: self.stones.of::<RayStone>(gpu, if stony { slots } else { 1 })?,
            planes: self.planes.of::<Plane>(gpu, planes as usize)?,
            outlines: self.outlines.of::<Outline>(gpu, items.len())?,
            blocks: commands.upload(&blocks)?,
            items: commands.upload(&items)?,
            count: items.len(),
        };
        let bindings = [
            (Binding::Solids, &solids),
            (Binding::Blocks, &own.blocks),
            (Binding::Items, &own.items),
            (Binding::NewCones, &own.cones),
            (Binding::NewStones, &own.stones),
            (Binding::NewPlanes, &own.planes),
            (Binding::Outlines, &own.outlines),
        ];
        Pass::over(class.max(Class::CutCones).kernel("prepare"), own.count)
            .run(commands, &bindings)
            .map(|()| own)
    }
}

/// What a chunk leaves on the device until it has been read. Two chunks can be under way.
#[derive(Default)]
struct Output {
    links: Growing,
    probed: Growing,
    packed: Growing,
}

/// A chunk that has been submitted.
struct Flight<'a> {
    number: usize,
    plan: Plan<'a>,
    pending: Pending,
    packed: Slice,
    /// The longest list in the sun's grids that it took enough rounds for.
    longest: u32,
}

/// One rasterizer's memory on a device.
#[derive(Default)]
pub struct Session {
    resident: Resident,
    meshes: Meshes,
    primitives: Primitives,
    sun: Sun,
    masks: Growing,
    tiles: Growing,
    hits: Growing,
    counts: Growing,
    outputs: [Output; 2],
    /// For each of the first chunks and for the rest, the words that came back for each square last time.
    densities: [Option<f64>; CHUNKS + 1],
}

impl Session {
    /// Before some other bodies are drawn. Returns false if the device cannot hold their meshes.
    pub fn start(&mut self, commands: &mut Commands, bodies: &[Body]) -> Result<bool> {
        self.resident.start(bodies);
        self.meshes.start(commands, bodies)
    }

    pub fn draw<T: Send>(
        &mut self,
        commands: &mut Commands,
        work: Work,
        budget: Budget,
        paint: impl Fn(&Traced) -> T + Sync,
        mut take: impl FnMut(Vec<T>),
    ) -> Result<Duration> {
        self.sun.start(commands, work, budget)?;
        let pixels: usize = work.pieces.iter().map(|piece| piece.pixels()).sum();
        let first = if pixels < MIN_CUT { pixels } else { pixels / FIRST_PART };
        let first = work.chunks(Budget { pixels: first.min(budget.pixels), ..budget }).next();
        let rest = Work { pieces: &work.pieces[first.map_or(0, |first| first.pieces.len())..], ..work };
        let mut chunks = first.into_iter().chain(rest.chunks(budget));
        // The first are planned together, and all their bodies sent at once, so that recording seldom has to wake other threads.
        let first: Vec<Work> = chunks.by_ref().take(CHUNKS).collect();
        let plans: Vec<Plan> = first.into_par_iter().map(|chunk| Plan::new(chunk, budget)).collect();
        self.resident.place_all(commands, work.bodies, budget)?;
        let mut plans = plans.into_iter().chain(chunks.map(|chunk| Plan::new(chunk, budget))).enumerate();
        let mut submit_next = |session: &mut Self, commands: &mut Commands| {
            plans.next().map(|(number, plan)| session.submit(commands, number, plan)).transpose()
        };
        let (mut next, mut painting) = (submit_next(self, commands)?, Duration::ZERO);
        while let Some(mut flight) = next {
            next = submit_next(self, commands)?;
            let mut finish = |plan: &Plan, links: &[u32], probed: &[u32], words: &[u32]| {
                let (start, Work { bodies, pieces, .. }) = (Instant::now(), plan.work);
                let one = |(piece, [first, end]): (&super::Piece, [[usize; 2]; 2])| {
                    let last = end[0] - usize::from(piece.has_fragments);
                    let tiles = Tiles::Packed(&plan.corners[first[0]..last], &links[first[0]..last], words);
                    paint(&Traced {
                        piece,
                        body: &bodies[piece.body],
                        probes: &probed[first[1]..end[1]],
                        tiles,
                        fragments: (links[last..end[0]].first().copied().unwrap_or(0), words),
                    })
                };
                let ranges = plan.starts.par_windows(2).map(|pair| [pair[0], pair[1]]);
                take(pieces.par_iter().zip(ranges).with_max_len(super::SHARE).map(one).collect());
                painting += start.elapsed();
            };
            while let Some((number, plan)) = self.receive(commands, flight, &mut finish)? {
                flight = self.submit(commands, number, plan)?;
            }
        }
        Ok(painting)
    }

    fn submit<'a>(&mut self, commands: &mut Commands, number: usize, plan: Plan<'a>) -> Result<Flight<'a>> {
        let (gpu, output) = (commands.gpu.clone(), &mut self.outputs[number % 2]);
        let links = output.links.of::<u32>(&gpu, 2 * plan.links())?;
        let probed = output.probed.of::<u32>(&gpu, plan.probes.len())?;
        let packed = output
            .packed
            .of::<u32>(&gpu, MAX_WORDS * plan.squares + MAX_FRAGMENT_WORDS * plan.fragment_squares)?;
        let (tiles, hits) =
            (self.tiles.of::<MaskedTile>(&gpu, plan.squares)?, self.hits.of::<Hits>(&gpu, plan.squares)?);
        let usage = wgpu::BufferUsages::STORAGE
            | wgpu::BufferUsages::UNIFORM
            | wgpu::BufferUsages::INDIRECT
            | wgpu::BufferUsages::COPY_DST;
        let counts =
            self.counts.with_usage(&gpu, (size_of_val(&COUNTS) * plan.batches.len()) as u64, usage)?;
        commands.write(&counts, &vec![COUNTS; plan.batches.len()]);
        commands.clear(&links);
        commands.clear(&probed);

        let memory = batch::Memory { tiles, hits, counts, links: links.clone(), packed: packed.clone() };
        for batch in &plan.batches {
            let masks = self.masks.of::<u32>(&gpu, batch.mask_words)?;
            match batch.is_of_meshes() {
                true => batch.draw_meshes(commands, &plan, &memory, masks, &mut self.meshes)?,
                false => {
                    batch.trace(commands, &plan, &memory, &masks, &mut self.primitives, &mut self.resident)?
                }
            }
        }
        let longest =
            self.sun.shade(commands, &plan, &memory, &probed, &mut self.resident, &mut self.meshes)?;
        plan.pack(commands, &memory)?;
        let density = self.densities[number.min(CHUNKS)].unwrap_or(USUAL_WORDS);
        let words = (density * (1.0 + SPARE_SHARE) * plan.squares as f64) as usize + SPARE_WORDS;
        let links = links.part(0, 4 * plan.links() as u64);
        let pending =
            commands.submit(&[&links, &probed, &packed.part(0, packed.bytes.min(4 * words as u64))])?;
        Ok(Flight { number, plan, pending, packed, longest })
    }

    /// Hands a chunk's links, probes and tiles to `finish`, or gives it back if it has to be submitted again.
    fn receive<'a>(
        &mut self,
        commands: &mut Commands,
        Flight { number, plan, pending, packed, longest }: Flight<'a>,
        finish: &mut impl FnMut(&Plan, &[u32], &[u32], &[u32]),
    ) -> Result<Option<(usize, Plan<'a>)>> {
        commands.read(pending, |commands, all, met| {
            self.sun.met(met);
            if met > longest {
                return Ok(Some((number, plan)));
            }
            let (used, (links, rest)) = (all[0] as usize, all[1..].split_at(plan.corners.len()));
            let (probed, words) = rest.split_at(plan.probes.len());
            self.densities[number.min(CHUNKS)] = Some(used as f64 / plan.squares.max(1) as f64);
            if used <= words.len() {
                finish(&plan, links, probed, words);
                return Ok(None);
            }
            let more =
                commands.submit(&[&packed.part(4 * words.len() as u64, 4 * (used - words.len()) as u64)])?;
            finish(&plan, links, probed, &commands.read(more, |_, more, _| Ok([words, more].concat()))?);
            Ok(None)
        })
    }
}
