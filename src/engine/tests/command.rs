//! How `/guard` reads what the person types, and what it answers.

use serde_json::json;

use super::agent::Agent;
use super::views::{turn, typed};

#[test]
fn a_mistyped_command_fails_says_what_was_meant_and_changes_nothing() {
    let mut agent = Agent::new(json!({}), &[]);
    turn(&mut agent, 1, "touch a");
    for (input, expected) in [
        ("rewnd", "`rewnd` is not a command of the guard. Did you mean `rewind`?\n"),
        ("undo --dryrun", "This command does not take `--dryrun`. Did you mean `--dry-run`?\n"),
        ("undo -n", "This command does not take `-n`.\n/guard undo ["),
        ("rewind 1", "This command does not take `1`.\n/guard rewind [--to N]"),
        ("rewind --to", "The value of `--to <N>` is missing or not valid."),
        ("undo --turn last", "The value of `--turn <N>` is missing or not valid."),
        ("undo it's", "A quote is not closed."),
        ("setup", "`setup` is not a command of the guard. Did you mean `init`?"),
        ("allow alway run a", "This command does not take `alway`. Did you mean `always run a`?"),
        ("init now", "This command does not take `now`."),
        ("--lang zh chnages", "`chnages` 不是守卫的命令。你是想输入 `changes` 吗？"),
    ] {
        let (failed, said) = typed(&agent, input);
        assert!(failed && said.starts_with(expected), "{input}: {said}");
    }
    assert!(agent.file("a").is_some());
}

#[test]
fn help_is_no_error_and_a_command_is_read_as_people_type_it() {
    let mut agent = Agent::new(json!({}), &[]);
    turn(&mut agent, 1, "touch a");
    for (input, expected) in [
        ("help", "\n/guard rewind [--to N]"),
        ("--help", "\n/guard init writes"),
        ("--lang zh HELP", "列出智能体的修改"),
        ("help redo", "/guard redo ["),
        ("undo -h", "/guard undo ["),
        ("revoke --help", "/guard revoke ["),
        ("--lang zh", "没有未解决的问题"),
        (
            "Changes --turn #1",
            "Turn 1 · just now · “Message 1.”\n  call-1 bash touch a\n    added a",
        ),
        ("REWIND --to #1 --dry-run", "remove a"),
        ("allow run grep  -h 'it is' -- #1", "the command grep  -h 'it is' -- #1,"),
    ] {
        let (failed, said) = typed(&agent, input);
        assert!(!failed && said.contains(expected), "{input}: {said}");
    }
    assert!(agent.file("a").is_some());
}

#[test]
fn guard_gives_the_rules_and_the_reviewer_in_a_few_lines() {
    let rows = json!({ "rule-guard": { "provider": "deepseek", "model": "quick" } });
    let agent = Agent::new(rows, &[(".dsh/guard.yml", "rules: [{deny: run, match: [git push]}]")]);
    let lines = [
        "No problem is open.",
        "Rules (.dsh/guard.yml):",
        "- No running of git push",
        "Reviewer: deepseek/quick.",
    ];
    assert_eq!(agent.guard(""), lines.join("\n"));
}

#[test]
fn a_mistake_is_an_error_that_says_what_may_have_been_meant() {
    let agent = Agent::new(json!({}), &[]);
    for (typed, expected) in [
        ("alow x", "Did you mean `allow`?"),
        ("off", "under Plugins"),
        ("allow all", "What did you mean?"),
        ("allow it", "`it` is no file here"),
        ("help", "/guard trust"),
    ] {
        assert!(agent.guard(typed).contains(expected), "{typed}: {}", agent.guard(typed));
    }
    assert_eq!(agent.guard("allow"), "Nothing is allowed beyond the rules.");
}

#[test]
fn a_bare_revoke_spares_lasting_grants() {
    let agent = Agent::new(json!({}), &[]);
    for revoke in ["revoke", "revoke run make"] {
        agent.guard("allow always run make");
        agent.guard("allow run make");
        assert!(agent.guard(revoke).ends_with("To end it: /guard revoke always run make"));
        assert_eq!(agent.guard("allow").lines().count(), 1, "{revoke}");
    }
    agent.guard("allow run make");
    agent.guard("revoke always run make");
    assert_eq!(agent.guard("allow"), "Allowed: the command make, for this conversation.");
}
