//! The rules about secrets, which hold with no rule file.

mod copies;
mod history;
pub(super) mod masks;
mod messages;
pub(super) mod staging;
mod verdict;

pub(crate) use copies::CopiedSecrets;
use messages as say;
