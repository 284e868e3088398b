//! Repeat failure: counts failures by cause, and tells the agent when it is going round in circles.

mod cause;
pub(crate) mod failure;
mod messages;
#[cfg(test)]
mod tests;

use async_trait::async_trait;
use messages as say;
use serde::{Deserialize, Serialize};

use super::{Case, Gate, Notice, Ran, Remark, Status, Ticket, Tone};
use crate::config::reader::IfBad::UseDefault;
use crate::config::reader::number;
use crate::config::{GATE_ROW, Rows};
use crate::journal::{Event, GateName, Work};
use crate::messages::{Text, tools};
use crate::sys::bounded::Bounded;
use crate::sys::call::Call;
use crate::sys::runtime::blocking;
use crate::sys::text::{Digest, cut, digest, squeeze};

/// The actions remembered for one cause.
const MAX_ACTIONS: usize = 8;

#[derive(Debug, Clone)]
pub(crate) struct Config {
    pub threshold: usize,
    pub cooldown: usize,
}

impl Config {
    pub(crate) fn read(rows: &mut Rows) -> Self {
        Self {
            threshold: rows.gate.get("repeatThreshold", UseDefault, number(1)).unwrap_or(3),
            cooldown: rows.gate.get("repeatCooldown", UseDefault, number(0)).unwrap_or(3),
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    /// By session and signature: subagents that each fail once are not going round in circles.
    tallies: Bounded<String, Tally, 128>,
    /// The revision of the person's words that the tallies are under.
    revision: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Tally {
    attempts: usize,
    /// The step that was counted last: parallel calls of one step are one attempt.
    step: Option<String>,
    /// The latest actions that failed this way.
    actions: Vec<Digest>,
}

pub(crate) struct RepeatFailure;

#[async_trait]
impl Gate for RepeatFailure {
    fn name(&self) -> GateName {
        GateName::Repeat
    }

    async fn after(&self, case: &Case, ran: &Ran, _: Ticket) -> Vec<Notice> {
        let (call, outcome) = (&case.call, &ran.outcome);
        if !case.config.gate_row.enabled {
            return Vec::new();
        }
        let failure = if failure::may_be_failure(call, outcome) {
            blocking(|| failure::of(call, &case.effects, outcome)).await
        } else {
            None
        };
        let Some(failure) = failure else {
            if !outcome.is_error {
                forget_failures_of(case);
            }
            return Vec::new();
        };
        case.count(Work::FailureSeen);
        let attempts = count(case, &failure.signature);
        attempts
            .and_then(|attempts| notice(case, failure, attempts, outcome.reminded))
            .into_iter()
            .collect()
    }

    fn explain(&self, case: &Case) -> Vec<Remark> {
        let text = if !case.config.gate_row.enabled {
            "disabled"
        } else if case.effects.answers_by_status {
            "counts a failure; exit code 1 alone is an answer, not a failure"
        } else {
            "counts a failure if it exits non-zero"
        };
        vec![Remark::new(Tone::Plain, text)]
    }

    fn status(&self, case: &Case) -> Status {
        let Config { threshold, cooldown } = case.config.repeat;
        if case.config.gate_row.enabled {
            Status::Active(tools::repeat_detail(threshold, cooldown))
        } else {
            Status::Idle(tools::disabled(GATE_ROW))
        }
    }
}

/// The same for calls of one session that try the same thing.
fn action(call: &Call) -> Digest {
    let subject = match call.file().or(call.text("command")) {
        Some(subject) => cut(subject, 4000).into_owned(),
        None => crate::journal::digest(&call.arguments),
    };
    digest([&call.place.session, &call.tool, &squeeze(&subject)])
}

/// The call has succeeded, so the causes that it failed by are gone.
fn forget_failures_of(case: &Case) {
    if case.state.read(|state| state.repeat.tallies.is_empty()) {
        return;
    }
    let succeeded = action(&case.call);
    case.state.update_lazily(|state| {
        let tallies = &mut state.repeat.tallies;
        let mended = tallies.iter().filter(|(_, tally)| tally.actions.contains(&succeeded));
        for key in mended.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            tallies.pop(&key);
        }
    });
}

/// How often this cause has failed, unless this step has been counted already.
fn count(case: &Case, signature: &str) -> Option<usize> {
    let (call, revision) = (&case.call, case.revision());
    let step = case
        .session
        .with(|live| live.step.call_ids.contains(&call.root_id).then(|| live.step.id.clone()));
    case.state.update_lazily(|state| {
        let state = &mut state.repeat;
        if state.revision != revision {
            *state = State { revision, ..State::default() };
        }
        let key = format!("{} {signature}", call.place.session);
        let tally = state.tallies.get_or_insert_mut(key, Tally::default);
        tally.actions.insert(0, action(call));
        tally.actions.truncate(MAX_ACTIONS);
        if step.is_some() && tally.step == step {
            return None;
        }
        tally.step = step;
        tally.attempts += 1;
        Some(tally.attempts)
    })
}

fn notice(
    case: &Case,
    failure: failure::Failure,
    attempts: usize,
    reminded: bool,
) -> Option<Notice> {
    let Config { threshold, cooldown } = case.config.repeat;
    let since_first =
        attempts.checked_sub(threshold).filter(|since| since % cooldown.max(1) == 0)?;
    let class = failure.class;
    let mut lines = vec![say::notice(attempts, class.name(), failure.evidence, class.hint())];
    match since_first {
        // The host's own reminder already says to change something.
        0 if reminded || class.wait => {}
        0 => lines.push(say::change_something()),
        _ => lines.push(say::stop()),
    }
    Some(Notice::new(Event::RepeatNotice, Text::lines(lines)))
}
