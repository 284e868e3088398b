//! Post-write syntax: tells the agent of the errors that its call introduced, and of no others.

mod damage;
mod errors;
mod left;
mod losses;
mod markers;
mod messages;
mod rewrites;

use async_trait::async_trait;
pub(crate) use errors::ParseErrors;
pub(crate) use left::{LeftDamage, damage_headline, damage_left};
pub(crate) use markers::MergeMarkers;

use super::{Gate, GateStatus, Notice, Ran, Remark, Ticket, Tone};
use crate::check::command::Runner;
use crate::check::{self, LANGUAGES, Language, Verdict};
use crate::config::reader::IfBad::UseDefault;
use crate::config::reader::{boolean, commands};
use crate::config::{CommandRule, GATE_ROW, Rows};
use crate::context::{CallContext, Context};
use crate::effects::Change;
use crate::messages::{Text, host, tools};
use crate::session::problems::Recheck;
use crate::workspace::{disk, path};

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
    async fn after(&self, cx: &CallContext, ran: &Ran, _: Ticket) -> Vec<Notice> {
        damage::note_reads(cx, ran);
        if !is_on(cx) {
            return Vec::new();
        }
        for problem in rewrites::unrecorded(cx, ran) {
            cx.state.update_lazily(|state| state.problems.open(problem));
        }
        damage::notices(cx, ran)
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
        if cx.effects.may_write_more {
            names.push("whatever it changes".to_owned());
        }
        let text = if names.is_empty() || !is_on(cx) {
            "nothing to check".to_owned()
        } else {
            format!("checks {} afterwards", names.join(", "))
        };
        vec![Remark::new(Tone::Plain, text)]
    }

    fn status(&self, cx: &Context) -> GateStatus {
        if !cx.config.gate_row.enabled {
            return GateStatus::Off(tools::disabled(GATE_ROW));
        }
        if !cx.config.syntax.enabled {
            return GateStatus::Off(tools::not_set("postWriteSyntax"));
        }
        if cx.is_remote() {
            return GateStatus::Off(host::files_elsewhere());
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

fn is_on(cx: &Context) -> bool {
    cx.config.gate_row.enabled && cx.config.syntax.enabled && !cx.is_remote()
}

/// The verdict on all of the gate's problems, while it does not check files.
fn verdict_while_off(cx: &Context) -> Option<Recheck> {
    if cx.is_remote() {
        return Some(Recheck::Unknown(host::files_elsewhere()));
    }
    (!is_on(cx)).then_some(Recheck::Fixed)
}

fn configured<'a>(cx: &'a Context, file: &str) -> Option<&'a CommandRule> {
    let names = [cx.workspace.show(file), path::name(file)];
    let covers = |rule: &&CommandRule| {
        names.iter().any(|name| rule.globs.find(name, cx.workspace.folds_case()).is_some())
    };
    cx.config.syntax.checkers.iter().find(covers)
}

pub(crate) fn may_have_checker(cx: &Context, file: &str) -> bool {
    Language::is_possible(file) || configured(cx, file).is_some()
}

/// Checks a file on request, as after a write; a Lean file, as a spec.
pub(crate) async fn check_file(
    cx: &Context,
    file: &str,
    language: Option<&'static Language>,
) -> Verdict {
    if cx.is_remote() {
        return Verdict::Undecided(host::files_elsewhere());
    }
    if language.is_none() && path::extension(file) == "lean" {
        return cx.check_spec(file, cx.config.lean.timeout).await.report.into_verdict(file);
    }
    match check::read(file) {
        Ok(text) if language.is_some() => {
            check::text(&cx.services.children, file, &text, language).await
        }
        Ok(text) => verdict(cx, file, &text).await,
        Err(error) => Verdict::Undecided(Text::same(error)),
    }
}

fn runner(cx: &Context) -> Runner<'_> {
    Runner {
        children: &cx.services.children,
        host: &*cx.services.host,
        session: &cx.place.session,
        cwd: &cx.workspace.root,
    }
}

/// On `text`, which `file` holds now.
async fn verdict(cx: &Context, file: &str, text: &str) -> Verdict {
    match configured(cx, file) {
        Some(rule) => runner(cx).check(rule, file, text).await,
        None => check::text(&cx.services.children, file, text, None).await,
    }
}

/// On `text`, which `file` held before. A configured command needs a file to read.
async fn earlier_verdict(cx: &Context, file: &str, text: &str) -> Verdict {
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
