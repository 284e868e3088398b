//! What an undo would do to each file, for the GUI's dialog, and the token by which the dialog's
//! command does exactly that. Nothing here changes a file.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::{Undo, answer, argument};
use crate::app::view::View;
use crate::app::{changes, command};
use crate::context::Context;
use crate::diff::merge;
use crate::ledger::timeline::Timeline;
use crate::ledger::undo::{Candidates, Cause, Choices, Tolerance, Undone};
use crate::ledger::{Attribution, Doubt, FileChange, NetChange, Record};
use crate::messages::{Text, ledger, take_back};
use crate::sys::text::{cut, digest};
use crate::workspace::RealPath;

const MAX_CONFLICTS: usize = 50;
const MAX_CONFLICT_CHARS: usize = 4000;

/// What an undo, a rewind or a redo would do now.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Preview {
    /// For `--shown`. The person's choices do not change it.
    pub token: String,
    /// The turns, named by the person's message. Empty if there is nothing to take back.
    pub subject: String,
    /// The turns that it takes back whole, newest first.
    pub turns: Vec<u64>,
    /// Why it cannot run now.
    pub refusal: Option<String>,
    /// Sorted by path. A file with the agent's change and a doubtful one has a row for each.
    pub rows: Vec<PreviewRow>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct PreviewRow {
    pub path: String,
    /// The path, quoted for a command line.
    pub argument: String,
    /// What happens if it is ticked.
    pub outcome: RowOutcome,
    /// The path of the row that is the other end of its move. The two count as one file.
    pub comes_from: Option<String>,
    pub is_ticked: bool,
    /// For a change that may not be the agent's, what was running.
    pub doubt: Option<String>,
    /// Why it is a conflict, or must stay.
    pub why: Option<String>,
    pub conflict: Option<RowConflict>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(crate) enum RowOutcome {
    Restore,
    Remove,
    /// It goes back around later edits.
    Merge,
    Conflict,
    /// It cannot go back.
    Stay,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct RowConflict {
    /// False if nothing can be merged, so that the file can only be left or restored whole.
    pub can_keep_mine: bool,
    /// Empty if the file is secret or is not text.
    pub places: Vec<ConflictLines>,
}

/// Both versions of one conflict.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct ConflictLines {
    pub line: usize,
    pub mine: String,
    pub restored: String,
}

/// `line` is what would follow `/guard`.
pub(crate) fn of(view: View, line: &str) -> Preview {
    let refused = |why| Preview { refusal: Some(view.say(&why)), ..Preview::default() };
    plan(view, line).unwrap_or_else(refused)
}

fn plan(view: View, line: &str) -> Result<Preview, Text> {
    let cx = view.cx;
    let command = command::parse::undo_command(cx, line)?;
    let timeline = changes::timeline(cx, &command.selection.sessions);
    let undo = Undo::new(cx, &command, &timeline)?;
    let files = undo.request.candidates(&timeline);
    let mut outcomes = undo.outcomes(&files, &Choices::default());
    let token = undo.token(&files, &outcomes);
    if command.choices != Choices::default() {
        outcomes = undo.outcomes(&files, &command.choices);
    }
    let mut rows = Vec::new();
    for (file, candidates) in &files {
        if !candidates.default.is_empty() {
            rows.extend(row(view, file, candidates, &outcomes.default));
        }
        if let Some((record, change)) = candidates.doubtful.last() {
            let doubt = Some(view.say(&why_doubtful(record, change)));
            let row = row(view, file, candidates, &outcomes.with_doubtful);
            rows.extend(row.map(|row| PreviewRow {
                doubt,
                is_ticked: candidates.is_picked,
                ..row
            }));
        }
    }
    let mut notes = Vec::from_iter(undo.missing_note());
    notes.extend(answer::notes(cx, &undo.request.records, &outcomes.default));
    if undo.request.records.iter().any(|record| !record.commits.is_empty()) {
        notes.push(take_back::commits_stay());
    }
    Ok(Preview {
        token,
        subject: view.say(&undo.subject().name),
        turns: undo.request.undoing.closes.clone(),
        refusal: undo.still_running().map(|why| view.say(&why)),
        rows,
        notes: view.say_all(&notes),
    })
}

/// Hands `read` the change that one row of the preview of `line` would take back.
pub(crate) fn with_row<T>(
    cx: &Context,
    line: &str,
    path: &str,
    is_doubtful: bool,
    read: impl FnOnce(&Timeline, &NetChange) -> T,
) -> Result<T, Text> {
    let command = command::parse::undo_command(cx, line)?;
    let timeline = changes::timeline(cx, &command.selection.sessions);
    let files = Undo::new(cx, &command, &timeline)?.request.candidates(&timeline);
    let found = files.into_iter().find(|(file, _)| cx.workspace.label(file) == path);
    let (file, Candidates { default, doubtful, .. }) = found.ok_or_else(ledger::no_changes)?;
    let steps = if is_doubtful { doubtful } else { default };
    if steps.is_empty() {
        return Err(ledger::no_changes());
    }
    Ok(read(&timeline, &NetChange { file, steps }))
}

/// What an undo would do as it is, and with all the doubtful changes ticked.
struct Outcomes {
    default: Undone,
    /// Empty if no change is doubtful.
    with_doubtful: Undone,
}

impl Undo<'_> {
    fn outcomes(&self, files: &BTreeMap<RealPath, Candidates>, choices: &Choices) -> Outcomes {
        let mut with_doubtful = Undone::default();
        if files.values().any(|candidates| !candidates.doubtful.is_empty()) {
            let mut also: Vec<_> =
                self.request.records.iter().map(|record| record.workspace.clone()).collect();
            also.dedup();
            with_doubtful = self.dry_run(&Choices { also, ..choices.clone() });
        }
        Outcomes { default: self.dry_run(choices), with_doubtful }
    }

    /// A hash of the changes that go back, of what each file holds, and of what it becomes.
    fn token(&self, files: &BTreeMap<RealPath, Candidates>, outcomes: &Outcomes) -> String {
        let undoing = &self.request.undoing;
        let mut parts = vec![format!("{:?} {:?}", undoing.closes, undoing.reverses)];
        for (file, candidates) in files {
            // A server may write an ignored file all the time, and no preview would ever be fresh.
            let is_churn = |(_, change): &(&Record, &FileChange)| {
                change.attribution() == Attribution::Doubtful(Doubt::IgnoredFile)
            };
            if candidates.default.is_empty()
                && !candidates.is_picked
                && candidates.doubtful.iter().all(is_churn)
            {
                continue;
            }
            parts.push(file.to_string());
            parts.extend(candidates.all().map(|(record, _)| record.name.clone()));
            for undone in [&outcomes.default, &outcomes.with_doubtful] {
                parts.extend(undone.put_back(file).map(|one| one.fingerprint.clone()));
                if let Some(left) = undone.left_of(file) {
                    parts.push(left.why.english().to_owned());
                    if let Cause::Conflict(conflict) = &left.cause {
                        parts.push(conflict.fingerprint.clone());
                    }
                }
            }
        }
        format!("{:.16}", digest(parts))
    }

    /// `None` if a preview would no longer show what the one of this `token` did.
    pub(super) fn confirm(&self, token: &str) -> Option<Tolerance> {
        let files = self.request.candidates(self.timeline);
        let outcomes = self.outcomes(&files, &Choices::default());
        if self.token(&files, &outcomes) != token {
            return None;
        }
        let choices = &self.command.choices;
        let is_picked = |file: &RealPath| choices.also.iter().any(|path| path.means(file));
        let picked = outcomes.with_doubtful.left.into_iter().filter(|left| is_picked(&left.file));
        let shown = outcomes.default.left.into_iter().chain(picked).map(|left| left.file);
        let staying: HashSet<_> = shown.filter(|file| !choices.resolves(file)).collect();
        Some(Tolerance::Shown(staying))
    }
}

