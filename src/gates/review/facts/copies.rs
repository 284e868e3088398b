//! The files that an action deletes, of which an identical copy stays.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::context::CallContext;
use crate::effects::{Change, Why, Write};
use crate::ledger::{Owner, Ownership};
use crate::sys::budget;
use crate::sys::text::{digest, some_of};
use crate::workspace::walk::{Enter, Kind, Walk, WalkEntry};
use crate::workspace::{Cover, disk, path};

/// Nothing is searched for a larger deletion, which is most often of a build's output.
const MAX_DELETED: usize = 500;
/// The folder entries that are searched for copies.
const MAX_SEARCHED: usize = 20_000;
const MAX_BYTES: u64 = 64 << 20;
const MAX_NAMED: usize = 20;

/// Where the guard cannot tell, it says nothing, and so it never says that there is no copy.
pub(super) fn describe(cx: &CallContext, ownership: &mut Ownership) -> Option<String> {
    let (workspace, effects) = (&cx.workspace, &cx.effects);
    if cx.is_remote()
        || effects.concern(Why::WritesUnknown).is_some()
        || !effects.writes.iter().any(Write::deletes)
    {
        return None;
    }
    let everything = Cover::whole(&workspace.real);
    let (mut deleted, mut changed) = (BTreeSet::new(), BTreeSet::new());
    for write in effects.writes.iter().filter(|write| write.change != Change::Metadata) {
        let files = workspace.hits(&everything, &write.target).ok()?.into_iter();
        let list = if write.deletes() { &mut deleted } else { &mut changed };
        list.extend(files.map(|hit| hit.file));
    }
    if deleted.len() > MAX_DELETED {
        return None;
    }
    let mut by_size = HashMap::<_, Vec<_>>::new();
    for file in &deleted {
        let Some(size) = size_of(file) else { continue };
        // Nobody misses the agent's scratch files.
        if ownership.of(&workspace.name_of(file)?).is_some_and(|held| held.owner != Owner::Agent) {
            by_size.entry(size).or_default().push(file);
        }
    }
    let first = by_size.values().flatten().min()?;

    let mut copies = BTreeMap::new();
    let mut contents = HashMap::new();
    let mut content_of = |file: &String| {
        let read = || Some(digest([disk::head(file, MAX_BYTES as usize).ok()?]));
        let known = contents.entry(file.clone());
        known.or_insert_with(|| if budget::is_spent() { None } else { read() }).clone()
    };
    let stays = |file: &&String| !deleted.contains(*file) && !changed.contains(*file);
    for other in files_under(&[path::parent(first)?, &workspace.root]).iter().filter(stays) {
        for file in size_of(other).and_then(|size| by_size.get(&size)).into_iter().flatten() {
            if !copies.contains_key(file)
                && content_of(file).is_some_and(|content| Some(content) == content_of(other))
            {
                copies.insert(*file, format!("{:?}", workspace.show(other)));
            }
        }
    }
    let pairs = copies.iter().map(|(file, copy)| format!("{:?} as {copy}", workspace.show(file)));
    (!copies.is_empty()).then(|| {
        format!("An identical copy stays of these deleted files: {}", some_of(pairs, MAX_NAMED))
    })
}

/// Of a regular file that is worth comparing. A link is no copy, and all empty files are alike.
fn size_of(file: &str) -> Option<u64> {
    let metadata = path::to_native(file).symlink_metadata().ok()?;
    Some(metadata.len()).filter(|size| metadata.is_file() && (1..=MAX_BYTES).contains(size))
}

fn files_under(folders: &[&str]) -> BTreeSet<String> {
    let mut files = BTreeSet::new();
    for folder in folders {
        let mut left = MAX_SEARCHED;
        let visit = |entry: &WalkEntry| {
            left = left.saturating_sub(1);
            if entry.kind == Kind::File && left > 0 {
                files.insert(entry.path.clone());
            }
            if left > 0 { Enter::Usually } else { Enter::No }
        };
        // What was found until then can still be compared.
        let _ = Walk::default().run(folder, visit);
    }
    files
}
