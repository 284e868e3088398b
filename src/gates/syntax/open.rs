//! Tells a file's syntax errors apart: those that a change made, and those that were there.

use super::rewrites::Rewrite;
use super::{configured, earlier_verdict, messages, verdict};
use crate::check::changes::LineChanges;
use crate::check::{self, Diagnostic, Verdict};
use crate::context::Context;
use crate::gates::{Notice, ProblemQuery, Ran};
use crate::journal::{Event, Work};
use crate::messages::{Text, syntax as say};
use crate::session::problems::{Problem, ProblemKind, Recheck};
use crate::workspace::disk;

/// What the file held before the changes that no check has seen, if a copy is left.
fn baseline(cx: &Context, problem: &Problem) -> Option<String> {
    let Some(id) = problem.baseline else { return Some(String::new()) };
    let tracker = cx.services.ledger.tracker(&cx.workspace.real);
    disk::into_text(tracker.content(&problem.path, id)?).ok()
}

/// Sorts the `errors` of `texts[1]`, which was `texts[0]` before.
async fn sort(cx: &Context, of: &Problem, errors: Vec<Diagnostic>, texts: [&str; 2]) -> Sorted {
    let [before, after] = texts;
    let earlier =
        if before.is_empty() { Verdict::Ok } else { earlier_verdict(cx, &of.path, before).await };
    let changes = LineChanges::between(before, after);
    sort_out(errors, earlier.errors(), &of.errors, &changes)
}

fn store(cx: &Context, problem: &Problem, sorted: &Sorted) {
    let own = sorted.new.iter().chain(&sorted.left);
    let errors: Vec<_> = own.map(|error| error.message.clone()).collect();
    let inherited = sorted.inherited.clone();
    // An error that was only left as it was is no fault of this turn.
    let since = if sorted.new.is_empty() { problem.since } else { cx.now() };
    let result = Problem { is_due: false, since, errors, inherited, ..problem.clone() };
    if result.errors.is_empty() {
        cx.settle(problem, &Recheck::Fixed);
    } else {
        cx.state.update(|state| state.problems.replace(problem, Some(result)));
    }
}

/// A file that the built-in parser cannot read, and that was never found broken, has no problem
/// to follow. A configured checker may answer next time.
fn undecided(cx: &Context, problem: &Problem, why: Text) -> Recheck {
    let is_followed = !problem.errors.is_empty() || configured(cx, &problem.path).is_some();
    if is_followed { Recheck::Unknown(why) } else { Recheck::Fixed }
}

pub(super) async fn recheck(cx: &Context, problem: &Problem, query: ProblemQuery) -> Recheck {
    let file = &problem.path;
    // A scratch file outside the workspace is nobody's loss.
    let is_followed = cx.state.read(|state| state.bookmarks.keys().any(|root| root.holds(file)));
    if !disk::is_file(file) || !(is_followed || cx.workspace.real.holds(file)) {
        return Recheck::Fixed;
    }
    let name = cx.workspace.label(file);
    if query == ProblemQuery::Status && configured(cx, file).is_some() {
        let is_current = !problem.is_due && cx.content_of(file) == problem.content;
        let (open, unknown) = (messages::still_unparsed(name), messages::checker_not_run());
        return if is_current { Recheck::Open(open) } else { Recheck::Unknown(unknown) };
    }
    let text = match check::read(file) {
        Ok(text) => text,
        Err(error) => return undecided(cx, problem, Text::same(error)),
    };
    let errors = match verdict(cx, file, &text).await {
        Verdict::Ok | Verdict::NotApplicable(_) => return Recheck::Fixed,
        Verdict::Undecided(why) => return undecided(cx, problem, why),
        Verdict::Errors(errors) => errors,
    };
    let own = if problem.is_due {
        let Some(before) = baseline(cx, problem) else {
            return Recheck::Unknown(messages::no_earlier_text());
        };
        let sorted = sort(cx, problem, errors, [&before, &text]).await;
        if query == ProblemQuery::Enforce {
            store(cx, problem, &sorted);
        }
        sorted.new.into_iter().chain(sorted.left).next()
    } else {
        let mut inherited = problem.inherited.clone();
        errors.into_iter().find(|error| {
            let place = inherited.iter().position(|known| *known == error.message);
            place.map(|place| inherited.swap_remove(place)).is_none()
        })
    };
    own.map_or(Recheck::Fixed, |error| {
        let heading = error.heading(&name);
        Recheck::Open(messages::still_unparsed(if cx.project.hides(file) {
            format!("{name}:{}", error.line)
        } else {
            heading.lines().next().unwrap_or_default().to_owned()
        }))
    })
}

