//! What fails in one run, by cause, to tell an old failure from a new one where no test is named.

use std::collections::BTreeSet;

use super::cause::{MAX_OUTPUT_BYTES, failing_test, is_error, is_noise, normalize};
use crate::sys::text::{cut, digest, pattern, without_colours};

const MAX_CAUSES: usize = 200;

/// A hash of each line that tells of a failure, numbered where it comes again. Empty if there are
/// too many to keep, since a new one could then hide.
pub(crate) fn causes(output: &str) -> BTreeSet<String> {
    let mut causes = BTreeSet::new();
    if output.len() > MAX_OUTPUT_BYTES {
        return causes;
    }
    let output = without_colours(output);
    let detail = pattern!(
        r"^\s*(?:(?:FAIL(?:ED)?:?|not ok) +\S|(?:expected|actual|error): +\S|\w*Error\b.*: )|(?:^|\.py:\d+:\d+: )[A-Z]+\d{3}"
    );
    for line in output.lines().map(|line| cut(line.trim_end(), 500)) {
        let test = failing_test(&line);
        if test.is_some() || detail.is_match(&line) || (is_error(&line) && !is_noise(&line)) {
            // TAP numbers its tests, so a new test that passes would shift the rest.
            let unnumbered = pattern!(r"not ok \d+").replace(&line, "not ok");
            let cause = format!("{test:?} {}", normalize(&unnumbered));
            let hash = |number: usize| format!("{:.12}", digest([&cause, &number.to_string()]));
            let free = (0..=MAX_CAUSES).map(hash).find(|hash| !causes.contains(hash));
            causes.extend(free);
        }
        if causes.len() > MAX_CAUSES {
            return BTreeSet::new();
        }
    }
    causes
}

/// A hash of all that was printed, without what differs from run to run.
pub(crate) fn whole(output: &str) -> Option<String> {
    let tells_something = !output.trim().is_empty() && output.len() <= MAX_OUTPUT_BYTES;
    tells_something.then(|| format!("{:.12}", digest(output.trim().lines().map(normalize))))
}