/// `None` if the file is as it would become.
fn row(view: View, file: &RealPath, changes: &Candidates, undone: &Undone) -> Option<PreviewRow> {
    let cx = view.cx;
    let left = undone.left_of(file);
    let conflict = left.and_then(|left| match &left.cause {
        Cause::Conflict(conflict) => {
            let shown = if is_secret(cx, changes) { 0 } else { MAX_CONFLICTS };
            let places = conflict.places.iter().take(shown);
            let places = places.map(|place| conflict_lines(cx, file, place)).collect();
            Some(RowConflict { can_keep_mine: !conflict.places.is_empty(), places })
        }
        _ => None,
    });
    let outcome = match undone.put_back(file) {
        _ if conflict.is_some() => RowOutcome::Conflict,
        _ if left.is_some() => RowOutcome::Stay,
        Some(one) if !one.exists => RowOutcome::Remove,
        Some(one) if one.is_merged => RowOutcome::Merge,
        Some(_) => RowOutcome::Restore,
        None => return None,
    };
    let comes_from = undone.put_back(file).and_then(|one| one.comes_from.as_ref());
    Some(PreviewRow {
        path: cx.workspace.label(file),
        argument: argument(cx, &cx.workspace.real, file),
        outcome,
        comes_from: comes_from.map(|file| cx.workspace.label(file)),
        is_ticked: true,
        doubt: None,
        why: left.map(|left| view.say(&left.why)),
        conflict,
    })
}

pub(super) fn is_secret(cx: &Context, candidates: &Candidates) -> bool {
    candidates.all().any(|(record, change)| cx.is_secret_in(&record.workspace, change))
}

/// Both versions of a conflict in `file`, masked before they are cut.
pub(super) fn conflict_lines(
    cx: &Context,
    file: &str,
    conflict: &merge::Conflict,
) -> ConflictLines {
    let texts =
        [&conflict.ours, &conflict.theirs].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    let masked = cx.versions_without_secrets(file, texts);
    let [mine, restored] = masked.map(|text| cut(&text, MAX_CONFLICT_CHARS).into_owned());
    ConflictLines { line: conflict.line, mine, restored }
}

/// Why a change stays unless the person picks it.
pub(super) fn why_doubtful(record: &Record, change: &FileChange) -> Text {
    record.what_ran(change).unwrap_or_else(ledger::by_git)
}
