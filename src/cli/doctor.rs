//! `doctor`: what is installed and configured, and how to fix what is not right.

use std::time::Duration;

use serde_json::json;

use super::output::{Output, Tone};
use super::{Invocation, Outcome, ProjectOptions, profiles};
use crate::check::lean::place::{candidates, spec_of};
use crate::check::lean::toolchain::ADVISED;
use crate::check::model::Agreement;
use crate::config::PACKAGE;
use crate::config::profile::{OLD_PLUGINS, Profile};
use crate::context::{Config, Context};
use crate::effects::is_known_program;
use crate::gates::critical::inspect;
use crate::gates::critical::protection::Protection;
use crate::gates::review::rule_files;
use crate::messages::{self, Text};
use crate::project::{InForce, Matches, spellings};
use crate::sys::process::Job;
use crate::sys::scripts;
use crate::sys::text::{pattern, typed_words};
use crate::workspace::globs::{Globs, has_wildcard, is_rooted};
use crate::workspace::{Cover, disk, expand_home, path, walk};

const PATIENCE: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    scope: ProjectOptions,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Ok,
    Warning,
    Error,
}

struct Doctor<'a> {
    output: &'a Output,
    errors: bool,
}

pub(super) async fn run(options: &Options, output: &Output, setting: &Invocation) -> Outcome {
    let cx = options.scope.context(setting).await?;
    if !disk::is_dir(&cx.workspace.root) {
        return Err(format!("{} is not a folder", cx.workspace.root));
    }
    let mut doctor = Doctor { output, errors: false };
    doctor.ok("binary", &format!("{} at {}", crate::VERSION, setting.addon));
    doctor
        .program(
            &cx,
            "dsh",
            ["dsh", "--version"].map(str::to_owned).into(),
            "Install DeepSeek Harness, or put it on PATH. The desktop app needs neither.",
        )
        .await;
    let profiles = profiles::all(&cx.services.home);
    if !profiles.iter().any(|found| found.profile.has_plugin()) {
        doctor.say(
            Level::Warning,
            "profiles",
            &format!("no profile in {} has this plugin", cx.services.home),
            "Run `dsh plugin --profile NAME add` with this package, or set DSH_HOME.",
        );
    }
    for found in &profiles {
        if options.scope.profile.as_ref().is_none_or(|wanted| *wanted == found.name) {
            doctor.profile(&found.name, &found.profile, &found.home);
            for gap in cx.services.host_gaps.of_profile(&found.folder()) {
                let fix = "That was so when this profile last ran. Enable what it lacks, or update this plugin.";
                let check = format!("profile {}", found.name);
                doctor.say(Level::Warning, &check, &gap.text().for_terminal(), fix);
            }
        }
    }
    let needs_lean = doctor.protected_files(&cx);
    doctor.lean(&cx, needs_lean).await;
    doctor.specs(&cx).await;
    // Version 5.1 has no `--version`.
    let version = "'PowerShell ' + $PSVersionTable.PSVersion";
    doctor
        .program(
            &cx,
            "PowerShell",
            scripts::powershell_argv(scripts::powershell(), version),
            "Install PowerShell 7 if the agent writes .ps1 files; until then their errors are \"not checked\".",
        )
        .await;
    doctor.rules(&cx);
    doctor.run_rules(&cx);
    doctor.ledger(&cx);
    Ok(doctor.errors)
}

