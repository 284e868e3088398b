//! `strict_check`: the gates' own checks, on request.

use serde::Serialize;
use serde_json::{Value, json};

use super::hazards;
use crate::call::Call;
use crate::check::lean::{Finding, toolchain};
use crate::check::{self, Diagnostic, Language as FileLanguage, Verdict};
use crate::effects::{self, Scene};
use crate::gates::Case;
use crate::gates::critical::spec;
use crate::messages::{self, Text, tools as say};
use crate::runtime::blocking;
use crate::text::cut;
use crate::workspace::{disk, expand_home, path};

const MAX_BATCH: usize = 200;

#[derive(Default, Serialize)]
struct Row {
    name: String,
    verdict: &'static str,
    tool: &'static str,
    version: String,
    location: String,
    detail: String,
}

struct Answer {
    verdict: &'static str,
    summary: Text,
    rows: Vec<Row>,
    notes: Vec<Text>,
}

impl Answer {
    fn new(verdict: &'static str, summary: Text) -> Self {
        Self { verdict, summary, rows: Vec::new(), notes: Vec::new() }
    }
}

pub(super) async fn run(case: &Case) -> Value {
    let action = case.call.text("action").unwrap_or("status");
    let mut answer = match (&case.config.lean.broken, action) {
        (Some(problem), _) => Answer::new(
            if action == "status" { "degraded" } else { "unavailable" },
            messages::config::refusing(problem),
        ),
        (_, "status") => status(case).await,
        (_, "lean") => lean(case).await,
        (_, "batch") => batch(case).await,
        (_, "commands") => command(case).await,
        _ => Answer::new("no-input", say::unknown_action("status, lean, batch, commands")),
    };
    let mut room = case.config.lean.max_output_chars;
    for row in &mut answer.rows {
        row.detail = cut(&row.detail, room).into_owned();
        room = room.saturating_sub(row.detail.chars().count());
    }
    let Answer { verdict, summary, rows, notes } = answer;
    let notes: Vec<_> = notes.iter().map(|note| said(case, note)).collect();
    let ok = matches!(verdict, "ready" | "accepted" | "clean");
    json!({ "action": action, "summary": said(case, &summary), "verdict": verdict, "ok": ok, "rows": rows, "notes": notes })
}

fn said(case: &Case, text: &Text) -> String {
    text.say(case.root().conversation.language).to_owned()
}

fn flag(case: &Case, key: &str) -> bool {
    case.call.arguments.get(key).is_some_and(|value| value == true || value == "true")
}

fn locate(case: &Case, typed: &str) -> String {
    case.workspace.target(&case.workspace.absolute(&case.call.place.cwd), typed.trim()).path
}

fn row(name: &str, verdict: &'static str, tool: &'static str, diagnostics: &[Diagnostic]) -> Row {
    let location = diagnostics
        .first()
        .map(|first| format!("{name}:{}:{}", first.line, first.column))
        .unwrap_or_default();
    let detail =
        diagnostics.iter().map(|diagnostic| diagnostic.show(name)).collect::<Vec<_>>().join("\n");
    Row { name: name.to_owned(), verdict, tool, location, detail, version: String::new() }
}

