//! Post-write syntax: tells the agent of the errors that its call introduced, and of no others.

mod damage;
mod messages;
mod open;
mod rewrites;

use async_trait::async_trait;
pub(crate) use open::State;
use rewrites::Rewrite;

use super::{CallContext, Gate, GateStatus, Notice, ProblemQuery, Ran, Remark, Ticket, Tone};
use crate::check::changes::LineChanges;
use crate::check::command::Runner;
use crate::check::{self, Diagnostic, LANGUAGES, Language, Verdict};
use crate::config::reader::IfBad::UseDefault;
use crate::config::reader::{boolean, commands};
use crate::config::{CommandRule, GATE_ROW, Rows};
use crate::effects::Change;
use crate::journal::{Event, GateName, Work};
use crate::messages::{Text, host, syntax as say, tools};
use crate::sys::runtime::blocking;
use crate::workspace::{disk, path};

/// Errors remembered for one file.
const MAX_REPORTED: usize = 20;

#[derive(Debug, Clone)]
pub(crate) struct Config {
    pub enabled: bool,
    pub checkers: Vec<CommandRule>,
}

impl Config {
    pub(crate) fn read(rows: &mut Rows) -> Self {
        let (row, timeout) = (&mut rows.gate, rows.gate_timeout);
        Self {
            enabled: row.get("postWriteSyntax", UseDefault, boolean).unwrap_or(true),
            checkers: row
                .get("postWriteCheckers", UseDefault, commands(timeout))
                .unwrap_or_default(),
        }
    }
}

pub(crate) struct Syntax;

#[async_trait]
impl Gate for Syntax {
    fn name(&self) -> GateName {
        GateName::Syntax
    }

    async fn after(&self, cx: &CallContext, ran: &Ran, _: Ticket) -> Vec<Notice> {
        let mut notices = Vec::new();
        damage::note_reads(cx, ran);
        if !is_on(cx) || (cx.effects.writes.is_empty() && ran.changes.files.is_empty()) {
            return notices;
        }
        notices = blocking(|| damage::notices(cx, ran)).await;
        for rewrite in blocking(|| rewrites::of(cx, ran)).await {
            let notice = check_rewrite(cx, &rewrite).await;
            notices.extend(notice.map(|notice| notice.about([cx.workspace.show(&rewrite.file)])));
        }
        notices
    }

    async fn open_problems(&self, cx: &CallContext, query: ProblemQuery) -> Vec<Text> {
        open::problems(cx, query).await
    }

    fn explain(&self, cx: &CallContext) -> Vec<Remark> {
        let written = cx.effects.writes.iter().filter(|write| write.change == Change::Content);
        let files = written.flat_map(|write| {
            let path = &write.target.path;
            if write.target.glob {
                disk::expand(path, cx.workspace.folds_case()).unwrap_or_default()
            } else {
                vec![path.clone()]
            }
        });
        let checked = files.filter(|file| may_have_checker(cx, file));
        let mut names: Vec<_> = checked.map(|file| cx.workspace.show(&file).to_owned()).collect();
        names.extend(cx.effects.may_write_more.then(|| "whatever it changes".to_owned()));
        let text = if names.is_empty() || !is_on(cx) {
            "nothing to check".to_owned()
        } else {
            format!("checks {} afterwards", names.join(", "))
        };
        vec![Remark::new(Tone::Plain, text)]
    }

    fn status(&self, cx: &CallContext) -> GateStatus {
        if !cx.config.gate_row.enabled {
            return GateStatus::Idle(tools::disabled(GATE_ROW));
        }
        if !cx.config.syntax.enabled {
            return GateStatus::Idle(tools::not_set("postWriteSyntax"));
        }
        if cx.is_remote() {
            return GateStatus::Idle(host::files_elsewhere());
        }
        let titles =
            LANGUAGES.iter().map(|language| language.title).filter(|title| !title.is_empty());
        let mut titles: Vec<_> = titles.collect();
        let last = titles.pop().unwrap_or_default();
        GateStatus::Active(tools::syntax_detail(
            Text::new(titles.join(", "), titles.join("、")),
            last,
        ))
    }
}

fn is_on(cx: &CallContext) -> bool {
    cx.config.gate_row.enabled && cx.config.syntax.enabled && !cx.is_remote()
}

fn configured<'a>(cx: &'a CallContext, file: &str) -> Option<&'a CommandRule> {
    let names = [cx.workspace.show(file), path::name(file)];
    let covers = |rule: &&CommandRule| {
        names.iter().any(|name| rule.globs.find(name, cx.workspace.folds_case()).is_some())
    };
    cx.config.syntax.checkers.iter().find(covers)
}

