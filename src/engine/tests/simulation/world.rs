//! The workspace, the person and the life of dsh. The files beside this one play the calls, the
//! undos and the mishaps.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;

use super::history::{Edit, FILES, Git, LINES, OTHERS_FILE, Route, Setup, Step};
use super::invariants::{self, Verdict};
use super::truth::{ERROR, Owed, PERSON, State, Tree, Truth, lines_of};
use crate::engine::tests::agent::{Agent, as_writable, from_json, set_read_only};
use crate::sys::faults::{self, stopped_at};
use crate::sys::runtime::block_on;

/// In bytes. That is room for a few files only.
pub(super) const SMALL_STORE: usize = 3000;

/// A Stop, a crash or another program that has cut the guard's work short.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::EnumIter)]
pub(super) enum Interruption {
    StopBeforeCall,
    StopAfterCall,
    StopAtTurnEnd,
    KillBeforeCommand,
    KillBeforeRecord,
    KillDuringRewind,
    FileInUse,
}

pub(super) struct World {
    pub agent: Agent,
    pub setup: Setup,
    pub truth: Truth,
    pub interruptions: BTreeSet<Interruption>,
    /// The store is small, or it or the repository has met a mishap.
    pub may_lack_copies: bool,
    /// The person has given a name another case, which no record tells.
    pub has_person_respelled: bool,
    pub turn: u64,
    pub job: Option<String>,
    /// Stop has been pressed or the turn has ended, so the next call starts a new turn.
    pub is_turn_over: bool,
}

impl World {
    pub(super) fn new(setup: Setup) -> Self {
        let check = json!({ "core/**": ["sh", "-c", format!("! grep -rqs '{ERROR}' core/*.py")] });
        let room = if setup.is_store_small { SMALL_STORE } else { 1 << 30 };
        let mut gate = json!({ "ledgerMaxBytes": room });
        if setup.has_checks {
            gate["criticalChecks"] = check;
        }
        let mut world = Self {
            agent: Agent::new(json!({ "policy-strict-gate": gate }), &[]),
            setup,
            truth: Truth::default(),
            interruptions: BTreeSet::new(),
            may_lack_copies: setup.is_store_small,
            has_person_respelled: false,
            turn: 0,
            job: None,
            is_turn_over: false,
        };
        for file in FILES {
            world.as_person(Edit::Line(file, 0));
        }
        if setup.git != Git::None {
            world.agent.sh(setup.git.script());
        }
        world.next_turn();
        world
    }

    pub(super) fn tree(&self) -> Tree {
        let files = FILES.into_iter().chain([OTHERS_FILE]);
        files.filter_map(|name| Some((name, self.agent.file(name)?))).collect()
    }

    pub(super) fn state(&self) -> State {
        let tree = self.tree();
        let describe = |file: &&str| {
            let metadata = self.agent.root().join(file).metadata().unwrap();
            (self.stored_name(file), metadata.permissions().readonly())
        };
        State { names: tree.keys().map(describe).collect(), tree }
    }

    /// As listings of its folders spell it.
    pub(super) fn stored_name(&self, file: &str) -> String {
        let mut parts = Vec::new();
        for part in file.split('/') {
            let entries = fs::read_dir(self.agent.root().join(parts.join("/")));
            let mut names = entries.into_iter().flatten().map(|entry| entry.unwrap().file_name());
            let stored = names.find(|name| name.eq_ignore_ascii_case(part));
            parts.push(stored.map_or(part.to_owned(), |name| name.into_string().unwrap()));
        }
        parts.join("/")
    }

    /// The name that `edit` respells, as it is now and as it will be.
    pub(super) fn spellings(&self, edit: Edit) -> [String; 2] {
        let old =
            self.stored_name(if let Edit::RespellLib = edit { "lib" } else { edit.files()[0] });
        let mut new = old.clone().into_bytes();
        new[old.rfind('/').map_or(0, |slash| slash + 1)] ^= b'a' ^ b'A';
        [old, String::from_utf8(new).unwrap()]
    }

