//! Runs commands in a scratch repository, and compares what they change with their effects.
//! `DIFFERENTIAL_ROUNDS` sets how many are drawn from the tables.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use fastrand::Rng;
use serde_json::json;

use super::programs::table::{Effect, Operands, Program, Table};
use super::{Effects, Environment, of_call};
use crate::sys::call::Call;
use crate::workspace::globs::Globs;
use crate::workspace::{Cover, Reach, Workspace, path};

/// Two commits, a branch and a stash; then changes of each kind, staged and not.
const SET_UP: &str = "
    git init -q -b main . && mkdir -p src/core docs new/src/core node_modules/p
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

/// For these, the effects name the files that change and no others.
const EXACT: &str = r#"
git reset --hard
git reset --hard HEAD~1
git reset --hard v1
git reset --hard ${X:-HEAD}
git status; git reset --keep HEAD^
git reset --soft HEAD~1
git add -A && git reset --hard
git checkout -f topic
git switch --discard-changes topic
git checkout .
git checkout -- '*.ts'
git checkout -- *.txt
git checkout topic -- src
git checkout HEAD -- . ':!src'
git checkout -b other
git -C src restore :/
git restore --source=topic --staged --worktree docs
git restore --staged .
git diff --name-only | xargs git checkout --
git checkout-index -fa
git stash
git stash -u
git stash -k
git stash push src/core/b.ts
git stash push -u -m wip -- src/core
git stash apply
git stash pop 'stash@{0}'
git clean -f
git clean -fd
git clean -fd -e loose
git clean -fX src
cd src && git clean -fdx
git rm -rf src/core
git rm -f '*.md'
git status; git revert --no-commit HEAD
cd src && cd "$(git rev-parse --show-toplevel)" && sed -i s/old/new/ src/core/a.ts
find src -name '*.ts' -not -path '*/core/*' -exec sed -i 's/$/!/' {} +
find . -path './src/core/*' -delete
find . -path ./src -prune -o -name '*.txt' -print | xargs rm
find . -maxdepth 2 \( -iname '*.MD' -o -name '*.js' \) -type f -delete
find . -name '*.txt' -mtime +30 -delete
find . -name '*.txt' -size -1 -delete
find . -maxdepth 1 -type f -empty -delete
find src -type d -name core -prune -exec rm -r {} \;
find src docs -name '*.md' | while read -r f; do rm "$f"; done
find src -name '*.js' -exec cp {} docs \;
find src -name '*.js' -exec cp {} {}.bak \;
find src -type f | grep -v core | xargs rm
grep -rl old src | xargs sed -i s/old/new/
grep -rlE 'dirty|two' --exclude-dir=docs --include='*.ts' . | xargs rm
sed -i s/old/new/ $(grep -l 'old\|none' src/*.ts)
git ls-files 'src/*.js' | xargs rm
git ls-files -o --exclude-standard src | xargs rm
git grep -l two | xargs rm
git diff --cached --name-only | xargs rm
ls *.txt | grep a | xargs rm
cp -r new/. .
cp -a new/src .
cp new/*.txt docs
mv new/src/core docs
gzip -kr docs *.txt
xxd -r -ps /dev/null out; touch out
sh -c 'printf x > "$1"' _ out
echo 'rm a.txt' > /dev/null
"#;

/// `@` is a command from the tables.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "@", "@", "@", "@", "( @ )", "true && @", "@ | cat", "@ > out", "env LC_ALL=C @", "timeout 5 @",
    "nice @", "command @", "for i in 1; do @; done", "if true; then @; fi", "x=$( @ )", "sh -c #",
    "eval #", "echo a.txt | xargs @", "find src -name '*.ts' -exec @ {} +", "cd src; @",
    "git ls-files '*.ts' | xargs @", "grep -rl old src | xargs -I{} @ {}",
];
#[rustfmt::skip]
const PATHS: &[&str] = &[
    "a.txt", "b.txt", "src", "src/core", "src/core/b.ts", "docs/", "new/.", "*.txt", "src/*.ts",
    "'*.ts'", "p.gz", "p.tar", "out", "x.ts",
];
const VALUES: &[&str] = &["1", "2", "a", "HEAD", "s/old/new/"];
/// They wait for a person or for ever, use the network, or change the machine.
#[rustfmt::skip]
const NOT_RUN: &[&str] = &[
    "less", "more", "ed", "ex", "vi", "vim", "nano", "scp", "venv", "virtualenv", "uv venv",
    "cargo new", "tail", "hostname", "apply_patch", "sponge",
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
    bash.envs([
        ("GIT_CONFIG_GLOBAL", "/dev/null"),
        ("GIT_CONFIG_NOSYSTEM", "1"),
        ("GIT_EDITOR", "true"),
    ]);
    for role in ["AUTHOR", "COMMITTER"] {
        bash.env(format!("GIT_{role}_NAME"), "test")
            .env(format!("GIT_{role}_EMAIL"), "test@example.com");
    }
    bash.stdin(Stdio::null())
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
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        assert!(bash(
            folder.path(),
            &format!("set -e; mkdir first; cd first; {SET_UP}; cp -a . ../ws")
        ));
        let workspace = Workspace::new(&path::from_native(&folder.path().join("ws")));
        Self { clean: snapshot(&workspace.root), folder, workspace }
    }

    fn try_out(&self, command: &str) -> Trial {
        let workspace = &self.workspace;
        let arguments = json!({ "command": command });
        let call = Call { tool: "bash".to_owned(), arguments, ..Call::default() };
        let effects = of_call(&call, Environment::of(workspace));
        let globs = Globs::new(&["**".to_owned()]).unwrap();
        let all = Cover { globs, roots: [workspace.real.clone()].into(), ..Cover::default() };
        let hits =
            effects.writes.iter().flat_map(|write| workspace.hits(&all, &write.target).unwrap());
        let mut named: BTreeSet<_> = hits.map(|hit| hit.name).collect();

        bash(Path::new(&workspace.root), command);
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
        if effects.has_side_effects() {
            assert!(bash(self.folder.path(), "chmod -R u+rwx ws; rm -rf ws && cp -a first ws"));
        }
        Trial { effects, named, changed, changed_git: !in_git.is_empty() }
    }
}

/// The programs of the tables that work on files and are installed.
fn programs() -> Vec<(&'static str, &'static Program)> {
    use Operands::*;
    let works_on_files = |program: &&Program| {
        let is_opaque = matches!(program.row.effect, Some(Effect::Network))
            || (matches!(program.row.effect, Some(Effect::Runs))
                && program.row.operands != WorkTree);
        #[rustfmt::skip]
        let takes_paths = matches!(
            program.row.operands,
            Read | Browse | List | Search | ReadWrite | Write | Touch | MakeFolder | Remove | Copy
                | Move | Link | Compress | Decompress | Sed | Pathspec | WorkTree | Change | Tar
        );
        takes_paths && !is_opaque
    };
    let rows = Table::get().programs.iter().filter(works_on_files);
    let named =
        rows.flat_map(|program| program.row.names.split(", ").map(move |name| (name, program)));
    let is_there = |name: &str| which::which(name.split(' ').next().unwrap()).is_ok();
    named.filter(|(name, _)| !NOT_RUN.contains(name) && is_there(name)).collect()
}

fn draw(random: &mut Rng, name: &str, program: &Program) -> String {
    let mut words = vec![name.replace(" (none)", "")];
    let marks = program.marks();
    let mut can_bundle = false;
    for _ in 0..random.usize(..4) {
        let Some(&(flag, mark)) = random.choice(&marks) else { break };
        let (flag, is_long) = (flag.replace('#', "1"), flag.starts_with("--"));
        match words.last_mut().filter(|_| can_bundle && !is_long && random.bool()) {
            Some(bundle) => bundle.push_str(&flag[1..]),
            None => words.push(flag),
        }
        can_bundle = mark.is_none() && !is_long;
        let value = match mark {
            Some('<' | '>' | '@' | '*') => *random.choice(PATHS).unwrap(),
            // Now and then the value is left out, so that the next flag stands in its place.
            Some('=') if random.u8(..8) > 0 => *random.choice(VALUES).unwrap(),
            _ => continue,
        };
        match words.last_mut().filter(|_| random.bool()) {
            Some(last) => last.push_str(&format!("{}{value}", if is_long { "=" } else { "" })),
            None => words.push(value.to_owned()),
        }
    }
    if matches!(program.row.operands, Operands::Sed | Operands::Search) {
        words.push("s/old/new/".to_owned());
    } else if name.starts_with("git") && random.u8(..3) == 0 {
        words.push(random.choice(["HEAD", "HEAD~1", "topic", "--"]).unwrap().to_owned());
    }
    words.extend((0..random.usize(..3)).map(|_| (*random.choice(PATHS).unwrap()).to_owned()));
    let command = words.join(" ");
    let wrapper = random.choice(WRAPPERS).unwrap();
    wrapper.replace('@', &command).replace('#', &shlex::try_quote(&command).unwrap())
}

#[test]
fn git_and_sets_of_files_name_what_changes_and_no_more() {
    let (scratch, mut wrong) = (Scratch::new(), Vec::new());
    for command in EXACT.trim().lines() {
        let Trial { named, changed, .. } = scratch.try_out(command);
        if named != changed {
            wrong.push(format!("{command}\n  named {named:?}\n  changed {changed:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn drawn_commands_change_what_their_effects_say() {
    let rounds = std::env::var("DIFFERENTIAL_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap());
    let (scratch, programs, mut random) = (Scratch::new(), programs(), Rng::with_seed(1));
    // Most programs only read, so those that write are drawn as often as all the rest.
    let writers: Vec<_> =
        programs.iter().copied().filter(|(_, one)| one.row.skips.is_empty()).collect();
    let (mut skipped, mut changed, mut missed) = (0, 0, Vec::new());
    for _ in 0..rounds {
        let pool = if random.bool() { &writers } else { &programs };
        let (name, program) = *random.choice(pool).unwrap();
        let command = draw(&mut random, name, program);
        let trial = scratch.try_out(&command);
        if !trial.effects.has_side_effects() {
            assert!(trial.changed.is_empty() && !trial.changed_git, "skips review: {command}");
            skipped += 1;
        }
        // A switch is no write, so long as it keeps the uncommitted work.
        if matches!(name, "git switch" | "git checkout") && trial.effects.writes.is_empty() {
            assert!(!trial.changed.contains("src/core/b.ts"), "{command}");
            continue;
        }
        changed += trial.changed.len();
        missed.extend(
            trial.changed.difference(&trial.named).map(|file| format!("{command}: {file}")),
        );
    }
    let named = changed - missed.len();
    println!(
        "{}",
        json!({ "rounds": rounds, "skipped": skipped, "changed": changed, "named": named })
    );
    assert!(skipped > rounds / 10 && changed > rounds / 10, "{skipped} {changed}");
    assert!(named * 100 >= changed * 98, "{named} of {changed}:\n{}", missed.join("\n"));
}
