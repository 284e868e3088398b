//! Tells the agent of damage that parses, with a cure for each kind.

use super::messages as say;
use crate::check::damage::{self, Damage};
use crate::effects::host_tools::{self, ToolKind};
use crate::gates::{CallContext, Notice, Ran};
use crate::journal::Event;
use crate::ledger::change::Content;
use crate::ledger::{FileChange, Origin, Owner};
use crate::messages::Text;
use crate::sys::text::some_of;
use crate::workspace::disk;

const MAX_BYTES: u64 = 2 << 20;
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

/// Blocks on the disk.
pub(super) fn notices(cx: &CallContext, ran: &Ran) -> Vec<Notice> {
    let is_ours = |change: &&FileChange| {
        let is_text_sized = |side: &Content| side.version.size <= MAX_BYTES && !side.version.link;
        change.origin != Origin::Unknown
            && (change.named || !change.ignored)
            && !change.copied
            && !change.keeps_content()
            && change.after.as_ref().is_some_and(is_text_sized)
            && change.before.as_ref().is_none_or(is_text_sized)
    };
    let (mut notices, mut conflicted) = (Vec::new(), Vec::new());
    for change in ran.changes.files.iter().filter(is_ours).take(MAX_FILES) {
        let file = cx.workspace.real.join(&change.path);
        let Ok(after) = disk::head(&file, MAX_BYTES as usize) else { continue };
        let markers = damage::merge_markers(&after);
        let is_committed = change.after.is_some_and(|after| after.owner == Owner::Committed);
        let is_agents = change.origin == Origin::Agent && (change.named || !is_committed);
        if markers.is_empty() && !is_agents {
            continue;
        }
        let before = change.before.map(|before| ran.changes.bytes(change, &before));
        let had_markers =
            before.iter().flatten().any(|bytes| !damage::merge_markers(bytes).is_empty());
        let is_history = is_committed && change.origin == Origin::Git;
        if let Some(line) = markers.first().filter(|_| !had_markers && !is_history) {
            cx.state.update(|state| state.syntax.conflicted.put(change.path.clone(), cx.now()));
            conflicted.push((change.path.to_string(), *line));
        }
        if let Some(before) = before.flatten().filter(|_| is_agents && notices.len() < MAX_NOTICES)
        {
            let found = describe(cx, change, &before, &after);
            notices.extend(
                (!found.is_empty())
                    .then(|| Notice::new(Event::Damage, Text::lines(found)).about([&change.path])),
            );
        }
    }
    if !conflicted.is_empty() {
        let places = some_of(conflicted.iter().map(|(name, line)| format!("{name}:{line}")), 10);
        notices.push(
            Notice::new(Event::Damage, say::merge_markers(places))
                .about(conflicted.iter().map(|(name, _)| name)),
        );
    }
    notices
}

fn describe(cx: &CallContext, change: &FileChange, before: &[u8], after: &[u8]) -> Vec<Text> {
    let (name, call) = (&change.path, &cx.call.id);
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
fn cure(cx: &CallContext, file: &str, regex: &str, in_perl: &str, in_powershell: &str) -> String {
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
