//! The class of a failure, and the signature that it shares with others of the same cause.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::check::output::cause::{self, normalize};
use crate::check::output::result::RunResult;
use crate::effects::{Effects, Run};
use crate::journal::Code;
use crate::messages::Text;
use crate::sys::call::{Call, Outcome};
use crate::sys::text::{cut, digest, pattern};

/// A row of `failures.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Class {
    pub id: String,
    /// Matched against the host's error code, then the cause. What a group captures is all that
    /// tells two apart.
    pattern: String,
    /// All failures of this class are one cause.
    #[serde(default)]
    whole: bool,
    /// A failure in another file is another cause.
    #[serde(default)]
    by_file: bool,
    /// The cure is to wait, not to vary the call.
    #[serde(default)]
    pub wait: bool,
    name: Bilingual,
    hint: Bilingual,
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests run them"))]
    pub examples: ClassExamples,
    #[serde(skip)]
    compiled: std::sync::OnceLock<Option<Regex>>,
}

/// Written as a list of two.
#[derive(Deserialize)]
struct Bilingual {
    english: String,
    chinese: String,
}

/// Output of a class, and output that is not; written as a list of two.
#[derive(Deserialize)]
#[cfg_attr(not(test), expect(dead_code, reason = "the tests run them"))]
pub(super) struct ClassExamples {
    pub of_it: String,
    pub of_another: String,
}

impl Class {
    pub(super) fn name(&self) -> Text {
        Text::new(self.name.english.clone(), self.name.chinese.clone())
    }

    pub(super) fn hint(&self) -> Text {
        Text::new(self.hint.english.clone(), self.hint.chinese.clone())
    }

    fn captures<'t>(&self, text: &'t str) -> Option<regex::Captures<'t>> {
        self.compiled.get_or_init(|| Regex::new(&self.pattern).ok()).as_ref()?.captures(text)
    }
}

#[expect(clippy::expect_used, reason = "the catalogue is part of the source, and a test loads it")]
pub(super) fn catalogue() -> &'static [Class] {
    #[derive(Deserialize)]
    struct Catalogue {
        class: Vec<Class>,
    }
    static FILE: LazyLock<Catalogue> =
        LazyLock::new(|| toml::from_str(include_str!("failures.toml")).expect("a valid catalogue"));
    &FILE.class
}

pub(crate) struct Failure {
    pub signature: String,
    pub(super) class: &'static Class,
    /// The line that says most.
    pub(super) evidence: String,
    pub(super) tests: BTreeSet<String>,
}

/// `None` if the call did not fail.
pub(crate) fn of(call: &Call, effects: &Effects, outcome: &Outcome) -> Option<Failure> {
    let has_failed = RunResult::of(call, effects, outcome).has_failed();
    if has_failed { classify(call, effects, outcome) } else { None }
}

/// The commands of a call, without those that only lead up to the rest, as in `cd src && …`.
fn main_commands(call: &Call, effects: &Effects) -> String {
    let leads_up = |run: &&Run| run.marks.must_pass && !run.marks.decides_call;
    // Two scripts that are given to one interpreter differ only in its input.
    let show = |run: &Run| format!("{} {}", run.show(), run.input).trim_end().to_owned();
    let commands: Vec<_> = effects.runs.iter().skip_while(leads_up).map(show).collect();
    if commands.is_empty() {
        return call.text("command").unwrap_or(&call.tool).trim().to_owned();
    }
    commands.join("; ")
}

/// Describes a call that is known to have failed.
pub(super) fn classify(call: &Call, effects: &Effects, outcome: &Outcome) -> Option<Failure> {
    let mut cause = cause::find(&outcome.output);
    let marker = match (&outcome.code, &outcome.signal) {
        (Some(code), _) => code.clone(),
        _ if outcome.timed_out => "TIMED_OUT".to_owned(),
        (_, Some(signal)) => signal.clone(),
        _ => String::new(),
    };
    // With no output, or cut off, only the command itself tells one failure from another.
    if outcome.timed_out || (cause.lines.is_empty() && cause.failing_tests.is_empty()) {
        let (commands, code) = (main_commands(call, effects), outcome.exit_code().unwrap_or(0));
        cause.lines = vec![format!("`{}` ({code})", cut(&commands, 200))];
    }
    let tests = cause.failing_tests.iter().map(|test| format!("FAILING_TEST {test}"));
    let text = [marker.clone()]
        .into_iter()
        .chain(cause.lines.iter().cloned())
        .chain(tests.clone())
        .collect::<Vec<_>>()
        .join("\n");
    let (class, found) =
        catalogue().iter().find_map(|class| Some((class, class.captures(&text)?)))?;
    let mut identity: Vec<_> = match found.iter().skip(1).flatten().next() {
        _ if class.whole => Vec::new(),
        Some(key) => vec![key.as_str().to_owned()],
        None => cause.lines.iter().map(|line| normalize(line)).chain([marker]).collect(),
    };
    identity.extend(call.file().filter(|_| class.by_file).map(str::to_owned));
    if outcome.code.as_deref() == Some(Code::StrictGuardRule.as_str()) {
        let rule = pattern!(r"`(?:deny|ask|criticalPaths): [^`]+`").find(&outcome.output);
        identity.extend(rule.map(|rule| rule.as_str().to_owned()));
    }
    identity.sort();
    let hash = digest(identity.into_iter().chain(tests));
    let evidence = cause
        .lines
        .iter()
        .find(|line| class.captures(line).is_some())
        .or(cause.lines.last())
        .or(cause.failing_tests.first());
    Some(Failure {
        signature: format!("{}:{hash:.12}", class.id),
        class,
        evidence: cut(evidence.map_or("", |line| line.trim()), 200).into_owned(),
        tests: cause.failing_tests.clone(),
    })
}
