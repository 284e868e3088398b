//! Commands that destroy something which is no file of the workspace, by `programs/destroy.toml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::host_tools::{self, ToolKind};
use super::{Change, Effects, Run, other_tools};
use crate::project::CommandPattern;
use crate::sys::call::Call;
use crate::sys::text::pattern;

/// What is destroyed, as the reviewer is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Loss {
    pub what: &'static str,
    /// It is not if it lies in a file, of which the ledger may have a copy.
    pub is_final: bool,
}

const DATABASE: Loss = Loss { what: "deletes data in a database", is_final: true };
const DISK: Loss = Loss { what: "erases a disk or a volume", is_final: true };

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    runners: String,
    harmless: String,
    languages: HashMap<String, Language>,
    program: Vec<Row>,
}

/// What a database is told in, by a program or by a tool.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Language {
    /// A regular expression for the statements that delete data. Each argument starts a line.
    deleting: String,
    /// Only a tool with one of these in its name is taken to speak it. With none, any is.
    #[serde(default)]
    tools: String,
}

/// Each list is parted by commas. A command is written as in a `run` rule, without its program.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Row {
    names: String,
    /// What the reviewer is told that it does.
    destroys: String,
    /// The commands that do. With none, any does.
    when: String,
    /// A regular expression that its arguments or its standard input must match too.
    containing: String,
    /// They must hold a deleting statement of this language.
    speaks: String,
    /// What it destroys lies in a file.
    in_file: bool,
    unless: String,
    /// Command lines that are marked, and near ones that are not.
    marks: Vec<String>,
    spares: Vec<String>,
}

#[expect(clippy::expect_used, reason = "the table is part of the source, and a test loads it")]
static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("programs/destroy.toml")).expect("a valid table"));

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn is_one_of(run: &Run, commands: &str) -> bool {
    items(commands).any(|command| {
        CommandPattern::new(&format!("{} {command}", run.program))
            .is_ok_and(|pattern| run.surely_matches(&pattern))
    })
}

/// The commands of this program that start another, which their arguments spell out.
pub(super) fn runners_of(program: &str) -> impl Iterator<Item = &'static str> {
    items(&TABLE.runners).filter(move |runner| runner.split(' ').next() == Some(program))
}

fn find<'t>(expression: &str, text: &'t str) -> Option<regex::Match<'t>> {
    Regex::new(expression).ok()?.find(text)
}

impl Row {
    fn applies_to(&self, run: &Run) -> bool {
        let is_named = |name: &str| {
            name.strip_suffix('*').map_or(name == run.program, |it| run.program.starts_with(it))
        };
        let contains = |expression: &String| {
            let words = run.arguments.iter().flatten().chain([&run.input]).map(String::as_str);
            find(expression, &words.collect::<Vec<_>>().join("\n")).is_some()
        };
        items(&self.names).any(is_named)
            && (self.when.is_empty() || is_one_of(run, &self.when))
            && (self.containing.is_empty() || contains(&self.containing))
            && TABLE.languages.get(&self.speaks).is_none_or(|language| contains(&language.deleting))
            && !is_one_of(run, &self.unless)
            && !is_one_of(run, &TABLE.harmless)
            && !run.arguments.iter().flatten().any(|word| word == "help")
    }
}

impl Run {
    /// What it destroys, itself or through a program that it starts.
    pub(crate) fn destroys(&self) -> Option<Loss> {
        let directly = |run: &Self| TABLE.program.iter().find(|row| row.applies_to(run));
        let row = directly(self).or_else(|| self.started().iter().find_map(directly))?;
        Some(Loss { what: &row.destroys, is_final: !row.in_file })
    }
}

/// What a call destroys although none of its runs says so, each with the part that does it: a write
/// to a disk, or a statement or a command among the arguments of another plugin's tool.
pub(crate) fn outside_runs(call: &Call, effects: &Effects) -> Vec<(Loss, String)> {
    let disk = pattern!(r"^/dev/(?:[hsv]d[a-z]|xvd|nvme\d|mmcblk|r?disk|mapper/|md\d|dm-|loop\d)");
    let written = effects.writes.iter().filter(|write| write.change == Change::Content);
    let disks = written.map(|write| &write.target.path).filter(|path| disk.is_match(path));
    let mut found: Vec<_> = disks.map(|path| (DISK, format!("writing {path}"))).collect();
    if host_tools::find(&call.tool).kind != ToolKind::Unknown {
        return found;
    }
    let tool = call.tool.to_lowercase();
    let is_spoken = |language: &&Language| {
        language.tools.is_empty() || items(&language.tools).any(|word| tool.contains(word))
    };
    for code in other_tools::code_in(&call.tool, &call.arguments) {
        let runs = if code.may_be_command { Run::in_line(&code.text) } else { Vec::new() };
        let earlier = found.len();
        found.extend(runs.iter().filter_map(|run| Some((run.destroys()?, run.show()))));
        if found.len() == earlier {
            let languages = TABLE.languages.values().filter(is_spoken);
            let statements = languages.filter_map(|language| find(&language.deleting, &code.text));
            // From the start of its line, so that the quotation shows it in a long script too.
            let line = |at| code.text.get(..at)?.rfind('\n').and_then(|at| code.text.get(at..));
            let first = statements.map(|statement| statement.start()).min();
            found.extend(first.map(|at| (DATABASE, line(at).unwrap_or(&code.text).to_owned())));
        }
    }
    found
}

#[test]
fn each_row_marks_its_examples_and_spares_the_near_ones() {
    use super::{Environment, of_call};
    use crate::sys::call::Call;
    use crate::workspace::Workspace;

    let workspace = Workspace::new("/ws");
    let marks = |command: &String| {
        let arguments = serde_json::json!({ "command": command });
        let call = Call { tool: "bash".to_owned(), arguments, ..Call::default() };
        let effects = of_call(&call, Environment::of(&workspace));
        effects.runs.iter().filter_map(Run::destroys).map(|loss| loss.what).collect::<Vec<_>>()
    };
    let mut wrong = Vec::new();
    for row in &TABLE.program {
        assert!(!row.marks.is_empty() && !row.spares.is_empty(), "{}", row.names);
        assert!(row.speaks.is_empty() || TABLE.languages.contains_key(&row.speaks));
        wrong.extend(row.marks.iter().filter(|one| !marks(one).contains(&row.destroys.as_str())));
        wrong.extend(row.spares.iter().filter(|one| !marks(one).is_empty()));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
