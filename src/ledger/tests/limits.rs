//! Past a limit a change is still recorded, and nothing is lost for want of a copy.

use serde_json::json;

use super::{project, recorded, with_limits};
use crate::engine::tests::agent::{Agent, bash, script, write};

#[test]
fn a_file_too_large_to_copy_is_moved_back() {
    let mut agent = Agent::new(
        with_limits(json!({ "ledgerMaxFileBytes": 10 })),
        &[("big", "more than ten bytes")],
    );
    agent.call(script("mv big moved"));
    assert!(!agent.guard("changes").contains("cannot be undone"));
    for (input, name) in [("undo", "big"), ("redo", "moved")] {
        agent.guard(input);
        assert_eq!(agent.sh("echo *; cat *"), format!("{name}\nmore than ten bytes"));
    }
}

#[test]
fn with_copies_off_changes_are_recorded_and_checked_and_no_content_is_stored() {
    let mut agent =
        Agent::new(with_limits(json!({ "ledgerCopies": "off" })), &[("old.py", "a = =\n")]);
    assert_eq!(agent.call(bash("echo 'b = 1' >> old.py")).notices, "");
    assert!(agent.call(bash("echo '(' > new.py")).notices.contains("new.py:1:"));
    assert_eq!(agent.guard("undo").matches("`ledgerCopies` is off").count(), 2);
    assert!(agent.file("new.py").is_some() && !agent.data_dir().join("ledger/1/blobs").exists());
}

#[test]
fn past_the_limit_on_files_only_named_and_protected_ones_are_followed() {
    let mut agent = Agent::new(
        with_limits(json!({ "ledgerMaxFiles": 20, "criticalPaths": "core" })),
        &[("core/x", "")],
    );
    agent.sh("mkdir many && touch many/{1..30}");
    agent.call(script("rm many/1 core/x"));
    agent.call(bash("rm many/2"));
    assert_eq!(recorded(&agent), ["deleted core/x Agent Person", "deleted many/2 Agent Person"]);
    assert_eq!(agent.close_and_find("warning").len(), 1);
}

#[test]
fn dependencies_are_not_followed() {
    let mut agent = Agent::new(
        json!({}),
        &[("node_modules/a/x", ""), ("env/pyvenv.cfg", ""), ("out/CACHEDIR.TAG", "")],
    );
    agent.call(script("echo 1 | tee node_modules/a/x env/x out/x"));
    agent.call(bash("rm -r node_modules env out"));
    assert_eq!(recorded(&agent), [""; 0]);
}

#[test]
fn a_full_store_gives_up_the_agents_content_before_the_persons() {
    let mut agent = Agent::new(with_limits(json!({ "ledgerMaxBytes": 400_000 })), &[]);
    agent.save("mine", "m".repeat(30_000));
    agent.call(bash("rm mine"));
    for n in 0..40 {
        agent.say("Again.");
        agent.call(write("churn", &format!("{n:030000}")));
    }
    assert!(agent.engine.builder.services.ledger.bytes_used() <= 400_000);
    assert!(agent.guard("changes churn").contains("its copy is no longer kept"));
    agent.guard("undo");
    agent.guard("undo mine");
    assert_eq!(
        [agent.file("churn").unwrap(), agent.file("mine").unwrap()],
        [format!("{:030000}", 38), "m".repeat(30_000)]
    );
}

#[test]
fn old_records_and_their_copies_are_pruned_and_a_running_dsh_copies_again() {
    let mut agent = Agent::new(json!({}), &[("gone", "1"), ("kept", "2")]);
    agent.call(script("rm gone"));
    agent.sh("find ../home/rule-guard/ledger -type f -exec touch -d '15 days ago' {} +");
    agent.another_dsh().call(bash("exit; rm none"));
    assert_eq!(recorded(&agent), [""; 0]);
    agent.call(script("rm kept"));
    agent.guard("undo");
    assert_eq!(agent.file("kept").unwrap(), "2");
}

#[test]
fn a_store_that_cannot_be_written_changes_no_decision() {
    let mut agent = project(with_limits(json!({ "criticalPaths": "src" })));
    std::fs::write(agent.data_dir().join("ledger"), "").unwrap();
    let reply = agent.call(script("rm src/c.txt"));
    assert!(reply.kind == "allow" && reply.notices.contains("protected file changed"), "{reply:?}");
    assert_eq!(agent.guard("").matches("cannot be written").count(), 1);
}

#[test]
fn no_undo_removes_the_archive_of_a_file_that_was_too_large_to_copy() {
    let mut agent = Agent::new(json!({}), &[]);
    let sum = agent.sh("yes row | head -c 30000000 | tee results.csv | cksum");
    agent.call(bash("gzip results.csv"));
    for input in ["undo", "rewind", "rewind --partial"] {
        let said = agent.guard(input);
        assert!(said.contains("left results.csv"), "{input}: {said}");
    }
    assert_eq!(agent.sh("gunzip < results.csv.gz | cksum"), sum);
}
