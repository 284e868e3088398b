//! `explain`: a call's effects, and what each gate would do. It runs nothing: no command, no Lean,
//! no model.

use serde::Deserialize;
use serde_json::{Value, json};

use super::output::{Output, Tone};
use super::{Outcome, Scope, Setting, numbered};
use crate::engine::pipeline::{self, Foreseen, Step};
use crate::gates::critical::protection;
use crate::gates::repeat::failure;
use crate::gates::{Case, Plan, Remark, Severity, review, rules};
use crate::journal::GateName;
use crate::sys::call;
use crate::workspace::{Reach, Target};

const DEFAULT_SHELL: &str = if cfg!(windows) { "pwsh" } else { "bash" };

#[derive(clap::Args)]
pub(super) struct Options {
    /// The command, in quotes. Without it, --json reads {"tool", "arguments", "result"?} lines from
    /// standard input
    command: Option<String>,
    /// The shell that would run it
    #[arg(long, value_parser = ["bash", "pwsh"], default_value = DEFAULT_SHELL)]
    shell: String,
    #[command(flatten)]
    scope: Scope,
}

#[derive(Deserialize)]
struct Line {
    tool: String,
    #[serde(default)]
    arguments: Value,
    result: Option<call::Outcome>,
}

pub(super) async fn run(options: &Options, output: &Output, setting: &Setting) -> Outcome {
    let cases = options.scope.cases(setting)?;
    if let Some(command) = &options.command {
        let case =
            cases.of(options.scope.call(&options.shell, json!({ "command": command }))).await;
        if output.json {
            output.value(&as_json(&case, None).await);
        } else {
            for_person(&case, output).await;
        }
        return Ok(false);
    }
    if !output.json {
        return Err(
            "give a command in quotes, or use --json to read calls from standard input".to_owned()
        );
    }
    let mut unreadable = None;
    let lines = std::io::BufRead::split(std::io::BufReader::new(std::io::stdin()), b'\n')
        .map_while(Result::ok);
    for (number, line) in numbered(lines.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    {
        match serde_json::from_str::<Line>(&line) {
            Ok(line) => output.value(
                &as_json(
                    &cases.of(options.scope.call(&line.tool, line.arguments)).await,
                    line.result,
                )
                .await,
            ),
            // Still one line out for each line in.
            Err(error) => {
                let error = unreadable.insert(format!("line {number}: {error}"));
                output.value(&json!({ "review": true, "writes": [], "error": error }));
            }
        }
    }
    unreadable.map_or(Ok(false), Err)
}

/// The paths that the call reads or looks at.
fn reads(case: &Case) -> Vec<String> {
    let mut targets: Vec<_> = case.effects.reads.iter().chain(&case.effects.looks).collect();
    targets.sort();
    targets.into_iter().map(|target| target.path.clone()).collect()
}

/// The paths that the call writes, with each set of files spelled out.
fn writes(case: &Case) -> Vec<String> {
    let paths = |target: &Target| {
        let files = target.set.as_ref().map(|set| set.paths(&case.workspace, None, Reach::Path));
        let is_copy = target.set.as_ref().is_some_and(|set| set.is_copy());
        files
            .and_then(Result::ok)
            .filter(|files| !(is_copy && files.is_empty()))
            .unwrap_or_else(|| vec![target.path.clone()])
    };
    case.effects.writes.iter().flat_map(|write| paths(&write.target)).collect()
}

/// The workspace-relative names of the paths inside it, or the absolute ones of those outside.
fn names<'a>(case: &'a Case, paths: &'a [String], inside: bool) -> Vec<&'a str> {
    let chosen = paths.iter().filter(|path| case.workspace.relative(path).is_some() == inside);
    let mut names: Vec<_> = chosen.map(|path| case.workspace.show(path)).collect();
    names.dedup();
    names
}

/// The furthest that the engine can say without running anything. Mildest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Outlook {
    Allow,
    Review,
    Ask,
    /// It depends on a spec or a command.
    Check,
    Deny,
}

