//! Damage that parses, found by comparing a file with what it held before.

use std::collections::HashSet;

use crate::diff::{self, Hunk};
use crate::messages::Text;
use crate::sys::text::{cut, pattern};

const BOM: &[u8] = b"\xEF\xBB\xBF";
/// A placeholder counts where this many more lines went than came.
const LEAST_LOST: usize = 5;
/// An ordinary edit can halve a smaller file than this.
const LEAST_SHRUNK_BYTES: u64 = 4 << 10;

/// The names are printed by `status --json`.
#[derive(Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Damage {
    Placeholder {
        line: usize,
        text: String,
        lost: usize,
    },
    LineEnds {
        were_crlf: bool,
    },
    BomLost,
    Encoding {
        from: &'static str,
        to: &'static str,
    },
    Replacements {
        line: usize,
    },
    /// An Office file that Office would not open, and why.
    Unopenable(Text),
    /// The counts before and after, and the names that are gone.
    SheetsLost {
        from: usize,
        to: usize,
        names: Vec<String>,
    },
    SlidesLost {
        from: usize,
        to: usize,
    },
    ParagraphsLost {
        from: usize,
        to: usize,
    },
    FormulasLost {
        from: usize,
        to: usize,
    },
    /// The sizes in bytes.
    Shrunk {
        from: u64,
        to: u64,
    },
}

impl Damage {
    /// Whether it says enough of a file that has also lost most of its size.
    pub(crate) fn explains_size(&self) -> bool {
        matches!(self, Self::Placeholder { .. } | Self::Encoding { .. } | Self::Unopenable(_))
    }
}

/// The loss of most of a file's size. `grown_elsewhere` is what other files of its kind have gained
/// meanwhile, which is where the content went if the file was split up.
pub(crate) fn shrinkage(from: u64, to: u64, grown_elsewhere: u64) -> Option<Damage> {
    let has_lost_most = to.saturating_add(grown_elsewhere).saturating_mul(2) < from;
    (from >= LEAST_SHRUNK_BYTES && has_lost_most).then_some(Damage::Shrunk { from, to })
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Ascii,
    Utf8,
    Utf16,
    /// GBK, Latin-1 and the like.
    Legacy,
}

impl Encoding {
    /// `None` for what is no text.
    fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Some(Self::Utf16),
            _ if bytes.contains(&0) => None,
            _ if bytes.strip_prefix(BOM).unwrap_or(bytes).is_ascii() => Some(Self::Ascii),
            _ if str::from_utf8(bytes).is_ok() => Some(Self::Utf8),
            _ => Some(Self::Legacy),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Ascii | Self::Utf8 => "UTF-8",
            Self::Utf16 => "UTF-16",
            Self::Legacy => "GBK, Latin-1…",
        }
    }
}

/// In a text file.
pub(crate) fn find(before: &[u8], after: &[u8]) -> Vec<Damage> {
    let (Some(from), Some(to)) = (Encoding::of(before), Encoding::of(after)) else {
        return Vec::new();
    };
    let [old, new] = [before, after].map(String::from_utf8_lossy);
    let mut found = Vec::new();
    let marks = |text: &str| text.matches('\u{FFFD}').count();
    let had_marks = if from == Encoding::Utf8 { marks(&old) } else { 0 };
    // Text about encodings can gain such a character, and then loses no other.
    let others = |text: &str| text.chars().filter(|c| !c.is_ascii() && *c != '\u{FFFD}').count();
    let has_lost_text = from == Encoding::Legacy || others(&new) < others(&old);
    if to == Encoding::Utf8 && marks(&new) > had_marks && has_lost_text {
        let line = new.lines().position(|line| line.contains('\u{FFFD}')).unwrap_or_default() + 1;
        found.push(Damage::Replacements { line });
    } else if from.name() != to.name()
        && !after.is_empty()
        && (from, to) != (Encoding::Legacy, Encoding::Ascii)
    {
        found.push(Damage::Encoding { from: from.name(), to: to.name() });
    } else if before.starts_with(BOM) && !after.starts_with(BOM) && to == Encoding::Utf8 {
        found.push(Damage::BomLost);
    }
    if from == Encoding::Utf16 || to == Encoding::Utf16 {
        return found;
    }
    if let Some((were_crlf, _)) = is_crlf(&old).zip(is_crlf(&new)).filter(|(old, new)| old != new) {
        found.push(Damage::LineEnds { were_crlf });
    }
    found.extend(placeholder(&old, &new));
    found
}

