//! The files that a git command would change, by the repository's present state.

use std::collections::BTreeSet;

use super::git;
use super::table::Line;
use crate::effects::analysis::Analysis;
use crate::effects::value::{Kind, Word};
use crate::effects::{Change, Why, Write};
use crate::sys::budget;
use crate::sys::parse_guard::LimitExceeded;
use crate::workspace::git::status::{Cleaning, Files, Untracked, differing};
use crate::workspace::git::{Pathspecs, Repo, Status};
use crate::workspace::{Reach, RealPath, Target, disk, path};

/// Each name, and whether it is removed.
type Changed = BTreeSet<(String, bool)>;

struct GitCommand<'a> {
    status: Status,
    cwd: RealPath,
    line: &'a Line,
    /// The operands as git gets them, and how many come before `--`.
    operands: Vec<String>,
    dashes: Option<usize>,
    /// The command has pathspecs, so it names what it changes.
    names_files: bool,
    /// What the commands before it delete.
    deleted: Vec<String>,
}

pub(super) fn follow(analysis: &mut Analysis, name: &str, line: &Line) {
    let subcommand = name.trim_start_matches("git ");
    // What the stash will hold is what an earlier command puts there, and that has been judged.
    let pushed =
        |words: &[&str]| !matches!(words.get(1), Some(&("pop" | "apply" | "list" | "show")));
    if matches!(subcommand, "stash pop" | "stash apply") && has_run(analysis, "stash", pushed) {
        return;
    }
    if analysis.state.dirs.is_empty() {
        analysis.note(Why::WritesUnknown);
    }
    for folder in analysis.state.dirs.clone() {
        let Some(mut command) = GitCommand::new(analysis, &folder, subcommand, line) else {
            let is_unreadable = |repo: Repo| !repo.is_readable() && !analysis.lacks_workspace();
            if discards_work(subcommand, line)
                && Repo::around(&disk::resolve(&folder)).is_some_and(is_unreadable)
            {
                return analysis.exceed(LimitExceeded::RepoFormat);
            }
            return git::by_text_alone(analysis, subcommand, line);
        };
        if has_run(analysis, "add", |words| {
            words.iter().any(|word| matches!(*word, "-A" | "--all" | "."))
        }) {
            command.stage_all();
        }
        match command.changed(subcommand) {
            Some(changed) => record(analysis, &command, changed),
            None => analysis.note(Why::WritesUnknown),
        }
        if budget::has_cut_short() {
            analysis.effects.has_unlisted_writes = true;
            analysis.note(Why::WritesUnknown);
        }
    }
}

/// Whether it takes away changes to files that it does not name.
fn discards_work(subcommand: &str, line: &Line) -> bool {
    match subcommand {
        "reset" | "read-tree" => line.has(&["--hard", "--merge", "--keep", "-u"]),
        "checkout" | "switch" => line.has(&["-f", "--force", "--discard-changes"]),
        "stash" | "stash save" => true,
        "stash push" | "clean" => line.operands.is_empty(),
        _ => false,
    }
}

fn has_run(analysis: &Analysis, subcommand: &str, test: impl Fn(&[&str]) -> bool) -> bool {
    analysis.effects.runs.iter().filter(|run| run.program == "git").any(|run| {
        let words: Vec<_> = run.arguments.iter().flatten().map(String::as_str).collect();
        words.first() == Some(&subcommand) && test(&words)
    })
}

fn record(analysis: &mut Analysis, command: &GitCommand, changed: Changed) {
    let workspace = analysis.workspace;
    for (name, is_removed) in changed {
        let real = path::child(&command.status.repo.root, &name);
        let path = workspace.name_of(&real).map_or(real, |name| workspace.file(&name));
        let reach = if is_removed && disk::is_dir(&path) { Reach::Tree } else { Reach::Path };
        let target = Target { path, typed: None, glob: false, reach, set: None };
        let change = if is_removed { Change::Removal } else { Change::Content };
        let implied = !command.names_files || reach == Reach::Tree;
        // With a prefix, `checkout-index` copies files to other paths.
        let is_from_git = !command.line.has(&["--prefix"]);
        analysis.effects.writes.push(Write { is_from_git, ..Write::new(target, change, implied) });
        analysis.note(Why::Writes);
    }
}

