//! What the person has said in a session, kept up from its events so that a call never reads the
//! history.

use std::collections::{HashMap, VecDeque};

use serde::Deserialize;
use serde_json::Value;

use crate::effects::host_tools::{self, Does};
use crate::messages::Language;
use crate::sys::text::cut_middle;

/// Beyond the first message and `goalMessages` recent ones, older entries are kept while they fit
/// in these.
const MAX_MESSAGES: usize = 40;
const MAX_MESSAGE_BYTES: usize = 24_000;
const PROPOSAL_BYTES: usize = 6000;

/// A session event, reduced by `host/events.js` to what the engine needs.
#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Event {
    /// A user-role message. Only the source `user` is the person's.
    Message {
        source: String,
        text: String,
    },
    Assistant {
        text: String,
        calls: Vec<Announced>,
    },
    /// The result of a call that may have put a question to the person.
    Result {
        id: String,
        text: String,
        failed: bool,
    },
    /// The same, for a sub-call of `run_code`.
    SubCall {
        call: Announced,
        text: String,
        failed: bool,
    },
    /// A slash command that the person typed.
    Command {
        name: String,
        input: String,
    },
    /// The goal changed, by a command or by the model's own tool.
    Goal {
        objective: Option<String>,
    },
    StepEnd,
    TurnStart {
        turn: u64,
    },
    /// The approval prompt has opened for a call.
    Prompted {
        call: String,
    },
}

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Announced {
    pub id: String,
    pub name: String,
    /// JSON text.
    pub arguments: String,
}

/// Words of the person, and the assistant's words that they answer.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Said {
    pub kind: Kind,
    pub assistant: String,
    pub person: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Message,
    Answer,
    Plan,
}

#[derive(Debug, Default)]
pub(crate) struct Conversation {
    first: Option<Said>,
    recent: VecDeque<Said>,
    /// The last approved plan, once it has aged out of `recent`.
    plan: Option<Said>,
    /// Set with `/goal`.
    pub goal: Option<String>,
    /// Counts the times that the person has spoken.
    pub revision: u64,
    pub language: Language,
    proposal: String,
    questions: HashMap<String, Announced>,
    goal_command: Option<String>,
}

impl Conversation {
    /// Oldest first.
    pub(crate) fn said(&self) -> impl Iterator<Item = &Said> {
        self.first.iter().chain(&self.plan).chain(&self.recent)
    }

    pub(crate) fn hear(&mut self, event: &Event, least_messages: usize) {
        let said = match event {
            Event::Message { source, text } if source == "user" && !text.trim().is_empty() => {
                self.language = Language::of(text).unwrap_or(self.language);
                vec![Said {
                    kind: Kind::Message,
                    assistant: std::mem::take(&mut self.proposal),
                    person: text.clone(),
                }]
            }
            // An answer that came after its call had stopped waiting.
            Event::Message { source, text } if source == "user-question-reply" => {
                answers(&parse(text), &parse(text))
            }
            Event::Assistant { text, calls } => {
                if !text.trim().is_empty() {
                    self.proposal = cut_middle(text.trim(), PROPOSAL_BYTES).into_owned();
                }
                let asking = calls.iter().filter(|call| host_tools::find(&call.name).asks_person());
                self.questions = asking.map(|call| (call.id.clone(), call.clone())).collect();
                Vec::new()
            }
            Event::Result { id, text, failed } => self
                .questions
                .remove(id)
                .map(|call| reply(&call, text, *failed))
                .unwrap_or_default(),
            Event::SubCall { call, text, failed } => reply(call, text, *failed),
            Event::Command { name, input } => {
                self.goal_command = (name == "goal").then(|| input.clone());
                Vec::new()
            }
            Event::Goal { objective } => {
                let typed = self.goal_command.take().is_some_and(|input| {
                    objective.as_ref().is_none_or(|goal| input.contains(goal))
                });
                if typed {
                    self.language =
                        objective.as_deref().and_then(Language::of).unwrap_or(self.language);
                    self.goal.clone_from(objective);
                    self.revision += 1;
                }
                Vec::new()
            }
            Event::Message { .. }
            | Event::StepEnd
            | Event::TurnStart { .. }
            | Event::Prompted { .. } => Vec::new(),
        };
        for said in said {
            self.keep(said, least_messages);
        }
    }

    fn keep(&mut self, said: Said, least_messages: usize) {
        self.revision += 1;
        if self.first.is_none() {
            self.first = Some(said);
            return;
        }
        self.recent.push_back(said);
        loop {
            let bytes: usize =
                self.recent.iter().map(|said| said.person.len() + said.assistant.len()).sum();
            let later_messages =
                self.recent.iter().skip(1).filter(|said| said.kind == Kind::Message).count();
            let oldest_is_spare = later_messages >= least_messages
                || self.recent.len() > least_messages + MAX_MESSAGES;
            if !oldest_is_spare || (self.recent.len() <= MAX_MESSAGES && bytes <= MAX_MESSAGE_BYTES)
            {
                return;
            }
            if let Some(plan) = self.recent.pop_front().filter(|said| said.kind == Kind::Plan) {
                self.plan = Some(plan);
            }
        }
    }
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_default()
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value.get(key).and_then(Value::as_str).unwrap_or_default()
}

fn items<'a>(value: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    value.get(key).and_then(Value::as_array).into_iter().flatten()
}

fn reply(call: &Announced, result: &str, failed: bool) -> Vec<Said> {
    let arguments = parse(&call.arguments);
    match (host_tools::find(&call.name).does, failed) {
        (Does::AskQuestion, false) => answers(&arguments, &parse(result)),
        (Does::AskApproval, false) => vec![Said {
            kind: Kind::Plan,
            assistant: text(&arguments, "plan").to_owned(),
            person: "Approve".to_owned(),
        }],
        (Does::AskApproval, true) => {
            let feedback =
                result.strip_prefix("Error: The user chose to keep planning; their feedback: ");
            feedback
                .map(|words| Said {
                    kind: Kind::Answer,
                    assistant: "Approve this plan?".to_owned(),
                    person: words.to_owned(),
                })
                .into_iter()
                .collect()
        }
        _ => Vec::new(),
    }
}

fn answers(asked: &Value, answered: &Value) -> Vec<Said> {
    let said = |answer: &Value| {
        let question =
            items(asked, "questions").find(|question| question.get("id") == answer.get("id"))?;
        let option = |option: &Value| {
            format!("- {} {}", text(option, "label"), text(option, "description"))
                .trim_end()
                .to_owned()
        };
        let assistant: Vec<_> = [text(question, "question").to_owned()]
            .into_iter()
            .chain(items(question, "options").map(option))
            .collect();
        let chosen: Vec<_> = items(answer, "selected")
            .chain(answer.get("custom"))
            .filter_map(Value::as_str)
            .collect();
        let assistant = cut_middle(&assistant.join("\n"), PROPOSAL_BYTES).into_owned();
        (!chosen.is_empty()).then(|| Said {
            kind: Kind::Answer,
            assistant,
            person: chosen.join("\n"),
        })
    };
    items(answered, "answers").filter_map(said).collect()
}
