//! PowerShell commands, all run by one `pwsh`. Each seed draws one. `SEEDS` sets how many there
//! are, and `FIRST_SEED` where they start.
//!
//! The commands really run, so none may lead out of the scratch folder: each path is relative, each
//! variable is set, and a cmdlet's input comes only from the lists here.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use fastrand::Rng;
use serde_json::json;

use super::{Scratch, Tally, Trial};
use crate::effects::powershell::cmdlets::{CMDLETS, Cmdlet, CmdletKind, UNIX_NAMES};

const MORE_FILES: &str = "
    echo old > 'my notes.txt'; echo old > 说明.md; echo old > UPPER.TXT; echo old > .hidden.txt
    echo old > 'src/[id].ts'; echo 'Write-Output made' > gen.ps1
    git archive --format=zip -o p.zip HEAD:new";

/// Runs each line of its input, which is JSON, in a scope of its own, and then answers.
const SERVER: &str = "
    $workspace = $env:WORKSPACE
    while ($null -ne ($line = [Console]::In.ReadLine())) {
        Set-Location -LiteralPath $workspace
        [Environment]::CurrentDirectory = $workspace
        try { & ([scriptblock]::Create(($line | ConvertFrom-Json))) *> $null } catch {}
        [Console]::Out.WriteLine('finished')
    }";

/// For these, the effects name the files that change and no others.
const EXACT: &str = r#"
./gen.ps1 > docs\a.js
Remove-Item *.txt
Remove-Item *.txt -Force
Remove-Item -LiteralPath 'src/[id].ts'
Remove-Item src -Recurse -Include *.js
Get-ChildItem -Recurse -Filter *.md | Remove-Item
Get-ChildItem docs | Clear-Content
Copy-Item new\* . -Recurse -Force
Set-Location src; [IO.File]::WriteAllText('a.txt', 'x')
Select-String two docs\*.md | ForEach-Object { Set-Content $_.Path x }
Set-Content -NoNewline a.txt b.txt
Set-Content -NoNewline -Encoding utf8 a.txt b.txt
Set-Content -Encoding:utf8 -Force a.txt b.txt
Get-ChildItem docs | Remove-Item -Filter *.ts
Get-ChildItem docs | New-Item
Set-Content my` notes.txt x
Compress-Archive a.txt docs
Expand-Archive p.zip out
(Get-Item a.txt).MoveTo('c.txt')
Get-ChildItem docs | Rename-Item -NewName { $_.Name + '.old' }
/usr/bin/touch c.txt
rm -rf docs
mv a.txt b.txt docs
"#;

/// `@` is a command.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "@", "@", "@", "@", "@", "@", "(@)", "$x = @", "$null = $(@)", "@ | Out-Null", "@ > out",
    "@ 2>$null", "@ *>> docs\\out.log", "@ 2>&1 | Out-String", "if (Test-Path a.txt) { @ }",
    "if ($false) { 1 } else { @ }", "try { @ } catch { 1 }", "foreach ($i in 1) { @ }", "& { @ }",
    "1 | ForEach-Object { @ }", "Get-Date && @", "Write-Host \"$(@)\"", "Invoke-Expression @",
    "Set-Location src; @", "Push-Location docs; Pop-Location; @", "function f { @ }; f",
    "switch (1) { 1 { @ } }", "do { @ } while ($false)", "<# a note #> @", "./gen.ps1; @",
    "$x = $null ?? 1; @", "[void](@)",
];
/// What is piped into a cmdlet.
#[rustfmt::skip]
const SOURCES: &[&str] = &[
    "Get-ChildItem *.txt", "gci src -Recurse -File", "gci -Recurse -Filter *.md", "Get-Item a.txt",
    "gci docs", "gci src -Recurse -Include *.ts -Exclude a.*", "gci | Where-Object Name -like '*.txt'",
    "gci src\\core | Sort-Object Name | Select-Object -First 1", "'a.txt', 'b.txt'", "'text'",
    "(gci docs).FullName", "git ls-files docs", "Resolve-Path src/*.ts", "gci -Force -File",
];
#[rustfmt::skip]
const PATHS: &[&str] = &[
    "a.txt", "b.txt", ".\\a.txt", "./b.txt", "src", "src\\core", "src/core/b.ts", "docs\\", "docs",
    "new\\*", "*.txt", "src\\*.ts", "'*.md'", "src\\*\\*.ts", "'my notes.txt'", "\"说明.md\"", "out",
    "x.ts", "a.txt, b.txt", "'src/[id].ts'", "p.zip", "src\\..\\a.txt", "\"$PWD\\a.txt\"", "$file",
    "$folder\\x.ts", "\"$folder/y.js\"", "(Join-Path $folder z.ts)", "@('a.txt', 'docs\\d.md')",
    "my` notes.txt", "(Get-Item b.txt)", "?.txt",
];
const VARIABLES: &str = "$file = 'b.txt'; $folder = 'src'; ";
const NEW_PATHS: &[&str] =
    &["out", "c.txt", "docs", "docs\\", "src\\core", ".\\docs\\n.md", "b.txt"];
