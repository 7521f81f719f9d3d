//! Batches on a device that fails.
