//! What is said of an undo: one sentence, then what was left and how to finish it, then the files.

use std::collections::BTreeMap;

use super::preview::{conflict_lines, is_secret, why_doubtful};
use super::{CommandOrigin, Undo, UndoResult, argument};
use crate::app::changes::{self, MAX_NAMED};
use crate::context::Context;
use crate::ledger::change::UndoKind;
use crate::ledger::undo::{self, Candidates, Cause, Left, PutBack, Tolerance, Undone};
use crate::ledger::{CallInfo, NetChange, Record};
use crate::messages::{Text, take_back as say};
use crate::sys::text::{cut, some_of};
use crate::workspace::RealPath;

/// Of one file's conflicts, and of the lines in each version. The GUI shows more.
const MAX_CONFLICTS: usize = 3;
const MAX_CONFLICT_LINES: usize = 5;
const MAX_LINE_CHARS: usize = 200;

type Files<'a> = BTreeMap<RealPath, Candidates<'a>>;

impl Undo<'_> {
    /// The answer, if the command finds no change to take back.
    pub(super) fn nothing_to_do(&self) -> Option<UndoResult> {
        let Self { cx, command, request, .. } = self;
        let is_bare_undo = command.kind == UndoKind::Undo && command.selection.is_bare();
        let mut lines = match command.kind {
            _ if !request.records.is_empty() => {
                if !is_bare_undo || request.records.iter().any(|record| !record.files.is_empty()) {
                    return None;
                }
                let notes = notes(cx, &request.records, &Undone::default());
                [vec![say::no_files_in_turn(self.subject().name)], notes].concat()
            }
            UndoKind::Undo => {
                let limitations = cx.state.read(|state| state.ledger_limitations.clone());
                [vec![say::nothing_to_undo()], limitations].concat()
            }
            UndoKind::Rewind if command.to.is_some() => vec![say::no_files_since()],
            UndoKind::Rewind => vec![say::nothing_to_rewind()],
            UndoKind::Redo => vec![say::nothing_to_redo()],
        };
        let Some(missing) = self.missing_note() else {
            return Some(UndoResult::unchanged(lines, false));
        };
        lines.splice(..1, [say::unchanged(missing)]);
        Some(UndoResult::unchanged(lines, command.shown.is_none()))
    }

    /// `call` is what the undo is recorded as.
    pub(super) fn answer(
        &self,
        undone: Undone,
        tolerance: &Tolerance,
        call: Option<CallInfo>,
        origin: CommandOrigin,
    ) -> UndoResult {
        let (cx, files) = (self.cx, &self.request.candidates(self.timeline));
        let mut lines = vec![self.sentence(&undone)];
        let is_redo = self.subject().is_redo;
        // The preview has said all the rest.
        if let Tolerance::Shown(shown) = tolerance {
            let news = undone.left.iter().filter(|left| !shown.contains(&left.file));
            lines.extend(news.map(|left| left_line(cx, left)));
            let falls_short = lines.len() > 1;
            lines.extend(self.kept_yours(&undone).filter(|_| count(&undone).is_some()));
            lines.extend(new_owners(cx, &undone));
            let notes = lines.clone();
            return UndoResult { undone, call, is_redo, lines, notes, falls_short };
        }
        for left in &undone.left {
            lines.push(left_line(cx, left));
            if !files.get(&left.file).is_some_and(|candidates| is_secret(cx, candidates)) {
                lines.extend(both_versions(cx, left));
            }
        }
        let missing = self.missing_note();
        let unchanged_paths = self.paths_without_changes(files);
        let is_undo = self.command.kind == UndoKind::Undo;
        let falls_short =
            missing.is_some() || undone.left.iter().any(|left| is_undo || left.blocks());
        let mut notes = self.ways_to_finish(&undone, origin);
        notes.extend(missing.into_iter().chain(unchanged_paths));
        let has_changed = count(&undone).is_some();
        if !undone.is_refused {
            notes.extend(self.kept_yours(&undone).filter(|_| has_changed));
            notes.extend(self.doubtful(&undone, files, origin));
            notes.extend(self::notes(cx, &self.request.records, &undone));
        }
        lines.extend_from_slice(&notes);
        if undone.is_refused || (!has_changed && !undone.kept_mine.is_empty()) {
            notes.insert(0, self.sentence(&undone));
        }
        lines.extend(file_lines(cx, &undone, self.command.is_dry_run));
        lines.extend(self.hunks_to_choose_from(files));
        if let Some(CallInfo { id, .. }) =
            call.as_ref().filter(|_| undone.is_recorded && has_changed)
        {
            if self.request.undoing.kind != UndoKind::Redo {
                lines.push(say::how_to_redo(origin.program));
            } else if undone.changed.iter().any(|one| one.is_forced) {
                lines.push(say::how_to_reverse(format!("{} undo", origin.program), id));
            }
        }
        UndoResult { undone, call, is_redo, lines, notes, falls_short }
    }

    fn sentence(&self, undone: &Undone) -> Text {
        let subject = self.subject();
        let (name, count) = (subject.name, count(undone));
        if let Some(kept) = self.kept_yours(undone).filter(|_| count.is_none()) {
            let is_finished = !self.request.undoing.closes.is_empty()
                && !self.command.is_dry_run
                && !undone.left.iter().any(Left::is_unfinished);
            return if is_finished { say::done_with(kept, name) } else { kept };
        }
        match (count, subject.is_redo, self.command.is_dry_run) {
            (_, true, _) if undone.is_refused => say::redo_refused(name),
            _ if undone.is_refused => say::refused(name),
            (None, true, _) => say::no_file_brought_back(name),
            (None, false, _) => say::no_file_taken_back(name),
            (Some(count), false, false) => say::took_back(count, name),
            (Some(count), false, true) => say::would_take_back(count, name),
            (Some(count), true, false) => say::brought_back(count, name),
            (Some(count), true, true) => say::would_bring_back(count, name),
        }
    }

    fn kept_yours(&self, undone: &Undone) -> Option<Text> {
        let files = list(self.cx, undone.kept_mine.iter())?;
        Some(if self.command.is_dry_run {
            say::would_keep_yours(files)
        } else {
            say::kept_yours(files)
        })
    }

    /// The flags by which the same command gets past what it had to leave.
    fn ways_to_finish(&self, undone: &Undone, origin: CommandOrigin) -> Vec<Text> {
        let word = |among: &dyn Fn(&Left) -> bool| {
            let mut files = undone.left.iter().filter(|left| among(left));
            let first = argument(self.cx, origin.folder, &files.next()?.file);
            Some(if files.next().is_none() { first } else { "PATH".to_owned() })
        };
        let can_merge =
            |left: &Left| matches!(&left.cause, Cause::Conflict(one) if !one.places.is_empty());
        let mut ways = Vec::new();
        ways.extend(word(&can_merge).map(say::how_to_keep_mine));
        ways.extend(word(&|left| matches!(left.cause, Cause::Conflict(_))).map(say::how_to_force));
        if self.command.selection.is_bare() {
            ways.extend(word(&Left::is_unfinished).map(say::how_to_skip));
        }
        if undone.is_refused {
            ways.push(say::how_to_do_the_rest());
        }
        ways
    }

    /// `undo a b` must not pass over `b` in silence.
    fn paths_without_changes(&self, files: &Files) -> Option<Text> {
        let has_folder = |named: &undo::NamedPath| {
            let holds = |record: &&Record| {
                let mut folders = record.folders.iter();
                folders.any(|one| named.path.means(&record.workspace.join(&one.path)))
            };
            named.records.iter().any(holds)
        };
        let unchanged =
            self.request.paths.iter().filter(|named| {
                !files.keys().any(|file| named.path.means(file)) && !has_folder(named)
            });
        list(self.cx, unchanged.map(|named| &named.path)).map(say::nothing_in)
    }

    /// One line for each call during which doubtful changes were made.
    fn doubtful(&self, undone: &Undone, files: &Files, origin: CommandOrigin) -> Vec<Text> {
        let mut groups = Vec::<(Text, Vec<(&RealPath, &Record)>)>::new();
        for file in &undone.doubtful {
            let Some((record, change)) = files.get(file).and_then(|one| one.doubtful.last()) else {
                continue;
            };
            let why = why_doubtful(record, change);
            match groups.iter_mut().find(|(other, _)| *other == why) {
                Some((_, group)) => group.push((file, record)),
                None => groups.push((why, vec![(file, record)])),
            }
        }
        let line = |(why, group): (Text, Vec<(&RealPath, &Record)>)| {
            let names = list(self.cx, group.iter().map(|(file, _)| *file)).unwrap_or_default();
            let command = self.how_to_pick(&group, undone, origin);
            match group.len() {
                1 => say::doubtful_kept(names, why, command),
                _ => say::several_doubtful_kept(names, why, command),
            }
        };
        groups.into_iter().map(line).collect()
    }

    /// The command that takes back the doubtful change to one of these files. Of several, some are
    /// likely to be the person's, so it leaves the path for them to fill in.
    fn how_to_pick(
        &self,
        group: &[(&RealPath, &Record)],
        undone: &Undone,
        origin: CommandOrigin,
    ) -> String {
        let path = match group {
            [(file, _)] => argument(self.cx, origin.folder, file),
            _ => "PATH".to_owned(),
        };
        // By its path alone, `undo` finds the last turn with a change to the file, and in that the
        // agent's change before a doubtful one.
        let is_found_by_path = |(file, record): &(&RealPath, &Record)| {
            let is_chosen =
                |one: &Record| self.request.records.iter().any(|own| own.name == one.name);
            let later = self.timeline.records.iter().filter(|one| one.name > record.name);
            let mut others = later.filter(|one| !one.is_undo() && !is_chosen(one));
            undone.left.iter().all(|left| left.file != **file)
                && !others.any(|one| self.timeline.stands_under(one, file))
        };
        let is_done = !self.command.is_dry_run && self.command.choices.hunks.is_empty();
        if is_done && group.len() <= MAX_NAMED && group.iter().all(is_found_by_path) {
            return format!("{} undo {path}", origin.program);
        }
        let mut calls: Vec<_> = group.iter().map(|(_, record)| &record.call.id).collect();
        calls.sort();
        calls.dedup();
        let calls: Vec<_> = calls.iter().map(|id| format!("--call {id}")).collect();
        format!("{} undo {} {path} --also {path}", origin.program, calls.join(" "))
    }

    /// A dry run shows the hunks of each file that it names, with their ids.
    fn hunks_to_choose_from(&self, files: &Files) -> Vec<Text> {
        let mut lines = Vec::new();
        for named in self.request.paths.iter().filter(|_| self.command.is_dry_run) {
            let is_named = |file: &RealPath| named.path.means(file) && file.means(&named.path);
            let exact = files.get_key_value(&named.path);
            let Some((file, candidates)) =
                exact.or_else(|| files.iter().find(|(file, _)| is_named(file)))
            else {
                continue;
            };
            let steps =
                if candidates.is_picked { &candidates.doubtful } else { &candidates.default };
            let net = NetChange { file: file.clone(), steps: steps.clone() };
            let Ok(texts) = changes::texts(self.cx, &net) else { continue };
            for (id, text) in
                undo::standing_hunks(self.timeline, &net, &texts).into_iter().flatten()
            {
                lines.push(say::hunk(self.cx.workspace.label(&net.file), id));
                lines.extend(text.lines().map(|line| Text::same(cut(line, MAX_LINE_CHARS))));
            }
        }
        lines
    }
}

