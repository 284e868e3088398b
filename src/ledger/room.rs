//! How the store's size is shared out. All workspaces draw on it, so each kind of copy stops at a
//! level of its own, and leaves the rest to the kinds that matter more.

use super::Config;

/// Why a copy is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    /// An undo is about to replace the file.
    Absolute,
    /// A reviewer is told that the change can be undone. The room has been claimed already.
    Promised,
    /// A call replaces or deletes the file, or a record needs it for a merge.
    Now,
    /// The file may never change. `weight` is its size plus that of the smaller files in its folder
    /// that want a copy too, which tells a note from one of a thousand thumbnails.
    InCase { weight: u64 },
}

impl Need {
    /// What a copy must leave free on the disk. Without room for the call's record no copy is of
    /// any use, and bulk in case must not take the last of the person's disk.
    pub(super) fn disk_reserve(self, config: &Config) -> u64 {
        match self {
            Self::InCase { weight } if !config.is_small(weight) => 256 << 20,
            _ => 8 << 20,
        }
    }
}

/// Levels of the store, in 32nds of `ledgerMaxBytes`.
pub(super) mod level {
    /// Past this, large copies that neither a record nor a file has any use for are deleted.
    pub const CROWDED: u64 = 20;
    /// Copies in case stop at one of these three, by their weight.
    pub const BULK: u64 = 24;
    pub const MEDIUM: u64 = 26;
    pub const SMALL: u64 = 31;
    /// Needed copies stop here, when only other needed copies are counted.
    pub const NEEDED: u64 = 29;
    /// Between two prunings, this much may be needed however full the store is. Otherwise a full
    /// store would keep nothing until its records had aged out.
    pub const OVERDRAFT: u64 = 4;
    /// Once needed copies pass the first level, some are given up, down to the second.
    pub const OVERFULL: u64 = 30;
    pub const RELIEVED: u64 = 27;
}

impl Config {
    pub(super) fn bytes_at(&self, level: u64) -> u64 {
        (u128::from(self.max_bytes) * u128::from(level) / 32).try_into().unwrap_or(u64::MAX)
    }

    /// Whether this is the size of a hand-written file: up to 1 MB in a store of 1 GB.
    pub(super) fn is_small(&self, bytes: u64) -> bool {
        bytes <= self.max_bytes / 1024
    }
}

/// What the store holds, in bytes: as the last pruning found it, and what this process has added.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub used: u64,
    /// What the records needed at the last pruning.
    pub recorded: u64,
    /// The copies that were needed or promised and that no record named then.
    pub claimed: u64,
}

impl Usage {
    /// A needed copy fits even if copies in case fill the store, since a pruning drops those.
    pub(super) fn has_room(&self, size: u64, need: Need, config: &Config) -> bool {
        match need {
            Need::Absolute | Need::Promised => true,
            Need::Now => {
                let left = config.bytes_at(level::NEEDED).saturating_sub(self.recorded);
                self.claimed.saturating_add(size) <= left.max(config.bytes_at(level::OVERDRAFT))
            }
            Need::InCase { weight } => {
                let level = if config.is_small(weight) {
                    level::SMALL
                } else if config.is_small(weight / 16) {
                    level::MEDIUM
                } else {
                    level::BULK
                };
                self.used.saturating_add(size) <= config.bytes_at(level)
            }
        }
    }
}
