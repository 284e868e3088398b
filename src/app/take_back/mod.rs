//! The person's `undo`, `rewind` and `redo`, in a conversation and in a terminal alike.
//!
//! ```text
//! choose (which records) → plan → check against the preview → apply → answer
//! ```

mod answer;
mod choose;
mod missing;
pub(crate) mod preview;
mod subject;

pub(super) use answer::{for_agent, names};
use jiff::Timestamp;

use super::changes;
use super::view::View;
use crate::context::Context;
use crate::engine::problems;
use crate::gates::Occasion;
use crate::journal::{Entry, Event};
use crate::ledger::CallInfo;
use crate::ledger::change::UndoKind;
use crate::ledger::timeline::Timeline;
use crate::ledger::undo::{Choices, Request, Selection, Tolerance, Undone};
use crate::messages::{Text, take_back as say};
use crate::project::Freshness;
use crate::workspace::RealPath;

/// How often an undo is planned anew because another has come first.
const MAX_ATTEMPTS: usize = 5;

/// What the person has typed.
#[derive(Default)]
pub(crate) struct UndoCommand {
    pub kind: UndoKind,
    pub selection: Selection,
    /// The oldest turn that a rewind takes.
    pub to: Option<u64>,
    pub choices: Choices,
    /// The token of the preview that the person has confirmed.
    pub shown: Option<String>,
    pub is_partial: bool,
    pub is_dry_run: bool,
}

/// Where the person types, for the commands that an answer suggests.
#[derive(Clone, Copy)]
pub(crate) struct CommandOrigin<'a> {
    /// `/guard`, or the name of the program.
    pub program: &'a str,
    /// Where relative paths start.
    pub folder: &'a RealPath,
}

/// What an [`UndoCommand`] did, or on a dry run would do.
#[derive(Default)]
pub(crate) struct UndoResult {
    pub undone: Undone,
    /// What it is recorded as, if it was carried out.
    pub call: Option<CallInfo>,
    /// It reversed an undo, and so brought changes back.
    pub is_redo: bool,
    /// The answer first.
    pub lines: Vec<Text>,
    /// Those of `lines` that the lines of `--json` do not say.
    pub notes: Vec<Text>,
    /// Not all that was asked for could be done.
    pub falls_short: bool,
}

impl UndoResult {
    /// The result of a command that changed nothing, for the reasons in `notes`.
    fn unchanged(notes: Vec<Text>, falls_short: bool) -> Self {
        Self { lines: notes.clone(), notes, falls_short, ..Self::default() }
    }
}

/// A command, with the changes that it is about.
struct Undo<'a> {
    cx: &'a Context,
    command: &'a UndoCommand,
    timeline: &'a Timeline,
    request: Request<'a>,
}

impl<'a> Undo<'a> {
    fn new(
        cx: &'a Context,
        command: &'a UndoCommand,
        timeline: &'a Timeline,
    ) -> Result<Self, Text> {
        Ok(Self { cx, command, timeline, request: choose::request(cx, timeline, command)? })
    }

    fn dry_run(&self, choices: &Choices) -> Undone {
        let (ledger, config) = (&self.cx.services.ledger, &self.cx.config.ledger);
        ledger.plan_undo(self.timeline, &self.request, choices, config).outcome()
    }

    /// `None` if another undo has come first, so that this one must be planned anew.
    fn attempt(&self, origin: CommandOrigin) -> Result<Option<UndoResult>, Text> {
        let Self { cx, command, timeline, request } = self;
        let (ledger, config) = (&cx.services.ledger, &cx.config.ledger);
        if let Some(why) = self.still_running().or_else(|| self.wrong_turn(origin)) {
            return Ok(Some(UndoResult::unchanged(vec![why], true)));
        }
        // This comes before the token is checked. So a file that changes at any time since the
        // preview either spoils the token, or is no longer as it was planned.
        let plan = ledger.plan_undo(timeline, request, &command.choices, config);
        let tolerance = match &command.shown {
            Some(token) => match self.confirm(token) {
                Some(tolerance) => tolerance,
                None => return Ok(Some(UndoResult::unchanged(vec![say::stale()], true))),
            },
            None if command.kind == UndoKind::Undo || command.is_partial => Tolerance::Any,
            None => Tolerance::Unblocking,
        };
        if let Some(result) = self.nothing_to_do() {
            return Ok(Some(result));
        }
        let planned = plan.outcome();
        self.check_choices(&planned)?;
        if tolerance.refuses(&planned.left) {
            return Ok(Some(self.answer(planned.refused(), &tolerance, None, origin)));
        }
        if command.is_dry_run {
            return Ok(Some(self.answer(planned, &tolerance, None, origin)));
        }
        let Some(_lock) = ledger.lock_undos(&cx.started_in(), timeline)? else { return Ok(None) };
        let call = self.call();
        let undone = ledger.apply_undo(plan, request, &call, &tolerance, config)?;
        if !undone.changed.is_empty() {
            let paths = undone.changed.iter().map(|one| cx.workspace.label(&one.file)).collect();
            let CallInfo { tool, session, id, .. } = call.clone();
            cx.record(Entry { tool, session, call: id, paths, ..Entry::now(Event::Undo) });
        }
        Ok(Some(self.answer(undone, &tolerance, Some(call), origin)))
    }

    /// What the undo is recorded as.
    fn call(&self) -> CallInfo {
        let (started, last) = (Timestamp::now(), self.request.records.last());
        CallInfo {
            id: format!("undo-{:x}", started.as_microsecond()),
            started,
            session: last.map(|record| record.call.session.clone()).unwrap_or_default(),
            tool: "undo".to_owned(),
            ..CallInfo::default()
        }
    }
}

pub(crate) fn run(
    cx: &Context,
    command: &UndoCommand,
    origin: CommandOrigin,
) -> Result<UndoResult, Text> {
    for _ in 0..MAX_ATTEMPTS {
        let timeline = changes::timeline(cx, &command.selection.sessions);
        if let Some(result) = Undo::new(cx, command, &timeline)?.attempt(origin)? {
            return Ok(result);
        }
    }
    Err(crate::messages::ledger::undo_running())
}

/// A merge makes text that nobody has seen, so what the checks find in it is said at once. `view`
/// is of the conversation whose changes were taken back.
pub(crate) async fn problems_in_merged_files(view: View<'_>, undone: &Undone) -> Vec<String> {
    if !undone.changed.iter().any(|one| one.is_merged) {
        return Vec::new();
    }
    problems::refresh(view.cx, Freshness::Current).await;
    let listed = problems::list(view.cx, Occasion::Status).await;
    let is_merged = |file| undone.put_back(file).is_some_and(|one| one.is_merged);
    let merged = listed.iter().filter(|one| one.path.as_ref().is_some_and(is_merged));
    view.say_all(&problems::texts(merged))
}

/// `file` as one word of a command that is typed in `folder`.
pub(super) fn argument(cx: &Context, folder: &RealPath, file: &RealPath) -> String {
    let relative = folder.name_of(file).filter(|_| cx.workspace.real.holds(file));
    let word = match relative.as_ref().map(|name| name.as_str()) {
        None => file.to_string(),
        Some("") => ".".to_owned(),
        Some(name) if name.starts_with(['-', '~']) => format!("./{name}"),
        Some(name) => name.to_owned(),
    };
    if word.chars().all(|c| c.is_alphanumeric() || "./_-+".contains(c)) {
        word
    } else if !word.contains(['"', '$', '`', '\\', '!']) {
        // Unlike single quotes, these mean the same to cmd.exe as to the other shells.
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', "'\"'\"'"))
    }
}
