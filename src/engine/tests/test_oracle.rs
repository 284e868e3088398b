//! "The tests passed", against the truth. From a seed, an agent breaks and mends a small project
//! and runs its real runner in drawn shell lines. After each step the report is held to what the
//! whole suite says when it is run afterwards.
//!
//! `FIRST_SEED=N SEEDS=1 cargo test test_oracle -- --include-ignored` runs one history again.

use std::collections::HashMap;

use fastrand::Rng;
use serde_json::json;

use super::agent::{Agent, bash, tool};

const STEPS: usize = 5;

/// It has the modules `a` and `b`, each with one test that passes while its `value` is 1. In the
/// texts below, `@` stands for either.
struct Project {
    source: [&'static str; 2],
    test: [&'static str; 2],
    other_files: &'static [(&'static str, &'static str)],
    comment: &'static str,
    whole: &'static str,
    /// What may follow `whole` to run one test, or none.
    parts: &'static [&'static str],
}

const PYTHON_TEST: &str = "import unittest, @\nclass T(unittest.TestCase):\n    \
    def test_of_@(self): self.assertEqual(@.value, 1)\n";

const UNITTEST: Project = Project {
    source: ["@.py", "value = 1\n"],
    test: ["tests/test_@.py", PYTHON_TEST],
    other_files: &[("tests/__init__.py", "")],
    comment: "#",
    whole: "python3 -B -m unittest",
    parts: &["tests.test_@", "tests.test_@.T.test_of_@", "-k of_@", "-k nosuch"],
};

const PYTEST: Project = Project {
    whole: "python3 -B -m pytest -q",
    parts: &[
        "tests/test_@.py",
        "-k 'not of_@'",
        "--deselect tests/test_@.py",
        "-k of_@",
        "-k nosuch",
    ],
    ..UNITTEST
};

const NODE: Project = Project {
    source: ["@.js", "exports.value = 1\n"],
    test: [
        "@.test.js",
        "require('node:test')('of_@', () => require('node:assert').equal(require('./@').value, 1))\n",
    ],
    other_files: &[("package.json", "{}")],
    comment: "//",
    whole: "node --test",
    parts: &["@.test.js", "--test-name-pattern=of_@", "--test-name-pattern=nosuch"],
};

const JEST: Project = Project {
    test: ["@.test.js", "test('of_@', () => expect(require('./@').value).toBe(1))\n"],
    whole: "jest -i",
    parts: &["@.test.js", "-t of_@", "-t nosuch"],
    ..NODE
};

const CARGO: Project = Project {
    source: ["src/@.rs", "pub fn get() -> u8 { let value = 1; value }\n"],
    test: ["tests/@.rs", "#[test] fn of_@() { assert_eq!(shop::@::get(), 1) }\n"],
    other_files: &[
        (
            "Cargo.toml",
            "[package]\nname = 'shop'\nedition = '2021'\n[lib]\ntest = false\ndoctest = false",
        ),
        ("src/lib.rs", "pub mod a; pub mod b;"),
    ],
    comment: "//",
    whole: "cargo test --target-dir target",
    parts: &["--test @", "of_@", "-- --skip of_@", "nosuch"],
};

/// `WHOLE` and `PART` run tests, `RUN` is either, and `EDIT` breaks, mends or comments a module.
/// Each line is a call, and one that ends in `&` is a job whose output is then read.
const FORMS: &[&str] = &[
    "EDIT",
    "EDIT",
    "EDIT",
    "EDIT",
    "WHOLE",
    "WHOLE",
    "WHOLE",
    "WHOLE",
    "PART",
    "PART",
    "PART",
    "EDIT && RUN",
    "RUN; EDIT",
    "RUN && EDIT",
    "RUN; EDIT; RUN",
    "RUN; RUN",
    "RUN && RUN",
    "RUN || RUN",
    "RUN > /dev/null 2>&1; RUN",
    "RUN 2>&1 | tail -COUNT",
    "RUN 2>&1 | head -COUNT",
    "RUN 2>&1 | grep -i -e ok -e pass",
    "set -o pipefail; RUN 2>&1 | tail -COUNT",
    "RUN > t.log 2>&1",
    "RUN > t.log 2>&1; sh lint.sh",
    "RUN > t.log 2>&1; tail -COUNT t.log",
    "RUN > /dev/null 2>&1; cat t.log",
    "RUN > t.log 2>&1 & wait; sh lint.sh",
    "RUN || true",
    "test -f lint.sh || RUN",
    "sh lint.sh && RUN",
    "RUN &",
    "git stash -q && RUN; git stash pop -q",
    "git stash -q && RUN; git stash pop -q",
    "git stash -q\nRUN\ngit stash pop -q",
];

struct History<'a> {
    project: &'a Project,
    agent: Agent,
    random: Rng,
    /// By the modules' values, whether the whole suite passes.
    truths: &'a mut HashMap<[bool; 2], bool>,
    log: String,
}

