//! The checks in force: the profile's, and those that a project's rule files share.

use std::collections::BTreeSet;

use super::say;
use crate::config::CommandRule;
use crate::gates::CallContext;
use crate::journal::Work;
use crate::messages::Text;
use crate::project::Layer;
use crate::project::consent::Consent;
use crate::project::rule_set::{RuleSet, SharedCheck};
use crate::sys::text::cut_middle;
use crate::workspace::{Cover, RealPath, RelPath, disk};

const OUTPUT_BYTES: usize = 4000;
/// Of a command with `{file}`, the runs whose output is quoted.
const MAX_QUOTED: usize = 3;

pub(crate) struct Check<'a> {
    pub rule: &'a CommandRule,
    pub cover: Cover,
    /// The rule file that it is from, or `None` for the profile.
    pub layer: Option<&'a Layer>,
    /// The config key that it stands under.
    pub key: &'static str,
}

pub(crate) fn critical(cx: &CallContext) -> Vec<Check<'_>> {
    in_force(cx, "criticalChecks", &cx.config.critical.checks, |set| &set.critical_checks)
}

pub(crate) fn finishing(cx: &CallContext) -> Vec<Check<'_>> {
    in_force(cx, "finishChecks", &cx.config.critical.finish_checks, |set| &set.finish_checks)
}

fn in_force<'a>(
    cx: &'a CallContext,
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
        self.layer.map(|layer| Consent::to_check(&layer.folder, self.rule))
    }

    /// The consent without which it does not run, if that is lacking.
    pub(crate) fn lacks(&self, cx: &CallContext) -> Option<Consent> {
        self.consent().filter(|consent| !cx.services.consents.has(consent))
    }

    /// What the state keeps it under.
    pub(super) fn id(&self) -> String {
        self.consent().map_or_else(|| self.rule.show(), |consent| consent.digest().to_string())
    }

    /// With its globs, and its file if it is a project's.
    pub(crate) fn describe(&self) -> String {
        let shown = self.rule.show_as(self.key);
        self.layer.map_or(shown.clone(), |layer| format!("{shown} ({})", layer.file))
    }

    /// Where it runs for a file that it covers: the folder of its globs, or a worktree's twin.
    pub(super) fn place(&self, cx: &CallContext, file: &RelPath) -> Option<RealPath> {
        self.cover.find(&cx.workspace.real.join(file)).map(|(root, _)| root.clone())
    }

    /// Its output if it fails. One that cannot run, or may not, has not passed.
    async fn failure(&self, cx: &CallContext, root: &RealPath, file: &str) -> Option<Text> {
        if self.lacks(cx).is_some() {
            return Some(say::not_trusted(self.describe()));
        }
        let cwd = if *root == cx.workspace.real { &cx.workspace.root } else { &**root };
        let (services, job) = (&cx.services, self.rule.job(cwd, file));
        let session = &cx.call.place.session;
        let ended = services.children.run_as_agent(&*services.host, session, job).await;
        cx.count(Work::SpecChecked);
        match ended {
            Ok(finished) if finished.code == 0 => None,
            Ok(finished) => {
                Some(say::check_output(finished.code, cut_middle(&finished.output(), OUTPUT_BYTES)))
            }
            Err(unfinished) => Some(unfinished.text(&self.rule.show())),
        }
    }

    /// Runs it for `files`. Gives those of `covered` that have passed, and the output of the rest.
    pub(super) async fn run(
        &self,
        cx: &CallContext,
        files: &BTreeSet<RelPath>,
        covered: &BTreeSet<RelPath>,
    ) -> (BTreeSet<RelPath>, Option<Text>) {
        let (mut passed, mut outputs) = (BTreeSet::new(), Vec::new());
        let root_of = |file| self.place(cx, file).unwrap_or_else(|| cx.workspace.real.clone());
        if self.rule.takes_file() {
            for file in files {
                let (root, real) = (root_of(file), cx.workspace.real.join(file));
                // A file that has gone could never pass.
                let output = match root.name_of(&real).filter(|_| disk::is_file(&real)) {
                    Some(name) => self.failure(cx, &root, name.as_str()).await,
                    None => None,
                };
                match output {
                    Some(output) => outputs.push(output),
                    None => passed.extend([file.clone()]),
                }
            }
        } else {
            for root in files.iter().map(root_of).collect::<BTreeSet<_>>() {
                match self.failure(cx, &root, "").await {
                    Some(output) => outputs.push(output),
                    None => {
                        passed.extend(covered.iter().filter(|file| root_of(file) == root).cloned());
                    }
                }
            }
        }
        (passed, (!outputs.is_empty()).then(|| Text::lines(outputs.into_iter().take(MAX_QUOTED))))
    }
}
