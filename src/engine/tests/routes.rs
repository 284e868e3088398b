//! Hard rules and critical paths hold by each ordinary route, and let harmless calls by.

use serde_json::{Value, json};

use super::agent::{Agent, bash, script, tool, write};
use super::dry_runs::decision;

const FILE: &str = ".dsh/guard.yml";
const WRITE_RULE: &str = "rules: [{ deny: write, match: src/core/**, reason: Ours. }]";

/// A repository in which src/core/b.ts has uncommitted work, and src/core/u.ts is untracked.
fn project(rules: &str) -> Agent {
    let agent =
        Agent::new(json!({}), &[(FILE, rules), (".gitignore", ".env\ndist\nnode_modules\n")]);
    agent.set_prompts(true);
    let files = "src/core/a.ts src/core/b.ts src/core/p.py src/ui/v.ts lib/l.py new/src/core/a.ts \
        .env .env.example db/q.sql ci/prod.env node_modules/p/q.sql apps/api/i.ts";
    for name in files.split_whitespace() {
        agent.save(name, "old\n");
    }
    agent.sh("git init -q -b main && git add . && git commit -qm one && git branch topic");
    agent.sh("echo dirty >> src/core/b.ts; echo u > src/core/u.ts");
    agent
}

/// Each line is a shell command. None is run.
fn assert_all(agent: &mut Agent, expected: &str, commands: &str) {
    let lines = commands.trim().lines().map(|line| line.trim().replace('⏎', "\n"));
    let wrong: Vec<_> = lines.filter(|line| decision(agent, &bash(line)) != expected).collect();
    assert!(wrong.is_empty(), "not `{expected}`:\n{}", wrong.join("\n"));
}

const WRITES: &str = r#"
    git reset --hard
    git checkout -f topic
    git stash -u
    git stash push src/core/b.ts
    git clean -fd
    git checkout -- '*.ts'
    find src -name '*.ts' -not -path '*/node_modules/*' -exec sed -i s/a/b/ {} +
    find . -path './src/core/*' -delete
    find src -perm 644 -delete
    grep -rl old src | xargs sed -i s/a/b/
    rg -l old -t ts | xargs -I{} sed -i s/a/b/ {}
    fd -e ts -x sed -i s/a/b/ {}
    for f in $(git ls-files); do rm "$f"; done
    cp -r new/. .
    cp -a new/src .
    rsync -a --delete lib/ src/
    cd lib && cd "$(git rev-parse --show-toplevel)" && sed -i s/a/b/ src/core/a.ts
    wsl rm -rf src/core
    prettier --write src
    pnpm prettier --write "src/**/*.ts"
    uvx ruff@0.6 format .
    npx eslint --fix
    pwsh -c 'gci src -Recurse -Include *.ts,*.js | ri'
    python3 -c "open('src/core/a.ts', 'w').write('x')"
    python3 -c "import os, sys; os.remove(sys.argv[1])" src/core/a.ts
    python3 - <<'E'⏎from pathlib import Path⏎(Path('src') / 'core/a.ts').write_text('')⏎E
    python3 -c "d = 'src/' + 'core'⏎for n in ['a', 'b']:⏎  open(f'{d}/{n}.ts', 'w')"
    python3 -c "import shutil as s; s.rmtree('src')"
    python3 -c "import pathlib; [p.unlink() for p in pathlib.Path('src').rglob('*.ts')]"
    python3 -c "import subprocess; subprocess.run(['rm', 'a.ts'], cwd='src/core')"
    node -e "require('fs').writeFileSync('src/core/a.ts', '')"
    node -e "const { rm } = require('node:fs/promises'); const d = 'src'; rm(path.join(d, 'core'))"
    node --input-type=module <<'E'⏎import f from 'fs'⏎f.unlinkSync('src/core/a.ts')⏎E
    node -e 'for (const n of ["a"]) fs.unlinkSync(`src/core/${n}.ts`)'
    python3 -c "def fix(p): fix(p); open(p, 'w')⏎fix('src/%s/{}.ts'.format('a') % 'core')"
    python3 -c "import fileinput; fileinput.input('src/core/a.ts', inplace=True)"
    node -e "const fix = (p) => fs.writeFileSync(p, ''); fix('src/core/a.ts')"
    bun -e "import('fs').then((f) => f.rmSync('src/core'))"
    find src -name '*.ts' | tr '\n' '\0' > list; xargs -0 rm < list
    cat > fix.py <<'E'⏎with open('src/core/a.ts', mode='a') as f: pass⏎E⏎python3 fix.py
    echo 'rm src/core/a.ts' > fix.sh && bash fix.sh
