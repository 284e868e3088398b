//! How the guard stands in one conversation, in the person's terms. It runs nothing.

use crate::context::{Context, checks as commands};
use crate::engine::pipeline;
use crate::engine::problems::{self, Listed, TroubleKind};
use crate::engine::turn::report::Report;
use crate::gates::review::rule_files;
use crate::gates::{GateStatus, Occasion};
use crate::journal::{Counters, GateName};
use crate::messages::{Text, overview as say, tools};
use crate::project::{Access, InForce, Matches, Rule};

pub(super) struct Overview {
    pub listed: Vec<Listed>,
    /// What is wrong with the config or the guard's own data.
    pub warnings: Vec<Text>,
    pub rules: Vec<ShownRule>,
    pub grants: Vec<Text>,
    pub gates: Vec<(GateName, GateStatus)>,
    pub counters: Counters,
    pub log_location: Text,
}

pub(super) struct ShownRule {
    pub text: Text,
    pub source: Text,
    pub reason: String,
}

impl Overview {
    pub(super) async fn of(cx: &Context) -> Self {
        let troubles = problems::troubles(cx, cx.services.host_gaps.current());
        let mut gates = Vec::new();
        for (name, gate) in pipeline::gates() {
            let own = troubles.iter().filter(|(kind, _)| *kind == TroubleKind::Gate(name));
            gates.push((name, gate.status(cx).with(own.map(|(_, text)| text.clone()).collect())));
        }
        gates.sort_by_key(|(name, _)| name.place());
        Self {
            listed: problems::list(cx, Occasion::Status).await,
            warnings: troubles.into_iter().map(|(_, text)| text).collect(),
            rules: rules(cx),
            grants: super::grants::list(cx),
            gates,
            counters: cx.state.read(|state| state.history.counters),
            log_location: tools::log_location(cx.services.data_dir.path()),
        }
    }

    pub(super) fn problems(&self) -> Vec<Text> {
        problems::texts(&self.listed)
    }

    fn active(&self) -> Text {
        let active =
            self.gates.iter().filter(|(_, status)| matches!(status, GateStatus::Active(_)));
        tools::summary(active.count(), self.gates.len())
    }

    /// The answer in one line, the worst first.
    pub(super) fn summary(&self) -> Text {
        let mut summary = self.active();
        if !self.warnings.is_empty() {
            summary = say::with_warnings(self.warnings.len(), summary);
        }
        if !self.listed.is_empty() {
            summary = say::with_problems(self.problems().len(), summary);
        }
        summary
    }

    /// What `/guard` prints: what needs attention, the latest turn, and then what protects. `notes`
    /// go after the rules.
    pub(super) fn lines(&self, report: Option<&Report>, notes: Vec<Text>) -> Vec<Text> {
        let mut lines = vec![match (self.problems().len(), self.warnings.len()) {
            (0, 0) => say::nothing_needed(),
            (0, warnings) => say::with_warnings(warnings, ""),
            (problems, 0) => say::with_problems(problems, ""),
            (problems, warnings) => say::with_problems(problems, say::with_warnings(warnings, "")),
        }];
        lines.extend(self.problems());
        lines.extend(self.warnings.iter().map(say::warning));
        lines.extend(report.into_iter().flat_map(Report::lines));
        lines.push(if self.rules.is_empty() { say::no_rules() } else { say::rules() });
        let item = |text| Text::joined([Text::same("-"), text], " ");
        lines.extend(self.rules.iter().map(|rule| item(say::rule(&rule.text, &rule.source))));
        lines.extend(notes);
        lines.extend(self.grants.iter().cloned());
        lines.push(self.active());
        lines.extend(self.gates.iter().map(|(name, status)| match status {
            GateStatus::Active(detail) => say::gate("●", name.heading(), detail),
            GateStatus::Troubled(detail) => say::gate("▲", name.heading(), detail),
            GateStatus::Idle(detail) => say::gate("○", name.heading(), detail),
        }));
        let Counters { rule_stops, critical_refusals, review_denials, approvals, .. } =
            self.counters;
        let Counters { tokens, review_ms, reviews, .. } = self.counters;
        let tokens = tokens.input_tokens + tokens.cache_read_tokens + tokens.output_tokens;
        let seconds = format!("{:.1}", review_ms as f64 / 1000.0);
        lines.extend([
            say::tally(rule_stops, critical_refusals, review_denials, approvals),
            say::cost(reviews, seconds, tokens),
            self.log_location.clone(),
        ]);
        lines
    }
}

fn rules(cx: &Context) -> Vec<ShownRule> {
    let mut shown = Vec::new();
    let mut add = |text, source, reason: &str| {
        shown.push(ShownRule { text, source, reason: reason.to_owned() });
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
