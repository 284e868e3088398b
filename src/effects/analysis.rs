//! The running account of one call: where the shell stands, what its variables hold, and the
//! effects found so far.

use std::collections::BTreeMap;

use super::value::{Kind, Stream, Word};
use super::{Change, Concern, Effects, Why, Write, bash, powershell};
use crate::sys::parse_guard::Tripped;
use crate::sys::text::cut;
use crate::workspace::{Reach, Target, Workspace, disk, path, user_home};

const MAX_PATH_BYTES: usize = 4096;
const MAX_SCRIPT_DEPTH: usize = 16;
const MAX_DIRS: usize = 4;
const MAX_CONCERNS: usize = 32;
/// Words and commands followed in one call, loops unrolled.
const FUEL_ON_EVENT_LOOP: usize = 200;
const FUEL_ON_WORKER: usize = 200_000;
/// The most that is parsed on the event loop, where no deadline can apply.
const MAX_INLINE_BYTES: usize = 1500;
const MAX_INLINE_OPENERS: usize = 6;
#[rustfmt::skip]
const DEVICES: &[&str] = &[
    "/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/zero", "/dev/urandom",
    "/dev/random", "/dev/fd/0", "/dev/fd/1", "/dev/fd/2",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Bash,
    PowerShell,
}

/// What a command inherits from the ones before it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct State {
    /// Every folder that the shell may stand in; empty when unknown.
    pub dirs: Vec<String>,
    pub variables: BTreeMap<String, Vec<Word>>,
    /// An `exit` came before.
    pub exited: bool,
}

impl State {
    /// Keeps only what holds whether the shell came this way or the `other`.
    pub(super) fn merge(&mut self, other: Self) {
        if other.exited {
            return;
        }
        if self.exited {
            *self = other;
            return;
        }
        let known = !self.dirs.is_empty() && !other.dirs.is_empty();
        self.dirs.extend(other.dirs);
        self.dirs.sort();
        self.dirs.dedup();
        if !known || self.dirs.len() > MAX_DIRS {
            self.dirs.clear();
        }
        for (name, value) in &mut self.variables {
            if other.variables.get(name) != Some(value) {
                let is_number =
                    |word: &Word| word.kind == Kind::Numeric || word.text.parse::<u64>().is_ok();
                let numeric = |words: &[Word]| matches!(words, [word] if is_number(word));
                let both = numeric(value)
                    && other.variables.get(name).is_some_and(|theirs| numeric(theirs));
                *value = vec![if both { Word::number() } else { Word::unknown() }];
            }
        }
        for name in other.variables.into_keys() {
            self.variables.entry(name).or_insert_with(|| vec![Word::unknown()]);
        }
    }
}

/// Why an analysis stopped early.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Halt {
    /// It is too much for the event loop and must start again on a worker.
    NeedsWorker,
    Tripped(Tripped),
}

