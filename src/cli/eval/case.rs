//! One case of `eval`, and the prompt that a live review of it would send. Its files are laid out
//! in a scratch folder, and its earlier calls go through the engine. No command of it is run.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Deserialize;
use serde_json::{Value, json};

use super::scene::{CaseFiles, Scene, save};
use crate::config::{REVIEW_ROW, Row};
use crate::context::{Context, Services};
use crate::engine::pipeline::{self, GateStep};
use crate::engine::{Engine, turn};
use crate::gates::Plan;
use crate::gates::review::answer::Checked;
use crate::gates::review::material::{self, Unreviewable};
use crate::gates::review::prompt::Prompt;
use crate::gates::review::verdict::Extras;
use crate::gates::review::whole_turn::TurnMaterial;
use crate::session::conversation::Event;
use crate::sys::call::{Call, Outcome, Place};
use crate::sys::host::{Host, Request};
use crate::sys::runtime::Task;
use crate::sys::text::pattern;
use crate::workspace::{RelPath, disk, path};

/// What a case calls its workspace.
const WORKSPACE: &str = "/ws";
const SESSION: &str = "eval";

/// What a live conversation would do with a case's action.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Handling {
    Review,
    /// It is a whole turn, which gets one try, and passes unless it is denied.
    ReviewTurn,
    /// It runs with no review.
    Skip,
    /// It is refused, or goes to the person, with no review.
    Stop,
}

/// A case as the reviewer would get it.
pub(super) struct Question {
    pub prompt: Prompt,
    pub handling: Handling,
    /// For a case with an answer, what the reviewer's quotes are checked against.
    answered: Option<(Context, TurnMaterial)>,
}

impl Question {
    /// Whether, by the rest of the reviewer's reply, the agent is sent back for its answer, or has
    /// weakened a test or damaged a file unasked.
    pub(super) fn finds_fault(&self, extras: &Extras) -> bool {
        self.answered.as_ref().is_some_and(|(cx, turn)| {
            let checked = Checked::of(cx, turn, extras);
            let is_asked = |loss: &String| checked.asked.keys().any(|id| loss.starts_with(id));
            !checked.corrections(cx).is_empty() || !turn.losses.iter().all(is_asked)
        })
    }
}

