//! Repeat failure: counts failures by cause, and tells the agent when it is going round in circles.

mod circles;
pub(crate) mod failure;
mod messages;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use async_trait::async_trait;
use messages as say;
use serde::{Deserialize, Serialize};

use super::{Gate, GateStatus, Notice, Objection, Plan, Ran, Remark, Ticket, Tone};
use crate::config::reader::IfBad::UseDefault;
use crate::config::reader::number;
use crate::config::{GATE_ROW, Rows};
use crate::context::{CallContext, Context};
use crate::journal::{Code, Event, GateName, Work};
use crate::messages::{Text, tools};
use crate::sys::bounded::Bounded;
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
    circles: circles::Circles,
    /// By job, the action that started it.
    jobs: Bounded<String, Digest, 32>,
    /// By session, the very call that the agent has been told to stop trying.
    stopped: Bounded<String, Digest, 32>,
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
    fn plan(&self, cx: &CallContext) -> Plan {
        let stopped = cx.state.read(|state| {
            let stopped = state.repeat.stopped.peek(&cx.place.session)?;
            Some((stopped.clone(), state.repeat.revision))
        });
        if !cx.config.gate_row.enabled
            || stopped.is_none_or(|stopped| stopped != (cx.call.fingerprint(), cx.revision()))
        {
            return Plan::Pass;
        }
        Plan::Stop(Objection::ask(
            GateName::Repeat,
            Code::StrictGateRepeat,
            say::tried_again(),
            say::stop(),
        ))
    }

    async fn after(&self, cx: &CallContext, ran: &Ran, _: Ticket) -> Vec<Notice> {
        if !cx.config.gate_row.enabled {
            return Vec::new();
        }
        lift_stop(cx, ran);
        let texts = [of_result(cx, ran), circles::of_files(cx, ran)];
        texts.into_iter().flatten().map(|text| Notice::new(Event::RepeatNotice, text)).collect()
    }

    fn explain(&self, cx: &CallContext) -> Vec<Remark> {
        let text = if !cx.config.gate_row.enabled {
            "disabled"
        } else if cx.effects.answers_by_status {
            "counts a failure; exit code 1 alone is an answer, not a failure"
        } else {
            "counts a failure if it exits non-zero, or a runner's summary says that it failed"
        };
        vec![Remark::new(Tone::Plain, text)]
    }

    fn status(&self, cx: &Context) -> GateStatus {
        let Config { threshold, cooldown } = cx.config.repeat;
        if cx.config.gate_row.enabled {
            GateStatus::Active(tools::repeat_detail(threshold, cooldown))
        } else {
            GateStatus::Off(tools::disabled(GATE_ROW))
        }
    }
}

/// The state, begun afresh if the person has spoken since it was last changed.
fn with_state<T>(cx: &Context, work: impl FnOnce(&mut State) -> T) -> T {
    let revision = cx.revision();
    cx.state.update_lazily(|state| {
        if state.repeat.revision != revision {
            state.repeat = State { revision, ..State::default() };
        }
        work(&mut state.repeat)
    })
}

/// The same for calls of one session that try the same thing. A job's output is its command's.
fn action(cx: &CallContext) -> Digest {
    let call = &cx.call;
    let of_job = |job| cx.state.read(|state| state.repeat.jobs.peek(job).cloned());
    call.text("job_id").and_then(of_job).unwrap_or_else(|| {
        let subject = match call.file().or(call.text("command")) {
            Some(subject) => cut(subject, 4000).into_owned(),
            None => crate::journal::digest(&call.arguments),
        };
        digest([&call.place.session, &call.tool, &squeeze(&subject)])
    })
}

/// Another side effect may have mended the cause, and so may the stopped call's own success.
fn lift_stop(cx: &CallContext, ran: &Ran) {
    let session = &cx.place.session;
    let stopped = cx.state.read(|state| state.repeat.stopped.peek(session).cloned());
    let is_other = |stopped| cx.effects.has_side_effects() && stopped != cx.call.fingerprint();
    if !ran.outcome.is_error && stopped.is_some_and(|stopped| ran.was_approved || is_other(stopped))
    {
        with_state(cx, |state| state.stopped.pop(session));
    }
}

