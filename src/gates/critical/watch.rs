//! Follows the subjects whose code or spec the agent has changed, until the spec holds and the code
//! agrees with it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::protection::{Protection, Touched};
use super::standing::Standing;
use super::versions::Versions;
use super::{checks, deny, links, say};
use crate::check::lean::place::is_lean;
use crate::check::model::{Agreement, Tested};
use crate::gates::{Acceptance, Case, Moment, Notice, Objection, Ran, Survey};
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
    since: Moment,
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

    fn learn_of_spec(&mut self, case: &Case, standing: &Standing) {
        let passed = standing.persons().is_some_and(|persons| persons.is_accepted());
        self.weakening = standing.weakening(case);
        self.fault = standing.fault(case).filter(|_| passed && self.weakening.is_none());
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

fn watched(case: &Case) -> Vec<(RelPath, Watched)> {
    let all = case.state.read(|state| state.critical.watched.clone());
    all.iter().rev().map(|(name, watched)| (name.clone(), watched.clone())).collect()
}

/// Whether the gate has a say in the spec of this file. Blocks on the disk.
fn is_subject(case: &Case, protection: &Protection, name: &RelPath) -> bool {
    let file = case.workspace.real.join(name);
    !is_lean(&file)
        && protection.protects(&file)
        && disk::is_file(&file)
        && checks::needs_spec(case, &file)
}

/// Judges the spec and tests the links afresh. `before` is the subject's text before this call.
async fn examine(case: &Case, name: &RelPath, before: Option<&str>) -> (Watched, Vec<Tested>) {
    if !is_subject(case, &Protection::of(case), name) {
        case.state.update(|state| state.critical.watched.pop(name));
        return (Watched::default(), Vec::new());
    }
    let subject = case.workspace.file(name);
    let standing = Standing::of(case, &subject).await;
    let tested = links::test(case, &subject, &standing).await;
    let known = case.state.read(|state| state.critical.watched.peek(name).cloned());
    let mut watched = Watched { is_due: false, ..known.unwrap_or_default() };
    if let Some(before) = before {
        let now = blocking(|| crate::check::read(&subject)).await.unwrap_or_default();
        let taken_out = tested.iter().map(|one| &one.function);
        watched.reached.extend(
            taken_out.filter(|name| defines(before, name) && !defines(&now, name)).cloned(),
        );
    }
    watched.learn_of_spec(case, &standing);
    // Breaking the spec must not end a disagreement.
    if standing.passes(case) || tested.iter().any(|one| one.agreement == Agreement::Disagrees) {
        watched.learn_of_links(name, &tested);
    }
    case.state.update(|state| state.critical.watched.put(name.clone(), watched.clone()));
    (watched, tested)
}

fn defines(code: &str, function: &str) -> bool {
    let name = function.rsplit('.').next().unwrap_or_default();
    let mut definitions =
        pattern!(r"(?-u:\b)(?:def|function|const|let|var)\s+([\w$]+)").captures_iter(code);
    definitions.any(|found| &found[1] == name)
}

/// The subjects that the call's changes bear on. Blocks on the disk.
fn affected(case: &Case, ran: &Ran) -> Vec<RelPath> {
    let own = || ran.changes.files.iter().filter(|change| change.origin != Origin::Git);
    let real = |change: &FileChange| case.workspace.real.join(&change.path).to_string();
    let specs = || own().filter(|change| is_lean(change.path.as_str()));
    let changed: Vec<_> = specs().map(real).collect();
    let protection = Protection::of(case);
    let mut names: Vec<_> = own().map(|change| change.path.clone()).collect();
    names.retain(|name| {
        is_subject(case, &protection, name) && links::has_links(&case.workspace.file(name))
    });
    if changed.is_empty() {
        return names;
    }
    // The records are folded in now, while the texts that they lack are at hand.
    Pins::of(&case.services.ledger.tracker(&case.workspace.real), Some(&ran.changes));
    if ran.was_approved {
        Acceptance::Spec(specs().filter(|change| change.named).map(real).collect()).give(case);
    }
    for hit in protection.files().unwrap_or_default() {
        let Some(name) = case.workspace.name_of(&hit.file) else { continue };
        if names.contains(&name) || !is_subject(case, &protection, &name) {
            continue;
        }
        let versions = Versions::of(case, &hit.file);
        let has_stake = versions.persons.is_some() || links::has_links(&hit.file);
        if has_stake && versions.rest_on(case, &changed) {
            names.push(name);
        }
    }
    names
}

pub(super) async fn after(case: &Case, ran: &Ran) -> Vec<Notice> {
    let has_spec = ran.changes.files.iter().any(|change| is_lean(change.path.as_str()));
    if !has_spec && Protection::of(case).is_empty() {
        return Vec::new();
    }
    let (names, since) = (blocking(|| affected(case, ran)).await, case.moment());
    // Marked first, so that a test that is cancelled or killed has not passed.
    for name in &names {
        case.state.update(|state| {
            let watched = state.critical.watched.get_or_insert_mut(name.clone(), Watched::default);
            (watched.since, watched.is_due) = (since, true);
        });
    }
    case.state.settle().await;
    let mut notices = Vec::new();
    for name in names.iter().take(MAX_EXAMINED) {
        let change = ran.changes.files.iter().find(|change| change.path == *name);
        let before = blocking(|| ran.changes.text(change?, &change?.before?).ok()).await;
        let (watched, tested) = examine(case, name, before.as_deref()).await;
        notices
            .extend(notices_of(case, name, &watched, &tested).map(|notice| notice.about([name])));
    }
    notices
}

fn notices_of(
    case: &Case,
    name: &RelPath,
    watched: &Watched,
    tested: &[Tested],
) -> impl Iterator<Item = Notice> + use<> {
    let mut notices = Vec::new();
    if let Some(weakening) =
        watched.weakening.as_ref().filter(|text| case.is_news_this_turn(&[text.english()]))
    {
        let text = Text::lines([weakening.clone(), say::restore_or_trust()]);
        notices.push(Notice::new(Event::SpecWeakened, text));
    }
    let disagrees = tested.iter().any(|one| one.agreement == Agreement::Disagrees);
    if let Some(disagreement) = watched.disagreement.as_ref().filter(|_| disagrees) {
        notices.push(Notice::new(Event::ModelDisagrees, say::disagrees(disagreement, name)));
    }
    if let Some(loss) =
        watched.loss.as_ref().filter(|text| case.is_news_this_turn(&[text.english()]))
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
        if case.is_news(&[text.english()]) {
            notices.push(Notice::new(Event::NotLinked, text));
        }
    }
    notices.into_iter()
}

