//! The person's commands, as `criticalChecks` and `finishChecks` name them: which are in force,
//! and how they run. They come from the profile, or from a project's rule files.

use std::collections::{BTreeMap, BTreeSet};

use crate::check::output::cause;
use crate::check::output::no_start::NoStart;
use crate::check::output::summary::Printed;
use crate::config::CommandRule;
use crate::context::Context;
use crate::effects::Run;
use crate::journal::Work;
use crate::messages::{Text, checks as say, ledger, trust};
use crate::project::Layer;
use crate::project::consent::Consent;
use crate::project::rule_set::{RuleSet, SharedCheck};
use crate::session::problems::{Detail, FailingCheck, Problem, Recheck};
use crate::sys::process::{Job, Unfinished};
use crate::sys::text::{Digest, cut_middle, digest, some_of, without_colours};
use crate::workspace::{Cover, RealPath, RelPath, disk};

/// Of a command with `{file}`, the runs whose output is quoted.
const MAX_QUOTED: usize = 3;
const OUTPUT_BYTES: usize = 4000;
/// Of the failing tests, this many are named to the person.
const MAX_NAMED: usize = 5;

pub(crate) struct Check<'a> {
    pub rule: &'a CommandRule,
    pub cover: Cover,
    /// The rule file that it is from, or `None` for the profile.
    pub layer: Option<&'a Layer>,
    /// Otherwise it is a critical check.
    pub is_finish_check: bool,
}

pub(crate) fn critical(cx: &Context) -> Vec<Check<'_>> {
    in_force(cx, false, &cx.config.critical.checks, |set| &set.critical_checks)
}

pub(crate) fn finishing(cx: &Context) -> Vec<Check<'_>> {
    in_force(cx, true, &cx.config.critical.finish_checks, |set| &set.finish_checks)
}

pub(crate) fn all(cx: &Context) -> Vec<Check<'_>> {
    critical(cx).into_iter().chain(finishing(cx)).collect()
}

/// The one of `checks` that `problems` are about, or else the verdict on all of them.
pub(crate) fn find<'a>(
    cx: &Context,
    checks: Vec<Check<'a>>,
    problems: &[Problem],
) -> Result<Check<'a>, Vec<Recheck>> {
    let id = problems.first().map(Problem::group).unwrap_or_default();
    checks.into_iter().find(|check| check.id() == id).ok_or_else(|| {
        // A rule file that cannot be read may still hold it.
        let error = cx.project.blocking_error().cloned();
        vec![error.map_or(Recheck::Fixed, Recheck::Unknown); problems.len()]
    })
}

fn in_force<'a>(
    cx: &'a Context,
    is_finish_check: bool,
    of_profile: &'a [CommandRule],
    of_set: fn(&RuleSet) -> &[SharedCheck],
) -> Vec<Check<'a>> {
    let mut checks = Vec::new();
    if !cx.config.gate_row.enabled {
        return checks;
    }
    for rule in of_profile {
        checks.push(Check {
            rule,
            cover: cx.project.cover(&rule.globs),
            layer: None,
            is_finish_check,
        });
    }
    for layer in &cx.project.layers {
        for SharedCheck { rule, cover } in of_set(&layer.rules).iter().chain(of_set(&layer.held)) {
            // A worktree has the main tree's file and its own copy.
            let is_twin = |other: &Check| {
                other.layer.is_some()
                    && (&other.rule.argv, &other.cover.roots) == (&rule.argv, &cover.roots)
                    && other.rule.cwd == rule.cwd
                    && other.rule.globs.patterns() == rule.globs.patterns()
            };
            if !checks.iter().any(is_twin) {
                checks.push(Check {
                    rule,
                    cover: cover.clone(),
                    layer: Some(layer),
                    is_finish_check,
                });
            }
        }
    }
    checks
}

