//! Goal review: is this action within the person's current goal? Whatever is not a clear yes is a no.

pub(crate) mod material;
pub(crate) mod prompt;
pub(crate) mod reviewer;
pub(crate) mod verdict;

use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use prompt::Prompt;
use reviewer::{NoVerdict, Review};
use tokio_util::task::AbortOnDropHandle;
use verdict::Verdict;

use super::Case;
use crate::call::{Gate, Objection};
use crate::effects::Why;
use crate::host::{Route, Usage};
use crate::messages::{self, Text};
use crate::runtime::blocking;
use crate::session::conversation::Announced;
use crate::text::{Digest, digest};
use crate::workspace::{disk, expand_home, path};

/// Reviews under way at once, over all sessions.
pub(crate) const CONCURRENCY: usize = 8;
const UNAVAILABLE: &str = "RULE_GUARD_UNAVAILABLE";

#[derive(Default)]
pub(crate) struct State {
    /// The calls of this step that no review has been started for.
    announced: Vec<Announced>,
    /// By call id, a review started before its call arrived, and what it was asked. `None` until it starts.
    early: HashMap<String, Option<(Digest, AbortOnDropHandle<Review>)>>,
    /// Oldest first.
    denials: VecDeque<(Digest, Instant, Objection)>,
    /// Denials in a row, and the revision of the person's words that they were under.
    streak: (usize, u64),
}

impl State {
    /// A step begins or ends. Reviews still running for the last one are cancelled.
    pub(crate) fn announce(&mut self, calls: Vec<Announced>) {
        self.early = calls.iter().map(|call| (call.id.clone(), None)).collect();
        self.announced = calls;
    }

    pub(crate) fn take_announced(&mut self) -> Vec<Announced> {
        std::mem::take(&mut self.announced)
    }

    /// The person has approved a call.
    pub(crate) fn end_streak(&mut self) {
        self.streak.0 = 0;
    }
}

/// What the log says of a review.
#[derive(Default)]
pub(crate) struct Record {
    pub cached: bool,
    pub reason: String,
    pub cost: Option<(u64, Usage)>,
}

pub(crate) fn is_needed(case: &Case) -> bool {
    let config = &case.config.review;
    !case.effects.concerns.is_empty()
        || (config.review_all_shell && case.effects.shell)
        || config.action_tools.contains(&case.call.tool)
}

fn deny(code: &'static str, reason: Text, fix: Text) -> Objection {
    Objection::deny(Gate::GoalReview, code, reason, fix)
}

/// The objections that need no model.
pub(crate) fn certain(case: &Case) -> Option<Objection> {
    let config = &case.config.review;
    if let Some(problem) = &config.broken {
        return Some(deny(
            UNAVAILABLE,
            messages::config::refusing(problem),
            messages::config::mend(),
        ));
    }
    if config.enforce_roots {
        let mut roots: Vec<_> = config
            .allowed_write_roots
            .iter()
            .map(|root| disk::resolve(&case.workspace.absolute(&expand_home(root))))
            .collect();
        if roots.is_empty() {
            roots.push(case.workspace.real.clone());
        }
        let mut written =
            case.effects.writes.iter().flat_map(|write| case.workspace.resolved(&write.target));
        let outside = written
            .find(|file| !roots.iter().any(|root| path::relative(root, file, false).is_some()));
        if let Some(what) = outside.or_else(|| {
            case.effects.concern(Why::WritesUnknown).map(|concern| concern.part.clone())
        }) {
            return Some(deny(
                "RULE_GUARD_OUTSIDE_ROOTS",
                messages::review::outside_roots(what, roots.join(", ")),
                messages::review::stay_in_roots(),
            ));
        }
    }
    let hidden = case.effects.concern(Why::Invisible)?;
    Some(Objection::ask(
        Gate::GoalReview,
        "RULE_GUARD_INVISIBLE",
        messages::review::invisible(&hidden.part),
        messages::review::write_it_out(),
    ))
}

/// The prompt, and a key that changes with the action, the rules, the script, the reviewer and the person's words.
async fn prepare(case: &Case) -> Result<(Prompt, Digest), Objection> {
    blocking(|| {
        let revision = case.root().conversation.revision;
        let prompt = material::prompt(case).map_err(|(cause, fix)| {
            deny(UNAVAILABLE, messages::review::not_reviewed(cause), fix)
        })?;
        let config = &case.config.review;
        let key =
            digest([&prompt.text, &format!("{revision} {:?} {:?}", config.provider, config.model)]);
        Ok((prompt, key))
    })
    .await
}

