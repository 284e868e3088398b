//! Entry points for the targets in `fuzz/`. Each panics when the guard's promise is broken.

use serde_json::json;

use crate::call::Call;
use crate::effects::{self, Scene};
use crate::parse_guard::Tripped;
use crate::process::Children;
use crate::runtime::block_on;
use crate::workspace::Workspace;

/// The first byte picks bash or PowerShell. No command may crash or stall the analysis.
pub fn shell(choice: u8, command: &str) {
    let tool = if choice % 4 == 0 { "pwsh" } else { "bash" };
    let call = Call { tool: tool.to_owned(), arguments: json!({ "command": command }), ..Call::default() };
    let workspace = Workspace::new("/nonexistent/workspace");
    let effects =
        block_on(effects::of_call(&call, Scene { workspace: &workspace, shell_dirs: None, more_writers: &[] }));
    assert!(
        !matches!(effects.tripped, Some(Tripped::Deadline | Tripped::Busy | Tripped::Crashed)),
        "{:?}",
        effects.tripped
    );
}

/// A reply that also holds a denial never allows.
pub fn verdict(reply: &str) {
    use crate::gates::review::verdict::{Verdict, parse};
    parse(reply, true);
    assert!(!matches!(parse(&format!("{reply}\n{{\"decision\":\"deny\"}}"), false), Some(Verdict::Allow(_))));
}

/// The first byte picks the language. No file may crash or stall its checker.
pub fn checker(choice: u8, text: &str) {
    let names =
        ["a.py", "a.js", "a.ts", "a.tsx", "a.json", "a.jsonc", "a.jsonl", "a.yaml", "a.toml", "a.rs", "a.sh", "a.ps1"];
    let name = names[usize::from(choice) % names.len()];
    let verdict = block_on(crate::check::text(&Children::default(), name, text, None));
    for tripped in [Tripped::Deadline, Tripped::Busy, Tripped::Crashed] {
        assert_ne!(verdict.why_not(), Some(&tripped.text()), "{name}");
    }
}
