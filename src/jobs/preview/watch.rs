//! Watches the files that a scene is made from.

use crate::error::{Error, Result};
use notify::{RecursiveMode, Watcher};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Many editors save by putting a new file in the old one's place, so it is the folders that are watched.
pub struct Watch {
    watcher: notify::RecommendedWatcher,
    files: BTreeSet<PathBuf>,
}

/// The nearest folder above a path that exists, with the next part of the path: where its making would show.
fn entry(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.ancestors().find_map(|part| Some(part.parent()?.canonicalize().ok()?.join(part.file_name()?)))
}

impl Watch {
    pub fn new(send: impl Fn(notify::Event) + Send + 'static) -> Result<Self> {
        let watcher =
            notify::recommended_watcher(move |event: notify::Result<_>| event.into_iter().for_each(&send));
        Ok(Self {
            watcher: watcher.map_err(|cause| Error::device(format!("cannot watch files: {cause}")))?,
            files: BTreeSet::new(),
        })
    }

    /// Watches these files from now on, and what they link to. Returns whether any is new.
    pub fn only(&mut self, paths: &[PathBuf]) -> bool {
        let files: BTreeSet<PathBuf> =
            paths.iter().flat_map(|path| [entry(path), path.canonicalize().ok()]).flatten().collect();
        let folders: BTreeSet<&Path> = files.iter().filter_map(|file| file.parent()).collect();
        for folder in folders {
            if let Err(cause) = self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                log::warn!("cannot watch {}: {cause}", folder.display());
            }
        }
        let new = !files.is_subset(&self.files);
        self.files = files;
        new
    }

    pub fn matters(&self, event: &notify::Event) -> bool {
        event.need_rescan()
            || !event.kind.is_access() && event.paths.iter().any(|path| self.files.contains(path))
    }
}
