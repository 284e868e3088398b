//! `strict_gate_status`, the `/guard` command and the panel's data.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::check::lean::place::{candidates, spec_of};
use crate::effects::host_tools;
use crate::engine::{Engine, pipeline};
use crate::gates::critical::protection::Protection;
use crate::gates::critical::{self, checks, inspect, links};
use crate::gates::{Case, Status, Survey};
use crate::journal::{Counters, Entry, GateName};
use crate::messages::{Language, Text, tools as say};
use crate::sys::call::{Call, Place};
use crate::sys::runtime::blocking;

/// The subjects whose links the status tests.
const MAX_LINKED: usize = 5;

#[derive(Serialize)]
pub(crate) struct Report {
    action: &'static str,
    summary: String,
    gates: Vec<GateState>,
    counters: Vec<String>,
    notes: Vec<String>,
    /// How many of the notes, from the first, are open problems.
    #[serde(skip)]
    open: usize,
}

#[derive(Serialize)]
struct GateState {
    gate: &'static str,
    active: bool,
    detail: String,
}

fn gates(case: &Case, language: Language) -> Vec<GateState> {
    let state = |(name, status): (GateName, Status)| {
        let (Status::Active(detail) | Status::Idle(detail)) = &status;
        let active = matches!(status, Status::Active(_));
        GateState { gate: name.title(), active, detail: detail.say(language).to_owned() }
    };
    pipeline::statuses(case).into_iter().map(state).collect()
}

fn counters(counters: &Counters) -> Vec<String> {
    let named = [
        ("failures observed", counters.failures),
        ("repeat notices sent", counters.repeat_notices),
        ("critical-path refusals", counters.critical_refusals),
        ("repair writes allowed through", counters.repairs),
        ("spec checks run by the gate", counters.spec_checks),
        ("post-write checks run", counters.syntax_checks),
        ("writes not checked", counters.not_checked),
        ("protected files changed unseen", counters.unseen_changes),
        ("hard-rule stops", counters.rule_stops),
        ("reviews", counters.reviews),
        ("reviews skipped", counters.skips),
        ("review denials", counters.review_denials),
        ("cached denials", counters.cached_denials),
        ("review latency, total ms", counters.review_ms),
        ("review input tokens", counters.tokens.input_tokens),
        ("review cached tokens", counters.tokens.cache_read_tokens),
        ("review output tokens", counters.tokens.output_tokens),
        ("approvals", counters.approvals),
    ];
    named.iter().map(|(name, count)| format!("{name}: {count}")).collect()
}

struct Summary {
    headline: Text,
    notes: Vec<Text>,
}

/// Whether a path is protected, and by what.
async fn target(case: &Case, typed: Option<&str>) -> Summary {
    let Some(typed) = typed else {
        return Summary { headline: say::needs("targets", "`path`"), notes: Vec::new() };
    };
    let workspace = &case.workspace;
    let target = workspace.target(&workspace.absolute(&case.call.place.cwd), typed);
    let Some(hit) = Protection::of(case).hits(&target).unwrap_or_default().into_iter().next()
    else {
        let headline = say::not_protected(workspace.show(&target.path));
        return Summary { headline, notes: Vec::new() };
    };
    let covering = checks::covering(case, &hit.file);
    let mut notes: Vec<_> = covering.iter().map(|check| say::check_is(check.rule.show())).collect();
    if checks::needs_spec(case, &hit.file) {
        let [first_choice, ..] = candidates(&hit.file);
        notes.push(match spec_of(&hit.file) {
            Some(spec) => say::spec_is(workspace.show(&spec)),
            None => critical::messages::no_spec(workspace.show(&first_choice)),
        });
        notes.extend(inspect::subject(case, &hit.file).await.lines(&hit.name));
    }
    Summary { headline: say::protected(&hit.name, &hit.pattern), notes }
}

/// Which functions are linked and agree. This runs the links that the person has trusted.
pub(super) async fn linked(case: &Case) -> Vec<Text> {
    let mut subjects = blocking(|| inspect::subjects(case)).await.unwrap_or_default();
    blocking(|| subjects.retain(|subject| links::has_links(subject))).await;
    let mut lines = Vec::new();
    for subject in subjects.iter().take(MAX_LINKED) {
        let tested = inspect::subject(case, subject).await.links;
        lines.extend(tested.iter().map(|link| link.text(case.workspace.show(subject))));
    }
    lines.extend(
        (subjects.len() > MAX_LINKED).then(|| say::more_linked(subjects.len() - MAX_LINKED)),
    );
    lines
}

pub(super) async fn report(case: &Case, language: Language) -> Report {
    let gates = gates(case, language);
    let (action, summary) = if case.call.text("action") == Some("targets") {
        ("targets", target(case, case.call.text("path")).await)
    } else {
        let headline = say::summary(gates.iter().filter(|gate| gate.active).count(), gates.len());
        let mut notes = linked(case).await;
        notes.push(say::log_location(case.services.data_dir.path()));
        ("status", Summary { headline, notes })
    };
    let mut notes = pipeline::open_problems(case, Survey::Status).await;
    let open = notes.len();
    notes.extend(case.config.warnings.clone());
    notes.extend(case.services.data_dir.failure().cloned());
    notes.extend(case.state.read(|state| state.warnings.clone()));
    notes.extend(summary.notes);
    Report {
        action,
        open,
        summary: summary.headline.say(language).to_owned(),
        gates,
        counters: counters(&case.state.read(|state| state.history.counters)),
        notes: notes.iter().map(|note| note.say(language).to_owned()).collect(),
    }
}

impl Report {
    pub(super) fn text(&self) -> String {
        let (open, notes) = self.notes.split_at(self.open);
        let mut lines = [std::slice::from_ref(&self.summary), open].concat();
        for GateState { gate, active, detail } in &self.gates {
            lines.push(format!("{} {gate}: {detail}", if *active { "●" } else { "○" }));
        }
        lines.push(self.counters.join(" · "));
        lines.extend_from_slice(notes);
        lines.join("\n")
    }
}

#[derive(Deserialize)]
pub(crate) struct Viewer {
    place: Place,
    /// The GUI's language; without it, the conversation's.
    locale: Option<String>,
}

/// The panel's data.
pub(crate) async fn for_person(engine: &Engine, viewer: Viewer) -> Value {
    crate::sys::runtime::leave_event_loop().await;
    let call = Call { place: viewer.place, tool: super::STATUS.to_owned(), ..Call::default() };
    let case = engine.cases.of(call).await;
    case.state.refresh().await;
    let language = match viewer.locale {
        Some(locale) if locale.starts_with("zh") => Language::Chinese,
        Some(_) => Language::English,
        None => case.language(),
    };
    let report = report(&case, language).await;
    let history = case.state.read(|state| state.history.clone());
    json!({
        "text": report.text(),
        "gates": report.gates,
        "notes": report.notes,
        "openProblems": report.notes.get(..report.open),
        "counters": history.counters,
        "decisions": history.decisions.iter().map(|entry| row(entry)).collect::<Vec<_>>(),
    })
}

/// An entry as the log has it, and whether its command says more than its paths.
fn row(entry: &Entry) -> Value {
    let mut row = json!(entry);
    if let Some(fields) = row.as_object_mut() {
        fields.insert("version".to_owned(), crate::VERSION.into());
        fields.insert("shell".to_owned(), host_tools::find(&entry.tool).is_shell().into());
    }
    row
}
