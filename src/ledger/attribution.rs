//! Whose change it is. A scan shows what changed, and this derives who changed it.
//!
//! | Attribution | A rewind takes it back | In the turn's report | Checked | Sends the agent back |
//! |---|---|---|---|---|
//! | `Agent` | yes | yes | yes | yes |
//! | `Undo` | yes | yes | yes | if it was the agent's own undo |
//! | `Doubtful(Concurrent)` | by its path | yes | yes | once a job of this turn has ended |
//! | `Doubtful(IgnoredFile)` | by its path | no | no | no |
//! | `Git` | by its path | no | for merge markers | for merge markers |

use super::change::{FileChange, Origin};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Attribution {
    /// It happened during the agent's call.
    Agent,
    /// Someone else may have made it.
    Doubtful(Doubt),
    /// A pull, merge, rebase or switch brought it from commits that were there before.
    Git,
    /// An undo, a rewind or a redo made it.
    Undo,
}

/// Why a change may not be the agent's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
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
            Origin::Unknown => Attribution::Doubtful(Doubt::Concurrent),
            Origin::Git => Attribution::Git,
            Origin::Undo => Attribution::Undo,
        }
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
