//! The hard rules and critical paths that an action names, in any of its words, and the specs
//! that it relies on.

use crate::gates::CallContext;
use crate::gates::critical::inspect::agents_statements;
use crate::gates::critical::protection::{Protection, touched};
use crate::project::InForce;
use crate::project::rule_set::Matches;
use crate::sys::text::{cut, cut_middle, pattern, squeeze};
use crate::workspace::Cover;

const MAX_LINES: usize = 8;
const MAX_SPECS: usize = 3;
const MAX_SPEC_CHARS: usize = 1500;
const MAX_WORDS: usize = 500;

pub(in crate::gates::review) fn named(cx: &CallContext) -> Vec<String> {
    let workspace = &cx.workspace;
    let text = cx.call.arguments.as_object().into_iter().flatten();
    let text: Vec<_> = text
        .filter(|(key, _)| *key != "description")
        .filter_map(|(_, field)| field.as_str())
        .collect();
    let text = cut_middle(&text.join("\n"), 32_000).into_owned();
    let cwd = workspace.absolute(&cx.place.cwd);
    let words =
        pattern!(r#"[^\s'"`(),;<>=|&]*[./][^\s'"`(),;<>=|&]+"#).find_iter(&text).take(MAX_WORDS);
    let spelled = words.map(|word| workspace.target(&cwd, word.as_str()).path);
    let targets = cx.effects.writes.iter().map(|write| &write.target).chain(&cx.effects.mentions);
    let paths: Vec<_> =
        targets.take(MAX_WORDS).map(|target| target.path.clone()).chain(spelled).collect();
    let first_in = |cover: &Cover| {
        paths.iter().find_map(|path| {
            let (_, pattern) = cover.find(&workspace.under_real_root(path))?;
            Some((workspace.show(path).to_owned(), pattern.to_owned()))
        })
    };

    let mut lines = Vec::new();
    for InForce { rule, .. } in cx.project.rules() {
        let found = match &rule.matches {
            Matches::Write(cover) | Matches::Read(cover) => first_in(cover),
            Matches::Run { commands, .. } => {
                let command = commands.iter().find(|command| text.contains(&command.text));
                command.map(|command| (command.text.clone(), command.text.clone()))
            }
        };
        if let Some((what, pattern)) = found {
            let (what, shown, reason) =
                (cut(&what, 200), rule.show(&pattern), cut(&rule.reason, 200));
            lines.push(format!(
                "It names {what:?}, which is under the hard rule {shown:?}. {reason}"
            ));
        }
    }
    for cover in Protection::of(cx).covers {
        if let Some((what, pattern)) = first_in(&cover) {
            let what = cut(&what, 200);
            lines.push(format!("It names {what:?}, on the critical path {pattern:?}, where a file changes only under a passing Lean spec or check."));
        }
    }
    lines.truncate(MAX_LINES);
    lines
}

/// What the specs state that let the action write protected files, where the agent wrote them.
pub(in crate::gates::review) fn specs(cx: &CallContext) -> Vec<String> {
    let paths = touched(cx).ok().filter(|_| !cx.is_remote()).unwrap_or_default();
    let line = |file: &String| {
        let (spec, statements) = agents_statements(cx, file)?;
        let is_hidden = cx.project.hides(&cx.workspace.under_real_root(&spec));
        let (spec, file) = (cx.workspace.show(&spec), cx.workspace.show(file));
        let stated = statements.iter().map(|one| squeeze(one)).collect::<Vec<_>>().join("; ");
        let stated = cut(&stated, MAX_SPEC_CHARS);
        (!is_hidden).then(|| {
            format!(
                "The agent wrote or changed {spec:?}, the spec of {file:?}. It states: {stated:?}"
            )
        })
    };
    let files = paths.iter().filter(|path| path.guarded).map(|path| &path.hit.file);
    files.take(MAX_LINES).filter_map(line).take(MAX_SPECS).collect()
}

pub(in crate::gates::review) fn granted(cx: &CallContext) -> Vec<String> {
    let line = |part: &String| {
        format!("The person has allowed this part, so judge the rest: {:?}", cut(part, 200))
    };
    cx.effects.granted.iter().take(MAX_LINES).map(line).collect()
}
