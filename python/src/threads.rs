//! Runs the library's work without the GIL, on threads that a forked process does not inherit.
//!
//! A lock is always taken before work goes to the pool. A thread of the pool that waited for one might be holding it
//! already, for a job that it has put aside.

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::RecvTimeoutError;
use std::sync::{LockResult, Mutex, PoisonError};
use std::time::Duration;

const SIGNAL_CHECKS: Duration = Duration::from_millis(30);

/// A panic is raised in Python, and what it held can still be used.
pub fn held<T>(guard: LockResult<T>) -> T {
    guard.unwrap_or_else(PoisonError::into_inner)
}

/// After a fork, as in `multiprocessing` or a data loader, the parent's threads are gone and work for them would hang.
pub fn pool() -> &'static ThreadPool {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let mut pool = held(POOL.lock());
    let own = pool.filter(|own| own.0 == std::process::id()).unwrap_or_else(|| {
        (
            std::process::id(),
            Box::leak(Box::new(ThreadPoolBuilder::new().build().expect("threads can be started"))),
        )
    });
    pool.insert(own).1
}

pub fn run<T: Send>(work: impl FnOnce() -> dotform::Result<T> + Send) -> PyResult<T> {
    pool().install(work).map_err(crate::raised)
}

/// `work` is given a function that says whether to go on, which it does until a signal's handler raises an exception.
pub fn until_interrupted<T: Send>(
    py: Python,
    work: impl FnOnce(&(dyn Fn() -> bool + Sync)) -> PyResult<T> + Send,
) -> PyResult<T> {
    let (stop, (running, ended)) = (&AtomicBool::new(false), std::sync::mpsc::channel::<()>());
    py.detach(move || {
        std::thread::scope(|scope| {
            let worker = scope.spawn(move || {
                let _running = running;
                work(&|| !stop.load(Ordering::Relaxed))
            });
            let mut signalled = Ok(());
            while signalled.is_ok() && ended.recv_timeout(SIGNAL_CHECKS) == Err(RecvTimeoutError::Timeout) {
                signalled = Python::attach(|py| py.check_signals());
            }
            stop.store(true, Ordering::Relaxed);
            signalled.and(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}
