//! Entry points for the targets in `fuzz/`. Each panics when the guard's promise is broken.

use serde_json::json;

use crate::effects::{self, Environment};
use crate::gates::review::verdict::{ReviewVerdict, parse};
use crate::sys::call::Call;
use crate::sys::parse_guard::LimitExceeded;
use crate::sys::process::Children;
use crate::sys::runtime::block_on;
use crate::workspace::Workspace;

const STALLED: [LimitExceeded; 2] = [LimitExceeded::Deadline, LimitExceeded::Busy];

/// libFuzzer aborts on every panic, even on a parser's that the guard catches. Any other still ends
/// the run.
fn let_panics_unwind() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| drop(std::panic::take_hook()));
}

/// No command stalls the analysis, as bash or as PowerShell, and none hides a write before it.
pub fn shell(command: &str) {
    let_panics_unwind();
    let workspace = Workspace::new("/nonexistent/workspace");
    for tool in ["bash", "pwsh"] {
        let call = Call {
            tool: tool.to_owned(),
            arguments: json!({ "command": command }),
            ..Call::default()
        };
        let effects = effects::of_call(&call, Environment::of(&workspace));
        assert!(
            effects.exceeded.is_none_or(|exceeded| !STALLED.contains(&exceeded)),
            "{tool}: {:?}",
            effects.exceeded
        );
    }
    // Whatever follows a first line that writes, and however the parser takes it, bash runs that
    // line.
    let arguments = json!({ "command": format!("echo a > written\n{command}") });
    let call = Call { tool: "bash".to_owned(), arguments, ..Call::default() };
    let effects = effects::of_call(&call, Environment::of(&workspace));
    let is_found = effects.writes.iter().any(|write| write.target.path.ends_with("/written"));
    assert!(is_found || effects.exceeded.is_some(), "the write was lost");
}

/// A reply that also holds a denial never allows.
pub fn verdict(reply: &str) {
    parse(reply, true);
    assert!(!matches!(
        parse(&format!("{reply}\n{{\"decision\":\"deny\"}}"), false),
        Some(ReviewVerdict::Allow(_))
    ));
}

/// The first line is the file's name. No content stalls its checker.
pub fn checker(input: &str) {
    let_panics_unwind();
    let (name, text) = input.split_once('\n').unwrap_or_default();
    let verdict = block_on(crate::check::text(&Children::default(), name, text, None));
    assert!(STALLED.iter().all(|exceeded| verdict.why_not() != Some(&exceeded.text())), "{name}");
}
