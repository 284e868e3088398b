//! Which files an action makes, replaces or deletes, and whose work they hold.

use std::collections::{BTreeMap, BTreeSet};

use crate::effects::host_tools::{self, ToolKind};
use crate::effects::{Change, Write};
use crate::gates::{CallContext, Context};
use crate::ledger::{Owner, Ownership};
use crate::sys::text::some_of;
use crate::workspace::sets::{FileSet, Selection};
use crate::workspace::{Reach, disk};

/// Past this many files, the rest are only counted.
const MAX_EXAMINED: usize = 5000;
const MAX_WIDE: usize = 8;
const MAX_NAMED: usize = 8;
const MAX_NAMED_OF_PERSON: usize = 20;

pub(in crate::gates::review) struct Described {
    pub lines: Vec<String>,
    pub holds_persons_work: bool,
}

pub(in crate::gates::review) fn whose(owner: Owner) -> &'static str {
    match owner {
        Owner::Committed => "committed content",
        Owner::Agent => "the agent's own work",
        Owner::Both => "the person's uncommitted work, which the agent has edited since",
        Owner::Person => "the person's uncommitted work",
    }
}

pub(in crate::gates::review) fn describe(cx: &CallContext, ownership: &mut Ownership) -> Described {
    let mut described = Described { lines: Vec::new(), holds_persons_work: false };
    if cx.is_remote() {
        let unknown = "The files are on another machine: what they hold is not known, and no change can be undone.";
        return Described { lines: vec![unknown.to_owned()], ..described };
    }
    if !disk::is_dir(&cx.workspace.root) {
        return described;
    }
    // By the sentence that is said of them, with the person's work first.
    let mut groups = BTreeMap::<(bool, String), BTreeSet<String>>::new();
    let mut left = MAX_EXAMINED;
    let writes = cx.effects.writes.iter();
    for write in writes.filter(|write| matches!(write.change, Change::Content | Change::Removal)) {
        let (target, files) = (&write.target, files_of(cx, write));
        if target.is_wide() && described.lines.len() < MAX_WIDE {
            let place = cx.workspace.show(&target.path);
            described.lines.push(match &files {
                Some(files) => format!("Files reached at {place:?}: {}.", files.len()),
                None => format!("It may change any file in {place:?}."),
            });
        }
        let files = files.unwrap_or_default();
        if files.len() > left && left > 0 {
            described.lines.push(format!("Only the first {MAX_EXAMINED} files were examined."));
        }
        for file in files.iter().take(left) {
            let Some((is_persons, sentence)) = sentence(cx, ownership, write, file) else {
                continue;
            };
            described.holds_persons_work |= is_persons;
            let name = format!("{:?}", cx.workspace.show(file));
            groups.entry((!is_persons, sentence)).or_default().insert(name);
        }
        left = left.saturating_sub(files.len());
    }
    for ((is_others, sentence), names) in groups {
        let limit = if is_others { MAX_NAMED } else { MAX_NAMED_OF_PERSON };
        described.lines.push(format!("{sentence}: {}", some_of(names, limit)));
    }
    described
}

/// `None` when they cannot be told.
fn files_of(cx: &Context, write: &Write) -> Option<Vec<String>> {
    let (workspace, target) = (&cx.workspace, &write.target);
    let mut paths = match &target.set {
        Some(set) => set.paths(workspace, None, Reach::Path).ok()?,
        None if target.glob => disk::expand(&target.path, workspace.folds_case()).ok()?,
        None if target.reach == Reach::Within && disk::is_dir(&target.path) => return None,
        None => vec![target.path.clone()],
    };
    let mut folders: Vec<_> = paths.extract_if(.., |path| disk::is_dir(path)).collect();
    folders.retain(|_| target.reach == Reach::Tree);
    for folder in folders {
        // It is not gone through, and stands for all that it holds.
        if disk::is_dependency_folder(&folder) || workspace.relative(&folder).is_none() {
            paths.push(folder);
            continue;
        }
        let tree =
            FileSet { from: folder, selection: Selection::under(".").keeping_files().into() };
        paths.extend(tree.paths(workspace, None, Reach::Path).ok()?);
    }
    Some(paths)
}

/// What happens to a file, and whether it holds the person's uncommitted work.
fn sentence(
    cx: &CallContext,
    ownership: &mut Ownership,
    write: &Write,
    file: &str,
) -> Option<(bool, String)> {
    let replaces = host_tools::find(&cx.call.tool).kind == ToolKind::Write
        || cx.effects.texts.get(file).is_some_and(|known| !known.is_appended);
    let verb = match write.change {
        Change::Removal if !disk::exists(file) => {
            return Some((false, "Deletes nothing, as there is no".into()));
        }
        Change::Removal => "Deletes or moves away",
        _ if !disk::exists(file) => return Some((false, "Makes a new file".to_owned())),
        _ if replaces => "Replaces",
        _ => "Changes",
    };
    let real = cx.workspace.resolve(file);
    let Some(name) = cx.workspace.real.name_of(&real) else {
        let is_own = cx.state.read(|state| state.own_scripts.contains(&real));
        let what = if is_own { whose(Owner::Agent) } else { "what exists" };
        return Some((false, format!("{verb} {what} outside the workspace (cannot be undone)")));
    };
    if disk::is_dir(file) {
        return Some((false, format!("{verb} dependencies or a cache (cannot be undone)")));
    }
    let held = ownership.of(&name)?;
    let is_persons = matches!(held.owner, Owner::Person | Owner::Both);
    let what = match held.owner {
        Owner::Person if held.is_ignored => {
            "what git ignores and the agent is not known to have made"
        }
        Owner::Person if !held.is_in_repo => "the person's work, which is in no repository",
        owner => whose(owner),
    };
    let undo = match held.not_kept {
        Some(kept) => format!("cannot be undone, as {}", kept.why_not().english()),
        None => "can be undone".to_owned(),
    };
    Some((is_persons, format!("{verb} {what} ({undo})")))
}
