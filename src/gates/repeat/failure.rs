//! Whether a result is a failure, and the signature that it shares with others of the same cause.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::check::output::cause::{self, normalize};
use crate::check::output::summary;
use crate::effects::host_tools::{self, ToolKind};
use crate::effects::{Effects, Why};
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

/// Whether the host or the exit code says that the call failed.
fn is_plain_failure(call: &Call, outcome: &Outcome) -> bool {
    let is_poll = host_tools::find(&call.tool).kind == ToolKind::Poll;
    // A poll's own exit code is that of work that it only looks at. A job's last line is final.
    let code = if is_poll && outcome.exit_code.is_some() { None } else { outcome.exit_code() };
    // A closed pipe, as after `| head`, is no fault.
    let exited_badly = code.is_some_and(|code| code != 0 && code != 141);
    outcome.is_error
        || outcome.partial
        || exited_badly
        || (!is_poll && (outcome.timed_out || outcome.signal.is_some()))
}

/// A cheap first look: `false` is final. A command that only reads may be showing an old log.
pub(crate) fn may_be_failure(call: &Call, effects: &Effects, outcome: &Outcome) -> bool {
    let runs_program = effects.shell && effects.concern(Why::Opaque).is_some();
    let may_hide_one =
        (runs_program || call.text("job_id").is_some()) && !outcome.output.is_empty();
    !outcome.was_cancelled() && (is_plain_failure(call, outcome) || may_hide_one)
}

pub(crate) fn of(call: &Call, effects: &Effects, outcome: &Outcome) -> Option<Failure> {
    if !may_be_failure(call, effects, outcome) {
        return None;
    }
    let says_failed = (effects.has_side_effects() || !effects.shell)
        && summary::says_failed(call.text("command").unwrap_or_default(), &outcome.output);
    if !says_failed && !is_plain_failure(call, outcome) {
        return None;
    }
    let mut cause = cause::find(&outcome.output);
    // 123 is how `xargs` passes on a 1.
    if effects.answers_by_status
        && matches!(outcome.exit_code(), Some(1 | 123))
        && !outcome.is_error
        && !says_failed
    {
        // What a read prints is the content of files, where only the shell's own complaints are
        // errors.
        let complaint = pattern!(
            r"(?m)^(?:[\w/.-]+: (?:.*: )?(?:No such file|Permission denied|command not found|Not a directory)|[A-Z][a-z]+-[A-Z]\w+ ?: )"
        );
        let shows_error = if effects.has_side_effects() {
            cause.certain
        } else {
            complaint.is_match(&outcome.output)
        };
        if !shows_error {
            return None;
        }
    }
    let marker = match (&outcome.code, &outcome.signal) {
        (Some(code), _) => code.clone(),
        _ if outcome.timed_out => "TIMED_OUT".to_owned(),
        (_, Some(signal)) => signal.clone(),
        _ => String::new(),
    };
    // With no output, or cut off, only the command itself tells one failure from another.
    if outcome.timed_out || (cause.lines.is_empty() && cause.failing_tests.is_empty()) {
        let command = call.text("command").unwrap_or(&call.tool);
        let command = command.rsplit("&&").next().unwrap_or(command);
        cause.lines = vec![format!(
            "`{}` ({})",
            cut(command.trim(), 200),
            outcome.exit_code().unwrap_or_default()
        )];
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
