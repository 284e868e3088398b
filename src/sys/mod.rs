//! What keeps slow and dangerous work away from the host, and the shapes in which the host speaks.

pub(crate) mod bounded;
pub(crate) mod budget;
pub(crate) mod call;
#[cfg(test)]
pub(crate) mod faults;
pub(crate) mod host;
pub(crate) mod parse_guard;
pub(crate) mod private;
pub(crate) mod process;
pub(crate) mod runtime;
pub(crate) mod scripts;
pub(crate) mod sharing;
pub(crate) mod stopwatch;
pub(crate) mod text;
pub(crate) mod tree;
pub(crate) mod typed;
#[cfg(windows)]
pub(crate) mod windows;
pub(crate) mod writer;
