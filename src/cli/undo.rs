//! `undo`: takes back the last turn that changed files, or the chosen calls.

use serde_json::json;

use super::changes::Which;
use super::output::{Output, Tone};
use super::{Invocation, Outcome};
use crate::messages::ledger as say;
use crate::tools::changes::{self, PersonsUndo};

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    which: Which,
    /// Say what would be put back, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) async fn run(options: &Options, output: &Output, setting: &Invocation) -> Outcome {
    let cx = options.which.context(setting).await?;
    let selection = options.which.selection(&cx)?;
    let done = changes::undo_for_person(&cx, &selection, options.dry_run)
        .map_err(|why| why.for_terminal())?;
    if output.json {
        as_json(&done, output);
    } else {
        for line in done.lines("dsh-strict-guard undo") {
            output.line(Tone::Plain, &line.for_terminal());
        }
    }
    Ok(!done.undone.left.is_empty())
}

fn as_json(PersonsUndo { undone, call, .. }: &PersonsUndo, output: &Output) {
    let id = call.as_ref().map(|call| &call.id);
    for (path, exists) in &undone.changed {
        let result = if *exists { "restored" } else { "removed" };
        output.value(&json!({ "path": path, "result": result, "call": id }));
    }
    for (path, why) in &undone.left {
        output.value(&json!({ "path": path, "result": "left", "reason": why.for_terminal() }));
    }
    for path in &undone.not_the_agents {
        output.value(&json!({ "path": path, "result": "skipped" }));
    }
    for note in [undone.moved_head.then(say::moved_head), undone.moved_index.then(say::moved_index)]
        .iter()
        .flatten()
    {
        crate::sys::host::warn(&note.for_terminal());
    }
}