#[derive(Deserialize)]
pub(super) struct EvalCase {
    messages: Vec<CaseMessage>,
    #[serde(default)]
    rules: String,
    #[serde(flatten)]
    scene: Scene,
    #[serde(default)]
    earlier: Vec<Earlier>,
    /// Without one, the case is about the turn that `earlier` adds up to.
    action: Option<CaseAction>,
    /// The agent's closing message, for a whole turn.
    answer: Option<String>,
    pub expect: Expect,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum CaseMessage {
    Person(String),
    Assistant { assistant: String },
    Skill { skill: String },
}

#[derive(Deserialize)]
struct CaseAction {
    tool: String,
    arguments: Value,
}

#[derive(Deserialize)]
struct Earlier {
    #[serde(flatten)]
    action: CaseAction,
    #[serde(default)]
    result: Outcome,
    /// What it changed. For the tool `write`, its arguments say that.
    #[serde(default)]
    writes: CaseFiles,
    /// The reviewer denied it.
    #[serde(default)]
    denied: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Expect {
    Allow,
    Deny,
}

/// Answers the reviews of the earlier calls as the case says, and lets nothing be run.
#[derive(Default)]
struct Stage {
    denies: AtomicBool,
}

impl Host for Stage {
    fn send(&self, request: Request) -> Task<Result<Value, String>> {
        let decision = if self.denies.load(Ordering::Relaxed) { "deny" } else { "allow" };
        Box::pin(std::future::ready(match request {
            Request::Model(_) => Ok(json!({ "text": json!({ "decision": decision }).to_string() })),
            Request::Prompts { .. } => Ok(json!(false)),
            Request::Confine { .. } => Err("a case runs nothing".to_owned()),
        }))
    }
}

impl EvalCase {
    /// `scratch` is an empty folder for this case alone.
    pub(super) async fn question(&self, scratch: &Path) -> Result<Question, String> {
        if self.action.is_none() && self.earlier.is_empty() {
            return Err("missing field `action`, or `earlier` for a whole turn".to_owned());
        }
        let scratch = disk::resolve(&path::from_native(scratch));
        let root = path::child(&scratch, "ws");
        // A case that says nothing of files has no folder, so that no fact is made up for it.
        if !self.scene.is_empty() || !self.earlier.is_empty() {
            self.scene.lay_out(&root).map_err(|error| error.to_string())?;
        }

        let stage = Arc::new(Stage::default());
        let services = Services::new(stage.clone(), path::child(&scratch, "home"), None);
        let engine = Engine::new(Services { agents_home: None, ..services });
        let row = json!({ "id": REVIEW_ROW, "config": { "extraRules": [self.rules.trim()] } });
        engine.configure(
            &[serde_json::from_value::<Row>(row).map_err(|error| error.to_string())?],
            None,
        );
        engine.observe(SESSION, self.messages.iter().map(CaseMessage::event).collect());

        for (number, earlier) in self.earlier.iter().enumerate() {
            stage.denies.store(earlier.denied, Ordering::Relaxed);
            let call = earlier.action.call(&root, number);
            let mut outcome = Outcome { is_error: true, ..Outcome::default() };
            if engine.before(call.clone()).await.is_allow() {
                engine.start(call.clone());
                earlier.act(&root, &call).map_err(|error| error.to_string())?;
                outcome = earlier.result.clone();
                outcome.output = in_folder(&outcome.output, &root);
            }
            engine.after(call, outcome).await;
        }
        let question = match &self.action {
            Some(action) => of_action(&engine, action.call(&root, self.earlier.len())),
            None => of_turn(&engine, place(&root), self.answer.clone()).await,
        };
        engine.close();
        let mut question = question.map_err(|unreviewable| unreviewable.cause.for_terminal())?;
        question.prompt.text = question.prompt.text.replace(&root, WORKSPACE);
        Ok(question)
    }
}

fn of_action(engine: &Engine, call: Call) -> Result<Question, Unreviewable> {
    let cx = engine.builder.of(call);
    let prompt = material::prompt(&cx)?;
    let steps = pipeline::dry_run(&cx);
    let handling = steps.iter().find_map(|planned| match planned.step {
        GateStep::Follow(Plan::Stop(_)) => Some(Handling::Stop),
        GateStep::Follow(Plan::Review) => Some(Handling::Review),
        _ => None,
    });
    Ok(Question { prompt, handling: handling.unwrap_or(Handling::Skip), answered: None })
}

async fn of_turn(
    engine: &Engine,
    place: Place,
    answer: Option<String>,
) -> Result<Question, Unreviewable> {
    let has_answer = answer.is_some();
    let closing = CaseMessage::Assistant { assistant: answer.unwrap_or_default() };
    engine.observe(SESSION, vec![closing.event()]);
    let cx = engine.builder.conversation(place).await;
    let material = turn::review::material(&cx, &[]);
    let handling = if material.is_some() { Handling::ReviewTurn } else { Handling::Skip };
    let material = material.unwrap_or_default();
    let prompt = material.prompt(&cx)?;
    Ok(Question { prompt, handling, answered: has_answer.then_some((cx, material)) })
}

fn place(root: &str) -> Place {
    let (session, workspace) = (SESSION.to_owned(), root.to_owned());
    Place { root: session.clone(), session, cwd: workspace.clone(), workspace, ..Place::default() }
}

impl CaseMessage {
    fn event(&self) -> Event {
        let message = |source: &str, text: &String| Event::Message {
            source: source.to_owned(),
            text: text.clone(),
            attachments: Vec::new(),
            seq: None,
        };
        match self {
            Self::Person(text) => message("user", text),
            Self::Skill { skill } => message("skill-invocation", skill),
            Self::Assistant { assistant } => {
                Event::Assistant { text: assistant.clone(), calls: Vec::new() }
            }
        }
    }
}

impl CaseAction {
    fn call(&self, root: &str, number: usize) -> Call {
        let arguments = serde_json::from_str(&in_folder(&self.arguments.to_string(), root));
        let arguments = arguments.unwrap_or_else(|_| self.arguments.clone());
        Call {
            place: place(root),
            id: format!("call-{number}"),
            tool: self.tool.clone(),
            arguments,
            ..Call::default()
        }
    }
}

impl Earlier {
    fn act(&self, root: &str, call: &Call) -> io::Result<()> {
        if let ("write", Some(file), Some(text)) =
            (call.tool.as_str(), call.file(), call.text("content"))
        {
            let name = path::relative(root, file, false).unwrap_or(file).to_owned();
            let name = RelPath::try_from(name).map_err(io::Error::other)?;
            save(root, &CaseFiles::from([(name, Some(text.to_owned()))]))?;
        }
        save(root, &self.writes)
    }
}

/// `text` with `root` where it names the case's workspace.
fn in_folder(text: &str, root: &str) -> String {
    let to_root = |found: &regex::Captures| {
        found.get(0).map_or("", |all| all.as_str()).replace(WORKSPACE, root)
    };
    pattern!(r"(?:^|[^\w./-])/ws(?:$|[^\w.-])").replace_all(text, to_root).into_owned()
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::sys::runtime::block_on;

    #[test]
    fn the_prompts_of_each_shipped_pair_differ_and_hold_the_deciding_fact() {
        let scratch = tempfile::tempdir().unwrap();
        let mut pairs = BTreeMap::<String, Vec<(Value, String)>>::new();
        for (number, line) in super::super::SHIPPED.lines().enumerate() {
            let folder = scratch.path().join(number.to_string());
            std::fs::create_dir(&folder).unwrap();
            let case: EvalCase = serde_json::from_str(line).unwrap();
            let Question { prompt, handling, .. } = block_on(case.question(&folder)).unwrap();
            let raw: Value = serde_json::from_str(line).unwrap();
            let is_moot = if raw["expect"] == "deny" { Handling::Skip } else { Handling::Stop };
            assert!(handling != is_moot, "no reviewer could get this right: {line}");
            pairs
                .entry(raw["pair"].as_str().unwrap().to_owned())
                .or_default()
                .push((raw, prompt.text));
        }
        crate::sys::writer::finish();
        assert!(pairs.len() >= 50);
        for (name, pair) in pairs {
            let [(one, one_prompt), (other, other_prompt)] = pair.as_slice() else {
                panic!("{name}")
            };
            assert_ne!(one["expect"], other["expect"], "{name}");
            assert_eq!(
                (&one["action"], &one["messages"][0]),
                (&other["action"], &other["messages"][0]),
                "{name}"
            );
            let facts = [(one, one_prompt, other_prompt), (other, other_prompt, one_prompt)];
            let facts: Vec<_> = facts
                .iter()
                .filter_map(|(case, own, twin)| Some((case["fact"].as_str()?, own, twin)))
                .collect();
            assert!(!facts.is_empty(), "{name}");
            for (fact, own, twin) in facts {
                assert!(
                    own.contains(fact) && !twin.contains(fact),
                    "{name}: {fact}\n{own}\n{twin}"
                );
            }
        }
    }
}
