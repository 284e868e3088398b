//! Which tests a command runs, and whether those include the tests of another.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Run;
use super::targets::{self, Targets};
use crate::check::output::runners::{self, CheckKind, Operands, Runner, group};
use crate::sys::text::digest;
use crate::workspace::{Workspace, disk, path, test_files};

/// The row for a file of tests that is run as a program.
const TEST_FILE: &str = "test file";
const MAX_SCRIPT_BYTES: usize = 64 << 10;

/// What one runner is asked to run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Selection {
    pub runner: String,
    /// Files, folders and globs, from the workspace's root, which is `""`.
    paths: Vec<String>,
    /// If there are any, only tests that match one run. One that starts with `::` is a whole name.
    pub names: Vec<String>,
    /// Hashes of the other words that leave tests out.
    filters: BTreeSet<String>,
    /// Hashes of the words that bring in other tests than the usual ones.
    variants: BTreeSet<String>,
    /// It runs only the tests that have failed, and so all of those.
    is_rerun: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Scope {
    /// As the command itself has it.
    pub own: Selection,
    /// Those of the runners that a script starts, where its text or its output tells.
    pub started: Vec<Selection>,
    /// It leaves some of the project's tests out.
    pub is_part: bool,
}

fn hash(word: &str) -> String {
    format!("{:.8}", digest([word]))
}

/// Whether `wide`, which is a file, a folder or a glob, holds all of `narrow`.
fn holds(wide: &str, narrow: &str) -> bool {
    let by_glob = || {
        let glob = globset::GlobBuilder::new(wide).literal_separator(true).build();
        glob.is_ok_and(|glob| glob.compile_matcher().is_match(narrow))
    };
    wide.is_empty()
        || path::relative(wide, narrow, false).is_some()
        || (wide.contains('*') && !narrow.is_empty() && by_glob())
}

/// Whether `flag` is in a list of the table, and then whether it takes a value.
fn listed(list: &str, flag: &str) -> Option<bool> {
    list.split(' ').find(|one| one.trim_end_matches('=') == flag).map(|one| one.ends_with('='))
}

/// Reads the words of a command into a selection.
struct Reader<'a> {
    workspace: &'a Workspace,
    folder: String,
    /// The rows whose flags it may have, the one that reads its operands first.
    rows: Vec<&'static Runner>,
    selection: Selection,
}

