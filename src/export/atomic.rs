//! Files that are complete or absent, however the process ends, and sets of them that are replaced together.

use crate::error::{Error, Result};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const MAX_LINKS: usize = 40;
/// On Windows a file that another program holds cannot be replaced. It is tried so many times, so far apart.
const HELD_TRIES: (u32, Duration) = (20, Duration::from_millis(50));
/// `ERROR_ACCESS_DENIED` and `ERROR_SHARING_VIOLATION`.
const HELD_ERRORS: [i32; 2] = [5, 32];

/// A file that is being written, and has yet to take its place. If it is dropped, it leaves nothing behind.
pub struct Staged {
    pub out: BufWriter<File>,
    /// As the user named it, and where its links lead.
    path: PathBuf,
    target: PathBuf,
    kept: Kept,
}

/// Where a staged file is.
enum Kept {
    /// It has no name, so not even SIGKILL can leave it behind.
    #[cfg(target_os = "linux")]
    Unnamed(PathBuf),
    Spare,
    /// A pipe or a device, which is written to as it is.
    InPlace,
}

/// The file that a name stands for, which need not exist yet.
fn followed(path: &Path) -> io::Result<PathBuf> {
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let chain: Vec<PathBuf> =
        std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS + 1).collect();
    chain
        .last()
        .filter(|_| chain.len() <= MAX_LINKS)
        .cloned()
        .ok_or_else(|| io::Error::other("its links make a loop"))
}

/// A hidden name beside a file. It is always the same, so what a killed run leaves there the next one takes away.
fn beside(path: &Path, ending: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    path.with_file_name(format!(".dotform-{:016x}{ending}", xxhash_rust::xxh3::xxh3_64(name)))
}

/// NFS has no such files.
#[cfg(target_os = "linux")]
fn unnamed(folder: &Path) -> Option<(File, Kept)> {
    use rustix::fs::{Mode, OFlags};
    use std::os::fd::AsRawFd;
    let file =
        rustix::fs::open(folder, OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, Mode::from(0o666))
            .ok()?;
    let handle =
        Some(PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()))).filter(|path| path.exists())?;
    Some((file.into(), Kept::Unnamed(handle)))
}

