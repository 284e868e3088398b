//! A call that would stage or commit a secret goes to the person.

use std::collections::BTreeMap;
use std::time::Instant;

use super::copies::{MAX_BYTES, blob};
use super::say;
use super::verdict::{Gained, describe};
use crate::context::staging::{self, Taken};
use crate::context::{Acceptance, CallContext};
use crate::effects::{Run, Why};
use crate::gates::Objection;
use crate::journal::{Code, GateName};
use crate::messages::Text;
use crate::secrets::files::{self, FileKind};
use crate::sys::budget;
use crate::workspace::git::status::Files;
use crate::workspace::git::{Objects, Status};
use crate::workspace::{disk, path};

const MAX_NAMED: usize = 5;

pub(in crate::gates::rules) fn objection(cx: &CallContext) -> Option<Objection> {
    let mut found = cx.facts.staged_secrets.get_or_init(|| find(cx)).clone();
    // Whoever has allowed `git add` is not asked again at `git commit`.
    found.retain(|text| !cx.was_told(&[Acceptance::STAGING, text.english()]));
    if found.is_empty() {
        let reason = cx.effects.runs.iter().find_map(|run| in_message(cx, run))?;
        return Some(Objection::ask(
            GateName::HardRules,
            Code::StrictGuardSecret,
            reason,
            say::reword(),
        ));
    }
    let accepts = vec![Acceptance::Staging(found.clone())];
    if found.len() > MAX_NAMED {
        let more = found.split_off(MAX_NAMED).len();
        found.push(say::more_files(more));
    }
    let (code, reason) = (Code::StrictGuardSecret, Text::lines(found));
    Some(Objection {
        accepts,
        ..Objection::ask(GateName::HardRules, code, reason, say::leave_it_out())
    })
}

/// Why a commit's message would hold a secret, as far as the command's text tells.
fn in_message(cx: &CallContext, run: &Run) -> Option<Text> {
    if run.git_subcommand() != Some("commit") || run.has_flag(&["--dry-run"]) {
        return None;
    }
    let words: Vec<_> = run.arguments.iter().flatten().map(String::as_str).collect();
    let spelled = words.join("\n") + "\n" + &run.input;
    let secrets = Gained::by(cx, "", || None, spelled.as_bytes(), Instant::now()).not_for_git();
    if !secrets.is_empty() {
        return Some(say::message_holds(describe(cx, "", &secrets)));
    }
    let after_flag = words.iter().skip_while(|word| !matches!(**word, "-F" | "--file")).nth(1);
    if let Some(file) = after_flag.filter(|file| files::is_secret_file(file)) {
        return Some(say::message_reads(*file));
    }
    run.arguments.iter().find(|word| word.is_none())?;
    let (_, rest) = cx.call.text("command")?.split_once("commit")?;
    let feeds_message = |part: &&str| {
        (part.starts_with("git ") && part.contains(" commit "))
            || ["$(", "`"].iter().any(|start| rest.contains(&format!("{start}{part}")))
    };
    let reads = cx.effects.concerns.iter().filter(|concern| concern.why == Why::ReadsSecret);
    reads.map(|concern| concern.part.as_str()).find(feeds_message).map(say::message_reads)
}

/// One text for each file with which a secret would enter git.
fn find(cx: &CallContext) -> Vec<Text> {
    let mut found = Vec::new();
    if cx.is_remote() {
        return found;
    }
    for (status, runs) in staging::by_repository(cx) {
        // By name, whether git takes the file from the work tree and not from the index.
        let mut names = BTreeMap::new();
        for run in runs {
            let taken = Taken::by(&status, run).unwrap_or_else(|| Taken::at_most(&status, run));
            for name in taken.from_index {
                names.entry(name).or_insert(false);
            }
            names.extend(taken.from_work_tree.into_iter().map(|name| (name, true)));
        }
        if budget::has_cut_short() {
            found.push(say::stages_too_many());
        }
        let files: Vec<_> = names.keys().map(|name| path::child(&status.repo.root, name)).collect();
        cx.learn_secrets_in(&files);
        cx.note_commits(false);
        let (head, objects) = (status.head(), Objects::of(&status.repo));
        let repository = Repository { status, head, objects, began: Instant::now() };
        found.extend(
            names.iter().filter_map(|(name, fresh)| repository.secret_in(cx, name, *fresh)),
        );
    }
    found
}

struct Repository {
    status: Status,
    head: Files,
    objects: Objects,
    began: Instant,
}

impl Repository {
    fn secret_in(&self, cx: &CallContext, name: &str, is_from_work_tree: bool) -> Option<Text> {
        let file = path::child(&self.status.repo.root, name);
        // Each of these fails for a deletion.
        let content = if !is_from_work_tree {
            blob(&self.objects, self.status.staged.get(name)?.id)
        } else if path::to_native(&file).is_symlink() {
            return None;
        } else {
            disk::head(&file, MAX_BYTES).ok()?
        };
        let (label, committed) = (cx.workspace.label(&file), self.head.get(name));
        let is_secret_file = files::kind_of(&file) == Some(FileKind::Secret)
            || cx.project.secrets().any(|cover| cover.covers(&file));
        if is_secret_file && committed.is_none() {
            return Some(say::stages_file(label));
        }
        let before = || Some(blob(&self.objects, committed?.id));
        let secrets = Gained::by(cx, &file, before, &content, self.began).not_for_git();
        (!secrets.is_empty()).then(|| say::stages_value(label, describe(cx, &file, &secrets)))
    }
}