impl Reader<'_> {
    fn name(&self, typed: &str) -> String {
        let absolute = self.workspace.target(&self.folder, typed).path;
        self.workspace.relative(&absolute).unwrap_or(&absolute).to_owned()
    }

    fn exists(&self, typed: &str) -> bool {
        disk::exists(&self.workspace.target(&self.folder, typed).path)
    }

    fn words(&mut self, words: &[&str]) {
        let mut words = words.iter().copied();
        while let Some(word) = words.next() {
            if word.starts_with('-') {
                self.flag(word, &mut words);
            } else if word.parse::<f64>().is_err() {
                // A number is the value of a flag that the table does not list.
                self.operand(word);
            }
        }
    }

    fn flag<'w>(&mut self, word: &'w str, rest: &mut impl Iterator<Item = &'w str>) {
        let rows = self.rows.clone();
        let find = |flag: &str, list: fn(&Runner) -> &String| {
            rows.iter().find_map(|row| listed(list(row), flag))
        };
        let takes_value = |flag: &str| {
            let narrows = find(flag, |row| &row.selects).or(find(flag, |row| &row.filters));
            let other = find(flag, |row| &row.values).map(|_| true);
            narrows.or(find(flag, |row| &row.variants)).or(find(flag, |row| &row.reruns)).or(other)
        };
        let (flag, attached) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
        let (mut flag, mut attached) = (flag.to_owned(), attached);
        // In `-qk sum` and `-ksum`, the letter that takes a value ends the flags.
        if takes_value(&flag).is_none() && !word.starts_with("--") {
            let mut letters = word.char_indices().skip(1).take(3);
            let with_value = |(_, letter): &(usize, char)| takes_value(&format!("-{letter}"));
            if let Some((at, letter)) = letters.find(|one| with_value(one) == Some(true)) {
                flag = format!("-{letter}");
                attached = word.get(at + 1..).filter(|value| !value.is_empty());
            }
        }
        let value = attached.or_else(|| takes_value(&flag)?.then(|| rest.next())?);
        let both = hash(&format!("{flag} {}", value.unwrap_or_default()));
        if find(&flag, |row| &row.selects).is_some() {
            let alternatives = value.unwrap_or_default().split(" or ");
            let names = alternatives.flat_map(|one| one.split('|'));
            self.selection.names.extend(names.map(|name| name.trim_matches(['^', '$']).to_owned()));
        }
        if find(&flag, |row| &row.variants).is_some() {
            self.selection.variants.insert(both.clone());
        }
        self.selection.is_rerun |= find(&flag, |row| &row.reruns).is_some();
        if find(&flag, |row| &row.filters).is_some() {
            self.selection.filters.insert(both);
        }
    }

    fn operand(&mut self, word: &str) {
        match self.rows.first().map(|row| row.operands).unwrap_or_default() {
            Operands::Goals => {}
            Operands::Names => self.selection.names.push(word.to_owned()),
            Operands::Packages => {
                let tree = word.strip_suffix("/...").map(|folder| self.name(folder));
                self.selection.paths.push(tree.unwrap_or(self.name(&format!("{word}/*"))));
            }
            Operands::Paths => self.path_or_name(word),
        }
    }

    fn path_or_name(&mut self, word: &str) {
        let (file, test) = match word.split_once("::") {
            Some((file, test)) => (file.to_owned(), test.to_owned()),
            None if self.exists(word) || word.contains('*') => (word.to_owned(), String::new()),
            None => match python_module(self.workspace, &self.folder, word) {
                Some(found) => found,
                None => return self.selection.names.push(word.to_owned()),
            },
        };
        self.selection.paths.push(self.name(&file));
        if !test.is_empty() {
            self.selection.names.push(format!("::{test}"));
        }
    }
}

/// The file that a dotted path such as `tests.test_cart.CartTest` leads to from `folder`, and the
/// rest of the path with `::` between its parts.
pub(crate) fn python_module(
    workspace: &Workspace,
    folder: &str,
    dotted: &str,
) -> Option<(String, String)> {
    let parts: Vec<_> = dotted.split('.').take(16).collect();
    (1..=parts.len()).rev().find_map(|count| {
        let (module, rest) = parts.split_at_checked(count)?;
        let file = workspace.target(folder, &format!("{}.py", module.join("/"))).path;
        disk::is_file(&file).then(|| (file, rest.join("::")))
    })
}

impl Selection {
    /// `more` are words that a script passes on to it. `started` is the runner that a script's own
    /// words go to.
    fn of(workspace: &Workspace, run: &Run, more: &[&str], started: Option<&Run>) -> Option<Self> {
        let (runner, command) = (run.runner()?, run.show());
        let found = runner.read_command(&command)?;
        let mut rows: Vec<_> = started.and_then(Run::runner).into_iter().chain([runner]).collect();
        if runner.launches && started.is_none() {
            // Its words may go to any runner. These are the ones that scripts most often start.
            rows.extend(
                ["jest", "vitest", "node", "pytest"].into_iter().filter_map(runners::named),
            );
        }
        let name = group(&found, "tool").unwrap_or(runner.name.clone());
        let folder = run.folder.clone().unwrap_or(workspace.root.clone());
        let folder = group(&found, "folder")
            .map_or(folder.clone(), |typed| workspace.target(&folder, &typed).path);
        let selection = Self { runner: name, ..Self::default() };
        let mut reader = Reader { workspace, folder, rows, selection };
        if let Some(file) = group(&found, "file") {
            reader.path_or_name(&file);
        }
        let (before, after) = run.words_around(found.get(0)?.end());
        if !runner.launches {
            // Flags may come before the words that name the runner, as in `mvn -pl core test`.
            let mut before = before.into_iter();
            while let Some(word) = before.next() {
                if word.starts_with('-') && word != "-m" {
                    reader.flag(word, &mut before);
                }
            }
        }
        reader.words(&[&after, more].concat());
        if reader.selection.paths.is_empty() {
            let is_package = runner.operands == Operands::Packages;
            reader.selection.paths.push(reader.name(if is_package { "*" } else { "." }));
        }
        let (part, variant) = (group(&found, "part"), group(&found, "variant"));
        reader.selection.filters.extend(part.iter().chain(&variant).map(|word| hash(word)));
        reader.selection.variants.extend(variant.iter().map(|word| hash(word)));
        Some(reader.selection)
    }

