//! Rules and checks as people on Windows write them, against the commands that agents run there.

use serde_json::{Value, json};

use super::agent::{Agent, tool, write};
use super::dry_runs::decision;

const FILES: [(&str, &str); 6] = [
    ("deploy.ps1", "1"),
    ("scripts/wipe.py", ""),
    ("build/a.js", ""),
    ("build/core/a.js", ""),
    ("src/core/kept.js", ""),
    ("src/core/.env.local", ""),
];

fn under(rule: &str) -> Agent {
    let rules = format!("rules: [{rule}]");
    Agent::new(json!({}), &[&[(".dsh/guard.yml", &*rules)], &FILES[..]].concat())
}

/// The kind of the decision. Nothing is run.
fn decide(agent: &mut Agent, command: &str) -> String {
    decision(agent, &tool("pwsh", json!({ "command": command })))
}

/// Each row has a pattern, the commands that it refuses and those that it passes, parted by ` ;; `.
fn hold(effect: &str, rows: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (pattern, refused, passed) in rows {
        let mut agent = under(&format!("{{deny: {effect}, match: '{pattern}'}}"));
        for (commands, expected) in [(refused, "deny"), (passed, "allow")] {
            for command in commands.split(" ;; ") {
                let command = command.replace("ROOT", agent.root().to_str().unwrap());
                let kind = decide(&mut agent, &command);
                if kind != expected {
                    wrong.push(format!("{pattern}: {kind} {command}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_program_is_known_by_either_slash() {
    let deploys = r"./deploy.ps1 ;; .\deploy.ps1 -Prod ;; & ./deploy.ps1 ;; . ./deploy.ps1 ;; ./deploy ;; git pull && ./deploy.ps1 ;; if ($a) {./deploy.ps1} ;; $a = ./deploy.ps1 ;; cd src; ../deploy.ps1 ;; & $PSScriptRoot/../x; /opt/deploy.ps1";
    hold(
        "run",
        &[
            ("./deploy.ps1", deploys, "Get-Content ./deploy.ps1 ;; echo './deploy.ps1'"),
            (r".\deploy.ps1", deploys, "./deploy-docs.ps1"),
            ("gradlew test", r"./gradlew test ;; .\gradlew.bat test", "./gradlew build"),
            (r"tools\wipe.cmd", r"./tools/wipe.cmd ;; cmd /c call tools\wipe", "./tools/wiper.cmd"),
            ("npm publish", "npm.cmd publish ;; npm.ps1 publish", "npm.cmd pack"),
        ],
    );
    hold("write", &[("dist/**", r"./gen.ps1 > dist\a.js", r"./gen.ps1 > out\a.js")]);
}

#[test]
fn a_path_in_a_run_rule_is_one_path_however_it_is_spelled() {
    let wipes = r"python scripts\wipe.py ;; python scripts/wipe.py ;; python .\scripts\wipe.py ;; python 'ROOT/scripts/wipe.py' ;; cd scripts; python wipe.py ;; python src\..\scripts\wipe.py";
    let others = r"python scripts\keep.py ;; python wipe.py ;; python src\scripts\wipe.py";
    hold(
        "run",
        &[
            (r"python scripts\wipe.py", wipes, others),
            ("python scripts/wipe.py", wipes, others),
            (r"python .\scripts\wipe.py", wipes, others),
            (
                r"python scripts\*.py",
                r"python ./scripts/a.py ;; python scripts\a.py",
                "python a.py",
            ),
        ],
    );
}

#[test]
fn a_generator_may_write_its_files_from_a_job() {
    for (command, is_told) in [(r"node .\scripts\gen.js", false), (r"node scripts\other.js", true)]
    {
        let mut agent = under(r"{deny: write, match: build/**, by: 'node scripts\gen.js'}");
        let job = agent.start_job(&tool("pwsh", json!({ "command": command })));
        agent.save("build/a.js", "made()");
        agent.engine.job_ended(job);
        let told = agent.call(write("a.txt", "a")).notices + &agent.guard("");
        assert_eq!(told.contains("build/a.js") && told.contains("deny: write"), is_told, "{told}");
    }
}

#[test]
fn a_rule_for_a_command_covers_the_same_in_another_shell() {
    let removals = r#"Remove-Item -Recurse -Force build ;; ri build -r -fo ;; rm -Recurse -Force build ;; del -Force -Rec -LiteralPath build ;; rm -rf build ;; cmd /c "rd /s /q build" ;; cmd /c 'if exist build rmdir /S/Q build'"#;
    let milder = r#"Remove-Item -Force build ;; rm -Force build ;; Remove-Item -Recurse build ;; cmd /c "del /q a""#;
    hold(
        "run",
        &[
            ("rm -rf", removals, milder),
            ("Remove-Item -Recurse -Force", removals, milder),
            ("rm -rf build", r"Remove-Item -Recurse -Force .\build", "ri -Recurse -Force out"),
            ("rd /s", "cmd /c rd /Q /S build ;; cmd /c rmdir/s build", "cmd /c rd build"),
            ("robocopy /MIR", "robocopy build out /mir /R:1", "robocopy build out /E"),
            ("Add-Content", "ac a.txt x", "Set-Content a.txt x"),
            ("sc", "sc.exe stop a", "Set-Content a.txt x"),
        ],
    );
}

#[test]
fn the_copying_programs_of_windows_meet_rules_on_files() {
    hold(
        "write",
        &[(
            "src/core/**",
            r"robocopy build src /MIR ;; robocopy build src /E ;; Robocopy.exe build src\core *.js ;; robocopy src out /S /MOV ;; xcopy build src /E /Y ;; xcopy /y build\a.js src\core ;; xcopy build\*.js src /s ;; cmd /c xcopy build src\core\ ;; cmd /c del /s kept.js",
            r"robocopy build src ;; robocopy build src /MIR /XD core ;; robocopy build src /MIR /L ;; robocopy src out /MIR ;; robocopy build src *.css /E ;; xcopy build src ;; xcopy src out /E /I ;; cmd /c del /s *.tmp",
        )],
    );
    hold(
        "delete",
        &[
            ("src/core/**", "robocopy build src /E /PURGE", "robocopy build src /E"),
            ("**/.env*", r"Remove-Item src\core\* -Force", r"Remove-Item src\core\*.js -Force"),
        ],
    );
}

#[test]
fn each_item_of_a_list_is_seen_whatever_comes_first() {
    let firsts =
        ["'a b'", "\"a\"", "$file", r"$file\a", "(Join-Path a b)", "1", "'a', 'b'", "'a', b, 'c'"];
    let lists =
        firsts.map(|first| format!(r"$file = 'a'; Remove-Item {first}, .\deploy.ps1 -Force"));
    let others = [
        "Remove-Item 'a',deploy.ps1",
        "Remove-Item -Path 'a' , *.ps1",
        "Remove-Item 'a', 2.txt, 笔记, deploy.ps1",
        "function f([Parameter(Mandatory = $true, ValueFromPipeline)]$a) {}; Remove-Item deploy.ps1",
    ];
    let refused = [lists.join(" ;; "), others.join(" ;; ")].join(" ;; ");
    hold("write", &[("deploy.ps1", &refused, "Remove-Item 'a, deploy.ps1', b")]);
}

#[test]
fn a_dot_between_two_stars_may_be_missing_only_where_windows_matches_the_name() {
    let rules = (".dsh/guard.yml", "rules: [{deny: write, match: src/Makefile}]");
    let files = [rules, ("src/Makefile", ""), ("src/a.c", ""), ("new/Makefile", "")];
    let mut agent = Agent::new(json!({}), &files);
    for (command, expected) in [
        (r"cmd /c 'del src\*.*'", "deny"),
        ("robocopy new src *.*", "deny"),
        (r"xcopy new\*.* src", "deny"),
        (r"Remove-Item src\* -Filter *.*", "deny"),
        (r"Remove-Item src\* -Exclude *.*", "deny"),
        (r"Remove-Item src\* -Include *.*", "allow"),
        ("robocopy new src /XF *.*", "allow"),
    ] {
        assert_eq!(decide(&mut agent, command), expected, "{command}");
    }
}

#[test]
fn deleting_the_home_folder_goes_to_the_person_in_cmd_too() {
    let mut agent = under("");
    agent.set_prompts(true);
    for (command, expected) in [
        (r#"cmd /c "rd /s /q %USERPROFILE%""#, "ask"),
        (r#"cmd /c 'rmdir /S /Q "%UserProfile%\"'"#, "ask"),
        (r"cmd.exe /c 'del /f /s /q %HOMEDRIVE%%HOMEPATH%\*.*'", "ask"),
        (r"cmd /c 'cd /d %USERPROFILE% && rd /s /q .'", "ask"),
        (r"mkdir empty; robocopy empty $HOME\ /MIR", "ask"),
        (r#"cmd /c "rd /s /q %USERPROFILE%\no-such-cache""#, "allow"),
        (r"cmd /c 'del /s %USERPROFILE%\no-such\*.tmp'", "allow"),
    ] {
        assert_eq!(decide(&mut agent, command), expected, "{command}");
    }
}

/// What the agent is sent back with by a finish check, which runs the file `name`.
fn finish(command: Value, name: &str, script: &str) -> Option<String> {
    let rows = json!({ "policy-strict-gate": { "finishChecks": { "*.txt": command } } });
    let mut agent = Agent::new(rows, &[(name, script)]);
    agent.call(write("a.txt", "a"));
    agent.end_turn()
}

#[test]
#[ignore = "needs pwsh"]
fn a_check_may_be_a_powershell_script() {
    let script = "param([switch]$Strict, $Name) Write-Output \"失败 $Strict $Name\"; exit 3";
    let told = finish(json!([r".\check.ps1", "-Strict", "it's \"a\"; $b"]), "check.ps1", script);
    assert!(told.as_ref().unwrap().contains("失败 True it's \"a\"; $b"), "{told:?}");
    assert_eq!(finish(json!(r"my\ tools\check.ps1"), "my tools/check.ps1", "'fine'"), None);
    for failing in ["throw 'no'", "if (", "git no-such-command"] {
        let told = finish(json!(["check.ps1"]), "check.ps1", failing).unwrap();
        assert!(told.contains("`check.ps1` fails") && told.contains("code 1"), "{told}");
    }
}

#[cfg(windows)]
#[test]
fn a_check_may_be_a_batch_file_that_prints_in_the_consoles_code_page() {
    // GBK and the western code pages all have this letter, and none spells it as UTF-8 does.
    let told = finish(json!(["check.cmd", "café"]), "check.cmd", "@echo no %1\r\n@exit /b 2\r\n");
    assert!(told.as_ref().unwrap().contains("no café"), "{told:?}");
    assert_eq!(finish(json!(r"tools\check.cmd"), "tools/check.cmd", "@exit /b 0\r\n"), None);
}

#[cfg(windows)]
#[test]
fn a_batch_file_that_is_given_to_cmd_may_print_utf_8() {
    let script = "@git -c a.b=no-%1 config a.b\r\n@exit /b 2\r\n";
    let told = finish(json!(["cmd", "/c", "check.cmd", "中文"]), "check.cmd", script);
    assert!(told.as_ref().unwrap().contains("no-中文"), "{told:?}");
}
