//! A command as a rule names it. `effects/run.rs` matches programs against it.

use super::spellings;
use crate::sys::text::typed_list;
use crate::workspace::globs::{name_matcher, with_tilde};
use crate::workspace::{expand_home, path};

type Matcher = Box<dyn Fn(&str) -> bool + Send + Sync>;

/// A program, its leading operands in order, and flags in any order.
pub(crate) struct CommandPattern {
    pub text: String,
    pub program: Matcher,
    pub operands: Vec<OperandPattern>,
    /// A long one that ends in `*` stands for each flag that starts so.
    pub flags: Vec<String>,
}

pub(crate) struct OperandPattern {
    pub matches: Matcher,
    /// A lone `*` came before it, so other operands may.
    pub may_come_later: bool,
    /// It may be the value of the flag before it.
    pub follows_flag: bool,
}

impl CommandPattern {
    pub(crate) fn new(typed: &str) -> Result<Self, String> {
        let command = spellings::command(typed.trim());
        let mut words = shlex::split(command).unwrap_or_default();
        if words.first().is_some_and(|program| program == "docker-compose") {
            words.splice(..1, ["docker", "compose"].map(str::to_owned));
        }
        let (program, rest) = words
            .split_first()
            .filter(|_| !typed.contains(['|', ';', '&']))
            .ok_or_else(|| format!("`{typed}` is not one command; list each on its own"))?;
        let (mut operands, mut flags, mut may_come_later) = (Vec::new(), Vec::new(), false);
        for (before, word) in words.iter().zip(rest) {
            let bare = word.trim_end_matches(":*");
            match bare {
                "" | "*" => may_come_later = true,
                _ if bare.starts_with("--") => flags.push(bare.to_owned()),
                _ if bare.starts_with('-') => flags.push(bare.trim_end_matches('*').to_owned()),
                _ => operands.push(OperandPattern {
                    matches: operand_matcher(word, bare),
                    may_come_later: std::mem::take(&mut may_come_later),
                    follows_flag: before.starts_with('-'),
                }),
            }
        }
        let program = program.to_lowercase();
        let program = path::name(&program).trim_end_matches(":*").trim_end_matches(".exe");
        let (text, program) = (typed.trim().to_owned(), Box::new(name_matcher(program, true)));
        Ok(Self { text, program, operands, flags })
    }

    /// Each text may be a list, as people type one.
    pub(super) fn from_lists(typed: &[String]) -> Result<Vec<Self>, String> {
        let mut patterns = Vec::new();
        for text in typed {
            let items = typed_list(text);
            // In `cut -d, -f1` or `--features a,b`, the comma belongs to the command.
            let is_one = text.contains(" -")
                && !text.trim().contains('\n')
                && text.is_ascii()
                && (!text.contains(", ")
                    || text.contains(['"', '\''])
                    || items.iter().any(|item| item.starts_with('-')));
            if is_one || items.is_empty() {
                patterns.push(Self::new(text)?);
            }
            for item in items.iter().filter(|_| !is_one) {
                patterns.push(Self::new(item)?);
            }
        }
        Ok(patterns)
    }
}

/// `test:*` stands for `test:unit` as a glob, and for the `bare` word `test` as a prefix rule. The
/// shell has spelled out the home folder by the time that a command is matched.
fn operand_matcher(word: &str, bare: &str) -> Matcher {
    let in_home = match &*with_tilde(bare) {
        "~" => expand_home("~/"),
        other => expand_home(other),
    };
    let ways = [word, bare, &in_home, in_home.trim_end_matches('/')];
    let mut ways = Vec::from(ways);
    ways.retain(|way| !way.is_empty());
    ways.dedup();
    let ways: Vec<_> = ways.into_iter().map(|way| name_matcher(way, false)).collect();
    Box::new(move |given| ways.iter().any(|way| way(given) || way(given.trim_end_matches('/'))))
}
