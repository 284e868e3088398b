//! Whose change it is. A scan shows what changed and not who changed it, so this is derived from
//! what the record says was running. `judge.rs` holds the rules, and this table who acts on which.
//!
//! | Attribution | A rewind takes it back | Report, reviewer | Checked | Sends the agent back |
//! |---|---|---|---|---|
//! | `Agent` | yes | yes | yes | yes |
//! | `Undo` | yes | yes | yes | if it was the agent's own undo |
//! | `Doubtful(LongCall)` | by its path | marked | yes | yes, but never to revert it |
//! | `Doubtful(OnlyChecks)` | by its path | marked | yes | the same, except for syntax or goal |
//! | `Doubtful(Concurrent)` | by its path | marked | yes | once a job of this turn has ended |
//! | `Doubtful(IgnoredFile)` | by its path | no | no | no |
//! | `Git` | by its path | no | for merge markers | for merge markers |

use serde::{Deserialize, Serialize};

use super::change::{FileChange, Origin, Record};
use crate::messages::{Text, attribution as say};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Attribution {
    /// The agent's call made it.
    Agent,
    /// Someone else may have made it. [`Record::what_ran`] says what was running.
    Doubtful(Doubt),
    /// A pull, merge, rebase or switch brought it from commits that were there before.
    Git,
    /// An undo, a rewind or a redo made it.
    Undo,
}

/// Why a change may not be the agent's, from the least doubt to the most. The names are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Doubt {
    /// The call ran a program that may write anything, for long enough that the person may have
    /// saved the file meanwhile.
    LongCall,
    /// The call only ran tests, linters, builds, installs or waits, which seldom edit a source.
    OnlyChecks,
    /// Only a background job was running, or another conversation's call was running too.
    Concurrent,
    /// git ignores the file and the call did not point at it, so a server may have written it.
    IgnoredFile,
}

impl FileChange {
    pub(crate) fn attribution(&self) -> Attribution {
        match self.origin {
            _ if self.incidental => Attribution::Doubtful(Doubt::IgnoredFile),
            Origin::Agent => Attribution::Agent,
            Origin::Unknown => Attribution::Doubtful(self.doubt.unwrap_or(Doubt::Concurrent)),
            Origin::Git => Attribution::Git,
            Origin::Undo => Attribution::Undo,
        }
    }

    pub(crate) fn is_doubtful(&self) -> bool {
        matches!(self.attribution(), Attribution::Doubtful(_))
    }

    /// Whether it is the agent's, or came while nothing ran but one of the agent's calls.
    pub(crate) fn came_during_own_call(&self) -> bool {
        use Doubt::{LongCall, OnlyChecks};
        matches!(
            self.attribution(),
            Attribution::Agent | Attribution::Doubtful(LongCall | OnlyChecks)
        )
    }

    /// Whether an undo takes it back without being given its path.
    pub(crate) fn goes_back_by_default(&self) -> bool {
        matches!(self.attribution(), Attribution::Agent | Attribution::Undo)
    }

    /// What a dev server or a pull has written is no part of a turn's work.
    pub(crate) fn is_reported(&self) -> bool {
        !matches!(self.attribution(), Attribution::Git | Attribution::Doubtful(Doubt::IgnoredFile))
    }
}

impl Record {
    /// For a doubtful change of this record, what was running, as in "changed while `npm test`
    /// ran". Changes with the same text can be shown under it as one group.
    pub(crate) fn what_ran(&self, change: &FileChange) -> Option<Text> {
        let Attribution::Doubtful(doubt) = change.attribution() else { return None };
        let call = &self.call;
        let command = if call.summary.is_empty() { &call.tool } else { &call.summary };
        Some(match doubt {
            Doubt::Concurrent if self.job.is_some() => say::during_job(command),
            Doubt::Concurrent => say::during_other_conversation(command),
            Doubt::LongCall | Doubt::OnlyChecks | Doubt::IgnoredFile => say::during_call(command),
        })
    }
}
