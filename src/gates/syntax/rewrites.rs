//! What a call tells of the files that it has written, beyond the ledger's records.

use std::collections::HashMap;

use super::may_have_checker;
use crate::check;
use crate::context::CallContext;
use crate::effects::host_tools;
use crate::gates::Ran;
use crate::ledger::FileChange;
use crate::session::problems::{Blame, Detail, Problem, ProblemKind, SyntaxErrors};
use crate::workspace::git::BlobId;
use crate::workspace::{RealPath, disk, path};

/// Files checked after one call. The rest wait for the end of the turn.
const MAX_FILES: usize = 50;

pub(super) struct Rewrite {
    pub file: RealPath,
    pub named: bool,
    /// Its earlier text, for when the ledger has no copy; or the text of `source`.
    pub before: Option<String>,
    /// The file that the call copied or moved to make this one.
    pub source: Option<RealPath>,
}

/// Those of `problems` that are checked now.
pub(super) fn of(cx: &CallContext, ran: &Ran, problems: &[Problem]) -> Vec<Rewrite> {
    let changes: HashMap<_, _> =
        ran.changes.files.iter().map(|one| (cx.workspace.real.join(&one.path), one)).collect();
    let mut own: Vec<_> =
        problems.iter().map(|one| (one, changes.get(&one.path).copied())).collect();
    own.retain(|(problem, change)| {
        problem.blame != Blame::Nobody && change.is_none_or(FileChange::came_during_own_call)
    });
    // Past the limit, what the call named and what was there before matter most.
    own.sort_by_key(|(_, change)| change.map(|one| (!one.named, one.before.is_none())));
    let mut rewrites = Vec::new();
    for (Problem { path, detail, .. }, change) in own.into_iter().take(MAX_FILES) {
        let Detail::Syntax(known) = detail else { continue };
        let (source, before) = match known.before {
            None => source_of(cx, ran, path).unzip(),
            // Stop may have cancelled the check of an earlier change, whose text this call lacks.
            Some(id) if change.is_some_and(|one| one.id_before() != Some(id)) => (None, None),
            Some(_) => (None, text_before(cx, ran, path)),
        };
        let named = change.is_none_or(|change| change.named);
        rewrites.push(Rewrite { file: path.clone(), named, before, source });
    }
    rewrites
}

/// The files that the call has written and that no record has made due: those outside the
/// workspace, and one that a file tool has filled with text which the workspace already held.
pub(super) fn unrecorded(cx: &CallContext, ran: &Ran) -> Vec<Problem> {
    let has_changed = |file: &RealPath| {
        let before = text_before(cx, ran, file);
        disk::is_file(file) && (before.is_none() || before != check::read(file).ok())
    };
    let outside = ran.changes.outside.iter().map(|file| disk::resolve(file)).filter(has_changed);
    let files = reported_file(cx, ran).map_or_else(|| outside.collect(), |file| vec![file]);
    let is_due = |file: &RealPath| {
        cx.state.read(|s| s.problems.at(ProblemKind::Syntax, file).is_some_and(|one| one.is_due))
    };
    let problem = |file: RealPath| {
        let before = text_before(cx, ran, &file).map(|text| BlobId::of(text.as_bytes()));
        let known = SyntaxErrors { before, content: cx.content_of(&file), ..Default::default() };
        let problem = Problem::new(file, cx.now(), Detail::Syntax(known));
        Problem { is_due: true, record: cx.id.clone(), ..problem }
    };
    files
        .into_iter()
        .filter(|file| may_have_checker(cx, file) && !is_due(file))
        .map(problem)
        .collect()
}

/// `write` and `edit` report the file's text themselves, wherever the file is.
fn reported_file(cx: &CallContext, ran: &Ran) -> Option<RealPath> {
    let reports = host_tools::find(&cx.call.tool).reports_text() && !ran.outcome.is_error;
    let written = cx.effects.writes.first().filter(|_| reports && ran.outcome.after.is_some())?;
    Some(cx.workspace.resolve(&written.target.path))
}

fn text_before(cx: &CallContext, ran: &Ran, file: &RealPath) -> Option<String> {
    if reported_file(cx, ran).as_ref() == Some(file) {
        return ran.outcome.before.clone();
    }
    ran.changes.held_text(file).map(str::to_owned)
}

/// The file that the call copied or moved to make `file`, and its text before the call.
fn source_of(cx: &CallContext, ran: &Ran, file: &str) -> Option<(RealPath, String)> {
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
            Some((cx.workspace.resolve(source), text.ok()?))
        })
}
