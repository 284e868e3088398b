//! Which spec covers a file, and whether it admits a write.

use super::protection::Touched;
use super::repairs::{self, Admission, Charged, Credit, SyntaxRepair};
use super::{deny, say};
use crate::check::lean::{Finding, Report};
use crate::check::quote;
use crate::effects::Change;
use crate::gates::{Case, Objection};
use crate::journal::{Code, Work};
use crate::messages::Text;
use crate::sys::runtime::blocking;
use crate::workspace::{disk, path};

pub(crate) fn is_lean(file: &str) -> bool {
    path::extension(file) == "lean"
}

/// Where the spec of `file` may be, in order.
pub(crate) fn candidates(file: &str) -> [String; 3] {
    let (folder, name) = (path::parent(file).unwrap_or("."), path::name(file));
    let stem =
        name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name);
    [format!("{stem}.spec.lean"), format!("{name}.lean"), format!("specs/{stem}.lean")]
        .map(|spec| path::child(folder, &spec))
}

pub(crate) fn of(file: &str) -> Option<String> {
    candidates(file).into_iter().find(|spec| disk::is_file(spec))
}

/// The files that `spec` covers, by the folder's listing. Blocks on the disk.
pub(crate) fn subjects(spec: &str) -> Vec<String> {
    let folders = std::iter::successors(path::parent(spec), |folder| path::parent(folder)).take(2);
    let files = folders.flat_map(|folder| {
        disk::names_in(folder).into_iter().map(move |name| path::child(folder, &name))
    });
    files
        .filter(|file| !is_lean(file) && disk::is_file(file) && of(file).as_deref() == Some(spec))
        .collect()
}

/// Blocks on the disk.
pub(super) fn has_passed(case: &Case, file: &str) -> bool {
    of(file).is_some_and(|spec| {
        case.services.lean.has_passed(&case.config.lean, &case.workspace.root, &spec)
    })
}

/// A spec, with what Lean made of it.
struct Judged {
    spec: String,
    report: Report,
}

async fn judge(case: &Case, file: &str) -> Option<Judged> {
    let spec = of(file)?;
    let checked = case.check_spec(&spec, case.config.critical.timeout).await;
    if checked.lean_ran {
        case.count(Work::SpecChecked);
    }
    Some(Judged { spec, report: checked.report })
}

pub(super) async fn passes(case: &Case, file: &str) -> bool {
    judge(case, file).await.is_some_and(|judged| judged.report.finding == Finding::Pass)
}

/// Lets a write through under a passing spec or as a repair.
pub(super) async fn admit(
    case: &Case,
    path: &Touched,
    admission: &mut Admission,
) -> Result<(), Objection> {
    let syntax = repairs::syntax_repair(case, &path.hit.file).await;
    if syntax == SyntaxRepair::RemovesError {
        admission.syntax_repairs += 1;
        return Ok(());
    }
    let judged = judge(case, &path.hit.file).await;
    let tell = || {
        if let Some(Judged { spec, report }) = &judged {
            case.state.update(|state| state.critical.repairs.tell(spec, report));
        }
    };
    if judged.as_ref().is_some_and(|judged| judged.report.finding == Finding::Pass) {
        tell();
        return Ok(());
    }

    let (file, write) =
        blocking(|| (disk::resolve(&path.hit.file), repairs::identity(case, &path.hit.file))).await;
    let allowed = case.config.critical.repair_writes;
    let credit = judged.as_ref().and_then(|judged| Credit::of(&judged.spec, &judged.report));
    let repair = match &credit {
        _ if syntax == SyntaxRepair::LeavesError => say::repair_syntax(&path.hit.name),
        Some(credit)
            if case.state.read(|state| state.critical.repairs.is_left(credit, allowed)) =>
        {
            say::repair_open(&path.hit.name)
        }
        Some(_) => say::repair_spent(),
        None => say::repair_closed(),
    };
    if let Some((credit, judged)) =
        credit.zip(judged.as_ref()).filter(|_| path.change == Change::Content)
    {
        let is_charged = case
            .state
            .update(|state| state.critical.repairs.try_charge(&credit, allowed, &file, &write));
        if is_charged {
            let reminder = say::repair_reminder(&path.hit.name, case.workspace.show(&judged.spec));
            admission.charged.push(Charged { credit, reminder });
            return Ok(());
        }
    }
    case.state.update(|state| state.critical.repairs.refuse(file, write));
    tell();
    Err(refusal(case, path, judged.as_ref(), repair))
}

fn refusal(case: &Case, path: &Touched, judged: Option<&Judged>, repair: Text) -> Objection {
    let [first_choice, ..] = candidates(&path.hit.file);
    let spec = case.workspace.show(judged.map_or(&first_choice, |judged| &judged.spec));
    let state =
        judged.map_or_else(|| say::no_spec(spec), |judged| describe(case, spec, &judged.report));
    let satisfy = match judged.map(|judged| judged.report.finding) {
        None => say::write_spec(spec),
        Some(Finding::Unavailable | Finding::OldToolchain) => say::get_lean(),
        Some(Finding::Budget) => say::speed_up(spec),
        Some(_) => say::mend_spec(spec),
    };
    let reason = say::refused(&path.hit.name, &path.hit.pattern, state);
    deny(Code::StrictGateCriticalPath, reason, say::ways_out(satisfy, repair, &path.hit.pattern))
}

fn describe(case: &Case, spec: &str, report: &Report) -> Text {
    let mut lines = vec![say::spec_state(spec, &report.summary)];
    if matches!(report.finding, Finding::Errors | Finding::ErrorsAndAssumptions) {
        let file = case.workspace.show(&report.file);
        lines.push(quote(file, &report.diagnostics, case.config.max_diagnostics));
    }
    Text::lines(lines)
}
