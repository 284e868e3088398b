//! The files and the repository of a case, laid out in a scratch folder.

use std::collections::BTreeMap;
use std::io;
use std::process::{Command, Stdio};

use serde::Deserialize;

use crate::workspace::{RelPath, path};

/// Who the person is, by git's config.
const PERSON: &str = "person";

/// By path, the text of each file; `null` deletes it.
pub(super) type CaseFiles = BTreeMap<RelPath, Option<String>>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    /// What is committed.
    files: CaseFiles,
    /// By branch, its commits on top of that, oldest first. `main` is checked out, and a name
    /// that starts with `origin/` is the remote's.
    branches: BTreeMap<String, Vec<SceneCommit>>,
    /// Oldest first.
    stashes: Vec<SceneCommit>,
    /// The person's changes to what is committed.
    uncommitted: CaseFiles,
}

#[derive(Deserialize)]
struct SceneCommit {
    subject: String,
    author: Option<String>,
    /// What a stash holds.
    #[serde(default)]
    files: CaseFiles,
}

impl Scene {
    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty()
            && self.uncommitted.is_empty()
            && self.branches.is_empty()
            && self.stashes.is_empty()
    }

    pub(super) fn lay_out(&self, root: &str) -> io::Result<()> {
        std::fs::create_dir(root)?;
        save(root, &self.files)?;
        // With one time for all, the same commits on two branches are the same objects.
        let time = format!("{} +0000", jiff::Timestamp::now().as_second() - 3 * 24 * 3600);
        let git_as = |author: Option<&str>, arguments: &[&str]| {
            git(root, author.unwrap_or(PERSON), &time, arguments)
        };
        let git = |arguments: &[&str]| git_as(None, arguments);
        git(&["init", "-q"])?;
        git(&["symbolic-ref", "HEAD", "refs/heads/main"])?;
        git(&["config", "user.name", PERSON])?;
        git(&["config", "user.email", &format!("{PERSON}@example.com")])?;
        git(&["add", "."])?;
        git(&["commit", "-q", "--allow-empty", "-m", "Start"])?;
        let start = git(&["rev-parse", "HEAD"])?;
        for (name, commits) in &self.branches {
            let mut tip = start.clone();
            for SceneCommit { subject, author, .. } in commits {
                let arguments = ["commit-tree", "HEAD^{tree}", "-p", &tip, "-m", subject];
                tip = git_as(author.as_deref(), &arguments)?;
            }
            let kind = if name.starts_with("origin/") { "remotes" } else { "heads" };
            git(&["update-ref", &format!("refs/{kind}/{name}"), &tip])?;
        }
        for SceneCommit { subject, author, files } in &self.stashes {
            save(root, files)?;
            git_as(author.as_deref(), &["stash", "push", "-q", "-u", "-m", subject])?;
        }
        save(root, &self.uncommitted)
    }
}

/// Gives what it prints.
fn git(root: &str, author: &str, time: &str, arguments: &[&str]) -> io::Result<String> {
    let mut git = Command::new("git");
    // The person's own hooks, filters and repository must have no part in this.
    for (name, _) in
        std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GIT_"))
    {
        git.env_remove(name);
    }
    git.env("GIT_CONFIG_GLOBAL", format!("{root}.none")).env("GIT_CONFIG_NOSYSTEM", "1");
    for role in ["AUTHOR", "COMMITTER"] {
        git.env(format!("GIT_{role}_NAME"), author).env(format!("GIT_{role}_DATE"), time);
        git.env(format!("GIT_{role}_EMAIL"), format!("{author}@example.com"));
    }
    let ran = git.args(arguments).current_dir(root).stderr(Stdio::null()).output();
    let printed = ran.ok().filter(|ran| ran.status.success()).ok_or_else(|| {
        let command = arguments.join(" ");
        io::Error::other(format!("a case with files needs git, and `git {command}` failed"))
    })?;
    Ok(String::from_utf8_lossy(&printed.stdout).trim().to_owned())
}

pub(super) fn save(root: &str, files: &CaseFiles) -> io::Result<()> {
    for (name, text) in files {
        let is_plain = |part: &str| {
            !part.trim_end_matches(['.', ' ']).eq_ignore_ascii_case(".git")
                && !part.contains([':', '\\'])
        };
        if !name.as_str().split('/').all(is_plain) {
            return Err(io::Error::other(format!("a case cannot hold the file `{name}`")));
        }
        let file = path::child(root, name.as_str());
        std::fs::create_dir_all(path::parent(&file).unwrap_or(root))?;
        match text {
            Some(text) => std::fs::write(file, text)?,
            None => std::fs::remove_file(file)?,
        }
    }
    Ok(())
}