/// How much went back, if anything did.
fn count(undone: &Undone) -> Option<Text> {
    let has_part = undone.changed.iter().any(|one| one.is_part);
    match (undone.files().count(), undone.folders) {
        (0, 0) => None,
        (0, 1) => Some(say::one_folder()),
        (0, folders) => Some(say::folders(folders)),
        (1, _) if has_part => Some(say::part_of_one_file()),
        (1, _) => Some(say::one_file()),
        (files, _) if has_part => Some(say::parts_of_files(files)),
        (files, _) => Some(say::files(files)),
    }
}

fn list<'a>(cx: &Context, files: impl Iterator<Item = &'a RealPath>) -> Option<String> {
    let names = some_of(files.map(|file| cx.workspace.label(file)), MAX_NAMED);
    (!names.is_empty()).then_some(names)
}

fn list_changed(cx: &Context, undone: &Undone, which: impl Fn(&PutBack) -> bool) -> Option<String> {
    list(cx, undone.changed.iter().filter(|one| which(one)).map(|one| &one.file))
}

pub(in crate::app) fn names(cx: &Context, undone: &Undone) -> String {
    list_changed(cx, undone, |_| true).unwrap_or_default()
}

fn left_line(cx: &Context, left: &Left) -> Text {
    say::left(cx.workspace.label(&left.file), &left.why)
}

