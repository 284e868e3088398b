//! Lean specs. A pass means: the spec states a theorem, Lean checked it to its end, and every
//! theorem rests on the standard axioms alone. Lean's exit code shows none of that, so a second
//! process audits what the first one built.

mod config;
mod screen;
mod sources;
pub(crate) mod toolchain;

use std::sync::{Arc, Mutex};
use std::time::Duration;

pub(crate) use config::LeanConfig;
use semver::Version;
use serde::Deserialize;
use sources::{Module, SPEC_MODULE};
use tokio::time::Instant;

use super::{Diagnostic, Verdict};
use crate::messages::{self, Text};
use crate::sys::bounded::Bounded;
use crate::sys::host::{Host, Request};
use crate::sys::process::{Children, Finished, Job, Unfinished};
use crate::sys::runtime::{blocking, lock};
use crate::sys::text::{Digest, cut, digest};
use crate::workspace::{disk, path};

const STANDARD_AXIOMS: &[&str] = &["propext", "Classical.choice", "Quot.sound"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Finding {
    /// It passes.
    Pass,
    /// Lean reports errors in an honest attempt.
    Errors,
    /// It rests on `sorry`.
    Sorry,
    /// It rests on an axiom of its own.
    Axiom,
    /// Lean reports errors, and it has a `sorry` or an axiom as well.
    ErrorsAndAssumptions,
    /// It states no theorem.
    Empty,
    /// The screen refuses it.
    Unsafe,
    /// It or an import cannot be read.
    Unreadable,
    /// Lean ran out of time.
    Budget,
    /// Lean is missing, or crashed.
    Unavailable,
    /// Lean is too old to trust.
    OldToolchain,
}

#[derive(Debug, Clone)]
pub(crate) struct Report {
    pub finding: Finding,
    pub summary: Text,
    /// Errors, or for a pass its warnings; all in `file`.
    pub diagnostics: Vec<Diagnostic>,
    pub file: String,
}

impl Report {
    fn new(finding: Finding, summary: Text) -> Self {
        Self { finding, summary, diagnostics: Vec::new(), file: String::new() }
    }

    /// As the verdict on the file `spec`.
    pub(crate) fn into_verdict(self, spec: &str) -> Verdict {
        let whole_file = |message: &str| Verdict::Errors(vec![Diagnostic::at("", 1, 1, message)]);
        match (self.finding, self.diagnostics.first()) {
            (Finding::Pass, _) => Verdict::Ok,
            (Finding::Errors | Finding::ErrorsAndAssumptions, Some(first)) if self.file != spec => {
                whole_file(&first.heading(&self.file))
            }
            (Finding::Errors | Finding::ErrorsAndAssumptions, _) => {
                Verdict::Errors(self.diagnostics)
            }
            (Finding::Sorry | Finding::Axiom | Finding::Empty | Finding::Unsafe, _) => {
                whole_file(self.summary.english())
            }
            (
                Finding::Unreadable
                | Finding::Budget
                | Finding::Unavailable
                | Finding::OldToolchain,
                _,
            ) => Verdict::Undecided(self.summary),
        }
    }

    /// Identifies the errors wherever they stand, so that moving them makes no new ones.
    pub(crate) fn errors_digest(&self) -> Digest {
        let mut messages: Vec<_> = self.diagnostics.iter().map(|error| &error.message).collect();
        messages.sort();
        messages.dedup();
        digest(messages)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Toolchain {
    pub path: String,
    pub version: Version,
    stamp: Option<disk::Stamp>,
}

pub(crate) struct Checked {
    pub report: Report,
    /// The verdict was not known already.
    pub lean_ran: bool,
}

/// One check's surroundings.
pub(crate) struct Setting<'a> {
    pub children: &'a Children,
    pub host: &'a (dyn Host + 'static),
    pub config: &'a LeanConfig,
    pub session: &'a str,
    /// The highest folder in which imports are looked for.
    pub root: &'a str,
    pub timeout: Duration,
}

/// Remembers the toolchain, and verdicts by the content of the spec and its imports.
#[derive(Default)]
pub(crate) struct Lean {
    toolchain: Mutex<Option<Toolchain>>,
    reports: Mutex<Bounded<Digest, Report, 1024>>,
    /// Sessions that need the same verdict wait for one Lean.
    turns: Mutex<Bounded<Digest, Arc<tokio::sync::Mutex<()>>, 64>>,
}

fn unfinished(cause: &Unfinished) -> Report {
    let finding = if matches!(cause, Unfinished::TimedOut(_)) {
        Finding::Budget
    } else {
        Finding::Unavailable
    };
    Report::new(finding, cause.text("Lean"))
}

impl Lean {
    pub(crate) async fn toolchain(
        &self,
        children: &Children,
        config: &LeanConfig,
        timeout: Duration,
    ) -> Result<Toolchain, Report> {
        let missing =
            || Report::new(Finding::Unavailable, messages::lean::missing(toolchain::OLDEST));
        let path = blocking(|| toolchain::find(config)).await.ok_or_else(missing)?;
        let stamp = disk::stamp(&path);
        let known = lock(&self.toolchain)
            .clone()
            .filter(|known| known.path == path && known.stamp == stamp);
        let found = match known {
            Some(known) => known,
            None => {
                // Away from the workspace, where a `lean-toolchain` file would choose the program.
                let cwd = Some(path::from_native(&std::env::temp_dir()));
                let job = Job {
                    argv: vec![path.clone(), "--version".to_owned()],
                    cwd,
                    timeout,
                    ..Job::default()
                };
                let said = children.run(job).await.map_err(|cause| unfinished(&cause))?;
                Toolchain {
                    version: toolchain::version_in(&said.stdout).ok_or_else(missing)?,
                    path,
                    stamp,
                }
            }
        };
        *lock(&self.toolchain) = Some(found.clone());
        if found.version < toolchain::OLDEST {
            return Err(Report::new(
                Finding::OldToolchain,
                messages::lean::too_old(found.version, toolchain::OLDEST),
            ));
        }
        Ok(found)
    }

    fn key(&self, config: &LeanConfig, spec: &str, modules: &[Module]) -> Digest {
        let lean = format!("{:?} {}", lock(&self.toolchain), config.project_dir);
        digest(
            [lean.as_str(), spec]
                .into_iter()
                .chain(modules.iter().flat_map(|module| [module.path.as_str(), &module.source])),
        )
    }

    /// Whether `spec`, as it is now, has passed before. Blocks on the disk, and never runs Lean.
    pub(crate) fn has_passed(&self, config: &LeanConfig, root: &str, spec: &str) -> bool {
        let key = sources::gather(spec, root).map(|modules| self.key(config, spec, &modules));
        key.is_ok_and(|key| {
            lock(&self.reports).get(&key).is_some_and(|report| report.finding == Finding::Pass)
        })
    }

    pub(crate) async fn check(&self, setting: &Setting<'_>, spec: &str) -> Checked {
        let prepared = async {
            let modules = blocking(|| sources::gather(spec, setting.root)).await?;
            if modules.last().is_some_and(|spec| spec.screened.code.trim().is_empty()) {
                return Err(Report::new(Finding::Empty, messages::lean::no_theorem()));
            }
            Ok((modules, self.toolchain(setting.children, setting.config, setting.timeout).await?))
        };
        let (modules, toolchain) = match prepared.await {
            Ok(prepared) => prepared,
            Err(report) => return Checked { report, lean_ran: false },
        };
        let key = self.key(setting.config, spec, &modules);
        let turn = lock(&self.turns).get_or_insert(key.clone(), Arc::default).clone();
        let _turn = turn.lock().await;
        if let Some(report) = lock(&self.reports).get(&key) {
            return Checked { report: report.clone(), lean_ran: false };
        }
        let report = match build_and_audit(setting, &toolchain, &modules).await {
            Ok(report) => {
                lock(&self.reports).put(key, report.clone());
                report
            }
            Err(undecided) => undecided,
        };
        Checked { report, lean_ran: true }
    }
}

#[derive(Deserialize)]
struct Message {
    severity: String,
    #[serde(default)]
    kind: String,
    pos: Position,
    data: String,
}

#[derive(Deserialize)]
struct Position {
    line: usize,
    column: usize,
}

/// Runs Lean in a scratch folder, which is all that it may write where the host has a sandbox.
struct Scratch<'a> {
    setting: &'a Setting<'a>,
    lean: &'a str,
    folder: String,
    deadline: Instant,
    confined: bool,
}

