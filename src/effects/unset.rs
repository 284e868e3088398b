//! Variables that the shell does not have, and what a command writes because they are empty.
//!
//! A script is followed once with such a variable unknown, and again with it empty.

use std::collections::{BTreeMap, BTreeSet};

use super::analysis::{Analysis, Dialect};
use super::value::Word;
use super::{Effects, Why, Write};

const MAX_NAMES: usize = 8;
/// These can set a variable without the text showing it.
const SETTERS: &[&str] = &["source", ".", "eval", "mapfile", "readarray", "getopts", "let"];
/// What a shell or dsh sets by itself. PowerShell's names are in lower case.
#[rustfmt::skip]
const AUTOMATIC: &[&str] = &[
    "PWD", "OLDPWD", "HOME", "UID", "EUID", "PPID", "RANDOM", "SECONDS", "LINENO", "HOSTNAME",
    "OSTYPE", "SHLVL", "SHELL", "IFS", "OPTARG", "FUNCNAME", "_", "pwd", "pid", "null", "args",
    "input", "matches", "profile", "pshome", "psscriptroot", "pscommandpath",
];

#[derive(Debug, Clone)]
pub(crate) struct IfUnset {
    /// Each variable, and whether it is sure to be unset.
    pub names: BTreeMap<String, bool>,
    pub writes: Vec<Write>,
}

impl IfUnset {
    pub(crate) fn is_sure(&self) -> bool {
        self.names.values().all(|is_sure| *is_sure)
    }
}

/// What one pass over a script knows of the variables that it does not set.
#[derive(Clone, Default)]
pub(super) struct Unset {
    /// Those that earlier calls, or the shell around this one, have set.
    pub inherited: BTreeSet<String>,
    /// Those that a shell which is started from here inherits.
    pub exported: BTreeSet<String>,
    /// The shell may have more, as one that outlives its calls does.
    pub is_in_doubt: bool,
    /// Those that this pass takes to be empty.
    emptied: BTreeSet<String>,
    met: BTreeMap<String, bool>,
}

impl Analysis<'_> {
    /// The value of a plain `$name`, which is `value` unless this pass takes it to be empty.
    pub(super) fn unless_unset(&mut self, name: &str, value: Vec<Word>) -> Vec<Word> {
        let is_in_part = self.state.may_be_unset.contains(name);
        let is_set = self.state.variables.contains_key(name)
            || self.unset.inherited.contains(name)
            || AUTOMATIC.contains(&name)
            || ["BASH", "DSH_"].iter().any(|prefix| name.starts_with(prefix))
            || (self.dialect == Dialect::Bash && std::env::var_os(name).is_some());
        if (is_set && !is_in_part) || self.state.refuses_unset {
            return value;
        }
        let may_be_set = is_in_part
            || self.unset.is_in_doubt
            || self.effects.runs.iter().any(|run| SETTERS.contains(&run.program.as_str()));
        *self.unset.met.entry(name.to_owned()).or_insert(true) &= !may_be_set;
        if self.unset.emptied.contains(name) { vec![Word::literal("")] } else { value }
    }
}

/// `follow` makes one pass.
pub(super) fn follow_each_way(
    start: &Unset,
    follow: impl Fn(Unset) -> (Effects, Unset),
) -> Effects {
    let (mut effects, Unset { met, .. }) = follow(start.clone());
    if met.is_empty() || effects.concern(Why::WritesUnknown).is_none() {
        return effects;
    }
    let all: BTreeSet<_> = met.keys().cloned().collect();
    let writes_without = |emptied| follow(Unset { emptied, ..start.clone() }).0.writes;
    let mut writes = writes_without(all.clone());
    let mut names = BTreeMap::new();
    for (index, (name, is_sure)) in met.into_iter().enumerate() {
        let others = all.iter().filter(|other| **other != name).cloned().collect();
        // One that stands in no path makes no difference to the writes.
        if index >= MAX_NAMES || writes_without(others) != writes {
            names.insert(name, is_sure);
        }
    }
    writes.retain(|write| !effects.writes.contains(write));
    effects.if_unset =
        (!names.is_empty() && !writes.is_empty()).then_some(IfUnset { names, writes });
    effects
}
