//! The shape of a row in the `.toml` tables beside this file, and how a command line is read
//! against one.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde::Deserialize;

use crate::effects::Why;
use crate::effects::analysis::Analysis;
use crate::effects::value::{Kind, Word};

const SOURCES: [&str; 5] = [
    include_str!("format.toml"),
    include_str!("read.toml"),
    include_str!("write.toml"),
    include_str!("git.toml"),
    include_str!("run.toml"),
];

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::effects) struct ProgramRow {
    /// Comma-separated; a subcommand follows its program: `git log, git show`.
    pub names: String,
    /// The flags known to be harmless, or whose effect is marked. `-abc` is three flags. A flag may
    /// end in: `=` takes text, `?` may have text attached, `<` takes a path that is read, `>` takes
    /// a path that is written, `@` takes the folder to work in, `*` takes a glob that picks the
    /// files to search.
    /// A `!` before that mark means the flag needs review. `-#` stands for `-5` and the like,
    /// `+name` for a flag set.
    pub flags: String,
    pub operands: Operands,
    /// Flags that change what the operands are. The first entry that applies wins.
    pub with: Vec<(String, Operands)>,
    /// Its first operand is a subcommand, although none has a row.
    pub has_verbs: bool,
    /// It sees only the names, sizes and the like of its operands.
    pub looks: bool,
    /// For a formatter: the extensions that it rewrites, and the ignore files that it obeys.
    pub types: String,
    pub ignores: String,
    /// With no operand, a formatter takes the current folder.
    pub starts_here: bool,
    /// It takes the current folder whatever its operands are.
    pub takes_no_paths: bool,
    /// The flags whose value is a script, which the reviewer is shown. `<` is standard input.
    pub script: String,
    pub prints: Prints,
    pub prints_with: Vec<(String, Prints)>,
    /// What it does besides, which always needs review.
    pub effect: Option<Effect>,
    /// Flags that take that effect away.
    pub effect_unless: String,
    /// Exit code 1 is an answer.
    pub answers: bool,
    /// Command lines that skip review. A test also runs each and checks that nothing changes.
    pub skips: Vec<String>,
    /// Command lines that need review, with the paths that they write after ` => `.
    pub reviews: Vec<String>,
}

/// What a program does with the words that are not flags.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(in crate::effects) enum Operands {
    /// Any operand needs review.
    #[default]
    None,
    /// Review is needed with or without operands.
    Change,
    Text,
    /// Every word is text, flags too.
    Anything,
    Read,
    /// Read; the current folder when there are none.
    Browse,
    /// The same, for their names alone.
    List,
    /// A pattern, then paths that are read.
    Search,
    /// One that is read, then one that is written.
    ReadWrite,
    Write,
    /// Files are rewritten, and so are the files of the row's `types` in folders.
    Format,
    Touch,
    MakeFolder,
    /// A source, then the folder that is made.
    Clone,
    Remove,
    Subcommand,
    // The rest name the function that knows the program.
    Awk,
    Cd,
    Chmod,
    Cmd,
    Command,
    Compress,
    Copy,
    Date,
    Dd,
    Decompress,
    Download,
    Echo,
    Env,
    Eval,
    Exit,
    Export,
    Find,
    GitConfig,
    Interpreter,
    Jq,
    Link,
    Move,
    Patch,
    Pathspec,
    Perl,
    PowerShell,
    Printf,
    Pwd,
    ReadLine,
    RevParse,
    Robocopy,
    Sed,
    Set,
    Shell,
    Source,
    Tar,
    Test,
    Timeout,
    Trap,
    Unzip,
    WorkTree,
    Xargs,
    Xcopy,
    Yq,
    Zip,
}

impl Operands {
    /// Flags end at the first operand, because the rest belongs to another command.
    fn ends_flags(self) -> bool {
        use Operands::*;
        matches!(
            self,
            Subcommand | Command | Env | Interpreter | Perl | Shell | Source | Timeout | Xargs
        )
    }

    /// One more operand can turn a read into a change.
    fn goes_by_count(self) -> bool {
        use Operands::*;
        matches!(self, None | ReadWrite | Date | GitConfig)
    }

