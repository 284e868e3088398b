//! The checks in force: the profile's, and those that a project's rule files share.

use std::collections::{BTreeMap, BTreeSet};

use crate::check::output::failures::Failures;
use crate::config::CommandRule;
use crate::context::Context;
use crate::gates::critical::messages as say;
use crate::journal::Work;
use crate::messages::Text;
use crate::project::Layer;
use crate::project::consent::Consent;
use crate::project::rule_set::{RuleSet, SharedCheck};
use crate::session::problems::Problem;
use crate::session::turn_notes::CheckRun;
use crate::sys::text::{Digest, cut_middle, digest};
use crate::workspace::{Cover, RealPath, RelPath, disk, path};

const FINISH_KEY: &str = "finishChecks";
const OUTPUT_BYTES: usize = 4000;

pub(crate) struct Check<'a> {
    pub rule: &'a CommandRule,
    pub cover: Cover,
    /// The rule file that it is from, or `None` for the profile.
    pub layer: Option<&'a Layer>,
    /// The config key that it stands under.
    pub key: &'static str,
}

pub(crate) fn critical(cx: &Context) -> Vec<Check<'_>> {
    in_force(cx, "criticalChecks", &cx.config.critical.checks, |set| &set.critical_checks)
}

pub(crate) fn finishing(cx: &Context) -> Vec<Check<'_>> {
    in_force(cx, FINISH_KEY, &cx.config.critical.finish_checks, |set| &set.finish_checks)
}

fn in_force<'a>(
    cx: &'a Context,
    key: &'static str,
    of_profile: &'a [CommandRule],
    of_set: fn(&RuleSet) -> &[SharedCheck],
) -> Vec<Check<'a>> {
    let mut checks = Vec::new();
    if !cx.config.gate_row.enabled {
        return checks;
    }
    for rule in of_profile {
        checks.push(Check { rule, cover: cx.project.cover(&rule.globs), layer: None, key });
    }
    for layer in &cx.project.layers {
        for SharedCheck { rule, cover } in of_set(&layer.rules).iter().chain(of_set(&layer.held)) {
            // A worktree has the main tree's file and its own copy.
            let is_twin = |other: &Check| {
                other.layer.is_some()
                    && (&other.rule.argv, &other.cover.roots) == (&rule.argv, &cover.roots)
                    && other.rule.globs.patterns() == rule.globs.patterns()
            };
            if !checks.iter().any(is_twin) {
                checks.push(Check { rule, cover: cover.clone(), layer: Some(layer), key });
            }
        }
    }
    checks
}

impl Check<'_> {
    fn consent(&self) -> Option<Consent> {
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

    /// With its globs, and its file if it is a project's.
    pub(crate) fn describe(&self) -> String {
        let shown = self.rule.show_as(self.key);
        self.layer.map_or(shown.clone(), |layer| format!("{shown} ({})", layer.file))
    }

    /// How the files that it covers stand.
    pub(crate) fn inputs(&self, cx: &Context, problems: &[Problem]) -> Digest {
        let covered = cx.workspace.covered_files(&self.cover, &cx.workspace.root);
        let covered = covered.into_iter().flatten().map(|hit| hit.file);
        let files: BTreeSet<_> =
            covered.chain(problems.iter().map(|p| p.path.to_string())).collect();
        let stamp = |file: &str| disk::stamp(file).map(|stamp| (stamp.size, stamp.modified));
        digest(files.iter().filter_map(|file| Some(format!("{file} {:?}", stamp(file)?))))
    }

    /// How it fails, if it does. One that cannot run, or may not, has not passed.
    async fn failure(&self, cx: &Context, root: &RealPath, file: &str) -> Option<Failed> {
        if self.lacks(cx).is_some() {
            return Some(Failed { text: say::not_trusted(self.describe()), output: None });
        }
        let cwd = if *root == cx.workspace.real { &cx.workspace.root } else { &**root };
        let (services, job) = (&cx.services, self.rule.job(cwd, file));
        let session = &cx.place.session;
        let ended = services.children.run_as_agent(&*services.host, session, job).await;
        cx.count(Work::SpecChecked);
        match ended {
            Ok(finished) if finished.code == 0 => None,
            Ok(finished) => {
                let output = cx.without_secrets(finished.output());
                let text = say::check_output(finished.code, cut_middle(&output, OUTPUT_BYTES));
                Some(Failed { text, output: Some(output) })
            }
            Err(unfinished) => {
                Some(Failed { text: unfinished.text(&self.rule.show()), output: None })
            }
        }
    }

    /// For each of `problems`, the output of the run for its file, if that fails. It runs in the
    /// folder of its globs, or in a worktree's twin of that.
    pub(crate) async fn run(&self, cx: &Context, problems: &[Problem]) -> Vec<Option<Text>> {
        let (mut texts, mut runs) = (Vec::new(), BTreeMap::new());
        for Problem { path, .. } in problems {
            let place = self.cover.find(path).and_then(|(root, _)| {
                // A file that has gone could never pass.
                let file = || root.name_of(path).filter(|_| disk::is_file(path));
                Some((root, if self.rule.takes_file() { file()? } else { RelPath::default() }))
            });
            let Some(place) = place else {
                texts.push(None);
                continue;
            };
            if !runs.contains_key(&place) {
                runs.insert(place.clone(), self.failure(cx, place.0, place.1.as_str()).await);
            }
            texts.push(runs.get(&place).and_then(Option::as_ref).map(|failed| failed.text.clone()));
        }
        if let Some((root, _)) = runs.keys().next().filter(|_| self.key == FINISH_KEY) {
            let failed: Vec<_> = runs.values().flatten().collect();
            self.note_finish(cx, root, &failed, problems);
        }
        texts
    }

    /// For the turn's report, and to tell whether the failure is old.
    fn note_finish(&self, cx: &Context, root: &str, failed: &[&Failed], problems: &[Problem]) {
        let outputs: Option<Vec<_>> = failed.iter().map(|one| one.output.as_deref()).collect();
        let failing = match outputs {
            _ if failed.is_empty() => Some(Failures::default()),
            outputs => outputs.and_then(|outputs| Failures::of(&outputs.join("\n"))),
        };
        let changed: Vec<_> = problems.iter().map(|problem| path::name(&problem.path)).collect();
        let turn = cx.turn();
        cx.state.update(|state| {
            state.failures.after_check(&self.id(), turn, failing.as_ref(), &changed);
        });
        let files = self.rule.argv.iter().take(2).map(|word| cx.workspace.target(root, word).path);
        let scripts = files.filter(|file| disk::is_file(file)).collect();
        let run = CheckRun::now(cx, &self.rule.show(), root.to_owned(), scripts);
        let run = CheckRun { has_passed: failed.is_empty(), is_finish_check: true, ..run };
        cx.note(|notes| notes.add_run(run, true));
    }
}

struct Failed {
    text: Text,
    /// All that it printed, if it ran to its end.
    output: Option<String>,
}
