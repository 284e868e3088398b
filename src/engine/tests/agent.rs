//! An agent in a scratch workspace. It stands in for dsh: it carries out what the engine allows.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::fake_host::{FakeHost, Reviewer};
use crate::context::{Context, Services};
use crate::engine::Engine;
use crate::engine::turn::report::Report;
use crate::sys::runtime::{block_on, lock};
use crate::workspace::{RealPath, disk, path};

pub(crate) const TASK: &str = "Tidy the project files.";

pub(crate) struct ToolCall {
    pub tool: &'static str,
    pub arguments: Value,
}

pub(crate) fn tool(tool: &'static str, arguments: Value) -> ToolCall {
    ToolCall { tool, arguments }
}

pub(crate) fn bash(command: &str) -> ToolCall {
    tool("bash", json!({ "command": command }))
}

/// A command that the guard cannot see into: another plugin's tool, which runs it.
pub(crate) fn script(command: &str) -> ToolCall {
    tool("script", json!({ "command": command }))
}

pub(crate) fn write(file: &str, content: &str) -> ToolCall {
    tool("write", json!({ "file_path": file, "content": content }))
}

pub(crate) fn read(file: &str) -> ToolCall {
    tool("read", json!({ "file_path": file }))
}

/// What the model got back for one call.
#[derive(Debug)]
pub(crate) struct Reply {
    /// `allow`, `ask` or `deny`.
    pub kind: String,
    pub reason: String,
    pub notices: String,
}

pub(crate) struct Agent {
    pub engine: Engine,
    pub host: Arc<FakeHost>,
    pub root_session: &'static str,
    /// The session that makes the next call. Any other than the root is a subagent of it.
    pub session: &'static str,
    /// How the person answers an approval prompt.
    pub approves: bool,
    pub persistent_shell: bool,
    /// The folder, from the root, that dsh was started in.
    pub starts_in: &'static str,
    /// The folder, from the root, that the session has walked into.
    pub stands_in: Option<&'static str>,
    /// Each call, with what the model was told of it.
    pub transcript: String,
    rows: Value,
    calls: usize,
    scratch: Arc<TempDir>,
}

/// An agent with this config in the row `policy-strict-gate`.
pub(crate) fn with_gate(config: Value, files: &[(&str, &str)]) -> Agent {
    Agent::new(json!({ "policy-strict-gate": config }), files)
}

pub(crate) fn from_json<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

pub(crate) fn set_read_only(file: &Path, is_read_only: bool) -> std::io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(is_read_only);
    fs::set_permissions(file, permissions)
}

/// Does `work` as a program does that is told to force its way past a read-only file.
pub(crate) fn as_writable<T>(file: &Path, work: impl FnOnce() -> T) -> T {
    let old = file.metadata().map(|found| found.permissions()).ok().filter(|old| old.readonly());
    let Some(old) = old else { return work() };
    set_read_only(file, false).unwrap();
    let result = work();
    // The work may have deleted it.
    let _ = fs::set_permissions(file, old);
    result
}

impl Agent {
    /// `rows` maps the id of a row to its config.
    pub(crate) fn new(rows: Value, files: &[(&str, &str)]) -> Self {
        Self::told(TASK, rows, files)
    }

    pub(crate) fn told(task: &str, rows: Value, files: &[(&str, &str)]) -> Self {
        let scratch = Arc::new(tempfile::tempdir().unwrap());
        fs::create_dir(scratch.path().join("ws")).unwrap();
        let agent = Self::mount(scratch, rows, task);
        for (name, text) in files {
            agent.save(name, text);
        }
        agent
    }

    fn mount(scratch: Arc<TempDir>, rows: Value, task: &str) -> Self {
        let host = Arc::new(FakeHost::default());
        let home = path::from_native(&scratch.path().join("home"));
        let mut services = Services::new(host.clone(), home, None);
        services.secrets.user_home = Some(path::from_native(&scratch.path().join("user")));
        let engine = Engine::new(services);
        let listed = rows.as_object().unwrap().iter();
        let listed = listed.map(|(id, config)| from_json(json!({ "id": id, "config": config })));
        engine.configure(&listed.collect::<Vec<_>>(), None);
        let agent = Self {
            engine,
            host,
            root_session: "root",
            session: "root",
            approves: true,
            persistent_shell: false,
            starts_in: "",
            stands_in: None,
            transcript: String::new(),
            rows,
            calls: 0,
            scratch,
        };
        agent.say(task);
        agent
    }

