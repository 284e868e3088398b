//! `trust`: lets go of the rules that the project's files lost while an agent was at work.

use serde_json::json;

use super::output::{Output, Tone};
use super::{Outcome, Scope, Setting};
use crate::messages::tools as say;
use crate::workspace::disk;

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    scope: Scope,
}

pub(super) async fn run(options: &Options, output: &Output, setting: &Setting) -> Outcome {
    let case = options.scope.case(setting).await?;
    if !disk::is_dir(&case.workspace.root) {
        return Err(format!("{} is not a folder", case.workspace.root));
    }
    let holding: Vec<_> =
        case.project.layers.iter().filter(|layer| !layer.held.is_empty()).collect();
    for layer in &holding {
        case.services.projects.accept(&layer.folder);
        if let Some(failure) = case.services.data_dir.failure() {
            return Err(failure.for_terminal());
        }
        for rule in layer.held.show() {
            if output.json {
                output.value(&json!({ "file": layer.file, "dropped": rule }));
            } else {
                output.line(Tone::Plain, &say::rules_accepted(&layer.file, rule).for_terminal());
            }
        }
    }
    if holding.is_empty() && !output.json {
        output.line(Tone::Plain, &say::nothing_held().for_terminal());
    }
    Ok(false)
}