/// Whether two texts differ in nothing but line ends.
pub(crate) fn differ_in_line_ends_alone(before: &[u8], after: &[u8]) -> bool {
    let is_kept = |byte: &&u8| **byte != b'\r';
    before.iter().filter(is_kept).eq(after.iter().filter(is_kept))
}

/// `None` for mixed line ends, or too few to tell.
fn is_crlf(text: &str) -> Option<bool> {
    let (all, crlf) = (text.matches('\n').count(), text.matches("\r\n").count());
    (all >= 2 && (crlf * 10 >= all * 9 || crlf * 10 <= all)).then_some(crlf * 2 > all)
}

fn is_placeholder(line: &str) -> bool {
    let is_aside = pattern!(r"^\s*(?://|#|/\*|\*|<!--|--|;|%|\{/\*|\.\.\.|…|[\[(（<])");
    let says_so = pattern!(
        r"(?xi)
          (?-u:\b(?:rest|remainder)\ of\ (?:the\ |your\ |this\ )?(?:\w+\ ){0,2}
            (?:code|file|class|functions?|methods?|implementation|component|tests?|content|module|config\w*|logic|document|styles))
            .{0,40}(?:\.\.\.|…|(?-u:same|unchanged|as\ before|here|omitted)|\W*$)
        | (?-u:\b(?:the\ rest|everything\ else|(?:other|remaining|existing|previous|original)\ (?:\w+\ ){1,2})\ ?
            (?:(?:stays?|remains?|is|are)\ )?(?:the\ same|unchanged|as\ before|as\ is|omitted|go(?:es)?\ here))
        | (?:\.\.\.|…)\s*\(?(?-u:(?:the\ )?(?:rest|existing|remaining|previous|unchanged|other|same\ as)\b)
        | (?-u:\b(?:keep\ )?existing\ code\b)\s*(?:\.\.\.|…) | (?-u:omitted\ for\ brevity)
        | (?:其余|其他|其它|剩余|余下|原有|现有|后面|以下).{0,12}(?:不变|省略|同上|照旧|保持原样|略去)
        | (?:此处|这里)省略 | (?:\.\.\.|…)\s*(?:省略|原有代码|现有代码|其余|其他代码)"
    );
    line.len() < 200 && is_aside.is_match(line) && says_so.is_match(line)
}

fn placeholder(old: &str, new: &str) -> Option<Damage> {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let known: HashSet<_> = old.iter().map(|line| line.trim()).collect();
    let is_new_placeholder = |line: &&str| !known.contains(line.trim()) && is_placeholder(line);
    if !new.iter().any(is_new_placeholder) {
        return None;
    }
    Hunk::group(&diff::changes(&old, &new), 2, old.len()).into_iter().find_map(|hunk| {
        let went: usize = hunk.changes.iter().map(|change| change.before.len()).sum();
        let came: usize = hunk.changes.iter().map(|change| change.after.len()).sum();
        let lost = went.checked_sub(came).filter(|lost| *lost >= LEAST_LOST)?;
        let mut added = hunk.changes.iter().flat_map(|change| change.after.clone());
        let (index, text) = added.find_map(|index| {
            Some((index, new.get(index).filter(|line| is_new_placeholder(line))?))
        })?;
        Some(Damage::Placeholder { line: index + 1, text: cut(text.trim(), 80).into_owned(), lost })
    })
}

/// The lines, from 1, that open or close a merge conflict. In a page's fenced example they are
/// text.
pub(crate) fn merge_markers(bytes: &[u8]) -> Vec<usize> {
    if bytes.contains(&0) {
        return Vec::new();
    }
    let text = String::from_utf8_lossy(bytes);
    let (mut lines, mut is_fenced, mut is_open) = (Vec::new(), false, false);
    for (index, line) in text.lines().enumerate() {
        if line.starts_with("```") && !is_open {
            is_fenced = !is_fenced;
        } else if !is_fenced && (line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ")) {
            is_open = line.starts_with('<');
            lines.push(index + 1);
        }
    }
    lines
}