fn both_versions(cx: &Context, left: &Left) -> Vec<Text> {
    let Cause::Conflict(conflict) = &left.cause else { return Vec::new() };
    let quoted = |text: &str| {
        let mut lines: Vec<_> = text.lines().take(MAX_CONFLICT_LINES + 1).collect();
        if let Some(extra) = lines.get_mut(MAX_CONFLICT_LINES) {
            *extra = "…";
        }
        let line = |line: &&str| Text::same(format!("    | {}", cut(line, MAX_LINE_CHARS)));
        if lines.is_empty() { vec![say::no_lines()] } else { lines.iter().map(line).collect() }
    };
    let mut lines = Vec::new();
    for place in conflict.places.iter().take(MAX_CONFLICTS) {
        let place = conflict_lines(cx, &left.file, place);
        lines.push(say::your_version(place.line));
        lines.extend(quoted(&place.mine));
        lines.push(say::restored_version());
        lines.extend(quoted(&place.restored));
    }
    if conflict.places.len() > MAX_CONFLICTS {
        lines.push(say::more_conflicts(conflict.places.len() - MAX_CONFLICTS));
    }
    lines
}

fn new_owners(cx: &Context, undone: &Undone) -> Option<Text> {
    list_changed(cx, undone, |one| one.has_new_owner).map(say::new_owner)
}