/// The subjects that stay writable, since they may disagree with their models.
pub(super) fn unsettled(case: &Case) -> Vec<RelPath> {
    watched(case).into_iter().filter(|(_, one)| one.may_disagree()).map(|(name, _)| name).collect()
}

/// Refuses a write to `other`, which is no repair, while a function disagrees with its model.
pub(super) async fn before(case: &Case, other: &Touched) -> Result<(), Objection> {
    for name in unsettled(case) {
        if let (Watched { disagreement: Some(disagreement), .. }, _) =
            examine(case, &name, None).await
        {
            let reason = say::disagreement_blocks(&other.hit.name, disagreement);
            let fix = say::disagreement_ways_out(&name, some_of(unsettled(case), MAX_NAMED));
            return Err(deny(Code::StrictGateCriticalPath, reason, fix));
        }
    }
    Ok(())
}

pub(super) async fn open_problems(case: &Case, survey: Survey) -> Vec<Text> {
    let mut problems = Vec::new();
    for (name, mut known) in watched(case) {
        if !survey.takes(case, known.since) || (!known.is_due && known.problems().is_empty()) {
            continue;
        }
        if survey == Survey::TurnEnd {
            (known, _) = examine(case, &name, None).await;
        } else if !is_subject(case, &Protection::of(case), &name) {
            continue;
        } else {
            let subject = case.workspace.file(&name);
            match blocking(|| Standing::known(case, &subject)).await {
                Some(standing) => known.learn_of_spec(case, &standing),
                None if blocking(|| Versions::of(case, &subject).is_persons()).await => {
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
