//! The paths and the code among the arguments of a tool that the table does not know, such as an
//! MCP server's.

use serde_json::Value;

use super::Change;
use super::analysis::Analysis;
use super::programs::Transfer;
use super::value::Word;
use crate::workspace::{Reach, expand_home};

const MAX_PATHS: usize = 200;
const MAX_DEPTH: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Look,
    Read,
    Write,
    Remove,
    Copy,
    Move,
}

/// The first word of a tool's name that is listed here decides.
#[rustfmt::skip]
const VERBS: &[(Verb, &str)] = &[
    (Verb::Look, "list ls stat exists info tree glob"),
    (Verb::Read, "read get view show search find grep open upload check preview diff analyze"),
    (Verb::Read, "inspect outline query compare validate"),
    (Verb::Write, "write edit multiedit create update replace insert append patch apply save"),
    (Verb::Write, "modify overwrite rewrite mkdir touch truncate format put download"),
    (Verb::Remove, "delete remove rm unlink trash"),
    (Verb::Copy, "copy cp"),
    (Verb::Move, "move rename mv"),
];
/// The last word of a key that holds a path.
#[rustfmt::skip]
const PATH_KEYS: &[&str] = &[
    "path", "paths", "file", "files", "filename", "filenames", "filepath", "filepaths", "pathname",
    "dir", "directory", "folder", "uri",
];
const SOURCE_WORDS: &[&str] = &["source", "src", "from", "old"];
const DESTINATION_WORDS: &[&str] = &["destination", "dest", "dst", "to", "new", "target"];
/// A key with one of these says where the tool works, and not on what.
const SETTING_WORDS: &[&str] =
    &["repo", "repository", "project", "root", "working", "workspace", "base"];
/// The last word of a key that holds something to carry out.
const COMMAND_KEYS: &[&str] = &["command", "commands", "cmd", "script"];
#[rustfmt::skip]
const STATEMENT_KEYS: &[&str] = &[
    "sql", "cql", "ddl", "query", "queries", "statement", "statements", "stmt", "code", "eval",
    "expression",
];
/// A tool with one of these in its name does not carry out what it is given.
const ONLY_STUDIES: &[&str] = &["search", "lint", "format", "validate"];

/// `batchEdit` and `batch_edit` as `batch`, `edit`.
fn words_in(name: &str) -> Vec<String> {
    let spaced =
        crate::sys::text::pattern!("([a-z])([A-Z])").replace_all(name, "$1 $2").to_lowercase();
    spaced.split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect()
}

fn verb(tool: &str) -> Option<Verb> {
    // In `mcp__server__tool`, the server's name says nothing.
    let words = words_in(tool.rsplit("__").next().unwrap_or(tool));
    let listed =
        |word: &String| VERBS.iter().find(|(_, known)| known.split(' ').any(|one| one == word));
    words.iter().find_map(listed).map(|(verb, _)| *verb)
}

/// To extract a document's text or to render its pages is to read it, unless an argument says where
/// the result goes.
pub(super) fn only_reads_document(tool: &str, arguments: &Value) -> bool {
    let has = |name: &str, words: &[&str]| words_in(name).iter().any(|it| words.contains(&&**it));
    let has_output = || {
        let is_output = |key: &str| has(key, DESTINATION_WORDS) || has(key, &["out", "output"]);
        strings_in(arguments).iter().any(|(key, _)| is_output(key))
    };
    match verb(tool) {
        Some(verb) => matches!(verb, Verb::Look | Verb::Read),
        None => has(tool, &["extract", "render", "text", "metadata", "pages"]) && !has_output(),
    }
}

/// Each string among the arguments, with the key that it stands under.
fn strings_in(arguments: &Value) -> Vec<(&str, &str)> {
    let (mut todo, mut found) = (vec![("", arguments, 0)], Vec::new());
    while let Some((key, value, depth)) = todo.pop() {
        match value {
            _ if depth > MAX_DEPTH || key.len() >= 64 => {}
            Value::Array(items) => todo.extend(items.iter().rev().map(|it| (key, it, depth + 1))),
            Value::Object(fields) => {
                todo.extend(fields.iter().rev().map(|(key, field)| (&**key, field, depth + 1)));
            }
            Value::String(text) => found.push((key, text.as_str())),
            _ => {}
        }
    }
    found
}

