//! A command as a rule names it. `effects/run.rs` matches programs against it.

use super::spellings;
use crate::sys::text::pattern;
use crate::sys::typed::{typed_list, typed_words};
use crate::workspace::globs::{has_wildcard, name_matcher, with_tilde};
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
    /// The word as a path, with forward slashes.
    pub path: String,
    /// A lone `*` came before it, so other operands may.
    pub may_come_later: bool,
    /// It may be the value of the flag before it.
    pub follows_flag: bool,
}

impl CommandPattern {
    pub(crate) fn new(typed: &str) -> Result<Self, String> {
        let command = spellings::command(typed.trim());
        let mut words = typed_words(command).unwrap_or_default();
        if words.first().is_some_and(|program| program == "docker-compose") {
            words.splice(..1, ["docker", "compose"].map(str::to_owned));
        }
        let (program, rest) = words
            .split_first()
            .filter(|_| !typed.contains(['|', ';', '&']))
            .ok_or_else(|| format!("`{typed}` is not one command; list each on its own"))?;
        let program = program.to_lowercase().replace('\\', "/");
        let program = path::name(&program).trim_end_matches(":*");
        // `*.cmd` must not come to mean every program.
        let program = if has_wildcard(program) { program } else { spellings::program(program) };
        let is_switch = |word| {
            spellings::takes_switches(program)
                && pattern!(r"^(?:/[A-Za-z]+|(?:/[A-Za-z])+)$").is_match(word)
        };
        let (mut operands, mut flags, mut may_come_later) = (Vec::new(), Vec::new(), false);
        for (before, word) in words.iter().zip(rest) {
            let bare = word.trim_end_matches(":*");
            match bare {
                "" | "*" => may_come_later = true,
                _ if is_switch(bare) => {
                    let names = bare.split('/').skip(1);
                    flags.extend(names.map(|name| format!("/{}", name.to_lowercase())));
                }
                _ if bare.starts_with("--") => flags.push(bare.to_owned()),
                _ if bare.starts_with('-') => flags.push(bare.trim_end_matches('*').to_owned()),
                _ => operands.push(OperandPattern {
                    matches: operand_matcher(word, bare),
                    path: as_path(bare),
                    may_come_later: std::mem::take(&mut may_come_later),
                    follows_flag: before.starts_with('-'),
                }),
            }
        }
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

/// The shell has spelled out the home folder by the time that a command is matched.
fn as_path(word: &str) -> String {
    match &*with_tilde(&word.replace('\\', "/")) {
        "~" => expand_home("~/"),
        other => expand_home(other),
    }
}

/// `test:*` stands for `test:unit` as a glob, and for the `bare` word `test` as a prefix rule.
fn operand_matcher(word: &str, bare: &str) -> Matcher {
    let path = as_path(bare);
    // Without its `./`, a lone `*` would stand for paths outside the folder too.
    let path = path.strip_prefix("./").filter(|rest| !rest.starts_with('*')).unwrap_or(&path);
    let ways = [word, bare, path, path.trim_end_matches('/')];
    let mut ways = Vec::from(ways);
    ways.retain(|way| !way.is_empty());
    ways.dedup();
    let ways: Vec<_> = ways.into_iter().map(|way| name_matcher(way, false)).collect();
    Box::new(move |given| ways.iter().any(|way| way(given) || way(given.trim_end_matches('/'))))
}