/// What the table of cmdlets does not hold. Each `%` is a path, and each `~` a new one.
#[rustfmt::skip]
const OTHERS: &[&str] = &[
    "'text' > ~", "Get-Date >>~", "./gen.ps1 > ~", ".\\gen.ps1 | Set-Content ~", "& ./gen.ps1 >> ~",
    "(Get-Content a.txt) -replace 'old', 'new' | Set-Content %", "[IO.File]::WriteAllText('~', 'x')",
    "[System.IO.File]::AppendAllText(\"$PWD/a.txt\", 'x')", "[IO.File]::Delete('a.txt')",
    "[IO.File]::Copy('a.txt', '~', $true)", "[IO.File]::Move('a.txt', '~')",
    "[IO.Directory]::Move('new', '~')", "[IO.Directory]::Delete('docs', $true)",
    "[IO.File]::ReadAllText('a.txt')", "(Get-Item %).Delete()", "(Get-Item a.txt).CopyTo('~')",
    "(Get-Item a.txt).MoveTo('~')", "(Get-Item %).Length", "(Get-Content %).Trim()",
    "(Get-Item %).IsReadOnly = $true", "(Get-Item a.txt).Replace('b.txt', 'c.txt')",
    "gci % | ForEach-Object Delete", "gci % | ForEach-Object { $_.Name.ToUpper() }",
    "gci % -File | ForEach-Object { Set-Content $_.FullName x }",
    "gci % -File | ForEach-Object { Copy-Item $_ \"$($_.FullName).bak\" }",
    "foreach ($f in gci % -File) { Remove-Item -LiteralPath $f.FullName }",
    "gci % -File | Rename-Item -NewName { $_.Name + '.old' }", "Select-String old % | gi | ri",
    "git status --short", "git diff -- %", "git checkout -- %", "git stash", "git clean -fd",
    "git rm -rf %", "git mv % ~", "/usr/bin/touch ~", "rm -rf %", "cp -r % ~", "mv % % docs",
    "sort -o ~ a.txt", "ls -la %", "cat % | tee ~ c.txt", "sed -i s/old/new/ %",
    "Write-Output \"a\">~", "Get-Content a.txt 1>~", "Expand-Archive p.zip ~ -Force",
    "Select-String dirty src/*/*.ts | ForEach-Object { Set-Content $_.Path x }",
    "gci | Select-Object @{ n = 'a'; e = { Remove-Item a.txt } }", "(gci docs).ForEach('Delete')",
    "[IO.StreamWriter]::new('~').Close()", "Get-Content % | Measure-Object -Line",
];

struct PowerShell {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl PowerShell {
    fn start(scratch: &Scratch) -> Self {
        let mut pwsh = Command::new(which::which("pwsh").expect("pwsh on PATH"));
        pwsh.args(["-NoProfile", "-NonInteractive", "-Command", SERVER]);
        // A bare `Set-Location` goes home, and `~` is there.
        let home = scratch.folder.path().join("home");
        std::fs::create_dir(&home).unwrap();
        pwsh.current_dir(&home).env("HOME", &home).env("WORKSPACE", &scratch.workspace.root);
        pwsh.envs([("POWERSHELL_TELEMETRY_OPTOUT", "1"), ("POWERSHELL_UPDATECHECK", "Off")]);
        pwsh.envs(super::GIT_SETTINGS).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = pwsh.stderr(Stdio::null()).spawn().unwrap();
        Self { answers: BufReader::new(child.stdout.take().unwrap()), child }
    }

