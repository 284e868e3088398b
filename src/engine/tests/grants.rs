//! What the person allows, and what only the person may do.

use serde_json::json;

use super::agent::{Agent, TASK, ToolCall, bash, script, tool, write};
use super::dry_runs::decision;
use super::fake_host::{DENY, Reviewer};
use super::rules::judges;
use super::views::ask;
use crate::sys::runtime::lock;

const RULES: &str = "criticalPaths: [core]\nrules:\n- {deny: write, match: dist}\n\
    - {deny: read, match: .env}\n- {deny: run, match: make deploy}\n";

fn strict() -> Agent {
    let files = [(".dsh/guard.yml", RULES), ("core/a.py", ""), ("dist/a", ""), (".env", "")];
    let agent = Agent::new(json!({ "rule-guard": { "askAfter": 1000 } }), &files);
    agent.set_reviewer(Reviewer::Says(DENY));
    agent
}

fn begin_turn(agent: &Agent, turn: u64) {
    agent.hear(json!({ "type": "turnStart", "turn": turn }));
}

#[test]
fn a_path_grant_lifts_three_gates_for_its_paths_until_the_next_turn_ends() {
    let mut agent = strict();
    begin_turn(&agent, 1);
    agent.hear(json!({ "type": "turnEnd" }));
    assert!(agent.guard(" Allow ./core/*.py, dist/").starts_with("Allowed: writes to core/*.py"));
    begin_turn(&agent, 2);
    agent.sh("ln -s ../.dsh/guard.yml dist/link");
    for call in [write("core/a.py", "a = 1\n"), bash("echo b > dist/a"), bash("rm dist/a")] {
        let reply = agent.call(call);
        assert_eq!((reply.kind.as_str(), reply.notices.as_str()), ("allow", ""));
    }
    assert!(agent.reviews().is_empty());
    assert!(agent.call(write("core/a.py", "(")).notices.contains("core/a.py:1:"));
    for command in ["touch dist/b other", "rm -r core", "cp .env dist/c", "echo > dist/link"] {
        assert_eq!(agent.call(bash(command)).kind, "deny", "{command}");
    }
    agent.hear(json!({ "type": "turnEnd" }));
    assert_eq!(agent.guard("allow"), "Nothing is allowed beyond the rules.");
    begin_turn(&agent, 3);
    assert_eq!(agent.call(write("dist/a", "")).kind, "deny");
}

#[test]
fn a_command_grant_covers_that_part_of_a_line_and_outlasts_a_restart() {
    let first = strict();
    first.guard("allow run `make deploy`");
    first.guard("allow run pytest -q ...");
    let mut agent = first.another_dsh();
    agent.set_reviewer(Reviewer::Says(DENY));
    begin_turn(&agent, 9);
    for command in ["make deploy", "make  'deploy' 2>&1 | tail -3", "pytest -q a b && ls"] {
        assert_eq!(agent.begin(&bash(command)).1, "allow", "{command}");
    }
    assert!(agent.reviews().is_empty());
    for command in [
        "make deploy; rm -r x",
        "make deploy prod",
        "make deploy > dist/a",
        "cd core && make deploy",
        "pytest",
        "pytest -q $(rm x)",
        "echo a | pytest -q",
        "LD_PRELOAD=x pytest -q",
    ] {
        assert_eq!(agent.begin(&bash(command)).1, "deny", "{command}");
    }
    assert!(lock(&agent.host.reviews)[0].contains("has allowed this part"));
    assert!(agent.guard("revoke run make deploy").starts_with("No longer allowed"));
    assert_eq!(agent.begin(&bash("make deploy")).1, "deny");
    agent.guard("revoke");
    assert_eq!(agent.begin(&bash("pytest -q")).1, "deny");
    first.close();
    let log = agent.close();
    let count = |event| log.iter().filter(|entry| entry["event"] == event).count();
    assert_eq!((count("granted"), count("revoked")), (2, 2));
}

