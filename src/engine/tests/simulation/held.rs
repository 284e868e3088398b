//! Plays a program that has a file open while a call or a rewind runs.

use super::history::{Edit, Route};
use super::invariants::{Verdict, holds};
use super::world::{Interruption, World};

const IN_USE: &str = ": it is in use";

impl World {
    /// The preview tells of the file, the rewind leaves it, and the same command then finishes.
    pub(super) fn rewind_while_held(&mut self, file: &'static str) -> Verdict {
        let Some(text) = self.agent.file(file) else { return self.rewind() };
        let held = self.agent.hold(file);
        let preview = self.agent.guard("rewind --dry-run");
        let said = self.undo("rewind")?;
        drop(held);
        let both = format!("{preview}\n{said}");
        holds(self.agent.file(file) == Some(text), "a file in use was replaced", &both)?;
        let is_foreseen = preview.contains(IN_USE) == said.contains(IN_USE);
        holds(is_foreseen, "the preview did not tell of a file in use", &both)?;
        if !said.contains(IN_USE) {
            return self.judge_rewind(&said);
        }
        self.interruptions.insert(Interruption::FileInUse);
        self.rewind()
    }

    /// A scan that meets a file which it cannot read finds no change in it, and loses none.
    pub(super) fn call_while_held(&mut self, file: &'static str, edit: Edit) {
        if self.agent.file(file).is_some() && !edit.files().contains(&file) {
            let _held = self.agent.lock(file);
            self.call(Route::Program, edit, None);
            self.wait_for_closing_calls();
        }
    }
}
