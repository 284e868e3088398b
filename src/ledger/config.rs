//! The ledger's limits.

use std::time::Duration;

use crate::config::Rows;
use crate::config::reader::IfBad::UseDefault;
use crate::config::reader::{boolean, number};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Config {
    pub copies: bool,
    pub max_file_bytes: u64,
    pub max_bytes: u64,
    pub max_age: Duration,
    pub max_files: usize,
}

impl Config {
    pub(crate) fn read(rows: &mut Rows) -> Self {
        let row = &mut rows.gate;
        let mut limit = |key, default| row.get(key, UseDefault, number(1)).unwrap_or(default);
        Self {
            max_file_bytes: limit("ledgerMaxFileBytes", 20 << 20) as u64,
            max_bytes: limit("ledgerMaxBytes", 1 << 30) as u64,
            max_age: Duration::from_hours(24 * limit("ledgerMaxDays", 14) as u64),
            max_files: limit("ledgerMaxFiles", 200_000),
            copies: row.get("ledgerCopies", UseDefault, boolean).unwrap_or(true),
        }
    }
}
