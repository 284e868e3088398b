//! What the tools and the commands ask about specs, on request.

use super::protection::Protection;
use super::standing::Standing;
use super::versions::Versions;
use super::{checks, commands, links, say};
use crate::check::lean::place::{is_lean, spec_of};
use crate::check::lean::text::statements;
use crate::check::model::Tested;
use crate::gates::{Acceptance, Case};
use crate::messages::Text;
use crate::sys::runtime::blocking;
use crate::workspace::walk::TooManyFiles;

/// How a subject stands, beyond Lean's verdict on its spec.
#[derive(Default)]
pub(crate) struct Inspection {
    /// Why the gate does not take the spec, although Lean may.
    pub objection: Option<Text>,
    pub links: Vec<Tested>,
}

/// This runs the links that the person has trusted.
pub(crate) async fn subject(case: &Case, subject: &str) -> Inspection {
    let is_protected = Protection::of(case).protects(&case.workspace.under_real_root(subject));
    let is_agents = || is_protected && !Versions::of(case, subject).is_persons();
    if !blocking(|| links::has_links(subject) || is_agents()).await {
        return Inspection::default();
    }
    let standing = Standing::of(case, subject).await;
    let of_floor = || standing.fault(case).filter(|_| standing.is_about_nothing());
    Inspection {
        objection: standing.weakening(case).or_else(of_floor).filter(|_| is_protected),
        links: links::test(case, subject, &standing).await,
    }
}

impl Inspection {
    pub(crate) fn lines(&self, name: &str) -> Vec<Text> {
        self.objection
            .iter()
            .cloned()
            .chain(self.links.iter().map(|link| link.text(name)))
            .collect()
    }
}

/// The protected files that need a spec. Blocks on the disk.
pub(crate) fn subjects(case: &Case) -> Result<Vec<String>, TooManyFiles> {
    let files = Protection::of(case).files()?.into_iter().map(|hit| hit.file);
    Ok(files.filter(|file| !is_lean(file) && checks::needs_spec(case, file)).collect())
}

/// What the spec of `subject` states, if the agent has had a hand in it. Blocks on the disk.
pub(crate) fn agents_statements(case: &Case, subject: &str) -> Option<(String, Vec<String>)> {
    let spec = spec_of(subject).filter(|_| checks::needs_spec(case, subject))?;
    let versions = Versions::of(case, subject);
    let text = versions.now.as_ref().filter(|_| !versions.is_persons())?.text.as_ref()?;
    Some((spec, statements(text)))
}

/// Something that waits for the person's trust.
pub(crate) struct Request {
    /// `check`, `spec` or `link`.
    pub kind: &'static str,
    pub text: Text,
    pub acceptance: Acceptance,
}

/// The project's checks that may not run yet.
pub(crate) fn untrusted_checks(case: &Case) -> Vec<Request> {
    let all = commands::critical(case).into_iter().chain(commands::finishing(case));
    let request = |check: commands::Check| {
        let acceptance = Acceptance::Run(check.lacks(case)?);
        Some(Request { kind: "check", text: Text::same(check.describe()), acceptance })
    };
    all.filter_map(request).collect()
}

/// The specs that an agent has changed, and the links that may not run yet.
pub(crate) async fn untrusted_specs(case: &Case) -> Result<Vec<Request>, TooManyFiles> {
    let mut requests = Vec::new();
    for subject in blocking(|| subjects(case)).await? {
        let versions = blocking(|| Versions::of(case, &subject)).await;
        if versions.is_persons() && !links::has_links(&subject) {
            continue;
        }
        let (standing, name) = (Standing::of(case, &subject).await, case.workspace.show(&subject));
        if !versions.is_persons() {
            let spec = case.workspace.show(standing.spec().unwrap_or_default());
            let text = standing.weakening(case).unwrap_or_else(|| say::agents_spec(spec, name));
            let acceptance = Acceptance::Spec(versions.files());
            requests.push(Request { kind: "spec", text, acceptance });
        }
        for link in standing.now.iter().flat_map(|now| &now.outline.links) {
            if let Some(consent) = links::lacks(case, &subject, &standing, link) {
                let text = say::link_runs(&link.function, name);
                requests.push(Request { kind: "link", text, acceptance: Acceptance::Run(consent) });
            }
        }
    }
    Ok(requests)
}
