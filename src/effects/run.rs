//! A program as it is started: what its words mean, whether a rule names it, and what it starts.

use super::analysis::Dialect;
use super::cmd::Switches;
use super::host_tools::{self, ToolKind};
use super::programs::table::{Operands, Program, Table};
use super::value::Word;
use super::{Effects, Run, RunMarks, destroyers, tools};
use crate::project::{CommandPattern, OperandPattern, spellings};
use crate::workspace::git::Repo;
use crate::workspace::{disk, path};

/// Of a runner's words, this many may be the program that it starts.
const MAX_STARTS: usize = 16;

/// A word that is no flag.
struct Operand<'a> {
    /// The word and its aliases; none where the text does not tell.
    spellings: Vec<&'a str>,
    place: WordPosition,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum WordPosition {
    Alone,
    /// After a flag that may or may not take it as its value.
    AfterFlag,
    Value,
    /// A flag's value before the subcommand, as `delete` is in `kubectl -n delete get pods`.
    LeadingValue,
}

/// A command line as far as the tables explain it.
#[derive(Default)]
struct Reading<'a> {
    operands: Vec<Operand<'a>>,
    /// Each flag, in each of its spellings.
    flags: Vec<String>,
}

impl Run {
    /// The programs in a bash line that is no call of its own, such as the body of an npm script.
    pub(crate) fn in_line(line: &str) -> Vec<Self> {
        tools::runs_of_line(Dialect::Bash, line)
    }

    /// The same for a line that was given to `tool`, in the language of that shell.
    pub(crate) fn in_line_of(tool: &str, line: &str) -> Vec<Self> {
        match host_tools::find(tool).kind {
            ToolKind::Shell(dialect) => tools::runs_of_line(dialect, line),
            _ => Self::in_line(line),
        }
    }

    /// What a runner such as `docker exec` may start. Its flags are many, so each of its words is
    /// tried as the program.
    pub(crate) fn started(&self) -> Vec<Self> {
        let is_it = |runner| CommandPattern::new(runner).is_ok_and(|one| self.surely_matches(&one));
        if !destroyers::runners_of(&self.program).any(is_it) {
            return Vec::new();
        }
        let takes_line = self.program == "ssh" || self.has_flag(&["-c"]);
        let (input, marks) = (&self.input, RunMarks::default());
        let mut started = Vec::new();
        for (at, word) in self.arguments.iter().enumerate().take(MAX_STARTS) {
            let Some(word) = word else { continue };
            if word.contains(char::is_whitespace) {
                let runs = if takes_line { Self::in_line(word) } else { Vec::new() };
                for run in runs {
                    let input = if run.input.is_empty() { input.clone() } else { run.input };
                    started.push(Self { input, marks, ..run });
                }
            } else if !word.starts_with('-') && !word.contains('=') {
                let program = path::name(word).to_owned();
                let arguments = self.arguments.iter().skip(at + 1).cloned().collect();
                let (folder, typed) = (None, None);
                started.push(Self { program, arguments, folder, marks, typed, ..self.clone() });
            }
        }
        started
    }

    /// A word that the text does not tell may be the one that the pattern wants.
    pub(crate) fn may_match(&self, pattern: &CommandPattern) -> bool {
        self.matches(pattern, true)
    }

    pub(crate) fn surely_matches(&self, pattern: &CommandPattern) -> bool {
        self.matches(pattern, false)
    }

    pub(crate) fn show(&self) -> String {
        let arguments = self.arguments.iter().map(|word| word.as_deref().unwrap_or("…"));
        [self.program.as_str()].into_iter().chain(arguments).collect::<Vec<_>>().join(" ")
    }

    /// The words that are neither flags nor their values. `None` where the text does not tell.
    pub(crate) fn operands(&self) -> Vec<Option<&str>> {
        let operands = self.read().operands.into_iter();
        let operands = operands.filter(|operand| operand.place < WordPosition::Value);
        operands.map(|operand| operand.spellings.last().copied()).collect()
    }

    /// Whether it has one of `flags`, however that is spelled.
    pub(crate) fn has_flag(&self, flags: &[&str]) -> bool {
        self.read().flags.iter().any(|given| flags.contains(&given.as_str()))
    }

    /// The name of its row, such as `cargo fmt`, if it is a formatter.
    pub(crate) fn formatter(&self) -> Option<String> {
        let first = self.arguments.first().and_then(Option::as_deref).unwrap_or_default();
        let is_one =
            |name: &String| Table::get().find(name).is_some_and(|one| !one.row.types.is_empty());
        [format!("{} {first}", self.program), self.program.clone()].into_iter().find(is_one)
    }

