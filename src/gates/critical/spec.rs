//! Whether a file's spec admits a write.

use super::protection::Touched;
use super::repairs::{self, Admission, Charged, Credit, SyntaxRepair};
use super::standing::Standing;
use super::{deny, say};
use crate::check::lean::Finding;
use crate::check::lean::place::candidates;
use crate::effects::Change;
use crate::gates::{Acceptance, Case, Objection};
use crate::journal::{Code, GateName};
use crate::messages::Text;
use crate::sys::runtime::blocking;
use crate::workspace::disk;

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
    let standing = Standing::of(case, &path.hit.file).await;
    let judged = standing.spec().zip(standing.now.as_ref());
    let tell = || {
        if let Some((spec, now)) = judged {
            case.state.update(|state| state.critical.repairs.tell(spec, &now.report));
        }
    };
    if standing.passes(case) {
        tell();
        return Ok(());
    }
    let weakening = standing.weakening(case);
    if let Some(weakening) = weakening.as_ref().filter(|_| standing.is_accepted_by_lean()) {
        return Err(question(path, &standing, weakening));
    }
    let (file, write) =
        blocking(|| (disk::resolve(&path.hit.file), repairs::identity(case, &path.hit.file))).await;
    let allowed = case.config.critical.repair_writes;
    // Errors in what is left of a spec say nothing of the person's theorems.
    let honest = judged.filter(|_| weakening.is_none());
    let credit = honest.and_then(|(spec, now)| Credit::of(spec, &now.report));
    let is_left = |credit| case.state.read(|state| state.critical.repairs.is_left(credit, allowed));
    let repair = match &credit {
        _ if syntax == SyntaxRepair::LeavesError => say::repair_syntax(&path.hit.name),
        Some(credit) if is_left(credit) => say::repair_open(&path.hit.name),
        Some(_) => say::repair_spent(),
        None => say::repair_closed(),
    };
    if let Some((credit, (spec, _))) = credit.zip(honest).filter(|_| path.change == Change::Content)
    {
        let is_charged = case
            .state
            .update(|state| state.critical.repairs.try_charge(&credit, allowed, &file, &write));
        if is_charged {
            let reminder = say::repair_reminder(&path.hit.name, case.workspace.show(spec));
            admission.charged.push(Charged { credit, reminder });
            return Ok(());
        }
    }
    case.state.update(|state| state.critical.repairs.refuse(file, write));
    tell();
    Err(refusal(case, path, &standing, repair))
}

/// The person decides whether a weaker spec will do.
fn question(path: &Touched, standing: &Standing, weakening: &Text) -> Objection {
    let reason = say::under_weakened(&path.hit.name, &path.hit.pattern, weakening);
    let (gate, code) = (GateName::CriticalPaths, Code::StrictGateWeakenedSpec);
    let accepts = vec![Acceptance::Spec(standing.versions.files())];
    Objection { accepts, ..Objection::ask(gate, code, reason, say::restore_or_trust()) }
}

fn refusal(case: &Case, path: &Touched, standing: &Standing, repair: Text) -> Objection {
    let [first_choice, ..] = candidates(&path.hit.file);
    let spec = case.workspace.show(standing.spec().unwrap_or(&first_choice));
    let weakening = standing.weakening(case);
    let satisfy = match standing.now.as_ref().map(|now| now.report.finding) {
        Some(Finding::Unavailable | Finding::OldToolchain) => say::get_lean(),
        Some(Finding::Budget) => say::speed_up(spec),
        _ if weakening.is_some() => say::restore_spec(),
        None => say::write_spec(spec),
        Some(Finding::Pass) => say::model_it(spec, &path.hit.name),
        Some(_) => say::mend_spec(spec),
    };
    let mut state: Vec<_> = standing.fault(case).into_iter().chain(weakening).collect();
    if state.is_empty() {
        state.push(say::no_spec(spec));
    }
    let reason = say::refused(&path.hit.name, &path.hit.pattern, Text::lines(state));
    deny(Code::StrictGateCriticalPath, reason, say::ways_out(satisfy, repair, &path.hit.pattern))
}
