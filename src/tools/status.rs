//! `strict_gate_status`, the `/guard` command and the panel's data.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::call::{Call, Place};
use crate::config::{GATE_ROW, REVIEW_ROW};
use crate::engine::Engine;
use crate::gates::Case;
use crate::gates::critical::{Protection, checks, spec};
use crate::messages::{self, Language, Text, tools as say};
use crate::session::Counters;

#[derive(Serialize)]
pub(crate) struct Report {
    action: &'static str,
    summary: String,
    gates: Vec<GateState>,
    counters: Vec<String>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct GateState {
    gate: &'static str,
    active: bool,
    detail: String,
}

fn gates(case: &Case, language: Language) -> Vec<GateState> {
    let (gate, review) = (&case.config.gate, &case.config.review);
    let state = |name, row: Option<&str>, unset: Option<Text>, detail: Text| {
        let off = row.map(say::disabled).or(unset);
        GateState {
            gate: name,
            active: off.is_none(),
            detail: off.unwrap_or(detail).say(language).to_owned(),
        }
    };
    let gate_row = (!gate.enabled).then_some(GATE_ROW);
    let globs: Vec<_> = Protection::of(case)
        .0
        .iter()
        .flat_map(|globs| globs.patterns())
        .map(String::as_str)
        .collect();
    let rules = case.project.sets().map(|set| set.rules.len()).sum::<usize>();
    let or_broken =
        |broken: &Option<Text>, detail| broken.as_ref().map_or(detail, messages::config::refusing);
    vec![
        state(
            "repeated failure",
            gate_row,
            None,
            say::repeat_detail(gate.repeat_threshold, gate.repeat_cooldown),
        ),
        state(
            "critical paths",
            gate_row,
            (globs.is_empty() && gate.broken.is_none()).then(|| say::not_set("criticalPaths")),
            or_broken(&gate.broken, say::critical_detail(globs.join(", "))),
        ),
        state(
            "post-write syntax",
            gate_row,
            (!gate.post_write_syntax).then(|| say::not_set("postWriteSyntax")),
            say::syntax_detail(),
        ),
        state(
            "goal review",
            (!review.enabled).then_some(REVIEW_ROW),
            None,
            or_broken(&review.broken, say::review_detail(review.ask_after)),
        ),
        state(
            "hard rules",
            None,
            (rules == 0 && case.project.error.is_none()).then(say::no_rules),
            case.project.error.clone().unwrap_or_else(|| say::rules_detail(rules)),
        ),
    ]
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
    ];
    named.iter().map(|(name, count)| format!("{name}: {count}")).collect()
}

/// Whether `path` is protected, and by what.
fn target(case: &Case, typed: &str) -> (Text, Option<Text>) {
    let workspace = &case.workspace;
    let target = workspace.target(&workspace.absolute(&case.call.place.cwd), typed);
    let Some(hit) = Protection::of(case).hits(case, &target).unwrap_or_default().into_iter().next()
    else {
        return (say::not_protected(workspace.show(&target.path)), None);
    };
    let file = workspace.absolute(&hit.name);
    let [first_choice, ..] = spec::candidates(&file);
    let proof = match (checks::covering(case, &hit.name).next(), spec::of(&file)) {
        (Some(check), _) => say::check_is(check.show()),
        (None, Some(spec)) => say::spec_is(workspace.show(&spec)),
        (None, None) => messages::critical::no_spec(workspace.show(&first_choice)),
    };
    (say::protected(&hit.name, &hit.pattern), Some(proof))
}

pub(super) fn report(engine: &Engine, case: &Case) -> Report {
    let language = case.root().conversation.language;
    report_in(engine, case, language)
}

fn report_in(engine: &Engine, case: &Case, language: Language) -> Report {
    let gates = gates(case, language);
    let (action, (summary, note)) = match (case.call.text("action"), case.call.text("path")) {
        (Some("targets"), Some(path)) => ("targets", target(case, path)),
        (Some("targets"), None) => ("targets", (say::needs("targets", "`path`"), None)),
        _ => {
            let location = say::log_location(crate::data_dir::under(&case.services.home));
            (
                "status",
                (
                    say::summary(gates.iter().filter(|gate| gate.active).count(), gates.len()),
                    Some(location),
                ),
            )
        }
    };
    let notes = case.config.warnings.iter().cloned().chain(engine.audit.trouble()).chain(note);
    let counters = counters(&case.session().counters);
    Report {
        action,
        summary: summary.say(language).to_owned(),
        gates,
        counters,
        notes: notes.map(|note| note.say(language).to_owned()).collect(),
    }
}

#[derive(Deserialize)]
pub(crate) struct Viewer {
    place: Place,
    /// The GUI's language; without it, the conversation's.
    locale: Option<String>,
}

/// The status for a person: as data for the panel, and as `text` for `/guard`.
pub(crate) async fn for_person(engine: &Engine, viewer: Viewer) -> Value {
    crate::runtime::leave_event_loop().await;
    let case = engine
        .clerk
        .case(Call {
            place: viewer.place,
            tool: "strict_gate_status".to_owned(),
            ..Call::default()
        })
        .await;
    let spoken = case.root().conversation.language;
    let language = viewer.locale.map_or(spoken, |locale| {
        if locale.starts_with("zh") { Language::Chinese } else { Language::English }
    });
    let report = report_in(engine, &case, language);
    let gates = report.gates.iter().map(|gate| {
        format!("{} {}: {}", if gate.active { "●" } else { "○" }, gate.gate, gate.detail)
    });
    let text: Vec<_> = [report.summary.clone()]
        .into_iter()
        .chain(gates)
        .chain([report.counters.join(" · ")])
        .chain(report.notes.clone())
        .collect();
    let counters = case.session().counters;
    let decisions = case.root().decisions.clone();
    let decisions: Vec<_> = decisions.into_iter().map(crate::audit::Entry::masked).collect();
    json!({ "text": text.join("\n"), "gates": report.gates, "notes": report.notes, "counters": counters, "decisions": decisions })
}