impl Outlook {
    fn of(foreseen: &Foreseen) -> Self {
        match &foreseen.step {
            Step::LeaveToPerson | Step::Follow(Plan::Pass | Plan::Check { will_pass: true }) => {
                Self::Allow
            }
            Step::Follow(Plan::Check { .. }) => Self::Check,
            Step::Follow(Plan::Review) => Self::Review,
            Step::Follow(Plan::Stop(objection)) if objection.severity == Severity::Ask => Self::Ask,
            Step::Follow(Plan::Stop(_)) => Self::Deny,
        }
    }
}

fn rule_as_json(case: &Case, foreseen: &Foreseen) -> Option<Value> {
    let Step::Follow(Plan::Stop(objection)) = &foreseen.step else { return None };
    let rule = rules::applying(case).ok().flatten().map(|applied| applied.shown);
    let reason = objection.reason.english();
    Some(json!({ "decision": objection.severity, "rule": rule, "reason": reason }))
}

async fn as_json(case: &Case, result: Option<call::Outcome>) -> Value {
    let (read, written) = (reads(case), writes(case));
    let foreseen = pipeline::foresee(case).await;
    let by_rules = foreseen.iter().find(|foreseen| foreseen.gate.name() == GateName::HardRules);
    let touched = protection::touched(case).unwrap_or_default();
    let concerns = case.effects.concerns.iter();
    let concerns = concerns.map(|concern| json!({ "why": concern.why, "part": concern.part }));
    let mut value = json!({
        "review": review::is_needed(case),
        "writes": names(case, &written, true),
        "writesOutside": names(case, &written, false),
        "reads": names(case, &read, true),
        "concerns": concerns.collect::<Vec<_>>(),
        "rule": by_rules.and_then(|foreseen| rule_as_json(case, foreseen)),
        "protected": touched.iter().map(|path| &path.hit.name).collect::<Vec<_>>(),
        "decision": foreseen.iter().map(Outlook::of).max(),
    });
    if let (Some(result), Some(fields)) = (result, value.as_object_mut()) {
        let failure = failure::of(&case.call, &case.effects, &result);
        fields.insert("signature".to_owned(), json!(failure.map(|failure| failure.signature)));
    }
    value
}

async fn for_person(case: &Case, output: &Output) {
    let effects = &case.effects;
    let list = |label, mut items: Vec<&str>| {
        items.dedup();
        if !items.is_empty() {
            output.row(Tone::Plain, label, &items.join(", "));
        }
    };
    list("runs", effects.runs.iter().map(|run| run.program.as_str()).collect());
    list("reads", reads(case).iter().map(|path| case.workspace.show(path)).collect());
    list("writes", writes(case).iter().map(|path| case.workspace.show(path)).collect());
    output.row(Tone::Plain, "", "");
    for foreseen in pipeline::foresee(case).await {
        for Remark { tone, text } in remarks(case, &foreseen) {
            output.row(tone, foreseen.gate.name().label(), &text);
        }
    }
}

fn remarks(case: &Case, foreseen: &Foreseen) -> Vec<Remark> {
    let reasons = |heading: &str| {
        let reasons =
            foreseen.gate.explain(case).into_iter().map(|remark| format!("\n{}", remark.text));
        vec![Remark::new(Tone::Doubtful, format!("{heading}{}", reasons.collect::<String>()))]
    };
    match &foreseen.step {
        Step::Follow(Plan::Stop(objection)) => {
            let verb = if objection.severity == Severity::Ask { "ask" } else { "deny" };
            vec![Remark::new(Tone::Bad, format!("{verb}: {}", objection.reason.for_terminal()))]
        }
        Step::LeaveToPerson => reasons("you are asked, and no model is"),
        Step::Follow(Plan::Review) if foreseen.is_too_late => {
            reasons("not reached, since the call is refused")
        }
        Step::Follow(Plan::Review) => reasons("reviewed by the model"),
        Step::Follow(Plan::Pass | Plan::Check { .. }) => foreseen.gate.explain(case),
    }
}
