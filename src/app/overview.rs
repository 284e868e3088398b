//! The status together with the rules in force, as a bare `/guard` prints it.

use serde::Serialize;

use super::grants;
use super::status::Status;
use super::view::View;
use crate::context::{Context, checks as commands};
use crate::engine::pipeline;
use crate::gates::GateStatus;
use crate::gates::review::{self, rule_files};
use crate::journal::Counters;
use crate::messages::{Text, overview as say};
use crate::project::{Access, InForce, Matches, Rule};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct RuleInForce {
    text: String,
    /// The file that it is in, or the profile.
    source: String,
    reason: String,
}

/// The latest turn gets this many lines. The chat and the Guard tab have the rest.
const MAX_TURN_LINES: usize = 6;

/// What needs the person, the latest turn, and then what protects the project.
pub(super) fn lines(
    view: View,
    status: &Status,
    rules: &[RuleInForce],
    notes: &[Text],
) -> Vec<String> {
    let cx = view.cx;
    let headline = if !status.findings.is_empty() {
        status.headline(Text::same(""))
    } else if status.has_surprise() {
        say::needs_a_look()
    } else {
        say::nothing_needed()
    };
    let mut turn = status.turn_lines();
    if turn.len() > MAX_TURN_LINES {
        turn.splice(MAX_TURN_LINES - 1.., [say::more_in_tab()]);
    }
    let mut rest = Vec::from_iter(rules.is_empty().then(say::no_rules));
    for group in rules.chunk_by(|one, next| one.source == next.source) {
        rest.extend(group.first().map(|first| say::rules(&first.source)));
        rest.extend(group.iter().map(|rule| Text::same(format!("- {}", rule.text))));
    }
    rest.extend_from_slice(notes);
    rest.extend(grants::list(cx));
    rest.extend(switched_off(cx));
    rest.extend(reviewer(cx).map(|model| with_cost(cx, model)));
    let findings = status.finding_lines(view);
    [vec![view.say(&headline)], findings, view.say_all(&turn), view.say_all(&rest)].concat()
}

fn switched_off(cx: &Context) -> Vec<Text> {
    let off = pipeline::gates().filter_map(|(name, gate)| match gate.status(cx) {
        GateStatus::Off(why) => Some(say::gate_off(name.heading(), why)),
        _ => None,
    });
    off.collect()
}

/// Names the reviewer's model, unless goal review is off.
pub(super) fn reviewer(cx: &Context) -> Option<Text> {
    let (config, name) = (&cx.config.review, review::model_name(cx));
    let name = name.trim_matches('/');
    cx.config.review_row.enabled.then(|| match (config.model.is_some(), name.is_empty()) {
        (true, _) => say::reviewer(name),
        (false, false) => say::reviewer(say::own_model_named(name)),
        (false, true) => say::reviewer(say::own_model()),
    })
}

/// Adds what reviews have cost in this conversation.
fn with_cost(cx: &Context, reviewer: Text) -> Text {
    let Counters { reviews, review_ms, tokens, .. } = cx.state.read(|state| state.history.counters);
    let tokens = tokens.input_tokens + tokens.cache_read_tokens + tokens.output_tokens;
    let seconds = format!("{:.1}", review_ms as f64 / 1000.0);
    if reviews > 0 { say::cost(reviewer, reviews, seconds, tokens) } else { reviewer }
}

/// The hard rules, critical paths, checks, and files of rules for the reviewer.
pub(super) fn rules(view: View) -> Vec<RuleInForce> {
    let (cx, mut shown) = (view.cx, Vec::new());
    let mut add = |text: Text, source: Text, reason: &str| {
        let (text, source) = (view.say(&text), view.say(&source));
        shown.push(RuleInForce { text, source, reason: reason.to_owned() });
    };
    let source = |file: &str, is_held| if is_held { say::held(file) } else { Text::same(file) };
    for InForce { rule, layer, is_held } in cx.project.rules() {
        add(in_words(rule), source(&layer.file, is_held), &rule.reason);
    }
    let mut critical = vec![(&cx.config.critical.paths, say::profile())];
    for layer in &cx.project.layers {
        critical.push((&layer.rules.critical_paths.globs, source(&layer.file, false)));
        critical.push((&layer.held.critical_paths.globs, source(&layer.file, true)));
    }
    for (globs, source) in critical {
        if cx.config.gate_row.enabled && !globs.is_empty() {
            add(say::critical(globs.patterns().join(", ")), source, "");
        }
    }
    for check in commands::all(cx) {
        let source = check.layer.map_or_else(say::profile, |layer| Text::same(&layer.file));
        add(check.in_words(), source, "");
    }
    for file in rule_files::rule_files(cx).iter().filter(|_| cx.config.review_row.enabled) {
        if rule_files::read_rules(file).is_ok_and(|text| !text.is_empty()) {
            add(say::in_words(), Text::same(cx.workspace.label(file)), "");
        }
    }
    shown
}

fn in_words(rule: &Rule) -> Text {
    let what = rule.patterns().join(", ");
    let text = match (&rule.matches, rule.ask) {
        (Matches::Files(Access::Write, _), false) => say::deny_write(what),
        (Matches::Files(Access::Read, _), false) => say::deny_read(what),
        (Matches::Files(Access::Delete, _), false) => say::deny_delete(what),
        (Matches::Files(Access::Delete, _), true) => say::ask_delete(what),
        (Matches::Run { .. }, false) => say::deny_run(what),
        (Matches::Files(Access::Write, _), true) => say::ask_write(what),
        (Matches::Files(Access::Read, _), true) => say::ask_read(what),
        (Matches::Run { .. }, true) => say::ask_run(what),
    };
    let text = if rule.by.is_empty() {
        text
    } else {
        say::but_by(text, rule.distinct_generators().join(", "))
    };
    let exceptions = rule.exceptions().join(", ");
    if exceptions.is_empty() { text } else { say::except(text, exceptions) }
}