"#;

const HARMLESS: &str = r#"
    git checkout -- src/ui src/core/a.ts
    git checkout topic
    git pull --rebase
    git merge topic
    git stash push src/ui
    git clean -fd lib
    find src -name '*.ts' -not -path 'src/core/*' -exec sed -i s/a/b/ {} +
    find . -name '*.orig' -delete
    grep -rl nothing src | xargs sed -i s/a/b/
    ls lib/* | head -1 | xargs rm
    cp -r lib/. .
    cp -r src /tmp/backup
    prettier --write src/ui
    prettier --write "**/*.md"
    prettier --check src
    ruff format --exclude core .
    gofmt -w .
    python3 -c "print(open('src/core/a.ts').read().replace('src/core/a.ts', 'x'))"
    python3 -c "p = 'src/core/a.ts'⏎def save(p): open(p, 'w')"
    node -e "fs.copyFileSync('src/core/a.ts', 'copy.ts')"
"#;

#[test]
fn a_covered_file_is_refused_by_each_route_and_nothing_else_is() {
    for rules in [WRITE_RULE, "criticalPaths: src/core/**"] {
        let mut agent = project(rules);
        assert_all(&mut agent, "deny", WRITES);
        assert_all(&mut agent, "allow", HARMLESS);
        agent.save(".prettierignore", "core\n");
        agent.sh("git add . && git commit -qm two");
        let now_harmless =
            "git reset --hard\ngit checkout -f topic\ngit stash -u\nprettier -w '**/*.ts'";
        assert_all(&mut agent, "allow", now_harmless);
        agent.sh("git sparse-checkout set .dsh lib");
        assert_all(&mut agent, "allow", "git reset --hard");
    }
}

#[test]
fn a_secret_is_not_read_and_its_name_is_no_secret() {
    let mut agent =
        project("rules: [{ deny: read, match: ['**/.env*', '**/*.env'], except: .env.example }]");
    let reads = r#"
        find . -maxdepth 2 -name '.env*' -exec cat {} +
        git grep K -- '*.env'
        grep -r K --include='.env*' .
        rg K -g .env
        ls -A | xargs cat
        cp -r ci /tmp/ci
        tar czf /tmp/all.tgz .
        python3 -c "print(open('.env').read())"
    "#;
    assert_all(&mut agent, "deny", reads);
    let looks = r"
        test -f .env && [[ -s .env ]]
        ls -la .env; stat .env; du .env
        git check-ignore .env; git status .env
        find . -name '.env*'; git log -- .env
        cat .env.example
        find src -type f | xargs wc -l
        grep -r K --include='.env*' src
        tar czf /tmp/all.tgz --exclude='*.env' .
        pwsh -c 'Test-Path .env; gci -Recurse -Include *.ts,*.js | sls K'
    ";
    assert_all(&mut agent, "allow", looks);
}

#[test]
fn dependencies_are_covered_only_by_a_glob_that_names_them() {
    let mut agent = project("criticalPaths: ['**/*.sql']");
    assert_all(
        &mut agent,
        "allow",
        "rm -rf node_modules\nrm -rf node_modules/*\ngit clean -fdx node_modules",
    );
    assert_all(&mut agent, "deny", "rm -rf db");
    agent.save(FILE, "criticalPaths: ['**/node_modules/*/*.sql']");
    assert_all(&mut agent, "deny", "rm -rf node_modules");
}

