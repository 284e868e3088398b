//! What several records add up to, for each file.

use std::collections::BTreeMap;

use super::change::{Content, same};
use super::{FileChange, Ledger, Record};
use crate::diff::merge;
use crate::messages::{Text, ledger as say};
use crate::workspace::RealPath;

#[derive(Clone)]
pub(crate) struct NetChange<'a> {
    pub file: RealPath,
    /// Oldest first, and never empty.
    pub steps: Vec<(&'a Record, &'a FileChange)>,
}

impl<'a> NetChange<'a> {
    /// Of the changes that count, by file. A file that ends as it began is left out.
    pub(crate) fn of(
        records: &[&'a Record],
        counts: impl Fn(&Record, &FileChange) -> bool,
    ) -> Vec<Self> {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for record in records {
            for change in record.files.iter().filter(|change| counts(record, change)) {
                by_file
                    .entry(record.workspace.join(&change.path))
                    .or_default()
                    .push((*record, change));
            }
        }
        let all = by_file.into_iter().map(|(file, steps)| Self { file, steps });
        all.filter(|net| !Self::is_nothing(&net.steps)).collect()
    }

    /// Whether a file ends as it began after these changes to it.
    pub(crate) fn is_nothing(steps: &[(&Record, &FileChange)]) -> bool {
        let before = steps.first().and_then(|(_, first)| Some(first.before?.version));
        let after = steps.last().and_then(|(_, last)| Some(last.after?.version));
        same(before.as_ref(), after.as_ref())
    }

    pub(crate) fn before(&self) -> Option<Content> {
        self.steps.first()?.1.before
    }

    pub(crate) fn after(&self) -> Option<Content> {
        self.steps.last()?.1.after
    }

    pub(crate) fn any(&self, test: impl Fn(&FileChange) -> bool) -> bool {
        self.steps.iter().any(|(_, change)| test(change))
    }

    /// `added`, `modified` or `deleted`.
    pub(crate) fn verb(&self) -> &'static str {
        super::change::verb(self.before(), self.after())
    }

    /// The text before and after, or why there is none. What others did between the steps is merged
    /// into the first, so that it does not show as a difference.
    pub(crate) fn texts(&self, ledger: &Ledger) -> Result<[String; 2], Text> {
        self.texts_up_to(ledger, merge::MAX_BYTES)
    }

    /// The same, for a file of up to `max_bytes`.
    pub(crate) fn texts_up_to(&self, ledger: &Ledger, max_bytes: u64) -> Result<[String; 2], Text> {
        let bytes = |side: Option<Content>| match side {
            None => Ok(Vec::new()),
            Some(Content { version, .. }) if version.size > max_bytes => {
                Err(say::too_long_to_show())
            }
            Some(Content { version, .. }) => {
                ledger.blobs.read(&self.file, version.id).ok_or_else(|| version.kept.why_not())
            }
        };
        let mut before = bytes(self.before())?;
        for ((_, earlier), (_, later)) in self.steps.iter().zip(self.steps.iter().skip(1)) {
            let id = |side: Option<Content>| side.map(|side| side.version.id);
            if id(earlier.after) != id(later.before)
                && before.len() as u64 <= merge::MAX_BYTES
                && let (Ok(base), Ok(theirs)) = (bytes(earlier.after), bytes(later.before))
            {
                before = merge::three_way(&base, &before, &theirs).unwrap_or(before);
            }
        }
        let text = |bytes| {
            String::from_utf8(bytes)
                .ok()
                .filter(|text| !text.contains('\0'))
                .ok_or_else(say::not_text)
        };
        Ok([text(before)?, text(bytes(self.after())?)?])
    }
}
