//! Rules for a project's generated files. A rule is drafted only with the commands that may write
//! its files, since without them it would fight the project's own build.

use regex::Regex;
use serde_json::json;

use super::{Draft, Survey, say};
use crate::context::Context;
use crate::effects::{self, Environment, Run, lock_files};
use crate::messages::Text;
use crate::sys::call::Call;
use crate::sys::text::{pattern, some_of};
use crate::workspace::globs::Globs;
use crate::workspace::{disk, path};

const OUTPUT_FOLDERS: [&str; 7] = ["dist", "build", "out", "lib", "esm", ".next", ".output"];
/// A file says in its first lines that it is generated.
const HEADER_BYTES: usize = 600;
const MAX_MARKED: usize = 100;
/// Run in any project of their language, whether a script names them or not.
const FORMATTERS: [&str; 6] =
    ["cargo fmt", "go fmt ./...", "gofmt -w .", "ruff format", "ruff check --fix", "black ."];

/// The rules, and notes on the files that get none.
pub(super) fn drafts(cx: &Context, survey: &Survey) -> (Vec<Draft>, Vec<Text>) {
    let (mut found, mut left_out) = (Vec::new(), Vec::new());
    for file in survey.files.iter().filter(|file| !file.name.contains('/') && !file.is_ignored) {
        let keepers: Vec<_> = lock_files::keepers(&file.name).map(str::to_owned).collect();
        if !keepers.is_empty() {
            found.push((say::from_lock_file(&file.name), vec![file.name.clone()], keepers));
        }
    }
    let builders =
        commands(survey, pattern!(r"^(?:build|compile|bundle|dist|all|dev|watch)(?:$|[:_-])"));
    let configs = survey.text("package.json") + &survey.text("tsconfig.json");
    for folder in OUTPUT_FOLDERS.into_iter().filter(|_| !builders.is_empty()) {
        // A stock .gitignore lists many folders that the project never makes.
        let is_used = survey.has_folder(folder)
            || configs.contains(&format!("{folder}/"))
            || configs.contains(&format!("\"{folder}\""));
        let is_tracked =
            survey.files.iter().any(|file| path::relative(folder, &file.name, false).is_some());
        let is_output = if is_tracked { folder == "dist" } else { survey.ignores(folder, true) };
        if is_output && (is_used || folder == "dist") {
            found.push((say::from_output(folder), vec![format!("{folder}/**")], builders.clone()));
        }
    }
    let mut marked = marked(survey);
    let drafted: Vec<_> = found.iter().flat_map(|(_, globs, _)| globs.clone()).collect();
    let drafted = Globs::one_each(&drafted).unwrap_or_default();
    marked.retain(|name| {
        drafted.find(name, false).is_none() && lock_files::keepers(name).next().is_none()
    });
    let mut generators =
        commands(survey, pattern!(r"(?:^|[:_-])(?:(?:re|code)?gen(?:erate)?|protoc?)(?:$|[:_-])"));
    generators
        .extend(marked.iter().any(|name| name.ends_with(".go")).then(|| "go generate".to_owned()));
    if generators.is_empty() || marked.len() > MAX_MARKED {
        left_out.extend((!marked.is_empty()).then(|| say::no_generator(some_of(&marked, 5))));
    } else if !marked.is_empty() {
        found.push((say::from_marks(), marked, [generators, builders].concat()));
    }

    let mut drafts = Vec::new();
    for (source, globs, mut by) in found {
        for formatter in formatters(cx, survey, &globs) {
            by.extend((!by.contains(&formatter)).then_some(formatter));
        }
        drafts.push(Draft::new(source, "deny: write", globs).with("by", by));
    }
    (drafts, left_out)
}

/// The ways to run each script whose name matches.
fn commands(survey: &Survey, names: &Regex) -> Vec<String> {
    let mut scripts: Vec<_> =
        survey.scripts.iter().filter(|one| names.is_match(&one.name)).collect();
    scripts.sort_by_key(|script| (script.name != "build", script.name.contains(':')));
    scripts.into_iter().flat_map(|script| script.commands.clone()).collect()
}

/// The files and globs that a header or `.gitattributes` marks.
fn marked(survey: &Survey) -> Vec<String> {
    let header = pattern!(
        r"(?im-u)^\s*(?://|#|/?\*|--|<!--)[ -~]*(?:@generated\b|generated[ -~]*do not (?:edit|modify)|do not (?:edit|modify)[ -~]*generated)"
    );
    let attributes = survey.text(".gitattributes");
    let attribute = pattern!(
        r"(?m)^/?([^#\s]\S*)[ \t].*\slinguist-generated(?:=true)?(?:\s|$)|^/?([^#\s]\S*)[ \t]+linguist-generated(?:=true)?(?:\s|$)"
    );
    let glob = |found: regex::Captures| {
        let glob = found.get(1).or(found.get(2))?.as_str();
        let is_here = glob.contains('/') || survey.has(glob);
        Some(if is_here { glob.to_owned() } else { format!("**/{glob}") })
    };
    let mut globs: Vec<_> = attribute.captures_iter(&attributes).filter_map(glob).collect();
    globs.retain(|glob| Globs::new(std::slice::from_ref(glob)).is_ok());
    let listed = Globs::one_each(&globs).unwrap_or_default();
    let says_so = |name: &&String| {
        let start = disk::head(&path::child(&survey.root, name), HEADER_BYTES).unwrap_or_default();
        header.is_match(&String::from_utf8_lossy(&start))
    };
    // A test's expected output is rewritten by the tests, and other people's code by its vendor.
    let is_apart = pattern!(r"(?:^|/)(?:vendor|testdata|fixtures|__snapshots__)/|[,;!{}]");
    let names = survey.files.iter().filter(|file| !file.is_ignored).map(|file| &file.name);
    let names = names.filter(|name| !is_apart.is_match(name) && listed.find(name, false).is_none());
    globs.extend(names.filter(says_so).cloned());
    globs
}

/// The project's formatters that would come by these files.
fn formatters(cx: &Context, survey: &Survey, globs: &[String]) -> Vec<String> {
    let cover = cx.project.cover(&Globs::one_each(globs).unwrap_or_default());
    let mut found = Vec::new();
    for line in survey.scripts.iter().map(|script| script.body.as_str()).chain(FORMATTERS) {
        let (place, arguments) = (cx.place.clone(), json!({ "command": line }));
        let call = Call { place, tool: "bash".to_owned(), arguments, ..Call::default() };
        let effects = effects::of_call(&call, Environment::of(&cx.workspace));
        for write in effects.writes.iter().filter(|write| write.change == effects::Change::Content)
        {
            let hits = cx.workspace.hits(&cover, &write.target);
            let run = write.by.last().and_then(|place| effects.runs.get(*place));
            if write.target.set.is_some() && hits.is_ok_and(|hits| !hits.is_empty()) {
                found.extend(run.and_then(Run::formatter));
            }
        }
    }
    found
}