    /// Another engine on the same home and workspace, as a second or a restarted dsh has.
    pub(crate) fn another_dsh(&self) -> Self {
        let mut other = Self::mount(self.scratch.clone(), self.rows.clone(), TASK);
        other.calls = self.calls + 1000;
        other.persistent_shell = self.persistent_shell;
        other
    }

    pub(crate) fn root(&self) -> PathBuf {
        self.scratch.path().join("ws")
    }

    /// The root, as the engine names it.
    pub(crate) fn real_root(&self) -> RealPath {
        disk::resolve(&path::from_native(&self.root()))
    }

    /// The folder that holds the workspace and dsh's home.
    pub(crate) fn scratch(&self) -> PathBuf {
        self.scratch.path().to_owned()
    }

    pub(crate) fn data_dir(&self) -> PathBuf {
        self.scratch.path().join("home/rule-guard")
    }

    /// The person saves a file. One that is read-only stays so.
    pub(crate) fn save(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let file = self.root().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        as_writable(&file, || fs::write(&file, content)).unwrap();
    }

    /// Another program has the file open for writing, until the result is dropped.
    pub(crate) fn hold(&self, name: &str) -> fs::File {
        let file = self.root().join(name);
        as_writable(&file, || fs::File::options().append(true).open(&file)).unwrap()
    }

