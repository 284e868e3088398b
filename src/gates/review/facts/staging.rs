//! Whose files a `git add` or a `git commit` takes.

use std::collections::{BTreeMap, BTreeSet};

use super::files::whose;
use crate::context::CallContext;
use crate::effects::Run;
use crate::ledger::{Owner, Ownership};
use crate::sys::text::some_of;
use crate::workspace::git::status::{Untracked, differing};
use crate::workspace::git::{Pathspecs, Status};
use crate::workspace::{disk, path};

const MAX_EXAMINED: usize = 2000;
const MAX_NAMED: usize = 20;

pub(super) fn describe(cx: &CallContext, ownership: &mut Ownership) -> Vec<String> {
    let (mut files, mut lines) = (BTreeSet::new(), Vec::new());
    let stages = |run: &&Run| matches!(run.git_subcommand(), Some("add" | "commit"));
    let runs = cx.effects.runs.iter().filter(stages).filter(|run| !run.has_flag(&["--dry-run"]));
    // Reading the index is most of the work, and `add` and `commit` usually share a folder.
    let mut statuses = BTreeMap::new();
    for run in runs {
        let folder = run.folder.as_ref().map(|folder| disk::resolve(folder));
        let status =
            statuses.entry(folder.clone()).or_insert_with(|| Status::around(folder.as_ref()?));
        let Some(status) = status else { continue };
        match taken(status, run) {
            Some(names) => {
                files.extend(names.iter().map(|name| path::child(&status.repo.root, name)));
            }
            None => lines.push(format!("Which files {:?} takes cannot be told.", run.show())),
        }
    }
    // With the person's work first.
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for file in files.iter().take(MAX_EXAMINED) {
        let held = cx.workspace.real.name_of(file).map(|name| ownership.of(&name));
        let group = match held {
            None => (1, "files outside the workspace"),
            Some(None) if disk::is_dir(file) => (0, "a folder of dependencies"),
            Some(None) => (3, "deletions"),
            Some(Some(held)) => match held.owner {
                Owner::Person if held.is_ignored => (0, "the person's files that git ignores"),
                Owner::Agent if held.is_ignored => (1, "the agent's files that git ignores"),
                Owner::Person | Owner::Both => (0, whose(held.owner, false)),
                Owner::Agent | Owner::Committed => (2, "the agent's changes"),
            },
        };
        groups.entry(group).or_default().push(format!("{:?}", cx.workspace.show(file)));
    }
    for ((_, what), names) in groups {
        lines.push(format!("Stages or commits {what}: {}", some_of(names, MAX_NAMED)));
    }
    let more = files.len().saturating_sub(MAX_EXAMINED);
    lines.extend(
        (more > 0).then(|| format!("It takes {more} more files, which were not examined.")),
    );
    lines
}

/// Names from the repository's root.
fn taken(status: &Status, run: &Run) -> Option<BTreeSet<String>> {
    let typed = run.operands().into_iter().skip(1).map(|word| word.map(str::to_owned));
    let typed: Vec<_> = typed.collect::<Option<_>>()?;
    let specs = Pathspecs::new(&status.repo, &disk::resolve(run.folder.as_ref()?), &typed);
    let changed = || status.unlike(&status.staged, &specs);
    if run.git_subcommand() == Some("commit") {
        let mut names = differing(&status.head(), &status.staged);
        names.retain(|name| specs.name(name));
        if run.has_flag(&["-a"]) || !typed.is_empty() {
            names.extend(changed());
        }
        return Some(names);
    }
    if typed.is_empty() && !run.has_flag(&["-A", "-u"]) {
        return Some(BTreeSet::new());
    }
    let mut names = changed();
    if !run.has_flag(&["-u"]) {
        let which = if run.has_flag(&["-f"]) { Untracked::All } else { Untracked::NotIgnored };
        names.extend(status.untracked(which).ok()?.into_iter().filter(|name| specs.name(name)));
    }
    Some(names)
}
