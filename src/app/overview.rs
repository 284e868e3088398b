//! The status together with the rules in force, as a bare `/guard` prints it.

use serde::Serialize;

use super::grants;
use super::status::Status;
use super::view::View;
use crate::context::checks as commands;
use crate::gates::review::rule_files;
use crate::journal::Counters;
use crate::messages::{Text, overview as say, tools};
use crate::project::{Access, InForce, Matches, Rule};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct RuleInForce {
    text: String,
    /// The file that it is in, or the profile.
    source: String,
    reason: String,
}

/// What needs attention comes first, and then what is protected. `notes` go after the rules.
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
    let mut rest = vec![if rules.is_empty() { say::no_rules() } else { say::rules() }];
    rest.extend(rules.iter().map(|rule| say::rule(&rule.text, &rule.source)));
    rest.extend_from_slice(notes);
    rest.push(say::masking());
    rest.extend(grants::list(cx));
    rest.push(status.active_gates());
    for gate in &status.gates {
        let mark = match (gate.troubled, gate.active) {
            (true, _) => "▲",
            (false, true) => "●",
            (false, false) => "○",
        };
        rest.push(say::gate(mark, &gate.title, &gate.detail));
    }
    let counters = cx.state.read(|state| state.history.counters);
    let Counters { rule_stops, critical_refusals, review_denials, approvals, tokens, .. } =
        counters;
    let tokens = tokens.input_tokens + tokens.cache_read_tokens + tokens.output_tokens;
    let seconds = format!("{:.1}", counters.review_ms as f64 / 1000.0);
    rest.extend([
        say::tally(rule_stops, critical_refusals, review_denials, approvals),
        say::cost(counters.reviews, seconds, tokens),
        tools::log_location(cx.services.data_dir.path()),
    ]);
    [vec![view.say(&headline)], status.lines(view), view.say_all(&rest)].concat()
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
    let finishing = commands::finishing(cx).into_iter().map(|check| (check, true));
    for (check, is_finish) in
        commands::critical(cx).into_iter().map(|check| (check, false)).chain(finishing)
    {
        let (what, command) = (check.rule.globs.patterns().join(", "), check.rule.show());
        let text = if is_finish {
            say::finish_check(what, command)
        } else {
            say::critical_check(what, command)
        };
        add(text, check.layer.map_or_else(say::profile, |layer| Text::same(&layer.file)), "");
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
    let text =
        if rule.by.is_empty() { text } else { say::but_by(text, rule.generators().join(", ")) };
    let exceptions = rule.exceptions().join(", ");
    if exceptions.is_empty() { text } else { say::except(text, exceptions) }
}