    /// The function reads the raw words itself.
    fn is_raw(self) -> bool {
        use Operands::*;
        matches!(
            self,
            Anything
                | Chmod
                | Cmd
                | Dd
                | Echo
                | Eval
                | Exit
                | Find
                | PowerShell
                | Printf
                | Robocopy
                | Set
                | Test
                | Xcopy
        )
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(in crate::effects) enum Prints {
    #[default]
    Other,
    /// Names of files under its operands.
    Names,
    /// Some of the lines of its input.
    Lines,
    /// Its input or its one file, unchanged.
    Content,
    /// A number or a hash, unless it names files too.
    Count,
    /// A number or a hash.
    Number,
    /// Decoded or downloaded bytes.
    Hidden,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(in crate::effects) enum Effect {
    Runs,
    Network,
    Outside,
    Changes,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Source {
    sets: HashMap<String, String>,
    program: Vec<ProgramRow>,
}

#[derive(Debug, Clone, Copy)]
struct Flag {
    mark: Option<char>,
    reviewed: bool,
}

pub(in crate::effects) struct Program {
    pub row: ProgramRow,
    flags: OnceLock<HashMap<String, Flag>>,
}

#[derive(Default)]
pub(in crate::effects) struct Table {
    pub programs: Vec<Program>,
    sets: HashMap<String, String>,
    by_name: HashMap<String, usize>,
    /// From `same.toml`, by program.
    same: HashMap<String, String>,
}

static TABLE: OnceLock<Table> = OnceLock::new();

impl Table {
    #[expect(
        clippy::expect_used,
        reason = "the tables are part of the source, and a test loads them"
    )]
    pub(in crate::effects) fn get() -> &'static Self {
        TABLE.get_or_init(|| {
            let mut table = Self::default();
            let same: HashMap<String, String> =
                toml::from_str(include_str!("same.toml")).expect("a valid table");
            for (names, groups) in same {
                table.same.extend(names.split(", ").map(|name| (name.to_owned(), groups.clone())));
            }
            for source in SOURCES.map(|text| toml::from_str::<Source>(text).expect("a valid table"))
            {
                table.sets.extend(source.sets);
                for row in source.program {
                    table.by_name.extend(
                        row.names
                            .split(',')
                            .map(|name| (name.trim().to_owned(), table.programs.len())),
                    );
                    table.programs.push(Program { row, flags: OnceLock::new() });
                }
            }
            table
        })
    }

    /// `flag`, and the other ways to write it. A long flag may be cut short.
    pub(in crate::effects) fn spellings<'a>(
        &'a self,
        program: &str,
        flag: &'a str,
    ) -> Vec<&'a str> {
        let groups = self.same.get(program).into_iter().flat_map(|groups| groups.split(','));
        let is_it = |known: &str| {
            known == flag || (flag.len() > 4 && flag.starts_with("--") && known.starts_with(flag))
        };
        let group = groups.map(str::split_whitespace).find(|group| group.clone().any(is_it));
        group.into_iter().flatten().chain([flag]).collect()
    }

    pub(in crate::effects) fn find(&self, name: &str) -> Option<&Program> {
        self.programs.get(*self.by_name.get(name)?)
    }
}

/// A command line taken apart.
#[derive(Debug, Default)]
pub(super) struct Line {
    pub flags: Vec<(String, Option<Word>)>,
    pub operands: Vec<Word>,
    /// How many operands come before `--`.
    pub dashes: Option<usize>,
    /// The globs that pick the files to search.
    pub filters: Vec<Word>,
}

impl Line {
    /// [`Self::has`], for flags as a table's column writes them, with `=VALUE` where that matters.
    fn has_any_in(&self, column: &str) -> bool {
        column.split_whitespace().any(|flag| match flag.split_once('=') {
            Some((flag, value)) => self.values(&[flag]).any(|given| given.is(value)),
            None => self.has(&[flag]),
        })
    }

    /// Whether any of these flags was given.
    pub(super) fn has(&self, names: &[&str]) -> bool {
        self.flags.iter().any(|(name, _)| names.contains(&name.as_str()))
    }

    pub(super) fn values<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a Word> {
        self.flags
            .iter()
            .filter(|(name, _)| names.contains(&name.as_str()))
            .filter_map(|(_, value)| value.as_ref())
    }

    pub(super) fn choose<T: Copy>(&self, choices: &[(String, T)], otherwise: T) -> T {
        choices
            .iter()
            .find(|(flags, _)| self.has_any_in(flags))
            .map_or(otherwise, |(_, choice)| *choice)
    }
}

impl Program {
    fn flags(&self) -> &HashMap<String, Flag> {
        self.flags.get_or_init(|| {
            let set =
                |item: &str| Table::get().sets.get(item.strip_prefix('+')?).map(String::as_str);
            let mut flags = HashMap::new();
            for item in self
                .row
                .flags
                .split_whitespace()
                .flat_map(|item| set(item).unwrap_or(item).split_whitespace())
            {
                let name = item.trim_end_matches(['=', '?', '<', '>', '@', '*']);
                let flag =
                    Flag { mark: item.chars().nth(name.len()), reviewed: name.ends_with('!') };
                let name = name.trim_end_matches('!');
                if name.starts_with("--") {
                    flags.insert(name.to_owned(), flag);
                } else {
                    flags.extend(name.chars().skip(1).map(|letter| (format!("-{letter}"), flag)));
                }
            }
            flags
        })
    }

    /// `None` for a flag that is not listed.
    pub(in crate::effects) fn mark_of(&self, flag: &str) -> Option<Option<char>> {
        self.flags().get(flag).map(|flag| flag.mark)
    }

    /// The listed flags, each with its mark.
    #[cfg(test)]
    pub(in crate::effects) fn marks(&self) -> Vec<(&str, Option<char>)> {
        let mut all: Vec<_> =
            self.flags().iter().map(|(name, flag)| (&**name, flag.mark)).collect();
        all.sort();
        all
    }

