//! Cuts a chunk's pieces into blocks, and gathers those into batches that one dispatch of each stage can take.

use super::meshes::{self, Meshes};
use super::resident::{MAX_SHAPES, Resident, Source};
use super::{Binding, Class, Pass, Primitives};
use crate::device::{Commands, Groups, MAX_WORK, Params, Slice};
use crate::error::Result;
use crate::grid::Rect;
use crate::raster::layout::{Block, FAR, Hits, LANES, MeshInstance, Probe, TILE, View, mode};
use crate::raster::shape::Ruler;
use crate::raster::{Aspect, Budget, Piece, Work};
use glam::IVec2;

/// The most pixels to a side of a block. That bounds the loops in `bin`, and a tile's place takes six bits. A piece of a
/// mesh is always one block.
const SIDE: i32 = 160;
const MESH_SIDE: i32 = 256;
/// The most squares and mask words to a batch.
const MAX_SQUARES: usize = 1 << 17;
pub const MAX_MASK_WORDS: usize = 1 << 24;
/// `counts` before any tile is made, in a slot that can be bound.
pub const COUNTS: [[u32; 4]; 16] = [[1, 1, 1, 0]; 16];

impl Class {
    /// How many of a block's shapes one round takes. lavapipe silently stops a shader after 65,535 turns of all its
    /// loops together, and a cut cone has a loop over its planes for each of 64 samples.
    fn round(self) -> usize {
        if self == Self::Cones { 2048 } else { 128 }
    }

    /// The most work for one shape at one pixel. A rough stone is searched for along sixteen rays.
    fn work(self) -> usize {
        [1, 1, 16, 1100, 0][self as usize]
    }
}

/// A block, before it has a place on the device.
struct Job {
    class: Class,
    block: Block,
    /// Of a large body, the shapes that touch it. Of any other, all are taken.
    listed: Option<Vec<u32>>,
    shapes: usize,
    rect: Rect,
}

impl Job {
    fn squares(&self) -> usize {
        (self.block.cells[0] * self.block.cells[1]) as usize
    }

    fn slots(&self) -> usize {
        self.shapes.min(self.class.round())
    }

    /// Only jobs that are alike in this share a batch.
    fn key(&self) -> (u32, Class, bool) {
        (self.block.mode & mode::SEEN, self.class, self.shapes > self.class.round())
    }
}

pub struct Batch {
    number: usize,
    jobs: Vec<Job>,
    first_tile: usize,
    squares: usize,
    /// Those of bodies whose pixels need rays to the sun.
    pub asking_squares: usize,
    slots: usize,
    shapes: usize,
    /// Or for meshes, those of their scratch memory.
    pub mask_words: usize,
    work: usize,
}

/// What the batches of a chunk share.
pub struct Memory {
    pub tiles: Slice,
    pub hits: Slice,
    pub counts: Slice,
    pub links: Slice,
    pub packed: Slice,
}

pub struct Plan<'a> {
    pub work: Work<'a>,
    pub batches: Vec<Batch>,
    /// Of each block, in the order of the pieces. One with fragments is there twice, as it has two links.
    pub corners: Vec<IVec2>,
    pub probes: Vec<Probe>,
    /// For each piece and for the end, its first block and its first probe.
    pub starts: Vec<[usize; 2]>,
    pub squares: usize,
    pub fragment_squares: usize,
}

fn jobs_of(work: Work, piece: &Piece) -> impl Iterator<Item = Job> {
    let (body, window, seen) = (&work.bodies[piece.body], piece.window, piece.aspect == Aspect::Seen);
    let from_local = piece.aspect.view(work.setting, body).filter(|_| !body.shapes.is_empty());
    from_local.into_iter().flat_map(move |from_local| {
        let samples = work.all_samples || !seen && !body.coarse_shadow;
        let block = Block {
            view: View::new(&from_local),
            ground: body.frame.ground.map_or(-FAR, |ground| ground as f32),
            slope: body.frame.slope.into(),
            mode: if seen { mode::SEEN } else { 0 } | if samples { mode::SAMPLES } else { 0 },
            body: piece.body as u32,
            ..Block::default()
        };
        let (class, ruler) = (Class::of(body), Ruler::new(&from_local));
        let side = if class == Class::Meshes { MESH_SIDE } else { SIDE };
        window.shift(-window.min).cells(side).pixels().map(move |cell| {
            let rect = Rect::new(cell * side, (cell + 1) * side).shift(window.min).intersect(window);
            let touching =
                || (0..).zip(&body.shapes).filter(|(_, shape)| ruler.touches(shape, rect)).map(|own| own.0);
            let listed: Option<Vec<u32>> = (body.shapes.len() > MAX_SHAPES).then(|| touching().collect());
            let (corner, cells) = (rect.min.as_vec2().into(), rect.shift(-rect.min).cells(TILE).max.into());
            let shapes = listed.as_ref().map_or(body.shapes.len(), Vec::len);
            Job { class, block: Block { corner, cells, ..block }, listed, shapes, rect }
        })
    })
}

