//! The `/guard` command, which acts on its own conversation alone.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::overview::Overview;
use super::{changes, grants, status};
use crate::engine::{Engine, problems};
use crate::gates::Context;
use crate::gates::grants::Scope;
use crate::gates::review::rule_files;
use crate::journal::GateName;
use crate::ledger::undo::{SessionFilter, UndoSelection};
use crate::messages::{Text, grants as grant, host, ledger as say};
use crate::project::Freshness;
use crate::sys::call::{HostNotice, Place};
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
    notice: Option<HostNotice>,
}

pub(crate) async fn run(engine: &Engine, typed: Typed) -> Reply {
    leave_event_loop().await;
    let cx = engine.builder.conversation(typed.place).await;
    let (verb, rest) = first_word(&typed.input);
    let request = || UndoRequest::read(&cx, &words(&cx, rest)?);
    let reply = match verb.as_str() {
        "changes" | "undo" if cx.is_remote() => Err(host::remote()),
        "changes" => blocking(|| Ok(list(&cx, &request()?.selection))).await,
        "undo" => blocking(|| undo(&cx, &request()?)).await,
        "allow" if rest.is_empty() => Ok(granted(&cx, &cx.grants.scopes, grant::allowed)),
        "allow" => grants::allow(&cx, rest).map(|scopes| {
            let told = Text::lines(scopes.iter().map(|scope| grant::tell_model(scope.describe())));
            let notice = Some(HostNotice::new(GateName::tag(None), &cx.say(&told)));
            Reply { notice, ..granted(&cx, &scopes, grant::allowed) }
        }),
        "revoke" => grants::revoke(&cx, rest).map(|scopes| granted(&cx, &scopes, grant::revoked)),
        other => {
            problems::look_around(&cx, Freshness::Current).await;
            let mut notes = status::linked(&cx).await;
            if cx.config.review_row.enabled {
                notes.extend(blocking(|| rule_files::Size::largest(&cx).note()).await);
            }
            let mut lines = Overview::of(&cx).await.lines(notes);
            lines.extend((!matches!(other, "" | "status")).then(say::usage));
            Ok(Reply { text: text_of(&cx, lines), ..Reply::default() })
        }
    };
    cx.state.flush().await;
    reply.unwrap_or_else(|why| Reply { failed: true, text: cx.say(&why), notice: None })
}

/// In lower case, and the rest as it was typed.
pub(super) fn first_word(typed: &str) -> (String, &str) {
    let (word, rest) = typed.trim().split_once(char::is_whitespace).unwrap_or((typed.trim(), ""));
    (word.to_lowercase(), rest.trim())
}

pub(super) fn words(cx: &Context, typed: &str) -> Result<Vec<String>, Text> {
    // In a Windows path, a backslash escapes nothing.
    let typed = if cx.workspace.windows { &typed.replace('\\', "/") } else { typed };
    shlex::split(typed).ok_or_else(say::usage)
}

fn granted(cx: &Context, scopes: &[Scope], line: fn(Text) -> Text) -> Reply {
    let mut lines: Vec<_> = scopes.iter().map(|scope| line(scope.describe())).collect();
    lines.extend(scopes.is_empty().then(grant::none));
    Reply { text: text_of(cx, lines), ..Reply::default() }
}

struct UndoRequest {
    selection: UndoSelection,
    dry_run: bool,
}

impl UndoRequest {
    fn read(cx: &Context, words: &[String]) -> Result<Self, Text> {
        let sessions = SessionFilter::Exactly(cx.place.root.clone());
        let mut request = Self {
            selection: UndoSelection { sessions, ..UndoSelection::default() },
            dry_run: false,
        };
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match word.as_str() {
                "--dry-run" => request.dry_run = true,
                "--call" => {
                    request.selection.calls.push(words.next().ok_or_else(say::usage)?.clone());
                }
                "--turn" => {
                    let turn = words.next().and_then(|turn| turn.parse().ok());
                    request.selection.turn = Some(turn.ok_or_else(say::usage)?);
                }
                flag if flag.starts_with("--") => return Err(say::usage()),
                typed => {
                    let name = changes::followed_path(cx, &cx.workspace.root, typed)?;
                    request.selection.paths.push(name);
                }
            }
        }
        Ok(request)
    }
}

fn text_of(cx: &Context, mut lines: Vec<Text>) -> String {
    // The last line may say how to reverse an undo.
    if lines.len() > MAX_LINES {
        let cut = MAX_LINES - 2..lines.len() - 1;
        lines.splice(cut.clone(), [say::more_lines(cut.len())]);
    }
    cx.say(&Text::lines(lines))
}

/// Newest first.
fn list(cx: &Context, selection: &UndoSelection) -> Reply {
    let records = selection.list(changes::records(cx));
    let files: HashSet<_> = records
        .iter()
        .flat_map(|record| record.files.iter().map(|change| record.workspace.join(&change.path)))
        .collect();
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
            let tracker = cx.services.ledger.tracker(&record.workspace);
            for change in &record.files {
                let parts = [
                    Text::same("   "),
                    changes::verb(change),
                    changes::describe(cx, &tracker, change),
                ];
                lines.push(Text::joined(parts, " "));
            }
        }
    }
    Reply { text: text_of(cx, lines), ..Reply::default() }
}

fn undo(cx: &Context, request: &UndoRequest) -> Result<Reply, Text> {
    let done = changes::undo_for_person(cx, &request.selection, request.dry_run)?;
    let notice = (!request.dry_run && !done.undone.changed.is_empty()).then(|| {
        let text = cx.say(&say::person_undid(changes::names(&done.undone)));
        HostNotice::new(GateName::tag(None), &text)
    });
    Ok(Reply { failed: false, text: text_of(cx, done.lines("/guard undo")), notice })
}