impl Scratch<'_> {
    async fn lean(&self, arguments: &[&str]) -> Result<Finished, Unfinished> {
        let mut argv: Vec<_> =
            [self.lean].iter().chain(arguments).map(|word| (*word).to_owned()).collect();
        if self.confined {
            let request = Request::Confine {
                session: self.setting.session.to_owned(),
                argv,
                writable: Some(self.folder.clone()),
            };
            argv = self.setting.host.ask(request).await.map_err(Unfinished::NotStarted)?;
        }
        let libraries =
            [vec![self.folder.clone()], toolchain::libraries(&self.setting.config.project_dir)]
                .concat();
        let mut env = vec![("LEAN_PATH", libraries.join(if cfg!(windows) { ";" } else { ":" }))];
        // The audit asks the `lean` on PATH where its libraries are.
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let folders = path::parent(self.lean)
            .map(Into::into)
            .into_iter()
            .chain(std::env::split_paths(&folders));
        env.extend(
            std::env::join_paths(folders)
                .map(|joined| ("PATH", joined.to_string_lossy().into_owned())),
        );
        let timeout = self.deadline.saturating_duration_since(Instant::now());
        let job = Job { argv, cwd: Some(self.folder.clone()), env, timeout, ..Job::default() };
        self.setting.children.run(job).await.map_err(|cause| match cause {
            Unfinished::TimedOut(_) => Unfinished::TimedOut(self.setting.timeout),
            other => other,
        })
    }

    fn write(&self, file: &str, text: &str) -> Result<(), Report> {
        let file = path::child(&self.folder, file);
        let written = std::fs::create_dir_all(path::parent(&file).unwrap_or_default())
            .and_then(|()| std::fs::write(&file, text));
        written.map_err(|error| unfinished(&Unfinished::NotStarted(error.to_string())))
    }
}

