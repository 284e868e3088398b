//! Plays a long call, during which the person or another conversation saves a file.

use serde_json::json;

use super::calls::id_of;
use super::history::{Edit, LongCommand, SaveDuring};
use super::invariants::{self, Verdict, holds};
use super::truth::{ERROR, Tree, lines_of};
use super::world::World;
use crate::engine::tests::agent::{bash, write};

impl LongCommand {
    fn line(self, file: &str) -> String {
        match self {
            Self::Tests => "npm test".to_owned(),
            Self::EditThenTests => format!("sed -i s/old/new/ {file} && npm test"),
            Self::TestsThenEdit | Self::FailingTestsThenEdit => {
                format!("npm test && sed -i s/old/new/ {file}")
            }
            Self::Script => "./migrate".to_owned(),
            Self::ScriptOnFile => format!("./migrate {file}"),
        }
    }

    fn makes_edit(self) -> bool {
        !matches!(self, Self::Tests | Self::FailingTestsThenEdit)
    }
}

impl World {
    pub(super) fn save_during(&mut self, long: SaveDuring) -> Verdict {
        let (SaveDuring { command, edit, save, .. }, before) = (long, self.tree());
        let Some(announced) = self.admit(&bash(&command.line(edit.files()[0])), None) else {
            return Ok(());
        };
        if command.makes_edit() && command != LongCommand::TestsThenEdit {
            self.apply(edit, "agent");
        }
        self.agent.pass_seconds(10);
        if long.is_by_other_conversation {
            let (file, text) = self.text_after(save, "other").unwrap();
            self.as_other(|world| world.agent.call(write(file, &text)));
        } else {
            self.as_person(save);
        }
        self.agent.pass_seconds(2);
        if command == LongCommand::TestsThenEdit {
            self.apply(edit, "agent");
        }
        let (id, has_failed) = (id_of(&announced), command == LongCommand::FailingTestsThenEdit);
        let notices = self.agent.end(announced, json!({ "exitCode": i32::from(has_failed) }));
        if is_half_typed(long, &before) {
            invariants::agent_is_not_blamed(self, save.files()[0], &notices)?;
        }
        if !long.is_undone {
            return Ok(());
        }
        let wanted = without_agents_edit(long, &before, self.tree());
        self.end_turn();
        let said = self.undo(&format!("undo --call {id}"))?;
        let is_as_wanted = wanted.is_none_or(|wanted| wanted == self.tree());
        holds(
            is_as_wanted || self.may_lack_copies,
            "an undo did not take just the agent's edit",
            &said,
        )
    }
}

/// Whether the person has broken a sound file while only tests ran, and the agent has not.
fn is_half_typed(SaveDuring { command, edit, save, .. }: SaveDuring, before: &Tree) -> bool {
    let Edit::Break(file, _) = save else { return false };
    let is_agents_too =
        command.makes_edit() && matches!(edit, Edit::Break(same, _) if same == file);
    !matches!(command, LongCommand::Script | LongCommand::ScriptOnFile)
        && !is_agents_too
        && before.get(file).is_none_or(|text| !text.contains(ERROR))
}

/// What an undo of the call makes of `tree`. `None` if the two edits cannot be taken apart.
fn without_agents_edit(long: SaveDuring, before: &Tree, mut tree: Tree) -> Option<Tree> {
    let (Edit::Line(file, place) | Edit::Break(file, place)) = long.edit else { return None };
    // A slow script's change to a file that it was not handed looks just like a save, and stays.
    if !long.command.makes_edit() || long.command == LongCommand::Script {
        return Some(tree);
    }
    match before.get(file) {
        Some(old) => {
            let mut lines: Vec<_> = lines_of(&tree[file]).collect();
            lines[place] = lines_of(old).nth(place)?;
            let text = lines.concat();
            tree.insert(file, text);
        }
        None if long.save.files().contains(&file) => return None,
        None => drop(tree.remove(file)),
    }
    Some(tree)
}