impl<'a> Plan<'a> {
    pub fn new(work: Work<'a>, budget: Budget) -> Self {
        let mut plan = Self {
            work,
            batches: Vec::new(),
            corners: Vec::new(),
            probes: Vec::new(),
            starts: vec![[0; 2]],
            squares: 0,
            fragment_squares: 0,
        };
        let mut jobs = Vec::with_capacity(work.pieces.len());
        for piece in work.pieces {
            for mut job in jobs_of(work, piece).filter(|job| job.shapes > 0) {
                plan.corners.push(job.rect.min);
                job.block.link = plan.corners.len() as u32;
                if piece.has_fragments {
                    plan.corners.push(job.rect.min);
                    plan.fragment_squares += job.squares();
                }
                jobs.push(job);
            }
            let body = &work.bodies[piece.body];
            if piece.aspect == Aspect::Seen && body.shaded.is_none() {
                plan.probes.extend(body.probes(work.setting, piece.body));
            }
            plan.starts.push([plan.corners.len(), plan.probes.len()]);
        }
        jobs.sort_by_cached_key(Job::key);
        jobs.into_iter().for_each(|job| plan.add(job, budget));
        plan
    }

    fn add(&mut self, mut job: Job, budget: Budget) {
        let (squares, words) = (job.squares(), job.slots().div_ceil(32));
        let mesh = (job.class == Class::Meshes).then(|| self.work.bodies[job.block.body as usize].mesh());
        let (mask_words, work) = match mesh.flatten() {
            Some(posed) => (
                meshes::scratch_words(posed, Some((job.rect, job.key().0 != 0))),
                meshes::work(posed.mesh.triangles.len(), squares),
            ),
            None => (squares * (1 + words), LANES * squares * job.slots() * job.class.work()),
        };
        let shapes = if job.listed.is_some() { job.slots() } else { job.shapes };
        let fits = |batch: &Batch| {
            batch.jobs[0].key() == job.key()
                && batch.squares + squares <= MAX_SQUARES
                && batch.shapes + shapes <= job.class.max_shapes(budget)
                && batch.mask_words + mask_words <= MAX_MASK_WORDS
                && batch.work + work <= MAX_WORK as usize
        };
        if !self.batches.last().is_some_and(fits) {
            let (jobs, squares, asking_squares, slots, shapes, mask_words, work) = Default::default();
            let (number, first_tile) = (self.batches.len(), self.squares);
            self.batches.push(Batch {
                number,
                jobs,
                first_tile,
                squares,
                asking_squares,
                slots,
                shapes,
                mask_words,
                work,
            });
        }
        let batch = self.batches.last_mut().expect("there is one now");
        (job.block.flags, job.block.masks) =
            (batch.squares as u32, (batch.mask_words - batch.squares) as u32);
        (job.block.first, job.block.words) = (batch.slots as u32, words as u32);
        if job.key().0 != 0 && self.work.bodies[job.block.body as usize].shaded.is_none() {
            batch.asking_squares += squares;
        }
        (batch.squares, batch.mask_words) = (batch.squares + squares, batch.mask_words + mask_words);
        (batch.slots, batch.shapes, batch.work) =
            (batch.slots + job.slots(), batch.shapes + shapes, batch.work + work);
        batch.jobs.push(job);
        self.squares += squares;
    }
}

impl Batch {
    fn counts(&self, memory: &Memory) -> Slice {
        let bytes = size_of_val(&COUNTS) as u64;
        memory.counts.part(self.number as u64 * bytes, bytes)
    }

    /// A pass over its tiles with 4, 16 or 1 invocations to each, as `row` is 0, 1 or 2, and the counts to bind for it.
    pub(super) fn pass(&self, kernel: crate::device::Kernel, memory: &Memory, row: u64) -> (Pass, Slice) {
        let counts = self.counts(memory);
        let params = Params { first: self.first_tile as u32, ..Params::default() };
        (
            Pass {
                kernel,
                groups: Groups::Counted(counts.part(16 * row, 12)),
                params,
                work: self.squares * LANES,
            },
            counts,
        )
    }

    pub fn is_of_meshes(&self) -> bool {
        self.jobs[0].class == Class::Meshes
    }

