use serde_json::json;

use super::{Environment, Run, RunMarks, of_call, targets};
use crate::sys::call::Call;
use crate::workspace::Workspace;

/// The marks of the program `t`: `S` surely starts, `D` decides the call, `P` must pass.
fn marks_of_t(tool: &str, command: &str) -> String {
    let arguments = json!({ "command": command });
    let call = Call { tool: tool.to_owned(), arguments, ..Call::default() };
    let effects = of_call(&call, Environment::of(&Workspace::new("/ws")));
    let run = effects.runs.iter().find(|run| run.program == "t").expect(command);
    let RunMarks { surely_starts, decides_call, must_pass } = run.marks;
    let letters = [(surely_starts, 'S'), (decides_call, 'D'), (must_pass, 'P')];
    letters.iter().filter(|(is_set, _)| *is_set).map(|(_, letter)| letter).collect()
}

fn assert_marks(tool: &str, cases: &[(&str, &str)]) {
    let found = cases.iter().map(|(line, right)| (line, right, marks_of_t(tool, line)));
    let wrong: Vec<_> = found.filter(|(_, right, found)| *right != found).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn a_run_is_marked_by_its_place_in_a_bash_line() {
    let cases = [
        ("t", "SDP"),
        ("t > log 2>&1;\n", "SDP"),
        ("t 'a; b | c' # && d", "SDP"),
        ("a; t", "SDP"),
        ("a & t", "SDP"),
        ("t; t", "SDP"),
        ("t; a", "S"),
        ("t\na", "S"),
        ("t &", "S"),
        ("t & wait", "S"),
        ("a && t", "DP"),
        ("t && a", "SP"),
        ("a || t", "D"),
        ("t || a", "S"),
        ("a || b && t", "DP"),
        ("a || t && b", ""),
        ("a && t || b", ""),
        ("! t", "S"),
        ("a | t", "SDP"),
        ("t | a", "S"),
        ("t | a # pipefail", "S"),
        ("set -o pipefail; t | a", "SP"),
        ("set -o pipefail; a | t", "SP"),
        ("set -euo pipefail; t | a", "P"),
        ("set -o pipefail; set +o pipefail; t | a", "S"),
        ("(set -o pipefail); t | a", "S"),
        ("a || set -o pipefail; t | a", "S"),
        ("set -o pipefail; bash -c 't | a'", "S"),
        ("bash -o pipefail -c 't | a'", "SP"),
        ("(a; t)", "SDP"),
        ("{ t; a; } && b", "S"),
        ("if t; then a; fi", "S"),
        ("if a; then t; fi", "D"),
        ("if a; then b; elif t; then c; fi", ""),
        ("for i in 1 2; do t; done", ""),
        ("case $x in a) t;; esac", ""),
        ("f() { t; }", ""),
        ("echo $(t)", ""),
        ("cat <(t)", ""),
        ("set -e; a; t", "DP"),
        ("a || exit 1; t", "DP"),
        ("a && exit 0; t", "D"),
        ("if a; then exit; fi; t", "D"),
        ("(exit 0); t", "SDP"),
        ("exec a; t", "D"),
        ("timeout 5 env A=1 npx t", "SDP"),
        ("python -m t", "SDP"),
        ("bash -c 'a && t'", "DP"),
        ("bash -ec 'a; t'", "DP"),
        ("bash -c t; a", "S"),
        ("setsid t", "S"),
        ("ls | xargs t", ""),
        ("find . -exec t {} +", ""),
        ("trap t EXIT", ""),
        ("python -c 'import os; os.system(\"t\")'", ""),
        ("t; fi", ""),
    ];
    assert_marks("bash", &cases);
}

#[test]
fn a_run_is_marked_by_its_place_in_a_powershell_line() {
    let cases = [
        ("t", "SDP"),
        ("t 2>&1; # done", "SDP"),
        ("cd src; t", "SDP"),
        ("t; a", "S"),
        ("t\na", "S"),
        ("a && t", "DP"),
        ("t && a", "SP"),
        ("a || t", "D"),
        ("t || a", "S"),
        ("t | Select-Object -Last 5", "S"),
        ("a | t", "SP"),
        ("if ($x) { t }", ""),
        ("try { t } catch { a }", ""),
        ("$x = t", ""),
        ("a (t)", ""),
        ("ls | % { t }", ""),
        ("if ($x) { exit 0 }; t", "D"),
        ("$ErrorActionPreference = 'Stop'; a; t", "DP"),
        ("bash -c 't; a'", "S"),
    ];
    assert_marks("pwsh", &cases);
}

#[test]
fn a_run_is_marked_by_its_place_in_a_cmd_line() {
    let cases = [
        ("cmd /c t", "SDP"),
        ("cmd /c 't > log 2>&1'", "SDP"),
        ("cmd /c 'a || b & t'", "SDP"),
        ("cmd /c 't & a'", "S"),
        ("cmd /c 'cd src && t'", "DP"),
        ("cmd /c 't && a | b'", "SP"),
        ("cmd /c 'a || t'", "D"),
        ("cmd /c 't || a'", "S"),
        ("cmd /c 'a | t'", "SDP"),
        ("cmd /c 't | a'", "S"),
        ("cmd /c 'a || b && t'", ""),
        ("cmd /c 'if exist x a & t'", ""),
        ("cmd /c 'echo \"a & t \"'", ""),
        ("cmd /c t; a", "S"),
    ];
    assert_marks("pwsh", &cases);
}

#[test]
fn a_line_that_is_no_call_is_read_by_the_same_parser() {
    let shown = |runs: Vec<Run>| runs.iter().map(Run::show).collect::<Vec<_>>();
    assert_eq!(
        shown(Run::in_line("A=1 ./bin/a 'x; y'>log&&(b|c) & if d; then npx e; fi")),
        ["a x; y", "b", "c", "d", "npx e", "e"]
    );
    let script = Run::in_line("psql -c \"DROP DATABASE ${NAME}\" $URL");
    assert_eq!(shown(script), ["psql -c DROP DATABASE $NAME $URL"]);
    let recipe = "reset:\n\t@-psql -c \"DROP DATABASE $(NAME)\"\n\tkill $$(pidof app)";
    assert_eq!(
        shown(targets::commands_in(recipe).collect()),
        ["psql -c DROP DATABASE {NAME}", "pidof app", "kill …"]
    );
}

/// `@` stands for a drawn line, and `#` for a drawn line in quotes.
#[cfg(unix)]
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "@ && @", "@ && @", "@ || @", "@; @", "@ | @", "{ @; }", "( @ )", "( ! @ )", "( @ & wait )",
    "if @; then @; fi", "if @; then @; else @; fi", "for i in 1; do @; done", "echo $( @ )",
    "set -o pipefail; @ | @", "set -e; @", "@ || exit 1; @", "@ && exit 0; @", "bash -c #",
    "timeout 60 bash -ec #", "eval #",
];