/// What an undo of `records` cannot put back as it was, beside the files that it leaves.
pub(super) fn notes(cx: &Context, records: &[&Record], undone: &Undone) -> Vec<Text> {
    let mut notes = Vec::new();
    if records.iter().any(|record| record.moved_head && !record.only_committed) {
        notes.push(say::moved_head());
    }
    // What was staged before a commit is in that commit.
    let mut since_commit = records.iter().rev().take_while(|record| !record.only_committed);
    if since_commit.any(|record| record.moved_index) {
        notes.push(say::moved_index());
    }
    let calls = records.iter().filter(|record| !record.is_undo());
    notes.extend(calls.flat_map(|record| changes::lasting_effects(cx, record)));
    notes.extend(list_changed(cx, undone, |one| one.needs_install).map(say::reinstall));
    notes.extend(list_changed(cx, undone, |one| one.was_hard_linked).map(say::hard_links));
    notes.extend(new_owners(cx, undone));
    notes
}

fn file_lines(cx: &Context, undone: &Undone, is_dry_run: bool) -> Vec<Text> {
    let line = |one: &PutBack| {
        let name = cx.workspace.label(&one.file);
        let from = one.comes_from.as_ref().map(|file| cx.workspace.label(file));
        let line = match (from, one.exists, is_dry_run) {
            (Some(from), _, false) => say::moved(from, name),
            (Some(from), _, true) => say::would_move(from, name),
            (None, true, false) => say::restored(name),
            (None, false, false) => say::removed(name),
            (None, true, true) => say::would_restore(name),
            (None, false, true) => say::would_remove(name),
        };
        match one {
            PutBack { is_forced: true, .. } => say::over_your_version(line),
            PutBack { is_merged: true, .. } => say::keeping_edits(line),
            _ => line,
        }
    };
    undone.files().map(line).collect()
}

/// What `strict_undo` did, the answer first. It quotes no file, and offers none of the choices that
/// only the person has.
pub(in crate::app) fn for_agent(cx: &Context, records: &[&Record], undone: &Undone) -> Vec<Text> {
    let mut lines = vec![count(undone).map_or_else(say::agent_took_nothing, say::agent_took_back)];
    lines.extend(undone.left.iter().map(|left| left_line(cx, left)));
    lines.extend(list(cx, undone.doubtful.iter()).map(say::may_be_the_users));
    lines.extend(notes(cx, records, undone));
    lines.extend(file_lines(cx, undone, false));
    lines
}
