//! The keys of the critical-path gate.

use std::time::Duration;

use serde_json::Value;

use crate::config::reader::IfBad::{Refuse, UseDefault};
use crate::config::reader::{Parsed, commands, globs, list, number};
use crate::config::{CommandRule, Rows};
use crate::effects::host_tools::{self, HostTool};
use crate::messages;
use crate::sys::text::near_miss;
use crate::workspace::globs::Globs;

#[derive(Debug, Clone)]
pub(crate) struct Config {
    pub paths: Globs,
    pub checks: Vec<CommandRule>,
    pub finish_checks: Vec<CommandRule>,
    /// `None` for every tool that writes.
    pub protected_tools: Option<Vec<String>>,
    pub repair_writes: usize,
    /// For Lean.
    pub timeout: Duration,
}

impl Config {
    pub(crate) fn read(rows: &mut Rows) -> Self {
        let (row, timeout) = (&mut rows.gate, rows.gate_timeout);
        // Accepted and ignored.
        row.get("specGlobs", UseDefault, |_| Ok(()));
        Self {
            paths: row.get("criticalPaths", Refuse, globs).unwrap_or_default(),
            checks: row.get("criticalChecks", Refuse, commands(timeout)).unwrap_or_default(),
            finish_checks: row
                .get("finishChecks", UseDefault, commands(timeout))
                .unwrap_or_default(),
            protected_tools: row.get("protectedTools", Refuse, protected_tools),
            repair_writes: row.get("repairWrites", Refuse, number(0)).unwrap_or(1),
            timeout,
        }
    }

    pub(crate) fn globs(&self) -> impl Iterator<Item = &Globs> {
        [&self.paths].into_iter().chain(self.checks.iter().map(|check| &check.globs))
    }
}

/// A slip in a file tool's name would leave that tool unguarded.
fn protected_tools(value: &Value) -> Parsed<Vec<String>> {
    let tools = list(value)?;
    for tool in &tools {
        let meant = near_miss(tool, host_tools::names(HostTool::writes_files));
        if let Some(meant) = meant.filter(|meant| meant != tool) {
            return Err(messages::config::did_you_mean(meant));
        }
    }
    Ok(tools)
}