async fn status(case: &Case) -> Answer {
    let config = &case.config.lean;
    let mut notes = Vec::new();
    let lean =
        match case.services.lean.toolchain(&case.services.children, config, config.timeout).await {
            Ok(found) => {
                notes.extend(
                    (found.version < toolchain::ADVISED)
                        .then(|| messages::lean::upgrade(toolchain::ADVISED)),
                );
                Row {
                    version: found.version.to_string(),
                    location: found.path,
                    ..row("lean", "ready", "lean", &[])
                }
            }
            Err(report) => Row {
                detail: said(case, &report.summary),
                ..row("lean", lean_verdict(report.finding), "lean", &[])
            },
        };
    let ready = lean.verdict == "ready";
    let pwsh = match which::which("pwsh") {
        Ok(found) => {
            Row { location: path::from_native(&found), ..row("powershell", "ready", "pwsh", &[]) }
        }
        Err(_) => Row {
            detail: said(case, &say::pwsh_missing()),
            ..row("powershell", "unavailable", "pwsh", &[])
        },
    };
    let built_in = |name| Row {
        version: crate::VERSION.to_owned(),
        detail: said(case, &say::built_in()),
        ..row(name, "ready", "strict-guard", &[])
    };
    let rows = [lean, pwsh]
        .into_iter()
        .chain(
            ["python", "javascript", "typescript", "json", "yaml", "toml", "rust", "bash"]
                .map(built_in),
        )
        .collect();
    Answer {
        rows,
        notes,
        ..if ready {
            Answer::new("ready", say::ready())
        } else {
            Answer::new("degraded", say::degraded())
        }
    }
}

fn lean_verdict(finding: Finding) -> &'static str {
    match finding {
        Finding::Pass => "accepted",
        Finding::Errors | Finding::ErrorsAndAssumptions | Finding::Unsafe => "rejected",
        Finding::Sorry | Finding::Axiom | Finding::Empty => "incomplete",
        Finding::Unreadable => "io-error",
        Finding::Budget => "budget",
        Finding::Unavailable => "unavailable",
        Finding::OldToolchain => "unsafe-toolchain",
    }
}

/// Saves `code` in `workDir`, under a name that cannot leave it.
fn keep(case: &Case, code: &str) -> std::io::Result<String> {
    let name = case.call.text("name").unwrap_or_default().trim_end_matches(".lean");
    let name: String =
        name.chars().filter(|c| c.is_alphanumeric() || "_-".contains(*c)).take(60).collect();
    let folder = case.workspace.absolute(&expand_home(&case.config.lean.work_dir));
    let file =
        path::child(&folder, &format!("{}.lean", if name.is_empty() { "Scratch" } else { &name }));
    std::fs::create_dir_all(&folder)?;
    // Renamed into place, so that a link of that name is replaced and not followed.
    let mut fresh = tempfile::NamedTempFile::new_in(&folder)?;
    std::io::Write::write_all(&mut fresh, code.as_bytes())?;
    fresh.persist(&file)?;
    Ok(file)
}

async fn lean(case: &Case) -> Answer {
    let given = |key| case.call.text(key).filter(|text| !text.trim().is_empty());
    let mut notes = Vec::new();
    let file = match (given("code"), given("path")) {
        (Some(code), path) => match blocking(|| keep(case, code)).await {
            Ok(file) => {
                notes.extend(path.map(|_| say::code_not_path(&file)));
                file
            }
            Err(error) => {
                return Answer::new(
                    "io-error",
                    messages::limits::unreadable(&case.config.lean.work_dir, error),
                );
            }
        },
        (None, Some(path)) => locate(case, path),
        (None, None) => return Answer::new("no-input", say::needs("lean", "`path` or `code`")),
    };
    let (report, _) = case.check_spec(&file, case.config.lean.timeout).await;
    case.session().critical.repairs.tell(&file, &report);
    let subjects: Vec<_> = blocking(|| spec::subjects(&file))
        .await
        .iter()
        .map(|subject| case.workspace.show(subject).to_owned())
        .collect();
    notes.extend((!subjects.is_empty()).then(|| say::covers(subjects.join(", "))));
    let verdict = match report.finding {
        Finding::Sorry if flag(case, "allowSorry") => {
            notes.push(say::sorry_allowed());
            "accepted-with-warnings"
        }
        Finding::Pass if !report.diagnostics.is_empty() => "accepted-with-warnings",
        finding => lean_verdict(finding),
    };
    let name = case.workspace.show(if report.file.is_empty() { &file } else { &report.file });
    Answer {
        rows: vec![row(name, verdict, "lean", &report.diagnostics)],
        notes,
        ..Answer::new(verdict, report.summary)
    }
}

