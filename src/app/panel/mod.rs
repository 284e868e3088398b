//! The data that dsh's web GUI shows: in the Guard tab, and in the chat. Nothing here changes
//! anything.

mod actions;
mod alerts;
pub(crate) mod costs;
mod details;
mod file_diff;
mod marked_diff;
mod turns;
#[cfg(test)]
mod typescript_tests;

use actions::Action;
use alerts::Alert;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use turns::TimelineEntry;

use super::overview::{self, RuleInForce};
use super::status::{Gate, Status};
use super::take_back::preview;
use super::view::View;
use crate::context::host_gaps::Gap;
use crate::effects::host_tools;
use crate::engine::Engine;
use crate::engine::problems;
use crate::grants::offers;
use crate::journal::{Counters, Entry, EntryKind, Event, mask};
use crate::messages::{Language, tools};
use crate::project::Freshness;
use crate::sys::call::Place;
use crate::sys::text::{cut, digest};

const MAX_SUBJECT_CHARS: usize = 400;

/// The parameters of the route `api/strict-guard`.
#[derive(Deserialize)]
pub(crate) struct Query {
    place: Place,
    /// The GUI's language; without it, the conversation's.
    locale: Option<String>,
    /// The `ledger` of the previous answer. Empty or absent in the first request.
    #[serde(default)]
    seen: String,
    /// `chat` for only what the chat shows, `rewind` for what `command` would do, `row` for the
    /// diff of `path` in that, or `specs` for the specs and links that wait for trust.
    view: Option<String>,
    /// An undo, a rewind or a redo, as it is typed after `/guard`. Without it, a rewind to `turn`.
    command: Option<String>,
    /// Not empty for the row of a file's doubtful change.
    #[serde(default)]
    doubtful: String,
    /// With these two, the answer is the net diff of a file in that call's turn.
    call: Option<String>,
    #[serde(default)]
    path: String,
    turn: Option<String>,
}

/// What the chat shows.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct ChatData {
    /// Newest first. It is `null` if nothing has changed since the answer that `seen` names.
    turns: Option<Vec<TimelineEntry>>,
    /// A hash of all that `turns` is built from.
    ledger: String,
    gates: Vec<Gate>,
    alerts: Vec<Alert>,
    /// The project has no rule file, so `/guard init` can write one.
    can_set_up: bool,
    /// `guard`, or `strict-guard` where another plugin has that name.
    command_name: &'static str,
}

/// What the Guard tab shows.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct TabData {
    #[serde(flatten)]
    chat: ChatData,
    /// What `/guard` prints, without the latest turn.
    text: String,
    /// The problems, the warnings, and last where the log is.
    notes: Vec<String>,
    open_problems: Vec<String>,
    /// Those of `openProblems` that are no surprise.
    old_failures: Vec<String>,
    /// Those that `alerts` do not cover.
    warnings: Vec<String>,
    #[cfg_attr(
        test,
        ts(
            type = "Array<Decision & Record<'ts' | 'event', string> & Partial<Record<'tool' | 'call' | 'reason' | 'fix', string>>>"
        )
    )]
    decisions: Vec<Decision>,
    older_decisions: u64,
    rules: Vec<RuleInForce>,
    grants: Vec<Action>,
    /// Names the reviewer's model. It is `null` if goal review is off.
    reviewer: Option<String>,
    #[cfg_attr(
        test,
        ts(
            type = "Record<string, number> & { tokens: Record<'inputTokens' | 'cacheReadTokens' | 'outputTokens', number> }"
        )
    )]
    counters: Counters,
}

/// What the tab adds to an entry of the audit log.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Decision {
    #[serde(flatten)]
    #[cfg_attr(test, ts(skip))]
    entry: Entry,
    version: &'static str,
    shell: bool,
    #[cfg_attr(test, ts(type = "'refused' | 'yours' | 'notice' | 'routine'"))]
    kind: EntryKind,
    /// The command or the files that it is about.
    subject: String,
    action: Option<Action>,
}

