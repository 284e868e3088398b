//! `changes`: what agents' calls have changed in a workspace, by turn and call.

use serde_json::{Value, json};

use super::output::{Output, Tone};
use super::{Invocation, Outcome, ProjectOptions, absolute};
use crate::app::changes;
use crate::context::Context;
use crate::ledger::timeline::Timeline;
use crate::ledger::undo::{self, Selection, SessionFilter};
use crate::ledger::{FileChange, Record};
use crate::messages::Text;
use crate::sys::call::Place;
use crate::workspace::disk;

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    which: Which,
    /// Show each change as a unified diff
    #[arg(long)]
    diff: bool,
}

/// Which changes a command is about.
#[derive(clap::Args)]
pub(super) struct Which {
    /// Only these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Only this call; may be given several times
    #[arg(long, value_name = "ID")]
    call: Vec<String>,
    /// Only conversations whose id contains this
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    scope: ProjectOptions,
}

impl Which {
    pub(super) async fn context(&self, setting: &Invocation) -> Result<Context, String> {
        let scope = self.scope.nearest(setting)?;
        // The newest conversation knows what the ledger could not follow.
        let root = scope.conversation(setting, None)?;
        match scope.builder(setting)?.stored(Place { root, ..scope.place() }).await {
            Ok(cx) => Ok(cx),
            Err(_) => scope.context(setting).await,
        }
    }

    /// Paths are from the current folder, or from the workspace when that is elsewhere.
    pub(super) fn selection(&self, cx: &Context) -> Result<Selection, String> {
        let here = disk::resolve(&absolute("."));
        let from =
            if cx.workspace.real.name_of(&here).is_some() { &here } else { &cx.workspace.real };
        let paths = self.paths.iter().map(|typed| changes::followed_path(cx, from, typed));
        Ok(Selection {
            turn: None,
            paths: paths.collect::<Result<_, _>>().map_err(|why| why.for_terminal())?,
            calls: self.call.clone(),
            sessions: self.session.clone().map_or(SessionFilter::All, SessionFilter::Like),
        })
    }
}

pub(super) async fn run(options: &Options, output: &Output, setting: &Invocation) -> Outcome {
    let cx = options.which.context(setting).await?;
    let timeline = changes::timeline(&cx, &SessionFilter::All);
    let records = options.which.selection(&cx)?.list(&timeline.records);
    if records.is_empty() && !output.json {
        output.row(Tone::Plain, "", &changes::nothing_recorded(&cx).for_terminal());
    }
    for turn in records.chunk_by(|one, other| one.call.shares_turn_with(&other.call)) {
        if let Some(first) = turn.first().filter(|_| !output.json) {
            output.line(Tone::Doubtful, &changes::turn_line(&timeline, first).for_terminal());
        }
        for record in turn {
            if !output.json {
                output.line(Tone::Plain, &format!("  {}", changes::call_heading(&record.call)));
            }
            let tracker = cx.services.ledger.tracker(&record.workspace);
            for change in &record.files {
                let diff = options.diff.then(|| changes::diff(&cx, record, change));
                let name = cx.workspace.label(&tracker.root.join(&change.path));
                if output.json {
                    output.value(&as_json(&cx, &timeline, record, change, diff));
                } else {
                    let (verb, file) = (
                        crate::messages::ledger::verb(change.verb()),
                        changes::describe(&cx, &tracker, record, change),
                    );
                    output.line(
                        Tone::Plain,
                        &format!("    {:<9}{}", verb.for_terminal(), file.for_terminal()),
                    );
                    show_diff(output, &name, diff);
                }
            }
            for line in changes::lasting_effects(&cx, record).iter().filter(|_| !output.json) {
                output.line(Tone::Plain, &format!("    {}", line.for_terminal()));
            }
        }
    }
    Ok(false)
}

fn as_json(
    cx: &Context,
    timeline: &Timeline,
    record: &Record,
    change: &FileChange,
    diff: Option<Result<String, Text>>,
) -> Value {
    let (call, name) = (&record.call, cx.workspace.label(&record.workspace.join(&change.path)));
    let why_not = undo::why_not(&cx.services.ledger.tracker(&record.workspace), record, change);
    let mut line = json!({
        "call": call.id,
        "path": name,
        "change": change.verb(),
        "undoable": why_not.is_none(),
        "reason": why_not.map(|why| why.for_terminal()),
        "origin": change.origin,
        "named": change.named,
        "before": change.before.map(|before| before.owner),
        "after": change.after.map(|after| after.owner),
        "session": call.session,
        "turn": call.turn,
        "message": call.message,
        "stands": timeline.stands(record, &change.path),
        "tool": call.tool,
        "ts": format!("{:.3}", call.started),
    });
    if let (Some(diff), Some(fields)) = (diff, line.as_object_mut()) {
        fields.insert("diff".to_owned(), json!(diff.ok()));
    }
    line
}

fn show_diff(output: &Output, name: &str, diff: Option<Result<String, Text>>) {
    match diff {
        None => {}
        Some(Err(why)) => output.line(Tone::Plain, &format!("      {}", why.for_terminal())),
        Some(Ok(hunks)) => {
            let headers = format!("--- a/{name}\n+++ b/{name}");
            for line in headers.lines().chain(hunks.lines()) {
                let tone = match line.chars().next() {
                    Some('+') => Tone::Good,
                    Some('-') => Tone::Bad,
                    _ => Tone::Plain,
                };
                output.line(tone, line);
            }
        }
    }
}
