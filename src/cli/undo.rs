//! `undo`, `rewind` and `redo`.

use serde::Serialize;

use super::changes::{WorkspaceChanges, typed_in};
use super::output::{Output, Tone};
use super::{Invocation, Outcome, ProjectOptions};
use crate::app::arguments::{RedoArguments, RewindArguments, UndoArguments};
use crate::app::take_back::{self, CommandOrigin, UndoCommand, UndoResult};
use crate::app::view::View;
use crate::context::Context;
use crate::ledger::undo::{PutBack, SessionFilter};
use crate::messages::Text;
use crate::sys::host::warn;

#[derive(clap::Args)]
pub(super) struct UndoOptions {
    #[command(flatten)]
    changes: WorkspaceChanges,
    #[command(flatten)]
    arguments: UndoArguments,
}

#[derive(clap::Args)]
pub(super) struct RewindOptions {
    #[command(flatten)]
    arguments: RewindArguments,
    /// The conversation whose id contains this [default: the workspace's newest]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    scope: ProjectOptions,
}

#[derive(clap::Args)]
pub(super) struct RedoOptions {
    #[command(flatten)]
    arguments: RedoArguments,
    /// The conversation whose id contains this [default: any of the workspace]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    scope: ProjectOptions,
}

/// A line of `--json`.
#[derive(Serialize)]
struct FileLine<'a> {
    path: String,
    #[serde(flatten)]
    result: FileResult<'a>,
}

/// `call` is the id that the undo is recorded under, and `None` on a dry run.
#[derive(Serialize)]
#[serde(tag = "result", rename_all = "lowercase")]
enum FileResult<'a> {
    Restored { call: Option<&'a str> },
    Removed { call: Option<&'a str> },
    Left { reason: String },
    Skipped,
}

pub(super) async fn undo(
    options: &UndoOptions,
    output: &Output,
    invocation: &Invocation,
) -> Outcome {
    let cx = options.changes.context(invocation).await?;
    let selection = options.changes.selection(&cx)?;
    let result = run(&cx, |from| options.arguments.command(&cx, from, selection))?;
    report(&cx, &result, &options.changes.scope.nearest(invocation)?, output, invocation).await
}

pub(super) async fn rewind(
    options: &RewindOptions,
    output: &Output,
    invocation: &Invocation,
) -> Outcome {
    let scope = options.scope.nearest(invocation)?;
    let session = scope.conversation(invocation, options.session.as_deref())?;
    let cx = scope.stored_context(invocation, session.clone()).await?;
    let sessions = SessionFilter::Exactly(session);
    let result = run(&cx, |from| options.arguments.command(&cx, from, sessions))?;
    report(&cx, &result, &scope, output, invocation).await
}

pub(super) async fn redo(
    options: &RedoOptions,
    output: &Output,
    invocation: &Invocation,
) -> Outcome {
    let scope = options.scope.nearest(invocation)?;
    // A bare `undo` acts on the whole workspace, so a bare `redo` looks for it there.
    let sessions = match options.session.as_deref() {
        None => SessionFilter::All,
        typed => SessionFilter::Exactly(scope.conversation(invocation, typed)?),
    };
    let cx = scope.context(invocation).await?;
    let result = run(&cx, |from| options.arguments.command(&cx, from, sessions))?;
    report(&cx, &result, &scope, output, invocation).await
}

/// `command` is given the folder that relative paths start at.
fn run(
    cx: &Context,
    command: impl FnOnce(&str) -> Result<UndoCommand, Text>,
) -> Result<UndoResult, String> {
    let folder = &typed_in(cx);
    let origin = CommandOrigin { program: crate::config::PACKAGE, folder };
    let result = command(folder).and_then(|command| take_back::run(cx, &command, origin));
    result.map_err(|why| why.for_terminal())
}

/// Prints the answer, and then what the checks find in the files that were merged.
async fn report(
    cx: &Context,
    result: &UndoResult,
    scope: &ProjectOptions,
    output: &Output,
    invocation: &Invocation,
) -> Outcome {
    if output.json {
        print_json(cx, result, output);
    } else {
        for line in &result.lines {
            output.line(Tone::Plain, &line.for_terminal());
        }
    }
    let has_merged = result.undone.changed.iter().any(|one| one.is_merged);
    if let Some(call) = result.call.as_ref().filter(|_| has_merged) {
        let cx = scope.stored_context(invocation, call.session.clone()).await?;
        let view = View::in_terminal(&cx);
        for problem in take_back::problems_in_merged_files(view, &result.undone).await {
            if output.json {
                warn(&problem);
            } else {
                output.row(Tone::Plain, "", &problem);
            }
        }
    }
    Ok(result.falls_short)
}

fn print_json(cx: &Context, UndoResult { undone, call, notes, .. }: &UndoResult, output: &Output) {
    let call = call.as_ref().map(|call| &*call.id);
    let print =
        |file: &str, result| output.value(&FileLine { path: cx.workspace.label(file), result });
    for PutBack { file, exists, .. } in &undone.changed {
        print(
            file,
            if *exists { FileResult::Restored { call } } else { FileResult::Removed { call } },
        );
    }
    for left in &undone.left {
        print(&left.file, FileResult::Left { reason: left.why.for_terminal() });
    }
    for file in &undone.doubtful {
        print(file, FileResult::Skipped);
    }
    for note in notes {
        warn(&note.for_terminal());
    }
}
