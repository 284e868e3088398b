//! The commands that the person has freed from review in a project, with `/guard allow always`.
//! Each is a file `grants/<hash of the project>/<hash of the command>.json`, in format 1.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::context::{CallContext, Context};
use crate::effects::targets::Targets;
use crate::effects::{self, Environment, Granted};
use crate::messages::{Text, grants as say};
use crate::sys::call::{Call, Place};
use crate::sys::private;
use crate::sys::text::{Digest, digest};
use crate::workspace::{disk, path};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct LastingGrant {
    format: u32,
    pub command: Granted,
    /// Of the scripts and targets that the command names, as they were when it was granted.
    scripts: Digest,
}

fn folder(cx: &Context) -> String {
    cx.services.data_dir.file(&format!("grants/{:.32}", digest([&*cx.workspace.project])))
}

fn file(cx: &Context, command: &Granted) -> String {
    format!("{}/{:.32}.json", folder(cx), digest([&command.folder, &command.line]))
}

/// What is on another machine cannot be compared, so no grant holds there.
pub(crate) fn all(cx: &Context) -> Vec<LastingGrant> {
    let folder = folder(cx);
    let read = |name: &String| {
        let bytes = std::fs::read(path::child(&folder, name)).ok()?;
        serde_json::from_slice::<LastingGrant>(&bytes).ok().filter(|grant| grant.format == FORMAT)
    };
    let mut grants: Vec<_> = disk::names_in(&folder).iter().filter_map(read).collect();
    grants.retain(|_| !cx.is_remote());
    grants.sort_by(|one, other| one.command.line.cmp(&other.command.line));
    grants
}

/// Those in force that may bear on the call.
pub(crate) fn for_call(cx: &CallContext) -> Vec<Granted> {
    let (line, mut commands) = (cx.call.text("command").unwrap_or_default(), Vec::new());
    for grant in all(cx) {
        let program = grant.command.line.split_whitespace().next().unwrap_or_default();
        if line.contains(program) && !grant.has_lapsed(cx) {
            commands.push(grant.command);
        }
    }
    commands
}

pub(crate) fn give(cx: &Context, command: Granted) -> io::Result<()> {
    let grant = LastingGrant { format: FORMAT, scripts: scripts(cx, &command), command };
    private::replace_json(file(cx, &grant.command), &grant)
}

impl LastingGrant {
    fn has_lapsed(&self, cx: &Context) -> bool {
        scripts(cx, &self.command) != self.scripts
    }

    /// Its line in a list of grants.
    pub(crate) fn listed(&self, cx: &Context) -> Text {
        let line = &self.command.line;
        if self.has_lapsed(cx) { say::lapsed(line) } else { say::allowed(say::of_lasting(line)) }
    }

    pub(crate) fn revoke(&self, cx: &Context) -> io::Result<()> {
        private::remove(file(cx, &self.command))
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
    {
        let files = effects.scripts.iter().map(|file| std::fs::read(file).unwrap_or_default());
        let targets = Targets::of(&cx.workspace, &effects.runs).into_iter().map(definition);
        digest(files.chain(targets.map(String::into_bytes)))
    }
}
