//! Policy gates for DeepSeek Harness, as a Node addon. This crate has no Rust API.
//!
//! ```text
//! host hook → index.js → binding → engine → effects → gates → decision → messages, audit
//! ```
//!
//! - `binding` is the only module that knows napi. `cli` and `tools` are the other ways in.
//! - `engine` puts the `gates` in order, and `session` holds what they remember.
//! - `effects` says what a call does; `check` says whether a file is well formed.
//! - `config` is the profile's config; `project` is the workspace's `.dsh/guard.yml`.
//! - `workspace` knows paths and globs; `messages` holds all text; `audit` writes the log.
//! - `parse_guard`, `process` and `runtime` keep slow and dangerous work away from the host.
#![cfg_attr(
    any(test, not(feature = "binding")),
    allow(dead_code, reason = "the binding is the only caller of most of the crate")
)]

mod audit;
#[cfg(all(feature = "binding", not(test)))]
mod binding;
mod bounded;
mod call;
mod check;
mod cli;
mod config;
mod data_dir;
mod effects;
mod engine;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod gates;
mod host;
mod messages;
mod parse_guard;
mod process;
mod project;
mod runtime;
mod session;
mod text;
mod tools;
mod workspace;

const VERSION: &str = env!("CARGO_PKG_VERSION");
