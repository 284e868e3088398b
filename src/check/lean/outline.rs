//! What a spec claims: its theorems and its links, as Lean elaborated them.

use serde::Deserialize;
use serde_json::Value;

use super::sources::{SPEC_MODULE, Sources};
use super::text::{Declaration, LinkComment, declarations, link_comments};
use crate::sys::text::{Digest, digest, squeeze};

const STANDARD_AXIOMS: &[&str] = &["propext", "Classical.choice", "Quot.sound"];

/// One line that `Outline.lean` prints.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Constant {
    kind: String,
    name: String,
    module: String,
    form: String,
    /// The form of the value, for a precondition.
    body: String,
    signature: Vec<Value>,
    is_about_local: bool,
    /// Its type has no error in it.
    is_sound: bool,
    lines: Option<(usize, usize)>,
    axioms: Vec<String>,
}

impl Constant {
    pub(super) fn is_specs_theorem(&self) -> bool {
        self.kind == "theorem" && self.module == SPEC_MODULE
    }

    pub(super) fn assumptions(&self) -> impl Iterator<Item = &str> {
        self.axioms.iter().map(String::as_str).filter(|axiom| !STANDARD_AXIOMS.contains(axiom))
    }

    fn is(&self, module: &str, written: &Declaration) -> bool {
        self.module == module
            && is_same_name(&self.name, &written.name)
            && self.lines.is_some_and(|(first, last)| (first..=last).contains(&written.line))
    }
}