/// An argument that a tool may carry out.
pub(super) struct Code {
    pub text: String,
    /// It may be a shell's, and not only a database's.
    pub may_be_command: bool,
}

/// It goes by the keys, since the body of an issue or the content of a file may quote any command.
pub(super) fn code_in(tool: &str, arguments: &Value) -> Vec<Code> {
    let name = words_in(tool.rsplit("__").next().unwrap_or(tool));
    if name.iter().any(|word| ONLY_STUDIES.contains(&word.as_str())) {
        return Vec::new();
    }
    let strings = strings_in(arguments);
    let under = |keys: &'static [&str]| {
        let is_it = move |key| words_in(key).last().is_some_and(|last| keys.contains(&&**last));
        strings.iter().filter(move |(key, _)| is_it(key)).map(|(_, text)| *text)
    };
    let commands: Vec<_> = under(COMMAND_KEYS).collect();
    // A program may have its words in a list of their own.
    let words = under(&["args", "argv", "arguments"]).map(shlex::try_quote);
    let words: Vec<_> = words.filter_map(Result::ok).collect();
    let line = format!("{} {}", commands.join("\n"), words.join(" "));
    let statements: Vec<_> = under(STATEMENT_KEYS).collect();
    let code = [(line, true), (statements.join("\n"), false)].into_iter();
    let code = code.filter(|(text, _)| !text.trim().is_empty());
    code.map(|(text, may_be_command)| Code { text, may_be_command }).collect()
}

struct Given {
    key: Vec<String>,
    path: Word,
}

impl Given {
    fn says(&self, words: &[&str]) -> bool {
        self.key.iter().any(|word| words.contains(&word.as_str()))
    }

    fn is_path(&self) -> bool {
        self.key.last().is_some_and(|last| PATH_KEYS.contains(&last.as_str()))
    }
}

fn paths_in(arguments: &Value) -> Vec<Given> {
    let given = |(key, text): (&str, &str)| {
        let text = text.strip_prefix("file://").unwrap_or(text);
        if !(1..4096).contains(&text.len()) || text.contains("://") || text.contains('\n') {
            return None;
        }
        let given = Given { key: words_in(key), path: Word::literal(expand_home(text)) };
        let is_end =
            given.key.len() == 1 && (given.says(SOURCE_WORDS) || given.says(DESTINATION_WORDS));
        (given.is_path() || is_end).then_some(given)
    };
    strings_in(arguments).into_iter().filter_map(given).take(MAX_PATHS).collect()
}

/// `is_writer` is for a tool that the person has named as one.
pub(super) fn follow(analysis: &mut Analysis, tool: &str, arguments: &Value, is_writer: bool) {
    // In doubt, it reads.
    let verb = if is_writer { Verb::Write } else { verb(tool).unwrap_or(Verb::Read) };
    let found = paths_in(arguments);
    let destination = found.iter().find(|given| given.says(DESTINATION_WORDS));
    for given in &found {
        let path = &given.path;
        match (verb, destination) {
            _ if given.says(SETTING_WORDS) => {}
            (Verb::Copy | Verb::Move, Some(_)) if given.says(DESTINATION_WORDS) => {}
            (Verb::Copy | Verb::Move, Some(destination)) => {
                let into = analysis.is_folder(&destination.path) && !analysis.is_folder(path);
                let how = Transfer {
                    into,
                    moves: verb == Verb::Move,
                    recursive: true,
                    ..Transfer::default()
                };
                analysis.transfer(std::slice::from_ref(path), &destination.path, &how);
            }
            _ if !given.is_path() => analysis.mention(path),
            (Verb::Look, _) => analysis.look_at(path),
            (Verb::Write, _) if given.says(SOURCE_WORDS) || given.says(&["input"]) => {
                analysis.read(path);
            }
            (Verb::Write | Verb::Move, _) => analysis.write_file(path),
            (Verb::Remove, _) => analysis.write(path, Change::Removal, Reach::Tree),
            (Verb::Read | Verb::Copy, _) => analysis.read(path),
        }
    }
}
