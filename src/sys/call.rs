//! A tool call and its result, as the host reports them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::host::TAG;
use super::text::{Digest, digest};

/// Where a call is made.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Place {
    pub session: String,
    /// The session that the person talks to: `session` itself, unless that is a subagent.
    pub root: String,
    /// The folder that the session started in.
    pub workspace: String,
    /// The folder that dsh has made the session's workspace since.
    pub moved_to: Option<String>,
    /// Where relative paths resolve.
    pub cwd: String,
    /// The session's files are on another machine.
    pub remote: bool,
    /// The session's own model, as `provider/model`.
    pub model: String,
    /// The shell tool keeps its directory from one call to the next.
    pub persistent_shell: bool,
    /// Of dsh's web GUI, where there is one.
    pub web_port: Option<u16>,
    /// By name: for a call, its tool if an MCP server provides that. For `/guard`, all of the
    /// session's tools, where dsh lists them.
    pub tools: BTreeMap<String, ToolHints>,
}

/// What a tool's provider says of it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct ToolHints {
    pub description: String,
    /// As MCP defines them, and not validated.
    pub annotations: Value,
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

    /// The same only for the very same call, however it is described.
    pub(crate) fn fingerprint(&self) -> Digest {
        let fields = self.arguments.as_object().into_iter().flatten();
        let fields = fields.filter(|(key, _)| {
            !matches!(key.as_str(), "description" | "justification" | "timeoutMs")
        });
        digest(fields.map(|(key, value)| format!("{key} {value}")).chain([self.tool.clone()]))
    }
}

/// How a call ended.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Outcome {
    /// The host's error flag. A shell command that exits non-zero does not set it.
    pub is_error: bool,
    /// A patch stopped after some of its operations, which the host does not flag either.
    pub partial: bool,
    pub code: Option<String>,
    pub output: String,
    pub exit_code: Option<i64>,
    pub signal: Option<String>,
    pub timed_out: bool,
    /// The whole text of the written file before and after, where the tool reports it.
    pub before: Option<String>,
    pub after: Option<String>,
    pub read: Option<LinesRead>,
    /// The terminal that `terminal_open` made.
    pub terminal: Option<String>,
    /// The background job in which the command goes on.
    pub job: Option<String>,
    /// The host's own repeat reminder rides on this result.
    pub reminded: bool,
    /// The result bypassed post-execute, so notices must wait for the next one.
    pub late: bool,
}

/// How far a `read` got.
#[derive(Debug, Clone, Copy, Deserialize)]
pub(crate) struct LinesRead {
    pub last: usize,
    pub total: usize,
}

impl Outcome {
    /// Also where it is only in the text, as from a long-lived shell or a job that has ended.
    pub(crate) fn exit_code(&self) -> Option<i64> {
        let in_text = || {
            let last =
                self.output.trim_end().rsplit('\n').next()?.strip_prefix('[')?.strip_suffix(']')?;
            last.rsplit_once("exit code")?.1.trim_start_matches([':', ' ']).parse().ok()
        };
        self.exit_code.or_else(in_text)
    }

    /// The person stopped the turn.
    pub(crate) fn was_cancelled(&self) -> bool {
        self.code.as_deref().is_some_and(|code| code.starts_with("ABORTED"))
    }

    pub(crate) fn was_stopped_before_start(&self) -> bool {
        self.code.as_deref() == Some("ABORTED_BEFORE_DISPATCH")
    }

    /// The person chose Reject at the approval prompt.
    pub(crate) fn was_rejected(&self) -> bool {
        self.was_not_approved() && self.output.starts_with("the user rejected tool")
    }

    /// The call went to the approval prompt, and came back rejected, cancelled or unanswered.
    pub(crate) fn was_not_approved(&self) -> bool {
        let starts = ["the user rejected tool", "approval for tool", "tool \""];
        self.is_error
            && self.code.is_none()
            && starts.iter().any(|start| self.output.starts_with(start))
    }
}

/// A notice in the person's language, ready for the host.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct HostNotice {
    pub text: String,
    pub summary: String,
}

impl HostNotice {
    pub(crate) fn new(text: &str) -> Self {
        let summary = super::text::cut(text.lines().next().unwrap_or_default(), 110).into_owned();
        Self { text: format!("{TAG} {text}"), summary }
    }
}