    /// Takes the next word as a flag's value, unless it is a flag that writes: some programs want
    /// their values attached, and would obey it. `mark` is that of the flag that wants the value.
    fn next_value(
        &self,
        mark: Option<char>,
        rest: &mut std::slice::Iter<Word>,
        line: &mut Line,
    ) -> Option<Word> {
        if matches!(mark, None | Some('?')) {
            return None;
        }
        let next = rest.as_slice().first()?;
        let flag = next.text.split('=').next().and_then(|name| self.flags().get(name));
        if flag.is_some_and(|flag| flag.mark == Some('>')) {
            return None;
        }
        // Of several names, the flag takes only the first.
        if matches!(next.kind, Kind::Glob | Kind::Listed) && self.row.operands.goes_by_count() {
            line.operands.push(next.clone());
        }
        rest.next().cloned()
    }

    /// A flag that is not listed needs review. A prefix of a listed one is still read as that flag,
    /// to find its writes.
    fn flag(&self, analysis: &mut Analysis, name: &str) -> (String, Option<char>) {
        let listed = self.flags().get_key_value(name);
        if listed.is_none_or(|(_, flag)| flag.reviewed) {
            analysis.note(Why::Opaque);
        }
        let longer = || {
            self.flags()
                .iter()
                .filter(|(full, _)| name.len() > 2 && full.starts_with(name))
                .min_by_key(|(full, _)| *full)
        };
        listed
            .or_else(longer)
            .map_or((name.to_owned(), None), |(full, flag)| (full.clone(), flag.mark))
    }

    /// Takes `words` apart, and records the row's effect and the paths that the flags read and
    /// write.
    pub(super) fn read_line(&self, analysis: &mut Analysis, words: &[Word]) -> Line {
        let line = if self.row.operands.is_raw() {
            Line { operands: words.to_vec(), ..Line::default() }
        } else {
            self.split(analysis, words)
        };
        match self.row.effect.filter(|_| !line.has_any_in(&self.row.effect_unless)) {
            Some(Effect::Runs) => analysis.note(Why::Opaque),
            Some(Effect::Network) => analysis.note(Why::Network),
            Some(Effect::Outside) => analysis.note(Why::ReadsOutside),
            Some(Effect::Changes) => analysis.note(Why::Changes),
            None => {}
        }
        line
    }

    fn split(&self, analysis: &mut Analysis, words: &[Word]) -> Line {
        let mut line = Line::default();
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            let flags_ended = line.dashes.is_some()
                || (self.row.operands.ends_flags() && !line.operands.is_empty());
            let text = word.text.as_str();
            let attached = |value: &str| word.with_text(value);
            let partial_value =
                word.kind == Kind::Partial && text.starts_with("--") && text.contains('=');
            if flags_ended
                || !text.starts_with('-')
                || text == "-"
                || (word.shape().is_none() && !partial_value)
            {
                if !flags_ended && word.may_be_any_flag() {
                    analysis.note(Why::Opaque);
                }
                line.operands.push(word.clone());
            } else if text == "--" {
                line.dashes = Some(line.operands.len());
            } else if text.starts_with("--") {
                let (name, value) = text
                    .split_once('=')
                    .map_or((text, None), |(name, value)| (name, Some(attached(value))));
                let (name, mark) = self.flag(analysis, name);
                let value = value.or_else(|| self.next_value(mark, &mut rest, &mut line));
                line.record(analysis, name, mark, value);
            } else {
                for (at, letter) in text.char_indices().skip(1) {
                    if letter.is_ascii_digit() && self.flags().contains_key("-#") {
                        continue;
                    }
                    let (name, mark) = self.flag(analysis, &format!("-{letter}"));
                    let tail = text.get(at + letter.len_utf8()..).filter(|tail| !tail.is_empty());
                    let value = match tail {
                        Some(tail) if mark.is_some() => Some(attached(tail)),
                        _ => self.next_value(mark, &mut rest, &mut line),
                    };
                    line.record(analysis, name, mark, value);
                    if mark.is_some() {
                        break;
                    }
                }
            }
        }
        line
    }
}

impl Line {
    fn record(
        &mut self,
        analysis: &mut Analysis,
        name: String,
        mark: Option<char>,
        value: Option<Word>,
    ) {
        match (mark, &value) {
            (_, Some(word)) if word.is("-") => {}
            (Some('<'), Some(word)) => analysis.read(word),
            (Some('>'), Some(word)) => analysis.write_file(word),
            (Some('@'), Some(word)) => analysis.change_dir(word),
            (Some('*'), Some(word)) if word.kind <= Kind::Partial => {
                self.filters.push(word.clone());
            }
            (None, Some(word)) if word.kind <= Kind::Partial => analysis.mention(word),
            // Unquoted, it may split into further flags.
            (_, Some(word)) if word.kind > Kind::Partial => analysis.note(Why::Opaque),
            _ => {}
        }
        self.flags.push((name, value));
    }
}
