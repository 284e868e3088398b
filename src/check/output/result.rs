//! Whether a call failed.

use crate::effects::Effects;
use crate::sys::call::{Call, Outcome};

pub(crate) struct RunResult {}

impl RunResult {
    pub(crate) fn of(_call: &Call, _effects: &Effects, _outcome: &Outcome) -> Self {
        Self {}
    }
}
