//! The end of a turn: open problems go back to the agent, the turn is reviewed as a whole, and what
//! stays open goes to the person.

use super::report::Report;
use super::review;
use crate::context::{Context, Rounds};
use crate::engine::problems::{self, Listed};
use crate::engine::{action_history, notices, troubles};
use crate::gates::review::whole_turn;
use crate::gates::{Notice, Occasion};
use crate::journal::Event;
use crate::messages::{Text, config, ending as say};
use crate::project::Freshness;
use crate::session::problems::ProblemKind;
use crate::sys::call::HostNotice;
use crate::sys::host::warn;

/// Of the open problems, this many are listed.
const MAX_LISTED: usize = 20;

/// What to send the agent back with, if anything.
pub(in crate::engine) async fn end(cx: &Context) -> Option<HostNotice> {
    // dsh may end with the turn, so what jobs have changed is recorded now.
    problems::refresh(cx, Freshness::Recent).await;
    // The state is the root's, so a subagent's problems come up when the root's turn ends.
    if cx.place.session != cx.place.root {
        return None;
    }
    // Even a turn that did nothing is the one that `status` reports.
    cx.note(|_| ());
    troubles::expire_warnings(cx);
    for file in cx.services.projects.ignored_files(&cx.workspace) {
        cx.warn_once(&config::rule_file_ignored(file));
    }
    let mut listed = problems::list(cx, Occasion::TurnEnd).await;
    let rounds = cx.state.read(|state| state.rounds);
    let made = if rounds.turn == cx.turn() { rounds.made } else { 0 };
    let has_rounds = made < cx.config.finish_rounds;
    let to_mend = texts(&listed, |one| one.is_agents && one.is_known && !one.is_of_turn_review);
    if !to_mend.is_empty() && has_rounds && (made == 0 || rounds.has_changed_since) {
        return Some(send_back(cx, made, to_mend));
    }

    let row = &cx.config.review_row;
    if row.enabled
        && row.broken.is_none()
        && let Some(turn) = review::material(cx, &listed)
    {
        whole_turn::review(cx, &turn).await;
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
    if !denial.is_empty() && has_rounds && is_first() {
        // The denial may be of an old failure that the agent was asked to mend.
        let failing = texts(&listed, |one| one.kind == ProblemKind::FinishCheck);
        return Some(send_back(cx, made, [denial, failing].concat()));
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

fn send_back(cx: &Context, made: usize, problems: Vec<Text>) -> HostNotice {
    let rounds = Rounds { turn: cx.turn(), made: made + 1, has_changed_since: false };
    cx.state.update(|state| state.rounds = rounds);
    action_history::note_send_back(cx, &problems);
    word(cx, Event::SentBack, say::sent_back(Text::lines(problems)))
}

fn tell_person(cx: &Context, listed: &[Listed]) {
    for is_agents in [true, false] {
        let open = texts(listed, |one| one.is_agents == is_agents);
        let headlines = Text::lines(open.iter().map(Text::first_line));
        let text =
            if is_agents { say::still_open(headlines) } else { say::left_by_others(headlines) };
        if !open.is_empty() && cx.is_news_this_turn(&[text.english()]) {
            warn(&cx.say(&text));
            word(cx, Event::StillOpen, text);
        }
    }
    // A headless run has only stderr, and its refusals and problems are no news there.
    let report = Report::latest(cx);
    if let Some(report) =
        report.filter(|report| report.has_surprise() && cx.is_news_this_turn(&["report"]))
    {
        warn(&cx.say(&Text::lines(report.lines())));
    }
}

/// A call has changed files, so sending the agent back was not in vain.
pub(in crate::engine) fn note_change(cx: &Context) {
    if cx.state.read(|state| state.rounds.made > 0 && !state.rounds.has_changed_since) {
        cx.state.update(|state| state.rounds.has_changed_since = true);
    }
}
