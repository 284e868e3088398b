//! The config of the four rows. Bad config never stops dsh, and never weakens protection in silence.

pub(crate) mod profile;
mod reader;
#[cfg(test)]
mod tests;

use std::time::Duration;

use reader::IfBad::{Default as Fallback, Refuse};
use reader::{Parsed, Reader, boolean, commands, globs, list, milliseconds, number, text};
use serde::Deserialize;
use serde_json::Value;

use crate::effects::FILE_WRITERS;
use crate::messages::{self, Text};
use crate::process::Job;
use crate::text::near_miss;
use crate::workspace::globs::Globs;
use crate::workspace::path;

pub(crate) const PACKAGE: &str = env!("CARGO_PKG_NAME");
pub(crate) const MAIN_ROW: &str = "strict-guard";
pub(crate) const GATE_ROW: &str = "policy-strict-gate";
pub(crate) const CHECK_ROW: &str = "tool-strict-check";
pub(crate) const REVIEW_ROW: &str = "rule-guard";
pub(crate) const GOAL_MESSAGES: usize = 3;

/// A row as the host's loader has it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Row {
    pub id: String,
    pub name: Option<String>,
    pub disabled: bool,
    pub config: Value,
}

#[derive(Debug, Clone)]
pub(crate) struct Problem {
    pub refuses: bool,
    pub text: Text,
}

/// A command that the person configured for the files that match.
#[derive(Debug, Clone)]
pub(crate) struct CommandRule {
    pub globs: Globs,
    pub argv: Vec<String>,
    pub timeout: Duration,
}

impl CommandRule {
    pub(crate) fn show(&self) -> String {
        self.argv.join(" ")
    }

