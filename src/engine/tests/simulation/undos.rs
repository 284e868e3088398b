//! Plays the person's and the agent's undos.

use serde_json::json;

use super::history::Step;
use super::invariants::{self, Fault, Verdict, holds};
use super::truth::State;
use super::world::{Interruption, World};
use crate::engine::tests::agent::{from_json, tool};
use crate::sys::faults;
use crate::sys::runtime::block_on;

fn is_refusal(said: &str) -> bool {
    said.starts_with("Nothing was changed")
}

impl World {
    pub(super) fn agent_undoes(&mut self) -> Verdict {
        let (before, (call, _)) = (self.tree(), self.agent.begin(&tool("strict_undo", json!({}))));
        block_on(crate::app::run(&self.agent.engine, from_json(call.clone())));
        self.agent.end(call, json!({}));
        invariants::persons_edits_stay(self, &before)
    }

    /// Types `/guard` and `input`, and gives the answer.
    pub(super) fn undo(&self, input: &str) -> Result<String, Fault> {
        let (before, said) = (self.state(), self.agent.guard(input));
        invariants::persons_edits_stay(self, &before.tree)?;
        holds(!is_refusal(&said) || self.state() == before, "a refusal changed files", &said)?;
        Ok(said)
    }

    pub(super) fn take_back(&mut self, step: Step) -> Verdict {
        self.end_turn();
        let before = self.state();
        match step {
            Step::Rewind => self.rewind(),
            Step::HeldRewind(file) => self.rewind_while_held(file),
            Step::RewindAndRedo => {
                self.undo("rewind")?;
                self.redo_to(&before)
            }
            Step::KilledRewind(writes) => {
                let was_killed = self.killed_at(writes, |world| {
                    world.agent.guard("rewind");
                    faults::about_to_write(&world.agent.root()).is_err()
                });
                if was_killed && self.state() != before {
                    self.interruptions.insert(Interruption::KillDuringRewind);
                }
                self.end_turn();
                self.redo_to(&before)
            }
            Step::PersonUndoesAll => {
                let records = invariants::records(self);
                let mut calls = records.iter().rev().filter(|record| !record.is_undo());
                calls.try_for_each(|record| {
                    self.undo(&format!("undo --call {}", record.call.id)).map(drop)
                })
            }
            _ => self.undo("undo").map(drop),
        }
    }

    pub(super) fn rewind(&mut self) -> Verdict {
        let said = self.undo("rewind")?;
        self.judge_rewind(&said)
    }

    pub(super) fn judge_rewind(&mut self, said: &str) -> Verdict {
        let Some((_, start)) = self.truth.turn_starts.pop() else { return Ok(()) };
        if is_refusal(said) && self.may_lack_copies {
            self.truth.note_mixed(self.turn);
            return Ok(());
        }
        holds(self.state() == start, "a rewind did not give the tree back", said)
    }

    /// A rewind and its redo leave the tree as it was.
    fn redo_to(&self, before: &State) -> Verdict {
        if self.state() == *before {
            return Ok(());
        }
        let said = self.undo("redo")?;
        // A file that the rewind has removed comes back under the name that was recorded.
        let is_excused = (is_refusal(&said) && self.setup.is_store_small)
            || (self.has_person_respelled && self.tree() == before.tree);
        holds(is_excused || self.state() == *before, "a redo did not give the tree back", &said)
    }
}