pub(crate) async fn data(engine: &Engine, query: Query) -> Value {
    let cx = &engine.builder.conversation(query.place.clone()).await;
    let language = query.locale.as_deref().map_or_else(|| cx.language(), Language::named);
    let view = View { cx, language };
    let turn = query.turn.as_ref().and_then(|turn| turn.parse().ok());
    if let Some(call) = &query.call {
        return json!(file_diff::of_turn(view, call, turn, &query.path));
    }
    let rewind = turn.map_or_else(|| "rewind".to_owned(), |turn| format!("rewind --to {turn}"));
    let command = query.command.as_ref().unwrap_or(&rewind);
    match query.view.as_deref() {
        Some("rewind") => return json!(preview::of(view, command)),
        Some("specs") => return json!(alerts::of_specs(view).await),
        Some("row") => {
            let is_doubtful = !query.doubtful.is_empty();
            return json!(file_diff::of_row(view, command, &query.path, is_doubtful));
        }
        _ => {}
    }
    // The GUI asks every few seconds, which is too often to scan for what a job has changed. So
    // only its first request does.
    if query.seen.is_empty() {
        problems::refresh(cx, Freshness::Current).await;
    }
    let status = Status::of(view, cx.services.host_gaps.current()).await;
    let chat = for_chat(view, &status, &query);
    if query.view.is_some() { json!(chat) } else { json!(for_tab(view, &status, chat)) }
}

fn for_chat(view: View, status: &Status, query: &Query) -> ChatData {
    let cx = view.cx;
    let ledger = digest([
        cx.services.ledger.stamp_from(&cx.started_in()),
        cx.state.read(|state| json!(state.turns).to_string()),
        status.problems().concat(),
        json!((offers::by_turn(cx), &cx.grants.scopes)).to_string(),
    ])
    .to_string();
    let turns = if query.seen == ledger {
        None
    } else if query.view.is_some() && cx.place.session != cx.place.root {
        // A subagent numbers its own turns, so its chat must not show the root's reports.
        Some(Vec::new())
    } else {
        Some(turns::timeline_entries(view, status))
    };
    let is_name_taken = cx.services.host_gaps.current().contains(&Gap::CommandName);
    let command_name = if is_name_taken { "strict-guard" } else { "guard" };
    ChatData {
        turns,
        ledger,
        gates: status.gates.clone(),
        alerts: alerts::all(view, status),
        can_set_up: !cx.is_remote() && crate::app::init::existing_file(cx).is_none(),
        command_name,
    }
}

fn for_tab(view: View, status: &Status, chat: ChatData) -> TabData {
    let cx = view.cx;
    let history = cx.state.read(|state| state.history.clone());
    let rules = overview::rules(view);
    let log_location = view.say(&tools::log_location(cx.services.data_dir.path()));
    let old_failures = status.listed.iter().filter(|one| one.is_old_failure);
    TabData {
        chat,
        text: overview::lines(view, status, &rules, &[]).join("\n"),
        notes: [status.problems(), status.warnings(), vec![log_location]].concat(),
        open_problems: status.problems(),
        old_failures: view.say_all(&problems::texts(old_failures)),
        warnings: status.warnings_of(|kind| !alerts::TROUBLES.contains(&kind)),
        decisions: history.decisions.iter().map(|entry| decision(view, entry)).collect(),
        older_decisions: history.older,
        rules,
        grants: Action::for_grants(view),
        reviewer: overview::reviewer(cx).map(|text| view.say(&text)),
        counters: history.counters,
    }
}

fn decision(view: View, entry: &Entry) -> Decision {
    let shell = host_tools::find(&entry.tool).is_shell();
    let subject = if shell || entry.paths.is_empty() {
        plain(&mask(&entry.digest))
    } else {
        entry.paths.join(", ")
    };
    let kind = EntryKind::of(entry.event);
    let action = match entry.event {
        Event::Masked => Action::for_mask(view, &entry.lift),
        _ if kind == EntryKind::Refused => Action::for_refusal(view, &entry.lift),
        _ => None,
    };
    Decision {
        entry: entry.clone(),
        version: crate::VERSION,
        shell,
        kind,
        action,
        subject: cut(&subject, MAX_SUBJECT_CHARS).into_owned(),
    }
}

/// The texts in a call's arguments, which may be cut short and so be no JSON any more.
fn plain(digest: &str) -> String {
    let fields =
        crate::sys::text::pattern!(r#""([^"\\]*)":"((?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-f]{4})*)"#);
    let fields: Vec<_> =
        fields.captures_iter(digest).filter(|field| &field[1] != "description").collect();
    let command = fields.iter().find(|field| &field[1] == "command");
    let shown = command.map_or(&fields[..], std::slice::from_ref).iter();
    let text = |field: &regex::Captures| {
        serde_json::from_str::<String>(&format!("\"{}\"", &field[2])).ok()
    };
    shown.filter_map(text).collect::<Vec<_>>().join(" · ")
}
