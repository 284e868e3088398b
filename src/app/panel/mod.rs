//! The data that dsh's web GUI shows: in the Guard tab, and in the chat. Nothing here changes
//! anything.

mod marked_diff;
mod turns;

use serde::Deserialize;
use serde_json::{Value, json};

use super::overview::{Overview, ShownRule};
use crate::context::Context;
use crate::effects::host_tools;
use crate::engine::{Engine, problems};
use crate::gates::GateStatus;
use crate::journal::{Entry, EntryKind, GateName, mask};
use crate::messages::{Language, Text};
use crate::project::Freshness;
use crate::sys::call::Place;
use crate::sys::text::{cut, digest};

#[derive(Deserialize)]
pub(crate) struct Viewer {
    place: Place,
    /// The GUI's language; without it, the conversation's.
    locale: Option<String>,
    /// The `ledger` of an earlier answer. While that is the same, `turns` is left out.
    seen: Option<String>,
    /// `chat` for only what the chat shows, or `rewind` for what a rewind of `turn` would do.
    view: Option<String>,
    /// With these two, the answer is the net diff of a file in that call's turn.
    call: Option<String>,
    path: Option<String>,
    turn: Option<String>,
}

struct Panel<'a> {
    engine: &'a Engine,
    cx: &'a Context,
    language: Language,
}

pub(crate) async fn data(engine: &Engine, viewer: Viewer) -> Value {
    let cx = &engine.builder.conversation(viewer.place.clone()).await;
    let language = viewer.locale.as_deref().map_or_else(|| cx.language(), Language::named);
    let panel = Panel { engine, cx, language };
    let turn = viewer.turn.as_ref().and_then(|turn| turn.parse().ok());
    if let Some(call) = &viewer.call {
        return panel.diff(call, turn, viewer.path.as_deref());
    }
    if viewer.view.as_deref() == Some("rewind") {
        return panel.rewind_preview(turn);
    }
    // The GUI asks every few seconds, which is too often for a scan.
    if viewer.seen.is_none() {
        problems::refresh(cx, Freshness::Current).await;
    }
    let overview = Overview::of(cx).await;
    let mut data = panel.for_chat(&overview, &viewer);
    if viewer.view.is_none()
        && let (Some(data), Value::Object(rest)) = (data.as_object_mut(), panel.for_tab(&overview))
    {
        data.extend(rest);
    }
    data
}

impl Panel<'_> {
    fn say(&self, text: &Text) -> String {
        self.cx.services.host_gaps.with_command_name(text.say(self.language))
    }

    fn say_all(&self, texts: &[Text]) -> Vec<String> {
        texts.iter().map(|text| self.say(text)).collect()
    }

    fn for_chat(&self, overview: &Overview, viewer: &Viewer) -> Value {
        let (seen, is_chat) = (viewer.seen.as_deref(), viewer.view.is_some());
        let gate = |(name, status): &(GateName, GateStatus)| {
            json!({
                "gate": name.title(),
                "title": self.say(&name.heading()),
                "active": !matches!(status, GateStatus::Idle(_)),
                "troubled": matches!(status, GateStatus::Troubled(_)),
                "detail": self.say(status.detail()),
            })
        };
        let cx = self.cx;
        // A subagent's turns have numbers of their own, and the reports are of its root's.
        let is_root = cx.place.session == cx.place.root;
        let turns = || if is_root || !is_chat { self.turns(&overview.listed) } else { Vec::new() };
        let stamp = digest([
            cx.services.ledger.stamp_from(&cx.started_in()),
            cx.state.read(|state| json!(state.turns).to_string()),
            self.say_all(&overview.problems()).concat(),
        ])
        .to_string();
        json!({
            "turns": (seen != Some(&stamp)).then(turns),
            "ledger": stamp,
            "gates": overview.gates.iter().map(gate).collect::<Vec<_>>(),
        })
    }

    fn for_tab(&self, overview: &Overview) -> Value {
        let history = self.cx.state.read(|state| state.history.clone());
        let rule = |rule: &ShownRule| {
            let (text, source) = (self.say(&rule.text), self.say(&rule.source));
            json!({ "text": text, "source": source, "reason": rule.reason })
        };
        let (problems, Overview { warnings, log_location, .. }) = (&overview.problems(), overview);
        let notes = [problems, warnings, std::slice::from_ref(log_location)].concat();
        json!({
            "text": self.say(&Text::lines(overview.lines(None, Vec::new()))),
            "notes": self.say_all(&notes),
            "openProblems": self.say_all(problems),
            "warnings": self.say_all(warnings),
            "decisions": history.decisions.iter().map(|entry| row(entry)).collect::<Vec<_>>(),
            "olderDecisions": history.older,
            "rules": overview.rules.iter().map(rule).collect::<Vec<_>>(),
            "grants": self.say_all(&overview.grants),
            "counters": history.counters,
        })
    }
}

/// An entry as the log has it, with its kind and what it is about in plain text.
fn row(entry: &Entry) -> Value {
    let is_shell = host_tools::find(&entry.tool).is_shell();
    let subject = if is_shell || entry.paths.is_empty() {
        plain(&mask(&entry.digest))
    } else {
        entry.paths.join(", ")
    };
    let mut row = json!(entry);
    if let Some(fields) = row.as_object_mut() {
        fields.insert("version".to_owned(), crate::VERSION.into());
        fields.insert("shell".to_owned(), is_shell.into());
        fields.insert("kind".to_owned(), json!(EntryKind::of(entry.event)));
        fields.insert("subject".to_owned(), cut(&subject, 400).into());
    }
    row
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