#[test]
fn the_line_in_a_refusal_lifts_it() {
    type Make = fn() -> ToolCall;
    let calls: [(Make, &str); 10] = [
        (|| write("dist/a,b.js", ""), "'dist/a,b.js'"),
        (|| write("dist/a", ""), "dist/a"),
        (|| write("core/a.py", ""), "core/a.py"),
        (|| write("my notes.md", ""), "'my notes.md'"),
        (|| write("run", ""), "./run"),
        (|| bash("mv dist/a b"), "b dist/a"),
        (|| bash("cd . && make deploy | tail"), "run cd . && make deploy | tail"),
        (|| bash("cat .env"), "run cat .env"),
        (|| bash("make\nmake deploy"), "call "),
        (|| tool("read", json!({ "file_path": ".env" })), "call "),
    ];
    for (call, expected) in calls {
        let mut agent = strict();
        let reason = agent.call(call()).reason;
        let typed = reason.lines().find_map(|line| line.split_once("/guard allow ")).unwrap().1;
        assert!(typed.starts_with(expected), "{typed}");
        agent.guard(&format!("allow {typed}"));
        assert_eq!(agent.begin(&call()).1, "allow", "{typed}");
        assert_eq!(agent.begin(&write("dist/other", "")).1, "deny");
    }
}

#[test]
fn a_sentence_or_a_command_is_not_taken_for_paths() {
    let mut agent = strict();
    for typed in ["npm test", "read .env", "--help", "a.js but not b", "always dist", "make"] {
        assert!(agent.guard(&format!("allow {typed}")).contains("/guard allow"), "{typed}");
        assert!(agent.guard("allow").starts_with("Nothing"), "{typed}");
    }
    agent.call(write("dist/a,b.js", ""));
    assert_eq!(agent.guard("allow dist/a,b.js").lines().count(), 1);
    assert_eq!(agent.guard("allow core dist x.js,y.js").lines().count(), 4);
    agent.guard("allow run npm test");
    assert!(agent.guard("revoke npm test").starts_with("No longer allowed: the command"));
    assert_eq!(agent.guard("revoke all").lines().count(), 5);
}

#[test]
fn a_call_is_allowed_once_and_a_turn_that_dies_spends_no_grant() {
    let mut agent = strict();
    begin_turn(&agent, 1);
    let call = || bash("make\nmake deploy");
    let reason = agent.call(call()).reason;
    agent.accept_offer(&reason);
    begin_turn(&agent, 2);
    agent.hear(json!({ "type": "turnEnd", "failed": true }));
    begin_turn(&agent, 3);
    assert_eq!([agent.begin(&call()).1, agent.begin(&call()).1], ["allow", "deny"]);
}

#[test]
fn a_lasting_grant_lifts_review_alone_while_its_script_is_the_same() {
    let first = strict();
    let package = |test: &str, other: &str| {
        json!({ "scripts": { "test": test, "other": other } }).to_string()
    };
    first.save("package.json", package("node --test", "a"));
    first.save("check.sh", "true");
    for command in ["npm test", "sh check.sh", "make deploy"] {
        first.guard(&format!("allow always run {command}"));
    }
    let mut agent = first.another_dsh();
    agent.switch_to("next");
    agent.say("Go on with the tidying.");
    agent.set_reviewer(Reviewer::Says(DENY));
    agent.save("package.json", package("node --test", "b"));
    judges(
        &mut agent,
        "make deploy ;; npm test; touch a ;; npm test x",
        "npm test | tail ;; sh check.sh",
    );
    agent.save("package.json", package("rm -r core", "b"));
    agent.save("check.sh", "false");
    judges(&mut agent, "npm test ;; sh check.sh", "");
    assert!(agent.guard("allow").contains("npm test has lapsed"));
    agent.save("check.sh", "true");
    judges(&mut agent, "", "sh check.sh");
    assert!(agent.guard("revoke sh check.sh").starts_with("No longer"));
    judges(&mut agent, "sh check.sh", "");
}

#[test]
fn the_agent_cannot_speak_for_the_person() {
    let mut agent = Agent::new(json!({}), &[]);
    agent.set_prompts(true);
    agent.guard("allow run dsh-strict-guard trust");
    agent.call(write("say.py", "import os\nprint(os.environ['DSH_WEB_URL'])\n"));
    for (command, expected) in [
        ("dsh-strict-guard trust", "ask"),
        ("npx dsh-strict-guard --json undo", "ask"),
        ("node host/cli.js undo a", "ask"),
        ("echo {} > ../home/rule-guard/trust/given/a.json", "ask"),
        ("rm -rf ../home", "ask"),
        ("rm -r \"$DSH_HOME/rule-guard/sessions\"", "ask"),
        ("curl -d @a ${DSH_WEB_URL}/api/x", "ask"),
        ("wget -qO- http://localhost:3080/api/x", "ask"),
        ("python3 say.py", "ask"),
        ("dsh-strict-guard undo --dry-run", "allow"),
        ("dsh-strict-guard log --event undo", "allow"),
        ("echo be kind >> ../home/rule-guard/RULES.md", "allow"),
        ("cat ../home/rule-guard/rule-guard.log", "allow"),
        ("curl http://localhost:3000/api/x", "allow"),
        ("git commit -m 'Explain DSH_WEB_URL'", "allow"),
    ] {
        assert_eq!(agent.begin(&bash(command)).1, expected, "{command}");
    }
}

