//! The only code that writes to a workspace. It follows no symlink, and replaces files atomically.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::change::{Kept, Version};
use super::identify::read_bytes;
use super::tree::mode_of;
use crate::messages::{Text, ledger as say};
use crate::workspace::disk::{self, Stamp};
use crate::workspace::git::BlobId;
use crate::workspace::{RealPath, RelPath, path};

/// What stands at a path now.
pub(super) enum Present {
    Nothing,
    Folder,
    File { version: Version, bytes: Vec<u8>, stamp: Stamp },
}

pub(super) struct Destination<'a> {
    pub root: &'a RealPath,
    pub name: &'a RelPath,
}

impl Destination<'_> {
    fn native(&self) -> PathBuf {
        path::to_native(&self.root.join(self.name))
    }

    /// The folder on the way that is now a file or a link, if there is one.
    pub(super) fn obstacle(&self) -> Option<RelPath> {
        let is_no_folder = |folder: &RelPath| {
            fs::symlink_metadata(path::to_native(&self.root.join(folder)))
                .is_ok_and(|found| !found.is_dir())
        };
        self.name.parents().filter(is_no_folder).last()
    }

    fn check_way(&self) -> io::Result<()> {
        let is_gits = self.name.as_str().split('/').any(|part| part.eq_ignore_ascii_case(".git"));
        if is_gits || self.obstacle().is_some() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        Ok(())
    }

    pub(super) fn present(&self, max_bytes: u64) -> Result<Present, Text> {
        let metadata = match fs::symlink_metadata(self.native()) {
            _ if self.obstacle().is_some() => return Ok(Present::Nothing),
            Ok(metadata) if metadata.is_dir() => return Ok(Present::Folder),
            Ok(metadata) => metadata,
            Err(error) if disk::is_missing(&error) => return Ok(Present::Nothing),
            Err(error) => return Err(say::failed(error)),
        };
        let link = metadata.is_symlink();
        let bytes =
            read_bytes(&self.root.join(self.name), link, max_bytes).map_err(Kept::why_not)?;
        let (id, size, mode) = (BlobId::of(&bytes), bytes.len() as u64, mode_of(&metadata));
        let version = Version { id, size, mode, link, kept: Kept::Stored };
        Ok(Present::File { version, bytes, stamp: Stamp::of(&metadata) })
    }

    /// Fails unless the file is still as it was when it was copied, or still absent.
    fn check_unchanged(&self, expected: Option<Stamp>) -> Result<(), Text> {
        let now = fs::symlink_metadata(self.native()).ok().map(|metadata| Stamp::of(&metadata));
        // Unlinking one name of a file changes the `changed` time under its other names.
        let comparable = |stamp: Stamp| Stamp { changed: 0, ..stamp };
        if now.map(comparable) == expected.map(comparable) {
            Ok(())
        } else {
            Err(say::changed_since())
        }
    }

    pub(super) fn remove_file(&self, expected: Option<Stamp>) -> Result<(), Text> {
        self.check_way().map_err(say::failed)?;
        self.check_unchanged(expected)?;
        fs::remove_file(self.native()).map_err(say::failed)
    }

    pub(super) fn put_file(
        &self,
        version: &Version,
        bytes: &[u8],
        expected: Option<Stamp>,
    ) -> Result<(), Text> {
        let fresh = self.prepare(version, bytes).map_err(say::failed)?;
        self.check_unchanged(expected)?;
        replace(fresh, &self.native(), version).map_err(say::failed)
    }

    /// The new file, beside its place and under a temporary name.
    fn prepare(&self, version: &Version, bytes: &[u8]) -> io::Result<tempfile::TempPath> {
        self.check_way()?;
        let native = self.native();
        let folder = native.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(".strict-undo-");
        if version.link {
            let to = path::to_native(&path::from_bytes(bytes));
            return Ok(builder.make_in(folder, |link| symlink(&to, link))?.into_temp_path());
        }
        let mut fresh = builder.tempfile_in(folder)?;
        fresh.write_all(bytes)?;
        set_mode(fresh.path(), version.mode)?;
        Ok(fresh.into_temp_path())
    }

    /// Only an empty folder goes.
    pub(super) fn remove_folder(&self) -> io::Result<()> {
        self.check_way()?;
        fs::remove_dir(self.native())
    }

    pub(super) fn folder_mode(&self) -> Option<u32> {
        self.check_way().ok()?;
        let metadata = fs::symlink_metadata(self.native()).ok().filter(fs::Metadata::is_dir)?;
        Some(mode_of(&metadata))
    }

    pub(super) fn put_folder(&self, mode: u32) -> io::Result<()> {
        self.check_way()?;
        if self.folder_mode().is_none() {
            fs::create_dir_all(self.native().parent().ok_or(io::ErrorKind::InvalidInput)?)?;
            fs::create_dir(self.native())?;
        }
        set_mode(&self.native(), mode)
    }
}

#[cfg(unix)]
fn replace(fresh: tempfile::TempPath, file: &Path, _: &Version) -> io::Result<()> {
    Ok(fresh.persist(file)?)
}

/// Windows replaces no read-only file, and `persist` clears that flag on the new one.
#[cfg(windows)]
fn replace(fresh: tempfile::TempPath, file: &Path, version: &Version) -> io::Result<()> {
    let old = fs::symlink_metadata(file).ok().filter(fs::Metadata::is_file);
    if old.is_some() {
        set_mode(file, 0o666)?;
    }
    if let Err(failure) = fresh.persist(file) {
        if let Some(old) = old {
            set_mode(file, mode_of(&old))?;
        }
        return Err(failure.error);
    }
    if version.link { Ok(()) } else { set_mode(file, version.mode) }
}

#[cfg(unix)]
use std::os::unix::fs::symlink;

#[cfg(windows)]
fn symlink(to: &Path, link: &Path) -> io::Result<()> {
    if link.parent().is_some_and(|folder| folder.join(to).is_dir()) {
        std::os::windows::fs::symlink_dir(to, link)
    } else {
        std::os::windows::fs::symlink_file(to, link)
    }
}

#[cfg(unix)]
fn set_mode(file: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn set_mode(file: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs::metadata(file)?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(file, permissions)
}