    /// The repository that it starts in.
    pub(crate) fn repo(&self) -> Option<Repo> {
        Repo::around(&disk::resolve(self.folder.as_ref()?))
    }

    /// Of a git command. The same command is also listed with git's own flags, and is `None` then.
    pub(crate) fn git_subcommand(&self) -> Option<&str> {
        let first = self.arguments.first()?.as_deref();
        first.filter(|word| self.program == "git" && !word.starts_with('-'))
    }

    fn matches(&self, pattern: &CommandPattern, unknown_matches: bool) -> bool {
        if !self.synonyms.is_empty() {
            return self.synonyms.iter().any(|one| one.matches(pattern, unknown_matches));
        }
        if self.program == "docker-compose" {
            let arguments = [&[Some("compose".to_owned())], &self.arguments[..]].concat();
            let plugin = Self { program: "docker".to_owned(), arguments, ..self.clone() };
            return plugin.matches(pattern, unknown_matches);
        }
        let program = self.program.to_lowercase();
        // PowerShell starts `npm.ps1` for `npm`.
        let other_name =
            if program == "rm" { Some("remove-item") } else { program.strip_suffix(".ps1") };
        if !(pattern.program)(&program) && !other_name.is_some_and(&pattern.program) {
            return false;
        }
        let Reading { operands, flags } = self.read();
        let has = |flag: &str| flags.iter().any(|given| given == flag);
        let has_flag = |flag: &String| {
            let mut whole = self
                .arguments
                .iter()
                .flatten()
                .flat_map(|word| [word, word.split('=').next().unwrap_or(word)]);
            let letters = flag.strip_prefix('-').filter(|letters| !letters.starts_with('-'));
            // PowerShell's parameters are whole words, in any case.
            let is_word = flag.len() > 2 && whole.any(|word| word.eq_ignore_ascii_case(flag));
            let is_parameter = flag.len() > 2 && has(&format!("-{}", flag.to_lowercase()));
            let is_start = |start| flags.iter().any(|given| given.starts_with(start));
            is_word
                || is_parameter
                || flag.strip_suffix('*').is_some_and(is_start)
                || has(flag)
                || letters
                    .is_some_and(|letters| letters.chars().all(|letter| has(&format!("-{letter}"))))
        };
        let mut wanted = pattern.operands.iter().peekable();
        for Operand { spellings, place } in operands {
            let unknown_is_it =
                spellings.is_empty() && unknown_matches && place < WordPosition::Value;
            let is_it = |one: &&OperandPattern| {
                // Further on, a word after a flag is more likely its value than a subcommand.
                let is_in_doubt = one.may_come_later && place != WordPosition::Alone;
                let is_spelled = spellings.iter().any(|text| self.is_operand(one, text))
                    && (place != WordPosition::LeadingValue || one.follows_flag);
                unknown_is_it || (is_spelled && (unknown_matches || !is_in_doubt))
            };
            let may_wait = wanted.peek().is_some_and(|one| one.may_come_later);
            if wanted.next_if(is_it).is_none() && place == WordPosition::Alone && !may_wait {
                break;
            }
        }
        wanted.peek().is_none() && pattern.flags.iter().all(has_flag)
    }

    /// Whether `given` is what `wanted` says, as text or as another way to the same path.
    fn is_operand(&self, wanted: &OperandPattern, given: &str) -> bool {
        let slashed = given.replace('\\', "/");
        if [given, &slashed, slashed.trim_start_matches("./")].into_iter().any(&wanted.matches) {
            return true;
        }
        let is_namesake =
            path::name(&slashed).to_lowercase() == path::name(&wanted.path).to_lowercase();
        let Some(folder) = self.folder.as_deref().filter(|_| is_namesake) else { return false };
        let windows = path::is_windows(folder);
        let file = |base, typed| {
            disk::resolve(&path::normalize(&path::join(base, typed, windows), windows))
        };
        // A rule's `scripts/wipe.py` is still meant after `cd scripts`.
        let depth = if wanted.path.contains('/') { usize::MAX } else { 1 };
        let mut bases = path::ancestors(folder).take(depth);
        let given = file(folder, &slashed);
        bases.any(|base| file(base, &wanted.path) == given)
    }