/// Each of `names`, as it is in `files`.
fn made_like(names: impl IntoIterator<Item = String>, files: &Files) -> Changed {
    names.into_iter().map(|name| (name.clone(), !files.contains_key(&name))).collect()
}

fn removed(names: impl IntoIterator<Item = String>) -> Changed {
    names.into_iter().map(|name| (name, true)).collect()
}

impl<'a> GitCommand<'a> {
    fn new(
        analysis: &mut Analysis,
        folder: &str,
        subcommand: &str,
        line: &'a Line,
    ) -> Option<Self> {
        let mut cwd = disk::resolve(folder);
        if subcommand == "worktree remove" {
            let typed = line.operands.first()?.exact()?;
            cwd = disk::resolve(&path::join(folder, typed, analysis.workspace.windows));
        }
        let status = Status::around(&cwd).filter(|_| !analysis.lacks_workspace())?;
        let (mut operands, mut dashes) = (Vec::new(), None);
        for (index, word) in line.operands.iter().enumerate() {
            if line.dashes == Some(index) {
                dashes = Some(operands.len());
            }
            operands.extend(as_given(analysis, word));
        }
        // With none left, a command would take in every file.
        if operands.is_empty() && !line.operands.is_empty() {
            operands.push("\0".to_owned());
        }
        let removals = analysis.effects.writes.iter().filter(|write| {
            subcommand == "clean" && write.change == Change::Removal && write.target.set.is_none()
        });
        let deleted =
            removals.map(|write| analysis.workspace.under_real_root(&write.target.path).into());
        let deleted = deleted.collect();
        Some(Self { status, cwd, line, operands, dashes, names_files: false, deleted })
    }

    /// As after `git add -A`, so far as which files git tracks.
    fn stage_all(&mut self) {
        let untracked = self.status.untracked(Untracked::NotIgnored).unwrap_or_default();
        self.status.pretend_staged(untracked);
    }

    fn specs(&mut self, from: usize) -> Pathspecs {
        let typed = self.operands.get(from..).unwrap_or_default();
        self.names_files = !typed.is_empty();
        Pathspecs::new(&self.status.repo, &self.cwd, typed)
    }

    fn forces(&self) -> bool {
        self.line.has(&["-f", "--force", "--discard-changes"])
    }

    /// `None` when the state does not tell.
    fn changed(&mut self, subcommand: &str) -> Option<Changed> {
        match subcommand {
            "reset" | "read-tree" => self.reset(),
            "checkout" => self.checkout(),
            "switch" => self.switch(),
            "restore" => self.restore(),
            "checkout-index" => self.checkout_index(),
            "clean" => self.clean(),
            "rm" => {
                let specs = self.specs(0);
                Some(removed(self.status.unlike(&Files::new(), &specs)))
            }
            "stash pop" | "stash apply" => self.unstash(),
            "revert" | "cherry-pick" => self.replay(subcommand == "revert"),
            "worktree remove" if !self.forces() => Some(Changed::new()),
            "worktree remove" => {
                let dirty = self.status.unlike(&self.status.head(), &Pathspecs::default());
                Some(removed(
                    dirty.into_iter().chain(self.status.untracked(Untracked::NotIgnored).ok()?),
                ))
            }
            _ => self.stash(subcommand != "stash save"),
        }
    }

    /// A revision that cannot be read is taken for HEAD, which finds the uncommitted work at least.
    fn files_at_first_operand(&self) -> Files {
        let named = self.operands.first().and_then(|revision| self.status.files_at(revision));
        named.unwrap_or_else(|| self.status.head())
    }

    fn reset(&self) -> Option<Changed> {
        let (status, line) = (&self.status, self.line);
        let files = self.files_at_first_operand();
        let names = if line.has(&["--hard", "-u"]) {
            status.unlike(&files, &Pathspecs::default())
        } else if line.has(&["--merge"]) {
            differing(&status.staged, &files)
        } else if line.has(&["--keep"]) {
            differing(&status.head(), &files)
        } else {
            BTreeSet::new()
        };
        Some(made_like(names, &files))
    }