    /// An `Err` is a promise that the step has broken.
    pub(super) fn take(&mut self, step: Step) -> Verdict {
        let (start, mut is_recorded) = (self.state(), true);
        let before = start.tree.clone();
        match step {
            // The person does not wait for dsh's last event.
            Step::Person(edit) => {
                self.as_person(edit);
                is_recorded = false;
            }
            Step::Mishap(mishap) => self.suffer(mishap),
            Step::KilledCall(writes, edit) => is_recorded = self.killed_call(writes, edit)?,
            Step::PersonUndoes
            | Step::PersonUndoesAll
            | Step::Rewind
            | Step::RewindAndRedo
            | Step::HeldRewind(_)
            | Step::KilledRewind(_) => self.take_back(step)?,
            _ => self.work(step)?,
        }
        let after = self.tree();
        self.truth.forget_replaced_lines(&after);
        self.truth.pass_on_unchecked(&before, &after);
        if is_recorded {
            let owed = if self.may_lack_copies { Owed::CopyOrWord } else { Owed::Copy };
            self.truth.note_displaced(&before, &after, owed);
        }
        match step {
            Step::Call(..) | Step::HeldCall(..) if self.job.is_none() => {
                if start != self.state() {
                    self.truth.note_agents_change(self.turn, start);
                }
            }
            Step::Rewind | Step::HeldRewind(_) => {}
            Step::EndTurn(_) | Step::Restart | Step::Mishap(_) => {}
            _ => self.truth.note_mixed(self.turn),
        }
        invariants::each_line_was_written(self)?;
        invariants::problems_are_listed(self)?;
        invariants::nothing_is_lost(self)
    }

    /// A program's change to an ignored file is left to the person, by design.
    pub(super) fn is_followed(&self, edit: Edit) -> bool {
        self.setup.git != Git::IgnoresLib || !edit.files().contains(&"lib/c.py")
    }

    fn work(&mut self, step: Step) -> Verdict {
        self.resume();
        match step {
            Step::Call(route, edit, stop)
                if self.is_followed(edit) || matches!(edit, Edit::Delete(_)) =>
            {
                return self.reviewed_call(route, edit, stop);
            }
            Step::Call(_, edit, stop) => drop(self.call(Route::Command, edit, stop)),
            Step::SaveDuring(long)
                if self.is_followed(long.edit) && self.is_followed(long.save) =>
            {
                return self.save_during(long);
            }
            Step::Overlap(edit) if self.is_followed(edit) => self.overlap(edit),
            Step::HeldCall(file, edit) if self.is_followed(edit) => {
                self.call_while_held(file, edit);
            }
            Step::StartJob if self.job.is_none() => self.start_job(),
            Step::Job(edit) if self.job.is_some() && self.is_followed(edit) => {
                self.apply(edit, "job");
            }
            Step::EndJob => self.end_job(),
            Step::EndTurn(stop) => {
                let stopping = self.agent.engine.turn_stopping(from_json(self.agent.place()));
                if stopped_at(stop.unwrap_or(usize::MAX), stopping).is_none() {
                    self.interruptions.insert(Interruption::StopAtTurnEnd);
                }
                self.next_turn();
            }
            Step::Restart => self.restart(),
            Step::AgentUndoes => return self.agent_undoes(),
            _ => {}
        }
        Ok(())
    }

    /// Starts a turn, if none is running.
    pub(super) fn resume(&mut self) {
        if self.is_turn_over {
            self.next_turn();
        }
    }

    pub(super) fn end_turn(&mut self) {
        self.agent.hear(json!({ "type": "turnEnd" }));
        self.is_turn_over = true;
    }

