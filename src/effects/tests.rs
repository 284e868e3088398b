use std::process::Command;

use serde_json::{Value, json};

use super::powershell::CMDLETS;
use super::programs::table::Table;
use super::*;
use crate::sys::call::Call;
use crate::workspace::{Workspace, path};

fn effects_in(root: &str, tool: &str, arguments: Value) -> (Effects, String) {
    let workspace = Workspace::new(root);
    let call = Call { tool: tool.to_owned(), arguments, ..Call::default() };
    let effects = of_call(&call, Environment::of(&workspace));
    let mut writes: Vec<_> =
        effects.writes.iter().map(|write| workspace.show(&write.target.path).to_owned()).collect();
    writes.dedup();
    (effects, writes.join(" "))
}

/// A git repository with the files that the examples name, and a link that leads out of it.
fn scratch_project() -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let script = "mkdir src && echo a > a.txt && echo b > b.txt && echo a > src/x.ts && echo 'echo a' > s.sh \
        && echo '{\"a\":1,\"env\":{}}' > data.json && touch a.gz a.tar a.zip \
        && ln -s /etc link-out && git init -q && git add . \
        && git -c user.name=test -c user.email=test@example.com commit -qm first \
        && echo more >> b.txt";
    assert!(
        Command::new("bash").args(["-c", script]).current_dir(&folder).status().unwrap().success()
    );
    let root = path::from_native(folder.path());
    (folder, root)
}

/// Every example: its shell, what is expected of it, and its command with the paths that it writes.
fn examples() -> Vec<(&'static str, &'static str, String)> {
    let mut all = Vec::new();
    for row in Table::get().programs.iter().map(|program| &program.row) {
        assert!(!row.reviews.is_empty(), "{} has no example", row.names);
        all.extend(row.skips.iter().map(|command| ("bash", "skip", command.clone())));
        all.extend(row.reviews.iter().map(|command| ("bash", "review", command.clone())));
    }
    for (expected, command) in
        CMDLETS.iter().flat_map(|cmdlet| cmdlet.examples).map(|text| text.split_once(": ").unwrap())
    {
        all.push(("pwsh", expected, command.to_owned()));
    }
    all
}

fn cases() -> Vec<(&'static str, &'static str, String)> {
    let sections = include_str!("cases.txt")
        .split("\n\n[")
        .skip(1)
        .map(|section| section.split_once(']').unwrap());
    let lines = |(heading, body): (&'static str, &'static str)| {
        let (shell, expected) = heading.split_once(' ').unwrap();
        body.trim().lines().map(move |line| (shell, expected, line.replace('⏎', "\n")))
    };
    sections.flat_map(lines).collect()
}

