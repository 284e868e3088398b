//! The keys of the row `tool-strict-check`.

use std::time::Duration;

use crate::config::Rows;
use crate::config::reader::IfBad::UseDefault;
use crate::config::reader::{boolean, milliseconds, number, text};
use crate::workspace::path;

#[derive(Debug, Clone)]
pub(crate) struct LeanConfig {
    pub lean_path: String,
    pub elan_path: String,
    pub project_dir: String,
    pub work_dir: String,
    /// The interpreters for linked functions. Empty for the project's own.
    pub python_path: String,
    pub node_path: String,
    pub timeout: Duration,
    pub max_output_chars: usize,
    pub expose_tool: bool,
}

impl LeanConfig {
    pub(crate) fn read(rows: &mut Rows, home: &str) -> Self {
        let row = &mut rows.check;
        // Accepted and ignored.
        row.get("lakePath", UseDefault, text);
        let work_dir = row.get("workDir", UseDefault, text).filter(|folder| !folder.is_empty());
        Self {
            lean_path: row.get("leanPath", UseDefault, text).unwrap_or_default(),
            elan_path: row.get("elanPath", UseDefault, text).unwrap_or_default(),
            project_dir: row.get("projectDir", UseDefault, text).unwrap_or_default(),
            python_path: row.get("pythonPath", UseDefault, text).unwrap_or_default(),
            node_path: row.get("nodePath", UseDefault, text).unwrap_or_default(),
            work_dir: work_dir.unwrap_or_else(|| path::child(home, "strict-check")),
            timeout: row
                .get("timeoutMs", UseDefault, milliseconds(1))
                .unwrap_or(Duration::from_mins(2)),
            max_output_chars: row.get("maxOutputChars", UseDefault, number(1)).unwrap_or(20_000),
            expose_tool: row.get("exposeTool", UseDefault, boolean).unwrap_or(true),
        }
    }
}