    pub(crate) fn job(&self, cwd: &str, file: &str) -> Job {
        let argv = self.argv.iter().map(|word| word.replace("{file}", file)).collect();
        Job { argv, cwd: Some(cwd.to_owned()), timeout: self.timeout, ..Job::default() }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct GateConfig {
    pub enabled: bool,
    /// Why writes are refused until the config is mended.
    pub broken: Option<Text>,
    pub critical_paths: Globs,
    pub critical_checks: Vec<CommandRule>,
    /// `None` for every tool that writes.
    pub protected_tools: Option<Vec<String>>,
    pub repair_writes: usize,
    pub repeat_threshold: usize,
    pub repeat_cooldown: usize,
    pub post_write_syntax: bool,
    pub post_write_checkers: Vec<CommandRule>,
    pub max_diagnostics: usize,
    pub timeout: Duration,
    pub expose_status_tool: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct LeanConfig {
    pub enabled: bool,
    pub broken: Option<Text>,
    pub lean_path: String,
    pub elan_path: String,
    pub project_dir: String,
    pub work_dir: String,
    pub timeout: Duration,
    pub max_output_chars: usize,
    pub expose_tool: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct ReviewConfig {
    pub enabled: bool,
    pub broken: Option<Text>,
    pub timeout: Duration,
    pub max_args: usize,
    pub max_rules: usize,
    pub deny_on_truncated_args: bool,
    pub deny_on_truncated_rules: bool,
    pub goal_messages: usize,
    pub review_all_shell: bool,
    pub action_tools: Vec<String>,
    pub enforce_roots: bool,
    pub allowed_write_roots: Vec<String>,
    pub extra_rules: String,
    pub rules_files: Vec<String>,
    pub script_peek_bytes: usize,
    pub log_allows: bool,
    pub decision_cache: Duration,
    pub decision_cache_max: usize,
    pub ask_after: usize,
    pub provider: Option<String>,
    pub model: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Config {
    pub gate: GateConfig,
    pub lean: LeanConfig,
    pub review: ReviewConfig,
    /// What to tell the person, each with its consequence.
    pub warnings: Vec<Text>,
}

fn protected_tools(value: &Value) -> Parsed<Vec<String>> {
    let tools = list(value)?;
    let slip = |tool: &String| near_miss(tool, FILE_WRITERS).filter(|known| known != tool);
    tools
        .iter()
        .find_map(slip)
        .map_or(Ok(tools.clone()), |known| Err(messages::config::did_you_mean(known)))
}

impl Config {
    /// A row that is not in `rows` is on, with its defaults: only `disabled: true` turns a gate off.
    pub(crate) fn new(rows: &[Row], home: &str) -> Self {
        let absent = Row::default();
        let row = |id: &str| rows.iter().rfind(|row| row.id == id).unwrap_or(&absent);
        let mut warnings = Vec::new();
        let mut finish = |id: &str, reader: Reader| {
            let row = row(id);
            if row.disabled {
                return None;
            }
            if let Some(name) = row.name.as_ref().filter(|name| !name.starts_with(PACKAGE)) {
                warnings.push(messages::config::leftover_row(id, name));
            }
            let problems = reader.finish();
            let consequence = |problem: &Problem| {
                if problem.refuses {
                    messages::config::refusing(&problem.text)
                } else {
                    messages::config::defaulting(&problem.text)
                }
            };
            warnings.extend(problems.iter().map(consequence));
            let refusing: Vec<_> = problems
                .into_iter()
                .filter(|problem| problem.refuses)
                .map(|problem| problem.text)
                .collect();
            (!refusing.is_empty()).then(|| Text::lines(refusing))
        };
        let seconds = Duration::from_secs;

        let mut r = Reader::new(GATE_ROW, &row(GATE_ROW).config);
        r.get("specGlobs", Fallback, |_| Ok(()));
        let timeout = r.get("timeoutMs", Fallback, milliseconds(1)).unwrap_or(seconds(60));
        let gate = GateConfig {
            enabled: !row(GATE_ROW).disabled,
            critical_paths: r.get("criticalPaths", Refuse, globs).unwrap_or_default(),
            critical_checks: r.get("criticalChecks", Refuse, commands(timeout)).unwrap_or_default(),
            protected_tools: r.get("protectedTools", Refuse, protected_tools),
            repair_writes: r.get("repairWrites", Refuse, number(0)).unwrap_or(1),
            repeat_threshold: r.get("repeatThreshold", Fallback, number(1)).unwrap_or(3),
            repeat_cooldown: r.get("repeatCooldown", Fallback, number(0)).unwrap_or(3),
            post_write_syntax: r.get("postWriteSyntax", Fallback, boolean).unwrap_or(true),
            post_write_checkers: r
                .get("postWriteCheckers", Fallback, commands(timeout))
                .unwrap_or_default(),
            max_diagnostics: r.get("maxDiagnostics", Fallback, number(1)).unwrap_or(5),
            expose_status_tool: r.get("exposeStatusTool", Fallback, boolean).unwrap_or(true),
            timeout,
            // Keys put on the main row were meant for a gate.
            broken: finish(GATE_ROW, r)
                .or(finish(MAIN_ROW, Reader::new(MAIN_ROW, &row(MAIN_ROW).config))),
        };

        let mut r = Reader::new(CHECK_ROW, &row(CHECK_ROW).config);
        r.get("lakePath", Fallback, text);
        let lean = LeanConfig {
            enabled: !row(CHECK_ROW).disabled,
            lean_path: r.get("leanPath", Fallback, text).unwrap_or_default(),
            elan_path: r.get("elanPath", Fallback, text).unwrap_or_default(),
            project_dir: r.get("projectDir", Fallback, text).unwrap_or_default(),
            work_dir: r
                .get("workDir", Fallback, text)
                .filter(|dir| !dir.is_empty())
                .unwrap_or_else(|| path::child(home, "strict-check")),
            timeout: r.get("timeoutMs", Fallback, milliseconds(1)).unwrap_or(seconds(120)),
            max_output_chars: r.get("maxOutputChars", Fallback, number(1)).unwrap_or(20_000),
            expose_tool: r.get("exposeTool", Fallback, boolean).unwrap_or(true),
            broken: finish(CHECK_ROW, r),
        };

        let mut r = Reader::new(REVIEW_ROW, &row(REVIEW_ROW).config);
        let review = ReviewConfig {
            enabled: !row(REVIEW_ROW).disabled,
            timeout: r.get("timeoutMs", Fallback, milliseconds(1)).unwrap_or(seconds(25)),
            max_args: r.get("maxArgs", Refuse, number(1)).unwrap_or(120_000),
            max_rules: r.get("maxRules", Refuse, number(1)).unwrap_or(64_000),
            deny_on_truncated_args: r.get("denyOnTruncatedArgs", Refuse, boolean).unwrap_or(true),
            deny_on_truncated_rules: r.get("denyOnTruncatedRules", Refuse, boolean).unwrap_or(true),
            goal_messages: r.get("goalMessages", Refuse, number(1)).unwrap_or(GOAL_MESSAGES),
            review_all_shell: r.get("reviewAllShell", Refuse, boolean).unwrap_or(false),
            action_tools: r.get("actionTools", Refuse, list).unwrap_or_default(),
            enforce_roots: r.get("enforceRoots", Refuse, boolean).unwrap_or(false),
            allowed_write_roots: r.get("allowedWriteRoots", Refuse, list).unwrap_or_default(),
            extra_rules: r.get("extraRules", Refuse, list).unwrap_or_default().join("\n"),
            rules_files: r.get("rulesFiles", Refuse, list).unwrap_or_default(),
            script_peek_bytes: r.get("scriptPeekBytes", Refuse, number(0)).unwrap_or(4096),
            log_allows: r.get("logAllows", Fallback, boolean).unwrap_or(true),
            decision_cache: r
                .get("decisionCacheMs", Fallback, milliseconds(0))
                .unwrap_or(seconds(600)),
            decision_cache_max: r.get("decisionCacheMax", Fallback, number(0)).unwrap_or(500),
            ask_after: r.get("askAfter", Fallback, number(0)).unwrap_or(3),
            provider: r.get("provider", Refuse, text).filter(|name| !name.is_empty()),
            model: r.get("model", Refuse, text).filter(|name| !name.is_empty()),
            broken: finish(REVIEW_ROW, r),
        };
        Self { gate, lean, review, warnings }
    }
}
