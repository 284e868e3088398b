//! What has really happened to the files, kept apart from the guard. No two lines in a history are
//! the same, and each starts with the name of its author.

use std::collections::{BTreeMap, BTreeSet};

/// By name, the text of each file.
pub(super) type Tree = BTreeMap<&'static str, String>;

/// The tree, with each file's name as the disk stores it and whether it is read-only.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct State {
    pub tree: Tree,
    pub names: BTreeMap<String, bool>,
}

/// A line that holds this does not parse.
pub(super) const ERROR: &str = "= =";
pub(super) const PERSON: &str = "person";

/// What the guard owes for content that has left the disk.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owed {
    Copy,
    /// The store was short of room or had met a mishap, so it may say that it has no copy.
    CopyOrWord,
}

#[derive(Default)]
pub(super) struct Truth {
    /// Every line that anyone has written.
    pub lines: BTreeSet<String>,
    /// The person's lines, each with its file, until a call or a job moves or removes them.
    pub persons_lines: BTreeSet<(&'static str, String)>,
    /// What calls and undos have taken off the disk.
    pub displaced: BTreeMap<String, Owed>,
    /// The broken lines in files that a killed call changed, of which the guard has said that it
    /// could not check them.
    pub unchecked: BTreeSet<String>,
    /// The tree before each of the latest turns in which nothing but the agent's calls changed it.
    pub turn_starts: Vec<(u64, State)>,
    /// The last turn in which something else did.
    mixed_turn: u64,
}

pub(super) fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive('\n')
}

/// The contents that `before` has and `after` has under no name.
pub(super) fn gone<'a>(before: &'a Tree, after: &'a Tree) -> impl Iterator<Item = &'a String> {
    before.values().filter(|old| !after.values().any(|new| new == *old))
}

impl Truth {
    pub(super) fn fresh_line(&mut self, author: &str, is_broken: bool) -> String {
        let line =
            format!("{author}_{} {} 1\n", self.lines.len(), if is_broken { ERROR } else { "=" });
        self.lines.insert(line.clone());
        line
    }

    pub(super) fn note_save(&mut self, before: &Tree, after: &Tree) {
        for (file, text) in after {
            let is_new = |line: &&str| before.get(file).is_none_or(|old| !old.contains(line));
            let own = lines_of(text).filter(is_new).filter(|line| line.starts_with(PERSON));
            self.persons_lines.extend(own.map(|line| (*file, line.to_owned())));
        }
    }

    pub(super) fn forget_replaced_lines(&mut self, tree: &Tree) {
        self.persons_lines
            .retain(|(file, line)| tree.get(file).is_some_and(|text| text.contains(line)));
    }

    pub(super) fn note_displaced(&mut self, before: &Tree, after: &Tree, owed: Owed) {
        for text in gone(before, after) {
            self.displaced.entry(text.clone()).or_insert(owed);
        }
    }

    pub(super) fn note_unchecked(&mut self, before: &Tree, after: &Tree) {
        let changed = after.iter().filter(|(file, text)| before.get(*file) != Some(text));
        let lines = changed.flat_map(|(_, text)| lines_of(text));
        self.unchecked.extend(lines.filter(|line| line.contains(ERROR)).map(str::to_owned));
    }

    /// An unchecked error can hide a new one in the same file, since the parser stops at the first.
    pub(super) fn pass_on_unchecked(&mut self, before: &Tree, after: &Tree) {
        for (file, text) in after {
            let old = before.get(file).map_or("", String::as_str);
            if lines_of(old).any(|line| self.unchecked.contains(line)) {
                let errors = lines_of(text).filter(|line| line.contains(ERROR));
                let new = errors.filter(|line| !old.contains(line));
                self.unchecked.extend(new.map(str::to_owned));
            }
        }
    }

    /// A call of `turn` has changed the tree, which was `before`.
    pub(super) fn note_agents_change(&mut self, turn: u64, before: State) {
        if self.mixed_turn != turn && self.turn_starts.last().is_none_or(|last| last.0 != turn) {
            self.turn_starts.push((turn, before));
        }
    }

    /// From now on, no rewind of `turn` or of an earlier one gives a tree that is known here.
    pub(super) fn note_mixed(&mut self, turn: u64) {
        (self.turn_starts, self.mixed_turn) = (Vec::new(), turn);
    }
}