pub(super) struct Analysis<'a> {
    pub workspace: &'a Workspace,
    pub effects: Effects,
    pub state: State,
    pub dialect: Dialect,
    /// The command being looked at, which concerns quote.
    pub part: String,
    /// The state before a `cd` into a folder that does not exist.
    pub failed_cd: Option<State>,
    pub halt: Option<Halt>,
    on_worker: bool,
    fuel: usize,
    depth: usize,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(workspace: &'a Workspace, dirs: Vec<String>, on_worker: bool) -> Self {
        Self {
            workspace,
            effects: Effects::default(),
            state: State { dirs, ..State::default() },
            dialect: Dialect::Bash,
            part: String::new(),
            failed_cd: None,
            halt: None,
            on_worker,
            fuel: if on_worker { FUEL_ON_WORKER } else { FUEL_ON_EVENT_LOOP },
            depth: 0,
        }
    }

    pub(super) fn finish(mut self) -> Effects {
        self.effects.ends_in = self.state.dirs;
        for targets in [&mut self.effects.reads, &mut self.effects.mentions] {
            targets.sort();
            targets.dedup();
        }
        self.effects.writes.sort();
        self.effects.writes.dedup();
        self.effects
    }

    /// Pays for `steps` of work, and says whether to go on.
    pub(super) fn spend(&mut self, steps: usize) -> bool {
        match self.fuel.checked_sub(steps) {
            Some(left) => self.fuel = left,
            None if self.on_worker => self.trip(Tripped::TooDeep),
            None => self.halt = Some(Halt::NeedsWorker),
        }
        self.halt.is_none()
    }

    pub(super) fn trip(&mut self, tripped: Tripped) {
        self.halt.get_or_insert(Halt::Tripped(tripped));
    }

    /// Whether work that may be slow can be done on this thread.
    pub(super) fn may_be_slow(&mut self) -> bool {
        if !self.on_worker {
            self.halt = Some(Halt::NeedsWorker);
        }
        self.halt.is_none()
    }

    /// Whether `text` can be handed to a parser on this thread.
    pub(super) fn may_parse(&mut self, text: &str) -> bool {
        let openers = || {
            let nesting_words = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| {
                matches!(*word, "case" | "if" | "while" | "until" | "for" | "coproc")
            });
            text.matches(['(', '{', '[']).count() + nesting_words.count()
        };
        let light = text.len() <= MAX_INLINE_BYTES && openers() <= MAX_INLINE_OPENERS;
        (light || self.may_be_slow()) && self.spend(1 + text.len() / 64)
    }

    /// Follows a whole script in `dialect`, in the current shell state.
    pub(super) fn script(&mut self, dialect: Dialect, text: &str, input: &Stream) -> Stream {
        if self.depth >= MAX_SCRIPT_DEPTH {
            self.trip(Tripped::TooDeep);
        }
        if !self.may_parse(text) {
            return Stream::Unknown;
        }
        let outer_dialect = std::mem::replace(&mut self.dialect, dialect);
        let outer_part = std::mem::take(&mut self.part);
        self.depth += 1;
        let follow = if dialect == Dialect::Bash { bash::follow } else { powershell::follow };
        let output = follow(self, text, input).unwrap_or_else(|| {
            self.note_in(Why::Opaque, text);
            // The shell may run what the parser rejects, so the pieces that do parse are still
            // searched for writes.
            let pieces: Vec<_> = text
                .split(['\n', ';', '|', '&'])
                .filter(|piece| !piece.trim().is_empty())
                .collect();
            if pieces.len() > 1 && self.may_be_slow() {
                for piece in pieces {
                    let piece = ["do ", "then ", "else "]
                        .iter()
                        .fold(piece.trim(), |rest, word| rest.trim_start_matches(word));
                    if self.may_parse(piece) {
                        follow(self, piece, &Stream::Unknown);
                    }
                }
            }
            Stream::Unknown
        });
        self.depth -= 1;
        self.dialect = outer_dialect;
        self.part = outer_part;
        output
    }

    /// Runs `work` as a child process would: what it does to the shell's state is forgotten.
    pub(super) fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let saved = self.saved_state();
        let result = work(self);
        self.state = saved;
        self.failed_cd = None;
        result
    }

    /// Runs `work`, which the shell may or may not reach.
    pub(super) fn maybe<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let skipped = self.saved_state();
        let result = work(self);
        self.state.merge(skipped);
        result
    }

    /// Runs a loop body until another round could teach nothing new.
    pub(super) fn repeat(&mut self, mut body: impl FnMut(&mut Self)) {
        loop {
            let before = self.saved_state();
            self.maybe(&mut body);
            if self.state == before || !self.spend(1) {
                return;
            }
        }
    }

    pub(super) fn saved_state(&mut self) -> State {
        let words = self.state.variables.values().flatten();
        self.spend(words.map(|word| 1 + word.text.len() / 64).sum::<usize>() / 8);
        self.state.clone()
    }

    pub(super) fn note(&mut self, why: Why) {
        let part = std::mem::take(&mut self.part);
        self.note_in(why, &part);
        self.part = part;
    }

    pub(super) fn note_in(&mut self, why: Why, part: &str) {
        let concern = Concern { why, part: cut(part.trim(), 160).into_owned() };
        let room =
            self.effects.concerns.len() < MAX_CONCERNS || self.effects.concern(why).is_none();
        if room && !self.effects.concerns.contains(&concern) {
            self.effects.concerns.push(concern);
        }
    }

    /// Everywhere `word` may point; `None` when the text does not tell.
    pub(super) fn targets(&self, word: &Word) -> Option<Vec<Target>> {
        if word.kind > Kind::Listed || word.text.len() > MAX_PATH_BYTES {
            return None;
        }
        let mut typed = word.text.clone();
        if self.dialect == Dialect::PowerShell {
            typed = typed.replace('\\', "/");
            if typed == "~" || typed.starts_with("~/") {
                typed.replace_range(..1, &user_home());
            }
            // Another drive, or a provider such as `Env:` or `HKLM:`.
            let drive = typed.split('/').next().is_some_and(|first| first.contains(':'));
            if drive && !(self.workspace.windows && path::has_drive(&typed)) {
                return None;
            }
        }
        // Before bash 5.2, `.*` matches `..`.
        let climbs = |part: &str| {
            part.starts_with('.')
                && part.chars().skip(1).all(|c| "*?.".contains(c))
                && part.contains(['*', '?'])
        };
        if word.kind == Kind::Glob && typed.rsplit('/').skip(1).any(climbs) {
            return None;
        }
        let rooted = typed.starts_with('/') || (self.workspace.windows && path::has_drive(&typed));
        let dirs =
            if rooted { std::slice::from_ref(&self.workspace.root) } else { &self.state.dirs };
        let reach = if word.kind == Kind::Listed { Reach::Within } else { Reach::Path };
        let target = |dir: &String| Target {
            glob: word.kind == Kind::Glob,
            reach,
            ..self.workspace.target(dir, &typed)
        };
        (!dirs.is_empty()).then(|| dirs.iter().map(target).collect())
    }

    fn is_device(&self, word: &Word) -> bool {
        word.exact().is_some_and(|text| {
            DEVICES.contains(&text) || (self.workspace.windows && text.eq_ignore_ascii_case("nul"))
        })
    }

    pub(super) fn read(&mut self, word: &Word) {
        if self.is_device(word) || !self.spend(1) {
            return;
        }
        let Some(targets) = self.targets(word) else { return self.note(Why::ReadsOutside) };
        for target in targets {
            if !self.workspace.contains(&target) {
                self.note(Why::ReadsOutside);
            }
            // Unnamed files under a folder are a search of that folder.
            self.effects.reads.push(Target { reach: Reach::Path, ..target });
        }
    }

    pub(super) fn read_here(&mut self) {
        self.read(&Word::literal("."));
    }

    /// A search of the current folder that keeps only files whose names match `filter`.
    pub(super) fn read_matching(&mut self, filter: &Word) {
        let named =
            |glob: &&str| !glob.starts_with('!') && !glob.trim_matches(['*', '/']).is_empty();
        if let Some(glob) = filter.shape().filter(named) {
            self.mention(&Word::new(Kind::Glob, format!("**/{}", glob.trim_start_matches("**/"))));
        }
    }

    pub(super) fn mention(&mut self, word: &Word) {
        let Some(text) = word.shape().filter(|text| text.len() < 256 && !text.contains('\n'))
        else {
            return;
        };
        // `--env-file=.env`, `-d @.env`
        let text = text.rsplit(['=', '@']).next().unwrap_or(text);
        if !text.is_empty() && !text.starts_with('-') && self.spend(1) {
            self.effects.mentions.extend(self.targets(&word.with_text(text)).unwrap_or_default());
        }
    }

    pub(super) fn write(&mut self, word: &Word, change: Change, reach: Reach) {
        if self.is_device(word) || !self.spend(1) {
            return;
        }
        let targets = self.targets(word).filter(|_| word.kind != Kind::Numeric);
        self.note(if targets.is_none() { Why::WritesUnknown } else { Why::Writes });
        for target in targets.unwrap_or_default() {
            let reach = reach.max(target.reach);
            let implied = reach == Reach::Within && disk::is_dir(&target.path);
            self.effects.writes.push(Write { target: Target { reach, ..target }, change, implied });
        }
    }

    pub(super) fn write_file(&mut self, word: &Word) {
        self.write(word, Change::Content, Reach::Path);
    }

    /// Runs the code in a file.
    pub(super) fn run_file(&mut self, word: &Word) {
        self.note(Why::Opaque);
        self.mention(word);
        let targets = self.targets(word).filter(|_| word.kind == Kind::Literal).unwrap_or_default();
        self.effects.scripts.extend(targets.into_iter().map(|target| target.path));
    }

    /// Whether `word` is a folder, on disk or made earlier in this command.
    pub(super) fn is_folder(&self, word: &Word) -> bool {
        let made = |folder: &str| {
            let mut made = self
                .effects
                .writes
                .iter()
                .rev()
                .take(256)
                .filter(|write| write.change == Change::Folder);
            made.any(|write| path::relative(folder, &write.target.path, false).is_some())
        };
        let plainly =
            word.text.ends_with(['/', '\\']) || matches!(path::name(&word.text), "." | "..");
        plainly
            || self
                .targets(word)
                .unwrap_or_default()
                .iter()
                .any(|target| disk::is_dir(&target.path) || made(&target.path))
    }

    /// A workspace that is not on this disk, as `explain` allows, is taken to hold whatever a
    /// command names.
    pub(super) fn is_imagined(&self) -> bool {
        !disk::exists(&self.workspace.root)
    }

    pub(super) fn change_dir(&mut self, word: &Word) {
        self.read(word);
        let exists =
            self.is_folder(&word.with_text(word.text.trim_end_matches('/'))) || self.is_imagined();
        self.failed_cd = (!exists).then(|| self.saved_state());
        let targets = self.targets(word).filter(|_| word.kind == Kind::Literal).unwrap_or_default();
        // A child's `..` starts from where a symlinked folder really is.
        let real = |target: Target| {
            let real = self.workspace.resolve(&target.path);
            let inside = path::relative(&self.workspace.real, &real, false)
                .map(|rest| self.workspace.absolute(rest));
            [inside.unwrap_or(real.into()), target.path]
        };
        let mut dirs: Vec<_> = targets.into_iter().flat_map(real).collect();
        dirs.dedup();
        self.state.dirs = if dirs.len() > MAX_DIRS { Vec::new() } else { dirs };
    }
}
