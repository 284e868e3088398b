//! `trust`: the person accepts all that waits for them in a project.

use serde_json::json;

use super::output::{Output, Tone};
use super::{Invocation, Outcome, ProjectOptions};
use crate::context::{Acceptance, Context};
use crate::gates::critical::inspect::{self, TrustRequest};
use crate::messages::{Text, limits, tools as say};
use crate::workspace::disk;
use crate::workspace::walk::MAX_ENTRIES;

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    scope: ProjectOptions,
    /// Say what would be trusted, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) async fn run(options: &Options, output: &Output, setting: &Invocation) -> Outcome {
    let mut cx = options.scope.context(setting).await?;
    if !disk::is_dir(&cx.workspace.root) {
        return Err(format!("{} is not a folder", cx.workspace.root));
    }
    let held_any = let_rules_go(&cx, options, output)?;
    if held_any {
        // A check that was only held needs no trust any more.
        cx = options.scope.context(setting).await?;
    }
    let mut requests = inspect::untrusted_checks(&cx);
    let specs = inspect::untrusted_specs(&cx).await;
    requests.extend(specs.map_err(|_| limits::too_many_files(MAX_ENTRIES).for_terminal())?);
    for TrustRequest { kind, text, acceptance } in &requests {
        give(&cx, options, acceptance)?;
        if output.json {
            output.value(
                &json!({ "kind": kind, "trusted": !options.dry_run, "what": text.for_terminal() }),
            );
        } else {
            print(
                output,
                &if options.dry_run { say::would_trust(text) } else { say::trusted(text) },
            );
        }
    }
    if !held_any && requests.is_empty() && !output.json {
        print(output, &say::nothing_held());
    }
    Ok(false)
}

/// Accepts the rule files that have lost rules, and says whether there were any.
fn let_rules_go(cx: &Context, options: &Options, output: &Output) -> Outcome {
    let holding: Vec<_> = cx.project.layers.iter().filter(|layer| !layer.held.is_empty()).collect();
    for layer in &holding {
        give(cx, options, &Acceptance::RuleFile(layer.folder.clone()))?;
        for rule in layer.held.show() {
            if output.json {
                output.value(&json!({
                    "kind": "rule",
                    "trusted": !options.dry_run,
                    "file": layer.file,
                    "dropped": rule,
                }));
            } else if options.dry_run {
                print(output, &say::would_trust(say::rules_dropped(&layer.file, rule)));
            } else {
                print(output, &say::rules_accepted(&layer.file, rule));
            }
        }
    }
    Ok(!holding.is_empty())
}

fn give(cx: &Context, options: &Options, acceptance: &Acceptance) -> Result<(), String> {
    if options.dry_run {
        return Ok(());
    }
    acceptance.give(cx);
    cx.services.data_dir.failure().map_or(Ok(()), |failure| Err(failure.for_terminal()))
}

fn print(output: &Output, text: &Text) {
    for line in text.for_terminal().lines() {
        output.line(Tone::Plain, line);
    }
}
