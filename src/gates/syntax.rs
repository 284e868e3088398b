//! Post-write syntax: tells the agent of the errors that its write introduced, and of no others.

use super::Case;
use crate::bounded::Bounded;
use crate::call::{Gate, Notice, Outcome};
use crate::check::changes::Changes;
use crate::check::command::Runner;
use crate::check::{self, Diagnostic, Language, Verdict};
use crate::config::CommandRule;
use crate::effects::Change;
use crate::messages::{self, Text};
use crate::runtime::blocking;
use crate::workspace::{disk, path};

/// Files checked after one call.
const MAX_FILES: usize = 50;

#[derive(Default)]
pub(crate) struct State {
    /// Files that the agent has been told could not be checked.
    told_unchecked: Bounded<String, (), 128>,
}

/// The text of the files that a call is about to write.
#[derive(Default)]
pub(crate) struct Originals(Vec<(String, String)>);

fn is_on(case: &Case) -> bool {
    case.config.gate.enabled && case.config.gate.post_write_syntax
}

fn configured<'a>(case: &'a Case, file: &str) -> Option<&'a CommandRule> {
    let names = [case.workspace.show(file), path::name(file)];
    let covers = |rule: &&CommandRule| {
        names.iter().any(|name| rule.globs.find(name, case.workspace.folds_case()).is_some())
    };
    case.config.gate.post_write_checkers.iter().find(covers)
}

/// The paths whose content the call changes, and that may have a checker.
pub(crate) fn written(case: &Case) -> Vec<String> {
    let targets = case
        .effects
        .writes
        .iter()
        .filter(|write| write.change == Change::Content && is_on(case))
        .map(|write| &write.target);
    let paths = targets.flat_map(|target| match target.glob {
        true => disk::expand(&target.path, case.workspace.folds_case()).unwrap_or_default(),
        false => vec![target.path.clone()],
    });
    paths
        .filter(|file| Language::is_possible(file) || configured(case, file).is_some())
        .take(MAX_FILES)
        .collect()
}

/// `write` and `edit` report the text before and after; for any other writer it is read from the disk.
fn reports_text(case: &Case) -> bool {
    matches!(case.call.tool.as_str(), "write" | "edit")
}

pub(crate) async fn before(case: &Case) -> Originals {
    if reports_text(case)
        || !is_on(case)
        || case.effects.writes.iter().all(|write| write.change != Change::Content)
    {
        return Originals::default();
    }
    blocking(|| {
        // What is copied or moved brings its errors along, and they are not the agent's.
        let moved = |file: &str| {
            let mut sources = case
                .effects
                .reads
                .iter()
                .filter(|source| path::extension(&source.path) == path::extension(file));
            let copies = case.effects.runs.iter().any(|run| {
                matches!(
                    run.program.as_str(),
                    "cp" | "mv" | "copy-item" | "move-item" | "rename-item" | "git"
                )
            });
            sources.find_map(|source| check::read(&source.path).ok().filter(|_| copies))
        };
        Originals(
            written(case)
                .into_iter()
                .filter_map(|file| {
                    Some((file.clone(), check::read(&file).ok().or_else(|| moved(&file))?))
                })
                .collect(),
        )
    })
    .await
}

pub(crate) async fn after(case: &Case, originals: &Originals, outcome: &Outcome) -> Vec<Notice> {
    let mut notices = Vec::new();
    // A shell command that exits non-zero may have written first; a call that the host failed has not.
    if outcome.is_error || case.effects.writes.is_empty() {
        return notices;
    }
    for file in case.on_disk(false, || written(case)).await {
        let read;
        let (before, after) = match outcome.after.as_deref().filter(|_| reports_text(case)) {
            Some(after) => (outcome.before.as_deref(), after),
            None => {
                read = blocking(|| check::read(&file)).await;
                match &read {
                    Ok(after) => (
                        originals
                            .0
                            .iter()
                            .find(|(path, _)| *path == file)
                            .map(|(_, text)| text.as_str()),
                        after.as_str(),
                    ),
                    Err(error) if disk::is_file(&file) && !path::extension(&file).is_empty() => {
                        notices.extend(unchecked(case, &file, &Text::same(error)));
                        continue;
                    }
                    Err(_) => continue,
                }
            }
        };
        // A shell command that changed nothing introduced nothing.
        if !(case.effects.shell && before == Some(after)) {
            notices.extend(check_write(case, &file, before, after).await);
        }
    }
    notices
}