    /// The same, as the runner that its output has shown runs it.
    pub(crate) fn run_by(&self, runner: &Runner) -> Self {
        Self { runner: runner.name.clone(), ..self.clone() }
    }

    pub(crate) fn row(&self) -> Option<&'static Runner> {
        runners::named(&self.runner)
    }

    fn runs_tests(&self) -> bool {
        self.row().is_some_and(|row| row.kind == CheckKind::Tests)
    }

    fn includes(&self, other: &Self) -> bool {
        self.row().is_some_and(|row| row.includes.contains(&other.runner))
    }

    /// Whether it would run the other's tests, if both were given the same files and names.
    fn has_suite_of(&self, other: &Self) -> bool {
        let language = self.row().and_then(|row| row.language.clone());
        let finds_file = other.runner == TEST_FILE
            && language.is_some()
            && other.paths.iter().all(|file| test_files::language(file) == language);
        (self.runner == other.runner || self.includes(other) || finds_file)
            && other.variants.is_subset(&self.variants)
            && self.filters.is_subset(&other.filters)
    }

    fn holds(&self, file: &str) -> bool {
        self.paths.iter().any(|wide| holds(wide, file))
    }

    fn contains(&self, other: &Self) -> bool {
        // Whichever tests run, the code has to build first.
        if self.includes(other) && other.row().is_some_and(|row| row.kind != CheckKind::Tests) {
            return true;
        }
        let has_names = self.names.is_empty()
            || (!other.names.is_empty() && other.names.iter().all(|one| self.names.contains(one)));
        self.has_suite_of(other) && has_names && other.paths.iter().all(|path| self.holds(path))
    }

    /// Whether it runs a test that `other` has run.
    fn runs(&self, other: &Self, name: &str, file: Option<&str>) -> bool {
        let whole_name = format!("::{}::", name.replace(['.', '['], "::"));
        let matches = |wanted: &String| match wanted.strip_prefix("::") {
            Some(start) => start == name || whole_name.starts_with(&format!("{wanted}::")),
            None => name.contains(wanted) || file.is_some_and(|file| file.contains(wanted)),
        };
        let has_file = file.is_some_and(|file| self.holds(file))
            || other.paths.iter().all(|path| self.holds(path));
        self.has_suite_of(other)
            && has_file
            && (self.names.is_empty() || self.names.iter().any(matches))
    }

    /// Whether it leaves out any of the project's tests in `language`, or with `None` in any.
    fn is_part(&self, workspace: &Workspace, language: Option<&str>) -> bool {
        let is_left_out =
            |file: &str, own: &str| language.is_none_or(|one| one == own) && !self.holds(file);
        !self.names.is_empty()
            || !self.filters.is_empty()
            || self.is_rerun
            || (!self.holds("") && test_files::any(workspace, is_left_out) != Some(false))
    }
}

impl Run {
    /// Its arguments that end before this byte of [`Self::show`], and those that come after.
    fn words_around(&self, end: usize) -> (Vec<&str>, Vec<&str>) {
        let mut at = self.program.len();
        self.arguments.iter().map(|word| word.as_deref().unwrap_or("…")).partition(|word| {
            at += 1 + word.len();
            at <= end
        })
    }

    /// The words after those that name its runner.
    pub(crate) fn words_for_runner(&self) -> Vec<&str> {
        let command = self.show();
        let head = self.runner().and_then(|runner| runner.read_command(&command)?.get(0));
        self.words_around(head.map_or(0, |head| head.end())).1
    }

    /// The same run, with the options that `line` gives its runner in an environment variable.
    pub(crate) fn with_options_in(&self, line: &str) -> Self {
        let mut run = self.clone();
        let Some(variable) = self.runner().and_then(|row| row.options_variable.as_ref()) else {
            return run;
        };
        for word in shlex::split(line).unwrap_or_default() {
            let value = word.strip_prefix(variable).and_then(|rest| rest.strip_prefix('='));
            let options = value.and_then(|value| shlex::split(value.trim_end_matches(';')));
            run.arguments.extend(options.into_iter().flatten().map(Some));
        }
        run
    }

