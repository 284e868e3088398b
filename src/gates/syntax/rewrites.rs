//! The files whose text a call has changed, each with its text before and after.

use std::io;

use super::may_have_checker;
use crate::check;
use crate::effects::host_tools;
use crate::gates::{CallContext, Ran};
use crate::ledger::{FileChange, Origin, Owner};
use crate::workspace::{disk, path};

/// Files checked after one call.
const MAX_FILES: usize = 50;

pub(super) struct Rewrite {
    pub file: String,
    /// `None` for a file that is new.
    pub before: Option<String>,
    pub after: io::Result<String>,
    pub named: bool,
    /// No line of it may be quoted.
    pub is_secret: bool,
}

/// Blocks on the disk.
pub(super) fn of(cx: &CallContext, ran: &Ran) -> Vec<Rewrite> {
    let mut rewrites: Vec<_> = reported(cx, ran).into_iter().collect();
    let is_reported = !rewrites.is_empty();
    let is_ours =
        |change: &&FileChange| change.origin == Origin::Agent && !(is_reported && change.named);
    let mut changes: Vec<_> = ran.changes.files.iter().filter(is_ours).collect();
    // Past the limit, what the call named and what was there before matter most.
    changes.sort_by_key(|change| (!change.named, change.before.is_none()));
    rewrites.extend(
        changes.into_iter().filter_map(|change| from_ledger(cx, ran, change)).take(MAX_FILES),
    );
    if !is_reported {
        rewrites.extend(ran.changes.outside.iter().filter_map(|file| outside(cx, ran, file)));
    }
    // A file with no extension that is not text has no checker to miss.
    rewrites.retain(|rewrite| rewrite.after.is_ok() || !path::extension(&rewrite.file).is_empty());
    rewrites.truncate(MAX_FILES);
    rewrites
}

/// `write` and `edit` report the text themselves, wherever the file is.
fn reported(cx: &CallContext, ran: &Ran) -> Option<Rewrite> {
    let reports = host_tools::find(&cx.call.tool).reports_text() && !ran.outcome.is_error;
    let after = ran.outcome.after.clone().filter(|_| reports)?;
    let file = cx.effects.writes.first()?.target.path.clone();
    let is_secret = cx.project.hides(&cx.workspace.under_real_root(&file));
    let before = ran.outcome.before.clone();
    may_have_checker(cx, &file).then_some(Rewrite {
        file,
        before,
        after: Ok(after),
        named: true,
        is_secret,
    })
}

fn from_ledger(cx: &CallContext, ran: &Ran, change: &FileChange) -> Option<Rewrite> {
    let after = change.after.filter(|after| !after.version.link && !change.keeps_content())?;
    let file = cx.workspace.file(&change.path);
    // What is copied, moved or put back brings its errors along, and they are not the agent's.
    let is_brought = match change.before {
        None => change.copied || change.moved_in,
        Some(before) => {
            !change.named && after.owner == Owner::Committed && before.owner != Owner::Committed
        }
    };
    if is_brought || !may_have_checker(cx, &file) || (!change.named && cx.is_secret(change)) {
        return None;
    }
    let held = || ran.changes.held_text(&cx.workspace.real.join(&change.path)).map(str::to_owned);
    let before = match change.before {
        Some(before) => ran.changes.text(change, &before).ok().or_else(held),
        None => source_of(cx, ran, &file),
    };
    // Without the earlier text, a program's errors cannot be told from those that were there.
    if before.is_none() && change.before.is_some() && !change.named {
        return None;
    }
    let is_secret = cx.project.hides(&cx.workspace.real.join(&change.path));
    let after = check::read(&file);
    // A file in another encoding that stays so is none of the agent's making.
    let is_other_encoding = |error: &io::Error| error.kind() == io::ErrorKind::InvalidData;
    if before.is_none() && change.before.is_some() && after.as_ref().is_err_and(is_other_encoding) {
        return None;
    }
    Some(Rewrite { after, file, before, named: change.named, is_secret })
}

fn outside(cx: &CallContext, ran: &Ran, file: &str) -> Option<Rewrite> {
    if !may_have_checker(cx, file) || !disk::is_file(file) {
        return None;
    }
    let before =
        ran.changes.held_text(file).map(str::to_owned).or_else(|| source_of(cx, ran, file));
    let after = check::read(file);
    let is_changed = before.is_none() || before.as_ref() != after.as_ref().ok();
    is_changed.then(|| Rewrite {
        file: file.to_owned(),
        before,
        after,
        named: true,
        is_secret: false,
    })
}

/// The text of the file that the call copied or moved to make `file`, before it edited that.
fn source_of(cx: &CallContext, ran: &Ran, file: &str) -> Option<String> {
    const COPYING: [&str; 6] = ["cp", "mv", "copy-item", "move-item", "rename-item", "git"];
    if !cx.effects.runs.iter().any(|run| COPYING.contains(&run.program.as_str())) {
        return None;
    }
    let reads = cx.effects.reads.iter().map(|source| &source.path);
    reads
        .filter(|source| *source != file && path::extension(source) == path::extension(file))
        .find_map(|source| {
            let name = cx.workspace.name_of(source);
            match ran.changes.files.iter().find(|change| Some(&change.path) == name.as_ref()) {
                Some(moved) => ran.changes.text(moved, moved.before.as_ref()?).ok(),
                None => check::read(source).ok(),
            }
        })
}
