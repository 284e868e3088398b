//! What can happen in a history, and how one is drawn.

use std::fmt;

use fastrand::Rng;

/// The first conversation and the person work on these. `core` is protected by a check.
pub(super) const FILES: [&str; 5] = ["a.py", "b.py", "lib/c.py", "core/d.py", "core/e.py"];
/// The second conversation works on this one.
pub(super) const OTHERS_FILE: &str = "other.py";
pub(super) const LINES: usize = 7;

#[derive(Debug, Clone, Copy)]
pub(super) struct Setup {
    pub has_checks: bool,
    /// The store has room for a few files only.
    pub is_store_small: bool,
    pub git: Git,
}

/// Each history starts with an empty store, since a copy from another would hide a loss.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Git {
    None,
    Committed,
    /// A filter of `core.attributesFile` makes each blob differ from its file, at the same size.
    Filtered,
    /// `lib` is a submodule.
    Submodule,
    /// The files are under an ignore pattern, and are staged with `add -f`.
    ForceAdded,
    /// `lib` is ignored.
    IgnoresLib,
    Sha256,
}

impl Git {
    pub(super) fn script(self) -> &'static str {
        match self {
            Self::None => "",
            Self::Committed => "git init -q && git add . && git commit -qm first",
            Self::Filtered => {
                "git init -q && echo '* filter=x' > ../attributes && git config filter.x.clean 'tr 1 2' \
                && git config core.attributesFile ../attributes \
                && sleep 0.02 && git add . && git commit -qm first"
            }
            Self::Submodule => {
                "(cd lib && git init -q && git add . && git commit -qm first) && git init -q \
                && git submodule -q add ./lib lib && git submodule -q absorbgitdirs \
                && git add . && git commit -qm first"
            }
            Self::ForceAdded => "git init -q && echo '*.py' > .gitignore && git add -f .",
            Self::IgnoresLib => "echo lib > .gitignore",
            Self::Sha256 => {
                "git init -q --object-format=sha256 && git add . && git commit -qm first"
            }
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Edit {
    /// Gives a line new text, and makes the file if need be.
    Line(&'static str, usize),
    /// The same, with a syntax error.
    Break(&'static str, usize),
    /// Takes the syntax errors out.
    Mend(&'static str),
    Move(&'static str, &'static str),
    Copy(&'static str, &'static str),
    Delete(&'static str),
    /// Gives the file's name the other case. Calls go on naming it as they did.
    Respell(&'static str),
    /// The same for the folder `lib`.
    RespellLib,
    /// Deletes the file, and makes it in the other case with new text on this line.
    Remake(&'static str, usize),
    /// Makes it read-only, or writable again.
    Protect(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Route {
    /// The `write` tool, where that can do it.
    Tool,
    /// A command that names its files.
    Command,
    /// A program that the guard cannot see into.
    Program,
}

/// At which await of which hook the person presses Stop. Past a hook's last await, Stop comes just
/// before its answer does. The second hook has no await.
#[derive(Debug, Clone, Copy)]
pub(super) enum Stop {
    Before(usize),
    Start,
    After(usize),
}

/// A command that runs for longer than it takes the person to save a file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum LongCommand {
    /// `npm test`, which changes nothing.
    Tests,
    /// `sed -i … FILE && npm test`
    EditThenTests,
    /// `npm test && sed -i … FILE`
    TestsThenEdit,
    /// The same, with tests that fail, so that the edit is never made.
    FailingTestsThenEdit,
    /// A script that changes a file which the command does not mention.
    Script,
    /// A script that is handed the file which it changes.
    ScriptOnFile,
}

/// A long call, during which someone else saves a file.
#[derive(Debug, Clone, Copy)]
pub(super) struct SaveDuring {
    pub command: LongCommand,
    /// The agent's, if the command makes one.
    pub edit: Edit,
    pub save: Edit,
    /// The second conversation makes the save with its `write` tool. Otherwise the person does.
    pub is_by_other_conversation: bool,
    /// The person takes the call back straight afterwards.
    pub is_undone: bool,
}

/// What befalls the store or the repository between calls.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Mishap {
    /// The person adds files that take up most of a small store.
    BulkArrives,
    /// No copy can be written until the turn ends.
    DiskFills,
    /// The copies are older than `ledgerMaxDays` when dsh next starts, and the records are not.
    CopiesAge,
    /// Each copy is filled with zeros, as after a power cut.
    CopiesAreZeroed,
    StoreIsDeleted,
    /// `rm -rf .git; git init`
    GitStartsAfresh,
    /// The only commit is replaced by an empty one, and `git gc --prune=now` drops its files.
    GitIsCollected,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Step {
    Call(Route, Edit, Option<Stop>),
    /// While a program of the second conversation runs too.
    Overlap(Edit),
    /// Between calls, and perhaps while a job runs.
    Person(Edit),
    SaveDuring(SaveDuring),
    Mishap(Mishap),
    StartJob,
    Job(Edit),
    EndJob,
    /// With the await at which Stop cancels its checks.
    EndTurn(Option<usize>),
    Restart,
    AgentUndoes,
    PersonUndoes,
    Rewind,
    RewindAndRedo,
    /// dsh is killed at this write of a call.
    KilledCall(usize, Edit),
    KilledRewind(usize),
    /// While a program has this file open for writing.
    HeldRewind(&'static str),
    /// A program makes the edit, while another keeps this file to itself.
    HeldCall(&'static str, Edit),
    /// Takes back each recorded call by its id, the newest first.
    PersonUndoesAll,
}

#[derive(Clone)]
pub(super) struct History {
    pub setup: Setup,
    pub steps: Vec<Step>,
}

impl Edit {
    pub(super) fn files(self) -> [&'static str; 2] {
        match self {
            Self::Move(from, to) | Self::Copy(from, to) => [from, to],
            Self::Line(file, _) | Self::Break(file, _) | Self::Remake(file, _) => [file; 2],
            Self::Mend(file) | Self::Delete(file) | Self::Respell(file) | Self::Protect(file) => {
                [file; 2]
            }
            Self::RespellLib => ["lib/c.py"; 2],
        }
    }

    fn draw(random: &mut Rng, files: &[&'static str]) -> Self {
        let [file, other] = [(); 2].map(|()| *random.choice(files).unwrap());
        match random.u8(..12) {
            0..=3 => Self::Break(file, random.usize(..LINES)),
            4 | 5 => Self::Mend(file),
            6 if file != other => Self::Move(file, other),
            7 if file != other => Self::Copy(file, other),
            8 => Self::Delete(file),
            _ => Self::Line(file, random.usize(..LINES)),
        }
    }
}

impl SaveDuring {
    fn draw(random: &mut Rng, files: &[&'static str]) -> Self {
        use LongCommand as Command;
        let commands = [
            Command::Tests,
            Command::EditThenTests,
            Command::EditThenTests,
            Command::TestsThenEdit,
            Command::FailingTestsThenEdit,
            Command::Script,
            Command::ScriptOnFile,
        ];
        let command = random.choice(commands).unwrap();
        let (edited, line) = (*random.choice(files).unwrap(), random.usize(..LINES));
        let edit =
            if random.u8(..4) == 0 { Edit::Break(edited, line) } else { Edit::Line(edited, line) };
        let others = random.choose_multiple(FILES.into_iter().filter(|file| *file != edited), 2);
        // Nothing can tell a save from the work of a script that was handed that very file.
        let is_same_file = random.bool() && command != Command::ScriptOnFile;
        let saved = if is_same_file { edited } else { others[0] };
        // Edits on adjacent lines conflict, as they do in git.
        let apart: Vec<_> = (0..LINES).filter(|other| other.abs_diff(line) > 1).collect();
        let (saved_line, kind) = (random.choice(apart).unwrap(), random.u8(..8));
        let save = match kind {
            0 | 1 => Edit::Break(saved, saved_line),
            2 => Edit::Move(others[0], others[1]),
            _ => Edit::Line(saved, saved_line),
        };
        Self { command, edit, save, is_by_other_conversation: kind == 3, is_undone: random.bool() }
    }
}

impl Mishap {
    fn draw(random: &mut Rng) -> Self {
        let all = [
            Self::BulkArrives,
            Self::DiskFills,
            Self::CopiesAge,
            Self::CopiesAreZeroed,
            Self::StoreIsDeleted,
            Self::GitStartsAfresh,
            Self::GitIsCollected,
        ];
        random.choice(all).unwrap()
    }
}

impl Step {
    fn draw(random: &mut Rng, files: &[&'static str]) -> Self {
        let edit = Edit::draw(random, files);
        // A hook has few awaits, and a call or a rewind makes about this many writes.
        let (awaits, writes) = (random.usize(..3), random.usize(..10));
        match random.u8(..35) {
            0..=10 => {
                let route = random.choice([Route::Tool, Route::Command, Route::Program]).unwrap();
                let stops = [Stop::Before(awaits), Stop::Start, Stop::After(awaits)];
                Self::Call(route, edit, stops.get(random.usize(..7)).copied())
            }
            11 => Self::Overlap(edit),
            // What the person breaks between calls is not recorded, and so is on no list.
            12..=14 => Self::Person(match edit {
                Edit::Break(file, line) => Edit::Line(file, line),
                Edit::Move(file, _) | Edit::Copy(file, _) => Edit::Line(file, 0),
                _ => edit,
            }),
            15 => Self::StartJob,
            16 => Self::Job(edit),
            17 => Self::EndJob,
            18 | 19 => Self::EndTurn(random.bool().then_some(awaits)),
            20 => Self::Restart,
            21 => Self::AgentUndoes,
            22 | 23 => Self::PersonUndoes,
            24 | 25 => Self::Rewind,
            26 => Self::RewindAndRedo,
            27 => Self::KilledCall(writes, edit),
            28 => Self::KilledRewind(writes),
            29..=32 => Self::SaveDuring(SaveDuring::draw(random, files)),
            _ => Self::Mishap(Mishap::draw(random)),
        }
    }

    /// A step that is an everyday one on Windows or macOS.
    fn draw_for_any_case(random: &mut Rng, files: &[&'static str]) -> Self {
        let file = *random.choice(files).unwrap();
        let edit = match random.u8(..8) {
            0..=2 => Edit::Respell(file),
            3 | 4 => Edit::RespellLib,
            5 => Edit::Remake(file, random.usize(..LINES)),
            _ => Edit::Protect(file),
        };
        match random.u8(..10) {
            0..=2 => Self::Call(Route::Command, edit, None),
            3 | 4 => Self::Call(Route::Program, edit, None),
            5 => Self::Person(edit),
            6 | 7 => Self::HeldRewind(file),
            8 => Self::HeldCall(file, Edit::draw(random, &FILES)),
            _ => Self::RewindAndRedo,
        }
    }
}

impl History {
    /// A disk that ignores case gets the same steps as any other, and more between them.
    pub(super) fn draw(seed: u64, ignores_case: bool) -> Self {
        let random = &mut Rng::with_seed(seed);
        // Steps meet more often on few files.
        let files = random.choose_multiple(FILES, 2 + seed as usize % 2);
        let mut steps: Vec<_> = (0..10).map(|_| Step::draw(random, &files)).collect();
        steps.push(Step::PersonUndoesAll);
        let gits = [
            Git::Committed,
            Git::Filtered,
            Git::Submodule,
            Git::ForceAdded,
            Git::IgnoresLib,
            Git::Sha256,
        ];
        let git = gits.get(random.usize(..12)).copied().unwrap_or(Git::None);
        let setup = Setup { has_checks: random.bool(), is_store_small: random.u8(..5) == 0, git };
        if ignores_case {
            for _ in 0..5 {
                steps.insert(random.usize(..steps.len()), Step::draw_for_any_case(random, &files));
            }
        }
        Self { setup, steps }
    }
}

impl fmt::Display for History {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{:?}", self.setup)?;
        self.steps.iter().try_for_each(|step| writeln!(out, "  {step:?}"))
    }
}