impl Doctor<'_> {
    fn say(&mut self, level: Level, check: &str, message: &str, fix: &str) {
        self.errors |= level == Level::Error;
        if self.output.json {
            let fix = (!fix.is_empty()).then_some(fix);
            return self
                .output
                .value(&json!({ "level": level, "check": check, "message": message, "fix": fix }));
        }
        let finding = format!("{check}: {message}");
        let with_fix = format!("{finding}\nfix: {fix}");
        match level {
            Level::Ok => self.output.row(Tone::Good, "ok", &finding),
            Level::Warning => self.output.row(Tone::Doubtful, "warning", &with_fix),
            Level::Error => self.output.row(Tone::Bad, "error", &with_fix),
        }
    }

    fn ok(&mut self, check: &str, message: &str) {
        self.say(Level::Ok, check, message, "");
    }

    fn errors<'t>(&mut self, check: &str, problems: impl IntoIterator<Item = &'t Text>, fix: &str) {
        for problem in problems {
            self.say(Level::Error, check, &problem.for_terminal(), fix);
        }
    }

    async fn program(&mut self, cx: &Context, check: &str, argv: Vec<String>, fix: &str) {
        let program = &argv.first().cloned().unwrap_or_default();
        let job = Job { argv, timeout: PATIENCE, ..Job::default() };
        match cx.services.children.run(job).await {
            Ok(said) if said.code == 0 => self.ok(check, said.stdout.trim()),
            Ok(said) => {
                self.say(Level::Warning, check, &crate::sys::text::cut(&said.output(), 200), fix);
            }
            Err(cause) => self.say(Level::Warning, check, &cause.text(program).for_terminal(), fix),
        }
    }

    fn profile(&mut self, name: &str, profile: &Profile, home: &str) {
        let check = format!("profile {name}");
        for old in
            OLD_PLUGINS.iter().filter(|old| profile.packages.iter().any(|package| package == *old))
        {
            self.say(
                Level::Error,
                &check,
                &format!("the old plugin {old} is still installed"),
                &format!("Run `dsh plugin --profile {name} remove {old}`."),
            );
        }
        if !profile.has_plugin() {
            return self.say(
                Level::Warning,
                &check,
                &format!("{PACKAGE} is not installed, so its agents run unguarded"),
                &format!("Run `dsh plugin --profile {name} add` with this package."),
            );
        }
        let off: Vec<_> =
            profile.rows.iter().filter(|row| row.disabled).map(|row| row.id.as_str()).collect();
        self.ok(
            &check,
            &if off.is_empty() {
                "installed".to_owned()
            } else {
                format!("installed; disabled rows: {}", off.join(", "))
            },
        );
        let warnings = Config::new(&profile.rows, home).warnings;
        self.errors(
            &check,
            profile.unreadable.iter().chain(&profile.ignored).chain(&warnings),
            &format!("Edit {home}/profiles/{name}/cordis.patch.yml."),
        );
    }

    async fn lean(&mut self, cx: &Context, needed: bool) {
        match cx.services.lean.toolchain(&cx.services.children, &cx.config.lean, PATIENCE).await {
            Ok(lean) if lean.version < ADVISED => self.say(
                Level::Warning,
                "Lean",
                &format!("{} at {}", lean.version, lean.path),
                &messages::lean::upgrade(ADVISED).for_terminal(),
            ),
            Ok(lean) => self.ok("Lean", &format!("{} at {}", lean.version, lean.path)),
            Err(report) if needed => self.say(
                Level::Error,
                "Lean",
                "protected files need it, and it does not work",
                &report.summary.for_terminal(),
            ),
            Err(report) => self.say(
                Level::Warning,
                "Lean",
                "it does not work, and no file here needs it",
                &report.summary.for_terminal(),
            ),
        }
    }

    /// Says whether any protected file needs a Lean spec.
    fn protected_files(&mut self, cx: &Context) -> bool {
        let protection = Protection::of(cx);
        // The person's rules are for all projects, and need not bear on this one.
        let of_project = cx.project.rules().filter(|in_force| !in_force.layer.is_personal);
        let of_rules = of_project.filter_map(|in_force| in_force.rule.cover());
        for cover in protection.covers.iter().chain(of_rules) {
            let Some(root) = cover.roots.first() else { continue };
            for pattern in cover.globs.patterns().iter().filter(|pattern| !is_rooted(pattern)) {
                let globs = Globs::one_each(std::slice::from_ref(pattern)).unwrap_or_default();
                let alone = Cover { globs, ..cover.clone() };
                if cx.workspace.covered_files(&alone, root).is_ok_and(|files| files.is_empty()) {
                    self.say(
                        Level::Warning,
                        "globs",
                        &format!("`{pattern}` matches no file in {}", &**root),
                        "Check its spelling: a glob matches the whole path from that folder.",
                    );
                }
            }
        }
        let Ok(by_spec) = inspect::subjects(cx) else {
            self.say(
                Level::Error,
                "globs",
                &messages::limits::too_many_files(walk::MAX_ENTRIES).for_terminal(),
                "Start each critical path with a folder's name.",
            );
            return true;
        };
        let bare = by_spec.iter().filter(|file| spec_of(file).is_none());
        let bare: Vec<_> = bare.map(|file| cx.workspace.show(file)).collect();
        if let Some(first) = bare.first() {
            let [example, ..] = candidates(first);
            let message = format!(
                "{} protected without a spec, so the agent cannot change them: {}",
                bare.len(),
                crate::sys::text::cut(&bare.join(", "), 600)
            );
            self.say(
                Level::Warning,
                "specs",
                &message,
                &format!("Write a spec such as {example}, or cover them with `criticalChecks`."),
            );
        }
        !by_spec.is_empty()
    }

    async fn specs(&mut self, cx: &Context) {
        for request in inspect::untrusted_checks(cx) {
            let message =
                format!("not trusted, so it does not run: {}", request.text.for_terminal());
            self.say(
                Level::Warning,
                "checks",
                &message,
                "Read it, then run `dsh-strict-guard trust`.",
            );
        }
        for subject in inspect::subjects(cx).unwrap_or_default() {
            let inspection = inspect::subject(cx, &subject).await;
            let fix =
                "Take the change back with `dsh-strict-guard undo`, or accept it with `trust`.";
            self.errors("specs", &inspection.objection, fix);
            for link in inspection.links {
                let (level, fix) = match link.agreement {
                    Agreement::Agrees => (Level::Ok, ""),
                    Agreement::Disagrees => (Level::Error, "Correct the code or its model."),
                    _ => (
                        Level::Warning,
                        "Mend that. Until then nothing ties this code to its spec.",
                    ),
                };
                self.say(
                    level,
                    "links",
                    &link.text(cx.workspace.show(&subject)).for_terminal(),
                    fix,
                );
            }
        }
    }

    fn ledger(&mut self, cx: &Context) {
        let (ledger, config) = (&cx.services.ledger, &cx.config.ledger);
        let megabytes = |bytes: u64| format!("{:.1} MB", bytes as f64 / f64::from(1 << 20));
        let (used, limit) = (megabytes(ledger.bytes_used()), megabytes(config.max_bytes));
        let size = format!("the store holds {used} of {limit}, in {}", ledger.folder());
        if config.copies {
            self.ok("ledger", &size);
        } else {
            let fix = "Set `ledgerCopies: true` if you want undo.";
            self.say(Level::Warning, "ledger", &format!("{size}; no copies are kept"), fix);
        }
    }

    fn run_rules(&mut self, cx: &Context) {
        for dead in crate::gates::rules::dead_patterns(cx) {
            self.say(
                Level::Warning,
                "hard rules",
                &dead.for_terminal(),
                "Rewrite it, or take it out.",
            );
        }
        for InForce { rule, layer, .. } in cx.project.rules() {
            let Matches::Run { commands, .. } = &rule.matches else { continue };
            for command in
                commands.iter().filter(|command| !may_be_run(&command.text, &layer.folder))
            {
                let message = format!(
                    "`{}` starts with no program that is known or found here",
                    rule.show(&command.text)
                );
                let fix = "Start it with the program's name, as in `git push`. For files, use `write` or `read`.";
                self.say(Level::Warning, "hard rules", &message, fix);
            }
        }
    }

    fn rules(&mut self, cx: &Context) {
        self.errors(
            "hard rules",
            cx.project.errors(),
            "Correct that line. Until then a new dsh refuses every side effect in this project.",
        );
        for layer in &cx.project.layers {
            if layer.exists() && layer.error.is_none() {
                let detail = messages::tools::rules_detail(layer.rules.rules.len(), &layer.file);
                self.ok("hard rules", &detail.for_terminal());
            }
            if !layer.held.is_empty() {
                let lost = messages::tools::rules_held(&layer.file, layer.held.show().join("; "));
                let fix = "Put them back, or run `dsh-strict-guard trust` to let them go.";
                self.say(Level::Warning, "hard rules", &lost.for_terminal(), fix);
            }
        }
        let config = &cx.config.review;
        for file in config
            .rules_files
            .iter()
            .filter(|file| !disk::exists(&cx.workspace.absolute(&expand_home(file))))
        {
            self.say(
                Level::Warning,
                "rule files",
                &format!("{file} does not exist"),
                "Create it, or take it out of `rulesFiles`.",
            );
        }
        for file in rule_files::rule_files(cx).iter().filter(|file| disk::exists(file)) {
            match rule_files::read_rules(file) {
                Ok(text) => {
                    let (name, length) = (cx.workspace.show(file), text.chars().count());
                    self.ok("rule files", &format!("{name}, {length} characters"));
                }
                Err(problem) => self.errors(
                    "rule files",
                    [&problem],
                    "Make it a readable UTF-8 file. Until then reviewed actions are denied.",
                ),
            }
        }
        let largest = rule_files::Size::largest(cx);
        if largest.characters > config.max_rules {
            self.say(
                Level::Error,
                "rule files",
                &format!(
                    "together they are longer than `maxRules` ({}): {}",
                    config.max_rules, largest.files
                ),
                "Shorten them, or raise `maxRules`.",
            );
        }
    }
}

fn may_be_run(command: &str, folder: &str) -> bool {
    let words = typed_words(spellings::command(command)).unwrap_or_default();
    let program = words.first().map_or("", |word| word.trim_end_matches(":*"));
    let program = program.replace('\\', "/");
    let is_cmdlet = pattern!(r"^[A-Z][a-z]+-[A-Z]").is_match(&program);
    // A pattern that can match nothing has been named already.
    is_cmdlet
        || spellings::is_no_command(command)
        || crate::effects::host_tools::is_tool_pattern(command)
        || has_wildcard(&program)
        || is_known_program(&program.to_lowercase())
        || disk::is_file(&path::child(folder, &program))
        || which::which(&program).is_ok()
}
