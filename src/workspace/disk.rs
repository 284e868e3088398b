//! Reading the disk within limits.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use super::globs::{has_wildcard, name_matcher};
use super::path;
use crate::text::without_bom;

/// Folder entries that one question may look at.
pub(crate) const MAX_ENTRIES: usize = 200_000;

/// A walk met more than [`MAX_ENTRIES`] entries.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct TooManyFiles;

pub(crate) fn exists(path: &str) -> bool {
    fs::symlink_metadata(path).is_ok()
}

pub(crate) fn is_dir(path: &str) -> bool {
    Path::new(path).is_dir()
}

pub(crate) fn is_file(path: &str) -> bool {
    Path::new(path).is_file()
}

/// The first `limit` bytes of a regular file. A pipe or a device, which could block for ever, is an error.
pub(crate) fn head(path: &str, limit: usize) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(limit as u64) as usize);
    File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A whole UTF-8 file of at most `limit` bytes, without its byte-order mark.
pub(crate) fn read_text(path: &str, limit: usize) -> io::Result<String> {
    let bytes = head(path, limit + 1)?;
    if bytes.len() > limit {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("larger than {} KB", limit >> 10),
        ));
    }
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| {
        io::Error::new(io::ErrorKind::InvalidData, "not UTF-8 text; save it as UTF-8")
    })?;
    Ok(without_bom(&text).to_owned())
}

pub(crate) fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Changes whenever the file is written or replaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp(u64, Option<SystemTime>, (i64, i64));

pub(crate) fn stamp(path: &str) -> Option<Stamp> {
    let metadata = fs::metadata(path).ok()?;
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = (0, 0);
    Some(Stamp(metadata.len(), metadata.modified().ok(), changed))
}

/// The path with every symlink followed, dangling ones too. The part that does not exist stays as written.
pub(crate) fn resolve(path: &str) -> String {
    fn follow(target: &str, links_left: u8) -> String {
        if let Ok(real) = dunce::canonicalize(target) {
            return path::from_native(&real);
        }
        let Some(parent) = path::parent(target) else { return target.to_owned() };
        let parent = follow(parent, links_left);
        match fs::read_link(target) {
            Ok(link) if links_left > 0 => {
                follow(&path::join(&parent, &link.to_string_lossy(), cfg!(windows)), links_left - 1)
            }
            _ => path::normalize(&path::child(&parent, path::name(target)), cfg!(windows)),
        }
    }
    // On Windows, looking at a share opens a network connection.
    let foreign = if cfg!(windows) { path.starts_with("//") } else { path::has_drive(path) };
    if foreign { path::normalize(path, true) } else { follow(path, 4) }
}

/// Whether the way from `folder` down `rest` is known to cross no link. Only on Linux has a file no other alias,
/// such as a short name or another letter case.
pub(super) fn is_direct(folder: &str, rest: &str) -> bool {
    let mut place = PathBuf::from(folder);
    let mut steps = rest.split('/').map(|name| {
        place.push(name);
        fs::read_link(&place)
    });
    let is_plain = |step: &io::Result<_>| {
        step.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::InvalidInput)
    };
    cfg!(target_os = "linux")
        && steps
            .find(|step| !is_plain(step))
            .is_none_or(|step| step.is_err_and(|error| is_missing(&error)))
}

/// Every entry at or under `root`, and whether it is a folder. `.git` and `node_modules` below it are passed over.
fn walk(root: &str) -> Result<Vec<(String, bool)>, TooManyFiles> {
    let wanted = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || (entry.file_name() != ".git" && entry.file_name() != "node_modules")
    };
    let entries =
        WalkDir::new(root).into_iter().filter_entry(wanted).flatten().take(MAX_ENTRIES + 1);
    let entries: Vec<_> = entries
        .map(|entry| (path::from_native(entry.path()), entry.file_type().is_dir()))
        .collect();
    if entries.len() > MAX_ENTRIES { Err(TooManyFiles) } else { Ok(entries) }
}

pub(crate) fn files_under(root: &str) -> Result<Vec<String>, TooManyFiles> {
    Ok(walk(root)?.into_iter().filter(|(_, folder)| !folder).map(|(file, _)| file).collect())
}

pub(crate) fn names_in(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

/// The existing paths that a shell would put in place of an absolute glob.
/// As in bash, a wildcard skips dotfiles, unless `**` (which stands for a `find`) comes before it.
pub(crate) fn expand(glob: &str, fold_case: bool) -> Result<Vec<String>, TooManyFiles> {
    let mut parts = glob.split('/');
    let mut found = vec![format!("{}/", parts.next().unwrap_or_default())];
    let mut dotfiles = false;
    for part in parts {
        let matcher = has_wildcard(part).then(|| name_matcher(part, fold_case));
        dotfiles |= part == "**";
        let mut next = Vec::new();
        for folder in &found {
            match &matcher {
                None => next.push(path::child(folder, part)),
                Some(_) if part == "**" => {
                    next.extend(
                        walk(folder)?
                            .into_iter()
                            .filter(|(_, folder)| *folder)
                            .map(|(path, _)| path),
                    );
                }
                Some(matches) => {
                    let visible =
                        |name: &String| dotfiles || part.starts_with('.') || !name.starts_with('.');
                    let names =
                        names_in(folder).into_iter().filter(visible).filter(|name| matches(name));
                    next.extend(names.map(|name| path::child(folder, &name)));
                }
            }
            if next.len() > MAX_ENTRIES {
                return Err(TooManyFiles);
            }
        }
        found = next;
    }
    found.retain(|path| exists(path));
    Ok(found)
}