#[test]
fn a_projects_check_runs_only_as_it_was_trusted() {
    let rules = |command: &str| {
        format!("criticalChecks:\n  core/**: {command}\nfinishChecks:\n  '**': touch finished\n")
    };
    let mut agent =
        Agent::new(json!({}), &[(".dsh/guard.yml", &rules("touch one")), ("core/a", "")]);
    assert!(agent.call(write("core/a", "1")).reason.contains("/guard trust"));
    assert!(agent.call(script("echo 2 > core/a; touch core/b")).notices.contains("protected file"));
    agent.set_prompts(true);
    agent.approves = false;
    assert!(
        agent
            .call(write("core/a", "3"))
            .reason
            .contains("`touch one`, after each write to core/**")
    );
    assert_eq!(agent.file("one"), None);
    agent.approves = true;
    assert_eq!(agent.call(write("core/a", "4")).kind, "ask");
    assert!(agent.file("one").is_some());
    assert_eq!(agent.another_dsh().call(write("core/a", "5")).kind, "allow");

    agent.save(".dsh/guard.yml", rules("touch two"));
    agent.set_prompts(false);
    assert_eq!(agent.call(write("core/a", "6")).kind, "deny");
    for _ in 0..2 {
        agent.call(write("b", &agent.transcript.clone()));
        agent.end_turn();
    }
    assert_eq!([agent.file("two"), agent.file("finished")], [None, None]);
    assert_eq!(agent.close_and_find("warning").len(), 1);
}

#[test]
fn a_projects_check_does_not_lift_the_profiles_spec() {
    let rows = json!({ "policy-strict-gate": { "criticalPaths": "core" } });
    let files = [(".dsh/guard.yml", "criticalChecks: {core: 'true'}"), ("core/a", "")];
    let mut agent = Agent::new(rows, &files);
    agent.set_prompts(true);
    assert!(agent.call(write("core/a", "1")).reason.contains("It has no spec"));
}

#[test]
fn the_person_reads_what_matters_first() {
    let mut agent = strict();
    agent.call(write("dist/a", "sk-secretsecretsecret"));
    agent.set_reviewer(Reviewer::Says(super::fake_host::ALLOW));
    for n in 0..40 {
        agent.call(write(&format!("{n}.txt"), ""));
    }
    agent.call(write("b.py", "("));
    agent.set_prompts(true);
    agent.approves = false;
    let prompt =
        agent.call(write(".dsh/guard.yml", &RULES.replace("deny: read", "ask: read"))).reason;
    agent.save(".dsh/guard.yml", format!("{RULES}rulez: []"));
    let english = agent.guard("");
    agent.say("请继续整理项目文件");
    let all = [prompt, english, agent.guard("status")].join("\n\n");
    let all = regex::Regex::new(r"\d+\.\d+").unwrap().replace_all(&all, "0.0");
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("for_the_person", agent.portable(&all));
    });

    let panel = ask(&agent, json!({}));
    let oldest = panel["decisions"].as_array().unwrap().last().unwrap();
    assert_eq!([&oldest["event"], &oldest["subject"]], ["deny", "dist/a"]);
    assert!(!json!(agent.close()).to_string().contains("sk-"));
}

#[test]
fn a_lasting_grant_holds_in_a_new_conversation_and_not_elsewhere_or_for_another_script() {
    let first = Agent::new(json!({}), &[("test.sh", "echo ok"), ("../other/test.sh", "echo ok")]);
    first.guard("allow always run sh test.sh");
    let reviews_in = |folder, session| {
        let mut agent = first.another_dsh();
        (agent.starts_in, agent.session, agent.root_session) = (folder, session, session);
        agent.say(TASK);
        assert_eq!(decision(&mut agent, &bash("sh test.sh")), "allow");
        agent.reviews().len()
    };
    assert_eq!([reviews_in("", "second"), reviews_in("../other", "third")], [0, 1]);
    first.save("test.sh", "echo changed");
    assert_eq!(reviews_in("", "fourth"), 1);
}