/// Whether one is the other with its namespaces.
fn is_same_name(one: &str, other: &str) -> bool {
    let ends_so = |long: &str, short| {
        long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    ends_so(one, other) || ends_so(other, one)
}

/// A theorem, or a link with its precondition.
#[derive(Debug, Clone)]
pub(crate) struct Claim {
    pub name: String,
    /// As it is written.
    pub text: String,
    /// `None` where Lean could not elaborate it.
    form: Option<Digest>,
    /// It stands in a local import.
    is_imported: bool,
}

impl Claim {
    fn has_name_of(&self, other: &Self) -> bool {
        if self.form.is_some() && other.form.is_some() {
            return self.name == other.name;
        }
        is_same_name(&self.name, &other.name)
    }

    fn says(&self, other: &Self) -> bool {
        match (&self.form, &other.form) {
            (Some(form), Some(theirs)) => form == theirs,
            _ => squeeze(&self.text) == squeeze(&other.text),
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Link {
    pub is_misspelled: bool,
    /// In the spec's subject.
    pub function: String,
    /// `None` if no definition follows the comment.
    pub model: Option<Model>,
    pub claim: Claim,
}

#[derive(Debug, Clone)]
pub(crate) struct Model {
    pub name: String,
    /// The types of its parameters and its result, as `Outline.lean` gives them.
    pub signature: Vec<Value>,
    pub pre: Option<Precondition>,
    /// It or its precondition rests on `sorry` or an axiom, so running it could do anything.
    pub assumes: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Precondition {
    pub name: String,
    pub signature: Vec<Value>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Outline {
    theorems: Vec<Claim>,
    pub links: Vec<Link>,
    /// One of the spec's theorems mentions a definition of the spec or its local imports.
    pub is_about_something: bool,
}

/// A claim of an earlier version, and what has taken its place.
#[derive(Debug, Clone)]
pub(crate) struct Lost {
    pub old: Claim,
    pub new: Option<Claim>,
}

impl Outline {
    /// From the text alone, for a spec that Lean cannot or may not read.
    pub(crate) fn of_text(source: &str) -> Self {
        let mut outline = Self::default();
        outline.add(SPEC_MODULE, source, &[], false);
        outline
    }

    /// `is_built` says that Lean has accepted the spec, so what it does not list is not there.
    pub(super) fn new(sources: &Sources, constants: &[Constant], is_built: bool) -> Self {
        let mut outline = Self::default();
        for module in &sources.modules {
            outline.add(&module.name, &module.source, constants, is_built);
        }
        outline
    }

    fn add(&mut self, module: &str, source: &str, constants: &[Constant], is_built: bool) {
        let (written, is_imported) = (declarations(source), module != SPEC_MODULE);
        let find = |written: &Declaration| constants.iter().find(|one| one.is(module, written));
        for theorem in written.iter().filter(|written| written.is_theorem) {
            let constant = find(theorem).filter(|constant| constant.is_sound);
            // The audit of a spec does not reach the theorems of its imports that it does not use.
            let is_unproved = constant.is_some_and(|one| one.assumptions().next().is_some());
            if (is_built && constant.is_none()) || (is_imported && is_unproved) {
                continue;
            }
            self.is_about_something |=
                !is_imported && constant.is_some_and(|one| one.is_about_local);
            self.theorems.push(Claim {
                name: constant.map_or(&theorem.name, |constant| &constant.name).clone(),
                text: theorem.head.clone(),
                form: constant.map(|constant| digest([&constant.form])),
                is_imported,
            });
        }
        if is_imported {
            return;
        }
        for comment in link_comments(source) {
            let below = written.iter().find(|one| !one.is_theorem && one.line == comment.above);
            self.links.push(link(comment, below.map(|one| (one, find(one))), &written, constants));
        }
    }

    /// The spec's own theorems and links.
    pub(crate) fn claims(&self) -> impl Iterator<Item = &Claim> {
        let links = self.links.iter().map(|link| &link.claim);
        self.theorems.iter().filter(|claim| !claim.is_imported).chain(links)
    }

    pub(crate) fn has_theorems(&self) -> bool {
        self.theorems.iter().any(|claim| !claim.is_imported)
    }

    /// The claims of `earlier` that this lacks, or states differently. A theorem may have moved to
    /// an import.
    pub(crate) fn lost_from(&self, earlier: &Self) -> Vec<Lost> {
        let all = || self.theorems.iter().chain(self.links.iter().map(|link| &link.claim));
        let lost = |old: &Claim| {
            let named = || all().filter(|claim| claim.has_name_of(old));
            let is_kept = named().any(|claim| claim.says(old));
            (!is_kept).then(|| Lost { old: old.clone(), new: named().next().cloned() })
        };
        earlier.claims().filter_map(lost).collect()
    }
}

fn link(
    LinkComment { function, is_misspelled, .. }: LinkComment,
    below: Option<(&Declaration, Option<&Constant>)>,
    written: &[Declaration],
    constants: &[Constant],
) -> Link {
    let mut lines = vec![format!("-- models: {function}")];
    if let Some((definition, _)) = below {
        let name = format!("{}.pre", definition.name);
        let pre = written.iter().find(|one| is_same_name(&one.name, &name));
        lines.push(definition.head.clone());
        lines.extend(pre.map(|pre| pre.whole.clone()));
    }
    let constant = below.and_then(|(_, constant)| constant).filter(|constant| constant.is_sound);
    let pre = constant.and_then(|model| {
        constants.iter().find(|pre| pre.name.strip_suffix(".pre") == Some(&model.name))
    });
    let form = constant
        .map(|model| digest([model.name.as_str(), &model.form, pre.map_or("", |pre| &pre.body)]));
    let model = constant.map(|model| Model {
        name: model.name.clone(),
        signature: model.signature.clone(),
        pre: pre
            .map(|pre| Precondition { name: pre.name.clone(), signature: pre.signature.clone() }),
        assumes: [model].into_iter().chain(pre).any(|one| one.assumptions().next().is_some()),
    });
    let name = format!("models: {function}");
    Link {
        function,
        is_misspelled,
        model,
        claim: Claim { name, text: lines.join("\n"), form, is_imported: false },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_lean_claims_are_compared_by_their_text() {
        let old = "-- models: f\ndef f (n : Nat) : Nat := n\ntheorem a : f 1 = 1 := rfl\n";
        let lost = |new: &str| {
            let lost = Outline::of_text(new).lost_from(&Outline::of_text(old));
            lost.into_iter().map(|lost| lost.old.name).collect::<Vec<_>>()
        };
        assert_eq!(lost(&old.replace(":= n", ":= n + 0").replace("rfl", "by\n  simp")), [""; 0]);
        assert_eq!(lost(&old.replace("f 1 = 1", "True")), ["a"]);
        assert_eq!(lost(&format!("{old}def f.pre (n : Nat) := n < 1")), ["models: f"]);
        assert_eq!(lost(""), ["a", "models: f"]);
    }
}
