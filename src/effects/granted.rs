//! A command or a tool that the person has allowed. The analysis passes over such a command, and
//! judges the rest.

use serde::{Deserialize, Serialize};

use super::host_tools;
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

    /// Whether it names this tool, which it then frees with any arguments and in any folder.
    pub(crate) fn is_tool(&self, tool: &str) -> bool {
        host_tools::is_named_by(tool, &self.line)
    }

    /// The line for which [`Self::is_program`] holds of just these words.
    pub(super) fn line_for(argv: &[Word]) -> Option<String> {
        let quoted = |Word { text, .. }: &Word| {
            let is_plain = |c: char| c.is_alphanumeric() || "+-./:@_=,%*".contains(c);
            if !text.is_empty() && text.chars().all(is_plain) {
                text.clone()
            } else {
                format!("'{}'", text.replace('\'', r#"'"'"'"#))
            }
        };
        (argv.iter().all(is_told) && !argv.last()?.is(MORE))
            .then(|| argv.iter().map(quoted).collect::<Vec<_>>().join(" "))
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
        dirs == [self.folder.as_str()]
            && !wanted.is_empty()
            && (argv.len() == wanted.len() || (takes_more && argv.len() > wanted.len()))
            && argv.iter().all(is_told)
            && argv.iter().zip(&wanted).all(|(word, wanted)| spell(&word.text) == *wanted)
    }
}

fn is_told(word: &Word) -> bool {
    matches!(word.kind, Kind::Literal | Kind::Glob)
}
