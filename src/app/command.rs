//! The `/guard` command, which acts on its own conversation alone.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::overview::Overview;
use super::take_back::{self, Order};
use super::{changes, grants, init, status};
use crate::context::Context;
use crate::engine::turn::report::Report;
use crate::engine::{Engine, problems};
use crate::gates::review::rule_files;
use crate::ledger::change::UndoKind;
use crate::ledger::undo::{Selection, SessionFilter};
use crate::messages::{Language, Text, grants as grant, host, ledger as say};
use crate::project::Freshness;
use crate::sys::call::{HostNotice, Place};
use crate::sys::text::pattern;

/// A result is one row of the conversation.
const MAX_LINES: usize = 200;

#[derive(Deserialize)]
pub(crate) struct Typed {
    place: Place,
    /// What follows `/guard`.
    input: String,
}

#[derive(Serialize)]
pub(crate) struct Reply {
    failed: bool,
    text: String,
    /// What the model must be told.
    notice: Option<HostNotice>,
}

/// A reply before it is put in a language.
#[derive(Default)]
struct Answer {
    failed: bool,
    lines: Vec<Text>,
    for_model: Option<Text>,
}

impl From<Vec<Text>> for Answer {
    fn from(lines: Vec<Text>) -> Self {
        Self { lines, ..Self::default() }
    }
}

pub(crate) async fn run(engine: &Engine, typed: Typed) -> Reply {
    let cx = engine.builder.conversation(typed.place).await;
    // The GUI's buttons end their commands with its language.
    let (input, language) = match typed.input.rsplit_once(" --lang ") {
        Some((input, tag @ ("en" | "zh"))) => (input, Language::named(tag)),
        _ => (typed.input.as_str(), cx.language()),
    };
    let answer = answer(&cx, input).await;
    cx.state.flush();
    let Answer { failed, mut lines, for_model } =
        answer.unwrap_or_else(|why| Answer { failed: true, ..vec![why].into() });
    // The last line may say how to reverse an undo.
    if lines.len() > MAX_LINES {
        let cut = MAX_LINES - 2..lines.len() - 1;
        lines.splice(cut.clone(), [say::more_lines(cut.len())]);
    }
    let text = cx.services.host_gaps.with_command_name(Text::lines(lines).say(language));
    let notice = for_model.map(|told| HostNotice::new(&cx.say(&told)));
    Reply { failed, text, notice }
}

async fn answer(cx: &Context, input: &str) -> Result<Answer, Text> {
    let (verb, rest) = first_word(input);
    let request = || read_order(cx, &verb, &words(cx, rest)?);
    match verb.as_str() {
        "changes" | "undo" | "rewind" | "redo" | "init" if cx.is_remote() => Err(host::remote()),
        "changes" => Ok(list(cx, &request()?.selection).into()),
        "undo" | "rewind" | "redo" => undo(cx, &request()?),
        "allow" if rest.is_empty() => Ok(granted(grants::list(cx))),
        "allow" => grants::allow(cx, rest).map(|allowed| Answer {
            for_model: Some(Text::lines(allowed.iter().map(grant::tell_model))),
            ..granted(allowed.iter().map(grant::allowed).collect())
        }),
        "revoke" => grants::revoke(cx, rest)
            .map(|ended| granted(ended.iter().map(grant::revoked).collect())),
        "init" if rest.is_empty() => init::run(cx, cx.language()).map(Answer::from),
        other => {
            problems::refresh(cx, Freshness::Current).await;
            let mut notes = status::linked(cx).await;
            if cx.config.review_row.enabled {
                notes.extend(rule_files::Size::largest(cx).note());
            }
            let report = Report::latest(cx)
                .filter(|report| !report.is_empty() || report.test_command.is_some());
            let mut lines = Overview::of(cx).await.lines(report.as_ref(), notes);
            lines.extend((!matches!(other, "" | "status")).then(say::usage));
            Ok(lines.into())
        }
    }
}

