//! The GUI's buttons that allow, trust and revoke, and the alerts that hold some of them.

use serde_json::{Value, json};

use super::agent::{Agent, ToolCall, bash, script, write};
use super::fake_host::{ALLOW, DENY, Reviewer};
use super::views::{ask, typed};
use crate::app::panel::costs::review_costs;

/// Runs the button's command as the page does, and gives the answer.
fn press(agent: &Agent, button: &Value) -> String {
    let command = button["command"].as_str().unwrap();
    let (failed, said) = typed(agent, &format!("--lang en {command}"));
    assert!(!failed, "{command}: {said}");
    said
}

fn buttons_of_latest_turn(agent: &Agent) -> Vec<Value> {
    let data = ask(agent, json!({ "view": "chat" }));
    let details = data["turns"][0]["details"].as_array().unwrap().iter();
    details.map(|detail| detail["action"].clone()).filter(|action| !action.is_null()).collect()
}

fn alerts(agent: &Agent) -> Value {
    ask(agent, json!({ "view": "chat" }))["alerts"].clone()
}

fn refusing() -> Agent {
    let agent = Agent::new(json!({}), &[]);
    agent.set_reviewer(Reviewer::Says(DENY));
    agent.hear(json!({ "type": "turnStart", "turn": 1 }));
    agent
}

fn assert_allow_lifts_it_alone(call: impl Fn() -> ToolCall, name: &str) {
    let mut agent = refusing();
    assert_eq!(agent.call(call()).kind, "deny", "{name}");
    let [button] = &buttons_of_latest_turn(&agent)[..] else { panic!("{name} has no button") };
    assert_eq!(ask(&agent, json!({}))["decisions"][0]["action"], *button, "{name}");
    press(&agent, button);
    assert_eq!(agent.call(write("another.txt", "")).kind, "deny", "{name}");
    assert_eq!(agent.call(call()).kind, "allow", "{name}: {button}");
}

#[test]
fn allow_lifts_the_refusal_of_a_file_whatever_its_name() {
    let anywhere = [
        "it's a file.txt",
        "-f and --lang zh",
        "a --lang zh",
        "Run",
        "help",
        "all",
        "`quoted`",
        "a,b.txt",
        "pages/[id].tsx",
        "#1; x",
        "文档/说明 书.md",
    ];
    let not_on_windows: &[_] = if cfg!(windows) { &[] } else { &["*", "a\nb", "\"a\"", "a\\b"] };
    for name in anywhere.iter().chain(not_on_windows) {
        assert_allow_lifts_it_alone(|| write(name, ""), name);
    }
}

#[test]
fn allow_lifts_the_refusal_of_a_command_whatever_it_holds() {
    for line in [
        "translate --lang zh",
        "translate 'it is' \"a b\" # c",
        "translate a\ntranslate b",
        "'./translate it'",
    ] {
        assert_allow_lifts_it_alone(|| bash(line), line);
    }
}

#[test]
fn a_typed_grant_keeps_a_flag_that_looks_like_the_language_of_a_button() {
    let said = typed(&refusing(), "allow run translate --lang zh").1;
    assert_eq!(said, "Allowed: the command translate --lang zh, for this conversation.");
}

#[test]
fn a_refusal_has_one_button_that_says_how_long_and_then_revokes() {
    let mut agent = refusing();
    agent.call(write("LICENSE", "a"));
    agent.call(write("LICENSE", "b"));
    let text = "writes to LICENSE, until the end of the next turn";
    let allow = json!({ "kind": "allow", "text": text, "command": "allow LICENSE" });
    assert_eq!(json!(buttons_of_latest_turn(&agent)), json!([allow]));

    let seen = ask(&agent, json!({}))["ledger"].clone();
    press(&agent, &allow);
    let data = ask(&agent, json!({ "seen": seen }));
    let revoke = &data["turns"][0]["details"][0]["action"];
    assert_eq!(json!([revoke["kind"], data["grants"]]), json!(["revoke", [revoke]]));
    press(&agent, revoke);
    assert_eq!(buttons_of_latest_turn(&agent), [allow]);
}

