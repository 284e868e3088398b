//! The profile's config, gathered from the keys that each gate reads for itself.

use crate::check::lean::LeanConfig;
use crate::config::reader::{IfBad, boolean, number};
use crate::config::{Row, RowState, Rows};
use crate::gates::{critical, repeat, review, syntax};
use crate::ledger;
use crate::messages::Text;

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
    /// What it was read from, and the folder of the dsh profile that has those rows.
    pub rows: Vec<Row>,
    pub profile_folder: Option<String>,
    pub gate_row: RowState,
    pub check_row: RowState,
    pub review_row: RowState,
    /// What to tell the person, each with its consequence.
    pub warnings: Vec<Text>,
}

impl Config {
    pub(crate) fn new(given: &[Row], home: &str) -> Self {
        let mut rows = Rows::new(given);
        let mut config = Self { rows: given.to_vec(), ..Self::read(&mut rows, home) };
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

    pub(super) fn read(rows: &mut Rows, home: &str) -> Self {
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
            rows: Vec::new(),
            profile_folder: None,
            gate_row: RowState::default(),
            check_row: RowState::default(),
            review_row: RowState::default(),
            warnings: Vec::new(),
        }
    }
}
