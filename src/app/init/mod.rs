//! `init`: a first `.dsh/guard.yml`, from what the project shows.

mod claude;
mod ecosystems;
mod generated;
mod messages;
mod parts;
mod survey;

use std::fs::{self, File};
use std::io::Write;

use messages as say;
use parts::Part;
use survey::Survey;

use crate::config::command_in;
use crate::context::Context;
use crate::messages::{Language, Text, limits};
use crate::project::FILES;
use crate::sys::text::{printable, squeeze};
use crate::workspace::{disk, path, walk};

/// For a project's whole test suite.
const TEST_TIMEOUT_MS: u32 = 600_000;

/// One rule to write.
struct Draft {
    /// The rule in plain words.
    meaning: Text,
    /// Such as `deny: write`.
    head: String,
    matched: Vec<String>,
    except: Vec<String>,
    by: Vec<String>,
}

impl Draft {
    fn new(meaning: Text, head: &str, matched: Vec<String>) -> Self {
        Self { meaning, head: head.to_owned(), matched, except: Vec::new(), by: Vec::new() }
    }

    fn yaml(&self) -> String {
        let lists = [("match", &self.matched), ("except", &self.except), ("by", &self.by)];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        let lists = lists.map(|(key, list)| format!("    {key}: {}\n", yaml_list(list)));
        format!("  - {}\n{}", self.head, lists.collect::<String>())
    }
}

impl Part {
    fn meaning(&self) -> Text {
        let command = command_in(&self.folder, &self.command.join(" "));
        let is_own = |glob: &String| !self.folder.is_empty() && glob.starts_with(&self.folder);
        if self.sources.iter().all(is_own) {
            say::check_in(command, self.ecosystem, &self.folder)
        } else {
            say::check(command, self.ecosystem)
        }
    }

    fn yaml(&self) -> String {
        let (sources, command) = (yaml_list(&self.sources), yaml_list(&self.command));
        let mut text = format!("  - match: {sources}\n    command: {command}\n");
        if !self.folder.is_empty() {
            text += &format!("    cwd: {}\n", serde_json::json!(self.folder));
        }
        text + &format!("    timeoutMs: {TEST_TIMEOUT_MS}\n")
    }
}

/// JSON is YAML too, and quotes any text safely.
fn yaml_list(items: &[String]) -> String {
    let quoted: Vec<_> = items.iter().map(|item| serde_json::json!(item).to_string()).collect();
    format!("[{}]", quoted.join(", "))
}

/// Writes the file, with its comments in `language`. Says what is in it, and what to do next in a
/// conversation.
pub(crate) fn run(cx: &Context, language: Language) -> Result<Vec<Text>, Text> {
    propose(cx, language, say::trust_in_chat())
}

/// The same, for a person at a terminal.
pub(crate) fn run_in_terminal(cx: &Context) -> Result<Vec<Text>, Text> {
    propose(cx, Language::of_locale(), say::trust_in_terminal())
}

/// The rule file that the workspace has, which `init` leaves alone.
pub(crate) fn existing_file(cx: &Context) -> Option<&'static str> {
    FILES.into_iter().find(|name| disk::exists(&cx.workspace.absolute(name)))
}

fn propose(cx: &Context, language: Language, how_to_trust: Text) -> Result<Vec<Text>, Text> {
    if let Some(name) = existing_file(cx) {
        return Err(say::exists(name));
    }
    let survey = Survey::of(cx).map_err(|_| limits::too_many_files(walk::MAX_ENTRIES))?;
    let (mut drafts, ungenerated) = generated::drafts(cx, &survey);
    let (parts, untested) = parts::find(&survey);
    let has_reason = !survey.notes.is_empty() || !untested.is_empty();
    let mut notes = [survey.notes.clone(), untested, ungenerated].concat();
    claude::add(&survey, &mut drafts, &mut notes);
    if drafts.is_empty() && parts.is_empty() {
        return Ok([vec![say::nothing_found(FILES[0])], section(say::notes(), notes)].concat());
    }
    if parts.is_empty() && !has_reason {
        notes.push(say::no_tests());
    }

    let (file, text) = (cx.workspace.absolute(FILES[0]), yaml(&drafts, &parts, language));
    let written = fs::create_dir_all(path::parent(&file).unwrap_or_default())
        .and_then(|()| File::create_new(&file)?.write_all(text.as_bytes()));
    written.map_err(|error| say::not_written(FILES[0], error))?;

    let check =
        |part: &Part| Text::joined([part.meaning()].into_iter().chain(part.lacks.clone()), " ");
    let mut lines = vec![say::written(FILES[0])];
    lines.extend(section(say::rules(), drafts.into_iter().map(|draft| draft.meaning).collect()));
    lines.extend(section(say::checks(), parts.iter().map(check).collect()));
    lines.extend(section(say::notes(), notes));
    lines.extend((!parts.is_empty()).then_some(how_to_trust));
    Ok(lines)
}

/// Nothing, if it has no items. An item quotes the project's files, and still takes one line.
fn section(heading: Text, items: Vec<Text>) -> Vec<Text> {
    let heading = (!items.is_empty()).then_some(heading);
    heading.into_iter().chain(items.iter().map(|item| say::item(item.map(squeeze)))).collect()
}

fn yaml(drafts: &[Draft], parts: &[Part], language: Language) -> String {
    let comment = |indent: &str, text: &Text| {
        let lines = text.say(language).lines();
        lines.map(|line| format!("{indent}# {}\n", printable(line))).collect::<String>()
    };
    let mut text = comment("", &say::heading()) + "\nrules:\n";
    for draft in drafts {
        text.extend([comment("  ", &draft.meaning), draft.yaml()]);
    }
    if !parts.is_empty() {
        text += "\nfinishChecks:\n";
    }
    for part in parts {
        text.extend([comment("  ", &part.meaning()), part.yaml()]);
    }
    text
}
