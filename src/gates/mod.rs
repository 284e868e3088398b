//! The gates. Each owns its config, state and messages; `engine/pipeline.rs` puts them in order.

pub(crate) mod critical;
mod detector;
mod gate;
pub(crate) mod repeat;
pub(crate) mod review;
pub(crate) mod rules;
pub(crate) mod syntax;

pub(crate) use detector::{Detector, Findings, Noted, Occasion};
pub(crate) use gate::{
    Answer, Gate, GateStatus, Notice, Objection, Plan, Ran, Remark, Severity, Ticket, Tone,
};
