//! What a finished job was made from, and what it wrote.
//!
//! Each job has a small file of its own, taken away before its outputs are touched and written after the last of
//! them. So a record is true however the run ended, shards share nothing, and their folders can be copied into one.
//! It goes by contents and never by dates, which copying and checking out both change.

use crate::error::{Error, Result};
use crate::export::write_file;
use crate::input::FileVersion;
use crate::lock::lock;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use xxhash_rust::xxh3::Xxh3Default;

/// Within the output folder.
pub const FOLDER: &str = ".dotform";
/// An input larger than this is read once a run, not once a job.
const LARGE: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
pub struct JobRecord {
    /// The version, and every option that changes a byte.
    pub recipe: String,
    /// The digest of each file that was read, by its path from the scene's folder.
    pub inputs: Inputs,
    /// The output's digest.
    pub output: String,
    /// The size of its arrays, all told. To digest them would take as long as to draw them.
    pub buffer_bytes: Option<u64>,
    /// Their names, if only some were written.
    #[serde(default)]
    pub arrays: Option<Vec<String>>,
    pub adapter: Option<String>,
    pub notes: Vec<String>,
}

/// An input with no digest, such as a pipe or a file that changed while it was read, is never up to date.
pub type Inputs = BTreeMap<String, Option<String>>;

impl JobRecord {
    pub fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(path).ok()?).ok()
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        write_file(path, |out| Ok(serde_json::to_writer(out, self)?))
    }
}

pub fn remove(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => Err(Error::output(path, cause)),
        _ => Ok(()),
    }
}

pub fn digest(path: &Path) -> Option<String> {
    let mut hasher = Xxh3Default::new();
    std::io::copy(&mut std::fs::File::open(path).ok()?, &mut hasher).ok()?;
    Some(format!("{:032x}", hasher.digest128()))
}

/// The bytes in the arrays and legends at this depth under a folder.
pub fn buffer_bytes(folder: &Path, depth: usize) -> u64 {
    let files = walkdir::WalkDir::new(folder).min_depth(depth).max_depth(depth).into_iter().flatten();
    let ours = files
        .filter(|file| crate::input::extension(file.path()) == "npy" || file.file_name() == "legend.json");
    ours.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
}

/// Digests the files that scenes are made from.
#[derive(Default)]
pub struct Digests(Mutex<HashMap<PathBuf, (FileVersion, Option<String>)>>);

impl Digests {
    pub fn of(&self, path: &Path) -> Option<String> {
        let version = FileVersion::of(path)?;
        if version.bytes < LARGE {
            return digest(path);
        }

        if let Some((_, digest)) = lock(&self.0).get(path).filter(|known| known.0 == version) {
            return digest.clone();
        }
        let digest = digest(path);
        lock(&self.0).insert(path.to_owned(), (version, digest.clone()));
        digest
    }

    /// `files` are as they were when they were read.
    pub fn inputs(
        &self,
        folder: &Path,
        files: impl Iterator<Item = (PathBuf, Option<FileVersion>)>,
    ) -> Inputs {
        let entry = |(path, version): (PathBuf, Option<FileVersion>)| {
            let digest = self.of(&path).filter(|_| FileVersion::of(&path) == version);
            (path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into_owned(), digest)
        };
        files.map(entry).collect()
    }

    pub fn unchanged(&self, folder: &Path, inputs: &Inputs) -> bool {
        inputs.iter().all(|(path, digest)| digest.is_some() && self.of(&folder.join(path)) == *digest)
    }
}