#[cfg(unix)]
#[test]
fn every_example_and_case_has_the_effects_listed_for_it() {
    let (_folder, root) = scratch_project();
    let mut wrong = Vec::new();
    for (shell, expected, line) in examples().into_iter().chain(cases()) {
        let (command, listed) = line.split_once(" => ").unwrap_or((&line, ""));
        let (effects, writes) = effects_in(&root, shell, json!({ "command": command }));
        let right = match expected {
            "skip" => effects.concerns.is_empty(),
            "review" => {
                !effects.concerns.is_empty()
                    && (effects.concern(Why::Invisible).is_none() || !command.contains("<<"))
            }
            _ => effects.concern(Why::Invisible).is_some(),
        };
        if !right || writes != listed {
            wrong.push(format!(
                "{shell} {expected} {line:?}: writes {writes:?}, {:?}",
                effects.concerns.first()
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[cfg(unix)]
#[test]
#[ignore = "needs pwsh and Python"]
fn running_the_read_only_examples_changes_nothing() {
    use std::collections::BTreeMap;
    use std::process::Stdio;

    use crate::workspace::disk;

    let (_folder, root) = scratch_project();
    let pack = "gzip -c a.txt > a.gz && tar cf a.tar a.txt && python3 -m zipfile -c a.zip a.txt";
    assert!(Command::new("bash").args(["-c", pack]).current_dir(&root).status().unwrap().success());
    // git refreshes the cached file times in its index while it reads.
    let state = || -> BTreeMap<_, _> {
        let entries = walkdir::WalkDir::new(&root)
            .into_iter()
            .map(|entry| path::from_native(entry.unwrap().path()));
        entries
            .filter(|file| !file.ends_with(".git/index"))
            .map(|file| {
                (
                    file.clone(),
                    (
                        std::fs::read(&file).ok(),
                        disk::stamp(&file).filter(|_| disk::is_file(&file)),
                    ),
                )
            })
            .collect()
    };
    let before = state();
    let skips = |wanted| {
        examples()
            .into_iter()
            .filter(move |(shell, expected, _)| (*shell, *expected) == (wanted, "skip"))
    };
    let run = |argv: &[&str]| {
        Command::new(argv[0])
            .args(&argv[1..])
            .current_dir(&root)
            .stdin(Stdio::null())
            .output()
            .unwrap()
    };
    let mut succeeded = 0;
    for (_, _, command) in skips("bash") {
        succeeded += usize::from(run(&["bash", "-c", &command]).status.success());
        assert!(state() == before, "{command}");
    }
    // The rest name programs that a machine need not have, or answer with exit code 1.
    assert!(succeeded * 4 > skips("bash").count() * 3, "{succeeded}");
    let script: String = skips("pwsh")
        .map(|(_, _, command)| format!("Set-Location '{root}'; {command}\n"))
        .collect();
    let said = run(&[
        "pwsh",
        "-NoProfile",
        "-Command",
        &format!("$ErrorActionPreference = 'Stop'\n{script}"),
    ]);
    assert!(said.status.success(), "{}", String::from_utf8_lossy(&said.stderr));
    assert!(state() == before);
}

#[test]
fn host_tools_have_their_effects() {
    let patch = "*** Begin Patch\n*** Update File: a.ts\n*** Move to: b.ts\n@@\n-a\n+b\n*** Add File: c.ts\n+c\n*** End Patch";
    for (tool, arguments, reviewed, written) in [
        ("read", json!({ "file_path": "src/x.ts" }), false, ""),
        ("read", json!({ "file_path": "../x" }), true, ""),
        ("glob", json!({ "pattern": "**/*.ts" }), false, ""),
        ("glob", json!({ "pattern": "../**/*.ts" }), true, ""),
        ("grep", json!({ "pattern": "/etc", "path": "src" }), false, ""),
        ("todo_write", json!({}), false, ""),
        ("write", json!({ "file_path": "src/ui/../core/x.ts" }), true, "src/core/x.ts"),
        ("write", json!({ "file_path": 7 }), true, ""),
        ("str_replace_editor", json!({ "command": "view", "path": "/ws/a" }), false, ""),
        ("str_replace_editor", json!({ "command": "insert", "path": "/ws/a" }), true, "a"),
        ("apply_patch", json!({ "input": patch }), true, "a.ts b.ts c.ts"),
        ("bash", json!({ "command": "rm x.ts", "workdir": "src" }), true, "src/x.ts"),
        ("bash", json!({ "command": "ls", "workdir": ".." }), true, ""),
        ("bash", json!(null), true, ""),
        ("terminal_send", json!({ "text": "ls" }), true, ""),
        (
            "desktop",
            json!({ "actions": [{ "action": "screenshot" }, { "action": "move" }] }),
            false,
            "",
        ),
        (
            "desktop",
            json!({ "actions": [{ "action": "screenshot" }, { "action": "click" }] }),
            true,
            "",
        ),
        ("web_fetch", json!({}), true, ""),
        ("subagent", json!({}), true, ""),
        ("a_tool_from_elsewhere", json!({}), true, ""),
    ] {
        let (effects, writes) = effects_in("/ws", tool, arguments.clone());
        assert_eq!(
            (!effects.concerns.is_empty(), writes.as_str()),
            (reviewed, written),
            "{tool} {arguments}"
        );
    }
}

#[test]
fn windows_paths_are_understood_on_every_platform() {
    for (command, reviewed, written) in [
        (r"Get-Content C:\ws\src\x.ts", false, ""),
        (r"Get-Content c:/ws/src/x.ts", false, ""),
        (r"Get-Content C:\ws2\x.ts", true, ""),
        (r"Get-Content D:\ws\x.ts", true, ""),
        (r"cd C:\ws\src; RG.EXE todo", false, ""),
        (r"Set-Content 'C:\WS\src\X.ts' a", true, "src/X.ts"),
        (r"ri \ws\src\ui\..\x.ts", true, "src/x.ts"),
    ] {
        let (effects, writes) = effects_in(r"C:\ws", "pwsh", json!({ "command": command }));
        assert_eq!(
            (!effects.concerns.is_empty(), writes.as_str()),
            (reviewed, written),
            "{command}"
        );
    }
    for command in ["rm /c/ws/a.ts", "wsl rm /mnt/c/ws/a.ts", "cd /cygdrive/c/ws && rm a.ts"] {
        assert_eq!(
            effects_in(r"C:\ws", "bash", json!({ "command": command })).1,
            "a.ts",
            "{command}"
        );
    }
}

#[test]
fn runaway_commands_are_reviewed_and_never_reach_a_deadline() {
    let nest =
        |open: &str, close: &str, depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
    for command in [
        "rm a <<''\t".to_owned(),
        "rm a <<''\t\\".to_owned(),
        "echo 99999999999>f".to_owned(),
        "ls ~99999999999999999999".to_owned(),
        format!("echo {}", nest("${a[", "]}", 8)),
        "(".repeat(30),
        "case a in a) ".repeat(20),
        format!("echo {}", "$(".repeat(20)),
        nest("( ", "; a )", 30),
        nest("{ ", "; }", 50_000),
        nest("if ", "; then a; fi", 10_000),
        format!("rm {}", "{a,b}".repeat(40)),
        format!("a=aaaa; {}rm $a", "a=$a$a; ".repeat(60)),
        format!("{}rm a", "eval ".repeat(5000)),
        format!("{}rm a", "env ".repeat(50_000)),
        nest("for a in 1 2 3 4 5 6 7 8 9; do ", "; done", 20),
        "a".repeat(1 << 20),
    ] {
        let (effects, _) = effects_in("/ws", "bash", json!({ "command": command }));
        let shown = crate::sys::text::cut(&command, 60);
        assert!(!effects.concerns.is_empty(), "{shown}");
        assert!(
            !matches!(effects.exceeded, Some(LimitExceeded::Deadline | LimitExceeded::Busy)),
            "{shown}"
        );
    }
}

#[test]
fn a_write_is_found_however_it_is_wrapped() {
    let wrappers = [
        "( @ )",
        "{ @; }",
        "ls && @",
        "false || @",
        "ls | { @; }",
        "echo \"$( @ )\"",
        "cat <( @ )",
        "if true; then @; fi",
        "for i in 1 2; do @; done",
        "while true; do @; done",
        "x=$( @ )",
        "ls\n@",
        "echo ${x:-$( @ )}",
        "bash -c #",
        "eval #",
        "timeout 5 sh -c #",
    ];
    let writes = [
        "rm a.txt",
        "echo x > a.txt",
        "sed -i s/a/b/ a.txt",
        "tee a.txt",
        "cp b.txt a.txt",
        "cd src/.. && touch a.txt",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let mut command = random.choice(writes).unwrap().to_owned();
        for _ in 0..random.usize(1..4) {
            let wrapper = random.choice(wrappers).unwrap();
            command =
                wrapper.replace('#', &shlex::try_quote(&command).unwrap()).replace('@', &command);
        }
        let (effects, found) = effects_in("/ws", "bash", json!({ "command": command }));
        assert!(
            found == "a.txt" && effects.has_side_effects(),
            "{command}: {found:?} {:?}",
            effects.concerns
        );
    }
}
