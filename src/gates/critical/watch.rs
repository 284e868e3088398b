//! Follows the subjects whose code or spec the agent has changed, until the spec holds and the code
//! agrees with it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::protection::{Protection, Touched};
use super::spec_status::SpecStatus;
use super::versions::Versions;
use super::{checks, deny, links, say};
use crate::check::lean::place::is_lean;
use crate::check::model::{Agreement, Tested};
use crate::gates::{Acceptance, CallContext, Notice, Objection, OpenedAt, ProblemQuery, Ran};
use crate::journal::{Code, Event};
use crate::ledger::{FileChange, Origin, Pins};
use crate::messages::Text;
use crate::sys::bounded::Bounded;
use crate::sys::runtime::blocking;
use crate::sys::text::{pattern, some_of};
use crate::workspace::{RelPath, disk};

/// After one call. The rest wait for the next protected write, or for the end of the turn.
const MAX_EXAMINED: usize = 5;
const MAX_NAMED: usize = 20;

pub(super) type Subjects = Bounded<RelPath, Watched, 128>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Watched {
    since: OpenedAt,
    /// It has changed since it was examined.
    is_due: bool,
    weakening: Option<Text>,
    /// The person's version passes Lean, and this one does not.
    fault: Option<Text>,
    disagreement: Option<Text>,
    /// The linked functions that could be called, at some time.
    reached: BTreeSet<String>,
    /// One of those no longer can.
    loss: Option<Text>,
}

impl Watched {
    fn may_disagree(&self) -> bool {
        self.is_due || self.disagreement.is_some()
    }

    fn problems(&self) -> Vec<Text> {
        let all = [&self.weakening, &self.fault, &self.disagreement, &self.loss];
        all.into_iter().flatten().map(say::open_problem).collect()
    }

    fn learn_of_spec(&mut self, cx: &CallContext, spec_status: &SpecStatus) {
        let passed = spec_status.persons().is_some_and(|persons| persons.is_accepted());
        self.weakening = spec_status.weakening(cx);
        self.fault = spec_status.fault(cx).filter(|_| passed && self.weakening.is_none());
    }

    fn learn_of_links(&mut self, name: &RelPath, tested: &[Tested]) {
        let say = |which: &dyn Fn(&Tested) -> bool| {
            let lines: Vec<_> =
                tested.iter().filter(|one| which(one)).map(|one| one.text(name.as_str())).collect();
            (!lines.is_empty()).then(|| Text::lines(lines))
        };
        self.disagreement = say(&|one| one.agreement == Agreement::Disagrees);
        self.loss = say(&|one| one.is_unreachable && self.reached.contains(&one.function));
        let called = tested.iter().filter(|one| one.agreement != Agreement::NotLinked);
        self.reached.extend(called.map(|one| one.function.clone()));
    }
}

fn watched(cx: &CallContext) -> Vec<(RelPath, Watched)> {
    let all = cx.state.read(|state| state.critical.watched.clone());
    all.iter().rev().map(|(name, watched)| (name.clone(), watched.clone())).collect()
}

/// Whether the gate has a say in the spec of this file. Blocks on the disk.
fn is_subject(cx: &CallContext, protection: &Protection, name: &RelPath) -> bool {
    let file = cx.workspace.real.join(name);
    !is_lean(&file)
        && protection.protects(&file)
        && disk::is_file(&file)
        && checks::needs_spec(cx, &file)
}

/// Judges the spec and tests the links afresh. `before` is the subject's text before this call.
async fn examine(cx: &CallContext, name: &RelPath, before: Option<&str>) -> (Watched, Vec<Tested>) {
    if !is_subject(cx, &Protection::of(cx), name) {
        cx.state.update(|state| state.critical.watched.pop(name));
        return (Watched::default(), Vec::new());
    }
    let subject = cx.workspace.file(name);
    let spec_status = SpecStatus::of(cx, &subject).await;
    let tested = links::test(cx, &subject, &spec_status).await;
    let known = cx.state.read(|state| state.critical.watched.peek(name).cloned());
    let mut watched = Watched { is_due: false, ..known.unwrap_or_default() };
    if let Some(before) = before {
        let now = blocking(|| crate::check::read(&subject)).await.unwrap_or_default();
        let taken_out = tested.iter().map(|one| &one.function);
        watched.reached.extend(
            taken_out.filter(|name| defines(before, name) && !defines(&now, name)).cloned(),
        );
    }
    watched.learn_of_spec(cx, &spec_status);
    // Breaking the spec must not end a disagreement.
    if spec_status.passes(cx) || tested.iter().any(|one| one.agreement == Agreement::Disagrees) {
        watched.learn_of_links(name, &tested);
    }
    cx.state.update(|state| state.critical.watched.put(name.clone(), watched.clone()));
    (watched, tested)
}

fn defines(code: &str, function: &str) -> bool {
    let name = function.rsplit('.').next().unwrap_or_default();
    let mut definitions =
        pattern!(r"(?-u:\b)(?:def|function|const|let|var)\s+([\w$]+)").captures_iter(code);
    definitions.any(|found| &found[1] == name)
}

