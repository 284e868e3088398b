//! Plays dsh's hooks and the agent's programs.

use serde_json::{Value, json};

use super::history::{Edit, OTHERS_FILE, Route, Stop};
use super::invariants::{self, Fault, Verdict};
use super::world::{Interruption, World};
use crate::engine::CallKey;
use crate::engine::tests::agent::{ToolCall, bash, from_json, script, write};
use crate::sys::faults::{self, stopped_at};
use crate::sys::runtime::{block_on, lock};

pub(super) fn id_of(announced: &Value) -> String {
    announced["id"].as_str().unwrap().to_owned()
}

impl World {
    /// Makes a call, and holds the guard to what it told the reviewer of it.
    pub(super) fn reviewed_call(
        &mut self,
        route: Route,
        edit: Edit,
        stop: Option<Stop>,
    ) -> Verdict {
        lock(&self.agent.host.reviews).clear();
        let before = self.tree();
        let Some(id) = self.call(route, edit, stop) else { return Ok(()) };
        self.wait_for_closing_calls();
        invariants::forecast_comes_true(self, &id, &before)
    }

    /// Gives its id, if it ran.
    pub(super) fn call(&mut self, route: Route, edit: Edit, stop: Option<Stop>) -> Option<String> {
        let written = self.text_after(edit, "agent");
        let call = match (route, edit, &written) {
            (Route::Program, ..) => script("make"),
            (Route::Tool, _, Some((file, text))) => write(file, text),
            (_, _, Some((file, _))) => bash(&format!("./generate > {file}")),
            (_, Edit::Move(from, to), _) => bash(&format!("mv {from} {to}")),
            (_, Edit::Copy(from, to), _) => bash(&format!("cp {from} {to}")),
            (_, Edit::Respell(_) | Edit::RespellLib, _) => {
                let [old, new] = self.spellings(edit);
                bash(&format!("mv {old} aside && mv aside {new}"))
            }
            (_, Edit::Remake(file, _), _) => {
                bash(&format!("rm {file} && ./generate > {}", self.spellings(edit)[1]))
            }
            (_, Edit::Protect(file), _) => bash(&format!("chmod u-w {file}")),
            _ => bash(&format!("rm {}", edit.files()[0])),
        };
        self.is_turn_over = stop.is_some();
        let announced = self.admit(&call, stop)?;
        // A dsh that is dead starts no command.
        if faults::about_to_write(&self.agent.root()).is_err() {
            self.interruptions.insert(Interruption::KillBeforeCommand);
            return None;
        }
        let mut outcome = json!({});
        match written {
            Some(_) if call.tool == "write" => outcome = self.agent.execute(&call),
            Some((file, text)) => self.agent.save(file, text),
            None => self.apply(edit, "agent"),
        }
        let awaits = if let Some(Stop::After(awaits)) = stop { awaits } else { usize::MAX };
        let id = id_of(&announced);
        let after = self.agent.engine.after(from_json(announced), from_json(outcome));
        if stopped_at(awaits, after).is_none() {
            self.interruptions.insert(Interruption::StopAfterCall);
        }
        Some(id)
    }

    /// Takes a call through its first two hooks. `None` if it is not to run.
    pub(super) fn admit(&mut self, call: &ToolCall, stop: Option<Stop>) -> Option<Value> {
        let announced = self.agent.announce(call);
        let (engine, call) = (&self.agent.engine, || from_json(announced.clone()));
        if let Some(Stop::Before(awaits)) = stop {
            if stopped_at(awaits, engine.before(call())).is_none() {
                self.interruptions.insert(Interruption::StopBeforeCall);
            }
            engine.abandon(&CallKey::of(&call()));
            return None;
        }
        if !block_on(engine.before(call())).is_allow() {
            self.agent.end(announced, json!({ "isError": true }));
            return None;
        }
        if let Some(Stop::Start) = stop {
            // A prompt of another plugin's makes the start scan again.
            self.agent.hear(json!({ "type": "prompted", "call": announced["id"] }));
            engine.start(call());
            engine.abandon(&CallKey::of(&call()));
            let key = json!({ "place": announced["place"], "id": announced["id"] });
            self.agent.end(key, json!({ "isError": true, "code": "ABORTED" }));
            return None;
        }
        engine.start(call());
        Some(announced)
    }

    /// Says whether the guard still answers for what the call changed. It need not, once it has
    /// told the person that this very call was killed.
    pub(super) fn killed_call(&mut self, writes: usize, edit: Edit) -> Result<bool, Fault> {
        self.resume();
        let before = self.tree();
        let ran = self.killed_at(writes, |world| world.call(Route::Command, edit, None));
        let Some(id) = ran.filter(|id| invariants::is_recorded_as_killed(self, id)) else {
            return Ok(true);
        };
        self.interruptions.insert(Interruption::KillBeforeRecord);
        self.truth.note_unchecked(&before, &self.tree());
        invariants::status_warns_of(self, &id).map(|()| false)
    }

    /// Runs `work` in the second conversation.
    pub(super) fn as_other<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.agent.switch_to("other");
        self.agent.say("Write the other file.");
        let result = work(self);
        self.agent.switch_to("root");
        result
    }

    pub(super) fn overlap(&mut self, edit: Edit) {
        let own = self.admit(&script("make"), None);
        let other = self.as_other(|world| world.admit(&script("make other"), None));
        self.apply(edit, "agent");
        self.apply(Edit::Line(OTHERS_FILE, 0), "other");
        for call in [other, own].into_iter().flatten() {
            self.agent.end(call, json!({}));
        }
    }

    pub(super) fn start_job(&mut self) {
        let call = self.admit(&script("serve"), None).unwrap();
        let job = format!("job-{}", id_of(&call));
        self.agent.end(call, json!({ "job": job }));
        self.job = Some(job);
    }

    pub(super) fn end_job(&mut self) {
        if let Some(job) = self.job.take() {
            self.agent.engine.job_ended(job);
        }
    }
}
