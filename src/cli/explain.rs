//! `explain`: a call's effects, and what each gate would do. It runs nothing: no command, no Lean, no model.

use serde::Deserialize;
use serde_json::{Value, json};

use super::output::{Output, Tone};
use super::{Outcome, Scope, Setting, numbered};
use crate::call::{self, Objection};
use crate::gates::critical::{self, checks, spec};
use crate::gates::repeat::failure;
use crate::gates::{Case, review, rules, syntax};
use crate::workspace::Target;

#[derive(clap::Args)]
pub(super) struct Options {
    /// The command, in quotes. Without it, --json reads {"tool", "arguments", "result"?} lines from standard input
    command: Option<String>,
    /// The shell that would run it
    #[arg(long, value_parser = ["bash", "pwsh"], default_value = if cfg!(windows) { "pwsh" } else { "bash" })]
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
    let clerk = options.scope.clerk(setting)?;
    if let Some(command) = &options.command {
        let case =
            clerk.case(options.scope.call(&options.shell, json!({ "command": command }))).await;
        if output.json {
            output.value(&as_json(&case, None).await)
        } else {
            for_person(&case, output).await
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
                    &clerk.case(options.scope.call(&line.tool, line.arguments)).await,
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

/// The workspace-relative names of the targets inside it, or the absolute ones of those outside.
fn names<'a>(
    case: &'a Case,
    targets: impl Iterator<Item = &'a Target>,
    inside: bool,
) -> Vec<&'a str> {
    let chosen = targets.filter(|target| case.workspace.relative(&target.path).is_some() == inside);
    let mut names: Vec<_> = chosen.map(|target| case.workspace.show(&target.path)).collect();
    names.dedup();
    names
}

fn verb(objection: &Objection) -> &'static str {
    if objection.ask { "ask" } else { "deny" }
}

async fn as_json(case: &Case, result: Option<call::Outcome>) -> Value {
    let written = || case.effects.writes.iter().map(|write| &write.target);
    let rule = rules::before(case).await.map(|objection| {
        let rule =
            rules::applying(case).ok().flatten().map(|applied| applied.rule.show(&applied.pattern));
        json!({ "decision": verb(&objection), "rule": rule, "reason": objection.reason.english() })
    });
    let protected: Vec<_> =
        critical::touched(case).unwrap_or_default().into_iter().map(|path| path.hit.name).collect();
    let concerns: Vec<_> = case
        .effects
        .concerns
        .iter()
        .map(|concern| json!({ "why": concern.why, "part": concern.part }))
        .collect();
    let mut value = json!({
        "review": review::is_needed(case),
        "writes": names(case, written(), true),
        "writesOutside": names(case, written(), false),
        "reads": names(case, case.effects.reads.iter(), true),
        "concerns": concerns,
        "rule": rule,
        "protected": protected,
    });
    if let (Some(result), Some(fields)) = (result, value.as_object_mut()) {
        fields.insert(
            "signature".to_owned(),
            json!(failure::of(&case.call, &case.effects, &result).map(|failure| failure.signature)),
        );
    }
    value
}

async fn for_person(case: &Case, output: &Output) {
    let effects = &case.effects;
    let list = |label, items: Vec<&str>| {
        (!items.is_empty()).then(|| output.row(Tone::Plain, label, &items.join(", ")))
    };
    let mut programs: Vec<_> = effects.runs.iter().map(|run| run.program.as_str()).collect();
    programs.dedup();
    list("runs", programs);
    list("reads", effects.reads.iter().map(|target| case.workspace.show(&target.path)).collect());
    list(
        "writes",
        effects.writes.iter().map(|write| case.workspace.show(&write.target.path)).collect(),
    );
    output.row(Tone::Plain, "", "");

    let object = |label, objection: &Objection| {
        output.row(
            Tone::Bad,
            label,
            &format!("{}: {}", verb(objection), objection.reason.for_terminal()),
        )
    };
    match rules::before(case).await {
        Some(objection) => object("hard rules", &objection),
        None => output.row(Tone::Good, "hard rules", "none applies"),
    }

    let touched = critical::touched(case).unwrap_or_default();
    match critical::cannot_decide(case) {
        Some(objection) => object("critical paths", &objection),
        None if touched.is_empty() => {
            output.row(Tone::Good, "critical paths", "writes no protected path")
        }
        None => {}
    }
    for path in &touched {
        let (tone, then) =
            match (checks::covering(case, &path.hit.name).next(), spec::of(&path.file)) {
                (Some(check), _) => {
                    (Tone::Doubtful, format!("`{}` runs after the write", check.show()))
                }
                _ if !path.guarded => {
                    (Tone::Good, "allowed, as a new file, a folder or a .lean file".to_owned())
                }
                (None, Some(spec)) => (
                    Tone::Doubtful,
                    format!("allowed only if {} passes", case.workspace.show(&spec)),
                ),
                (None, None) => (Tone::Bad, "refused, as it has no spec".to_owned()),
            };
        output.row(
            tone,
            "critical paths",
            &format!("{} is protected by `{}`: {then}", path.hit.name, path.hit.pattern),
        );
    }

    let concerns = effects
        .concerns
        .iter()
        .map(|concern| format!("\n{}: {}", concern.why.text().for_terminal(), concern.part));
    match review::certain(case) {
        _ if !case.config.review.enabled => output.row(Tone::Plain, "goal review", "disabled"),
        _ if !review::is_needed(case) => {
            output.row(Tone::Good, "goal review", "skipped: it only reads inside the workspace")
        }
        Some(objection) => object("goal review", &objection),
        None => output.row(
            Tone::Doubtful,
            "goal review",
            &format!("reviewed by the model{}", concerns.collect::<String>()),
        ),
    }

    let checked = syntax::written(case)
        .iter()
        .map(|file| case.workspace.show(file))
        .collect::<Vec<_>>()
        .join(", ");
    output.row(
        Tone::Plain,
        "syntax",
        &if checked.is_empty() {
            "nothing to check".to_owned()
        } else {
            format!("checks {checked} afterwards")
        },
    );
    let repeat = match (case.config.gate.enabled, effects.answers_by_status) {
        (false, _) => "disabled",
        (true, true) => "counts a failure; exit code 1 alone is an answer, not a failure",
        (true, false) => "counts a failure if it exits non-zero",
    };
    output.row(Tone::Plain, "repeat failure", repeat);
}
