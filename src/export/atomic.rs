//! Files that are complete or absent, however the process ends.

use crate::error::{Error, Result};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// Gives the file its name only once it is whole, so a failure leaves an earlier one as it was.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let fill = |file: &File| {
        let mut writer = BufWriter::with_capacity(1 << 16, file);
        write(&mut writer).and_then(|()| writer.flush())
    };
    let attempt = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        if !folder.is_dir() {
            fs::create_dir_all(folder)?;
        }
        #[cfg(target_os = "linux")]
        if let Some((file, link)) = unnamed(folder) {
            fill(&file)?;
            return match link(path) {
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => replace(path, link),
                linked => linked,
            };
        }
        // A network file system may not tell of a full disk until the data is synced.
        replace(path, |spare| {
            File::create_new(spare).and_then(|file| fill(&file).and_then(|()| file.sync_data()))
        })
    };
    attempt().map_err(|cause| Error::output(path, cause))
}

/// A file with no name, which not even SIGKILL can leave behind, and what gives it one. NFS has no such files.
#[cfg(target_os = "linux")]
fn unnamed(folder: &Path) -> Option<(File, impl Fn(&Path) -> io::Result<()>)> {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    use std::os::fd::AsRawFd;
    let file =
        rustix::fs::open(folder, OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, Mode::from(0o666))
            .ok()?;
    let handle =
        Some(PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()))).filter(|path| path.exists())?;
    Some((file.into(), move |path: &Path| {
        Ok(rustix::fs::linkat(CWD, &handle, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }))
}

/// A hidden name beside a file. It is always the same, so what a killed run leaves there the next one takes away.
fn spare(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    path.with_file_name(format!(".dotform-{:016x}", xxhash_rust::xxh3::xxh3_64(name)))
}

fn replace(path: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let spare = spare(path);
    fs::remove_file(&spare).ok();
    make(&spare).and_then(|()| fs::rename(&spare, path)).inspect_err(|_| drop(fs::remove_file(&spare)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_a_later_one_clears_what_a_killed_run_left() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.png");
        let state = || (fs::read_to_string(&path).unwrap(), fs::read_dir(folder.path()).unwrap().count());
        write_file(&path, |out| out.write_all(b"old")).unwrap();
        write_file(&path, |out| out.write_all(&[0; 100_000]).and(Err(io::Error::other("no")))).unwrap_err();
        replace(&path, |spare| fs::write(spare, "half").and(Err(io::Error::other("no")))).unwrap_err();
        assert_eq!(state(), ("old".into(), 1));
        fs::write(spare(&path), "half").unwrap();
        write_file(&path, |out| out.write_all(b"new")).unwrap();
        assert_eq!(state(), ("new".into(), 1));
    }
}
