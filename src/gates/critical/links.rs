//! Which of a spec's links may run, and what they come to.

use super::checks;
use super::protection::Protection;
use super::spec_status::SpecStatus;
use crate::check::lean::outline::Link;
use crate::check::lean::place::spec_of;
use crate::check::lean::{read_from_disk, text};
use crate::check::model::{Tested, Trial};
use crate::context::Context;
use crate::messages::links as say;
use crate::project::consent::Consent;
use crate::workspace::disk;

/// Whether the spec of `subject` has a link, by its text.
pub(crate) fn has_links(subject: &str) -> bool {
    let source = spec_of(subject).and_then(|spec| read_from_disk(&spec)?.ok());
    source.is_some_and(|source| text::has_links(&source))
}

/// The consent without which `link` does not run, if that is lacking.
pub(super) fn lacks(
    cx: &Context,
    subject: &str,
    spec_status: &SpecStatus,
    link: &Link,
) -> Option<Consent> {
    let mut of_person =
        spec_status.persons().into_iter().flat_map(|persons| &persons.outline.links);
    if of_person.any(|theirs| theirs.function == link.function)
        && checks::profile_protects(cx, subject)
    {
        return None;
    }
    let consent =
        Consent::Link { subject: disk::resolve(subject), function: link.function.clone() };
    (!link.is_misspelled && !cx.services.consents.has(&consent)).then_some(consent)
}

/// This runs the subject's code, where the person has trusted that.
pub(super) async fn test(cx: &Context, subject: &str, spec_status: &SpecStatus) -> Vec<Tested> {
    let Some((now, version)) = spec_status.now.as_ref().zip(spec_status.versions.now.as_ref())
    else {
        return Vec::new();
    };
    let (mut tested, mut trusted) = (Vec::new(), Vec::new());
    let is_protected = Protection::of(cx).protects(&cx.workspace.under_real_root(subject));
    for link in &now.outline.links {
        match lacks(cx, subject, spec_status, link) {
            _ if link.is_misspelled => tested.push(Tested::not_linked(link, say::misspelled())),
            _ if !now.is_accepted() => tested.push(Tested::waiting_for_spec(link)),
            Some(_) if !is_protected => tested.push(Tested::not_linked(link, say::unprotected())),
            Some(_) => tested.push(Tested::not_linked(link, say::untrusted())),
            None => trusted.push(link),
        }
    }
    if let Some(sources) = version.sources.as_ref().ok().filter(|_| !trusted.is_empty()) {
        let (lean, answers) = (&cx.services.lean, &cx.services.answers);
        let setting = &cx.lean_setting(cx.config.critical.timeout);
        tested.extend(Trial { lean, answers, setting, sources, subject }.test(&trusted).await);
    }
    tested
}
