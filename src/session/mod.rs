//! What the guard remembers of each session. It is keyed by session id, and all of it is bounded.

pub(crate) mod conversation;

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex};

use conversation::Conversation;
use serde::Serialize;

use crate::audit::Entry;
use crate::bounded::Bounded;
use crate::call::Context;
use crate::check::Diagnostic;
use crate::gates::{critical, repeat, review, syntax};
use crate::host::Usage;

/// A session that was dropped is rebuilt from its history when it next acts.
pub(crate) type Sessions = Bounded<String, Shared, 256>;
pub(crate) type Shared = Arc<Mutex<Session>>;

#[derive(Default)]
pub(crate) struct Session {
    /// Its history has been heard.
    pub replayed: bool,
    pub conversation: Conversation,
    /// Counts the model's steps, and holds the ids of the calls in this one.
    pub step: (u64, HashSet<String>),
    pub counters: Counters,
    /// The latest decisions, for the panel.
    pub decisions: VecDeque<Entry>,
    /// Notices that could not ride on their own result.
    pub waiting: Vec<Context>,
    /// Where each long-lived shell stands.
    pub shells: Bounded<String, Vec<String>, 32>,
    /// By real path, the syntax errors that the agent has been told of and has not mended.
    pub reported: Bounded<String, Vec<Diagnostic>, 128>,
    pub critical: critical::State,
    pub review: review::State,
    pub syntax: syntax::State,
    pub repeat: repeat::State,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Counters {
    pub failures: u64,
    pub repeat_notices: u64,
    pub critical_refusals: u64,
    pub repairs: u64,
    pub spec_checks: u64,
    pub syntax_checks: u64,
    pub not_checked: u64,
    pub unseen_changes: u64,
    pub rule_stops: u64,
    pub reviews: u64,
    pub skips: u64,
    pub review_denials: u64,
    pub cached_denials: u64,
    pub review_ms: u64,
    pub tokens: Usage,
}
