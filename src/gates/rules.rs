//! Hard rules from `.dsh/guard.yml`. They judge effects, and need no model.

use super::Case;
use crate::call::{Gate, Notice, Objection};
use crate::messages;
use crate::project::rule_set::{Matches, Rule};
use crate::project::{FILES, Projects};
use crate::workspace::disk::{self, TooManyFiles};
use crate::workspace::globs::Globs;
use crate::workspace::{Reach, Target, path};

const RULE_FILE: &str = "STRICT_GUARD_RULE_FILE";

/// A rule that applies.
pub(crate) struct Applied<'a> {
    pub rule: &'a Rule,
    pub pattern: String,
    /// The path or command that it matched.
    pub subject: String,
}

fn undecided(cause: messages::Text) -> Objection {
    Objection::deny(
        Gate::HardRules,
        "STRICT_GUARD_UNDECIDED",
        messages::rules::undecided(cause),
        messages::limits::simplify(),
    )
}

pub(crate) async fn before(case: &Case) -> Option<Objection> {
    if let Some(error) = case.project.blocking_error().filter(|_| case.effects.has_side_effects()) {
        return Some(Objection::deny(
            Gate::HardRules,
            "STRICT_GUARD_BAD_RULES",
            error.clone(),
            messages::rules::mend_file(),
        ));
    }
    if case.project.sets().any(|set| !set.rules.is_empty()) {
        if let Some(tripped) = case.effects.tripped {
            return Some(undecided(tripped.text()));
        }
        match case.on_disk(true, || applying(case)).await {
            Err(TooManyFiles) => {
                return Some(undecided(messages::limits::too_many_files(disk::MAX_ENTRIES)));
            }
            Ok(Some(Applied { rule, pattern, subject })) => {
                let reason = messages::rules::applies(subject, rule.show(&pattern), &rule.reason);
                let fix = if rule.ask {
                    messages::rules::needs_approval()
                } else {
                    messages::rules::way_out()
                };
                return Some(Objection {
                    ask: rule.ask,
                    ..Objection::deny(Gate::HardRules, "STRICT_GUARD_RULE", reason, fix)
                });
            }
            Ok(None) => {}
        }
    }
    let edits =
        !case.effects.writes.is_empty() && case.on_disk(false, || edits_rule_file(case)).await;
    edits.then(|| {
        Objection::ask(
            Gate::HardRules,
            RULE_FILE,
            messages::rules::edits_file(),
            messages::rules::needs_approval(),
        )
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
                let pattern = patterns.iter().find(|pattern| pattern.matches(run))?;
                let words: Vec<_> = [run.program.as_str()]
                    .into_iter()
                    .chain(run.arguments.iter().map(|word| word.as_deref().unwrap_or("…")))
                    .collect();
                Some((pattern.text.clone(), crate::text::cut(&words.join(" "), 160).into_owned()))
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
            hits.find(|hit| !must_exist || disk::exists(&case.workspace.absolute(&hit.name)))
        {
            return Ok(Some((hit.pattern, hit.name)));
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

/// A program that we cannot see into must not loosen the rules by rewriting their file.
pub(crate) fn after(
    case: &Case,
    projects: &Projects,
    objection: Option<&Objection>,
) -> Option<Notice> {
    let unseen =
        case.effects.shell && case.effects.has_side_effects() || case.call.tool == "run_code";
    let approved = objection.is_some_and(|objection| objection.code == RULE_FILE || !objection.ask);
    let changed = unseen && !approved && projects.hold_if_changed(&case.workspace, &case.project);
    changed.then(|| Notice {
        gate: Gate::HardRules,
        event: "protected-change",
        text: messages::rules::changed_unseen(),
    })
}
