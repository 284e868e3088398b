//! The end of a turn: open problems go back to the agent, and then to the person.

use super::{notices, pipeline};
use crate::gates::{CallContext, Notice, ProblemQuery, Rounds};
use crate::journal::Event;
use crate::messages::{Text, ending as say};
use crate::sys::call::HostNotice;
use crate::sys::host::warn;

/// Of the open problems, this many are listed.
const MAX_LISTED: usize = 20;

/// What to send the agent back with, if anything.
pub(super) async fn send_back(cx: &CallContext) -> Option<HostNotice> {
    // The state is the root's, so a subagent's problems come up when the root's turn ends.
    if cx.call.place.session != cx.call.place.root {
        return None;
    }
    cx.state.refresh().await;
    let problems = pipeline::open_problems(cx, ProblemQuery::TurnEnd).await;
    if problems.is_empty() {
        return None;
    }
    let turn = cx.turn();
    let rounds = cx.state.read(|state| state.rounds);
    let made = if rounds.turn == turn { rounds.made } else { 0 };
    let problems: Vec<_> = problems.into_iter().take(MAX_LISTED).collect();
    let mut context = None;
    if made < cx.config.finish_rounds && (made == 0 || rounds.has_changed_since) {
        cx.state.update(|state| {
            state.rounds = Rounds { turn, made: made + 1, has_changed_since: false }
        });
        let notice = Notice::new(Event::SentBack, say::sent_back(Text::lines(problems)));
        context = Some(notices::word(cx, None, notice));
    } else {
        let headline = |problem: &Text| problem.first_line();
        let text = say::still_open(Text::lines(problems.iter().map(headline)));
        if cx.is_news_this_turn(&[text.english()]) {
            warn(&cx.say(&text));
            notices::word(cx, None, Notice::new(Event::StillOpen, text));
        }
    }
    cx.state.flush().await;
    context
}

/// A call has changed files, so sending the agent back was not in vain.
pub(super) fn note_change(cx: &CallContext) {
    if cx.state.read(|state| state.rounds.made > 0 && !state.rounds.has_changed_since) {
        cx.state.update(|state| state.rounds.has_changed_since = true);
    }
}