    /// Another program has it open, and on Windows lets nobody else read it.
    pub(crate) fn lock(&self, name: &str) -> fs::File {
        let mut options = fs::File::options();
        #[cfg(windows)]
        std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0);
        options.read(true).open(self.root().join(name)).unwrap()
    }

    pub(crate) fn file(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.root().join(name)).ok()
    }

    /// The running calls go on for this long, with the files as they are now.
    pub(crate) fn pass_seconds(&self, seconds: u64) {
        let root = crate::workspace::Workspace::new(self.root().to_str().unwrap()).real;
        let tracker = self.engine.builder.services.ledger.tracker(&root);
        tracker.let_pass(std::time::Duration::from_secs(seconds));
    }

    pub(crate) fn hear(&self, event: Value) {
        self.engine.observe(self.session, vec![from_json(event)]);
    }

    pub(crate) fn say(&self, text: &str) {
        self.hear(json!({ "type": "message", "source": "user", "text": text }));
    }

    /// The turn ends, and the person's next message starts another.
    pub(crate) fn next_turn(&self, turn: u64) {
        self.hear(json!({ "type": "turnEnd" }));
        self.say("Go on with the next thing.");
        self.hear(json!({ "type": "turnStart", "turn": turn }));
    }

    /// Goes on in the conversation of this name.
    pub(crate) fn switch_to(&mut self, session: &'static str) {
        (self.session, self.root_session) = (session, session);
    }

    pub(crate) fn context(&self) -> Context {
        block_on(self.engine.builder.conversation(from_json(self.place())))
    }

    /// The report of the latest turn.
    pub(crate) fn report(&self) -> Report {
        Report::latest(&self.context()).unwrap()
    }

    /// The prompt of each review of a call so far.
    pub(crate) fn reviews(&self) -> Vec<String> {
        lock(&self.host.reviews).clone()
    }

    /// The prompt of each review of a whole turn so far.
    pub(crate) fn turn_reviews(&self) -> Vec<String> {
        lock(&self.host.turn_reviews).clone()
    }

    pub(crate) fn set_turn_reviewer(&self, reviewer: Reviewer) {
        *lock(&self.host.turn_reviewer) = reviewer;
    }

    pub(crate) fn set_reviewer(&self, reviewer: Reviewer) {
        *lock(&self.host.reviewer) = reviewer;
    }

    pub(crate) fn set_prompts(&self, on: bool) {
        *lock(&self.host.prompts) = on;
    }

    /// With the scratch folder's name taken out.
    pub(crate) fn portable(&self, text: &str) -> String {
        let scratch = self.scratch.path();
        text.replace(&path::from_native(scratch), "").replace(scratch.to_str().unwrap(), "")
    }

    pub(crate) fn place(&self) -> Value {
        let start: PathBuf = self.root().join(self.starts_in).components().collect();
        json!({
            "session": self.session,
            "root": self.root_session,
            "workspace": start,
            "cwd": self.stands_in.map_or(start.clone(), |folder| self.root().join(folder)),
            "persistentShell": self.persistent_shell, "webPort": 3080,
        })
    }

    /// The call as the host hands it over.
    pub(crate) fn announce(&mut self, call: &ToolCall) -> Value {
        let announced = self.next_call(call);
        self.calls += 1;
        announced
    }

    /// What the next [`Self::announce`] will give.
    pub(crate) fn next_call(&self, call: &ToolCall) -> Value {
        let id = format!("call-{}", self.calls + 1);
        json!({ "place": self.place(), "id": id, "tool": call.tool, "arguments": call.arguments })
    }

    pub(crate) fn call(&mut self, call: ToolCall) -> Reply {
        self.call_with(call, Self::execute)
    }

    /// A shell command that is not really run. `meanwhile` plays all that happens during it.
    pub(crate) fn during(&mut self, command: &str, meanwhile: impl FnOnce(&Self)) -> Reply {
        self.call_with(bash(command), |agent, _| {
            meanwhile(agent);
            json!({ "exitCode": 0 })
        })
    }

    /// Calls dsh's `edit`, which replaces the first `old` in the file.
    pub(crate) fn edit(&mut self, file: &str, old: &str, new: &str) -> Reply {
        let call = tool("edit", json!({ "file_path": file, "old_string": old, "new_string": new }));
        self.call_with(call, |agent, _| {
            let before = agent.file(file).unwrap();
            let after = before.replacen(old, new, 1);
            agent.save(file, &after);
            json!({ "before": before, "after": after })
        })
    }

    /// If the call is let through, `run` carries it out and gives its outcome.
    pub(crate) fn call_with(
        &mut self,
        call: ToolCall,
        run: impl FnOnce(&Self, &ToolCall) -> Value,
    ) -> Reply {
        let announced = self.announce(&call);
        let decision = json!(block_on(self.engine.before(from_json(announced.clone()))));
        let kind = decision["kind"].as_str().unwrap().to_owned();
        let reason = decision["reason"].as_str().unwrap_or_default().to_owned();
        if kind == "ask" {
            self.hear(json!({ "type": "prompted", "call": announced["id"] }));
        }
        if kind == "allow" || (kind == "ask" && self.approves) {
            assert_eq!(json!(self.engine.start(from_json(announced.clone())))["kind"], "allow");
        }
        let outcome = match kind.as_str() {
            "deny" => json!({ "isError": true, "output": reason }),
            "ask" if !self.approves => {
                json!({ "isError": true, "output": "the user rejected tool" })
            }
            _ => run(self, &call),
        };
        let notices = block_on(self.engine.after(from_json(announced), from_json(outcome)));
        let notices: Vec<_> = notices.into_iter().map(|notice| notice.text).collect();
        let notices = notices.join("\n");
        let arguments = crate::sys::text::cut(&call.arguments.to_string(), 90).into_owned();
        let told = format!("{reason}\n{notices}");
        let entry = format!("> {} {arguments}\n{kind}\n{}", call.tool, told.trim());
        self.transcript += &format!("{}\n\n", self.portable(entry.trim()));
        Reply { kind, reason, notices }
    }

    /// The first hook alone. Gives the call, and the kind of the decision.
    pub(crate) fn begin(&mut self, call: &ToolCall) -> (Value, String) {
        let announced = self.announce(call);
        let decision = json!(block_on(self.engine.before(from_json(announced.clone()))));
        (announced, decision["kind"].as_str().unwrap().to_owned())
    }

    /// The last hook alone. Gives the notices.
    pub(crate) fn end(&self, announced: Value, outcome: Value) -> String {
        let notices = block_on(self.engine.after(from_json(announced), from_json(outcome)));
        notices.into_iter().map(|notice| notice.text).collect::<Vec<_>>().join("\n")
    }

    /// The call leaves a job running, which is not really run. Gives the job's id.
    pub(crate) fn start_job(&mut self, call: &ToolCall) -> String {
        let (call, _) = self.begin(call);
        let job = call["id"].as_str().unwrap().to_owned();
        self.end(call, json!({ "job": job }));
        job
    }

    /// The person saves `files` while a job that the agent has started runs, and then that ends.
    pub(crate) fn save_during_job(&mut self, command: &str, files: &[(&str, &str)]) {
        let job = self.start_job(&bash(command));
        for (name, text) in files {
            self.save(name, text);
        }
        self.engine.job_ended(job);
    }

    /// What the agent is sent back with.
    pub(crate) fn end_turn(&self) -> Option<String> {
        block_on(self.engine.turn_stopping(from_json(self.place()))).map(|notice| notice.text)
    }

    /// The person runs a command in the workspace.
    pub(crate) fn sh(&self, command: &str) -> String {
        let ran = self.execute(&bash(command));
        assert_eq!(ran["exitCode"], 0, "{command}: {}", ran["output"]);
        ran["output"].as_str().unwrap().to_owned()
    }

    /// The person types `/guard` and `input`.
    pub(crate) fn guard(&self, input: &str) -> String {
        let typed = from_json(json!({ "place": self.place(), "input": input }));
        let reply = json!(block_on(crate::app::command::run(&self.engine, typed)));
        reply["text"].as_str().unwrap().to_owned()
    }

    /// The person types the first `/guard` command that `text` offers.
    pub(crate) fn accept_offer(&self, text: &str) {
        self.guard(text.split_once("/guard ").unwrap().1.lines().next().unwrap());
    }

    pub(crate) fn execute(&self, call: &ToolCall) -> Value {
        let argument = |key: &str| call.arguments[key].as_str().unwrap();
        match call.tool {
            "bash" | "script" => {
                // By `PATH` alone. Windows would first look in its own folder, and find WSL's.
                let mut bash = Command::new(which::which("bash").unwrap());
                bash.args(["-c", argument("command")]).current_dir(self.root()).env("LC_ALL", "C");
                bash.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")]);
                for role in ["AUTHOR", "COMMITTER"] {
                    bash.env(format!("GIT_{role}_NAME"), "test")
                        .env(format!("GIT_{role}_EMAIL"), "test@example.com");
                }
                let ran = bash.output().unwrap();
                let output =
                    String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
                json!({ "exitCode": ran.status.code(), "output": output })
            }
            "write" => {
                let before = self.file(argument("file_path"));
                self.save(argument("file_path"), argument("content"));
                json!({ "before": before, "after": argument("content") })
            }
            _ => json!({}),
        }
    }

    /// The answer of one of the guard's own tools.
    pub(crate) fn use_tool(&mut self, name: &'static str, arguments: Value) -> Value {
        let call = self.announce(&tool(name, arguments));
        block_on(crate::app::run(&self.engine, from_json(call)))
    }

    pub(crate) fn counter(&mut self, name: &str) -> u64 {
        let status = self.use_tool("strict_gate_status", json!({}));
        let mut lines = status["counters"].as_array().unwrap().iter();
        let count = lines.find_map(|line| line.as_str()?.strip_prefix(name)?.strip_prefix(": "));
        count.unwrap().parse().unwrap()
    }

    /// Unloads the engine, and gives the audit log.
    pub(crate) fn close(&self) -> Vec<Value> {
        self.engine.close();
        crate::sys::writer::finish();
        let log = fs::read_to_string(self.data_dir().join("rule-guard.log")).unwrap();
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Unloads the engine, and gives the entries of the audit log that are of this event.
    pub(crate) fn close_and_find(&self, event: &str) -> Vec<Value> {
        self.close().into_iter().filter(|entry| entry["event"] == event).collect()
    }
}