pub(crate) fn may_have_checker(cx: &CallContext, file: &str) -> bool {
    Language::is_possible(file) || configured(cx, file).is_some()
}

/// Checks a file on request, as after a write; a Lean file, as a spec.
pub(crate) async fn check_file(
    cx: &CallContext,
    file: &str,
    language: Option<&'static Language>,
) -> Verdict {
    if cx.is_remote() {
        return Verdict::Undecided(host::files_elsewhere());
    }
    if language.is_none() && path::extension(file) == "lean" {
        return cx.check_spec(file, cx.config.lean.timeout).await.report.into_verdict(file);
    }
    match blocking(|| check::read(file)).await {
        Ok(text) if language.is_some() => {
            check::text(&cx.services.children, file, &text, language).await
        }
        Ok(text) => verdict(cx, file, &text).await,
        Err(error) => Verdict::Undecided(Text::same(error)),
    }
}

fn runner(cx: &CallContext) -> Runner<'_> {
    Runner {
        children: &cx.services.children,
        host: &*cx.services.host,
        session: &cx.call.place.session,
        cwd: &cx.workspace.root,
    }
}

/// On `text`, which `file` holds now.
async fn verdict(cx: &CallContext, file: &str, text: &str) -> Verdict {
    match configured(cx, file) {
        Some(rule) => runner(cx).check(rule, file, text).await,
        None => check::text(&cx.services.children, file, text, None).await,
    }
}

/// On `text`, which `file` held before. A configured command needs a file to read.
async fn earlier_verdict(cx: &CallContext, file: &str, text: &str) -> Verdict {
    let Some(rule) = configured(cx, file) else { return verdict(cx, file, text).await };
    let written = tempfile::tempdir().and_then(|folder| {
        let copy = path::child(&path::from_native(folder.path()), path::name(file));
        std::fs::write(path::to_native(&copy), text).map(|()| (folder, copy))
    });
    match written {
        Ok((_folder, copy)) => runner(cx).check(rule, &copy, text).await,
        Err(error) => Verdict::Undecided(Text::same(error)),
    }
}

/// Said once for a file, and only if the call named it.
fn unchecked(cx: &CallContext, rewrite: &Rewrite, why: &Text) -> Option<Notice> {
    cx.count(Work::WriteNotChecked);
    if !rewrite.named || !cx.is_news(&["not checked", &rewrite.file]) {
        return None;
    }
    Some(Notice::new(Event::NotChecked, say::not_checked(cx.workspace.show(&rewrite.file), why)))
}

async fn check_rewrite(cx: &CallContext, rewrite: &Rewrite) -> Option<Notice> {
    let file = &rewrite.file;
    let after = match &rewrite.after {
        Ok(after) => after,
        Err(error) => return unchecked(cx, rewrite, &Text::same(error)),
    };
    let now = verdict(cx, file, after).await;
    let real = cx.workspace.resolve(file);
    let reported =
        cx.state.read(|state| state.reported_errors.peek(&real).cloned()).unwrap_or_default();
    if !reported.is_empty() {
        cx.state.update(|state| state.reported_errors.pop(&real));
    }
    match &now {
        Verdict::Undecided(why) => return unchecked(cx, rewrite, why),
        Verdict::NotApplicable(_) => cx.count(Work::WriteNotChecked),
        Verdict::Ok | Verdict::Errors(_) => cx.count(Work::SyntaxChecked),
    }
    let Verdict::Errors(errors) = now else { return None };
    let earlier = match &rewrite.before {
        Some(before) => earlier_verdict(cx, file, before).await.errors().to_vec(),
        None => Vec::new(),
    };
    let before = rewrite.before.as_deref().unwrap_or_default();
    let changes = blocking(|| LineChanges::between(before, after)).await;
    let Sorted { mut new, left, inherited } = sort_out(errors, &earlier, &reported, &changes);
    if !new.is_empty() {
        let broken = open::Broken { since: cx.now(), inherited };
        cx.state.update(|state| state.syntax.broken.put(real.clone(), broken));
    }
    for error in new.iter_mut().filter(|_| rewrite.is_secret) {
        error.excerpt.clear();
    }
    let name = cx.workspace.show(file);
    let quoted = check::quote(name, &new, cx.config.max_diagnostics);
    let text = match (new.is_empty(), left.first()) {
        (true, None) => return None,
        (true, Some(error)) => {
            say::still_broken(error.heading(name).lines().next().unwrap_or_default())
        }
        (false, _) if rewrite.named => say::introduced(name, quoted),
        (false, _) => say::appeared(name, quoted),
    };
    let messages =
        new.into_iter().chain(left).take(MAX_REPORTED).map(|error| error.message).collect();
    cx.state.update(|state| state.reported_errors.put(real, messages));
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