    pub(super) fn draw_meshes(
        &self,
        commands: &mut Commands,
        plan: &Plan,
        memory: &Memory,
        scratch: Slice,
        meshes: &mut Meshes,
    ) -> Result<()> {
        let source = |job: &Job| {
            let Block { mode, body: index, link, .. } = job.block;
            let (body, aspect) = (
                &plan.work.bodies[index as usize],
                if job.key().0 != 0 { Aspect::Seen } else { Aspect::Shadow },
            );
            let (corner, size) = (job.rect.min.into(), job.rect.size().into());
            let instance = MeshInstance { corner, size, mode, body: index, link, ..MeshInstance::default() };
            Some(meshes::Source {
                posed: body.mesh()?,
                view: aspect.view(plan.work.setting, body)?,
                frame: body.frame,
                instance,
            })
        };
        let skinned =
            meshes.skin(commands, &self.jobs.iter().filter_map(source).collect::<Vec<_>>(), scratch)?;
        skinned.draw(commands, memory, &self.counts(memory), self.first_tile)
    }

    /// Prepares, bins and traces its blocks, a round of their shapes at a time.
    pub(super) fn trace(
        &self,
        commands: &mut Commands,
        plan: &Plan,
        memory: &Memory,
        masks: &Slice,
        primitives: &mut Primitives,
        resident: &mut Resident,
    ) -> Result<()> {
        let (seen, class, is_long) = self.jobs[0].key();
        if is_long {
            // A square may become a tile in any round.
            let bytes = size_of::<Hits>() as u64;
            commands.clear(&memory.hits.part(self.first_tile as u64 * bytes, self.squares as u64 * bytes));
        }
        for skip in (0..self.jobs.iter().map(|job| job.shapes).max().unwrap_or(0)).step_by(class.round()) {
            let flags = if skip == 0 { 0 } else { 4 * self.squares as u64 };
            commands.clear(&masks.part(flags, masks.bytes - flags));
            let round = self.jobs.iter().filter(|job| job.shapes > skip).map(|job| {
                let (index, range) = (job.block.body as usize, skip..job.shapes.min(skip + class.round()));
                let source =
                    Source { index, body: &plan.work.bodies[index], listed: job.listed.as_deref(), range };
                (source, Block { masks: job.block.masks + self.squares as u32, ..job.block })
            });
            let own = primitives.prepare(commands, resident, class, round.unzip())?;

            let (mut trace, counts) =
                self.pass(class.kernel(if seen != 0 { "trace" } else { "footprint" }), memory, 0);
            let mut bin = Pass::over(Class::Cones.kernel("bin"), own.count);
            (bin.params.first, trace.params.skip, trace.work) = (trace.params.first, skip as u32, self.work);
            let bindings = [
                (Binding::Blocks, &own.blocks),
                (Binding::Items, &own.items),
                (Binding::Outlines, &own.outlines),
                (Binding::NewMasks, masks),
                (Binding::NewTiles, &memory.tiles),
                (Binding::NewCounts, &counts),
            ];
            bin.run(commands, &bindings)?;
            let bindings = [
                (Binding::Counts, &counts),
                (Binding::Cones, &own.cones),
                (Binding::Stones, &own.stones),
                (Binding::Planes, &own.planes),
                (Binding::Masks, masks),
                (Binding::Tiles, &memory.tiles),
                (if seen != 0 { Binding::Hits } else { Binding::HitRows }, &memory.hits),
            ];
            trace.run(commands, &bindings)?;
        }
        Ok(())
    }
}

impl Plan<'_> {
    /// The words of `links` that come back: how many are packed in all, and each block's. As many again are the device's own.
    pub fn links(&self) -> usize {
        1 + self.corners.len()
    }

    pub(super) fn pack(&self, commands: &mut Commands, memory: &Memory) -> Result<()> {
        let with_skip =
            |pass: Pass| Pass { params: Params { skip: self.links() as u32, ..pass.params }, ..pass };
        let over_tiles = |commands: &mut Commands, entry: &'static str| {
            self.batches.iter().try_for_each(|batch| {
                let (pass, counts) = batch.pass(Class::Cones.kernel(entry), memory, 2);
                let bindings = [
                    (Binding::Counts, &counts),
                    (Binding::Tiles, &memory.tiles),
                    (Binding::HitRows, &memory.hits),
                    (Binding::Links, &memory.links),
                    (Binding::PackedTiles, &memory.packed),
                ];
                with_skip(pass).run(commands, &bindings)
            })
        };
        over_tiles(commands, "measure")?;
        let bindings = [(Binding::Links, &memory.links), (Binding::PackedTiles, &memory.packed)];
        with_skip(Pass::over(Class::Cones.kernel("place"), self.corners.len())).run(commands, &bindings)?;
        over_tiles(commands, "pack")
    }
}
