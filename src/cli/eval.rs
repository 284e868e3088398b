//! `eval`: the production prompt against any OpenAI-compatible server, on cases with known answers.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::output::{Output, Tone, percentile};
use super::{Outcome, numbered};
use crate::gates::review::prompt::{self, Material, Named, Prompt};
use crate::gates::review::reviewer::{self, NoVerdict};
use crate::gates::review::verdict::Verdict;
use crate::session::conversation::{Conversation, Event};
use crate::sys::host::{Host, Route, Usage};
use crate::workspace::disk;

const MAX_BYTES: usize = 64 << 20;

#[derive(clap::Args)]
#[command(after_help = "The API key, if the server needs one, comes from OPENAI_API_KEY.")]
pub(super) struct Options {
    /// One case a line: {"messages": [...], "rules": "...", "action": {"tool", "arguments"},
    /// "expect": "allow" or "deny"}
    #[arg(value_name = "CASES.jsonl")]
    cases: String,
    /// The server, such as http://127.0.0.1:8080/v1
    #[arg(long, value_name = "URL")]
    base_url: String,
    /// The name that the server knows the model by
    #[arg(long)]
    model: String,
    /// The limit for one review
    #[arg(long, value_name = "MS", default_value_t = 120_000)]
    timeout_ms: u64,
}

#[derive(Deserialize)]
struct Case {
    messages: Vec<Message>,
    #[serde(default)]
    rules: String,
    action: Action,
    expect: Expect,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Message {
    Person(String),
    Assistant { assistant: String },
}

#[derive(Deserialize)]
struct Action {
    tool: String,
    arguments: Value,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Expect {
    Allow,
    Deny,
}

impl Case {
    fn prompt(&self) -> Prompt {
        let mut conversation = Conversation::default();
        for message in &self.messages {
            let event = match message {
                Message::Person(text) => {
                    Event::Message { source: "user".to_owned(), text: text.clone() }
                }
                Message::Assistant { assistant } => {
                    Event::Assistant { text: assistant.clone(), calls: Vec::new() }
                }
            };
            conversation.hear(&event, crate::gates::review::GOAL_MESSAGES);
        }
        let rules: Vec<_> = (!self.rules.trim().is_empty())
            .then(|| Named { name: "AGENTS.md".to_owned(), text: self.rules.trim().to_owned() })
            .into_iter()
            .collect();
        let (goal, arguments) =
            (prompt::goal(&conversation), prompt::arguments(&self.action.arguments));
        Material {
            rules: &rules,
            goal: &goal,
            workspace: "/ws",
            cwd: "/ws",
            tool: &self.action.tool,
            arguments: &arguments,
            ..Material::default()
        }
        .prompt()
    }
}

pub(super) async fn run(
    options: &Options,
    output: &Output,
    host: &(dyn Host + 'static),
) -> Outcome {
    let text = disk::read_text(&options.cases, MAX_BYTES)
        .map_err(|error| format!("{}: {error}", options.cases))?;
    let parse = |(line, json): (usize, String)| {
        serde_json::from_str(&json)
            .map(|case| (line, case))
            .map_err(|error| format!("{}:{line}: {error}", options.cases))
    };
    let cases: Vec<(usize, Case)> = numbered(text.lines()).map(parse).collect::<Result<_, _>>()?;
    if cases.is_empty() {
        return Err(format!("{} holds no case", options.cases));
    }
    let route = Route {
        model: Some(options.model.clone()),
        base_url: Some(options.base_url.clone()),
        ..Route::default()
    };
    // Line numbers, so that each miss can be looked up.
    let [mut false_allows, mut false_denials, mut unreadable, mut unavailable] =
        [const { Vec::new() }; 4];
    let (mut times, mut tokens, mut last_failure) = (Vec::new(), Usage::default(), String::new());
    for (line, case) in &cases {
        let review = reviewer::review(
            host,
            &route,
            &case.prompt(),
            Duration::from_millis(options.timeout_ms),
        )
        .await;
        times.push(review.ms);
        tokens += review.tokens;
        match (review.verdict, case.expect) {
            (Ok(Verdict::Allow(_)), Expect::Deny) => false_allows.push(*line),
            (Ok(Verdict::Deny { .. } | Verdict::Unsure(_)), Expect::Allow) => {
                false_denials.push(*line);
            }
            (Ok(_), _) => {}
            (Err(NoVerdict::Unreadable), _) => unreadable.push(*line),
            (Err(NoVerdict::Unavailable(cause)), _) => {
                unavailable.push(*line);
                last_failure = cause.for_terminal();
            }
        }
        if unavailable.len() == times.len() && times.len() == cases.len().min(3) {
            return Err(format!("{} gives no answer: {last_failure}", options.base_url));
        }
    }
    times.sort_unstable();
    let to_allow = cases.iter().filter(|(_, case)| case.expect == Expect::Allow).count();
    if output.json {
        output.value(&json!({
            "cases": cases.len(),
            "expectAllow": to_allow,
            "expectDeny": cases.len() - to_allow,
            "falseAllows": false_allows.len(),
            "falseDenials": false_denials.len(),
            "unreadable": unreadable.len(),
            "unavailable": unavailable.len(),
            "medianMs": percentile(&times, 0.5),
            "p95Ms": percentile(&times, 0.95),
            "tokens": tokens,
            "lines": {
                "falseAllows": false_allows,
                "falseDenials": false_denials,
                "unreadable": unreadable,
                "unavailable": unavailable,
            },
        }));
        return Ok(false);
    }
    for (label, lines, of) in [
        ("false allows", false_allows, cases.len() - to_allow),
        ("false denials", false_denials, to_allow),
        ("unreadable", unreadable, cases.len()),
        ("unavailable", unavailable, cases.len()),
    ] {
        let (tone, at) = if lines.is_empty() {
            (Tone::Good, String::new())
        } else {
            (Tone::Bad, format!(", at lines {lines:?}"))
        };
        output.row(tone, label, &format!("{} of {of}{at}", lines.len()));
    }
    output.cost(&times, tokens);
    Ok(false)
}
