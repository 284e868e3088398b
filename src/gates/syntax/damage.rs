//! Tells the agent of damage that parses, with a cure for each kind.

use super::messages as say;
use crate::check::damage::{self, Damage};
use crate::context::{CallContext, Context};
use crate::effects::host_tools::{self, ToolKind};
use crate::gates::{Notice, Ran};
use crate::journal::Event;
use crate::ledger::change::Content;
use crate::ledger::{Attribution, FileChange, Owner};
use crate::messages::Text;
use crate::workspace::disk;

pub(super) const MAX_BYTES: u64 = 2 << 20;
/// Files compared after one call, and those of them that get a notice.
const MAX_FILES: usize = 500;
const MAX_NOTICES: usize = 5;
/// A shorter tail is not worth a notice.
const LEAST_TAIL: usize = 5;
const BOM_IN_POWERSHELL: &str = "$([char]0xEF)$([char]0xBB)$([char]0xBF)";
const CONVERTERS: [&str; 5] = ["iconv", "recode", "dos2unix", "unix2dos", "git"];

/// Remembers which files the agent has read only the start of.
pub(super) fn note_reads(cx: &CallContext, ran: &Ran) {
    for target in &cx.effects.reads {
        cx.session.with(|live| match ran.outcome.read.filter(|read| read.last < read.total) {
            Some(read) => {
                let reached = live.read_in_part.get_or_insert_mut(target.path.clone(), || 0);
                *reached = read.last.max(*reached);
            }
            None if ran.outcome.read.is_some() || cx.effects.shell => {
                live.read_in_part.pop(&target.path);
            }
            None => {}
        });
    }
}

/// Whether the change gave new text to a file of the project that is small enough to compare.
pub(super) fn is_comparable(change: &FileChange) -> bool {
    let is_text_sized = |side: &Content| side.version.size <= MAX_BYTES && !side.version.link;
    (change.named || !change.ignored)
        && !change.copied
        && !change.keeps_content()
        && change.after.as_ref().is_some_and(is_text_sized)
        && change.before.as_ref().is_none_or(is_text_sized)
}

pub(super) fn notices(cx: &CallContext, ran: &Ran) -> Vec<Notice> {
    let is_agents = |change: &&FileChange| {
        let is_committed = change.after.is_some_and(|after| after.owner == Owner::Committed);
        change.attribution() == Attribution::Agent
            && (change.named || !is_committed)
            && is_comparable(change)
    };
    let notice = |change: &FileChange| {
        let before = ran.changes.bytes(change, &change.before?)?;
        let after = disk::head(&cx.workspace.real.join(&change.path), MAX_BYTES as usize).ok()?;
        let found = Some(describe(cx, change, &before, &after)).filter(|found| !found.is_empty());
        Some(Notice::new(Event::Damage, Text::lines(found?)).about([&change.path]))
    };
    let own = ran.changes.files.iter().filter(is_agents).take(MAX_FILES);
    own.filter_map(notice).take(MAX_NOTICES).collect()
}

fn describe(cx: &CallContext, change: &FileChange, before: &[u8], after: &[u8]) -> Vec<Text> {
    let (name, call) = (&change.path, &cx.id);
    let converts = cx.effects.runs.iter().any(|run| CONVERTERS.contains(&run.program.as_str()));
    // A command that changes nothing else is meant to do that, as the cure itself is.
    let only_flips =
        || cx.effects.shell && change.named && damage::differ_in_line_ends_alone(before, after);
    let file = cx.workspace.file(name);
    let mut texts = Vec::from_iter(
        unread_tail(cx, &file, before, after).map(|lost| say::tail_lost(name, lost, call)),
    );
    for found in damage::find(before, after) {
        texts.push(match found {
            Damage::Placeholder { line, text, lost } => {
                let text = if cx.is_secret(change) { "…" } else { &text };
                say::placeholder(name, line, text, lost, call)
            }
            Damage::Replacements { line } => say::replacements(name, line, call),
            _ if converts => continue,
            Damage::Encoding { from, to } => say::encoding(name, from, to, call),
            Damage::BomLost => {
                say::bom_lost(name, cure(cx, &file, r"\A", r"\xEF\xBB\xBF", BOM_IN_POWERSHELL))
            }
            Damage::LineEnds { .. } if only_flips() => continue,
            Damage::LineEnds { were_crlf: true } => {
                say::line_ends(name, "CRLF", "LF", cure(cx, &file, r"\r?\n", r"\r\n", "`r`n"))
            }
            Damage::LineEnds { were_crlf: false } => {
                say::line_ends(name, "LF", "CRLF", cure(cx, &file, r"\r\n", r"\n", "`n"))
            }
        });
    }
    texts
}

/// A command that replaces bytes in a file, whatever its encoding.
fn cure(cx: &Context, file: &str, regex: &str, in_perl: &str, in_powershell: &str) -> String {
    if cx.workspace.windows {
        let file = file.replace('\'', "''");
        return format!(
            "$f = '{file}'; $e = [Text.Encoding]::GetEncoding(28591); \
            [IO.File]::WriteAllBytes($f, $e.GetBytes(($e.GetString([IO.File]::ReadAllBytes($f)) \
            -replace '{regex}', \"{in_powershell}\")))"
        );
    }
    format!(
        "perl -0777 -pi -e 's/{regex}/{in_perl}/g' {}",
        shlex::try_quote(file).unwrap_or_default()
    )
}

/// How many lines went from beyond the last that the agent has read.
fn unread_tail(cx: &CallContext, file: &str, before: &[u8], after: &[u8]) -> Option<usize> {
    let replaces = host_tools::find(&cx.call.tool).kind == ToolKind::Write
        || cx.effects.texts.contains_key(file);
    let read =
        cx.session.with(|live| live.read_in_part.peek(file).copied()).filter(|_| replaces)?;
    let [old, new] = [before, after].map(String::from_utf8_lossy);
    let kept: std::collections::HashSet<_> = new.lines().map(str::trim).collect();
    let (seen, unseen): (Vec<_>, Vec<_>) =
        old.lines().map(str::trim).enumerate().partition(|(index, _)| *index < read);
    // Only a line that the start lacks can show whether the tail is still there.
    let start: std::collections::HashSet<_> = seen.iter().map(|(_, line)| *line).collect();
    let telling: Vec<_> =
        unseen.iter().map(|(_, line)| *line).filter(|line| !start.contains(line)).collect();
    let lost = telling.iter().filter(|line| !kept.contains(*line)).count();
    (unseen.len() >= LEAST_TAIL && lost * 2 > telling.len()).then_some(unseen.len())
}