/// `Err` when Lean gave no verdict, which is not worth remembering.
async fn build_and_audit(
    setting: &Setting<'_>,
    toolchain: &Toolchain,
    modules: &[Module],
) -> Result<Report, Report> {
    let temporary = tempfile::tempdir()
        .map_err(|error| unfinished(&Unfinished::NotStarted(error.to_string())))?;
    let folder = disk::resolve(&path::from_native(temporary.path())).into();
    let mut scratch = Scratch {
        setting,
        lean: &toolchain.path,
        folder,
        deadline: Instant::now() + setting.timeout,
        confined: true,
    };
    // Where there is no sandbox, or Lean cannot start in it, the screen is all there is.
    scratch.confined = scratch.lean(&["--version"]).await.is_ok_and(|said| said.code == 0);
    let crashed = |said: &Finished| {
        Report::new(
            Finding::Unavailable,
            messages::lean::crashed(said.code, cut(&said.output(), 400)),
        )
    };

    let (mut warnings, mut sorry) = (Vec::new(), false);
    for module in modules {
        let stem = module.name.replace('.', "/");
        let (source, built) = (format!("{stem}.lean"), format!("{stem}.olean"));
        scratch.write(&source, &module.screened.code)?;
        // With auto-bound names, a theorem about a misspelt function would be true of anything.
        let said = scratch
            .lean(&["--json", "-DautoImplicit=false", "-M4096", "-o", &built, &source])
            .await
            .map_err(|cause| unfinished(&cause))?;
        let messages: Vec<Message> =
            said.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let of = |severity: &str| {
            let chosen = messages
                .iter()
                .filter(|message| message.severity == severity)
                .take(super::MAX_DIAGNOSTICS);
            chosen
                .map(|message| {
                    Diagnostic::at(
                        &module.source,
                        message.pos.line,
                        message.pos.column + 1,
                        &message.data,
                    )
                })
                .collect::<Vec<_>>()
        };
        let errors = of("error");
        if !errors.is_empty() {
            let assumes = modules.iter().any(|module| module.screened.assumes);
            let finding = if assumes { Finding::ErrorsAndAssumptions } else { Finding::Errors };
            return Ok(Report {
                finding,
                summary: messages::lean::errors(),
                diagnostics: errors,
                file: module.path.clone(),
            });
        }
        if said.code != 0 || !disk::is_file(&path::child(&scratch.folder, &built)) {
            return Err(crashed(&said));
        }
        warnings = of("warning");
        sorry = messages.iter().any(|message| message.kind == "hasSorry");
    }
    let Some(spec) = modules.last().filter(|spec| spec.screened.states_theorem) else {
        return Ok(Report::new(Finding::Empty, messages::lean::no_theorem()));
    };

    scratch.write("StrictGuardAudit.lean", include_str!("Audit.lean"))?;
    let said = scratch
        .lean(&["--run", "StrictGuardAudit.lean", SPEC_MODULE])
        .await
        .map_err(|cause| unfinished(&cause))?;
    if said.code != 0 || said.stdout.lines().last() != Some("audited") {
        return Err(crashed(&said));
    }
    let theorems: Vec<_> =
        said.stdout.lines().filter_map(|line| line.strip_prefix("theorem\t")).collect();
    let assumed: Vec<_> = theorems
        .iter()
        .flat_map(|line| line.split('\t').skip(1))
        .filter(|axiom| !STANDARD_AXIOMS.contains(axiom))
        .collect();
    let (finding, summary) = match assumed.iter().find(|axiom| **axiom != "sorryAx") {
        Some(axiom) => (Finding::Axiom, messages::lean::axiom(axiom)),
        None if sorry || !assumed.is_empty() => (Finding::Sorry, messages::lean::sorry()),
        None if theorems.is_empty() => (Finding::Empty, messages::lean::no_theorem()),
        None => (Finding::Pass, messages::lean::passes()),
    };
    Ok(Report { finding, summary, diagnostics: warnings, file: spec.path.clone() })
}
