//! How patterns are spelled: as in Claude Code's settings, as on Windows, or so that they can match
//! nothing.

use crate::sys::text::pattern;
use crate::sys::typed::typed_words;
use crate::workspace::globs::{Globs, has_wildcard};

/// To Claude Code `/etc` is a folder of the project, but people who write it mean the system's.
const SYSTEM_FOLDERS: &[&str] = &["etc", "home", "Users", "root", "var", "usr", "opt", "proc"];

/// The effect that a permission such as `Read(.env)` is about, and what it says in brackets. The
/// effect is `None` for a tool that is about neither files nor commands.
pub(crate) fn permission(typed: &str) -> Option<(Option<&'static str>, &str)> {
    let (tool, inner) = typed.strip_suffix(')')?.split_once('(')?;
    let effect = match tool {
        "Bash" | "PowerShell" => Some("run"),
        "Read" | "Grep" | "Glob" => Some("read"),
        "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => Some("write"),
        "Delete" => Some("delete"),
        "WebFetch" | "WebSearch" | "Agent" | "Task" | "Skill" => None,
        _ => return None,
    };
    Some((effect, inner.trim()))
}

/// The command in `Bash(…)`, or else `typed` itself.
pub(crate) fn command(typed: &str) -> &str {
    match permission(typed) {
        Some((Some("run"), inner)) if typed_words(inner).is_some_and(|words| !words.is_empty()) => {
            inner
        }
        _ => typed,
    }
}

/// A program's name, without an extension that Windows would supply.
pub(crate) fn program(file_name: &str) -> &str {
    let bare = [".exe", ".cmd", ".bat"].iter().find_map(|suffix| file_name.strip_suffix(suffix));
    bare.unwrap_or(file_name)
}

/// Whether `/s` is a flag to this program, and not a path.
pub(crate) fn takes_switches(program: &str) -> bool {
    #[rustfmt::skip]
    const PROGRAMS: &[&str] = &[
        "attrib", "del", "erase", "icacls", "rd", "reg", "rmdir", "robocopy", "takeown",
        "taskkill", "xcopy",
    ];
    PROGRAMS.contains(&program)
}

/// The globs that `typed` stands for. Claude Code reads a path as `.gitignore` would, with `//` for
/// the root, and takes `secrets/**` for a folder of that name at any depth.
pub(super) fn globs(typed: String) -> Vec<String> {
    let Some((Some("read" | "write" | "delete"), inner)) = permission(&typed) else {
        return vec![typed];
    };
    let name = inner.strip_suffix("/**").unwrap_or(inner).trim_end_matches('/');
    let is_system = |path: &str| SYSTEM_FOLDERS.contains(&path.split('/').next().unwrap_or(path));
    let globs = match inner.strip_prefix('/') {
        Some(path) if is_system(path) => vec![path.to_owned(), inner.to_owned()],
        Some(path) => vec![path.to_owned()],
        // A `!` belongs under `except`, and the glob is refused below.
        None if name.contains('/')
            || name.starts_with('!')
            || matches!(name, "" | "." | "~" | "**") =>
        {
            vec![inner.to_owned()]
        }
        None => vec![format!("**/{inner}")],
    };
    // What cannot be understood stays as it is, so that the file loads and the pattern is named.
    if Globs::one_each(&globs).is_ok() { globs } else { vec![typed] }
}

/// The glob of tools' names that a `run` rule or grant stands for. A single word may be a program's
/// name as well. A wildcard counts only beside an underscore or after `mcp`, so that `*` and `py*`
/// stay about programs.
pub(crate) fn tool(typed: &str) -> Option<String> {
    let name = typed.trim_end_matches(" ...").trim_end_matches(" *").trim_end_matches(":*");
    let is_server = name.strip_prefix("mcp__").is_some_and(|rest| !rest.contains("__"));
    match name {
        "WebFetch" => Some("web_fetch".to_owned()),
        "WebSearch" => Some("web_search".to_owned()),
        _ if !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-*?{,}[]".contains(c)) => None,
        _ if has_wildcard(name) => {
            (name.contains('_') || name.starts_with("mcp")).then(|| name.to_owned())
        }
        _ if is_server => Some(format!("{name}__*")),
        _ => Some(name.to_owned()),
    }
}

/// Whether it is spelled as only a tool is.
pub(crate) fn names_a_tool(typed: &str) -> bool {
    permission(typed).is_some()
        || typed.starts_with("mcp__")
        || matches!(typed, "WebFetch" | "WebSearch")
}

pub(super) fn is_no_glob(typed: &str) -> bool {
    names_a_tool(typed) || pattern!(r"^(?:\$\{?[A-Z_]{2,}\}?|%[A-Za-z_]+%)/").is_match(typed)
}

pub(crate) fn is_no_command(typed: &str) -> bool {
    let command = command(typed);
    let program = command.split_whitespace().next().unwrap_or_default();
    let is_file_glob = has_wildcard(program.trim_end_matches(":*"))
        && (program.contains("**")
            || program.ends_with("/*")
            || pattern!(r"^\*?\.[^/]*$").is_match(program));
    // A redirection and an assignment are the shell's, and no program sees them.
    let is_the_shells = program.contains('=') || pattern!(r"(?:^|\s)[<>]").is_match(command);
    names_a_tool(command) || is_file_glob || is_the_shells
}