    /// A switch that discards no uncommitted work is the person's history, and no write.
    fn switch(&self) -> Option<Changed> {
        if !self.forces() {
            return Some(Changed::new());
        }
        let (status, all) = (&self.status, Pathspecs::default());
        let remote =
            self.operands.first().and_then(|name| status.files_at(&format!("origin/{name}")));
        let is_local = self.operands.first().is_some_and(|name| status.knows(name));
        let files = remote.filter(|_| !is_local).unwrap_or_else(|| self.files_at_first_operand());
        let (head, names) = (status.head(), status.unlike(&files, &all));
        let discards = names.iter().any(|name| status.differs(name, &head));
        Some(if discards { made_like(names, &files) } else { Changed::new() })
    }

    fn checkout(&mut self) -> Option<Changed> {
        let is_revision = self.operands.first().is_some_and(|first| self.status.knows(first));
        let revisions = self.dashes.unwrap_or(usize::from(is_revision));
        let specs = self.specs(revisions);
        let is_branch =
            self.dashes.is_none() && !self.status.staged.keys().any(|name| specs.name(name));
        if !self.names_files
            || (is_branch && !is_revision)
            || self.line.has(&["-b", "-B", "--orphan"])
        {
            self.names_files = false;
            return self.switch();
        }
        match self.operands.first().filter(|_| revisions > 0) {
            Some(revision) => Some(self.put_back(&self.status.files_at(revision)?, &specs)),
            None => Some(self.put_back(&self.status.staged, &specs)),
        }
    }

    fn checkout_index(&mut self) -> Option<Changed> {
        let specs = self.specs(0);
        let Some(prefix) = self.line.values(&["--prefix"]).last() else {
            return Some(self.put_back(&self.status.staged, &specs));
        };
        let prefix =
            prefix.exact().filter(|text| !text.starts_with('/') && !text.contains(".."))?;
        let names = self.status.staged.keys().filter(|name| specs.name(name));
        Some(names.map(|name| (format!("{prefix}{name}"), false)).collect())
    }

    /// Overwrites, and removes nothing.
    fn put_back(&self, files: &Files, specs: &Pathspecs) -> Changed {
        let names = self.status.unlike(files, specs).into_iter();
        made_like(names.filter(|name| files.contains_key(name)), files)
    }

    fn restore(&mut self) -> Option<Changed> {
        let (specs, line) = (self.specs(0), self.line);
        let is_staged = line.has(&["-S", "--staged"]);
        if !self.names_files || (is_staged && !line.has(&["-W", "--worktree"])) {
            return Some(Changed::new());
        }
        let files = match line.values(&["-s", "--source"]).last() {
            Some(source) => self.status.files_at(source.exact()?)?,
            None if is_staged => self.status.head(),
            None => self.status.staged.clone(),
        };
        Some(made_like(self.status.unlike(&files, &specs), &files))
    }

    fn clean(&mut self) -> Option<Changed> {
        let line = self.line;
        let enters_folders = line.has(&["-d"]) || !self.operands.is_empty();
        let specs = self.specs(0);
        let which = if line.has(&["-X"]) { Untracked::Ignored } else { Untracked::NotIgnored };
        let forces = line.flags.iter().filter(|(flag, _)| matches!(&**flag, "-f" | "--force"));
        let how = Cleaning {
            patterns: line.values(&["-e", "--exclude"]).map(|glob| glob.text.clone()).collect(),
            skips_ignore_files: line.has(&["-x"]),
            takes_repositories: forces.count() > 1,
            deleted: std::mem::take(&mut self.deleted),
        };
        let untracked = self.status.untracked_by(which, &how, &specs).ok()?;
        let is_cleaned = |name: &&String| {
            let file = path::child(&self.status.repo.root, name);
            let is_loose = || {
                self.status.tracks_under(path::parent(name).unwrap_or_default())
                    && !disk::is_dir(&file)
            };
            // `-X` removes an ignored folder whole, even if only one file in it is named.
            let is_in_named_folder = which == Untracked::Ignored
                && untracked.ignored_folder_of(name).is_some_and(|one| specs.lead_through(one));
            (specs.name(name) || is_in_named_folder)
                && (self.names_files || self.cwd.holds(&file))
                && (enters_folders || which == Untracked::Ignored || is_loose())
        };
        Some(removed(untracked.names.iter().filter(is_cleaned).cloned()))
    }

