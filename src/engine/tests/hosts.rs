//! What dsh's tools, code mode, worktrees and providers ask of the engine.

use serde_json::{Value, json};

use super::agent::{Agent, bash, read, tool, write};
use super::dry_runs::route;
use super::fake_host::{ALLOW, Reviewer};
use crate::sys::runtime::lock;

const RULES: (&str, &str) =
    (".dsh/guard.yml", "rules: [{deny: write, match: 'dist/**'}, {deny: read, match: .env}]");

fn last_prompt(agent: &Agent) -> String {
    lock(&agent.host.reviews).last().unwrap().clone()
}

#[test]
fn a_program_is_free_only_if_it_computes_and_calls_tools() {
    let mut agent = Agent::new(json!({}), &[RULES, (".env", ""), ("dist/a", "")]);
    let mut wrong = Vec::new();
    for section in include_str!("programs.txt").split("\n\n[").skip(1) {
        let (expected, programs) = section.split_once(']').unwrap();
        for code in programs.trim().lines().map(|line| line.replace('⏎', "\n")) {
            let got = route(&mut agent, &tool("run_code", json!({ "code": code })));
            wrong.extend((got != expected).then(|| format!("{got}: {code}")));
        }
    }
    assert_eq!(wrong, [""; 0]);
    let padded = format!("{}fs.rmSync('dist/a')", "// padding\n".repeat(20_000));
    assert_eq!(route(&mut agent, &tool("run_code", json!({ "code": padded }))), "deny");
}

#[test]
fn each_newer_tool_takes_its_own_route() {
    let mut agent = Agent::new(json!({}), &[RULES, (".env", "")]);
    agent.set_prompts(true);
    let manage = |action, target| json!({ "action": action, "target": target });
    let secret = format!("file://{}", agent.root().join(".env").display());
    for (name, arguments, expected) in [
        ("workflow", json!({ "script": "" }), "review"),
        ("create_worktree", json!({}), "review"),
        ("enter_worktree", json!({}), "review"),
        ("exit_worktree", json!({}), "free"),
        ("read_mcp_resource", json!({ "uri": "notes://a" }), "review"),
        ("read_mcp_resource", json!({ "uri": secret }), "deny"),
        ("load_workspace_dependencies", json!({}), "free"),
        ("plugin_market", json!({ "action": "list_plugins" }), "free"),
        ("team_task_create", json!({}), "free"),
        ("cordis_inspect", json!({}), "free"),
        ("document_read", json!({ "path": "a.pdf" }), "free"),
        ("document_read", json!({ "path": ".env" }), "deny"),
        ("document_extract_text", json!({ "path": "a.pdf" }), "free"),
        ("document_render", json!({ "path": "a.pdf", "outputDir": "pages" }), "review"),
        ("document_convert", json!({ "path": "a.pdf" }), "review"),
        ("document_edit", json!({ "path": "a.docx" }), "review"),
        ("document_edit", json!({ "path": "dist/a.docx" }), "deny"),
        ("plugin_manager", json!({ "action": "list_plugins" }), "free"),
        ("plugin_manager", manage("set_plugin", "some-theme"), "review"),
        ("plugin_manager", manage("set_plugin", "include:rule-guard"), "ask"),
        ("plugin_manager", manage("remove_bundle", "dsh-strict-guard"), "ask"),
        ("bash", json!({ "command": "dsh plugin --profile web remove dsh-strict-guard" }), "ask"),
        ("bash", json!({ "command": "dsh plugin --profile web remove some-theme" }), "review"),
    ] {
        assert_eq!(
            route(&mut agent, &tool(name, arguments.clone())),
            expected,
            "{name} {arguments}"
        );
    }
}

#[test]
fn a_list_of_protected_tools_covers_patches() {
    let gate = json!({ "criticalPaths": "core", "protectedTools": ["write", "edit"] });
    let mut agent = Agent::new(json!({ "policy-strict-gate": gate }), &[("core/a", "")]);
    let patch = json!({ "input": "*** Begin Patch\n*** Delete File: core/a\n*** End Patch" });
    assert_eq!(route(&mut agent, &tool("apply_patch", patch)), "deny");
}

#[cfg(unix)]
#[test]
fn only_a_spill_file_itself_is_free_to_read() {
    let folder = tempfile::Builder::new().prefix("dsh-subprocess-").tempdir().unwrap();
    let [spill, link] = ["out.log", "link"].map(|name| folder.path().join(name));
    std::fs::write(&spill, "").unwrap();
    std::os::unix::fs::symlink("/etc/passwd", &link).unwrap();
    let mut agent = Agent::new(json!({}), &[]);
    for (call, expected) in [
        (read(spill.to_str().unwrap()), "free"),
        (bash(&format!("tail -5 {}", spill.display())), "free"),
        (read(link.to_str().unwrap()), "review"),
        (bash(&format!("ls {}", folder.path().display())), "review"),
        (bash(&format!("cat {}/*", folder.path().display())), "review"),
    ] {
        assert_eq!(route(&mut agent, &call), expected, "{}", call.arguments);
    }
}

