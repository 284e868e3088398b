//! The end of a turn: open problems go back to the agent, the turn is reviewed as a whole, and what
//! stays open goes to the person.

use std::collections::{BTreeSet, HashSet};

use super::telling::tell_person;
use super::{later_saves, review};
use crate::context::Context;
use crate::engine::problems::{self, Listed};
use crate::engine::{action_history, notices, troubles};
use crate::gates::review::whole_turn;
use crate::gates::{Notice, Occasion};
use crate::journal::Event;
use crate::messages::{Text, config, ending as say};
use crate::project::Freshness;
use crate::session::problems::ProblemKind;
use crate::session::turn_notes::Rounds;
use crate::sys::call::HostNotice;
use crate::sys::text::some_of;
use crate::workspace::RealPath;

/// Of the open problems, this many are listed.
const MAX_LISTED: usize = 20;

/// What to send the agent back with, if anything.
pub(in crate::engine) async fn end(cx: &Context) -> Option<HostNotice> {
    // dsh may end with the turn, so what jobs have changed is recorded now.
    problems::refresh(cx, Freshness::Recent).await;
    // A subagent's work comes up when the root ends the turn, unless that has already happened.
    if !cx.is_subagent() {
        cx.root.with(|root| root.has_stopped = true);
        troubles::expire_warnings(cx);
    } else if !cx.is_in_earlier_turn() && !cx.root.with(|root| root.has_stopped) {
        return None;
    }
    // Even a turn that did nothing is the one that `status` reports.
    cx.note(|_| ());
    for file in cx.services.projects.ignored_files(&cx.workspace) {
        cx.warn_once(&config::rule_file_ignored(file));
    }
    later_saves::note(cx);
    let mut listed = problems::list(cx, Occasion::TurnEnd).await;
    let rounds = rounds(cx);
    let made = if rounds.turn == cx.turn() { rounds.made } else { 0 };
    let has_rounds = made < cx.config.finish_rounds;
    let to_mend = texts(&listed, |one| one.is_agents && one.is_known && !one.is_of_turn_review);
    if !to_mend.is_empty() && has_rounds && (made == 0 || rounds.has_changed_since) {
        return Some(send_back(cx, made, demand_mending(cx, to_mend, &listed)));
    }

    let (row, mut corrections) = (&cx.config.review_row, Vec::new());
    if row.enabled
        && row.broken.is_none()
        && let Some(turn) = review::material(cx, &listed)
    {
        corrections = whole_turn::review(cx, &turn).await;
        listed.retain(|one| one.kind != ProblemKind::OffGoal);
        problems::add_to_list(cx, ProblemKind::OffGoal, Occasion::TurnEnd, &mut listed).await;
    }
    let denial = texts(&listed, |one| one.is_agents && one.is_of_turn_review);
    let is_first = || {
        cx.note(|notes| {
            notes
                .review
                .as_mut()
                .is_some_and(|one| !std::mem::replace(&mut one.has_sent_back, true))
        })
    };
    if (!denial.is_empty() || !corrections.is_empty()) && has_rounds && is_first() {
        let mut lines = Vec::new();
        if !denial.is_empty() {
            // The denial may be of an old failure that the agent was asked to mend.
            let failing = texts(&listed, |one| one.kind == ProblemKind::FinishCheck);
            lines = demand_mending(cx, [denial, failing].concat(), &listed);
        }
        // Corrections are not noted as the guard's demands, which later reviews would go by: they
        // quote the agent's own words.
        return Some(send_back(cx, made, [lines, corrections].concat()));
    }
    tell_person(cx, &listed);
    None
}

fn texts(listed: &[Listed], which: impl Fn(&&Listed) -> bool) -> Vec<Text> {
    problems::texts(listed.iter().filter(which)).into_iter().take(MAX_LISTED).collect()
}

fn word(cx: &Context, event: Event, text: Text) -> HostNotice {
    notices::word(cx, cx.plain_entry(event), Notice::new(event, text))
}

fn rounds(cx: &Context) -> Rounds {
    if cx.is_subagent() {
        return cx.session.with(|live| live.rounds);
    }
    cx.state.read(|state| state.rounds)
}

fn set_rounds(cx: &Context, rounds: Rounds) {
    if cx.is_subagent() {
        return cx.session.with(|live| live.rounds = rounds);
    }
    cx.state.update(|state| state.rounds = rounds);
}

fn send_back(cx: &Context, made: usize, lines: Vec<Text>) -> HostNotice {
    set_rounds(cx, Rounds { turn: cx.turn(), made: made + 1, has_changed_since: false });
    cx.session.with(|live| live.has_stopped = false);
    word(cx, Event::SentBack, Text::lines(lines))
}

/// Words the demand, and notes it for later reviews. `problems` are the texts of some of `listed`.
fn demand_mending(cx: &Context, problems: Vec<Text>, listed: &[Listed]) -> Vec<Text> {
    action_history::note_send_back(cx, &problems);
    let told = listed.iter().filter(|one| problems.contains(&one.text));
    let has_failed_check = told.clone().any(|one| one.kind == ProblemKind::FinishCheck);
    let mut doubtful = with_doubtful_change(cx, told.filter_map(|one| one.path.as_ref()).collect());
    if has_failed_check {
        doubtful.extend(later_saves::since_last_good_run(cx));
    }
    let mut lines = vec![say::sent_back(Text::lines(problems))];
    if !doubtful.is_empty() {
        lines.push(say::do_not_revert(some_of(&doubtful, MAX_LISTED)));
    }
    lines
}

/// The names of those of `files` that someone else may have changed during the turn.
fn with_doubtful_change(cx: &Context, files: HashSet<&RealPath>) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for record in super::records_of(cx, cx.turn()) {
        let doubtful = record.files.iter().filter(|change| change.is_doubtful());
        let paths = doubtful.map(|change| record.workspace.join(&change.path));
        names.extend(
            paths.filter(|path| files.contains(path)).map(|path| cx.workspace.label(&path)),
        );
    }
    names
}

/// A call has changed files, so sending the agent back was not in vain.
pub(in crate::engine) fn note_change(cx: &Context) {
    if cx.state.read(|state| state.rounds.made > 0 && !state.rounds.has_changed_since) {
        cx.state.update(|state| state.rounds.has_changed_since = true);
    }
    cx.session.with(|live| live.rounds.has_changed_since = true);
}
