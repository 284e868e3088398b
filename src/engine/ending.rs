//! The end of a turn: open problems go back to the agent, and then to the person.

use super::notices;
use super::problems::{self, Listed};
use crate::gates::{Context, Notice, ProblemQuery, Rounds};
use crate::journal::Event;
use crate::messages::{Text, config, ending as say};
use crate::project::Freshness;
use crate::sys::call::HostNotice;
use crate::sys::host::warn;

/// Of the open problems, this many are listed.
const MAX_LISTED: usize = 20;

/// What to send the agent back with, if anything.
pub(super) async fn send_back(cx: &Context) -> Option<HostNotice> {
    // dsh may end with the turn, so what jobs have changed is recorded now.
    problems::look_around(cx, Freshness::Recent).await;
    // The state is the root's, so a subagent's problems come up when the root's turn ends.
    if cx.place.session != cx.place.root {
        return None;
    }
    for file in cx.services.projects.ignored_files(&cx.workspace) {
        cx.warn_once(&config::rule_file_ignored(file));
    }
    let listed = problems::list(cx, ProblemQuery::Enforce).await;
    let texts = |which: &dyn Fn(&&Listed) -> bool| {
        problems::texts(listed.iter().filter(which))
            .into_iter()
            .take(MAX_LISTED)
            .collect::<Vec<_>>()
    };
    let (to_mend, turn) = (texts(&|one| one.is_agents && one.is_known), cx.turn());
    let rounds = cx.state.read(|state| state.rounds);
    let made = if rounds.turn == turn { rounds.made } else { 0 };
    let word = |event, text| notices::word(cx, cx.plain_entry(event), Notice::new(event, text));
    if !to_mend.is_empty()
        && made < cx.config.finish_rounds
        && (made == 0 || rounds.has_changed_since)
    {
        let rounds = Rounds { turn, made: made + 1, has_changed_since: false };
        cx.state.update(|state| state.rounds = rounds);
        return Some(word(Event::SentBack, say::sent_back(Text::lines(to_mend))));
    }
    for is_agents in [true, false] {
        let open = texts(&|one| one.is_agents == is_agents);
        let headlines = Text::lines(open.iter().map(Text::first_line));
        let text =
            if is_agents { say::still_open(headlines) } else { say::left_by_others(headlines) };
        if !open.is_empty() && cx.is_news_this_turn(&[text.english()]) {
            warn(&cx.say(&text));
            word(Event::StillOpen, text);
        }
    }
    None
}

/// A call has changed files, so sending the agent back was not in vain.
pub(super) fn note_change(cx: &Context) {
    if cx.state.read(|state| state.rounds.made > 0 && !state.rounds.has_changed_since) {
        cx.state.update(|state| state.rounds.has_changed_since = true);
    }
}
