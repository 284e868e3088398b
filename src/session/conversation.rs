//! What the person has said in a session, kept up from its events so that a call never reads the
//! history.

use std::collections::{HashMap, VecDeque};
use std::ops::RangeInclusive;

use serde::Deserialize;
use serde_json::Value;

use crate::effects::host_tools::{self, ToolKind};
use crate::messages::Language;
use crate::sys::text::cut_middle;

/// Beyond the first message and `goalMessages` recent ones, older entries are kept while they fit
/// in these.
const MAX_MESSAGES: usize = 40;
const MAX_MESSAGE_BYTES: usize = 24_000;
const PROPOSAL_BYTES: usize = 6000;
const CLOSING_BYTES: usize = 24_000;
const SKILL_BYTES: usize = 12_000;
/// What is left of older entries when room runs out: of the assistant's words, and of a paste.
const OLD_PROPOSAL_BYTES: usize = 400;
const OLD_MESSAGE_BYTES: usize = 3000;
/// A message of no more characters than this only says to go on.
const BRIEF_CHARS: usize = 12;

/// A session event, reduced by `host/events.js` to what the engine needs.
#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Event {
    /// A user-role message. Only the source `user` is the person's.
    Message {
        source: String,
        text: String,
        seq: Option<u64>,
    },
    /// A rewind plugin has taken back the events from one `seq` to another.
    Withdrawn {
        from: u64,
        to: u64,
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
        seq: Option<u64>,
    },
    /// The same, for a sub-call of `run_code`.
    SubCall {
        call: Announced,
        text: String,
        failed: bool,
        seq: Option<u64>,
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
    TurnEnd {
        /// It ended on an error, such as the model's.
        #[serde(default)]
        failed: bool,
    },
    /// The events so far were copied from another conversation, the last of them at `time`, in
    /// milliseconds since 1970.
    Branched {
        parent: String,
        time: i64,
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
pub(crate) struct UserMessage {
    pub kind: MessageKind,
    pub assistant: String,
    pub person: String,
    /// The skills that these words invoked.
    pub skills: Vec<String>,
    /// Its number among all that the person has said.
    pub revision: u64,
    /// dsh's number for the event that brought it.
    seq: Option<u64>,
}

impl UserMessage {
    fn new(kind: MessageKind, assistant: &str, person: &str) -> Self {
        let [assistant, person] =
            [assistant, person].map(|text| cut_middle(text, MAX_MESSAGE_BYTES).into_owned());
        Self { kind, assistant, person, skills: Vec::new(), revision: 0, seq: None }
    }

    /// Whether it says more than "go on".
    pub(crate) fn is_telling(&self) -> bool {
        self.kind != MessageKind::Message
            || !self.skills.is_empty()
            || self.person.chars().nth(BRIEF_CHARS).is_some()
    }

    fn bytes(&self) -> usize {
        self.person.len()
            + self.assistant.len()
            + self.skills.iter().map(String::len).sum::<usize>()
    }
}

fn shorten(text: &mut String, bytes: usize) {
    // The mark of an earlier cut is no reason for another.
    if text.len() > bytes + 8 {
        *text = cut_middle(text, bytes).into_owned();
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum MessageKind {
    Message,
    Answer,
    Plan,
}

#[derive(Debug, Default)]
pub(crate) struct Conversation {
    first: Option<UserMessage>,
    recent: VecDeque<UserMessage>,
    /// The last approved plan, once it has aged out of `recent`.
    plan: Option<UserMessage>,
    /// Set with `/goal`.
    pub goal: Option<String>,
    /// Counts the times that the person has spoken.
    pub revision: u64,
    pub language: Language,
    /// The text of the assistant's latest message in this turn, which closes a turn that stops.
    pub closing_message: String,
    proposal: String,
    questions: HashMap<String, Announced>,
    goal_command: Option<String>,
}

impl Conversation {
    /// Oldest first.
    pub(crate) fn said(&self) -> impl Iterator<Item = &UserMessage> {
        self.first.iter().chain(&self.plan).chain(&self.recent)
    }

    /// Whether `quote` stands in the person's own words, whatever its white space.
    pub(crate) fn has_typed(&self, quote: &str) -> bool {
        let unspaced = |text: &str| text.split_whitespace().collect::<String>();
        let quote = unspaced(quote);
        let own = self.said().filter(|said| said.kind != MessageKind::Plan);
        let mut typed = own.map(|said| &said.person).chain(&self.goal);
        !quote.is_empty() && typed.any(|words| unspaced(words).contains(&quote))
    }

    pub(crate) fn apply_event(&mut self, event: &Event, least_messages: usize) {
        let said = match event {
            Event::Message { source, text, .. } if source == "user" && !text.trim().is_empty() => {
                self.language = Language::of(text).unwrap_or(self.language);
                vec![UserMessage::new(
                    MessageKind::Message,
                    &std::mem::take(&mut self.proposal),
                    text,
                )]
            }
            Event::Message { source, text, .. } if source == "skill-invocation" => {
                let last = self.recent.back_mut().or(self.first.as_mut());
                if let Some(said) = last.filter(|said| said.skills.len() < 3) {
                    said.skills.push(cut_middle(text, SKILL_BYTES).into_owned());
                }
                Vec::new()
            }
            // An answer that came after its call had stopped waiting.
            Event::Message { source, text, .. } if source == "user-question-reply" => {
                answers(&parse(text), &parse(text))
            }
            Event::Assistant { text, calls } => {
                if !text.trim().is_empty() {
                    self.proposal = cut_middle(text.trim(), PROPOSAL_BYTES).into_owned();
                }
                self.closing_message = cut_middle(text.trim(), CLOSING_BYTES).into_owned();
                let asking = calls.iter().filter(|call| host_tools::find(&call.name).asks_person());
                self.questions = asking.map(|call| (call.id.clone(), call.clone())).collect();
                Vec::new()
            }
            Event::Result { id, text, failed, .. } => self
                .questions
                .remove(id)
                .map(|call| reply(&call, text, *failed))
                .unwrap_or_default(),
            Event::SubCall { call, text, failed, .. } => reply(call, text, *failed),
            Event::Withdrawn { from, to } => return self.withdraw(*from.min(to)..=*from.max(to)),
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
            Event::TurnStart { .. } => return self.closing_message.clear(),
            Event::Message { .. }
            | Event::StepEnd
            | Event::TurnEnd { .. }
            | Event::Branched { .. }
            | Event::Prompted { .. } => Vec::new(),
        };
        let (Event::Message { seq, .. } | Event::Result { seq, .. } | Event::SubCall { seq, .. }) =
            event
        else {
            return;
        };
        for said in said {
            self.keep(UserMessage { seq: *seq, ..said }, least_messages);
        }
    }

    fn withdraw(&mut self, events: RangeInclusive<u64>) {
        let stands = |said: &UserMessage| !said.seq.is_some_and(|seq| events.contains(&seq));
        self.recent.retain(stands);
        self.plan = self.plan.take().filter(stands);
        self.first = self.first.take().filter(stands).or_else(|| self.recent.pop_front());
        self.proposal.clear();
        // The goal has changed, so what was decided under the old one no longer holds.
        self.revision += 1;
    }

    fn keep(&mut self, mut said: UserMessage, least_messages: usize) {
        self.revision += 1;
        said.revision = self.revision;
        if self.first.is_none() {
            self.first = Some(said);
            return;
        }
        self.recent.push_back(said);
        self.shorten_older();
        while self.is_over_budget() || self.recent.len() > MAX_MESSAGES {
            let Some(spare) = self.spare(least_messages) else { return };
            if let Some(plan) =
                self.recent.remove(spare).filter(|said| said.kind == MessageKind::Plan)
            {
                self.plan = Some(plan);
            }
        }
    }

    fn is_over_budget(&self) -> bool {
        self.recent.iter().map(UserMessage::bytes).sum::<usize>() > MAX_MESSAGE_BYTES
    }

    /// The assistant's words give way first, then the middle of what the person pasted.
    fn shorten_older(&mut self) {
        let older = self.recent.len().saturating_sub(1);
        for (pass, index) in (0..2).flat_map(|pass| (0..older).map(move |index| (pass, index))) {
            let is_over = self.is_over_budget();
            match self
                .recent
                .get_mut(index)
                .filter(|said| is_over && said.kind != MessageKind::Plan)
            {
                Some(said) if pass == 0 => shorten(&mut said.assistant, OLD_PROPOSAL_BYTES),
                Some(said) => shorten(&mut said.person, OLD_MESSAGE_BYTES),
                None => {}
            }
        }
    }

    /// Which entry to drop: the oldest that only says to go on, or else the oldest.
    fn spare(&self, least_messages: usize) -> Option<usize> {
        let is_spare = |index: &usize| {
            let later =
                self.recent.iter().skip(index + 1).filter(|said| said.kind == MessageKind::Message);
            later.count() >= least_messages
                || self.recent.len() - index > least_messages + MAX_MESSAGES
        };
        let is_brief =
            |index: &usize| self.recent.get(*index).is_some_and(|said| self.only_goes_on(said));
        let mut spares = (0..self.recent.len()).filter(is_spare);
        spares.clone().find(is_brief).or(spares.next())
    }

    /// A short message may be the task itself, above all in Chinese. One that was said again is
    /// not.
    fn only_goes_on(&self, said: &UserMessage) -> bool {
        let is_repeat =
            |other: &UserMessage| other.revision > said.revision && other.person == said.person;
        !said.is_telling() && self.recent.iter().any(is_repeat)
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

fn reply(call: &Announced, result: &str, failed: bool) -> Vec<UserMessage> {
    let arguments = parse(&call.arguments);
    match (host_tools::find(&call.name).kind, failed) {
        (ToolKind::AskQuestion, false) => answers(&arguments, &parse(result)),
        // A plan that the person dismissed is no error either.
        (ToolKind::AskApproval, false)
            if result.starts_with("Plan approved")
                || parse(result).get("approved") == Some(&Value::Bool(true)) =>
        {
            vec![UserMessage::new(MessageKind::Plan, text(&arguments, "plan"), "Approve")]
        }
        (ToolKind::AskApproval, true) => {
            let feedback =
                result.strip_prefix("Error: The user chose to keep planning; their feedback: ");
            feedback
                .map(|words| UserMessage::new(MessageKind::Answer, "Approve this plan?", words))
                .into_iter()
                .collect()
        }
        _ => Vec::new(),
    }
}

fn answers(asked: &Value, answered: &Value) -> Vec<UserMessage> {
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
        (!chosen.is_empty())
            .then(|| UserMessage::new(MessageKind::Answer, &assistant, &chosen.join("\n")))
    };
    items(answered, "answers").filter_map(said).collect()
}