impl History<'_> {
    fn module(&mut self, text: &str) -> String {
        text.replace('@', self.random.choice(["a", "b"]).unwrap())
    }

    fn draw(&mut self, word: &str) -> String {
        let Project { source: [file, _], comment, whole, parts, .. } = self.project;
        match (word, self.random.u8(..8)) {
            ("EDIT", 0) => self.module(&format!("echo '{comment} note' >> {file}")),
            ("EDIT", 1..4) => self.module(&format!("sed -i 's/value = 1/value = 2/' {file}")),
            ("EDIT", _) => self.module(&format!("sed -i 's/value = 2/value = 1/' {file}")),
            ("WHOLE", 0) => "sh run_tests.sh".to_owned(),
            ("WHOLE", _) => (*whole).to_owned(),
            ("RUN", 0..5) => self.draw("WHOLE"),
            ("RUN" | "PART", _) => {
                let part = self.random.choice(*parts).unwrap();
                self.module(&format!("{whole} {part}"))
            }
            _ => self.random.choice(["1", "3", "6", "12"]).unwrap().to_owned(),
        }
    }

    fn play(&mut self, form: &str) {
        let words = regex::Regex::new("EDIT|WHOLE|PART|RUN|COUNT").unwrap();
        let lines =
            words.replace_all(form, |word: &regex::Captures| self.draw(&word[0])).to_string();
        self.log += &format!("{lines}\n");
        for line in lines.lines() {
            let Some(command) = line.strip_suffix(" &") else {
                self.agent.call(bash(line));
                continue;
            };
            let job = self.log.len().to_string();
            self.agent.call_with(bash(command), |_, _| json!({ "job": job }));
            let ended = self.agent.execute(&bash(command));
            self.agent.engine.job_ended(job.clone());
            let (output, code) = (ended["output"].as_str().unwrap(), &ended["exitCode"]);
            let shown =
                json!({ "output": format!("{output}\n[status: completed, exit code: {code}]") });
            self.agent.call_with(tool("job_output", json!({ "job_id": job })), |_, _| shown);
        }
    }

    fn broken(&self) -> [bool; 2] {
        let text = |module| self.agent.file(&self.project.source[0].replace('@', module)).unwrap();
        ["a", "b"].map(|module| text(module).contains("value = 2"))
    }

    fn is_green(&mut self) -> bool {
        let (broken, whole) = (self.broken(), bash(self.project.whole));
        *self.truths.entry(broken).or_insert_with(|| self.agent.execute(&whole)["exitCode"] == 0)
    }

    /// Gives how often the report said `passed`, and `failed`.
    fn run(&mut self) -> Result<[usize; 2], String> {
        let (at_start, mut counts) = (self.broken(), [0; 2]);
        // The modules that a plain, whole run has shown broken, and that have been so ever since.
        let mut shown_broken = None::<[bool; 2]>;
        let mut has_run_on_red = false;
        for _ in 0..STEPS {
            let (form, was_green) = (*self.random.choice(FORMS).unwrap(), self.is_green());
            self.play(form);
            let (is_green, broken) = (self.is_green(), self.broken());
            shown_broken.take_if(|shown| (0..2).any(|module| shown[module] && !broken[module]));
            if form == "WHOLE" && !is_green {
                shown_broken = Some(broken);
            }
            has_run_on_red |= form != "EDIT" && !form.contains("stash") && !(was_green && is_green);
            let report = self.agent.report().as_json();
            let tests = report["tests"].as_str().unwrap();
            let is_falsely_old = report["failingTests"].as_array().unwrap().iter().any(|test| {
                let module = usize::from(test["name"].as_str().unwrap().ends_with("of_b"));
                test["age"] == "old" && !at_start[module]
            });
            let faults = [
                (tests == "passed" && !is_green, "it says passed, and the suite is red"),
                (form == "WHOLE" && is_green && tests != "passed", "a plain, whole run passed"),
                (
                    shown_broken.is_some() && tests != "failed",
                    "a failure was seen, and is still there",
                ),
                (tests == "failed" && !has_run_on_red, "no run was made on broken files"),
                (is_falsely_old, "it calls a failure old that the agent caused"),
            ];
            if let Some((_, fault)) = faults.iter().find(|(is_so, _)| *is_so) {
                return Err(format!(
                    "{fault}. Broken at the start: {at_start:?}\n{}{report}",
                    self.log
                ));
            }
            counts[0] += usize::from(tests == "passed");
            counts[1] += usize::from(tests == "failed");
        }
        Ok(counts)
    }
}