    fn read(&self) -> Reading<'_> {
        let table = Table::get();
        let mut name = self.program.to_lowercase();
        let takes_switches = spellings::takes_switches(&name);
        let (mut reading, mut place, mut flags_ended) =
            (Reading::default(), WordPosition::Alone, false);
        for text in self.arguments.iter().map(Option::as_deref) {
            let mut switches = Switches::default();
            if takes_switches && text.is_some_and(|text| switches.take(&Word::literal(text))) {
                reading.flags.extend(switches.names().map(|name| format!("/{name}")));
                // To the `rmdir` of Unix, it is a path all the same.
                let spellings = Vec::from_iter(text);
                reading.operands.push(Operand { spellings, place: WordPosition::Value });
                continue;
            }
            let program = table.find(&name);
            match text.filter(|text| text.starts_with(['-', '+']) && text.len() > 1) {
                Some("--") => flags_ended = true,
                Some(word) if !flags_ended && place != WordPosition::Value => {
                    let (flags, next) = flags_in(program, word);
                    let spellings = flags.iter().flat_map(|flag| table.spellings(&name, flag));
                    reading.flags.extend(spellings.map(str::to_owned));
                    place = next;
                }
                _ => {
                    let spellings =
                        text.map(|text| table.spellings(&name, text)).unwrap_or_default();
                    let has_subcommands =
                        program.is_some_and(|one| one.row.operands == Operands::Subcommand);
                    if has_subcommands && place != WordPosition::Value {
                        let full = format!("{name} {}", text.unwrap_or_default());
                        name = if place == WordPosition::Alone || table.find(&full).is_some() {
                            full
                        } else {
                            name
                        };
                    }
                    let is_first =
                        || reading.operands.iter().all(|one| one.place >= WordPosition::Value);
                    if place == WordPosition::Value
                        && (has_subcommands || program.is_some_and(|one| one.row.has_verbs))
                        && is_first()
                    {
                        place = WordPosition::LeadingValue;
                    }
                    reading.operands.push(Operand { spellings, place });
                    place = WordPosition::Alone;
                }
            }
        }
        reading.add_git_shorthands(&name, self);
        reading
    }
}

impl Reading<'_> {
    /// `git branch -D` is `-d -f`, and `git push origin +main` forces.
    fn add_git_shorthands(&mut self, name: &str, run: &Run) {
        let has = |flag: &str| self.flags.iter().any(|given| given == flag);
        let more: &[&str] = match name {
            "git branch" if has("-D") || (has("-d") && has("-f")) => {
                &["-D", "-d", "--delete", "-f", "--force"]
            }
            "git push" if run.arguments.iter().flatten().any(|word| word.starts_with('+')) => {
                &["-f", "--force"]
            }
            _ => &[],
        };
        self.flags.extend(more.iter().map(|flag| (*flag).to_owned()));
    }
}

/// The flags in one word, and what the word after it is.
fn flags_in(program: Option<&Program>, word: &str) -> (Vec<String>, WordPosition) {
    let mark = |flag: &str| program.and_then(|program| program.mark_of(flag));
    let after = |flag: &str| match mark(flag) {
        None => WordPosition::AfterFlag,
        Some(None | Some('?')) => WordPosition::Alone,
        Some(Some(_)) => WordPosition::Value,
    };
    if word.starts_with("--") || word.starts_with('+') {
        return match word.split_once('=') {
            Some((flag, _)) => (vec![flag.to_owned()], WordPosition::Alone),
            None => (vec![word.to_owned()], after(word)),
        };
    }
    let (mut flags, mut next) = (Vec::new(), WordPosition::Alone);
    for letter in word.chars().skip(1) {
        if flags.last().is_some_and(|last: &String| mark(last).flatten().is_some()) {
            // The rest is that flag's value.
            return (flags, WordPosition::Alone);
        }
        let flag = format!("-{letter}");
        next = after(&flag);
        flags.push(flag);
    }
    (flags, next)
}

impl Effects {
    /// Whether it adds, moves or removes a worktree, whose files are git's copies.
    pub(crate) fn manages_worktrees(&self) -> bool {
        self.runs.iter().any(|run| run.git_subcommand() == Some("worktree"))
    }

    /// The subcommand, if it runs one of the guard's own that are for the person.
    pub(crate) fn persons_command(&self) -> Option<&str> {
        let is_guard = |word: &str| {
            path::name(word).starts_with(crate::config::PACKAGE) || word.ends_with("host/cli.js")
        };
        self.runs.iter().find_map(|run| {
            let arguments = || run.arguments.iter().flatten().map(String::as_str);
            let runs_guard = is_guard(&run.program)
                || matches!(&*run.program, "node" | "npm" | "pnpm" | "yarn" | "bun" | "dsh");
            let only_looks = arguments().any(|word| matches!(word, "--dry-run" | "--help" | "-h"));
            let mut words = [run.program.as_str()].into_iter().chain(arguments());
            let is_run = runs_guard && !only_looks && words.any(is_guard);
            let subcommand = words.find(|word| !word.starts_with('-')).filter(|_| is_run);
            subcommand.filter(|word| matches!(*word, "init" | "trust" | "undo" | "rewind" | "redo"))
        })
    }
}
