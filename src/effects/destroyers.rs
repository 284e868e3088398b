//! Commands that destroy something which is no file of the workspace, by `programs/destroy.toml`.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::Run;
use crate::project::CommandPattern;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    runners: String,
    harmless: String,
    program: Vec<Row>,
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

impl Row {
    fn applies_to(&self, run: &Run) -> bool {
        let contains = || {
            let text = format!("{}\n{}", run.show(), run.input);
            Regex::new(&self.containing).is_ok_and(|words| words.is_match(&text))
        };
        items(&self.names).any(|name| name == run.program)
            && (self.when.is_empty() || is_one_of(run, &self.when))
            && (self.containing.is_empty() || contains())
            && !is_one_of(run, &self.unless)
            && !is_one_of(run, &TABLE.harmless)
            && !run.arguments.iter().flatten().any(|word| word == "help")
    }
}

impl Run {
    /// What it destroys, itself or through a program that it starts.
    pub(crate) fn destroys(&self) -> Option<&'static str> {
        let directly = |run: &Self| TABLE.program.iter().find(|row| row.applies_to(run));
        let row = directly(self).or_else(|| self.started().iter().find_map(directly))?;
        Some(&row.destroys)
    }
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
        effects.runs.iter().filter_map(Run::destroys).collect::<Vec<_>>()
    };
    let mut wrong = Vec::new();
    for row in &TABLE.program {
        assert!(!row.marks.is_empty() && !row.spares.is_empty(), "{}", row.names);
        wrong.extend(row.marks.iter().filter(|one| !marks(one).contains(&row.destroys.as_str())));
        wrong.extend(row.spares.iter().filter(|one| !marks(one).is_empty()));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