    fn next_turn(&mut self) {
        self.end_turn();
        self.free_disk();
        (self.turn, self.is_turn_over) = (self.turn + 1, false);
        self.agent.hear(json!({ "type": "turnStart", "turn": self.turn }));
        self.agent.say("Go on with the work.");
    }

    /// Kills dsh at its write number `writes`, or after `work`, and starts it again.
    pub(super) fn killed_at<T>(&mut self, writes: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        self.end_job();
        self.wait_for_closing_calls();
        let scratch = self.agent.scratch();
        faults::kill_after(writes, &scratch);
        let result = work(self);
        self.unload();
        faults::revive(&scratch);
        self.start_again();
        result
    }

    pub(super) fn restart(&mut self) {
        self.end_job();
        self.unload();
        self.start_again();
    }

    fn unload(&self) {
        self.agent.engine.close();
        crate::sys::writer::finish();
    }

    fn start_again(&mut self) {
        self.agent = self.agent.another_dsh();
        // dsh replays the conversation.
        for _ in 0..self.turn {
            self.agent.say("Go on with the work.");
        }
        self.next_turn();
    }

    /// The file that `edit` gives new text, and that text.
    pub(super) fn text_after(
        &mut self,
        edit: Edit,
        author: &str,
    ) -> Option<(&'static str, String)> {
        let (Edit::Line(file, _) | Edit::Break(file, _) | Edit::Mend(file)) = edit else {
            return None;
        };
        let (text, truth) = (self.agent.file(file).unwrap_or_default(), &mut self.truth);
        let mut lines: Vec<_> = lines_of(&text).map(str::to_owned).collect();
        lines.resize_with(LINES, || truth.fresh_line(author, false));
        for (place, line) in lines.iter_mut().enumerate() {
            match edit {
                Edit::Line(_, at) if at == place => *line = truth.fresh_line(author, false),
                Edit::Break(_, at) if at == place => *line = truth.fresh_line(author, true),
                Edit::Mend(_) if line.contains(ERROR) => *line = truth.fresh_line(author, false),
                _ => {}
            }
        }
        Some((file, lines.concat()))
    }

    pub(super) fn apply(&mut self, edit: Edit, author: &str) {
        if let Some((file, text)) = self.text_after(edit, author) {
            return self.agent.save(file, text);
        }
        let root = self.agent.root();
        let [from, to] = edit.files().map(|file| root.join(file));
        let delete = || as_writable(&from, || fs::remove_file(&from));
        // A program may well find no such file.
        let _ = match edit {
            Edit::Move(..) => as_writable(&to, || fs::rename(&from, &to)),
            Edit::Copy(..) => as_writable(&to, || fs::copy(&from, &to)).map(drop),
            Edit::Delete(_) => delete(),
            Edit::Respell(_) | Edit::RespellLib => {
                let ([old, new], aside) = (self.spellings(edit), root.join("aside"));
                fs::rename(root.join(old), &aside).and_then(|()| fs::rename(aside, root.join(new)))
            }
            Edit::Remake(file, line) => {
                let [_, new] = self.spellings(edit);
                let (_, text) = self.text_after(Edit::Line(file, line), author).unwrap();
                delete().map(|()| self.agent.save(new, text))
            }
            Edit::Protect(_) => from
                .metadata()
                .and_then(|found| set_read_only(&from, !found.permissions().readonly())),
            _ => Ok(()),
        };
    }

    /// A call whose last scan is under way still counts as running.
    pub(super) fn wait_for_closing_calls(&self) {
        block_on(self.agent.engine.builder.sessions.get("root").closing.closed());
    }

    pub(super) fn as_person(&mut self, edit: Edit) {
        self.wait_for_closing_calls();
        let before = self.tree();
        self.apply(edit, PERSON);
        self.has_person_respelled |=
            matches!(edit, Edit::Respell(_) | Edit::RespellLib | Edit::Remake(..));
        self.truth.note_save(&before, &self.tree());
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.free_disk();
    }
}
