//! Where a project's tests are.

use super::walk::{Enter, Kind, Walk};
use super::{Workspace, disk, path};
use crate::sys::text::pattern;

/// A search gives up after this many files and folders.
const MAX_ENTRIES: usize = 50_000;
const MAX_RUST_BYTES: usize = 1 << 20;

/// Of a source file: the usual extension of its language. Languages that share their test runners
/// count as one.
pub(crate) fn language(file: &str) -> Option<String> {
    let extension = path::extension(file);
    let usual = match extension.as_str() {
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte" => "js",
        "java" | "kt" | "scala" | "groovy" => "java",
        "c" | "cc" | "cpp" | "h" | "hpp" => "c",
        "ex" | "exs" => "ex",
        "sh" | "bash" | "bats" => "sh",
        "py" | "rs" | "go" | "rb" | "php" | "cs" | "fs" | "swift" | "dart" | "zig" | "hs"
        | "lua" | "pl" | "r" | "jl" | "clj" | "ps1" | "sql" | "lean" => &extension,
        _ => return None,
    };
    Some(usual.to_owned())
}

/// Whether a source file holds tests, by its name or its folder.
pub(crate) fn is_test(name: &str, file: &str) -> bool {
    if name.ends_with(".rs") {
        let text = disk::read_text(file, MAX_RUST_BYTES).unwrap_or_default();
        return text.contains("#[test]") || text.contains("::test]");
    }
    let by_name = pattern!(
        r"(?-u)(?:^|/)(?:test_|(?:run[_-]?)?tests?\.)|[._-](?i:tests?|spec)\.\w+$|[a-z](?:Tests?|Spec)\.\w+$|\.bats$"
    );
    // Python's runners go by names alone, so its helpers in such a folder are no tests.
    let by_folder = pattern!(r"(?:^|/)(?:tests?|__tests__|spec)/|\.\w*Tests?/");
    by_name.is_match(name) || (by_folder.is_match(name) && !name.ends_with(".py"))
}

/// Whether a file of tests is `wanted`, which is given its name from the root and its language.
/// `None` if the project is too large to tell.
pub(crate) fn any(workspace: &Workspace, wanted: impl Fn(&str, &str) -> bool) -> Option<bool> {
    let ignore_files = [".gitignore".to_owned()];
    let (mut is_found, mut entries) = (false, 0);
    let walk = Walk { ignore_files: &ignore_files, ..Walk::default() };
    let walked = walk.run(&workspace.root, |entry| {
        entries += 1;
        let is_hidden = entry.depth > 0 && path::name(&entry.path).starts_with('.');
        if is_found || entries > MAX_ENTRIES || entry.is_ignored || is_hidden {
            return Enter::No;
        }
        if entry.kind == Kind::File
            && let Some(name) = workspace.relative(&entry.path)
            && let Some(language) = language(name)
        {
            is_found = wanted(name, &language) && is_test(name, &entry.path);
        }
        Enter::Usually
    });
    (is_found || (walked.is_ok() && entries <= MAX_ENTRIES)).then_some(is_found)
}
