use serde_json::{Value, json};

use super::Config;
use crate::config::{GATE_ROW, MAIN_ROW, REVIEW_ROW, Row, Rows};

fn config(id: &str, config: Value) -> Config {
    Config::new(&[Row { id: id.to_owned(), config, ..Row::default() }], "/home")
}

#[test]
fn numbers_and_booleans_may_be_strings() {
    let gate = config(
        GATE_ROW,
        json!({
            "repeatThreshold": "5",
            "postWriteSyntax": "Off",
            "criticalPaths": "src/core",
            "specGlobs": 1,
        }),
    );
    assert_eq!((gate.repeat.threshold, gate.syntax.enabled, gate.warnings), (5, false, Vec::new()));
    assert_eq!(gate.critical.paths.patterns(), ["src/core"]);
}

#[test]
fn a_bad_value_for_advice_falls_back_and_is_named() {
    let config = config(GATE_ROW, json!({ "repeatThreshold": "often" }));
    assert_eq!((config.repeat.threshold, &config.gate_row.broken), (3, &None));
    assert!(
        config.warnings[0]
            .english()
            .contains("`repeatThreshold` is \"often\"; expected a whole number")
    );
}

#[test]
fn what_could_weaken_protection_makes_that_row_alone_refuse() {
    for (row, bad, named) in [
        (GATE_ROW, json!({ "criticalPath": ["a"] }), "did you mean `criticalPaths`"),
        (GATE_ROW, json!({ "criticalPaths": ["/abs/**"] }), "relative to the workspace"),
        (GATE_ROW, json!({ "criticalPaths": [1] }), "a list of strings"),
        (GATE_ROW, json!({ "protectedTools": ["wirte"] }), "did you mean `write`"),
        (
            GATE_ROW,
            json!({ "criticalChecks": [{ "match": "a", "command": "a && b" }] }),
            "no shell",
        ),
        (GATE_ROW, json!(["a"]), "keys and values"),
        (MAIN_ROW, json!({ "criticalPaths": ["a"] }), "takes no config"),
        (REVIEW_ROW, json!({ "enforceRoots": "maybe" }), "true or false"),
        (REVIEW_ROW, json!({ "failOpen": true }), "unknown key `failOpen`"),
    ] {
        let Config { gate_row: gate, review_row: review, .. } = config(row, bad.clone());
        let (broken, other) = if row == REVIEW_ROW {
            (review.broken, gate.broken)
        } else {
            (gate.broken, review.broken)
        };
        assert!(
            broken.is_some_and(|text| text.english().contains(named)) && other.is_none(),
            "{bad}"
        );
    }
}

#[test]
fn commands_may_be_a_list_or_a_map() {
    for checkers in [
        json!({ "**/*.rb": ["ruby", "-c"] }),
        json!({ "**/*.rb": "ruby -c" }),
        json!({ "**/*.rb": { "command": ["ruby", "-c"], "timeoutMs": "60000" } }),
        json!([{ "match": ["**/*.rb"], "command": ["ruby", "-c"] }]),
    ] {
        let rules = config(GATE_ROW, json!({ "postWriteCheckers": checkers })).syntax.checkers;
        assert_eq!(
            (rules[0].show().as_str(), rules[0].timeout.as_secs()),
            ("ruby -c", 60),
            "{checkers}"
        );
        assert!(rules[0].globs.find("lib/a.rb", false).is_some());
    }
}

#[test]
fn the_types_and_the_manual_have_the_keys_that_are_read() {
    let mut rows = Rows::new(&[]);
    Config::read(&mut rows, "/home");
    for (id, interface, mut keys) in [
        (GATE_ROW, "PolicyStrictGateConfig", rows.gate.known),
        (crate::config::CHECK_ROW, "ToolStrictCheckConfig", rows.check.known),
        (REVIEW_ROW, "RuleGuardConfig", rows.review.known),
    ] {
        let (_, declared) = include_str!("../../index.d.ts")
            .split_once(&format!("interface {interface} {{"))
            .unwrap();
        let fields = declared
            .lines()
            .take_while(|line| *line != "}")
            .filter_map(|line| line.trim().split_once("?: "));
        let mut typed = Vec::new();
        for (key, kind) in fields {
            let sample = match kind {
                "Count" => json!("7"),
                "Switch" => json!("off"),
                "List" => json!(["a"]),
                _ if kind.starts_with("Commands") => json!({ "a": ["b"] }),
                _ => json!("text"),
            };
            assert_eq!(config(id, json!({ key: sample })).warnings, [], "{id}: {key}");
            typed.push(key);
        }
        typed.sort_unstable();
        keys.sort_unstable();
        assert_eq!(typed, keys, "{id}");

        let (_, manual) =
            include_str!("../../docs/configuration.md").split_once(&format!("## `{id}`")).unwrap();
        let section = manual.split("\n## ").next().unwrap();
        keys.retain(|key| !section.contains(&format!("`{key}`")));
        assert_eq!(keys, [""; 0], "{id}");
    }
}
