//! The table of the host's tools: all that the guard knows of a tool by its name.

use super::analysis::Dialect;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Does {
    /// Runs `command`.
    Shell(Dialect),
    /// Starts a terminal in `cwd`.
    OpenTerminal,
    /// Types `text` into the terminal `sessionId`.
    SendToTerminal,
    /// Ends the terminal `sessionId`.
    CloseTerminal,
    /// Reads its file.
    Read,
    /// Reads the files under `path` whose names match `include`.
    Search,
    /// Lists the names under `path` that match `pattern`.
    List,
    /// Moves the session to the folder `cd`.
    ChangeFolder,
    /// Reads the comma-separated files in `path`.
    CheckFiles,
    /// Replaces its file by `content`, and reports the text before and after.
    Write,
    /// Replaces `old_string` in its file, and reports likewise.
    Edit,
    /// Views or changes `path`, as `command` says.
    Editor,
    /// Applies the patch in its arguments.
    Patch,
    /// Runs the program in `code`, whose calls of other tools come by on their own.
    RunCode,
    /// Reads or changes a document, as the verb in its name says.
    Document,
    /// Reads the resource at `uri` from an MCP server.
    ReadResource,
    /// Lists plugins, or switches, installs or removes `target`, as `action` says.
    ManagePlugins,
    /// Uses the network, and changes no file.
    Fetch,
    /// Looks at, or keeps, dsh's own records.
    Bookkeeping,
    /// Looks at work that goes on. An exit code in its result is that work's, not its own.
    Poll,
    /// Changes something other than files.
    Control,
    /// Sets other agents to work, whose calls come by on their own.
    Delegate,
    /// Puts questions to the person.
    AskQuestion,
    /// Puts a plan to the person.
    AskApproval,
    /// Anything at all.
    Unknown,
}

pub(crate) struct HostTool {
    /// One that ends in `*` stands for each name that starts so.
    pub names: &'static [&'static str],
    pub does: Does,
}

/// Two of the guard's own tools.
pub(crate) const STATUS: &str = "strict_gate_status";
pub(crate) const UNDO: &str = "strict_undo";

#[rustfmt::skip]
const TOOLS: &[HostTool] = &[
    HostTool { does: Does::Shell(Dialect::Bash), names: &["bash"] },
    HostTool { does: Does::Shell(Dialect::PowerShell), names: &["pwsh", "powershell"] },
    HostTool { does: Does::Read, names: &["read", "read_image", "lsp"] },
    HostTool { does: Does::Search, names: &["grep"] },
    HostTool { does: Does::List, names: &["glob"] },
    HostTool { does: Does::Write, names: &["write"] },
    HostTool { does: Does::Edit, names: &["edit"] },
    HostTool { does: Does::Editor, names: &["str_replace_editor"] },
    HostTool { does: Does::Patch, names: &["apply_patch"] },
    HostTool { does: Does::OpenTerminal, names: &["terminal_open"] },
    HostTool { does: Does::SendToTerminal, names: &["terminal_send"] },
    HostTool { does: Does::CloseTerminal, names: &["terminal_close"] },
    HostTool { does: Does::ChangeFolder, names: &["working_directory"] },
    HostTool { does: Does::CheckFiles, names: &["strict_check"] },
    HostTool { does: Does::RunCode, names: &["run_code"] },
    HostTool { does: Does::Document, names: &["document_*"] },
    HostTool { does: Does::ReadResource, names: &["read_mcp_resource"] },
    HostTool { does: Does::ManagePlugins, names: &["plugin_manager"] },
    HostTool { does: Does::Fetch, names: &["web_search", "web_fetch"] },
    HostTool { does: Does::AskQuestion, names: &["ask_user_question"] },
    HostTool { does: Does::AskApproval, names: &["exit_plan_mode"] },
    HostTool {
        does: Does::Poll,
        names: &["job_output", "job_list", "list_agents", "wait_agent", "terminal_read"],
    },
    HostTool {
        does: Does::Delegate,
        names: &["subagent", "subagent_fork", "spawn_teammate", "ralph", "workflow"],
    },
    HostTool {
        does: Does::Bookkeeping,
        names: &[
            "get_goal", "todo_write", "skill", "terminal_list", "schedule_list",
            STATUS, UNDO, "present", "structured_output",
            "list_mcp_resources", "list_mcp_resource_templates", "list_subagent_models",
            "cordis_inspect*", "session_search",
            "session_trace", "session_event_search", "session_event_read", "session_event_trace",
            "team_task_*", "load_workspace_dependencies", "plugin_market", "exit_worktree",
        ],
    },
    HostTool {
        does: Does::Control,
        names: &[
            "create_goal", "update_goal", "job_kill", "interrupt_agent", "send_message",
            "terminal_signal", "schedule_create", "schedule_update", "schedule_delete",
            "create_worktree", "enter_worktree",
        ],
    },
];

pub(crate) fn find(name: &str) -> &'static HostTool {
    let is_it = |listed: &&str| {
        listed.strip_suffix('*').map_or(*listed == name, |start| name.starts_with(start))
    };
    let known = TOOLS.iter().find(|tool| tool.names.iter().any(is_it));
    known.unwrap_or(&HostTool { names: &[], does: Does::Unknown })
}

/// The names of the tools that pass `test`.
pub(crate) fn names(test: fn(&HostTool) -> bool) -> impl Iterator<Item = &'static str> {
    TOOLS.iter().filter(move |tool| test(tool)).flat_map(|tool| tool.names).copied()
}

impl HostTool {
    pub(crate) fn writes_files(&self) -> bool {
        matches!(self.does, Does::Write | Does::Edit | Does::Editor | Does::Patch)
    }

    /// Its result holds the whole text of the file, before and after.
    pub(crate) fn reports_text(&self) -> bool {
        matches!(self.does, Does::Write | Does::Edit)
    }

    /// Its result holds the person's words.
    pub(crate) fn asks_person(&self) -> bool {
        matches!(self.does, Does::AskQuestion | Does::AskApproval)
    }

    pub(crate) fn is_shell(&self) -> bool {
        matches!(self.does, Does::Shell(_))
    }
}
