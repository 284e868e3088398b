//! Runs the examples of `runners.toml`.

use serde_json::json;

use super::runners::{self, Runner};
use super::summary::{Printed, Summary};
use crate::effects::scope::Scope;
use crate::effects::{Environment, of_call};
use crate::workspace::{Workspace, path};

#[test]
fn each_command_is_of_its_row_and_runs_all_tests_or_some() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("tests/unit")).unwrap();
    let scripts = ["test_cart.py", "test_tax.py", "cart.test.js", "tax.test.js"];
    for name in scripts.into_iter().chain(["cart_test.go", "unit/tax_test.go"]) {
        std::fs::write(folder.path().join("tests").join(name), "").unwrap();
    }
    let workspace = Workspace::new(&path::from_native(folder.path()));
    let mut wrong = Vec::new();
    for row in runners::all() {
        assert!(!(row.whole.is_empty() && row.part.is_empty() && row.outputs.is_empty()));
        assert!(row.includes.iter().all(|name| runners::named(name).is_some()), "{}", row.name);
        let whole = row.whole.iter().map(|command| (command, false));
        for (command, is_part) in whole.chain(row.part.iter().map(|command| (command, true))) {
            let (place, arguments) =
                (json!({ "cwd": workspace.root }), json!({ "command": command }));
            let call = json!({ "tool": "bash", "place": place, "arguments": arguments });
            let call = serde_json::from_value(call).unwrap();
            let effects = of_call(&call, Environment::of(&workspace));
            let found = effects.runs.iter().find_map(|run| {
                Some((&run.runner()?.name, Scope::of(&workspace, run, &[]).is_part))
            });
            if found != Some((&row.name, is_part)) {
                wrong.push(format!("{command}: {found:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// In the words of the table's examples.
fn reading(row: &Runner, printed: &Printed) -> String {
    let Some(summary) = Summary::sum(printed.summaries(row)).filter(|_| !printed.is_idle(row))
    else {
        return if printed.is_idle(row) { "no tests" } else { "nothing" }.to_owned();
    };
    let count = |count: Option<usize>| count.map(|count| format!("{count} ")).unwrap_or_default();
    let mut text = match (summary.passed, summary.has_failed) {
        (Some(0), false) => "no tests".to_owned(),
        (passed, false) => format!("{}passed", count(passed)),
        (None, true) => format!("{}failed", count(summary.failed)),
        (Some(passed), true) => format!("{passed} passed, {}failed", count(summary.failed)),
    };
    for test in summary.failing {
        let place = test.file.or(test.module).map(|place| place + " ").unwrap_or_default();
        text += &format!("; {place}{}", test.name);
    }
    text
}

#[test]
fn each_output_is_read_by_its_row_and_taken_for_no_other_runners() {
    let mut wrong = Vec::new();
    for row in runners::all() {
        for [expected, output] in &row.outputs {
            let prefixed: String =
                output.lines().map(|line| format!("web:test: {line}\n")).collect();
            let coloured = format!("\x1b[31m{}\x1b[0m", output.replace('\n', "\r\n"));
            for output in [output, &prefixed, &coloured] {
                let printed = Printed::new(output, &["lint".to_owned()]);
                let is_heard = printed.runners.iter().any(|one| one.name == row.name);
                let found = if is_heard { reading(row, &printed) } else { "nothing".to_owned() };
                let others = printed.runners.iter().filter(|one| one.name != row.name);
                let others = others.filter(|one| one.is_known_by_output());
                let others: Vec<_> = others.map(|one| &one.name).collect();
                if found != *expected || !others.is_empty() {
                    wrong.push(format!("{}: {found:?} {others:?} for\n{output}", row.name));
                    break;
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}