    /// The runners that its script or target starts. Empty unless the project's files tell them
    /// all. `scripts` are the script files that its command line runs.
    pub(crate) fn started_runners(&self, workspace: &Workspace, scripts: &[String]) -> Vec<Self> {
        let mut runs = Vec::new();
        for targets in Targets::of(workspace, std::slice::from_ref(self)) {
            let folder = path::parent(&targets.file).map(str::to_owned);
            // The other scripts of the package that it calls are among the bodies.
            let bodies = targets.bodies_in(&targets.text());
            let own = targets::commands_in(&bodies).filter(|run| run.program != self.program);
            runs.extend(own.map(|run| Self { folder: folder.clone(), ..run }));
        }
        let command = self.show();
        let is_own = |file: &&String| file.ends_with(".sh") && command.contains(path::name(file));
        if let Some(file) = scripts.iter().find(is_own) {
            let text = disk::read_text(file, MAX_SCRIPT_BYTES).unwrap_or_default();
            let own = Self::in_line(&text.replace("\r\n", "\n")).into_iter();
            runs.extend(own.map(|run| Self { folder: self.folder.clone(), ..run }));
        }
        let launches = |run: &Self| run.runner().is_some_and(|row| row.launches);
        if !launches(self) || runs.iter().any(|run| launches(run) && run.runs_tests()) {
            return Vec::new();
        }
        runs.retain(|run| run.runner().is_some_and(|row| !row.launches && row.is_reported()));
        runs.dedup_by(|run, outer| outer.wraps(run));
        for run in &mut runs {
            // These mostly stand for the words that the script is given.
            run.arguments.retain(|word| word.as_ref().is_some_and(|word| !word.starts_with('$')));
        }
        runs
    }
}

impl Scope {
    /// `started` are the run's [`Run::started_runners`].
    pub(crate) fn of(workspace: &Workspace, run: &Run, started: &[Run]) -> Self {
        let Some(own) = Selection::of(workspace, run, &[], started.last()) else {
            // Nothing says which tests it runs, so only the same command is known to run them too.
            let folder = run.folder.as_deref().and_then(|folder| workspace.relative(folder));
            let own = Selection {
                runner: hash(&run.show()),
                paths: vec![folder.unwrap_or_default().to_owned()],
                filters: BTreeSet::from([hash(&run.show())]),
                ..Selection::default()
            };
            return Self { own, started: Vec::new(), is_part: true };
        };
        let more = run.words_for_runner();
        let of_started = |(place, one): (usize, &Run)| {
            Selection::of(
                workspace,
                one,
                if place + 1 == started.len() { &more } else { &[] },
                None,
            )
        };
        let started: Vec<_> = started.iter().enumerate().filter_map(of_started).collect();
        let is_part = |one: &Selection| {
            let of_file = one.paths.first().and_then(|file| test_files::language(file));
            let language = one.row().and_then(|row| row.language.clone()).or(of_file);
            one.is_part(workspace, language.as_deref())
        };
        // The usual script is the project's own word on what its whole suite is.
        let is_part = is_part(&own) && started.iter().filter(|one| one.runs_tests()).all(is_part);
        Self { own, started, is_part }
    }

    pub(crate) fn selections(&self) -> impl Iterator<Item = &Selection> {
        self.started.iter().chain([&self.own])
    }

    /// Whether it runs all that `other` does.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let has = |narrow: &Selection| self.selections().any(|wide| wide.contains(narrow));
        has(&other.own) || (!other.started.is_empty() && other.started.iter().all(has))
    }

    /// Whether it runs a test that `other` has run.
    pub(crate) fn covers_test(&self, other: &Self, name: &str, file: Option<&str>) -> bool {
        let has = |theirs: &Selection| self.selections().any(|ours| ours.runs(theirs, name, file));
        let mut runners = other.started.iter().filter(|one| one.runs_tests()).peekable();
        self.covers(other) || has(&other.own) || (runners.peek().is_some() && runners.all(has))
    }
}
