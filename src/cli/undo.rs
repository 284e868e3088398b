//! `undo`, `rewind` and `redo`.

use serde_json::json;

use super::changes::Which;
use super::output::{Output, Tone};
use super::{Invocation, Outcome, ProjectOptions};
use crate::app::take_back::{self, Order, Report};
use crate::context::Context;
use crate::ledger::change::UndoKind;
use crate::ledger::undo::{Selection, SessionFilter};
use crate::sys::host::warn;

#[derive(clap::Args)]
pub(super) struct UndoOptions {
    #[command(flatten)]
    which: Which,
    /// Say what would be put back, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub(super) struct RewindOptions {
    /// Take back this turn and all after it
    #[arg(long, value_name = "N")]
    pub to: Option<u64>,
    #[command(flatten)]
    pub step: StepOptions,
}

/// What a step back and a step forward share.
#[derive(clap::Args)]
pub(super) struct StepOptions {
    /// Do the rest, even if a file has a conflict or lacks a copy
    #[arg(long)]
    partial: bool,
    /// Say what would be put back, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// The conversation whose id contains this [default: the workspace's newest]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    scope: ProjectOptions,
}

pub(super) async fn undo(options: &UndoOptions, output: &Output, setting: &Invocation) -> Outcome {
    let cx = options.which.context(setting).await?;
    let selection = options.which.selection(&cx)?;
    run(&cx, &Order { selection, is_dry_run: options.dry_run, ..Order::default() }, output)
}

pub(super) async fn step(
    kind: UndoKind,
    to: Option<u64>,
    options: &StepOptions,
    output: &Output,
    setting: &Invocation,
) -> Outcome {
    let scope = options.scope.nearest(setting)?;
    // A bare `undo` acts on the whole workspace, so a bare `redo` looks for it there.
    let sessions = match &options.session {
        None if kind == UndoKind::Redo => SessionFilter::All,
        typed => SessionFilter::Exactly(scope.conversation(setting, typed.as_deref())?),
    };
    let selection = Selection { sessions, ..Selection::default() };
    let order =
        Order { kind, selection, to, is_partial: options.partial, is_dry_run: options.dry_run };
    run(&scope.context(setting).await?, &order, output)
}

fn run(cx: &Context, order: &Order, output: &Output) -> Outcome {
    let report =
        take_back::run(cx, order, crate::config::PACKAGE).map_err(|why| why.for_terminal())?;
    if output.json {
        as_json(cx, &report, output);
    } else {
        for line in &report.lines {
            output.line(Tone::Plain, &line.for_terminal());
        }
    }
    Ok(report.falls_short)
}

fn as_json(cx: &Context, Report { undone, call, notes, .. }: &Report, output: &Output) {
    for (file, exists) in &undone.changed {
        let result = if *exists { "restored" } else { "removed" };
        output.value(&json!({ "path": cx.workspace.label(file), "result": result, "call": call }));
    }
    for left in &undone.left {
        let (path, reason) = (cx.workspace.label(&left.file), left.why.for_terminal());
        output.value(&json!({ "path": path, "result": "left", "reason": reason }));
    }
    for file in &undone.not_the_agents {
        output.value(&json!({ "path": cx.workspace.label(file), "result": "skipped" }));
    }
    for note in notes {
        warn(&note.for_terminal());
    }
}