/// Checks a file that a call has just changed, and tells the agent of the errors that are its own.
pub(super) async fn after_rewrite(cx: &Context, ran: &Ran, rewrite: &Rewrite) -> Option<Notice> {
    let (file, name) = (&rewrite.file, cx.workspace.show(&rewrite.file));
    let listed = |file: &str| {
        let real = cx.workspace.resolve(file);
        cx.state.read(|state| state.problems.at(ProblemKind::Syntax, &real).cloned())
    };
    let fresh = || Problem::new(ProblemKind::Syntax, cx.workspace.resolve(file), cx.now());
    let mut problem = listed(file).unwrap_or_else(fresh);
    let now = match &rewrite.after {
        Ok(after) => verdict(cx, file, after).await,
        Err(error) => Verdict::Undecided(Text::same(error)),
    };
    let is_checked = matches!(now, Verdict::Ok | Verdict::Errors(_));
    cx.count(if is_checked { Work::SyntaxChecked } else { Work::WriteNotChecked });
    if let Verdict::Undecided(why) = now {
        cx.settle(&problem, &undecided(cx, &problem, why.clone()));
        let is_news = rewrite.named && cx.is_news(&["not checked", file]);
        return is_news.then(|| Notice::new(Event::NotChecked, say::not_checked(name, why)));
    }
    let mut sorted = Sorted::default();
    if let (Verdict::Errors(errors), Ok(after)) = (now, &rewrite.after) {
        let mut before = rewrite.before.clone();
        if let Some(source) = &rewrite.source {
            problem.errors.extend(listed(source).into_iter().flat_map(|source| source.errors));
        } else if problem.is_due {
            // Stop may have cancelled the check of an earlier change.
            let mut replaced = ran.changes.files.iter().filter_map(|change| change.before);
            let is_first = replaced.any(|old| Some(old.version.id) == problem.baseline);
            let is_unrecorded = ran.changes.files.is_empty();
            before = baseline(cx, &problem).or(before.filter(|_| is_first || is_unrecorded));
        }
        sorted = sort(cx, &problem, errors, [&before.unwrap_or_default(), after]).await;
    }
    store(cx, &problem, &sorted);
    for error in sorted.new.iter_mut().filter(|_| rewrite.is_secret) {
        error.excerpt.clear();
    }
    let quoted = check::quote(name, &sorted.new, cx.config.max_diagnostics);
    let text = if sorted.new.is_empty() {
        say::still_broken(sorted.left.first()?.heading(name).lines().next().unwrap_or_default())
    } else if rewrite.named {
        say::introduced(name, quoted)
    } else {
        say::appeared(name, quoted)
    };
    Some(Notice::new(Event::SyntaxError, text))
}

/// A file's errors, by who made them.
#[derive(Default)]
struct Sorted {
    new: Vec<Diagnostic>,
    /// The agent made them earlier, and has left them.
    left: Vec<Diagnostic>,
    /// The messages of the rest.
    inherited: Vec<String>,
}

fn sort_out(
    errors: Vec<Diagnostic>,
    earlier: &[Diagnostic],
    reported: &[String],
    changes: &LineChanges,
) -> Sorted {
    let agent_made = |error: &Diagnostic| reported.contains(&error.message);
    // Many parsers stop at an error, so one that the file came with can hide others behind it.
    let first_inherited =
        earlier.iter().filter(|error| !agent_made(error)).map(|error| error.line).min();
    let was_hidden = |error: &Diagnostic| {
        first_inherited
            .zip(changes.unchanged(error.line))
            .is_some_and(|(first, line)| line >= first)
    };
    let mut sorted = Sorted::default();
    for error in errors {
        match earlier.iter().find(|old| changes.is_same(old, &error)) {
            Some(old) if agent_made(old) => sorted.left.push(error),
            Some(_) => sorted.inherited.push(error.message),
            None if was_hidden(&error) => sorted.inherited.push(error.message),
            None => sorted.new.push(error),
        }
    }
    sorted
}