#[test]
fn the_offers_button_stops_the_reviews_and_each_revoke_ends_one_grant() {
    let mut agent = Agent::new(json!({}), &[("package.json", r#"{"scripts": {"test": "jest"}}"#)]);
    agent.hear(json!({ "type": "turnStart", "turn": 1 }));
    for _ in 0..3 {
        agent.during("npm test", |_| ());
    }
    let [offer] = &buttons_of_latest_turn(&agent)[..] else { panic!("there is no offer") };
    press(&agent, offer);
    agent.during("npm test", |_| ());
    assert_eq!((agent.counter("reviews"), buttons_of_latest_turn(&agent).len()), (3, 0));

    agent.guard("allow run npm test");
    agent.guard("allow \"it's a.txt\"");
    for left in [2, 1, 0] {
        press(&agent, &ask(&agent, json!({}))["grants"][0]);
        assert_eq!(ask(&agent, json!({}))["grants"].as_array().unwrap().len(), left);
    }
}

#[test]
fn each_waiting_check_has_a_button_that_trusts_it_alone() {
    let rules = "finishChecks:\n  - {match: [a.js], command: [git, version]}\n  \
                 - {match: [a.js], command: [no-such-runner]}\n";
    let agent = Agent::new(json!({}), &[(".dsh/guard.yml", rules), ("a.js", "")]);
    let waiting = alerts(&agent)[0]["actions"].clone();
    assert!(waiting[0]["text"].as_str().unwrap().contains("git version"));
    assert!(press(&agent, &waiting[0]).contains("it passes"));
    assert_eq!(alerts(&agent)[0]["actions"], json!([waiting[1]]));

    press(&agent, &waiting[1]);
    let tab = ask(&agent, json!({}));
    let [alert] = &tab["alerts"].as_array().unwrap()[..] else { panic!("{}", tab["alerts"]) };
    assert_eq!(json!([alert["kind"], tab["warnings"]]), json!(["cannot-start", []]));

    agent.save(".dsh/guard.yml", format!("{rules}  - {{match: [a.js], command: [git, help]}}\n"));
    assert!(press(&agent, &alert["actions"][0]).ends_with("once: it cannot start."));
    assert_eq!(alerts(&agent)[0]["kind"], "untrusted");
}

#[test]
fn a_rule_that_a_script_has_dropped_stays_until_its_button_is_pressed() {
    let mut agent =
        Agent::new(json!({}), &[(".dsh/guard.yml", "rules: [{deny: write, match: a}]")]);
    agent.call(script(": > .dsh/guard.yml"));
    assert_eq!(agent.call(write("a", "")).kind, "deny");
    let alert = &alerts(&agent)[0];
    assert!(alert["text"].as_str().unwrap().starts_with("A rule that its file has lost"));
    press(&agent, &alert["actions"][0]);
    assert_eq!(agent.call(write("a", "")).kind, "allow");
}

#[test]
fn an_outage_is_an_alert_until_a_review_works() {
    let mut agent = refusing();
    agent.set_reviewer(Reviewer::FailsWith(401));
    agent.call(write("a", ""));
    agent.call(write("b", ""));
    let tab = ask(&agent, json!({}));
    assert_eq!(json!([tab["alerts"][0]["kind"], tab["warnings"]]), json!(["outage", []]));
    assert_eq!(buttons_of_latest_turn(&agent).len(), 2);
    agent.set_reviewer(Reviewer::Says(ALLOW));
    agent.call(write("c", ""));
    assert_eq!(alerts(&agent), json!([]));
}

#[test]
fn the_plugins_page_counts_the_reviews_in_the_log() {
    let mut agent = Agent::new(json!({}), &[]);
    let data_dir = agent.engine.builder.services.data_dir.clone();
    assert_eq!(json!(review_costs(&data_dir))["since"], Value::Null);
    for call in [write("a", ""), bash("ls"), write("b", "")] {
        agent.call(call);
    }
    let counters = ask(&agent, json!({}))["counters"].clone();
    agent.close();
    let costs = json!(review_costs(&data_dir));
    assert_eq!(json!([costs["reviews"], costs["tokens"]]), json!([2, counters["tokens"]]));
    assert!(costs["since"].is_string());
}
