//! The `/guard` command, which acts on its own conversation alone.

pub(super) mod parse;

use parse::{Command, Parsed};
use serde::{Deserialize, Serialize};

use super::status::Status;
use super::take_back::{self, CommandOrigin, UndoCommand};
use super::view::View;
use super::{change_list, doctor, grants, init, overview, status_tool, trust};
use crate::engine::{Engine, problems};
use crate::gates::review::rule_files;
use crate::grants::offers;
use crate::ledger::undo::Selection;
use crate::messages::{Language, Text, grants as grant, host, ledger as say, take_back as told};
use crate::project::Freshness;
use crate::sys::call::{HostNotice, Place};

/// A reply is one row of the conversation, so it is kept short.
const MAX_LINES: usize = 200;

#[derive(Deserialize)]
pub(crate) struct Typed {
    place: Place,
    /// What follows `/guard`.
    input: String,
    /// The GUI's language, for a conversation in which the person has said nothing yet.
    locale: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Reply {
    failed: bool,
    text: String,
    /// What the model must be told.
    notice: Option<HostNotice>,
}

impl Reply {
    fn new(view: View, mut lines: Vec<String>) -> Self {
        // The last line is kept, since it may say how to reverse an undo.
        if lines.len() > MAX_LINES {
            let cut = MAX_LINES - 2..lines.len() - 1;
            lines.splice(cut.clone(), [view.say(&say::more_lines(cut.len()))]);
        }
        Self { failed: false, text: lines.join("\n"), notice: None }
    }

    fn saying(view: View, lines: &[Text]) -> Self {
        Self::new(view, view.say_all(lines))
    }

    /// The model is told in the conversation's language, which may not be the GUI's.
    fn telling_model(self, view: View, told: &Text) -> Self {
        Self { notice: Some(HostNotice::new(&view.cx.say(told))), ..self }
    }
}

pub(crate) async fn run(engine: &Engine, typed: Typed) -> Reply {
    let cx = &engine.builder.conversation(typed.place).await;
    // The GUI's buttons give its language first, since all that follows `allow run` is a command.
    let (flag, rest) = parse::first_word(&typed.input);
    let (tag, rest) = parse::first_word(rest);
    let of_gui = typed.locale.as_deref().filter(|_| cx.revision() == 0).map(Language::named);
    let (input, language) = match (flag.as_str(), tag.as_str()) {
        ("--lang", "en" | "zh") => (rest, Language::named(&tag)),
        _ => (typed.input.as_str(), of_gui.unwrap_or_else(|| cx.language())),
    };
    let view = View { cx, language };
    let reply = answer(view, input).await;
    cx.state.flush();
    reply.unwrap_or_else(|why| Reply { failed: true, ..Reply::saying(view, &[why]) })
}

async fn answer(view: View<'_>, input: &str) -> Result<Reply, Text> {
    let cx = view.cx;
    let command = match parse::parse(cx, input)? {
        Parsed::Command(command) => command,
        Parsed::Help(help) => return Ok(Reply::saying(view, &[help])),
    };
    match command {
        Command::Status => Ok(status(view).await),
        Command::Allow { line: None } => Ok(of_grants(view, &grants::list(cx))),
        Command::Allow { line: Some(line) } => {
            let allowed = grants::allow(cx, &line)?;
            let reply = of_grants(view, &allowed.iter().map(grant::allowed).collect::<Vec<_>>());
            Ok(reply.telling_model(view, &Text::lines(allowed.iter().map(grant::tell_model))))
        }
        Command::Revoke { line } => {
            let ended = grants::revoke(cx, &line.unwrap_or_default())?;
            let kept = grants::lasting_in_force(cx).map(|one| grant::still(one.text, one.revoke));
            Ok(of_grants(view, &ended.iter().map(grant::revoked).chain(kept).collect::<Vec<_>>()))
        }
        // The commands below need the project's files.
        _ if cx.is_remote() => Err(host::remote()),
        Command::Changes(changes) => Ok(list(view, &changes.selection(cx)?)),
        Command::TakeBack(typed) => undo(view, &typed.command(cx)?).await,
        Command::Init => Ok(Reply::saying(view, &init::run(cx, view.language)?)),
        Command::Trust(typed) => Ok(Reply::saying(view, &trust::run(cx, &typed).await?)),
        Command::Doctor => Ok(Reply::saying(view, &doctor::in_conversation(cx).await)),
    }
}

async fn status(view: View<'_>) -> Reply {
    let cx = view.cx;
    problems::refresh(cx, Freshness::Current).await;
    let mut notes = status_tool::linked(cx).await;
    if cx.config.review_row.enabled {
        notes.extend(rule_files::Size::largest(cx).note());
    }
    notes.extend(offers::take_unshown(cx));
    let status = Status::of(view, cx.services.host_gaps.current()).await.with_latest_turn(view);
    Reply::new(view, overview::lines(view, &status, &overview::rules(view), &notes))
}

fn of_grants(view: View, lines: &[Text]) -> Reply {
    if lines.is_empty() {
        Reply::saying(view, &[grant::none()])
    } else {
        Reply::saying(view, lines)
    }
}

/// The newest turn comes first, since a long reply loses its end.
fn list(view: View, selection: &Selection) -> Reply {
    let mut turns = change_list::of(view, selection, false);
    turns.reverse();
    let summary = change_list::summary(&turns).map(|summary| view.say(&summary));
    let lines = change_list::lines(view, &turns).into_iter().map(|(_, line)| line);
    Reply::new(view, summary.into_iter().chain(lines).collect())
}

async fn undo(view: View<'_>, command: &UndoCommand) -> Result<Reply, Text> {
    let cx = view.cx;
    // Just after Stop, the last call's changes are still being recorded.
    cx.root.closing.closed().await;
    let origin = CommandOrigin { program: "/guard", folder: &cx.workspace.real };
    let result = take_back::run(cx, command, origin)?;
    let (undone, mut lines) = (&result.undone, view.say_all(&result.lines));
    if command.is_dry_run || undone.changed.is_empty() {
        let failed = undone.is_refused || (result.falls_short && undone.changed.is_empty());
        return Ok(Reply { failed, ..Reply::new(view, lines) });
    }
    lines.splice(1..1, take_back::problems_in_merged_files(view, undone).await);
    let files = take_back::names(cx, undone);
    let told = if result.is_redo { told::person_redid(files) } else { told::person_undid(files) };
    Ok(Reply::new(view, lines).telling_model(view, &told))
}