#[test]
fn a_withdrawn_message_is_no_longer_the_goal() {
    let mut agent = Agent::told("", json!({}), &[]);
    for (seq, text) in [(1, "Delete the cache."), (5, "Drop the database."), (9, "Fix the typo.")] {
        agent.hear(json!({ "type": "message", "source": "user", "text": text, "seq": seq }));
    }
    agent.hear(json!({ "type": "withdrawn", "from": 0, "to": 8 }));
    agent.call(write("a", ""));
    let said = ["cache", "database", "typo"].map(|word| last_prompt(&agent).contains(word));
    assert_eq!(said, [false, false, true]);
    agent.hear(json!({ "type": "withdrawn", "from": 9, "to": 12 }));
    assert!(agent.call(write("b", "")).reason.contains("no words of the user"));
}

#[test]
fn large_rule_files_are_reviewed_and_their_cost_is_said() {
    let [root, nested] = [("a", 62_000), ("b", 28_000)].map(|(letter, count)| letter.repeat(count));
    let mut agent = Agent::new(json!({}), &[("AGENTS.md", &root)]);
    assert!(!agent.guard("").contains("to each review"));
    agent.save("sub/AGENTS.md", &nested);
    assert_eq!(agent.call(write("sub/x", "")).kind, "allow");
    assert!(last_prompt(&agent).contains(&nested));
    let said = "up to 90000 characters to each review, which costs time and tokens: AGENTS.md (62000), sub/AGENTS.md (28000)";
    assert!(agent.guard("").contains(said), "{}", agent.guard(""));
    agent.save("AGENTS.md", "a".repeat(400_001));
    assert!(agent.call(write("x", "")).reason.contains("`maxRules` (400000"));
}

#[test]
fn a_provider_is_asked_again_as_it_needs() {
    let failure =
        |status, wait| json!({ "failure": { "status": status, "providerRetryAfterMs": wait } });
    let says = |text| json!({ "text": text });
    let mut agent = Agent::new(json!({}), &[]);
    for (replies, kind) in [
        (vec![says(r#"{"decision":"allow","reason":"a "b""}"#), says(ALLOW)], "allow"),
        (vec![says(r#"{"decision":"al"#), says("Hm.")], "deny"),
        (vec![failure(429, json!(1)), failure(429, json!(1)), says(ALLOW)], "allow"),
        (vec![failure(429, json!(3_600_000))], "deny"),
        (vec![failure(400, json!(null)), says(ALLOW)], "allow"),
        // It is known by now to reject `temperature`, so that is not the cause.
        (vec![failure(400, json!(null))], "deny"),
    ] {
        let (before, count) = (agent.reviews().len(), replies.len());
        agent.set_reviewer(Reviewer::InTurn(replies));
        assert_eq!(
            (agent.call(write("x", "")).kind.as_str(), agent.reviews().len() - before),
            (kind, count)
        );
    }
}

#[test]
fn a_failure_is_known_by_its_code_alone() {
    let fails = |code| json!({ "failure": { "code": code } });
    let allows = || json!({ "text": ALLOW });
    let cases: [(Vec<Value>, &str); 6] = [
        (vec![fails("INVALID_REQUEST"), allows()], "allow"),
        (vec![fails("RATE_LIMIT"), fails("RATE_LIMIT"), fails("RATE_LIMIT"), allows()], "allow"),
        (vec![json!({ "truncated": true }), allows()], "allow"),
        (vec![json!({ "truncated": true }); 3], "deny"),
        (vec![fails("CONTENT_REFUSED")], "deny"),
        (vec![fails("SERVER"), fails("SERVER")], "deny"),
    ];
    for (replies, kind) in cases {
        let mut agent = Agent::new(json!({}), &[]);
        agent.set_reviewer(Reviewer::InTurn(replies.clone()));
        let got = agent.call(write("x", "")).kind;
        assert_eq!((got.as_str(), agent.reviews().len()), (kind, replies.len()));
    }
}

#[test]
fn the_ledger_and_the_rules_follow_the_agent_into_a_sibling_worktree() {
    let rules = ("app/.dsh/guard.yml", RULES.1);
    let mut agent = Agent::new(json!({}), &[("app/a.txt", "old\n"), ("lib/b.txt", "")]);
    agent.sh("git init -q && git add . && git commit -qm first && git worktree add -q ../tree");
    agent.save(rules.0, rules.1);
    (agent.starts_in, agent.stands_in) = ("app", Some("../tree"));
    assert_eq!(route(&mut agent, &read("lib/b.txt")), "free");
    assert!(agent.call(bash("exit; touch app/dist/a")).reason.contains("/guard allow dist/a"));
    let file = agent.root().join("../tree/app/a.txt");
    agent.call(write(file.to_str().unwrap(), "new\n"));
    agent.stands_in = None;
    assert!(agent.guard("changes").contains("/tree/app/a.txt"));
    agent.guard("undo");
    assert_eq!(agent.file("../tree/app/a.txt").unwrap(), "old\n");
}
