//! Shares the jobs among threads.
//!
//! Each worker is a thread of one pool, and takes a job from start to end with a renderer of its own. So a small
//! job never changes threads, one worker paints or encodes while another waits for the device that they share, and
//! a thread with no job left helps with those that are still being drawn.

use super::job::{JobRunner, is_species};
use super::plan::{Job, Plan};
use super::report::{JobReport, JobStatus, Tally};
use super::{Batch, BatchFormat};
use crate::error::{Error, Result};
use crate::lock::lock;
use crate::render::{Options, Renderer};
use crate::scene::Scene;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;
use web_time::Instant;

/// Workers beyond the cores, which keep those busy while others wait for the device.
const WAITING_WORKERS: usize = 2;
/// About how much memory the pictures in hand may take together. One that needs more is drawn alone.
const MAX_BYTES: usize = 2 << 30;

/// The workers share the budget for drawings, but each has at least this much of it.
const MIN_CACHE_BYTES: usize = 8 << 20;

type Listener<'a> = Box<dyn FnMut(&JobReport, &Tally) + Send + 'a>;

/// Keeps many cores from each taking a huge picture at once.
#[derive(Default)]
pub struct MemoryBudget(AtomicUsize);

pub struct Reservation<'a>(&'a MemoryBudget, usize);

impl MemoryBudget {
    /// Waits for room, and meanwhile helps those who have it.
    pub fn take(&self, scene: &Scene, batch: &Batch) -> Reservation<'_> {
        let (width, height) = scene.size();
        let pixels = width as usize * height as usize;
        let arrays = if batch.buffers.is_some() { 80 * pixels.min(crate::model::BAND_PIXELS) } else { 0 };
        let bytes = (3 * pixels * (batch.scale as usize).pow(2) + arrays + scene.object_count() * 1000)
            .min(MAX_BYTES);
        let fits = |used: usize| Some(used + bytes).filter(|&used| used <= MAX_BYTES);
        while self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, fits).is_err() {
            if rayon::yield_now() != Some(rayon::Yield::Executed) {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
        Reservation(self, bytes)
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.0.0.fetch_sub(self.1, Ordering::Relaxed);
    }
}

struct WorkerPool<'a> {
    runner: JobRunner<'a>,
    options: Options,
    pool: rayon::ThreadPool,
    /// One for each worker.
    renderers: Vec<Mutex<Renderer>>,
    progress: Mutex<(Tally, Listener<'a>)>,
}

pub fn run<'a>(
    batch: &'a Batch,
    plan: &'a Plan,
    stop: &'a AtomicBool,
    listener: Listener<'a>,
) -> Result<Tally> {
    let (mut options, on_gpu) = (batch.options.clone(), Renderer::new(&batch.options)?.adapter().is_some());
    for folder in [&batch.output].into_iter().chain(&batch.buffers) {
        std::fs::create_dir_all(folder).map_err(|cause| Error::output(folder, cause))?;
    }
    let by_frame = batch.format == BatchFormat::Frames;
    let own = batch.shard.among(0..plan.len());
    let jobs = if by_frame { plan.len() } else { own.clone().count() };
    let cores = rayon::current_num_threads();

    let workers = batch.workers.map_or(cores + if on_gpu { WAITING_WORKERS } else { 0 }, usize::from);
    let workers = workers.min(if by_frame { usize::MAX } else { jobs }).min(8 * cores);
    // A film has an unknown number of pictures.
    options.pictures = (!batch.format.is_film()).then_some((jobs / workers.max(1)) as u64);
    options.cache_bytes =
        Some((options.budget() / workers.max(1)).max(options.budget().min(MIN_CACHE_BYTES)));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(workers.max(cores)).build();
    let pool = WorkerPool {
        runner: JobRunner::new(batch, plan, stop),
        pool: pool.map_err(|cause| Error::fault(format!("cannot start threads: {cause}")))?,
        renderers: (0..workers).map(|_| Renderer::new(&options).map(Mutex::new)).collect::<Result<_>>()?,
        options,
        progress: Mutex::new((Tally { jobs, ..Tally::default() }, listener)),
    };
    if by_frame {
        pool.films(batch, plan);
    } else {
        pool.share(own, |number, renderer| {
            let job = plan.job(number);
            pool.attempt(&job, None, renderer, |renderer, report| pool.runner.whole(&job, renderer, report));
        });
    }
    let tally = lock(&pool.progress).0;
    if tally.left() == 0 {
        pool.runner.write_labels()?;
    }
    Ok(tally)
}

impl WorkerPool<'_> {
    fn share(&self, numbers: impl Iterator<Item = usize> + Send, work: impl Fn(usize, &mut Renderer) + Sync) {
        let queue = Mutex::new(numbers);
        let next = || lock(&queue).next().filter(|_| !self.runner.stopped());
        self.pool.broadcast(|thread| {
            if let Some(renderer) = self.renderers.get(thread.index()) {
                std::iter::from_fn(next).for_each(|number| work(number, &mut lock(renderer)));
            }
        });
    }

    /// Every shard reads every film, and draws its share of the frames.
    fn films(&self, batch: &Batch, plan: &Plan) {
        for number in (0..plan.len()).take_while(|_| !self.runner.stopped()) {
            let (job, mut loaded) = (plan.job(number), None);
            self.attempt(&job, None, &mut lock(&self.renderers[0]), |_, _| {
                loaded = Some(self.runner.loaded(&job)?);
                Ok(ControlFlow::Break(()))
            });
            let Some(loaded) = loaded else { continue };
            // Each film is dealt from another place, so that short ones do not all fall to one shard.
            let own = batch.shard.among(number..number + loaded.film.frames() as usize).map(|n| n - number);
            let mut progress = lock(&self.progress);
            progress.0.jobs = progress.0.jobs + own.clone().count() - 1;
            drop(progress);
            self.share(own, |frame, renderer| {
                self.attempt(&job, Some(frame as u32), renderer, |renderer, report| {
                    self.runner.frame(&job, &loaded, frame as u32, renderer, report)
                });
            });
        }
    }

    /// Reports how some work ended, unless it breaks off. Not even a panic in it stops the other jobs.
    fn attempt(
        &self,
        job: &Job,
        frame: Option<u32>,
        renderer: &mut Renderer,
        work: impl FnOnce(&mut Renderer, &mut JobReport) -> Result<ControlFlow<()>>,
    ) {
        let (started, mut report) =
            (Instant::now(), JobReport::new(job, frame, &self.runner.places(job, frame).output));
        let outcome = catch_unwind(AssertUnwindSafe(|| work(renderer, &mut report)));
        report.notes.extend(renderer.take_remarks());

        if outcome.is_err()
            && let Ok(fresh) = Renderer::new(&self.options)
        {
            *renderer = fresh;
        }
        match outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic))) {
            Ok(ControlFlow::Break(())) => return,
            Ok(ControlFlow::Continue(())) => {}
            Err(_) if is_species(job) => report.status = JobStatus::Ignored,
            Err(error) => report.error = Some(error),
        }
        report.ms = started.elapsed().as_micros() as f64 / 1000.0;
        let (tally, listener) = &mut *lock(&self.progress);
        tally.count(report.status);
        listener(&report, tally);
    }
}
