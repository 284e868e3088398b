//! All that fails in one run, by test and cause, to tell an old failure from a new one.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::cause::{MAX_OUTPUT_BYTES, failing_test, is_error, is_noise, normalize};
use crate::sys::text::{cut, digest, pattern};

const MAX_MARKS: usize = 400;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Failures {
    /// A hash of each failing test and each cause, numbered where it comes again.
    pub marks: BTreeSet<String>,
    /// The words in those lines, in lower case, among which the names of files may be.
    #[serde(skip)]
    words: BTreeSet<String>,
}

impl Failures {
    /// `None` if the output does not tell them all, so that a new one could hide.
    pub(crate) fn of(output: &str) -> Option<Self> {
        let is_cut_short = pattern!(r"stopping after \d+ fail|(?i-u:\bbail(?:ed|ing)? out\b)");
        if output.len() > MAX_OUTPUT_BYTES || is_cut_short.is_match(output) {
            return None;
        }
        let output = pattern!(r"\x1b\[[0-9;?]*[A-Za-z]").replace_all(output, "");
        let detail = pattern!(
            r"^\s*(?:(?:FAIL(?:ED)?:?|not ok) +\S|(?:expected|actual|error): +\S|\w*Error\b.*: )|\.py:\d+:\d+: [A-Z]+\d"
        );
        let count = pattern!(
            r"(?i-u)\b([1-9]\d{0,2}) (?:tests? )?fail(?:ed|ing|ures?)\b|\bfail(?:ures=| )([1-9]\d{0,2})\b"
        );
        let mut failures = Self::default();
        for line in output.lines().map(|line| cut(line.trim_end(), 500)) {
            let test = failing_test(&line);
            if test.is_some() || detail.is_match(&line) || (is_error(&line) && !is_noise(&line)) {
                // TAP numbers its tests, so a new test that passes would shift the rest.
                let unnumbered = pattern!(r"not ok \d+").replace(&line, "not ok");
                failures.add(&format!("{test:?} {}", normalize(&unnumbered)));
                let words = line.split(|c: char| !c.is_alphanumeric());
                failures.words.extend(words.map(str::to_lowercase));
            }
        }
        if failures.marks.is_empty() {
            return None;
        }
        let counts = count.captures_iter(&output).filter_map(|found| found.get(1).or(found.get(2)));
        let most = counts.filter_map(|count| count.as_str().parse().ok()).max().unwrap_or(0);
        for _ in 0..most {
            failures.add("one more, by the summary");
        }
        (failures.marks.len() <= MAX_MARKS).then_some(failures)
    }

    fn add(&mut self, what: &str) {
        let mark = |number: usize| format!("{:.12}", digest([what, &number.to_string()]));
        let free = (0..=MAX_MARKS).map(mark).find(|mark| !self.marks.contains(mark));
        self.marks.extend(free);
    }

    /// Whether a failing line speaks of the file with this name, or of its test.
    pub(crate) fn mentions(&self, name: &str) -> bool {
        let stem = name.split('.').next().unwrap_or(name).to_lowercase();
        stem.split(|c: char| !c.is_alphanumeric()).all(|word| self.words.contains(word))
    }
}
