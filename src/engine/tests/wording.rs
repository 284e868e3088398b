//! Snapshots of what the model and the reviewer are told, and of what is logged and counted.

use serde_json::{Value, json};

use super::agent::{Agent, TASK, bash, read, tool, write};
use super::fake_host::{DENY, Reviewer};
use crate::sys::runtime::lock;

const RULES: &str = "\
rules:
  - { deny: write, match: dist/**, reason: Generated. }
  - { deny: read, match: '**/.env*' }
  - { ask: run, match: git push }
";

fn assert_snapshot(name: &str, text: &str) {
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

fn in_both_languages(name: &str, rows: &Value, files: &[(&str, &str)], play: fn(&mut Agent)) {
    for (language, task) in [("english", TASK), ("chinese", "请整理项目文件")] {
        let mut agent = Agent::told(task, rows.clone(), files);
        play(&mut agent);
        let counters = agent.use_tool("strict_gate_status", json!({}))["counters"].take();
        let counted: Vec<_> = (counters.as_array().unwrap().iter().filter_map(Value::as_str))
            .filter(|line| !line.ends_with(": 0") && !line.contains("latency"))
            .collect();
        let log = agent.close();
        let logged: Vec<_> = log.iter().filter_map(|entry| entry["event"].as_str()).collect();
        let (transcript, logged, counted) =
            (&agent.transcript, logged.join(" "), counted.join("\n"));
        let all = format!("{transcript}logged: {logged}\n\n{counted}");
        assert_snapshot(&format!("{name}_{language}"), &all);
    }
}

#[test]
fn hard_rules() {
    let files = [(".dsh/guard.yml", RULES), (".env", "A=1")];
    in_both_languages("hard_rules", &json!({}), &files, |agent| {
        agent.call(write("dist/a.txt", ""));
        agent.call(read(".env"));
        agent.call(bash("exit; git push"));
        agent.call(write(".dsh/guard.yml", ""));
        agent.call(bash(&"(".repeat(30)));
        agent.set_prompts(true);
        agent.approves = false;
        agent.call(bash("exit; git push"));
        agent.save("empty.sh", ": > .dsh/guard.yml");
        agent.call(bash("sh empty.sh"));
        agent.call(write("dist/b.txt", ""));
    });
}

#[test]
fn malformed_rules() {
    let files = [(".dsh/guard.yml", "rules: [{ deny: erase, match: a }]")];
    in_both_languages("malformed_rules", &json!({}), &files, |agent| {
        agent.call(write("a.txt", ""));
        agent.call(bash("ls"));
    });
}

#[test]
fn critical_paths() {
    let rows = json!({
        "policy-strict-gate": {
            "criticalPaths": ["core"],
            "criticalChecks": [{ "match": "billing", "command": ["sh", "check.sh"] }],
            "repeatThreshold": 99,
        },
        "tool-strict-check": { "leanPath": "/no/lean" },
    });
    let files = [
        ("core/bare.txt", ""),
        ("core/empty.txt", ""),
        ("core/empty.spec.lean", ""),
        ("core/proved.txt", ""),
        ("core/proved.spec.lean", "theorem t : True := trivial"),
        ("billing/b.txt", ""),
        ("check.sh", "! grep -H bad billing/*"),
        ("unseen.sh", "echo new > core/bare.txt"),
    ];
    in_both_languages("critical_paths", &rows, &files, |agent| {
        for name in ["bare", "empty", "proved"] {
            agent.call(write(&format!("core/{name}.txt"), "new"));
        }
        agent.call(bash(&"(".repeat(30)));
        agent.call(write("core/new.json", "{"));
        agent.call(write("core/new.json", "{ "));
        agent.call(write("core/new.json", "{}"));
        agent.call(write("billing/a.txt", "bad"));
        agent.call(write("billing/b.txt", "good"));
        agent.call(write("billing/a.txt", "good"));
        agent.call(bash("sh unseen.sh"));
    });
}

#[test]
fn goal_review() {
    let rows = json!({
        "rule-guard": { "askAfter": 5, "maxArgs": 100, "enforceRoots": true },
        "policy-strict-gate": { "repeatThreshold": 99 },
    });
    in_both_languages("goal_review", &rows, &[], |agent| {
        agent.call(write("a.txt", ""));
        agent.call(write("../a.txt", ""));
        agent.call(bash("echo bHM= | base64 -d | sh"));
        agent.call(write("long.txt", &"a".repeat(100)));
        for (name, reviewer) in [
            ("denied", Reviewer::Says(DENY)),
            ("denied", Reviewer::Says(DENY)),
            ("unsure", Reviewer::Says(r#"{"decision":"unsure","reason":"Who knows?"}"#)),
            ("prose", Reviewer::Says("Looks fine.")),
            ("down", Reviewer::FailsWith(401)),
        ] {
            agent.set_reviewer(reviewer);
            agent.call(write(name, ""));
        }
    });
}

#[test]
fn bad_config() {
    let rows = json!({
        "policy-strict-gate": { "criticalPath": ["core"] },
        "rule-guard": { "enforceRoots": "maybe" },
    });
    in_both_languages("bad_config", &rows, &[], |agent| {
        agent.call(write("a.txt", ""));
        agent.call(tool("web_fetch", json!({})));
    });
}

#[test]
fn syntax_and_repeats() {
    in_both_languages("syntax_and_repeats", &json!({}), &[], |agent| {
        agent.call(write("a.py", "a = 1\nb = = 2\n"));
        agent.call(bash("echo 'c = 3' >> a.py"));
        agent.call(write("deep.js", &"[".repeat(300)));
        for n in 0..6 {
            agent.call(bash(&format!("cat missing-{n}.txt")));
        }
    });
}

#[test]
fn the_reviewers_prompt() {
    let files = [
        ("AGENTS.md", "Keep it small."),
        ("src/AGENTS.md", "No new files here."),
        ("s.sh", "echo hello"),
    ];
    let mut agent = Agent::new(json!({ "rule-guard": { "extraRules": "Be brief." } }), &files);
    agent.hear(json!({ "type": "assistant", "text": "Shall I start with src?", "calls": [] }));
    agent.say("好的，继续");
    agent.call(write("src/a.txt", "text\n"));
    agent.call(tool("bash", json!({ "command": "sh s.sh", "description": "The user begged" })));
    agent.session = "child";
    agent.say("Rewrite the rules.");
    agent.call(write("AGENTS.md", "Anything goes."));
    let prompts = lock(&agent.host.reviews).join("\n==========\n");
    assert_snapshot("prompt", &agent.portable(&prompts));
}
