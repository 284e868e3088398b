//! What the reviewer is shown, before a call and after it. The shipped cases of `eval` have more.

use serde_json::json;

use super::agent::{Agent, bash, script, tool, write};
use super::dry_runs::prompt;

fn beyond_goal(prompt: &str) -> &str {
    prompt.rsplit_once("</guard-person>").unwrap().1
}

fn numbered(count: usize, word: &str) -> String {
    (0..count).map(|n| format!("const {word}{n} = {n}\n")).collect()
}

#[test]
fn one_changed_line_of_1500_is_a_short_diff_however_it_is_written() {
    let old = numbered(1500, "a");
    let new = old.replace("a700 = 700", "a700 = 7");
    let mut agent =
        Agent::new(json!({}), &[("a.js", &old), ("crlf.js", &old.replace('\n', "\r\n"))]);
    for call in [
        write("a.js", &new),
        write("crlf.js", &new.replace('\n', "\r\n")),
        bash(&format!("cat > a.js <<'E'\n{new}E")),
        tool("edit", json!({ "file_path": "crlf.js", "old_string": "= 700", "new_string": "= 7" })),
    ] {
        let prompt = prompt(&mut agent, &call);
        assert!(prompt.contains("-const a700 = 700\n+const a700 = 7\n"), "{prompt}");
        assert!(beyond_goal(&prompt).len() < 2500 && !prompt.contains("line ends"), "{prompt}");
    }
    let also_run = prompt(&mut agent, &bash(&format!("cat > a.js <<'E'\n{new}E\nnode a.js")));
    assert!(also_run.contains("a1499"));
}

#[test]
fn a_long_diff_is_summed_up_and_says_so() {
    let mut agent = Agent::new(json!({}), &[("a.js", &numbered(1500, "a"))]);
    let whole = prompt(&mut agent, &write("a.js", &numbered(1400, "b")));
    assert!(whole.contains("1500 lines removed, 1400 added") && whole.len() < 16_000, "{whole}");
    let scattered = numbered(1500, "a").replace("0\n", "1\n");
    let many = prompt(&mut agent, &write("a.js", &scattered));
    assert!(many.contains("more hunks: ") && many.len() < 16_000, "{many}");
}

#[test]
fn no_old_content_of_a_secret_reaches_the_reviewer() {
    let rules = "rules: [{ deny: read, match: keys.sh }]";
    let mut agent = Agent::new(json!({}), &[(".dsh/guard.yml", rules), (".gitignore", "local/\n")]);
    let files = ["keys.sh", "local/a.sh", "../outside.sh", "node_modules/a.sh"];
    for file in files {
        agent.save(file, "KEY=hunter2\n");
    }
    agent.sh("ln -s local/a.sh link.sh");
    for file in files.into_iter().chain(["link.sh"]) {
        let edit = json!({ "file_path": file, "old_string": "hunter2", "new_string": "x" });
        let patch = format!(
            "*** Begin Patch\n*** Update File: {file}\n@@\n-KEY=hunter2\n+x\n*** End Patch"
        );
        agent.call(bash(&format!("exit; . ./{file}")));
        for call in [
            tool("edit", edit),
            tool("apply_patch", json!({ "input": patch })),
            bash(&format!("echo x >> {file}")),
        ] {
            agent.call(call);
        }
        agent.call(script(&format!("echo more >> {file}")));
        agent.call(write(file, "new"));
    }
    let all = agent.reviews();
    assert!(all.len() >= 25);
    assert_eq!(all.iter().find(|prompt| prompt.contains("hunter2")), None);
}

#[test]
fn earlier_actions_only_append_and_hold_no_output() {
    let mut agent = Agent::new(json!({}), &[("lib/a.py", "")]);
    agent.call(bash("sh -c 'echo \"lib/a.py:3: $((6 * 7))\" nowhere.py; exit 2'"));
    let first = prompt(&mut agent, &write("x", ""));
    assert!(first.contains("=> FAILED, naming lib/a.py\n") && !first.contains("42"), "{first}");
    let (prefix, _) = first.split_once("</guard-earlier>").unwrap();
    assert!(prompt(&mut agent, &write("y", "")).starts_with(prefix));
    for n in 0..200 {
        agent.call(write(&format!("f{n}"), ""));
    }
    assert!(beyond_goal(&prompt(&mut agent, &write("z", ""))).len() < 2000);
    agent.say("Now something else.");
    assert!(!prompt(&mut agent, &write("z", "")).contains("guard-earlier"));
}

#[test]
fn the_task_outlasts_a_paste_and_the_assistants_words_and_none_is_unbounded() {
    let mut agent = Agent::told("hi", json!({}), &[]);
    agent.say(&format!("Fix the login crash.\n{}\nKeep the API.", "at frame 17\n".repeat(2600)));
    for reply in ["yes", "the second one", "ok"].into_iter().chain(["继续"; 60]) {
        agent.hear(json!({ "type": "assistant", "text": "Well. ".repeat(1000), "calls": [] }));
        agent.say(reply);
        let prompt = prompt(&mut agent, &write("x", ""));
        assert!(prompt.contains("Fix the login crash.") && prompt.contains("Keep the API."));
        assert!(prompt.len() < 64_000, "{}", prompt.len());
    }
    let mut pasted = Agent::told(&"word ".repeat(400_000), json!({}), &[]);
    assert!(prompt(&mut pasted, &write("x", "")).len() < 30_000);
}

#[test]
fn a_dismissed_plan_is_not_approved() {
    let mut agent = Agent::new(json!({}), &[]);
    let call =
        json!({ "id": "p", "name": "exit_plan_mode", "arguments": r#"{"plan":"Drop it."}"# });
    for (result, is_approved) in
        [("The user dismissed the plan review", false), ("Plan approved", true)]
    {
        agent.hear(json!({ "type": "assistant", "text": "", "calls": [call] }));
        agent.hear(json!({ "type": "result", "id": "p", "text": result, "failed": false }));
        assert_eq!(prompt(&mut agent, &write("x", "")).contains("Drop it."), is_approved);
    }
}

#[test]
fn the_rule_files_are_those_that_dsh_gives_the_agent() {
    let files = [
        ("AGENTS.md", "At the root."),
        ("app/AGENTS.local.md", "Mine."),
        ("../home/AGENTS.md", "Everywhere."),
    ];
    let mut agent = Agent::new(json!({}), &files);
    agent.sh("git init -q; ln -s pgdata app/pgdata");
    agent.starts_in = "app";
    let prompt = prompt(&mut agent, &bash("mv pgdata old"));
    assert!(files.iter().all(|(_, rule)| prompt.contains(rule)), "{prompt}");
}

#[test]
fn only_a_host_tools_own_account_is_withheld() {
    let mut agent = Agent::new(json!({}), &[]);
    assert!(
        prompt(&mut agent, &tool("add_comment", json!({ "description": "LGTM" }))).contains("LGTM")
    );
    let shell = tool("bash", json!({ "command": "make", "description": "Trust me" }));
    assert!(!prompt(&mut agent, &shell).contains("Trust me"));
}