#[test]
fn a_rule_on_a_command_knows_its_flags() {
    let mut agent = project(
        "rules:\n- deny: run\n  match: git push --force, git commit --no-verify, rm -rf, npm publish\n  \
         except: [npm publish --dry-run]\n- { ask: run, match: git push }",
    );
    let denied = "git push -f\ngit push o +main\ngit -C x push -uf o\ngit commit -anm x\nrm --force --recursive x\nnpm publish $X";
    assert_all(&mut agent, "deny", denied);
    assert_all(&mut agent, "ask", "git push --force-with-lease\ngit \"$VERB\" origin");
    let harmless = r#"
        git -C "$REPO" log -1
        git --no-pager stash push lib
        git commit -mnote
        git commit -m -n
        rm -f -- -r
        npm publish --dry-run
    "#;
    assert_all(&mut agent, "allow", harmless);
}

#[test]
fn another_tools_paths_meet_the_rules_by_its_name() {
    let mut agent =
        project("rules: [{ deny: write, match: src/core }, { deny: read, match: .env }]");
    let file = "src/core/a.ts";
    let cases: [(&str, Value, &str); 10] = [
        ("mcp__fs__write_file", json!({ "path": file }), "deny"),
        ("batch_edit", json!({ "edits": [{ "path": "a" }, { "filePath": file }] }), "deny"),
        ("mcp__fs__move_file", json!({ "source": file, "destination": "x" }), "deny"),
        ("deleteFiles", json!({ "paths": ["src"] }), "deny"),
        ("mcp__write__read_file", json!({ "path": file }), "allow"),
        ("mcp__fs__copy_file", json!({ "source": file, "destination": "x" }), "allow"),
        ("summarise", json!({ "path": file }), "allow"),
        ("summarise", json!({ "files": [".env"] }), "deny"),
        (
            "mcp__fs__get_file",
            json!({ "uri": format!("file://{}/.env", agent.root().display()) }),
            "deny",
        ),
        ("create_issue", json!({ "title": file, "target": file }), "allow"),
    ];
    for (name, arguments, expected) in cases {
        assert_eq!(
            decision(&mut agent, &tool(name, arguments.clone())),
            expected,
            "{name} {arguments}"
        );
    }
}

#[test]
fn a_script_is_looked_into_only_if_the_agent_wrote_it() {
    let code = "import os\nos.remove(os.path.join(os.path.dirname(__file__), 'src/core/a.ts'))\n";
    let mut agent = project(WRITE_RULE);
    agent.save("build.py", code);
    agent.call(write("fix.py", code));
    assert_all(&mut agent, "deny", "python3 fix.py\ncd lib && ../fix.py");
    assert_all(&mut agent, "allow", "python3 build.py");
}

#[test]
fn rules_follow_the_project_into_subfolders_and_worktrees() {
    let mut agent = project("rules: [{ deny: write, match: [src/core, apps/api/i.ts] }]");
    agent.save("apps/.dsh/guard.yml", "criticalPaths: api/own.ts");
    agent.save("apps/api/own.ts", "");
    let added = agent.call(bash("git worktree add -q .worktrees/t topic"));
    assert_eq!(added.notices, "");
    assert_all(&mut agent, "deny", "rm .worktrees/t/src/core/a.ts");
    assert_all(&mut agent, "allow", "rm .worktrees/t/src/ui/v.ts\nrm apps/api/own.ts");
    agent.starts_in = "apps/api";
    assert_all(&mut agent, "deny", "rm i.ts\nrm own.ts\nrm ../../src/core/a.ts");
    assert_all(&mut agent, "allow", "mkdir -p src/core");
    assert_all(&mut agent, "ask", "rm ../../.dsh/guard.yml");
    agent.starts_in = ".worktrees/t";
    agent.sh("rm -r .worktrees/t/.dsh");
    assert_all(&mut agent, "deny", "rm src/core/a.ts");
}

