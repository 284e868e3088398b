//! Turns a tool call into what it does. This module describes; the gates decide.
//!
//! Unknown means "has side effects": a call is read-only only when every part of it is known to be.

mod analysis;
pub(crate) mod bash;
mod checks;
mod cmd;
mod code;
pub(crate) mod destroyers;
// Its commands are those of GNU's tools.
#[cfg(test)]
#[cfg(target_os = "linux")]
mod differential;
mod granted;
pub(crate) mod host_tools;
pub(crate) mod lock_files;
mod marks;
#[cfg(test)]
mod marks_tests;
mod other_tools;
mod patch;
mod paths;
pub(crate) mod powershell;
mod programs;
mod run;
mod run_kinds;
pub(crate) mod scope;
mod secret_names;
pub(crate) mod targets;
#[cfg(test)]
mod tests;
mod tools;
mod unset;
mod value;

use std::collections::BTreeMap;

pub(crate) use code::may_be_script;
pub(crate) use granted::Granted;
pub(crate) use marks::RunMarks;
pub(crate) use programs::is_known_program;
pub(crate) use run_kinds::{Moment, RunKinds};
pub(crate) use tools::{Environment, long_lived_shell, of_call, proposed_text};
pub(crate) use unset::IfUnset;

use crate::messages::{self, Text};
use crate::sys::parse_guard::LimitExceeded;
use crate::workspace::Target;

#[derive(Debug, Clone, Default)]
pub(crate) struct Effects {
    pub reads: Vec<Target>,
    /// Paths of which it sees only the name, the size or the like. That is no read to a rule.
    pub looks: Vec<Target>,
    /// Arguments of programs that we cannot see into, which may be files that they read.
    pub mentions: Vec<Target>,
    pub writes: Vec<Write>,
    /// The same as the line has them: unsorted, and once for each time that a file is written.
    pub writes_in_order: Vec<Write>,
    /// By path, what a shell command puts in a file, where its text tells.
    pub texts: BTreeMap<String, KnownText>,
    /// It may also change files that are not in `writes`.
    pub may_write_more: bool,
    /// A git command writes files that were too many to list, so `writes` lacks some.
    pub has_unlisted_writes: bool,
    /// In the order of the line. A wrapper such as `timeout` comes before what it starts.
    pub runs: Vec<Run>,
    /// What it writes if variables that the shell may not have are empty.
    pub if_unset: Option<IfUnset>,
    /// The variables that the shell has been given by the end.
    pub variables: Vec<String>,
    /// Script files whose code it runs.
    pub scripts: Vec<String>,
    /// Everything that keeps the call from being a plain read inside the workspace.
    pub concerns: Vec<Concern>,
    /// What the person has allowed of it, which the lists above leave out.
    pub granted: Vec<String>,
    /// The call is a shell command.
    pub shell: bool,
    /// Exit code 1 may be an answer ("no match", "they differ") and not a failure.
    pub answers_by_status: bool,
    /// Where the shell may stand afterwards; empty when unknown.
    pub ends_in: Vec<String>,
    /// The command was not analysed, so the lists above say nothing.
    pub exceeded: Option<LimitExceeded>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Write {
    pub target: Target,
    pub change: Change,
    /// The call reaches this file without naming it, as a formatter does the files of a folder.
    pub implied: bool,
    /// git gives the file a version that it holds for that path, as `stash` and `restore` do.
    pub is_from_git: bool,
    /// A removal that is one end of a move.
    pub moved: Option<Moved>,
    /// The places in [`Effects::runs`] of the programs that make it, or whose output it takes.
    pub by: Vec<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moved {
    /// The absolute path that it gets, if the text tells.
    pub to: Option<String>,
}

impl Write {
    fn new(target: Target, change: Change, implied: bool) -> Self {
        Self { target, change, implied, is_from_git: false, moved: None, by: Vec::new() }
    }

    pub(crate) fn deletes(&self) -> bool {
        self.change == Change::Removal && self.moved.is_none()
    }
}

#[derive(Debug, Clone)]
pub(crate) struct KnownText {
    pub text: String,
    /// It goes after what the file holds now.
    pub is_appended: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Change {
    /// New content.
    Content,
    /// A new folder.
    Folder,
    /// New times, mode or owner.
    Metadata,
    /// Deleted or moved away.
    Removal,
}

/// One program as it is started: its bare name, then its arguments, `None` where the text does not
/// tell.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Run {
    pub program: String,
    pub arguments: Vec<Option<String>>,
    /// Where it starts, if that is known.
    pub folder: Option<String>,
    /// The text that it is given on standard input, where the command spells that out.
    pub input: String,
    pub marks: RunMarks,
    /// A script file starts it, and not the command line itself.
    pub is_in_script: bool,
    /// The line of a grant for just this run, with the program as typed. `None` where the text does
    /// not tell a word, and for the second listing of a command, without its program's own flags.
    pub typed: Option<String>,
    /// The same command under each of its names, with its flags in full, as `rm --recurse` is of
    /// `ri -r`. If there are any, a rule is matched against these.
    pub synonyms: Vec<Run>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Concern {
    pub why: Why,
    /// The part of the call that raised it.
    pub part: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Why {
    /// It writes a path in [`Effects::writes`].
    Writes,
    /// It writes a path that the text does not tell.
    WritesUnknown,
    /// It reads outside the workspace, or a path that the text does not tell.
    ReadsOutside,
    /// It reads a file or a variable of a kind that holds secrets.
    ReadsSecret,
    /// It uses the network.
    Network,
    /// It changes something other than files: a repository, a process, the environment, another
    /// agent.
    Changes,
    /// It uses a program, a flag or syntax that we cannot see into.
    Opaque,
    /// It runs code that nobody can read beforehand.
    Invisible,
}

impl Why {
    pub(crate) fn text(self) -> Text {
        match self {
            Self::Writes => messages::effects::writes(),
            Self::WritesUnknown => messages::effects::writes_unknown(),
            Self::ReadsOutside => messages::effects::reads_outside(),
            Self::ReadsSecret => messages::effects::reads_secret(),
            Self::Network => messages::effects::network(),
            Self::Changes => messages::effects::changes(),
            Self::Opaque => messages::effects::opaque(),
            Self::Invisible => messages::effects::invisible(),
        }
    }
}

impl Effects {
    pub(crate) fn concern(&self, why: Why) -> Option<&Concern> {
        self.concerns.iter().find(|concern| concern.why == why)
    }

    pub(crate) fn has_side_effects(&self) -> bool {
        self.concerns
            .iter()
            .any(|concern| !matches!(concern.why, Why::ReadsOutside | Why::ReadsSecret))
    }
}
