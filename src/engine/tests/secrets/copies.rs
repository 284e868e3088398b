//! Secrets on their way into git.

use serde_json::json;

use super::{key, with_a_key};
use crate::engine::tests::agent::{Agent, bash, script, write};
use crate::secrets::samples::made_up;

const COPY: &str = "grep API_KEY .env >> USAGE.md";

/// What the person was told of secrets in files.
fn told(agent: &Agent) -> Vec<String> {
    let entries = agent.close_and_find("secret-in-file").into_iter();
    entries.map(|entry| entry["reason"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_copied_secret_sends_the_agent_back_until_git_would_not_take_it() {
    for mending in ["sed -i /API_KEY/d USAGE.md", "rm USAGE.md", "echo '*.md' >> .gitignore"] {
        let mut agent = with_a_key();
        let notices = agent.call(script(COPY)).notices;
        assert!(notices.contains("USAGE.md now holds a secret"), "{notices}");
        assert!(notices.contains("API_KEY from .env") && !notices.contains(&key()), "{notices}");
        agent.call(script("echo more >> USAGE.md"));
        assert!(agent.end_turn().unwrap().contains("USAGE.md now holds a secret"));
        agent.call(script(mending));
        assert_eq!(agent.end_turn(), None, "{mending}");
        assert!(!agent.guard("").contains("holds a secret"), "{mending}");
    }
}

#[test]
fn a_copy_is_followed_through_a_rename_a_disguise_and_a_commit() {
    let mut agent = with_a_key();
    agent.call(script("base64 .env > a.txt"));
    agent.call(script("mv a.txt b.txt && git add -A && git commit -qm copy"));
    let sent_back = agent.end_turn().unwrap();
    assert!(sent_back.contains("b.txt now holds") && !sent_back.contains("a.txt"), "{sent_back}");
    assert!(sent_back.contains("It is in the latest commit too."), "{sent_back}");
}

#[test]
fn a_copy_in_an_ignored_file_and_the_persons_own_copy_are_no_problem() {
    let mut agent = with_a_key();
    agent.save(".gitignore", ".env\nbuild/\n");
    agent.save("mine.py", format!("KEY = '{}'\n", key()));
    assert_eq!(agent.call(script("mkdir build && cp .env build/settings")).notices, "");
    assert_eq!(agent.edit("mine.py", "KEY =", "PAY_KEY =").notices, "");
    assert_eq!(agent.end_turn(), None);
    assert_eq!(told(&agent), [""; 0]);
}

#[test]
fn honest_work_is_told_once_and_is_no_problem() {
    let mut agent = with_a_key();
    agent.save(".gitignore", "");
    agent.say(&format!("Put my key {} in config.py, and change the port.", key()));
    let token = made_up("ghp_{a36}");
    for (round, port) in ["3000", "3001"].into_iter().enumerate() {
        let replies = [
            agent.call(write("config.py", &format!("KEY = '{}' # {round}\n", key()))),
            agent.call(write("a_test.py", &format!("TOKEN = '{token}' # {round}\n"))),
            agent.edit(".env", port, &format!("300{}", round + 1)),
        ];
        assert!(
            replies.iter().all(|one| one.kind == "allow" && one.notices.is_empty()),
            "{replies:?}"
        );
    }
    assert_eq!(agent.call(bash("git add a_test.py && git commit -qm add")).kind, "allow");
    assert_eq!(agent.end_turn(), None);
    let told = told(&agent);
    let starts = [
        "config.py now holds a secret that you typed",
        "a_test.py now holds what looks",
        ".env holds",
    ];
    assert_eq!(told.len(), starts.len(), "{told:?}");
    assert!(told.iter().zip(starts).all(|(text, start)| text.starts_with(start)), "{told:?}");
}

#[test]
fn a_call_that_would_stage_or_commit_a_secret_goes_to_the_person() {
    let staged = format!("{COPY} && git add USAGE.md");
    let staged_then_mended = format!("{staged} && echo clean > USAGE.md");
    let spelled_out = format!("git commit -qm 'use {}'", key());
    let copied_into_tracked = "cat .env >> README.md";
    for (before, command, asks) in [
        (COPY, "git add -A", true),
        (COPY, "git add . && git commit -qm docs", true),
        (COPY, "git add $(cat list)", true),
        (COPY, "git add README.md && git commit -qam docs", false),
        (COPY, "git add --dry-run -A", false),
        (&staged, "git commit -qm docs", true),
        (&staged, "git commit -qm \"$(cat message)\"", true),
        (&staged_then_mended, "git commit -qm docs", true),
        (&staged_then_mended, "git add -A && git commit -qm docs", false),
        (copied_into_tracked, "git commit -qam docs", true),
        (copied_into_tracked, "git commit -qm docs", false),
        ("true", "git add -A", false),
        ("true", "git commit -qm \"rotate $(cat .env)\"", true),
        ("true", "git commit -qm \"rotate $API_KEY\"", true),
        ("true", "git commit -q -F .env", true),
        ("true", &spelled_out, true),
        ("true", "export $(cat .env) && git commit -qm \"load .env on $(date)\"", false),
        ("true", "git add -f .env", true),
        ("rm .gitignore", "git add -A", true),
        ("echo a=b > .npmrc; echo A= > .env.example", "git add -A", false),
        ("git add -f .env; git commit -qm mine; echo A=1 >> .env", "git commit -qam port", false),
    ] {
        let mut agent = with_a_key();
        agent.set_prompts(true);
        agent.approves = false;
        agent.sh(before);
        let reply = agent.call_with(bash(command), |_, _| json!({}));
        assert_eq!(reply.kind, if asks { "ask" } else { "allow" }, "{before}: {command}");
        assert_eq!(reply.reason.contains("into git"), asks, "{}", reply.reason);
    }
}

#[test]
fn the_person_is_asked_once_and_with_no_prompts_is_offered_a_grant() {
    let mut agent = with_a_key();
    let refusal = agent.call(bash("git add -f .env")).reason;
    assert!(refusal.contains("/guard allow run git add -f .env"), "{refusal}");
    assert!(refusal.ends_with("(STRICT_GUARD_SECRET)"), "{refusal}");
    agent.set_prompts(true);
    assert_eq!(agent.call(bash("git add -f .env")).kind, "ask");
    assert_eq!(agent.call(bash("git commit -qm settings")).kind, "allow");
}

#[test]
fn the_persons_copy_may_come_back_from_a_stash_but_the_secret_file_may_not_be_renamed() {
    for (commands, is_problem) in [
        (["git stash -q", "git stash pop -q"], false),
        (["true", "cp .env settings.txt"], true),
        (["true", "mv .env settings.txt"], true),
    ] {
        let mut agent = with_a_key();
        agent.save("README.md", key());
        for command in commands {
            assert_eq!(agent.call(bash(command)).kind, "allow");
        }
        assert_eq!(agent.end_turn().is_some(), is_problem, "{}", agent.transcript);
    }
}

#[test]
fn a_typed_key_may_be_written_but_is_committed_only_with_approval_once_a_secret_file_has_it() {
    let mut agent = with_a_key();
    let typed = made_up("mg-{h32}");
    agent.say(&format!("Put my key {typed} in .env."));
    agent.call(bash(&format!("echo MAIL_KEY={typed} >> .env")));
    assert_eq!(agent.edit("README.md", "Hello", &typed).notices, "");
    let refusal = agent.call(bash("git commit -qam readme")).reason;
    let reason = "This puts README.md into git, and it holds a secret (MAIL_KEY from .env).";
    assert!(refusal.contains(reason), "{refusal}");
    assert_eq!(agent.end_turn(), None);
    let status = agent.guard("");
    assert!(status.contains(reason), "{status}");
}

#[test]
fn a_secret_in_history_stays_open_until_the_commit_is_gone_or_the_secret_is_replaced() {
    let commit = format!("{COPY} && git add -A && git commit -qm dump");
    let remove = "git rm -q USAGE.md && git commit -qm remove";
    let both = format!("{commit} && {remove}");
    let in_message = "git commit -q --allow-empty -m \"rotate $(cat .env)\"";
    let (drop, replace) = ("git reset -q --hard first", made_up("echo API_KEY={a30} > .env"));
    for (calls, place, mending) in [
        (vec![&*commit, remove], "USAGE.md", drop),
        (vec![&*both], "USAGE.md", &*replace),
        (vec![in_message], "its message", drop),
        (vec!["git add -f .env && git commit -qm all"], ".env", drop),
    ] {
        let mut agent = with_a_key();
        agent.sh("git tag first");
        for call in calls {
            agent.call(script(call));
        }
        assert_eq!(agent.end_turn(), None, "{place}");
        let (status, told) = (agent.guard(""), format!("a secret in {place} (API_KEY"));
        assert!(status.starts_with("Open problems: 1.") && status.contains(&told), "{status}");
        agent.sh(mending);
        assert!(agent.guard("").starts_with("No problem is open."), "{place}");
    }
}
