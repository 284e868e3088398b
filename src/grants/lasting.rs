//! The commands that the person has freed from review in a project, with `/guard allow always`.
//! Each is a file `grants/<hash of the project>/<hash of the command>.json`.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::config::store::StoredFile;
use crate::context::{CallContext, Context};
use crate::effects::host_tools::is_tool_pattern;
use crate::effects::targets::Targets;
use crate::effects::{self, Environment, Granted};
use crate::messages::{Text, grants as say};
use crate::sys::call::{Call, Place};
use crate::sys::text::{Digest, digest};

#[derive(Serialize, Deserialize)]
pub(crate) struct LastingGrant {
    pub command: Granted,
    /// Of the scripts and targets that the command names, as they were when it was granted.
    scripts: Digest,
}

fn folder(cx: &Context) -> String {
    cx.services.data_dir.file(&format!("grants/{:.32}", digest([&*cx.workspace.project])))
}

fn file<'a>(cx: &'a Context, command: &Granted) -> StoredFile<'a, LastingGrant> {
    let path = format!("{}/{:.32}.json", folder(cx), digest([&command.folder, &command.line]));
    StoredFile::at(&cx.services.data_dir, path)
}

/// What is on another machine cannot be compared, so no grant holds there.
pub(crate) fn all(cx: &Context) -> Vec<LastingGrant> {
    if cx.is_remote() {
        return Vec::new();
    }
    let files = StoredFile::<LastingGrant>::all_in(&cx.services.data_dir, &folder(cx));
    let mut grants: Vec<_> = files.iter().filter_map(|file| file.read().ok()).collect();
    grants.sort_by(|one, other| one.command.line.cmp(&other.command.line));
    grants
}

/// Those in force that may bear on the call.
pub(crate) fn for_call(cx: &CallContext) -> Vec<Granted> {
    let (line, mut commands) = (cx.call.text("command").unwrap_or_default(), Vec::new());
    for grant in all(cx) {
        let program = grant.command.line.split_whitespace().next().unwrap_or_default();
        if (line.contains(program) || grant.command.is_tool(&cx.call.tool)) && !grant.has_lapsed(cx)
        {
            commands.push(grant.command);
        }
    }
    commands
}

pub(crate) fn give(cx: &Context, command: Granted) -> io::Result<()> {
    let grant = LastingGrant { scripts: scripts(cx, &command), command };
    file(cx, &grant.command).write(&grant)
}

pub(crate) fn describe(line: &str) -> Text {
    if is_tool_pattern(line) { say::of_lasting_tool(line) } else { say::of_lasting(line) }
}

impl LastingGrant {
    fn has_lapsed(&self, cx: &Context) -> bool {
        scripts(cx, &self.command) != self.scripts
    }

    /// Its line in a list of grants.
    pub(crate) fn listed(&self, cx: &Context) -> Text {
        let line = &self.command.line;
        if self.has_lapsed(cx) { say::lapsed(line) } else { say::allowed(describe(line)) }
    }

    pub(crate) fn revoke(&self, cx: &Context) -> io::Result<()> {
        file(cx, &self.command).remove()
    }
}

fn scripts(cx: &Context, granted: &Granted) -> Digest {
    let call = Call {
        place: Place { cwd: granted.folder.clone(), ..Place::default() },
        tool: if cx.workspace.windows { "pwsh" } else { "bash" }.to_owned(),
        arguments: json!({ "command": granted.command() }),
        ..Call::default()
    };
    let effects = effects::of_call(&call, Environment::of(&cx.workspace));
    let definition = |targets: Targets| {
        let text = targets.text();
        let is_one_script = targets.file.ends_with(".json") && !targets.bodies_in(&text).is_empty();
        // Further arguments can name any other target.
        if granted.takes_more() && !is_one_script { text } else { targets.definition_in(&text) }
    };
    let files = effects.scripts.iter().map(|file| std::fs::read(file).unwrap_or_default());
    let targets = Targets::of(&cx.workspace, &effects.runs).into_iter().map(definition);
    digest(files.chain(targets.map(String::into_bytes)))
}
