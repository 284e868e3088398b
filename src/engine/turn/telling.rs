//! What the person is told on stderr as a turn ends, which is all that a headless run shows.

use super::open_problems::OpenProblems;
use super::report::Report;
use crate::context::Context;
use crate::engine::notices;
use crate::engine::problems::{self, Listed};
use crate::gates::Notice;
use crate::journal::Event;
use crate::messages::{Text, ending as say};
use crate::sys::host::warn;

/// Of the open problems, this many are listed.
const MAX_LISTED: usize = 20;

/// Says nothing unless the turn has a surprise. `listed` are its problems.
pub(super) fn tell_person(cx: &Context, listed: &[Listed]) {
    for is_agents in [true, false] {
        let new = listed.iter().filter(|one| one.is_agents == is_agents && !one.is_old_failure);
        let open = problems::texts(new);
        let headlines = Text::lines(open.iter().take(MAX_LISTED).map(Text::first_line));
        let text =
            if is_agents { say::still_open(headlines) } else { say::left_by_others(headlines) };
        if !open.is_empty() && cx.is_news_this_turn(&[text.english()]) {
            warn(&cx.say(&text));
            let event = Event::StillOpen;
            notices::word(cx, cx.plain_entry(event), Notice::new(event, text));
        }
    }
    let problems = OpenProblems::of(cx, &Vec::from_iter(listed));
    let report = Report { problems, ..Report::of_turn(cx, cx.turn()) };
    // A subagent that outlives the turn can add to it, and then the line is told again.
    if report.is_surprise() && cx.is_news_this_turn(&[report.line().english()]) {
        warn(&cx.say(&Text::lines(report.lines())));
    }
}
