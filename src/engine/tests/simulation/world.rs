//! Plays dsh, the agent's programs and the person. No two lines that it writes are the same, so
//! each line says who wrote it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::{Value, json};

use super::history::{Edit, FILES, Git, LINES, OTHERS_FILE, Route, Setup, Step, Stop};
use super::invariants;
use crate::context::Context;
use crate::engine::CallKey;
use crate::engine::tests::agent::{Agent, ToolCall, bash, from_json, script, tool, write};
use crate::sys::faults::{self, stopped_at};
use crate::sys::runtime::{block_on, lock};

/// By name, the text of each file.
pub(super) type Tree = BTreeMap<&'static str, String>;

pub(super) const ERROR: &str = "= =";

pub(super) struct World {
    pub agent: Agent,
    /// The lines that the person wrote while nothing ran, each with its file, until a call or a
    /// job moves or removes them.
    pub persons_lines: BTreeSet<(&'static str, String)>,
    /// What calls and undos have taken off the disk.
    pub displaced: BTreeSet<String>,
    /// The tree before each of the latest turns in which nothing but the agent's calls changed it.
    turn_starts: Vec<(u64, Tree)>,
    /// The last turn in which something else did.
    mixed_turn: u64,
    pub setup: Setup,
    lines_written: usize,
    turn: u64,
    job: Option<String>,
    /// Stop has been pressed, and dsh has yet to say that the turn has ended.
    is_stopping: bool,
}

impl World {
    pub(super) fn new(setup: Setup) -> Self {
        let check = json!({ "core/**": ["sh", "-c", format!("! grep -rqs '{ERROR}' core/*.py")] });
        let mut gate =
            json!({ "ledgerMaxBytes": if setup.is_store_small { 3000 } else { 1 << 30 } });
        if setup.has_checks {
            gate["criticalChecks"] = check;
        }
        let mut world = Self {
            agent: Agent::new(json!({ "policy-strict-gate": gate }), &[]),
            persons_lines: BTreeSet::new(),
            displaced: BTreeSet::new(),
            turn_starts: Vec::new(),
            mixed_turn: 0,
            setup,
            lines_written: 0,
            turn: 0,
            job: None,
            is_stopping: false,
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

    pub(super) fn context(&self) -> Context {
        block_on(self.agent.engine.builder.conversation(from_json(self.agent.place())))
    }

    /// An `Err` is a promise that the step has broken.
    pub(super) fn take(&mut self, step: Step) -> Result<(), String> {
        let before = self.tree();
        match step {
            // The person's hands are quicker than dsh's last event.
            Step::Person(edit) => self.as_person(edit),
            Step::PersonUndoes
            | Step::PersonUndoesAll
            | Step::Rewind
            | Step::RewindAndRedo
            | Step::KilledRewind(_) => {
                self.agent.hear(json!({ "type": "turnEnd" }));
                self.is_stopping = true;
                self.take_back(step)?;
            }
            _ => self.work(step)?,
        }
        let after = self.tree();
        self.persons_lines
            .retain(|(file, line)| after.get(file).is_some_and(|text| text.contains(line)));
        if !matches!(step, Step::Person(_)) {
            self.displaced.extend(
                before.values().filter(|old| !after.values().any(|new| new == *old)).cloned(),
            );
        }
        match step {
            Step::Call(..) if self.job.is_none() && self.mixed_turn != self.turn => {
                if before != after && self.turn_starts.last().is_none_or(|last| last.0 != self.turn)
                {
                    self.turn_starts.push((self.turn, before));
                }
            }
            Step::EndTurn(_) | Step::Restart | Step::Rewind => {}
            _ => (self.turn_starts, self.mixed_turn) = (Vec::new(), self.turn),
        }
        invariants::problems_are_listed(self)?;
        invariants::nothing_is_lost(self)
    }

    fn work(&mut self, step: Step) -> Result<(), String> {
        if self.is_stopping {
            self.next_turn();
        }
        // A program's change to an ignored file is left to the person, by design.
        let is_followed =
            |edit: Edit| self.setup.git != Git::IgnoresLib || !edit.files().contains(&"lib/c.py");
        match step {
            Step::Call(route, edit, stop)
                if is_followed(edit) || matches!(edit, Edit::Delete(_)) =>
            {
                lock(&self.agent.host.reviews).clear();
                let call =
                    self.call(route, edit, stop).filter(|_| stop.is_none() && self.job.is_none());
                call.map_or(Ok(()), |id| invariants::forecast_comes_true(self, &id))?;
            }
            Step::Call(_, edit, stop) => drop(self.call(Route::Command, edit, stop)),
            Step::KilledCall(writes, edit) => {
                self.killed_at(writes, |world| drop(world.call(Route::Command, edit, None)));
            }
            Step::Overlap(edit) if is_followed(edit) => self.overlap(edit),
            Step::StartJob if self.job.is_none() => self.start_job(),
            Step::Job(edit) if self.job.is_some() && is_followed(edit) => self.apply(edit, "job"),
            Step::EndJob => self.end_job(),
            Step::EndTurn(stop) => {
                let stopping = self.agent.engine.turn_stopping(from_json(self.agent.place()));
                stopped_at(stop.unwrap_or(usize::MAX), stopping);
                self.next_turn();
            }
            Step::Restart => self.restart(),
            Step::AgentUndoes => {
                let (before, (call, _)) =
                    (self.tree(), self.agent.begin(&tool("strict_undo", json!({}))));
                block_on(crate::app::run(&self.agent.engine, from_json(call.clone())));
                self.agent.end(call, json!({}));
                invariants::persons_edits_stay(self, &before)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Types `/guard` and `input`. Gives the answer, and whether that was a refusal.
    fn undo(&self, input: &str) -> Result<(String, bool), String> {
        let (before, said) = (self.tree(), self.agent.guard(input));
        invariants::persons_edits_stay(self, &before)?;
        let is_refused = said.starts_with("Nothing was changed");
        invariants::holds(!is_refused || self.tree() == before, "a refusal changed files", &said)?;
        Ok((said, is_refused))
    }

    fn take_back(&mut self, step: Step) -> Result<(), String> {
        let before = self.tree();
        match step {
            Step::Rewind => {
                let (said, is_refused) = self.undo("rewind")?;
                let Some((_, start)) = self.turn_starts.pop() else { return Ok(()) };
                if is_refused && self.setup.is_store_small {
                    self.turn_starts.clear();
                    return Ok(());
                }
                invariants::holds(
                    self.tree() == start,
                    "a rewind did not give the tree back",
                    &said,
                )
            }
            Step::RewindAndRedo => {
                self.undo("rewind")?;
                self.redo_to(&before)
            }
            Step::KilledRewind(writes) => {
                self.killed_at(writes, |world| drop(world.agent.guard("rewind")));
                self.agent.hear(json!({ "type": "turnEnd" }));
                self.is_stopping = true;
                self.redo_to(&before)
            }
            Step::PersonUndoesAll => {
                let cx = self.context();
                let records = cx.services.ledger.records_from(&cx.workspace.real);
                let mut calls = records.iter().rev().filter(|record| !record.is_undo());
                calls.try_for_each(|record| {
                    self.undo(&format!("undo --call {}", record.call.id)).map(drop)
                })
            }
            _ => self.undo("undo").map(drop),
        }
    }

    /// A rewind and its redo leave the tree as it was.
    fn redo_to(&self, before: &Tree) -> Result<(), String> {
        if self.tree() == *before {
            return Ok(());
        }
        let (said, is_refused) = self.undo("redo")?;
        let is_excused = is_refused && self.setup.is_store_small;
        invariants::holds(
            is_excused || self.tree() == *before,
            "a redo did not give the tree back",
            &said,
        )
    }

    fn killed_at(&mut self, writes: usize, work: impl FnOnce(&mut Self)) {
        self.end_job();
        let scratch = self.agent.root().parent().unwrap().to_owned();
        faults::kill_after(writes, &scratch);
        work(self);
        self.agent.engine.close();
        crate::sys::writer::finish();
        faults::revive(&scratch);
        self.start_again();
    }

    fn next_turn(&mut self) {
        self.agent.hear(json!({ "type": "turnEnd" }));
        (self.turn, self.is_stopping) = (self.turn + 1, false);
        self.agent.hear(json!({ "type": "turnStart", "turn": self.turn }));
        self.agent.say("Go on with the work.");
    }

    fn restart(&mut self) {
        self.end_job();
        self.agent.engine.close();
        crate::sys::writer::finish();
        self.start_again();
    }

    fn start_again(&mut self) {
        self.agent = self.agent.another_dsh();
        // dsh replays the conversation.
        for _ in 0..self.turn {
            self.agent.say("Go on with the work.");
        }
        self.next_turn();
    }

    fn fresh_line(&mut self, author: &str, is_broken: bool) -> String {
        self.lines_written += 1;
        format!("{author}_{} {} 1\n", self.lines_written, if is_broken { ERROR } else { "=" })
    }

    /// The file that `edit` gives new text, and that text.
    fn text_after(&mut self, edit: Edit, author: &str) -> Option<(&'static str, String)> {
        let (Edit::Line(file, _) | Edit::Break(file, _) | Edit::Mend(file)) = edit else {
            return None;
        };
        let text = self.agent.file(file).unwrap_or_default();
        let mut lines: Vec<_> = text.split_inclusive('\n').map(str::to_owned).collect();
        lines.resize_with(LINES, || self.fresh_line(author, false));
        for (place, line) in lines.iter_mut().enumerate() {
            match edit {
                Edit::Line(_, at) if at == place => *line = self.fresh_line(author, false),
                Edit::Break(_, at) if at == place => *line = self.fresh_line(author, true),
                Edit::Mend(_) if line.contains(ERROR) => *line = self.fresh_line(author, false),
                _ => {}
            }
        }
        Some((file, lines.concat()))
    }

    fn apply(&mut self, edit: Edit, author: &str) {
        if let Some((file, text)) = self.text_after(edit, author) {
            return self.agent.save(file, text);
        }
        let root = self.agent.root();
        // A program may well find no such file.
        let _ = match edit {
            Edit::Move(from, to) => fs::rename(root.join(from), root.join(to)),
            Edit::Copy(from, to) => fs::copy(root.join(from), root.join(to)).map(drop),
            Edit::Delete(file) => fs::remove_file(root.join(file)),
            _ => Ok(()),
        };
    }

    fn as_person(&mut self, edit: Edit) {
        // A call whose last scan is under way still counts as running.
        block_on(self.agent.engine.builder.sessions.get("root").closing.closed());
        let before = self.tree();
        self.apply(edit, "person");
        for (file, text) in self.tree().into_iter().filter(|_| self.job.is_none()) {
            let lines = text.split_inclusive('\n');
            let new = lines.filter(|line| before.get(file).is_none_or(|old| !old.contains(line)));
            self.persons_lines.extend(new.map(|line| (file, line.to_owned())));
        }
    }

    /// Gives its id, if it ran.
    fn call(&mut self, route: Route, edit: Edit, stop: Option<Stop>) -> Option<String> {
        let written = self.text_after(edit, "agent");
        let call = match (route, edit, &written) {
            (Route::Program, ..) => script("make"),
            (Route::Tool, _, Some((file, text))) => write(file, text),
            (_, _, Some((file, _))) => bash(&format!("./generate > {file}")),
            (_, Edit::Move(from, to), _) => bash(&format!("mv {from} {to}")),
            (_, Edit::Copy(from, to), _) => bash(&format!("cp {from} {to}")),
            _ => bash(&format!("rm {}", edit.files()[0])),
        };
        self.is_stopping = stop.is_some();
        let announced = self.admit(&call, stop)?;
        // A dsh that is dead starts no command.
        faults::about_to_write(&self.agent.root()).ok()?;
        let mut outcome = json!({});
        match written {
            Some(_) if call.tool == "write" => outcome = self.agent.execute(&call),
            Some((file, text)) => self.agent.save(file, text),
            None => self.apply(edit, "agent"),
        }
        let awaits = if let Some(Stop::After(awaits)) = stop { awaits } else { usize::MAX };
        let id = announced["id"].as_str().unwrap().to_owned();
        stopped_at(awaits, self.agent.engine.after(from_json(announced), from_json(outcome)));
        Some(id)
    }

    /// Takes a call through its first two hooks. `None` if it is not to run.
    fn admit(&mut self, call: &ToolCall, stop: Option<Stop>) -> Option<Value> {
        let announced = self.agent.announce(call);
        let (engine, call) = (&self.agent.engine, || from_json(announced.clone()));
        if let Some(Stop::Before(awaits)) = stop {
            stopped_at(awaits, engine.before(call()));
            engine.abandon(&CallKey::of(&call()));
            return None;
        }
        if !block_on(engine.before(call())).is_allow() {
            self.agent.end(announced, json!({ "isError": true }));
            return None;
        }
        if let Some(Stop::Start(awaits)) = stop {
            // A prompt of another plugin's makes the start scan again.
            self.agent.hear(json!({ "type": "prompted", "call": announced["id"] }));
            stopped_at(awaits, async { engine.start(call()) });
            engine.abandon(&CallKey::of(&call()));
            let key = json!({ "place": announced["place"], "id": announced["id"] });
            self.agent.end(key, json!({ "isError": true, "code": "ABORTED" }));
            return None;
        }
        engine.start(call());
        Some(announced)
    }

    fn overlap(&mut self, edit: Edit) {
        let own = self.admit(&script("make"), None);
        (self.agent.session, self.agent.root_session) = ("other", "other");
        self.agent.say("Write the other file.");
        let other = self.admit(&script("make other"), None);
        (self.agent.session, self.agent.root_session) = ("root", "root");
        self.apply(edit, "agent");
        self.apply(Edit::Line(OTHERS_FILE, 0), "other");
        for call in [other, own].into_iter().flatten() {
            self.agent.end(call, json!({}));
        }
    }

    fn start_job(&mut self) {
        let call = self.admit(&script("serve"), None).unwrap();
        let job = format!("job-{}", call["id"].as_str().unwrap());
        self.agent.end(call, json!({ "job": job }));
        self.job = Some(job);
    }

    fn end_job(&mut self) {
        if let Some(job) = self.job.take() {
            self.agent.engine.job_ended(job);
        }
    }
}
