//! The data of the Guard tab. Nothing here changes anything.

use serde::Deserialize;
use serde_json::{Value, json};

use super::changes;
use super::overview::{Overview, ShownRule};
use crate::effects::host_tools;
use crate::engine::{Engine, problems};
use crate::gates::{Context, GateStatus};
use crate::journal::{Entry, EntryKind, GateName, mask};
use crate::ledger::undo::{Selection, SessionFilter};
use crate::ledger::{FileChange, Origin, Record};
use crate::messages::{Language, Text, ledger as say};
use crate::project::Freshness;
use crate::sys::call::Place;
use crate::sys::runtime::{blocking, leave_event_loop};
use crate::sys::text::cut;

const MAX_TURNS: usize = 30;
const MAX_FILES_OF_TURN: usize = 300;
const MAX_DIFF_CHARS: usize = 100_000;

#[derive(Deserialize)]
pub(crate) struct Viewer {
    place: Place,
    /// The GUI's language; without it, the conversation's.
    locale: Option<String>,
    /// The `ledger` of an earlier answer. While that is the same, `turns` is left out.
    seen: Option<String>,
    /// With these two, the answer is that change's diff.
    call: Option<String>,
    path: Option<String>,
    turn: Option<String>,
}

struct Panel<'a> {
    cx: &'a Context,
    language: Language,
}

pub(crate) async fn data(engine: &Engine, viewer: Viewer) -> Value {
    leave_event_loop().await;
    let cx = &engine.builder.conversation(viewer.place.clone()).await;
    let language = match &viewer.locale {
        Some(locale) if locale.starts_with("zh") => Language::Chinese,
        Some(_) => Language::English,
        None => cx.language(),
    };
    let panel = Panel { cx, language };
    if viewer.call.is_some() {
        return blocking(|| panel.diff(&viewer)).await;
    }
    // The tab asks every few seconds, which is too often for a scan.
    if viewer.seen.is_none() {
        problems::look_around(cx, Freshness::Current).await;
    }
    let overview = Overview::of(cx).await;
    blocking(|| panel.whole(&overview, viewer.seen.as_deref())).await
}

impl Panel<'_> {
    fn say(&self, text: &Text) -> String {
        self.cx.services.host_gaps.with_command_name(text.say(self.language))
    }

    fn say_all(&self, texts: &[Text]) -> Vec<String> {
        texts.iter().map(|text| self.say(text)).collect()
    }

    fn whole(&self, overview: &Overview, seen: Option<&str>) -> Value {
        let history = self.cx.state.read(|state| state.history.clone());
        let gate = |(name, status): &(GateName, GateStatus)| {
            json!({
                "gate": name.title(),
                "title": self.say(&name.heading()),
                "active": !matches!(status, GateStatus::Idle(_)),
                "troubled": matches!(status, GateStatus::Troubled(_)),
                "detail": self.say(status.detail()),
            })
        };
        let rule = |rule: &ShownRule| {
            let (text, source) = (self.say(&rule.text), self.say(&rule.source));
            json!({ "text": text, "source": source, "reason": rule.reason })
        };
        let Overview { problems, warnings, log_location, .. } = overview;
        let notes = [problems, warnings, std::slice::from_ref(log_location)].concat();
        let ledger = self.cx.services.ledger.stamp_from(&self.cx.started_in());
        json!({
            "text": self.say(&Text::lines(overview.lines(None, Vec::new()))),
            "notes": self.say_all(&notes),
            "openProblems": self.say_all(problems),
            "warnings": self.say_all(warnings),
            "turns": (seen != Some(&ledger)).then(|| self.turns()),
            "ledger": ledger,
            "decisions": history.decisions.iter().map(|entry| row(entry)).collect::<Vec<_>>(),
            "olderDecisions": history.older,
            "rules": overview.rules.iter().map(rule).collect::<Vec<_>>(),
            "grants": self.say_all(&overview.grants),
            "gates": overview.gates.iter().map(gate).collect::<Vec<_>>(),
            "counters": history.counters,
        })
    }

    fn records(&self) -> Vec<Record> {
        let sessions = SessionFilter::Exactly(self.cx.place.root.clone());
        Selection { sessions, ..Selection::default() }
            .list(&self.cx.services.ledger.records_from(&self.cx.started_in()))
    }

    /// Newest first.
    fn turns(&self) -> Vec<Value> {
        let mut records = self.records();
        records.retain(|record| !record.files.is_empty());
        // A job's changes are recorded long after its call.
        records.sort_by_key(|record| record.call.started);
        let turns = records.chunk_by(|one, other| one.call.shares_turn_with(&other.call));
        turns.rev().take(MAX_TURNS).filter_map(|turn| self.turn(turn)).collect()
    }

    fn turn(&self, records: &[Record]) -> Option<Value> {
        let first = &records.first()?.call;
        let all = || {
            records
                .iter()
                .flat_map(|record| record.files.iter().map(move |change| (record, change)))
        };
        let files: Vec<_> = all()
            .take(MAX_FILES_OF_TURN)
            .map(|(record, change)| self.file(record, change))
            .collect();
        let undo = match first.turn {
            Some(turn) => format!("/guard undo --turn {turn}"),
            None => format!("/guard undo --call {}", first.id),
        };
        Some(json!({
            "turn": first.turn,
            "ts": first.started,
            "undo": self.say(&Text::same(undo)),
            "count": all().count(),
            "files": files,
        }))
    }

    fn name(&self, record: &Record, change: &FileChange) -> String {
        self.cx.workspace.label(&record.workspace.join(&change.path))
    }

    fn file(&self, record: &Record, change: &FileChange) -> Value {
        let tracker = self.cx.services.ledger.tracker(&record.workspace);
        json!({
            "call": record.call.id,
            "by": format!("{} {}", record.call.tool, record.call.summary).trim_end(),
            "path": self.name(record, change),
            "change": self.say(&crate::messages::ledger::verb(change.verb())),
            "unnamed": change.origin == Origin::Agent && !change.named,
            "remarks": self.say_all(&changes::remarks(&tracker, record, change)),
        })
    }

    fn diff(&self, viewer: &Viewer) -> Value {
        let records = self.records();
        let of_call = records.iter().filter(|record| {
            let is_of_turn =
                |turn: &String| record.call.turn.is_some_and(|own| own.to_string() == *turn);
            Some(&record.call.id) == viewer.call.as_ref() && viewer.turn.iter().all(is_of_turn)
        });
        let mut files =
            of_call.flat_map(|record| record.files.iter().map(move |one| (record, one)));
        let diff = match files.rfind(|(record, one)| Some(self.name(record, one)) == viewer.path) {
            None => Err(say::no_changes()),
            Some((record, change)) => {
                changes::diff(self.cx, &self.cx.services.ledger.tracker(&record.workspace), change)
            }
        };
        match diff {
            Ok(diff) => json!({ "diff": cut(&diff, MAX_DIFF_CHARS) }),
            Err(why) => json!({ "why": self.say(&why) }),
        }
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