impl Check<'_> {
    pub(crate) fn consent(&self) -> Option<Consent> {
        self.layer
            .filter(|layer| !layer.is_personal)
            .map(|layer| Consent::to_check(&layer.folder, self.rule))
    }

    /// The consent without which it does not run, if that is lacking.
    pub(crate) fn lacks(&self, cx: &Context) -> Option<Consent> {
        self.consent().filter(|consent| !cx.services.consents.has(consent))
    }

    /// What the state keeps it under.
    pub(crate) fn id(&self) -> String {
        self.consent().map_or_else(|| self.rule.show(), |consent| consent.digest().to_string())
    }

    /// Its command, and when that runs.
    pub(crate) fn in_words(&self) -> Text {
        let (command, globs) = (self.rule.quoted(), self.rule.globs.patterns().join(", "));
        if self.is_finish_check {
            say::finish_check(command, globs)
        } else {
            say::critical_check(command, globs)
        }
    }

    /// The same, with its file if it is a project's.
    pub(crate) fn describe(&self) -> Text {
        self.layer.iter().fold(self.in_words(), |text, layer| ledger::remarked(text, &layer.file))
    }

    /// Whether the agent has typed just its command.
    pub(crate) fn has_words_of(&self, run: &Run) -> bool {
        let Some((program, arguments)) = self.rule.argv.split_first() else { return false };
        let plain = |word: &str| word.replace('\\', "/").trim_start_matches("./").to_owned();
        let typed = run.typed.as_deref().unwrap_or_default();
        typed.split(' ').next().map(plain) == Some(plain(program))
            && run.arguments.iter().map(Option::as_ref).eq(arguments.iter().map(Some))
    }

    pub(crate) fn covered_files(&self, cx: &Context) -> impl Iterator<Item = String> + use<> {
        let hits = cx.workspace.covered_files(&self.cover, &cx.workspace.root);
        hits.into_iter().flatten().map(|hit| hit.file)
    }

    /// Where it runs for the files under `root`, which is one of its cover's.
    pub(crate) fn working_folder(&self, cx: &Context, root: &RealPath) -> String {
        self.job(cx, root, "").cwd.unwrap_or_default()
    }

    fn job(&self, cx: &Context, root: &RealPath, file: &str) -> Job {
        self.rule.job(if *root == cx.workspace.real { &cx.workspace.root } else { root }, file)
    }

    /// The programs that it starts, as the agent's shell would list them.
    pub(crate) fn runs(&self, folder: &str) -> Vec<Run> {
        let line = shlex::try_join(self.rule.argv.iter().map(String::as_str)).unwrap_or_default();
        let placed = |run| Run { folder: Some(folder.to_owned()), ..run };
        Run::in_line(&line).into_iter().map(placed).collect()
    }

    /// A digest of the sizes and times of the files that it covers.
    pub(crate) fn inputs(&self, cx: &Context, problems: &[Problem]) -> Digest {
        let files: BTreeSet<_> =
            self.covered_files(cx).chain(problems.iter().map(|p| p.path.to_string())).collect();
        let stamp = |file: &str| disk::stamp(file).map(|stamp| (stamp.size, stamp.modified));
        digest(files.iter().filter_map(|file| Some(format!("{file} {:?}", stamp(file)?))))
    }

    /// Gives what it printed if it passes. One that cannot run, or may not, has not passed.
    async fn run_once(&self, cx: &Context, root: &RealPath, file: &str) -> Result<String, Failed> {
        if self.lacks(cx).is_some() {
            let text = trust::waits(self.describe());
            return Err(Failed { text, output: None, no_start: None });
        }
        let (services, job) = (&cx.services, self.job(cx, root, file));
        let session = &cx.place.session;
        let ended = services.children.run_as_agent(&*services.host, session, job).await;
        cx.count(Work::SpecChecked);
        match ended {
            Ok(finished) if finished.code == 0 => Ok(finished.output()),
            Ok(finished) => {
                let output = cx.without_secrets(without_colours(&finished.output()).into_owned());
                let text = say::output(finished.code, cut_middle(&output, OUTPUT_BYTES));
                let no_start = self.no_start(cx, root, finished.code, &output);
                Err(Failed { text, output: Some(output), no_start })
            }
            Err(unfinished) => {
                let no_start =
                    matches!(unfinished, Unfinished::NotStarted(_)).then_some(NoStart::Blocked);
                Err(Failed { text: unfinished.text(&self.rule.show()), output: None, no_start })
            }
        }
    }

    fn no_start(&self, cx: &Context, root: &RealPath, code: i32, output: &str) -> Option<NoStart> {
        let own = self.runs(&self.working_folder(cx, root));
        let command = own.first().map(Run::show).unwrap_or_default();
        let started = own.iter().flat_map(|run| run.started_runners(&cx.workspace, &[]));
        let gives_verdict = started.chain(own.iter().cloned()).any(|run| {
            run.runs_tests() && run.runner().is_some_and(|row| !row.launches && row.has_format())
        });
        NoStart::of(&command, gives_verdict, code.into(), output)
    }

    /// What a change to one of its files leaves to be checked.
    pub(crate) fn unchecked(&self) -> FailingCheck {
        FailingCheck { id: self.id(), inputs: None }
    }

    /// Runs it for the files of `problems`: in the folder of its globs, or in a worktree's twin of
    /// that, and once for each file if it takes `{file}`.
    pub(crate) async fn run(&self, cx: &Context, problems: &[Problem]) -> CheckOutcome {
        let (mut outcome, mut has_failed) = (CheckOutcome::default(), BTreeMap::new());
        for Problem { path, .. } in problems {
            let place = self.cover.find(path).and_then(|(root, _)| {
                // A file that has gone could never pass.
                let file = || root.name_of(path).filter(|_| disk::is_file(path));
                Some((root, if self.rule.takes_file() { file()? } else { RelPath::default() }))
            });
            let Some(place) = place else { continue };
            if !has_failed.contains_key(&place) {
                let result = self.run_once(cx, place.0, place.1.as_str()).await;
                has_failed.insert(place.clone(), result.is_err());
                match result {
                    Ok(output) => outcome.passed_with += &output,
                    Err(failure) => outcome.failures.push(failure),
                }
                outcome.folder.get_or_insert_with(|| place.0.clone());
            }
            if has_failed.get(&place) == Some(&true) {
                outcome.failing.insert(path.clone());
            }
        }
        if !outcome.failing.is_empty() {
            outcome.inputs = Some(self.inputs(cx, problems));
        }
        outcome
    }

    /// The verdicts where it may not run: its last failure holds while its files are unchanged.
    pub(crate) fn last_known(
        &self,
        cx: &Context,
        problems: &[Problem],
        headline: Text,
    ) -> Vec<Recheck> {
        let inputs = Some(self.inputs(cx, problems));
        let is_current = problems.iter().all(|problem| match &problem.detail {
            Detail::CriticalCheck(last) | Detail::FinishCheck(last) => {
                !problem.is_due && last.inputs == inputs
            }
            _ => false,
        });
        let stale = Recheck::Unknown(say::not_run(self.rule.show()));
        vec![if is_current { Recheck::Open(headline, None) } else { stale }; problems.len()]
    }
}

