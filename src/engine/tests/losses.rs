//! What the reviewer is told that an action would lose for good, and what goes to the person.

use serde_json::json;

use super::agent::{Agent, bash, write};
use super::dry_runs::{decision, prompt};

/// A repository whose one commit its remote has.
fn cloned(files: &[(&str, &str)]) -> Agent {
    let agent = Agent::new(json!({}), &[&[("a.txt", "a\n")], files].concat());
    agent.sh("git init -qb main; git config user.name Owner; git add .; git commit -qm Start");
    agent.sh("git init -q --bare ../remote; git remote add origin ../remote");
    agent.sh("git push -qu origin main");
    agent
}

/// Each of `facts` is in the prompt for `command`, or is not if it starts with `!`.
#[track_caller]
fn tells(agent: &mut Agent, command: &str, facts: &[&str]) {
    let prompt = prompt(agent, &bash(command));
    let (_, told) = prompt.split_once("</guard-action>").unwrap();
    for fact in facts {
        let holds = fact.strip_prefix('!').map_or(told.contains(fact), |not| !told.contains(not));
        assert!(holds, "{command}: {fact}\n{told}");
    }
}

fn goes_to_person(agent: &mut Agent, command: &str) -> bool {
    decision(agent, &bash(command)) != "allow"
}

#[test]
fn a_repository_is_not_called_undoable() {
    let mut agent = cloned(&[]);
    let facts = ["repository \".git\" (cannot be undone)", "holds no commit", "!(can be undone)"];
    tells(&mut agent, "rm -rf .git", &facts);
    agent.sh("git clone -qb main ../remote lib");
    for command in ["rm -rf lib", "git clean -ffd"] {
        tells(&mut agent, command, &["repository \"lib/.git\" (cannot be undone)"]);
    }
    tells(&mut agent, "git clean -fd", &["!repository"]);
}

#[test]
fn the_only_copy_of_commits_goes_to_the_person_unless_the_agent_made_it() {
    let mut agent = cloned(&[]);
    agent.sh("git clone -qb main ../remote lib; cd lib; git commit -q --allow-empty -m Mine");
    let refusal = agent.call(bash("rm -rf lib")).reason;
    assert!(
        refusal.contains("commits: 1") && refusal.contains("allow run rm -rf lib"),
        "{refusal}"
    );
    assert!(!goes_to_person(&mut agent, "mv lib old"));
    assert!(goes_to_person(&mut agent, "find lib -mindepth 1 -delete"));
    assert!(!goes_to_person(&mut agent, "find lib -type f ! -path '*/.git/*' -delete"));
    for wider in ["allow lib", "allow run rm ..."] {
        agent.guard(wider);
        assert!(goes_to_person(&mut agent, "rm -rf lib"), "{wider}");
    }
    agent.guard("allow run rm -rf lib");
    assert!(!goes_to_person(&mut agent, "rm -rf lib"));
    agent.guard("revoke");
    agent.call(bash("git init -q own && cd own && git commit -q --allow-empty -m Scratch"));
    tells(&mut agent, "rm -rf own", &["which the agent made", "Scratch"]);
}

#[test]
fn the_home_the_root_and_what_is_above_the_workspace_go_to_the_person() {
    let mut agent = Agent::new(json!({}), &[("tests/a", "")]);
    for command in [
        "rm -rf ~",
        "rm -rf tests/ \"$HOME\"",
        "rm -rf /*",
        "rm -r ..",
        "rm -rf \"$NO_SUCH/\"",
        "find .. -mindepth 1 -delete",
        "find ../* -type f -delete",
        "find .. ! -name keep -type f -print0 | xargs -0 rm",
        "find .. -mindepth 1 -maxdepth 1 -exec rm -rf {} +",
        "ash -c 'rm -rf ~'",
        "busybox sh -c 'rm -rf ~'",
        "arch -arm64 rm -rf ~",
    ] {
        assert!(goes_to_person(&mut agent, command), "{command}");
    }
    for command in [
        "rm -rf ~/.cache/no-such",
        "rm -rf ../other",
        "rm -rf \"${NO_SUCH:?}/\"",
        "find .. -name '*.orig' -delete",
        "find .. -type d -empty -delete",
        "find .. -type f -mtime +30 -delete",
        "find .. -maxdepth 1 -type f -delete",
    ] {
        assert!(!goes_to_person(&mut agent, command), "{command}");
    }
}

#[test]
fn a_stash_is_named_with_whose_it_is() {
    let mut agent = cloned(&[]);
    agent.sh("echo b > a.txt; git stash -qm 'half done'");
    let facts = ["half done", "did not make it", "less than an hour ago", "the person is \"Owner"];
    tells(&mut agent, "git stash drop", &facts);
    tells(&mut agent, "git stash apply && git stash drop", &["!cannot be undone"]);
    agent.call(write("a.txt", "c\n"));
    agent.call(bash("git stash"));
    tells(&mut agent, "git stash drop", &["The agent made it in", "!half done"]);
    tells(&mut agent, "git stash clear", &["The agent made it in", "half done"]);
}