fn syntax_row(case: &Case, name: &str, verdict: &Verdict) -> Row {
    match verdict.why_not() {
        Some(why) => {
            Row { detail: said(case, why), ..row(name, "not-checked", "strict-guard", &[]) }
        }
        None => row(
            name,
            if verdict.errors().is_empty() { "accepted" } else { "rejected" },
            "strict-guard",
            verdict.errors(),
        ),
    }
}

async fn batch(case: &Case) -> Answer {
    let paths: Vec<_> = case
        .call
        .text("path")
        .unwrap_or_default()
        .split(',')
        .filter(|path| !path.trim().is_empty())
        .collect();
    let named = case.call.text("language").filter(|name| !matches!(*name, "" | "auto" | "lean"));
    let language = named.and_then(FileLanguage::named);
    match (paths.len(), named, language) {
        (0, ..) => return Answer::new("rejected", say::needs("batch", "`path`")),
        (count, ..) if count > MAX_BATCH => {
            return Answer::new("rejected", say::too_many_paths(MAX_BATCH));
        }
        (_, Some(name), None) => return Answer::new("rejected", say::unknown_language(name)),
        _ => {}
    }
    let mut rows = Vec::new();
    for file in paths.iter().map(|typed| locate(case, typed)) {
        let name = case.workspace.show(&file);
        let checked =
            syntax_row(case, name, &crate::gates::syntax::check_file(case, &file, language).await);
        rows.push(if disk::is_file(&file) {
            checked
        } else {
            Row { verdict: "io-error", ..checked }
        });
    }
    let count = |verdict| rows.iter().filter(|row| row.verdict == verdict).count();
    let (accepted, rejected) = (count("accepted"), count("rejected") + count("io-error"));
    let verdict = if rejected > 0 {
        "rejected"
    } else if accepted < rows.len() {
        "partial"
    } else {
        "accepted"
    };
    let summary = say::batch_summary(accepted, rejected, rows.len() - accepted - rejected);
    Answer { rows, ..Answer::new(verdict, summary) }
}

async fn command(case: &Case) -> Answer {
    let Some(command) = case.call.text("command").filter(|command| !command.trim().is_empty())
    else {
        return Answer::new("rejected", say::needs("commands", "`command`"));
    };
    let shell = case
        .call
        .text("shell")
        .filter(|shell| *shell != "auto")
        .unwrap_or(if case.workspace.windows { "pwsh" } else { "bash" });
    let (tool, language) = match FileLanguage::named(shell) {
        Some(FileLanguage::Bash) => ("bash", FileLanguage::Bash),
        Some(FileLanguage::PowerShell) => ("pwsh", FileLanguage::PowerShell),
        _ => return Answer::new("rejected", say::unknown_language(shell)),
    };
    let syntax = check::text(&case.services.children, "command", command, Some(language)).await;
    let call = Call {
        tool: tool.to_owned(),
        arguments: json!({ "command": command }),
        place: case.call.place.clone(),
        ..Call::default()
    };
    let effects = effects::of_call(
        &call,
        Scene { workspace: &case.workspace, shell_dirs: None, more_writers: &[] },
    )
    .await;
    let mut rows: Vec<_> = [syntax_row(case, "command", &syntax)]
        .into_iter()
        .filter(|row| row.verdict != "accepted")
        .collect();
    for (hazard, severe) in hazards::find(&effects) {
        let verdict = if severe && !flag(case, "relaxed") { "rejected" } else { "noted" };
        rows.push(Row {
            detail: said(case, &hazard),
            ..row("hazard", verdict, "strict-guard", &[])
        });
    }
    let verdict = if rows.iter().any(|row| row.verdict == "rejected") {
        "rejected"
    } else if rows.is_empty() {
        "clean"
    } else {
        "noted"
    };
    let summary = say::command_summary(rows.len());
    Answer { rows, ..Answer::new(verdict, summary) }
}
