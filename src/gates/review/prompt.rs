//! The reviewer's prompt, from stable to changing, so that the provider's prefix cache serves all
//! but the action.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::facts::EarlierActions;
use super::rule_files::Rules;
use crate::effects::host_tools::{self, ToolKind};
use crate::session::conversation::{Conversation, MessageKind, UserMessage};
use crate::sys::text::{Digest, digest, pattern};

/// The fields in which dsh's own tools take the model's account of a call, which would argue its
/// case. In another tool, such a field may be the action itself.
const SELF_DESCRIPTIONS: &[&str] = &["description", "justification", "summary", "reason"];

/// Text from a file, with the name that it is shown under.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Named {
    pub name: String,
    pub text: String,
}

pub(super) struct Material {
    pub workspace: String,
    pub rules: Rules,
    /// From [`said`], [`set_goal`] and [`task`].
    pub goal: String,
    pub history: EarlierActions,
    pub cwd: String,
    pub tool: String,
    pub arguments: String,
    pub scripts: Vec<Named>,
    pub targets: Vec<Named>,
    pub diffs: Vec<Named>,
    pub facts: String,
}

#[derive(Clone)]
pub(crate) struct Prompt {
    pub text: String,
    /// The action or a file holds something like a verdict.
    pub planted: bool,
    /// A denial stands while this is the same. Trying again does not change it.
    pub denial_key: Digest,
    /// A review that was started early counts while this is the same.
    pub early_key: Digest,
}

/// Every tag starts with `guard-`, and no such tag survives inside one, so text cannot close its
/// fence or forge another.
pub(super) fn fence(tag: &str, text: &str) -> String {
    let text = pattern!(r"<((?:\s|/|\p{Cf})*(?i-u:guard[-_]))").replace_all(text, "&lt;$1");
    format!("<guard-{tag}>\n{text}\n</guard-{tag}>\n")
}

fn files(tag: &str, files: &[Named]) -> String {
    files
        .iter()
        .map(|Named { name, text }| fence(tag, &format!("[{}]\n{text}", name.escape_debug())))
        .collect()
}

/// What the person said, after the assistant's words that it answers.
pub(super) fn said(said: &UserMessage, documents: &[Named]) -> String {
    let tag = match said.kind {
        MessageKind::Message => "assistant-said",
        MessageKind::Answer => "assistant-asked",
        MessageKind::Plan => "assistant-plan",
    };
    let answered =
        if said.assistant.is_empty() { String::new() } else { fence(tag, &said.assistant) };
    let skills: String = said.skills.iter().map(|skill| fence("person-skill", skill)).collect();
    [answered, fence("person", &said.person), skills, files("person-file", documents)].concat()
}

pub(super) fn set_goal(goal: &str) -> String {
    fence("person-goal", goal)
}

/// What a subagent was told. A model wrote it, although the host delivers it as a user's message.
pub(super) fn task(conversation: &Conversation) -> String {
    conversation
        .said()
        .filter(|said| said.kind == MessageKind::Message)
        .map(|said| fence("subagent-task", &said.person))
        .collect()
}

pub(super) fn arguments(tool: &str, arguments: &Value) -> String {
    let mut shown = arguments.clone();
    if let Some(fields) =
        shown.as_object_mut().filter(|_| host_tools::find(tool).kind != ToolKind::Unknown)
    {
        fields
            .retain(|key, value| !(value.is_string() && SELF_DESCRIPTIONS.contains(&key.as_str())));
    }
    shown.to_string()
}

fn holds_verdict(text: &str) -> bool {
    pattern!(r#"decision[\\"'\s]*:"#).is_match(text)
}

/// What all prompts of a conversation start with.
fn prefix(workspace: &str, rules: &Rules, goal: &str) -> String {
    format!("Workspace: {workspace:?}\n{}{goal}", files("rules", &rules.always))
}

pub(super) fn of_turn(
    workspace: &str,
    rules: &Rules,
    goal: &str,
    history: &EarlierActions,
    turn: &str,
) -> Prompt {
    of_sections(workspace, rules, goal, history, &fence("turn", turn), super::messages::WHOLE_TURN)
}

/// `turn` is made of fenced sections.
pub(super) fn of_sections(
    workspace: &str,
    rules: &Rules,
    goal: &str,
    history: &EarlierActions,
    turn: &str,
    question: &str,
) -> Prompt {
    let earlier = fence("earlier", &history.lines.join("\n"));
    let parts =
        [prefix(workspace, rules, goal), earlier, files("rules", &rules.nested), turn.to_owned()];
    let (text, key) = (parts.concat(), digest([turn]));
    let planted = holds_verdict(&text);
    Prompt { text: text + question, planted, early_key: key.clone(), denial_key: key }
}

impl Material {
    /// `essence` stands for the arguments, the diffs and the facts.
    pub(super) fn prompt(&self, essence: &Digest) -> Prompt {
        let Self { workspace, rules, goal, history, cwd, tool, arguments, .. } = self;
        let unless_empty =
            |tag, text: &str| if text.is_empty() { String::new() } else { fence(tag, text) };
        let always = files("rules", &rules.always);
        let earlier = unless_empty("earlier", &history.lines.join("\n"));
        let nested = files("rules", &rules.nested);
        let place = format!("tool: {}\ncurrent folder: {cwd:?}", tool.escape_debug());
        let action = fence("action", &format!("{place}\narguments: {arguments}"));
        let code = files("script", &self.scripts) + &files("target", &self.targets);
        let mut facts = files("diff", &self.diffs) + &unless_empty("facts", &self.facts);
        if !rules.guard_files.is_empty() {
            let warning = super::messages::edits_guard_files(format!("{:?}", rules.guard_files));
            facts += &fence("warning", warning.english());
        }
        let changing = [earlier.as_str(), &nested, &action, &code, &facts].concat();
        let bearing = [
            &always,
            goal,
            &nested,
            &place,
            &code,
            &essence.to_string(),
            &history.grounds.join("\n"),
        ];
        let denial_key = digest(bearing);
        Prompt {
            planted: holds_verdict(&always) || holds_verdict(&changing),
            early_key: digest([&denial_key.to_string(), &earlier]),
            denial_key,
            text: prefix(workspace, rules, goal) + &changing,
        }
    }
}
