//! The files whose text a call has changed, each with its text before and after.

use std::io;

use super::may_have_checker;
use crate::check;
use crate::context::{CallContext, Context};
use crate::effects::host_tools;
use crate::gates::Ran;
use crate::ledger::{FileChange, Origin};
use crate::workspace::{RealPath, disk, path};

/// Files checked after one call.
const MAX_FILES: usize = 50;

pub(super) struct Rewrite {
    pub file: String,
    /// `None` for a file that is new.
    pub before: Option<String>,
    /// The file that the call copied or moved to make this one, and that `before` is from.
    pub source: Option<String>,
    pub after: io::Result<String>,
    pub named: bool,
    /// No line of it may be quoted.
    pub is_secret: bool,
}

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
        source: None,
        after: Ok(after),
        named: true,
        is_secret,
    })
}

/// Whether a change under `root` may have made a syntax error.
pub(super) fn needs_check(cx: &Context, root: &RealPath, change: &FileChange) -> bool {
    change.after.is_some_and(|after| !after.version.link)
        && change.origin != Origin::Git
        && !change.keeps_content()
        && !change.reuses_content()
        && may_have_checker(cx, &root.join(&change.path))
        && (change.named || !cx.is_secret_in(root, change))
}

fn from_ledger(cx: &CallContext, ran: &Ran, change: &FileChange) -> Option<Rewrite> {
    if !needs_check(cx, &cx.workspace.real, change) {
        return None;
    }
    let file = cx.workspace.file(&change.path);
    let held = || ran.changes.held_text(&cx.workspace.real.join(&change.path)).map(str::to_owned);
    let (source, before) = match change.before {
        Some(before) => (None, ran.changes.text(change, &before).ok().or_else(held)),
        None => source_of(cx, ran, &file).unzip(),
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
    Some(Rewrite { after, file, before, source, named: change.named, is_secret })
}

fn outside(cx: &CallContext, ran: &Ran, file: &str) -> Option<Rewrite> {
    if !may_have_checker(cx, file) || !disk::is_file(file) {
        return None;
    }
    let (source, before) = match ran.changes.held_text(file) {
        Some(held) => (None, Some(held.to_owned())),
        None => source_of(cx, ran, file).unzip(),
    };
    let after = check::read(file);
    let is_changed = before.is_none() || before.as_ref() != after.as_ref().ok();
    is_changed.then(|| Rewrite {
        file: file.to_owned(),
        before,
        source,
        after,
        named: true,
        is_secret: false,
    })
}

/// The file that the call copied or moved to make `file`, and its text before the call.
fn source_of(cx: &CallContext, ran: &Ran, file: &str) -> Option<(String, String)> {
    const COPYING: [&str; 6] = ["cp", "mv", "copy-item", "move-item", "rename-item", "git"];
    if !cx.effects.runs.iter().any(|run| COPYING.contains(&run.program.as_str())) {
        return None;
    }
    let reads = cx.effects.reads.iter().map(|source| &source.path);
    reads
        .filter(|source| *source != file && path::extension(source) == path::extension(file))
        .find_map(|source| {
            let name = cx.workspace.name_of(source);
            let moved = ran.changes.files.iter().find(|one| Some(&one.path) == name.as_ref());
            let text = match moved {
                Some(moved) => ran.changes.text(moved, moved.before.as_ref()?),
                None => check::read(source),
            };
            Some((source.clone(), text.ok()?))
        })
}
