//! The paths among the arguments of a tool that the table does not know, such as an MCP server's.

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
    (Verb::Read, "inspect outline query"),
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

pub(super) fn only_reads(tool: &str) -> bool {
    matches!(verb(tool), Some(Verb::Look | Verb::Read))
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

fn collect(key: &str, value: &Value, depth: usize, found: &mut Vec<Given>) {
    match value {
        _ if depth > MAX_DEPTH || found.len() >= MAX_PATHS => {}
        Value::Array(items) => {
            for item in items {
                collect(key, item, depth + 1, found);
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                collect(key, field, depth + 1, found);
            }
        }
        Value::String(text) if (1..4096).contains(&text.len()) && key.len() < 64 => {
            let text = text.strip_prefix("file://").unwrap_or(text);
            let given = Given { key: words_in(key), path: Word::literal(expand_home(text)) };
            let is_end =
                given.key.len() == 1 && (given.says(SOURCE_WORDS) || given.says(DESTINATION_WORDS));
            if (given.is_path() || is_end) && !text.contains("://") && !text.contains('\n') {
                found.push(given);
            }
        }
        _ => {}
    }
}

/// `is_writer` is for a tool that the person has named as one.
pub(super) fn follow(analysis: &mut Analysis, tool: &str, arguments: &Value, is_writer: bool) {
    // In doubt, it reads.
    let verb = if is_writer { Verb::Write } else { verb(tool).unwrap_or(Verb::Read) };
    let mut found = Vec::new();
    collect("", arguments, 0, &mut found);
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