    fn try_out(&mut self, scratch: &Scratch, command: &str) -> Trial {
        scratch.try_out("pwsh", command, || {
            writeln!(self.child.stdin.as_ref().unwrap(), "{}", json!(command)).unwrap();
            let mut lines = (&mut self.answers).split(b'\n').map(Result::unwrap);
            assert!(lines.any(|line| line.ends_with(b"finished")), "pwsh ended at {command}");
        })
    }
}

impl Drop for PowerShell {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn pick(random: &mut Rng, list: &[&'static str]) -> &'static str {
    random.choice(list).unwrap()
}

fn value_for(random: &mut Rng, parameter: &str) -> &'static str {
    let values: &[&str] = match parameter {
        "path" | "literalpath" | "filepath" => PATHS,
        "destination" | "destinationpath" => NEW_PATHS,
        "newname" | "name" | "childpath" => &["c.txt", "'new name.md'", "A.TXT"],
        "filter" | "include" | "exclude" => &["*.ts", "*.txt", "'a*'"],
        "itemtype" | "type" => &["File", "Directory"],
        "encoding" => &["utf8", "ascii"],
        "filterscript" | "process" | "begin" | "end" => {
            &["{ $_ }", "{ $_.Length -gt 1 }", "{ ri a.txt }"]
        }
        "property" | "expandproperty" | "membername" => {
            &["Name", "Length", "FullName", "Delete", "{ clc b.txt }"]
        }
        "seconds" | "s" => &["0"],
        _ => &["1", "old", "'a b'"],
    };
    pick(random, values)
}

/// In full, in another case, or cut short.
fn spelled(random: &mut Rng, parameter: &str) -> String {
    let (first, rest) = parameter.split_at(1);
    match random.u8(..6) {
        0 => format!("-{parameter}"),
        1 => format!("-{}", &parameter[..parameter.len().min(random.usize(2..6))]),
        _ => format!("-{}{rest}", first.to_uppercase()),
    }
}

fn draw_cmdlet(random: &mut Rng, cmdlet: &Cmdlet) -> String {
    // Outside Windows, these names are programs that do something else.
    let name = match pick(random, cmdlet.names) {
        "write" | "ps" | "sleep" | "compare" | "ac" | "sc" => cmdlet.names[0],
        name => name,
    };
    let mut words = vec![name.to_owned()];
    let is_piped = random.u8(..4) == 0;
    let positional = cmdlet.parameters.iter().filter_map(|item| item.strip_suffix('#'));
    for parameter in positional.filter(|parameter| !is_piped || *parameter != "path") {
        match random.u8(..8) {
            0 if parameter == "path" => words.push("-LiteralPath".to_owned()),
            1 | 2 => words.push(spelled(random, parameter)),
            3 if parameter != "path" => continue,
            _ => {}
        }
        words.push(value_for(random, parameter).to_owned());
    }
    let others: Vec<_> = cmdlet.parameters.iter().filter(|item| !item.ends_with('#')).collect();
    for _ in 0..random.usize(..3) {
        let Some(item) = random.choice(&others) else { break };
        let flag = spelled(random, item.trim_end_matches('='));
        let flag = match item.strip_suffix('=') {
            Some(name) => {
                [flag, value_for(random, name).to_owned()].join(pick(random, &[" ", " ", ":"]))
            }
            None if random.u8(..8) == 0 => format!("{flag}:$false"),
            None => flag,
        };
        words.insert(if random.bool() { 1 } else { words.len() }, flag);
    }
    // A program would read the line that is meant for the server.
    let source = if is_piped { pick(random, SOURCES) } else { "$null" };
    if is_piped || UNIX_NAMES.contains(&name) {
        words.insert(0, format!("{source} |"));
    }
    let command = words.join(" ");
    if UNIX_NAMES.contains(&name) { command.replace('\\', "/") } else { command }
}

fn draw(random: &mut Rng) -> String {
    use CmdletKind::*;
    let writes = |cmdlet: &&Cmdlet| {
        matches!(cmdlet.does, Write | New | Remove | Copy | Move | Rename | Pack | Unpack)
    };
    // Nothing goes to the network, and no drawn word is run as code.
    let cmdlets = CMDLETS.iter().filter(|cmdlet| !matches!(cmdlet.does, Download | Evaluate));
    let (writers, readers): (Vec<_>, Vec<_>) = cmdlets.partition(writes);
    let command = match random.u8(..10) {
        0..5 => {
            let cmdlet = random.choice(writers).unwrap();
            draw_cmdlet(random, cmdlet)
        }
        5..8 => {
            let cmdlet = random.choice(readers).unwrap();
            draw_cmdlet(random, cmdlet)
        }
        _ => {
            let form = pick(random, OTHERS);
            let fill = |letter| match letter {
                '%' => pick(random, PATHS).to_owned(),
                '~' => pick(random, NEW_PATHS).to_owned(),
                other => other.to_string(),
            };
            // Here, unlike on Windows, a backslash parts a path only to a cmdlet.
            let filled: String = form.chars().map(fill).collect();
            if form.starts_with(".\\") { filled } else { filled.replace('\\', "/") }
        }
    };
    let line = match pick(random, WRAPPERS) {
        "Invoke-Expression @" => format!("Invoke-Expression '{}'", command.replace('\'', "''")),
        wrapper => wrapper.replace('@', &command),
    };
    if line.contains("$f") { format!("{VARIABLES}{line}") } else { line }
}

#[test]
#[ignore = "needs pwsh"]
fn cmdlets_name_what_changes_and_no_more() {
    let (scratch, mut wrong) = (Scratch::new(MORE_FILES), Vec::new());
    let mut pwsh = PowerShell::start(&scratch);
    for command in EXACT.trim().lines() {
        let Trial { named, changed, .. } = pwsh.try_out(&scratch, command);
        if named != changed || changed.is_empty() {
            wrong.push(format!("{command}\n  named {named:?}\n  changed {changed:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs pwsh"]
fn drawn_powershell_changes_what_its_effects_say() {
    let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (first, count): (u64, u64) = (number("FIRST_SEED", 0), number("SEEDS", 300));
    let (scratch, mut tally) = (Scratch::new(MORE_FILES), Tally::default());
    let mut pwsh = PowerShell::start(&scratch);
    for seed in first..first + count {
        let command = draw(&mut Rng::with_seed(seed));
        tally.add(&format!("seed {seed}: {command}"), &pwsh.try_out(&scratch, &command));
    }
    tally.judge();
}
