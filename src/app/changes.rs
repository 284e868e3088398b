//! What a person is told of a recorded change, in the GUI, by `/guard` and on the command line.

use jiff::Timestamp;
use serde::{Serialize, Serializer};

use super::view::View;
use crate::context::Context;
use crate::engine::turn;
use crate::ledger::change::UndoKind;
use crate::ledger::timeline::Timeline;
use crate::ledger::undo::SessionFilter;
use crate::ledger::{
    Attribution, CallInfo, Doubt, FileChange, NetChange, Origin, Owner, Record, undo,
};
use crate::messages::{Text, ledger as say};
use crate::sys::text::some_of;
use crate::workspace::{RealPath, RelPath, disk, path};

pub(super) const MAX_NAMED: usize = 10;

/// What one call, or all the calls of a turn, did to one file. It serialises to a line of
/// `changes --json`.
#[derive(Serialize)]
pub(crate) struct Change {
    /// The last call that changed the file.
    pub call: String,
    pub path: String,
    /// `added`, `modified` or `deleted`. Over a whole turn, it can also be `moved`.
    #[serde(rename = "change")]
    pub verb: &'static str,
    pub undoable: bool,
    /// Why it cannot be undone.
    pub reason: Option<String>,
    pub origin: Origin,
    /// Why it may not be the agent's. Such a change goes back only if the person picks it.
    pub doubt: Option<Doubt>,
    /// For a doubtful change, what was running.
    pub running: Option<String>,
    pub named: bool,
    pub before: Option<Owner>,
    pub after: Option<Owner>,
    pub session: String,
    pub turn: Option<u64>,
    pub message: String,
    pub stands: bool,
    pub tool: String,
    pub ts: String,
    /// If a diff was asked for: its hunks, or why they are not shown.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "hunks_or_null")]
    pub diff: Option<Result<String, Text>>,
    /// The command of `call`, or its tool and file, unless someone else may have made the change.
    #[serde(skip)]
    pub made_by: Option<String>,
    /// It counts as the agent's, though no call named the file and it is not generated.
    #[serde(skip)]
    pub is_unnamed: bool,
    #[serde(skip)]
    pub remarks: Vec<Text>,
}

fn hunks_or_null<S: Serializer>(
    diff: &Option<Result<String, Text>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    diff.as_ref().and_then(|diff| diff.as_ref().ok()).serialize(serializer)
}

impl Change {
    /// `None` only if `net` has no steps.
    pub(super) fn of(view: View, timeline: &Timeline, net: &NetChange) -> Option<Self> {
        let (mut reason, mut all_remarks) = (None, Vec::new());
        for (record, change) in &net.steps {
            let tracker = view.cx.services.ledger.tracker(&record.workspace);
            let why_not = undo::why_not(&tracker, record, change);
            for remark in remarks(record, change, why_not.as_ref()) {
                if !all_remarks.contains(&remark) {
                    all_remarks.push(remark);
                }
            }
            reason = reason.or(why_not);
        }
        let (record @ Record { call, .. }, last) = net.steps.last()?;
        let doubt = match last.attribution() {
            Attribution::Doubtful(doubt) => Some(doubt),
            _ => None,
        };
        Some(Self {
            call: call.id.clone(),
            path: view.cx.workspace.label(&net.file),
            verb: net.verb(),
            undoable: reason.is_none(),
            reason: reason.map(|why| view.say(&why)),
            origin: last.origin,
            doubt,
            running: record.what_ran(last).map(|what_ran| view.say(&what_ran)),
            named: last.named,
            before: net.before().map(|before| before.owner),
            after: net.after().map(|after| after.owner),
            session: call.session.clone(),
            turn: call.turn,
            message: call.message.clone(),
            stands: net.steps.iter().any(|(record, one)| timeline.stands(record, &one.path)),
            tool: call.tool.clone(),
            ts: format!("{:.3}", call.started),
            diff: None,
            made_by: doubt.is_none().then(|| turn::refusals::as_typed(&call.describe()).to_owned()),
            is_unnamed: net.any(|one| one.attribution() == Attribution::Agent)
                && !net.any(|one| one.named)
                && !view.cx.project.is_generated(&net.file),
            remarks: all_remarks,
        })
    }
}

/// What a person should know before they take a change back.
fn remarks(record: &Record, change: &FileChange, why_not: Option<&Text>) -> Vec<Text> {
    let mut remarks = match change.attribution() {
        Attribution::Agent | Attribution::Undo => Vec::new(),
        Attribution::Git => vec![say::by_git()],
        Attribution::Doubtful(Doubt::IgnoredFile) => vec![say::incidental()],
        Attribution::Doubtful(_) => Vec::from_iter(record.what_ran(change).map(say::doubtful)),
    };
    if change.before.is_some_and(|before| matches!(before.owner, Owner::Person | Owner::Both)) {
        remarks.push(say::persons_work());
    }
    remarks.extend(why_not.map(say::cannot_undo));
    remarks
}

