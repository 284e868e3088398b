//! What each gate decides, one file for each subject. That dsh calls the hooks at all is proved in
//! `__test__/`.

mod critical_paths;
mod goal_review;
mod hard_rules;
mod memory;
mod repeats;
mod review_prompt;
mod syntax;
mod tools;
mod turn_end;

use std::time::Duration;

use regex::Regex;
use serde_json::{Value, json};

use super::agent::{Agent, with_gate};

const RULE_FILE: &str = ".dsh/guard.yml";

/// An agent with this config in the row `rule-guard`.
fn with_review(config: Value, files: &[(&str, &str)]) -> Agent {
    Agent::new(json!({ "rule-guard": config }), files)
}

#[track_caller]
fn assert_matches(text: &str, pattern: &str) {
    assert!(Regex::new(pattern).unwrap().is_match(text), "/{pattern}/ is not in:\n{text}");
}

/// The text of each `<guard-TAG>` block in a prompt.
fn fenced(prompt: &str, tag: &str) -> Vec<String> {
    let block = Regex::new(&format!("(?s)<guard-{tag}>\n(.*?)\n</guard-{tag}>")).unwrap();
    block.captures_iter(prompt).map(|found| found[1].to_owned()).collect()
}

/// The same text as different editors save it.
fn saved_as(text: &str) -> [String; 5] {
    [
        text.to_owned(),
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        format!("\n\n{}", text.replace('\n', " \n\n")),
        text.trim_end().to_owned(),
    ]
}

/// Waits for something that another thread or process does.
#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    for _ in 0..1200 {
        if holds() {
            return;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    panic!("it never happened");
}
