//! Repeat failure: counts failures by cause, and tells the agent when it is going round in circles.

mod cause;
pub(crate) mod failure;
#[cfg(test)]
mod tests;

use super::Case;
use crate::bounded::Bounded;
use crate::call::{Call, Gate, Notice, Outcome};
use crate::messages::{self, Text};
use crate::runtime::blocking;
use crate::text::{Digest, cut, digest, squeeze};

#[derive(Default)]
pub(crate) struct State {
    by_signature: Bounded<String, Tally, 64>,
    /// The revision of the person's words that the tallies are under.
    revision: u64,
}

#[derive(Default)]
struct Tally {
    attempts: usize,
    /// The step that was counted last: parallel calls of one step are one attempt.
    step: Option<u64>,
    /// The latest actions that failed this way.
    actions: Vec<Digest>,
}

/// The same for calls that try the same thing.
fn action(call: &Call) -> Digest {
    let subject = call.text("command").filter(|_| call.file().is_none()).or(call.file());
    let subject = subject.map_or_else(
        || crate::audit::digest(&call.arguments),
        |subject| cut(subject, 4000).into_owned(),
    );
    digest([&call.tool, &squeeze(&subject)])
}

pub(crate) async fn after(case: &Case, outcome: &Outcome) -> Option<Notice> {
    let (config, call) = (&case.config.gate, &case.call);
    if !config.enabled {
        return None;
    }
    let failure = match failure::may_be_failure(call, outcome) {
        true => blocking(|| failure::of(call, &case.effects, outcome)).await,
        false => None,
    };
    let revision = case.root().conversation.revision;
    let session = &mut *case.session();
    if std::mem::replace(&mut session.repeat.revision, revision) != revision {
        session.repeat.by_signature.clear();
    }
    let tallies = &mut session.repeat.by_signature;
    let Some(failure) = failure else {
        if !tallies.is_empty() && !outcome.is_error {
            let succeeded = action(call);
            for (_, tally) in
                tallies.iter_mut().filter(|(_, tally)| tally.actions.contains(&succeeded))
            {
                *tally = Tally::default();
            }
        }
        return None;
    };
    session.counters.failures += 1;
    let tally = tallies.get_or_insert_mut(failure.signature, Tally::default);
    tally.actions.insert(0, action(call));
    tally.actions.truncate(8);
    let step = session.step.1.contains(&call.root_id).then_some(session.step.0);
    if step.is_some() && std::mem::replace(&mut tally.step, step) == step {
        return None;
    }
    tally.attempts += 1;
    let since_first = tally
        .attempts
        .checked_sub(config.repeat_threshold)
        .filter(|since| since % config.repeat_cooldown.max(1) == 0)?;
    session.counters.repeat_notices += 1;
    let class = failure.class;
    let advice = match since_first {
        // The host's own reminder already says to change something.
        0 if outcome.reminded || class.wait => None,
        0 => Some(messages::repeat::change_something()),
        _ => Some(messages::repeat::stop()),
    };
    let notice =
        messages::repeat::notice(tally.attempts, class.name(), failure.evidence, class.hint());
    Some(Notice {
        gate: Gate::Repeat,
        event: "repeat-notice",
        text: Text::lines([notice].into_iter().chain(advice)),
    })
}
