//! What a secret is, where secrets are kept, and how they are found in a text. This module decides
//! nothing: `context/masking.rs` applies it to a conversation, and `gates/rules/secrets/` to calls.
//!
//! ```text
//! files → search → sources → values (by names and appearance) → disguises → index ┐
//!                                                                          shapes ┴→ masker
//! ```
//!
//! A *shape* is a pattern by which a token is known anywhere, and a *disguise* is an escaped or
//! encoded form of a value. A value's *lead* is the text from its name up to it, as in `PIN=`.
//!
//! A value is held in memory alone, for as long as dsh runs.

mod appearance;
mod committed;
mod defaults;
mod disguises;
pub(crate) mod files;
mod index;
mod masker;
pub(crate) mod names;
mod public;
mod replaced;
#[cfg(test)]
pub(crate) mod samples;
mod search;
mod shapes;
mod sources;
mod store;
mod values;
#[cfg(test)]
mod values_tests;

pub(crate) use committed::commit_message;
pub(crate) use masker::{Hit, Inventor, Masker, Origin, Secret, mask_pattern, replace};
pub(crate) use replaced::Version;
pub(crate) use search::Extent;
pub(crate) use sources::MAX_FILE_BYTES;
pub(crate) use store::{SearchTime, Secrets};
pub(crate) use values::decode;