#[cfg(target_os = "linux")]
fn link(handle: &Path, name: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD};
    Ok(rustix::fs::linkat(CWD, handle, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn unnamed(_: &Path) -> Option<(File, Kept)> {
    None
}

/// A viewer that holds a file mostly lets go soon, and if not, lets it be written over.
fn replace(
    spare: &Path,
    target: &Path,
    is_held: impl Fn(&io::Error) -> bool,
    rename: impl Fn() -> io::Result<()>,
) -> io::Result<()> {
    for _ in 0..HELD_TRIES.0 {
        match rename() {
            Err(cause) if is_held(&cause) => std::thread::sleep(HELD_TRIES.1),
            done => return done,
        }
    }
    fs::copy(spare, target)
        .map(drop)
        .map_err(|cause| io::Error::other(format!("another program may have it open: {cause}")))
}

impl Staged {
    pub fn new(path: &Path) -> Result<Self> {
        Self::open(path, unnamed).map_err(|cause| Error::output(path, cause))
    }

    fn open(path: &Path, unnamed: fn(&Path) -> Option<(File, Kept)>) -> io::Result<Self> {
        let (target, old) = (followed(path)?, path.metadata().ok());
        let folder =
            target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let (file, kept) = match &old {
            Some(old) if !old.is_file() => (File::options().write(true).open(path)?, Kept::InPlace),
            _ => {
                if !folder.is_dir() {
                    fs::create_dir_all(folder)?;
                }
                let spare = || {
                    fs::remove_file(beside(&target, "")).ok();
                    File::create_new(beside(&target, "")).map(|file| (file, Kept::Spare))
                };
                unnamed(folder).map_or_else(spare, Ok)?
            }
        };
        // Some file systems have no owners or modes to keep.
        if let Some(old) = old.filter(|old| old.is_file()) {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                fchown(&file, Some(old.uid()), Some(old.gid()))
                    .or_else(|_| fchown(&file, None, Some(old.gid())))
                    .ok();
            }
            file.set_permissions(old.permissions()).ok();
        }
        Ok(Self { out: BufWriter::with_capacity(1 << 16, file), path: path.to_owned(), target, kept })
    }

    /// Adds to it.
    pub fn write(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
        write(&mut self.out).map_err(|cause| Error::output(&self.path, cause))
    }

    pub fn with(path: &Path, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<Self> {
        let mut staged = Self::new(path)?;
        staged.write(write).map(|()| staged)
    }

    fn close(&mut self) -> io::Result<()> {
        self.out.flush()?;
        // A network file system may not tell of a full disk until the data is synced.
        if cfg!(target_os = "linux") && matches!(self.kept, Kept::Spare) {
            self.out.get_ref().sync_data()?;
        }
        Ok(())
    }

    fn take_place(&mut self) -> io::Result<()> {
        let spare = beside(&self.target, "");
        match &self.kept {
            #[cfg(target_os = "linux")]
            Kept::Unnamed(handle) => match link(handle, &self.target) {
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                    fs::remove_file(&spare).ok();
                    link(handle, &spare)?;
                    self.kept = Kept::Spare;
                }
                linked => return linked,
            },
            Kept::Spare => {}
            Kept::InPlace => return Ok(()),
        }
        let is_held = |cause: &io::Error| {
            cfg!(windows) && cause.raw_os_error().is_some_and(|code| HELD_ERRORS.contains(&code))
        };
        replace(&spare, &self.target, is_held, || fs::rename(&spare, &self.target))
    }

    pub fn commit(mut self) -> Result<()> {
        self.close().and_then(|()| self.take_place()).map_err(|cause| Error::output(&self.path, cause))
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if matches!(self.kept, Kept::Spare) {
            fs::remove_file(beside(&self.target, "")).ok();
        }
    }
}

/// Gives all of them their places. If any cannot have its own, those that were there before are put back.
pub fn commit_all(mut files: Vec<Staged>) -> Result<()> {
    files.iter_mut().try_for_each(|file| file.close().map_err(|cause| Error::output(&file.path, cause)))?;
    let mut replaced: Vec<(PathBuf, Option<PathBuf>)> = Vec::new();
    let outcome = files.iter_mut().filter(|file| !matches!(file.kept, Kept::InPlace)).try_for_each(|file| {
        let old = Some(beside(&file.target, "-old")).filter(|_| file.target.is_file());
        let keep = |old: &PathBuf| {
            fs::remove_file(old).ok();
            fs::hard_link(&file.target, old).or_else(|_| fs::copy(&file.target, old).map(drop))
        };
        let placed = old.iter().try_for_each(keep).and_then(|()| file.take_place());
        match placed {
            Ok(()) => replaced.push((file.target.clone(), old)),
            Err(_) => drop(old.map(fs::remove_file)),
        }
        placed.map_err(|cause| Error::output(&file.path, cause))
    });
    for (target, old) in replaced {
        match (old, outcome.is_ok()) {
            (Some(old), true) => drop(fs::remove_file(old)),
            (Some(old), false) => drop(fs::rename(old, target)),
            (None, false) => drop(fs::remove_file(target)),
            (None, true) => {}
        }
    }
    outcome
}

/// Gives the file its name only once it is whole, so a failure leaves an earlier one as it was.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    Staged::with(path, |out| write(out))?.commit()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(folder: &Path) -> Vec<String> {
        let text = |entry: io::Result<fs::DirEntry>| {
            fs::read_to_string(entry.unwrap().path()).unwrap_or("folder".into())
        };
        Vec::from_iter(std::collections::BTreeSet::from_iter(fs::read_dir(folder).unwrap().map(text)))
    }

    #[test]
    fn a_failed_write_leaves_the_old_file_and_a_later_one_clears_what_a_killed_run_left() {
        for way in [unnamed, |_: &Path| None] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("a.png");
            let staged = |text: &str| {
                let mut staged = Staged::open(&path, way).unwrap();
                staged.write(|out| out.write_all(text.as_bytes())).map(|()| staged).unwrap()
            };
            staged("old").commit().unwrap();
            drop(staged(&"half".repeat(100_000)));
            assert_eq!(listing(folder.path()), ["old"]);
            fs::write(beside(&path, ""), "half").unwrap();
            staged("new").commit().unwrap();
            assert_eq!(listing(folder.path()), ["new"]);
        }
    }

    #[test]
    fn a_set_is_put_back_if_its_last_file_cannot_take_its_place() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["a", "b", "c"].map(|name| folder.path().join(name));
        fs::write(&paths[0], "old").unwrap();
        let set =
            Vec::from(paths.each_ref().map(|path| Staged::with(path, |out| out.write_all(b"new")).unwrap()));
        fs::create_dir(&paths[2]).unwrap();
        commit_all(set).unwrap_err();
        assert_eq!(listing(folder.path()), ["folder", "old"]);
    }

    #[test]
    fn a_file_that_stays_held_is_written_over() {
        let folder = tempfile::tempdir().unwrap();
        let [spare, target] = ["spare", "target"].map(|name| folder.path().join(name));
        fs::write(&spare, "new").and(fs::write(&target, "old")).unwrap();
        replace(&spare, &target, |_| true, || Err(io::Error::other("held"))).unwrap();
        assert_eq!(fs::read_to_string(target).unwrap(), "new");
    }
}