/// Checks a file on request, as after a write; a Lean file, as a spec.
pub(crate) async fn check_file(case: &Case, file: &str, language: Option<Language>) -> Verdict {
    if language.is_none() && path::extension(file) == "lean" {
        return case.check_spec(file, case.config.lean.timeout).await.0.into_verdict(file);
    }
    match blocking(|| check::read(file)).await {
        Ok(text) if language.is_some() => {
            check::text(&case.services.children, file, &text, language).await
        }
        Ok(text) => verdict(case, file, &text, true).await,
        Err(error) => Verdict::Undecided(Text::same(error)),
    }
}

fn notice(event: &'static str, text: Text) -> Notice {
    Notice { gate: Gate::Syntax, event, text }
}

fn unchecked(case: &Case, file: &str, why: &Text) -> Option<Notice> {
    let mut session = case.session();
    session.counters.not_checked += 1;
    let first_time = session.syntax.told_unchecked.put(file.to_owned(), ()).is_none();
    first_time.then(|| {
        notice("not-checked", messages::syntax::not_checked(case.workspace.show(file), why))
    })
}

/// `on_disk` says that `text` is what `file` holds now; a configured command needs a file to read.
async fn verdict(case: &Case, file: &str, text: &str, on_disk: bool) -> Verdict {
    let services = &case.services;
    let Some(rule) = configured(case, file) else {
        return check::text(&services.children, file, text, None).await;
    };
    let runner = Runner {
        children: &services.children,
        host: &*services.host,
        session: &case.call.place.session,
        cwd: &case.workspace.root,
    };
    if on_disk {
        return runner.check(rule, file, text).await;
    }
    let copy = tempfile::tempdir().and_then(|folder| {
        std::fs::write(folder.path().join(path::name(file)), text).map(|()| folder)
    });
    match copy {
        Ok(folder) => {
            runner
                .check(rule, &path::from_native(&folder.path().join(path::name(file))), text)
                .await
        }
        Err(error) => Verdict::Undecided(Text::same(error)),
    }
}

async fn check_write(case: &Case, file: &str, before: Option<&str>, after: &str) -> Option<Notice> {
    crate::runtime::leave_event_loop().await;
    let now = verdict(case, file, after, true).await;
    let key = case.workspace.resolve(file);
    let reported = case.session().reported.pop(&key).unwrap_or_default();
    match &now {
        Verdict::Undecided(why) => return unchecked(case, file, why),
        Verdict::NotApplicable(_) => case.session().counters.not_checked += 1,
        Verdict::Ok | Verdict::Errors(_) => case.session().counters.syntax_checks += 1,
    }
    let Verdict::Errors(errors) = now else { return None };
    let earlier = match before {
        Some(before) => verdict(case, file, before, false).await.errors().to_vec(),
        None => Vec::new(),
    };
    let changes = blocking(|| Changes::between(before.unwrap_or_default(), after)).await;
    let (new, left) = sort_out(errors, &earlier, &reported, &changes);
    let name = case.workspace.show(file);
    let text = match (new.as_slice(), left.first()) {
        ([], None) => return None,
        ([], Some(error)) => {
            messages::syntax::still_broken(error.heading(name).lines().next().unwrap_or_default())
        }
        _ => messages::syntax::introduced(
            name,
            check::quote(name, &new, case.config.gate.max_diagnostics),
        ),
    };
    case.session().reported.put(key, new.into_iter().chain(left).take(20).collect());
    Some(notice("syntax-error", text))
}

/// The errors that are news, and those that the agent made earlier and left. The rest were there before it came.
fn sort_out(
    errors: Vec<Diagnostic>,
    earlier: &[Diagnostic],
    reported: &[Diagnostic],
    changes: &Changes,
) -> (Vec<Diagnostic>, Vec<Diagnostic>) {
    let agent_made = |error: &Diagnostic| reported.iter().any(|told| told.message == error.message);
    // Many parsers stop at an error, so one that the file came with can hide others behind it.
    let first_inherited =
        earlier.iter().filter(|error| !agent_made(error)).map(|error| error.line).min();
    let (mut new, mut left) = (Vec::new(), Vec::new());
    for error in errors {
        match earlier.iter().find(|old| changes.is_same(old, &error)) {
            Some(old) if agent_made(old) => left.push(error),
            Some(_) => {}
            None if first_inherited
                .zip(changes.unchanged(error.line))
                .is_some_and(|(inherited, line)| line >= inherited) => {}
            None => new.push(error),
        }
    }
    (new, left)
}
