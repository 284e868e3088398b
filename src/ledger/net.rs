//! What several records add up to, for each file.

use std::collections::BTreeMap;

use super::change::{Content, is_same};
use super::undo::moves;
use super::{FileChange, Ledger, Record};
use crate::diff::merge;
use crate::messages::{Text, ledger as say};
use crate::workspace::RealPath;

#[derive(Clone)]
pub(crate) struct NetChange<'a> {
    pub file: RealPath,
    /// Oldest first, and never empty. For a move, the old path's come before the new one's.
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

    /// Makes one change of each deleted file and the new one that it was moved to. If the two only
    /// share their name, `is_alike` is asked about that change.
    pub(crate) fn join_moves(all: Vec<Self>, is_alike: impl Fn(&Self) -> bool) -> Vec<Self> {
        let ends = all.iter().filter(|net| net.before().is_none() || net.after().is_none());
        let found = moves::find(ends.map(|net| (&net.file, &net.steps)));
        let found: Vec<_> = found.into_iter().map(|one| (one.old, one.new, one.is_exact)).collect();
        let mut by_file: BTreeMap<_, _> =
            all.into_iter().map(|net| (net.file.clone(), net)).collect();
        for (old, new, is_exact) in found {
            let Some((from, to)) = by_file.get(&old).zip(by_file.get(&new)) else { continue };
            let joined = Self { file: new.clone(), steps: [&*from.steps, &*to.steps].concat() };
            if is_exact || is_alike(&joined) {
                by_file.remove(&old);
                by_file.insert(new, joined);
            }
        }
        by_file.into_values().collect()
    }

    /// The old path, if [`Self::join_moves`] has found a move.
    pub(crate) fn moved_from(&self) -> Option<RealPath> {
        let (record, first) = self.steps.first()?;
        Some(record.workspace.join(&first.path)).filter(|old| *old != self.file)
    }

    /// Whether the content ends as it began, so that only the path or the mode differs.
    pub(crate) fn keeps_content(&self) -> bool {
        self.before().zip(self.after()).is_some_and(|(old, new)| old.version.id == new.version.id)
    }

    /// Whether a file ends as it began after these changes to it.
    pub(crate) fn is_nothing(steps: &[(&Record, &FileChange)]) -> bool {
        let before = steps.first().and_then(|(_, first)| first.before);
        let after = steps.last().and_then(|(_, last)| last.after);
        is_same(before, after)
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

    /// `added`, `modified`, `deleted` or `moved`.
    pub(crate) fn verb(&self) -> &'static str {
        if self.moved_from().is_some() {
            return "moved";
        }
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
            if earlier.id_after() != later.id_before()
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
