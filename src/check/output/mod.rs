//! Reads what test runners, compilers and linters print.

pub(crate) mod cause;
pub(crate) mod failures;
pub(crate) mod result;
mod summary;
