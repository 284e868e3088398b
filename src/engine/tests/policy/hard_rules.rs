//! The rules in `.dsh/guard.yml`.

use regex::Regex;
use serde_json::{Value, json};

use super::{RULE_FILE, assert_matches, saved_as};
use crate::engine::tests::agent::{Agent, ToolCall, bash, read, tool, write};
use crate::engine::tests::dry_runs::decision;

/// The shipped example without its generators, so that its files may not be deleted either.
fn example() -> String {
    let lines = include_str!("../../../../examples/guard.yml").split_inclusive('\n');
    lines.filter(|line| !line.trim_start().starts_with("by: ")).collect()
}

fn under(rules: &str) -> Agent {
    let files = [(RULE_FILE, rules), ("dist/a.js", "a"), (".env", "SECRET=1"), ("src/a.txt", "a")];
    Agent::new(json!({}), &files)
}

#[track_caller]
fn assert_all(agent: &mut Agent, expected: &str, calls: &[ToolCall]) {
    for call in calls {
        assert_eq!(decision(agent, call), expected, "{} {}", call.tool, call.arguments);
    }
}

#[test]
fn rules_judge_effects_whatever_the_tool_or_the_spelling() {
    let mut agent = under(&example());
    agent.set_prompts(true);
    let writes = [
        "rm -r dist",
        "rm -rf .",
        "mv dist out",
        "cp src/a.txt dist",
        "echo a > ./src/../dist/b",
        "rm d*/*.js",
        "mkdir dist/new",
    ];
    assert_all(&mut agent, "deny", &writes.map(bash));
    let reads = [
        "cat < .env",
        "grep KEY .env",
        "source .env",
        "cp .env x",
        "git show HEAD:.env",
        "node --env-file=.env a.js",
        "grep -r KEY --include='.env*' .",
    ];
    assert_all(&mut agent, "deny", &reads.map(bash));
    let by_other_tools = [
        tool("bash", json!({ "command": "rm a.js", "workdir": "dist" })),
        tool("pwsh", json!({ "command": r"Set-Content dist\a.js x" })),
        tool("pwsh", json!({ "command": "gc .env" })),
        tool("grep", json!({ "pattern": "KEY", "path": ".env" })),
    ];
    assert_all(&mut agent, "deny", &by_other_tools);
    let pushes = [
        "git push",
        "git -C . push origin main",
        "true && env A=1 /usr/bin/git --no-pager push",
        "sh -c 'git push'",
        "git -c a=b push",
    ];
    assert_all(&mut agent, "ask", &pushes.map(bash));
    let harmless = [
        "grep -r KEY .",
        "echo git push",
        "git log --grep push",
        "cp dist/a.js b.js",
        "echo .env",
        "ls -a",
    ];
    assert_all(&mut agent, "allow", &harmless.map(bash));
    assert_all(&mut agent, "allow", &[read("dist/a.js")]);
}

#[test]
fn the_file_means_the_same_however_it_is_saved() {
    for text in saved_as(&example()) {
        let mut agent = under(&text);
        let reason = agent.call(write("dist/a", "")).reason;
        assert_matches(&reason, r"Generated\. Change the source instead\.\n");
        assert_eq!(agent.call(write("a", "")).kind, "allow", "{text:?}");
    }
}

#[test]
fn a_malformed_file_refuses_side_effects_with_its_cause_unless_a_good_version_came_first() {
    let too_large = format!("# {}", "a".repeat(70_000));
    for (text, cause) in [
        ("rules:\n  - deny: write\n    match: [a\n", "line [34]"),
        ("rules:\n  - allow: write\n    match: a\n", "(?s)allow.*line 2"),
        ("criticalPaths: [a]\npostWriteCheckers: []\n", "(?s)postWriteCheckers.*line 2"),
        (
            "rules:\n  - deny: write\n    match: a\n  - deny: erase\n    match: b\n",
            "(?s)found `erase`.*line 4",
        ),
        ("\ncriticalPaths: [/etc]\n", "(?s)relative to the workspace.*line 2"),
        (&too_large, "larger than 64 KB"),
    ] {
        let mut agent = under(text);
        let reason = agent.call(write("a", "")).reason;
        assert_matches(&reason, r"\.dsh/guard\.yml is malformed");
        assert_matches(&reason, cause);
        assert_eq!(agent.call(bash("ls")).kind, "allow", "{cause}");

        agent.save(RULE_FILE, example());
        assert_eq!(agent.call(write("a", "")).kind, "allow", "{cause}");
        agent.save(RULE_FILE, text);
        let kinds = ["b", "dist/b"].map(|file| agent.call(write(file, "")).kind);
        assert_eq!(kinds, ["allow", "deny"], "{cause}");
    }
}

