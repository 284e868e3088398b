//! Which spec covers a file, and the repairs that a failing spec or a syntax error allows.

use crate::bounded::Bounded;
use crate::check::changes::Changes;
use crate::check::lean::{Finding, Report};
use crate::check::{self, Verdict};
use crate::effects::proposed_text;
use crate::gates::Case;
use crate::runtime::blocking;
use crate::text::{Digest, digest};
use crate::workspace::{disk, path};

pub(crate) fn is_lean(file: &str) -> bool {
    path::extension(file) == "lean"
}

/// Where the spec of `file` may be, in order.
pub(crate) fn candidates(file: &str) -> [String; 3] {
    let (folder, name) = (path::parent(file).unwrap_or("."), path::name(file));
    let stem =
        name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name);
    [format!("{stem}.spec.lean"), format!("{name}.lean"), format!("specs/{stem}.lean")]
        .map(|spec| path::child(folder, &spec))
}

pub(crate) fn of(file: &str) -> Option<String> {
    candidates(file).into_iter().find(|spec| disk::is_file(spec))
}

/// The files that `spec` covers, by the folder's listing. Blocks on the disk.
pub(crate) fn subjects(spec: &str) -> Vec<String> {
    let folders = std::iter::successors(path::parent(spec), |folder| path::parent(folder)).take(2);
    let files = folders.flat_map(|folder| {
        disk::names_in(folder).into_iter().map(move |name| path::child(folder, &name))
    });
    files
        .filter(|file| !is_lean(file) && disk::is_file(file) && of(file).as_deref() == Some(spec))
        .collect()
}

/// Blocks on the disk.
pub(super) fn has_passed(case: &Case, file: &str) -> bool {
    of(file).is_some_and(|spec| {
        case.services.lean.has_passed(&case.config.lean, &case.workspace.root, &spec)
    })
}

/// For each spec, the Lean errors that the agent was last told of, and the repair writes that errors have bought.
#[derive(Default)]
pub(crate) struct Repairs {
    told: Bounded<String, Digest, 128>,
    spent: Bounded<(String, Digest), usize, 1024>,
    /// By file, the write that was last refused.
    refused: Bounded<String, Digest, 128>,
}

/// One repair write, as it is charged.
#[derive(Clone, PartialEq)]
pub(super) struct Credit(String, Digest);

impl Repairs {
    /// The agent is being shown `report`. Only errors in an honest attempt open a repair; anything else closes it.
    pub(crate) fn tell(&mut self, spec: &str, report: &Report) {
        let spec = disk::resolve(spec);
        if report.finding == Finding::Errors {
            self.told.put(spec, report.errors_digest());
        } else {
            self.told.pop(&spec);
        }
    }

    /// The repair that `report` would buy, if those errors have any left.
    pub(super) fn credit(&self, spec: &str, report: &Report, allowed: usize) -> Option<Credit> {
        let key = (disk::resolve(spec), report.errors_digest());
        (report.finding == Finding::Errors && self.spent.peek(&key).copied().unwrap_or(0) < allowed)
            .then_some(Credit(key.0, key.1))
    }

    pub(super) fn admits(&self, credit: &Credit, file: &str, write: Digest) -> bool {
        self.told.peek(&credit.0) == Some(&credit.1) && self.refused.peek(file) != Some(&write)
    }

    pub(super) fn refuse(&mut self, file: &str, write: Digest) {
        self.refused.put(file.to_owned(), write);
    }

    pub(super) fn charge(&mut self, credit: &Credit, writes: isize) {
        let spent = self.spent.get_or_insert_mut((credit.0.clone(), credit.1), || 0);
        *spent = spent.saturating_add_signed(writes);
    }
}

/// Identifies a write by the text that it leaves, so that another tool or description does not make it a new one.
pub(super) fn identity(case: &Case, file: &str) -> Digest {
    let text = check::read(file).ok().and_then(|current| proposed_text(&case.call, &current));
    let text = text
        .or_else(|| case.call.text("command").filter(|_| case.effects.shell).map(str::to_owned));
    digest([crate::text::squeeze(&text.unwrap_or_else(|| case.call.arguments.to_string()))])
}

/// Whether `file` still has a syntax error that the agent was told of, and whether this call removes one.
pub(super) async fn syntax_repair(case: &Case, file: &str) -> (bool, bool) {
    let Some(reported) = case.session().reported.get(&disk::resolve(file)).cloned() else {
        return (false, false);
    };
    let Ok(current) = blocking(|| check::read(file)).await else { return (false, false) };
    let children = &case.services.children;
    let now = check::text(children, file, &current, None).await;
    let standing: Vec<_> = now
        .errors()
        .iter()
        .filter(|error| reported.iter().any(|told| told.message == error.message))
        .collect();
    let Some(proposed) = proposed_text(&case.call, &current).filter(|_| !standing.is_empty())
    else {
        return (!standing.is_empty(), false);
    };
    let removes = match check::text(children, file, &proposed, None).await {
        Verdict::Ok => true,
        Verdict::Errors(then) => {
            let changes = Changes::between(&current, &proposed);
            // A new error further up would only hide the old one from a parser that stops at the first.
            let hides = |old: &check::Diagnostic| {
                let still_at = (1..=proposed.lines().count())
                    .find(|line| changes.unchanged(*line) == Some(old.line));
                still_at.is_some_and(|line| {
                    then.iter()
                        .any(|error| error.line < line && changes.unchanged(error.line).is_none())
                })
            };
            standing
                .iter()
                .any(|old| !then.iter().any(|error| changes.is_same(old, error)) && !hides(old))
        }
        Verdict::NotApplicable(_) | Verdict::Undecided(_) => false,
    };
    (true, removes)
}