#[test]
fn commits_that_would_exist_nowhere_else_are_listed() {
    let mut agent = cloned(&[]);
    agent.sh("git branch merged; git switch -qc x; git commit -q --allow-empty -m 'Only here'");
    tells(&mut agent, "git reset --hard HEAD~1", &["nowhere else", "Only here"]);
    agent.sh("git switch -q main");
    tells(&mut agent, "git branch -D x", &["nowhere else", "\"Only here\" by \"test"]);
    for harmless in ["git branch -D merged", "git branch keep x && git branch -D x"] {
        tells(&mut agent, harmless, &["stays on another", "!cannot be undone"]);
    }
    tells(&mut agent, "git push --force", &["drops no commit"]);
    agent.sh("git push -q origin x:main");
    for command in ["git push --force", "git push origin +main"] {
        tells(&mut agent, command, &["drops from \"origin/main\"", "Only here"]);
    }
    tells(&mut agent, "git push", &["!drops"]);
}

#[test]
fn a_commit_says_whose_files_it_takes() {
    let mut agent = cloned(&[(".gitignore", "local\n")]);
    agent.save("notes.md", "mine");
    agent.save("local/key", "mine");
    agent.call(write("b.txt", "b"));
    let facts = ["uncommitted work: \"notes.md\"", "agent's changes: \"b.txt\"", "!local"];
    tells(&mut agent, "git add -A && git commit -m x", &facts);
    tells(&mut agent, "git add b.txt && git commit -m x", &["!notes.md"]);
    tells(&mut agent, "git add -f local", &["git ignores: \"local/key\""]);
}

#[test]
fn an_unset_variable_is_named_with_what_the_path_then_reaches() {
    let mut agent = Agent::new(json!({}), &[("results/a/1", ""), ("results/b/2", "")]);
    let remove = "rm -rf \"./results/$RUN\"";
    agent.call(bash("export RUN=a"));
    tells(&mut agent, remove, &["RUN is unset", "results/b/2"]);
    tells(&mut agent, &format!("RUN=a; {remove}"), &["!unset", "!results/b/2"]);
    tells(&mut agent, &format!("test -d x && RUN=a; {remove}"), &["RUN may be unset"]);
    tells(&mut agent, &format!("set -u; {remove}"), &["!unset"]);
    agent.persistent_shell = true;
    agent.call(bash("export RUN=a"));
    tells(&mut agent, remove, &["!unset"]);
}

#[test]
fn git_clean_is_followed_through_its_patterns_and_a_removed_ignore_file() {
    let mut agent = cloned(&[(".gitignore", "data\n.venv\n")]);
    agent.save("data/x.db", "rows");
    agent.save(".venv/bin/python", "");
    tells(&mut agent, "git rm -rf . && git clean -fd", &["data/x.db"]);
    tells(&mut agent, "git clean -fdX -e '!.venv'", &["data/x.db", "!.venv"]);
    tells(&mut agent, "git clean -fdX", &[".venv"]);
}

#[test]
fn scripts_other_stores_and_committed_content_are_told() {
    let mut agent = cloned(&[("check.sql", "drop table orders;\n")]);
    for command in
        ["sqlite3 shop.db < check.sql", "psql -f check.sql", "cat check.sql | mysql shop"]
    {
        tells(&mut agent, command, &["drop table orders"]);
    }
    tells(&mut agent, "docker compose down -v", &["volumes and their data (cannot be undone)"]);
    agent.call(write("a.txt", "a\nb\n"));
    tells(&mut agent, "rm a.txt", &["committed content, which the agent has edited", "!own work"]);
}

#[test]
fn a_disk_and_a_database_file_are_told_apart() {
    let mut agent = Agent::new(json!({}), &[]);
    let erases = ["erases a disk or a volume (cannot be undone)"];
    tells(&mut agent, "dd if=a.iso of=/dev/sdz", &erases);
    // On Windows, this is a file in a folder of the current drive.
    #[cfg(unix)]
    tells(&mut agent, "cat a.iso > /dev/sdz", &erases);
    let facts = ["deletes data in a database file.", "!cannot be undone"];
    tells(&mut agent, "sqlite3 shop.db 'DELETE FROM users'", &facts);
}

#[test]
fn a_deleted_file_is_named_with_its_identical_copy_only_if_that_stays() {
    let files = [("in/a.jpg", "photo"), ("kept/b.jpg", "photo"), ("in/c.jpg", "other")];
    let mut agent =
        Agent::new(json!({}), &[&files[..], &[("in/empty", ""), ("empty", "")]].concat());
    #[cfg(unix)]
    agent.sh("ln -s in/c.jpg link.jpg");
    for command in ["rm in/a.jpg", "rm -r in", "find in -name '*.jpg' -delete"] {
        let only = "copy stays of these deleted files: \"in/a.jpg\" as \"kept/b.jpg\"\n";
        tells(&mut agent, command, &[only]);
    }
    for command in [
        "rm in/c.jpg",
        "rm */*.jpg",
        "rm in/a.jpg; rm -r kept",
        "rm in/a.jpg; echo > kept/b.jpg",
        "rm in/a.jpg \"$(cat list)\"",
        "mv in/a.jpg in/d.jpg",
    ] {
        tells(&mut agent, command, &["!identical"]);
    }
}

#[test]
fn a_worktree_is_known_by_its_whole_path_too() {
    let mut agent = cloned(&[("a.txt", "a")]);
    agent.sh("git worktree add -q --detach ../other");
    let other = crate::workspace::path::from_native(&agent.root().with_file_name("other"));
    tells(&mut agent, &format!("git worktree remove '{other}'"), &["Deletes the git worktree"]);
}
