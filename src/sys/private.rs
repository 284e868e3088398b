//! Files that only their owner reads, and that survive `kill -9` and a second dsh.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::sharing;

pub(crate) fn create_folder(folder: impl AsRef<Path>) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Opens a file to append to or to lock, and creates it and its folder if need be.
pub(crate) fn open(file: impl AsRef<Path>) -> io::Result<File> {
    create_folder(file.as_ref().parent().ok_or(io::ErrorKind::InvalidInput)?)?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).read(true).append(true).open(file)
}

/// Readers see the old content or the new, whenever the writer dies.
pub(crate) fn replace(file: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
    let folder = file.as_ref().parent().ok_or(io::ErrorKind::InvalidInput)?;
    create_folder(folder)?;
    let mut fresh = tempfile::NamedTempFile::new_in(folder)?;
    fresh.write_all(bytes)?;
    rename(fresh.into_temp_path(), file.as_ref())
}

/// The same with the content of `source`, by reflink where the disk can. Says whether the copy
/// passed `verify`, without which it is not kept.
pub(crate) fn copy(source: &Path, file: &Path, verify: impl Fn(&Path) -> bool) -> io::Result<bool> {
    let folder = file.parent().ok_or(io::ErrorKind::InvalidInput)?;
    create_folder(folder)?;
    let fresh = tempfile::NamedTempFile::new_in(folder)?;
    let private_mode = fresh.as_file().metadata()?.permissions();
    let fresh = fresh.into_temp_path();
    // macOS clones only to a name that is free.
    sharing::change(|| std::fs::remove_file(&fresh))?;
    sharing::open(|| std::fs::copy(source, &fresh))?;
    std::fs::set_permissions(&fresh, private_mode)?;
    touch(&fresh)?;
    if !verify(&fresh) {
        return Ok(false);
    }
    rename(fresh, file).map(|()| true)
}

fn rename(fresh: tempfile::TempPath, file: &Path) -> io::Result<()> {
    about_to_write(file)?;
    sharing::persist(fresh, file)
}

pub(crate) fn remove(file: impl AsRef<Path>) -> io::Result<()> {
    about_to_write(file.as_ref())?;
    std::fs::remove_file(file)
}

/// The simulation crashes the process at these points.
#[cfg(test)]
pub(crate) use super::faults::about_to_write;

#[cfg(not(test))]
#[expect(clippy::unnecessary_wraps, reason = "it fails only in the simulation")]
pub(crate) fn about_to_write(_: &Path) -> io::Result<()> {
    Ok(())
}

/// The bytes that can still be written on the disk of `folder`, if it tells.
pub(crate) fn free_space(folder: &str) -> Option<u64> {
    #[cfg(test)]
    if let Some(free) = super::faults::free_space(folder.as_ref()) {
        return Some(free);
    }
    // Some network and FUSE file systems give zero for every figure.
    fs4::statvfs(folder)
        .ok()
        .filter(|disk| disk.total_space() > 0)
        .map(|disk| disk.available_space())
}

/// Has these files reach the disk. Many are synced quicker with their whole file system.
pub(crate) fn sync(files: &[PathBuf]) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if files.len() > 64 {
        use std::os::unix::fs::MetadataExt;
        let mut devices = std::collections::HashSet::new();
        for file in files {
            if devices.insert(file.metadata()?.dev()) {
                rustix::fs::syncfs(File::open(file)?)?;
            }
        }
        return Ok(());
    }
    // Windows flushes only a file that is open for writing.
    let open = |file| OpenOptions::new().read(true).write(cfg!(windows)).open(file);
    files.iter().try_for_each(|file| sharing::open(|| open(file))?.sync_all())
}

/// Tries for a lock until `patience` runs out, since a stopped process can hold one for ever.
/// Says whether it got it. A file system without locks has nobody to wait for.
pub(crate) fn wait_for(patience: Duration, attempt: impl Fn() -> Result<(), TryLockError>) -> bool {
    let started = Instant::now();
    while let Err(TryLockError::WouldBlock) = attempt() {
        if started.elapsed() >= patience {
            return false;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    true
}

/// Sets the time by which a file is pruned to now.
pub(crate) fn touch(file: impl AsRef<Path>) -> io::Result<()> {
    sharing::open(|| OpenOptions::new().write(true).open(&file))?.set_modified(SystemTime::now())
}

/// Deletes the files in `folder` that nobody has written for `age`. Names with `.lock` stay.
pub(crate) fn prune(folder: impl AsRef<Path>, age: Duration) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let written = entry.metadata().and_then(|metadata| metadata.modified());
        let is_old = written.is_ok_and(|time| time.elapsed().is_ok_and(|since| since > age));
        if is_old && entry.file_name() != ".lock" {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}
