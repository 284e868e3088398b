//! A tool call, its result, and what the guard answers.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::messages::Text;

/// Where a call is made.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Place {
    pub session: String,
    /// The session that the person talks to: `session` itself, unless that is a subagent.
    pub root: String,
    pub workspace: String,
    /// Where relative paths resolve.
    pub cwd: String,
    /// The shell tool keeps its directory from one call to the next.
    pub persistent_shell: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Call {
    pub place: Place,
    pub id: String,
    /// The id of the model's own call: that of `run_code` for its sub-calls.
    pub root_id: String,
    pub tool: String,
    /// Not validated yet: any shape can arrive.
    pub arguments: Value,
}

impl Call {
    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.arguments.get(key)?.as_str()
    }

    /// The path that a file tool acts on.
    pub(crate) fn file(&self) -> Option<&str> {
        self.text("file_path").or_else(|| self.text("path"))
    }
}

/// How a call ended.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Outcome {
    /// The host's error flag. A shell command that exits non-zero does not set it.
    pub is_error: bool,
    pub code: Option<String>,
    pub output: String,
    pub exit_code: Option<i64>,
    pub signal: Option<String>,
    pub timed_out: bool,
    /// The whole text of the written file before and after, where the tool reports it.
    pub before: Option<String>,
    pub after: Option<String>,
    /// The terminal that `terminal_open` made.
    pub terminal: Option<String>,
    /// The host's own repeat reminder rides on this result.
    pub reminded: bool,
    /// The result bypassed post-execute, so notices must wait for the next one.
    pub late: bool,
}

impl Outcome {
    /// The call went to the approval prompt, and came back rejected, cancelled or unanswered.
    pub(crate) fn was_not_approved(&self) -> bool {
        let starts = ["the user rejected tool", "approval for tool", "tool \""];
        self.is_error
            && self.code.is_none()
            && starts.iter().any(|start| self.output.starts_with(start))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Gate {
    HardRules,
    CriticalPaths,
    GoalReview,
    Syntax,
    Repeat,
}

impl Gate {
    /// What the gate's messages start with.
    pub(crate) fn tag(self) -> &'static str {
        match self {
            Self::GoalReview => "[rule-guard]",
            Self::HardRules => "[strict-guard]",
            Self::CriticalPaths | Self::Syntax | Self::Repeat => "[strict-gate]",
        }
    }
}

/// Why a gate stops a call.
#[derive(Debug, Clone)]
pub(crate) struct Objection {
    pub gate: Gate,
    pub code: &'static str,
    pub reason: Text,
    /// The way out.
    pub fix: Text,
    /// The person may overrule it at the approval prompt.
    pub ask: bool,
}

impl Objection {
    pub(crate) fn deny(gate: Gate, code: &'static str, reason: Text, fix: Text) -> Self {
        Self { gate, code, reason, fix, ask: false }
    }

    pub(crate) fn ask(gate: Gate, code: &'static str, reason: Text, fix: Text) -> Self {
        Self { gate, code, reason, fix, ask: true }
    }
}

/// Advice that rides on a result.
#[derive(Debug, Clone)]
pub(crate) struct Notice {
    pub gate: Gate,
    /// The audit log's name for it.
    pub event: &'static str,
    pub text: Text,
}

/// The answer to pre-execute, in the host's own shape.
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Decision {
    Allow,
    Ask { reason: String },
    Deny { reason: String, info: ErrorInfo },
}

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct ErrorInfo {
    pub name: &'static str,
    pub code: &'static str,
}

/// A notice in the person's language, ready for the host.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Context {
    pub text: String,
    pub summary: String,
}
