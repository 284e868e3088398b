//! Policy gates for DeepSeek Harness, as a Node addon. This crate has no Rust API.
//!
//! `docs/architecture.md` has the map. The modules are listed here in layers, and a module imports
//! only from its own layer and those below it.
#![cfg_attr(
    any(test, not(feature = "binding")),
    allow(dead_code, reason = "the binding is the only caller of most of the crate")
)]

// The ways in.
mod app;
#[cfg(all(feature = "binding", not(test)))]
mod binding;
mod cli;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
#[cfg(test)]
mod source_tests;

mod engine;

mod context;
mod gates;
mod grants;

mod ledger;

mod session;

mod journal;

mod check;
mod effects;
mod secrets;

mod config;
mod messages;
mod project;
mod workspace;

mod diff;
mod sys;

const VERSION: &str = env!("CARGO_PKG_VERSION");
