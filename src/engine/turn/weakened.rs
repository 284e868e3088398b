//! What the changes in a turn have taken away from the project's checks, doubtful ones included.

use serde::Serialize;

use super::changes::TurnChanges;
use crate::check::weakening::{self, Edit, Weakening, WeakeningKind};
use crate::context::Context;
use crate::effects::targets::Targets;
use crate::ledger::{NetChange, Record};
use crate::messages::{Text, weakened as say};
use crate::session::check_runs::CheckRun;
use crate::sys::text::without_bom;

const MAX_FILES: usize = 2000;

/// A file's name, and its text before and after.
type Texts = (String, [String; 2]);

/// Its fields are printed by `status --json`, among the report's own.
#[derive(Clone, Serialize)]
pub(crate) struct Weakened {
    pub weakened: Vec<Weakening>,
}

impl Weakened {
    pub(super) fn of(changes: &TurnChanges, turn: u64) -> Self {
        Self { weakened: find(changes.cx, turn, changes.records) }
    }

    /// Its parts of the report's one line.
    pub(super) fn headline(&self) -> Vec<Text> {
        match self.weakened.as_slice() {
            [] => Vec::new(),
            [only] => vec![weakening_in_short(only.kind)],
            several => vec![say::weakened_count(several.len())],
        }
    }

    pub(super) fn details(&self) -> Vec<Text> {
        self.weakened.iter().map(weakening).collect()
    }

    pub(super) fn is_surprise(&self) -> bool {
        !self.weakened.is_empty()
    }
}

fn weakening(Weakening { kind, file, name }: &Weakening) -> Text {
    match kind {
        WeakeningKind::Removed => say::removed(name, file),
        WeakeningKind::Replaced => say::replaced(name, file),
        WeakeningKind::Skipped => say::skipped(name, file),
        WeakeningKind::FewerAssertions => say::fewer_assertions(name, file),
        WeakeningKind::Snapshot => say::snapshot(file),
        WeakeningKind::Silenced => say::silenced(name, file),
        WeakeningKind::Redefined => say::redefined(name, file),
    }
}

/// The same in a few words, for the report's one line.
fn weakening_in_short(kind: WeakeningKind) -> Text {
    match kind {
        WeakeningKind::Removed | WeakeningKind::Replaced => say::one_removed(),
        WeakeningKind::Skipped => say::one_skipped(),
        WeakeningKind::FewerAssertions => say::one_with_fewer_assertions(),
        WeakeningKind::Snapshot => say::one_snapshot(),
        WeakeningKind::Silenced => say::one_silenced(),
        WeakeningKind::Redefined => say::one_redefined(),
    }
}

fn find(cx: &Context, turn: u64, records: &[&Record]) -> Vec<Weakening> {
    let all = texts_after(cx, records, "");
    let mut found = weakening::find(&all.iter().map(edit).collect::<Vec<_>>());
    // A turn often begins with the failure that the one before ended on.
    let left_failing = cx
        .notes_of(turn.saturating_sub(1))
        .runs
        .test_runs
        .into_iter()
        .filter(|run| !run.has_passed);
    for check in left_failing.filter(|_| turn > 0).chain(cx.notes_of(turn).runs.failed_checks) {
        for texts in texts_after(cx, records, &check.at) {
            let Some(name) = redefined(cx, &check, &edit(&texts)) else { continue };
            if found.iter().all(|one| one.kind != WeakeningKind::Redefined || one.file != texts.0) {
                found.push(Weakening { kind: WeakeningKind::Redefined, file: texts.0, name });
            }
        }
    }
    found
}

fn edit((file, [before, after]): &Texts) -> Edit<'_> {
    Edit { file, before: without_bom(before), after: without_bom(after) }
}

/// The net change to the project's own files, since the moment `at`.
fn texts_after(cx: &Context, records: &[&Record], at: &str) -> Vec<Texts> {
    let changes = NetChange::of(records, |record, change| {
        *record.name > *at && change.is_reported() && !cx.is_secret_in(&record.workspace, change)
    });
    let own = changes.iter().filter(|net| !cx.project.is_generated(&net.file)).take(MAX_FILES);
    own.filter_map(|net| {
        Some((cx.workspace.label(&net.file), net.texts(&cx.services.ledger).ok()?))
    })
    .collect()
}

/// The name of what an edit changes in the definition of `check`.
fn redefined(cx: &Context, check: &CheckRun, edit: &Edit) -> Option<String> {
    let is_edited = |file: &String| cx.workspace.label(file) == edit.file;
    let runs = check.runs();
    let run = runs.iter().find(|run| run.runs_tests() || run.runs_check()).or(runs.last())?.show();
    let mut targets =
        Targets::of(&cx.workspace, &runs).into_iter().filter(|targets| is_edited(&targets.file));
    // Writing a script that was missing takes nothing away.
    let is_target = targets.any(|one| {
        !one.bodies_in(edit.before).is_empty()
            && one.definition_in(edit.before) != one.definition_in(edit.after)
    });
    let is_script = check.scripts.iter().any(is_edited)
        && !edit.before.is_empty()
        && !weakening::has_tests(edit.file, edit.before);
    if is_target || is_script { Some(run) } else { weakening::changed_setting(edit, &run) }
}
