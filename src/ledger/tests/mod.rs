//! The ledger, through the engine and on real files.

mod choices;
mod copies;
mod limits;
mod moves;
mod notes;
mod property;
mod recording;
mod rewinding;
mod spelling;
mod undoing;
mod unfollowed;
mod windows;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::tree::mode_of;
use super::{Record, Tracker};
use crate::engine::tests::agent::{Agent, script};
use crate::sys::private;
use crate::workspace::{disk, path};

/// All that stands under `root`: for each path, its mode and its bytes or where it leads.
fn snapshot(root: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let describe = |entry: walkdir::DirEntry| {
        let link =
            std::fs::read_link(entry.path()).map(|to| to.into_os_string().into_encoded_bytes());
        let bytes = link.or_else(|_| std::fs::read(entry.path())).unwrap_or_default();
        (
            entry.path().strip_prefix(root).unwrap().to_owned(),
            (mode_of(&entry.metadata().unwrap()), bytes),
        )
    };
    walkdir::WalkDir::new(root).into_iter().map(|entry| describe(entry.unwrap())).collect()
}

fn without_git(root: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let mut all = snapshot(root);
    all.retain(|path, _| path.components().all(|part| part.as_os_str() != ".git"));
    all
}

/// A repository with committed files, and the person's staged, unstaged, untracked and ignored
/// work.
fn project(rows: Value) -> Agent {
    let agent = Agent::new(rows, &[]);
    agent.sh("git init -q -b main && mkdir src && for f in a b c; do echo $f > src/$f.txt; done \
        && printf '.env\\nbuild/\\n' > .gitignore && git add . && git commit -qm first \
        && echo staged >> src/b.txt && git add src/b.txt && echo unstaged >> src/c.txt \
        && echo notes > notes.txt && mkdir empty && echo SECRET=1 > .env");
    agent
}

fn with_limits(limits: Value) -> Value {
    json!({ "policy-strict-gate": limits })
}

fn tracker(agent: &Agent) -> Arc<Tracker> {
    agent.engine.builder.services.ledger.tracker(&agent.real_root())
}

fn records(agent: &Agent) -> Vec<Record> {
    tracker(agent).records.since("")
}

/// Each recorded change as `verb path origin owner-before`.
fn recorded(agent: &Agent) -> Vec<String> {
    let changes = records(agent).into_iter().flat_map(|record| record.files);
    let line = |change: super::FileChange| {
        let owner = change.before.map(|before| format!(" {:?}", before.owner)).unwrap_or_default();
        let verb = super::change::verb(change.before, change.after);
        format!("{verb} {} {:?}{owner}", change.path, change.origin)
    };
    changes.map(line).collect()
}

/// The agent runs `command` in a turn of its own.
fn turn(agent: &mut Agent, command: &str) {
    agent.say(&format!("Please run {command}"));
    assert_eq!(agent.call(script(command)).kind, "allow");
    agent.end_turn();
}

fn says(agent: &Agent, input: &str, part: &str) {
    let said = agent.guard(input);
    assert!(said.contains(part), "`{input}` does not say `{part}`:\n{said}");
}

/// Waits until what a kill has left unfinished is no longer locked. A child that another test is
/// starting holds a copy of each open file, and so its lock, until it runs its own program.
fn wait_for_locks(agent: &Agent) {
    let folder = path::child(&tracker(agent).records.folder, "open");
    for name in disk::names_in(&folder) {
        let Ok(file) = File::open(path::child(&folder, &name)) else { continue };
        assert!(private::wait_for(Duration::from_mins(1), || file.try_lock()), "{name} is locked");
        // Closing it would leave this lock, too, to any child that has started meanwhile.
        let _ = file.unlock();
    }
}
