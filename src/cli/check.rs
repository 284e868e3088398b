//! `check`: the post-write checks and the Lean check, on files.

use serde_json::json;

use super::output::{Output, Tone};
use super::{Outcome, Scope, Setting, absolute};
use crate::check::Verdict;
use crate::gates::syntax::check_file;
use crate::workspace::disk;

#[derive(clap::Args)]
pub(super) struct Options {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    #[command(flatten)]
    scope: Scope,
}

pub(super) async fn run(options: &Options, output: &Output, setting: &Setting) -> Outcome {
    let case = options.scope.case(setting).await?;
    let mut found = false;
    for typed in &options.files {
        let file = absolute(typed);
        let mut verdict = check_file(&case, &file, None).await;
        // A mistyped name must not pass for a clean file.
        if let Some(why) = verdict.why_not().filter(|_| !disk::is_file(&file)) {
            verdict =
                Verdict::Errors(vec![crate::check::Diagnostic::at("", 1, 1, &why.for_terminal())]);
        }
        found |= !verdict.errors().is_empty();
        let reason = verdict.why_not().map(crate::messages::Text::for_terminal);
        if output.json {
            output.value(&json!({
                "path": typed,
                "verdict": verdict.label(),
                "diagnostics": verdict.errors(),
                "reason": reason,
            }));
        } else if let Some(reason) = reason {
            output.row(Tone::Doubtful, "not checked", &format!("{typed}: {reason}"));
        } else if verdict.errors().is_empty() {
            output.row(Tone::Good, "ok", typed);
        } else {
            for error in verdict.errors() {
                output.row(Tone::Bad, "", &error.show(typed));
            }
        }
    }
    Ok(found)
}
