//! What the guard did, as typed entries. The audit log, the counters and the panel's rows all
//! derive from them.

mod entry;
mod history;
pub(crate) mod log;
mod mask;
mod vocabulary;

pub(crate) use entry::{Cost, Entry, digest};
pub(crate) use history::{Counters, EntryKind, History, Work};
pub(crate) use mask::mask;
pub(crate) use vocabulary::{Code, Event, GateName};
