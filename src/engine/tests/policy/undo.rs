//! What an undo says that it cannot take back. `ledger::tests` covers what it restores.

use serde_json::json;

use crate::engine::tests::agent::{Agent, bash};

#[test]
fn undo_says_that_it_leaves_the_index_alone_only_if_the_call_changed_it() {
    for (command, changes_index) in
        [("sh rewrite.sh", false), ("git reset --hard && git clean -fd", true), ("rm .env", false)]
    {
        let files = [("a.txt", "a\n"), (".gitignore", ".env\n"), ("rewrite.sh", "echo x > a.txt")];
        let mut agent = Agent::new(json!({}), &files);
        agent.sh("git init -q && git add . && git commit -qm first");
        agent.sh("echo staged >> a.txt && git add a.txt && echo KEY=1 > .env");
        agent.call(bash(command));
        let said = agent.guard("undo");
        assert_eq!(agent.sh("cat a.txt .env"), "a\nstaged\nKEY=1\n", "{said}");
        assert_eq!(said.contains("index or stash changed"), changes_index, "{command}: {said}");
    }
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
