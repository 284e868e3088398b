//! The one route from a change to the gates, and the one list of what is wrong.

use serde::Serialize;

use super::pipeline;
use crate::context::Context;
use crate::gates::review::whole_turn::WHOLE_TURN;
use crate::gates::{Noted, ProblemQuery};
use crate::journal::GateName;
use crate::ledger::{Origin, Record};
use crate::messages::{Text, ending as say, host, ledger};
use crate::project::Freshness;
use crate::session::host_gaps::Gap;
use crate::session::problems::{Blame, MAX_LISTED, OpenedAt, Problem, ProblemKind, Recheck};
use crate::session::turn_notes::MAX_NOTED;
use crate::sys::host::Request;
use crate::sys::runtime::lock;
use crate::sys::text::some_of;
use crate::workspace::RealPath;

const MAX_NAMED: usize = 10;

/// Waits for the calls that are closing, and hands the gates the records that they have not heard.
pub(super) async fn catch_up(cx: &Context) {
    cx.root.closing.closed().await;
    if cx.state.read(|state| !state.bookmarks.is_empty() || state.problems.has_unplaced()) {
        note_records(cx);
    }
}

/// The bookmark is stored with the problems, so a crash loses neither alone.
pub(super) fn note_records(cx: &Context) {
    let _noting = lock(&cx.root.noting);
    if cx.state.read(|state| state.problems.has_unplaced()) {
        let resolve = |name: &str| cx.workspace.resolve(&cx.workspace.absolute(name));
        cx.state.update(|state| state.problems.place(resolve));
    }
    for (root, bookmark) in cx.state.read(|state| state.bookmarks.clone()) {
        let tracker = cx.services.ledger.tracker(&root);
        tracker.recover();
        for record in tracker.records_after(&bookmark) {
            note_record(cx, &Record { workspace: root.clone(), ..record });
        }
    }
}

fn note_record(cx: &Context, record: &Record) {
    let (call, now) = (&record.call, cx.now());
    let is_own = call.session == cx.place.root;
    let concerns_it = |origin| {
        is_own || (origin == Origin::Unknown && record.overlapped.contains(&cx.place.root))
    };
    let blame = |origin| match &record.job {
        Some(job) if is_own && call.turn == Some(now.turn) => Blame::Job(job.clone()),
        None if origin != Origin::Unknown && call.turn.is_some() => Blame::Agent,
        _ => Blame::Nobody,
    };
    let mut changes = Vec::new();
    for change in
        record.files.iter().filter(|change| concerns_it(change.origin) && !change.incidental)
    {
        let (file, blame) = (record.workspace.join(&change.path), blame(change.origin));
        let noted = Noted { record, change, file, blame, since: now };
        changes.extend((change.foreseen || !call.manages_worktrees).then_some(noted));
    }
    if let Some(turn) = if is_own { call.turn } else { changes.first().map(|_| now.turn) } {
        cx.note_in(turn, |notes| {
            notes.first_record.get_or_insert_with(|| record.name.clone());
            let has_room = notes.overlapping.len() < MAX_NOTED;
            notes.overlapping.extend((!is_own && has_room).then(|| record.name.clone()));
        });
    }
    let gates = pipeline::gates().filter(|_| !changes.is_empty());
    let due: Vec<_> = gates.flat_map(|(_, gate)| gate.note_changes(cx, &changes)).collect();
    cx.state.update_lazily(|state| {
        state.problems.follow(changes.iter().map(|noted| {
            let is_restored = noted.change.origin == Origin::Undo && !noted.change.merged;
            (noted.problem(ProblemKind::Syntax, ""), is_restored)
        }));
        for problem in due {
            state.problems.open(problem);
        }
        if is_own && record.was_killed {
            state.warnings.push(ledger::killed(&call.id));
        }
        state.bookmarks.insert(record.workspace.clone(), record.name.clone());
    });
}

/// Looks at what no hook reports: running jobs, approval prompts and stray rule files.
pub(crate) async fn refresh(cx: &Context, freshness: Freshness) {
    let tracker = cx.services.ledger.existing(&cx.workspace.real);
    if let Some(tracker) = tracker.filter(|tracker| tracker.has_jobs()) {
        cx.services.scan_rule_files(&cx.workspace);
        tracker.scan_jobs(None);
    }
    catch_up(cx).await;
    if !cx.place.session.is_empty() && cx.project.rules().any(|in_force| in_force.rule.ask) {
        let prompts = Request::Prompts { session: cx.place.session.clone() };
        let prompts_off = cx.services.host.ask(prompts).await != Ok(true);
        cx.state.update(|state| state.prompts_off = prompts_off);
    }
    if !cx.is_remote() {
        cx.services.projects.find_ignored_files(&cx.workspace, freshness);
    }
}

/// A problem that is open or unknown.
pub(crate) struct Listed {
    pub kind: ProblemKind,
    pub path: Option<RealPath>,
    /// The files of one check share theirs.
    pub text: Text,
    pub is_known: bool,
    pub is_agents: bool,
    /// The turn that opened it.
    pub turn: u64,
    pub is_of_turn_review: bool,
}

/// Checks the problems again, and gives those that are not fixed. To enforce, it takes only those
/// of this turn and those that no check has seen.
pub(crate) async fn list(cx: &Context, query: ProblemQuery) -> Vec<Listed> {
    list_of(cx, query, None).await
}

