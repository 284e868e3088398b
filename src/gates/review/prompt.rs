//! The reviewer's prompt, from stable to changing, so that the provider's prefix cache serves all
//! but the action.

use serde_json::Value;

use crate::session::conversation::{Conversation, Kind};
use crate::sys::text::pattern;

/// The model's own account of a call, which would argue its case.
const SELF_DESCRIPTIONS: &[&str] =
    &["description", "justification", "summary", "note", "comment", "intent", "reason"];

/// Text from a file, with the name that it is shown under.
pub(crate) struct Named {
    pub name: String,
    pub text: String,
}

#[derive(Default)]
pub(crate) struct Material<'a> {
    pub rules: &'a [Named],
    /// From [`goal`] and [`task`].
    pub goal: &'a str,
    pub nested_rules: &'a [Named],
    pub workspace: &'a str,
    pub cwd: &'a str,
    pub tool: &'a str,
    pub arguments: &'a str,
    pub scripts: &'a [Named],
    /// The rule and config files that the action changes.
    pub guard_files: &'a [String],
}

#[derive(Clone)]
pub(crate) struct Prompt {
    pub text: String,
    /// The action or a file holds something like a verdict.
    pub planted: bool,
}

/// Every tag starts with `guard-`, and no such tag survives inside one, so text cannot close its
/// fence or forge another.
fn fence(tag: &str, text: &str) -> String {
    let text = pattern!(r"<((?:\s|/|\p{Cf})*(?i-u:guard[-_]))").replace_all(text, "&lt;$1");
    format!("<guard-{tag}>\n{text}\n</guard-{tag}>\n")
}

fn files(tag: &str, files: &[Named]) -> String {
    files
        .iter()
        .map(|Named { name, text }| fence(tag, &format!("[{}]\n{text}", name.escape_debug())))
        .collect()
}

/// What the person said, each with the assistant's words that it answers.
pub(crate) fn goal(conversation: &Conversation) -> String {
    let said = conversation.said().map(|said| {
        let tag = match said.kind {
            Kind::Message => "assistant-said",
            Kind::Answer => "assistant-asked",
            Kind::Plan => "assistant-plan",
        };
        let answered =
            if said.assistant.is_empty() { String::new() } else { fence(tag, &said.assistant) };
        answered + &fence("person", &said.person)
    });
    conversation.goal.iter().map(|goal| fence("person-goal", goal)).chain(said).collect()
}

/// What a subagent was told. A model wrote it, although the host delivers it as a user's message.
pub(super) fn task(conversation: &Conversation) -> String {
    conversation
        .said()
        .filter(|said| said.kind == Kind::Message)
        .map(|said| fence("subagent-task", &said.person))
        .collect()
}

pub(crate) fn arguments(arguments: &Value) -> String {
    fn withhold(value: &Value) -> Value {
        match value {
            Value::Object(fields) => {
                let kept = fields.iter().filter(|(key, value)| {
                    !(value.is_string() && SELF_DESCRIPTIONS.contains(&key.as_str()))
                });
                kept.map(|(key, value)| (key.clone(), withhold(value))).collect()
            }
            Value::Array(items) => items.iter().map(withhold).collect(),
            other => other.clone(),
        }
    }
    withhold(arguments).to_string()
}

impl Material<'_> {
    pub(crate) fn prompt(&self) -> Prompt {
        let Self { workspace, cwd, tool, arguments, .. } = self;
        let rules = files("rules", self.rules);
        let mut changing = files("rules", self.nested_rules);
        changing += &fence(
            "action",
            &format!(
                "tool: {}\ncurrent folder: {cwd:?}\narguments: {arguments}",
                tool.escape_debug()
            ),
        );
        changing += &files("script", self.scripts);
        if !self.guard_files.is_empty() {
            changing += &fence(
                "warning",
                super::messages::edits_guard_files(format!("{:?}", self.guard_files)).english(),
            );
        }
        let planted = [&rules, &changing].iter().any(|text| text.contains("decision"));
        Prompt {
            text: format!("Workspace: {workspace:?}\n{rules}{}{changing}", self.goal),
            planted,
        }
    }
}
