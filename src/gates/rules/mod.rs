//! Hard rules from `.dsh/guard.yml`. They judge effects, and need no model.

mod messages;

use async_trait::async_trait;
use messages as say;

use super::{Case, Gate, Notice, Objection, Plan, Ran, Remark, Severity, Status, Ticket, Tone};
use crate::journal::{Code, Event, GateName};
use crate::messages::{Text, limits, tools};
use crate::project::FILES;
use crate::project::rule_set::{Matches, Rule};
use crate::workspace::disk::{self, TooManyFiles};
use crate::workspace::globs::Globs;
use crate::workspace::{Reach, Target, path};

/// A rule that applies.
pub(crate) struct Applied<'a> {
    pub rule: &'a Rule,
    pub pattern: String,
    /// The path or command that it matched.
    pub subject: String,
}

pub(crate) struct HardRules;

#[async_trait]
impl Gate for HardRules {
    fn name(&self) -> GateName {
        GateName::HardRules
    }

    async fn plan(&self, case: &Case) -> Plan {
        objection(case).await.map_or(Plan::Pass, Plan::Stop)
    }

    /// A program that we cannot see into must not loosen the rules by rewriting their file.
    async fn after(&self, case: &Case, ran: &Ran, _: Ticket) -> Vec<Notice> {
        let approved = ran.was_approved && edits_rule_file(case);
        let changed = ran.changes.files.iter().any(|change| FILES.contains(&change.path.as_str()));
        if approved
            || !changed
            || !case.services.projects.hold_if_changed(&case.workspace, &case.project)
        {
            return Vec::new();
        }
        vec![Notice::new(Event::ProtectedChange, say::changed_unseen()).about(FILES.first())]
    }

    fn explain(&self, _: &Case) -> Vec<Remark> {
        vec![Remark::new(Tone::Good, "none applies")]
    }

    fn status(&self, case: &Case) -> Status {
        match (&case.project.error, case.project.sets().map(|set| set.rules.len()).sum::<usize>()) {
            (Some(error), _) => Status::Active(error.clone()),
            (None, 0) => Status::Idle(tools::no_rules()),
            (None, count) => Status::Active(tools::rules_detail(count)),
        }
    }
}

fn undecided(cause: Text) -> Objection {
    Objection::deny(
        GateName::HardRules,
        Code::StrictGuardUndecided,
        say::undecided(cause),
        limits::simplify(),
    )
}

async fn objection(case: &Case) -> Option<Objection> {
    let gate = GateName::HardRules;
    if let Some(error) = case.project.blocking_error().filter(|_| case.effects.has_side_effects()) {
        return Some(Objection::deny(
            gate,
            Code::StrictGuardBadRules,
            error.clone(),
            say::mend_file(),
        ));
    }
    if case.project.sets().any(|set| !set.rules.is_empty()) {
        if let Some(tripped) = case.effects.tripped {
            return Some(undecided(tripped.text()));
        }
        match case.on_disk(|| applying(case)).await {
            Err(TooManyFiles) => return Some(undecided(limits::too_many_files(disk::MAX_ENTRIES))),
            Ok(Some(Applied { rule, pattern, subject })) => {
                let reason = say::applies(subject, rule.show(&pattern), &rule.reason);
                let (severity, fix) = if rule.ask {
                    (Severity::Ask, say::needs_approval())
                } else {
                    (Severity::Deny, say::way_out())
                };
                return Some(Objection {
                    gate,
                    severity,
                    code: Code::StrictGuardRule,
                    reason,
                    fix,
                });
            }
            Ok(None) => {}
        }
    }
    let edits = !case.effects.writes.is_empty() && case.on_disk(|| edits_rule_file(case)).await;
    edits.then(|| {
        Objection::ask(gate, Code::StrictGuardRuleFile, say::edits_file(), say::needs_approval())
    })
}

/// The strictest rule that applies: the first `deny`, else the first `ask`.
pub(crate) fn applying(case: &Case) -> Result<Option<Applied<'_>>, TooManyFiles> {
    let rules =
        |ask| case.project.sets().flat_map(|set| &set.rules).filter(move |rule| rule.ask == ask);
    for rule in rules(false).chain(rules(true)) {
        let effects = &case.effects;
        let found = match &rule.matches {
            Matches::Write(globs) => {
                first_hit(case, globs, effects.writes.iter().map(|write| &write.target), false)?
            }
            Matches::Read(globs) => match first_hit(case, globs, effects.reads.iter(), false)? {
                None => first_hit(case, globs, effects.mentions.iter(), true)?,
                hit => hit,
            },
            Matches::Run(patterns) => effects.runs.iter().find_map(|run| {
                let pattern = patterns.iter().find(|pattern| run.matches(pattern))?;
                let words: Vec<_> = [run.program.as_str()]
                    .into_iter()
                    .chain(run.arguments.iter().map(|word| word.as_deref().unwrap_or("…")))
                    .collect();
                Some((
                    pattern.text.clone(),
                    crate::sys::text::cut(&words.join(" "), 160).into_owned(),
                ))
            }),
        };
        if let Some((pattern, subject)) = found {
            return Ok(Some(Applied { rule, pattern, subject }));
        }
    }
    Ok(None)
}

fn first_hit<'a>(
    case: &Case,
    globs: &Globs,
    targets: impl Iterator<Item = &'a Target>,
    must_exist: bool,
) -> Result<Option<(String, String)>, TooManyFiles> {
    for target in targets {
        let mut hits = case.workspace.hits(globs, target)?.into_iter();
        if let Some(hit) =
            hits.find(|hit| !must_exist || disk::exists(&case.workspace.file(&hit.name)))
        {
            return Ok(Some((hit.pattern, hit.name.to_string())));
        }
    }
    Ok(None)
}

/// Whether the call plainly writes the rule file, or a folder that holds or would hold it.
fn edits_rule_file(case: &Case) -> bool {
    let workspace = &case.workspace;
    let files = FILES.map(|name| workspace.resolve(&path::child(&workspace.root, name)));
    case.effects.writes.iter().filter(|write| write.change != crate::effects::Change::Folder).any(
        |write| {
            let target = &write.target;
            let matches = if target.glob {
                disk::expand(&target.path, workspace.folds_case()).unwrap_or_default()
            } else {
                Vec::new()
            };
            workspace.resolved(target).chain(matches.iter().map(|found| disk::resolve(found))).any(
                |written| {
                    let beneath = files
                        .iter()
                        .filter_map(|file| path::relative(&written, file, workspace.folds_case()));
                    beneath.into_iter().any(|rest| {
                        rest.is_empty()
                            || !rest.contains('/')
                            || (target.reach == Reach::Tree && case.project.exists())
                    })
                },
            )
        },
    )
}