/// The same for one kind, or with `None` for all.
pub(super) async fn list_of(
    cx: &Context,
    query: ProblemQuery,
    kind: Option<ProblemKind>,
) -> Vec<Listed> {
    let is_wanted = |own| kind.is_none_or(|kind| kind == own);
    let (now, mut listed) = (cx.now(), Vec::<Listed>::new());
    let is_current = |one: &Problem| one.is_due || OpenedAt::is_in_turn(one.since, now);
    let all: Vec<_> = cx
        .state
        .read(|state| state.problems.all().filter(|one| is_wanted(one.kind)).cloned().collect());
    for group in all.chunk_by(|one, other| (one.kind, &one.check) == (other.kind, &other.check)) {
        let mut open = group.to_vec();
        // One run of a check answers for all its files.
        let takes_all = query == ProblemQuery::Status
            || open.iter().any(|one| !one.check.is_empty() && is_current(one));
        open.retain(|one| takes_all || is_current(one));
        // A merge marker is a syntax error too, and is said once.
        let is_conflicted = |one: &Problem| {
            let is_marker = |other: &&Listed| other.kind == ProblemKind::MergeMarker;
            listed.iter().filter(is_marker).any(|other| other.path.as_ref() == Some(&one.path))
        };
        open.retain(|one| one.kind != ProblemKind::Syntax || !is_conflicted(one));
        let Some(first) = open.first() else { continue };
        let found = pipeline::gate(first.kind.gate()).recheck(cx, &open, query).await;
        listed.extend(settle(cx, &open, &found, query));
    }
    let overflow = cx.state.read(|state| state.problems.overflow.clone());
    for (kind, count) in overflow.into_iter().filter(|(kind, _)| is_wanted(*kind)) {
        let text = say::overflow(count, MAX_LISTED);
        let [is_known, is_agents, is_of_turn_review] = [false; 3];
        listed.push(Listed {
            kind,
            path: None,
            turn: now.turn,
            text,
            is_known,
            is_agents,
            is_of_turn_review,
        });
    }
    listed
}

fn is_old_failure(cx: &Context, problem: &Problem) -> bool {
    problem.kind == ProblemKind::FinishCheck
        && cx.state.read(|state| state.failures.is_old(&problem.check))
}

fn settle(cx: &Context, open: &[Problem], found: &[Recheck], query: ProblemQuery) -> Vec<Listed> {
    let (mut listed, mut unknown) = (Vec::new(), Vec::<(&Text, Vec<&Problem>)>::new());
    let entry = |problem: &Problem, text, is_known| {
        let is_agents = match &problem.blame {
            _ if is_old_failure(cx, problem) => false,
            Blame::Agent => true,
            Blame::Job(job) => problem.since.turn == cx.turn() && cx.services.ledger.has_ended(job),
            Blame::Nobody => false,
        };
        let (kind, path, turn) = (problem.kind, Some(problem.path.clone()), problem.since.turn);
        let is_of_turn_review = (kind, &*problem.check) == (ProblemKind::OffGoal, WHOLE_TURN);
        Listed { kind, path, turn, text, is_known, is_agents, is_of_turn_review }
    };
    for (problem, recheck) in open.iter().zip(found) {
        // Looking at the list must not excuse a change from its check at the end of the turn.
        if query == ProblemQuery::Enforce || matches!(recheck, Recheck::Fixed) {
            cx.settle(problem, recheck);
        }
        match recheck {
            Recheck::Fixed => {}
            Recheck::Open(text) => listed.push(entry(problem, text.clone(), true)),
            Recheck::Unknown(why) => match unknown.last_mut().filter(|(last, _)| *last == why) {
                Some((_, problems)) => problems.push(problem),
                None => unknown.push((why, vec![problem])),
            },
        }
    }
    for (why, problems) in unknown {
        let names = some_of(problems.iter().map(|one| cx.workspace.label(&one.path)), MAX_NAMED);
        let text = say::unknown(why, names);
        listed.extend(problems.into_iter().map(|problem| entry(problem, text.clone(), false)));
    }
    listed
}

/// Each text once.
pub(crate) fn texts<'a>(listed: impl IntoIterator<Item = &'a Listed>) -> Vec<Text> {
    let mut texts: Vec<_> = listed.into_iter().map(|one| one.text.clone()).collect();
    texts.dedup();
    texts
}

/// What keeps the guard from doing its job. The names are printed by `status --json`.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TroubleKind {
    Config,
    Host,
    Ledger,
    Storage,
    #[serde(untagged)]
    Gate(GateName),
}

pub(crate) fn troubles(cx: &Context, gaps: Vec<Gap>) -> Vec<(TroubleKind, Text)> {
    let of_host = gaps.into_iter().map(Gap::text).chain(cx.is_remote().then(host::remote));
    let (of_ledger, mut of_storage) =
        cx.state.read(|state| (state.ledger_limitations.clone(), state.warnings.clone()));
    of_storage.extend(cx.services.data_dir.failure().cloned());
    let of_gates =
        pipeline::gates().map(|(name, gate)| (TroubleKind::Gate(name), gate.troubles(cx)));
    let groups =
        [(TroubleKind::Config, cx.config.warnings.clone()), (TroubleKind::Host, of_host.collect())];
    let groups = groups.into_iter().chain(of_gates);
    let groups =
        groups.chain([(TroubleKind::Ledger, of_ledger), (TroubleKind::Storage, of_storage)]);
    groups.flat_map(|(kind, texts)| texts.into_iter().map(move |text| (kind, text))).collect()
}
