//! Shares out work that is little for each object.

/// Objects to a task, at least. Fewer would not repay handing them over, and with more one core would often wait for another.
pub const SHARE: usize = 64;

/// Runs a stage that has several parallel loops over so many objects. From any thread but the pool's, each of those would begin
/// and end with waking a thread, which takes longer than most of them do.
pub fn within<T: Send>(objects: usize, stage: impl FnOnce() -> T + Send) -> T {
    if objects < 2 * SHARE { stage() } else { rayon::scope(|_| stage()) }
}
