//! The gates. Each owns its config, state and messages; `engine/pipeline.rs` puts them in order.

mod acceptance;
mod call_context;
#[cfg(test)]
mod config_tests;
mod context;
pub(crate) mod critical;
pub(crate) mod deletions;
mod gate;
mod generated;
pub(crate) mod grants;
pub(crate) mod lasting_grants;
pub(crate) mod old_failures;
pub(crate) mod repeat;
pub(crate) mod review;
pub(crate) mod rules;
pub(crate) mod secrets;
mod services;
pub(crate) mod syntax;
pub(crate) mod targets;
pub(crate) mod turn_notes;

use std::collections::BTreeMap;

pub(crate) use acceptance::Acceptance;
pub(crate) use call_context::CallContext;
pub(crate) use context::Context;
pub(crate) use gate::{
    Answer, Gate, GateStatus, Noted, Notice, Objection, Plan, ProblemQuery, Ran, Remark, Severity,
    Ticket, Tone,
};
use serde::{Deserialize, Serialize};
pub(crate) use services::Services;

use crate::check::lean::LeanConfig;
use crate::config::reader::{IfBad, boolean, number};
use crate::config::{Row, RowState, Rows};
use crate::journal::History;
use crate::ledger;
use crate::messages::Text;
use crate::session::problems::{self, Problems};
use crate::session::shells::Shells;
use crate::session::stored::Storable;
use crate::sys::bounded::Bounded;
use crate::sys::call::HostNotice;
use crate::sys::text::Digest;
use crate::workspace::RealPath;

#[derive(Debug, Clone)]
pub(crate) struct Config {
    pub critical: critical::Config,
    pub syntax: syntax::Config,
    pub review: review::Config,
    pub repeat: repeat::Config,
    pub lean: LeanConfig,
    pub ledger: ledger::Config,
    pub max_diagnostics: usize,
    pub finish_rounds: usize,
    pub expose_status_tool: bool,
    pub log_allows: bool,
    /// The name of the dsh profile that the rows are from.
    pub profile: Option<String>,
    pub gate_row: RowState,
    pub check_row: RowState,
    pub review_row: RowState,
    /// What to tell the person, each with its consequence.
    pub warnings: Vec<Text>,
}

impl Config {
    pub(crate) fn new(rows: &[Row], home: &str) -> Self {
        let mut rows = Rows::new(rows);
        let mut config = Self::read(&mut rows, home);
        let main_row = rows.main.finish();
        config.gate_row = rows.gate.finish();
        config.check_row = rows.check.finish();
        config.review_row = rows.review.finish();
        // Keys put on the main row were meant for a gate.
        config.gate_row.broken = config.gate_row.broken.or(main_row.broken.clone());
        let states = [&config.gate_row, &main_row, &config.check_row, &config.review_row];
        config.warnings = states.iter().flat_map(|row| row.warnings.clone()).collect();
        config
    }

    fn read(rows: &mut Rows, home: &str) -> Self {
        Self {
            critical: critical::Config::read(rows),
            syntax: syntax::Config::read(rows),
            review: review::Config::read(rows),
            repeat: repeat::Config::read(rows),
            lean: LeanConfig::read(rows, home),
            ledger: ledger::Config::read(rows),
            max_diagnostics: rows.max_diagnostics,
            finish_rounds: rows.gate.get("finishRounds", IfBad::UseDefault, number(0)).unwrap_or(2),
            expose_status_tool: rows
                .gate
                .get("exposeStatusTool", IfBad::UseDefault, boolean)
                .unwrap_or(true),
            log_allows: rows.review.get("logAllows", IfBad::UseDefault, boolean).unwrap_or(true),
            profile: None,
            gate_row: RowState::default(),
            check_row: RowState::default(),
            review_row: RowState::default(),
            warnings: Vec::new(),
        }
    }
}

/// What is stored for a root session, and shared with its subagents. A field may be added; one
/// that changes its meaning needs a new format in `session/stored.rs`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct State {
    pub critical: critical::State,
    pub review: review::State,
    pub repeat: repeat::State,
    pub problems: Problems,
    /// By workspace, the last record that the gates have heard of.
    pub bookmarks: BTreeMap<RealPath, String>,
    pub rounds: Rounds,
    pub turns: turn_notes::Turns,
    /// The conversations that it was branched from, each with the last turn that they share.
    pub ancestors: BTreeMap<String, u64>,
    pub failures: old_failures::OldFailures,
    pub grants: Vec<grants::Grant>,
    /// The scripts that the agent wrote, which are looked into when it runs them.
    pub own_scripts: Bounded<RealPath, bool, 128>,
    /// The repositories and the stashes that the agent made.
    pub made: Bounded<String, bool, 128>,
    pub history: History,
    pub shells: Shells,
    /// Its files are on another machine.
    pub is_remote: bool,
    /// The profile of its last call, by whose config `status` judges it.
    pub profile: Option<String>,
    /// No approval prompt can reach the person.
    pub prompts_off: bool,
    pub ledger_limitations: Vec<Text>,
    /// By session, the notices that could not ride on their own result.
    pub waiting: Bounded<String, Vec<HostNotice>, 32>,
    /// What is said only once, and has been.
    pub told: Bounded<Digest, bool, 256>,
    /// What the person should know of the guard's own state.
    pub warnings: Vec<Text>,
}

/// How often the agent has been sent back in one turn.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Rounds {
    pub turn: u64,
    pub made: usize,
    pub has_changed_since: bool,
}

impl Storable for State {
    fn after_loss(&mut self, report: Text) {
        self.shells.lost = true;
        self.warnings.push(report);
    }

    fn upgrade(&mut self, stored: &serde_json::Value) {
        if stored.get("problems").is_none() {
            self.problems = problems::upgrade(stored);
        }
    }
}