/// What came of running a check for some files.
#[derive(Default)]
pub(crate) struct CheckOutcome {
    /// Where it ran, if it did.
    pub folder: Option<RealPath>,
    pub failures: Vec<Failed>,
    /// What its passing runs printed, unmasked.
    pub passed_with: String,
    /// The files for which it failed.
    pub failing: BTreeSet<RealPath>,
    inputs: Option<Digest>,
}

pub(crate) struct Failed {
    text: Text,
    /// All that it printed, if it ran to its end.
    pub output: Option<String>,
    pub no_start: Option<NoStart>,
}

impl Failed {
    /// For the person: the failing tests, or else the few lines that give the cause.
    pub(crate) fn in_brief(&self) -> Text {
        let named = self.output.iter().flat_map(|output| Printed::new(output, &[]).failing_tests());
        let named: Vec<_> = named.collect();
        match self.output.as_deref().map(cause::find) {
            _ if !named.is_empty() => say::failing(some_of(&named, MAX_NAMED)),
            Some(found) if !found.failing_tests.is_empty() => {
                say::failing(some_of(&found.failing_tests, MAX_NAMED))
            }
            Some(found) if !found.lines.is_empty() => Text::same(found.lines.join("\n")),
            _ => self.text.clone(),
        }
    }
}

impl CheckOutcome {
    /// What the first few failed runs printed.
    pub(crate) fn output(&self) -> Text {
        let mut texts: Vec<_> = self.failures.iter().map(|failed| failed.text.clone()).collect();
        texts.dedup();
        Text::lines(texts.into_iter().take(MAX_QUOTED))
    }

    pub(crate) fn verdicts(&self, problems: &[Problem], headline: Text) -> Vec<Recheck> {
        let text = Text::lines([headline, self.output()]);
        let verdict = |problem: &Problem| {
            let mut detail = problem.detail.clone();
            if let Detail::CriticalCheck(last) | Detail::FinishCheck(last) = &mut detail {
                last.inputs.clone_from(&self.inputs);
            }
            let is_open = self.failing.contains(&problem.path);
            if is_open { Recheck::Open(text.clone(), Some(detail)) } else { Recheck::Fixed }
        };
        problems.iter().map(verdict).collect()
    }
}