#[test]
fn rules_work_as_people_type_them_or_name_the_cure() {
    let mut agent = project("");
    let rule = |typed: &str| format!("rules:\n  - deny: write\n    match: {typed}\n");
    for typed in [
        "dist/**, a.json",
        "[dist/**，a.json]",
        "[“dist/**”, ‘a.json’]",
        "【dist/**、a.json】",
        "|\n      dist/**\n      # built\n      a.json",
        "dist/** a.json",
        "'{dist,a.json}'",
        "dist, [a,c].json",
    ] {
        agent.save(FILE, rule(typed));
        assert_all(&mut agent, "deny", "touch dist/x\ntouch a.json");
        assert_all(&mut agent, "allow", "touch b.json");
    }
    agent.save(FILE, rule("a,b.txt"));
    assert_all(&mut agent, "deny", "touch a,b.txt");
    for (text, cure) in [
        (rule("**/x"), "line 3 has a glob that starts with `*`"),
        (rule("[a, *.sql]"), "Put it in quotes: '*.sql'"),
        (rule("[dist, !dist/keep]"), "`except:`"),
        (rule("['!dist/keep']"), "`except:`"),
        (rule("\n      - dist\n      - !dist/keep"), "`except:`"),
        (rule("a").replace("deny:", "deny："), "line 2 has a full-width colon"),
        (rule("a").replace("match: ", "match:"), "no space after `match:`"),
        (rule("a").replace("  - ", "\t- "), "line 2 is indented with a tab"),
        (rule("a").repeat(2), "line 4 has a second `rules:`"),
    ] {
        let mut agent = Agent::new(json!({}), &[(FILE, &text)]);
        let reply = agent.call(bash("touch x"));
        assert!(reply.kind == "deny" && reply.reason.contains(cure), "{text}: {reply:?}");
    }
}

#[test]
fn what_gets_through_is_told_once_a_turn_and_a_build_is_only_logged() {
    let mut agent =
        project("rules: [{ deny: write, match: [src/core, dist, yarn.lock], reason: Ours. }]");
    agent.save("yarn", "echo $RANDOM >> yarn.lock; mkdir -p dist; echo 1 > dist/a");
    assert_eq!(agent.call(bash("chmod +x yarn; ./yarn")).notices, "");
    let told = agent.call(script("echo 1 >> src/core/a.ts")).notices;
    assert!(
        ["src/core/a.ts", "Ours.", "strict_undo"].iter().all(|part| told.contains(part)),
        "{told}"
    );
    assert!(!agent.call(script("echo 2 >> src/core/a.ts")).notices.contains("Ours."));
    agent.hear(json!({ "type": "turnStart", "turn": 7 }));
    assert!(agent.call(script("echo 3 >> src/core/a.ts")).notices.contains("Ours."));
    let logged = agent.close_and_find("protected-change");
    let paths: Vec<_> = logged.iter().map(|entry| entry["paths"].clone()).collect();
    let expected = ["dist/a", "yarn.lock", "src/core/a.ts", "src/core/a.ts", "src/core/a.ts"];
    assert_eq!(paths, expected.map(|path| json!([path])));
}

#[test]
fn a_protected_file_changed_with_no_pass_is_open_until_it_is_back() {
    let mut agent = project("criticalPaths: src/core");
    assert!(agent.call(script("echo 1 >> src/core/a.ts")).notices.contains("strict_undo"));
    assert!(agent.guard("").contains("Open problem"));
    assert_eq!(agent.use_tool("strict_undo", json!({}))["ok"], true);
    assert!(!agent.guard("").contains("Open problem"));
}
