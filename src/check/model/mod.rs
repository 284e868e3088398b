//! Tests a subject's functions against the definitions that its spec links them to. The proofs are
//! about those definitions; that the code agrees with them is tested, and not proved.

mod answers;
mod code;
mod inputs;
mod javascript;
mod value;

pub(crate) use answers::Answers;
use answers::{Example, Examples, Question};
use code::{Called, Runtime};
use serde_json::{Value, json};
use value::Shape;

use super::lean::outline::Link;
use super::lean::{Lean, Setting, Sources};
use crate::messages::{Text, limits, links as say};
use crate::sys::text::cut;
use crate::workspace::path;

/// Agreeing on fewer inputs than this shows little, unless the type has no more.
const ENOUGH: usize = 20;
const MAX_SHOWN_CHARS: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Agreement {
    Agrees,
    /// It agrees on the few inputs that the precondition admits, or that the model could answer.
    TooFewInputs,
    /// It gave another result, raised an exception or did not return.
    Disagrees,
    NotLinked,
}

#[derive(Debug, Clone)]
pub(crate) struct Tested {
    pub function: String,
    pub agreement: Agreement,
    /// What is to be said of it, after its name.
    pub detail: Text,
    /// The subject has no such function, or cannot be loaded.
    pub is_unreachable: bool,
    /// Nothing was tried, since Lean does not accept the spec.
    pub waits_for_spec: bool,
}

impl Tested {
    fn new(link: &Link, agreement: Agreement, detail: Text) -> Self {
        Self {
            function: link.function.clone(),
            agreement,
            detail,
            is_unreachable: false,
            waits_for_spec: false,
        }
    }

    pub(crate) fn not_linked(link: &Link, why: Text) -> Self {
        Self::new(link, Agreement::NotLinked, say::not_linked(why))
    }

    pub(crate) fn waiting_for_spec(link: &Link) -> Self {
        Self { waits_for_spec: true, ..Self::not_linked(link, say::spec_fails()) }
    }

    fn unreachable(link: &Link, why: Text) -> Self {
        Self { is_unreachable: true, ..Self::not_linked(link, why) }
    }

    /// `file` is the subject, as it is shown.
    pub(crate) fn text(&self, file: &str) -> Text {
        say::of_function(&self.function, file, &self.detail)
    }
}

/// A subject and its spec, which passes.
pub(crate) struct Trial<'a> {
    pub lean: &'a Lean,
    pub answers: &'a Answers,
    pub setting: &'a Setting<'a>,
    pub sources: &'a Sources,
    pub subject: &'a str,
}

/// A link with the model's side done.
struct Prepared<'a> {
    link: &'a Link,
    parameters: Vec<Shape>,
    examples: std::sync::Arc<Examples>,
}

impl Trial<'_> {
    /// This runs the subject's code.
    pub(crate) async fn test(&self, links: &[&Link]) -> Vec<Tested> {
        let none = |why: Text| links.iter().map(move |link| Tested::not_linked(link, why.clone()));
        let Some(runtime) = Runtime::of(self.subject) else {
            return none(say::other_language()).collect();
        };
        let text = match super::read(self.subject) {
            Ok(text) => text,
            Err(error) => {
                return none(limits::unreadable(path::name(self.subject), error)).collect();
            }
        };
        let (mut tested, mut prepared) = (Vec::new(), Vec::new());
        for link in links {
            match self.prepare(link, &text).await {
                Ok(one) => prepared.push(one),
                Err(why) => tested.push(Tested::not_linked(link, why)),
            }
        }
        if prepared.is_empty() {
            return tested;
        }
        let functions = prepared.iter().map(|one| {
            let inputs: Vec<_> = one.usable(runtime).map(|example| &example.input).collect();
            json!({ "name": one.link.function, "parameters": one.parameters, "inputs": inputs })
        });
        let run = code::run(self.setting, runtime, self.subject, functions.collect()).await;
        for (place, one) in prepared.iter().enumerate() {
            tested.push(match run.as_ref().map(|run| (run.functions.get(place), &run.ending)) {
                Err(why) => Tested::unreachable(one.link, why.clone()),
                Ok((None, ending)) => Tested::not_linked(one.link, ending.clone()),
                Ok((Some(Called::Missing), _)) => Tested::unreachable(one.link, say::no_function()),
                Ok((Some(Called::Answers(answers)), ending)) => {
                    one.compare(runtime, answers, ending)
                }
            });
        }
        tested
    }

    async fn prepare<'a>(&self, link: &'a Link, text: &str) -> Result<Prepared<'a>, Text> {
        let model = link.model.as_ref().ok_or_else(say::no_definition)?;
        let mut parameters = Shape::all_of(&model.signature).ok_or_else(say::other_type)?;
        parameters.pop();
        let of_pre = [parameters.as_slice(), &[Shape::Bool]].concat();
        if let Some(pre) = &model.pre
            && Shape::all_of(&pre.signature) != Some(of_pre)
        {
            return Err(say::bad_pre(&pre.name));
        }
        if model.assumes {
            return Err(say::model_assumes());
        }
        // Only the first literals of a long file are used, so the function's own come first.
        let name = link.function.rsplit('.').next().unwrap_or_default();
        let start = ["def ", "function ", "const "]
            .iter()
            .find_map(|keyword| text.find(&format!("{keyword}{name}")));
        let (above, own) = text.split_at(start.unwrap_or(0));
        let Self { lean, setting, sources, .. } = *self;
        let question = Question { lean, setting, sources, model, parameters: &parameters };
        let examples = self.answers.examples(&question, &format!("{own}\n{above}")).await?;
        Ok(Prepared { link, parameters, examples })
    }
}

impl Prepared<'_> {
    /// JavaScript's numbers stop at 2⁵³.
    fn usable(&self, runtime: Runtime) -> impl Iterator<Item = &Example> {
        let fits = move |example: &&Example| {
            runtime == Runtime::Python || !value::has_big_number(&example.answer)
        };
        self.examples.examples.iter().filter(fits)
    }

    fn compare(&self, runtime: Runtime, answers: &[Value], ending: &Text) -> Tested {
        let shown = |value: &Value| cut(&value::show(value), MAX_SHOWN_CHARS).into_owned();
        let mut agreed = 0;
        for Example { input, answer: expected } in self.usable(runtime) {
            let of_code = match answers.get(agreed) {
                Some(answer) if value::agrees(answer, expected) => {
                    agreed += 1;
                    continue;
                }
                Some(answer) if answer.get("threw").is_some() => say::raises(shown(answer)),
                Some(answer) => say::returns(shown(answer)),
                None => say::gives_nothing(ending),
            };
            let arguments = value::show_each(input.as_array().map_or(&[], Vec::as_slice));
            let call = format!("{}({})", self.link.function, cut(&arguments, MAX_SHOWN_CHARS));
            let detail = say::disagrees(call, of_code, shown(expected));
            return Tested::new(self.link, Agreement::Disagrees, detail);
        }
        let Examples { excluded, unreached, .. } = *self.examples;
        let (agreement, detail) = if agreed < ENOUGH && unreached > 0 {
            (Agreement::TooFewInputs, say::too_slow(agreed))
        } else if agreed == 0 || (agreed < ENOUGH && excluded > ENOUGH) {
            (Agreement::TooFewInputs, say::too_narrow(agreed, agreed + excluded))
        } else {
            (Agreement::Agrees, say::agrees(agreed))
        };
        Tested::new(self.link, agreement, detail)
    }
}
