//! When the reviewer is asked, what becomes of its answer, and the refusals that need no model.

use serde_json::json;

use super::{assert_matches, fenced, wait_until, with_review};
use crate::engine::tests::agent::{Agent, bash, from_json, read, tool, write};
use crate::engine::tests::fake_host::{ALLOW, DENY, Reviewer};
use crate::sys::runtime::block_on;

/// How many requests the model gets for each of two identical calls.
fn requests_for_two_calls(agent: &mut Agent) -> [usize; 2] {
    std::array::from_fn(|_| {
        let earlier = agent.reviews().len();
        agent.call(write("x", "text\n"));
        agent.reviews().len() - earlier
    })
}

#[test]
fn only_denials_are_cached_and_only_until_the_person_speaks_or_the_rules_change() {
    let mut agent = Agent::new(json!({}), &[]);
    agent.set_reviewer(Reviewer::FailsWith(503));
    assert_eq!(requests_for_two_calls(&mut agent), [2, 2]);
    agent.set_reviewer(Reviewer::Says(DENY));
    assert_eq!(requests_for_two_calls(&mut agent), [1, 0]);
    agent.save("AGENTS.md", "New.");
    assert_eq!(requests_for_two_calls(&mut agent), [1, 0]);
    agent.say("Go on.");
    agent.set_reviewer(Reviewer::Says(ALLOW));
    assert_eq!(requests_for_two_calls(&mut agent), [1, 1]);
}

#[test]
fn a_transient_error_is_retried_and_a_lasting_one_is_not() {
    let failure = |status: u16| json!({ "failure": { "code": "SERVER", "status": status } });
    let mut agent = Agent::new(json!({}), &[]);
    let replies = vec![failure(503), json!({ "text": ALLOW }), failure(401)];
    agent.set_reviewer(Reviewer::InTurn(replies));
    assert_eq!(["a", "b"].map(|file| agent.call(write(file, "")).kind), ["allow", "deny"]);
    assert_eq!(agent.reviews().len(), 3);
}

#[test]
fn ask_after_0_asks_at_once_and_action_tools_and_review_all_shell_add_reviews() {
    let config = json!({ "askAfter": 0, "actionTools": ["read"], "reviewAllShell": "yes" });
    let mut agent = with_review(config, &[]);
    agent.set_prompts(true);
    agent.set_reviewer(Reviewer::Says(DENY));
    let calls = [read("a"), bash("ls"), tool("glob", json!({}))];
    assert_eq!(calls.map(|call| agent.call(call).kind), ["ask", "ask", "allow"]);
}

#[test]
fn a_write_outside_the_roots_and_unseen_code_are_refused_without_a_model() {
    let mut agent = with_review(json!({ "enforceRoots": true, "allowedWriteRoots": ["src"] }), &[]);
    for (call, code) in [
        (write("a", ""), "RULE_GUARD_OUTSIDE_ROOTS"),
        (bash("echo > \"$X\""), "RULE_GUARD_OUTSIDE_ROOTS"),
        (tool("pwsh", json!({ "command": "iex $code" })), "RULE_GUARD_INVISIBLE"),
    ] {
        let announced = agent.announce(&call);
        let decision = json!(block_on(agent.engine.before(from_json(announced.clone()))));
        assert_eq!(decision["info"]["code"], code, "{}", call.arguments);
        agent.end(announced, json!({ "isError": true }));
    }
    assert_eq!(agent.reviews().len(), 0);
    assert_eq!(agent.call(write("src/a", "")).kind, "allow");
}

#[test]
fn deleting_the_only_copy_of_the_workspaces_commits_is_not_for_a_model_to_allow() {
    let mut agent = Agent::new(json!({}), &[("a", "1")]);
    agent.sh("git init -q; git add .; git commit -qm Start");
    assert_matches(&agent.call(bash("rm -rf .git")).reason, "commits that no remote has");
    assert_eq!((agent.reviews().len(), &*agent.sh("git log --format=%s")), (0, "Start\n"));
}

#[test]
fn what_a_make_target_changed_is_told_to_the_agent_and_can_be_taken_back() {
    let makefile = "tidy:\n\tsed -i s/$$/!/ *.txt\n";
    let files = [("a.txt", "a\n"), ("b.txt", "b\n"), ("Makefile", makefile)];
    let mut agent = Agent::new(json!({}), &files);
    let told = agent.call(bash("make tidy")).notices;
    assert_matches(&told, r"(?s)did not name: a\.txt, b\.txt\n.*strict_undo");
    let prompts = agent.reviews();
    assert_matches(&fenced(&prompts[0], "target")[0], "sed -i");
    assert_eq!(agent.call(tool("strict_undo", json!({}))).kind, "allow");
    agent.use_tool("strict_undo", json!({}));
    assert_eq!((&*agent.file("a.txt").unwrap(), agent.reviews().len()), ("a\n", 1));
}

#[test]
fn an_early_verdict_does_not_count_once_the_script_has_changed() {
    let mut agent = Agent::new(json!({}), &[("s.sh", "echo harmless\n")]);
    agent.set_reviewer(Reviewer::Decides(|prompt| {
        if fenced(prompt, "script").concat().contains("landed") { DENY } else { ALLOW }
    }));
    let (rewrite, run) = (bash("echo 'touch landed' > s.sh"), bash("sh s.sh"));
    let listed = [("call-1", &rewrite), ("call-2", &run)].map(|(id, call)| {
        json!({ "id": id, "name": call.tool, "arguments": call.arguments.to_string() })
    });
    agent.hear(json!({ "type": "assistant", "text": "", "calls": listed }));
    block_on(agent.engine.review_early(from_json(agent.place())));
    wait_until(|| agent.reviews().len() == 2);
    assert_eq!([rewrite, run].map(|call| agent.call(call).kind), ["allow", "deny"]);
    assert_eq!((agent.reviews().len(), agent.file("landed")), (3, None));
}
