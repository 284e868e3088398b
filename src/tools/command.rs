//! The `/guard` command, which acts on its own conversation alone.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{changes, status};
use crate::engine::Engine;
use crate::gates::Case;
use crate::journal::GateName;
use crate::ledger::undo::{Selection, Sessions};
use crate::messages::{Text, ledger as say};
use crate::sys::call::{Call, Context, Place};
use crate::sys::runtime::{blocking, leave_event_loop};

/// A result is one row of the conversation.
const MAX_LINES: usize = 200;

#[derive(Deserialize)]
pub(crate) struct Typed {
    place: Place,
    /// What follows `/guard`.
    input: String,
}

#[derive(Default, Serialize)]
pub(crate) struct Reply {
    failed: bool,
    text: String,
    /// What the model must be told.
    notice: Option<Context>,
}

pub(crate) async fn run(engine: &Engine, typed: Typed) -> Reply {
    leave_event_loop().await;
    let case = engine
        .cases
        .of(Call { place: typed.place, tool: super::STATUS.to_owned(), ..Call::default() })
        .await;
    case.state.refresh().await;
    // In a Windows path, a backslash escapes nothing.
    let input = if case.workspace.windows { typed.input.replace('\\', "/") } else { typed.input };
    let status = status::report(&case, case.language()).await;
    let reply = blocking(|| {
        let words = shlex::split(&input).ok_or_else(say::usage)?;
        let (verb, rest) =
            words.split_first().map_or(("status", &[][..]), |(verb, rest)| (verb, rest));
        match verb.to_lowercase().as_str() {
            "changes" => Ok(list(&case, &Request::read(&case, rest)?.selection)),
            "undo" => undo(&case, &Request::read(&case, rest)?),
            other => {
                let mut text = status.text();
                if other != "status" {
                    text = format!("{text}\n{}", case.say(&say::usage()));
                }
                Ok(Reply { text, ..Reply::default() })
            }
        }
    });
    reply.await.unwrap_or_else(|why| Reply { failed: true, text: case.say(&why), notice: None })
}

struct Request {
    selection: Selection,
    dry_run: bool,
}

impl Request {
    fn read(case: &Case, words: &[String]) -> Result<Self, Text> {
        let sessions = Sessions::Exactly(case.call.place.root.clone());
        let mut request =
            Self { selection: Selection { sessions, ..Selection::default() }, dry_run: false };
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match word.as_str() {
                "--dry-run" => request.dry_run = true,
                "--call" => {
                    request.selection.calls.push(words.next().ok_or_else(say::usage)?.clone());
                }
                flag if flag.starts_with("--") => return Err(say::usage()),
                typed => {
                    let name = changes::name_in_workspace(case, &case.workspace.root, typed)?;
                    request.selection.paths.push(name);
                }
            }
        }
        Ok(request)
    }
}

fn text_of(case: &Case, mut lines: Vec<Text>) -> String {
    // The last line may say how to reverse an undo.
    if lines.len() > MAX_LINES {
        let cut = MAX_LINES - 2..lines.len() - 1;
        lines.splice(cut.clone(), [say::more_lines(cut.len())]);
    }
    case.say(&Text::lines(lines))
}

/// Newest first.
fn list(case: &Case, selection: &Selection) -> Reply {
    let tracker = case.services.ledger.tracker(&case.workspace.real);
    tracker.look_at_jobs(None);
    let records = selection.list(tracker.records());
    let files: HashSet<_> =
        records.iter().flat_map(|record| &record.files).map(|change| &change.path).collect();
    let calls: HashSet<_> = records.iter().map(|record| &record.call.id).collect();
    let mut lines = vec![if records.is_empty() {
        say::no_changes()
    } else {
        say::changes_summary(files.len(), calls.len())
    }];
    for turn in records.chunk_by(|one, other| one.call.shares_turn_with(&other.call)).rev() {
        lines.extend(turn.first().map(|record| changes::turn_heading(&record.call)));
        for record in turn {
            lines.push(Text::same(format!("  {}", changes::call_heading(&record.call))));
            for change in &record.files {
                let parts =
                    [Text::same("   "), changes::verb(change), changes::describe(&tracker, change)];
                lines.push(Text::joined(parts, " "));
            }
        }
    }
    Reply { text: text_of(case, lines), ..Reply::default() }
}

fn undo(case: &Case, request: &Request) -> Result<Reply, Text> {
    let done = changes::undo_for_person(case, &request.selection, request.dry_run)?;
    let notice = (!request.dry_run && !done.undone.changes.is_empty()).then(|| {
        let text = case.say(&say::person_undid(changes::names(&done.undone)));
        Context::new(GateName::tag(None), &text)
    });
    Ok(Reply { failed: false, text: text_of(case, done.lines("/guard undo")), notice })
}
