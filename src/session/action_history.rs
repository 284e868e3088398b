//! What a session has done in this turn, and what the guard has said to it. It holds no tool
//! output and none of the model's prose.

/// Past this many, the older half goes at once, so that the rest stays a cacheable prefix.
const MAX_ACTIONS: usize = 40;

#[derive(Debug, Clone)]
pub(crate) struct Action {
    /// The tool, with its command or its file.
    pub summary: String,
    pub ending: Ending,
    /// What the guard asked of the agent in answer.
    pub demands: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Ending {
    Ran,
    /// With the workspace files that the failure named.
    Failed(Vec<String>),
    /// By which gate, and why.
    Refused(String),
}

#[derive(Default)]
pub(crate) struct ActionHistory {
    turn: u64,
    actions: Vec<Action>,
    /// The actions of the current step, which its other calls do not see.
    in_step: Vec<Action>,
    left_out: usize,
}

impl ActionHistory {
    pub(crate) fn add(&mut self, turn: u64, action: Action, is_in_step: bool) {
        if self.turn != turn {
            *self = Self { turn, ..Self::default() };
        }
        self.in_step.push(action);
        if !is_in_step || self.in_step.len() > MAX_ACTIONS {
            self.end_step();
        }
    }

    pub(super) fn end_step(&mut self) {
        self.actions.append(&mut self.in_step);
        if self.actions.len() <= MAX_ACTIONS {
            return;
        }
        let recent = self.actions.split_off(self.actions.len() - MAX_ACTIONS / 2);
        let count = self.actions.len();
        // A refusal matters for the whole turn.
        self.actions.retain(|action| matches!(action.ending, Ending::Refused(_)));
        self.actions.drain(..self.actions.len().saturating_sub(MAX_ACTIONS / 4));
        self.left_out += count - self.actions.len();
        self.actions.extend(recent);
    }

    /// The actions of `turn` before the current step, and how many more are left out.
    pub(crate) fn of_turn(&self, turn: u64) -> (Vec<Action>, usize) {
        if self.turn == turn { (self.actions.clone(), self.left_out) } else { (Vec::new(), 0) }
    }
}
