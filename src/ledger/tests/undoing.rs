//! Undo puts back all of it, and takes nothing that is not the agent's.

use serde_json::json;

use super::{project, recorded, records, snapshot, without_git};
use crate::engine::tests::agent::{Agent, ToolCall, bash, script, write};

/// After the calls, `undo` gives the tree as it was and leaves `.git` alone. `redo` reverses that.
fn assert_undone(agent: &mut Agent, calls: Vec<ToolCall>) {
    agent.say("Next.");
    let before = without_git(&agent.root());
    for call in calls {
        assert_eq!(agent.call(call).kind, "allow");
    }
    let (after, git) = (without_git(&agent.root()), agent.root().join(".git"));
    assert_ne!(before, after, "{}", agent.transcript);
    let git_after = git.exists().then(|| snapshot(&git));
    for (input, expected) in [("undo", &before), ("redo", &after), ("undo", &before)] {
        let said = agent.guard(input);
        assert_eq!(without_git(&agent.root()), *expected, "{}{said}", agent.transcript);
        assert!(git.exists().then(|| snapshot(&git)) == git_after);
    }
}

#[test]
fn the_usual_ways_to_lose_work_are_undone_byte_for_byte() {
    for call in [
        bash("git reset -q --hard && git clean -qfd"),
        script(
            "git reset -q --hard && git clean -qfd && git reflog expire --expire=now --all && git gc -q --prune=now",
        ),
        bash("git stash -qu"),
        bash("rm .env"),
        script("sed -i s/^/x/ src/*; mv notes.txt src/moved; mkdir -p new/deep; touch new/deep/f"),
        script("rm -r src; echo file > src; rm notes.txt; mkdir notes.txt; touch notes.txt/f"),
        script("chmod a-w src/a.txt; echo x > src/b.txt; chmod a-w src/b.txt"),
        #[cfg(unix)]
        script("chmod 700 src/a.txt src; ln -sf /etc/hosts src/b.txt"),
        write("src/deep/er/new.txt", "new"),
    ] {
        assert_undone(&mut project(json!({})), vec![call]);
    }
    // Without a remote that has its commits, deleting the repository would go to the person.
    let mut agent = project(json!({}));
    agent.sh("git update-ref refs/remotes/origin/main HEAD");
    assert_undone(&mut agent, vec![bash("rm -rf .git src")]);
}

#[test]
#[cfg(unix)]
fn odd_files_are_undone_with_or_without_git() {
    let make = r"printf '\0\377' > binary; printf x > $'\xd6\xd0'; ln -s gone dangling; ln -s src folder-link \
        && mkdir -p src && echo t > target && ln -s target link && printf 'a\r\nb\r\n' > crlf.txt";
    for keep in [
        "true",
        "git init -q && git -c core.autocrlf=true add . && sleep 0.1 && git commit -qm all",
    ] {
        let mut agent = Agent::new(json!({}), &[]);
        agent.sh(&format!("{make}; sleep 0.05; {keep}"));
        assert_undone(&mut agent, vec![bash("echo through > link"), script("rm -r ./*")]);
    }
}

#[test]
fn a_crlf_checkout_is_committed_and_a_filtered_file_is_not_taken_from_git() {
    let mut agent = Agent::new(json!({}), &[("crlf.txt", "a\r\n"), ("x.rot", "abc")]);
    agent.save(".gitattributes", "*.txt text eol=crlf\n*.rot filter=rot\n");
    agent.sh("git init -q && git config filter.rot.clean 'tr a-z b-za' && sleep 0.05 && git add . && git commit -qm all");
    assert_undone(&mut agent, vec![script("rm crlf.txt x.rot")]);
    assert_eq!(recorded(&agent)[0], "deleted crlf.txt Agent Committed");
}

#[test]
fn submodules_and_ignored_worktrees_are_followed() {
    let mut agent = project(json!({}));
    agent.sh("git clone -q . ../upstream && git -c protocol.file.allow=always submodule -q add ../upstream sub \
        && echo .trees >> .gitignore && git worktree add -q .trees/t \
        && echo mine >> sub/src/b.txt");
    assert_undone(&mut agent, vec![script("rm sub/src/[ab].txt .trees/t/src/a.txt")]);
    let expected =
        ["deleted .trees/t/src/a.txt Agent Committed", "deleted sub/src/a.txt Agent Committed"];
    assert_eq!(recorded(&agent)[..2], expected);
}

