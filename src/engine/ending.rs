//! The end of a turn: open problems go back to the agent, and then to the person.

use super::{notices, pipeline};
use crate::gates::{Case, Notice, Rounds, Survey};
use crate::journal::Event;
use crate::messages::{Text, ending as say};
use crate::sys::call::Context;
use crate::sys::host::warn;

/// Of the open problems, this many are listed.
const MAX_LISTED: usize = 20;

/// What to send the agent back with, if anything.
pub(super) async fn send_back(case: &Case) -> Option<Context> {
    // The state is the root's, so a subagent's problems come up when the root's turn ends.
    if case.call.place.session != case.call.place.root {
        return None;
    }
    case.state.refresh().await;
    let problems = pipeline::open_problems(case, Survey::TurnEnd).await;
    if problems.is_empty() {
        return None;
    }
    let turn = case.turn();
    let rounds = case.state.read(|state| state.rounds);
    let made = if rounds.turn == turn { rounds.made } else { 0 };
    let problems: Vec<_> = problems.into_iter().take(MAX_LISTED).collect();
    let mut context = None;
    if made < case.config.finish_rounds && (made == 0 || rounds.has_changed_since) {
        case.state.update(|state| {
            state.rounds = Rounds { turn, made: made + 1, has_changed_since: false }
        });
        let notice = Notice::new(Event::SentBack, say::sent_back(Text::lines(problems)));
        context = Some(notices::word(case, None, notice));
    } else {
        let headline = |problem: &Text| problem.first_line();
        let text = say::still_open(Text::lines(problems.iter().map(headline)));
        if case.is_news_this_turn(&[text.english()]) {
            warn(&case.say(&text));
            notices::word(case, None, Notice::new(Event::StillOpen, text));
        }
    }
    case.state.settle().await;
    context
}

/// A call has changed files, so sending the agent back was not in vain.
pub(super) fn note_change(case: &Case) {
    if case.state.read(|state| state.rounds.made > 0 && !state.rounds.has_changed_since) {
        case.state.update(|state| state.rounds.has_changed_since = true);
    }
}
