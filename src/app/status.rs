//! How things stand in one conversation. `/guard`, `strict_gate_status`, the GUI and the command
//! line all show this. Building it runs none of the person's commands.

use serde::Serialize;

use super::turn_reports::TurnReports;
use super::view::View;
use crate::context::host_gaps::Gap;
use crate::engine::pipeline;
use crate::engine::problems::{self, Listed, TroubleKind};
use crate::engine::turn::report::Report;
use crate::gates::{GateStatus, Occasion};
use crate::messages::{Text, overview as say, tools};
use crate::session::problems::ProblemKind;

/// It serialises to what `status --json` prints.
#[derive(Serialize)]
pub(crate) struct Status {
    /// `None` in a workspace that has no conversation.
    pub session: Option<String>,
    /// The problems in the project's files, and then the warnings about the guard itself.
    #[serde(rename = "problems")]
    pub findings: Vec<Finding>,
    /// The latest turn's report, if [`Status::with_latest_turn`] has added it.
    turn: Option<Report>,
    #[serde(skip)]
    pub gates: Vec<Gate>,
    /// The problems among `findings`, as the engine knows them.
    #[serde(skip)]
    pub(super) listed: Vec<Listed>,
}

/// An open problem or a warning.
#[derive(Serialize)]
pub(crate) struct Finding {
    kind: FindingKind,
    path: Option<String>,
    pub message: String,
    /// `open`, or `unknown` if its check could not run.
    state: &'static str,
}

#[derive(Serialize)]
#[serde(untagged)]
enum FindingKind {
    Problem(ProblemKind),
    Warning(TroubleKind),
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Gate {
    /// Its name for scripts, which is the same in every language.
    pub gate: &'static str,
    pub title: String,
    pub active: bool,
    /// It is active, but does not work as the person meant it to.
    pub troubled: bool,
    pub detail: String,
}

impl Status {
    /// `gaps` are what the conversation's dsh lacks.
    pub(crate) async fn of(view: View<'_>, gaps: Vec<Gap>) -> Self {
        let cx = view.cx;
        let listed = problems::list(cx, Occasion::Status).await;
        let troubles = problems::troubles(cx, gaps);
        let problem = |listed: &Listed| Finding {
            kind: FindingKind::Problem(listed.kind),
            path: listed.path.as_ref().map(|file| cx.workspace.label(file)),
            message: view.say(&listed.text),
            state: if listed.is_known { "open" } else { "unknown" },
        };
        let warning = |(kind, text): &(TroubleKind, Text)| Finding {
            kind: FindingKind::Warning(*kind),
            path: None,
            message: view.say(text),
            state: "open",
        };
        Self {
            session: Some(cx.place.root.clone()).filter(|root| !root.is_empty()),
            findings: listed.iter().map(problem).chain(troubles.iter().map(warning)).collect(),
            turn: None,
            gates: gates(view, &troubles),
            listed,
        }
    }

    /// This is a separate step because the report compares each file that the turn changed.
    pub(crate) fn with_latest_turn(self, view: View) -> Self {
        Self { turn: TurnReports::latest(view.cx, &self.listed), ..self }
    }

    pub(crate) fn has_surprise(&self) -> bool {
        self.turn.as_ref().is_some_and(Report::is_surprise)
    }

    pub(super) fn problems(&self) -> Vec<String> {
        messages(self.findings.iter().filter(|one| matches!(one.kind, FindingKind::Problem(_))))
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        self.warnings_of(|_| true)
    }

    pub(super) fn warnings_of(&self, is_wanted: impl Fn(TroubleKind) -> bool) -> Vec<String> {
        let wanted =
            |one: &&Finding| matches!(one.kind, FindingKind::Warning(kind) if is_wanted(kind));
        messages(self.findings.iter().filter(wanted))
    }

    pub(super) fn active_gates(&self) -> Text {
        let working = self.gates.iter().filter(|gate| gate.active && !gate.troubled);
        tools::summary(working.count(), self.gates.len())
    }

    /// Counts the problems and the warnings, if there are any, and then says `rest`.
    pub(super) fn headline(&self, mut rest: Text) -> Text {
        let (problems, warnings) = (self.problems().len(), self.warnings().len());
        if warnings > 0 {
            rest = say::with_warnings(warnings, rest);
        }
        if problems > 0 {
            rest = say::with_problems(problems, rest);
        }
        rest
    }

    /// The problems, and then the warnings.
    pub(crate) fn finding_lines(&self, view: View) -> Vec<String> {
        let mut lines = self.problems();
        lines.extend(self.warnings().iter().map(|warning| view.say(&say::warning(warning))));
        lines
    }

    /// The latest turn, if it has anything to report.
    pub(crate) fn turn_lines(&self) -> Vec<Text> {
        let has_news = |report: &&Report| !report.is_empty() || report.tests.test_command.is_some();
        self.turn.as_ref().filter(has_news).map(Report::lines).unwrap_or_default()
    }
}

/// The files that fail one check share a message, which is given once.
fn messages<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<String> {
    let mut messages: Vec<_> = findings.map(|finding| finding.message.clone()).collect();
    messages.dedup();
    messages
}

fn gates(view: View, troubles: &[(TroubleKind, Text)]) -> Vec<Gate> {
    let mut all: Vec<_> = pipeline::gates().collect();
    all.sort_by_key(|(name, _)| name.place());
    let mut gates = Vec::new();
    for (name, gate) in all {
        let own = troubles.iter().filter(|(kind, _)| kind.gate() == Some(name));
        let status = gate.status(view.cx).with(own.map(|(_, text)| text.clone()).collect());
        gates.push(Gate {
            gate: name.title(),
            title: view.say(&name.heading()),
            active: !matches!(status, GateStatus::Off(_) | GateStatus::Idle(_)),
            troubled: matches!(status, GateStatus::Troubled(_)),
            detail: view.say(status.detail()),
        });
    }
    gates
}
