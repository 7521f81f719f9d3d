//! Runs stages on the threads that share their work.

/// Under this many objects, nothing that is done for each is shared out.
const MIN_SHARED: usize = 256;

/// Runs one that has several parallel loops over so many objects. From any other thread, each of those would begin and end
/// with waking a thread, which takes longer than most of them do.
pub fn within<T: Send>(objects: usize, stage: impl FnOnce() -> T + Send) -> T {
    if objects < MIN_SHARED { stage() } else { rayon::scope(|_| stage()) }
}