/// In lower case, and the rest as it was typed.
pub(super) fn first_word(typed: &str) -> (String, &str) {
    let (word, rest) = typed.trim().split_once(char::is_whitespace).unwrap_or((typed.trim(), ""));
    (word.to_lowercase(), rest.trim())
}

pub(super) fn words(cx: &Context, typed: &str) -> Result<Vec<String>, Text> {
    // In a Windows path, a backslash escapes nothing.
    let typed = if cx.workspace.windows { &typed.replace('\\', "/") } else { typed };
    // Nor does `#` start a comment.
    shlex::split(&pattern!(r"(^|\s)#").replace_all(typed, r"$1\#")).ok_or_else(say::usage)
}

fn granted(mut lines: Vec<Text>) -> Answer {
    lines.extend(lines.is_empty().then(grant::none));
    lines.into()
}

fn read_order(cx: &Context, verb: &str, words: &[String]) -> Result<Order, Text> {
    let kind = match verb {
        "rewind" => UndoKind::Rewind,
        "redo" => UndoKind::Redo,
        _ => UndoKind::Undo,
    };
    let sessions = SessionFilter::Exactly(cx.place.root.clone());
    let selection = Selection { sessions, ..Selection::default() };
    let (mut order, mut words) = (Order { kind, selection, ..Order::default() }, words.iter());
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or_else(say::usage);
        let number =
            |typed: &String| typed.trim_start_matches('#').parse().map_err(|_| say::usage());
        match (word.as_str(), kind) {
            ("--dry-run", _) => order.is_dry_run = true,
            ("--partial", UndoKind::Rewind | UndoKind::Redo) => order.is_partial = true,
            ("--to", UndoKind::Rewind) => order.to = Some(number(value()?)?),
            ("--call", UndoKind::Undo) => order.selection.calls.push(value()?.clone()),
            ("--turn", UndoKind::Undo) => order.selection.turn = Some(number(value()?)?),
            (typed, UndoKind::Undo) if !typed.starts_with("--") => {
                order.selection.paths.push(changes::followed_path(cx, &cx.workspace.root, typed)?);
            }
            _ => return Err(say::usage()),
        }
    }
    Ok(order)
}

/// Newest first.
fn list(cx: &Context, selection: &Selection) -> Vec<Text> {
    let timeline = changes::timeline(cx, &selection.sessions);
    let records = selection.list(&timeline.records);
    let files: HashSet<_> = records
        .iter()
        .flat_map(|record| record.files.iter().map(|change| record.workspace.join(&change.path)))
        .collect();
    let calls: HashSet<_> = records.iter().map(|record| &record.call.id).collect();
    let mut lines = vec![if records.is_empty() {
        changes::nothing_recorded(cx)
    } else {
        say::changes_summary(files.len(), calls.len())
    }];
    for turn in records.chunk_by(|one, other| one.call.shares_turn_with(&other.call)).rev() {
        lines.extend(turn.first().map(|record| changes::turn_line(&timeline, record)));
        for record in turn {
            lines.push(Text::same(format!("  {}", changes::call_heading(&record.call))));
            let tracker = cx.services.ledger.tracker(&record.workspace);
            for change in &record.files {
                let parts = [
                    Text::same("   "),
                    crate::messages::ledger::verb(change.verb()),
                    changes::describe(cx, &tracker, record, change),
                ];
                lines.push(Text::joined(parts, " "));
            }
            let lasting = changes::lasting_effects(cx, record).into_iter();
            lines.extend(lasting.map(|line| Text::joined([Text::same("   "), line], " ")));
        }
    }
    lines
}

fn undo(cx: &Context, order: &Order) -> Result<Answer, Text> {
    let report = take_back::run(cx, order, "/guard")?;
    let for_model = (!order.is_dry_run && !report.undone.changed.is_empty()).then(|| {
        let files = take_back::names(cx, &report.undone);
        if order.kind == UndoKind::Redo {
            say::person_redid(files)
        } else {
            say::person_undid(files)
        }
    });
    let was_not_tried = report.falls_short && report.undone.left.is_empty();
    let failed = report.undone.is_refused || was_not_tried;
    Ok(Answer { failed, lines: report.lines, for_model })
}