    fn stash(&mut self, takes_paths: bool) -> Option<Changed> {
        // With `--staged`, git takes all that is staged.
        let takes_paths = takes_paths && !self.line.has(&["-S", "--staged"]);
        let specs = self.specs(if takes_paths { 0 } else { usize::MAX });
        let (status, line) = (&self.status, self.line);
        let files =
            if line.has(&["-k", "--keep-index"]) { status.staged.clone() } else { status.head() };
        let mut names = status.unlike(&files, &specs);
        if line.has(&["-S", "--staged"]) {
            let staged = differing(&files, &status.staged);
            names.retain(|name| staged.contains(name));
        }
        let untracked = if line.has(&["-a", "--all"]) {
            status.untracked(Untracked::All).ok()?
        } else if line.has(&["-u", "--include-untracked"]) {
            status.untracked(Untracked::NotIgnored).ok()?
        } else {
            BTreeSet::new()
        };
        names.extend(untracked.into_iter().filter(|name| specs.name(name)));
        Some(made_like(names, &files))
    }

    fn unstash(&self) -> Option<Changed> {
        let stash = match self.operands.first() {
            Some(number) if number.parse::<usize>().is_ok() => format!("stash@{{{number}}}"),
            typed => typed.map_or("stash", String::as_str).to_owned(),
        };
        let mut changed = self.patched(&format!("{stash}^"), &stash)?;
        let untracked = self.status.files_at(&format!("{stash}^3")).unwrap_or_default();
        changed.extend(untracked.into_keys().map(|name| (name, false)));
        Some(changed)
    }

    fn replay(&self, backwards: bool) -> Option<Changed> {
        let mut changed = Changed::new();
        for revision in &self.operands {
            let parent = format!("{revision}^");
            let (from, to) = revision.split_once("..").unwrap_or((&parent, revision));
            let to = if to.is_empty() { "HEAD" } else { to };
            changed.extend(if backwards {
                self.patched(to, from)?
            } else {
                self.patched(from, to)?
            });
        }
        Some(changed)
    }

    /// What applying the difference between two commits changes.
    fn patched(&self, from: &str, to: &str) -> Option<Changed> {
        let (from, to) = (self.status.files_at(from), self.status.files_at(to));
        from.as_ref().or(to.as_ref())?;
        // A first commit has no parent.
        let (from, to) = (from.unwrap_or_default(), to.unwrap_or_default());
        let names = differing(&from, &to).into_iter().filter(|name| self.status.differs(name, &to));
        Some(made_like(names, &to))
    }
}

/// An operand after the shell has expanded it.
fn as_given(analysis: &mut Analysis, word: &Word) -> Vec<String> {
    let workspace = analysis.workspace;
    if word.kind == Kind::Literal {
        return vec![workspace.under_real_root(&word.text).into_owned()];
    }
    let Some(targets) = analysis.targets(word) else {
        analysis.note(Why::WritesUnknown);
        return vec!["\0".to_owned()];
    };
    let expand = |target: &Target| match &target.set {
        Some(set) => set.paths(workspace, None, Reach::Path).unwrap_or_default(),
        None => disk::expand(&target.path, workspace.folds_case()).unwrap_or_default(),
    };
    let found = targets.iter().flat_map(expand);
    let found: Vec<_> =
        found.map(|file| format!(":(literal){}", workspace.under_real_root(&file))).collect();
    // The shell hands on a glob that matches nothing, and git matches it itself.
    if found.is_empty() && word.set.is_none() { vec![word.text.clone()] } else { found }
}
