//! Runs commands in a scratch repository, and compares what they change with their effects.

mod bash;
mod powershell;

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use super::{Effects, Environment, of_call};
use crate::sys::call::Call;
use crate::workspace::globs::Globs;
use crate::workspace::{Cover, Reach, Workspace, path};

/// Two commits, a branch and a stash; then changes of each kind, staged and not.
const SET_UP: &str = "
    git init -q --template= -b main . && mkdir -p src/core docs new/src/core node_modules/p
    for f in a.txt b.txt src/x.ts src/y.js src/core/a.ts src/core/b.ts src/core/c.ts docs/d.md
    do echo \"old $f\" > $f; done
    printf 'node_modules\\n*.log\\n' > .gitignore; echo old > node_modules/p/i.ts
    echo new > new/src/core/a.ts; echo new > new/n.txt; echo other > src/z.ts
    git add . && git commit -qm one && git tag -am first v1 && git branch topic
    echo two >> src/x.ts && echo two > docs/e.md && git add . && git commit -qm two
    echo stashed >> docs/d.md && git stash -q
    echo dirty >> src/core/b.ts; echo staged >> b.txt; echo s > staged.txt; git add b.txt staged.txt
    rm src/core/c.ts; echo u > src/core/u.ts; mkdir loose; echo u > loose/u.txt; echo l > src/l.log
    gzip -c a.txt > p.gz; tar cf p.tar a.txt; : > empty.txt; touch -d '40 days ago' a.txt";

const GIT_SETTINGS: [(&str, &str); 7] = [
    ("GIT_CONFIG_GLOBAL", "/dev/null"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_EDITOR", "true"),
    ("GIT_AUTHOR_NAME", "test"),
    ("GIT_AUTHOR_EMAIL", "test@example.com"),
    ("GIT_COMMITTER_NAME", "test"),
    ("GIT_COMMITTER_EMAIL", "test@example.com"),
];

type Snapshot = BTreeMap<String, (Vec<u8>, u32)>;

struct Scratch {
    folder: tempfile::TempDir,
    workspace: Workspace,
    clean: Snapshot,
}

fn bash(folder: &Path, command: &str) -> bool {
    let mut bash = Command::new("timeout");
    bash.args(["-s", "KILL", "10", "bash", "-c", command]).current_dir(folder);
    bash.envs(GIT_SETTINGS)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .unwrap()
        .success()
}

/// Without git's index, whose cached file times it refreshes while it reads.
fn snapshot(root: &str) -> Snapshot {
    let entries = walkdir::WalkDir::new(root).into_iter().flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| {
        let name = path::from_native(entry.path()).split_off(root.len() + 1);
        let content = std::fs::read_link(entry.path())
            .map(|link| link.into_os_string().into_encoded_bytes())
            .or_else(|_| std::fs::read(entry.path()));
        (name, (content.unwrap_or_default(), entry.metadata().unwrap().permissions().mode()))
    });
    files.filter(|(name, _)| name != ".git/index").collect()
}

struct Trial {
    effects: Effects,
    named: BTreeSet<String>,
    changed: BTreeSet<String>,
    changed_git: bool,
}

impl Scratch {
    /// `more` is a line of bash that adds to the files.
    fn new(more: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        assert!(bash(
            folder.path(),
            &format!("set -e; mkdir first; cd first; {SET_UP}\n{more}\ncp -a . ../ws")
        ));
        let workspace = Workspace::new(&path::from_native(&folder.path().join("ws")));
        Self { clean: snapshot(&workspace.root), folder, workspace }
    }

    /// `run` carries out the command, which is given to the shell `tool`.
    fn try_out(&self, tool: &str, command: &str, run: impl FnOnce()) -> Trial {
        let workspace = &self.workspace;
        let arguments = json!({ "command": command });
        let call = Call { tool: tool.to_owned(), arguments, ..Call::default() };
        let effects = of_call(&call, Environment::of(workspace));
        let globs = Globs::new(&["**".to_owned()]).unwrap();
        let all = Cover { globs, roots: [workspace.real.clone()].into(), ..Cover::default() };
        let hits =
            effects.writes.iter().flat_map(|write| workspace.hits(&all, &write.target).unwrap());
        let mut named: BTreeSet<_> = hits.map(|hit| hit.name).collect();

        run();
        let after = snapshot(&workspace.root);
        // A folder of dependencies is named whole.
        let trees = effects.writes.iter().filter(|write| write.target.reach == Reach::Tree);
        if trees.map(|write| workspace.show(&write.target.path)).any(|tree| tree == "node_modules")
        {
            named.insert("node_modules/p/i.ts".to_owned());
        }
        named.retain(|name| self.clean.contains_key(name) || after.contains_key(name));
        let names = self.clean.keys().chain(after.keys());
        let differing = names.filter(|name| self.clean.get(*name) != after.get(*name)).cloned();
        let (in_git, changed): (BTreeSet<_>, _) =
            differing.partition(|name| name.contains(".git/"));
        if effects.has_side_effects() || after != self.clean {
            assert!(bash(self.folder.path(), "chmod -R u+rwx ws; rm -rf ws && cp -a first ws"));
        }
        Trial { effects, named, changed, changed_git: !in_git.is_empty() }
    }
}

/// What a run of drawn commands has shown.
#[derive(Default)]
struct Tally {
    rounds: usize,
    skipped: usize,
    changed: usize,
    /// The commands that skipped review and changed something.
    unreviewed: Vec<String>,
    /// Each changed file that was not named, after its command.
    missed: Vec<String>,
}

impl Tally {
    fn add(&mut self, command: &str, trial: &Trial) {
        self.rounds += 1;
        if !trial.effects.has_side_effects() {
            self.skipped += 1;
            if !trial.changed.is_empty() || trial.changed_git {
                self.unreviewed.push(command.to_owned());
            }
        }
        self.changed += trial.changed.len();
        let missed = trial.changed.difference(&trial.named);
        self.missed.extend(missed.map(|file| format!("{command}: {file}")));
    }

    fn judge(self) {
        let Self { rounds, skipped, changed, unreviewed, missed } = self;
        assert!(unreviewed.is_empty(), "these skip review:\n{}", unreviewed.join("\n"));
        let named = changed - missed.len();
        println!("{}", missed.join("\n"));
        println!(
            "{}",
            json!({ "rounds": rounds, "skipped": skipped, "changed": changed, "named": named })
        );
        assert!(skipped > rounds / 10 && changed > rounds / 10, "{skipped} {changed}");
        assert!(named * 100 >= changed * 98, "{named} of {changed}");
    }
}
