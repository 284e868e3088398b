//! Bash commands. `DIFFERENTIAL_ROUNDS` sets how many are drawn from the tables.

use std::path::Path;

use fastrand::Rng;

use super::{Scratch, Tally, Trial, bash};
use crate::effects::programs::table::{Effect, Operands, Program, Table};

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

fn try_out(scratch: &Scratch, command: &str) -> Trial {
    scratch.try_out("bash", command, || {
        bash(Path::new(&scratch.workspace.root), command);
    })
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
    let (scratch, mut wrong) = (Scratch::new(""), Vec::new());
    for command in EXACT.trim().lines() {
        let Trial { named, changed, .. } = try_out(&scratch, command);
        if named != changed {
            wrong.push(format!("{command}\n  named {named:?}\n  changed {changed:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn drawn_commands_change_what_their_effects_say() {
    let rounds = std::env::var("DIFFERENTIAL_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap());
    let (scratch, programs, mut random) = (Scratch::new(""), programs(), Rng::with_seed(1));
    // Most programs only read, so those that write are drawn as often as all the rest.
    let writers: Vec<_> =
        programs.iter().copied().filter(|(_, one)| one.row.skips.is_empty()).collect();
    let mut tally = Tally::default();
    for _ in 0..rounds {
        let pool = if random.bool() { &writers } else { &programs };
        let (name, program) = *random.choice(pool).unwrap();
        let command = draw(&mut random, name, program);
        let mut trial = try_out(&scratch, &command);
        // A switch is no write, so long as it keeps the uncommitted work.
        let is_switch = matches!(name, "git switch" | "git checkout");
        if is_switch && trial.effects.writes.is_empty() && trial.effects.has_side_effects() {
            assert!(!trial.changed.contains("src/core/b.ts"), "{command}");
            trial.changed.clear();
        }
        tally.add(&command, &trial);
    }
    tally.judge();
}
