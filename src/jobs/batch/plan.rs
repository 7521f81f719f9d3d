//! Finds the scenes, and numbers the jobs the same way on every machine. A job is made from its number when it is
//! wanted, so a sweep of millions is never held.

use super::Batch;
use super::report::is_report;
use super::sweep::label;
use crate::error::{Error, Result};
use crate::input::{Inputs, extension, with_files};
use crate::scene::{Overrides, Scene};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub const MAX_JOBS: usize = 10_000_000;
/// An error lists this many clashes of names.
const CLASHES_SHOWN: usize = 10;

struct Found {
    name: PathBuf,
    path: PathBuf,
    /// It was in a folder, so it need not be a scene at all.
    in_folder: bool,
}

pub struct Plan<'a> {
    batch: &'a Batch,
    /// In order of name, whatever order they were given in.
    scenes: Vec<Found>,
    /// Jobs to a scene.
    each: usize,
    inputs: OnceLock<Inputs>,
}

#[derive(Clone)]
pub struct Job<'a> {
    pub scene: &'a Path,
    pub in_folder: bool,
    /// Its output's path within the folder, with no extension.
    pub name: PathBuf,
    /// Each sweep's key and its value here.
    pub values: Vec<(String, String)>,
}

impl Job<'_> {
    pub fn overrides(&self, batch: &Batch) -> Overrides {
        let mut overrides = batch.overrides.clone();
        overrides.values.extend(self.values.iter().cloned());
        overrides
    }
}

fn search(batch: &Batch, folder: &Path, found: &mut Vec<Found>) -> Result<()> {
    let written: Vec<PathBuf> = [&batch.output]
        .into_iter()
        .chain(&batch.buffers)
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    // Editors and macOS leave hidden files beside the real ones.
    let wanted = |entry: &walkdir::DirEntry| {
        let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let ours = || entry.path().canonicalize().is_ok_and(|path| written.contains(&path));
        !(hidden || entry.file_type().is_dir() && ours())
    };
    let walk =
        walkdir::WalkDir::new(folder).min_depth(1).max_depth(if batch.recursive { usize::MAX } else { 1 });
    for entry in walk.into_iter().filter_entry(wanted) {
        let entry =
            entry.map_err(|cause| Error::input(format!("cannot search {}: {cause}", folder.display())))?;
        if !entry.file_type().is_dir() && matches!(&*extension(entry.path()), "toml" | "json") {
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path()).with_extension("");
            found.push(Found { name, path: entry.into_path(), in_folder: true });
        }
    }
    Ok(())
}

impl<'a> Plan<'a> {
    pub fn new(batch: &'a Batch) -> Result<Self> {
        let mut scenes = Vec::new();
        for path in &batch.scenes {
            // The stem of `...toml` would lead out of the output folder.
            match path.file_stem().filter(|stem| *stem != "." && *stem != "..").or(path.file_name()) {
                Some(stem) if !path.is_dir() => {
                    scenes.push(Found { name: stem.into(), path: path.clone(), in_folder: false })
                }
                _ => search(batch, path, &mut scenes)?,
            }
        }
        // An empty file is a scene with a fault, unless it is known to be the report.
        let is_ours = |path: &Path| {
            let is_named = batch.report.as_ref().is_some_and(|own| {
                own.file_name() == path.file_name() && own.canonicalize().ok() == path.canonicalize().ok()
            });
            let may_be = || extension(path) != "toml" && path.metadata().is_ok_and(|file| file.len() > 0);
            (is_named || may_be()) && (is_report(path) || crate::export::coco::is_coco(path))
        };
        scenes.retain(|found| !is_ours(&found.path));
        if scenes.is_empty() {
            let deeper = if batch.recursive { "" } else { ", and folders within it need --recursive" };
            return Err(Error::input(format!(
                "there are no scenes: a folder gives its .toml and .json files{deeper}"
            )));
        }
        scenes.sort_by(|a, b| (&a.name, a.in_folder, &a.path).cmp(&(&b.name, b.in_folder, &b.path)));
        // One file that is named twice is one job.
        let real = |found: &Found| found.path.canonicalize().unwrap_or_else(|_| found.path.clone());
        scenes.dedup_by(|a, b| a.name == b.name && real(a) == real(b));
        let each = batch.sweeps.iter().fold(1_usize, |each, sweep| each.saturating_mul(sweep.len()));
        if each.saturating_mul(scenes.len()) > MAX_JOBS {
            return Err(Error::input(format!("a batch may have {MAX_JOBS} jobs at most: narrow the sweep")));
        }
        let plan = Self { batch, scenes, each, inputs: OnceLock::new() };
        plan.check_names().map(|()| plan)
    }

    pub fn len(&self) -> usize {
        self.scenes.len() * self.each
    }

    pub fn job(&self, number: usize) -> Job<'_> {
        let found = &self.scenes[number / self.each];
        let (mut name, mut values, mut stride) = (found.name.clone(), Vec::new(), self.each);
        for sweep in &self.batch.sweeps {
            stride /= sweep.len();
            let value = sweep.value(number / stride % sweep.len());
            name.as_mut_os_string().push(format!("_{}-{}", label(sweep.key()), label(&value)));
            values.push((sweep.key().to_owned(), value));
        }
        Job { scene: &found.path, in_folder: found.in_folder, name, values }
    }

    /// All the files that its jobs read. That means reading every scene, so it is asked only where one may be at risk.
    pub fn inputs(&self) -> &Inputs {
        self.inputs.get_or_init(|| {
            let mut inputs = Inputs::default();
            for job in (0..self.len()).step_by(self.each).map(|number| self.job(number)) {
                let (_, files) = with_files(|| Scene::load_with(job.scene, &job.overrides(self.batch)));
                inputs.extend(files.into_keys().chain([job.scene.to_owned()]));
                // A sweep's values may be paths from the scene's folder.
                let swept = self.batch.sweeps.iter().filter(|sweep| sweep.value(0).parse::<f64>().is_err());
                let values = swept.flat_map(|sweep| (0..sweep.len()).map(|n| sweep.value(n)));
                inputs.extend(values.map(|value| job.scene.with_file_name(value)));
            }
            inputs
        })
    }

    /// Names that differ only in case clash too, as they do on macOS and Windows.
    fn check_names(&self) -> Result<()> {
        use rayon::prelude::*;
        let folded = |number: usize| self.job(number).name.to_string_lossy().to_lowercase();
        let hashed = |number: usize| (xxhash_rust::xxh3::xxh3_64(folded(number).as_bytes()), number);
        let mut names: Vec<(u64, usize)> = (0..self.len()).into_par_iter().map(hashed).collect();
        names.par_sort_unstable();
        let twins =
            names.windows(2).filter(|pair| pair[0].0 == pair[1].0 && folded(pair[0].1) == folded(pair[1].1));
        let describe = |job: &Job| {
            let values = job.values.iter().map(|(key, value)| format!(" {key}={value}"));
            format!("{}{}", job.scene.display(), values.collect::<String>())
        };
        let clash = |pair: &[(u64, usize)]| {
            let (a, b) = (self.job(pair[0].1), self.job(pair[1].1));
            format!("\n  {}: from {} and from {}", a.name.display(), describe(&a), describe(&b))
        };
        match twins.take(CLASHES_SHOWN).map(clash).collect::<String>() {
            none if none.is_empty() => Ok(()),
            some => {
                Err(Error::input(format!("two jobs would write the same name, so nothing was drawn:{some}")))
            }
        }
    }
}