#[test]
fn a_file_that_comes_into_view_is_not_the_agents_to_remove() {
    let mut agent = project(json!({}));
    agent.sh("mkdir build && echo mine > build/kept && echo mine > build/moved && sleep 0.1");
    agent.call(script("rm .gitignore; mv build/moved moved"));
    assert!(agent.guard("undo").contains("left moved: it was moved here"));
    let kept = [".env", "build/kept", "moved", ".gitignore"].map(|name| agent.file(name).is_some());
    assert_eq!(kept, [true; 4]);
    agent.guard("undo moved --force moved");
    assert_eq!(agent.file("moved"), None);
    agent.guard("redo");
    assert_eq!(agent.file("moved").unwrap(), "mine\n");
}

#[test]
fn what_has_changed_since_or_in_between_stays() {
    let mut agent = Agent::new(json!({}), &[("since", "0"), ("between", "0"), ("plain", "0")]);
    agent.call(script("echo 1 | tee since between plain added"));
    for name in ["since", "between", "added"] {
        agent.save(name, "mine");
    }
    agent.call(write("between", "2"));
    let said = agent.guard("undo");
    let files = ["since", "between", "added", "plain"].map(|name| agent.file(name).unwrap());
    assert_eq!(files, ["mine", "2", "mine", "0"]);
    assert_eq!(said.matches("\nleft ").count(), 3, "{said}");
}

#[test]
#[cfg(unix)]
fn nothing_is_written_through_a_link_that_has_taken_a_folders_place() {
    let mut agent = Agent::new(json!({}), &[("folder/a", "old"), ("../outside/b", "theirs")]);
    agent.call(script("rm folder/a; printf theirs > folder/b"));
    agent.sh("rm -r folder && ln -s ../outside folder");
    assert!(agent.guard("undo").contains("left folder/a: folder is no longer a plain folder"));
    assert_eq!(
        [agent.file("../outside/a"), agent.file("../outside/b")],
        [None, Some("theirs".into())]
    );
}

#[test]
fn a_turn_a_call_or_a_path_is_taken_back_and_a_dry_run_changes_nothing() {
    let mut agent = Agent::new(json!({}), &[]);
    agent.call(write("first", ""));
    agent.say("Next.");
    for name in ["a", "b", "c"] {
        agent.call(write(name, ""));
    }
    let left = |agent: &Agent| agent.sh("echo *");
    assert!(agent.guard("undo --dry-run").ends_with("remove a\nremove b\nremove c"));
    assert_eq!(left(&agent), "a b c first\n");
    agent.guard("undo b");
    agent.guard("undo --call call-1");
    assert_eq!(left(&agent), "a c\n");
    agent.switch_to("second");
    assert_eq!(agent.guard("undo"), "There is nothing to undo.");
}

#[test]
fn the_model_takes_back_only_its_own_changes_of_this_turn() {
    let mut agent = project(json!({}));
    agent.call(write("earlier", ""));
    agent.say("Next.");
    assert_eq!(agent.use_tool("strict_undo", json!({ "path": "earlier" }))["ok"], false);
    agent.call(write("kept", ""));
    agent.call(script("rm src/c.txt notes.txt"));
    assert_eq!(agent.use_tool("strict_undo", json!({ "path": "notes.txt" }))["ok"], true);
    assert_eq!(
        [agent.file("notes.txt").is_some(), agent.file("src/c.txt").is_some()],
        [true, false]
    );
    let own = records(&agent).pop().unwrap().call.id;
    assert!(agent.call(bash("ls")).notices.contains(&format!("/guard undo --call {own}")));

    agent.call(script("echo x > src/a.txt && git commit -qam x"));
    let answer = agent.use_tool("strict_undo", json!({}));
    assert!(answer["summary"].as_str().unwrap().contains("moved git's HEAD"), "{answer}");
    agent.guard("undo src/a.txt");
    assert_eq!(agent.file("src/a.txt").unwrap(), "a\n");
}

/// The sample holds the modes of Unix.
#[test]
#[cfg(unix)]
fn a_record_of_format_1_opens_whole_and_a_damaged_one_is_set_aside() {
    let mut agent = Agent::new(json!({}), &[("a", "old\n")]);
    agent.call(write("a", "new\n"));
    let folder = agent
        .data_dir()
        .join("ledger/1/workspaces")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    agent.sh("cd ../home/rule-guard/ledger/1/workspaces/* && rm ./*.json && echo '{' > 1.json");
    std::fs::write(folder.join("2.json"), include_str!("record-1.json")).unwrap();
    assert_eq!(recorded(&agent), ["modified a Agent Person"]);
    agent.guard("undo");
    assert_eq!(
        (agent.file("a").unwrap().as_str(), folder.join("1.json.damaged").exists()),
        ("old\n", true)
    );
}