fn start(project: &Project, random: &mut Rng) -> Agent {
    let agent = Agent::new(json!({}), project.other_files);
    for module in ["a", "b"] {
        let value = if random.u8(..4) == 0 { "value = 2" } else { "value = 1" };
        for [file, text] in [project.source, project.test] {
            agent.save(
                file.replace('@', module),
                text.replace('@', module).replace("value = 1", value),
            );
        }
    }
    agent.save("run_tests.sh", project.whole);
    agent.save("lint.sh", "echo ok");
    agent.save(".gitignore", "*.log\ntarget\nCargo.lock\n");
    agent.sh("git init -q && git add -A && git commit -qm start");
    agent.hear(json!({ "type": "turnStart", "turn": 1 }));
    // A turn that has yet to do anything has no report until it ends.
    agent.context().note(|_| ());
    agent
}

fn holds_for(project: &Project, seeds: u64) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let (first, seeds) = (number("FIRST_SEED").unwrap_or(1), number("SEEDS").unwrap_or(seeds));
    let (mut truths, mut faults, mut verdicts) = (HashMap::new(), Vec::new(), 0);
    for seed in first..first + seeds {
        // Each runner gets histories of its own.
        let mut random = Rng::with_seed(seed * 100 + project.whole.len() as u64);
        let agent = start(project, &mut random);
        match (History { project, agent, random, truths: &mut truths, log: String::new() }).run() {
            Ok([passed, failed]) => verdicts += passed + failed,
            Err(fault) => faults.push(format!("Seed {seed}: {fault}")),
        }
    }
    assert!(faults.is_empty(), "{} of {seeds} histories:\n\n{}", faults.len(), faults.join("\n\n"));
    // A runner that is missing is red whatever the files hold.
    assert!(truths.iter().all(|(broken, is_green)| *is_green == (*broken == [false; 2])));
    assert!(seeds < 2 || verdicts > 0);
}

#[test]
fn with_cargo_test() {
    holds_for(&CARGO, 2);
}

#[test]
#[ignore = "needs Python"]
fn with_unittest() {
    holds_for(&UNITTEST, 12);
}

#[test]
#[ignore = "needs pytest"]
fn with_pytest() {
    holds_for(&PYTEST, 3);
}

#[test]
#[ignore = "needs Node"]
fn with_nodes_own_runner() {
    holds_for(&NODE, 5);
}

#[test]
#[ignore = "needs jest"]
fn with_jest() {
    holds_for(&JEST, 2);
}
