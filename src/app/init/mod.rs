//! `init`: a first `.dsh/guard.yml`, from what the project shows.

mod claude;
mod generated;
mod messages;
mod survey;

use std::fs::{self, File};
use std::io::Write;

use messages as say;
use survey::Survey;

use crate::context::Context;
use crate::messages::{Language, Text, limits};
use crate::project::FILES;
use crate::secrets::files::is_secret_file;
use crate::sys::text::printable;
use crate::workspace::{disk, path, walk};

/// For a project's whole test suite.
const TEST_TIMEOUT_MS: u32 = 600_000;

/// One rule to write.
struct Draft {
    /// Where it came from.
    source: Text,
    /// Such as `deny: write`.
    head: String,
    /// `match` and the like, each with its list.
    lists: Vec<(&'static str, Vec<String>)>,
}

impl Draft {
    fn new(source: Text, head: &str, matched: Vec<String>) -> Self {
        Self { source, head: head.to_owned(), lists: vec![("match", matched)] }
    }

    fn with(mut self, key: &'static str, list: Vec<String>) -> Self {
        self.lists.extend((!list.is_empty()).then_some((key, list)));
        self
    }

    fn yaml(&self) -> String {
        let lists =
            self.lists.iter().map(|(key, list)| format!("    {key}: {}\n", yaml_list(list)));
        format!("  - {}\n{}", self.head, lists.collect::<String>())
    }
}

/// JSON is YAML too, and quotes any text safely.
fn yaml_list(items: &[String]) -> String {
    let quoted: Vec<_> = items.iter().map(|item| serde_json::json!(item).to_string()).collect();
    format!("[{}]", quoted.join(", "))
}

/// Writes the file, with its comments in `language`, and says what to do next.
pub(crate) fn run(cx: &Context, language: Language) -> Result<Vec<Text>, Text> {
    let file = cx.workspace.absolute(FILES[0]);
    if let Some(name) = FILES.iter().find(|name| disk::exists(&cx.workspace.absolute(name))) {
        return Err(say::exists(name));
    }
    let survey = Survey::of(cx);
    let survey = survey.map_err(|_| limits::too_many_files(walk::MAX_ENTRIES))?;
    let (mut drafts, mut left_out) = generated::drafts(cx, &survey);
    drafts.extend(secrets(&survey));
    claude::add(&survey, &mut drafts, &mut left_out);

    let comment = |indent: &str, text: &Text| {
        let lines = text.say(language).lines();
        lines.map(|line| format!("{indent}# {}\n", printable(line))).collect::<String>()
    };
    let mut text = comment("", &say::heading()) + "\nrules:\n";
    for draft in &drafts {
        text.extend([comment("  ", &draft.source), draft.yaml()]);
    }
    text.extend(left_out.iter().map(|note| comment("  ", note)));
    let tests = survey.tests();
    if let Some(tests) = &tests {
        let (sources, command) = (yaml_list(&tests.sources), yaml_list(&tests.command));
        text += &format!("\nfinishChecks:\n{}", comment("  ", &say::from_tests(tests.file)));
        text += &format!("  - match: {sources}\n    command: {command}\n");
        text += &format!("    timeoutMs: {TEST_TIMEOUT_MS}\n");
    }
    let written = fs::create_dir_all(path::parent(&file).unwrap_or_default())
        .and_then(|()| File::create_new(&file)?.write_all(text.as_bytes()));
    written.map_err(|error| say::not_written(FILES[0], error))?;

    let mut lines = vec![say::written(FILES[0], drafts.len())];
    lines.extend(left_out);
    lines.extend(tests.map(|tests| say::trust_next(tests.command.join(" "))));
    lines.push(say::commit_next());
    Ok(lines)
}

/// A secret file that is committed is a fixture or a default, which the project's commands read.
fn secrets(survey: &Survey) -> Option<Draft> {
    let is_env = |name: &&String| path::name(name).starts_with(".env");
    let secret = survey.files.iter().filter(|file| is_secret_file(&file.name));
    let (committed, own): (Vec<_>, Vec<_>) = secret.partition(|file| file.is_tracked);
    let (env, mut matched): (Vec<_>, Vec<_>) =
        own.iter().map(|file| file.name.clone()).partition(|name| is_env(&name));
    let mut except = Vec::new();
    if !env.is_empty() || survey.ignores(".env", false) {
        matched.splice(..0, ["**/.env", "**/.env.*"].map(str::to_owned));
        except.push("**/.env*.{example,sample,template,dist}".to_owned());
        let harmless = survey.files.iter().filter(|file| !is_secret_file(&file.name));
        let open = harmless.chain(committed).map(|file| &file.name).filter(is_env);
        except.extend(open.filter(|name| !name.ends_with(".example")).cloned());
        // A virtual environment may have that name.
        except.extend(survey.has_folder(".env").then(|| ".env/**".to_owned()));
    }
    (!matched.is_empty())
        .then(|| Draft::new(say::from_secrets(), "deny: read", matched).with("except", except))
}
