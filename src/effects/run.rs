//! Whether a program, as it is started, is one that a rule names.

use super::Run;
use crate::project::rule_set::CommandPattern;

impl Run {
    pub(crate) fn matches(&self, pattern: &CommandPattern) -> bool {
        if !(pattern.program)(&self.program.to_lowercase()) {
            return false;
        }
        let given = || self.arguments.iter().flatten();
        let short = |word: &str| {
            word.strip_prefix('-').filter(|letters| !letters.starts_with('-')).map(str::to_owned)
        };
        let has_flag = |flag: &String| {
            let in_clusters = |letters: String| {
                letters.chars().all(|letter| {
                    given().filter_map(|word| short(word)).any(|cluster| cluster.contains(letter))
                })
            };
            given().any(|word| {
                word.split('=').next().is_some_and(|name| name.eq_ignore_ascii_case(flag))
            }) || short(flag).is_some_and(in_clusters)
        };
        let mut wanted = pattern.operands.iter().peekable();
        let mut after_flag = false;
        for word in &self.arguments {
            let is_flag = word.as_ref().is_some_and(|word| word.starts_with(['-', '+']));
            // A word that the text does not tell may be the one. A word after a flag may be that
            // flag's value.
            if !is_flag
                && wanted.next_if(|matches| word.as_deref().is_none_or(matches)).is_none()
                && !after_flag
            {
                break;
            }
            after_flag = is_flag;
        }
        wanted.peek().is_none() && pattern.flags.iter().all(has_flag)
    }
}
