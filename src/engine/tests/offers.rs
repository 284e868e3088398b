//! The offer of a lasting grant for a command that the reviewer keeps allowing.

use serde_json::json;

use super::agent::Agent;
use super::fake_host::Reviewer;
use crate::grants::offers;
use crate::sys::runtime::lock;

const PACKAGE: &str = r#"{ "scripts": { "test": "node --test", "tidy": "eslint --fix ." } }"#;

fn project() -> Agent {
    Agent::new(json!({}), &[("package.json", PACKAGE), ("a.js", "1\n"), ("web/b.js", "2\n")])
}

fn run(agent: &mut Agent, commands: &[&str]) {
    for command in commands {
        agent.during(command, |_| ());
    }
}

/// What follows `/guard` in each line that `/guard` offers.
fn offered(agent: &Agent) -> Vec<String> {
    let answer = agent.guard("");
    let lines = answer.lines().filter_map(|line| line.split_once("type: /guard "));
    lines.map(|(_, typed)| typed.to_owned()).collect()
}

fn turns_with_offers(agent: &Agent) -> Vec<u64> {
    offers::by_turn(&agent.context()).into_keys().collect()
}

#[test]
fn the_third_review_brings_one_offer_and_only_the_persons_line_exempts() {
    let mut agent = project();
    run(&mut agent, &["npm test", "npm test 2>&1 | tail -20"]);
    assert!(offered(&agent).is_empty());

    let mut agent = agent.another_dsh();
    run(&mut agent, &["timeout 60 npm test"]);
    let first_turn = turns_with_offers(&agent);
    assert_eq!(first_turn.len(), 1);
    assert!(agent.guard("").contains("has allowed `npm test` 3 times"));

    agent.hear(json!({ "type": "turnStart", "turn": 9 }));
    lock(&agent.host.reviews).clear();
    run(&mut agent, &["npm test"]);
    assert_eq!(agent.reviews().len(), 1);
    assert!(offered(&agent).is_empty());
    assert_eq!(turns_with_offers(&agent), first_turn);

    agent.guard("allow always run npm test");
    assert!(turns_with_offers(&agent).is_empty());
}

#[test]
fn the_offered_line_spares_the_call_that_led_to_it() {
    for (command, expected) in [
        ("npx jest --ci | head -5", "npx jest --ci"),
        (".venv/bin/pytest -k 'a and b'", ".venv/bin/pytest -k 'a and b'"),
        ("git status --short; cargo build", "cargo build"),
        ("cd web && npm test", "cd web && npm test"),
        ("npm run lint && npm test", "npm run lint && npm test"),
    ] {
        let mut agent = project();
        run(&mut agent, &[command; 3]);
        let lines = offered(&agent);
        assert_eq!(lines, [format!("allow always run {expected}")]);
        agent.guard(&lines[0]);
        lock(&agent.host.reviews).clear();
        run(&mut agent, &[command]);
        assert!(agent.reviews().is_empty(), "{command}");
    }
}

#[test]
fn a_runner_is_offered_with_any_arguments_if_they_differed_and_with_its_environment() {
    let activate = "deactivate () {\n  hash -r\n}\ndeactivate nondestructive\n\
        if [ \"$OSTYPE\" = msys ]; then V=$(cygpath /a); fi\nexport PATH=\"$V/bin:$PATH\"\n";
    let venv = "source .venv/bin/activate";
    for (start, expected) in [
        ("npx jest", &["npx jest ..."][..]),
        (".venv/bin/python -m pytest", &[".venv/bin/python -m pytest ..."]),
        ("source .venv/bin/activate && pytest", &[venv, "pytest ..."]),
        ("mvn test", &[]),
        ("npm test --", &[]),
    ] {
        let mut agent = project();
        agent.save(".venv/bin/activate", activate);
        for words in ["a", "-q", "a -k 'b c'"] {
            run(&mut agent, &[&format!("{start} {words}")]);
        }
        let lines = offered(&agent);
        let commands: Vec<_> =
            lines.iter().map(|line| &line["allow always run ".len()..]).collect();
        assert_eq!(commands, expected);
        for line in &lines {
            agent.guard(line);
        }
        lock(&agent.host.reviews).clear();
        run(&mut agent, &[&format!("{start} other")]);
        assert_eq!(agent.reviews().is_empty(), !expected.is_empty(), "{start}");
    }
}

#[test]
fn a_command_that_does_more_than_check_is_not_offered() {
    let mut agent = project();
    for command in [
        "npm install",
        "node migrate.js",
        "npx eslint --fix .",
        "sed -i s/1/2/ a.js && npm test",
        "npm test && git push",
    ] {
        run(&mut agent, &[command; 3]);
        assert!(offered(&agent).is_empty(), "{command}");
    }
}

#[test]
fn a_command_that_has_changed_a_hand_written_file_is_not_offered() {
    let mut agent = project();
    agent.during("npm run lint", |agent| agent.save("a.js", "2\n"));
    run(&mut agent, &["npm run lint"; 3]);
    for text in ["1", "22", "333"] {
        agent.during("pytest", |agent| agent.save("__pycache__/a.pyc", text));
    }
    assert_eq!(offered(&agent), ["allow always run pytest"]);
}

#[test]
fn a_denial_does_not_count() {
    let mut agent = project();
    agent.set_reviewer(Reviewer::Says(r#"{"decision":"deny","reason":"Not asked for."}"#));
    run(&mut agent, &["npm test"; 4]);
    assert!(offered(&agent).is_empty());
}