/// The subjects that the call's changes bear on. Blocks on the disk.
fn affected(cx: &CallContext, ran: &Ran) -> Vec<RelPath> {
    let own = || ran.changes.files.iter().filter(|change| change.origin != Origin::Git);
    let real = |change: &FileChange| cx.workspace.real.join(&change.path).to_string();
    let specs = || own().filter(|change| is_lean(change.path.as_str()));
    let changed: Vec<_> = specs().map(real).collect();
    let protection = Protection::of(cx);
    let mut names: Vec<_> = own().map(|change| change.path.clone()).collect();
    names.retain(|name| {
        is_subject(cx, &protection, name) && links::has_links(&cx.workspace.file(name))
    });
    if changed.is_empty() {
        return names;
    }
    // The records are folded in now, while the texts that they lack are at hand.
    Pins::of(&cx.services.ledger.tracker(&cx.workspace.real), Some(&ran.changes));
    if ran.was_approved {
        Acceptance::Spec(specs().filter(|change| change.named).map(real).collect()).give(cx);
    }
    for hit in protection.files().unwrap_or_default() {
        let Some(name) = cx.workspace.name_of(&hit.file) else { continue };
        if names.contains(&name) || !is_subject(cx, &protection, &name) {
            continue;
        }
        let versions = Versions::of(cx, &hit.file);
        let has_stake = versions.persons.is_some() || links::has_links(&hit.file);
        if has_stake && versions.rest_on(cx, &changed) {
            names.push(name);
        }
    }
    names
}

pub(super) async fn after(cx: &CallContext, ran: &Ran) -> Vec<Notice> {
    let has_spec = ran.changes.files.iter().any(|change| is_lean(change.path.as_str()));
    if !has_spec && Protection::of(cx).is_empty() {
        return Vec::new();
    }
    let (names, since) = (blocking(|| affected(cx, ran)).await, cx.now());
    // Marked first, so that a test that is cancelled or killed has not passed.
    for name in &names {
        cx.state.update(|state| {
            let watched = state.critical.watched.get_or_insert_mut(name.clone(), Watched::default);
            (watched.since, watched.is_due) = (since, true);
        });
    }
    cx.state.flush().await;
    let mut notices = Vec::new();
    for name in names.iter().take(MAX_EXAMINED) {
        let change = ran.changes.files.iter().find(|change| change.path == *name);
        let before = blocking(|| ran.changes.text(change?, &change?.before?).ok()).await;
        let (watched, tested) = examine(cx, name, before.as_deref()).await;
        notices.extend(notices_of(cx, name, &watched, &tested).map(|notice| notice.about([name])));
    }
    notices
}

fn notices_of(
    cx: &CallContext,
    name: &RelPath,
    watched: &Watched,
    tested: &[Tested],
) -> impl Iterator<Item = Notice> + use<> {
    let mut notices = Vec::new();
    if let Some(weakening) =
        watched.weakening.as_ref().filter(|text| cx.is_news_this_turn(&[text.english()]))
    {
        let text = Text::lines([weakening.clone(), say::restore_or_trust()]);
        notices.push(Notice::new(Event::SpecWeakened, text));
    }
    let disagrees = tested.iter().any(|one| one.agreement == Agreement::Disagrees);
    if let Some(disagreement) = watched.disagreement.as_ref().filter(|_| disagrees) {
        notices.push(Notice::new(Event::ModelDisagrees, say::disagrees(disagreement, name)));
    }
    if let Some(loss) = watched.loss.as_ref().filter(|text| cx.is_news_this_turn(&[text.english()]))
    {
        notices.push(Notice::new(Event::NotLinked, say::function_lost(loss)));
    }
    // A spec that is being worked on is no reason to speak of its links.
    let is_doubt = |one: &&Tested| {
        matches!(one.agreement, Agreement::NotLinked | Agreement::TooFewInputs)
            && !one.waits_for_spec
            && !(one.is_unreachable && watched.loss.is_some())
    };
    for text in tested.iter().filter(is_doubt).map(|one| one.text(name.as_str())) {
        if cx.is_news(&[text.english()]) {
            notices.push(Notice::new(Event::NotLinked, text));
        }
    }
    notices.into_iter()
}

/// The subjects that stay writable, since they may disagree with their models.
pub(super) fn unsettled(cx: &CallContext) -> Vec<RelPath> {
    watched(cx).into_iter().filter(|(_, one)| one.may_disagree()).map(|(name, _)| name).collect()
}

/// Refuses a write to `other`, which is no repair, while a function disagrees with its model.
pub(super) async fn before(cx: &CallContext, other: &Touched) -> Result<(), Objection> {
    for name in unsettled(cx) {
        if let (Watched { disagreement: Some(disagreement), .. }, _) =
            examine(cx, &name, None).await
        {
            let reason = say::disagreement_blocks(&other.hit.name, disagreement);
            let fix = say::disagreement_ways_out(&name, some_of(unsettled(cx), MAX_NAMED));
            return Err(deny(Code::StrictGateCriticalPath, reason, fix));
        }
    }
    Ok(())
}

pub(super) async fn open_problems(cx: &CallContext, query: ProblemQuery) -> Vec<Text> {
    let mut problems = Vec::new();
    for (name, mut known) in watched(cx) {
        if !query.takes(cx, known.since) || (!known.is_due && known.problems().is_empty()) {
            continue;
        }
        if query == ProblemQuery::TurnEnd {
            (known, _) = examine(cx, &name, None).await;
        } else if !is_subject(cx, &Protection::of(cx), &name) {
            continue;
        } else {
            let subject = cx.workspace.file(&name);
            match blocking(|| SpecStatus::known(cx, &subject)).await {
                Some(spec_status) => known.learn_of_spec(cx, &spec_status),
                None if blocking(|| Versions::of(cx, &subject).is_persons()).await => {
                    (known.weakening, known.fault) = (None, None);
                }
                None => {}
            }
        }
        problems.extend(known.problems());
    }
    problems.dedup();
    problems
}