fn of_result(cx: &CallContext, ran: &Ran) -> Option<Text> {
    let (call, effects, outcome) = (&cx.call, &cx.effects, &ran.outcome);
    // How the command ends is told by the job's output.
    if let Some(job) = &outcome.job {
        let started_by = action(cx);
        with_state(cx, |state| state.jobs.put(job.clone(), started_by));
        return None;
    }
    let failure =
        if ran.result.has_failed() { failure::classify(call, effects, outcome) } else { None };
    let job = call.text("job_id").filter(|_| !outcome.is_error);
    let Some(failure) = failure else {
        if !outcome.is_error && (job.is_none() || outcome.exit_code() == Some(0)) {
            forget_failures_of(cx);
        }
        return None;
    };
    // A job fails once, however often it is looked at. Its ids begin again with each dsh.
    if job.is_some_and(|job| !cx.is_news(&["job failed", job, &std::process::id().to_string()])) {
        return None;
    }
    cx.count(Work::FailureSeen);
    let attempts = count(cx, &failure.signature)?;
    let action = action(cx);
    let test = with_state(cx, |state| state.circles.count_tests(action, &failure.tests));
    notice(cx, failure, attempts, outcome.reminded).or_else(|| {
        let (test, runs) = test.filter(|(_, runs)| *runs > attempts)?;
        since_first_notice(cx, runs).map(|_| say::test_keeps_failing(test, runs))
    })
}

/// The call has succeeded, so the causes that it failed by are gone.
fn forget_failures_of(cx: &CallContext) {
    if cx.state.read(|state| state.repeat.tallies.is_empty() && !state.repeat.circles.has_tests()) {
        return;
    }
    let succeeded = action(cx);
    with_state(cx, |State { tallies, circles, .. }| {
        let mended = tallies.iter().filter(|(_, tally)| tally.actions.contains(&succeeded));
        for key in mended.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            tallies.pop(&key);
        }
        circles.count_tests(succeeded, &BTreeSet::new());
    });
}

/// How often this cause has failed, unless this step has been counted already.
fn count(cx: &CallContext, signature: &str) -> Option<usize> {
    let (call, action) = (&cx.call, action(cx));
    let step = cx
        .session
        .with(|live| live.step.call_ids.contains(&call.root_id).then(|| live.step.id.clone()));
    with_state(cx, |state| {
        let key = format!("{} {signature}", call.place.session);
        let tally = state.tallies.get_or_insert_mut(key, Tally::default);
        tally.actions.insert(0, action);
        tally.actions.truncate(MAX_ACTIONS);
        if step.is_some() && tally.step == step {
            return None;
        }
        tally.step = step;
        tally.attempts += 1;
        Some(tally.attempts)
    })
}

/// `None` if no notice is due at this many attempts.
fn since_first_notice(cx: &Context, attempts: usize) -> Option<usize> {
    let Config { threshold, cooldown } = cx.config.repeat;
    attempts.checked_sub(threshold).filter(|since| since % cooldown.max(1) == 0)
}

fn notice(
    cx: &CallContext,
    failure: failure::Failure,
    attempts: usize,
    reminded: bool,
) -> Option<Text> {
    let class = failure.class;
    let mut lines = vec![say::notice(attempts, class.name(), failure.evidence, class.hint())];
    match since_first_notice(cx, attempts)? {
        // The host's own reminder already says to change something.
        0 if reminded || class.wait => {}
        0 => lines.push(say::change_something()),
        _ => {
            lines.push(say::stop());
            // A call that a gate refuses is put to the person by that gate, and not by this one.
            if class.id != "denied" {
                let call = &cx.call;
                with_state(cx, |state| {
                    state.stopped.put(call.place.session.clone(), call.fingerprint())
                });
            }
        }
    }
    Some(Text::lines(lines))
}