/// The file or folder that someone means by `typed`, from the folder `from`.
pub(crate) fn followed_path(cx: &Context, from: &str, typed: &str) -> Result<RealPath, Text> {
    let absolute = cx.workspace.target(from, typed).path;
    // A link that is named is meant itself, so only its folder is resolved.
    let folder = disk::resolve(path::parent(&absolute).unwrap_or("/"));
    let mut roots = cx.services.ledger.reached_from(&cx.started_in());
    roots.push(cx.workspace.real.clone());
    let inside = |file: &str| {
        roots.iter().find_map(|root| Some(root.join(&root.stored(&root.name_of(file)?))))
    };
    inside(&path::child(&folder, path::name(&absolute)))
        .or_else(|| inside(&disk::resolve(&absolute)))
        .ok_or_else(|| {
            let is_cut_at_space = cx.workspace.root.starts_with(&format!("{absolute} "));
            if is_cut_at_space { say::needs_quotes(typed) } else { say::outside_workspace(typed) }
        })
}

/// The records of the workspace and of where its conversations went, with what jobs have changed
/// until now.
pub(crate) fn timeline(cx: &Context, sessions: &SessionFilter) -> Timeline {
    let ledger = &cx.services.ledger;
    cx.tracker().scan_jobs(None);
    for root in ledger.reached_from(&cx.started_in()) {
        ledger.tracker(&root).recover();
    }
    let records = ledger.records_from(&cx.started_in());
    let is_own = matches!(sessions, SessionFilter::Exactly(id) if *id == cx.place.root);
    Timeline::new(if is_own { turn::as_seen_by(cx, records) } else { records })
}

/// Which turn a record belongs to, when it was, and how the person's message began.
pub(super) fn turn_heading(Record { call, undoing, .. }: &Record, with_session: bool) -> Text {
    let name = match (call.turn, undoing.as_ref().map(|undoing| undoing.kind)) {
        (Some(turn), _) if with_session => say::turn_of(turn, &call.session),
        (Some(turn), _) => say::turn(turn),
        (None, Some(UndoKind::Rewind)) => say::own_rewind(),
        (None, Some(UndoKind::Redo)) => say::own_redo(),
        (None, _) => say::own_undo(),
    };
    let mut parts = vec![name, age_of(call)];
    if !call.message.is_empty() {
        parts.push(Text::same(format!("“{}”", call.message)));
    }
    Text::joined(parts, " · ")
}

/// As in "5 minutes ago".
pub(super) fn age_of(call: &CallInfo) -> Text {
    age(Timestamp::now().duration_since(call.started).as_mins())
}

fn age(minutes: i64) -> Text {
    const HOUR: i64 = 60;
    const DAY: i64 = 24 * HOUR;
    match minutes {
        ..2 => say::just_now(),
        _ if minutes < 2 * HOUR => say::minutes_ago(minutes),
        _ if minutes < 2 * DAY => say::hours_ago(minutes / HOUR),
        _ => say::days_ago(minutes / DAY),
    }
}

/// What a call did that no undo takes back.
pub(super) fn lasting_effects(cx: &Context, record: &Record) -> Vec<Text> {
    let label = |name: &RelPath| cx.workspace.label(&record.workspace.join(name));
    let mut lines = Vec::new();
    if record.was_killed {
        lines.push(say::killed(&record.call.id));
    }
    let (repos, others): (Vec<_>, Vec<_>) =
        record.lost.iter().partition(|name| path::name(name.as_str()) == ".git");
    if !repos.is_empty() {
        lines.push(say::lost_history(some_of(repos.into_iter().map(label), MAX_NAMED)));
    }
    if !others.is_empty() {
        lines.push(say::lost(some_of(others.into_iter().map(label), MAX_NAMED)));
    }
    // A stash that a turn has made, and has then put back into the files, is no loss.
    let turn_start = || cx.notes_of(record.call.turn?).started.filter(|_| !record.files.is_empty());
    for change in &record.refs {
        if turn_start().is_some_and(|time| change.is_stash_since(&record.workspace, time)) {
            continue;
        }
        lines.extend(change.advice(&record.workspace, &label(&change.repo)));
    }
    if record.undoing.as_ref().is_some_and(|undoing| undoing.was_interrupted) {
        lines.push(say::interrupted(record.files.len()));
    }
    lines
}

/// The file's text before and after, or why that is not shown.
pub(super) fn texts(cx: &Context, net: &NetChange) -> Result<[String; 2], Text> {
    if net.steps.iter().any(|(record, change)| cx.is_secret_in(&record.workspace, change)) {
        return Err(say::secret());
    }
    match net.before().zip(net.after()).map(|(old, new)| (old.version, new.version)) {
        Some((old, new)) if old.is_same(&new) => Err(say::only_moved()),
        Some((old, new)) if old.id == new.id => {
            Err(match [old.mode, new.mode].map(|mode| format!("{:o}", mode & 0o7777)) {
                [old, new] if old == new => say::hiding_changed(),
                [old, new] => say::mode_changed(old, new),
            })
        }
        _ => {
            let texts = net.texts_up_to(&cx.services.ledger, u64::MAX)?;
            Ok(cx.versions_without_secrets(&net.file, texts))
        }
    }
}

#[test]
fn an_age_is_told_in_the_largest_unit_that_it_has_two_of() {
    for (minutes, expected) in [
        (-5, "just now"),
        (1, "just now"),
        (119, "119 minutes ago"),
        (120, "2 hours ago"),
        (48 * 60, "2 days ago"),
    ] {
        assert_eq!(age(minutes).english(), expected);
    }
}
