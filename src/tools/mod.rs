//! The two tools that the model can call, and the status that people see.

mod check;
mod hazards;
pub(crate) mod status;

use serde_json::{Value, json};

use crate::call::Call;
use crate::config::Config;
use crate::engine::Engine;

/// The declarations of the tools that `config` exposes, as the host takes them.
pub(crate) fn declarations(config: &Config) -> Vec<Value> {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let flag = |description: &str| json!({ "type": "boolean", "description": description });
    let status = json!({
        "name": "strict_gate_status",
        "description": "Show which guard gates are active and what they have done in this session, or whether a path is protected.",
        "parameters": { "type": "object", "properties": {
            "action": { "type": "string", "enum": ["status", "targets"], "description": "`status` (default), or `targets` to ask about `path`." },
            "path": text("For `targets`: the file to ask about."),
        } },
    });
    let check = json!({
        "name": "strict_check",
        "description": "Check a Lean spec, the syntax of files, or a shell command, without running or changing them.",
        "parameters": { "type": "object", "required": ["action"], "properties": {
            "action": { "type": "string", "enum": ["status", "lean", "batch", "commands"], "description": "`status`: which checkers work. `lean`: one spec. `batch`: syntax of files. `commands`: syntax and hazards of a command." },
            "path": text("For `lean`: the spec. For `batch`: files, separated by commas."),
            "code": text("For `lean`: source to check in place of `path`."),
            "name": text("For `lean`: a file name to keep `code` under."),
            "allowSorry": flag("For `lean`: accept `sorry` with a warning. The critical-path gate never does."),
            "language": text("For `batch`: the language, where file names do not tell."),
            "command": text("For `commands`: the command. It is never run."),
            "shell": text("For `commands`: `bash` or `pwsh`."),
            "relaxed": flag("For `commands`: only note hazards."),
        } },
    });
    let exposed = [
        (status, config.gate.enabled && config.gate.expose_status_tool),
        (check, config.lean.enabled && config.lean.expose_tool),
    ];
    exposed.into_iter().filter(|(_, exposed)| *exposed).map(|(tool, _)| tool).collect()
}

pub(crate) async fn run(engine: &Engine, call: Call) -> Value {
    crate::runtime::leave_event_loop().await;
    let case = engine.clerk.case(call).await;
    if case.call.tool == "strict_check" {
        check::run(&case).await
    } else {
        json!(status::report(engine, &case))
    }
}