/// A line of commands `sh step N CODE`, each with a number of its own.
#[cfg(unix)]
fn draw(random: &mut fastrand::Rng, depth: usize, steps: &mut usize) -> String {
    if depth == 0 || random.u8(..5) == 0 {
        *steps += 1;
        return format!("sh step {steps} {}", random.choice([0, 0, 3]).unwrap());
    }
    let mut line = String::new();
    for c in random.choice(FORMS).unwrap().chars() {
        match c {
            '@' => line += &draw(random, depth - 1, steps),
            '#' => line += &shlex::try_quote(&draw(random, depth - 1, steps)).unwrap(),
            _ => line.push(c),
        }
    }
    line
}

#[cfg(unix)]
#[test]
fn the_marks_of_drawn_lines_hold_in_bash() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("step"), "echo $1 >> started; exit $2").unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut checked = [0; 3];
    for _ in 0..300 {
        let line = draw(&mut random, 3, &mut 0);
        std::fs::write(folder.path().join("started"), "").unwrap();
        let mut bash = std::process::Command::new("bash");
        let ended = bash.args(["-c", &line]).current_dir(&folder).output().unwrap();
        let call_passed = ended.status.success();
        let started = std::fs::read_to_string(folder.path().join("started")).unwrap();
        for run in Run::in_line(&line).iter().filter(|run| run.program == "sh") {
            let [_, Some(number), Some(code)] = &run.arguments[..] else { panic!("{line}") };
            let (has_started, passes) = (started.lines().any(|one| one == number), code == "0");
            let claims = [
                (run.marks.surely_starts, has_started),
                (run.marks.decides_call && has_started, passes == call_passed),
                (run.marks.must_pass && call_passed, has_started && passes),
            ];
            for (count, (is_claimed, is_true)) in checked.iter_mut().zip(claims) {
                assert!(is_true || !is_claimed, "step {number}, {:?}: {line}", run.marks);
                *count += usize::from(is_claimed);
            }
        }
    }
    assert!(checked.iter().all(|count| *count > 50), "{checked:?}");
}
