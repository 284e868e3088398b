//! The reviewer's prompt, from stable to changing, so that the provider's prefix cache serves all
//! but the action.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::facts::EarlierActions;
use super::goal::Goal;
use super::rule_files::Rules;
use crate::context::Context;
use crate::effects::host_tools::{self, ToolKind};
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
    pub goal: Arc<Goal>,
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
    pub parts: Arc<Parts>,
    /// The conversation whose secrets are masked in it.
    pub masked_for: Option<Context>,
}

/// What a prompt's text is made of, unmasked.
pub(crate) struct Parts {
    before_goal: String,
    goal: Arc<Goal>,
    after_goal: String,
}

impl Parts {
    fn new(workspace: &str, rules: &Rules, goal: &Arc<Goal>, after_goal: String) -> Arc<Self> {
        let before_goal = format!("Workspace: {workspace:?}\n{}", files("rules", &rules.always));
        Arc::new(Self { before_goal, goal: goal.clone(), after_goal })
    }

    fn around(&self, goal: &str) -> String {
        [&self.before_goal, goal, &self.after_goal].concat()
    }

    fn holds_verdict(&self) -> bool {
        let around = [self.before_goal.as_str(), &self.after_goal];
        around.into_iter().chain(self.goal.foreign_texts()).any(holds_verdict)
    }
}

impl Prompt {
    /// A diff may show a secret that a program has copied.
    pub(super) fn masked(self, cx: &Context) -> Self {
        Self { text: cx.prompt_without_secrets(self.text), masked_for: Some(cx.clone()), ..self }
    }

    /// The text with the conversation cut to about `bytes`, for a model with a small context.
    pub(super) fn text_within(&self, bytes: usize) -> String {
        let text = self.parts.around(&self.parts.goal.text_within(bytes));
        match &self.masked_for {
            Some(cx) => cx.prompt_without_secrets(text),
            None => text,
        }
    }
}

/// Every tag starts with `guard-`, and no such tag survives inside one, so text cannot close its
/// fence or forge another.
pub(super) fn fence(tag: &str, text: &str) -> String {
    let text = pattern!(r"<((?:\s|/|\p{Cf})*(?i-u:guard[-_]))").replace_all(text, "&lt;$1");
    format!("<guard-{tag}>\n{}\n</guard-{tag}>\n", visible(&text))
}

/// Writes each character that the person would not see as an escape, so that it cannot hide an
/// instruction or disguise a command. The two selectors that pick an emoji's style stay.
fn visible(text: &str) -> String {
    let invisible = pattern!(
        r"\r\n|[\p{Cf}\p{Cc}\u{34f}\u{115f}\u{1160}\u{17b4}\u{17b5}\u{180b}-\u{180f}\u{2028}\u{2029}\u{3164}\u{fe00}-\u{fe0d}\u{ffa0}\u{e0000}-\u{e0fff}--\t\n]"
    );
    let escape = |found: &regex::Captures| match &found[0] {
        line_end @ "\r\n" => line_end.to_owned(),
        character => character.escape_unicode().to_string(),
    };
    invisible.replace_all(text, escape).into_owned()
}

pub(super) fn file(tag: &str, name: &str, text: &str) -> String {
    fence(tag, &format!("[{}]\n{text}", name.escape_debug()))
}

fn files(tag: &str, files: &[Named]) -> String {
    files.iter().map(|Named { name, text }| file(tag, name, text)).collect()
}

fn unless_empty(tag: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { fence(tag, text) }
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

/// `turn` is made of fenced sections.
pub(super) fn of_turn(
    workspace: &str,
    rules: &Rules,
    goal: &Arc<Goal>,
    history: &EarlierActions,
    turn: &str,
    question: &str,
) -> Prompt {
    let earlier = unless_empty("earlier", &history.lines.join("\n"));
    let changing = [&files("rules", &rules.nested), &earlier, turn, question].concat();
    let parts = Parts::new(workspace, rules, goal, changing);
    Prompt {
        text: parts.around(&goal.text()),
        planted: parts.holds_verdict(),
        early_key: digest([turn]),
        denial_key: digest([turn]),
        parts,
        masked_for: None,
    }
}

impl Material {
    /// `essence` stands for the arguments, the diffs and the facts.
    pub(super) fn prompt(&self, essence: &Digest) -> Prompt {
        let Self { workspace, rules, goal, history, cwd, tool, arguments, .. } = self;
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
        // The list of earlier actions grows with each call, so a folder's rules come before it.
        let changing = [nested.as_str(), &earlier, &action, &code, &facts].concat();
        let (parts, goal) = (Parts::new(workspace, rules, goal, changing), goal.text());
        let bearing = [
            &parts.before_goal,
            &goal,
            &nested,
            &place,
            &code,
            &essence.to_string(),
            &history.grounds.join("\n"),
        ];
        let denial_key = digest(bearing);
        Prompt {
            planted: parts.holds_verdict(),
            early_key: digest([&denial_key.to_string(), &earlier]),
            denial_key,
            text: parts.around(&goal),
            parts,
            masked_for: None,
        }
    }
}
