//! `check`: the post-write checks and the Lean check, on files.

use serde_json::{Value, json};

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
    let case =
        options.scope.clerk(setting)?.case(options.scope.call("strict_check", Value::Null)).await;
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
        match (&verdict, &reason) {
            _ if output.json => output.value(&json!({ "path": typed, "verdict": verdict.label(), "diagnostics": verdict.errors(), "reason": reason })),
            (Verdict::Errors(errors), _) => { for error in errors.iter() { output.row(Tone::Bad, "", &error.show(typed)); } }
            (_, Some(reason)) => output.row(Tone::Doubtful, "not checked", &format!("{typed}: {reason}")),
            (_, None) => output.row(Tone::Good, "ok", typed),
        }
    }
    Ok(found)
}
