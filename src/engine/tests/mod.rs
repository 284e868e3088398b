//! Scenarios for the whole engine, on a fake host. They need no dsh, Node or Lean.

pub(crate) mod agent;
mod attribution;
mod doubt;
mod facts;
pub(crate) mod fake_host;
mod grants;
mod held;
mod hosts;
mod init;
mod lasting;
mod losses;
mod panel;
mod pipeline;
mod policy;
mod preview;
mod problems;
mod quiet;
mod routes;
mod rules;
mod secrets;
mod simulation;
mod stores;
mod subagents;
mod turns;
mod weakened;
mod wording;
