//! Tells a finish check's old failures from those that the agent may have caused.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::check::output::failures::Failures;

/// Past this many marks in a set, no failure is taken to be old any more.
const MAX_MARKS: usize = 2000;

type Marks = BTreeSet<String>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct OldFailures {
    /// What failed in the agent's own runs before the first change of a turn.
    found: Marks,
    /// What the agent may have caused, which therefore never becomes old.
    caused: Marks,
    /// Tests have run before a change, so what fails beyond `found` came after it.
    has_baseline: bool,
    /// By the id of a finish check.
    checks: BTreeMap<String, CheckHistory>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CheckHistory {
    /// What failed in its first run, where nothing tied that to the agent's changes.
    inherited: Marks,
    first_turn: u64,
    /// All that failed in its latest run is old.
    is_old: bool,
}

impl OldFailures {
    /// The agent has run tests before its first change. `failing` is `None` if they passed, or if
    /// their output does not tell what failed.
    pub(crate) fn before_any_change(&mut self, failing: Option<Failures>) {
        self.has_baseline = true;
        if self.found.len() < MAX_MARKS {
            self.found.extend(failing.into_iter().flat_map(|one| one.marks));
        }
    }

    /// A finish check has run. `failing` is empty if it passed, and `None` if it failed in a way
    /// that cannot be told from another. `changed` are the names of the files that called for it.
    pub(crate) fn after_check(
        &mut self,
        id: &str,
        turn: u64,
        failing: Option<&Failures>,
        changed: &[&str],
    ) {
        let is_first = !self.checks.contains_key(id);
        let fresh = CheckHistory { first_turn: turn, ..CheckHistory::default() };
        let history = self.checks.entry(id.to_owned()).or_insert(fresh);
        history.is_old = false;
        let Some(failing) = failing else { return };
        // What has passed once is no longer old when it fails again.
        history.inherited.retain(|mark| failing.marks.contains(mark));
        if failing.marks.is_empty() {
            self.found.clear();
            self.caused.clear();
        }
        if is_first && !self.has_baseline && !changed.iter().any(|name| failing.mentions(name)) {
            history.inherited.clone_from(&failing.marks);
        }
        let new = failing
            .marks
            .iter()
            .filter(|mark| !self.found.contains(*mark) && !history.inherited.contains(*mark));
        let room = MAX_MARKS.saturating_sub(self.caused.len());
        self.caused.extend(new.take(room).cloned());
        let is_old = |mark| {
            !self.caused.contains(mark)
                && (self.found.contains(mark)
                    || (history.first_turn < turn && history.inherited.contains(mark)))
        };
        history.is_old = room > 0 && !failing.marks.is_empty() && failing.marks.iter().all(is_old);
    }

    pub(crate) fn is_old(&self, check: &str) -> bool {
        self.checks.get(check).is_some_and(|history| history.is_old)
    }
}
