//! A command that the person has allowed. The analysis passes over it, and judges the rest.

use serde::{Deserialize, Serialize};

use super::value::{Kind, Word};

/// As a grant's last word, it stands for any further arguments. A `*` would be the shell's.
const MORE: &str = "...";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Granted {
    pub line: String,
    /// The same words do something else in another folder.
    pub folder: String,
}

impl Granted {
    /// The line without the mark for further arguments.
    pub(crate) fn command(&self) -> &str {
        if self.takes_more() { self.line.trim_end_matches(MORE) } else { &self.line }
    }

    pub(crate) fn takes_more(&self) -> bool {
        self.line.split_whitespace().next_back() == Some(MORE)
    }

    /// Whether it is the whole of `script`, which starts in one of `dirs`.
    pub(super) fn is_script(&self, script: &str, dirs: &[String]) -> bool {
        dirs == [self.folder.as_str()] && script.trim() == self.line
    }

    /// Whether it is this one program, with these arguments.
    pub(super) fn is_program(&self, argv: &[Word], dirs: &[String], windows: bool) -> bool {
        let spell = |text: &str| if windows { text.replace('\\', "/") } else { text.to_owned() };
        let mut wanted = shlex::split(&spell(&self.line)).unwrap_or_default();
        let takes_more = wanted.pop_if(|last| last == MORE).is_some();
        let is_told = |word: &Word| matches!(word.kind, Kind::Literal | Kind::Glob);
        dirs == [self.folder.as_str()]
            && !wanted.is_empty()
            && (argv.len() == wanted.len() || (takes_more && argv.len() > wanted.len()))
            && argv.iter().all(is_told)
            && argv.iter().zip(&wanted).all(|(word, wanted)| spell(&word.text) == *wanted)
    }
}
