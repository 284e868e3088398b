//! What is read in process, compared with what the real git says.

use super::refs::Refs;
use super::status::differing;
use super::*;
use crate::engine::tests::agent::Agent;

const FORMATS: [&str; 2] = ["sha1", "sha256"];

fn repository(format: &str, then: &str) -> Agent {
    let files = [("in/a", "a\n"), ("out/b", "b\n"), ("out/deep/c", "c\n")];
    let agent = Agent::new(serde_json::json!({}), &files);
    agent.sh(&format!("git init -qb main --object-format={format}"));
    agent.sh(&format!("git add . && git commit -qm first && {then}"));
    agent
}

fn root(agent: &Agent, folder: &str) -> RealPath {
    disk::resolve(&path::from_native(&agent.root().join(folder)))
}

#[test]
fn revisions_and_refs_are_those_of_git() {
    let history = "git tag -am old v1 && git branch side && git commit -qm second --allow-empty
        git update-ref refs/remotes/origin/main HEAD~ && git gc -q
        git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
        git commit -qm third --allow-empty && git branch UPPER HEAD~ && git fetch -q . side
        for n in 1 2; do echo $n > in/a; git stash -q; done
        git worktree add -q linked side";
    for format in FORMATS {
        let agent = repository(format, history);
        let short = agent.sh("git rev-parse --short HEAD; git rev-parse --short HEAD~2");
        let names = "HEAD @ main~2 v1 heads/side UPPER origin origin/main stash@{1} main@{1}";
        for (folder, branch) in [(".", "main"), ("linked", "side")] {
            let repo = Repo::at(&root(&agent, folder)).unwrap();
            let own = if folder == "." { "FETCH_HEAD" } else { "" };
            for name in [names, &short, own].join(" ").split_whitespace() {
                let found = repo.revision(&Objects::of(&repo), name).map(|id| format!("{id}\n"));
                let truth = agent.sh(&format!("git -C {folder} rev-parse '{name}^0'"));
                assert_eq!(found, Some(truth), "{format} {folder} {name}");
            }
            assert_eq!(repo.revision(&Objects::of(&repo), "../HEAD"), None);
            assert_eq!(repo.branch(), branch);
            let refs = Refs::of(&repo, None);
            let listed: String =
                refs.ids.iter().map(|(name, id)| format!("{id} {name}\n")).collect();
            assert_eq!(listed, agent.sh("git show-ref | grep -v -e stash -e HEAD"));
            assert_eq!(refs.stashes.len(), 2);
        }
    }
}

#[test]
fn a_merge_of_several_branches_that_has_stopped_is_seen() {
    let merge =
        "for b in x y; do git switch -qc $b main; touch $b; git add $b; git commit -qm $b; done
        git switch -q main && git merge -q --no-ff --no-commit x y";
    let agent = repository("sha1", merge);
    let repo = Repo::at(&root(&agent, ".")).unwrap();
    assert_eq!(format!("{}\n", repo.merging().unwrap()), agent.sh("git rev-parse x"));
}

#[test]
fn what_lies_outside_a_sparse_index_is_not_deleted() {
    for format in FORMATS {
        let sparse = "git sparse-checkout set --sparse-index in && echo new > in/a && git add in";
        let agent = repository(format, sparse);
        assert_eq!(agent.sh("git ls-files --sparse"), "in/a\nout/\n");
        let status = Status::around(&root(&agent, ".")).unwrap();
        assert_eq!(Vec::from_iter(differing(&status.head(), &status.staged)), ["in/a"]);
        assert!(status.staged.keys().all(|name| !status.differs(name, &status.staged)));
        assert!(Tracked::of(&status.repo).has("out/deep/c"));
    }
}