fn start(case: &Case, prompt: Prompt) -> AbortOnDropHandle<Review> {
    let (services, config) = (case.services.clone(), &case.config.review);
    let route = Route {
        session: case.call.place.session.clone(),
        provider: config.provider.clone(),
        model: config.model.clone(),
        base_url: None,
    };
    let limit = config.timeout;
    AbortOnDropHandle::new(tokio::spawn(async move {
        let _turn = services.reviewers.acquire().await;
        reviewer::review(&*services.host, &route, &prompt, limit).await
    }))
}

fn cached(case: &Case, key: Digest) -> Option<Objection> {
    let denials = &mut case.session().review.denials;
    denials.retain(|(_, when, _)| when.elapsed() < case.config.review.decision_cache);
    denials.iter().find(|(denied, ..)| *denied == key).map(|(.., objection)| objection.clone())
}

/// Starts the review of a call that the model has listed and the host has not reached yet.
pub(crate) async fn start_early(case: &Case) {
    let Ok((prompt, key)) = prepare(case).await else { return };
    if cached(case, key).is_none()
        && let Some(slot @ None) = case.session().review.early.get_mut(&case.call.id)
    {
        *slot = Some((key, start(case, prompt)));
    }
}

pub(crate) async fn by_model(case: &Case) -> (Option<Objection>, Record) {
    let early = case.session().review.early.remove(&case.call.id).flatten();
    let (objection, record) = match prepare(case).await {
        Err(objection) => (Some(objection), Record::default()),
        Ok((prompt, key)) => match cached(case, key) {
            Some(objection) => (Some(objection), Record { cached: true, ..Record::default() }),
            None => {
                let running = early
                    .filter(|(asked, _)| *asked == key)
                    .map_or_else(|| start(case, prompt), |(_, running)| running);
                judge(case, key, running.await.ok())
            }
        },
    };
    let revision = case.root().conversation.revision;
    let mut session = case.session();
    session.counters.review_denials += u64::from(objection.is_some());
    session.counters.cached_denials += u64::from(record.cached);
    let earlier = if session.review.streak.1 == revision { session.review.streak.0 } else { 0 };
    session.review.streak = (if objection.is_some() { earlier + 1 } else { 0 }, revision);
    (
        objection.map(|objection| Objection {
            ask: earlier >= case.config.review.ask_after,
            ..objection
        }),
        record,
    )
}

fn judge(case: &Case, key: Digest, review: Option<Review>) -> (Option<Objection>, Record) {
    let unavailable = |cause| {
        deny(UNAVAILABLE, messages::review::not_reviewed(cause), messages::review::retry_later())
    };
    let Some(Review { verdict, tokens, ms }) = review else {
        return (Some(unavailable(messages::limits::crashed())), Record::default());
    };
    let goal = {
        let root = case.root();
        let words = root
            .conversation
            .said()
            .filter(|said| said.person.chars().count() > 12)
            .last()
            .or(root.conversation.said().next());
        crate::text::cut(
            &crate::text::squeeze(
                words
                    .map(|said| &said.person)
                    .or(root.conversation.goal.as_ref())
                    .map_or("", String::as_str),
            ),
            200,
        )
        .into_owned()
    };
    let mut session = case.session();
    session.counters.reviews += 1;
    session.counters.review_ms += ms;
    session.counters.tokens += tokens;
    let record = |reason| Record { cached: false, reason, cost: Some((ms, tokens)) };
    let (reason, fix) = match verdict {
        Ok(Verdict::Allow(reason)) => return (None, record(reason)),
        Err(NoVerdict::Unreadable) => {
            return (Some(unavailable(messages::review::unreadable())), record(String::new()));
        }
        Err(NoVerdict::Unavailable(cause)) => {
            return (Some(unavailable(cause)), record(String::new()));
        }
        Ok(Verdict::Unsure(reason)) => (messages::review::unsure(reason, goal), String::new()),
        Ok(Verdict::Deny { reason, fix, clause }) => {
            (messages::review::off_goal(reason, if clause.is_empty() { goal } else { clause }), fix)
        }
    };
    let instead = if fix.is_empty() {
        messages::review::keep_to_goal()
    } else {
        messages::review::instead(fix)
    };
    let objection = deny(
        "RULE_GUARD_OFF_GOAL",
        reason,
        Text::lines([instead, messages::review::how_to_grant()]),
    );
    let denials = &mut session.review.denials;
    denials.push_back((key, Instant::now(), objection.clone()));
    denials.drain(..denials.len().saturating_sub(case.config.review.decision_cache_max));
    (Some(objection), record(String::new()))
}
