//! Critical paths: an existing protected file changes only under a passing spec or check, or as a repair.

pub(crate) mod checks;
pub(crate) mod spec;
pub(crate) mod watch;

use spec::{Credit, Repairs};
pub(crate) use watch::Fingerprints;

use super::Case;
use crate::call::{Gate, Notice, Objection};
use crate::check::lean::{Finding, Report};
use crate::check::quote;
use crate::effects::{Change, FILE_WRITERS, Why};
use crate::messages::{self, Text};
use crate::runtime::blocking;
use crate::workspace::disk::{self, TooManyFiles};
use crate::workspace::globs::Globs;
use crate::workspace::{Hit, Target};

const CODE: &str = "STRICT_GATE_CRITICAL_PATH";

#[derive(Default)]
pub(crate) struct State {
    pub repairs: Repairs,
    failing: checks::Failing,
    background: Option<watch::Snapshot>,
    told_unwatched: bool,
}

/// Every list of protected globs: the profile's, its checks', and the project's.
pub(crate) struct Protection<'a>(pub Vec<&'a Globs>);

impl<'a> Protection<'a> {
    pub(crate) fn of(case: &'a Case) -> Self {
        let gate = &case.config.gate;
        let lists = [&gate.critical_paths]
            .into_iter()
            .chain(gate.critical_checks.iter().map(|check| &check.globs));
        let lists = lists.chain(case.project.sets().map(|set| &set.critical_paths));
        Self(lists.filter(|globs| gate.enabled && !globs.is_empty()).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn gather(
        &self,
        hits: impl Fn(&Globs) -> Result<Vec<Hit>, TooManyFiles>,
    ) -> Result<Vec<Hit>, TooManyFiles> {
        let mut all =
            self.0.iter().map(|globs| hits(globs)).collect::<Result<Vec<_>, _>>()?.concat();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all.dedup_by(|a, b| a.name == b.name);
        Ok(all)
    }

    pub(crate) fn hits(&self, case: &Case, target: &Target) -> Result<Vec<Hit>, TooManyFiles> {
        self.gather(|globs| case.workspace.hits(globs, target))
    }

    /// Blocks on the disk.
    pub(crate) fn files(&self, case: &Case) -> Result<Vec<Hit>, TooManyFiles> {
        self.gather(|globs| case.workspace.covered_files(globs, &case.workspace.root))
    }
}

/// A protected path that a call writes.
pub(crate) struct Touched {
    pub hit: Hit,
    pub file: String,
    pub change: Change,
    /// It exists and is no `.lean` file, so the gate has a say.
    pub guarded: bool,
}

pub(crate) fn touched(case: &Case) -> Result<Vec<Touched>, TooManyFiles> {
    let protection = Protection::of(case);
    let tool = &case.call.tool;
    let exempt = FILE_WRITERS.contains(&tool.as_str())
        && case.config.gate.protected_tools.as_ref().is_some_and(|tools| !tools.contains(tool));
    let mut touched = Vec::new();
    for write in
        case.effects.writes.iter().filter(|write| write.change != Change::Folder && !exempt)
    {
        for hit in protection.hits(case, &write.target)? {
            let file = case.workspace.absolute(&hit.name);
            let guarded = disk::is_file(&file) && !spec::is_lean(&disk::resolve(&file));
            touched.push(Touched { hit, file, change: write.change, guarded });
        }
    }
    Ok(touched)
}

/// What the gate let through.
#[derive(Default)]
pub(crate) struct Admission {
    /// Workspace-relative names of the protected paths.
    names: Vec<String>,
    /// Each repair: what it is charged to, and the reminder that goes with it.
    repairs: Vec<Option<(Credit, Text)>>,
}

/// Whether the call can get past this gate without Lean or a command being run. Blocks on the disk.
pub(crate) fn is_open(case: &Case) -> bool {
    let open = |path: &Touched| {
        !path.guarded
            || checks::covering(case, &path.hit.name).next().is_some()
            || spec::has_passed(case, &path.file)
    };
    let blocked = case.config.gate.broken.is_some() || !case.root().critical.failing.is_empty();
    !blocked && touched(case).is_ok_and(|touched| touched.iter().all(open))
}

pub(crate) async fn before(case: &Case) -> Result<Admission, Objection> {
    let admission = admit(case).await;
    case.session().counters.critical_refusals += u64::from(admission.is_err());
    admission
}

/// The refusal that config or an unreadable command brings, whatever the paths.
pub(crate) fn cannot_decide(case: &Case) -> Option<Objection> {
    let writes =
        !case.effects.writes.is_empty() || case.effects.concern(Why::WritesUnknown).is_some();
    if let Some(problem) = case.config.gate.broken.as_ref().filter(|_| writes) {
        return Some(Objection::deny(
            Gate::CriticalPaths,
            "STRICT_GATE_BAD_CONFIG",
            messages::config::refusing(problem),
            messages::config::mend(),
        ));
    }
    case.effects
        .tripped
        .filter(|_| !Protection::of(case).is_empty())
        .map(|tripped| undecided(tripped.text()))
}

fn undecided(cause: Text) -> Objection {
    Objection::deny(
        Gate::CriticalPaths,
        "STRICT_GATE_UNDECIDED",
        messages::critical::undecided(cause),
        messages::limits::simplify(),
    )
}

async fn admit(case: &Case) -> Result<Admission, Objection> {
    cannot_decide(case).map_or(Ok(()), Err)?;
    if case.effects.writes.is_empty() || Protection::of(case).is_empty() {
        return Ok(Admission::default());
    }
    let touched = case.on_disk(false, || touched(case)).await;
    let touched = touched
        .map_err(|TooManyFiles| undecided(messages::limits::too_many_files(disk::MAX_ENTRIES)))?;
    let guarded: Vec<_> = touched.iter().filter(|path| path.guarded).collect();
    checks::before(case, &guarded.iter().map(|path| path.hit.name.as_str()).collect::<Vec<_>>())
        .await?;
    let mut admission = Admission {
        names: touched.iter().map(|path| path.hit.name.clone()).collect(),
        repairs: Vec::new(),
    };
    let mut judged = std::collections::HashSet::new();
    for path in guarded {
        if checks::covering(case, &path.hit.name).next().is_none()
            && judged.insert((disk::resolve(&path.file), path.change))
            && let Err(objection) = by_spec(case, path, &mut admission).await
        {
            refund(case, &admission);
            return Err(objection);
        }
    }
    Ok(admission)
}

async fn by_spec(case: &Case, path: &Touched, admission: &mut Admission) -> Result<(), Objection> {
    let (gate, name) = (&case.config.gate, &path.hit.name);
    let (has_syntax_error, removes_it) = spec::syntax_repair(case, &path.file).await;
    if removes_it {
        admission.repairs.push(None);
        return Ok(());
    }
    let spec = spec::of(&path.file);
    let mut report = None;
    if let Some(spec) = &spec {
        let (checked, ran) = case.check_spec(spec, gate.timeout).await;
        case.session().counters.spec_checks += u64::from(ran);
        if checked.finding == Finding::Pass {
            case.session().critical.repairs.tell(spec, &checked);
            return Ok(());
        }
        report = Some(checked);
    }

    let write = blocking(|| spec::identity(case, &path.file)).await;
    let repairs = &mut case.session().critical.repairs;
    let failing = spec.as_deref().zip(report.as_ref());
    let credit =
        failing.and_then(|(spec, report)| repairs.credit(spec, report, gate.repair_writes));
    let [first_choice, ..] = spec::candidates(&path.file);
    let spec_name = case.workspace.show(spec.as_ref().unwrap_or(&first_choice));
    if let Some(credit) = credit.as_ref().filter(|credit| {
        path.change == Change::Content && repairs.admits(credit, &path.file, write)
    }) {
        repairs.charge(credit, 1);
        admission
            .repairs
            .push(Some((credit.clone(), messages::critical::repair_reminder(name, spec_name))));
        return Ok(());
    }
    repairs.refuse(&path.file, write);
    if let Some((spec, report)) = failing {
        repairs.tell(spec, report);
    }

    let state = report.as_ref().map_or_else(
        || messages::critical::no_spec(spec_name),
        |report| explain(case, spec_name, report),
    );
    let satisfy = match report.as_ref().map(|report| report.finding) {
        None => messages::critical::write_spec(spec_name),
        Some(Finding::Unavailable | Finding::OldToolchain) => messages::critical::get_lean(),
        Some(Finding::Budget) => messages::critical::speed_up(spec_name),
        Some(_) => messages::critical::mend_spec(spec_name),
    };
    let repair = match (has_syntax_error, &credit, report.as_ref().map(|report| report.finding)) {
        (true, ..) => messages::critical::repair_syntax(name),
        (_, Some(_), _) => messages::critical::repair_open(name),
        (_, None, Some(Finding::Errors)) => messages::critical::repair_spent(),
        _ => messages::critical::repair_closed(),
    };
    let reason = messages::critical::refused(name, &path.hit.pattern, state);
    Err(Objection::deny(
        Gate::CriticalPaths,
        CODE,
        reason,
        messages::critical::ways_out(satisfy, repair, &path.hit.pattern),
    ))
}

fn explain(case: &Case, spec_name: &str, report: &Report) -> Text {
    let errors = matches!(report.finding, Finding::Errors | Finding::ErrorsAndAssumptions);
    let diagnostics = errors.then(|| {
        quote(
            case.workspace.show(&report.file),
            &report.diagnostics,
            case.config.gate.max_diagnostics,
        )
    });
    Text::lines(
        [messages::critical::spec_state(spec_name, &report.summary)].into_iter().chain(diagnostics),
    )
}

/// A repair that never landed is not charged.
pub(crate) fn refund(case: &Case, admission: &Admission) {
    for (credit, _) in admission.repairs.iter().flatten() {
        case.session().critical.repairs.charge(credit, -1);
    }
}

/// For a call that ran.
pub(crate) async fn after(case: &Case, admission: Admission) -> Vec<Notice> {
    for name in admission.names.iter() {
        case.services.fingerprints.account_for(&case.workspace.absolute(name));
    }
    case.session().counters.repairs += admission.repairs.len() as u64;
    let reminders = admission.repairs.into_iter().flatten().map(|(_, text)| Notice {
        gate: Gate::CriticalPaths,
        event: "repair",
        text,
    });
    reminders.chain(checks::after(case, &admission.names).await).collect()
}