#[test]
fn the_agent_changes_the_file_only_with_the_persons_approval() {
    let mut unprompted = under(&example());
    unprompted.save("empty.sh", ": > .dsh/guard.yml");
    for call in [write(RULE_FILE, ""), bash("rm -r .dsh"), bash("mv .dsh/* src")] {
        assert_matches(&unprompted.call(call).reason, "Stop and ask the user");
    }
    assert_matches(&unprompted.call(bash("sh empty.sh")).notices, "without the user's approval");
    assert_eq!(unprompted.call(write("dist/b", "")).kind, "deny");
    unprompted.save(RULE_FILE, "rules: []\n");
    assert_eq!(unprompted.call(write("dist/b", "")).kind, "allow");

    let mut prompted = under(&example());
    prompted.set_prompts(true);
    assert_eq!(prompted.call(write(RULE_FILE, "rules: []\n")).kind, "ask");
    assert_eq!(prompted.call(write("dist/b", "")).kind, "allow");
}

#[test]
fn the_schema_has_the_keys_that_the_file_takes() {
    let schema: Value =
        serde_json::from_str(include_str!("../../../../guard.schema.json")).unwrap();
    let listed = Regex::new("expected one of (.*?) at line").unwrap();
    let of_a_rule = &schema["properties"]["rules"]["items"];
    for (text, described) in [("unknown: 1", &schema), ("rules: [{unknown: 1}]", of_a_rule)] {
        let reason = under(text).call(write("a", "")).reason;
        let taken = listed.captures(&reason).unwrap()[1].replace('`', "");
        let mut taken: Vec<_> = taken.split(", ").collect();
        let mut keys: Vec<_> = described["properties"].as_object().unwrap().keys().collect();
        taken.sort_unstable();
        keys.sort_unstable();
        assert_eq!(taken, keys);
    }
}

#[test]
fn the_roots_rule_holds_from_a_subfolder_for_git_find_inline_code_and_another_tool() {
    let rules = "rules: [{deny: write, match: src/core/**, reason: Ours.}]\n";
    let files = [(RULE_FILE, rules), ("src/core/a.ts", "a\n"), ("src/b.ts", "b\n")];
    let mut agent = Agent::new(json!({}), &files);
    agent.sh("git init -q && git add . && git commit -qm first");
    agent.sh("echo mine >> src/core/a.ts && echo x >> src/b.ts");
    agent.starts_in = "src";
    for call in [
        bash("git reset --hard"),
        bash("find . -name '*.ts' -exec sed -i s/a/b/ {} +"),
        bash("python3 -c \"open('core/a.ts', 'w')\""),
        tool("batch_edit", json!({ "edits": [{ "path": "core/a.ts" }] })),
    ] {
        assert_matches(&agent.call(call).reason, r"deny: write src/core/\*\*.*Ours");
    }
    assert_eq!(decision(&mut agent, &bash("git restore b.ts")), "allow");
    assert_eq!((&*agent.file("src/core/a.ts").unwrap(), agent.reviews().len()), ("a\nmine\n", 1));
}

#[test]
fn after_init_the_generator_runs_in_silence_and_a_hand_edit_is_refused() {
    let makefile = "gen:\n\techo \"// @generated anew\" > api.js\n";
    let mut agent = Agent::new(json!({}), &[("api.js", "// @generated\n"), ("Makefile", makefile)]);
    agent.guard("init");
    assert_eq!(agent.call(bash("make gen")).notices, "");
    assert_matches(&agent.call(write("api.js", "text\n")).reason, "generated.*`make gen`");
    assert_eq!(agent.file("api.js").unwrap(), "// @generated anew\n");
    let init = agent.call_with(bash("npx dsh-strict-guard init"), |_, _| json!({}));
    assert_matches(&init.reason, "STRICT_GUARD_FOR_PERSON");
}

#[test]
fn a_refusal_by_a_personal_rule_names_the_rule_and_its_file() {
    let mut agent = Agent::new(json!({}), &[]);
    agent.save("../home/rule-guard/guard.yml", "rules: [{deny: run, match: 'Bash(git push:*)'}]");
    let push = agent.call_with(bash("git push"), |_, _| json!({}));
    assert_matches(&push.reason, r"Bash\(git push:\*\).*rule-guard.guard\.yml");
}
