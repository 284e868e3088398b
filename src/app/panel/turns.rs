//! The timeline of a conversation: each turn with its report, its net changes, and whether it
//! stands.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Panel, marked_diff};
use crate::app::changes;
use crate::app::take_back::{self, Order};
use crate::diff;
use crate::engine::problems::{self, Listed};
use crate::engine::turn::report::Report;
use crate::engine::turn::{self};
use crate::ledger::change::UndoKind;
use crate::ledger::timeline::{Timeline, TurnState};
use crate::ledger::undo::{Selection, SessionFilter};
use crate::ledger::{NetChange, Origin, Record};
use crate::messages::{Text, ledger as say};
use crate::sys::text::cut;
use crate::workspace::RealPath;

const MAX_TURNS: usize = 50;
const MAX_FILES_OF_TURN: usize = 300;
const MAX_PROBLEMS: usize = 500;
const MAX_DIFF_CHARS: usize = 100_000;

impl Panel<'_> {
    fn timeline(&self) -> Timeline {
        let records = self.cx.services.ledger.records_from(&self.cx.started_in());
        Timeline::new(turn::as_seen_by(self.cx, records))
    }

    fn is_own(&self, record: &Record) -> bool {
        record.call.session == self.cx.place.root
    }

    /// The turns that have anything to say, and the person's own undos. Newest first.
    pub(super) fn turns(&self, listed: &[Listed]) -> Vec<Value> {
        let timeline = self.timeline();
        let noted = self.cx.state.read(|state| state.turns.keys().copied().collect::<Vec<_>>());
        let mut by_turn: BTreeMap<_, _> =
            noted.into_iter().map(|turn| (turn, Vec::new())).collect();
        let mut undos = Vec::new();
        for record in timeline.records.iter().filter(|record| self.is_own(record)) {
            match record.call.turn {
                Some(turn) => by_turn.entry(turn).or_default().push(record),
                None => undos.push(record),
            }
        }
        let to_redo =
            timeline.to_redo(|record| self.is_own(record)).filter(|(_, is_late)| !is_late);
        // A redo opens a problem anew, but it belongs under the turn whose change has come back.
        let turn_of = |problem: &Listed| {
            let is_cause = |record: &&Record| {
                let files = record.files.iter().map(|change| &change.path);
                let mut standing = files.filter(|file| timeline.stands(record, file));
                standing.any(|file| Some(record.workspace.join(file)) == problem.path)
            };
            let cause = by_turn.iter().rfind(|(_, records)| records.iter().any(is_cause));
            cause.map_or(problem.turn, |(turn, _)| *turn)
        };
        let placed: Vec<_> =
            listed.iter().take(MAX_PROBLEMS).map(|one| (turn_of(one), one)).collect();
        let turns = by_turn.iter().rev().filter_map(|(turn, records)| {
            let open = problems::texts(placed.iter().filter(|one| one.0 == *turn).map(|one| one.1));
            let report = self.engine.reports.of(self.cx, *turn, records);
            let can_redo = to_redo.is_some_and(|(undo, _)| undo.takes_back(*turn, records));
            let has_files = records.iter().any(|record| !record.files.is_empty());
            (has_files || !report.is_empty() || !open.is_empty())
                .then(|| self.turn(&timeline, &report, records, &open, can_redo))
        });
        let mut all: Vec<_> = turns.take(MAX_TURNS).collect();
        undos.retain(|record| !record.files.is_empty());
        let undos = undos.chunk_by(|one, other| one.call.id == other.call.id).rev().take(MAX_TURNS);
        all.extend(undos.filter_map(|records| self.own_undo(records)));
        all.sort_by_cached_key(|one| {
            let time = one.get("ts").and_then(Value::as_str).map(str::parse::<jiff::Timestamp>);
            std::cmp::Reverse(time.and_then(Result::ok))
        });
        all
    }

    fn turn(
        &self,
        timeline: &Timeline,
        report: &Report,
        records: &[&Record],
        problems: &[Text],
        can_redo: bool,
    ) -> Value {
        let first = records.iter().map(|record| &record.call).min_by_key(|call| call.started);
        let state = first.map_or(TurnState::Stands, |call| timeline.state(call));
        let is_in_force = state != TurnState::TakenBack;
        let has_work = records.iter().any(|record| !record.is_undo() && take_back::counts(record));
        let (count, files) = self.files(timeline, records, Some(report));
        let lasting = records.iter().flat_map(|record| changes::lasting_effects(self.cx, record));
        let headlines = problems.iter().map(Text::first_line);
        let details: Vec<_> = headlines.chain(report.details()).chain(lasting).collect();
        json!({
            "turn": report.turn,
            "ts": first.map(|call| call.started).or(report.notes.started),
            "message": first.map_or(&report.notes.message, |call| &call.message),
            "state": state,
            "line": self.say(&report.line(problems.len())),
            "isNews": !report.is_empty() || !problems.is_empty(),
            "needsPerson": !problems.is_empty() || (is_in_force && report.needs_person()),
            "details": self.say_all(&details),
            "canRewind": is_in_force && has_work,
            "canRedo": can_redo,
            "undo": self.say(&Text::same(format!("/guard undo --turn {}", report.turn))),
            "count": count,
            "files": files,
        })
    }

    fn own_undo(&self, records: &[&Record]) -> Option<Value> {
        let call = &records.first()?.call;
        let (count, files) = self.files(&Timeline::default(), records, None);
        let undo = self.say(&Text::same(format!("/guard undo --call {}", call.id)));
        let ts = call.started;
        Some(json!({ "turn": null, "ts": ts, "undo": undo, "count": count, "files": files }))
    }

    /// How many files changed, and those that matter most: what is gone comes before what is new.
    fn files(
        &self,
        timeline: &Timeline,
        records: &[&Record],
        report: Option<&Report>,
    ) -> (usize, Vec<Value>) {
        let mut changes = NetChange::of(records, |_, _| true);
        changes.sort_by_key(|net| {
            let is_incidental = net.any(|change| change.incidental);
            (is_incidental, net.before().is_none(), net.after().is_some(), net.any(|one| one.named))
        });
        let file = |net: &NetChange| {
            let (path, (record, last)) = (self.cx.workspace.label(&net.file), *net.steps.last()?);
            let tracker = self.cx.services.ledger.tracker(&record.workspace);
            let mut remarks = Vec::new();
            for (record, change) in &net.steps {
                let mut more = self.say_all(&changes::remarks(&tracker, record, change));
                more.retain(|remark| !remarks.contains(remark));
                remarks.extend(more);
            }
            let counted =
                report.and_then(|report| report.files.iter().find(|one| one.path == path));
            let by = (last.origin != Origin::Unknown).then(|| record.call.describe());
            let stands = net.steps.iter().any(|(record, one)| timeline.stands(record, &one.path));
            Some(json!({
                "call": record.call.id,
                "by": by.unwrap_or_default(),
                "change": self.say(&say::verb(net.verb())),
                "counts": counted.map(|file| file.counts()).unwrap_or_default(),
                "unnamed": net.any(|change| change.origin == Origin::Agent && !change.named),
                "remarks": remarks,
                "stands": stands,
                "path": path,
            }))
        };
        (changes.len(), changes.iter().take(MAX_FILES_OF_TURN).filter_map(file).collect())
    }

    /// Of one file, over the turn that `call` belongs to.
    pub(super) fn diff(&self, call: &str, turn: Option<u64>, path: Option<&str>) -> Value {
        let timeline = self.timeline();
        let own = || timeline.records.iter().filter(|record| self.is_own(record));
        let named =
            own().rfind(|one| one.call.id == call && turn.is_none_or(|n| one.call.turn == Some(n)));
        let records: Vec<_> = own()
            .filter(|one| named.is_some_and(|named| named.call.shares_turn_with(&one.call)))
            .collect();
        let net = NetChange::of(&records, |record, change| {
            Some(&*self.cx.workspace.label(&record.workspace.join(&change.path))) == path
        });
        match net.first().ok_or_else(say::no_changes).and_then(|net| changes::texts(self.cx, net)) {
            Ok([before, after]) => json!({
                "diff": cut(&diff::hunks(&before, &after), MAX_DIFF_CHARS),
                "lines": marked_diff::lines(&before, &after),
                "why": marked_diff::line_ends(&before, &after).map(|text| self.say(&text)),
            }),
            Err(why) => json!({ "why": self.say(&why) }),
        }
    }

    /// What a rewind of `turn` and all later turns would do now.
    pub(super) fn rewind_preview(&self, turn: Option<u64>) -> Value {
        let sessions = SessionFilter::Exactly(self.cx.place.root.clone());
        let selection = Selection { sessions, ..Selection::default() };
        let order = Order {
            kind: UndoKind::Rewind,
            selection,
            to: turn,
            is_partial: true,
            is_dry_run: true,
        };
        let report = take_back::run(self.cx, &order, "/guard")
            .unwrap_or_else(|why| take_back::Report::of_nothing(vec![why], true));
        let undone = &report.undone;
        let name = |file: &RealPath| self.cx.workspace.label(file);
        let back = |exists: bool| {
            let files = undone.changed.iter();
            let files = files.filter(|one| one.1 == exists && !undone.merged.contains(&one.0));
            files.map(|(file, _)| name(file)).collect::<Vec<_>>()
        };
        let left =
            undone.left.iter().map(|left| self.say(&say::remarked(name(&left.file), &left.why)));
        json!({
            "turns": report.turns,
            "restored": back(true),
            "removed": back(false),
            "merged": undone.merged.iter().map(name).collect::<Vec<_>>(),
            "left": left.collect::<Vec<_>>(),
            "isPartial": undone.left.iter().any(|left| left.blocks),
            "notes": self.say_all(&report.notes),
        })
    }
}
